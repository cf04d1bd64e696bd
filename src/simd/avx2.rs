//! AVX2, with the bit instructions that came with it.

use super::lane::{Class::*, Lane, Lanes};
use super::pext;
use super::scalar::{self, low_bits, shuffles};
use super::swar::{self, ByteTest, SINGLE_BITS};
use super::target::{Instructions, Target, proven};
use super::vector::{Simd, pack, rows_where};
use bytemuck::cast;
use std::arch::x86_64::*;

#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        pext::detect();
        let has_bits = is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2");
        let has_counts = is_x86_feature_detected!("popcnt") && is_x86_feature_detected!("lzcnt");
        (is_x86_feature_detected!("avx2") && has_bits && has_counts).then_some(Self(()))
    }

    #[inline(always)]
    fn compare_floats<T: Lane, const PREDICATE: i32>(self, a: __m256i, b: __m256i) -> __m256i {
        proven! {
            match T::BYTES {
                4 => cast(_mm256_cmp_ps::<PREDICATE>(cast(a), cast(b))),
                _ => cast(_mm256_cmp_pd::<PREDICATE>(cast(a), cast(b))),
            }
        }
    }

    /// Narrows the masks of 32 lanes to bytes, for one movemask. Packing works within halves of a register,
    /// so one shuffle at the end puts the rows back in order.
    #[inline(always)]
    fn pack_half<T: Lane>(self, test: &impl Fn(usize) -> __m256i, at: usize) -> u64 {
        proven! {
            let bytes = match T::BYTES {
                1 => test(at),
                2 => _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packs_epi16(test(at), test(at + 32))),
                _ => {
                    let mut eights = [_mm256_setzero_si256(); 4];
                    for (index, eight) in eights.iter_mut().enumerate() {
                        let at = at + index * 8 * T::BYTES;
                        // A blend, unlike a pack, doesn't wait for the port that compares 64-bit lanes.
                        *eight = if T::BYTES == 4 { test(at) } else { _mm256_blend_epi32::<0xaa>(test(at), test(at + 32)) };
                    }
                    let [a, b, c, d] = eights;
                    let bytes = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
                    if T::BYTES == 4 {
                        _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))
                    } else {
                        let order = _mm_setr_epi8(0, 2, 8, 10, 1, 3, 9, 11, 4, 6, 12, 14, 5, 7, 13, 15);
                        let halves = _mm256_permute4x64_epi64::<0b11_01_10_00>(bytes);
                        _mm256_shuffle_epi8(halves, _mm256_broadcastsi128_si256(order))
                    }
                }
            };
            let mut bits = u64::from(_mm256_movemask_epi8(bytes) as u32);
            // No instruction. If the compiler sees through the movemask, it may take the word apart bit by bit.
            std::arch::asm!("/* {} */", inout(reg) bits, options(pure, nomem, nostack, preserves_flags));
            bits
        }
    }
}

/// For each mask, the permute that moves the first lanes to its set ones, where a lane is `parts` slots wide.
const fn ranks<const MASKS: usize>(parts: usize) -> [[u8; 8]; MASKS] {
    let mut table = [[0; 8]; MASKS];
    let mut entry = 0;
    while entry < 8 * MASKS {
        let mask = entry / 8;
        let slot = entry % 8;
        let below = (mask & ((1 << (slot / parts)) - 1)).count_ones() as usize;
        table[mask][slot] = (below * parts + slot % parts) as u8;
        entry += 1;
    }
    table
}

// SAFETY: only `detect` makes one, after it has found each of those features.
unsafe impl Target for Avx2 {
    const INSTRUCTIONS: Instructions = Instructions::Avx2;
}

impl Simd for Avx2 {
    const HAS_EXPAND: bool = true;
    const HAS_PERMUTE: bool = true;
    const PICKS_AMONG: usize = 8;
    type Vector = __m256i;
    type Mask = __m256i;

    #[inline(always)]
    fn stride<T: Lane>() -> usize {
        32
    }

