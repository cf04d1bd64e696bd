//! A draft as the machine runs it: an array of linked terms, whose tests have their operands compiled.
//!
//! Scratch is counted in bits for each row: a mask takes 1, and an I32 takes 32. So 64 rows take that many `u64`s.

use super::columns::Columns;
use super::draft::{self, Draft, Test};
use super::limits::{ARENA_WORDS, MAX_NESTED_CONDITIONS};
use super::node::{NodeId, Summary, present};
use super::prepared::Prepared;
use super::program::{Compiler, Origin, Program};
use super::rewrites::{self, Budget};
use super::term::{Kind, Term, TermId};
use super::tree::Tree;
use crate::call::{Call, Result, fail};

/// The scratch of the widest decoded operand.
pub const MOST_DECODED_BITS: usize = 128;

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
    /// Where each operand is found, once the program has run.
    pub origins: [Option<Origin>; 3],
    /// Its slots are distinct, and include those of the conditions in it.
    pub program: Program,
    /// How many of the steps are for the first operand. The rest are for the second, since a third is never computed.
    pub first_steps: usize,
    pub prepared: Option<Prepared>,
    pub footprint: Footprint,
}

/// The scratch that a condition or a leaf needs, in bits for each row.
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    /// For the masks of a walk through its groups.
    pub masks: usize,
    /// For the registers and nested conditions of the leaf that needs most.
    pub values: usize,
    /// The most columns that are read at once, each of which may have to be decoded.
    pub columns: usize,
}

impl Footprint {
    /// Without the masks of its groups, if a decoded operand takes `decoded_bits`.
    pub fn of_leaves(&self, decoded_bits: usize) -> usize {
        self.values + self.columns * decoded_bits
    }
}

impl Program {
    /// The scratch of a register: its masks, and then its values.
    pub fn register_bits(&self) -> usize {
        REGISTER_MASKS + 8 * self.width
    }
}

/// The rows of an open choice that are left, and those that are done.
pub const REGISTER_MASKS: usize = 2;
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
        if plan.footprint.masks + plan.footprint.of_leaves(MOST_DECODED_BITS) > ARENA_WORDS {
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
            let inner = self.add_condition(cx, plan, node, nesting + 1)?;
            nested.values = nested.values.max(inner.masks + inner.values);
            nested.columns = nested.columns.max(inner.columns);
            Ok(root)
        };
        let mut compiler = Compiler { tree, columns, add_condition, program: Program::default(), busy: 0 };
        let mut origins = [None; 3];
        let mut first_steps = None;
        for (origin, &operand) in origins.iter_mut().zip(present(&test.operands)) {
            *origin = Some(compiler.compile(cx, operand)?);
            first_steps.get_or_insert(compiler.program.steps.len());
        }

        let mut program = compiler.program;
        let mut footprint = Footprint { masks: 0, values: 0, columns: program.slots.len().min(origins.len()) };
        if !program.steps.is_empty() {
            footprint.values = OPERAND_MASKS + program.registers * program.register_bits() + nested.values;
            footprint.columns = footprint.columns.max(nested.columns);
        }
        for leaf in &plan.leaves[first_nested_leaf..] {
            cx.extend(&mut program.slots, &leaf.program.slots)?;
        }
        program.slots.sort_unstable();
        program.slots.dedup();
        let prepared = Prepared::new(tree, &test.predicate, &origins);
        Ok(Leaf { test, origins, program, first_steps: first_steps.unwrap_or(0), prepared, footprint })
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::filter::compile::term::{ROOT, terms_of};
    use crate::filter::tests::{columns, compile};

    #[test]
    fn the_largest_terms_that_read_one_column_get_tables() {
        let [x, y, z] = columns();
        let filter = compile(&((x.lt(1) | x.eq(7)) & y.lt(&z) & z.gt(0)));
        let plan = &filter.plans.quickest;
        let terms = terms_of(&plan.terms, ROOT).map(|id| plan.term(id));
        let mut found: Vec<_> = terms.map(|term| (term.written, plan.slots(term), term.table.is_some())).collect();
        found.sort();
        assert_eq!(found, [(0, &[0][..], true), (1, &[1, 2], false), (2, &[2], true)]);
        assert_eq!(plan.tables.len(), 2);
    }

    #[test]
    fn a_leaf_counts_its_registers_and_its_columns() {
        let [x, y, _] = columns();
        let footprint = compile(&(&x + &y).lt(5)).plans.footprint;
        assert_eq!(footprint.of_leaves(32), OPERAND_MASKS + (REGISTER_MASKS + 32) + 2 * 32);
    }
}
