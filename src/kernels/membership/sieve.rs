//! A bitmap over small integers, which vectors look up 64 at a time.

use super::keys::CHUNK_WORDS;
use crate::call::{Call, Result};
use crate::column::Scratch;
use crate::simd::{Backend, Lanes, Simd, bits_at, dispatch, gather, lanes, rows_where};

pub struct Bitmap(Vec<u8>);

impl Bitmap {
    /// Every back end looks a bitmap of this size up in registers.
    pub const REGISTER_BITS: usize = 256;
    /// Some do so for this size too.
    const WIDE_REGISTER_BITS: usize = 1024;

    /// Of `size` clear bits. A small one is padded to a size that registers hold.
    pub fn new(cx: &Call, size: usize) -> Result<Self> {
        let size = if size <= Self::REGISTER_BITS { Self::REGISTER_BITS } else { size.max(Self::WIDE_REGISTER_BITS) };
        Ok(Self(cx.filled(0, size.div_ceil(8))?))
    }

    #[inline(always)]
    pub fn insert(&mut self, index: u32) {
        self.0[index as usize / 8] |= 1 << (index % 8);
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|byte| byte.count_ones() as usize).sum()
    }

    pub fn in_registers(&self) -> Option<&[u8; Self::REGISTER_BITS / 8]> {
        self.0[..].try_into().ok()
    }

    #[inline(always)]
    fn test<S: Simd>(&self, s: S, indices: &Lanes) -> u64 {
        match self.in_registers() {
            Some(table) => s.look_up(table, indices),
            None => bits_at(s, &self.0, indices),
        }
    }

    /// Sets `hits` to the bit at each of `indices`, which are at most one chunk.
    #[inline(never)]
    pub fn test_chunk(&self, backend: Backend, indices: &[Lanes], hits: &mut [u64]) {
        if 8 * self.0.len() <= Self::WIDE_REGISTER_BITS {
            return dispatch!(backend, |s| for (hits, indices) in hits.iter_mut().zip(indices) {
                *hits = self.test(s, indices);
            });
        }
        let mut scratch = Scratch::<{ 32 * CHUNK_WORDS }>::new();
        let bytes: &mut [Lanes] = bytemuck::cast_slice_mut(scratch.filled(32 * indices.len(), 0));
        dispatch!(backend, |s| {
            // Nothing in this loop waits for a load, so the misses overlap.
            for (bytes, indices) in bytes.iter_mut().zip(indices) {
                *bytes = lanes!(|row| indices[row] / 8);
                gather(&self.0, bytes);
            }
            for ((hits, bytes), indices) in hits.iter_mut().zip(&*bytes).zip(indices) {
                let signs = lanes!(|row| bytes[row] << (31 - indices[row] % 8));
                *hits = rows_where!(s, |signs| s.lt::<i32>(signs, s.splat(0u32)));
            }
        });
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
