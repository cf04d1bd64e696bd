//! `BETWEEN`: one range test between constant numbers, and otherwise the AND of two comparisons.

use super::{Comparison, FloatOrder, Interval, check, check_units, common_type, compare};
use crate::call::{Call, Result};
use crate::column::{Column, Scratch};
use crate::driver::{BLOCK_WORDS, Job, drive, nested};
use std::ops::Bound::{self, Excluded, Included};

/// Which bounds are left out.
#[derive(Clone, Copy)]
pub struct Strictness {
    pub low: bool,
    pub high: bool,
}

impl Strictness {
    /// How a value compares with the low bound, and with the high one.
    pub fn comparisons(self) -> [Comparison; 2] {
        [
            if self.low { Comparison::Gt } else { Comparison::Ge },
            if self.high { Comparison::Lt } else { Comparison::Le },
        ]
    }

    pub fn bounds<'a>(self, low: &'a [u8], high: &'a [u8]) -> [Bound<&'a [u8]>; 2] {
        let bound = |bytes, is_strict| if is_strict { Excluded(bytes) } else { Included(bytes) };
        [bound(low, self.low), bound(high, self.high)]
    }
}

pub fn between(
    cx: &Call,
    values: &Column,
    [low, high]: [&Column; 2],
    strictness: Strictness,
    order: Option<FloatOrder>,
    job: &Job,
) -> Result {
    let settled = check(cx, [values.name, low.name], values.data_type(), low.data_type(), order)?;
    check(cx, [values.name, high.name], values.data_type(), high.data_type(), order)?;
    common_type(cx, [low.name, high.name], low.ty, high.ty)?;
    check_units(cx, [low.name, high.name], low.unit, high.unit)?;

    if let (Some(from), Some(to), 1..) = (low.constant(), high.constant(), values.ty.width())
        && let Some(interval) = Interval::new(values.ty, settled, strictness.bounds(from, to))
    {
        return interval.evaluate(cx, values, job);
    }

    let mut scratch = Scratch::<{ 3 * BLOCK_WORDS }>::new();
    drive(cx, job, &[], &mut |block| {
        let words = block.live.len();
        let (undecided, rest) = scratch.filled(3 * words, 0).split_at_mut(words);
        let (passed, known) = rest.split_at_mut(words);
        undecided.copy_from_slice(block.live);
        block.hits.fill(!0);
        for (bound, op) in [low, high].into_iter().zip(strictness.comparisons()) {
            let (values, bound) = (block.slice(values), block.slice(bound));
            nested(block.rows, Some(undecided), [Some(passed), Some(known)], |job| {
                compare(cx, &values, op, &bound, order, job)
            })
            .map_err(|failed| cx.shift(failed, block.first))?;
            for index in 0..words {
                undecided[index] &= passed[index] | !known[index];
                block.hits[index] &= passed[index];
            }
        }
        // What is neither FALSE by one comparison nor TRUE by both is NULL.
        for ((live, hit), undecided) in block.live.iter_mut().zip(&*block.hits).zip(undecided) {
            *live &= hit | !*undecided;
        }
        Ok(())
    })
}
