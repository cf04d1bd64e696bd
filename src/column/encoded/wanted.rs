//! Which of a block's stored values are wanted.

use crate::call::{Call, Failed, Status};
use crate::column::BitPacker;
use crate::simd::{Ones, Simd, low_bits, nonzero_words};
use std::fmt;
use std::ops::Range;

pub const MOST_WORDS: usize = 64;
/// The rows that are read at a time.
pub const MOST_ROWS: usize = 64 * MOST_WORDS;

/// A bit for each of some consecutive stored values. A value's place among them is its slot.
#[derive(Clone)]
pub struct Wanted {
    /// The last word is spare, so that 64 bits can be taken at any slot.
    words: [u64; MOST_WORDS + 1],
    nonzero_words: u64,
    first: usize,
    end: usize,
    count: usize,
}

impl Wanted {
    /// None of the values from the page's `first` on.
    #[inline(always)]
    pub fn none(first: usize) -> Self {
        Self { words: [0; MOST_WORDS + 1], nonzero_words: 0, first, end: 0, count: 0 }
    }

    /// Wants the values of `rows`. If only some rows are `stored`, those include them.
    #[inline(always)]
    pub fn choose<S: Simd>(&mut self, s: S, rows: &[u64], stored: Option<&[u64]>) {
        if let Some(stored) = stored {
            let mut packer = BitPacker::default();
            for (&rows, &stored) in rows.iter().zip(stored) {
                let (index, word) = packer.push(s.compress_bits(rows, stored), stored.count_ones() as usize);
                self.words[index] = word;
            }
            let (index, word) = packer.last();
            self.words[index] = word;
        } else {
            self.words[..rows.len()].copy_from_slice(rows);
        }
        let words = self.words.first_chunk().expect("there is a word to spare");
        self.nonzero_words = nonzero_words(s, words);
        self.count = rows.iter().map(|word| word.count_ones() as usize).sum();
        if let Some(last) = self.nonzero_words.checked_ilog2() {
            self.end = 64 * (last as usize + 1) - words[last as usize].leading_zeros() as usize;
        }
    }

    /// The stored values of the page before slot 0.
    #[inline(always)]
    pub fn first(&self) -> usize {
        self.first
    }

    /// The slot after the last that was chosen.
    #[inline(always)]
    pub fn end(&self) -> usize {
        self.end
    }

    /// How many were chosen.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The first slot and the bits of each word in which some were chosen.
    #[inline(always)]
    pub fn words(&self) -> impl Iterator<Item = (usize, u64)> {
        Ones(self.nonzero_words).map(|index| (64 * index, self.words[index]))
    }

    /// The wanted slots, ascending.
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.words().flat_map(|(first, word)| Ones(word).map(move |bit| first + bit))
    }

    /// The bits of 64 slots from `slot`.
    #[inline(always)]
    pub fn bits(&self, slot: usize) -> u64 {
        let index = slot / 64 % MOST_WORDS;
        self.words[index] >> (slot % 64) | self.words[index + 1] << 1 << (63 - slot % 64)
    }

    #[inline(always)]
    pub fn has(&self, slot: usize) -> bool {
        self.words[slot / 64 % MOST_WORDS] >> (slot % 64) & 1 == 1
    }

    /// Clears the slots from `slot` on whose bit is set in `bits`.
    #[inline(always)]
    pub fn clear(&mut self, slot: usize, bits: u64) {
        let index = slot / 64 % MOST_WORDS;
        self.words[index] &= !(bits << (slot % 64));
        self.words[index + 1] &= !(bits >> 1 >> (63 - slot % 64));
    }

    /// Clears some `slots`, at least one, unless they pass. No branch depends on that, since runs are often short.
    #[inline(always)]
    pub fn keep_if(&mut self, slots: Range<usize>, passes: bool) {
        let fails = u64::from(!passes).wrapping_neg();
        if slots.len() <= 64 {
            return self.clear(slots.start, fails >> (64 - slots.len()));
        }
        self.clear(slots.start, fails);
        self.clear(slots.end - 64, fails);
        for word in &mut self.words[slots.start / 64 + 1..slots.end / 64] {
            *word &= !fails;
        }
    }

    /// The first wanted one of some `slots`.
    #[inline(always)]
    pub fn first_in(&self, slots: Range<usize>) -> Option<usize> {
        let mut slot = slots.start;
        while slot < slots.end {
            if let Some(bit) = Ones(self.bits(slot)).next() {
                return Some(slot + bit).filter(|&found| found < slots.end);
            }
            slot += 64;
        }
        None
    }

    #[inline(always)]
    pub fn count_in(&self, slots: Range<usize>) -> usize {
        if self.count == self.end {
            return slots.len();
        }
        slots.clone().step_by(64).map(|slot| (self.bits(slot) & low_bits(slots.end - slot)).count_ones() as usize).sum()
    }

    /// Reports that the values from `slot` on can't be read. The fault is the first wanted one's.
    #[cold]
    pub fn refuse(&self, cx: &Call, slot: usize, cause: fmt::Arguments) -> Failed {
        cx.fail(Status::Data, self.first_in(slot..self.end), cause)
    }

    /// The same for a page that ends after `stored` values.
    #[cold]
    pub fn refuse_too_few(&self, cx: &Call, stored: usize) -> Failed {
        self.refuse(cx, stored.saturating_sub(self.first), format_args!("too few values: the page ends after {stored}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Backend, dispatch};

    fn wanted(rows: &[u64], stored: Option<&[u64]>) -> Wanted {
        let mut wanted = Wanted::none(0);
        dispatch!(Backend::portable(), |s| wanted.choose(s, rows, stored));
        wanted
    }

    #[test]
    fn null_rows_take_no_slot() {
        let wanted = wanted(&[0b10_1001, 1 << 63, 1], Some(&[0b10_1101, !0, 1]));
        assert_eq!(wanted.slots().collect::<Vec<_>>(), [0, 2, 3, 67, 68]);
        assert_eq!((wanted.count(), wanted.end()), (5, 69));
    }

    #[test]
    fn a_run_is_cleared_to_its_edges() {
        for start in [0, 1, 63, 64, 100] {
            for end in [1, 63, 64, 65, 128, 129, 3996].map(|length| start + length) {
                let mut wanted = wanted(&[!0; MOST_WORDS], None);
                wanted.keep_if(start..end, true);
                assert_eq!(wanted.slots().count(), MOST_ROWS);
                wanted.keep_if(start..end, false);
                assert!(wanted.slots().eq((0..start).chain(end..MOST_ROWS)), "{start}..{end}");
                assert_eq!(wanted.first_in(start..end), None);
            }
        }
    }
}
