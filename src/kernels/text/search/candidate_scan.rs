//! Searching rows that lie side by side as one text, a window.
//!
//! A first loop, with no branch on the text, sets a bit for each candidate. If they are few, each is verified and
//! taken to its row. If they are many, each row looks up its first instead. A candidate that runs past the end of its
//! row counts for nothing.

use super::candidate_bitmap::{CandidateBitmap, Distances, MOST_LINES, RowPositions, suits_vector_lookups};
use super::packed_rows::PackedRows;
use super::prefilter::LINE;
use super::prefilter_state::{MOST_WINDOW_WORDS, PrefilterState, ScanStats};
use crate::column::{LazyZeros, Spans};
use crate::kernels::text::literal::{COVERED_BY_ENDS, Literal};
use crate::kernels::text::optimization::Optimization;
use crate::simd::{Lanes, Ones, Simd, low_bits, rows_where, vectorized};
use std::ops::Range;

/// Verifying every candidate is linear in the text only because the literal is at most this long.
const LONGEST_LITERAL: usize = 64;
/// The most bytes of rows in a window, which may start a line early and end two late.
pub const MOST_WINDOW_BYTES: usize = LINE * (MOST_LINES - 3);
/// Fewer rows are quicker to search one by one. Set by the `selection` cohort.
pub const FEWEST_ROWS: usize = 8;
/// Searching a row alone costs as much as scanning its bytes and this many more. Set by the `views` cohort.
const ROW_SEARCH_BYTES: usize = 128;
/// Scanning a longer gap between two words would cost more than starting a new window.
const LONGEST_GAP: usize = 1024;
/// A row whose first candidate is false goes to the row search, which costs as much as this many checks.
const CHECKS_PER_UNDECIDED_ROW: usize = 4;

#[inline(always)]
pub fn suits(literal: &Literal, state: &PrefilterState) -> bool {
    literal.len() <= LONGEST_LITERAL && !state.matches_early
}

/// The memory that searches work in. One search after another may use it, whatever their literals. Each part is cleared
/// when it is first needed, which in many calls is never.
pub struct SearchScratch {
    scanner: LazyZeros<Scanner>,
    packed_rows: LazyZeros<PackedRows>,
}

impl SearchScratch {
    #[inline(always)]
    pub fn new() -> Self {
        Self { scanner: LazyZeros::new(), packed_rows: LazyZeros::new() }
    }

    #[inline(always)]
    pub(super) fn scanner(&mut self) -> &mut Scanner {
        self.scanner.get()
    }

    #[inline(always)]
    pub(super) fn scanner_and_packed_rows(&mut self) -> (&mut Scanner, &mut PackedRows) {
        (self.scanner.get(), self.packed_rows.get())
    }
}

/// What is known of the rows of one word.
pub struct Outcome {
    pub found: u64,
    pub undecided: u64,
}

/// Words of rows that lie one after another in one buffer.
pub struct ScanWindow<'a> {
    /// It may run on past the last word.
    text: &'a [u8],
    pub words: usize,
    rows: usize,
    /// Where the rows of each word end.
    ends: [u16; MOST_WINDOW_WORDS],
    /// The rows of each word, until [`Scanner::scan`] leaves only those whose first candidate was false.
    pub undecided: [u64; MOST_WINDOW_WORDS],
    pub found: [u64; MOST_WINDOW_WORDS],
}

impl ScanWindow<'_> {
    pub const EMPTY: Self = Self {
        text: &[],
        words: 0,
        rows: 0,
        ends: [0; MOST_WINDOW_WORDS],
        undecided: [0; MOST_WINDOW_WORDS],
        found: [0; MOST_WINDOW_WORDS],
    };
}

pub struct Scanner {
    bitmap: CandidateBitmap,
    positions: [RowPositions; MOST_WINDOW_WORDS],
}

// SAFETY: it holds only integers.
unsafe impl bytemuck::Zeroable for Scanner {}

