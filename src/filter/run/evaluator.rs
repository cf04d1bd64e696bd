//! One thread's memory of a filter: scratch, each dictionary's answers, the order of the terms, the filters that have
//! been attached to it, and how far its scan has come.

use super::compiled::Filter;
use super::conjunction::{Attachment, Conjunction};
use super::inputs::{Batch, Inputs};
use super::machine::{is_three_valued, run_in_steps};
use super::scan::{Pieces, Scan, Start, Window};
use super::walk::Walk;
use crate::call::{Call, Result, Shared, fail};
use crate::column::Cursor;
use crate::driver::{BLOCK_WORDS, Job};
use crate::filter::compile::limits::MAX_ATTACHED;
use crate::filter::compile::plan::MOST_DECODED_BITS;
use std::cell::Cell;

/// The words of a cache line.
const LINE_WORDS: usize = 8;
/// The two masks of the AND that holds the attached filters.
const CONJUNCTION_WORDS: usize = 2 * BLOCK_WORDS;

pub struct Evaluator {
    /// The same as the first part's, to be borrowed while the parts change.
    own: Shared<Filter>,
    pub(in crate::filter) conjunction: Conjunction,
    window: Window,
    /// By place, for a batch. A scan has its own, so that it can be continued afterwards.
    cursors: Vec<Cursor>,
    /// Enough for any part, with a line to spare so that it can start on one.
    arena: Vec<u64>,
}

impl Evaluator {
    pub fn new(cx: &Call, filter: &Shared<Filter>) -> Result<Self> {
        let conjunction = Conjunction::new(cx, filter.clone())?;
        let mut evaluator = Self {
            own: filter.clone(),
            conjunction,
            window: Window::default(),
            cursors: Vec::new(),
            arena: Vec::new(),
        };
        evaluator.make_room(cx, filter, filter.columns().len())?;
        Ok(evaluator)
    }

    /// ANDs a filter to the others, in place of what the slot held. After an error nothing has changed.
    pub fn attach(&mut self, cx: &Call, slot: usize, filter: Option<&Shared<Filter>>, is_optional: bool) -> Result {
        if slot >= MAX_ATTACHED {
            fail!(
                cx,
                Argument,
                "slot is {slot}, but an evaluator has {MAX_ATTACHED}, from 0 (BSV_MAX_ATTACHED_FILTERS)"
            );
        }
        let Some(filter) = filter else {
            self.conjunction.detach(slot);
            return Ok(());
        };
        self.make_room(cx, filter, self.places() + filter.columns().len())?;
        self.conjunction.attach(cx, filter, Attachment { slot, is_optional })
    }

    fn make_room(&mut self, cx: &Call, filter: &Filter, places: usize) -> Result {
        let arena_words = filter.arena_words(usize::MAX, MOST_DECODED_BITS) + CONJUNCTION_WORDS + LINE_WORDS;
        cx.lengthen(&mut self.arena, arena_words, 0)?;
        cx.lengthen(&mut self.cursors, places, Cursor::default())?;
        self.window.make_room(cx, places)
    }

    /// How many columns its filters read or once read. A scan's [`Pieces`] have a place for each.
    pub fn places(&self) -> usize {
        self.conjunction.columns.len()
    }

    /// Its own filter, and then those that are attached.
    pub fn filters(&self) -> impl Iterator<Item = &Filter> {
        self.conjunction.parts.iter().map(|part| &*part.filter)
    }

    /// The columns that any of them reads, ascending.
    #[cfg(feature = "arrow")]
    pub fn used_columns(&self, cx: &Call) -> Result<Vec<crate::filter::compile::columns::UsedColumn>> {
        let mut used = cx.collect(self.filters().flat_map(Filter::columns).copied())?;
        used.sort_unstable_by_key(|column| (column.index, !column.needs_values()));
        used.dedup_by_key(|column| column.index);
        Ok(used)
    }

    /// `dictionary_id` gives the id for a column's index in the batch, or 0.
    pub fn run(&mut self, cx: &Call, batch: &Batch, dictionary_id: &dyn Fn(usize) -> u64, job: &Job) -> Result {
        self.prepare(cx, job)?;
        let Self { own, conjunction, cursors, arena, .. } = self;
        batch.open(cx, &own.tree, &own.columns, |inputs, are_direct| {
            own.check_units(cx, inputs)?;
            for (index, part) in conjunction.parts.iter_mut().enumerate() {
                part.knows_pieces = false;
                if index != 0 || !are_direct {
                    part.meet_batch(cx, inputs, dictionary_id, cursors)?;
                }
            }
            if let Some(leaf) = own.only_test().filter(|_| are_direct)
                && conjunction.order.paused().count() + 1 == conjunction.parts.len()
                && conjunction.order.skip(job.rows)
            {
                return leaf.test_plain(cx, inputs, &(0..job.rows), job, &mut conjunction.parts[0].searches[0]);
            }
            let inputs = &Inputs { cursors: Cell::from_mut(&mut cursors[..]).as_slice_of_cells(), ..*inputs };
            let arena = on_a_line(arena);
            run_in_steps(cx, job, conjunction.step(), |version, rows, selected, truths| {
                let mut walk = Walk::new(conjunction.begin(version, rows.len()), selected, is_three_valued(job), arena);
                conjunction.walk(cx, version, &mut walk, inputs, &rows)?;
                walk.finish(truths);
                Ok(())
            })
        })
    }

    pub fn scan(&mut self, cx: &Call, pieces: &mut dyn Pieces, start: Start, job: &Job) -> Result {
        self.prepare(cx, job)?;
        let Self { own, conjunction, window, arena, .. } = self;
        Scan { cx, own, conjunction, pieces, window }.run(start, job, on_a_line(arena))
    }

    /// A negation would turn the rows that a paused filter lets through into rows that are lost.
    #[inline(always)]
    fn prepare(&mut self, cx: &Call, job: &Job) -> Result {
        if job.negate {
            self.filters().try_for_each(|filter| filter.check_negation(cx))?;
        }
        self.conjunction.order.allow_pauses(!job.negate);
        Ok(())
    }
}

fn on_a_line(arena: &mut [u64]) -> &mut [u64] {
    let skipped = arena.as_ptr().addr().wrapping_neg() % (8 * LINE_WORDS) / 8;
    &mut arena[skipped..]
}
