//! Constants and flags, checked and turned into the kernels' enums.

use super::constants::*;
use crate::call::{Call, Result, fail};
use crate::column::{DataType, Type};
use crate::kernels::arithmetic::{Operator, Rules};
use crate::kernels::compare::{Comparison, FloatOrder, Strictness};
use crate::kernels::logic::{Connective, Property};
use crate::kernels::pattern::{PatternKind, PatternOptions};
use crate::kernels::text::Case;
use crate::predicate::Predicate;

pub(super) const ORDERS: u32 = BSV_FLOAT_TOTAL | BSV_FLOAT_SQL | BSV_FLOAT_IEEE;
pub(super) const PREDICATE: u32 = BSV_NEGATE | BSV_KEEP_UNSELECTED;
pub(super) const ARITHMETIC: u32 = BSV_WRAP | BSV_NULL_ON_ERROR | BSV_CHECK_DIVISOR;
const CASES: u32 = BSV_CASE_ASCII | BSV_CASE_FOLD | BSV_CASE_LOWER;

#[inline(always)]
pub(super) fn only(cx: &Call, flags: u32, allowed: u32) -> Result {
    if flags & !allowed != 0 {
        fail!(cx, Argument, "flags: {:#x} is unknown or not for this function", flags & !allowed);
    }
    Ok(())
}

/// Checks flags that may hold `allowed` and a float order, and gives the order.
#[inline(always)]
pub(super) fn order(cx: &Call, flags: u32, allowed: u32) -> Result<Option<FloatOrder>> {
    only(cx, flags, allowed | ORDERS)?;
    let Some(order) = find_order(flags & ORDERS) else {
        fail!(cx, Argument, "flags: more than one float order (BSV_FLOAT_TOTAL, _SQL, _IEEE)")
    };
    Ok(order)
}

/// `None` unless `flags` are one float order, or empty.
#[inline(always)]
pub(super) fn find_order(flags: u32) -> Option<Option<FloatOrder>> {
    match flags {
        0 => Some(None),
        BSV_FLOAT_TOTAL => Some(Some(FloatOrder::Total)),
        BSV_FLOAT_SQL => Some(Some(FloatOrder::Sql)),
        BSV_FLOAT_IEEE => Some(Some(FloatOrder::Ieee)),
        _ => None,
    }
}

#[inline(always)]
pub(super) fn value_type(code: u32) -> Option<Type> {
    use Type::*;
    // In the order of the constants. A table, here and below, since a `match` becomes a jump on every call.
    const TYPES: [Type; 15] = [Bool, I8, I16, I32, I64, I128, U8, U16, U32, U64, U128, F32, F64, Bytes, Null];
    TYPES.get(code.wrapping_sub(BSV_TYPE_BOOL) as usize).copied()
}

pub(super) fn type_argument(cx: &Call, code: u32) -> Result<Type> {
    let Some(ty) = value_type(code) else { fail!(cx, Argument, "type: {code:#x} is not a BSV_TYPE_ constant") };
    Ok(ty)
}

pub(super) fn data_type(cx: &Call, code: u32, unit: u32) -> Result<DataType> {
    if (1..=0xffff).contains(&unit) {
        fail!(cx, Argument, "unit: {unit:#x} has a parameter but no kind");
    }
    Ok(DataType { ty: type_argument(cx, code)?, unit })
}

#[inline(always)]
pub(super) fn find_comparison(op: u32) -> Option<Comparison> {
    use Comparison::*;
    const COMPARISONS: [Comparison; 8] = [Eq, Ne, Lt, Le, Gt, Ge, Distinct, NotDistinct];
    COMPARISONS.get(op.wrapping_sub(BSV_EQ) as usize).copied()
}

pub(super) fn comparison(cx: &Call, op: u32) -> Result<Comparison> {
    let Some(comparison) = find_comparison(op) else { fail!(cx, Argument, "op: {op:#x} is not a comparison") };
    Ok(comparison)
}

/// `allowed` are the flags that the caller reads itself, here and in the next.
#[inline(always)]
pub(super) fn compare(cx: &Call, op: u32, flags: u32, allowed: u32) -> Result<Predicate<'static>> {
    Ok(Predicate::Compare(comparison(cx, op)?, order(cx, flags, allowed)?))
}

#[inline(always)]
pub(super) fn between(cx: &Call, flags: u32, allowed: u32) -> Result<Predicate<'static>> {
    let strictness = Strictness { low: flags & BSV_LOW_EXCLUSIVE != 0, high: flags & BSV_HIGH_EXCLUSIVE != 0 };
    Ok(Predicate::Between(strictness, order(cx, flags, allowed | BSV_LOW_EXCLUSIVE | BSV_HIGH_EXCLUSIVE)?))
}

pub(super) fn property(cx: &Call, test: u32) -> Result<Property> {
    Ok(match test {
        BSV_IS_NULL => Property::Null,
        BSV_IS_TRUE => Property::True,
        BSV_IS_FALSE => Property::False,
        BSV_IS_NAN => Property::Nan,
        BSV_IS_FINITE => Property::Finite,
        BSV_IS_INFINITE => Property::Infinite,
        _ => fail!(cx, Argument, "test: {test:#x} is not a BSV_IS_ constant"),
    })
}

pub(super) fn connective(cx: &Call, op: u32) -> Result<Connective> {
    Ok(match op {
        BSV_AND => Connective::And,
        BSV_OR => Connective::Or,
        BSV_XOR => Connective::Xor,
        _ => fail!(cx, Argument, "op: {op:#x} is not BSV_AND, BSV_OR or BSV_XOR"),
    })
}

pub(super) fn arithmetic(cx: &Call, op: u32, flags: u32) -> Result<Rules> {
    let operator = match op {
        BSV_ADD => Operator::Add,
        BSV_SUBTRACT => Operator::Subtract,
        BSV_MULTIPLY => Operator::Multiply,
        BSV_DIVIDE => Operator::Divide,
        BSV_REMAINDER => Operator::Remainder,
        _ => fail!(cx, Argument, "op: {op:#x} is not an arithmetic operator"),
    };
    Ok(Rules {
        operator,
        wrap: flags & BSV_WRAP != 0,
        null_on_error: flags & BSV_NULL_ON_ERROR != 0,
        check_divisor: flags & BSV_CHECK_DIVISOR != 0,
    })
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
        BSV_PATTERN_REGEX_JAVA => PatternKind::RegexJava,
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
