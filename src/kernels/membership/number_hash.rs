//! The hash of a number. It is drawn at random for each set, so that no list of keys can be written to collide.

use super::cuckoo::Seeds;
use crate::column::read;
use crate::simd::{Backend, dispatch};
use bytemuck::Pod;
use std::hash::{BuildHasher, Hasher, RandomState};

/// The golden ratio.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

pub struct NumberHash {
    addend: u64,
    /// Odd.
    multiplier: u64,
    wide: Seeds,
}

pub trait HashedNumber: Pod + PartialEq {
    fn hash(self, with: &NumberHash) -> u64;
}

impl HashedNumber for u64 {
    /// Two rounds in the manner of MurmurHash3's finaliser. foldhash would take a product of 128 bits, which vectors
    /// lack, and one round would leave evenly spaced keys in evenly spaced places.
    #[inline(always)]
    fn hash(self, with: &NumberHash) -> u64 {
        let round = |bits: u64, multiplier| (bits ^ bits >> 32).wrapping_mul(multiplier);
        round(round(self.wrapping_add(with.addend), with.multiplier), MULTIPLIER)
    }
}

impl HashedNumber for u32 {
    #[inline(always)]
    fn hash(self, with: &NumberHash) -> u64 {
        u64::from(self).hash(with)
    }
}

impl HashedNumber for u128 {
    #[inline(always)]
    fn hash(self, with: &NumberHash) -> u64 {
        let mut hasher = with.wide.hasher();
        hasher.write_u128(self);
        hasher.finish().hash(with)
    }
}

impl NumberHash {
    pub fn random() -> Self {
        let state = RandomState::new();
        Self { addend: state.hash_one(0), multiplier: state.hash_one(1) | 1, wide: Seeds::random() }
    }

    /// Fills `hashes` for keys of 4, 8 or 16 bytes.
    #[inline(never)]
    pub fn of_each(&self, backend: Backend, width: usize, keys: &[u8], hashes: &mut [u64]) {
        match width {
            4 => dispatch!(backend, |_s| self.fill::<u32>(keys, hashes)),
            8 => dispatch!(backend, |_s| self.fill::<u64>(keys, hashes)),
            _ => self.fill::<u128>(keys, hashes),
        }
    }

    #[inline(always)]
    fn fill<T: HashedNumber>(&self, keys: &[u8], hashes: &mut [u64]) {
        for (hash, key) in hashes.iter_mut().zip(keys.chunks_exact(size_of::<T>())) {
            *hash = read::<T>(key, 0).hash(self);
        }
    }
}

/// A place below `count`, by the top half of a hash.
#[inline(always)]
pub fn place_of(hash: u64, count: u32) -> usize {
    (((hash >> 32) * u64::from(count)) >> 32) as usize
}
