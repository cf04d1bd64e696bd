//! The back end that needs no vector instructions.
//!
//! A "vector" is a `u64` holding eight bytes, or one wider lane. A mask is the top bit of each byte, or
//! 0 or 1 for a wider lane. Bytes are always loaded little-endian, so row order doesn't depend on the host.

use super::lane::{Class, Lane};
use super::swar::{ONES, TOPS, squeeze, zero_bytes};
use super::target::{Instructions, Target};
use super::vector::Simd;
use bytemuck::{bytes_of, pod_read_unaligned};

#[derive(Clone, Copy)]
pub struct Portable;

// SAFETY: every CPU has the baseline.
unsafe impl Target for Portable {
    const INSTRUCTIONS: Instructions = Instructions::Baseline;
}

impl Simd for Portable {
    type Vector = u64;
    type Mask = u64;

    #[inline(always)]
    fn stride<T: Lane>() -> usize {
        if T::BYTES == 1 { 8 } else { T::BYTES }
    }

    #[inline(always)]
    fn load<T: Lane>(self, bytes: &[u8], at: usize) -> u64 {
        let bytes = &bytes[at..at + Self::stride::<T>()];
        if T::BYTES == 1 { u64::from_le(pod_read_unaligned(bytes)) } else { pod_read_unaligned::<T>(bytes).raw() }
    }

    #[inline(always)]
    fn store<T: Lane>(self, vector: u64, bytes: &mut [u8], at: usize) {
        let eight = vector.to_le_bytes();
        let one = T::from_raw(vector);
        bytes[at..at + Self::stride::<T>()].copy_from_slice(if T::BYTES == 1 { &eight } else { bytes_of(&one) });
    }

    #[inline(always)]
    fn splat<T: Lane>(self, value: T) -> u64 {
        if T::BYTES == 1 { value.raw() * ONES } else { value.raw() }
    }

    #[inline(always)]
    fn and(self, a: u64, b: u64) -> u64 {
        a & b
    }

    #[inline(always)]
    fn or(self, a: u64, b: u64) -> u64 {
        a | b
    }

    #[inline(always)]
    fn xor(self, a: u64, b: u64) -> u64 {
        a ^ b
    }

    #[inline(always)]
    fn zero_if_either(self, a: u64, b: u64) -> u64 {
        !(zero_bytes(a) | zero_bytes(b)) & TOPS
    }

    #[inline(always)]
    fn min_u16(self, a: u64, b: u64) -> u64 {
        (a as u16).min(b as u16).into()
    }

    #[inline(always)]
    fn add<T: Lane>(self, a: u64, b: u64) -> u64 {
        // Bytes add without their top bits, so that no carry crosses into the next.
        if T::BYTES == 1 { ((a & !TOPS) + (b & !TOPS)) ^ ((a ^ b) & TOPS) } else { a.wrapping_add(b) }
    }

    #[inline(always)]
    fn sort_key(self, bytes: u64, sizes: u64) -> u64 {
        (bytes as u32 & !(!0u32).unbounded_shl(8 * (sizes as u32).min(4))).swap_bytes().into()
    }

    #[inline(always)]
    fn fill_sign<T: Lane>(self, a: u64) -> u64 {
        (a >> (8 * T::BYTES - 1) & 1).wrapping_neg()
    }

    #[inline(always)]
    fn unzip<T: Lane>(self, a: u64, b: u64) -> [u64; 2] {
        [a, b]
    }

    #[inline(always)]
    fn load_quarters(self, bytes: &[u8], at: usize) -> [u64; 4] {
        pod_read_unaligned::<[u32; 4]>(&bytes[at..at + 16]).map(u64::from)
    }

    #[inline(always)]
    fn eq<T: Lane>(self, a: u64, b: u64) -> u64 {
        if T::BYTES == 1 { zero_bytes(a ^ b) } else { (T::from_raw(a) == T::from_raw(b)).into() }
    }

    #[inline(always)]
    fn lt<T: Lane>(self, a: u64, b: u64) -> u64 {
        if T::BYTES != 1 {
            return (T::from_raw(a) < T::from_raw(b)).into();
        }
        // Top bits that differ decide; otherwise the borrow from the low seven does.
        let low_borrows = !((a | TOPS) - (b & !TOPS));
        let by_top = if T::CLASS == Class::Signed { a & !b } else { !a & b };
        (by_top | !(a ^ b) & low_borrows) & TOPS
    }

    #[inline(always)]
    fn le<T: Lane>(self, a: u64, b: u64) -> u64 {
        (T::from_raw(a) <= T::from_raw(b)).into()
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

    /// Fills a byte a row, then packs eight at a time.
    #[inline(always)]
    fn pack<T: Lane>(self, test: impl Fn(usize) -> u64) -> u64 {
        let mut word = 0;
        // Hiding the count keeps the loop from being unrolled, which would make this the largest back end by far.
        for first in (0..std::hint::black_box(4)).map(|quarter| 16 * (quarter % 4)) {
            let mut truths = [[0; 8]; 2];
            if T::BYTES == 1 {
                for (index, eight) in truths.iter_mut().enumerate() {
                    *eight = (test(first + 8 * index) >> 7).to_le_bytes();
                }
            } else {
                for (row, truth) in truths.as_flattened_mut().iter_mut().enumerate() {
                    *truth = test((first + row) * T::BYTES) as u8;
                }
            }
            let [low, high] = truths.map(u64::from_le_bytes);
            word |= (squeeze(low) | squeeze(high) << 8) << first;
        }
        word
    }
}
