//! Descriptors of every layout, sound or damaged, through every kernel.

#![no_main]

use bitsieve_fuzz::support::scenario::{arithmetic, bad_data, compact, predicates, text};
use bitsieve_fuzz::support::value::Type;

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    let dice = &mut bitsieve_fuzz::dice(tape);
    let ty = if dice.one_in(2) { Type::Bytes } else { dice.pick(&Type::ALL) };
    match dice.below(10) {
        0 => predicates::compare(dice, ty),
        1 => predicates::between(dice, ty),
        2 => predicates::is(dice, ty),
        3 => predicates::membership(dice, ty),
        4 => compact::compact(dice, ty),
        5 | 6 if ty == Type::Bytes => text::contains(dice),
        5 | 6 if ty == Type::Bool => predicates::logic(dice),
        5 | 6 => arithmetic::arithmetic(dice, ty),
        _ => bad_data::damaged_row(dice),
    }
});
