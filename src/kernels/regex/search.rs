//! Finds the first place in each row where a landmark starts, and from that the first where a match could.

use super::adjacent::Adjacent;
use super::buckets::Buckets;
use super::dfa::Cursors;
use super::landmarks::Landmark;
use super::lines::{Candidate, Candidates, Copies, LINES_AT_ONCE, Lines, Spacing, retain};
use super::probes::Probes;
use crate::call::{Call, Result};
use crate::column::Text;
use crate::simd::{Ones, Simd, low_bits, vectorized};
use std::hint::select_unpredictable;
use std::ops::Range;

/// The DFA takes this many bytes at once, so a shorter lead isn't worth trimming.
const SHORT_LEAD: usize = 8;
/// A row gives twice as many lines to each batch as to the last, up to this many. So a search of a long row takes time
/// in step with how far in the landmark lies.
const MOST_LINES_OF_A_ROW: usize = 64;

pub struct Search {
    stretches: Vec<Probes>,
    /// Goes first, if that is quicker than the first probe of each stretch.
    buckets: Option<Buckets>,
    spacing: Spacing,
    /// The size of the shortest stretch.
    shortest: usize,
    /// The most bytes that come before the landmark in a match, and which they can be.
    lead: usize,
    lead_bytes: [[u8; 16]; 2],
    /// No stretch that is part of a match ends further into its row.
    horizon: usize,
}

#[derive(Default)]
pub struct Found {
    /// The rows that hold the landmark.
    pub holding: u64,
    /// Those of them that are known to match.
    pub proven: u64,
}

impl Found {
    #[inline(always)]
    fn add(&mut self, stretch: &Probes, rows: u64) {
        self.holding |= rows;
        self.proven |= if stretch.is_proof { rows } else { 0 };
    }
}

impl Search {
    pub fn new(cx: &Call, landmark: &Landmark, is_anchored: bool) -> Result<Self> {
        let strays = cx.copied(&landmark.strays.starts)?;
        let all = cx.collect(landmark.stretches.iter().chain((!landmark.strays.is_empty()).then_some(&strays)))?;
        let mut stretches = Vec::new();
        for (index, stretch) in all.iter().enumerate() {
            cx.push(&mut stretches, Probes::new(cx, stretch, landmark.is_whole && index < landmark.stretches.len())?)?;
        }
        // Buckets see only a few places, which says little of a run.
        let step = stretches.iter().map(Probes::step).min().unwrap_or(64);
        let uses_buckets = step == 64 && stretches.iter().map(Probes::cost).sum::<usize>() > Buckets::COST;
        let sizes = || stretches.iter().map(|probes| probes.size);
        let lead = landmark.lead.most;
        Ok(Self {
            buckets: uses_buckets.then(|| Buckets::new(cx, &all)).transpose()?,
            spacing: Spacing { step, reach: stretches.iter().map(Probes::reach).max().unwrap_or(0) },
            shortest: sizes().min().unwrap_or(1),
            lead,
            lead_bytes: landmark.lead.bytes.table(),
            horizon: if is_anchored { lead.saturating_add(sizes().max().unwrap_or(0)) } else { usize::MAX },
            stretches,
        })
    }

    pub fn stretches(&self) -> usize {
        self.stretches.len()
    }

    /// If so, the DFA is quicker on a back end that has none.
    pub fn needs_shuffles(&self) -> bool {
        self.buckets.is_some() || self.stretches.iter().any(Probes::needs_shuffles)
    }

    /// Searches each of `rows` from its cursor. Where the landmark proves nothing, the cursor moves up to it.
    #[inline(always)]
    pub fn find<S: Simd>(&self, s: S, cursors: &mut Cursors, rows: u64) -> Found {
        let mut copies = Copies::new();
        let mut lines = Lines::new(self.spacing, &mut copies);
        let mut found = Found::default();
        let mut places = [usize::MAX; 64];
        let mut next = cursors.from;
        let mut waiting = rows;
        let mut most_lines = LINES_AT_ONCE;
        let end = |text: Text| (text.size.min(self.horizon) + 1).saturating_sub(self.shortest);
        while waiting != 0 {
            waiting = lines.fill(&cursors.texts, &mut next, waiting, most_lines, end);
            self.sift(s, &lines, &mut |stretch, candidates| {
                let mut holding = 0;
                for &candidate in candidates {
                    let (row, line_start) = lines.locate(candidate);
                    let place = line_start + candidate.places.trailing_zeros() as usize;
                    let is_in_row = place + stretch.size <= cursors.texts[row].size;
                    places[row] = places[row].min(select_unpredictable(is_in_row, place, usize::MAX));
                    holding |= u64::from(is_in_row) << row;
                }
                found.add(stretch, holding);
            });
            waiting &= !found.holding;
            most_lines = (2 * most_lines).min(MOST_LINES_OF_A_ROW);
        }
        for row in Ones(found.holding & !found.proven).map(|row| row % 64) {
            self.move_cursor(s, cursors, row, places[row]);
        }
        found
    }

