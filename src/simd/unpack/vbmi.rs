//! Unpacking with AVX-512 VBMI, whose permutes move single bytes across a whole register.
//!
//! A permute gives each 64-bit lane the bytes that hold its codes, and a multishift cuts each code out of them.

use super::avx512::LANE_INDICES;
use super::operations::{Unpack, Window, greatest_code};
use crate::simd::avx512::Avx512;
use crate::simd::lane::Lanes;
use crate::simd::swar::ONES;
use crate::simd::target::{Instructions, Target, proven};
use crate::simd::vector::Simd;
use bytemuck::cast;
use std::arch::x86_64::*;

/// Each byte holds its own index.
const BYTE_INDICES: u64 = 0x0706_0504_0302_0100;

#[derive(Clone, Copy)]
pub struct Vbmi(Avx512);

// SAFETY: only `detect` makes one, from the proof of the other features, after it has found VBMI.
unsafe impl Target for Vbmi {
    const INSTRUCTIONS: Instructions = Instructions::Avx512Vbmi;
}

impl Vbmi {
    #[inline(always)]
    pub(in crate::simd) fn detect(wide: Avx512) -> Option<Self> {
        is_x86_feature_detected!("avx512vbmi").then_some(Self(wide))
    }

    /// Lane `n` of 64 bits takes the bits from `n * lane_bits` on, and each of its bytes the eight bits at the
    /// distance from there that the same byte of `distances` gives.
    #[inline(always)]
    fn cut(self, packed: __m512i, lane_bits: usize, distances: u64) -> __m512i {
        let s = self.0;
        proven! {
            let starts = _mm512_mullo_epi64(_mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7), s.splat(lane_bits as u64));
            let first_bytes = _mm512_mullo_epi64(_mm512_srli_epi64::<3>(starts), s.splat(ONES));
            let first_bits = _mm512_mullo_epi64(s.and(starts, s.splat(7u64)), s.splat(ONES));
            let lanes = _mm512_permutexvar_epi8(s.add::<u8>(first_bytes, s.splat(BYTE_INDICES)), packed);
            _mm512_multishift_epi64_epi8(s.add::<u8>(first_bits, s.splat(distances)), lanes)
        }
    }

    /// The low byte of each of 64 lanes of 16 bits.
    #[inline(always)]
    fn low_bytes(self, front: __m512i, back: __m512i) -> __m512i {
        proven! {
            let pairs = _mm512_mullo_epi16(cast(LANE_INDICES), self.0.splat(0x0404u16));
            _mm512_permutex2var_epi8(front, self.0.add::<u16>(pairs, self.0.splat(0x0200u16)), back)
        }
    }
}

impl Unpack for Vbmi {
    const PERMUTED_TABLE_BITS: usize = 16_384;
    const PIECE_BYTES: usize = 128;
    type Simd = Avx512;

    #[inline(always)]
    fn simd(self) -> Avx512 {
        self.0
    }

    #[inline(always)]
    fn unpack_u32(self, packed: &Window, width: usize) -> Lanes {
        self.0.unpack_u32(packed, width)
    }

    #[inline(always)]
    fn unpack_u16(self, packed: &Window, width: usize) -> [u16; 64] {
        let s = self.0;
        let width = width.min(16);
        // The low and the high byte of each of a lane's four codes.
        let distances = 0x0303_0202_0101_0000 * width as u64 + 0x0800_0800_0800_0800;
        let mut codes = [s.splat(0u16); 2];
        for (index, codes) in codes.iter_mut().enumerate() {
            let loose = self.cut(s.load::<u8>(packed, 4 * index * width), 4 * width, distances);
            *codes = s.and(loose, s.splat(greatest_code(width) as u16));
        }
        cast(codes)
    }

    #[inline(always)]
    fn unpack_u8(self, packed: &Window, width: usize) -> [u8; 64] {
        let s = self.0;
        let loose = self.cut(s.load::<u8>(packed, 0), 8 * width, BYTE_INDICES * width as u64);
        cast(s.and(loose, s.splat(greatest_code(width) as u8)))
    }

    /// The table is there twice, so the bit that the shift brings in from the next code does no harm.
    #[inline(always)]
    fn look_up_u8(self, table: &[u8; 32], codes: &[u8; 64]) -> u64 {
        let codes = cast(*codes);
        let bytes = proven! { _mm512_permutexvar_epi8(_mm512_srli_epi16::<3>(codes), cast([*table; 2])) };
        self.0.bits_of_bytes(bytes, codes)
    }

    /// Permutes each piece of the table, and keeps the bytes whose code lies in that piece.
    #[inline(always)]
    fn look_up_u16(self, table: &[u8], codes: &[u16; 64]) -> u64 {
        let s = self.0;
        let [front, back]: [__m512i; 2] = cast(*codes);
        let mut bytes = s.splat(0u8);
        let mut number = s.splat(0u8);
        proven! {
            let indices = self.low_bytes(_mm512_srli_epi16::<3>(front), _mm512_srli_epi16::<3>(back));
            let pieces = self.low_bytes(_mm512_srli_epi16::<10>(front), _mm512_srli_epi16::<10>(back));
            for piece in table.as_chunks::<128>().0 {
                let picked = _mm512_permutex2var_epi8(s.load::<u8>(piece, 0), indices, s.load::<u8>(piece, 64));
                bytes = _mm512_mask_mov_epi8(bytes, s.eq::<u8>(pieces, number), picked);
                number = s.add::<u8>(number, s.splat(1u8));
            }
        }
        s.bits_of_bytes(bytes, self.low_bytes(front, back))
    }
}
