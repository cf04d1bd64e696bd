//! How many distinct keys there are, by HyperLogLog (Flajolet and others, 2007).
//!
//! A join's build side may repeat each key a thousand times. A table or a Bloom filter that was sized by its rows would
//! then leave the cache for nothing.

/// The estimate has a standard error of 1.04 over the root of this, or 1.6%.
const REGISTERS: usize = 4096;
/// Three standard errors.
const MARGIN: f64 = 1.05;

/// The top bits of a hash choose a register, which keeps the longest run of zeros that it has seen below them.
pub struct DistinctCounter([u8; REGISTERS]);

impl DistinctCounter {
    pub fn new() -> Self {
        Self([0; REGISTERS])
    }

    pub fn add(&mut self, hashes: &[u64]) {
        const INDEX_BITS: u32 = REGISTERS.ilog2();
        for &hash in hashes {
            let register = &mut self.0[(hash >> (64 - INDEX_BITS)) as usize];
            *register = (*register).max((hash << INDEX_BITS | 1 << (INDEX_BITS - 1)).leading_zeros() as u8 + 1);
        }
    }

    /// Seldom less than the true number, and then only just. It is never under about 3,000: the usual correction for
    /// small numbers is left out, since a table of that size costs little.
    pub fn generous_estimate(&self) -> usize {
        const BIAS: f64 = 0.7213;
        let sum: f64 = self.0.iter().map(|&run| 1.0 / (1u64 << run) as f64).sum();
        (MARGIN * BIAS * (REGISTERS * REGISTERS) as f64 / sum) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::super::number_hash::NumberHash;
    use super::*;

    #[test]
    fn repeats_are_not_counted() {
        for (distinct, step) in [(20_000, 1), (20_000, 1 << 16), (20_000, 1 << 32), (20_000, 1 << 48), (100_000, 1000)]
        {
            let hash = NumberHash::random();
            let hashes: Vec<_> =
                (0..distinct as u64).map(|key| hash.of::<u64>(&(key * step).to_ne_bytes(), 0)).collect();
            let mut counter = DistinctCounter::new();
            (0..3).for_each(|_| counter.add(&hashes));
            let estimate = counter.generous_estimate();
            assert!((distinct * 9 / 10..distinct * 12 / 10).contains(&estimate), "{estimate} for {distinct}");
        }
    }
}
