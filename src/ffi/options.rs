//! Constants and flags, checked and turned into the kernels' enums.

use super::constants::*;
use crate::call::{Call, Result, fail};
use crate::column::{DataType, Type};
use crate::kernels::pattern::{PatternKind, PatternOptions};
use crate::kernels::text::Case;
pub(super) use crate::predicate::flags::{between, compare, is, only, order};

pub(super) const PREDICATE: u32 = BSV_NEGATE | BSV_KEEP_UNSELECTED;
const CASES: u32 = BSV_CASE_ASCII | BSV_CASE_FOLD | BSV_CASE_LOWER;

pub(super) fn type_argument(cx: &Call, code: u32) -> Result<Type> {
    let Some(ty) = Type::of(code) else { fail!(cx, Argument, "type: {code:#x} is not a BSV_TYPE_ constant") };
    Ok(ty)
}

pub(super) fn data_type(cx: &Call, code: u32, unit: u32) -> Result<DataType> {
    if (1..=0xffff).contains(&unit) {
        fail!(cx, Argument, "unit: {unit:#x} has a parameter but no kind");
    }
    Ok(DataType { ty: type_argument(cx, code)?, unit })
}

pub(super) fn syntax(cx: &Call, kind: u32, escape: u32, flags: u32) -> Result<PatternOptions> {
    only(cx, flags, BSV_STRICT_ESCAPE | BSV_BINARY | CASES)?;
    let kind = match kind {
        BSV_PATTERN_CONTAINS => PatternKind::Contains,
        BSV_PATTERN_PREFIX => PatternKind::Prefix,
        BSV_PATTERN_SUFFIX => PatternKind::Suffix,
        BSV_PATTERN_EXACT => PatternKind::Exact,
        BSV_PATTERN_LIKE => PatternKind::Like,
        BSV_PATTERN_REGEX_RE2 => PatternKind::RegexRe2,
        BSV_PATTERN_REGEX_JAVA => PatternKind::NEWEST_JAVA,
        _ if kind & !(0xff * BSV_PATTERN_JDK) == BSV_PATTERN_REGEX_JAVA => {
            PatternKind::RegexJava((kind / BSV_PATTERN_JDK) as u8)
        }
        _ => fail!(cx, Argument, "kind: {kind:#x} is not a BSV_PATTERN_ constant"),
    };
    let case = match flags & CASES {
        0 => Case::Sensitive,
        BSV_CASE_ASCII => Case::Ascii,
        BSV_CASE_FOLD => Case::Fold,
        BSV_CASE_LOWER => Case::Lower,
        _ => fail!(cx, Argument, "flags: more than one case rule (BSV_CASE_ASCII, _FOLD, _LOWER)"),
    };
    let Some(escape) = char::from_u32(escape) else { fail!(cx, Argument, "escape: {escape:#x} is not a code point") };
    Ok(PatternOptions {
        kind,
        case,
        escape: (escape != '\0').then_some(escape),
        strict_escape: flags & BSV_STRICT_ESCAPE != 0,
        binary: flags & BSV_BINARY != 0,
    })
}
