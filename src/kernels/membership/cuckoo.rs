//! A hash table in which a key has two possible slots, so that a look-up is two loads and no branch.
//! General tables branch on each probe, which costs more than the loads when hits are unpredictable.

use crate::call::{Call, Result};
use std::hash::{BuildHasher, RandomState};

pub trait Key: Copy + PartialEq {
    fn hash(self, seeds: [u64; 2]) -> u64;
}

impl Key for u64 {
    #[inline(always)]
    fn hash(self, seeds: [u64; 2]) -> u64 {
        mix(self ^ seeds[0], seeds[1])
    }
}

impl Key for u128 {
    #[inline(always)]
    fn hash(self, seeds: [u64; 2]) -> u64 {
        mix(self as u64 ^ seeds[0], (self >> 64) as u64 ^ seeds[1])
    }
}

/// The two halves of a product, folded together.
#[inline(always)]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

/// Random, so that no list of members can be made to collide.
pub fn fresh_seeds() -> [u64; 2] {
    let state = RandomState::new();
    [state.hash_one(0), state.hash_one(1)]
}

pub struct Cuckoo<K> {
    /// A power of two of them. Those that no key took hold the first key, which is as good as empty.
    slots: Vec<K>,
    seeds: [u64; 2],
}

impl<K: Key> Cuckoo<K> {
    /// The keys are distinct, and there is at least one.
    pub fn new(cx: &Call, keys: &[K]) -> Result<Self> {
        // Placing the keys almost always works below half full.
        let mut size = (keys.len() * 9 / 4 + 2).next_power_of_two();
        loop {
            for _ in 0..8 {
                let (mut table, vacant) = (Self { slots: cx.filled(keys[0], size)?, seeds: fresh_seeds() }, keys[0]);
                // The first key goes last, since until then it marks the free slots.
                if keys.iter().rev().all(|&key| table.place(key, vacant)) && table.contains(vacant) {
                    return Ok(table);
                }
            }
            size *= 2;
        }
    }

    /// Evicts keys to their other slot until one finds `vacant`.
    fn place(&mut self, mut key: K, vacant: K) -> bool {
        let mut slot = self.homes(key)[0];
        for _ in 0..500 {
            key = std::mem::replace(&mut self.slots[slot], key);
            if key == vacant {
                return true;
            }
            let [first, second] = self.homes(key);
            slot = if slot == first { second } else { first };
        }
        false
    }

    #[inline(always)]
    fn homes(&self, key: K) -> [usize; 2] {
        let (hash, mask) = (key.hash(self.seeds), self.slots.len() - 1);
        [hash as usize & mask, hash.rotate_left(32) as usize & mask]
    }

    /// The two slots where a key may be.
    #[inline(always)]
    pub fn slots(&self, key: K) -> [&K; 2] {
        let [first, second] = self.homes(key);
        [&self.slots[first], &self.slots[second]]
    }

    #[inline(always)]
    pub fn contains(&self, key: K) -> bool {
        let [first, second] = self.slots(key);
        (*first == key) | (*second == key)
    }
}
