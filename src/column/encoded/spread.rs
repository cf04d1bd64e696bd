//! Moving values that lie side by side out to their rows, in place.
//!
//! It goes from the last row to the first, so no value is overwritten before it has moved.

use super::encoding::Slots;
use crate::call::Call;
use crate::column::Bits;
use crate::simd::{Simd, dispatch};

/// Up to this many values of a word are quicker to move one by one. The `pages/pair` cases set it.
const MOST_SINGLE_MOVES: u32 = 6;

/// Moves the first `count` of `slots` to the set bits of `places`, which has `rows` bits and that many set. The other
/// rows are left with any bytes.
pub fn spread(cx: &Call, slots: Slots, count: usize, places: &Bits, rows: usize) {
    match slots.width {
        2 => spread_as::<2>(cx, slots.values, count, places, rows),
        4 => spread_as::<4>(cx, slots.values, count, places, rows),
        8 => spread_as::<8>(cx, slots.values, count, places, rows),
        16 => spread_as::<16>(cx, slots.values, count, places, rows),
        _ => spread_as::<1>(cx, slots.values, count, places, rows),
    }
    if !slots.sizes.is_empty() {
        spread_as::<4>(cx, slots.sizes, count, places, rows);
    }
}

fn spread_as<const WIDTH: usize>(cx: &Call, bytes: &mut [u8], count: usize, places: &Bits, rows: usize) {
    let values = bytes.as_chunks_mut::<WIDTH>().0;
    dispatch!(cx.backend, |s| {
        let mut unmoved = count;
        for index in (0..rows.div_ceil(64)).rev() {
            if unmoved == rows.min(64 * index + 64) {
                // Every row from here down has a value, which is in its place already.
                break;
            }
            let word = places.word(index);
            unmoved -= word.count_ones() as usize;
            spread_word(s, values, unmoved, 64 * index, word);
        }
    });
}

/// Moves the values from `from` on to the rows from `first` on that `word` names.
#[inline(always)]
fn spread_word<S: Simd, const WIDTH: usize>(
    s: S,
    values: &mut [[u8; WIDTH]],
    from: usize,
    first: usize,
    mut word: u64,
) {
    let is_dense = word.count_ones() > MOST_SINGLE_MOVES;
    if S::HAS_EXPAND && matches!(WIDTH, 4 | 8) && is_dense && first + 64 <= values.len() {
        let spread = s.expand(values[from..].first_chunk().expect("values only move up"), word);
        values[first..first + 64].copy_from_slice(&spread);
        return;
    }
    let mut end = from + word.count_ones() as usize;
    while let Some(row) = word.checked_ilog2() {
        end -= 1;
        values[first + row as usize] = values[end];
        word ^= 1 << row;
    }
}
