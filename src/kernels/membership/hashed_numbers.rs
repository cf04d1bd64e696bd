//! Numbers that are too many to compare and too far apart for a bitmap.
//!
//! The plain method looks each row up in a hash table. Most rows of a join miss, so a filter goes first, which is a
//! seventh of the table's size and is tested by vectors. An approximate set is the filter alone.

use super::bloom::BloomFilter;
use super::keys::{CHUNK_ROWS, CHUNK_WORDS, Keys};
use super::number_hash::NumberHash;
use super::number_table::NumberTable;
use super::sieve::Sieve;
use crate::call::{Call, Result};
use crate::column::{KeptScratch, raw_bits, read};
use crate::simd::{Backend, Lanes, dispatch};

/// For up to this many keys a sieve stays in the first cache, where its cheaper hash repays the more rows that it
/// passes. Set by the `in` cohort.
const MOST_SIEVED: usize = 4096;
/// Where more than this many rows of a word are members, the filter costs more than it saves. Set by the `joins` cohort.
const MOST_HITS_FILTERED: usize = 40;

enum Filter {
    Sieve(Sieve),
    Bloom(BloomFilter),
}

pub struct HashedNumbers {
    width: usize,
    hash: NumberHash,
    filter: Filter,
    table: Option<NumberTable>,
}

impl HashedNumbers {
    /// About `distinct` of the keys differ, and `member` is any of them. They have 4 bytes or more.
    pub fn new(cx: &Call, keys: &Keys, distinct: usize, member: &[u8], is_approximate: bool) -> Result<Self> {
        let width = keys.ty.width();
        let hash = NumberHash::random();
        let mut table = if is_approximate { None } else { Some(NumberTable::new(cx, distinct, member)?) };
        let mut filter = if is_approximate || distinct > MOST_SIEVED {
            Filter::Bloom(BloomFilter::new(cx, distinct)?)
        } else {
            Filter::Sieve(Sieve::new(cx, distinct)?)
        };
        keys.for_each_hashed(cx, &hash, &mut |keys, hashes| {
            match &mut filter {
                Filter::Bloom(bloom) => bloom.insert(hashes),
                // The digest of a narrow number is the same as that of its wide form.
                Filter::Sieve(sieve) => keys.chunks_exact(width).for_each(|key| sieve.insert(digest(raw_bits(key)))),
            }
            table.as_mut().map_or(Ok(()), |table| table.insert(cx, keys, hashes))
        })?;
        Ok(Self { width, hash, filter, table })
    }

    pub fn method(&self) -> &'static str {
        match (&self.filter, &self.table) {
            (_, None) => "Bloom filter",
            (Filter::Sieve(_), _) => "hash table",
            (Filter::Bloom(_), _) => "Bloom filter, hash table",
        }
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        if matches!((&self.filter, &self.table), (Filter::Bloom(_), Some(_))) { 8 } else { 4 }
    }

    /// Sets `hits` to a bit for each of `values`, which are whole words.
    pub fn test(&self, backend: Backend, values: &[u8], hits: &mut [u64]) {
        let mut scratch = KeptScratch::<CHUNK_ROWS>::new();
        let mut is_filter_worth_it = true;
        for (hits, values) in hits.chunks_mut(CHUNK_WORDS).zip(values.chunks(CHUNK_ROWS * self.width)) {
            match &self.filter {
                _ if !is_filter_worth_it => hits.fill(!0),
                Filter::Bloom(bloom) => {
                    let hashes = scratch.first(64 * hits.len());
                    self.hash.of_each(backend, self.width, values, hashes);
                    bloom.test(backend, hashes, hits);
                }
                Filter::Sieve(sieve) => {
                    let indices: &mut [Lanes] = bytemuck::cast_slice_mut(scratch.first(32 * hits.len()));
                    sieve_indices(backend, sieve, self.width, values, indices.as_flattened_mut());
                    sieve.bitmap().test_chunk(backend, indices, hits);
                }
            }
            if let Some(table) = &self.table {
                table.keep_members(backend, &self.hash, values, hits);
                // One word stands for this chunk, and this chunk for the next.
                is_filter_worth_it = hits[hits.len() - 1].count_ones() as usize <= MOST_HITS_FILTERED;
            }
        }
    }
}

fn sieve_indices(backend: Backend, sieve: &Sieve, width: usize, values: &[u8], indices: &mut [u32]) {
    #[inline(always)]
    fn fill<T: bytemuck::Pod + Into<u128>>(sieve: &Sieve, values: &[u8], indices: &mut [u32]) {
        for (index, value) in indices.iter_mut().zip(values.chunks_exact(size_of::<T>())) {
            *index = sieve.index(digest(read::<T>(value, 0).into()));
        }
    }
    match width {
        4 => dispatch!(backend, |_s| fill::<u32>(sieve, values, indices)),
        8 => dispatch!(backend, |_s| fill::<u64>(sieve, values, indices)),
        _ => dispatch!(backend, |_s| fill::<u128>(sieve, values, indices)),
    }
}

#[inline(always)]
fn digest(bits: u128) -> u32 {
    let bits = bits as u64 ^ ((bits >> 64) as u64).rotate_left(7);
    bits as u32 ^ ((bits >> 32) as u32).rotate_left(13)
}
