//! The type that DuckDB gives operands in common, and the casts to it.

use super::dates;
use super::literal::{self, rescale};
use super::operand::{Form, Kind, Literal, MICROSECONDS, MOST_DIGITS, NANOSECONDS, Operand};
use crate::error::{Result, fail};
use bitsieve::api::{Expr, Type};
use sqlparser::ast::{DataType, ExactNumberInfo};

/// The type in which two operands are compared or chosen between.
pub fn common(left: Kind, right: Kind) -> Result<Kind> {
    use Kind::*;
    let scale = left.scale().max(right.scale());
    Ok(match (left, right) {
        (Other, _) | (_, Other) => fail!(Unsupported, "a struct, a list, a map or a rare type allows only IS NULL"),
        _ if left == right => left,
        (Null, kind) | (kind, Null) => kind,
        (Untyped, kind) | (kind, Untyped) => kind,
        (Bool, kind @ Exact { .. }) | (kind @ Exact { .. }, Bool) => kind,
        (Exact { digits, bits, .. }, Exact { digits: other_digits, bits: other_bits, .. }) => {
            let whole_digits = (digits - left.scale()).max(other_digits - right.scale());
            match left.is_integer() && right.is_integer() {
                true => Kind::integer(bits.max(other_bits)),
                false => Kind::decimal(whole_digits + scale, scale, bits.max(other_bits)),
            }
        }
        (Double, kind) | (kind, Double) if kind.is_number() => Double,
        (Float, kind) | (kind, Float) if kind.is_number() => Float,
        (Date, kind @ Timestamp { .. }) | (kind @ Timestamp { .. }, Date) => kind,
        (Timestamp { is_zoned, .. }, Timestamp { is_zoned: other, .. }) => {
            Timestamp { scale, is_zoned: is_zoned || other }
        }
        (Time { .. }, Time { .. }) => Time { scale },
        (Interval { .. }, Interval { .. }) => Interval { scale },
        (Date | Timestamp { .. }, kind) | (kind, Date | Timestamp { .. }) if kind.is_integer() => {
            fail!(Type, "{left} and {right} have no type in common. A date goes in quotes, as in '2024-01-31'")
        }
        _ => fail!(Type, "{left} and {right} have no type in common"),
    })
}

/// Casts operands to their common type, but for their scales and widths, across which the core goes by value.
pub fn unify(operands: &mut [Operand]) -> Result<Kind> {
    let kind = operands.iter().try_fold(Kind::Null, |kind, operand| common(kind, operand.kind))?;
    let kind = if kind == Kind::Untyped { Kind::Text } else { kind };
    for operand in &mut *operands {
        *operand = coerce(operand, kind)?;
    }
    // `infinity` is the greatest count of any unit, so two are equal only in one unit.
    if operands.iter().filter(|operand| operand.may_be_infinite()).count() > 1 {
        for operand in operands.iter_mut().filter(|operand| operand.may_be_infinite()) {
            *operand = dates::refined(operand, kind)?;
        }
    }
    Ok(kind)
}

/// An implicit cast, which keeps the operand's own scale and width.
pub fn coerce(operand: &Operand, to: Kind) -> Result<Operand> {
    use Kind::*;
    Ok(match (operand.kind, to, operand.as_literal()) {
        (_, _, Some(Literal::Null)) => Operand::null(to),
        (Untyped, ..) => literal::of_text(operand.literal_text("it")?, to)?,
        (from, ..) if from == to => operand.clone(),
        (Exact { .. }, Exact { .. }, _) | (Time { .. }, Time { .. }, _) | (Interval { .. }, Interval { .. }, _) => {
            operand.clone()
        }
        (Timestamp { .. }, Timestamp { .. }, _) => operand.clone(),
        (Bool, Exact { .. }, _) => {
            let truth = operand.expr()?;
            Operand::value(Kind::integer(32), Expr::if_else(&truth, 1, Expr::if_else(!&truth, 0, Expr::null())))
        }
        (Exact { .. }, Bool, _) => Operand::condition(operand.expr()?.ne(Expr::unit_literal(0, operand.kind.unit()))),
        (Exact { scale, .. }, Float | Double, Some(Literal::Count(count))) => {
            literal::of_text(&format!("{count}e-{scale}"), to)?
        }
        (Float | Double, Float, Some(Literal::Float(float))) => {
            Operand::literal(to, Literal::Float((*float as f32).into()))
        }
        (Float, Double, Some(float)) => Operand::literal(to, float.clone()),
        (Exact { .. } | Float, Double, _) => Operand::value(to, operand.expr()?.cast(Type::F64)),
        (Exact { scale: 0, .. }, Float, _) => Operand::value(to, operand.expr()?.cast(Type::F32)),
        (Date, Timestamp { is_zoned, .. }, _) => dates::midnight(operand, is_zoned)?,
        (from, ..) => fail!(Unsupported, "casting {from} to {to} is not supported"),
    })
}

