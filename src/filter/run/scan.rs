//! Filtering columns that come in pieces, each fetched only when a term has rows to test in it.
//!
//! The rows go by in segments that lie within every piece that is held. A walk pauses when a term lacks a column. If the
//! piece that is fetched holds the whole segment, as it nearly always does, the walk goes on. Otherwise the rows that are
//! decided keep their answers, and the others start again in a segment that fits.
//!
//! A column's requests must ascend. So a piece is fetched only for the first row that the whole filter hasn't decided.
//! If a term wants one for a later row, the rows before that are finished first.

use super::compiled::Filter;
use super::inputs::Inputs;
use super::machine::{Machine, Memory};
use super::walk::Walk;
use crate::call::{Call, Result, Status, fail};
use crate::column::{Cursor, Operand, Scratch};
use crate::driver::{BLOCK_WORDS, Block, Job, drive_once, words};
use crate::filter::compile::columns::UsedColumn;
use crate::filter::compile::plan::ROOT;
use crate::filter::learn::order::Order;
use crate::filter::learn::tables::HeapTables;
use crate::kernels::text::SearchMemory;
use std::cell::Cell;
use std::ops::Range;

/// Some consecutive rows of one column.
pub struct Piece<'a> {
    pub operand: Operand<'a>,
    pub first_row: usize,
    pub dictionary_id: u64,
}

/// Holds one piece of each column, and lends it until the next is fetched.
pub trait Pieces {
    /// Replaces the column's piece by one that holds `row`.
    fn fetch(&mut self, cx: &Call, column: &UsedColumn, row: usize) -> Result;

    /// The last that was fetched.
    fn piece(&self, cx: &Call, column: &UsedColumn) -> Result<Piece<'_>>;
}

/// For each slot, the rows of the piece that is held, and how far it has been read.
pub struct Window {
    rows: Vec<Range<usize>>,
    cursors: Vec<Cursor>,
}

impl Window {
    pub fn new(cx: &Call, slots: usize) -> Result<Self> {
        Ok(Self { rows: cx.filled(0..0, slots)?, cursors: cx.filled(Cursor::default(), slots)? })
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
    pub filter: &'s Filter,
    pub pieces: &'s mut dyn Pieces,
    pub window: &'s mut Window,
    pub tables: &'s mut HeapTables,
    pub order: &'s mut Order,
    pub searches: &'s mut [SearchMemory],
}

/// How a walk of a segment ended.
enum Ending {
    Done,
    /// The undecided rows start again, and those before this one are finished first.
    Restart {
        before: usize,
    },
    /// The undecided rows start again, with the terms as they were written.
    Replay,
}

impl Scan<'_> {
    pub fn run(&mut self, job: &Job, arena: &mut [u64]) -> Result {
        self.window.rows.fill(0..0);
        let is_three_valued = job.negate || job.out.has_validity();
        drive_once(self.cx, job, &mut |block| self.block(block, is_three_valued, arena))
    }

    fn block(&mut self, block: &mut Block, is_three_valued: bool, arena: &mut [u64]) -> Result {
        let [pending, selected, changed] = &mut [Scratch::<BLOCK_WORDS>::new(), Scratch::new(), Scratch::new()];
        let pending = pending.copy_of(block.live);
        let mut cut = 0;
        let mut replay_end = 0;
        while let Some(row) = words::first_row(pending) {
            let start = block.first + row / 64 * 64;
            let row = block.first + row;
            let end = if row < cut { cut } else { block.first + block.rows };
            let rows = self.window.segment(row, start..end.min(start + 64 * self.filter.step));
            let offset = rows.start - block.first;
            let selected = selected.filled(rows.len().div_ceil(64), 0);
            words::extract(pending, offset, rows.len(), selected);
            let changed = changed.copy_of(selected);

            let is_replay = row < replay_end;
            let plans = &self.filter.plans;
            let plan = if is_replay { &plans.as_written } else { &plans.quickest };
            let mut walk = Walk::new(plan, ROOT, selected, is_three_valued, arena);
            match self.walk(&mut walk, &rows, is_replay)? {
                Ending::Done => {
                    words::flip(pending, offset, changed);
                    let (truths, nulls) = walk.answer();
                    words::combine(changed, truths, |selected, truth| selected & truth);
                    words::flip(block.hits, offset, changed);
                    nulls.inspect(|nulls| words::flip(block.live, offset, nulls));
                    continue;
                }
                Ending::Restart { before } => cut = before,
                Ending::Replay => replay_end = rows.end,
            }
            let (undecided, answer) = walk.undecided();
            words::combine(changed, undecided, |selected, undecided| selected & !undecided);
            words::flip(pending, offset, changed);
            if answer {
                words::flip(block.hits, offset, changed);
            }
        }
        Ok(())
    }

