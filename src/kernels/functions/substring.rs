//! `SUBSTRING`.

use super::definition::{CanFail, Definition, Function, Inverse, Parameter, Takes};
use super::inverse::{Results, TextTest};
use super::views::each_part;
use crate::call::{Call, Result};
use crate::column::{DataType, Type, raw_bits};
use crate::constants::{BSV_BINARY, BSV_FN_SUBSTRING};
use crate::driver::Arguments;
use crate::kernels::code_points;
use crate::kernels::mixed::Value;
use crate::kernels::pattern::PatternKind;
use crate::simd::with_backend;
use std::cmp::Ordering;

pub static SUBSTRING: Definition = Definition {
    code: BSV_FN_SUBSTRING,
    name: "SUBSTRING",
    parameters: &[
        Parameter("text", Takes::Text),
        Parameter("start", Takes::Count { least: 1, is_optional: false }),
        Parameter("count", Takes::Count { least: 0, is_optional: true }),
    ],
    flags: BSV_BINARY,
    result_type: |_, _, _| Ok(DataType::raw(Type::Bytes)),
    can_fail: CanFail::Never,
    cost: |_, _| 80,
    kernel: substring,
    inverse: Inverse::Pattern(as_prefix),
};

/// The value of a count. No string is longer than the greatest that this gives.
fn read_count(literal: &[u8]) -> usize {
    raw_bits(literal).min(isize::MAX as u128) as usize
}

fn substring(cx: &Call, function: &Function, arguments: Arguments, out: &mut [u8]) -> Result {
    let count = |index: usize| arguments.columns().get(index)?.constant().map(read_count);
    let skipped = count(1).expect("the start is a literal") - 1;
    let count = count(2).unwrap_or(usize::MAX);
    if function.is_binary() {
        return of_bytes(cx, &arguments, skipped, count, out);
    }
    with_backend!(cx.backend, |s| each_part(
        s,
        cx,
        &arguments,
        out,
        #[inline(always)]
        |text| {
            let start = code_points::advance(s, text, 0, skipped);
            start..code_points::advance(s, text, start, count)
        }
    ))
}

pub(super) fn of_bytes(cx: &Call, arguments: &Arguments, skipped: usize, count: usize, out: &mut [u8]) -> Result {
    let end = skipped.saturating_add(count);
    with_backend!(cx.backend, |s| each_part(s, cx, arguments, out, |text| skipped.min(text.size)..end.min(text.size)))
}

/// For `SUBSTRING(s, 1, count) = text`. A text of `count` characters is a prefix of `s`, a shorter one is all of `s`,
/// and a longer one equals nothing.
fn as_prefix<'a>(function: &Function, literals: &[Value<'a>], passing: Results<'a>) -> Option<TextTest<'a>> {
    let (&[(_, start), (_, count)], Results::Text(text)) = (literals, passing) else { return None };
    // The last bytes of invalid UTF-8 may be part of a character in a row.
    let length = if function.is_binary() { text.len() } else { str::from_utf8(text).ok()?.chars().count() };
    (read_count(start) == 1).then_some(match length.cmp(&read_count(count)) {
        Ordering::Less => TextTest { kind: PatternKind::Exact, text, negate: false },
        Ordering::Equal => TextTest { kind: PatternKind::Prefix, text, negate: false },
        Ordering::Greater => TextTest { kind: PatternKind::Prefix, text: b"", negate: true },
    })
}
