//! `lhs op rhs`, for operands of any types that can be compared.

use super::comparable::{check, factors};
use super::conversion::Conversion;
use super::number_comparison::NumberComparison;
use super::value::order_values;
use crate::call::{Call, Result};
use crate::column::{Column, Factor, Scratch, Type};
use crate::driver::chunks::{self, Buffer, Chunk, Mask};
use crate::driver::{BLOCK_WORDS, Job, drive, fill, nested, numbers};
use crate::kernels::compare::{self, Comparison, FloatOrder, Pair};
use crate::kernels::logic;

pub fn compare(cx: &Call, lhs: &Column, op: Comparison, rhs: &Column, order: Option<FloatOrder>, job: &Job) -> Result {
    let order = check(cx, [lhs.name, rhs.name], lhs.data_type(), rhs.data_type(), order)?;
    if !op.is_strict() {
        return not_distinct(cx, lhs, rhs, order, &job.negated(op == Comparison::Distinct));
    }
    if lhs.is_all_null() || rhs.is_all_null() {
        return fill(cx, job, &[if lhs.is_all_null() { lhs } else { rhs }], false);
    }
    if lhs.ty == Type::Bool {
        return logic::compare(cx, lhs, op, rhs, job);
    }
    let (column, op, other, constant) = match (lhs.constant(), rhs.constant()) {
        (_, Some(constant)) => (lhs, op, rhs, constant),
        (Some(constant), _) => (rhs, op.swapped(), lhs, constant),
        _ if lhs.ty == Type::Bytes => return compare::string_columns(cx, lhs, op, rhs, job),
        _ => return number_columns(cx, lhs, op, rhs, order, job),
    };
    if column.ty == Type::Bytes {
        return compare::strings_with_constant(cx, column, op, constant, job);
    }
    NumberComparison::with_constant(column.data_type(), op, (other.data_type(), constant), Some(order))
        .expect("the types were checked, and a batch has given its units")
        .test_column(cx, column, job)
}

#[inline(always)]
fn number_columns(cx: &Call, lhs: &Column, op: Comparison, rhs: &Column, order: FloatOrder, job: &Job) -> Result {
    if NumberComparison::needs_no_conversion(lhs.data_type(), rhs.data_type()) {
        return numbers::evaluate(cx, job, &[lhs, rhs], &Pair::new(lhs.ty, op, order));
    }
    converted_columns(cx, [lhs, rhs], op, order, job)
}

/// Brings each chunk of both columns to one type and unit. The rare row that doesn't fit is compared on its own.
#[inline(never)]
fn converted_columns(
    cx: &Call,
    columns @ [lhs, rhs]: [&Column; 2],
    op: Comparison,
    order: FloatOrder,
    job: &Job,
) -> Result {
    let factors = factors(lhs.data_type(), rhs.data_type()).expect("the types were checked");
    let ty = working_type(lhs.ty, rhs.ty, factors != [Factor::ONE; 2]);
    let conversions = [0, 1].map(|side| Conversion::scaling_up(columns[side].ty, ty, factors[side]));
    let pair = Pair::new(ty, op, order);
    let mut buffers = [Buffer::new(), Buffer::new()];
    let [left, right] = buffers.each_mut().map(|buffer| buffer.bytes(chunks::buffer_size(job.rows, ty.width())));

    drive(cx, job, &columns, &mut |block| {
        let columns = columns.map(|column| block.slice(column));
        let hits = &mut *block.hits;
        let mut compare_chunk = |chunk: &mut Chunk| {
            let [lhs, rhs] = columns.each_ref().map(|column| chunk.slice(column));
            let mut masks = [Mask::new(), Mask::new()];
            let [left_misfits, right_misfits] = masks.each_mut().map(|mask| mask.filled(chunk.live.len(), 0));
            let left = convert(cx, &conversions[0], &lhs, chunk.live, left, left_misfits)?;
            let right = convert(cx, &conversions[1], &rhs, chunk.live, right, right_misfits)?;
            let hits = chunk.words(hits);
            numbers::run(cx.backend, pair, [left, right], ty.width(), lhs.rows, 0, hits);
            for row in chunks::set_rows(left_misfits).chain(chunks::set_rows(right_misfits)) {
                let answer = u64::from(compare_integer_row(cx, &lhs, op, &rhs, row)?);
                hits[row / 64] = hits[row / 64] & !(1 << (row % 64)) | answer << (row % 64);
            }
            Ok(())
        };
        chunks::for_each(cx, block.rows, ty.width(), block.live, &mut compare_chunk)
            .map_err(|failed| cx.shift(failed, block.first))
    })
}

/// The narrowest type that holds nearly all of both, or the widest there is.
fn working_type(a: Type, b: Type, is_rescaled: bool) -> Type {
    let union = a.union(b).unwrap_or(Type::I128);
    if is_rescaled && union.width() < size_of::<i64>() { Type::I64 } else { union }
}

/// The converted numbers of a chunk, which are its own if they need no change.
fn convert<'a>(
    cx: &Call,
    conversion: &Conversion,
    chunk: &Column<'a>,
    live: &[u64],
    buffer: &'a mut [u8],
    misfits: &mut [u64],
) -> Result<&'a [u8]> {
    match chunk.numbers() {
        Some(numbers) if conversion.is_identity() => Ok(numbers),
        _ => conversion.run(cx, chunk, live, buffer, misfits).map(|()| &*buffer),
    }
}

fn compare_integer_row(cx: &Call, lhs: &Column, op: Comparison, rhs: &Column, row: usize) -> Result<bool> {
    let ordering = lhs
        .get_without_views(cx, row)?
        .zip(rhs.get_without_views(cx, row)?)
        .and_then(|(left, right)| order_values((lhs.data_type(), left), (rhs.data_type(), right), FloatOrder::Total));
    Ok(ordering.is_some_and(|ordering| op.accepts(ordering)))
}

/// Equal, or both null.
#[inline(never)]
fn not_distinct(cx: &Call, lhs: &Column, rhs: &Column, order: FloatOrder, job: &Job) -> Result {
    if !lhs.is_nullable() && !rhs.is_nullable() {
        return compare(cx, lhs, Comparison::Eq, rhs, Some(order), job);
    }
    let mut scratch = Scratch::<BLOCK_WORDS>::new();
    drive(cx, job, &[], &mut |block| {
        let both_null = &mut *block.hits;
        both_null.copy_from_slice(block.live);
        for column in [lhs, rhs] {
            let valid = scratch.copy_of(block.live);
            column.keep_valid(cx, block.first, block.rows, valid)?;
            both_null.iter_mut().zip(valid).for_each(|(both_null, valid)| *both_null &= !*valid);
        }
        let [left, right] = [lhs, rhs].map(|column| block.slice(column));
        let equal = scratch.filled(block.live.len(), 0);
        nested(block.rows, Some(block.live), [Some(equal), None], |job| {
            compare(cx, &left, Comparison::Eq, &right, Some(order), job)
        })
        .map_err(|failed| cx.shift(failed, block.first))?;
        block.hits.iter_mut().zip(equal).for_each(|(hit, equal)| *hit |= *equal);
        Ok(())
    })
}
