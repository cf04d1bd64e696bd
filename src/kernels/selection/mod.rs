//! Masks in their other forms, and compaction by a mask.

mod compact;
mod decode;
mod masks;
mod offsets;

pub use compact::{Compaction, Destination};
pub use masks::{count, from_bytes, from_indices, to_bytes, to_indices};

use crate::column::Bits;
use crate::driver::BLOCK_WORDS;
use crate::simd::low_bits;

/// A mask, a block of words at a time. `None` has every bit set.
#[repr(C, align(64))]
struct Blocks<'a> {
    words: [u64; BLOCK_WORDS],
    mask: Option<Bits<'a>>,
    rows: usize,
    next: usize,
}

impl<'a> Blocks<'a> {
    #[inline(always)]
    fn new(mask: Option<Bits<'a>>, rows: usize) -> Self {
        Self { mask, rows, next: 0, words: [0; BLOCK_WORDS] }
    }

    /// The first row of the next block, and its words.
    #[inline(always)]
    fn next(&mut self) -> Option<(usize, &mut [u64])> {
        let first = self.next;
        let rows = (self.rows - first).min(64 * BLOCK_WORDS);
        let words = &mut self.words[..rows.div_ceil(64)];
        let last = words.len().checked_sub(1)?;
        if let Some(mask) = &self.mask {
            mask.slice(first, rows).read_into(words);
        } else {
            words.fill(!0);
            words[last] = low_bits(rows - 64 * last);
        }
        self.next += rows;
        Some((first, words))
    }
}
