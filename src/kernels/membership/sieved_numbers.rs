//! A short list of numbers that are too far apart for a bitmap: a sieve, and then a cuckoo table.
//!
//! Both stay in the cache, where the fewest instructions win. The sieve's hash is cheaper than a Bloom filter's, and the
//! smallest sieves lie in registers.

use super::cuckoo::{Cuckoo, Key, Seeds};
use super::keys::{CHUNK_ROWS, CHUNK_WORDS, Keys};
use super::sieve::Sieve;
use crate::call::{Call, Result};
use crate::column::{KeptScratch, raw_bits, read};
use crate::simd::{Backend, Lanes, Ones, dispatch};
use bytemuck::Pod;
use std::hash::Hasher;

pub struct SievedNumbers {
    width: usize,
    sieve: Sieve,
    table: Table,
}

enum Table {
    Narrow(Cuckoo<u64>),
    Wide(Cuckoo<u128>),
}

impl SievedNumbers {
    /// The keys are distinct, and have 4 bytes or more. `None` as for [`Cuckoo::new`].
    pub fn new(cx: &Call, keys: &Keys, count: usize) -> Result<Option<Self>> {
        let width = keys.ty.width();
        let mut sieve = Sieve::new(cx, count)?;
        let mut members = Vec::new();
        keys.for_each_chunk(cx, &mut |chunk| {
            chunk.chunks_exact(width).try_for_each(|key| {
                sieve.insert(digest(key));
                cx.push(&mut members, raw_bits(key))
            })
        })?;
        let table = if width == 16 {
            Cuckoo::new(cx, members.len(), |index, _| members[index])?.map(Table::Wide)
        } else {
            Cuckoo::new(cx, members.len(), |index, _| members[index] as u64)?.map(Table::Narrow)
        };
        Ok(table.map(|table| Self { width, sieve, table }))
    }

    /// Sets `hits` to a bit for each of `values`, which are whole words.
    pub fn test(&self, backend: Backend, values: &[u8], hits: &mut [u64]) {
        match &self.table {
            Table::Narrow(table) if self.width == 4 => self.test_as::<u32, _>(backend, table, values, hits),
            Table::Narrow(table) => self.test_as::<u64, _>(backend, table, values, hits),
            Table::Wide(table) => self.test_as::<u128, _>(backend, table, values, hits),
        }
    }

    fn test_as<T: Pod + Into<K>, K: Key>(&self, backend: Backend, table: &Cuckoo<K>, values: &[u8], hits: &mut [u64]) {
        let mut scratch = KeptScratch::<CHUNK_ROWS>::new();
        for (hits, values) in hits.chunks_mut(CHUNK_WORDS).zip(values.chunks(CHUNK_ROWS * size_of::<T>())) {
            let room: &mut [Lanes] = bytemuck::cast_slice_mut(scratch.first(64 * hits.len()));
            let (indices, spare) = room.split_at_mut(hits.len());
            dispatch!(backend, |_s| fill_indices::<T>(&self.sieve, values, indices.as_flattened_mut()));
            self.sieve.bitmap().test_chunk(backend, indices, spare, hits);
            dispatch!(backend, |_s| keep_members::<T, K>(table, values, hits));
        }
    }
}

#[inline(always)]
fn fill_indices<T>(sieve: &Sieve, values: &[u8], indices: &mut [u32]) {
    for (index, value) in indices.iter_mut().zip(values.chunks_exact(size_of::<T>())) {
        *index = sieve.index(digest(value));
    }
}

/// Clears those of `rows`, a bit for each of `values`, that are no members.
#[inline(always)]
fn keep_members<T: Pod + Into<K>, K: Key>(table: &Cuckoo<K>, values: &[u8], rows: &mut [u64]) {
    for (rows, values) in rows.iter_mut().zip(values.chunks_exact(64 * size_of::<T>())) {
        let mut members = 0;
        for row in Ones(*rows) {
            members |= u64::from(table.contains(read::<T>(values, row).into())) << row;
        }
        *rows = members;
    }
}

/// Folds a number to 32 bits.
#[inline(always)]
fn digest(number: &[u8]) -> u32 {
    (0..number.len() / 4).fold(0, |digest: u32, part| digest.rotate_left(13) ^ read::<u32>(number, part))
}

impl Key for u128 {
    #[inline(always)]
    fn hash(self, seeds: &Seeds) -> u64 {
        let mut hasher = seeds.thorough_hasher();
        hasher.write_u128(self);
        hasher.finish()
    }
}

impl Key for u64 {
    #[inline(always)]
    fn hash(self, seeds: &Seeds) -> u64 {
        u128::from(self).hash(seeds)
    }
}
