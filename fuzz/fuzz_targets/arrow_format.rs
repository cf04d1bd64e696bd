//! Arrow format strings, and the import of an array of each one that is accepted.

#![no_main]

use bitsieve_fuzz::support::scenario::arrow;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // The format, a NUL, then the choices.
    let end = input.iter().position(|&byte| byte == 0).unwrap_or(input.len());
    arrow::import(&mut bitsieve_fuzz::rng(input.get(end + 1..).unwrap_or_default()), &input[..end]);
});
