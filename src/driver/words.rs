//! Masks of a block's rows, held as native words.

use crate::call::Call;
use crate::simd::{Ones, dispatch, low_bits};

/// The rows whose bits are set, ascending.
#[inline(always)]
pub fn rows_of(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| Ones(word).map(move |bit| 64 * index + bit))
}

pub fn first_row(words: &[u64]) -> Option<usize> {
    rows_of(words).next()
}

#[inline(always)]
pub fn any(words: &[u64]) -> bool {
    words.iter().fold(0, |any, word| any | word) != 0
}

pub fn count(cx: &Call, words: &[u64]) -> usize {
    dispatch!(cx.without_downclocking(), |_s| words.iter().map(|word| word.count_ones() as usize).sum())
}

/// Whether all of `rows` rows are set.
#[inline(always)]
pub fn is_full(words: &[u64], rows: usize) -> bool {
    let (whole, tail) = words.split_at(rows / 64);
    whole.iter().fold(!0, |all, word| all & word) == !0 && tail.iter().all(|&word| word == low_bits(rows % 64))
}

/// Replaces each word of `to` by `combine` of it and the same word of `from`.
#[inline(always)]
pub fn combine(to: &mut [u64], from: &[u64], combine: impl Fn(u64, u64) -> u64) {
    for (to, &from) in to.iter_mut().zip(from) {
        *to = combine(*to, from);
    }
}

/// Sets `to` to the `rows` bits of `from` that start at `first`. It has just the words for them.
#[inline(always)]
pub fn extract(from: &[u64], first: usize, rows: usize, to: &mut [u64]) {
    let from = &from[first / 64..];
    let shift = first % 64;
    if shift == 0 {
        to.copy_from_slice(&from[..to.len()]);
    } else {
        for (index, word) in to.iter_mut().enumerate() {
            let next = from.get(index + 1).copied().unwrap_or(0);
            *word = from[index] >> shift | next << (64 - shift);
        }
    }
    if let [whole @ .., last] = to {
        *last &= low_bits(rows - 64 * whole.len());
    }
}

/// Flips in `to`, from bit `first` on, the bits that are set in `from`. They all fit.
#[inline(always)]
pub fn flip(to: &mut [u64], first: usize, from: &[u64]) {
    let to = &mut to[first / 64..];
    let shift = first % 64;
    combine(to, from, |to, from| to ^ from << shift);
    if shift != 0 {
        combine(&mut to[1..], from, |to, from| to ^ from >> (64 - shift));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extract_and_flip_agree_with_single_bits() {
        let mask = [0x0123_4567_89ab_cdef, !0, 0xf0f0_0000_ffff_0001];
        for first in 0..192usize {
            for rows in 1..=192 - first {
                let mut part = vec![0; rows.div_ceil(64)];
                extract(&mask, first, rows, &mut part);
                let inside = |row: &usize| (first..first + rows).contains(row);
                assert!(rows_of(&part).map(|row| first + row).eq(rows_of(&mask).filter(inside)));

                let mut rest = mask;
                flip(&mut rest, first, &part);
                assert!(rows_of(&rest).eq(rows_of(&mask).filter(|row| !inside(row))));
            }
        }
    }
}
