//! Joining runs of bits into words.

/// It hands back the word under way after every run, to be stored whether it is full or not. So no branch depends on
/// its being full.
#[derive(Default)]
pub struct BitPacker {
    pending: u64,
    filled: usize,
}

impl BitPacker {
    /// Appends `count` bits, at most 64, above which `bits` is 0. Gives a word and its index.
    #[inline(always)]
    pub fn push(&mut self, bits: u64, count: usize) -> (usize, u64) {
        let index = self.filled / 64;
        let used = self.filled % 64;
        let word = self.pending | bits << used;
        self.pending = std::hint::select_unpredictable(used + count >= 64, bits >> 1 >> (63 - used), word);
        self.filled += count;
        (index, word)
    }

    /// The word that the next bit would go to, and its index. It must be stored too, if there is room for it.
    #[inline(always)]
    pub fn last(&self) -> (usize, u64) {
        (self.filled / 64, self.pending)
    }
}
