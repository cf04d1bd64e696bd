//! NEON. It has no movemask, so the masks of wide lanes are narrowed to bytes, and one shared step packs those.

use super::lane::{Class::*, Lane, Lanes};
use super::scalar::{self, shuffles};
use super::swar::SINGLE_BITS;
use super::target::{Instructions, Target, proven};
use super::vector::{Simd, pack};
use bytemuck::cast;
use std::arch::aarch64::*;

#[derive(Clone, Copy)]
pub struct Neon(());

impl Neon {
    pub(super) fn detect() -> Option<Self> {
        std::arch::is_aarch64_feature_detected!("neon").then_some(Self(()))
    }

    /// The low bytes of 16 lanes, whose vectors start at byte `at`.
    #[inline(always)]
    fn narrow<T: Lane>(self, vector: &impl Fn(usize) -> uint8x16_t, at: usize) -> uint8x16_t {
        let mut parts = [self.splat(0u8); 8];
        for (index, part) in parts[..T::BYTES].iter_mut().enumerate() {
            *part = vector(at + 16 * index);
        }
        let [a, b, c, d, e, f, g, h] = parts;
        let halve_64 = |a, b| self.unzip::<u32>(a, b)[0];
        proven! {
            let halve_32 = |a, b| cast(vuzp1q_u16(cast(a), cast(b)));
            match T::BYTES {
                1 => a,
                2 => vuzp1q_u8(a, b),
                4 => vuzp1q_u8(halve_32(a, b), halve_32(c, d)),
                _ => vuzp1q_u8(halve_32(halve_64(a, b), halve_64(c, d)), halve_32(halve_64(e, f), halve_64(g, h))),
            }
        }
    }

    /// All ones in the bytes of `indices` whose bit of `table` is set.
    #[inline(always)]
    pub(super) fn bits_of_table(self, table: &[u8; 32], indices: uint8x16_t) -> uint8x16_t {
        let [low, high]: [uint8x16_t; 2] = cast(*table);
        proven! {
            let bit = vshlq_u8(self.splat(1u8), cast(self.and(indices, self.splat(7u8))));
            vtstq_u8(vqtbl2q_u8(uint8x16x2_t(low, high), vshrq_n_u8::<3>(indices)), bit)
        }
    }

    /// `vpaddq_u8`, which the compiler would expand to three instructions.
    #[inline(always)]
    fn add_pairs(self, a: uint8x16_t, b: uint8x16_t) -> uint8x16_t {
        let sums;
        proven! {
            std::arch::asm!(
                "addp {0:v}.16b, {1:v}.16b, {2:v}.16b",
                lateout(vreg) sums, in(vreg) a, in(vreg) b,
                options(pure, nomem, nostack, preserves_flags),
            )
        };
        sums
    }
}

// SAFETY: only `detect` makes one, after it has found NEON.
unsafe impl Target for Neon {
    const INSTRUCTIONS: Instructions = Instructions::Neon;
}

impl Simd for Neon {
    type Vector = uint8x16_t;
    type Mask = uint8x16_t;

    #[inline(always)]
    fn stride<T: Lane>() -> usize {
        16
    }

