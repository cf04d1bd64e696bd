//! Feeds a test on numbers with whole words of 64 rows, whatever the tail, selection or dictionary.

use super::blocks::{Block, drive};
use super::in_place::InPlace;
use super::job::Job;
use super::selected_rows::{MaskStats, SelectedRows};
use crate::call::{Call, Result};
use crate::column::{Column, Flat, Scratch};
use crate::simd::{Backend, dispatch, low_bits, prevent_vectorization, runs, vectorized, with_backend};
use std::ops::Range;

/// A longer column comes from the second cache, as in the 65,536 rows of the race's `compare` cohort.
const FIRST_CACHE_BYTES: usize = 32 << 10;
/// Gathering and testing one row costs about as much as this many bytes in a vector loop, in the `selection` cohort.
const BYTES_PER_SINGLE_ROW: usize = 320;
/// This many words of a block tell how dense its selection is, and it is dense if three quarters have rows.
const SAMPLED_WORDS: usize = 8;
const FEWEST_DENSE_WORDS: usize = 6;

/// The bytes of each operand. A test of one operand is given it twice.
pub type Operands<'a> = [&'a [u8]; 2];

pub trait NumberTest: Sync {
    /// Sets each of `hits` to the answers for 64 rows, XORed with `flip`. Any bits may be in a row.
    fn test(&self, backend: Backend, operands: Operands, flip: u64, hits: &mut [u64]);
}

impl NumberTest for &dyn NumberTest {
    #[inline(always)]
    fn test(&self, backend: Backend, operands: Operands, flip: u64, hits: &mut [u64]) {
        (**self).test(backend, operands, flip, hits);
    }
}

/// The loop of a [`NumberTest`]: `each_word!(width, operands, flip, hits, |a, b| word)`.
macro_rules! each_word {
    ($width:expr, $operands:expr, $flip:expr, $hits:expr, |$a:pat_param, $b:pat_param| $word:expr) => {{
        let size: usize = 64 * $width;
        let [a, b]: $crate::driver::numbers::Operands = $operands;
        let flip: u64 = $flip;
        for ((hit, $a), $b) in $hits.iter_mut().zip(a.chunks_exact(size)).zip(b.chunks_exact(size)) {
            let word: u64 = $word;
            // Flipping it in a mask register would take a vector unit from the compares.
            $crate::simd::prevent_vectorization(word as usize);
            *hit = word ^ flip;
        }
    }};
}
pub(crate) use each_word;

/// Runs `test` on one or two columns of one type.
pub fn evaluate(cx: &Call, job: &Job, columns: &[&Column], test: &dyn NumberTest) -> Result {
    if let (Some(a), Some(b)) = (columns[0].flat(0, job.rows), columns[columns.len() - 1].flat(0, job.rows))
        && in_place(cx.backend, job, a, (columns.len() == 2).then_some(b), columns[0].ty.width(), test).is_some()
    {
        return Ok(());
    }
    by_blocks(cx, job, columns, test)
}

/// The short way, for callers that have made their choices. `None`, with nothing written, if the job needs the driver.
#[inline(always)]
pub fn in_place(
    backend: Backend,
    job: &Job,
    a: Flat,
    b: Option<Flat>,
    width: usize,
    test: impl NumberTest + Copy,
) -> Option<()> {
    // SAFETY: only `test` runs before `finish`. It is given numbers, and being `Sync` it holds no output of its own.
    let out = unsafe { InPlace::new(job, [a.validity, b.and_then(|b| b.validity)]) }?;
    run(backend, test, [a.numbers, b.unwrap_or(a).numbers], width, job.rows, out.flip, out.words);
    out.finish(backend);
    Some(())
}

/// Tests `rows` rows that lie one after another.
#[inline(always)]
pub fn run(
    backend: Backend,
    test: impl NumberTest + Copy,
    [a, b]: Operands,
    width: usize,
    rows: usize,
    flip: u64,
    hits: &mut [u64],
) {
    if rows.is_multiple_of(64) && rows_before_a_line(a, width, rows) == 0 {
        test.test(backend, [a, b], flip, hits);
    } else {
        // Lending a copy lets the test stay in registers on the other branch.
        run_ragged(backend, &{ test }, [a, b], width, rows, flip, hits);
    }
}

/// How many rows to pass over so that no load of a long column spans two cache lines. Such loads are slower from
/// the second cache. It is 0 where that gains nothing.
#[inline(always)]
fn rows_before_a_line(bytes: &[u8], width: usize, rows: usize) -> usize {
    let gap = bytes.as_ptr().addr().wrapping_neg() % 64;
    if rows * width < FIRST_CACHE_BYTES || width < 4 || gap & (width - 1) != 0 { 0 } else { gap >> width.ilog2() }
}

