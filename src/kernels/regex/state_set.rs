//! A set of NFA states: a bit for each, and above those a bit for each word that has any.
//!
//! With the second level, a step of a large NFA costs only as much as the states that it is in.

use crate::simd::Ones;

pub struct StateSet<'a> {
    words: &'a mut [u64],
    occupied: &'a mut [u64],
}

impl<'a> StateSet<'a> {
    /// The memory for so many words of states.
    pub const fn room(words: usize) -> usize {
        words + words.div_ceil(64)
    }

    /// `room` is zeros, or was another set's.
    #[inline(always)]
    pub fn new(room: &'a mut [u64], words: usize) -> Self {
        let (words, occupied) = room.split_at_mut(words);
        Self { words, occupied }
    }

    #[inline(always)]
    pub fn word(&self, index: usize) -> u64 {
        self.words[index]
    }

    #[inline(always)]
    pub fn set_word(&mut self, index: usize, bits: u64) {
        self.words[index] = bits;
        let occupied = &mut self.occupied[index / 64];
        *occupied = *occupied & !(1 << (index % 64)) | u64::from(bits != 0) << (index % 64);
    }

    #[inline(always)]
    pub fn contains(&self, state: usize) -> bool {
        self.words[state / 64] >> (state % 64) & 1 == 1
    }

    /// Says whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, state: usize) -> bool {
        let is_new = !self.contains(state);
        self.words[state / 64] |= 1 << (state % 64);
        self.occupied[state / 64 / 64] |= 1 << (state / 64 % 64);
        is_new
    }

    /// The first word from `index` on that has a state.
    #[inline(always)]
    pub fn next_word(&self, index: usize) -> Option<usize> {
        let mut group = index / 64;
        let mut occupied = self.occupied.get(group)? & !0 << (index % 64);
        while occupied == 0 {
            group += 1;
            occupied = *self.occupied.get(group)?;
        }
        Some(64 * group + occupied.trailing_zeros() as usize)
    }

    /// Replaces each word that has a state, last first, by what `step` gives for it. That also says whether the first
    /// state of the next word is to be added.
    #[inline(always)]
    pub fn step_words(&mut self, step: impl Fn(usize, u64) -> (u64, bool)) {
        for group in (0..self.occupied.len()).rev() {
            let mut waiting = self.occupied[group];
            while let Some(last) = waiting.checked_ilog2() {
                waiting ^= 1 << last;
                let index = 64 * group + last as usize;
                let (bits, carries) = step(index, self.words[index]);
                self.set_word(index, bits);
                if carries {
                    self.insert(64 * (index + 1));
                }
            }
        }
    }

    pub fn clear(&mut self) {
        self.step_words(|_, _| (0, false));
    }

    /// The index and the bits of each word that has a state.
    pub fn iter(&self) -> impl Iterator<Item = (usize, u64)> {
        let groups = self.occupied.iter().enumerate();
        groups.flat_map(|(group, &bits)| Ones(bits).map(move |bit| 64 * group + bit)).map(|at| (at, self.words[at]))
    }
}
