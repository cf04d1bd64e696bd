//! Operations on words, and the plain forms of those that only some back ends have instructions for.

use super::Lanes;

/// A word with its `count` lowest bits set: all of them from 64 on.
#[inline(always)]
pub fn low_bits(count: usize) -> u64 {
    if count < 64 { !(!0 << count) } else { !0 }
}

/// The positions of a word's set bits, lowest first.
pub struct Ones(pub u64);

impl Iterator for Ones {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let position = std::num::NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(position as usize)
    }
}

#[inline(always)]
pub(super) fn gather(bytes: &[u8], positions: &Lanes) -> Lanes {
    let mut words = [0; 64];
    for (word, &position) in words.iter_mut().zip(positions) {
        let rest = bytes.get(position as usize..).unwrap_or_default();
        *word = rest.first_chunk().map_or_else(|| last_bytes(rest), |&four| u32::from_le_bytes(four));
    }
    words
}

#[cold]
fn last_bytes(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte))
}

#[inline(always)]
pub(super) fn compress<const WIDTH: usize>(from: &[u8], keep: u64, to: &mut [u8]) {
    let (from, to) = (&from.as_chunks::<WIDTH>().0[..64], &mut to.as_chunks_mut::<WIDTH>().0[..64]);
    for (slot, row) in Ones(keep).enumerate() {
        to[slot % 64] = from[row];
    }
}

/// Removes the dropped bits, or collects the kept ones, whichever are fewer.
#[inline(always)]
pub(super) fn compress_bits(bits: u64, keep: u64) -> u64 {
    if keep.count_ones() <= 32 {
        return Ones(keep).enumerate().fold(0, |kept, (slot, row)| kept | (bits >> row & 1) << slot);
    }
    Ones(!keep).enumerate().fold(bits, |kept, (dropped, row)| {
        let below = low_bits(row - dropped);
        kept & below | kept >> 1 & !below
    })
}

/// For each mask, the shuffle that moves its set lanes to the front, where a lane is `parts` slots wide.
#[allow(dead_code, reason = "only back ends that compress by shuffling use it")]
pub(super) const fn shuffles<const MASKS: usize, const SLOTS: usize>(parts: usize) -> [[u8; SLOTS]; MASKS] {
    let mut table = [[0; SLOTS]; MASKS];
    let mut mask = 0;
    while mask < MASKS {
        let (mut part, mut slot) = (0, 0);
        while part < SLOTS {
            if mask >> (part / parts) & 1 == 1 {
                table[mask][slot] = part as u8;
                slot += 1;
            }
            part += 1;
        }
        mask += 1;
    }
    table
}
