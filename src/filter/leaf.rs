//! Running one predicate of a plan on a block: computing its operands, and choosing the rows that its kernel sees.

use super::MAX_OPERANDS;
use super::formula::{Source, Step};
use super::inputs::Inputs;
use super::plan::{Leaf, Operand, Plan};
use super::tree::{Check, NodeId, Shape};
use crate::call::{Call, Result};
use crate::column::{Bits, Column, DataType, Type, Values};
use crate::driver::nested;
use crate::driver::numbers::is_too_dense_to_skip;
use crate::kernels::arithmetic;
use bytemuck::{cast_slice, cast_slice_mut};

pub struct Workspace<'w, 'a> {
    pub inputs: &'w Inputs<'w, 'a>,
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
        let width = inputs.filter.tree.ty(predicate.operands[0]).width();
        let is_cheap = width != 0 && !inputs.has_coded_numbers && !matches!(predicate.check, Check::In(_));
        let selection =
            if is_cheap && is_too_dense_to_skip(selected, width) { None } else { unless_full(selected, rows) };
        nested(rows, selection, [Some(truths), known], |job| inputs.test(cx, leaf, first, job))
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
        let kinds = [DataType::raw(Type::Null); MAX_OPERANDS + 1];
        let mut registers = Registers { inputs, plan: self.plan, first, rows, arena, kinds, spare };
        let [Some(left), right] = &leaf.operands else { unreachable!("a predicate has an operand") };

        let is_computed = |operand: &Operand| !operand.steps.is_empty();
        left_valid.copy_from_slice(selected);
        registers.compute(cx, left, left_valid)?;
        if let Some(right) = right.as_ref().filter(|right| is_computed(right)) {
            let is_strict = !matches!(predicate.check, Check::Compare(op, _) if !op.is_strict());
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
    inputs: &'w Inputs<'w, 'a>,
    plan: &'w Plan,
    first: usize,
    rows: usize,
    arena: &'w mut [u64],
    kinds: [DataType; MAX_OPERANDS + 1],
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
        let numbers = &cast_slice(&arena[(register - base) * self.stride()..])[..self.rows * kind.ty.width()];
        Ok(Column::new(
            "result",
            kind,
            self.rows,
            if kind.ty == Type::Null { Values::Null } else { Values::Numbers(numbers) },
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
        self.kinds[register] = DataType {
            ty: arithmetic::result_type(cx, lhs.data_type(), rhs.data_type())?,
            unit: rules.result_unit(lhs.unit, rhs.unit),
        };
        (self.arena, self.spare) = (arena, spare);
        Ok(())
    }
}
