//! `BIT_AND`.

use super::definition::{CanFail, Definition, Function, Inverse, Parameter, Takes};
use crate::call::{Call, Result, fail};
use crate::column::{DataType, Type, Unit};
use crate::constants::BSV_FN_BIT_AND;
use crate::driver::Arguments;
use crate::driver::chunks::{self, Buffer};
use crate::kernels::arithmetic;
use crate::simd::dispatch;

pub static BIT_AND: Definition = Definition {
    code: BSV_FN_BIT_AND,
    name: "BIT_AND",
    parameters: &[Parameter("lhs", Takes::Number), Parameter("rhs", Takes::Number)],
    flags: 0,
    result_type,
    can_fail: CanFail::Never,
    cost: |_, arguments| 2 * arguments[0].ty.width(),
    kernel: bit_and,
    inverse: Inverse::None,
};

fn result_type(cx: &Call, _: &Function, arguments: &[DataType]) -> Result<DataType> {
    for argument in arguments {
        let unit = argument.meaning();
        let has_bits = unit.is_whole() || matches!(unit, Unit::Opaque(_) | Unit::FromBatch);
        if !(argument.ty.is_integer() || argument.ty == Type::Null) || !has_bits {
            fail!(cx, Type, "BIT_AND is for whole numbers, not {argument}");
        }
    }
    let [lhs, rhs] = [arguments[0], arguments[1]];
    Ok(DataType::new(arithmetic::result_type(cx, lhs, rhs)?, lhs.meaning().or(rhs.meaning())))
}

fn bit_and(cx: &Call, _: &Function, arguments: Arguments, out: &mut [u8]) -> Result {
    let ([lhs, rhs], live) = arguments.into_parts();
    let width = lhs.ty.width();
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
