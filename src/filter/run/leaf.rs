//! Running one test of a plan on a block: getting its operands, and choosing the rows that its kernel sees.

use super::inputs::{self, Inputs};
use super::registers::{Conditions, Reader, Registers, Types};
use super::walk::Question;
use crate::call::{Call, Result};
use crate::column::{Bits, Column, DataType, Few, Unit, units_clash};
use crate::driver::numbers::{self, is_too_dense_to_skip};
use crate::driver::{Job, nested, words};
use crate::filter::compile::node::present;
use crate::filter::compile::plan::{Leaf, OPERAND_MASKS};
use crate::filter::compile::prepared::{Prepared, Units};
use crate::filter::compile::program::{Source, Step};
use crate::filter::compile::tree::Tree;
use crate::kernels::text::SearchMemory;
use crate::predicate::{Held, Predicate};
use std::ops::Range;

impl Leaf {
    /// Refuses types and units that don't go together in this batch.
    pub fn check(&self, cx: &Call, inputs: &Inputs) -> Result {
        let mut types = Types::new(inputs);
        types.follow(cx, &self.program.steps)?;
        let mut operands = Few::<_, 3>::new();
        for &source in self.sources.iter().flatten() {
            operands.push_if_room(types.of(source)?);
        }
        self.test
            .predicate
            .check(cx, operands.items())
            .map_err(|failed| inputs.tree.blame(cx, failed, &[self.test.node]))
    }

    /// Answers for these `rows` of the job. A fault is numbered from the first of them.
    #[inline(always)]
    pub fn answer(
        &self,
        cx: &Call,
        inputs: &Inputs,
        rows: &Range<usize>,
        question: Question,
        memory: &mut SearchMemory,
        conditions: Conditions,
    ) -> Result {
        let Question { selected, truths, mut nulls, scratch } = question;
        let (decoded_words, has_codes) = self.encodings(inputs)?;
        if decoded_words == 0 && self.program.steps.is_empty() {
            let width = if has_codes { 0 } else { inputs.tree.data_type(self.test.operands[0]).ty.width() };
            let selection = self.selection(selected, rows.len(), width);
            let out = [Some(truths), nulls.as_deref_mut()];
            nested(rows.len(), selection, out, |job| self.test_plain(cx, inputs, rows, job, memory))?;
        } else {
            // It may take less scratch to do a part of the block at a time.
            let step = (scratch.len() / self.footprint.of_leaves(decoded_words)).min(selected.len());
            for start in (0..selected.len()).step_by(step) {
                let part = start..selected.len().min(start + step);
                let first = rows.start + 64 * start;
                let rows = first..rows.end.min(first + 64 * step);
                let nulls = nulls.as_deref_mut().map(|nulls| &mut nulls[part.clone()]);
                let question =
                    Question { selected: &mut selected[part.clone()], truths: &mut truths[part], nulls, scratch };
                if words::any(question.selected) {
                    self.compute_and_test(cx, inputs, rows, question, memory, conditions)
                        .map_err(|failed| cx.shift(failed, 64 * start))?;
                }
            }
        }
        // So far it holds the rows that are not NULL.
        if let Some(nulls) = nulls {
            words::combine(nulls, selected, |known, selected| selected & !known);
        }
        Ok(())
    }

    /// The words for each word of rows that its widest decoded column takes, and whether any has a dictionary.
    #[inline(always)]
    fn encodings(&self, inputs: &Inputs) -> Result<(usize, bool)> {
        let mut decoded_words = 0;
        let mut has_codes = false;
        for &slot in &self.program.slots {
            let spare = &mut None;
            let operand = inputs.operand(slot, spare)?;
            has_codes |= operand.plain().is_some_and(|column| column.codes.is_some());
            decoded_words = decoded_words.max(inputs::decoded_words(operand));
        }
        Ok((decoded_words, has_codes))
    }

    /// No selection is quicker than one of every row. Flat numbers of `width` bytes, unless it is 0, can't fail whatever
    /// they hold, and are so quick to compare that it takes a sparse selection to gain.
    #[inline(always)]
    fn selection<'s>(&self, selected: &'s mut [u64], rows: usize, width: usize) -> Option<&'s mut [u64]> {
        let is_cheap = width != 0 && !matches!(self.test.predicate, Predicate::In(_));
        let is_needless = is_cheap && is_too_dense_to_skip(selected, width) || words::is_full(selected, rows);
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
        let mut columns = Few::<_, 3>::new();
        for &source in self.sources.iter().flatten() {
            columns.push_if_room(reader.read(cx, source, &[])?);
        }
        self.call_kernel(cx, inputs, columns.items(), job, memory)
    }

    /// `question.nulls` gets the rows that are not NULL.
    #[inline(never)]
    fn compute_and_test(
        &self,
        cx: &Call,
        inputs: &Inputs,
        rows: Range<usize>,
        question: Question,
        memory: &mut SearchMemory,
        conditions: Conditions,
    ) -> Result {
        let Question { selected, truths, nulls, scratch } = question;
        let count = rows.len();
        let is_computed = !self.program.steps.is_empty();
        let (masks, scratch) = scratch.split_at_mut(if is_computed { OPERAND_MASKS * selected.len() } else { 0 });
        let (first_valid, second_valid) = masks.split_at_mut(masks.len() / 2);
        let mut registers = Registers::new(inputs, &self.program, rows, scratch);

        if let (Some(first), true) = (self.sources[0], is_computed) {
            let (first_steps, second_steps) = self.program.steps.split_at(self.first_steps);
            let require = [Step::Require(first)];
            first_valid.copy_from_slice(selected);
            registers.run(cx, if first_steps.is_empty() { &require } else { first_steps }, first_valid, conditions)?;
            second_valid.copy_from_slice(if self.test.predicate.is_strict() { first_valid } else { selected });
            registers.run(cx, second_steps, second_valid, conditions)?;
        }

        let mut reader = registers.reader();
        let mut columns = Few::<_, 3>::new();
        let mut valid = [first_valid, second_valid].into_iter();
        for &source in self.sources.iter().flatten() {
            let mut column = reader.read(cx, source, selected)?;
            if let (Source::Register(_), Some(valid)) = (source, valid.next().filter(|valid| valid != &selected)) {
                valid.iter_mut().for_each(|word| *word = word.to_le());
                column.validity = Some(Bits::new(bytemuck::cast_slice(valid), count));
            }
            columns.push_if_room(column);
        }
        let columns = columns.items();
        let width = if columns.iter().any(|column| column.codes.is_some()) { 0 } else { columns[0].ty.width() };
        nested(count, self.selection(selected, count, width), [Some(truths), nulls], |job| {
            self.call_kernel(cx, inputs, columns, &job.negated(self.test.negate), memory)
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
        let holds = match self.units {
            Units::Any => true,
            Units::Beside(unit) => !units_clash(column.unit, unit),
            Units::Equal => column.unit == other_unit,
        };
        let comparison: &dyn numbers::NumberTest = holds.then_some(&self.comparison)?;
        numbers::in_place(cx.backend, job, flat, other_flat, column.ty.width(), comparison)
    }
}
