//! Answering the terms of a plan as a `walk` comes to them: by a table of answers if the term's column has a
//! dictionary, and otherwise by the leaf's kernel.

use super::inputs::Inputs;
use super::walk::{Question, Visit, Visitor, Walk};
use crate::call::{Call, Result, Status};
use crate::column::{Column, Operand};
use crate::driver::{BLOCK_WORDS, Block, CodedBlock, Job, drive, words};
use crate::filter::compile::plan::{Footprint, Kind, Link, MOST_DECODED_WORDS, Plan, ROOT};
use crate::filter::compile::program::TermId;
use crate::filter::learn::order::Order;
use crate::filter::learn::tables::{Request, Tables};
use crate::kernels::text::SearchMemory;
use std::ops::Range;

/// What outlives a block. An evaluator has all of it, and a single call at most tables.
#[derive(Default)]
pub struct Memory<'m> {
    pub tables: Option<&'m mut dyn Tables>,
    pub order: Option<&'m mut Order>,
    /// By leaf.
    pub searches: &'m mut [SearchMemory],
}

pub struct Machine<'v, 'm, 'a> {
    pub cx: &'v Call,
    pub plan: &'v Plan,
    pub inputs: &'v Inputs<'v, 'a>,
    pub memory: &'v mut Memory<'m>,
    /// Those of the job that the walk is on.
    pub rows: Range<usize>,
}

impl Visitor for Machine<'_, '_, '_> {
    #[inline(always)]
    fn links(&self) -> &[Link] {
        self.memory.order.as_ref().map_or(&self.plan.links, |order| &order.links)
    }

    #[inline(always)]
    fn visit(&mut self, id: TermId, mut question: Question) -> Result<Visit> {
        let Self { cx, plan, inputs, .. } = *self;
        if !inputs.pieces.is_empty() && inputs.missing(plan.slots(id), &self.rows).is_some() {
            return Ok(Visit::Pause);
        }
        if let Some(order) = self.sampler() {
            order.enter(cx, id, question.selected);
        }
        let term = plan.term(id);
        if let (Some(table), Some(_)) = (term.table, &self.memory.tables)
            && self.answer_by_table(id, table as usize, &mut question)?
        {
            return Ok(Visit::Answered);
        }
        let Kind::Leaf(leaf) = term.kind else {
            self.sampler().into_iter().for_each(|order| order.open(id));
            return Ok(Visit::Open);
        };
        let forgetful = &mut SearchMemory::default();
        let search = self.memory.searches.get_mut(leaf as usize).unwrap_or(forgetful);
        let conditions = &|root, rows, selected: &mut _, truths: &mut _, is_three_valued, scratch: &mut _| {
            let walk = Walk::new(plan, root, selected, is_three_valued, scratch);
            Machine { cx, plan, inputs, memory: &mut Memory::default(), rows }.complete(walk, truths)
        };
        plan.leaves[leaf as usize].answer(cx, inputs, &self.rows, question, search, conditions)?;
        Ok(Visit::Answered)
    }

    #[inline(always)]
    fn leave(&mut self, term: TermId, undecided: &[u64]) {
        let Self { cx, plan, .. } = *self;
        if let Some(order) = self.sampler() {
            order.leave(cx, plan, term, undecided);
        }
    }
}

impl Machine<'_, '_, '_> {
    #[inline(always)]
    fn sampler(&mut self) -> Option<&mut Order> {
        self.memory.order.as_deref_mut().filter(|order| order.is_sampling())
    }

    /// Takes a walk that can't pause to its end. See [`Walk::finish`] for its answer.
    #[inline(never)]
    fn complete(&mut self, mut walk: Walk, truths: &mut [u64]) -> Result {
        let cx = self.cx;
        if let Err(failed) = walk.run(cx, self) {
            self.memory.order.iter_mut().for_each(|order| order.guard(self.plan, walk.term));
            return Err(failed);
        }
        walk.finish(truths);
        Ok(())
    }

    /// Says whether it could.
    #[inline(never)]
    fn answer_by_table(&mut self, term: TermId, table: usize, question: &mut Question) -> Result<bool> {
        let Self { cx, plan, inputs, .. } = *self;
        let slot = plan.tables[table].1;
        let spare = &mut None;
        let operand = inputs.operand(slot, spare)?;
        let (Some(entries), Some(tables)) = (operand.dictionary(), &mut self.memory.tables) else { return Ok(false) };
        let Question { selected, truths, nulls, scratch } = question;
        inputs.with_cursor(slot, |cursor| {
            let block = &mut CodedBlock { operand, cursor, rows: inputs.own_rows(slot, &self.rows), selected };
            let request =
                Request { table, slot: slot as usize, entries: &entries, block, is_three_valued: nulls.is_some() };
            let Some(mut table) = tables.get(cx, &request)? else { return Ok(false) };
            let test = &mut |entries: &Column, job: &Job| test_entries(cx, plan, term, inputs, entries, job, scratch);
            Ok(table.answer(cx, block, truths, nulls.as_deref_mut(), test))
        })
    }
}

