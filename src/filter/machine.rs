//! Running a plan, a block at a time.
//!
//! Each open group has two masks: the rows that it hasn't decided, and those of them that a term made NULL. A term
//! sees only undecided rows. NOTs have been pushed down to the leaves, so for a `WHERE` mask NULL can be taken as
//! FALSE, and the second mask stays empty.

use super::inputs::{Cache, Inputs};
use super::leaf::Workspace;
use super::plan::{Instruction, Plan};
use super::{Batch, Filter, MAX_DEPTH, MAX_OPERANDS};
use crate::call::{Call, Result};
use crate::column::Scratch;
use crate::driver::{BLOCK_WORDS, Job, drive};
use crate::simd::dispatch;

/// 33 KiB of stack: enough for one word of rows at both limits at once. A deep tree or long arithmetic makes do
/// with fewer rows at a time.
const ARENA_WORDS: usize = 2 * (MAX_DEPTH + 3) + 3 + (MAX_OPERANDS + 1) * 8 * size_of::<u128>();

pub fn run<'a>(cx: &Call, filter: &'a Filter, batch: Batch<'a>, job: &Job) -> Result {
    let mut cache = Cache::new();
    let inputs = Inputs::new(cx, filter, batch, &mut cache)?;
    if inputs.has_mixed_units {
        // A mismatch must show before any output is written, whichever terms the rows reach.
        let mut workspace = Workspace { inputs: &inputs, plan: &filter.as_written, first: 0, rows: 0, arena: &mut [] };
        filter.as_written.leaves().try_for_each(|leaf| workspace.test(cx, leaf, &mut [], &mut [], None))?;
    }
    if let [_, Instruction::Test(leaf), _] = &filter.quickest.instructions[..]
        && filter.quickest.formulas.steps.is_empty()
    {
        return inputs.test(cx, leaf, 0, job);
    }
    by_blocks(cx, filter, &inputs, job)
}

/// Not inlined, so that only calls that need the arena touch its pages.
#[inline(never)]
fn by_blocks(cx: &Call, filter: &Filter, inputs: &Inputs, job: &Job) -> Result {
    let is_three_valued = job.negate || job.out.has_validity();
    let mut scratch = Scratch::<ARENA_WORDS>::new();
    drive(cx, job, &[], &mut |block| {
        let plans = [&filter.quickest, &filter.as_written];
        let per_word = words_per_word(plans[0]).max(words_per_word(plans[1]));
        let step = (ARENA_WORDS / per_word).min(BLOCK_WORDS);
        for (index, (live, hits)) in block.live.chunks_mut(step).zip(block.hits.chunks_mut(step)).enumerate() {
            let skipped = 64 * step * index;
            let (first, rows) = (block.first + skipped, (block.rows - skipped).min(64 * step));
            let mut attempt = |plan: &Plan| {
                let (masks, arena) =
                    scratch.filled(per_word * live.len(), 0).split_at_mut(mask_count(plan) * live.len());
                let workspace = Workspace { inputs, plan, first, rows, arena };
                dispatch!(cx.backend, |_s| evaluate(cx, workspace, is_three_valued, masks, live, hits))
            };
            attempt(plans[0]).or_else(|_| attempt(plans[1])).map_err(|failed| cx.shift(failed, first))?;
        }
        Ok(())
    })
}

/// Two for a term's result, and two for each group.
fn mask_count(plan: &Plan) -> usize {
    2 + 2 * plan.depth
}

/// The arena's words for each word of rows.
fn words_per_word(plan: &Plan) -> usize {
    mask_count(plan) + Workspace::words_per_word(plan)
}

/// Sets `hits` to the `live` rows that are TRUE, and clears in `live` those that are NULL.
#[inline(always)]
fn evaluate(
    cx: &Call,
    mut workspace: Workspace,
    is_three_valued: bool,
    masks: &mut [u64],
    live: &mut [u64],
    hits: &mut [u64],
) -> Result {
    let (words, instructions) = (live.len(), &workspace.plan.instructions);
    let (truths, masks) = masks.split_at_mut(words);
    let (nulls, groups) = masks.split_at_mut(words);
    // The masks of the open groups end here.
    let (mut top, mut next) = (0, 0);
    loop {
        let (any, close) = match &instructions[next] {
            Instruction::Open { .. } => {
                let (outer, own) = groups.split_at_mut(top);
                own[..words].copy_from_slice(if top == 0 { live } else { &outer[top - 2 * words..][..words] });
                own[words..2 * words].fill(0);
                (top, next) = (top + 2 * words, next + 1);
                continue;
            }
            Instruction::Test(leaf) => {
                let undecided = &mut groups[top - 2 * words..][..words];
                workspace.test(cx, leaf, undecided, truths, is_three_valued.then_some(nulls))?;
                if is_three_valued {
                    nulls.iter_mut().zip(&*undecided).for_each(|(known, undecided)| *known = undecided & !*known);
                }
                (leaf.any, leaf.close)
            }
            &Instruction::Close { any, outer } => {
                top -= 2 * words;
                let (enclosing, own) = groups.split_at(top);
                let entered = if top == 0 { &*live } else { &enclosing[top - 2 * words..][..words] };
                let (own, results) = (own[..words].iter().zip(&own[words..]), truths.iter_mut().zip(&mut *nulls));
                for (((truth, is_null), (undecided, null)), entered) in results.zip(own).zip(entered) {
                    *truth = if any { entered & !undecided } else { undecided & !null };
                    *is_null = undecided & null;
                }
                if top == 0 {
                    hits.copy_from_slice(truths);
                    live.iter_mut().zip(&*nulls).for_each(|(live, null)| *live &= !null);
                    return Ok(());
                }
                (!any, outer)
            }
        };
        let (undecided, group_nulls) = groups[top - 2 * words..top].split_at_mut(words);
        let mut remaining = 0;
        for (((undecided, group_null), &truth), &null) in
            undecided.iter_mut().zip(group_nulls).zip(&*truths).zip(&*nulls)
        {
            *undecided &= if any { !truth } else { truth | null };
            *group_null |= null;
            remaining |= *undecided;
        }
        next = if remaining == 0 { close } else { next + 1 };
    }
}
