//! Running one predicate of a plan: finding or computing its operands, and calling its kernel.

use super::formula::{Source, Step};
use super::plan::{Leaf, Operand, Plan};
use super::terms::Predicate;
use super::tree::{Check, NodeId, Shape};
use super::{Batch, Filter, MAX_OPERANDS};
use crate::call::{Call, Result, fail};
use crate::column::{Bits, Column, Kind, Type, Values};
use crate::kernels::compare::{self, Comparison};
use crate::kernels::{Job, arithmetic, is_too_dense_to_skip, logic, nested};
use bytemuck::{cast_slice, cast_slice_mut};

/// This many columns are checked once a call, and any more at each use.
const CACHED: usize = 12;

/// The columns of a batch that a filter uses.
pub struct Inputs<'a> {
    filter: &'a Filter,
    batch: Batch<'a>,
    cached: [Option<Column<'a>>; CACHED],
    /// Whether it has met two units, so that some operands might not agree.
    pub has_mixed_units: bool,
    /// Otherwise a test of numbers may run on any row, since no garbage can make it fail.
    has_coded_numbers: bool,
}

impl<'a> Inputs<'a> {
    #[inline(always)]
    pub fn new(filter: &'a Filter, batch: Batch<'a>) -> Self {
        Self { filter, batch, cached: [const { None }; CACHED], has_mixed_units: false, has_coded_numbers: false }
    }

    /// Checks every column that the filter uses.
    pub fn check(&mut self, cx: &Call) -> Result {
        let (filter, batch, mut units) = (self.filter, self.batch, self.filter.units);
        for (slot, &(index, ty, node)) in filter.columns.iter().enumerate() {
            let column =
                batch(index).map_err(|failed| cx.within(failed, format_args!("node {node} (column {index})")))?;
            if column.ty != ty && column.ty != Type::Null {
                fail!(
                    cx,
                    Type,
                    "node {node} (column {index}): the filter has type {ty}, but the batch has type {}",
                    column.ty
                );
            }
            units.note(column.unit);
            self.has_coded_numbers |= column.codes.is_some() && ty.width() != 0;
            if let Some(cached) = self.cached.get_mut(slot) {
                *cached = Some(column);
            }
        }
        self.has_mixed_units = units.are_mixed;
        Ok(())
    }

    /// Runs a leaf with no arithmetic on the whole batch.
    pub fn test(&self, cx: &Call, leaf: &Leaf, job: &Job) -> Result {
        let operand = |index: usize| self.get(leaf.predicate.operands[index], 0, job.rows);
        self.call_kernel(cx, &leaf.predicate, &operand, job)
    }

    fn call_kernel<'c>(
        &self,
        cx: &Call,
        predicate: &Predicate,
        operand: &dyn Fn(usize) -> Result<Column<'c>>,
        job: &Job,
    ) -> Result {
        let (left, job) = (&operand(0)?, &job.negated(predicate.negate));
        let result = match &predicate.check {
            Check::Truth => logic::truth(cx, left, job),
            Check::Compare(op, order) => compare::compare(cx, left, *op, &operand(1)?, *order, job),
            Check::Between(strictness, order) => {
                compare::between(cx, left, [&operand(1)?, &operand(2)?], *strictness, *order, job)
            }
            Check::Is(property) => logic::is(cx, left, *property, job),
            Check::Match(pattern) => pattern.matches(cx, left, job),
            Check::In(set) => set.contains(cx, left, job),
        };
        result.map_err(|failed| cx.within(failed, format_args!("{}", self.filter.tree.describe(&[predicate.node]))))
    }

    /// Some rows of a column or a literal.
    fn get(&self, node: NodeId, first: usize, rows: usize) -> Result<Column<'a>> {
        let tree = &self.filter.tree;
        let Shape::Column(index) = tree.node(node).shape else {
            return Ok(tree.constant(node, rows).expect("it is a literal"));
        };
        Ok(match self.cached.get(self.filter.columns.partition_point(|column| column.0 < index)) {
            Some(Some(column)) if column.rows == rows => *column,
            Some(Some(column)) => column.slice(first, rows),
            _ => (self.batch)(index)?.slice(first, rows),
        })
    }
}

