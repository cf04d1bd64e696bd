//! Literals at the start or end of a row. Sizes come first, then four bytes of every row in vectors, and only
//! then single rows.

use super::characters::Alphabet;
use super::heads::{Heads, MOST_LITERALS};
use super::literal::Literal;
use crate::call::{Call, Result};
use crate::column::{Column, Rows, select};
use crate::driver::Job;
use crate::driver::strings::{self, Shortcut};
use crate::simd::{Lanes, Simd, rows_where, vectorized, with_backend};

/// The rows of `least` to `most` bytes. Past 32 bits it errs toward keeping a row.
#[inline(always)]
pub fn sized<S: Simd>(s: S, rows: &Rows, least: usize, most: usize) -> u64 {
    let (least, most) = (least.min(u32::MAX as usize) as u32, most.min(u32::MAX as usize) as u32);
    let shift = (1u32 << 31).wrapping_sub(least);
    let (last, shift) = (s.splat(most.wrapping_add(shift)), s.splat(shift));
    !rows_where!(s, |sizes = rows.sizes| s.lt::<i32>(last, s.add::<u32>(sizes, shift)))
}

#[inline(always)]
fn equal<S: Simd>(s: S, literal: &Literal, rows: &Rows, live: u64) -> u64 {
    let mut same_size = live & sized(s, rows, literal.len(), literal.len());
    if literal.len() >= u32::MAX as usize {
        same_size = select!(rows, same_size, |_, text| text.size == literal.len());
    }
    prefix(s, literal, rows, same_size)
}

/// The `live` rows, none shorter than `literal`, that start with it.
#[inline(always)]
pub fn prefix<S: Simd>(s: S, literal: &Literal, rows: &Rows, mut live: u64) -> u64 {
    let mut settled = 0;
    if live == 0 || literal.is_empty() {
        return live;
    }
    if let Some(heads) = rows.heads(live, &mut None) {
        live &= agreeing(s, heads, literal.quarters[0]);
        if literal.is_settled_by(4) {
            return live;
        }
    }
    if let Some((inline, quarters)) = rows.views()
        && live & inline != 0
        && literal.is_settled_by(12)
    {
        for (index, quarter) in quarters.iter().enumerate().take(literal.len().div_ceil(4)).skip(1) {
            live &= !inline | agreeing(s, quarter, literal.quarters[index]);
        }
        settled = live & inline;
    }
    let check = literal.check();
    settled | select!(rows, live & !settled, |_, text| check.starts(text.padded))
}

/// The `live` rows, none shorter than `literal`, that end with it.
pub fn suffix<S: Simd>(s: S, literal: &Literal, rows: &Rows, mut live: u64) -> u64 {
    vectorized!(s, {
        let tested = literal.len().min(4);
        if let Some(tails) = rows.tails(live, tested as u32, &mut None) {
            live &= agreeing(s, tails, literal.four_bytes(literal.len() - tested));
            if literal.is_settled_by(4) {
                return live;
            }
        }
        let (check, size) = (literal.check(), literal.len());
        select!(rows, live, |_, text| check.starts(&text.padded[text.size - size..]))
    })
}

#[inline(always)]
fn agreeing<S: Simd>(s: S, words: &Lanes, (value, care): (u32, u32)) -> u64 {
    let (value, care) = (s.splat(value), s.splat(care));
    rows_where!(s, |words| s.eq::<u32>(s.and(words, care), value))
}

/// A few strings to test rows against.
pub struct Equalities(Vec<Literal<'static>>);

impl Equalities {
    pub const MOST: usize = MOST_LITERALS;

    pub fn new(cx: &Call, strings: &[&[u8]]) -> Result<Self> {
        assert!(strings.len() <= Self::MOST);
        let mut literals = Vec::new();
        for string in strings {
            cx.push(&mut literals, Literal::new(cx, string, Alphabet::BYTES, |_| Ok(()))?)?;
        }
        Ok(Self(literals))
    }

    pub fn contain(&self, cx: &Call, column: &Column, job: &Job) -> Result {
        equal_any(cx, column, &self.0, job)
    }
}

/// `column` is no constant.
pub fn equal_any(cx: &Call, column: &Column, literals: &[Literal], job: &Job) -> Result {
    with_backend!(cx.backend, |s| {
        let shortcut: Shortcut = &|block, stats| Heads { literals, is_whole: true }.answer(s, column, block, stats);
        strings::evaluate_with_shortcut(s, cx, job, [column], Some(shortcut), &mut |[rows], live| {
            vectorized!(s, {
                let mut found = 0;
                for literal in literals {
                    found |= equal(s, literal, rows, live & !found);
                }
                found
            })
        })
    })
}