/// Runs a term that reads one column on some entries of its dictionary.
fn test_entries(
    cx: &Call,
    plan: &Plan,
    term: TermId,
    inputs: &Inputs,
    entries: &Column,
    job: &Job,
    arena: &mut [u64],
) -> Result {
    let uncached = &|_: &_| Ok(Operand::Plain(*entries));
    let inputs = &Inputs { cached: &[], cursors: &[], pieces: &[], uncached, ..*inputs };
    if let Some(leaf) = plan.leaf(term).filter(|leaf| leaf.program.steps.is_empty()) {
        return leaf.test_plain(cx, inputs, &(0..job.rows), job, &mut SearchMemory::default());
    }
    let masks = plan.footprint.masks - 2 - 2 * plan.term(term).depth as usize;
    let step = words_at_a_time(&Footprint { masks, ..plan.footprint }, arena.len());
    drive(cx, job, &[], &mut |block| {
        each_part(cx, block, step, |rows, selected, truths| {
            let walk = Walk::new(plan, term, selected, job.out.has_validity(), arena);
            Machine { cx, plan, inputs, memory: &mut Memory::default(), rows }.complete(walk, truths)
        })
    })
}

/// How many words of rows a walk takes at a time. Its masks get at most half of an arena that is short.
pub fn words_at_a_time(footprint: &Footprint, arena_words: usize) -> usize {
    if footprint.masks * BLOCK_WORDS + footprint.of_leaves(MOST_DECODED_WORDS) <= arena_words {
        return BLOCK_WORDS;
    }
    (arena_words.saturating_sub(footprint.of_leaves(MOST_DECODED_WORDS)) / (2 * footprint.masks)).clamp(1, BLOCK_WORDS)
}

/// Gives `body` the rows, the live ones and room for the hits of each `step` words of a block that have any.
#[inline(always)]
pub fn each_part(
    cx: &Call,
    block: &mut Block,
    step: usize,
    mut body: impl FnMut(Range<usize>, &mut [u64], &mut [u64]) -> Result,
) -> Result {
    let end = block.first + block.rows;
    let is_whole = step >= block.live.len();
    let mut first = block.first;
    for (live, hits) in block.live.chunks_mut(step).zip(block.hits.chunks_mut(step)) {
        if is_whole || words::any(live) {
            body(first..end.min(first + 64 * step), live, hits).map_err(|failed| cx.shift(failed, first))?;
        }
        first += 64 * step;
    }
    Ok(())
}

/// The quickest plan of a filter, and the one that has its terms as they were written.
pub struct Plans {
    pub quickest: Plan,
    pub as_written: Plan,
    /// Enough for either.
    pub footprint: Footprint,
}

impl Plans {
    /// Runs the quickest plan on whole columns, `step` words at a time. An error may come of its order, so the rows are
    /// then run again as written.
    pub fn run(
        &self,
        cx: &Call,
        inputs: &Inputs,
        memory: &mut Memory,
        job: &Job,
        arena: &mut [u64],
        step: usize,
    ) -> Result {
        let is_three_valued = job.negate || job.out.has_validity();
        drive(cx, job, &[], &mut |block| {
            each_part(cx, block, step, |rows, selected, truths| {
                let plan = &self.quickest;
                memory.order.iter_mut().for_each(|order| order.begin(rows.len()));
                let walk = Walk::new(plan, ROOT, selected, is_three_valued, arena);
                let Err(failed) = (Machine { cx, plan, inputs, memory, rows: rows.clone() }).complete(walk, truths)
                else {
                    memory.order.iter_mut().for_each(|order| order.end(plan, rows.len()));
                    return Ok(());
                };
                if cx.report(failed).status == Status::Memory {
                    return Err(cx.out_of_memory());
                }
                let plan = &self.as_written;
                let walk = Walk::new(plan, ROOT, selected, is_three_valued, arena);
                Machine { cx, plan, inputs, memory: &mut Memory::default(), rows }.complete(walk, truths)
            })
        })
    }
}
