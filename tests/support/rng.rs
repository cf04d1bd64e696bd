//! The one source of every random choice, so that proptest and the fuzzer drive the same generators.

/// Answers choices from a tape of bytes, then from a seeded generator once the tape runs out.
///
/// Proptest shrinks the tape towards zeros and the fuzzer mutates it, so the first option of each
/// choice is the simplest one.
pub struct Rng<'a> {
    tape: &'a [u8],
    state: u64,
    /// The longest column that [`Rng::rows`] asks for.
    pub max_rows: usize,
}

impl<'a> Rng<'a> {
    pub fn new(tape: &'a [u8], seed: u64) -> Self {
        Self { tape, state: seed, max_rows: 13_000 }
    }

    pub fn seeded(seed: u64) -> Rng<'static> {
        Rng::new(&[], seed)
    }

    /// Rng for bulk data, which would otherwise use up the tape.
    pub fn fork(&mut self) -> Rng<'static> {
        let seed = self.splitmix() ^ self.below(256) as u64;
        Rng { max_rows: self.max_rows, ..Rng::seeded(seed) }
    }

    fn splitmix(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.state ^ (self.state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ (z >> 31)
    }

    fn take(&mut self, size: usize) -> u64 {
        if self.tape.len() < size {
            return self.splitmix();
        }
        let (head, rest) = self.tape.split_at(size);
        self.tape = rest;
        head.iter().fold(0, |word, &byte| word << 8 | u64::from(byte))
    }

    pub fn word(&mut self) -> u64 {
        self.take(8)
    }

    pub fn wide(&mut self) -> u128 {
        u128::from(self.word()) << 64 | u128::from(self.word())
    }

    pub fn below(&mut self, bound: usize) -> usize {
        let size = if bound <= 256 { 1 } else { 4 };
        (self.take(size) % bound as u64) as usize
    }

    /// A number from `low` to `high`, both included.
    pub fn between(&mut self, low: usize, high: usize) -> usize {
        low + self.below(high - low + 1)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// A number up to one of `limits`.
    pub fn up_to(&mut self, limits: &[usize]) -> usize {
        let limit = self.pick(limits);
        self.between(0, limit)
    }

    /// `flag` half of the time.
    pub fn flag(&mut self, flag: u32) -> u32 {
        self.pick(&[0, flag])
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.between(0, last));
        }
    }

    /// A column length, often beside the edge of a vector, a word or a 4,096-row block.
    pub fn rows(&mut self) -> usize {
        let rows = match self.below(16) {
            0..=1 => self.below(10),
            2..=5 => self.below(200),
            6..=9 => self.pick(&[16, 32, 64, 128, 192, 256, 512, 1024]) + self.below(3) - 1,
            10..=12 => self.below(1500),
            13 => self.pick(&[2048, 4096, 4096, 4160, 8192, 12_288]) + self.below(3) - 1,
            14 => self.between(4000, 4400),
            _ => self.below(10_000),
        };
        rows % (self.max_rows + 1)
    }

    /// Bits that are all set, dense, sparse, clustered or all clear.
    pub fn bits(&mut self, count: usize) -> Vec<bool> {
        let style = self.below(10);
        let mut bulk = self.fork();
        let mut on = bulk.one_in(2);
        let run = bulk.pick(&[20, 150, 3000]);
        let lone = bulk.below(count.max(1));
        (0..count)
            .map(|row| match style {
                0 => true,
                1 => bulk.one_in(2),
                2 => !bulk.one_in(10),
                3 => bulk.one_in(10),
                4 => bulk.one_in(100),
                5 => row != lone,
                6 => row == lone,
                7 | 8 => {
                    on ^= bulk.one_in(run);
                    on && (style == 7 || bulk.one_in(3))
                }
                _ => false,
            })
            .collect()
    }
}
