//! `POSITION`.
//!
//! The needle is matched by bytes even where the result counts code points, so it is found just where a contains finds it.

use super::definition::{CanFail, Definition, Function, Inverse, Parameter, Takes};
use super::inverse::{Results, TextTest};
use crate::call::{Call, Result};
use crate::column::{DataType, Text, Type};
use crate::constants::{BSV_BINARY, BSV_FN_POSITION};
use crate::driver::Arguments;
use crate::kernels::code_points;
use crate::kernels::mixed::Value;
use crate::kernels::pattern::PatternKind;
use crate::kernels::text::first_character;
use crate::simd::with_backend;
use memchr::memmem::{self, Finder};

pub static POSITION: Definition = Definition {
    code: BSV_FN_POSITION,
    name: "POSITION",
    parameters: &[Parameter("text", Takes::Text), Parameter("needle", Takes::Text)],
    flags: BSV_BINARY,
    result_type: |_, _, _| Ok(DataType::whole(Type::I64)),
    can_fail: CanFail::Never,
    cost: |_, _| 160,
    kernel: position,
    inverse: Inverse::Pattern(as_contains),
};

fn position(cx: &Call, function: &Function, arguments: Arguments, out: &mut [u8]) -> Result {
    let is_binary = function.is_binary();
    let constant = arguments.columns()[1].constant();
    let mut finder = None;
    // `memmem` takes linear time, and borrows the needle, so it doesn't allocate.
    let mut find = |text: &[u8], needle: &[u8]| match constant {
        // Preparing a needle reads all of it, which may be far more than the row.
        _ if needle.len() > text.len() => None,
        Some(constant) => finder.get_or_insert_with(|| Finder::new(constant)).find(text),
        None => memmem::find(text, needle),
    };
    with_backend!(cx.backend, |s| arguments.each_row(
        s,
        cx,
        out,
        #[inline(always)]
        |[text, needle]| match find(text.bytes(), needle.bytes()) {
            None => 0,
            Some(at) if is_binary => at as i64 + 1,
            Some(at) => code_points::count(s, Text { size: character_start(text.bytes(), at), ..text }) as i64 + 1,
        }
    ))
}

/// Where the character that holds byte `at` starts. A needle that opens with a stray can match inside a character, and
/// a cut there would make strays of the bytes before it.
#[inline(always)]
fn character_start(text: &[u8], at: usize) -> usize {
    if !matches!(text.get(at), Some(0x80..0xc0)) {
        return at;
    }
    (at.saturating_sub(3)..at).find(|&start| start + first_character(&text[start..]).1 > at).unwrap_or(at)
}

/// `POSITION(s, needle) > 0` is `s CONTAINS needle`, and `POSITION(s, needle) = 0` is its negation.
fn as_contains<'a>(_: &Function, literals: &[Value<'a>], passing: Results<'a>) -> Option<TextTest<'a>> {
    let (&[(_, needle)], Results::Integers(positions)) = (literals, passing) else { return None };
    let is_absent = positions.low <= 0 && positions.high == 0;
    let is_present = positions.low == 1 && positions.high == i64::MAX.into();
    (is_absent || is_present).then_some(TextTest { kind: PatternKind::Contains, text: needle, negate: is_absent })
}
