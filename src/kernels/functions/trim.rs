//! `TRIM`, `LTRIM` and `RTRIM`.

use super::definition::{CanFail, Definition, Function, Inverse, Parameter, Takes};
use super::views::each_part;
use crate::call::{Call, Result};
use crate::column::{DataType, Type};
use crate::constants::{BSV_FN_LTRIM, BSV_FN_RTRIM, BSV_FN_TRIM, BSV_UNICODE_SPACES};
use crate::driver::Arguments;
use crate::simd::with_backend;

pub static TRIM: Definition = Definition {
    code: BSV_FN_TRIM,
    name: "TRIM",
    parameters: &[Parameter("text", Takes::Text)],
    flags: BSV_UNICODE_SPACES,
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
    let is_unicode = function.flags & BSV_UNICODE_SPACES != 0;
    with_backend!(cx.backend, |s| each_part(s, cx, &arguments, out, |text| {
        let mut rest = text.bytes();
        while trims_start && let Some(size) = space_size(rest, is_unicode, |rest, size| rest.get(..size)) {
            rest = &rest[size..];
        }
        let start = text.bytes().len() - rest.len();
        while trims_end && let Some(size) = space_size(rest, is_unicode, |rest, size| rest.rchunks_exact(size).next()) {
            rest = &rest[..rest.len() - size];
        }
        start..start + rest.len()
    }))
}

/// The size of the space at one end of `text`, if it has one. `end` gives some bytes of that end.
#[inline(always)]
fn space_size(text: &[u8], is_unicode: bool, end: impl Fn(&[u8], usize) -> Option<&[u8]>) -> Option<usize> {
    match end(text, 1)? {
        b" " => Some(1),
        [0x80..=0xff] if is_unicode => (2..=3).find(|&size| end(text, size).is_some_and(is_wide_space)),
        _ => None,
    }
}

/// The category Zs beyond ASCII: U+00A0, U+1680, U+2000 to U+200A, U+202F, U+205F and U+3000.
fn is_wide_space(utf8: &[u8]) -> bool {
    matches!(
        utf8,
        [0xc2, 0xa0] | [0xe1, 0x9a, 0x80] | [0xe2, 0x80, 0x80..=0x8a | 0xaf] | [0xe2, 0x81, 0x9f] | [0xe3, 0x80, 0x80]
    )
}
