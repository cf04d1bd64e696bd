//! `ABS`.

use super::definition::{CanFail, Definition, Function, Inverse, Parameter, Takes};
use super::fault::OnFault;
use crate::call::{Call, Result};
use crate::column::{Type, raw_bits};
use crate::constants::BSV_FN_ABS;
use crate::driver::Arguments;
use crate::driver::chunks::{self, Buffer, Mask, map, try_map};
use crate::kernels::arithmetic::Rules;
use crate::simd::dispatch;

pub static ABS: Definition = Definition {
    code: BSV_FN_ABS,
    name: "ABS",
    parameters: &[Parameter("value", Takes::Number)],
    flags: Rules::FLAGS,
    result_type: |_, _, arguments| Ok(arguments[0]),
    can_fail: CanFail::OnExtremes,
    cost: |_, arguments| 2 * arguments[0].ty.width(),
    kernel: abs,
    inverse: Inverse::None,
};

fn abs(cx: &Call, function: &Function, arguments: Arguments, out: &mut [u8]) -> Result {
    let ([column], live) = arguments.into_parts();
    let on_fault = OnFault::of(function.flags);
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
