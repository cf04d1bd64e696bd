//! Which rows contain a literal: by a `scan` of those that lie together, and else one by one.

use super::finder::{self, Probes, ROW_PROBES};
use super::literal::Literal;
use super::scan::{self, Pace, Scanner, Stretch};
use crate::column::{Rows, Spans, select};
use crate::simd::{Lanes, Ones, Simd, lanes, rows_where, vectorized};

/// The scratch memory of a call's searches, and what they have learnt. `id` tells the literals of a call apart.
pub struct Searcher {
    /// Cleared at the first scan, which many calls never make.
    scanner: Option<Scanner>,
    paces: [Pace; 16],
    starts: Lanes,
    /// A sweep has ruled out most of the rows that a filter could.
    pub has_swept: bool,
}

/// What the searches for one pattern have learnt about the text. It changes their speed, never their answers.
#[derive(Clone, Copy)]
pub struct SearchMemory([Pace; 4]);

impl Default for SearchMemory {
    fn default() -> Self {
        Self([Pace::new(); 4])
    }
}

impl Searcher {
    /// Runs `search` with what `memory` holds, and keeps what it learns.
    pub fn remembering<R>(&mut self, memory: &mut SearchMemory, search: impl FnOnce(&mut Self) -> R) -> R {
        [self.paces[0], self.paces[8], self.paces[14], self.paces[15]] = memory.0;
        let result = search(self);
        memory.0 = [self.paces[0], self.paces[8], self.paces[14], self.paces[15]];
        result
    }

    #[inline(always)]
    pub fn new() -> Self {
        Self { scanner: None, paces: [Pace::new(); 16], starts: [0; 64], has_swept: false }
    }

    /// The scratch memory, and what is known of the first literal.
    #[inline(always)]
    pub fn parts(&mut self) -> (&mut Scanner, &mut Pace) {
        (scanner(&mut self.scanner), &mut self.paces[0])
    }

    /// The `live` rows that contain `literal`, which isn't empty.
    pub fn search<S: Simd>(&mut self, s: S, literal: &Literal, id: usize, rows: &Rows, live: u64) -> u64 {
        vectorized!(s, {
            let (pace, mut found, mut left) = (&mut self.paces[id % 16], 0, live);
            if literal.len() <= scan::LONGEST && !pace.stops_early {
                let mut spans = long_rows(rows, live, &mut self.starts);
                // Twice, the second time for the inline rows.
                for _ in 0..2 {
                    if let Some(extent) = scan::extent(s, spans, &rows.sizes) {
                        let (scanner, mut stretch) = (scanner(&mut self.scanner), Stretch::EMPTY);
                        scanner.take(literal, &mut stretch, (spans.bytes, extent), spans.rows, |row| {
                            (spans.starts[row], rows.sizes[row])
                        });
                        scanner.scan(s, literal, pace, &mut stretch);
                        (found, left) = (found | stretch.found[0], left & !spans.rows | stretch.open[0]);
                    }
                    if left == 0 {
                        return found;
                    }
                    spans = rows.inline(live);
                }
            }
            found | one_by_one(s, literal, pace, rows, left)
        })
    }
}

/// The live rows that lie in one buffer outside their views.
#[inline(always)]
pub fn long_rows<'r, 'a>(rows: &'r Rows<'a>, live: u64, starts: &'r mut Lanes) -> Spans<'r, 'a> {
    let is_pointed = (live & rows.pointed_rows()).count_ones() >= 16;
    if is_pointed { rows.pointed(live, starts) } else { None }.unwrap_or(rows.shared(live))
}

#[inline(always)]
fn scanner(room: &mut Option<Scanner>) -> &mut Scanner {
    /// Out of line, or its copy would be on the stack of every search.
    #[cold]
    #[inline(never)]
    fn first(room: &mut Option<Scanner>) -> &mut Scanner {
        room.insert(Scanner::NEW)
    }
    match room {
        Some(scanner) => scanner,
        none => first(none),
    }
}

#[inline(never)]
fn one_by_one<S: Simd>(s: S, literal: &Literal, pace: &mut Pace, rows: &Rows, live: u64) -> u64 {
    let found = find_in_each(s, literal, rows, live, &mut [0; 64], pace.stops_early);
    pace.stops_early &= scan::is_most(found.early.count_ones() as usize, live.count_ones() as usize);
    found.all
}

pub struct Found {
    pub all: u64,
    /// Within 64 bytes of the cursor.
    pub early: u64,
}

