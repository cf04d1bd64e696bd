//! Feeds a test on strings with up to 64 checked rows at a time, whatever the layout or selection.

use super::driver::{Block, Job, drive};
use super::picker::{Census, Picker};
use crate::call::{Call, Result};
use crate::column::{Column, Rows};
use crate::simd::{Ones, Simd, dispatch, low_bits, vectorized};

/// Below this many live rows a word, it pays to collect them from many words.
const SPARSE: usize = 8;

/// Answers some words of a block more quickly than their rows can be loaded, and gives those words. It reports no
/// fault, and so must leave any word that has one.
pub type Shortcut<'a> = &'a dyn Fn(&mut Block, Census) -> u64;

/// It is given the rows of each column and those of them that are live, and says which are TRUE.
pub type Test<'t, 'a, const N: usize> = &'t mut dyn FnMut(&[Rows<'a>; N], u64) -> u64;

pub fn evaluate<'a, S: Simd, const N: usize>(
    s: S,
    cx: &Call,
    job: &Job,
    columns: [&Column<'a>; N],
    test: Test<'_, 'a, N>,
) -> Result {
    evaluate_with_shortcut(s, cx, job, columns, &|_, _| 0, test)
}

/// The same for the words that `shortcut` leaves.
pub fn evaluate_with_shortcut<'a, S: Simd, const N: usize>(
    s: S,
    cx: &Call,
    job: &Job,
    columns: [&Column<'a>; N],
    shortcut: Shortcut,
    test: Test<'_, 'a, N>,
) -> Result {
    let mut rows = [const { Rows::new() }; N];
    drive(cx, job, &columns, &mut |block| {
        let census = dispatch!(cx.sparing(), |_s| Census::of(block.live));
        if census.is_below(SPARSE) {
            return vectorized!(s, picked_rows(s, cx, block, columns, census, &mut rows, test));
        }
        match census.busy & !shortcut(block, census) {
            0 => Ok(()),
            words => vectorized!(s, each_word(s, cx, block, columns, words, &mut rows, test)),
        }
    })
}

#[inline(always)]
fn picked_rows<'a, S: Simd, const N: usize>(
    s: S,
    cx: &Call,
    block: &mut Block,
    columns: [&Column<'a>; N],
    census: Census,
    rows: &mut [Rows<'a>; N],
    test: Test<'_, 'a, N>,
) -> Result {
    let mut picker = Picker::new(block.live, census);
    while let Some(picks) = picker.next() {
        for (rows, column) in rows.iter_mut().zip(columns) {
            rows.pick(s, cx, column, block.first, picks)?;
        }
        let found = test(rows, low_bits(picks.len()));
        picker.report(found, block.hits);
    }
    Ok(())
}

#[inline(always)]
fn each_word<'a, S: Simd, const N: usize>(
    s: S,
    cx: &Call,
    block: &mut Block,
    columns: [&Column<'a>; N],
    words: u64,
    rows: &mut [Rows<'a>; N],
    test: Test<'_, 'a, N>,
) -> Result {
    for index in Ones(words) {
        for (rows, column) in rows.iter_mut().zip(columns) {
            rows.load(s, cx, column, block.first + 64 * index, block.live[index])?;
        }
        block.hits[index] = test(rows, block.live[index]);
    }
    Ok(())
}

/// The loop of a [`Shortcut`] that goes by whole words. `answer` is given the first row of each and its live rows.
/// It is no longer asked once it has mostly declined.
#[inline(always)]
pub fn answer_words(block: &mut Block, census: Census, mut answer: impl FnMut(usize, u64) -> Option<u64>) -> u64 {
    let (first, live, hits) = (block.first, &*block.live, &mut *block.hits);
    let (mut answered, mut declined) = (0u64, 0);
    for word in Ones(census.busy & low_bits(block.rows / 64)) {
        match answer(first + 64 * word, live[word]) {
            Some(found) => (hits[word], answered) = (found, answered | 1 << word),
            None if declined > answered.count_ones() + 2 => break,
            None => declined += 1,
        }
    }
    answered
}
