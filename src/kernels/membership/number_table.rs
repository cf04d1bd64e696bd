//! A hash table of numbers of 4, 8 or 16 bytes, which holds each in its own width.

use super::buckets::{Buckets, KEYS_AHEAD};
use super::keys::CHUNK_ROWS;
use super::number_hash::{HashedNumber, join};
use crate::call::{Call, Result};
use crate::column::read;
use crate::simd::{Backend, Lanes, Ones, Simd, dispatch};
use arrayvec::ArrayVec;

pub struct NumberTable {
    buckets: Buckets,
    width: usize,
    /// What a free slot holds, in its first bytes. It is a member, so to find it there is right.
    free: [u8; 16],
}

/// A row that passed the filter.
struct Candidate<T> {
    value: T,
    bucket: u32,
    row: u32,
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

    /// Clears those of `rows`, a bit for each of at most one chunk of `values`, that are no members. It expects few of
    /// those. `highs` are the high halves of the values' hashes.
    pub fn keep_members(&self, backend: Backend, highs: &[Lanes], values: &[u8], rows: &mut [u64]) {
        with_width!(self, |T| dispatch!(backend, |s| self.look_up::<_, T>(s, highs, values, rows)));
    }

    #[inline(always)]
    fn insert_each<S: Simd, T: HashedNumber>(&mut self, s: S, cx: &Call, keys: &[u8], hashes: &[u64]) -> Result {
        let free = read::<T>(&self.free, 0);
        hashes.iter().take(KEYS_AHEAD).for_each(|&hash| self.buckets.prefetch(s, self.buckets.home(hash)));
        for (index, &hash) in hashes.iter().enumerate() {
            if let Some(&ahead) = hashes.get(index + KEYS_AHEAD) {
                self.buckets.prefetch(s, self.buckets.home(ahead));
            }
            let key = read::<T>(keys, index);
            let (bucket, is_member) = self.search(key, self.buckets.home(hash));
            if !is_member {
                self.buckets.take(cx, bucket, free, key)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn look_up<S: Simd, T: HashedNumber>(&self, s: S, highs: &[Lanes], values: &[u8], rows: &mut [u64]) {
        let mut candidates = ArrayVec::<Candidate<T>, CHUNK_ROWS>::new();
        let words = rows.iter().zip(highs).zip(values.chunks_exact(64 * size_of::<T>()));
        for (first, ((&rows, highs), values)) in (0..).step_by(64).zip(words) {
            for row in Ones(rows) {
                let bucket = self.buckets.home(join([highs[row], 0])) as u32;
                candidates.push(Candidate { value: read(values, row), bucket, row: first + row as u32 });
            }
        }
        let mut ahead = candidates.iter();
        ahead.by_ref().take(KEYS_AHEAD).for_each(|first| self.buckets.prefetch(s, first.bucket as usize));
        for &Candidate { value, bucket, row } in &candidates {
            if let Some(ahead) = ahead.next() {
                self.buckets.prefetch(s, ahead.bucket as usize);
            }
            if !self.search(value, bucket as usize).1 {
                rows[row as usize / 64] &= !(1 << (row % 64));
            }
        }
    }

    /// The first bucket from this one on that has the key or a free slot, and whether it has the key.
    #[inline(always)]
    fn search<T: HashedNumber>(&self, key: T, mut bucket: usize) -> (usize, bool) {
        let free = read::<T>(&self.free, 0);
        loop {
            let slots = self.buckets.slots::<T>(bucket);
            let is_member = slots.iter().fold(false, |any, &slot| any | (slot == key));
            if is_member || slots.last() == Some(&free) {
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
        assert!((0..200u64).all(|key| table.search(key, table.buckets.home(u64::MAX)).1 == keys.contains(&key)));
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
