//! Answering the terms of a plan as a `walk` comes to them: by a table of answers if the term's column has a
//! dictionary, and otherwise by the leaf's kernel.

use super::inputs::Inputs;
use super::registers::Condition;
use super::walk::{Question, Visit, Visitor, Walk};
use crate::call::{Call, Result, Status};
use crate::column::{Column, Operand};
use crate::driver::{BLOCK_WORDS, Block, CodedBlock, Job, drive, words};
use crate::filter::compile::plan::{Footprint, MOST_DECODED_BITS, Plan};
use crate::filter::compile::term::{Kind, Term, TermId};
use crate::filter::learn::tables::{Request, Tables};
use crate::kernels::text::SearchMemory;
use std::ops::Range;

/// What outlives a block.
#[derive(Default)]
pub struct Memory<'m> {
    pub tables: Option<&'m mut dyn Tables>,
    /// By leaf. It may stop short.
    pub searches: &'m mut [SearchMemory],
}

pub struct Machine<'v, 'm, 'a> {
    pub cx: &'v Call,
    pub plan: &'v Plan,
    pub inputs: &'v Inputs<'v, 'a>,
    pub memory: Memory<'m>,
    /// The rows that the walk is on.
    pub rows: Range<usize>,
}

impl Visitor for Machine<'_, '_, '_> {
    #[inline(always)]
    fn terms(&self) -> &[Term] {
        &self.plan.terms
    }

    #[inline(always)]
    fn visit(&mut self, id: TermId, question: Question) -> Result<Visit> {
        self.answer(self.plan.term(id), question)
    }
}

impl Machine<'_, '_, '_> {
    /// Answers a term of the plan, or says that it is a group to be opened.
    #[inline(always)]
    pub fn answer(&mut self, term: &Term, mut question: Question) -> Result<Visit> {
        let Self { cx, plan, inputs, .. } = *self;
        if let (Some(table), Some(_)) = (term.table, &self.memory.tables)
            && self.answer_by_table(table as usize, &mut question)?
        {
            return Ok(Visit::Answered);
        }
        let Kind::Leaf(leaf) = term.kind else { return Ok(Visit::Open) };
        let forgetful = &mut SearchMemory::default();
        let search = self.memory.searches.get_mut(leaf as usize).unwrap_or(forgetful);
        let conditions = &|Condition { root, rows, selected, is_three_valued, truths, scratch }: Condition| {
            let walk = Walk::new(root, selected, is_three_valued, scratch);
            Machine { cx, plan, inputs, memory: Memory::default(), rows }.complete(walk, truths)
        };
        plan.leaves[leaf as usize].answer(cx, inputs, &self.rows, question, search, conditions)?;
        Ok(Visit::Answered)
    }

    /// Takes a walk to its end. See [`Walk::finish`] for its answer.
    #[inline(never)]
    pub fn complete(&mut self, mut walk: Walk, truths: &mut [u64]) -> Result {
        walk.run(self.cx, self)?;
        walk.finish(truths);
        Ok(())
    }

    /// Says whether it could.
    #[inline(never)]
    fn answer_by_table(&mut self, table: usize, question: &mut Question) -> Result<bool> {
        let Self { cx, plan, inputs, .. } = *self;
        let (term, slot) = plan.tables[table];
        let spare = &mut None;
        let operand = inputs.operand(slot, spare)?;
        let Memory { tables, searches } = &mut self.memory;
        let (Some(entries), Some(tables)) = (operand.dictionary(), tables) else { return Ok(false) };
        let Question { selected, truths, nulls, scratch } = question;
        inputs.with_cursor(slot, |cursor| {
            let block = &mut CodedBlock { operand, cursor, rows: inputs.rows_in_piece(slot, &self.rows), selected };
            let (is_three_valued, cost) = (nulls.is_some(), plan.term(term).cost);
            let request = Request { table, slot: slot as usize, entries: &entries, block, is_three_valued, cost };
            let Some(mut table) = tables.get(cx, &request)? else { return Ok(false) };
            let test = &mut |entries: &Column, job: &Job| {
                let uncached = &|_: &_| Ok(Operand::Plain(*entries));
                let inputs = &Inputs { cached: &[], cursors: &[], pieces: &[], uncached, ..*inputs };
                test_entries(cx, plan, term, inputs, searches, job, scratch)
            };
            Ok(table.answer(cx, block, truths, nulls.as_deref_mut(), test))
        })
    }
}

