//! Bare loops, with no checks, validity or tails, which favours them over the library's calls.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8, i32x16, i64x8, u8x64};

pub trait Number: Copy + PartialOrd + From<u8> {
    /// `>=` to a bitmap with `fearless_simd`, at the best level that it has for this CPU.
    fn fearless(lhs: &[Self], rhs: &[Self], words: &mut [u64]);
}

macro_rules! number {
    ($number:ty, $vector:ident) => {
        impl Number for $number {
            fn fearless(lhs: &[Self], rhs: &[Self], words: &mut [u64]) {
                #[inline(always)]
                fn compare<S: Simd>(simd: S, lhs: &[$number], rhs: &[$number], words: &mut [u64]) {
                    const LANES: usize = 64 / size_of::<$number>();
                    for (word, lhs, rhs) in blocks(lhs, rhs, words) {
                        let mut bits = 0;
                        for part in 0..64 / LANES {
                            let lhs = $vector::from_slice(simd, &lhs[part * LANES..][..LANES]);
                            let rhs = $vector::from_slice(simd, &rhs[part * LANES..][..LANES]);
                            bits |= lhs.simd_ge(rhs).to_bitmask() << (part * LANES);
                        }
                        *word = bits;
                    }
                }
                dispatch!(Level::new(), simd => compare(simd, lhs, rhs, words));
            }
        }
    };
}

number!(u8, u8x64);
number!(i32, i32x16);
number!(i64, i64x8);
number!(f64, f64x8);

pub fn contains_byte(bytes: &[u8], byte: u8) -> bool {
    #[inline(always)]
    fn search<S: Simd>(simd: S, bytes: &[u8], byte: u8) -> bool {
        for chunk in bytes.as_chunks::<128>().0 {
            let (low, high) = (u8x64::from_slice(simd, &chunk[..64]), u8x64::from_slice(simd, &chunk[64..]));
            if (low.simd_eq(byte) | high.simd_eq(byte)).any_true() {
                return true;
            }
        }
        false
    }
    dispatch!(Level::new(), simd => search(simd, bytes, byte))
}

pub fn shift_and_or<T: Number>(lhs: &[T], rhs: &[T], words: &mut [u64]) {
    for (word, lhs, rhs) in blocks(lhs, rhs, words) {
        *word = (0..64).fold(0, |bits, row| bits | u64::from(lhs[row] >= rhs[row]) << row);
    }
}

/// Writes a byte for each row, then gathers the low bits of eight bytes with one multiplication.
pub fn fill_and_pack<T: Number>(lhs: &[T], rhs: &[T], words: &mut [u64]) {
    for (word, lhs, rhs) in blocks(lhs, rhs, words) {
        let mut bytes = [0; 64];
        for (row, byte) in bytes.iter_mut().enumerate() {
            *byte = u8::from(lhs[row] >= rhs[row]);
        }
        let pack = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        *word = bytes.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | pack(eight));
    }
}

#[inline(always)]
fn blocks<'a, T>(
    lhs: &'a [T],
    rhs: &'a [T],
    words: &'a mut [u64],
) -> impl Iterator<Item = (&'a mut u64, &'a [T; 64], &'a [T; 64])> {
    words.iter_mut().zip(lhs.as_chunks().0).zip(rhs.as_chunks().0).map(|((word, lhs), rhs)| (word, lhs, rhs))
}
