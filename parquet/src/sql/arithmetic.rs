//! Arithmetic on numbers and times, in the types that DuckDB computes it in.

use super::cast::{coerce, common, widened};
use super::dates;
use super::literal::{self, rescale};
use super::operand::{Kind, Literal, MOST_DIGITS, Operand};
use crate::error::{Result, fail};
use bitsieve::api::{Expr, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// `/`, which gives a float.
    Divide,
    /// `//`, which is the same unless both sides are integers.
    DivideIntegers,
    Remainder,
    BitAnd,
}

use Operator::*;

impl Operator {
    fn build(self, left: Expr, right: Expr) -> Expr {
        match self {
            Add => left + right,
            Subtract => left - right,
            Multiply => left * right,
            Divide => left / right,
            DivideIntegers => (left / right).checking_divisor(),
            Remainder => left % right,
            BitAnd => left.bit_and(right),
        }
    }
}

pub fn apply(left: &Operand, operator: Operator, right: &Operand) -> Result<Operand> {
    let is_number = |operand: &Operand| operand.kind.is_number() || operand.kind == Kind::Null;
    if is_number(left) && is_number(right) {
        numbers(left, operator, right)
    } else if left.is_null() || right.is_null() {
        Ok(Operand::null(Kind::Null))
    } else {
        times(left, operator, right)
    }
}

pub fn negate(operand: &Operand) -> Result<Operand> {
    match (operand.kind, operand.as_literal()) {
        (kind, Some(Literal::Count(count))) if kind.is_integer() && *count != i128::MIN => {
            let negated = literal::integer(-count);
            Ok(Operand { kind: common(kind, negated.kind)?, ..negated })
        }
        (kind, Some(&Literal::Months { months, microseconds })) => {
            Ok(Operand::literal(kind, Literal::Months { months: -months, microseconds: -microseconds }))
        }
        _ => apply(
            operand,
            Multiply,
            &Operand::count(Kind::Exact { digits: 0, scale: 0, bits: 32, is_integer: true }, -1),
        ),
    }
}

fn numbers(left: &Operand, operator: Operator, right: &Operand) -> Result<Operand> {
    let kind = match (common(left.kind, right.kind)?, operator) {
        (kind, _) if left.is_null() || right.is_null() => return Ok(Operand::null(kind)),
        (kind, BitAnd) if !kind.is_integer() => fail!(Type, "& takes integers, not {kind}"),
        (Kind::Exact { .. }, Divide) | (Kind::Exact { is_integer: false, .. }, DivideIntegers) => Kind::Double,
        (Kind::Exact { bits, is_integer: false, .. }, Multiply) => {
            let digits = |kind| if let Kind::Exact { digits, .. } = kind { digits } else { 0 };
            let scale = left.kind.scale() + right.kind.scale();
            if scale > MOST_DIGITS {
                fail!(Overflow, "the product has {scale} digits after its point, and a decimal holds {MOST_DIGITS}");
            }
            Kind::decimal(digits(left.kind) + digits(right.kind), scale, bits)
        }
        (Kind::Exact { digits, scale, bits, is_integer: false }, _) => Kind::decimal(digits + 1, scale, bits),
        (kind, _) => kind,
    };
    combine(&coerce(left, kind)?, operator, &coerce(right, kind)?, kind)
}