impl Scanner {
    /// Scans a window of one word: these `spans`, which lie in this `extent` of their bytes.
    #[inline(always)]
    pub fn scan_word<S: Simd>(
        &mut self,
        s: S,
        literal: &Literal,
        state: &mut PrefilterState,
        (spans, extent): (Spans, Range<usize>),
        sizes: &Lanes,
        outcome: &mut Outcome,
    ) {
        let mut window = ScanWindow::EMPTY;
        self.add_word(literal, &mut window, spans.bytes, extent, spans.rows, |row| (spans.starts[row], sizes[row]));
        self.scan(s, literal, state, &mut window);
        outcome.found |= window.found[0];
        outcome.undecided = outcome.undecided & !spans.rows | window.undecided[0];
    }

    /// Adds the `rows` of a word, which lie in this `extent` of `bytes`, to `window`, and says whether it could. An
    /// empty window takes any. `span` gives the low bits of a row's start and size.
    #[inline(always)]
    pub fn add_word<'a>(
        &mut self,
        literal: &Literal,
        window: &mut ScanWindow<'a>,
        bytes: &'a [u8],
        extent: Range<usize>,
        rows: u64,
        span: impl Fn(usize) -> (u32, u32),
    ) -> bool {
        let address = bytes.as_ptr().addr() + extent.start;
        if window.words == 0 {
            // Starting a little early aligns the first probe's loads.
            window.text = &bytes[extent.start.saturating_sub((address + literal.probes[0].offset()) % LINE)..];
        }
        let start = address.wrapping_sub(window.text.as_ptr().addr());
        if let Some(&last_end) = window.ends[..window.words].last() {
            let is_next = start.wrapping_sub(last_end.into()) <= LONGEST_GAP && window.words < MOST_WINDOW_WORDS;
            if !is_next || start + extent.len() > window.text.len().min(MOST_WINDOW_BYTES) {
                return false;
            }
        }
        let shift = start.wrapping_sub(extent.start) as u32;
        let overhang = literal.len() as u16 - 1;
        // The rows of the window fit either way, and vectors narrow more quickly if they may saturate.
        let narrow = |number: u32| (number as i32).clamp(0, u16::MAX.into()) as u16;
        let mut positions = RowPositions::EMPTY;
        for row in 0..64 {
            let (start, size) = span(row);
            positions.starts[row] = narrow(start.wrapping_add(shift));
            positions.room[row] = narrow(size).saturating_sub(overhang);
        }
        self.positions[window.words] = positions;
        window.ends[window.words] = (start + extent.len()) as u16;
        window.undecided[window.words] = rows;
        window.words += 1;
        window.rows += rows.count_ones() as usize;
        true
    }

    /// Sets `window.found` and `window.undecided`.
    #[inline(never)]
    pub fn scan<S: Simd>(&mut self, s: S, literal: &Literal, state: &mut PrefilterState, window: &mut ScanWindow) {
        vectorized!(s, with(literal, state, window, ()), {
            let end = window.ends[..window.words].last().map_or(0, |&end| usize::from(end));
            let lines = (end + 1).saturating_sub(literal.len()).div_ceil(LINE);
            if lines == 0 {
                window.undecided = [0; MOST_WINDOW_WORDS];
                return;
            }
            let probes = state.probes(literal);
            self.bitmap.fill(s, literal, probes, window.text, lines);

            let is_exact = literal.is_proven_by(probes);
            let stats = &mut ScanStats {
                words: window.words,
                rows: window.rows,
                lines,
                suits_vector_lookups: is_exact && suits_vector_lookups::<S>(lines, window.words),
                ..ScanStats::default()
            };
            let mut dense_words = low_bits(window.words);
            if !state.is_dense && Optimization::VerifyEachCandidate.applies() {
                dense_words = self.go_by_candidates(s, literal, is_exact, window, stats);
            }
            self.go_by_rows(s, literal, is_exact, window, dense_words, stats);
            state.learn(literal, stats);
        });
    }

    /// Answers each word that has few enough candidates, by visiting them all, and gives the other words. `is_exact`
    /// says that every candidate is a match.
    #[inline(always)]
    fn go_by_candidates<S: Simd>(
        &self,
        s: S,
        literal: &Literal,
        is_exact: bool,
        window: &mut ScanWindow,
        stats: &mut ScanStats,
    ) -> u64 {
        let verifier = literal.verifier();
        let text = window.text;
        let distances = &mut [0; 64];
        let mut first_line = 0;
        let mut dense_words = 0;
        for (word, positions) in self.positions[..window.words].iter().enumerate() {
            let end = usize::from(window.ends[word]);
            let lines = first_line..end.div_ceil(LINE).min(stats.lines);
            first_line = end / LINE;
            // A loop for each, so that neither branches on `is_exact`.
            let visited = match is_exact {
                true => self.bitmap.verify_each_candidate(s, positions, lines, distances, |_| true),
                false => self.bitmap.verify_each_candidate(
                    s,
                    positions,
                    lines,
                    distances,
                    #[inline(always)]
                    |position| verifier.may_start_at(text, position),
                ),
            };
            let Some(visited) = visited else {
                dense_words |= 1 << word;
                continue;
            };
            let likely = visited.rows & window.undecided[word];
            let is_proven = is_exact || literal.is_proven_by(COVERED_BY_ENDS) && end + 8 <= text.len();
            let found = if is_proven { likely } else { verify_rows(literal, text, positions, distances, likely) };
            window.found[word] = found;
            window.undecided[word] = likely & !found;
            stats.matches += visited.passed;
            stats.false_candidates += visited.candidates - visited.passed;
        }
        dense_words
    }

    /// Tests the first candidate of each row of these `words`.
    #[inline(always)]
    fn go_by_rows<S: Simd>(
        &self,
        s: S,
        literal: &Literal,
        is_exact: bool,
        window: &mut ScanWindow,
        words: u64,
        stats: &mut ScanStats,
    ) {
        let distances = &mut [0; 64];
        for word in Ones(words).map(|word| word % MOST_WINDOW_WORDS) {
            let positions = &self.positions[word];
            let rows = window.undecided[word];
            let found;
            if is_exact && let Some(with_candidate) = self.bitmap.any_candidate_per_row(s, positions, rows) {
                found = with_candidate;
                window.undecided[word] = 0;
            } else {
                let first = self.bitmap.first_candidate_per_row(s, positions, rows, distances);
                found = if is_exact {
                    first.rows
                } else {
                    verify_rows(literal, window.text, positions, distances, first.rows)
                };
                window.undecided[word] = first.rows & !found;
                stats.early_rows += first.early_rows.count_ones() as usize;
                stats.false_candidates += CHECKS_PER_UNDECIDED_ROW * window.undecided[word].count_ones() as usize;
            }
            window.found[word] = found;
            stats.matches += found.count_ones() as usize;
        }
    }
}

