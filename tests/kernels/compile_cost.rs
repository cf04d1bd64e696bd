//! Compiling takes memory in proportion to its input, however that is structured. `process::caps` has the largest inputs.

use bitsieve::*;

use crate::cases::{random, scaled};
use crate::support::allocator::{Limit, metered};
use crate::support::cost::{Compilation, NEEDLE_TABLE, PATTERN_CONSTANT, SET_CONSTANT};
use crate::support::rng::Rng;
use crate::support::scenario::lists;
use crate::support::structured::{Family, Letters};
use crate::support::tree::Builder;
use crate::support::value::Type;

#[test]
fn structured_sets_and_lists_stay_within_the_bound() {
    random(200, |rng| lists::compile_cost(rng, scaled(4000).max(200)));
}

#[test]
fn ten_times_the_members_allocate_about_ten_times_as_much() {
    let count = scaled(300).max(100);
    for family in Family::ALL {
        for kind in [None, Some(BSV_PATTERN_CONTAINS), Some(BSV_PATTERN_SUFFIX)] {
            let what = format!("{family:?} as {kind:x?}");
            let [few, many] = [count, 10 * count].map(|count| {
                let letters = Letters::draw(&mut Rng::new(&[2], 0));
                let texts = family.texts(&mut Rng::seeded(5), &letters, count);
                let compilation = match kind {
                    Some(kind) => Compilation::list(kind, &texts, BSV_CASE_FOLD),
                    None => Compilation::string_set(&texts),
                };
                compilation.succeeds_within_bound(&what, PATTERN_CONSTANT + NEEDLE_TABLE)
            });
            // Buffers double, and a hash table may take a few attempts.
            assert!(many.allocated <= 30 * few.allocated, "{what}: {few:?}, then {many:?}");
            assert!(many.allocations <= 15 * few.allocations, "{what}: {few:?}, then {many:?}");
        }
    }
}

#[test]
fn ten_times_the_terms_allocate_about_ten_times_as_much() {
    let count = scaled(1000).max(100) as i64;
    for (op, columns) in [(BSV_EQ, 1), (BSV_NE, 1), (BSV_GT, 1), (BSV_EQ, 50), (BSV_LT, i64::MAX)] {
        let [few, many] = [count, 10 * count].map(|count| {
            let builder = Builder::default();
            let term = |index: i64| {
                builder.compare(
                    builder.column((index % columns) as usize, Type::I64),
                    op,
                    builder.int(Type::I64, 7 * index),
                )
            };
            let root = (0..count).map(term).reduce(|chain, term| builder.or(&[chain, term])).expect("a term");
            metered(Limit::None, || drop(builder.compile(root).expect("a filter"))).1
        });
        assert!(many.allocated <= 20 * few.allocated, "{op:#x} on {columns} columns: {few:?}, then {many:?}");
    }
}

#[test]
fn far_apart_numbers_get_no_bitmap() {
    let members: Vec<_> = (0..100).chain([1 << 30]).map(|number| Type::I32.wrap(number)).collect();
    Compilation::set(Type::I32, &members).succeeds_within_bound("far apart", SET_CONSTANT);
}

#[test]
fn repeats_and_redundant_needles_get_no_table() {
    let count = scaled(2000);
    let repeats = (0..count).map(|index| ["com", "org", "COM"][index % 3].to_string());
    let longer = (0..count).flat_map(|index| [format!("{index:x}.example.com"), format!("org.example.{index:x}")]);
    let list = Compilation::list(BSV_PATTERN_CONTAINS, repeats.chain(longer), BSV_CASE_ASCII);
    let usage = list.succeeds_within_bound("redundant needles", SET_CONSTANT);
    assert!(usage.peak as usize <= 16 * list.size + SET_CONSTANT, "{usage:?}");
}
