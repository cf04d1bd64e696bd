//! Searching the rows of a word one by one, wherever they lie.
//!
//! Each stage is a loop over all the rows that are still undecided, with no branch on their text, so that the loads
//! of one row overlap those of the next.

use super::find::{ROW_PROBES, find};
use super::prefilter::{LINE, Prefilter, STRIDE};
use super::prefilter_state::{PrefilterState, is_most};
use crate::column::{Rows, select};
use crate::kernels::text::literal::Literal;
use crate::kernels::text::optimization::Optimization;
use crate::simd::{Ones, Simd, lanes, rows_where, vectorized};

/// A position in each of 64 rows.
pub type Cursors = [usize; 64];

/// Rows longer than two lines are past what two rounds of single lines cover.
const LONG_ROW: u32 = 2 * LINE as u32;
/// A row longer than this is mostly left to [`find`] anyway. Set by the log and the rows of 10 KB in the race.
const VERY_LONG_ROW: u32 = 4 * STRIDE as u32;
/// How many rows ahead the text is fetched. Set by the `selection` cohort and the shuffled spans of `views`.
const PREFETCH_ROWS: usize = 8;

/// The `live` rows that contain `literal`.
#[inline(never)]
pub fn search_each_row<S: Simd>(s: S, literal: &Literal, state: &mut PrefilterState, rows: &Rows, live: u64) -> u64 {
    let found = find_in_stages(s, literal, rows, live, &mut [0; 64], state.matches_early);
    state.matches_early &= is_most(found.in_first_line.count_ones() as usize, live.count_ones() as usize);
    found.anywhere
}

/// Moves the cursor of each live row on to where `literal` next starts, and gives the rows where it does.
#[inline(always)]
pub fn find_in_each_row<S: Simd>(s: S, literal: &Literal, rows: &Rows, live: u64, cursors: &mut Cursors) -> u64 {
    find_in_stages(s, literal, rows, live, cursors, false).anywhere
}

struct Found {
    anywhere: u64,
    in_first_line: u64,
}

fn find_in_stages<S: Simd>(
    s: S,
    literal: &Literal,
    rows: &Rows,
    live: u64,
    cursors: &mut Cursors,
    expects_early_matches: bool,
) -> Found {
    vectorized!(s, {
        let cursors = &mut *cursors;
        let verifier = literal.verifier();
        let sizes = rows.sizes();
        let long_rows = rows_where!(s, |sizes| {
            s.but_not(s.lt::<u32>(s.splat(LONG_ROW), sizes), s.lt::<u32>(s.splat(VERY_LONG_ROW), sizes))
        });
        let goes_by_strides = live & long_rows != 0 && !expects_early_matches && Optimization::RowStride.applies();

        let mut found = Found { anywhere: 0, in_first_line: 0 };
        let mut undecided = live;
        for round in 0..if goes_by_strides { 1 } else { 2 } {
            let mut matched = match (literal.len(), literal.ignores_bits()) {
                (1, false) => test_next_line::<S, 1, false>(s, literal, rows, undecided, cursors, goes_by_strides),
                (_, false) => {
                    test_next_line::<S, ROW_PROBES, false>(s, literal, rows, undecided, cursors, goes_by_strides)
                }
                (_, true) => {
                    test_next_line::<S, ROW_PROBES, true>(s, literal, rows, undecided, cursors, goes_by_strides)
                }
            };
            if !literal.is_proven_by(ROW_PROBES) {
                matched = select!(rows, matched, |row, text| {
                    let is_match = verifier.is_prefix_of(&text.padded[cursors[row]..]);
                    cursors[row] += usize::from(!is_match);
                    is_match
                });
            }
            found.anywhere |= matched;
            if round == 0 {
                found.in_first_line = matched;
            }
            undecided &= !matched;
            if undecided != 0 {
                undecided &= rows_with_room(s, rows, cursors, literal.len());
            }
            if undecided == 0 {
                return found;
            }
        }
        if goes_by_strides {
            let over_a_line_left = undecided & rows_with_room(s, rows, cursors, literal.len() + LINE);
            match literal.ignores_bits() {
                false => skip_next_stride::<S, false>(s, literal, rows, over_a_line_left, cursors),
                true => skip_next_stride::<S, true>(s, literal, rows, over_a_line_left, cursors),
            }
            undecided &= rows_with_room(s, rows, cursors, literal.len());
        }
        for row in Ones(undecided) {
            if let Some(start) = find(s, literal, rows.text(row), cursors[row]) {
                cursors[row] = start;
                found.anywhere |= 1 << row;
            }
        }
        found
    })
}

/// Moves each cursor to the first candidate of the line that starts there, or past that line. Gives the rows that have
/// one. With no call in it, the loop keeps its probes in registers.
fn test_next_line<S: Simd, const N: usize, const IGNORES: bool>(
    s: S,
    literal: &Literal,
    rows: &Rows,
    live: u64,
    cursors: &mut Cursors,
    prefetches_stride: bool,
) -> u64 {
    vectorized!(s, with(literal, rows, live, cursors), {
        let prefilter = Prefilter::<S, N, IGNORES>::new(s, literal);
        select!(rows, live, |row, text| {
            // No hardware prefetcher can guess where the next rows are.
            let ahead = rows.address(row + PREFETCH_ROWS);
            s.prefetch(ahead);
            s.prefetch(ahead.wrapping_add(LINE));
            if prefetches_stride {
                for line in 2..2 + STRIDE / LINE {
                    s.prefetch(text.padded.as_ptr().wrapping_add(text.size.min(LINE * line)));
                }
            }
            let candidates = prefilter.candidates(text, cursors[row]);
            cursors[row] += candidates.trailing_zeros() as usize;
            candidates != 0
        })
    })
}

/// One test rules out the rest of most long rows, where a loop over each would mispredict its end.
fn skip_next_stride<S: Simd, const IGNORES: bool>(
    s: S,
    literal: &Literal,
    rows: &Rows,
    live: u64,
    cursors: &mut Cursors,
) {
    vectorized!(s, with(literal, rows, live, cursors), {
        let prefilter = Prefilter::<S, ROW_PROBES, IGNORES>::new(s, literal);
        for row in Ones(live) {
            cursors[row] += prefilter.skippable_bytes(rows.text(row).padded.get(cursors[row]..).unwrap_or_default());
        }
    });
}

/// The rows that have `size` bytes after their cursor. Past 32 bits it errs toward keeping a row.
#[inline(always)]
fn rows_with_room<S: Simd>(s: S, rows: &Rows, cursors: &Cursors, size: usize) -> u64 {
    let size = u32::try_from(size).unwrap_or(u32::MAX);
    let needed = lanes!(|row| (cursors[row].min(u32::MAX as usize) as u32).saturating_add(size));
    let sizes = rows.sizes();
    !rows_where!(s, |sizes, needed| s.lt::<u32>(sizes, needed))
}