/// Those of `rows` that have a match at their distance.
#[inline(always)]
fn verify_rows(literal: &Literal, text: &[u8], positions: &RowPositions, distances: &Distances, rows: u64) -> u64 {
    let verifier = literal.verifier();
    let mut found = 0;
    for row in Ones(rows) {
        let candidate = usize::from(positions.starts[row] + distances[row]);
        found |= u64::from(verifier.is_prefix_of(&text[candidate..])) << row;
    }
    found
}

/// The bytes from the first of the rows to the last, if they hold all of the rows, fit a window, and have few enough
/// gaps for a scan to beat a search of each row.
#[inline(always)]
pub fn extent_worth_scanning<S: Simd>(s: S, spans: Spans, sizes: &Lanes) -> Option<Range<usize>> {
    let count = spans.rows.count_ones() as usize;
    if count < FEWEST_ROWS {
        return None;
    }
    let first = spans.rows.trailing_zeros() as usize;
    let last = spans.rows.ilog2() as usize;
    let start = spans.starts[first];
    let end = spans.starts[last] + sizes[last];
    let size = end.checked_sub(start)? as usize;
    let is_gapless = spans.is_ascending && count == 64;
    let typical_row = u64::from(sizes[first].max(sizes[last]));
    if size > MOST_WINDOW_BYTES || !is_gapless && size as u64 > count as u64 * (ROW_SEARCH_BYTES as u64 + typical_row) {
        return None;
    }
    let holds_all = spans.is_ascending || {
        let outside = rows_where!(s, |starts = spans.starts, sizes| {
            s.either(s.lt::<i32>(starts, s.splat(start)), s.lt::<i32>(s.splat(end), s.add::<u32>(starts, sizes)))
        });
        spans.rows & outside == 0
    };
    holds_all.then_some(start as usize..end as usize)
}
