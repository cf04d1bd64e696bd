//! Descriptors of every layout, sound or damaged, through every kernel.

#![no_main]

use bitsieve_fuzz::support::scenario::{arithmetic, bad_data, compact, pages, predicates, text};
use bitsieve_fuzz::support::value::Type;

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    let rng = &mut bitsieve_fuzz::rng(tape);
    let ty = if rng.one_in(2) { Type::Bytes } else { rng.pick(&Type::ALL) };
    match rng.below(14) {
        0 => predicates::compare(rng, ty),
        1 => predicates::between(rng, ty),
        2 => predicates::is(rng, ty),
        3 => predicates::membership(rng, ty),
        4 => compact::compact(rng, ty),
        5 | 6 if ty == Type::Bytes => text::contains(rng),
        5 | 6 if ty == Type::Bool => predicates::logic(rng),
        5 | 6 => arithmetic::arithmetic(rng, ty),
        7..10 => bad_data::damaged_row(rng),
        _ => pages::page(rng),
    }
});