pub struct Workspace<'w, 'a> {
    pub inputs: &'w Inputs<'a>,
    pub plan: &'w Plan,
    pub first: usize,
    pub rows: usize,
    /// For arithmetic: three masks, then the registers.
    pub arena: &'w mut [u64],
}

impl Workspace<'_, '_> {
    /// The arena's words for each word of rows.
    pub fn words_per_word(plan: &Plan) -> usize {
        if plan.formulas.steps.is_empty() { 0 } else { 3 + plan.formulas.registers * 8 * plan.formulas.width }
    }

    /// Finds which `selected` rows are TRUE and, if asked, which aren't NULL. Other rows get any bits.
    #[inline(always)]
    pub fn test(
        &mut self,
        cx: &Call,
        leaf: &Leaf,
        selected: &mut [u64],
        truths: &mut [u64],
        known: Option<&mut [u64]>,
    ) -> Result {
        let (inputs, first, rows, predicate) = (self.inputs, self.first, self.rows, &leaf.predicate);
        if leaf.operands.iter().flatten().any(|operand| !operand.steps.is_empty()) {
            return self.compute_and_test(cx, leaf, selected, [Some(truths), known]);
        }
        let operand = |index: usize| inputs.get(predicate.operands[index], first, rows);
        let width = inputs.filter.tree.ty(predicate.operands[0]).width();
        let is_cheap = width != 0 && !inputs.has_coded_numbers && !matches!(predicate.check, Check::In(_));
        let selection =
            if is_cheap && is_too_dense_to_skip(selected, width) { None } else { unless_full(selected, rows) };
        nested(rows, selection, [Some(truths), known], |job| inputs.call_kernel(cx, predicate, &operand, job))
    }

    #[inline(never)]
    fn compute_and_test(
        &mut self,
        cx: &Call,
        leaf: &Leaf,
        selected: &mut [u64],
        out: [Option<&mut [u64]>; 2],
    ) -> Result {
        let (inputs, first, rows, predicate, words) =
            (self.inputs, self.first, self.rows, &leaf.predicate, selected.len());
        let (masks, arena) = self.arena.split_at_mut(3 * words);
        let (valid, spare) = masks.split_at_mut(2 * words);
        let (left_valid, right_valid) = valid.split_at_mut(words);
        let kinds = [(Type::Null, 0); MAX_OPERANDS + 1];
        let mut registers = Registers { inputs, plan: self.plan, first, rows, arena, kinds, spare };
        let [Some(left), right] = &leaf.operands else { unreachable!("a predicate has an operand") };

        let is_computed = |operand: &Operand| !operand.steps.is_empty();
        left_valid.copy_from_slice(selected);
        registers.compute(cx, left, left_valid)?;
        if let Some(right) = right.as_ref().filter(|right| is_computed(right)) {
            let is_strict =
                !matches!(predicate.check, Check::Compare(Comparison::Distinct | Comparison::NotDistinct, _));
            right_valid.copy_from_slice(if is_strict { left_valid } else { selected });
            registers.compute(cx, right, right_valid)?;
        }
        valid.iter_mut().for_each(|word| *word = word.to_le());

        let operand = |index: usize| match leaf.operands.get(index) {
            Some(Some(operand)) if is_computed(operand) => {
                let validity = Some(Bits::new(cast_slice(&valid[index * words..]), rows));
                Ok(Column { validity, ..registers.get(operand.source, registers.arena, 0)? })
            }
            _ => inputs.get(predicate.operands[index], first, rows),
        };
        nested(rows, unless_full(selected, rows), out, |job| inputs.call_kernel(cx, predicate, &operand, job))
    }
}

