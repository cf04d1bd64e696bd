//! Filter trees, run plainly, by an evaluator and in a scan: their three-valued answers, and the errors that they may
//! and must raise. Pruning by them must never lie.

#![no_main]

use bitsieve_fuzz::support::scenario::{filter, prune};

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    let rng = &mut bitsieve_fuzz::rng(tape);
    match rng.below(4) {
        0 => filter::filter(rng),
        1 => filter::evaluator(rng),
        2 => filter::scan(rng),
        _ => _ = prune::prune(rng),
    }
});
