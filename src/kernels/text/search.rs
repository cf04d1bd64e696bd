//! Which of 64 rows contain a literal: by a `scan` of those that lie together, and else one by one.

use super::finder::{Probes, ROW_PROBES};
use super::literal::Literal;
use super::scan::{self, Marks, Pace};
use crate::column::{Rows, select};
use crate::simd::{Lanes, Simd, lanes, rows_where, vectorized};

/// The scratch memory of a call's searches, and what they have learnt.
pub struct Searcher {
    /// Cleared at the first scan, which many calls never make.
    marks: Option<Marks>,
    paces: [Pace; 16],
    starts: Lanes,
}

impl Searcher {
    #[inline(always)]
    pub fn new() -> Self {
        Self { marks: None, paces: [Pace::new(); 16], starts: [0; 64] }
    }

    /// The `live` rows that contain `literal`, which isn't empty. `id` tells the literals of a call apart.
    pub fn search<S: Simd>(&mut self, s: S, literal: &Literal, id: usize, rows: &Rows, live: u64) -> u64 {
        vectorized!(s, {
            let (pace, mut found, mut left) = (&mut self.paces[id % 16], 0, live);
            if literal.len() <= scan::LONGEST && !pace.stops_early {
                let is_pointed = (live & rows.pointed_rows()).count_ones() >= 16;
                let pointed = if is_pointed { rows.pointed(live, &mut self.starts) } else { None };
                let mut spans = pointed.unwrap_or(rows.shared(live));
                // Twice, the second time for the inline rows.
                for _ in 0..2 {
                    if let Some(extent) = scan::extent(s, spans, &rows.sizes) {
                        let marks = match &mut self.marks {
                            Some(marks) => marks,
                            none => first_marks(none),
                        };
                        let (matched, unsure) = marks.scan(s, literal, pace, spans, &rows.sizes, extent);
                        (found, left) = (found | matched, left & !spans.rows | unsure);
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

/// Out of line, or its copy of them would be on the stack of every search.
#[cold]
#[inline(never)]
fn first_marks(room: &mut Option<Marks>) -> &mut Marks {
    room.insert(Marks::new())
}

#[inline(never)]
fn one_by_one<S: Simd>(s: S, literal: &Literal, pace: &mut Pace, rows: &Rows, live: u64) -> u64 {
    let found = find_in_each(s, literal, rows, live, &mut [0; 64], pace.stops_early);
    pace.stops_early &= scan::is_most(found.early, live);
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
    match (literal.len(), literal.ignores_bits()) {
        (1, false) => find_with::<S, 1, false>(s, literal, rows, live, cursors, expects_early),
        (_, false) => find_with::<S, ROW_PROBES, false>(s, literal, rows, live, cursors, expects_early),
        (_, true) => find_with::<S, ROW_PROBES, true>(s, literal, rows, live, cursors, expects_early),
    }
}

/// First tests the next 64 positions of every row with no branch, then searches the rows that this leaves open.
fn find_with<S: Simd, const N: usize, const IGNORES: bool>(
    s: S,
    literal: &Literal,
    rows: &Rows,
    live: u64,
    cursors: &mut [usize; 64],
    expects_early: bool,
) -> Found {
    vectorized!(s, {
        let (probes, check, cursors) = (Probes::<S, N>::new(s, literal), literal.check(), &mut *cursors);
        let has_long_rows = !expects_early
            && live
                & rows_where!(s, |sizes = rows.sizes| s.but_not(s.lt::<u32>(s.splat(128u32), sizes), s.lt::<u32>(s.splat(1024u32), sizes)))
                != 0;
        let likely = select!(rows, live, |row, text| {
            // No hardware prefetcher can guess where the next rows are.
            s.prefetch(rows.address(row + 8));
            s.prefetch(rows.address(row + 8).wrapping_add(64));
            if has_long_rows {
                (2..6).for_each(|line| s.prefetch(text.padded.as_ptr().wrapping_add(text.size.min(64 * line))));
            }
            let candidates = probes.candidates::<IGNORES>(s, text, cursors[row]);
            cursors[row] += candidates.trailing_zeros() as usize;
            candidates != 0
        });
        let early = match literal.is_settled_by(N) {
            true => likely,
            false => select!(rows, likely, |row, text| check.starts(&text.padded[cursors[row]..])),
        };
        if early == live {
            return Found { all: early, early };
        }
        let mut open = live & !early;
        if has_long_rows {
            // One test rules out the rest of most rows, where a loop over each would mispredict its end.
            select!(rows, open & with_room(s, rows, cursors, literal.len() + 64), |row, text| {
                cursors[row] += probes.barren::<IGNORES>(s, text.padded.get(cursors[row]..).unwrap_or_default());
                true
            });
        }
        open &= with_room(s, rows, cursors, literal.len());
        let late = select!(rows, open, |row, text| {
            probes.find::<IGNORES>(s, literal, text, cursors[row]).inspect(|&start| cursors[row] = start).is_some()
        });
        Found { all: early | late, early }
    })
}

/// The rows that have `size` bytes after their cursor. Past 32 bits it errs toward keeping a row.
#[inline(always)]
fn with_room<S: Simd>(s: S, rows: &Rows, cursors: &[usize; 64], size: usize) -> u64 {
    let size = u32::try_from(size).unwrap_or(u32::MAX);
    let needed = lanes!(|row| (cursors[row].min(u32::MAX as usize) as u32).saturating_add(size));
    !rows_where!(s, |sizes = rows.sizes, needed| s.lt::<u32>(sizes, needed))
}
