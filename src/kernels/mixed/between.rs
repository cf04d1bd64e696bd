//! `BETWEEN`: one range test between constant numbers, and otherwise the AND of two comparisons.

use super::comparable::check_between;
use super::comparison::compare;
use super::number_comparison::NumberComparison;
use crate::call::{Call, Result};
use crate::column::{Column, Scratch};
use crate::driver::{BLOCK_WORDS, Job, drive, nested};
use crate::kernels::compare::{FloatOrder, Strictness};

pub fn between(
    cx: &Call,
    values: &Column,
    [low, high]: [&Column; 2],
    strictness: Strictness,
    order: Option<FloatOrder>,
    job: &Job,
) -> Result {
    let operands = [values, low, high];
    check_between(cx, operands.map(|column| column.name), operands.map(Column::data_type), order)?;
    if let (Some(from), Some(to)) = (low.constant(), high.constant())
        && let bounds = [(low.data_type(), from), (high.data_type(), to)]
        && let Some(range) = NumberComparison::between(values.data_type(), bounds, strictness, order)
    {
        return range.test_column(cx, values, job);
    }
    by_two_comparisons(cx, operands, strictness, order, job)
}

#[inline(never)]
fn by_two_comparisons(
    cx: &Call,
    [values, low, high]: [&Column; 3],
    strictness: Strictness,
    order: Option<FloatOrder>,
    job: &Job,
) -> Result {
    let mut scratch = Scratch::<{ 3 * BLOCK_WORDS }>::new();
    drive(cx, job, &[], &mut |block| {
        let words = block.live.len();
        let (undecided, rest) = scratch.filled(3 * words, 0).split_at_mut(words);
        let (passed, known) = rest.split_at_mut(words);
        undecided.copy_from_slice(block.live);
        block.hits.fill(!0);
        let values = block.slice(values);
        for (bound, op) in [low, high].into_iter().zip(strictness.comparisons()) {
            let bound = block.slice(bound);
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
