//! The operations, each with its plain form, which is the portable back end's.

use crate::simd::lane::{Lanes, lanes};
use crate::simd::portable::Portable;
use crate::simd::target::Target;
use crate::simd::vector::Simd;

/// The bytes that unpacking may read: 64 codes of 32 bits, and one more load.
pub const WINDOW_BYTES: usize = 264;

/// 64 codes from the first byte on, least significant bit first, and then any bytes.
pub type Window = [u8; WINDOW_BYTES];

pub trait Unpack: Target {
    /// The bits of the largest table for which [`Unpack::look_up_u16`] beats a load for each code. The `page-codes`
    /// cohort set it for x86-64, and the model for NEON.
    const PERMUTED_TABLE_BITS: usize = 0;
    /// The part of that table that one step covers.
    const PIECE_BYTES: usize = 1;
    type Simd: Simd;

    fn simd(self) -> Self::Simd;

    /// 64 codes of 1 to 32 bits.
    #[inline(always)]
    fn unpack_u32(self, packed: &Window, width: usize) -> Lanes {
        let width = width.min(32);
        lanes!(|row| {
            let bit = row * width;
            let eight = u64::from_le(bytemuck::pod_read_unaligned(&packed[bit / 8..][..8]));
            (eight >> (bit % 8) & !(!0 << width)) as u32
        })
    }

    /// 64 codes of 1 to 16 bits.
    #[inline(always)]
    fn unpack_u16(self, packed: &Window, width: usize) -> [u16; 64] {
        self.unpack_u32(packed, width).map(|code| code as u16)
    }

    /// 64 codes of 1 to 8 bits.
    #[inline(always)]
    fn unpack_u8(self, packed: &Window, width: usize) -> [u8; 64] {
        let width = width.min(8);
        let mut codes = [[0; 8]; 8];
        for (index, group) in codes.iter_mut().enumerate() {
            let eight = u64::from_le(bytemuck::pod_read_unaligned(&packed[index * width..][..8]));
            *group = std::array::from_fn(|code| (eight >> (code * width) & !(!0 << width)) as u8);
        }
        bytemuck::cast(codes)
    }

    /// The bit of `table` at each code.
    #[inline(always)]
    fn look_up_u8(self, table: &[u8; 32], codes: &[u8; 64]) -> u64 {
        codes.iter().rev().fold(0, |word, &code| word << 1 | u64::from(table[usize::from(code / 8)] >> (code % 8) & 1))
    }

    /// The bit of `table`, which has whole [pieces](Unpack::PIECE_BYTES), at each code. Any bit past its end.
    #[inline(always)]
    fn look_up_u16(self, table: &[u8], codes: &[u16; 64]) -> u64 {
        let byte = |code: u16| table.get(usize::from(code / 8)).copied().unwrap_or(0);
        codes.iter().rev().fold(0, |word, &code| word << 1 | u64::from(byte(code) >> (code % 8) & 1))
    }
}

impl Unpack for Portable {
    type Simd = Self;

    #[inline(always)]
    fn simd(self) -> Self {
        self
    }
}

/// The number whose low `width` bits are set, for a width of 1 to 32.
#[allow(dead_code, reason = "some targets have only the portable back end")]
#[inline(always)]
pub(super) fn greatest_code(width: usize) -> u32 {
    u32::MAX >> (32 - width)
}
