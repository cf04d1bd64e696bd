//! `LENGTH`.

use super::definition::{CanFail, Definition, Function, Inverse, Parameter, Takes};
use super::inverse::{Results, TextTest};
use crate::call::{Call, Result};
use crate::column::{DataType, Type, write};
use crate::constants::{BSV_BINARY, BSV_FN_LENGTH};
use crate::driver::Arguments;
use crate::kernels::code_points;
use crate::kernels::mixed::Value;
use crate::kernels::pattern::PatternKind;
use crate::simd::{Ones, vectorized, with_backend};

pub static LENGTH: Definition = Definition {
    code: BSV_FN_LENGTH,
    name: "LENGTH",
    parameters: &[Parameter("text", Takes::Text)],
    flags: BSV_BINARY,
    result_type: |_, _, _| Ok(DataType::whole(Type::I64)),
    can_fail: CanFail::Never,
    cost: |function, _| if function.is_binary() { 4 } else { 24 },
    kernel: length,
    inverse: Inverse::Pattern(as_test_for_empty),
};

fn length(cx: &Call, function: &Function, arguments: Arguments, out: &mut [u8]) -> Result {
    let counts_code_points = !function.is_binary();
    with_backend!(cx.backend, |s| arguments.each_word(s, cx, size_of::<i64>(), out, &mut |[rows], live, out| {
        vectorized!(s, {
            let mut is_any_huge = false;
            for (&size, out) in rows.sizes().iter().zip(out.as_chunks_mut().0) {
                *out = i64::from(size).to_ne_bytes();
                is_any_huge |= size == u32::MAX;
            }
            if counts_code_points {
                for row in Ones(live & !code_points::ascii_rows(rows, live)) {
                    write(out, row, code_points::count(s, rows.text(row)) as i64);
                }
            } else if is_any_huge {
                Ones(live).for_each(|row| write(out, row, rows.text(row).size as i64));
            }
        });
    }))
}

/// `LENGTH(s) = 0` is `s = ''`, and `LENGTH(s) > 0` is its negation.
fn as_test_for_empty<'a>(_: &Function, _: &[Value<'a>], passing: Results<'a>) -> Option<TextTest<'a>> {
    let Results::Integers(lengths) = passing else { return None };
    let is_empty = lengths.low <= 0 && lengths.high == 0;
    let is_not_empty = lengths.low == 1 && lengths.high == i64::MAX.into();
    (is_empty || is_not_empty).then_some(TextTest { kind: PatternKind::Exact, text: b"", negate: is_not_empty })
}
