//! Substring search and patterns.

use bitsieve::*;

use crate::support::abi::refused;
use crate::support::call::Call;
use crate::support::column::{Column, Shape};
use crate::support::dice::Dice;
use crate::support::generate::text::Alphabet;
use crate::support::oracle::pattern::{CASES, KINDS};
use crate::support::predicate::{Pattern, Predicate};
use crate::support::value::{Type, Value};

/// Checks `predicate` on rows made for `pattern`, which means the same.
fn check(dice: &mut Dice, alphabet: &Alphabet, pattern: &Pattern, predicate: &Predicate) {
    let shape = Shape::draw(dice, Type::Bytes);
    let (rows, filler) = alphabet.plan(dice, pattern);
    let call = Call::draw(dice, rows);
    let mut values = alphabet.rows(dice, pattern, rows, &filler);
    if shape.codes.is_some() && dice.one_in(2) {
        let distinct = dice.between(1, 70);
        let mut bulk = dice.fork();
        (distinct..rows).for_each(|row| values[row] = values[bulk.below(distinct)].clone());
    }
    let column = Column::new(dice, Type::Bytes, shape, values, &call.live);
    predicate.check(dice, &[&column], &call);
}

pub fn contains(dice: &mut Dice) {
    let alphabet = Alphabet::draw(dice, false);
    let longest = dice.pick(&[1, 2, 4, 8, 16, 40, 70, 400]);
    let needle = alphabet.literal(dice, longest);
    let pattern = Pattern::new(BSV_PATTERN_CONTAINS, &needle, 0);
    check(dice, &alphabet, &pattern, &Predicate::Contains(Value::text(needle)));
}

pub fn pattern(dice: &mut Dice) {
    let alphabet = Alphabet::draw(dice, false);
    let pattern = alphabet.pattern(dice, 1);
    check(dice, &alphabet, &pattern, &Predicate::Match(pattern.clone()));
}

pub fn many_patterns(dice: &mut Dice) {
    let alphabet = Alphabet::draw(dice, false);
    let count = dice.pick(&[2, 3, 0, 1, 4, 7, 8, 9, 10, 17, 33, 70, 130]);
    let mut pattern = alphabet.pattern(dice, count);
    if count > 3 && !dice.one_in(4) {
        // An empty text matches every row, and would hide the others.
        pattern
            .texts
            .iter_mut()
            .filter(|text| text.bytes().is_some_and(|text| text.iter().all(|&byte| byte == b'%')))
            .for_each(|text| *text = Value::text("bb"));
    }
    if dice.one_in(5) {
        pattern.texts.insert(dice.between(0, count), Value::Null);
    }
    check(dice, &alphabet, &pattern, &Predicate::Match(pattern.clone()));
}

/// Any `text` at all: the library and the oracle agree on whether it is a pattern, and on its matches.
pub fn arbitrary_pattern(dice: &mut Dice, text: &[u8], extra_rows: &[&[u8]]) {
    let kind = if dice.one_in(3) { dice.pick(&KINDS) } else { BSV_PATTERN_LIKE };
    let mut pattern = Pattern::new(kind, text, dice.pick(&CASES) | dice.flag(BSV_BINARY));
    if kind == BSV_PATTERN_LIKE {
        pattern.escape = dice.pick(&['\\', '\0', '%', '_', 'k', 'é', '😀']).into();
        pattern.flags |= dice.flag(BSV_STRICT_ESCAPE);
    }
    if pattern.matchers().is_none() {
        refused(pattern.compile(dice), BSV_ERROR_PATTERN);
        return;
    }
    let alphabet = Alphabet::draw(dice, false);
    let (filler, count) = (alphabet.filler(dice, 12), dice.up_to(&[8, 70]));
    let mut values = alphabet.rows(dice, &pattern, count, &filler);
    values.extend(extra_rows.iter().map(Value::text));
    let (shape, call) = (Shape::draw(dice, Type::Bytes), Call::draw(dice, values.len()));
    let column = Column::new(dice, Type::Bytes, shape, values, &call.live);
    Predicate::Match(pattern).check(dice, &[&column], &call);
}
