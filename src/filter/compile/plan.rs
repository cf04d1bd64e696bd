//! A draft as the machine runs it: an array of linked terms, whose tests have their operands compiled.

use super::columns::Columns;
use super::draft::{self, Draft, Test};
use super::limits::{ARENA_WORDS, MAX_NESTED_CONDITIONS};
use super::node::{NodeId, Summary, present};
use super::prepared::Prepared;
use super::program::{Compiler, Program, Source};
use super::rewrites::{self, Budget};
use super::term::{Kind, Term, TermId};
use super::tree::Tree;
use crate::call::{Call, Result, fail};

/// The words for each word of rows that the widest decoded operand takes.
pub const MOST_DECODED_WORDS: usize = 8 * 16;

pub struct Plan {
    /// The root is first.
    pub terms: Vec<Term>,
    pub leaves: Vec<Leaf>,
    /// The terms that get a table of answers when their column has a dictionary, with the column's slot.
    pub tables: Vec<(TermId, u32)>,
    pub footprint: Footprint,
}

pub struct Leaf {
    pub test: Test,
    pub sources: [Option<Source>; 3],
    /// Its slots are distinct, and include those of the conditions in it.
    pub program: Program,
    /// How many of the steps are for the first operand. The rest are for the second, since a third is never computed.
    pub first_steps: usize,
    pub prepared: Option<Prepared>,
    pub footprint: Footprint,
}

/// The scratch that a condition or a leaf needs, in words for each word of rows.
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    pub masks: usize,
    /// For the leaf that needs most.
    pub values: usize,
    /// The most columns that are read at once, each of which may have to be decoded.
    pub columns: usize,
}

impl Footprint {
    /// Without the masks of its groups, if a decoded operand takes `decoded_words`.
    pub fn of_leaves(&self, decoded_words: usize) -> usize {
        self.values + self.columns * decoded_words
    }
}

impl Program {
    /// The words for each word of rows in a register: its values, and two masks for a choice.
    pub fn register_words(&self) -> usize {
        8 * self.width + 2
    }
}

/// Where each of the two operands that may be computed has a value.
pub const OPERAND_MASKS: usize = 2;

pub struct Planner<'p> {
    pub tree: &'p Tree,
    pub columns: &'p Columns,
    /// The last node that the caller made.
    pub last_written: NodeId,
    /// `None` keeps the terms as they were written.
    pub budget: Option<Budget>,
}

