//! AVX-512 F, BW, DQ and VL, which every AVX-512 server since Skylake has. Compares give mask registers.

use super::avx2::Avx2;
use super::lane::{Class::*, Lane, Lanes};
use super::scalar::{self, low_bits, prevent_vectorization};
use super::swar::{ByteTest, SINGLE_BITS};
use super::target::{Instructions, Target, proven};
use super::vector::{Simd, rows_where};
use bytemuck::cast;
use std::arch::x86_64::*;

#[derive(Clone, Copy)]
pub struct Avx512(Avx2);

impl Avx512 {
    pub(super) fn detect() -> Option<Self> {
        let has_wide = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512dq");
        let has_narrow = is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl");
        Avx2::detect().filter(|_| has_wide && has_narrow).map(Self)
    }

    /// AVX2, on the CPUs from before VBMI2: any 512-bit instruction lowers their clock, by up to a quarter.
    pub(super) fn without_downclocking(self) -> Option<Avx2> {
        (!is_x86_feature_detected!("avx512vbmi2")).then_some(self.0)
    }

    #[inline(always)]
    fn compare<T: Lane, const INTEGER: i32, const FLOAT: i32>(self, a: __m512i, b: __m512i) -> u64 {
        proven! {
            match (T::CLASS, T::BYTES) {
                (Float, 4) => _mm512_cmp_ps_mask::<FLOAT>(cast(a), cast(b)).into(),
                (Float, _) => _mm512_cmp_pd_mask::<FLOAT>(cast(a), cast(b)).into(),
                (Signed, 1) => _mm512_cmp_epi8_mask::<INTEGER>(a, b),
                (Signed, 2) => _mm512_cmp_epi16_mask::<INTEGER>(a, b).into(),
                (Signed, 4) => _mm512_cmp_epi32_mask::<INTEGER>(a, b).into(),
                (Signed, _) => _mm512_cmp_epi64_mask::<INTEGER>(a, b).into(),
                (Unsigned, 1) => _mm512_cmp_epu8_mask::<INTEGER>(a, b),
                (Unsigned, 2) => _mm512_cmp_epu16_mask::<INTEGER>(a, b).into(),
                (Unsigned, 4) => _mm512_cmp_epu32_mask::<INTEGER>(a, b).into(),
                (Unsigned, _) => _mm512_cmp_epu64_mask::<INTEGER>(a, b).into(),
            }
        }
    }
}

/// Joins two mask registers. Given shifts or the intrinsics, the compiler goes through vectors at twice the cost.
macro_rules! join {
    ($name:ident, $instruction:literal, $half:ty, $whole:ty) => {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq")]
        #[inline]
        fn $name(low: $half, high: $half) -> $whole {
            let joined;
            // SAFETY: the instruction is among the enabled features, and touches only these registers.
            unsafe {
                std::arch::asm!(
                    concat!($instruction, " {}, {}, {}"),
                    lateout(kreg) joined, in(kreg) high, in(kreg) low,
                    options(pure, nomem, nostack, preserves_flags),
                );
            }
            joined
        }
    };
}
join!(join_16, "kunpckwd", u16, u32);
join!(join_32, "kunpckdq", u32, u64);

// SAFETY: only `detect` makes one, after it has found each of those features.
unsafe impl Target for Avx512 {
    const INSTRUCTIONS: Instructions = Instructions::Avx512;
}

impl Simd for Avx512 {
    const HAS_MASKED_LOADS: bool = true;
    const HAS_COMPRESS: bool = true;
    const HAS_EXPAND: bool = true;
    const HAS_PERMUTE: bool = true;
    const HAS_TWO_VECTOR_PERMUTE: bool = true;
    const PICKS_AMONG: usize = 32;
    type Vector = __m512i;
    type Mask = u64;

    #[inline(always)]
    fn stride<T: Lane>() -> usize {
        64
    }

