//! A hash table of numbers of 4, 8 or 16 bytes, which holds each in its own width.

use super::buckets::{Buckets, KEYS_AHEAD};
use super::number_hash::{HashedNumber, NumberHash};
use crate::call::{Call, Result};
use crate::column::read;
use crate::simd::{Backend, Ones, Simd, dispatch};

/// A smaller table stays in the second cache, and gains nothing by prefetching. Set by the `joins` cohort.
const CACHED_BYTES: usize = 256 << 10;
/// The buckets of this many words of rows are on their way while one word is looked up.
const WORDS_AHEAD: usize = 3;

pub struct NumberTable {
    buckets: Buckets,
    width: usize,
    /// What a free slot holds, in its first bytes. It is a member, so to find it there is right.
    free: [u8; 16],
}

/// Runs `body` with `T` as the unsigned integer of the table's width.
macro_rules! with_width {
    ($table:expr, |$T:ident| $body:expr) => {
        match $table.width {
            4 => with_width!($T = u32, $body),
            8 => with_width!($T = u64, $body),
            _ => with_width!($T = u128, $body),
        }
    };
    ($T:ident = $type:ty, $body:expr) => {{
        type $T = $type;
        $body
    }};
}

impl NumberTable {
    /// With room for about `keys` distinct keys, and holding one, `first`.
    pub fn new(cx: &Call, keys: usize, first: &[u8]) -> Result<Self> {
        let mut free = [0; 16];
        free[..first.len()].copy_from_slice(first);
        Ok(Self { buckets: Buckets::new(cx, keys, first)?, width: first.len(), free })
    }

    /// Adds those of `keys` that it lacks.
    pub fn insert(&mut self, cx: &Call, keys: &[u8], hashes: &[u64]) -> Result {
        with_width!(self, |T| dispatch!(cx.backend, |s| self.insert_each::<_, T>(s, cx, keys, hashes)))
    }

    /// Clears those of `rows`, a bit for each of `values`, that are no members.
    pub fn keep_members(&self, backend: Backend, hash: &NumberHash, values: &[u8], rows: &mut [u64]) {
        with_width!(self, |T| dispatch!(backend, |s| self.look_up::<_, T>(s, hash, values, rows)));
    }

    #[inline(always)]
    fn insert_each<S: Simd, T: HashedNumber>(&mut self, s: S, cx: &Call, keys: &[u8], hashes: &[u64]) -> Result {
        let free = read::<T>(&self.free, 0);
        hashes.iter().take(KEYS_AHEAD).for_each(|&hash| self.buckets.prefetch(s, hash));
        for (index, &hash) in hashes.iter().enumerate() {
            if let Some(&ahead) = hashes.get(index + KEYS_AHEAD) {
                self.buckets.prefetch(s, ahead);
            }
            let key = read::<T>(keys, index);
            let (bucket, is_member) = self.search(key, hash);
            if !is_member {
                self.buckets.take(cx, bucket, free, key)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn look_up<S: Simd, T: HashedNumber>(&self, s: S, hash: &NumberHash, values: &[u8], rows: &mut [u64]) {
        let word_of = |index: usize| &values[index * 64 * size_of::<T>()..][..64 * size_of::<T>()];
        let mut prefetched = if self.buckets.size() <= CACHED_BYTES { rows.len() } else { 0 };
        for index in 0..rows.len() {
            while prefetched < rows.len().min(index + WORDS_AHEAD) {
                let values = word_of(prefetched);
                for row in Ones(rows[prefetched]) {
                    self.buckets.prefetch(s, read::<T>(values, row).hash(hash));
                }
                prefetched += 1;
            }
            let values = word_of(index);
            let mut members = 0;
            for row in Ones(rows[index]) {
                let value = read::<T>(values, row);
                members |= u64::from(self.search(value, value.hash(hash)).1) << row;
            }
            rows[index] = members;
        }
    }

    /// The first bucket that has the key or a free slot, and whether it has the key.
    #[inline(always)]
    fn search<T: HashedNumber>(&self, key: T, hash: u64) -> (usize, bool) {
        let free = read::<T>(&self.free, 0);
        let mut bucket = self.buckets.home(hash);
        loop {
            let slots = self.buckets.slots::<T>(bucket);
            let is_member = slots.iter().fold(false, |any, &slot| any | (slot == key));
            // One branch on both is seldom taken, where a branch on each would be mispredicted.
            let last = std::hint::select_unpredictable(is_member, free, slots[slots.len() - 1]);
            if last == free {
                return (bucket, is_member);
            }
            bucket = self.buckets.after(bucket);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_share_the_last_bucket_run_on_into_the_first() {
        let cx = Call::new(Backend::portable());
        let keys: Vec<u64> = (100..130).chain(100..130).collect();
        let mut table = NumberTable::new(&cx, 30, &keys[7].to_ne_bytes()).ok().expect("memory");
        assert!(table.insert(&cx, bytemuck::cast_slice(&keys), &[u64::MAX; 60]).is_ok());
        assert!((0..200u64).all(|key| table.search(key, u64::MAX).1 == keys.contains(&key)));
    }

    #[test]
    fn a_table_refuses_the_key_that_would_fill_it() {
        let cx = Call::new(Backend::portable());
        let keys: Vec<u64> = (0..20).collect();
        let mut table = NumberTable::new(&cx, 1, &keys[0].to_ne_bytes()).ok().expect("memory");
        assert!(table.insert(&cx, bytemuck::cast_slice(&keys), &[0; 20]).is_err());
        assert!(!table.search(99u64, 0).1);
    }
}