    #[inline(always)]
    fn load<T: Lane>(self, bytes: &[u8], at: usize) -> __m256i {
        // SAFETY: the slice has the 32 bytes, and the load takes any alignment.
        unsafe { _mm256_loadu_si256(bytes[at..at + 32].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store<T: Lane>(self, vector: __m256i, bytes: &mut [u8], at: usize) {
        // SAFETY: the slice has the 32 bytes, and the store takes any alignment.
        unsafe { _mm256_storeu_si256(bytes[at..at + 32].as_mut_ptr().cast(), vector) }
    }

    #[inline(always)]
    fn splat<T: Lane>(self, value: T) -> __m256i {
        proven! {
            match T::BYTES {
                1 => _mm256_set1_epi8(value.raw() as i8),
                2 => _mm256_set1_epi16(value.raw() as i16),
                4 => _mm256_set1_epi32(value.raw() as i32),
                _ => _mm256_set1_epi64x(value.raw() as i64),
            }
        }
    }

    #[inline(always)]
    fn and(self, a: __m256i, b: __m256i) -> __m256i {
        proven! { _mm256_and_si256(a, b) }
    }

    #[inline(always)]
    fn or(self, a: __m256i, b: __m256i) -> __m256i {
        proven! { _mm256_or_si256(a, b) }
    }

    #[inline(always)]
    fn xor(self, a: __m256i, b: __m256i) -> __m256i {
        proven! { _mm256_xor_si256(a, b) }
    }

    #[inline(always)]
    fn zero_if_either(self, a: __m256i, b: __m256i) -> __m256i {
        proven! { _mm256_min_epu8(a, b) }
    }

    #[inline(always)]
    fn min_u16(self, a: __m256i, b: __m256i) -> __m256i {
        proven! { _mm256_min_epu16(a, b) }
    }

    #[inline(always)]
    fn add<T: Lane>(self, a: __m256i, b: __m256i) -> __m256i {
        proven! {
            match T::BYTES {
                1 => _mm256_add_epi8(a, b),
                2 => _mm256_add_epi16(a, b),
                4 => _mm256_add_epi32(a, b),
                _ => _mm256_add_epi64(a, b),
            }
        }
    }

    #[inline(always)]
    fn sort_key(self, bytes: __m256i, sizes: __m256i) -> __m256i {
        proven! {
            let reverse = _mm256_broadcastsi128_si256(_mm_setr_epi32(0x0001_0203, 0x0405_0607, 0x0809_0a0b, 0x0c0d_0e0f));
            let kept_bits = _mm256_slli_epi32::<3>(_mm256_min_epu32(sizes, self.splat(4u32)));
            _mm256_andnot_si256(_mm256_srlv_epi32(self.splat(!0u32), kept_bits), _mm256_shuffle_epi8(bytes, reverse))
        }
    }

    #[inline(always)]
    fn fill_sign<T: Lane>(self, a: __m256i) -> __m256i {
        proven! { if T::BYTES == 4 { _mm256_srai_epi32::<31>(a) } else { _mm256_cmpgt_epi64(self.splat(0u8), a) } }
    }

    #[inline(always)]
    fn unzip<T: Lane>(self, a: __m256i, b: __m256i) -> [__m256i; 2] {
        proven! {
            let (even, odd) = match T::BYTES {
                4 => (
                    cast(_mm256_shuffle_ps::<0b10_00_10_00>(cast(a), cast(b))),
                    cast(_mm256_shuffle_ps::<0b11_01_11_01>(cast(a), cast(b))),
                ),
                _ => (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)),
            };
            [_mm256_permute4x64_epi64::<0b11_01_10_00>(even), _mm256_permute4x64_epi64::<0b11_01_10_00>(odd)]
        }
    }

    /// Loading rows four apart into one register leaves only shuffles within its halves.
    #[inline(always)]
    fn load_quarters(self, bytes: &[u8], at: usize) -> [__m256i; 4] {
        let rows = &bytes[at..at + 128].as_chunks::<16>().0;
        proven! {
            let a = _mm256_set_m128i(cast(rows[4]), cast(rows[0]));
            let b = _mm256_set_m128i(cast(rows[5]), cast(rows[1]));
            let c = _mm256_set_m128i(cast(rows[6]), cast(rows[2]));
            let d = _mm256_set_m128i(cast(rows[7]), cast(rows[3]));
            let front = _mm256_unpacklo_epi32(a, b);
            let back = _mm256_unpackhi_epi32(a, b);
            let next_front = _mm256_unpacklo_epi32(c, d);
            let next_back = _mm256_unpackhi_epi32(c, d);
            [
                _mm256_unpacklo_epi64(front, next_front),
                _mm256_unpackhi_epi64(front, next_front),
                _mm256_unpacklo_epi64(back, next_back),
                _mm256_unpackhi_epi64(back, next_back),
            ]
        }
    }

    #[inline(always)]
    fn eq<T: Lane>(self, a: __m256i, b: __m256i) -> __m256i {
        proven! {
            match (T::CLASS, T::BYTES) {
                (Float, _) => self.compare_floats::<T, _CMP_EQ_OQ>(a, b),
                (_, 1) => _mm256_cmpeq_epi8(a, b),
                (_, 2) => _mm256_cmpeq_epi16(a, b),
                (_, 4) => _mm256_cmpeq_epi32(a, b),
                (_, _) => _mm256_cmpeq_epi64(a, b),
            }
        }
    }

    #[inline(always)]
    fn lt<T: Lane>(self, a: __m256i, b: __m256i) -> __m256i {
        proven! {
            // There is only a signed compare, and flipping the top bits turns one order into the other.
            let top = self.splat(T::from_raw(u64::from(T::CLASS == Unsigned) << (8 * T::BYTES - 1)));
            let a = self.xor(a, top);
            let b = self.xor(b, top);
            match (T::CLASS, T::BYTES) {
                (Float, _) => self.compare_floats::<T, _CMP_LT_OQ>(a, b),
                (_, 1) => _mm256_cmpgt_epi8(b, a),
                (_, 2) => _mm256_cmpgt_epi16(b, a),
                (_, 4) => _mm256_cmpgt_epi32(b, a),
                (_, _) => _mm256_cmpgt_epi64(b, a),
            }
        }
    }

    #[inline(always)]
    fn le<T: Lane>(self, a: __m256i, b: __m256i) -> __m256i {
        self.compare_floats::<T, _CMP_LE_OQ>(a, b)
    }

    #[inline(always)]
    fn both(self, a: __m256i, b: __m256i) -> __m256i {
        proven! { _mm256_and_si256(a, b) }
    }

    #[inline(always)]
    fn either(self, a: __m256i, b: __m256i) -> __m256i {
        proven! { _mm256_or_si256(a, b) }
    }

    #[inline(always)]
    fn but_not(self, a: __m256i, b: __m256i) -> __m256i {
        proven! { _mm256_andnot_si256(b, a) }
    }

    #[inline(always)]
    fn pack<T: Lane>(self, test: impl Fn(usize) -> __m256i) -> u64 {
        self.pack_half::<T>(&test, 0) | self.pack_half::<T>(&test, 32 * T::BYTES) << 32
    }

    /// Tests the first and the last bytes, which may overlap.
    #[inline(always)]
    fn test_few(self, bytes: &[u8], test: ByteTest) -> u64 {
        let size = bytes.len();
        let value = self.splat(test.value);
        let ignore = self.splat(test.ignore);
        let (half, ends): (usize, [__m256i; 2]) = match (bytes.first_chunk::<16>(), bytes.last_chunk::<16>()) {
            _ if size >= 32 => (32, [self.load::<u8>(bytes, 0), self.load::<u8>(bytes, size - 32)]),
            (Some(&first), Some(&last)) => (16, [cast([first, last]), self.splat(0u8)]),
            _ => return swar::test_few(bytes, test),
        };
        let found = pack!(self, u8, |at| self.eq::<u8>(self.or(ends[at / 32], ignore), value));
        found & !(!0 << half) | (found >> half & !(!0 << half)) << (size - half)
    }

    #[inline(always)]
    fn pick(self, table: &[u8], indices: __m256i) -> __m256i {
        proven! { _mm256_permutevar8x32_epi32(self.load::<u32>(table, 0), indices) }
    }

    #[inline(always)]
    fn look_up(self, table: &[u8; 32], indices: &Lanes) -> u64 {
        rows_where!(self, |indices| proven! {
            let words = _mm256_permutevar8x32_epi32(cast(*table), _mm256_srli_epi32::<5>(indices));
            _mm256_srai_epi32::<31>(_mm256_sllv_epi32(words, _mm256_andnot_si256(indices, self.splat(31))))
        })
    }

    /// A shuffle gives 0 for an index whose top bit is set, so each half of the set answers only for its own bytes.
    #[inline(always)]
    fn in_set(self, set: &[[u8; 16]; 2], bytes: &[u8; 64]) -> u64 {
        pack!(self, u8, |at| proven! {
            let bytes = self.load::<u8>(bytes, at);
            let low = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(cast(set[0])), bytes);
            let high = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(cast(set[1])), self.xor(bytes, self.splat(0x80u8)));
            let nibbles = self.and(_mm256_srli_epi16::<4>(bytes), self.splat(15u8));
            let bit = _mm256_shuffle_epi8(self.splat(SINGLE_BITS), nibbles);
            self.eq::<u8>(self.and(self.or(low, high), bit), bit)
        })
    }