    fn walk(&mut self, walk: &mut Walk, rows: &Range<usize>, is_replay: bool) -> Result<Ending> {
        let cx = self.cx;
        let plan = walk.plan;
        if !is_replay {
            self.order.begin(rows.len());
        }
        loop {
            let slot = match self.resume(walk, rows, is_replay) {
                Ok(Some(slot)) => slot,
                Ok(None) if is_replay => return Ok(Ending::Done),
                Ok(None) => {
                    self.order.end(plan, rows.len());
                    return Ok(Ending::Done);
                }
                Err(failed) => {
                    let report = cx.report(failed);
                    if is_replay || report.status == Status::Memory {
                        return Err(cx.shift(cx.repeat(report), rows.start));
                    }
                    self.order.guard(plan, walk.term);
                    return Ok(Ending::Replay);
                }
            };
            // A trial isn't worth a piece that the best order might not need.
            if !is_replay && self.order.cancel_trial(plan) {
                return Ok(Ending::Restart { before: rows.end });
            }
            let first_of = |mask| rows.start + words::first_row(mask).expect("a term is reached only with rows");
            let row = first_of(walk.waiting());
            if first_of(walk.undecided().0) < row {
                return Ok(Ending::Restart { before: row });
            }
            let started = self.order.now();
            let piece = self.fetch(&self.filter.columns()[slot as usize], row)?;
            if !is_replay {
                self.order.fetched(plan, walk.term, started, piece.len());
            }
            if piece.start > rows.start || piece.end < rows.end {
                return Ok(Ending::Restart { before: rows.end });
            }
        }
    }

    /// Goes on with the pieces that are held, and gives the slot of one that is lacking.
    fn resume(&mut self, walk: &mut Walk, rows: &Range<usize>, is_replay: bool) -> Result<Option<u32>> {
        let cx = self.cx;
        let plan = walk.plan;
        let inputs = &Inputs {
            tree: &self.filter.tree,
            columns: &self.filter.columns,
            has_whole_integers: false,
            cached: &[],
            cursors: Cell::from_mut(&mut self.window.cursors[..]).as_slice_of_cells(),
            pieces: &self.window.rows,
            uncached: &|column| Ok(self.pieces.piece(cx, column)?.operand),
        };
        let memory = &mut match is_replay {
            true => Memory::default(),
            false => Memory { tables: Some(self.tables), order: Some(self.order), searches: self.searches },
        };
        let is_done = walk.run(cx, &mut Machine { cx, plan, inputs, memory, rows: rows.clone() })?;
        Ok(if is_done { None } else { inputs.missing(plan.slots(walk.term), rows) })
    }

    /// Fetches and checks a piece, and gives its rows.
    fn fetch(&mut self, column: &UsedColumn, row: usize) -> Result<Range<usize>> {
        let cx = self.cx;
        let columns = &self.filter.columns;
        self.pieces.fetch(cx, column, row)?;
        let piece = self.pieces.piece(cx, column).map_err(|failed| columns.blame(cx, cx.blame(failed, row), column))?;
        let (first, length) = (piece.first_row, piece.operand.rows());
        let rows = first..first.saturating_add(length);
        if !rows.contains(&row) {
            let index = column.index;
            fail!(cx, Argument at row, "fetch: the piece of column {index} has {length} rows from {first}, and not the one asked for");
        }
        columns.check(cx, column, piece.operand.data_type()).map_err(|failed| cx.blame(failed, row))?;
        self.tables.meet(column.slot, &piece.operand, piece.dictionary_id);
        self.window.cursors[column.slot] = Cursor::default();
        self.window.rows[column.slot] = rows.clone();
        Ok(rows)
    }
}
