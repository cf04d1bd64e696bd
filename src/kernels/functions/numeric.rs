//! Functions from numbers to numbers of the same type.

use super::fault::OnFault;
use crate::call::{Call, Result, fail};
use crate::column::{Column, DataType, Factor, Scratch, Type, Unit, Values, raw_bits};
use crate::driver::chunks::{self, Buffer, Mask, map, try_map};
use crate::driver::{BLOCK_WORDS, nested};
use crate::kernels::arithmetic::{self, Rules};
use crate::kernels::mixed::{Conversion, Integer};
use crate::simd::dispatch;

/// Arithmetic that first brings its operands to one scale or resolution, if the operator needs that.
pub fn arithmetic(cx: &Call, operands: [&Column; 2], rules: Rules, live: &mut [u64], out: &mut [u8]) -> Result {
    let factors = arithmetic::plan_units(cx, operands[0].data_type(), rules.operator, operands[1].data_type())?.factors;
    // The nulls have left `live` already.
    let operands = operands.map(|column| Column { unit: 0, validity: None, ..*column });
    let Some(side) = factors.iter().position(|&factor| factor != Factor::ONE) else {
        return compute(cx, &operands, rules, live, out);
    };

    let coarse = &operands[side];
    let ty = coarse.ty;
    let with_rescaled = |[lhs, rhs]: [Column; 2], numbers: Values, live: &mut [u64], out: &mut [u8]| {
        let rescaled = Column::new(coarse.name, DataType::raw(ty), lhs.rows, numbers);
        compute(cx, &if side == 0 { [rescaled, rhs] } else { [lhs, rescaled] }, rules, live, out)
    };
    let constant = coarse.constant().and_then(|constant| Integer::read(ty, constant).times(factors[side]));
    if let Some(constant) = constant.filter(|constant| constant.fits(ty)) {
        return with_rescaled(operands, Values::Constant(&constant.wrapped(ty)), live, out);
    }

    let conversion = Conversion::scaling_up(ty, ty, factors[side]);
    let on_fault = OnFault::new(rules.wrap, rules.null_on_error);
    let mut buffer = Buffer::new();
    let numbers = buffer.bytes(chunks::buffer_size(coarse.rows, ty.width()));
    chunks::for_each(cx, coarse.rows, ty.width(), live, &mut |chunk| {
        let operands = operands.each_ref().map(|column| chunk.slice(column));
        let out = chunk.values(out, ty.width());
        let mut mask = Mask::new();
        let overflows = mask.filled(chunk.live.len(), 0);
        conversion.run(cx, &operands[side], chunk.live, numbers, overflows)?;
        on_fault.apply(
            cx,
            overflows,
            chunk.live,
            format_args!("{} overflows {ty} in the finer unit", ["lhs", "rhs"][side]),
        )?;
        with_rescaled(operands, Values::Numbers(&numbers[..out.len()]), chunk.live, out)
    })
}

fn compute(cx: &Call, [lhs, rhs]: &[Column; 2], rules: Rules, live: &mut [u64], out: &mut [u8]) -> Result {
    let mut scratch = Scratch::<BLOCK_WORDS>::new();
    let is_every_row = live.iter().map(|word| word.count_ones() as usize).sum::<usize>() == lhs.rows;
    let selection = (!is_every_row).then(|| scratch.copy_of(live));
    nested(lhs.rows, selection, [None, Some(live)], |job| arithmetic::compute(cx, lhs, rules, rhs, job, out))
}

pub fn abs(cx: &Call, column: &Column, on_fault: OnFault, live: &mut [u64], out: &mut [u8]) -> Result {
    let ty = column.ty;
    let mut buffer = Buffer::new();
    chunks::for_each(cx, column.rows, ty.width(), live, &mut |chunk| {
        let numbers = chunks::flatten(cx, &chunk.slice(column), chunk.live, &mut buffer)?;
        let out = chunk.values(out, ty.width());
        // Only the least integer is still negative after.
        macro_rules! any_overflows {
            ($t:ty) => {
                !dispatch!(cx.backend, |_s| try_map(numbers, out, |number: $t| (
                    number.wrapping_abs(),
                    number.wrapping_abs() & <$t>::MIN
                )))
            };
        }
        let may_overflow = match ty {
            Type::I8 => any_overflows!(i8),
            Type::I16 => any_overflows!(i16),
            Type::I32 => any_overflows!(i32),
            Type::I64 => any_overflows!(i64),
            Type::I128 => any_overflows!(i128),
            _ => {
                match ty {
                    Type::F32 => dispatch!(cx.backend, |_s| map(numbers, out, f32::abs)),
                    Type::F64 => dispatch!(cx.backend, |_s| map(numbers, out, f64::abs)),
                    _ => out.copy_from_slice(numbers),
                }
                false
            }
        };
        if !may_overflow || on_fault == OnFault::Wrap {
            return Ok(());
        }
        let mut mask = Mask::new();
        let overflows = mask.filled(chunk.live.len(), 0);
        for row in chunks::set_rows(chunk.live) {
            let is_least = raw_bits(&numbers[row * ty.width()..][..ty.width()]) == ty.sign_bit();
            overflows[row / 64] |= u64::from(is_least) << (row % 64);
        }
        on_fault.apply(cx, overflows, chunk.live, format_args!("ABS overflows {ty}"))
    })
}

pub fn bit_and_type(cx: &Call, lhs: DataType, rhs: DataType) -> Result<DataType> {
    for operand in [lhs, rhs] {
        let unit = operand.meaning();
        let has_bits = unit.scale().unwrap_or(0) == 0 && unit.resolution().is_none();
        if !(operand.ty.is_integer() || operand.ty == Type::Null) || !has_bits {
            fail!(cx, Type, "BIT_AND is for whole numbers, not {operand}");
        }
    }
    let ty = arithmetic::result_type(cx, lhs, rhs)?;
    let is_open = rhs.meaning() == Unit::FromBatch;
    Ok(DataType { ty, unit: if lhs.unit == 0 || is_open { rhs.unit } else { lhs.unit } })
}

pub fn bit_and(cx: &Call, operands: [&Column; 2], live: &mut [u64], out: &mut [u8]) -> Result {
    let width = operands[0].ty.width();
    let [lhs, rhs] = operands;
    let [lhs, rhs] = if lhs.constant().is_some() { [rhs, lhs] } else { [lhs, rhs] };
    let [left, right, repeated] = &mut [Buffer::new(), Buffer::new(), Buffer::new()];
    let size = chunks::buffer_size(lhs.rows, width).next_multiple_of(size_of::<u128>());
    let constant = rhs.constant().map(|constant| {
        let copies = repeated.bytes(size);
        chunks::repeat(constant, copies);
        &*copies
    });
    chunks::for_each(cx, lhs.rows, width, live, &mut |chunk| {
        let left = chunks::flatten(cx, &chunk.slice(lhs), chunk.live, left)?;
        let right = match constant {
            Some(copies) => copies,
            None => chunks::flatten(cx, &chunk.slice(rhs), chunk.live, right)?,
        };
        let out = chunk.values(out, width);
        dispatch!(cx.backend, |_s| {
            for ((out, left), right) in out.iter_mut().zip(left).zip(right) {
                *out = left & right;
            }
        });
        Ok(())
    })
}
