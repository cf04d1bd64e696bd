//! Running one predicate on whole operands, by the quickest way that their layouts allow.

use super::form::Predicate;
use crate::call::{Call, Result};
use crate::column::{Column, Cursor, DataType, KeptScratch, Operand, Scratch, Type};
use crate::driver::decoded::{self, Decoder, MOST_OPERANDS};
use crate::driver::{AnswerTable, BLOCK_WORDS, Block, CodedBlock, Job, TableState, drive, words};
use crate::kernels::arithmetic::{self, Rules};
use crate::kernels::text::SearchMemory;
use arrayvec::ArrayVec;

/// 48 KiB of stack: all three planes for 131,072 entries.
const TABLE_WORDS: usize = 3 * 2048;

impl Predicate<'_> {
    /// There is an operand for each of [`Predicate::operand_names`], with the job's rows.
    #[inline(always)]
    pub fn run<const N: usize>(&self, cx: &Call, operands: [&Operand; N], job: &Job) -> Result {
        let columns = operands.map(|operand| operand.plain().filter(|column| column.codes.is_none()));
        if let Some(first) = columns[0]
            && columns.iter().all(Option::is_some)
        {
            return self.test(cx, &columns.map(|column| column.unwrap_or(first)), job, &mut SearchMemory::default());
        }
        self.run_encoded(cx, &operands.map(|operand| *operand), job)
    }

    /// Some operand is a dictionary column, or can only be read in order.
    #[inline(never)]
    fn run_encoded(&self, cx: &Call, operands: &[Operand], job: &Job) -> Result {
        let mut types = [DataType::raw(Type::Null); MOST_OPERANDS];
        for (data_type, operand) in types.iter_mut().zip(operands) {
            *data_type = operand.data_type();
        }
        self.check(cx, &types[..operands.len()])?;

        if self.uses_order() {
            operands.iter().try_for_each(|operand| operand.check_has_no_ranks(cx))?;
        }

        let mut varying = operands.iter().enumerate().filter(|(_, operand)| !is_constant(operand));
        if let (Some((position, operand)), None) = (varying.next(), varying.next())
            && let Some(entries) = operand.dictionary()
            && self.reads_values()
        {
            return self.run_on_entries(cx, operands, position, &entries, job);
        }
        let mut memory = SearchMemory::default();
        decoded::run(cx, operands, job, &mut |columns, job, _| self.test_columns(cx, columns, job, &mut memory))
    }

    /// The operand at `position` has these `entries`, and the others are constants.
    #[inline(never)]
    fn run_on_entries(&self, cx: &Call, operands: &[Operand], position: usize, entries: &Column, job: &Job) -> Result {
        let mut memory = SearchMemory::default();
        let mut cursor = Cursor::default();
        let mut decoder = Decoder::new(operands);
        // It holds the table's planes, or decoded rows once there is no table. The stack has no room for both.
        let mut room = KeptScratch::<TABLE_WORDS>::new();
        // The table is sized at the first block that has live rows.
        let mut is_first_block = true;
        let mut table = None;

        // Negating each entry's answer spares a `WHERE` mask the plane of NULLs.
        let negate = job.negate;
        let job = &job.negated(negate);
        let is_three_valued = job.out.has_validity();
        drive(cx, job, &[], &mut |block: &mut Block| {
            let rows = block.first..block.first + block.rows;
            let coded =
                &mut CodedBlock { operand: &operands[position], cursor: &mut cursor, rows, selected: block.live };
            if std::mem::take(&mut is_first_block) {
                let state = TableState::for_one_call(cx, entries, coded, is_three_valued);
                table = (state.words() <= TABLE_WORDS).then_some(state);
            }
            if let Some(state) = &mut table {
                let planes = room.first(state.words());
                let mut test_entries = |entries: &Column, job: &Job| {
                    let columns = with_entries(operands, position, entries);
                    self.test_columns(cx, &columns, &job.negated(negate), &mut memory)
                };
                let mut scratch = Scratch::<BLOCK_WORDS>::new();
                let nulls = scratch.filled(if is_three_valued { block.hits.len() } else { 0 }, 0);
                let wanted_nulls = is_three_valued.then_some(&mut *nulls);
                if AnswerTable::new(state, planes).answer(cx, coded, block.hits, wanted_nulls, &mut test_entries) {
                    words::combine(block.live, nulls, |live, null| live & !null);
                    return Ok(());
                }
                block.hits.fill(0);
                table = None;
            }
            let scratch = room.first(decoder.scratch_words(block));
            decoder.run(cx, job, block, scratch, &mut |columns, job, _| {
                self.test_columns(cx, columns, &job.negated(negate), &mut memory)
            })
        })
    }

    /// [`Predicate::test`] for columns that lie side by side.
    #[inline(never)]
    pub fn test_columns(&self, cx: &Call, columns: &[Column], job: &Job, memory: &mut SearchMemory) -> Result {
        let each: [&Column; MOST_OPERANDS] = std::array::from_fn(|index| columns.get(index).unwrap_or(&columns[0]));
        self.test(cx, &each, job, memory)
    }
}

fn is_constant(operand: &Operand) -> bool {
    operand
        .plain()
        .is_some_and(|column| column.codes.is_none() && (column.is_all_null() || column.constant().is_some()))
}

/// The operands, with `entries` in place of the one at `position`.
fn with_entries<'c>(
    operands: &[Operand<'c>],
    position: usize,
    entries: &Column<'c>,
) -> ArrayVec<Column<'c>, MOST_OPERANDS> {
    let mut columns = ArrayVec::new();
    for (index, operand) in operands.iter().enumerate() {
        let constant = operand.plain().filter(|_| index != position);
        columns.push(Column { rows: entries.rows, ..*constant.unwrap_or(entries) });
    }
    columns
}

/// Arithmetic on whole operands of any layout. It writes a number a row to `out`, and the job takes the validity.
pub fn arithmetic(cx: &Call, lhs: &Operand, rules: Rules, rhs: &Operand, job: &Job, out: &mut [u8]) -> Result {
    if let (Some(lhs), Some(rhs)) = (lhs.plain(), rhs.plain()) {
        return arithmetic::compute(cx, lhs, rules, rhs, job, out);
    }
    let width = arithmetic::result_type(cx, lhs.data_type(), rhs.data_type())?.width();
    decoded::run(cx, &[*lhs, *rhs], job, &mut |columns, job, first| {
        arithmetic::compute(cx, &columns[0], rules, &columns[1], job, &mut out[first * width..])
    })
}
