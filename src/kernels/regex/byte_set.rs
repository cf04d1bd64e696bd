//! A set of bytes.

use crate::simd::Ones;
use std::ops::{BitOr, RangeInclusive};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ByteSet([u64; 4]);

impl ByteSet {
    pub const EMPTY: Self = Self([0; 4]);

    pub fn of(bytes: RangeInclusive<u8>) -> Self {
        let mut set = Self::EMPTY;
        bytes.for_each(|byte| set.insert(byte));
        set
    }

    pub fn of_ascii(members: u128) -> Self {
        Self([members as u64, (members >> 64) as u64, 0, 0])
    }

    pub fn insert(&mut self, byte: u8) {
        self.0[usize::from(byte / 64)] |= 1 << (byte % 64);
    }

    pub fn contains(self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 == 1
    }

    pub fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Its least and its greatest byte.
    pub fn bounds(self) -> Option<(u8, u8)> {
        let last_word = self.0.iter().rposition(|&word| word != 0)?;
        Some((self.iter().next()?, (64 * last_word as u32 + self.0[last_word].ilog2()) as u8))
    }

    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..4).flat_map(move |word| Ones(self.0[word]).map(move |bit| (64 * word + bit) as u8))
    }

    /// As [`crate::simd::Simd::in_set`] takes it.
    pub fn table(self) -> [[u8; 16]; 2] {
        let mut table = [[0; 16]; 2];
        for byte in self.iter() {
            table[usize::from(byte / 128)][usize::from(byte % 16)] |= 1 << (byte / 16 % 8);
        }
        table
    }
}

impl BitOr for ByteSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}
