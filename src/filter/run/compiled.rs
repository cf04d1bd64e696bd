//! A compiled filter, and running it with all its memory on the stack.

use super::inputs::{self, Batch, Inputs};
use super::machine::{Machine, Memory, Plans, Version, is_three_valued, run_in_steps, words_at_a_time};
use super::walk::Walk;
use crate::call::{Call, Result, fail};
use crate::column::{Cursor, Scratch};
use crate::driver::{BLOCK_WORDS, Job, TableState};
use crate::filter::compile::columns::{Columns, UsedColumn};
use crate::filter::compile::function_rewrites;
use crate::filter::compile::limits::ARENA_WORDS;
use crate::filter::compile::node::NodeId;
use crate::filter::compile::plan::{Footprint, Leaf, MOST_DECODED_BITS, Planner};
use crate::filter::compile::rewrites::Budget;
use crate::filter::compile::term::ROOT;
use crate::filter::compile::tree::Tree;
use crate::filter::learn::tables::{STACK_TABLES, StackTables};
use crate::kernels::text::SearchMemory;
use std::cell::Cell;
use std::mem::MaybeUninit;

/// 52 KiB: the cursors of encoded columns, the arena, and tables of answers in what those leave.
const STACK_WORDS: usize = 6656;
/// The leaves whose text searches learn from one block to the next.
const STACK_SEARCHES: usize = 8;
const CURSOR_WORDS: usize = size_of::<Cursor>().div_ceil(8);

pub struct Filter {
    pub tree: Tree,
    pub columns: Columns,
    pub plans: Plans,
    /// The leaves of the quickest plan that some batches' units wouldn't suit.
    checked_leaves: Vec<usize>,
    /// Whether it tests an approximate set, and so may pass rows that an exact one would not.
    is_approximate: bool,
    /// The words of rows that a walk takes at a time.
    pub step: usize,
}

impl Filter {
    pub fn new(cx: &Call, tree: &Tree, root: NodeId) -> Result<Self> {
        tree.condition(cx, "root", root)?;
        let mut tree = tree.copy(cx)?;
        let last_written = tree.next_id() - 1;
        let nodes = tree.nodes_under(cx, root)?;
        let columns = Columns::new(cx, &tree, &nodes)?;
        function_rewrites::apply(cx, &mut tree, &nodes)?;

        let plan = |budget| Planner { tree: &tree, columns: &columns, last_written, budget }.plan(cx, root);
        let as_written = plan(None)?;
        let quickest = plan(Some(Budget::default()))?;
        let footprint = Footprint {
            masks: quickest.footprint.masks.max(as_written.footprint.masks),
            values: quickest.footprint.values.max(as_written.footprint.values),
            columns: quickest.footprint.columns.max(as_written.footprint.columns),
        };
        let is_checked = |&index: &usize| quickest.leaves[index].depends_on_units(&tree);
        let checked_leaves = cx.collect((0..quickest.leaves.len()).filter(is_checked))?;
        let step = words_at_a_time(&footprint, ARENA_WORDS);
        let is_approximate = tree.node(root).is_approximate;
        let plans = Plans { quickest, as_written, footprint };
        Ok(Self { tree, columns, plans, checked_leaves, is_approximate, step })
    }

    /// The columns that it reads, ascending.
    pub fn columns(&self) -> &[UsedColumn] {
        self.columns.used()
    }

    /// The column with this index in a batch, if it reads it.
    pub fn column(&self, index: usize) -> Option<&UsedColumn> {
        self.columns().get(self.columns.slot_of(index)).filter(|column| column.index == index)
    }

    pub fn run(&self, cx: &Call, batch: &Batch, job: &Job) -> Result {
        if job.negate {
            self.check_negation(cx)?;
        }
        batch.open(cx, &self.tree, &self.columns, |inputs, are_direct| {
            self.check_units(cx, inputs)?;
            match self.only_test().filter(|_| are_direct) {
                Some(leaf) => leaf.test_plain(cx, inputs, &(0..job.rows), job, &mut SearchMemory::default()),
                None => self.run_on_stack(cx, inputs, are_direct, job),
            }
        })
    }

    /// The rows that an approximate set lets through would be lost by its negation.
    pub fn check_negation(&self, cx: &Call) -> Result {
        if self.is_approximate {
            fail!(cx, Argument, "flags: a filter that tests an approximate set can't be negated");
        }
        Ok(())
    }

