//! Unpacking with AVX2.

use super::byte_shuffles::{Alternate, BY_WIDTH, SPLIT_BY_WIDTH};
use super::operations::{Unpack, Window, greatest_code};
use crate::simd::avx2::Avx2;
use crate::simd::lane::Lanes;
use crate::simd::swar::SINGLE_BITS;
use crate::simd::target::proven;
use crate::simd::vector::{Simd, pack};
use bytemuck::{cast, pod_read_unaligned};
use std::arch::x86_64::*;

impl Avx2 {
    /// The 16 bytes at `low` and the 16 at `high`.
    #[inline(always)]
    fn load_halves(self, packed: &Window, low: usize, high: usize) -> __m256i {
        proven! { _mm256_set_m128i(pod_read_unaligned(&packed[high..][..16]), pod_read_unaligned(&packed[low..][..16])) }
    }

    /// For each of 32 `codes`, its byte of a 32-byte `table`. A shuffle covers half, and a code's top bit chooses which.
    #[inline(always)]
    fn bytes_of_table(self, table: &[u8; 32], codes: __m256i) -> __m256i {
        let [low, high]: [[u8; 16]; 2] = cast(*table);
        proven! {
            let indices = self.and(_mm256_srli_epi16::<3>(codes), self.splat(15u8));
            let from_low = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(cast(low)), indices);
            let from_high = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(cast(high)), indices);
            _mm256_blendv_epi8(from_low, from_high, codes)
        }
    }

    /// All ones in those of 32 `bytes` that have the bit that the low three bits of their code name.
    #[inline(always)]
    fn bits_of_bytes(self, bytes: __m256i, codes: __m256i) -> __m256i {
        let bit = proven! { _mm256_shuffle_epi8(self.splat(SINGLE_BITS), self.and(codes, self.splat(7u8))) };
        self.eq::<u8>(self.and(bytes, bit), bit)
    }

    /// Every other code of each half of `packed`, in the high bytes of 16-bit lanes.
    #[inline(always)]
    fn alternate_codes(self, packed: __m256i, steps: &Alternate) -> __m256i {
        proven! { _mm256_mullo_epi16(_mm256_shuffle_epi8(packed, cast([steps.shuffle; 2])), cast([steps.multipliers; 2])) }
    }
}

impl Unpack for Avx2 {
    const PERMUTED_TABLE_BITS: usize = 4096;
    const PIECE_BYTES: usize = 64;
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
    fn unpack_u16(self, packed: &Window, width: usize) -> [u16; 64] {
        let width = width.min(16);
        let steps = &SPLIT_BY_WIDTH[width];
        let mut codes = [self.splat(0u16); 4];
        for (index, codes) in codes.iter_mut().enumerate() {
            let halves = self.load_halves(packed, 2 * index * width, (2 * index + 1) * width);
            proven! {
                let multipliers = cast([steps.multipliers; 2]);
                let first = _mm256_mullo_epi16(_mm256_shuffle_epi8(halves, cast([steps.first; 2])), multipliers);
                let rest = _mm256_mullo_epi16(_mm256_shuffle_epi8(halves, cast([steps.rest; 2])), multipliers);
                *codes = self.and(self.or(_mm256_srli_epi16::<8>(first), rest), self.splat(greatest_code(width) as u16));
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
            let halves = self.load_halves(packed, 4 * index * width, (4 * index + 2) * width);
            proven! {
                let even = _mm256_srli_epi16::<8>(self.alternate_codes(halves, even_steps));
                let odd = self.and(self.alternate_codes(halves, odd_steps), self.splat(0xff00u16));
                *codes = self.and(self.or(even, odd), self.splat(greatest_code(width) as u8));
            }
        }
        cast(codes)
    }

    #[inline(always)]
    fn look_up_u8(self, table: &[u8; 32], codes: &[u8; 64]) -> u64 {
        pack!(self, u8, |at| {
            let codes = self.load::<u8>(codes, at);
            self.bits_of_bytes(self.bytes_of_table(table, codes), codes)
        })
    }

    /// A code's low byte is looked up in every 32 bytes of the table, and its high byte chooses among the results.
    #[inline(always)]
    fn look_up_u16(self, table: &[u8], codes: &[u16; 64]) -> u64 {
        let codes: [[__m256i; 2]; 2] = cast(*codes);
        let mut low = [self.splat(0u8); 2];
        let mut high = low;
        let mut bytes = low;
        proven! {
            for (half, [front, back]) in codes.into_iter().enumerate() {
                low[half] = _mm256_packus_epi16(self.and(front, self.splat(0xffu16)), self.and(back, self.splat(0xffu16)));
                high[half] = _mm256_packus_epi16(_mm256_srli_epi16::<8>(front), _mm256_srli_epi16::<8>(back));
            }
            let mut number = self.splat(0u8);
            for [even, odd] in table.as_chunks::<32>().0.as_chunks().0 {
                for half in 0..2 {
                    let is_odd = _mm256_slli_epi16::<7>(high[half]);
                    let picked = _mm256_blendv_epi8(self.bytes_of_table(even, low[half]), self.bytes_of_table(odd, low[half]), is_odd);
                    let is_inside = self.eq::<u8>(self.and(high[half], self.splat(!1u8)), number);
                    bytes[half] = self.or(bytes[half], self.and(picked, is_inside));
                }
                number = self.add::<u8>(number, self.splat(2u8));
            }
        }
        // Packing works within halves of a register, so a permute puts the codes back in order.
        pack!(
            self,
            u8,
            |at| proven! { _mm256_permute4x64_epi64::<0b11_01_10_00>(self.bits_of_bytes(bytes[at / 32], low[at / 32])) }
        )
    }
}