impl Planner<'_> {
    pub fn plan(&mut self, cx: &Call, root: NodeId) -> Result<Plan> {
        let mut plan =
            Plan { terms: Vec::new(), leaves: Vec::new(), tables: Vec::new(), footprint: Footprint::default() };
        plan.footprint = self.add_condition(cx, &mut plan, root, 0)?;
        if plan.footprint.masks + plan.footprint.of_leaves(MOST_DECODED_WORDS) > ARENA_WORDS {
            fail!(
                cx,
                Limit,
                "node {root}: conditions within functions are together past the limits on depth and operands"
            );
        }
        Ok(plan)
    }

    /// Adds the terms of a condition that is `nesting` deep in the arguments of functions. Its root comes first.
    fn add_condition(&mut self, cx: &Call, plan: &mut Plan, root: NodeId, nesting: usize) -> Result<Footprint> {
        if nesting > MAX_NESTED_CONDITIONS {
            fail!(cx, Limit, "node {root}: past the limit of {MAX_NESTED_CONDITIONS} conditions nested in functions");
        }
        let mut draft = Draft::new(cx, self.tree, root, self.last_written)?;
        if let Some(budget) = &mut self.budget {
            rewrites::optimize(cx, self.tree, &mut draft, budget)?;
        }
        let mut footprint = Footprint::default();
        // Each group of the draft, with its term in the plan, and whether its terms may have tables.
        let mut pending = cx.collect([(0, None, self.budget.is_some() && nesting == 0)])?;
        while let Some((group, parent, allows_tables)) = pending.pop() {
            let depth = parent.map_or(0, |parent: TermId| plan.terms[parent as usize].depth + 1);
            // Two for a term's answer, two for each group, and two for an answer for a dictionary's entries.
            footprint.masks = footprint.masks.max(2 + 2 * depth as usize + 2);
            let mut previous = None;
            for draft::Term { kind, summary, written } in std::mem::take(&mut draft.groups[group].terms) {
                let id = plan.terms.len() as TermId;
                let table = if allows_tables { self.add_table(cx, plan, id, &kind, &summary)? } else { None };
                // Its kind is set below, since a leaf's index is known only after the conditions in it have been added.
                let term = Term { parent, depth, table, written, cost: summary.cost, ..Term::TRUE };
                cx.push(&mut plan.terms, term)?;
                match (previous.replace(id), parent) {
                    (Some(previous), _) => plan.terms[previous as usize].next = Some(id),
                    (None, Some(parent)) => plan.terms[parent as usize].first = Some(id),
                    (None, None) => {}
                }
                plan.terms[id as usize].kind = match kind {
                    draft::Kind::Group(index) => {
                        cx.push(&mut pending, (index, Some(id), allows_tables && table.is_none()))?;
                        Kind::Group(draft.groups[index].connective)
                    }
                    draft::Kind::Test(test) => {
                        let leaf = self.leaf(cx, plan, test, nesting)?;
                        footprint.values = footprint.values.max(leaf.footprint.values);
                        footprint.columns = footprint.columns.max(leaf.footprint.columns);
                        cx.push(&mut plan.leaves, leaf)?;
                        Kind::Leaf(plan.leaves.len() as u32 - 1)
                    }
                };
            }
        }
        Ok(footprint)
    }

    fn add_table(
        &self,
        cx: &Call,
        plan: &mut Plan,
        id: TermId,
        kind: &draft::Kind,
        summary: &Summary,
    ) -> Result<Option<u32>> {
        let reads_only_nulls = matches!(kind, draft::Kind::Test(test)
            if !test.predicate.reads_values() && !self.tree.is_computed(test.operands[0]));
        let Some(index) = summary.only_column().filter(|_| !reads_only_nulls) else { return Ok(None) };
        cx.push(&mut plan.tables, (id, self.columns.slot_of(index) as u32))?;
        Ok(Some(plan.tables.len() as u32 - 1))
    }

    fn leaf(&mut self, cx: &Call, plan: &mut Plan, test: Test, nesting: usize) -> Result<Leaf> {
        let (tree, columns) = (self.tree, self.columns);
        let first_nested_leaf = plan.leaves.len();
        let mut nested = Footprint::default();
        let add_condition = &mut |node| {
            let root = plan.terms.len() as TermId;
            let own = self.add_condition(cx, plan, node, nesting + 1)?;
            nested.values = nested.values.max(own.masks + own.values);
            nested.columns = nested.columns.max(own.columns);
            Ok(root)
        };
        let mut compiler = Compiler { tree, columns, add_condition, program: Program::default(), busy: 0 };
        let mut sources = [None; 3];
        let mut first_steps = None;
        for (source, &operand) in sources.iter_mut().zip(present(&test.operands)) {
            *source = Some(compiler.compile(cx, operand)?);
            first_steps.get_or_insert(compiler.program.steps.len());
        }

        let mut program = compiler.program;
        let mut footprint = Footprint { masks: 0, values: 0, columns: program.slots.len().min(sources.len()) };
        if !program.steps.is_empty() {
            footprint.values = OPERAND_MASKS + program.registers * program.register_words() + nested.values;
            footprint.columns = footprint.columns.max(nested.columns);
        }
        for leaf in &plan.leaves[first_nested_leaf..] {
            cx.extend(&mut program.slots, &leaf.program.slots)?;
        }
        program.slots.sort_unstable();
        program.slots.dedup();
        let prepared = Prepared::new(tree, &test.predicate, &sources);
        Ok(Leaf { test, sources, program, first_steps: first_steps.unwrap_or(0), prepared, footprint })
    }
}

impl Plan {
    #[inline(always)]
    pub fn term(&self, id: TermId) -> &Term {
        &self.terms[id as usize]
    }

    #[inline(always)]
    pub fn leaf(&self, id: TermId) -> Option<&Leaf> {
        if let Kind::Leaf(index) = self.term(id).kind { Some(&self.leaves[index as usize]) } else { None }
    }

    /// The columns that must be at hand to start on a term.
    #[inline(always)]
    pub fn slots(&self, term: &Term) -> &[u32] {
        match (term.kind, term.table) {
            (Kind::Leaf(index), _) => &self.leaves[index as usize].program.slots,
            (Kind::Group(_), Some(table)) => std::slice::from_ref(&self.tables[table as usize].1),
            (Kind::Group(_), None) => &[],
        }
    }
}
