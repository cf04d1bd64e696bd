//! The loop that every kernel shares. A kernel supplies only its test.

use super::in_place::InPlace;
use super::job::{Job, nested};
use super::words;
use crate::call::{Call, Failed, Result};
use crate::column::{Column, Scratch};
use crate::simd::{dispatch, low_bits};

/// A block is 4,096 rows: one word can say which of its words have work.
pub const BLOCK_WORDS: usize = 64;

pub struct Block<'a> {
    pub first: usize,
    pub rows: usize,
    /// Whether the job has a selection.
    pub is_selective: bool,
    /// The selected rows where no strict operand is null. A test clears those whose answer is NULL.
    pub live: &'a mut [u64],
    /// Zeros, for a test to set the rows that are TRUE. It may set others that aren't live.
    pub hits: &'a mut [u64],
}

impl Block<'_> {
    pub fn slice<'c>(&self, column: &Column<'c>) -> Column<'c> {
        column.slice(self.first, self.rows)
    }
}

type BlockTest<'t> = &'t mut dyn FnMut(&mut Block) -> Result;

/// Runs `test` on each block that has live rows. A null in a `strict` operand makes the answer NULL. If a block
/// fails, it is repeated on fewer rows, so that the error is that of the first row at fault.
pub fn drive(cx: &Call, job: &Job, strict: &[&Column], test: BlockTest) -> Result {
    each_block(cx, job, strict, true, test)
}

/// The same for a test that can't repeat a block.
pub fn drive_once(cx: &Call, job: &Job, test: BlockTest) -> Result {
    each_block(cx, job, &[], false, test)
}

fn each_block(cx: &Call, job: &Job, strict: &[&Column], may_repeat: bool, test: BlockTest) -> Result {
    dispatch!(cx.without_downclocking(), |_s| {
        let [selected, live, hits] = &mut [Scratch::<BLOCK_WORDS>::new(), Scratch::new(), Scratch::new()];
        let flip = u64::from(job.negate).wrapping_neg();
        for first in (0..job.rows).step_by(64 * BLOCK_WORDS) {
            let rows = (job.rows - first).min(64 * BLOCK_WORDS);
            let words = rows.div_ceil(64);
            let hits = hits.filled(words, 0);
            let live = live.filled(words, !0);
            live[words - 1] = low_bits(rows - 64 * (words - 1));
            if let Some(selection) = &job.selection {
                selection.slice(first, rows).read_into(live);
            }
            // The bits of the output to write, where that isn't all of them.
            let written = job.keep_unselected.then(|| &*selected.copy_of(live));

            let mut block = Block { first, rows, is_selective: job.selection.is_some(), live, hits };
            if let Err(failed) = test_block(cx, &mut block, strict, test) {
                return Err(if may_repeat { first_fault(cx, failed, job, &mut block, strict, test) } else { failed });
            }
            words::combine(block.hits, block.live, |hit, live| (hit ^ flip) & live);
            job.out.store(first / 64, [block.hits, block.live], written);
        }
        Ok(())
    })
}

#[inline(always)]
fn test_block(cx: &Call, block: &mut Block, strict: &[&Column], test: BlockTest) -> Result {
    for column in strict {
        column.keep_valid(cx, block.first, block.rows, block.live)?;
    }
    if block.live.iter().any(|&word| word != 0) { test(block) } else { Ok(()) }
}

/// A test goes an operand at a time, so the fault that it meets may not be the first by row. This repeats the
/// block on the rows before the fault until they pass. Each round has fewer rows than the last.
#[cold]
fn first_fault(cx: &Call, failed: Failed, job: &Job, block: &mut Block, strict: &[&Column], test: BlockTest) -> Failed {
    let mut report = cx.report(failed);
    while let Some(row) = report.row {
        let rows_before = row.saturating_sub(block.first).min(block.rows);
        for (index, word) in block.live.iter_mut().enumerate() {
            let selected = job.selection.map_or(!0, |bits| bits.slice(block.first, block.rows).word(index));
            *word = selected & low_bits(rows_before.saturating_sub(64 * index));
        }
        block.hits.fill(0);
        match test_block(cx, block, strict, test).map_err(|failed| cx.report(failed)) {
            Err(earlier) if earlier.row < report.row => report = earlier,
            _ => break,
        }
    }
    cx.repeat(report)
}

/// The same answer for every row where no `strict` operand is null.
pub fn fill(cx: &Call, job: &Job, strict: &[&Column], answer: bool) -> Result {
    let word = u64::from(answer).wrapping_neg();
    // SAFETY: the words are filled and finished at once, and no operand's values are read.
    if let Some(out) = unsafe { InPlace::of_columns(job, strict) } {
        out.words.fill(word ^ out.flip);
        out.finish(cx.backend);
        return Ok(());
    }
    drive(cx, job, strict, &mut |block| {
        block.hits.fill(word);
        strict.iter().try_for_each(|column| check_codes(cx, column, block.first, block.live))
    })
}

/// For a test that has no need to follow the codes of its live rows, so that bad ones are still refused.
pub fn check_codes(cx: &Call, column: &Column, first: usize, live: &[u64]) -> Result {
    if column.codes.is_some() {
        for row in words::rows_of(live) {
            column.index(cx, first + row)?;
        }
    }
    Ok(())
}

/// Runs `kernel` on `values` and makes NULL of each FALSE: the answer of a list that holds a null.
pub fn null_unless_true(cx: &Call, values: &Column, job: &Job, kernel: &dyn Fn(&Column, &Job) -> Result) -> Result {
    drive(cx, job, &[], &mut |block| {
        let values = block.slice(values);
        let selection = block.is_selective.then_some(&mut *block.live);
        nested(block.rows, selection, [Some(block.hits), None], |job| kernel(&values, job))
            .map_err(|failed| cx.shift(failed, block.first))?;
        block.live.copy_from_slice(block.hits);
        Ok(())
    })
}