/// Runs a term that reads one column on some entries of its dictionary, which `inputs` give for that column.
fn test_entries(
    cx: &Call,
    plan: &Plan,
    term: TermId,
    inputs: &Inputs,
    searches: &mut [SearchMemory],
    job: &Job,
    arena: &mut [u64],
) -> Result {
    if let Kind::Leaf(index) = plan.term(term).kind
        && let leaf = &plan.leaves[index as usize]
        && leaf.program.steps.is_empty()
    {
        let forgetful = &mut SearchMemory::default();
        return leaf.test_plain(cx, inputs, &(0..job.rows), job, searches.get_mut(index as usize).unwrap_or(forgetful));
    }
    let masks = plan.footprint.masks - 2 - 2 * plan.term(term).depth as usize;
    let step = words_at_a_time(&Footprint { masks, ..plan.footprint }, arena.len());
    drive(cx, job, &[], &mut |block| {
        each_part(cx, block, step, |rows, selected, truths| {
            let walk = Walk::new(term, selected, job.out.has_validity(), arena);
            Machine { cx, plan, inputs, memory: Memory { tables: None, searches }, rows }.complete(walk, truths)
        })
    })
}

/// How many words of rows a walk takes at a time. Its masks get at most half of an arena that is short.
pub fn words_at_a_time(footprint: &Footprint, arena_words: usize) -> usize {
    if footprint.masks * BLOCK_WORDS + footprint.of_leaves(MOST_DECODED_BITS) <= arena_words {
        return BLOCK_WORDS;
    }
    (arena_words.saturating_sub(footprint.of_leaves(MOST_DECODED_BITS)) / (2 * footprint.masks)).clamp(1, BLOCK_WORDS)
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

/// One of the two [`Plans`].
#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    Quickest,
    AsWritten,
}

impl Plans {
    #[inline(always)]
    pub fn get(&self, version: Version) -> &Plan {
        match version {
            Version::Quickest => &self.quickest,
            Version::AsWritten => &self.as_written,
        }
    }
}

/// Has `walk` answer each `step` words of the job by the quickest plan, as [`each_part`] describes. An error may come of
/// that plan's order, so the rows are then run again as written.
#[inline(always)]
pub fn run_in_steps(
    cx: &Call,
    job: &Job,
    step: usize,
    mut walk: impl FnMut(Version, Range<usize>, &mut [u64], &mut [u64]) -> Result,
) -> Result {
    drive(cx, job, &[], &mut |block| {
        each_part(cx, block, step, |rows, selected, truths| {
            let Err(failed) = walk(Version::Quickest, rows.clone(), selected, truths) else { return Ok(()) };
            if cx.report(failed).status == Status::Memory {
                return Err(cx.out_of_memory());
            }
            walk(Version::AsWritten, rows, selected, truths)
        })
    })
}

/// A `WHERE` mask may take NULL as FALSE, unless it is negated.
#[inline(always)]
pub fn is_three_valued(job: &Job) -> bool {
    job.negate || job.out.has_validity()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::call::fail;
    use crate::driver::nested;
    use crate::filter::tests::call;

    #[test]
    fn only_the_rows_that_fail_are_run_again_as_written() {
        let (cx, mut walks) = (&call(), Vec::new());
        let walk = |version, rows: Range<usize>, _: &mut [u64], _: &mut [u64]| {
            walks.push((rows.start, version == Version::AsWritten));
            if version == Version::Quickest && rows.contains(&100) {
                fail!(cx, Data at 36, "ahead of its guard");
            }
            Ok(())
        };
        nested(192, None, [Some(&mut [0; 3]), None], |job| run_in_steps(cx, job, 1, walk)).ok().unwrap();
        assert_eq!(walks, [(0, false), (64, false), (64, true), (128, false)]);
    }
}
