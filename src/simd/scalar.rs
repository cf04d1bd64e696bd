//! Operations on words, and the plain forms of those that only some back ends have instructions for.

use super::lane::{Lanes, lanes};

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

/// The runs of set bits in a word.
#[inline(always)]
pub fn runs(word: u64) -> impl Iterator<Item = std::ops::Range<usize>> {
    Ones(word & !(word << 1)).zip(Ones(word & !(word >> 1))).map(|(first, last)| first..last + 1)
}

/// Puts `value` in an integer register, and so keeps its loop from being vectorised with gather instructions. Those
/// are slower than plain loads on Zen, and on Intel CPUs with the microcode against gather data sampling.
#[inline(always)]
pub fn prevent_vectorization(value: usize) -> usize {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {} */", in(reg) value, options(nomem, nostack, preserves_flags));
    }
    value
}

/// Replaces each position by the four bytes there, little-endian, with zeros for those past the end.
#[inline(always)]
pub fn gather(bytes: &[u8], words: &mut Lanes) {
    #[repr(C, packed)]
    struct Unaligned(u32);

    let Some(last) = bytes.len().checked_sub(4) else { return gather_from_few(bytes, words) };
    let last = u32::try_from(last).unwrap_or(u32::MAX);
    let positions = *words;
    let inside = lanes!(|row| words[row].min(last));
    for (words, inside) in words.as_chunks_mut::<16>().0.iter_mut().zip(inside.as_chunks::<16>().0) {
        for (word, &position) in words.iter_mut().zip(inside) {
            // SAFETY: the position is at most `last`, four before the end, and the type has no alignment. Volatile
            // accesses are the one sure way to keep unrolled loads from becoming a gather instruction.
            unsafe {
                let Unaligned(four) = bytes.as_ptr().add(position as usize).cast::<Unaligned>().read_volatile();
                std::ptr::write_volatile(word, u32::from_le(four));
            }
        }
    }
    if positions.iter().fold(false, |any, &position| any | (position > last)) {
        *words = lanes!(|row| words[row].unbounded_shr(8 * positions[row].saturating_sub(last).min(4)));
    }
}

/// For each index, a number whose top bit is that bit of `table`, or any bit past its end.
#[inline(always)]
pub(super) fn bits_to_signs(table: &[u8], indices: &Lanes) -> Lanes {
    let (whole, rest) = table.as_chunks::<4>();
    // No index reaches further.
    let count = whole.len().min(1 << 27) as u32;
    // The loads and stores are what takes the time, so each moves two positions or two words.
    let mut pairs: [u64; 32] = bytemuck::cast(lanes!(|row| (indices[row] / 32).min(count.saturating_sub(1))));
    if count != 0 {
        for pair in &mut pairs {
            // SAFETY: each position is under `count`. The accesses are volatile for the same reason as in `gather`.
            unsafe {
                let load = |position: u32| u64::from(u32::from_le_bytes(*whole.get_unchecked(position as usize)));
                let two = std::ptr::read_volatile(pair);
                std::ptr::write_volatile(pair, load(two as u32) | load((two >> 32) as u32) << 32);
            }
        }
    }
    let words: &mut Lanes = bytemuck::cast_mut(&mut pairs);
    if !rest.is_empty() {
        let partial = rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        *words = lanes!(|row| std::hint::select_unpredictable(indices[row] / 32 < count, words[row], partial));
    }
    lanes!(|row| words[row] << (31 - indices[row] % 32))
}

#[cold]
fn gather_from_few(bytes: &[u8], words: &mut Lanes) {
    let all = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    *words = lanes!(|row| all >> (8 * words[row].min(3)));
}

#[inline(always)]
pub(super) fn compress<const WIDTH: usize>(from: &[u8], keep: u64, to: &mut [u8]) {
    let from = &from.as_chunks::<WIDTH>().0[..64];
    let to = &mut to.as_chunks_mut::<WIDTH>().0[..64];
    if keep.count_ones() < 62 {
        return Ones(keep).enumerate().for_each(|(slot, row)| to[slot % 64] = from[row]);
    }
    let mut filled = 0;
    for run in runs(keep) {
        to[filled..filled + run.len()].copy_from_slice(&from[run.clone()]);
        filled += run.len();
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

#[inline(always)]
pub(super) fn expand<const WIDTH: usize>(from: &[[u8; WIDTH]; 64], places: u64) -> [[u8; WIDTH]; 64] {
    let mut to = [[0; WIDTH]; 64];
    for (row, value) in Ones(places).zip(from) {
        to[row] = *value;
    }
    to
}

/// Places the bits one by one, or opens the gaps between them, whichever are fewer.
#[inline(always)]
pub(super) fn expand_bits(bits: u64, places: u64) -> u64 {
    if places.count_ones() <= 32 {
        return Ones(places).enumerate().fold(0, |spread, (slot, row)| spread | (bits >> slot & 1) << row);
    }
    // Adding the bits from a gap upward to themselves shifts them by one.
    Ones(!places).fold(bits, |spread, gap| spread.wrapping_add(spread & !0 << gap))
}

/// For each mask, the shuffle that moves its set lanes to the front, where a lane is `parts` slots wide.
#[allow(dead_code, reason = "only back ends that compress by shuffling use it")]
pub(super) const fn shuffles<const MASKS: usize, const SLOTS: usize>(parts: usize) -> [[u8; SLOTS]; MASKS] {
    let mut table = [[0; SLOTS]; MASKS];
    let mut mask = 0;
    while mask < MASKS {
        let mut part = 0;
        let mut slot = 0;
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