/// Moves the cursor of each live row on to where `literal` next starts, and gives the rows where it does.
pub fn find_in_each<S: Simd>(
    s: S,
    literal: &Literal,
    rows: &Rows,
    live: u64,
    cursors: &mut [usize; 64],
    expects_early: bool,
) -> Found {
    vectorized!(s, {
        let (check, cursors) = (literal.check(), &mut *cursors);
        let has_long_rows = !expects_early
            && live
                & rows_where!(s, |sizes = rows.sizes| s.but_not(s.lt::<u32>(s.splat(128u32), sizes), s.lt::<u32>(s.splat(1024u32), sizes)))
                != 0;
        let (mut found, mut open) = (Found { all: 0, early: 0 }, live);
        for round in 0..if has_long_rows { 1 } else { 2 } {
            let mut likely = match (literal.len(), literal.ignores_bits()) {
                (1, false) => look::<S, 1, false>(s, literal, rows, open, cursors, has_long_rows),
                (_, false) => look::<S, ROW_PROBES, false>(s, literal, rows, open, cursors, has_long_rows),
                (_, true) => look::<S, ROW_PROBES, true>(s, literal, rows, open, cursors, has_long_rows),
            };
            if !literal.is_settled_by(ROW_PROBES) {
                likely = select!(rows, likely, |row, text| {
                    let is_match = check.starts(&text.padded[cursors[row]..]);
                    cursors[row] += usize::from(!is_match);
                    is_match
                });
            }
            (found.all, found.early) = (found.all | likely, if round == 0 { likely } else { found.early });
            open &= !likely;
            if open != 0 {
                open &= with_room(s, rows, cursors, literal.len());
            }
            if open == 0 {
                return found;
            }
        }
        if has_long_rows {
            let long = open & with_room(s, rows, cursors, literal.len() + 64);
            match literal.ignores_bits() {
                false => rule_out::<S, false>(s, literal, rows, long, cursors),
                true => rule_out::<S, true>(s, literal, rows, long, cursors),
            }
            open &= with_room(s, rows, cursors, literal.len());
        }
        for row in Ones(open) {
            if let Some(start) = finder::find(s, literal, rows.text(row), cursors[row]) {
                (cursors[row], found.all) = (start, found.all | 1 << row);
            }
        }
        found
    })
}

/// Tests the next 64 positions of each row with no branch, and moves its cursor to the first candidate or past them.
/// Gives the rows that have one. With no call in it, the loop keeps its probes in registers.
fn look<S: Simd, const N: usize, const IGNORES: bool>(
    s: S,
    literal: &Literal,
    rows: &Rows,
    live: u64,
    cursors: &mut [usize; 64],
    has_long_rows: bool,
) -> u64 {
    vectorized!(s, with(literal, rows, live, cursors), {
        let probes = Probes::<S, N>::new(s, literal);
        select!(rows, live, |row, text| {
            // No hardware prefetcher can guess where the next rows are.
            s.prefetch(rows.address(row + 8));
            s.prefetch(rows.address(row + 8).wrapping_add(64));
            if has_long_rows {
                (2..6).for_each(|line| s.prefetch(text.padded.as_ptr().wrapping_add(text.size.min(64 * line))));
            }
            let candidates = probes.candidates::<IGNORES>(s, text, cursors[row]);
            cursors[row] += candidates.trailing_zeros() as usize;
            candidates != 0
        })
    })
}

/// One test rules out the rest of most long rows, where a loop over each would mispredict its end.
fn rule_out<S: Simd, const IGNORES: bool>(s: S, literal: &Literal, rows: &Rows, live: u64, cursors: &mut [usize; 64]) {
    vectorized!(s, with(literal, rows, live, cursors), {
        let probes = Probes::<S, ROW_PROBES>::new(s, literal);
        for row in Ones(live) {
            cursors[row] += probes.barren::<IGNORES>(s, rows.text(row).padded.get(cursors[row]..).unwrap_or_default());
        }
    });
}

/// The rows that have `size` bytes after their cursor. Past 32 bits it errs toward keeping a row.
#[inline(always)]
fn with_room<S: Simd>(s: S, rows: &Rows, cursors: &[usize; 64], size: usize) -> u64 {
    let size = u32::try_from(size).unwrap_or(u32::MAX);
    let needed = lanes!(|row| (cursors[row].min(u32::MAX as usize) as u32).saturating_add(size));
    !rows_where!(s, |sizes = rows.sizes, needed| s.lt::<u32>(sizes, needed))
}
