//! Filtering columns that come in pieces, each fetched only when a term has rows to test in it.
//!
//! The rows go by in *segments*, and each is one walk. A walk pauses when a term lacks a column. If the piece that is
//! fetched holds the whole segment, as it nearly always does, the walk goes on. Otherwise the rows that are decided keep
//! their answers, and the others start again in a segment that fits.
//!
//! Take `x > 0 AND y > 0` on rows 0 to 99, where `x` is one piece and passes rows 70 and 90, and `y` has pieces of 40:
//!
//! | segment | what happens                                                                   | pending after |
//! |---------|--------------------------------------------------------------------------------|---------------|
//! | 0..100  | `x` is fetched and tested. `y` is fetched at row 70, but its piece is 40..80.  | 70, 90        |
//! | 64..80  | Both pieces are held, so row 70 is answered.                                   | 90            |
//! | 80..100 | `x` is tested again, and `y` is fetched at row 90. Its first piece never was.  | none          |
//!
//! The invariants:
//!
//! 1. A selected row is *pending* until its answer is written, which happens once.
//! 2. A piece is fetched only at the first row that is pending and that the walk hasn't decided. So each column's
//!    requests ascend, and no piece is wanted after it has been replaced.
//! 3. A segment starts at or after the start of every piece that holds its first pending row, and ends within them. So a
//!    piece holds the whole segment unless it ends too soon, which is all that a term has to check.
//! 4. Each walk ends its segment, fetches a piece, or uses up a cut, a trial or a replay, all of which are bounded.

use super::compiled::Filter;
use super::conjunction::Conjunction;
use super::inputs::Inputs;
use super::machine::{Version, is_three_valued};
use super::walk::Walk;
use crate::call::{Call, Result, Status, fail};
use crate::column::{Cursor, Operand, Scratch};
use crate::driver::{BLOCK_WORDS, Block, Job, drive_once, words};
use std::cell::Cell;
use std::ops::Range;

/// Under an OR, a term may want a piece for a later row than the first undecided one. The segment is then *cut*: the
/// rows before are finished first, as they may not need that column. Each cut repeats some terms, so after this many in
/// a block the piece is fetched for the first undecided row.
const MOST_CUTS: usize = 8;

/// What is known of a piece besides its rows.
#[derive(Clone, Copy)]
pub struct Piece {
    pub first_row: usize,
    pub dictionary_id: u64,
}

/// Holds one piece of each column, and lends it until the next is fetched.
pub trait Pieces {
    /// Replaces the piece at `place` by one of the column with this `index` that holds `row`.
    fn fetch(&mut self, cx: &Call, place: usize, index: usize, row: usize) -> Result<Piece>;

    /// By place, the rows of the last piece that was fetched.
    fn operands(&self) -> &[Operand<'_>];
}

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    /// At row 0, with no pieces.
    Afresh,
    /// After the last scan, whose pieces are still held.
    Continue,
    /// After the last scan, whose loans have ended. Its pieces are asked for again, and read on from where they were.
    ContinueAndRefetch,
}

/// The pieces that a scan holds, by place.
#[derive(Default)]
pub struct Window {
    rows: Vec<Range<usize>>,
    cursors: Vec<Cursor>,
    dictionary_ids: Vec<u64>,
    /// Where the last scan ended, unless it failed or there has been none.
    end: Option<usize>,
}

impl Window {
    pub fn make_room(&mut self, cx: &Call, places: usize) -> Result {
        cx.lengthen(&mut self.cursors, places, Cursor::default())?;
        cx.lengthen(&mut self.dictionary_ids, places, 0)?;
        cx.lengthen(&mut self.rows, places, 0..0)
    }

    /// The part of `rows` around `row` that lies within each piece that holds that row.
    fn segment(&self, row: usize, mut rows: Range<usize>) -> Range<usize> {
        for piece in &self.rows {
            // The next piece is likely as long as the last. Rows beyond it would be tested in vain.
            let likely_end = piece.end.saturating_add(piece.len());
            if piece.end > row {
                rows = rows.start.max(piece.start)..rows.end.min(piece.end);
            } else if likely_end > row {
                rows = rows.start.max(piece.end)..rows.end.min(likely_end);
            }
        }
        rows
    }
}

pub struct Scan<'s> {
    pub cx: &'s Call,
    /// The evaluator's own filter.
    pub own: &'s Filter,
    pub conjunction: &'s mut Conjunction,
    pub pieces: &'s mut dyn Pieces,
    pub window: &'s mut Window,
}