    /// A mismatch must show before any output is written, whichever terms the rows reach.
    pub fn check_units(&self, cx: &Call, inputs: &Inputs) -> Result {
        self.checked_leaves.iter().try_for_each(|&index| self.plans.quickest.leaves[index].check(cx, inputs))
    }

    /// The whole filter, if it is one call of a kernel.
    #[inline(always)]
    pub fn only_test(&self) -> Option<&Leaf> {
        self.plans.quickest.leaf(ROOT).filter(|leaf| leaf.program.steps.is_empty())
    }

    /// The arena for this many rows or entries, if a decoded operand takes `decoded_bits`.
    pub fn arena_words(&self, rows: usize, decoded_bits: usize) -> usize {
        let footprint = &self.plans.footprint;
        let words = rows.div_ceil(64).min(BLOCK_WORDS);
        // Entries that are picked out may be wider than the column's decoded rows.
        let for_entries = if decoded_bits == 0 { 0 } else { footprint.columns * MOST_DECODED_BITS };
        ARENA_WORDS.min((footprint.masks + footprint.of_leaves(decoded_bits)) * words + for_entries)
    }

    /// Not inlined, so that only calls that need the scratch touch its pages.
    #[inline(never)]
    fn run_on_stack(&self, cx: &Call, inputs: &Inputs, are_direct: bool, job: &Job) -> Result {
        let mut scratch = Scratch::<STACK_WORDS>::new();
        if are_direct {
            let arena = scratch.filled(self.arena_words(job.rows, 0), 0);
            return self.walk(cx, inputs, None, job, arena);
        }
        let mut decoded_bits = 0;
        let mut cursor_count = 0;
        for column in self.columns() {
            let spare = &mut None;
            let operand = inputs.operand(column.slot as u32, spare)?;
            decoded_bits = decoded_bits.max(inputs::decoded_bits(operand));
            if operand.plain().is_none() {
                cursor_count = column.slot + 1;
            }
        }
        let mut most_rows = job.rows;
        let mut table_words = 0;
        for &(_, slot) in self.plans.quickest.tables.iter().take(STACK_TABLES) {
            if let Some(entries) = inputs.operand(slot, &mut None)?.dictionary() {
                table_words += TableState::lasting(&entries).words().min(STACK_WORDS);
                most_rows = most_rows.max(entries.rows);
            }
        }

        // Cursors come first, since a page that has none is read from its top for each block.
        let footprint = &self.plans.footprint;
        let least_arena = ARENA_WORDS.min(footprint.masks * self.step + footprint.of_leaves(MOST_DECODED_BITS));
        let cursor_words = (cursor_count * CURSOR_WORDS).min(STACK_WORDS - least_arena);
        let arena_words = self.arena_words(most_rows, decoded_bits).min(STACK_WORDS - cursor_words);
        let scratch = scratch.filled(STACK_WORDS.min(cursor_words + arena_words + table_words), 0);
        let (cursors, scratch) = scratch.split_at_mut(cursor_words);
        let (arena, zeros) = scratch.split_at_mut(arena_words);
        let inputs = &Inputs { cursors: new_cursors(cursors), ..*inputs };
        self.walk(cx, inputs, Some(&mut StackTables::new(zeros)), job, arena)
    }

    fn walk(
        &self,
        cx: &Call,
        inputs: &Inputs,
        mut tables: Option<&mut StackTables>,
        job: &Job,
        arena: &mut [u64],
    ) -> Result {
        let mut searches = [SearchMemory::default(); STACK_SEARCHES];
        run_in_steps(cx, job, self.step, |version, rows, selected, truths| {
            let memory = match version {
                Version::Quickest => {
                    Memory { tables: tables.as_deref_mut().map(|it| it as _), searches: &mut searches }
                }
                Version::AsWritten => Memory::default(),
            };
            let walk = Walk::new(ROOT, selected, is_three_valued(job), arena);
            Machine { cx, plan: self.plans.get(version), inputs, memory, rows }.complete(walk, truths)
        })
    }
}

/// As many cursors as fit in some words, which aren't read as words again.
fn new_cursors(words: &mut [u64]) -> &[Cell<Cursor>] {
    // SAFETY: any bytes are a `MaybeUninit`.
    let (_, cursors, _) = unsafe { words.align_to_mut::<MaybeUninit<Cursor>>() };
    cursors.fill(MaybeUninit::new(Cursor::default()));
    // SAFETY: they have just been written.
    Cell::from_mut(unsafe { cursors.assume_init_mut() }).as_slice_of_cells()
}
