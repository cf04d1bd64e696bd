//! Running one test of a plan on a block: getting its operands, and choosing the rows that its kernel sees.

use super::inputs::{self, Inputs};
use super::registers::{Conditions, Reader, Registers, Types};
use super::walk::Question;
use crate::call::{Call, Result};
use crate::column::{Bits, Column, DataType, Type, Unit, units_clash};
use crate::driver::numbers::{self, is_too_dense_to_skip};
use crate::driver::{Job, nested, words};
use crate::filter::compile::node::present;
use crate::filter::compile::plan::{Leaf, OPERAND_MASKS};
use crate::filter::compile::prepared::{Prepared, Units};
use crate::filter::compile::program::{Origin, Step};
use crate::filter::compile::tree::Tree;
use crate::kernels::text::SearchMemory;
use crate::predicate::{Held, Predicate};
use arrayvec::ArrayVec;
use std::ops::Range;

/// As many rows of a block as the scratch has room for, and their masks.
struct Portion<'p> {
    rows: Range<usize>,
    selected: &'p mut [u64],
    truths: &'p mut [u64],
    /// For the rows that are not NULL.
    known: Option<&'p mut [u64]>,
}

impl Leaf {
    /// Refuses types and units that don't go together in this batch.
    pub fn check(&self, cx: &Call, inputs: &Inputs) -> Result {
        let mut types = Types::new(inputs);
        types.follow(cx, &self.program.steps)?;
        let mut operands = ArrayVec::<_, 3>::new();
        for &origin in self.origins.iter().flatten() {
            operands.push(types.of(origin)?);
        }
        self.test.predicate.check(cx, &operands).map_err(|failed| inputs.tree.blame(cx, failed, &[self.test.node]))
    }

    /// Answers for these `rows` of the job. A fault is numbered from the first of them.
    #[inline(always)]
    pub fn answer(
        &self,
        cx: &Call,
        inputs: &Inputs,
        rows: &Range<usize>,
        mut question: Question,
        memory: &mut SearchMemory,
        conditions: Conditions,
    ) -> Result {
        let (decoded_bits, has_codes) = self.encodings(inputs)?;
        if let Some(prepared) = self.prepared.as_ref().filter(|_| decoded_bits != 0)
            && prepared.compare_survivors(cx, inputs, rows, self.test.negate, &mut question).is_some()
        {
            return Ok(());
        }
        // A kernel says which rows are known, or not NULL. That mask borrows the room of its opposite.
        let Question { selected, truths, nulls: mut known, scratch } = question;
        if decoded_bits == 0 && self.program.steps.is_empty() {
            let ty = inputs.tree.data_type(self.test.operands[0]).ty;
            let selection = self.selection(selected, rows.len(), ty, has_codes);
            let out = [Some(truths), known.as_deref_mut()];
            nested(rows.len(), selection, out, |job| self.test_plain(cx, inputs, rows, job, memory))?;
        } else {
            // It may take less scratch to do a part of the block at a time.
            let step = (scratch.len() / self.footprint.of_leaves(decoded_bits)).min(selected.len());
            for start in (0..selected.len()).step_by(step) {
                let words = start..selected.len().min(start + step);
                let first = rows.start + 64 * start;
                let portion = Portion {
                    rows: first..rows.end.min(first + 64 * step),
                    selected: &mut selected[words.clone()],
                    truths: &mut truths[words.clone()],
                    known: known.as_deref_mut().map(|known| &mut known[words]),
                };
                if words::any(portion.selected) {
                    self.compute_and_test(cx, inputs, portion, scratch, memory, conditions)
                        .map_err(|failed| cx.shift(failed, 64 * start))?;
                }
            }
        }
        if let Some(nulls) = known {
            words::combine(nulls, selected, |known, selected| selected & !known);
        }
        Ok(())
    }

    /// The scratch of its widest decoded column, in bits for each row, and whether any column has a dictionary.
    #[inline(always)]
    fn encodings(&self, inputs: &Inputs) -> Result<(usize, bool)> {
        let mut decoded_bits = 0;
        let mut has_codes = false;
        for &slot in &self.program.slots {
            let spare = &mut None;
            let operand = inputs.operand(slot, spare)?;
            has_codes |= operand.plain().is_some_and(|column| column.codes.is_some());
            decoded_bits = decoded_bits.max(inputs::decoded_bits(operand));
        }
        Ok((decoded_bits, has_codes))
    }

