//! Unpacking with AVX-512, on the CPUs that lack VBMI. Their narrowest permute moves 16-bit lanes.

use super::operations::{Unpack, Window, greatest_code};
use crate::simd::avx512::Avx512;
use crate::simd::lane::Lanes;
use crate::simd::swar::SINGLE_BITS;
use crate::simd::target::proven;
use crate::simd::vector::{Simd, pack};
use bytemuck::cast;
use std::arch::x86_64::*;

/// Each 16-bit lane holds its own index.
pub(super) const LANE_INDICES: [u16; 32] = {
    let mut indices = [0; 32];
    let mut lane = 0;
    while lane < 32 {
        indices[lane] = lane as u16;
        lane += 1;
    }
    indices
};

impl Avx512 {
    /// For each of 64 bytes, the bit of it that the low three bits of its code name.
    #[inline(always)]
    pub(super) fn bits_of_bytes(self, bytes: __m512i, codes: __m512i) -> u64 {
        proven! {
            _mm512_test_epi8_mask(bytes, _mm512_shuffle_epi8(self.splat(SINGLE_BITS), self.and(codes, self.splat(7u8))))
        }
    }
}

impl Unpack for Avx512 {
    /// Half of VBMI's, since a permute serves half as many codes.
    const PERMUTED_TABLE_BITS: usize = 8192;
    const PIECE_BYTES: usize = 128;
    type Simd = Self;

    #[inline(always)]
    fn simd(self) -> Self {
        self
    }

    /// A code lies within two neighbouring `u32`s. A permute fetches each, and two shifts join the parts.
    #[inline(always)]
    fn unpack_u32(self, packed: &Window, width: usize) -> Lanes {
        let width = width.min(32);
        let mut codes = [self.splat(0u32); 4];
        proven! {
            let lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
            let bits = _mm512_mullo_epi32(lanes, self.splat(width as u32));
            let first = _mm512_srli_epi32::<5>(bits);
            let second = self.add::<u32>(first, self.splat(1u32));
            let right = self.and(bits, self.splat(31u32));
            let left = _mm512_sub_epi32(self.splat(32u32), right);
            for (index, codes) in codes.iter_mut().enumerate() {
                let groups = self.load::<u32>(packed, 2 * index * width);
                let low = _mm512_srlv_epi32(_mm512_permutexvar_epi32(first, groups), right);
                let high = _mm512_sllv_epi32(_mm512_permutexvar_epi32(second, groups), left);
                *codes = self.and(self.or(low, high), self.splat(greatest_code(width)));
            }
        }
        cast(codes)
    }

    /// The same with `u16`s.
    #[inline(always)]
    fn unpack_u16(self, packed: &Window, width: usize) -> [u16; 64] {
        let width = width.min(16);
        let mut codes = [self.splat(0u16); 2];
        proven! {
            let bits = _mm512_mullo_epi16(cast(LANE_INDICES), self.splat(width as u16));
            let first = _mm512_srli_epi16::<4>(bits);
            let second = self.add::<u16>(first, self.splat(1u16));
            let right = self.and(bits, self.splat(15u16));
            let left = _mm512_sub_epi16(self.splat(16u16), right);
            for (index, codes) in codes.iter_mut().enumerate() {
                let groups = self.load::<u16>(packed, 4 * index * width);
                let low = _mm512_srlv_epi16(_mm512_permutexvar_epi16(first, groups), right);
                let high = _mm512_sllv_epi16(_mm512_permutexvar_epi16(second, groups), left);
                *codes = self.and(self.or(low, high), self.splat(greatest_code(width) as u16));
            }
        }
        cast(codes)
    }

    #[inline(always)]
    fn unpack_u8(self, packed: &Window, width: usize) -> [u8; 64] {
        let [front, back]: [__m512i; 2] = cast(self.unpack_u16(packed, width));
        // Packing works within quarters of a register, so a permute puts the codes back in order.
        proven! {
            cast(_mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), _mm512_packus_epi16(front, back)))
        }
    }

    /// A shuffle covers half of the table, and a code's top bit chooses the half.
    #[inline(always)]
    fn look_up_u8(self, table: &[u8; 32], codes: &[u8; 64]) -> u64 {
        let [low, high]: [[u8; 16]; 2] = cast(*table);
        let codes = cast(*codes);
        proven! {
            let indices = self.and(_mm512_srli_epi16::<3>(codes), self.splat(15u8));
            let from_low = _mm512_shuffle_epi8(cast([low; 4]), indices);
            let bytes = _mm512_mask_shuffle_epi8(from_low, _mm512_movepi8_mask(codes), cast([high; 4]), indices);
            self.bits_of_bytes(bytes, codes)
        }
    }

    /// Permutes each piece of the table, and keeps the lanes whose code lies in that piece.
    #[inline(always)]
    fn look_up_u16(self, table: &[u8], codes: &[u16; 64]) -> u64 {
        let codes: [__m512i; 2] = cast(*codes);
        let mut found = [self.splat(0u16); 2];
        let mut number = self.splat(0u16);
        proven! {
            for piece in table.as_chunks::<128>().0 {
                for (found, &codes) in found.iter_mut().zip(&codes) {
                    let indices = _mm512_srli_epi16::<4>(codes);
                    let picked = _mm512_permutex2var_epi16(self.load::<u16>(piece, 0), indices, self.load::<u16>(piece, 64));
                    *found = _mm512_mask_mov_epi16(*found, _mm512_cmpeq_epi16_mask(_mm512_srli_epi16::<10>(codes), number), picked);
                }
                number = self.add::<u16>(number, self.splat(1u16));
            }
        }
        pack!(self, u16, |at| proven! {
            let shifted = _mm512_srlv_epi16(found[at / 64], self.and(codes[at / 64], self.splat(15u16)));
            _mm512_test_epi16_mask(shifted, self.splat(1u16)).into()
        })
    }
}
