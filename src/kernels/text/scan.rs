//! Searching rows that lie together as one text, up to eight words of them at a time.
//!
//! A first loop, with no branch on the text, marks each position that passes the literal's probes. Few such
//! candidates are each checked and taken to their rows. With many, each row looks up its first. Where the marks are
//! matches and the rows short, vectors fetch the marks of every row instead.

use super::literal::{Check, Literal};
use super::marks::{Firsts, LINES, Marks, Places};
use crate::column::{Spans, joined};
use crate::simd::{Lanes, Ones, Simd, low_bits, rows_where, vectorized};
use std::ops::Range;

/// The longest literal for which checking every candidate is linear in the text.
pub const LONGEST: usize = 64;
pub const MOST_WORDS: usize = 8;
/// The most bytes of rows in a scan, which may start a line early and end two late.
pub const MOST_BYTES: usize = 64 * LINES - 192;

/// What a call has learnt about one literal.
#[derive(Clone, Copy)]
pub struct Pace {
    probes: usize,
    /// The bytes scanned, less what checking candidates has cost in like terms. Debt buys another probe.
    credit: isize,
    /// The words to take in a scan. The first scans are short, so that a bad guess costs little.
    pub words: usize,
    /// The last scan had many candidates.
    is_dense: bool,
    /// The rows are long, and mostly match in their first 64 bytes.
    pub stops_early: bool,
}

impl Pace {
    pub fn new() -> Self {
        Self { probes: 2, credit: 2048, words: 1, is_dense: false, stops_early: false }
    }
}

/// The words that a [`Scanner`] has taken, each after the last in one text.
pub struct Stretch<'a> {
    /// It may run on past the last word.
    text: &'a [u8],
    pub words: usize,
    rows: usize,
    /// Where the rows of each word end.
    ends: [u16; MOST_WORDS],
    /// The rows of each word, until [`Scanner::scan`] leaves those whose first candidate was false.
    pub open: [u64; MOST_WORDS],
    pub found: [u64; MOST_WORDS],
}

impl Stretch<'_> {
    pub const EMPTY: Self =
        Self { text: &[], words: 0, rows: 0, ends: [0; MOST_WORDS], open: [0; MOST_WORDS], found: [0; MOST_WORDS] };
}

pub struct Scanner {
    marks: Marks,
    places: [Places; MOST_WORDS],
}

impl Scanner {
    pub const NEW: Self = Self { marks: Marks::NONE, places: [Places { starts: [0; 64], room: [0; 64] }; MOST_WORDS] };

    /// Adds the `rows` of a word, which lie in this [`extent`] of `bytes`, to `stretch`, and says whether it could. An
    /// empty stretch takes any. `span` gives the low bits of a row's start and size.
    #[inline(always)]
    pub fn take<'a>(
        &mut self,
        literal: &Literal,
        stretch: &mut Stretch<'a>,
        (bytes, extent): (&'a [u8], Range<usize>),
        rows: u64,
        span: impl Fn(usize) -> (u32, u32),
    ) -> bool {
        let address = bytes.as_ptr().addr() + extent.start;
        if stretch.words == 0 {
            // Starting a little early aligns the first probe's loads.
            stretch.text = &bytes[extent.start.saturating_sub((address + literal.probes[0].offset) % 64)..];
        }
        let start = address.wrapping_sub(stretch.text.as_ptr().addr());
        if let Some(&last) = stretch.ends[..stretch.words].last() {
            stretch.text = joined(stretch.text, bytes).unwrap_or(stretch.text);
            let is_next = start.wrapping_sub(last.into()) <= 1024 && stretch.words < MOST_WORDS;
            if !is_next || start + extent.len() > stretch.text.len().min(MOST_BYTES) {
                return false;
            }
        }
        let (places, shift) = (&mut self.places[stretch.words], start.wrapping_sub(extent.start) as u16);
        let overhang = literal.len() as u16 - 1;
        let mut new = Places { starts: [0; 64], room: [0; 64] };
        for row in 0..64 {
            let (start, size) = span(row);
            (new.starts[row], new.room[row]) =
                ((start as u16).wrapping_add(shift), (size as u16).saturating_sub(overhang));
        }
        *places = new;
        (stretch.ends[stretch.words], stretch.open[stretch.words]) = ((start + extent.len()) as u16, rows);
        (stretch.words, stretch.rows) = (stretch.words + 1, stretch.rows + rows.count_ones() as usize);
        true
    }

    #[inline(never)]
    pub fn scan<S: Simd>(&mut self, s: S, literal: &Literal, pace: &mut Pace, stretch: &mut Stretch) {
        vectorized!(s, with(literal, pace, stretch, ()), {
            let end = stretch.ends[..stretch.words].last().map_or(0, |&end| usize::from(end));
            let lines = (end + 1).saturating_sub(literal.len()).div_ceil(64);
            if lines == 0 {
                stretch.open = [0; MOST_WORDS];
                return;
            }
            let probes = pace.probes.min(literal.len());
            self.marks.set(s, literal, probes, stretch.text, lines);

            let (is_exact, words) = (literal.is_settled_by(probes), stretch.words);
            let is_fetched = is_exact && lines < if S::PICKS_AMONG >= 32 { 56 } else { 20 } * words;
            let mut tally = Tally::default();
            let crowded = if pace.is_dense {
                low_bits(words)
            } else {
                self.hop(s, literal, is_exact, stretch, lines, &mut tally)
            };
            self.look_up(s, literal, is_exact, stretch, crowded, &mut tally);

            // Past this many candidates, visiting each costs more than a look at every row.
            let budget = if is_fetched { 3 * words } else { 16 * words + lines / 8 };
            pace.is_dense = tally.matches + tally.wasted > budget || is_most(tally.matches, stretch.rows);
            pace.stops_early = lines > 2 * stretch.rows && is_most(tally.early, stretch.rows);
            pace.words = (2 * pace.words).min(MOST_WORDS);
            if !is_exact && pace.probes < 4 {
                // With all its bytes probed, a short literal needs no checks at all.
                let checks = tally.wasted + if literal.len() <= 4 { tally.matches } else { 0 };
                pace.credit = (pace.credit + 64 * lines as isize - 512 * checks as isize).min(16384);
                if pace.credit < 0 {
                    (pace.probes, pace.credit, pace.is_dense) = (pace.probes + 1, 8192, tally.matches > budget);
                }
            }
        });
    }

