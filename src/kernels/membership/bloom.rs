//! A blocked Bloom filter (Putze, Sanders and Singler, 2007), whose block is one `u32`.
//!
//! A key's hash chooses a block, and four bits in it. So a look-up is one load, and all else runs in vector lanes.

use super::keys::CHUNK_WORDS;
use super::number_hash::place_of;
use crate::call::{Call, Result};
use crate::column::Scratch;
use crate::simd::{Backend, Lanes, Simd, dispatch, gather, lanes, rows_where};

/// Each block is little-endian.
pub struct BloomFilter(Vec<u32>);

impl BloomFilter {
    /// With these, 0.65% of other keys pass. With a tenth fewer, 0.85% would.
    pub const BITS_PER_KEY: usize = 19;
    /// In a smaller filter, chance alone could crowd enough blocks to pass 1%.
    const FEWEST_BLOCKS: usize = 1024;

    /// For up to 2^30 distinct keys, so that 32 bits hold the position of any byte.
    pub fn new(cx: &Call, keys: usize) -> Result<Self> {
        Ok(Self(cx.filled(0, (keys.div_ceil(32) * Self::BITS_PER_KEY).max(Self::FEWEST_BLOCKS))?))
    }

    pub fn insert(&mut self, hashes: &[u64]) {
        let count = self.0.len() as u32;
        for &hash in hashes {
            let bits = shifts(hash).into_iter().fold(0u32, |bits, shift| bits | 1 << 31 >> shift);
            self.0[place_of(hash, count)] |= bits.to_le();
        }
    }

    /// Sets `passed` to a bit for each of `hashes`, which are whole words of at most one chunk.
    #[inline(never)]
    pub fn test(&self, backend: Backend, hashes: &[u64], passed: &mut [u64]) {
        let hashes = hashes.as_chunks::<64>().0;
        let mut scratch = Scratch::<{ 32 * CHUNK_WORDS }>::new();
        let blocks: &mut [Lanes] = bytemuck::cast_slice_mut(scratch.filled(32 * hashes.len(), 0));
        dispatch!(backend, |s| self.test_words(s, hashes, blocks, passed));
    }

    #[inline(always)]
    fn test_words<S: Simd>(&self, s: S, hashes: &[[u64; 64]], blocks: &mut [Lanes], passed: &mut [u64]) {
        let count = self.0.len() as u32;
        // Nothing in this loop waits for a load, so the misses overlap.
        for (blocks, hashes) in blocks.iter_mut().zip(hashes) {
            *blocks = lanes!(|row| 4 * place_of(hashes[row], count) as u32);
            gather(bytemuck::cast_slice(&self.0), blocks);
        }
        for ((passed, blocks), hashes) in passed.iter_mut().zip(blocks).zip(hashes) {
            let signs = lanes!(|row| {
                let [a, b, c, d] = shifts(hashes[row]);
                blocks[row] << a & blocks[row] << b & blocks[row] << c & blocks[row] << d
            });
            *passed = rows_where!(s, |signs| s.lt::<i32>(signs, s.splat(0u32)));
        }
    }
}

/// A key's bits in its block, each as the shift that makes it the sign.
#[inline(always)]
fn shifts(hash: u64) -> [u32; 4] {
    // The top half chose the block, so the keys of one block differ only below it.
    let mixed = (hash as u32).wrapping_mul(0x85eb_ca6b);
    [mixed >> 27, mixed >> 22 & 31, mixed >> 17 & 31, mixed >> 12 & 31]
}

#[cfg(test)]
mod tests {
    use super::super::keys::CHUNK_ROWS;
    use super::super::number_hash::{HashedNumber, NumberHash};
    use super::*;

    #[test]
    fn every_key_passes_and_under_one_in_a_hundred_of_its_neighbours() {
        const KEYS: u64 = 100 * CHUNK_ROWS as u64;
        let cx = Call::new(Backend::portable());
        for step in [1, 1000, 1 << 16, 1 << 32, (1 << 32) + 1, 1 << 47, (1 << 47) + (1 << 15)] {
            let hash = NumberHash::random();
            let [keys, others] =
                [0, 1].map(|odd| Vec::from_iter((0..KEYS).map(|key| ((2 * key + odd) * step).hash(&hash))));
            let mut filter = BloomFilter::new(&cx, keys.len()).ok().expect("memory");
            filter.insert(&keys);
            let count_passed = |hashes: &[u64]| {
                let mut passed = [0; CHUNK_WORDS];
                hashes.chunks(CHUNK_ROWS).fold(0, |count, hashes| {
                    filter.test(cx.backend, hashes, &mut passed);
                    count + passed.iter().map(|word| u64::from(word.count_ones())).sum::<u64>()
                })
            };
            assert_eq!(count_passed(&keys), KEYS);
            assert!(count_passed(&others) < KEYS / 100, "{} pass with a step of {step}", count_passed(&others));
        }
    }
}