    /// No selection is quicker than one of every row. A comparison of flat numbers can't fail whatever they hold, and is
    /// so quick that it takes a sparse selection to gain. `ty` is that of the first operand.
    #[inline(always)]
    fn selection<'s>(&self, selected: &'s mut [u64], rows: usize, ty: Type, has_codes: bool) -> Option<&'s mut [u64]> {
        let is_comparison =
            matches!(self.test.predicate, Predicate::Compare(..) | Predicate::Between(..) | Predicate::Is(_));
        let is_cheap = is_comparison && (ty.is_integer() || ty.is_float()) && !has_codes;
        let is_needless = is_cheap && is_too_dense_to_skip(selected, ty.width()) || words::is_full(selected, rows);
        (!is_needless).then_some(selected)
    }

    /// Runs a test with no steps, whose columns all have random access, on the job, which has these `rows`.
    #[inline(never)]
    pub fn test_plain(
        &self,
        cx: &Call,
        inputs: &Inputs,
        rows: &Range<usize>,
        job: &Job,
        memory: &mut SearchMemory,
    ) -> Result {
        let job = &job.negated(self.test.negate);
        if let Some(prepared) = &self.prepared
            && prepared.run(cx, inputs, rows, job).is_some()
        {
            return Ok(());
        }
        let types = Types::new(inputs);
        let mut reader = Reader::plain(&types, rows);
        let mut columns = ArrayVec::<_, 3>::new();
        for &origin in self.origins.iter().flatten() {
            columns.push(reader.read(cx, origin, &[])?);
        }
        self.call_kernel(cx, inputs, &columns, job, memory)
    }

    /// Runs the program, decodes the columns, and calls the kernel.
    #[inline(never)]
    fn compute_and_test(
        &self,
        cx: &Call,
        inputs: &Inputs,
        portion: Portion,
        scratch: &mut [u64],
        memory: &mut SearchMemory,
        conditions: Conditions,
    ) -> Result {
        let Portion { rows, selected, truths, known } = portion;
        let count = rows.len();
        let is_computed = !self.program.steps.is_empty();
        let (masks, scratch) = scratch.split_at_mut(if is_computed { OPERAND_MASKS * selected.len() } else { 0 });
        let (first_valid, second_valid) = masks.split_at_mut(masks.len() / 2);
        let mut registers = Registers::new(inputs, &self.program, rows, scratch);

        // Each operand's steps leave the rows where it isn't null. Where the first is, the second may not be needed.
        if let (Some(first), true) = (self.origins[0], is_computed) {
            let (first_steps, second_steps) = self.program.steps.split_at(self.first_steps);
            let require = [Step::Require(first)];
            first_valid.copy_from_slice(selected);
            registers.run(cx, if first_steps.is_empty() { &require } else { first_steps }, first_valid, conditions)?;
            second_valid.copy_from_slice(if self.test.predicate.is_strict() { first_valid } else { selected });
            registers.run(cx, second_steps, second_valid, conditions)?;
        }

        let mut reader = registers.reader();
        let mut columns = ArrayVec::<_, 3>::new();
        let mut valid = [first_valid, second_valid].into_iter();
        for &origin in self.origins.iter().flatten() {
            let mut column = reader.read(cx, origin, selected)?;
            if let (Origin::Register(_), Some(valid)) = (origin, valid.next().filter(|valid| valid != &selected)) {
                valid.iter_mut().for_each(|word| *word = word.to_le());
                column.validity = Some(Bits::new(bytemuck::cast_slice(valid), count));
            }
            columns.push(column);
        }
        let has_codes = columns.iter().any(|column| column.codes.is_some());
        nested(count, self.selection(selected, count, columns[0].ty, has_codes), [Some(truths), known], |job| {
            self.call_kernel(cx, inputs, &columns, &job.negated(self.test.negate), memory)
        })
    }

    fn call_kernel(
        &self,
        cx: &Call,
        inputs: &Inputs,
        columns: &[Column],
        job: &Job,
        memory: &mut SearchMemory,
    ) -> Result {
        let predicate = &self.test.predicate;
        let result = match &self.test.converted {
            // The converted set would take units that the caller's refuses.
            Some(set) => predicate
                .check(cx, &[columns[0].data_type()])
                .and_then(|()| Predicate::In(Held::Borrowed(set)).test_columns(cx, columns, job, memory)),
            None => predicate.test_columns(cx, columns, job, memory),
        };
        result.map_err(|failed| inputs.tree.blame(cx, failed, &[self.test.node]))
    }

    /// Whether some units that a batch may bring would be refused, so that [`Leaf::check`] has work to do.
    pub fn depends_on_units(&self, tree: &Tree) -> bool {
        if !self.program.steps.is_empty() {
            return true;
        }
        let set = if let Predicate::In(set) = &self.test.predicate { Some(set.data_type) } else { None };
        let types = || present(&self.test.operands).iter().map(|&id| tree.data_type(id)).chain(set);
        let Some(open) = types().find(|operand| operand.unit == DataType::UNIT_FROM_BATCH) else { return false };
        // A literal goes with any unit. So does a raw value of the same type, once its column has been checked.
        types().filter(|&other| other != DataType::raw(open.ty) && other.meaning() != Unit::Literal).count() > 1
    }
}

impl Prepared {
    /// Whether its choices hold for the units that its columns have in this batch.
    #[inline(always)]
    pub fn suits(&self, unit: u32, other_unit: u32) -> bool {
        match self.units {
            Units::Any => true,
            Units::Beside(literal) => !units_clash(unit, literal),
            Units::Equal => unit == other_unit,
        }
    }

    /// Tests these `rows` of the batch, which are the job's. `None`, with nothing written, if it needs the general way.
    #[inline(always)]
    fn run(&self, cx: &Call, inputs: &Inputs, rows: &Range<usize>, job: &Job) -> Option<()> {
        let [spare, other_spare] = &mut [None, None];
        let column = inputs.operand(self.slot, spare).ok()?.plain()?;
        let flat = column.flat(inputs.rows_in_piece(self.slot, rows).start, job.rows)?;
        let mut other_flat = None;
        let mut other_unit = 0;
        if let Some(slot) = self.other_slot {
            let other = inputs.operand(slot, other_spare).ok()?.plain()?;
            other_flat = Some(other.flat(inputs.rows_in_piece(slot, rows).start, job.rows)?);
            other_unit = other.unit;
        }
        let comparison: &dyn numbers::NumberTest = self.suits(column.unit, other_unit).then_some(&self.comparison)?;
        numbers::in_place(cx.backend, job, flat, other_flat, column.ty.width(), comparison)
    }
}