    /// Answers each word that has few enough candidates, by checking them all, and gives the other words.
    #[inline(always)]
    fn hop<S: Simd>(
        &self,
        s: S,
        literal: &Literal,
        is_exact: bool,
        stretch: &mut Stretch,
        lines: usize,
        tally: &mut Tally,
    ) -> u64 {
        let (check, text, mut first, mut distances, mut crowded) = (literal.check(), stretch.text, 0, [0; 64], 0);
        for (word, places) in self.places[..stretch.words].iter().enumerate() {
            let end = usize::from(stretch.ends[word]);
            let own = first..end.div_ceil(64).min(lines);
            // A loop for each, so that neither branches on it.
            let hops = match is_exact {
                true => self.marks.hop(s, places, own, &mut distances, None),
                false => self.marks.hop(s, places, own, &mut distances, Some((check, text))),
            };
            if let Some(hops) = hops {
                let likely = hops.rows & stretch.open[word];
                let is_sure = is_exact || literal.is_settled_by(16) && end + 8 <= text.len();
                let found = if is_sure { likely } else { confirmed(check, text, places, &distances, likely) };
                (stretch.found[word], stretch.open[word]) = (found, likely & !found);
                (tally.matches, tally.wasted) =
                    (tally.matches + hops.matches, tally.wasted + hops.marks - hops.matches);
            } else {
                crowded |= 1 << word;
            }
            first = end / 64;
        }
        crowded
    }

    /// Tests the first candidate of each row of these `words`.
    #[inline(always)]
    fn look_up<S: Simd>(
        &self,
        s: S,
        literal: &Literal,
        is_exact: bool,
        stretch: &mut Stretch,
        words: u64,
        tally: &mut Tally,
    ) {
        let (check, text, mut distances) = (literal.check(), stretch.text, [0; 64]);
        for word in Ones(words).map(|word| word % MOST_WORDS) {
            let (places, open, found) = (&self.places[word], &mut stretch.open[word], &mut stretch.found[word]);
            if is_exact && let Some(fetched) = self.marks.fetch(s, places, *open) {
                (*found, *open) = (fetched, 0);
            } else {
                let Firsts { rows, early } = self.marks.look_up(s, places, *open, &mut distances);
                *found = if is_exact { rows } else { confirmed(check, text, places, &distances, rows) };
                *open = rows & !*found;
                tally.early += early.count_ones() as usize;
                // A row that is left open costs several checks.
                tally.wasted += 4 * open.count_ones() as usize;
            }
            tally.matches += found.count_ones() as usize;
        }
    }
}

/// Those of `rows` that have a match at their distance.
#[inline(always)]
fn confirmed(check: Check, text: &[u8], places: &Places, distances: &[u16; 64], rows: u64) -> u64 {
    let mut found = 0;
    for row in Ones(rows) {
        found |= u64::from(check.starts(&text[usize::from(places.starts[row] + distances[row])..])) << row;
    }
    found
}

#[inline(always)]
pub fn is_most(some: usize, all: usize) -> bool {
    4 * some > 3 * all
}

/// The candidates of one scan.
#[derive(Default)]
struct Tally {
    matches: usize,
    wasted: usize,
    /// The rows that have one near their start.
    early: usize,
}

/// The bytes from the first of the rows to the last, if they hold all of the rows, fit the marks, and have few
/// enough gaps for a scan to beat a search of each row.
#[inline(always)]
pub fn extent<S: Simd>(s: S, spans: Spans, sizes: &Lanes) -> Option<Range<usize>> {
    let count = spans.rows.count_ones() as usize;
    if count < 8 {
        return None;
    }
    let (first, last) = (spans.rows.trailing_zeros() as usize, spans.rows.ilog2() as usize);
    let (start, end) = (spans.starts[first], spans.starts[last] + sizes[last]);
    let size = end.checked_sub(start)? as usize;
    // A row searched alone costs about as much as 128 more bytes.
    let is_gapless = spans.ascend && count == 64;
    if size > MOST_BYTES || !is_gapless && size > count * (128 + sizes[first].max(sizes[last]) as usize) {
        return None;
    }
    let (low, high) = (s.splat(start), s.splat(end));
    let is_inside = spans.ascend
        || 0 == spans.rows
            & rows_where!(s, |starts = spans.starts, sizes| {
                s.either(s.lt::<i32>(starts, low), s.lt::<i32>(high, s.add::<u32>(starts, sizes)))
            });
    is_inside.then_some(start as usize..end as usize)
}
