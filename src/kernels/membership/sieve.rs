//! A bitmap over small integers, which vectors look up 64 at a time.

use crate::call::{Call, Result};
use crate::simd::{Lanes, Simd, bits_at, lanes};

pub struct Bitmap(Vec<u8>);

impl Bitmap {
    /// Every back end looks a bitmap of this size up in registers.
    pub const REGISTER_BITS: usize = 256;
    /// Some do so for this size too.
    const WIDE_REGISTER_BITS: usize = 1024;

    /// Of `size` bits. A small one is padded to a size that registers hold.
    pub fn new(cx: &Call, size: usize, members: impl Iterator<Item = u32>) -> Result<Self> {
        let size = if size <= Self::REGISTER_BITS { Self::REGISTER_BITS } else { size.max(Self::WIDE_REGISTER_BITS) };
        let mut bytes = cx.filled(0, size.div_ceil(8))?;
        members.for_each(|member| bytes[member as usize / 8] |= 1 << (member % 8));
        Ok(Self(bytes))
    }

    pub fn fits_registers(&self) -> bool {
        8 * self.0.len() == Self::REGISTER_BITS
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
    /// The least, before rounding up to a power of two.
    const BITS_A_MEMBER: usize = 24;

    /// There is at least one digest.
    pub fn new(cx: &Call, digests: impl ExactSizeIterator<Item = u32>) -> Result<Self> {
        let bits = (digests.len().saturating_mul(Self::BITS_A_MEMBER).ilog2() + 1).min(30);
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