    #[inline(always)]
    fn load<T: Lane>(self, bytes: &[u8], at: usize) -> __m512i {
        // SAFETY: the slice has the 64 bytes, and the load takes any alignment.
        unsafe { _mm512_loadu_si512(bytes[at..at + 64].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store<T: Lane>(self, vector: __m512i, bytes: &mut [u8], at: usize) {
        // SAFETY: the slice has the 64 bytes, and the store takes any alignment.
        unsafe { _mm512_storeu_si512(bytes[at..at + 64].as_mut_ptr().cast(), vector) }
    }

    #[inline(always)]
    fn splat<T: Lane>(self, value: T) -> __m512i {
        proven! {
            match T::BYTES {
                1 => _mm512_set1_epi8(value.raw() as i8),
                2 => _mm512_set1_epi16(value.raw() as i16),
                4 => _mm512_set1_epi32(value.raw() as i32),
                _ => _mm512_set1_epi64(value.raw() as i64),
            }
        }
    }

    #[inline(always)]
    fn and(self, a: __m512i, b: __m512i) -> __m512i {
        proven! { _mm512_and_si512(a, b) }
    }

    #[inline(always)]
    fn or(self, a: __m512i, b: __m512i) -> __m512i {
        proven! { _mm512_or_si512(a, b) }
    }

    #[inline(always)]
    fn xor(self, a: __m512i, b: __m512i) -> __m512i {
        proven! { _mm512_xor_si512(a, b) }
    }

    /// Spelt out, or the compiler makes compares of it, which only one port runs.
    #[inline(always)]
    fn or_difference(self, so_far: __m512i, a: __m512i, b: __m512i) -> __m512i {
        proven! { _mm512_ternarylogic_epi32::<0xf6>(so_far, b, a) }
    }

    #[inline(always)]
    fn zero_if_either(self, a: __m512i, b: __m512i) -> __m512i {
        proven! { _mm512_min_epu8(a, b) }
    }

    #[inline(always)]
    fn min_u16(self, a: __m512i, b: __m512i) -> __m512i {
        proven! { _mm512_min_epu16(a, b) }
    }

    #[inline(always)]
    fn add<T: Lane>(self, a: __m512i, b: __m512i) -> __m512i {
        proven! {
            match T::BYTES {
                1 => _mm512_add_epi8(a, b),
                2 => _mm512_add_epi16(a, b),
                4 => _mm512_add_epi32(a, b),
                _ => _mm512_add_epi64(a, b),
            }
        }
    }

    #[inline(always)]
    fn sort_key(self, bytes: __m512i, sizes: __m512i) -> __m512i {
        proven! {
            let reverse = _mm512_setr4_epi32(0x0001_0203, 0x0405_0607, 0x0809_0a0b, 0x0c0d_0e0f);
            let kept_bits = _mm512_slli_epi32::<3>(_mm512_min_epu32(sizes, self.splat(4u32)));
            _mm512_andnot_si512(_mm512_srlv_epi32(self.splat(!0u32), kept_bits), _mm512_shuffle_epi8(bytes, reverse))
        }
    }

    #[inline(always)]
    fn fill_sign<T: Lane>(self, a: __m512i) -> __m512i {
        proven! { if T::BYTES == 4 { _mm512_srai_epi32::<31>(a) } else { _mm512_srai_epi64::<63>(a) } }
    }

    #[inline(always)]
    fn unzip<T: Lane>(self, a: __m512i, b: __m512i) -> [__m512i; 2] {
        proven! {
            if T::BYTES == 4 {
                let even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
                let odd = self.or(even, self.splat(1u32));
                [_mm512_permutex2var_epi32(a, even, b), _mm512_permutex2var_epi32(a, odd, b)]
            } else {
                let even = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
                let odd = self.or(even, self.splat(1u64));
                [_mm512_permutex2var_epi64(a, even, b), _mm512_permutex2var_epi64(a, odd, b)]
            }
        }
    }

    #[inline(always)]
    fn eq<T: Lane>(self, a: __m512i, b: __m512i) -> u64 {
        self.compare::<T, _MM_CMPINT_EQ, _CMP_EQ_OQ>(a, b)
    }

    #[inline(always)]
    fn lt<T: Lane>(self, a: __m512i, b: __m512i) -> u64 {
        self.compare::<T, _MM_CMPINT_LT, _CMP_LT_OQ>(a, b)
    }

    #[inline(always)]
    fn le<T: Lane>(self, a: __m512i, b: __m512i) -> u64 {
        self.compare::<T, _MM_CMPINT_LE, _CMP_LE_OQ>(a, b)
    }

    #[inline(always)]
    fn both(self, a: u64, b: u64) -> u64 {
        a & b
    }

    #[inline(always)]
    fn either(self, a: u64, b: u64) -> u64 {
        a | b
    }

    #[inline(always)]
    fn but_not(self, a: u64, b: u64) -> u64 {
        a & !b
    }

    #[inline(always)]
    fn pack<T: Lane>(self, test: impl Fn(usize) -> u64) -> u64 {
        proven! {
            match T::BYTES {
                1 => test(0),
                2 => join_32(test(0) as u32, test(64) as u32),
                4 => {
                    let low = join_16(test(0) as u16, test(64) as u16);
                    join_32(low, join_16(test(128) as u16, test(192) as u16))
                }
                _ => {
                    // Eight masks join sooner in integer registers, which leaves the vector units to the compares.
                    let mut word = 0;
                    for index in 0..8 {
                        word |= (prevent_vectorization(test(64 * index) as usize) as u64) << (8 * index);
                    }
                    word
                }
            }
        }
    }

    #[inline(always)]
    fn test_few(self, bytes: &[u8], test: ByteTest) -> u64 {
        // SAFETY: `self` proves the instructions. The load reads only the bytes of its mask, which has no more bits
        // than there are bytes.
        unsafe {
            let inside = _bzhi_u64(!0, bytes.len() as u32);
            let loaded = _mm512_maskz_loadu_epi8(inside, bytes.as_ptr().cast());
            _mm512_mask_cmpeq_epi8_mask(inside, self.or(loaded, self.splat(test.ignore)), self.splat(test.value))
        }
    }

    #[inline(always)]
    fn pick(self, table: &[u8], indices: __m512i) -> __m512i {
        proven! { _mm512_permutex2var_epi32(self.load::<u32>(table, 0), indices, self.load::<u32>(table, 64)) }
    }

    #[inline(always)]
    fn look_up(self, table: &[u8; 32], indices: &Lanes) -> u64 {
        rows_where!(self, |indices| proven! {
            let words = _mm512_permutexvar_epi32(_mm512_srli_epi32::<5>(indices), cast([*table; 2]));
            _mm512_test_epi32_mask(_mm512_rorv_epi32(words, indices), self.splat(1u32)).into()
        })
    }

    /// A shuffle gives 0 for an index whose top bit is set, so each half of the set answers only for its own bytes.
    #[inline(always)]
    fn in_set(self, set: &[[u8; 16]; 2], bytes: &[u8; 64]) -> u64 {
        let bytes = self.load::<u8>(bytes, 0);
        proven! {
            let low = _mm512_shuffle_epi8(_mm512_broadcast_i32x4(cast(set[0])), bytes);
            let high = _mm512_shuffle_epi8(_mm512_broadcast_i32x4(cast(set[1])), self.xor(bytes, self.splat(0x80u8)));
            let nibbles = self.and(_mm512_srli_epi16::<4>(bytes), self.splat(15u8));
            _mm512_test_epi8_mask(self.or(low, high), _mm512_shuffle_epi8(self.splat(SINGLE_BITS), nibbles))
        }
    }

    #[inline(always)]
    fn by_nibbles(self, tables: &[[u8; 16]; 2], bytes: __m512i) -> __m512i {
        let nibble = self.splat(15u8);
        proven! {
            let low = _mm512_shuffle_epi8(_mm512_broadcast_i32x4(cast(tables[0])), self.and(bytes, nibble));
            let high_nibbles = self.and(_mm512_srli_epi16::<4>(bytes), nibble);
            self.and(low, _mm512_shuffle_epi8(_mm512_broadcast_i32x4(cast(tables[1])), high_nibbles))
        }
    }

    /// Compresses in a register and stores all of it, since compressing to memory is very slow on Zen 4.
    #[inline(always)]
    fn compress<const WIDTH: usize>(self, from: &[u8], keep: u64, to: &mut [u8]) {
        if WIDTH < 4 {
            // Narrower lanes would need VBMI2.
            return self.0.compress::<WIDTH>(from, keep, to);
        }
        let from = &from[..64 * WIDTH];
        let to = &mut to[..64 * WIDTH];
        let rows = 64 / WIDTH;
        let mut filled = 0;
        for first in (0..64).step_by(rows) {
            let vector = self.load::<u8>(from, first * WIDTH);
            let mask = keep >> first & low_bits(rows);
            // SAFETY: `self` proves the instructions, and `filled` is at most `first`, so a vector fits there.
            unsafe {
                let kept = match WIDTH {
                    4 => _mm512_maskz_compress_epi32(mask as u16, vector),
                    8 => _mm512_maskz_compress_epi64(mask as u8, vector),
                    _ => _mm512_maskz_compress_epi64((_pdep_u64(mask, 0x55) * 3) as u8, vector),
                };
                _mm512_storeu_si512(to.as_mut_ptr().add(filled * WIDTH).cast(), kept);
            }
            filled += mask.count_ones() as usize;
        }
    }

    #[inline(always)]
    fn expand<const WIDTH: usize>(self, from: &[[u8; WIDTH]; 64], places: u64) -> [[u8; WIDTH]; 64] {
        if WIDTH != 4 && WIDTH != 8 {
            return scalar::expand(from, places);
        }
        let rows = 64 / WIDTH;
        let mut to = [[0; WIDTH]; 64];
        for first in (0..64).step_by(rows) {
            let taken = ((places & low_bits(first)).count_ones() as usize).min(first);
            let vector = self.load::<u8>(from.as_flattened(), taken * WIDTH);
            let spread = proven! {
                match WIDTH {
                    4 => _mm512_maskz_expand_epi32((places >> first) as u16, vector),
                    _ => _mm512_maskz_expand_epi64((places >> first) as u8, vector),
                }
            };
            self.store::<u8>(spread, to.as_flattened_mut(), first * WIDTH);
        }
        to
    }

    /// Every CPU with AVX-512 has a fast PEXT and PDEP.
    #[inline(always)]
    fn compress_bits(self, bits: u64, keep: u64) -> u64 {
        proven! { _pext_u64(bits, keep) }
    }

    #[inline(always)]
    fn expand_bits(self, bits: u64, places: u64) -> u64 {
        proven! { _pdep_u64(bits, places) }
    }

    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        self.0.prefetch(address);
    }
}
