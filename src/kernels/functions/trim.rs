//! `TRIM`, `LTRIM` and `RTRIM`.

use super::definition::{CanFail, Definition, Function, Inverse, Parameter, Takes};
use super::views::each_part;
use crate::call::{Call, Result};
use crate::column::{DataType, Type};
use crate::constants::{BSV_FN_LTRIM, BSV_FN_RTRIM, BSV_FN_TRIM};
use crate::driver::Arguments;
use crate::simd::with_backend;

pub static TRIM: Definition = Definition {
    code: BSV_FN_TRIM,
    name: "TRIM",
    parameters: &[Parameter("text", Takes::Text)],
    flags: 0,
    result_type: |_, _, _| Ok(DataType::raw(Type::Bytes)),
    can_fail: CanFail::Never,
    cost: |_, _| 80,
    kernel: trim,
    inverse: Inverse::None,
};
pub static LTRIM: Definition = Definition { code: BSV_FN_LTRIM, name: "LTRIM", ..TRIM };
pub static RTRIM: Definition = Definition { code: BSV_FN_RTRIM, name: "RTRIM", ..TRIM };

fn trim(cx: &Call, function: &Function, arguments: Arguments, out: &mut [u8]) -> Result {
    let trims_start = function.definition.code != BSV_FN_RTRIM;
    let trims_end = function.definition.code != BSV_FN_LTRIM;
    with_backend!(cx.backend, |s| each_part(s, cx, &arguments, out, |text| {
        let is_space = |byte: &&u8| **byte == b' ';
        let bytes = text.bytes();
        let start = if trims_start { bytes.iter().take_while(is_space).count() } else { 0 };
        let dropped = if trims_end { bytes[start..].iter().rev().take_while(is_space).count() } else { 0 };
        start..bytes.len() - dropped
    }))
}