    /// The same for whole rows, of which only those that hold the landmark get a cursor.
    #[inline(always)]
    pub fn find_in_adjacent<'a, S: Simd>(&self, s: S, cursors: &mut Cursors<'a>, rows: &Adjacent<'_, 'a>) -> Found {
        let mut copies = Copies::new();
        let mut lines = Lines::new(self.spacing, &mut copies);
        let mut found = Found::default();
        let mut places = [usize::MAX; 64];
        let mut left = rows.range(0).start..rows.range(63).end;
        while !left.is_empty() {
            left.start = lines.fill_from_one(rows.bytes, left.clone());
            self.sift(s, &lines, &mut |stretch, candidates| {
                let mut holding = 0;
                for &candidate in candidates {
                    let (_, line_start) = lines.locate(candidate);
                    let mut unseen = candidate.places;
                    while unseen != 0 {
                        let place = line_start + unseen.trailing_zeros() as usize;
                        let row = rows.row_at(place) % 64;
                        let Range { start, end } = rows.range(row);
                        let is_in_row = (start <= place) & (place + stretch.size <= end);
                        places[row] =
                            places[row].min(select_unpredictable(is_in_row, place.wrapping_sub(start), usize::MAX));
                        holding |= u64::from(is_in_row) << row;
                        // The rest of the row, or of the gap before it, tells nothing more.
                        let next = if place < start { start } else { end.max(place + 1) };
                        unseen &= !low_bits((next - line_start).min(64));
                    }
                }
                found.add(stretch, holding);
            });
        }
        for row in Ones(found.holding & !found.proven).map(|row| row % 64) {
            cursors.texts[row] = rows.text(row);
            self.move_cursor(s, cursors, row, places[row]);
        }
        found
    }

    /// Gives `note` each stretch with the places where it starts.
    #[inline(never)]
    fn sift<S: Simd>(&self, s: S, lines: &Lines, note: &mut dyn FnMut(&Probes, &[Candidate])) {
        vectorized!(s, self.sift_vectorized(s, lines, note));
    }

    #[inline(always)]
    fn sift_vectorized<S: Simd>(&self, s: S, lines: &Lines, note: &mut dyn FnMut(&Probes, &[Candidate])) {
        let mut in_buckets = Candidates::new();
        let mut candidates = Candidates::new();
        if let Some(buckets) = &self.buckets {
            // SAFETY: the lines have `self.spacing`, whose reach is the greatest of any stretch.
            unsafe { buckets.sift(s, lines, &mut in_buckets) };
            if in_buckets.is_empty() {
                return;
            }
        }
        let in_any_bucket = in_buckets.iter().fold(0, |all, candidate| all | candidate.buckets);
        for (index, stretch) in self.stretches.iter().enumerate() {
            if self.buckets.is_some() {
                let bucket = Buckets::of_stretch(index, self.stretches.len());
                if in_any_bucket & bucket == 0 {
                    continue;
                }
                candidates.clear();
                candidates.try_extend_from_slice(&in_buckets).expect("they have one capacity");
                retain(&mut candidates, |candidate| candidate.buckets & bucket != 0);
            }
            // SAFETY: as above.
            unsafe { stretch.sift(s, lines, &mut candidates, self.buckets.is_none()) };
            note(stretch, &candidates);
        }
    }

    /// Moves the cursor of a row up to where a match could start, given the first `place` of the landmark.
    #[inline(always)]
    fn move_cursor<S: Simd>(&self, s: S, cursors: &mut Cursors, row: usize, place: usize) {
        let mut from = cursors.from[row].max(place.saturating_sub(self.lead));
        let line_start = from.max(place.saturating_sub(64));
        if self.lead > SHORT_LEAD
            && let Some(line) = cursors.texts[row].padded[line_start..].first_chunk()
        {
            let outside = !s.in_set(&self.lead_bytes, line) & low_bits(place - line_start);
            from = outside.checked_ilog2().map_or(from, |last| line_start + last as usize + 1);
        }
        cursors.from[row] = from;
        cursors.until[row] = cursors.until[row].min(place);
    }
}
