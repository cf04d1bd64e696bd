//! Running a kernel on operands that can only be read in order: each block is decoded into scratch for it.

use super::blocks::{BLOCK_WORDS, Block, drive};
use super::job::{Job, nested};
use super::words;
use crate::call::{Call, Result};
use crate::column::{Column, Cursor, KeptScratch, Operand, Scratch};
use arrayvec::ArrayVec;
use std::ops::Range;

/// `BETWEEN` has the most.
pub const MOST_OPERANDS: usize = 3;
/// 32 KiB, which holds a whole block of one 64-bit operand and stays in the first cache.
const SCRATCH_WORDS: usize = 4096;

/// It is given some decoded rows of each operand, the job for them, and the number of the first.
pub type Kernel<'k> = &'k mut dyn FnMut(&[Column], &Job, usize) -> Result;

/// Runs `kernel` on all of the job's rows, a block at a time.
#[inline(never)]
pub fn run(cx: &Call, operands: &[Operand], job: &Job, kernel: Kernel) -> Result {
    let mut decoder = Decoder::new(operands);
    let scratch = &mut KeptScratch::<SCRATCH_WORDS>::new();
    drive(cx, job, &[], &mut |block| decoder.run(cx, job, block, scratch.first(decoder.scratch_words(block)), kernel))
}

pub struct Decoder<'o, 'a> {
    operands: &'o [Operand<'a>],
    cursors: [Cursor; MOST_OPERANDS],
}

impl<'o, 'a> Decoder<'o, 'a> {
    pub fn new(operands: &'o [Operand<'a>]) -> Self {
        Self { operands, cursors: Default::default() }
    }

    /// The scratch that 64 rows of all the operands are decoded into.
    fn words_for_64_rows(&self) -> usize {
        8 * self.operands.iter().map(Operand::scratch_width).sum::<usize>()
    }

    /// The scratch that [`Decoder::run`] needs for this block.
    pub fn scratch_words(&self, block: &Block) -> usize {
        SCRATCH_WORDS.min(self.words_for_64_rows() * block.live.len())
    }

    /// Runs `kernel` on one block of `job`.
    #[inline(never)]
    pub fn run(&mut self, cx: &Call, job: &Job, block: &mut Block, scratch: &mut [u64], kernel: Kernel) -> Result {
        let step = scratch.len().checked_div(self.words_for_64_rows()).unwrap_or(BLOCK_WORDS);
        let scratch = bytemuck::cast_slice_mut(scratch);
        let mut known = Scratch::<BLOCK_WORDS>::new();

        let end = block.first + block.rows;
        let parts = block.live.chunks_mut(step).zip(block.hits.chunks_mut(step));
        for (first, (live, hits)) in (block.first..end).step_by(64 * step).zip(parts) {
            if !words::any(live) {
                continue;
            }
            let rows = first..end.min(first + 64 * step);
            let known = known.copy_of(live);
            let wants_validity = job.negate || job.out.has_validity();
            let result = self.decode(cx, rows.clone(), live, scratch).and_then(|columns| {
                let selection = (!words::is_full(live, rows.len())).then_some(&mut *live);
                nested(rows.len(), selection, [Some(hits), wants_validity.then_some(known)], |part| {
                    kernel(&columns, &Job { keep_unselected: job.keep_unselected, ..*part }, first)
                })
            });
            result.map_err(|failed| cx.shift(failed, first))?;
            words::combine(live, known, |live, known| live & known);
        }
        Ok(())
    }

    fn decode<'s>(
        &mut self,
        cx: &Call,
        rows: Range<usize>,
        live: &[u64],
        mut scratch: &'s mut [u8],
    ) -> Result<ArrayVec<Column<'s>, MOST_OPERANDS>>
    where
        'a: 's,
    {
        let mut columns = ArrayVec::new();
        for (operand, cursor) in self.operands.iter().zip(&mut self.cursors) {
            let own;
            (own, scratch) = scratch.split_at_mut(64 * live.len() * operand.scratch_width());
            columns.push(operand.read(cx, cursor, rows.clone(), live, own)?);
        }
        Ok(columns)
    }
}