    #[inline(always)]
    fn by_nibbles(self, tables: &[[u8; 16]; 2], bytes: __m256i) -> __m256i {
        let nibble = self.splat(15u8);
        proven! {
            let low = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(cast(tables[0])), self.and(bytes, nibble));
            let high_nibbles = self.and(_mm256_srli_epi16::<4>(bytes), nibble);
            self.and(low, _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(cast(tables[1])), high_nibbles))
        }
    }

    /// A table gives the shuffle for each mask of a vector's rows.
    #[inline(always)]
    fn compress<const WIDTH: usize>(self, from: &[u8], keep: u64, to: &mut [u8]) {
        static SINGLES: [[u8; 8]; 256] = shuffles(1);
        static DOUBLES: [[u8; 16]; 256] = shuffles(2);
        if WIDTH > 8 {
            return scalar::compress::<WIDTH>(from, keep, to);
        }
        let from = &from[..64 * WIDTH];
        let to = &mut to[..64 * WIDTH];
        let rows = if WIDTH == 8 { 4 } else { 8 };
        let mut filled = 0;
        for first in (0..64).step_by(rows) {
            let mask = (keep >> first) as usize & ((1 << rows) - 1);
            // SAFETY: `self` proves the instructions. Each step reads and writes `rows` rows, and `filled` is
            // at most `first`, so both stay within the 64.
            unsafe {
                let from = from.as_ptr().add(first * WIDTH);
                let to = to.as_mut_ptr().add(filled * WIDTH);
                let order = if WIDTH == 1 || WIDTH == 4 { cast([SINGLES[mask], [0; 8]]) } else { cast(DOUBLES[mask]) };
                match WIDTH {
                    1 => _mm_storeu_si64(to, _mm_shuffle_epi8(_mm_loadu_si64(from), order)),
                    2 => _mm_storeu_si128(to.cast(), _mm_shuffle_epi8(_mm_loadu_si128(from.cast()), order)),
                    _ => {
                        let kept =
                            _mm256_permutevar8x32_epi32(_mm256_loadu_si256(from.cast()), _mm256_cvtepu8_epi32(order));
                        _mm256_storeu_si256(to.cast(), kept);
                    }
                }
            }
            filled += mask.count_ones() as usize;
        }
    }

    /// A table gives each lane of a vector the number of places below it, which is the lane that it takes.
    #[inline(always)]
    fn expand<const WIDTH: usize>(self, from: &[[u8; WIDTH]; 64], places: u64) -> [[u8; WIDTH]; 64] {
        static SINGLES: [[u8; 8]; 256] = ranks(1);
        static DOUBLES: [[u8; 8]; 16] = ranks(2);
        if WIDTH != 4 && WIDTH != 8 {
            return scalar::expand(from, places);
        }
        let rows = 32 / WIDTH;
        let mut to = [[0; WIDTH]; 64];
        for first in (0..64).step_by(rows) {
            let taken = ((places & low_bits(first)).count_ones() as usize).min(first);
            let mask = (places >> first) as usize;
            let order = if WIDTH == 4 { SINGLES[mask % 256] } else { DOUBLES[mask % 16] };
            let vector = self.load::<u8>(from.as_flattened(), taken * WIDTH);
            let spread = proven! { _mm256_permutevar8x32_epi32(vector, _mm256_cvtepu8_epi32(cast([order, [0; 8]]))) };
            self.store::<u8>(spread, to.as_flattened_mut(), first * WIDTH);
        }
        to
    }

    #[inline(always)]
    fn compress_bits(self, bits: u64, keep: u64) -> u64 {
        if pext::is_fast() {
            proven! { _pext_u64(bits, keep) }
        } else {
            scalar::compress_bits(bits, keep)
        }
    }

    #[inline(always)]
    fn expand_bits(self, bits: u64, places: u64) -> u64 {
        if pext::is_fast() {
            proven! { _pdep_u64(bits, places) }
        } else {
            scalar::expand_bits(bits, places)
        }
    }

    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        proven! { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }
}
