//! Long, structured lists: their answers, and what compiling them costs.

use bitsieve::*;

use crate::support::call::Call;
use crate::support::column::{Column, Shape};
use crate::support::cost::{Compilation, NEEDLE_TABLE, PATTERN_CONSTANT, SET_CONSTANT, WILDCARD_PATTERN};
use crate::support::generate::text::mutate;
use crate::support::oracle::list::Literals;
use crate::support::oracle::pattern::CASES;
use crate::support::predicate::{Pattern, Predicate};
use crate::support::rng::Rng;
use crate::support::structured::{Family, Letters, recase};
use crate::support::value::{Type, Value};

pub const LITERAL_KINDS: [u32; 4] = [BSV_PATTERN_CONTAINS, BSV_PATTERN_PREFIX, BSV_PATTERN_SUFFIX, BSV_PATTERN_EXACT];

/// `text` as a `LIKE` pattern of the same meaning as under `kind`.
fn as_like(kind: u32, text: &[u8]) -> Vec<u8> {
    let wildcard_for = |other_kind| if kind == BSV_PATTERN_CONTAINS || kind == other_kind { &b"%"[..] } else { b"" };
    [wildcard_for(BSV_PATTERN_SUFFIX), text, wildcard_for(BSV_PATTERN_PREFIX)].concat()
}

/// Members, in other cases or slightly changed, often with text on either side.
fn rows_near(rng: &mut Rng, letters: &Letters, members: &[Vec<u8>], count: usize) -> Vec<Value> {
    let longest_margin = rng.pick(&[3, 20, 90]);
    let bulk = &mut rng.fork();
    let row = |_| {
        let member = &members[bulk.below(members.len())];
        let middle = match bulk.below(5) {
            0 => member.clone(),
            1 | 2 => recase(bulk, member),
            3 => mutate(bulk, member),
            _ => member[..bulk.between(0, member.len())].to_vec(),
        };
        let [before, after] = [(); 2].map(|()| {
            let size = bulk.up_to(&[0, longest_margin]);
            letters.word(bulk, size)
        });
        Value::text([before, middle, after].concat())
    };
    (0..count).map(row).collect()
}

/// Checks one list of `LIKE`s that holds each of `groups`, or a list of its own kind if there is one group.
pub fn check(rng: &mut Rng, letters: &Letters, groups: &[(u32, Vec<Vec<u8>>)], flags: u32, rows: usize) {
    let members: Vec<_> = groups.iter().flat_map(|(_, texts)| texts.clone()).collect();
    let values = rows_near(rng, letters, &members, rows);
    let call = Call::draw(rng, rows);
    let shape = Shape::draw(rng, Type::Bytes);
    let column = Column::new(rng, Type::Bytes, shape, values, &call.live);

    let mut pattern = match groups {
        [(kind, texts)] => Pattern { kind: *kind, texts: texts.iter().map(Value::text).collect(), escape: 0, flags },
        _ => {
            let likes =
                groups.iter().flat_map(|(kind, texts)| texts.iter().map(|text| Value::text(as_like(*kind, text))));
            Pattern { kind: BSV_PATTERN_LIKE, texts: likes.collect(), escape: 0, flags }
        }
    };
    let has_null = rng.one_in(8);
    pattern.texts.extend(has_null.then_some(Value::Null));
    let oracles: Vec<_> = groups.iter().map(|(kind, texts)| Literals::new(*kind, texts, flags)).collect();
    let truth = |value: &Value| {
        let row = value.bytes()?;
        Some(oracles.iter().any(|oracle| oracle.match_row(row))).filter(|&matches| matches || !has_null)
    };
    let truths: Vec<_> = column.values.iter().map(truth).collect();
    Predicate::Match(pattern).check_against(rng, &[&column], &call, &truths);
}

pub fn answers(rng: &mut Rng) {
    let letters = Letters::draw(rng);
    let flags = rng.pick(&CASES);
    let group = |_| {
        let count = 1 + rng.up_to(&[20, 60, 300]);
        (rng.pick(&LITERAL_KINDS), rng.pick(&Family::ALL).texts(rng, &letters, count))
    };
    let mut groups: Vec<_> = (0..3).map(group).collect();
    groups.truncate(rng.pick(&[1, 1, 1, 3]));
    let rows = rng.rows().min(rng.pick(&[300, 300, 300, 5000]));
    check(rng, &letters, &groups, flags, rows);
}

/// A set or a list of up to `most` members compiles within the bound on memory.
pub fn compile_cost(rng: &mut Rng, most: usize) {
    let letters = Letters::draw(rng);
    let family = rng.pick(&Family::ALL);
    let count = 1 + rng.up_to(&[most / 100, most / 10, most]);
    let texts = family.texts(rng, &letters, count);
    let flags = rng.pick(&CASES);
    let (compilation, constant) = match rng.below(8) {
        0 => (Compilation::string_set(&texts), SET_CONSTANT),
        1 => {
            let ty = rng.pick(&Type::NUMBERS);
            let stride = u128::from(rng.word() | 1) >> rng.pick(&[63, 56, 0]) << rng.below(ty.bits() as usize);
            let members: Vec<_> = (0..count as u128).map(|index| ty.wrap(index.wrapping_mul(stride))).collect();
            (Compilation::set(ty, &members), SET_CONSTANT)
        }
        2 => (Compilation::list(BSV_PATTERN_CONTAINS, &texts, flags), PATTERN_CONSTANT + NEEDLE_TABLE),
        3 => {
            let likes = texts.iter().map(|text| [&text[..text.len() / 2], b"%", &text[text.len() / 2..]].concat());
            (Compilation::list(BSV_PATTERN_LIKE, likes, flags), PATTERN_CONSTANT + count * WILDCARD_PATTERN)
        }
        4 => {
            let separator = rng.pick(&["", "%", "_", "_%"]);
            let pieces: Vec<_> = texts.concat().chunks(rng.pick(&[1, 2, 9])).map(<[u8]>::to_vec).collect();
            (Compilation::pattern(BSV_PATTERN_LIKE, pieces.join(separator.as_bytes()), flags), PATTERN_CONSTANT)
        }
        _ => (Compilation::list(rng.pick(&LITERAL_KINDS[1..]), &texts, flags), PATTERN_CONSTANT),
    };
    compilation.succeeds_within_bound(&format!("{count} of {family:?}, flags {flags:#x}"), constant);
}
