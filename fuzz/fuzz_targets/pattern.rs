//! The pattern compiler and the matchers, on the fuzzer's own text or on generated patterns.

#![no_main]

use bitsieve_fuzz::support::scenario::text;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // Twelve bytes of choices, then a pattern and its rows, apart by ASCII record separators.
    let Some((tape, texts)) = input.split_at_checked(12) else { return };
    let texts: Vec<_> = texts.split(|&byte| byte == 0x1E).collect();
    match tape[0] % 8 {
        0 => text::pattern(&mut bitsieve_fuzz::rng(&input[1..])),
        1 => text::many_patterns(&mut bitsieve_fuzz::rng(&input[1..])),
        _ => text::arbitrary_pattern(&mut bitsieve_fuzz::rng(&tape[1..]), texts[0], &texts[1..]),
    }
});
