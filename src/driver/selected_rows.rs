//! The rows of a sparse mask, 64 at a time, so that kernels can treat them as a dense word.

use crate::call::Call;
use crate::simd::{Ones, Simd, dispatch, nonzero_words};

pub struct SelectedRows<'a> {
    words: &'a [u64],
    /// The words still to visit.
    pending: u64,
    /// Up to 63 waiting rows, a whole word's, and the spare writes of `next`.
    picks: [u16; 132],
    filled: usize,
    handed: usize,
}

/// How the set bits of a block's words are spread.
#[derive(Clone, Copy)]
pub struct MaskStats {
    /// A bit for each word that isn't 0.
    pub nonzero_words: u64,
    pub count: usize,
}

impl MaskStats {
    #[inline(always)]
    pub fn of<S: Simd>(s: S, words: &[u64]) -> Self {
        let nonzero = match words.first_chunk() {
            Some(words) => nonzero_words(s, words),
            None => words.iter().enumerate().fold(0, |nonzero, (index, &word)| nonzero | u64::from(word != 0) << index),
        };
        Self {
            nonzero_words: nonzero,
            count: if nonzero == 0 { 0 } else { words.iter().map(|word| word.count_ones() as usize).sum() },
        }
    }

    /// The same from outside vector code.
    #[inline(never)]
    pub fn take(cx: &Call, words: &[u64]) -> Self {
        dispatch!(cx.without_downclocking(), |s| Self::of(s, words))
    }

    /// Whether the words that aren't 0 hold fewer than `rows` rows on average.
    #[inline(always)]
    pub fn is_below(self, rows: usize) -> bool {
        self.count < rows * self.nonzero_words.count_ones() as usize
    }
}

impl<'a> SelectedRows<'a> {
    #[inline(always)]
    pub fn new(words: &'a [u64], stats: MaskStats) -> Self {
        Self { words, pending: stats.nonzero_words, picks: [0; 132], filled: 0, handed: 0 }
    }

    /// The next rows, ascending, as offsets in the block.
    #[inline(always)]
    pub fn next(&mut self) -> Option<&[u16]> {
        if self.handed != 0 {
            self.picks.copy_within(64..128, 0);
        }
        let mut filled = self.filled - self.handed;
        let mut pending = Ones(self.pending);
        while filled < 64
            && let Some(index) = pending.next()
        {
            let mut word = self.words[index];
            let mut slot = filled;
            filled += word.count_ones() as usize;
            // Four writes a round, needed or not, since a branch on each bit would be mispredicted.
            while slot < filled {
                for pick in &mut self.picks[slot..slot + 4] {
                    *pick = (64 * index) as u16 + word.trailing_zeros() as u16;
                    word &= word.wrapping_sub(1);
                }
                slot += 4;
            }
        }
        self.filled = filled;
        self.pending = pending.0;
        self.handed = filled.min(64);
        (filled != 0).then(|| &self.picks[..self.handed])
    }

    /// Sets in `hits` those of the rows last handed out whose bit is set in `found`.
    #[inline(always)]
    pub fn report(&self, found: u64, hits: &mut [u64]) {
        for slot in Ones(found & crate::simd::low_bits(self.handed)) {
            hits[usize::from(self.picks[slot] / 64)] |= 1 << (self.picks[slot] % 64);
        }
    }
}
