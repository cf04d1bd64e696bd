//! A blocked Bloom filter (Putze, Sanders and Singler, 2007), whose block is one `u32`.
//!
//! A key's hash chooses a block, and four bits in it. So a look-up is one load, and all else runs in vector lanes.

use super::number_hash::{place_of, split};
use super::random_access::{allocate, gather_words};
use crate::call::{Call, Result};
use crate::simd::{Backend, Lanes, Simd, dispatch, lanes, rows_where};

pub struct BloomFilter(Vec<u32>);

impl BloomFilter {
    /// With these, 0.65% of other keys pass. With a tenth fewer, 0.85% would.
    pub const BITS_PER_KEY: usize = 19;
    /// In a smaller filter, chance alone could crowd enough blocks to pass 1%.
    const FEWEST_BLOCKS: usize = 1024;

    /// For up to 2^30 distinct keys.
    pub fn new(cx: &Call, keys: usize) -> Result<Self> {
        allocate(cx, 0, (keys.div_ceil(32) * Self::BITS_PER_KEY).max(Self::FEWEST_BLOCKS)).map(Self)
    }

    pub fn insert(&mut self, hashes: &[u64]) {
        let count = self.0.len() as u32;
        for [high, low] in hashes.iter().copied().map(split) {
            self.0[place_of(high, count) as usize] |= shifts(low).iter().fold(0, |bits, shift| bits | 1 << 31 >> shift);
        }
    }

    /// Sets `passed` to a bit for each hash, given as its two halves. `spare` is as long as they are.
    #[inline(never)]
    pub fn test(&self, backend: Backend, [highs, lows]: [&[Lanes]; 2], spare: &mut [Lanes], passed: &mut [u64]) {
        dispatch!(backend, |s| self.test_words(s, highs, lows, spare, passed));
    }

    #[inline(always)]
    fn test_words<S: Simd>(&self, s: S, highs: &[Lanes], lows: &[Lanes], blocks: &mut [Lanes], passed: &mut [u64]) {
        let count = self.0.len() as u32;
        // Nothing in this loop waits for a load, so the misses overlap.
        for (blocks, highs) in blocks.iter_mut().zip(highs) {
            gather_words(&self.0, &lanes!(|row| place_of(highs[row], count)), blocks);
        }
        for ((passed, blocks), lows) in passed.iter_mut().zip(&*blocks).zip(lows) {
            let signs = lanes!(|row| {
                let [a, b, c, d] = shifts(lows[row]);
                blocks[row] << a & blocks[row] << b & blocks[row] << c & blocks[row] << d
            });
            *passed = rows_where!(s, |signs| s.lt::<i32>(signs, s.splat(0u32)));
        }
    }
}

/// A key's bits in its block, each as the shift that makes it the sign. The high half of its hash chose the block.
#[inline(always)]
fn shifts(low: u32) -> [u32; 4] {
    let mixed = low.wrapping_mul(0x27d4_eb2f);
    [mixed >> 27, mixed >> 22 & 31, mixed >> 17 & 31, mixed >> 12 & 31]
}

#[cfg(test)]
mod tests {
    use super::super::number_hash::NumberHash;
    use super::*;

    #[test]
    fn every_key_passes_and_under_one_in_a_hundred_of_its_neighbours() {
        const KEYS: u64 = 51_200;
        let cx = Call::new(Backend::portable());
        let powers_of_two = (0..48).map(|shift| 1 << shift);
        for step in powers_of_two.chain([1000, (1 << 32) + 1, (1 << 32) - 1, (1 << 47) + (1 << 15)]) {
            let hash = NumberHash::random();
            let hash_of = |key: u64| hash.of::<u64>(&(key * step).to_ne_bytes(), 0);
            let [keys, others] = [0, 1].map(|odd| Vec::from_iter((0..KEYS).map(|key| hash_of(2 * key + odd))));
            let mut filter = BloomFilter::new(&cx, keys.len()).ok().expect("memory");
            filter.insert(&keys);
            let count_in_word = |hashes: &[u64]| {
                let [highs, lows] = [0, 1].map(|half| lanes!(|row| split(hashes[row])[half]));
                let mut passed = [0];
                filter.test(cx.backend, [&[highs], &[lows]], &mut [[0; 64]], &mut passed);
                u64::from(passed[0].count_ones())
            };
            let [keys, others]: [u64; 2] = [keys, others].map(|hashes| hashes.chunks(64).map(count_in_word).sum());
            assert_eq!(keys, KEYS);
            assert!(others < KEYS / 100, "{others} pass with a step of {step}");
        }
    }
}
