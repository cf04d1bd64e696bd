//! The back end that needs no vector instructions.
//!
//! A "vector" is a 64-bit word holding eight bytes, or one wider lane. A mask is the top bit of each byte, or
//! 0 or 1 for a wider lane. Bytes are always loaded little-endian, so row order doesn't depend on the host.

use super::{ByteTest, Class, Lane, Simd};
use bytemuck::{bytes_of, pod_read_unaligned};

const ONES: u64 = u64::from_ne_bytes([1; 8]);
const TOPS: u64 = ONES << 7;

#[derive(Clone, Copy)]
pub struct Portable;

/// The top bit of each zero byte. Unlike the shorter test that borrows between bytes, it is exact.
#[inline(always)]
fn zero_bytes(word: u64) -> u64 {
    !(((word & !TOPS) + !TOPS) | word) & TOPS
}

/// The lowest bit of each byte, gathered into one byte by a multiplication.
#[inline(always)]
fn squeeze(word: u64) -> u64 {
    word.wrapping_mul(0x0102_0408_1020_4080) >> 56
}

#[inline(always)]
fn test_word(word: u64, test: ByteTest) -> u64 {
    squeeze(zero_bytes((word | (ONES * u64::from(test.ignore))) ^ (ONES * u64::from(test.value))) >> 7)
}

/// Overlapping loads cover every length without a loop over bytes.
#[inline(always)]
pub(super) fn test_few(bytes: &[u8], test: ByteTest) -> u64 {
    let size = bytes.len();
    if let Some(&last) = bytes.last_chunk() {
        let mut found = test_word(u64::from_le_bytes(last), test) << (size - 8);
        for (index, &word) in bytes[..size - 1].as_chunks().0.iter().enumerate() {
            found |= test_word(u64::from_le_bytes(word), test) << (8 * index);
        }
        return found;
    }
    test_word(short_word(bytes), test) & !(!0 << size)
}

/// Fewer than eight bytes, little-endian.
#[inline(always)]
fn short_word(bytes: &[u8]) -> u64 {
    let size = bytes.len();
    match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(&first), Some(&last)) => {
            u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (size - 4))
        }
        _ if size == 0 => 0,
        _ => [0, size / 2, size - 1].iter().fold(0, |word, &at| word | u64::from(bytes[at]) << (8 * at)),
    }
}

/// Whether at most 16 bytes hold `byte`.
#[inline(always)]
pub fn has_byte(bytes: &[u8], byte: u8) -> bool {
    let matches = |word: u64| zero_bytes(word ^ (ONES * u64::from(byte)));
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        return matches(u64::from_ne_bytes(first)) | matches(u64::from_ne_bytes(last)) != 0;
    }
    match (bytes.first_chunk::<4>(), bytes.last_chunk(), bytes) {
        (Some(&first), Some(&last), _) => matches(bytemuck::cast([first, last])) != 0,
        (_, _, []) => false,
        _ => (bytes[0] == byte) | (bytes[bytes.len() / 2] == byte) | (bytes[bytes.len() - 1] == byte),
    }
}

impl Simd for Portable {
    type Vector = u64;
    type Mask = u64;

    #[inline(always)]
    fn vectorize_with<A, B, C, D, R>(self, (a, b, c, d): (A, B, C, D), body: impl FnOnce((A, B, C, D)) -> R) -> R {
        #[inline(never)]
        fn compiled<A, B, C, D, R>(a: A, b: B, c: C, d: D, body: impl FnOnce((A, B, C, D)) -> R) -> R {
            body((a, b, c, d))
        }
        compiled(a, b, c, d, body)
    }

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
        let (eight, one) = (vector.to_le_bytes(), T::from_raw(vector));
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
    fn add<T: Lane>(self, a: u64, b: u64) -> u64 {
        // Bytes add without their top bits, so that no carry crosses into the next.
        if T::BYTES == 1 { ((a & !TOPS) + (b & !TOPS)) ^ ((a ^ b) & TOPS) } else { a.wrapping_add(b) }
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
        let mut truths = [[0; 8]; 8];
        if T::BYTES == 1 {
            for (index, eight) in truths.iter_mut().enumerate() {
                *eight = (test(8 * index) >> 7).to_le_bytes();
            }
        } else {
            for (row, truth) in truths.as_flattened_mut().iter_mut().enumerate() {
                *truth = test(row * T::BYTES) as u8;
            }
        }
        truths.iter().rev().fold(0, |word, &eight| word << 8 | squeeze(u64::from_le_bytes(eight)))
    }
}