/// A value that isn't a literal, in the width of `to` and its own scale.
pub fn widened(operand: &Operand, to: Kind) -> Result<Expr> {
    let ty = match (to, &operand.form) {
        (Kind::Exact { bits: 32, .. }, Form::Value(..)) => Type::I32,
        (Kind::Exact { bits: 64, .. }, Form::Value(..)) => Type::I64,
        (Kind::Exact { .. }, Form::Value(..)) => Type::I128,
        _ => return operand.expr(),
    };
    Ok(operand.expr()?.unit_cast(ty, operand.kind.unit()))
}

/// `CAST(operand AS to)`.
pub fn cast(operand: &Operand, to: Kind) -> Result<Operand> {
    use Kind::*;
    match (operand.kind, to, operand.as_literal()) {
        (_, _, Some(Literal::Null)) => Ok(Operand::null(to)),
        (Text, _, Some(_)) => literal::of_text(operand.literal_text("it")?, to),
        (Exact { scale: from, .. }, Exact { scale, .. }, Some(Literal::Count(count))) => {
            match rescale(*count, from, scale) {
                Some(count) => Ok(Operand::count(to, count)),
                None => fail!(Overflow, "the number is too large for its type"),
            }
        }
        (Exact { scale: from, .. }, Exact { scale, .. }, None) if scale < from => {
            fail!(Unsupported, "a cast that rounds a column is not supported")
        }
        (Exact { bits: own, .. }, Exact { digits, scale, bits, is_integer }, None) => {
            let to = Exact { digits, scale, bits: bits.max(own), is_integer };
            let ty = [Type::I32, Type::I64, Type::I128][(bits.max(own) / 32).ilog2() as usize];
            Ok(Operand::value(to, operand.expr()?.unit_cast(ty, to.unit())))
        }
        (Bool, Exact { .. }, _) => cast(&coerce(operand, to)?, to),
        (Timestamp { .. }, Date, _) => dates::date_of(operand),
        (Timestamp { .. }, Timestamp { scale: MICROSECONDS, is_zoned }, _) => {
            let rounded = dates::in_microseconds(operand)?;
            Ok(Operand { kind: Timestamp { scale: rounded.kind.scale(), is_zoned }, ..rounded })
        }
        (Time { scale: NANOSECONDS }, Time { .. }, _) => {
            fail!(Unsupported, "a cast that rounds a time is not supported")
        }
        _ => coerce(operand, to),
    }
}

/// The type that a cast names.
pub fn named(data_type: &DataType) -> Result<Kind> {
    if let DataType::Decimal(size) | DataType::Numeric(size) | DataType::Dec(size) = data_type {
        let (digits, scale) = match *size {
            ExactNumberInfo::None => (18, 3),
            ExactNumberInfo::Precision(digits) => (digits, 0),
            ExactNumberInfo::PrecisionAndScale(digits, scale) => (digits, scale as u64),
        };
        if !(1..=MOST_DIGITS.into()).contains(&digits) || scale > digits {
            fail!(Type, "{data_type} is not a type: a decimal has 1 to {MOST_DIGITS} digits");
        }
        return Ok(Kind::decimal(digits as u32, scale as u32, 0));
    }
    Ok(match data_type.to_string().to_ascii_uppercase().as_str() {
        "BOOL" | "BOOLEAN" => Kind::Bool,
        "TINYINT" | "UTINYINT" | "SMALLINT" | "USMALLINT" | "INT2" | "INT" | "INT4" | "INT32" | "INTEGER" => {
            Kind::integer(32)
        }
        "UINTEGER" | "BIGINT" | "INT8" | "INT64" | "LONG" => Kind::BIGINT,
        "UBIGINT" | "HUGEINT" | "INT128" => Kind::integer(128),
        "REAL" | "FLOAT" | "FLOAT4" => Kind::Float,
        "DOUBLE" | "DOUBLE PRECISION" | "FLOAT8" => Kind::Double,
        "VARCHAR" | "TEXT" | "STRING" => Kind::Text,
        "BLOB" | "BYTEA" => Kind::Blob,
        "UUID" => Kind::Uuid,
        "DATE" => Kind::Date,
        "TIME" => Kind::Time { scale: MICROSECONDS },
        "TIMESTAMP" | "DATETIME" | "TIMESTAMP WITHOUT TIME ZONE" => Kind::TIMESTAMP,
        "TIMESTAMPTZ" | "TIMESTAMP WITH TIME ZONE" => Kind::TIMESTAMPTZ,
        "TIMESTAMP_NS" => Kind::Timestamp { scale: NANOSECONDS, is_zoned: false },
        "INTERVAL" => Kind::INTERVAL,
        _ => fail!(Unsupported, "the type {data_type} is not supported"),
    })
}
