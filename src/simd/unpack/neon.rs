//! Unpacking with NEON.

use super::byte_shuffles::{Alternate, BY_WIDTH, SPLIT_BY_WIDTH};
use super::operations::{Unpack, Window, greatest_code};
use crate::simd::lane::Lanes;
use crate::simd::neon::Neon;
use crate::simd::target::proven;
use crate::simd::vector::{Simd, pack};
use bytemuck::cast;
use std::arch::aarch64::*;

impl Neon {
    /// Every other code of `packed`, in the high bytes of 16-bit lanes.
    #[inline(always)]
    fn alternate_codes(self, packed: uint8x16_t, steps: &Alternate) -> uint8x16_t {
        proven! { cast(vmulq_u16(cast(vqtbl1q_u8(packed, cast(steps.shuffle))), cast(steps.multipliers))) }
    }

    /// Four codes from bit `first_bit` of `packed`. A code lies within two neighbouring `u32`s. A shuffle fetches
    /// each, and two shifts join the parts.
    #[inline(always)]
    fn four_codes(self, packed: uint8x16_t, first_bit: usize, width: usize) -> uint32x4_t {
        proven! {
            let bits = vmlaq_n_u32(vdupq_n_u32(first_bit as u32), cast([0u32, 1, 2, 3]), width as u32);
            let first = vmlaq_n_u32(vdupq_n_u32(0x0302_0100), vshrq_n_u32::<5>(bits), 0x0404_0404);
            let second = vaddq_u32(first, vdupq_n_u32(0x0404_0404));
            let right: int32x4_t = cast(vandq_u32(bits, vdupq_n_u32(31)));
            let low = vshlq_u32(cast(vqtbl1q_u8(packed, cast(first))), vnegq_s32(right));
            let high = vshlq_u32(cast(vqtbl1q_u8(packed, cast(second))), vsubq_s32(vdupq_n_s32(32), right));
            vandq_u32(vorrq_u32(low, high), vdupq_n_u32(greatest_code(width)))
        }
    }
}

impl Unpack for Neon {
    const PERMUTED_TABLE_BITS: usize = 4096;
    const PIECE_BYTES: usize = 64;
    type Simd = Self;

    #[inline(always)]
    fn simd(self) -> Self {
        self
    }

    #[inline(always)]
    fn unpack_u32(self, packed: &Window, width: usize) -> Lanes {
        let width = width.min(32);
        let mut codes = [[0u32; 4]; 16];
        for (index, [front, back]) in codes.as_chunks_mut().0.iter_mut().enumerate() {
            *front = cast(self.four_codes(self.load::<u8>(packed, index * width), 0, width));
            // With an odd width, the fifth code of a group starts in the middle of a byte.
            *back = cast(self.four_codes(self.load::<u8>(packed, index * width + width / 2), width % 2 * 4, width));
        }
        cast(codes)
    }

    #[inline(always)]
    fn unpack_u16(self, packed: &Window, width: usize) -> [u16; 64] {
        let width = width.min(16);
        let steps = &SPLIT_BY_WIDTH[width];
        let mut codes = [self.splat(0u16); 8];
        for (index, codes) in codes.iter_mut().enumerate() {
            let group = self.load::<u8>(packed, index * width);
            proven! {
                let first = vmulq_u16(cast(vqtbl1q_u8(group, cast(steps.first))), cast(steps.multipliers));
                let whole = vmlaq_u16(vshrq_n_u16::<8>(first), cast(vqtbl1q_u8(group, cast(steps.rest))), cast(steps.multipliers));
                *codes = self.and(cast(whole), self.splat(greatest_code(width) as u16));
            }
        }
        cast(codes)
    }

    #[inline(always)]
    fn unpack_u8(self, packed: &Window, width: usize) -> [u8; 64] {
        let width = width.min(8);
        let [even_steps, odd_steps] = &BY_WIDTH[width];
        let mut codes = [self.splat(0u8); 4];
        for (index, codes) in codes.iter_mut().enumerate() {
            let groups = self.load::<u8>(packed, 2 * index * width);
            let even = self.alternate_codes(groups, even_steps);
            let odd = self.alternate_codes(groups, odd_steps);
            *codes = self.and(proven! { vtrn2q_u8(even, odd) }, self.splat(greatest_code(width) as u8));
        }
        cast(codes)
    }

    #[inline(always)]
    fn look_up_u8(self, table: &[u8; 32], codes: &[u8; 64]) -> u64 {
        pack!(self, u8, |at| self.bits_of_table(table, self.load::<u8>(codes, at)))
    }

    /// Looks the codes up in each piece of the table, and keeps the bytes whose code lies in that piece.
    #[inline(always)]
    fn look_up_u16(self, table: &[u8], codes: &[u16; 64]) -> u64 {
        let codes: [[uint8x16_t; 2]; 4] = cast(*codes);
        let mut low = [self.splat(0u8); 4];
        let mut indices = low;
        let mut pieces = low;
        let mut bytes = low;
        proven! {
            for (quarter, [front, back]) in codes.into_iter().enumerate() {
                let high = vuzp2q_u8(front, back);
                low[quarter] = vuzp1q_u8(front, back);
                indices[quarter] = self.and(vsliq_n_u8::<5>(vshrq_n_u8::<3>(low[quarter]), high), self.splat(63u8));
                pieces[quarter] = vshrq_n_u8::<1>(high);
            }
            let mut number = self.splat(0u8);
            for piece in table.as_chunks::<64>().0 {
                let [a, b, c, d]: [uint8x16_t; 4] = cast(*piece);
                for quarter in 0..4 {
                    let picked = vqtbl4q_u8(uint8x16x4_t(a, b, c, d), indices[quarter]);
                    bytes[quarter] = vbslq_u8(self.eq::<u8>(pieces[quarter], number), picked, bytes[quarter]);
                }
                number = self.add::<u8>(number, self.splat(1u8));
            }
        }
        pack!(self, u8, |at| proven! {
            vtstq_u8(bytes[at / 16], vshlq_u8(self.splat(1u8), cast(self.and(low[at / 16], self.splat(7u8)))))
        })
    }
}