/// How a walk of a segment ended. After any but the first, its undecided rows start again.
enum Ending {
    Done,
    /// The pieces or the order of the terms have changed.
    Restart,
    /// The rows before this one are to be finished first.
    Cut(usize),
    /// A term has failed, perhaps only because of its order, so the segment is to be run as written.
    Replay,
}

impl Scan<'_> {
    /// Rows count from the start of the first scan, in errors too, and the job's masks from that of this one.
    pub fn run(&mut self, start: Start, job: &Job, arena: &mut [u64]) -> Result {
        let cx = self.cx;
        let first = match (start, self.window.end) {
            (Start::Afresh, _) => 0,
            (_, Some(end)) => end,
            (_, None) => {
                fail!(cx, Argument, "there is no scan to continue: there has been none, or the last one failed")
            }
        };
        let Some(end) = first.checked_add(job.rows).filter(|&end| isize::try_from(end).is_ok()) else {
            fail!(cx, Argument, "rows: the size overflows with {} rows after {first}", job.rows)
        };
        match start {
            Start::Afresh => self.window.rows.fill(0..0),
            Start::Continue => {}
            Start::ContinueAndRefetch => self.refetch(first)?,
        }
        self.introduce_pieces(first)?;
        self.window.end = None;
        drive_once(cx, job, &mut |block| self.block(block, first + block.first, is_three_valued(job), arena))?;
        self.window.end = Some(end);
        Ok(())
    }

    /// Borrows again each piece that holds `row`, unless no filter reads its column any more.
    fn refetch(&mut self, row: usize) -> Result {
        for place in 0..self.conjunction.columns.len() {
            let (index, held) = (self.conjunction.columns[place], self.window.rows[place].clone());
            if held.end <= row {
                continue;
            }
            if self.conjunction.parts.iter().all(|part| part.filter.column(index).is_none()) {
                self.window.rows[place] = 0..0;
                continue;
            }
            let piece = self.pieces.fetch(self.cx, place, index, row)?;
            let operand = &self.pieces.operands()[place];
            if (piece.first_row, operand.rows(), piece.dictionary_id)
                != (held.start, held.len(), self.window.dictionary_ids[place])
            {
                self.hold(place, piece, row)?;
            } else {
                self.conjunction.parts.iter().try_for_each(|part| part.check(self.cx, index, operand))?;
            }
        }
        Ok(())
    }

    /// Shows the pieces that hold `row` to each filter that was attached, or has run on a batch, since they were fetched.
    fn introduce_pieces(&mut self, row: usize) -> Result {
        let Conjunction { parts, columns, .. } = self.conjunction;
        for part in parts.iter_mut().filter(|part| !part.knows_pieces) {
            for (place, &index) in columns.iter().enumerate().filter(|&(place, _)| self.window.rows[place].end > row) {
                part.meet(self.cx, index, &self.pieces.operands()[place], self.window.dictionary_ids[place])?;
            }
            part.knows_pieces = true;
        }
        Ok(())
    }

    /// Answers a block that starts at this row of the scan.
    fn block(&mut self, block: &mut Block, first: usize, is_three_valued: bool, arena: &mut [u64]) -> Result {
        let [pending, selected, answered] = &mut [Scratch::<BLOCK_WORDS>::new(), Scratch::new(), Scratch::new()];
        let pending = pending.copy_of(block.live);
        let most_rows = 64 * self.conjunction.step();
        let mut cuts_left = MOST_CUTS;
        // A segment that starts before either of these ends by it, or is run as written.
        let mut finish_first = 0;
        let mut replay_end = 0;
        while let Some(offset) = words::first_row(pending) {
            let (row, start) = (first + offset, first + offset / 64 * 64);
            let end = if row < finish_first { finish_first } else { first + block.rows };
            let rows = self.window.segment(row, start..end.min(start + most_rows));
            let offset = rows.start - first;
            let selected = selected.filled(rows.len().div_ceil(64), 0);
            words::extract(pending, offset, rows.len(), selected);
            let answered = answered.copy_of(selected);

            let version = if row < replay_end { Version::AsWritten } else { Version::Quickest };
            let mut walk = Walk::new(self.conjunction.begin(version, rows.len()), selected, is_three_valued, arena);
            let ending = self.walk(&mut walk, version, &rows, cuts_left != 0)?;
            match ending {
                Ending::Done => {}
                Ending::Restart => finish_first = rows.end,
                Ending::Replay => replay_end = rows.end,
                Ending::Cut(row) => {
                    finish_first = row;
                    cuts_left -= 1;
                }
            }

            // By invariant 1, a flip clears bits of `pending` and `block.live`, and sets those of `block.hits`.
            if let Ending::Done = ending {
                let (truths, nulls) = walk.answer();
                words::flip(pending, offset, answered);
                words::combine(answered, truths, |answered, truth| answered & truth);
                words::flip(block.hits, offset, answered);
                nulls.inspect(|nulls| words::flip(block.live, offset, nulls));
            } else {
                let (undecided, are_others_true) = walk.undecided();
                words::combine(answered, undecided, |selected, undecided| selected & !undecided);
                words::flip(pending, offset, answered);
                if are_others_true {
                    words::flip(block.hits, offset, answered);
                }
            }
        }
        Ok(())
    }

    /// Takes a walk as far as the segment's `rows` allow, and fetches what it pauses for.
    fn walk(&mut self, walk: &mut Walk, version: Version, rows: &Range<usize>, may_cut: bool) -> Result<Ending> {
        let cx = self.cx;
        let is_quickest = version == Version::Quickest;
        loop {
            let place = match self.resume(walk, version, rows) {
                Ok(Some(place)) => place,
                Ok(None) => return Ok(Ending::Done),
                Err(failed) => {
                    let report = cx.report(failed);
                    let may_be_the_order = is_quickest && report.status != Status::Memory;
                    return if may_be_the_order {
                        Ok(Ending::Replay)
                    } else {
                        Err(cx.shift(cx.repeat(report), rows.start))
                    };
                }
            };
            // A trial isn't worth a piece that the best order might not need.
            if is_quickest && self.conjunction.order.end_trial() {
                return Ok(Ending::Restart);
            }
            let first_of = |mask| rows.start + words::first_row(mask).expect("a term is reached only with rows");
            let (row, wanted) = (first_of(walk.undecided().0), first_of(walk.waiting()));
            if row < wanted && may_cut {
                return Ok(Ending::Cut(wanted));
            }
            let started = self.conjunction.order.now();
            let piece = self.pieces.fetch(cx, place, self.conjunction.columns[place], row)?;
            let piece = self.hold(place, piece, row)?;
            if is_quickest {
                self.conjunction.order.fetched(walk.term, started, piece.len());
            }
            if piece.start > rows.start || piece.end < rows.end {
                return Ok(Ending::Restart);
            }
        }
    }

    /// Goes on with the pieces that are held, and gives the place of one that is lacking.
    fn resume(&mut self, walk: &mut Walk, version: Version, rows: &Range<usize>) -> Result<Option<usize>> {
        let inputs = &Inputs {
            tree: &self.own.tree,
            columns: &self.own.columns,
            places: &[],
            cached: self.pieces.operands(),
            cursors: Cell::from_mut(&mut self.window.cursors[..]).as_slice_of_cells(),
            pieces: &self.window.rows,
            uncached: &|_| unreachable!("every place has an operand"),
        };
        self.conjunction.walk(self.cx, version, walk, inputs, rows)
    }

    /// Checks a piece that has just been fetched for `row`, and gives its rows.
    fn hold(&mut self, place: usize, piece: Piece, row: usize) -> Result<Range<usize>> {
        let cx = self.cx;
        let (index, operand) = (self.conjunction.columns[place], &self.pieces.operands()[place]);
        let (first, length) = (piece.first_row, operand.rows());
        let rows = first..first.saturating_add(length);
        self.window.rows[place] = 0..0;
        if !rows.contains(&row) {
            fail!(cx, Argument at row, "fetch: the piece of column {index} has {length} rows from {first}, and not the one asked for");
        }
        for part in &mut self.conjunction.parts {
            part.meet(cx, index, operand, piece.dictionary_id).map_err(|failed| cx.blame(failed, row))?;
        }
        self.window.cursors[place] = Cursor::default();
        self.window.dictionary_ids[place] = piece.dictionary_id;
        self.window.rows[place] = rows.clone();
        Ok(rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_segment_lies_within_the_pieces_that_are_held_and_the_likely_next_ones() {
        let window = Window { rows: vec![0..100, 40..80, 0..0], ..Window::default() };
        assert_eq!(window.segment(70, 64..100), 64..80);
        assert_eq!(window.segment(90, 64..100), 80..100);
        assert_eq!(window.segment(110, 64..4096), 100..120);
        assert_eq!(window.segment(500, 448..4096), 448..4096);
    }
}
