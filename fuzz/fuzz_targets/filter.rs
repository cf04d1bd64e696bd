//! Filter trees: their three-valued answers, and the errors that they may and must raise.

#![no_main]

use bitsieve_fuzz::support::scenario::filter;

libfuzzer_sys::fuzz_target!(|tape: &[u8]| filter::filter(&mut bitsieve_fuzz::rng(tape)));