/// No selection is quicker than one of every row.
#[inline(always)]
fn unless_full(selected: &mut [u64], rows: usize) -> Option<&mut [u64]> {
    let (whole, tail) = selected.split_at(rows / 64);
    let is_full =
        whole.iter().fold(!0, |all, word| all & word) == !0 && tail.iter().all(|&word| word == (1 << (rows % 64)) - 1);
    (!is_full).then_some(selected)
}

struct Registers<'w, 'a> {
    inputs: &'w Inputs<'a>,
    plan: &'w Plan,
    first: usize,
    rows: usize,
    arena: &'w mut [u64],
    kinds: [Kind; MAX_OPERANDS + 1],
    spare: &'w mut [u64],
}

impl<'a> Registers<'_, 'a> {
    /// The words of one register.
    fn stride(&self) -> usize {
        self.rows.div_ceil(64) * 8 * self.plan.formulas.width
    }

    /// `arena` starts at register `base`.
    fn get<'r>(&self, source: Source, arena: &'r [u64], base: usize) -> Result<Column<'r>>
    where
        'a: 'r,
    {
        let register = match source {
            Source::Node(node) => return self.inputs.get(node, self.first, self.rows),
            Source::Register(register) => register,
        };
        let kind = self.kinds[register];
        let numbers = &cast_slice(&arena[(register - base) * self.stride()..])[..self.rows * kind.0.width()];
        Ok(Column::new(
            "result",
            kind,
            self.rows,
            if kind.0 == Type::Null { Values::Null } else { Values::Numbers(numbers) },
        ))
    }

    /// Runs an operand's steps on the `live` rows, and clears those where it is null. Any null makes all of the
    /// arithmetic around it null, so that one mask serves every register.
    fn compute(&mut self, cx: &Call, operand: &Operand, live: &mut [u64]) -> Result {
        let (tree, steps) = (&self.inputs.filter.tree, &self.plan.formulas.steps[operand.steps.clone()]);
        let whole = if let Source::Node(node) = operand.source { Some(Step::Require(node)) } else { None };
        for step in steps.iter().chain(&whole) {
            let (node, result) = match *step {
                Step::Require(node) => {
                    (node, self.inputs.get(node, self.first, self.rows)?.keep_valid(cx, 0, self.rows, live))
                }
                Step::Compute { node, lhs, rhs, register } => (node, self.step(cx, node, [lhs, rhs], register, live)),
            };
            result.map_err(|failed| cx.within(failed, format_args!("{}", tree.describe(&[node]))))?;
        }
        Ok(())
    }

    fn step(&mut self, cx: &Call, node: NodeId, sources: [Source; 2], register: usize, live: &mut [u64]) -> Result {
        let Shape::Arithmetic(_, rules, _) = self.inputs.filter.tree.node(node).shape else {
            unreachable!("a step is arithmetic")
        };
        let (arena, spare, stride) = (std::mem::take(&mut self.arena), std::mem::take(&mut self.spare), self.stride());
        let (below, rest) = arena.split_at_mut(register * stride);
        let (out, above) = rest.split_at_mut(stride);
        let get = |source| match source {
            Source::Register(other) if other > register => self.get(source, above, register + 1),
            _ => self.get(source, below, 0),
        };
        let (lhs, rhs) = (get(sources[0])?, get(sources[1])?);
        nested(self.rows, unless_full(live, self.rows), [None, Some(spare)], |job| {
            arithmetic::compute(cx, &lhs, rules, &rhs, job, cast_slice_mut(out))
        })?;
        live.copy_from_slice(spare);
        self.kinds[register] =
            (arithmetic::result_type(cx, lhs.kind(), rhs.kind())?, rules.result_unit(lhs.unit, rhs.unit));
        (self.arena, self.spare) = (arena, spare);
        Ok(())
    }
}
