//! 64 short rows that lie in order in one buffer, and so can be searched as one text.
//!
//! That spares all the work for each row. Only the places that are found have to be taken back to their rows.

use crate::column::{Rows, Text};
use crate::simd::Lanes;

/// Longer rows gain little, and a search of each can stop at the first place that it finds.
const MOST_BYTES: usize = 64 * 512;

pub struct Adjacent<'r, 'a> {
    /// The whole buffer.
    pub bytes: &'a [u8],
    starts: &'r Lanes,
    /// They never fall, and no row ends after the next starts.
    ends: Lanes,
}

impl<'r, 'a> Adjacent<'r, 'a> {
    /// `None` unless all 64 are `live`, and fill most of the bytes from the first to the last.
    #[inline(always)]
    pub fn new(rows: &'r Rows<'a>, live: u64) -> Option<Self> {
        let spans = rows.shared(live);
        if spans.rows != !0 {
            return None;
        }
        let (starts, sizes) = (spans.starts, rows.sizes());
        let ends: Lanes = std::array::from_fn(|row| starts[row].wrapping_add(sizes[row]));
        let is_in_order = (0..63)
            .fold(starts[63] <= ends[63], |all, row| all & (starts[row] <= ends[row]) & (ends[row] <= starts[row + 1]));
        let extent = ends[63].wrapping_sub(starts[0]) as usize;
        let filled = sizes.iter().fold(0u32, |sum, &size| sum.wrapping_add(size)) as usize;
        (is_in_order && extent <= MOST_BYTES && extent <= 2 * filled).then_some(Self {
            bytes: spans.bytes,
            starts,
            ends,
        })
    }

    /// Where a row lies in the buffer.
    #[inline(always)]
    pub fn range(&self, row: usize) -> std::ops::Range<usize> {
        self.starts[row % 64] as usize..self.ends[row % 64] as usize
    }

    #[inline(always)]
    pub fn text(&self, row: usize) -> Text<'a> {
        let range = self.range(row);
        Text { padded: &self.bytes[range.start..], size: range.len() }
    }

    /// The first row that ends after `place`, or else the last.
    #[inline(always)]
    pub fn row_at(&self, place: usize) -> usize {
        let halves = [32, 16, 8, 4, 2, 1];
        halves.iter().fold(0, |row, half| row + half * usize::from(self.ends[(row + half - 1) % 64] as usize <= place))
    }
}
