//! Feeds a test on strings with up to 64 checked rows at a time, whatever the layout or selection.

use super::driver::{Block, Job, drive};
use super::picker::{Census, Picker};
use crate::call::{Call, Result};
use crate::column::{Column, Rows, Strings, Text, Values, read};
use crate::simd::{Ones, Simd, low_bits, vectorized};

/// Below this many live rows a word, it pays to collect them from many words.
const SPARSE: usize = 8;

/// Where something first starts in a text, from a position on.
pub type Clue<'a> = &'a dyn Fn(Text, usize) -> Option<usize>;

/// `test` is given the rows of each column and those of them that are live, and says which are TRUE.
pub fn evaluate<'a, S: Simd, const N: usize>(
    s: S,
    cx: &Call,
    job: &Job,
    columns: [&Column<'a>; N],
    test: &mut dyn FnMut(&[Rows<'a>; N], u64) -> u64,
) -> Result {
    evaluate_with_clue(s, cx, job, columns, None, test)
}

/// The same, where every TRUE row of the first column holds what `clue` finds.
pub fn evaluate_with_clue<'a, S: Simd, const N: usize>(
    s: S,
    cx: &Call,
    job: &Job,
    columns: [&Column<'a>; N],
    clue: Option<Clue>,
    test: &mut dyn FnMut(&[Rows<'a>; N], u64) -> u64,
) -> Result {
    let mut rows = [const { Rows::new() }; N];
    drive(cx, job, &columns, &mut |block| vectorized!(s, each_word(s, cx, block, columns, clue, &mut rows, test)))
}

#[inline(always)]
fn each_word<'a, S: Simd, const N: usize>(
    s: S,
    cx: &Call,
    block: &mut Block,
    columns: [&Column<'a>; N],
    clue: Option<Clue>,
    rows: &mut [Rows<'a>; N],
    test: &mut dyn FnMut(&[Rows<'a>; N], u64) -> u64,
) -> Result {
    let census = Census::of(block.live);
    if census.is_below(SPARSE) {
        let mut picker = Picker::new(block.live, census);
        while let Some(picks) = picker.next() {
            for (rows, column) in rows.iter_mut().zip(columns) {
                rows.pick(s, cx, column, block.first, picks)?;
            }
            let found = test(rows, low_bits(picks.len()));
            picker.report(found, block.hits);
        }
        return Ok(());
    }
    let mut busy = census.busy;
    if let (Some(clue), true) = (clue, 2 * census.count > block.rows) {
        busy &= !match (&columns[0].values, &columns[0].codes) {
            (Values::Strings(Strings::Offsets32 { offsets, bytes }), None) => {
                clueless::<i32>(block, offsets, bytes, clue)
            }
            (Values::Strings(Strings::Offsets64 { offsets, bytes }), None) => {
                clueless::<i64>(block, offsets, bytes, clue)
            }
            _ => 0,
        };
    }
    for index in Ones(busy) {
        for (rows, column) in rows.iter_mut().zip(columns) {
            rows.load(s, cx, column, block.first + 64 * index, block.live[index])?;
        }
        block.hits[index] = test(rows, block.live[index]);
    }
    Ok(())
}

/// The words of a block that can't hold a TRUE row, found by searching its bytes as one text. That is quicker than
/// looking at rows only while clues are rare, so it stops when they aren't. Bad offsets leave their word to be seen.
#[inline(always)]
fn clueless<T: bytemuck::Pod + Into<i64> + Ord>(block: &Block, offsets: &[u8], bytes: &[u8], clue: Clue) -> u64 {
    let (width, words) = (size_of::<T>(), block.live.len());
    let offsets = &offsets[block.first * width..][..(block.rows + 1) * width];
    let start_of =
        |word: usize| usize::try_from(read::<T>(offsets, block.rows.min(64 * word)).into()).unwrap_or(usize::MAX);
    let (text, mut clueless, mut next) = (Text { padded: bytes, size: start_of(words) }, 0u64, 0);
    while next < words
        && next <= 2 * clueless.count_ones() as usize + 1
        && start_of(next) <= text.size
        && text.size <= bytes.len()
    {
        let found = clue(text, start_of(next)).unwrap_or(text.size);
        let end = (next..words).find(|&word| start_of(word + 1) > found).unwrap_or(words);
        let passed = &offsets[64 * next * width..(block.rows.min(64 * end) + 1) * width];
        let pairs = passed.chunks_exact(width).zip(passed[width..].chunks_exact(width));
        if pairs.fold(false, |falls, (start, end)| falls | (read::<T>(end, 0) < read::<T>(start, 0))) {
            break;
        }
        (clueless, next) = (clueless | low_bits(end) & !low_bits(next), end + 1);
    }
    clueless
}
