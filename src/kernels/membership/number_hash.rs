//! The hash of a number. It is drawn at random for each set, so that no list of keys can be written to collide.

use super::cuckoo::Seeds;
use crate::column::read;
use crate::simd::{Backend, dispatch};
use bytemuck::Pod;
use std::hash::{BuildHasher, Hasher, RandomState};

pub struct NumberHash {
    addends: [u32; 2],
    wide: Seeds,
}

/// A number of 4, 8 or 16 bytes.
pub trait HashedNumber: Pod + PartialEq {
    /// The number at `row` as two halves, which for the widest are those of a first hash.
    fn halves(numbers: &[u8], row: usize, hash: &NumberHash) -> [u32; 2];
}

impl HashedNumber for u32 {
    #[inline(always)]
    fn halves(numbers: &[u8], row: usize, _: &NumberHash) -> [u32; 2] {
        [read(numbers, row), 0]
    }
}

impl HashedNumber for u64 {
    #[inline(always)]
    fn halves(numbers: &[u8], row: usize, _: &NumberHash) -> [u32; 2] {
        low_and_high(numbers, row)
    }
}

impl HashedNumber for u128 {
    #[inline(always)]
    fn halves(numbers: &[u8], row: usize, hash: &NumberHash) -> [u32; 2] {
        let mut hasher = hash.wide.hasher();
        hasher.write_u128(read(numbers, row));
        bytemuck::cast(hasher.finish())
    }
}

/// The halves of a number of 8 bytes. Read apart, they fill vectors of 32-bit lanes, which hold twice the rows.
#[inline(always)]
pub fn low_and_high(numbers: &[u8], row: usize) -> [u32; 2] {
    let [first, second] = [read(numbers, 2 * row), read(numbers, 2 * row + 1)];
    if cfg!(target_endian = "little") { [first, second] } else { [second, first] }
}

impl NumberHash {
    pub fn random() -> Self {
        Self { addends: bytemuck::cast(RandomState::new().hash_one(0)), wide: Seeds::random() }
    }

    /// The high and the low half of the hash of the number at `row`.
    ///
    /// It is a Feistel network of three rounds, each a multiplication and a shift as in MurmurHash3's finaliser.
    /// foldhash would take a product of 128 bits, and AVX2 and NEON have no product wider than 32.
    #[inline(always)]
    pub fn halves<T: HashedNumber>(&self, numbers: &[u8], row: usize) -> [u32; 2] {
        let fold = |product: u32| product ^ product >> 16;
        let [left, right] = T::halves(numbers, row, self);
        let left = left.wrapping_add(self.addends[0]);
        let right = right.wrapping_add(self.addends[1]) ^ fold(left.wrapping_mul(0x85eb_ca6b));
        // A product carries nothing downward, so keys that differ only in their top bits would crowd a Bloom filter.
        let right = fold(right);
        let high = (left ^ fold(right.wrapping_mul(0xc2b2_ae35))).wrapping_mul(0x9e37_79b1);
        [high, right ^ fold(high)]
    }

    #[cfg(test)]
    pub fn of<T: HashedNumber>(&self, numbers: &[u8], row: usize) -> u64 {
        join(self.halves::<T>(numbers, row))
    }

    /// Fills in the halves of the hashes of numbers of 4, 8 or 16 bytes.
    #[inline(never)]
    pub fn of_each(&self, backend: Backend, width: usize, numbers: &[u8], highs: &mut [u32], lows: &mut [u32]) {
        match width {
            4 => dispatch!(backend, |_s| self.fill::<u32>(numbers, highs, lows)),
            8 => dispatch!(backend, |_s| self.fill::<u64>(numbers, highs, lows)),
            _ => self.fill::<u128>(numbers, highs, lows),
        }
    }

    #[inline(always)]
    fn fill<T: HashedNumber>(&self, numbers: &[u8], highs: &mut [u32], lows: &mut [u32]) {
        for ((high, low), number) in highs.iter_mut().zip(lows).zip(numbers.chunks_exact(size_of::<T>())) {
            [*high, *low] = self.halves::<T>(number, 0);
        }
    }
}

#[inline(always)]
pub fn join([high, low]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
pub fn split(hash: u64) -> [u32; 2] {
    [(hash >> 32) as u32, hash as u32]
}

/// A place below `count`, by the high half of a hash.
#[inline(always)]
pub fn place_of(high: u32, count: u32) -> u32 {
    ((u64::from(high) * u64::from(count)) >> 32) as u32
}
