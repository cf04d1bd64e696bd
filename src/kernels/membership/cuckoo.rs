//! A hash table in which a key has two possible slots, so that a look-up is two loads and no branch.
//! General tables branch on each probe, which costs more than the loads when hits are unpredictable.
//!
//! Some seeds leave a key with no slot. Building then starts again with others, a bounded number of times, and
//! whoever asked for the table has a slower method to fall back on.

use crate::call::{Call, Result};
use foldhash::SharedSeed;
use std::hash::{BuildHasher, Hasher, RandomState};

/// An attempt fails at most about one time in five, in the smallest tables.
const ATTEMPTS: usize = 16;
/// A longer chain of evictions is taken to be a cycle.
const MOST_EVICTIONS: usize = 500;

/// Seeds of foldhash. They are random, so that no list of members can be written to collide.
pub struct Seeds {
    own: u64,
    shared: SharedSeed,
}

impl Seeds {
    pub fn random() -> Self {
        let state = RandomState::new();
        Self { own: state.hash_one(0), shared: SharedSeed::from_u64(state.hash_one(1)) }
    }

    /// For keys of several writes, whose multiplications mix the bits enough.
    #[inline(always)]
    pub fn hasher(&self) -> impl Hasher {
        foldhash::fast::FoldHasher::with_seed(self.own, &self.shared)
    }

    /// For one write. A single multiplication would leave evenly spaced numbers in evenly spaced slots.
    #[inline(always)]
    pub fn thorough_hasher(&self) -> impl Hasher {
        foldhash::quality::FoldHasher::with_seed(self.own, &self.shared)
    }
}

pub trait Key: Copy + PartialEq {
    fn hash(self, seeds: &Seeds) -> u64;
}

pub struct Cuckoo<K> {
    /// A power of two of them. Those that no key took hold the first key, which is as good as empty.
    slots: Vec<K>,
    seeds: Seeds,
}

impl<K: Key> Cuckoo<K> {
    /// A table of the `count` keys that `key` gives. `None` if there are none, or if no attempt found them distinct
    /// and gave each a slot.
    pub fn new(cx: &Call, count: usize, key: impl Fn(usize, &Seeds) -> K) -> Result<Option<Self>> {
        if count == 0 {
            return Ok(None);
        }
        // Placing the keys almost always works below half full.
        let size = (2 * count + count / 4 + 2).next_power_of_two();
        for _ in 0..ATTEMPTS {
            let seeds = Seeds::random();
            let vacant = key(0, &seeds);
            let mut table = Self { slots: cx.filled(vacant, size)?, seeds };
            let placed_others = (1..count).all(|index| {
                let key = key(index, &table.seeds);
                key != vacant && !table.contains(key) && table.place(key, vacant)
            });
            // The first key goes last, since until then it marks the free slots.
            if placed_others && table.place(vacant, vacant) && table.contains(vacant) {
                return Ok(Some(table));
            }
        }
        Ok(None)
    }

    /// Evicts keys to their other slot until one finds `vacant`.
    fn place(&mut self, mut key: K, vacant: K) -> bool {
        let mut slot = self.positions(key)[0];
        for _ in 0..MOST_EVICTIONS {
            key = std::mem::replace(&mut self.slots[slot], key);
            if key == vacant {
                return true;
            }
            let [first, second] = self.positions(key);
            slot = if slot == first { second } else { first };
        }
        false
    }

    #[inline(always)]
    pub fn seeds(&self) -> &Seeds {
        &self.seeds
    }

    #[inline(always)]
    fn positions(&self, key: K) -> [usize; 2] {
        let hash = key.hash(&self.seeds);
        let mask = self.slots.len() - 1;
        [hash as usize & mask, hash.rotate_left(32) as usize & mask]
    }

    /// The two slots where a key may be.
    #[inline(always)]
    pub fn slots(&self, key: K) -> [&K; 2] {
        let [first, second] = self.positions(key);
        [&self.slots[first], &self.slots[second]]
    }

    #[inline(always)]
    pub fn contains(&self, key: K) -> bool {
        let [first, second] = self.slots(key);
        (*first == key) | (*second == key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Backend;
    use std::cell::Cell;

    #[test]
    fn evenly_spaced_keys_get_a_table_at_its_fullest() {
        let cx = Call::new(Backend::portable());
        for (count, shift) in [(1, 0), (6, 1), (13, 32), (1819, 0), (1819, 20), (1819, 50)] {
            let key = |index: usize| (2 * index as u64) << shift;
            let table = Cuckoo::new(&cx, count, |index, _| key(index)).ok().flatten().expect("a table");
            assert!((0..count).all(|index| table.contains(key(index)) && !table.contains(key(index) + 1)));
        }
    }

    #[test]
    fn keys_that_always_collide_are_given_up_on() {
        #[derive(Clone, Copy, PartialEq)]
        struct Colliding(usize);
        impl Key for Colliding {
            fn hash(self, _: &Seeds) -> u64 {
                7
            }
        }
        let keys_asked_for = Cell::new(0);
        let table = Cuckoo::new(&Call::new(Backend::portable()), 1000, |index, _| {
            keys_asked_for.set(keys_asked_for.get() + 1);
            Colliding(index)
        });
        assert!(matches!(table, Ok(None)));
        // The first key waits, the next two fill both slots, and the fourth ends the attempt.
        assert_eq!(keys_asked_for.get(), 4 * ATTEMPTS);
    }
}