/// Literals are folded, so that the result can still prune and take part in casts.
fn combine(left: &Operand, operator: Operator, right: &Operand, kind: Kind) -> Result<Operand> {
    let folded = match (left.as_literal(), right.as_literal()) {
        (Some(Literal::Count(own)), Some(Literal::Count(other))) => {
            if matches!(operator, DivideIntegers | Remainder) && *other == 0 {
                fail!(DivideByZero, "division by zero");
            }
            let counts = [(*own, left.kind.scale()), (*other, right.kind.scale())];
            let Some(count) = fold_counts(counts, operator, kind.scale()) else {
                fail!(Overflow, "the result is too large")
            };
            Some(Literal::Count(count))
        }
        (Some(&Literal::Float(own)), Some(&Literal::Float(other))) => {
            // A double has room to compute a float's result and then round it.
            let round = |float: f64| Literal::Float(if kind == Kind::Float { (float as f32).into() } else { float });
            match operator {
                Add => Some(round(own + other)),
                Subtract => Some(round(own - other)),
                Multiply => Some(round(own * other)),
                Divide => Some(round(own / other)),
                DivideIntegers | Remainder | BitAnd => None,
            }
        }
        _ => None,
    };
    Ok(match folded {
        Some(literal) => Operand::literal(kind, literal),
        None => Operand::value(kind, operator.build(widened(left, kind)?, widened(right, kind)?)),
    })
}

fn fold_counts([left, right]: [(i128, u32); 2], operator: Operator, scale: u32) -> Option<i128> {
    let aligned = |(count, own)| rescale(count, own, scale);
    match operator {
        Add => aligned(left)?.checked_add(aligned(right)?),
        Subtract => aligned(left)?.checked_sub(aligned(right)?),
        Multiply => left.0.checked_mul(right.0),
        Divide | DivideIntegers => left.0.checked_div(right.0),
        Remainder => aligned(left)?.checked_rem(aligned(right)?),
        BitAnd => Some(left.0 & right.0),
    }
}

fn times(left: &Operand, operator: Operator, right: &Operand) -> Result<Operand> {
    use Kind::*;
    let is_infinity = |operand: &Operand| operand.as_literal().is_some() && operand.may_be_infinite();
    match (left.kind, operator, right.kind) {
        _ if is_infinity(left) || is_infinity(right) => fail!(Unsupported, "arithmetic on infinity is not supported"),
        (Interval { .. } | Exact { .. }, Add, Date | Timestamp { .. }) | (Exact { .. }, Multiply, Interval { .. }) => {
            times(right, operator, left)
        }
        (Timestamp { .. }, Add, Untyped) => times(left, operator, &coerce(right, Kind::INTERVAL)?),
        (Date, Add | Subtract, Exact { is_integer: true, .. }) => {
            dates::keeping_infinity(left, combine(left, operator, right, Date)?)
        }
        (Date, Add | Subtract, Interval { .. }) => times(&dates::midnight(left, false)?, operator, right),
        (Timestamp { scale, is_zoned }, Add | Subtract, Interval { scale: step }) => match right.as_literal() {
            Some(&Literal::Months { months, microseconds }) => {
                let sign = if operator == Add { 1 } else { -1 };
                dates::add_months(left, sign * months, sign * microseconds)
            }
            _ => {
                let kind = Timestamp { scale: scale.max(step), is_zoned };
                dates::keeping_infinity(left, combine(left, operator, right, kind)?)
            }
        },
        (Date, Subtract, Date) if left.as_literal().is_some() && right.as_literal().is_some() => {
            combine(left, operator, right, Kind::BIGINT)
        }
        (Date, Subtract, Date) => {
            let [own, other] = [left.expr()?, right.expr()?].map(|date| date.unit_cast(Type::I64, Date.unit()));
            Ok(Operand::value(Kind::BIGINT, own - other))
        }
        (Date | Timestamp { .. }, Subtract, Date | Timestamp { .. }) => {
            let timestamp = |operand| dates::in_microseconds(&coerce(operand, Kind::TIMESTAMP)?);
            let (left, right) = (timestamp(left)?, timestamp(right)?);
            combine(&left, operator, &right, Interval { scale: left.kind.scale().max(right.kind.scale()) })
        }
        (Interval { .. }, Add | Subtract, Interval { .. }) => {
            combine(left, operator, right, common(left.kind, right.kind)?)
        }
        (Interval { .. }, Multiply, Exact { is_integer: true, .. }) => combine(left, operator, right, left.kind),
        (left, _, right) => fail!(Unsupported, "this arithmetic on {left} and {right} is not supported"),
    }
}
