//! Substring search and patterns.

use bitsieve::*;

use crate::support::abi::refused;
use crate::support::call::Call;
use crate::support::column::{Column, Shape};
use crate::support::generate::text::Alphabet;
use crate::support::oracle::pattern::{CASES, KINDS};
use crate::support::predicate::{Pattern, Predicate};
use crate::support::rng::Rng;
use crate::support::value::{Type, Value};

/// Checks `predicate` on rows made for `pattern`, which means the same.
fn check(rng: &mut Rng, alphabet: &Alphabet, pattern: &Pattern, predicate: &Predicate) {
    let shape = Shape::draw(rng, Type::Bytes);
    let (rows, filler) = alphabet.plan(rng, pattern);
    let call = Call::draw(rng, rows);
    let mut values = alphabet.rows(rng, pattern, rows, &filler);
    if shape.codes.is_some() && rng.one_in(2) {
        let distinct = rng.between(1, 70);
        let mut bulk = rng.fork();
        (distinct..rows).for_each(|row| values[row] = values[bulk.below(distinct)].clone());
    }
    let column = Column::new(rng, Type::Bytes, shape, values, &call.live);
    predicate.check(rng, &[&column], &call);
}

pub fn contains(rng: &mut Rng) {
    let alphabet = Alphabet::draw(rng, false);
    let longest = rng.pick(&[1, 2, 4, 8, 16, 40, 70, 400]);
    let needle = alphabet.literal(rng, longest);
    let pattern = Pattern::new(BSV_PATTERN_CONTAINS, &needle, 0);
    check(rng, &alphabet, &pattern, &Predicate::Contains(Value::text(needle)));
}

pub fn pattern(rng: &mut Rng) {
    let alphabet = Alphabet::draw(rng, false);
    let pattern = alphabet.pattern(rng, 1);
    check(rng, &alphabet, &pattern, &Predicate::Match(pattern.clone()));
}

pub fn many_patterns(rng: &mut Rng) {
    let alphabet = Alphabet::draw(rng, false);
    let count = rng.pick(&[2, 3, 0, 1, 4, 7, 8, 9, 10, 17, 33, 70, 130]);
    let mut pattern = alphabet.pattern(rng, count);
    if count > 3 && !rng.one_in(4) {
        // An empty text matches every row, and would hide the others.
        pattern
            .texts
            .iter_mut()
            .filter(|text| text.bytes().is_some_and(|text| text.iter().all(|&byte| byte == b'%')))
            .for_each(|text| *text = Value::text("bb"));
    }
    if rng.one_in(5) {
        pattern.texts.insert(rng.between(0, count), Value::Null);
    }
    check(rng, &alphabet, &pattern, &Predicate::Match(pattern.clone()));
}

/// Any `text` at all: the library and the oracle agree on whether it is a pattern, and on its matches.
pub fn arbitrary_pattern(rng: &mut Rng, text: &[u8], extra_rows: &[&[u8]]) {
    let kind = if rng.one_in(3) { rng.pick(&KINDS) } else { BSV_PATTERN_LIKE };
    let mut pattern = Pattern::new(kind, text, rng.pick(&CASES) | rng.flag(BSV_BINARY));
    if kind == BSV_PATTERN_LIKE {
        pattern.escape = rng.pick(&['\\', '\0', '%', '_', 'k', 'é', '😀']).into();
        pattern.flags |= rng.flag(BSV_STRICT_ESCAPE);
    }
    if pattern.matchers().is_none() {
        refused(pattern.compile(rng), BSV_ERROR_PATTERN);
        return;
    }
    let alphabet = Alphabet::draw(rng, false);
    let (filler, count) = (alphabet.filler(rng, 12), rng.up_to(&[8, 70]));
    let mut values = alphabet.rows(rng, &pattern, count, &filler);
    values.extend(extra_rows.iter().map(Value::text));
    let (shape, call) = (Shape::draw(rng, Type::Bytes), Call::draw(rng, values.len()));
    let column = Column::new(rng, Type::Bytes, shape, values, &call.live);
    Predicate::Match(pattern).check(rng, &[&column], &call);
}
