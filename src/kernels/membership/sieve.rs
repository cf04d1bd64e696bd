//! A bitmap over small integers, which vectors look up 64 at a time.

use super::random_access::{allocate, gather_words};
use crate::call::{Call, Result};
use crate::simd::{Backend, Lanes, Simd, bits_at, dispatch, lanes, rows_where};

/// Each word is little-endian.
pub struct Bitmap(Vec<u32>);

impl Bitmap {
    /// Every back end looks a bitmap of this size up in registers.
    pub const REGISTER_BITS: usize = 256;
    /// Some do so for this size too.
    const WIDE_REGISTER_BITS: usize = 1024;

    /// Of `size` clear bits. A small one is padded to a size that registers hold.
    pub fn new(cx: &Call, size: usize) -> Result<Self> {
        let size = if size <= Self::REGISTER_BITS { Self::REGISTER_BITS } else { size.max(Self::WIDE_REGISTER_BITS) };
        allocate(cx, 0, size.div_ceil(32)).map(Self)
    }

    #[inline(always)]
    pub fn insert(&mut self, index: u32) {
        self.0[index as usize / 32] |= (1u32 << (index % 32)).to_le();
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The table for [`Simd::look_up`], if it is that small.
    pub fn in_registers(&self) -> Option<&[u8; Self::REGISTER_BITS / 8]> {
        bytemuck::cast_slice(&self.0).try_into().ok()
    }

    /// The bit at each of `indices`.
    #[inline(always)]
    fn test<S: Simd>(&self, s: S, indices: &Lanes) -> u64 {
        match self.in_registers() {
            Some(table) => s.look_up(table, indices),
            None => bits_at(s, bytemuck::cast_slice(&self.0), indices),
        }
    }

    /// The same for many words of indices. `spare` is as long as they are.
    #[inline(never)]
    pub fn test_chunk(&self, backend: Backend, indices: &[Lanes], spare: &mut [Lanes], hits: &mut [u64]) {
        dispatch!(backend, |s| self.test_words(s, indices, spare, hits));
    }

    #[inline(always)]
    fn test_words<S: Simd>(&self, s: S, indices: &[Lanes], words: &mut [Lanes], hits: &mut [u64]) {
        if let Some(table) = self.in_registers() {
            for (hits, indices) in hits.iter_mut().zip(indices) {
                *hits = s.look_up(table, indices);
            }
            return;
        }
        if S::HAS_PERMUTE && self.0.len() == S::PICKS_AMONG {
            for (hits, indices) in hits.iter_mut().zip(indices) {
                *hits = bits_at(s, bytemuck::cast_slice(&self.0[..S::PICKS_AMONG]), indices);
            }
            return;
        }
        // Nothing in this loop waits for a load, so the misses overlap.
        for (words, indices) in words.iter_mut().zip(indices) {
            gather_words(&self.0, &lanes!(|row| indices[row] / 32), words);
        }
        for ((hits, words), indices) in hits.iter_mut().zip(&*words).zip(indices) {
            let signs = lanes!(|row| u32::from_le(words[row]) << (!indices[row] % 32));
            *hits = rows_where!(s, |signs| s.lt::<i32>(signs, s.splat(0u32)));
        }
    }
}

/// One bit for a hash of each member: it passes every member, and about one in 32 of the rest.
pub struct Sieve {
    bitmap: Bitmap,
    shift: u32,
}

impl Sieve {
    /// The least, before rounding up to a power of two.
    const BITS_PER_MEMBER: usize = 24;

    /// With room for one member or more.
    pub fn new(cx: &Call, members: usize) -> Result<Self> {
        let bits = (members.saturating_mul(Self::BITS_PER_MEMBER).ilog2() + 1).min(30);
        Ok(Self { bitmap: Bitmap::new(cx, 1 << bits)?, shift: 32 - bits })
    }

    pub fn insert(&mut self, digest: u32) {
        self.bitmap.insert(self.index(digest));
    }

    pub fn bitmap(&self) -> &Bitmap {
        &self.bitmap
    }

    /// Where a digest is in the bitmap.
    #[inline(always)]
    pub fn index(&self, digest: u32) -> u32 {
        digest.wrapping_mul(0x9e37_79b1) >> self.shift
    }

    #[inline(always)]
    pub fn test<S: Simd>(&self, s: S, digests: &Lanes) -> u64 {
        self.bitmap.test(s, &lanes!(|row| self.index(digests[row])))
    }
}
