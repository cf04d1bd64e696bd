//! What a shortcut is given to work on.

use super::blocks::{BLOCK_WORDS, Block};
use super::selected_rows::MaskStats;
use super::words;
use crate::column::{Column, Scratch};
use std::ops::Range;

/// The rows of a block that are still undecided, with the columns in which they are live. Rows can be decided but never
/// added, so whoever holds it may follow their views.
pub struct LiveBlock<'b, const N: usize> {
    columns: [&'b Column<'b>; N],
    block: Block<'b>,
    stats: MaskStats,
}

impl<'b, const N: usize> LiveBlock<'b, N> {
    /// # Safety
    /// The live rows of `block` are selected, and none of `columns` is null at any of them.
    #[inline(always)]
    pub(super) unsafe fn new(columns: [&'b Column<'b>; N], block: Block<'b>, stats: MaskStats) -> Self {
        Self { columns, block, stats }
    }

    /// The whole columns, in which the block starts at [`LiveBlock::first`].
    #[inline(always)]
    pub fn columns(&self) -> [&'b Column<'b>; N] {
        self.columns
    }

    #[inline(always)]
    pub fn first(&self) -> usize {
        self.block.first
    }

    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.block.rows
    }

    /// The undecided rows of each word.
    #[inline(always)]
    pub fn live(&self) -> &[u64] {
        self.block.live
    }

    /// Those of the live rows before any was decided.
    #[inline(always)]
    pub fn stats(&self) -> MaskStats {
        self.stats
    }

    /// Decides some `rows` of a word: those of `hits` are TRUE, and the rest FALSE.
    #[inline(always)]
    pub fn decide(&mut self, word: usize, rows: u64, hits: u64) {
        self.block.live[word] &= !rows;
        self.block.hits[word] |= hits & rows;
    }

    /// The rows that `trial` would leave undecided. It decides none.
    pub fn left_by<'s>(
        &self,
        room: &'s mut Scratch<BLOCK_WORDS>,
        trial: &mut dyn FnMut(&mut LiveBlock<N>),
    ) -> &'s mut [u64] {
        let live = room.copy_of(self.block.live);
        let hits = &mut Scratch::<BLOCK_WORDS>::new();
        let block = Block { hits: hits.filled(live.len(), 0), live, ..self.block };
        trial(&mut LiveBlock { columns: self.columns, block, stats: self.stats });
        live
    }

    /// Runs `shortcut` on all the rows but `others`, which stay as they are.
    pub fn without(&mut self, others: &[u64], shortcut: &mut dyn FnMut(&mut Self)) {
        let aside = &mut Scratch::<BLOCK_WORDS>::new();
        let aside = aside.copy_of(self.block.live);
        words::combine(aside, others, |live, others| live & others);
        words::combine(self.block.live, aside, |live, aside| live & !aside);
        shortcut(self);
        words::combine(self.block.live, aside, |live, aside| live | aside);
    }

    /// Decides that all the rows of some `words` are FALSE.
    #[inline(always)]
    pub fn rule_out(&mut self, words: Range<usize>) {
        self.block.live[words].fill(0);
    }
}
