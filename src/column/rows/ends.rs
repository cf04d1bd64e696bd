//! Four bytes from the start or the end of each row, which let vectors rule most rows out.

use super::{Rows, STARTS};
use crate::simd::{Lanes, Ones, gather, lanes};

/// Below this many rows, visiting each is cheaper than collecting bytes from all 64. Set by the `affix` cohort.
const WORTH_GATHERING: u32 = 24;

impl Rows<'_> {
    /// The first four bytes of each of `rows`, little-endian and garbage past a row's end, in `room` if they must be
    /// collected. `None` where that would cost more than it saves.
    #[inline(always)]
    pub fn heads<'r>(&'r self, rows: u64, room: &'r mut Option<Lanes>) -> Option<&'r Lanes> {
        if let Some((_, [heads, ..])) = self.inline_bytes() {
            return Some(heads);
        }
        if rows & !self.shared_rows != 0 || rows.count_ones() < WORTH_GATHERING {
            return None;
        }
        let heads = room.insert(self.quarters[STARTS]);
        gather(self.shared, heads);
        Some(heads)
    }

    /// Likewise the four bytes that start `back` before the end of each row, or at its start if it is shorter.
    #[inline(always)]
    pub fn tails<'r>(&self, rows: u64, back: u32, room: &'r mut Option<Lanes>) -> Option<&'r Lanes> {
        let shared = self.shared(rows);
        let inline = self.inline(rows);
        let most = if shared.rows.count_ones() > inline.rows.count_ones() { shared } else { inline };
        if most.rows.count_ones() < WORTH_GATHERING {
            return None;
        }
        let skip = |row: usize| self.sizes()[row].saturating_sub(back);
        if let Some((_, [first, second, third])) = self.inline_bytes().filter(|_| inline.rows == rows) {
            // The bytes are in the quarters already, and need only shifting.
            return Some(room.insert(lanes!(|row| {
                let skipped_bits = skip(row) << 3;
                let part = |first_bit: u32, bytes: u32| {
                    bytes.unbounded_shr(skipped_bits.wrapping_sub(first_bit))
                        | bytes.unbounded_shl(first_bit.wrapping_sub(skipped_bits))
                };
                part(0, first[row]) | part(32, second[row]) | part(64, third[row])
            })));
        }
        let tails = room.insert(lanes!(|row| most.starts[row].wrapping_add(skip(row))));
        gather(most.bytes, tails);
        for row in Ones(rows & !most.rows) {
            let text = self.text(row);
            let bytes = &text.padded[text.size.saturating_sub(back as usize)..];
            let few = || bytes.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte));
            tails[row] = bytes.first_chunk().map_or_else(few, |&four| u32::from_le_bytes(four));
        }
        Some(tails)
    }
}
