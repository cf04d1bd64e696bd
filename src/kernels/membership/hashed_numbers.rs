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
use crate::column::{KeptScratch, read};
use crate::simd::{Backend, Lanes, dispatch};

/// For up to this many keys a sieve's cheaper hash repays the more rows that it passes, and the smallest lie in
/// registers. Set by the `in` cohort.
const MOST_SIEVED: usize = 1024;
/// Where more than this many rows of a word are members, the filter costs more than it saves. Set by the `joins` cohort.
const MOST_HITS_FILTERED: usize = 56;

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
                Filter::Sieve(sieve) => keys.chunks_exact(width).for_each(|key| sieve.insert(digest(key))),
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
        let mut scratch = KeptScratch::<{ 3 * CHUNK_ROWS / 2 }>::new();
        let mut is_filter_worth_it = true;
        for (hits, values) in hits.chunks_mut(CHUNK_WORDS).zip(values.chunks(CHUNK_ROWS * self.width)) {
            let room: &mut [Lanes] = bytemuck::cast_slice_mut(scratch.first(3 * 32 * hits.len()));
            let (spare, room) = room.split_at_mut(hits.len());
            let (highs, lows) = room.split_at_mut(hits.len());
            if let (Filter::Sieve(sieve), Some(table), true) = (&self.filter, &self.table, is_filter_worth_it) {
                let indices = highs;
                sieve_indices(backend, sieve, self.width, values, indices.as_flattened_mut());
                sieve.bitmap().test_chunk(backend, indices, spare, hits);
                table.keep_members(backend, &self.hash, values, hits);
            } else {
                self.hash.of_each(backend, self.width, values, highs.as_flattened_mut(), lows.as_flattened_mut());
                match &self.filter {
                    Filter::Bloom(bloom) if is_filter_worth_it => bloom.test(backend, [highs, lows], spare, hits),
                    _ => hits.fill(!0),
                }
                let Some(table) = &self.table else { continue };
                table.confirm_members(backend, highs, values, hits);
            }
            // One word stands for this chunk, and this chunk for the next.
            is_filter_worth_it = hits[hits.len() - 1].count_ones() as usize <= MOST_HITS_FILTERED;
        }
    }
}

fn sieve_indices(backend: Backend, sieve: &Sieve, width: usize, values: &[u8], indices: &mut [u32]) {
    #[inline(always)]
    fn fill<const WIDTH: usize>(sieve: &Sieve, values: &[u8], indices: &mut [u32]) {
        for (index, value) in indices.iter_mut().zip(values.as_chunks::<WIDTH>().0) {
            *index = sieve.index(digest(value));
        }
    }
    match width {
        4 => dispatch!(backend, |_s| fill::<4>(sieve, values, indices)),
        8 => dispatch!(backend, |_s| fill::<8>(sieve, values, indices)),
        _ => dispatch!(backend, |_s| fill::<16>(sieve, values, indices)),
    }
}

/// Folds a number to 32 bits.
#[inline(always)]
fn digest(number: &[u8]) -> u32 {
    (0..number.len() / 4).fold(0, |digest: u32, part| digest.rotate_left(13) ^ read::<u32>(number, part))
}
