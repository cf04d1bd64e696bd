//! One thread's memory of a filter: scratch, each dictionary's answers, the order of the terms, and what its text
//! searches have learnt.

use super::compiled::Filter;
use super::inputs::Batch;
use super::machine::Memory;
use super::scan::{Pieces, Scan, Window};
use crate::call::{Call, Result, Shared};
use crate::driver::Job;
use crate::filter::compile::plan::MOST_DECODED_WORDS;
use crate::filter::learn::order::Order;
use crate::filter::learn::tables::HeapTables;
use crate::kernels::text::SearchMemory;

/// The words of a cache line.
const LINE_WORDS: usize = 8;

pub struct Evaluator {
    pub filter: Shared<Filter>,
    pub tables: HeapTables,
    pub order: Order,
    searches: Vec<SearchMemory>,
    window: Window,
    /// With a line to spare, so that it can start on one.
    arena: Vec<u64>,
}

impl Evaluator {
    pub fn new(cx: &Call, filter: Shared<Filter>) -> Result<Self> {
        let plan = &filter.plans.quickest;
        let slots = filter.columns().len();
        Ok(Self {
            tables: HeapTables::new(cx, slots, plan.tables.len())?,
            order: Order::new(cx, plan)?,
            searches: cx.filled(SearchMemory::default(), plan.leaves.len())?,
            window: Window::new(cx, slots)?,
            arena: cx.filled(0, filter.arena_words(usize::MAX, MOST_DECODED_WORDS) + LINE_WORDS)?,
            filter,
        })
    }

    /// `dictionary_id` gives the id for a column's index in the batch, or 0.
    pub fn run(&mut self, cx: &Call, batch: &Batch, dictionary_id: &dyn Fn(usize) -> u64, job: &Job) -> Result {
        let Self { filter, tables, order, searches, arena, .. } = self;
        batch.open(cx, &filter.tree, &filter.columns, |inputs, are_direct| {
            filter.check_units(cx, inputs)?;
            if let Some(leaf) = filter.only_test().filter(|_| are_direct) {
                return leaf.test_plain(cx, inputs, &(0..job.rows), job, &mut searches[0]);
            }
            let mut memory = Memory { tables: None, order: Some(order), searches };
            if !are_direct {
                for column in filter.columns() {
                    tables.meet(
                        column.slot,
                        inputs.operand(column.slot as u32, &mut None)?,
                        dictionary_id(column.index),
                    );
                }
                memory.tables = Some(tables);
            }
            filter.plans.run(cx, inputs, &mut memory, job, on_a_line(arena), filter.step)
        })
    }

    pub fn scan(&mut self, cx: &Call, pieces: &mut dyn Pieces, job: &Job) -> Result {
        let Self { filter, tables, order, searches, window, arena } = self;
        Scan { cx, filter, pieces, window, tables, order, searches }.run(job, on_a_line(arena))
    }
}

fn on_a_line(arena: &mut [u64]) -> &mut [u64] {
    let skipped = arena.as_ptr().addr().wrapping_neg() % (8 * LINE_WORDS) / 8;
    &mut arena[skipped..]
}
