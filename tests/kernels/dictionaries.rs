//! Dictionaries of each size at which the library changes its method. The random tests cover the rest.

use bitsieve::*;

use crate::cases::{ints, sample};
use crate::patterns::like;
use crate::support::call::Call;
use crate::support::column::{Column, Layout};
use crate::support::generate::with_nulls;
use crate::support::predicate::Predicate;
use crate::support::rng::Rng;
use crate::support::value::{Type, Value};

/// Checks `predicate` on rows that use the first, the last and random ones of `entries`.
fn check(rng: &mut Rng, predicate: &Predicate, entries: &Column, codes: Type, rows: usize) {
    let last = entries.values.len().min(1 + codes.greatest().min(1 << 30) as usize) - 1;
    let code = |_| rng.pick(&[Some(0), Some(last), None, None]).unwrap_or_else(|| rng.between(0, last)) as i128;
    let numbers = ints(codes, (0..rows).map(code));
    let numbers = with_nulls(rng, numbers);
    let mut column = Column::of(rng, codes, Layout::Flat, &numbers);
    column.raw.dictionary = &entries.raw;
    column.values = numbers
        .iter()
        .map(|code| code.bits().map_or(Value::Null, |code| entries.values[code as usize].clone()))
        .collect();
    column.ty = entries.ty;
    for call in [Call::plain(rows), Call::draw(rng, rows)] {
        predicate.check(rng, &[&column], &call);
    }
}

/// A small table of answers is looked up in registers.
#[test]
fn every_code_type_with_tables_around_each_power_of_two() {
    let rng = &mut Rng::seeded(1);
    let counts = (1..=10).flat_map(|power| (1 << power) - 1..=(1 << power) + 1);
    for (count, codes) in sample(counts.flat_map(|count| Type::CODES.map(|codes| (count, codes)))) {
        let truths = (0..count).map(|_| Value::of_truth(Some(rng.one_in(2)))).collect();
        let truths = with_nulls(rng, truths);
        let entries = Column::of(rng, Type::Bool, Layout::Flat, &truths);
        for predicate in [Predicate::Is(BSV_IS_TRUE), Predicate::Not] {
            check(rng, &predicate, &entries, codes, 700);
        }
    }
}

/// The table of answers holds 131,072 entries, or half of that for pointer views.
#[test]
fn at_the_size_of_the_table_of_answers() {
    let rng = &mut Rng::seeded(2);
    let words =
        ["a match", "no", "another match, not inline", "another row, not inline", "", "match!", "x"].map(Value::text);
    let sizes = [
        (Layout::PointerView, 65_536),
        (Layout::PointerView, 65_537),
        (Layout::Offsets32, 131_072),
        (Layout::ArrowView, 131_073),
    ];
    for (layout, count) in sample(sizes) {
        let entries =
            Column::of(rng, Type::Bytes, layout, &words.iter().cycle().take(count).cloned().collect::<Vec<_>>());
        for rows in [count / 2 + 100, 100] {
            check(rng, &like("%match%", 0), &entries, Type::U32, rows);
        }
    }
}

#[test]
fn codes_of_128_bits() {
    let rng = &mut Rng::seeded(3);
    let entries = Column::of(rng, Type::Bytes, Layout::Offsets32, &["a match", "no", "a row"].map(Value::text));
    for codes in [Type::I128, Type::U128] {
        check(rng, &like("a %", 0), &entries, codes, 300);
    }
}
