//! A bitmap over small integers, which vectors look up 64 at a time.

use crate::call::{Call, Result};
use crate::simd::{Lanes, Simd, bits_at, lanes};

pub struct Bitmap(Vec<u8>);

impl Bitmap {
    /// Of `size` bits. A small one is padded to a size that registers hold.
    pub fn new(cx: &Call, size: usize, members: impl Iterator<Item = u32>) -> Result<Self> {
        let mut bytes = cx.filled(0, if size <= 256 { 32 } else { size.div_ceil(8).max(128) })?;
        members.for_each(|member| bytes[member as usize / 8] |= 1 << (member % 8));
        Ok(Self(bytes))
    }

    pub fn fits_registers(&self) -> bool {
        self.0.len() == 32
    }

    #[inline(always)]
    pub fn test<S: Simd>(&self, s: S, indices: &Lanes) -> u64 {
        match self.0[..].try_into() {
            Ok(table) => s.look_up(table, indices),
            Err(_) => bits_at(s, &self.0, indices),
        }
    }
}

/// One bit for a hash of each member: it passes every member, and about one in 32 of the rest.
pub struct Sieve {
    bitmap: Bitmap,
    shift: u32,
}

impl Sieve {
    pub fn new(cx: &Call, digests: impl ExactSizeIterator<Item = u32>) -> Result<Self> {
        let bits = (digests.len().saturating_mul(24).ilog2() + 1).min(30);
        let shift = 32 - bits;
        Ok(Self { bitmap: Bitmap::new(cx, 1 << bits, digests.map(|digest| spread(digest) >> shift))?, shift })
    }

    #[inline(always)]
    pub fn test<S: Simd>(&self, s: S, digests: &Lanes) -> u64 {
        self.bitmap.test(s, &lanes!(|row| spread(digests[row]) >> self.shift))
    }
}

#[inline(always)]
fn spread(digest: u32) -> u32 {
    digest.wrapping_mul(0x9e37_79b1)
}
