//! Checks of sizes and spans, on vectors of `u32`.

use crate::simd::Simd;

const TOP_BIT: u32 = 1 << 31;

/// The numbers from a least to a most.
#[derive(Clone, Copy)]
pub struct LaneRange {
    /// Adding this takes the least to `i32::MIN`, so that one signed comparison tests both bounds.
    shift: u32,
    shifted_most: u32,
}

impl LaneRange {
    #[inline(always)]
    pub const fn new(least: u32, most: u32) -> Self {
        let shift = TOP_BIT.wrapping_sub(least);
        Self { shift, shifted_most: most.wrapping_add(shift) }
    }

    /// The sizes of rows, which stop at `u32::MAX`. So past 32 bits it errs toward including a row.
    #[inline(always)]
    pub fn of_sizes(least: usize, most: usize) -> Self {
        let narrow = |size: usize| u32::try_from(size).unwrap_or(u32::MAX);
        Self::new(narrow(least), narrow(most))
    }

    #[inline(always)]
    pub fn contains_size(self, size: usize) -> bool {
        u32::try_from(size).unwrap_or(u32::MAX).wrapping_add(self.shift) as i32 <= self.shifted_most as i32
    }

    #[inline(always)]
    pub fn excludes<S: Simd>(self, s: S, lanes: S::Vector) -> S::Mask {
        s.lt::<i32>(s.splat(self.shifted_most), s.add::<u32>(lanes, s.splat(self.shift)))
    }
}

/// Where each span ends, or something past any [`span_limit`] if its start or size is negative.
#[inline(always)]
pub fn end_of_span<S: Simd>(s: S, starts: S::Vector, sizes: S::Vector) -> S::Vector {
    // Without a top bit in either, their sum can't wrap.
    s.or(s.add::<u32>(starts, sizes), s.and(s.or(starts, sizes), s.splat(TOP_BIT)))
}

/// Spans that end here or before lie in the first 2 GiB of `bytes`.
#[inline(always)]
pub fn span_limit(bytes: &[u8]) -> u32 {
    bytes.len().min(i32::MAX as usize) as u32
}
