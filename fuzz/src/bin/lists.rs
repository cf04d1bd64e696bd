//! Sets and lists of patterns, with the structure of real ones: their answers, and the memory that compiling takes.

#![no_main]

use bitsieve_fuzz::support::scenario::{lists, predicates};
use bitsieve_fuzz::support::value::Type;

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    let rng = &mut bitsieve_fuzz::rng(tape);
    let ty = if rng.one_in(2) { Type::Bytes } else { rng.pick(&Type::ALL) };
    match rng.below(4) {
        0 => predicates::membership(rng, ty),
        1 => lists::compile_cost(rng, 4000),
        _ => lists::answers(rng),
    }
});
