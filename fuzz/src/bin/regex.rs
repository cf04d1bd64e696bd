//! Regular expressions in both dialects. Generated ones are checked against the oracle. The fuzzer's own must stay
//! within the bound on memory, and match the same rows with their shortcuts as without.

#![no_main]

use bitsieve_fuzz::support::regex;
use bitsieve_fuzz::{choices_and_data, rng, texts};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((choice, input)) = input.split_first() else { return };
    if choice % 2 == 0 {
        return regex::scenario(&mut rng(input));
    }
    let (mut rng, data) = choices_and_data(input);
    let (expression, rows) = texts(data);
    regex::arbitrary(&mut rng, expression, &rows);
});