/// For rows that don't start on a cache line, or don't fill their last word.
#[inline(never)]
fn run_ragged(
    backend: Backend,
    test: &dyn NumberTest,
    operands: Operands,
    width: usize,
    rows: usize,
    flip: u64,
    hits: &mut [u64],
) {
    let test_from = |row: usize, hits: &mut [u64]| {
        test.test(backend, operands.map(|bytes| &bytes[row * width..]), flip, hits);
    };
    let (whole, tail) = hits.split_at_mut(rows / 64);
    match rows_before_a_line(operands[0], width, rows) {
        0 => test_from(0, whole),
        skipped => {
            // Each word but the ends is cut from two that start on lines.
            let last = whole.len() - 1;
            test_from(skipped, &mut whole[1..]);
            let words = &mut whole[1..];
            with_backend!(backend, |s| vectorized!(s, with(words, skipped, (), ()), {
                for index in 1..words.len() {
                    words[index - 1] = words[index - 1] >> (64 - skipped) | words[index] << skipped;
                }
            }));
            test_from(0, &mut whole[..1]);
            test_from(64 * last, &mut whole[last..]);
        }
    }
    if tail.is_empty() {
        return;
    }
    if rows > 64 {
        // The last 64 rows again, less those already done.
        test_from(rows - 64, tail);
        tail[0] >>= 64 - rows % 64;
        return;
    }
    let mut scratch = Scratch::<256>::new();
    let (a, b) = scratch.bytes(128 * width).split_at_mut(64 * width);
    a[..rows * width].copy_from_slice(&operands[0][..rows * width]);
    b[..rows * width].copy_from_slice(&operands[1][..rows * width]);
    test.test(backend, [a, b], flip, tail);
}

#[inline(always)]
fn are_single_rows_cheaper(rows: usize, words: usize, width: usize) -> bool {
    BYTES_PER_SINGLE_ROW * rows < 64 * words * width
}

/// Whether a block's selection leaves so little to skip that a test of flat numbers is quicker without it.
#[inline(always)]
pub fn is_too_dense_to_skip(selected: &[u64], width: usize) -> bool {
    let mut nonzero = 0;
    let mut count = 0;
    for sample in 0..SAMPLED_WORDS {
        let rows = selected
            .get(sample * selected.len() / SAMPLED_WORDS)
            .map_or(0, |&word| prevent_vectorization(word.count_ones() as usize));
        nonzero += usize::from(rows != 0);
        count += rows;
    }
    nonzero >= FEWEST_DENSE_WORDS && !are_single_rows_cheaper(count, SAMPLED_WORDS, width)
}

fn by_blocks(cx: &Call, job: &Job, columns: &[&Column], test: &dyn NumberTest) -> Result {
    let width = columns[0].ty.width();
    let flat = columns[0].numbers().zip(columns[columns.len() - 1].numbers());
    drive(cx, job, columns, &mut |block| {
        let Some((a, b)) = flat else { return gathered(cx, block, columns, test) };
        let mut to_test = low_bits(block.live.len());
        if block.is_selective {
            let stats = MaskStats::take(cx, block.live);
            // Short gaps aren't worth leaving the loop for.
            let nonzero = stats.nonzero_words;
            let short_gaps = (nonzero << 1 | nonzero << 2) & (nonzero >> 1 | nonzero >> 2);
            to_test &= nonzero | short_gaps;
            // Starting a loop costs about as much as a single row.
            let starts = (to_test & !(to_test << 1)).count_ones() as usize;
            if are_single_rows_cheaper(stats.count.saturating_sub(starts), to_test.count_ones() as usize, width) {
                return gathered(cx, block, columns, test);
            }
        }
        for Range { start, end } in runs(to_test) {
            let at = (block.first + 64 * start) * width;
            let rows = block.rows.min(64 * end) - 64 * start;
            run(cx.backend, test, [&a[at..], &b[at..]], width, rows, 0, &mut block.hits[start..end]);
        }
        Ok(())
    })
}

/// Copies the live rows together, 64 at a time, and tests the copies.
fn gathered(cx: &Call, block: &mut Block, columns: &[&Column], test: &dyn NumberTest) -> Result {
    let size = 64 * columns[0].ty.width();
    let mut scratch = Scratch::<256>::new();
    let copies = scratch.bytes(size * columns.len());
    dispatch!(cx.backend, |s| {
        let mut selected = SelectedRows::new(block.live, MaskStats::of(s, block.live));
        while let Some(picks) = selected.next() {
            for (column, copy) in columns.iter().zip(copies.chunks_exact_mut(size)) {
                column.gather(cx, picks.iter().map(|&pick| block.first + usize::from(pick)).enumerate(), copy)?;
            }
            let mut found = [0];
            test.test(cx.backend, [copies, &copies[copies.len() - size..]], 0, &mut found);
            selected.report(found[0], block.hits);
        }
        Ok(())
    })
}
