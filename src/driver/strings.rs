//! Feeds a test on strings with up to 64 checked rows at a time, whatever the layout or selection.

use super::blocks::{BLOCK_WORDS, Block, drive};
use super::job::Job;
use super::live_block::LiveBlock;
use super::selected_rows::{MaskStats, SelectedRows};
use crate::call::{Call, Result};
use crate::column::{Column, Rows, Scratch};
use crate::simd::{Ones, Simd, low_bits, vectorized};

/// Below this many live rows a word, it pays to collect them from many words. Set by the `selection` cohort.
const SPARSE: usize = 8;

/// Decides some rows of a block more quickly than they can be loaded. It reports no fault, and so must leave any row
/// that has one.
pub type Shortcut<'a, const N: usize> = &'a dyn Fn(&mut LiveBlock<N>);

/// It is given the rows of each column and those of them that are live, and says which are TRUE.
pub type Test<'t, 'a, const N: usize> = &'t mut dyn FnMut(&[Rows<'a>; N], u64) -> u64;

pub fn evaluate<'a, S: Simd, const N: usize>(
    s: S,
    cx: &Call,
    job: &Job,
    columns: [&Column<'a>; N],
    test: Test<'_, 'a, N>,
) -> Result {
    evaluate_with_shortcut(s, cx, job, columns, None, test)
}

/// The same for the rows that `shortcut` leaves.
pub fn evaluate_with_shortcut<'a, S: Simd, const N: usize>(
    s: S,
    cx: &Call,
    job: &Job,
    columns: [&Column<'a>; N],
    shortcut: Option<Shortcut<N>>,
    test: Test<'_, 'a, N>,
) -> Result {
    let mut rows = [const { Rows::new() }; N];
    drive(cx, job, &columns, &mut |block| {
        let mut finish = |block: &mut Block, stats: MaskStats| match stats.is_below(SPARSE) {
            true => vectorized!(s, picked_rows(s, cx, block, columns, stats, &mut rows, test)),
            false => vectorized!(s, each_word(s, cx, block, columns, stats.nonzero_words, &mut rows, test)),
        };
        let stats = MaskStats::take(cx, block.live);
        let Some(shortcut) = shortcut.filter(|_| !stats.is_below(SPARSE)) else { return finish(block, stats) };
        // The driver needs its own live rows afterwards, for the validity.
        let mut scratch = Scratch::<BLOCK_WORDS>::new();
        let block = &mut Block { live: scratch.copy_of(block.live), hits: block.hits, ..*block };
        let lent = Block { live: block.live, hits: block.hits, ..*block };
        // SAFETY: `drive` made the live rows of the selected ones at which none of `columns` is null.
        shortcut(&mut unsafe { LiveBlock::new(columns, lent, stats) });
        match MaskStats::take(cx, block.live) {
            MaskStats { count: 0, .. } => Ok(()),
            stats => finish(block, stats),
        }
    })
}

#[inline(always)]
fn picked_rows<'a, S: Simd, const N: usize>(
    s: S,
    cx: &Call,
    block: &mut Block,
    columns: [&Column<'a>; N],
    stats: MaskStats,
    rows: &mut [Rows<'a>; N],
    test: Test<'_, 'a, N>,
) -> Result {
    let mut selected = SelectedRows::new(block.live, stats);
    while let Some(picks) = selected.next() {
        for (rows, column) in rows.iter_mut().zip(columns) {
            // SAFETY: the picks are set bits of `block.live`, which `drive` made of the selected rows at which none of
            // `columns` is null.
            unsafe { rows.pick(s, cx, column, block.first, picks) }?;
        }
        let found = test(rows, low_bits(picks.len()));
        selected.report(found, block.hits);
    }
    Ok(())
}

#[inline(always)]
fn each_word<'a, S: Simd, const N: usize>(
    s: S,
    cx: &Call,
    block: &mut Block,
    columns: [&Column<'a>; N],
    words: u64,
    rows: &mut [Rows<'a>; N],
    test: Test<'_, 'a, N>,
) -> Result {
    for index in Ones(words) {
        for (rows, column) in rows.iter_mut().zip(columns) {
            // SAFETY: `drive` made `block.live` of the selected rows at which none of `columns` is null.
            unsafe { rows.load(s, cx, column, block.first + 64 * index, block.live[index]) }?;
        }
        block.hits[index] |= block.live[index] & test(rows, block.live[index]);
    }
    Ok(())
}