    #[inline(always)]
    fn load<T: Lane>(self, bytes: &[u8], at: usize) -> uint8x16_t {
        // SAFETY: the slice has the 16 bytes, and the load takes any alignment.
        unsafe { vld1q_u8(bytes[at..at + 16].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store<T: Lane>(self, vector: uint8x16_t, bytes: &mut [u8], at: usize) {
        // SAFETY: the slice has the 16 bytes, and the store takes any alignment.
        unsafe { vst1q_u8(bytes[at..at + 16].as_mut_ptr().cast(), vector) }
    }

    #[inline(always)]
    fn splat<T: Lane>(self, value: T) -> uint8x16_t {
        proven! {
            match T::BYTES {
                1 => vdupq_n_u8(value.raw() as u8),
                2 => cast(vdupq_n_u16(value.raw() as u16)),
                4 => cast(vdupq_n_u32(value.raw() as u32)),
                _ => cast(vdupq_n_u64(value.raw())),
            }
        }
    }

    #[inline(always)]
    fn and(self, a: uint8x16_t, b: uint8x16_t) -> uint8x16_t {
        proven! { vandq_u8(a, b) }
    }

    #[inline(always)]
    fn or(self, a: uint8x16_t, b: uint8x16_t) -> uint8x16_t {
        proven! { vorrq_u8(a, b) }
    }

    #[inline(always)]
    fn xor(self, a: uint8x16_t, b: uint8x16_t) -> uint8x16_t {
        proven! { veorq_u8(a, b) }
    }

    #[inline(always)]
    fn zero_if_either(self, a: uint8x16_t, b: uint8x16_t) -> uint8x16_t {
        proven! { vminq_u8(a, b) }
    }

    #[inline(always)]
    fn min_u16(self, a: uint8x16_t, b: uint8x16_t) -> uint8x16_t {
        proven! { cast(vminq_u16(cast(a), cast(b))) }
    }

    #[inline(always)]
    fn add<T: Lane>(self, a: uint8x16_t, b: uint8x16_t) -> uint8x16_t {
        proven! {
            match T::BYTES {
                1 => vaddq_u8(a, b),
                2 => cast(vaddq_u16(cast(a), cast(b))),
                4 => cast(vaddq_u32(cast(a), cast(b))),
                _ => cast(vaddq_u64(cast(a), cast(b))),
            }
        }
    }

    #[inline(always)]
    fn sort_key(self, bytes: uint8x16_t, sizes: uint8x16_t) -> uint8x16_t {
        proven! {
            let kept_bits = vshlq_n_u32::<3>(vminq_u32(cast(sizes), vdupq_n_u32(4)));
            vrev32q_u8(vbicq_u8(bytes, cast(vshlq_u32(vdupq_n_u32(!0), cast(kept_bits)))))
        }
    }

    #[inline(always)]
    fn fill_sign<T: Lane>(self, a: uint8x16_t) -> uint8x16_t {
        proven! { if T::BYTES == 4 { cast(vcltzq_s32(cast(a))) } else { cast(vcltzq_s64(cast(a))) } }
    }

    #[inline(always)]
    fn unzip<T: Lane>(self, a: uint8x16_t, b: uint8x16_t) -> [uint8x16_t; 2] {
        proven! {
            match T::BYTES {
                4 => [cast(vuzp1q_u32(cast(a), cast(b))), cast(vuzp2q_u32(cast(a), cast(b)))],
                _ => [cast(vuzp1q_u64(cast(a), cast(b))), cast(vuzp2q_u64(cast(a), cast(b)))],
            }
        }
    }

    #[inline(always)]
    fn eq<T: Lane>(self, a: uint8x16_t, b: uint8x16_t) -> uint8x16_t {
        proven! {
            match (T::CLASS, T::BYTES) {
                (Float, 4) => cast(vceqq_f32(cast(a), cast(b))),
                (Float, _) => cast(vceqq_f64(cast(a), cast(b))),
                (_, 1) => vceqq_u8(a, b),
                (_, 2) => cast(vceqq_u16(cast(a), cast(b))),
                (_, 4) => cast(vceqq_u32(cast(a), cast(b))),
                (_, _) => cast(vceqq_u64(cast(a), cast(b))),
            }
        }
    }

    #[inline(always)]
    fn lt<T: Lane>(self, a: uint8x16_t, b: uint8x16_t) -> uint8x16_t {
        proven! {
            match (T::CLASS, T::BYTES) {
                (Float, 4) => cast(vcltq_f32(cast(a), cast(b))),
                (Float, _) => cast(vcltq_f64(cast(a), cast(b))),
                (Signed, 1) => cast(vcltq_s8(cast(a), cast(b))),
                (Signed, 2) => cast(vcltq_s16(cast(a), cast(b))),
                (Signed, 4) => cast(vcltq_s32(cast(a), cast(b))),
                (Signed, _) => cast(vcltq_s64(cast(a), cast(b))),
                (Unsigned, 1) => vcltq_u8(a, b),
                (Unsigned, 2) => cast(vcltq_u16(cast(a), cast(b))),
                (Unsigned, 4) => cast(vcltq_u32(cast(a), cast(b))),
                (Unsigned, _) => cast(vcltq_u64(cast(a), cast(b))),
            }
        }
    }

    #[inline(always)]
    fn le<T: Lane>(self, a: uint8x16_t, b: uint8x16_t) -> uint8x16_t {
        proven! { if T::BYTES == 4 { cast(vcleq_f32(cast(a), cast(b))) } else { cast(vcleq_f64(cast(a), cast(b))) } }
    }

    #[inline(always)]
    fn both(self, a: uint8x16_t, b: uint8x16_t) -> uint8x16_t {
        proven! { vandq_u8(a, b) }
    }

    #[inline(always)]
    fn either(self, a: uint8x16_t, b: uint8x16_t) -> uint8x16_t {
        proven! { vorrq_u8(a, b) }
    }

    #[inline(always)]
    fn but_not(self, a: uint8x16_t, b: uint8x16_t) -> uint8x16_t {
        proven! { vbicq_u8(a, b) }
    }

    /// Each byte keeps the bit of its row, and three rounds of pairwise sums collect eight rows in a byte.
    #[inline(always)]
    fn pack<T: Lane>(self, test: impl Fn(usize) -> uint8x16_t) -> u64 {
        let weights = self.splat(0x8040_2010_0804_0201u64);
        let mut quarters = [weights; 4];
        for (index, quarter) in quarters.iter_mut().enumerate() {
            *quarter = self.and(self.narrow::<T>(&test, index * 16 * T::BYTES), weights);
        }
        let [a, b, c, d] = quarters;
        let nibbles = self.add_pairs(self.add_pairs(a, b), self.add_pairs(c, d));
        cast::<_, [u64; 2]>(self.add_pairs(nibbles, nibbles))[0]
    }

    #[inline(always)]
    fn look_up(self, table: &[u8; 32], indices: &Lanes) -> u64 {
        let indices = bytemuck::cast_ref::<_, [u8; 256]>(indices);
        pack!(self, u8, |at| self.bits_of_table(table, self.narrow::<u32>(&|at| self.load::<u32>(indices, at), 4 * at)))
    }

    #[inline(always)]
    fn in_set(self, set: &[[u8; 16]; 2], bytes: &[u8; 64]) -> u64 {
        let [low, high]: [uint8x16_t; 2] = cast(*set);
        pack!(self, u8, |at| proven! {
            let bytes = self.load::<u8>(bytes, at);
            // The top bit moves to just above the low four.
            let indices = vsliq_n_u8::<4>(bytes, vshrq_n_u8::<7>(bytes));
            let bit = vqtbl1q_u8(self.splat(SINGLE_BITS), vshrq_n_u8::<4>(bytes));
            vtstq_u8(vqtbl2q_u8(uint8x16x2_t(low, high), indices), bit)
        })
    }

    #[inline(always)]
    fn by_nibbles(self, tables: &[[u8; 16]; 2], bytes: uint8x16_t) -> uint8x16_t {
        let [low, high]: [uint8x16_t; 2] = cast(*tables);
        proven!(self.and(vqtbl1q_u8(low, self.and(bytes, self.splat(15u8))), vqtbl1q_u8(high, vshrq_n_u8::<4>(bytes))))
    }

    /// A table gives the shuffle for each mask of a vector's rows.
    #[inline(always)]
    fn compress<const WIDTH: usize>(self, from: &[u8], keep: u64, to: &mut [u8]) {
        static SINGLES: [[u8; 8]; 256] = shuffles(1);
        static DOUBLES: [[u8; 16]; 256] = shuffles(2);
        static QUADS: [[u8; 16]; 16] = shuffles(4);
        if WIDTH > 4 {
            return scalar::compress::<WIDTH>(from, keep, to);
        }
        let from = &from[..64 * WIDTH];
        let to = &mut to[..64 * WIDTH];
        let rows = if WIDTH == 4 { 4 } else { 8 };
        let mut filled = 0;
        for first in (0..64).step_by(rows) {
            let mask = (keep >> first) as usize & ((1 << rows) - 1);
            // SAFETY: `self` proves the instructions. Each step reads and writes `rows` rows, and `filled` is
            // at most `first`, so both stay within the 64.
            unsafe {
                let from = from.as_ptr().add(first * WIDTH);
                let to = to.as_mut_ptr().add(filled * WIDTH);
                match WIDTH {
                    1 => vst1_u8(to, vtbl1_u8(vld1_u8(from), cast(SINGLES[mask]))),
                    2 => vst1q_u8(to, vqtbl1q_u8(vld1q_u8(from), cast(DOUBLES[mask]))),
                    _ => vst1q_u8(to, vqtbl1q_u8(vld1q_u8(from), cast(QUADS[mask]))),
                }
            }
            filled += mask.count_ones() as usize;
        }
    }
}
