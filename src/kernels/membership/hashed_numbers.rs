//! Numbers at a join's scale that are too far apart for a bitmap.
//!
//! The plain method looks each row up in a hash table. Most rows of a join miss, so a filter goes first, which is a
//! seventh of the table's size and is tested by vectors. An approximate set is the filter alone.

use super::bloom::BloomFilter;
use super::keys::{CHUNK_ROWS, CHUNK_WORDS, Keys};
use super::number_hash::NumberHash;
use super::number_table::NumberTable;
use crate::call::{Call, Result};
use crate::column::KeptScratch;
use crate::simd::{Backend, Lanes};

/// Where more than this many rows of a word are members, the filter costs more than it saves. Set by the `joins` cohort.
const MOST_HITS_FILTERED: usize = 56;

pub struct HashedNumbers {
    width: usize,
    hash: NumberHash,
    filter: BloomFilter,
    table: Option<NumberTable>,
}

impl HashedNumbers {
    /// About `distinct` of the keys differ, and `member` is any of them. They have 4 bytes or more.
    pub fn new(cx: &Call, keys: &Keys, distinct: usize, member: &[u8], is_approximate: bool) -> Result<Self> {
        let hash = NumberHash::random();
        let mut filter = BloomFilter::new(cx, distinct)?;
        let mut table = if is_approximate { None } else { Some(NumberTable::new(cx, distinct, member)?) };
        keys.for_each_hashed(cx, &hash, &mut |keys, hashes| {
            filter.insert(hashes);
            table.as_mut().map_or(Ok(()), |table| table.insert(cx, keys, hashes))
        })?;
        Ok(Self { width: keys.ty.width(), hash, filter, table })
    }

    pub fn method(&self) -> &'static str {
        if self.table.is_some() { "Bloom filter, hash table" } else { "Bloom filter" }
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        if self.table.is_some() { 8 } else { 4 }
    }

    /// Sets `hits` to a bit for each of `values`, which are whole words.
    pub fn test(&self, backend: Backend, values: &[u8], hits: &mut [u64]) {
        let mut scratch = KeptScratch::<{ 3 * CHUNK_ROWS / 2 }>::new();
        let mut is_filter_worth_it = true;
        for (hits, values) in hits.chunks_mut(CHUNK_WORDS).zip(values.chunks(CHUNK_ROWS * self.width)) {
            let room: &mut [Lanes] = bytemuck::cast_slice_mut(scratch.first(3 * 32 * hits.len()));
            let (spare, room) = room.split_at_mut(hits.len());
            let (highs, lows) = room.split_at_mut(hits.len());
            self.hash.of_each(backend, self.width, values, highs.as_flattened_mut(), lows.as_flattened_mut());
            if is_filter_worth_it {
                self.filter.test(backend, [highs, lows], spare, hits);
            } else {
                hits.fill(!0);
            }
            if let Some(table) = &self.table {
                table.keep_members(backend, highs, values, hits);
                // One word stands for this chunk, and this chunk for the next.
                is_filter_worth_it = hits[hits.len() - 1].count_ones() as usize <= MOST_HITS_FILTERED;
            }
        }
    }
}
