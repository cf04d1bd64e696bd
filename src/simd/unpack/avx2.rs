//! Unpacking with AVX2.

use super::byte_shuffles::{Alternate, BY_WIDTH};
use super::operations::{SINGLE_BITS, Unpack, Window, greatest_code};
use crate::simd::avx2::Avx2;
use crate::simd::lane::Lanes;
use crate::simd::target::proven;
use crate::simd::vector::{Simd, pack};
use bytemuck::{cast, pod_read_unaligned};
use std::arch::x86_64::*;

impl Avx2 {
    /// Every other code of each half of `packed`, in the high bytes of 16-bit lanes.
    #[inline(always)]
    fn alternate_codes(self, packed: __m256i, steps: &Alternate) -> __m256i {
        proven! { _mm256_mullo_epi16(_mm256_shuffle_epi8(packed, cast([steps.shuffle; 2])), cast([steps.multipliers; 2])) }
    }
}

impl Unpack for Avx2 {
    type Simd = Self;

    #[inline(always)]
    fn simd(self) -> Self {
        self
    }

    /// A code lies within two neighbouring `u32`s. A permute fetches each, and two shifts join the parts.
    #[inline(always)]
    fn unpack_u32(self, packed: &Window, width: usize) -> Lanes {
        let width = width.min(32);
        let mut codes = [self.splat(0u32); 8];
        proven! {
            let bits = _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), self.splat(width as u32));
            let first = _mm256_srli_epi32::<5>(bits);
            let second = self.add::<u32>(first, self.splat(1u32));
            let right = self.and(bits, self.splat(31u32));
            let left = _mm256_sub_epi32(self.splat(32u32), right);
            for (index, codes) in codes.iter_mut().enumerate() {
                let group = self.load::<u32>(packed, index * width);
                let low = _mm256_srlv_epi32(_mm256_permutevar8x32_epi32(group, first), right);
                let high = _mm256_sllv_epi32(_mm256_permutevar8x32_epi32(group, second), left);
                *codes = self.and(self.or(low, high), self.splat(greatest_code(width)));
            }
        }
        cast(codes)
    }

    #[inline(always)]
    fn unpack_u8(self, packed: &Window, width: usize) -> [u8; 64] {
        let width = width.min(8);
        let [even_steps, odd_steps] = &BY_WIDTH[width];
        let mut codes = [self.splat(0u8); 2];
        for (index, codes) in codes.iter_mut().enumerate() {
            let low: __m128i = pod_read_unaligned(&packed[4 * index * width..][..16]);
            let high: __m128i = pod_read_unaligned(&packed[(4 * index + 2) * width..][..16]);
            proven! {
                let halves = _mm256_set_m128i(high, low);
                let even = _mm256_srli_epi16::<8>(self.alternate_codes(halves, even_steps));
                let odd = self.and(self.alternate_codes(halves, odd_steps), self.splat(0xff00u16));
                *codes = self.and(self.or(even, odd), self.splat(greatest_code(width) as u8));
            }
        }
        cast(codes)
    }

    /// A shuffle covers half of the table, and a code's top bit chooses the half.
    #[inline(always)]
    fn look_up_u8(self, table: &[u8; 32], codes: &[u8; 64]) -> u64 {
        let [low, high]: [[u8; 16]; 2] = cast(*table);
        pack!(self, u8, |at| proven! {
            let codes = self.load::<u8>(codes, at);
            let indices = self.and(_mm256_srli_epi16::<3>(codes), self.splat(15u8));
            let from_low = _mm256_shuffle_epi8(cast([low; 2]), indices);
            let from_high = _mm256_shuffle_epi8(cast([high; 2]), indices);
            let bit = _mm256_shuffle_epi8(self.splat(SINGLE_BITS), self.and(codes, self.splat(7u8)));
            self.eq::<u8>(self.and(_mm256_blendv_epi8(from_low, from_high, codes), bit), bit)
        })
    }
}
