//! `LIKE` and substring search, on generated patterns or on the fuzzer's own pattern and rows.

#![no_main]

use bitsieve::BSV_PATTERN_LIKE;
use bitsieve_fuzz::support::cost::{Compilation, PATTERN_CONSTANT};
use bitsieve_fuzz::support::oracle::pattern::CASES;
use bitsieve_fuzz::support::scenario::text;
use bitsieve_fuzz::{choices_and_data, rng, texts};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((choice, input)) = input.split_first() else { return };
    match choice % 8 {
        0 | 1 => text::pattern(&mut rng(input)),
        2 => text::many_patterns(&mut rng(input)),
        3 => text::contains(&mut rng(input)),
        4 => {
            // A cost that is out of proportion shows only in a long pattern.
            let (mut rng, piece) = choices_and_data(input);
            let text = piece.repeat(rng.up_to(&[10, 200]));
            Compilation::pattern(BSV_PATTERN_LIKE, text, rng.pick(&CASES))
                .succeeds_within_bound("a pattern", PATTERN_CONSTANT);
        }
        _ => {
            let (mut rng, data) = choices_and_data(input);
            let (pattern, rows) = texts(data);
            text::arbitrary_pattern(&mut rng, pattern, &rows);
        }
    }
});
