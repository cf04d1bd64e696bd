//! Runs a dear test of numbers on the selected rows alone.
//!
//! The driver tests whole words unless very few rows are selected, which suits a comparison. A look-up costs more than
//! moving a row does, so here the selected rows are compacted, tested side by side, and their bits spread back.

use crate::call::{Call, Result};
use crate::column::{Bits, Column, KeptScratch, Operand, Scratch};
use crate::driver::numbers::{self, NumberTest};
use crate::driver::{BLOCK_WORDS, Job, drive, words};
use crate::kernels::selection::{Compaction, Destination};
use crate::simd::{Simd, dispatch};

/// The compacted rows of one part of a block.
const BUFFER_BYTES: usize = 8 << 10;
/// With more rows than this selected in each word, it is quicker to test them all. Set by the `joins` cohort.
const MOST_COMPACTED: usize = 40;

pub fn evaluate(cx: &Call, job: &Job, values: &Column, test: &dyn NumberTest) -> Result {
    let Some(all) = values.numbers().filter(|_| job.selection.is_some()) else {
        return numbers::evaluate(cx, job, &[values], test);
    };
    let width = values.ty.width();
    let mut buffer = KeptScratch::<{ BUFFER_BYTES / 8 }>::new();
    drive(cx, job, &[values], &mut |block| {
        let selected = words::count(cx, block.live);
        if selected > MOST_COMPACTED * block.live.len() {
            numbers::run(cx.backend, test, [&all[block.first * width..]; 2], width, block.rows, 0, block.hits);
            return Ok(());
        }
        let part_words = if selected * width <= BUFFER_BYTES { BLOCK_WORDS } else { BUFFER_BYTES / (64 * width) };
        let parts = block.live.chunks(part_words).zip(block.hits.chunks_mut(part_words));
        for (first, (live, hits)) in (0..).step_by(64 * part_words).zip(parts) {
            let rows = (block.rows - first).min(64 * part_words);
            let part = Operand::Plain(Column { validity: None, ..values.slice(block.first + first, rows) });
            let mut mask = Scratch::<BLOCK_WORDS>::new();
            let mask = mask.copy_of(live);
            mask.iter_mut().for_each(|word| *word = word.to_le());
            let compaction = Compaction::new(cx, &part, Some(Bits::new(bytemuck::cast_slice(mask), rows)));
            let kept_words = compaction.kept.div_ceil(64);
            let kept: &mut [u8] = bytemuck::cast_slice_mut(buffer.first(8 * kept_words * width));
            compaction.run(Destination { values: kept, validity: &mut [], sizes: &mut [], data: &mut [] })?;

            let mut found = Scratch::<{ BLOCK_WORDS + 2 }>::new();
            let found = found.filled(kept_words + 2, 0);
            test.test(cx.backend, [kept; 2], 0, &mut found[..kept_words]);
            dispatch!(cx.without_downclocking(), |s| spread(s, found, live, hits));
        }
        Ok(())
    })
}

/// Moves each bit of `found`, which has two spare words, to the next of the `live` rows.
#[inline(always)]
fn spread<S: Simd>(s: S, found: &[u64], live: &[u64], hits: &mut [u64]) {
    let mut taken = 0;
    for (hits, &live) in hits.iter_mut().zip(live) {
        let pair = u128::from(found[taken / 64 + 1]) << 64 | u128::from(found[taken / 64]);
        *hits = s.expand_bits((pair >> (taken % 64)) as u64, live);
        taken += live.count_ones() as usize;
    }
}
