//! Which of 64 rows contain a literal: by a `scan` of those that lie together, and else one by one.

use super::finder::{Probes, ROW_PROBES};
use super::literal::Literal;
use super::scan::{self, Marks, Pace};
use crate::column::{Rows, select};
use crate::simd::{Lanes, Ones, Simd, rows_where, vectorized};

/// The scratch memory of a call's searches, and what they have learnt.
pub struct Searcher {
    marks: Marks,
    paces: [Pace; 16],
    starts: Lanes,
}

impl Searcher {
    pub fn new() -> Self {
        Self { marks: Marks::new(), paces: [Pace::new(); 16], starts: [0; 64] }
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
                    if let Some((matched, unsure)) = self.marks.scan(s, literal, pace, spans, &rows.sizes) {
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

#[inline(never)]
fn one_by_one<S: Simd>(s: S, literal: &Literal, pace: &mut Pace, rows: &Rows, live: u64) -> u64 {
    let mut starts = [0; 64];
    let found = find_in_each(s, literal, rows, live, &mut starts);
    if pace.stops_early {
        pace.stops_early =
            scan::is_most(Ones(found).fold(0, |early, row| early | u64::from(starts[row] < 64) << row), live);
    }
    found
}

/// Moves the cursor of each live row on to where `literal` next starts, and gives the rows where it does.
pub fn find_in_each<S: Simd>(s: S, literal: &Literal, rows: &Rows, live: u64, cursors: &mut [usize; 64]) -> u64 {
    match (literal.len(), literal.ignores_bits()) {
        (1, _) => find_with::<S, 1, true>(s, literal, rows, live, cursors),
        (_, false) => find_with::<S, ROW_PROBES, false>(s, literal, rows, live, cursors),
        (_, true) => find_with::<S, ROW_PROBES, true>(s, literal, rows, live, cursors),
    }
}

/// First tests the next 64 positions of every row with no branch, then searches the rows that this leaves open.
fn find_with<S: Simd, const N: usize, const IGNORES: bool>(
    s: S,
    literal: &Literal,
    rows: &Rows,
    live: u64,
    cursors: &mut [usize; 64],
) -> u64 {
    vectorized!(s, {
        let probes = Probes::<S, N>::new(s, literal);
        let likely = select!(rows, live, |row, text| {
            let candidates = probes.candidates::<IGNORES>(s, text.from(cursors[row]));
            cursors[row] += candidates.trailing_zeros() as usize;
            candidates != 0
        });
        let early = match literal.is_settled_by(N) {
            true => likely,
            false => select!(rows, likely, |row, text| literal.starts(&text.padded[cursors[row]..])),
        };
        let least = u32::try_from(literal.len()).unwrap_or(u32::MAX);
        let needed = crate::simd::lanes!(|row| (cursors[row].min(u32::MAX as usize) as u32).saturating_add(least));
        let open = live & !early & !rows_where!(s, |sizes = rows.sizes, needed| s.lt::<u32>(sizes, needed));
        early
            | select!(rows, open, |row, text| {
                probes.find::<IGNORES>(s, literal, text, cursors[row]).inspect(|&start| cursors[row] = start).is_some()
            })
    })
}
