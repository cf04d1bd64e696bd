//! A part of a clause, with the type that DuckDB gives it.

use crate::error::{Result, fail};
use crate::file::Contents;
use crate::leaf::Leaf;
use crate::prune::{Keys, Summary};
use crate::schema::{Input, Origin};
use arrow_schema::DataType;
use bitsieve::api::{Expr, Resolution, Type, Unit};
use parquet::basic::{ConvertedType, LogicalType};
use std::fmt;
use std::sync::Arc;

/// The digits of DuckDB's widest decimal.
pub const MOST_DIGITS: u32 = 38;
/// Times count their ticks by these digits of a second.
pub const MICROSECONDS: u32 = 6;
pub const NANOSECONDS: u32 = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    /// A string literal, which takes the type of what it is compared with.
    Untyped,
    Bool,
    /// An integer or a decimal. `bits` are those of a signed integer that holds it.
    Exact {
        digits: u32,
        scale: u32,
        bits: u32,
        is_integer: bool,
    },
    Float,
    Double,
    Text,
    Blob,
    Uuid,
    Date,
    Time {
        scale: u32,
    },
    Timestamp {
        scale: u32,
        is_zoned: bool,
    },
    Interval {
        scale: u32,
    },
    /// Only its nulls can be tested.
    Other,
}

#[derive(Clone, Debug)]
pub enum Literal {
    Null,
    Bool(bool),
    /// A count of its kind's unit.
    Count(i128),
    Float(f64),
    Bytes(Vec<u8>),
    /// An interval that has months, and so no one length.
    Months {
        months: i128,
        microseconds: i128,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Lower,
    Upper,
}

#[derive(Clone, Debug)]
pub enum Form {
    Literal(Literal),
    /// The column of a leaf, or anything computed.
    Value(Expr, Option<Arc<Leaf>>),
    /// `lower` or `upper` of some text. The core makes no strings, so it can only be matched.
    Cased(Expr, Case),
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub kind: Kind,
    pub form: Form,
    /// For a date or a timestamp that may be DuckDB's `infinity`: the condition that it isn't.
    pub is_finite: Option<Expr>,
    /// For a condition: what each row that passes it must have.
    pub keys: Vec<Keys>,
}

impl Kind {
    pub const BIGINT: Self = Self::integer(64);
    pub const TIMESTAMP: Self = Self::Timestamp { scale: MICROSECONDS, is_zoned: false };
    pub const TIMESTAMPTZ: Self = Self::Timestamp { scale: MICROSECONDS, is_zoned: true };
    pub const INTERVAL: Self = Self::Interval { scale: MICROSECONDS };

    pub const fn integer(bits: u32) -> Self {
        Self::Exact { digits: (u128::MAX >> (129 - bits)).ilog10() + 1, scale: 0, bits, is_integer: true }
    }

    /// A decimal in at least `bits` bits.
    pub fn decimal(digits: u32, scale: u32, bits: u32) -> Self {
        let needed = match digits {
            ..=9 => 32,
            10..=18 => 64,
            _ => 128,
        };
        Self::Exact { digits: digits.min(MOST_DIGITS).max(scale), scale, bits: bits.max(needed), is_integer: false }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Exact { is_integer: true, .. })
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Exact { .. } | Self::Float | Self::Double)
    }

    /// The digits after the point that its counts have.
    pub fn scale(self) -> u32 {
        match self {
            Self::Exact { scale, .. }
            | Self::Time { scale }
            | Self::Timestamp { scale, .. }
            | Self::Interval { scale } => scale,
            _ => 0,
        }
    }

    /// What its counts are. In UTC, a timestamp with a zone is one with none.
    pub fn unit(self) -> Unit {
        let resolution = match self.scale() {
            0 => Resolution::Seconds,
            3 => Resolution::Milliseconds,
            MICROSECONDS => Resolution::Microseconds,
            _ => Resolution::Nanoseconds,
        };
        match self {
            Self::Date => Unit::Date,
            Self::Time { .. } => Unit::Time(resolution),
            Self::Timestamp { .. } => Unit::Timestamp(resolution),
            Self::Interval { .. } => Unit::Duration(resolution),
            _ => Unit::Decimal(self.scale() as i16),
        }
    }

    fn of(input: &Input) -> Self {
        let descriptor = if let Origin::Leaf(leaf) = &input.origin { Some(&leaf.descriptor) } else { None };
        let scale = |resolution| match resolution {
            Resolution::Seconds => 0,
            Resolution::Milliseconds => 3,
            Resolution::Microseconds => MICROSECONDS,
            Resolution::Nanoseconds => NANOSECONDS,
        };
        let (ty, unit) = input.core_type();
        let bits = match ty {
            Type::I32 => 32,
            Type::U32 | Type::I64 => 64,
            _ => 128,
        };
        match (ty, unit, input.value_type()) {
            (_, _, DataType::Null) => Self::Null,
            (Type::Bool, ..) => Self::Bool,
            (Type::F32, ..) => Self::Float,
            (Type::F64, ..) => Self::Double,
            (Type::Bytes, _, DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View) => Self::Text,
            (Type::Bytes, ..) => match descriptor {
                Some(column) if column.converted_type() == ConvertedType::ENUM => Self::Text,
                Some(column) if column.logical_type_ref() == Some(&LogicalType::Uuid) => Self::Uuid,
                _ => Self::Blob,
            },
            (_, _, integer) if integer.is_integer() => Self::integer(bits),
            (_, Some(Unit::Decimal(scale @ 0..)), _) => Self::decimal(
                descriptor.map_or(MOST_DIGITS, |column| column.type_precision() as u32),
                scale as u32,
                bits,
            ),
            (_, Some(Unit::Date), _) => Self::Date,
            (_, Some(Unit::DateMilliseconds), _) => Self::Timestamp { scale: 3, is_zoned: false },
            (_, Some(Unit::Time(steps)), _) => Self::Time { scale: scale(steps) },
            (_, Some(Unit::Timestamp(steps)), _) => Self::Timestamp { scale: scale(steps), is_zoned: false },
            (_, Some(Unit::ZonedTimestamp(steps)), _) => Self::Timestamp { scale: scale(steps), is_zoned: true },
            (_, Some(Unit::Duration(steps)), _) => Self::Interval { scale: scale(steps) },
            _ => Self::Other,
        }
    }

    /// The count that DuckDB stores for `infinity`. Its negation is `-infinity`.
    pub fn infinity(self) -> Option<i128> {
        match self {
            Self::Date => Some(i32::MAX.into()),
            Self::Timestamp { .. } => Some(i64::MAX.into()),
            _ => None,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Null => "NULL",
            Self::Untyped | Self::Text => "text",
            Self::Bool => "a boolean",
            Self::Exact { is_integer: true, .. } => "an integer",
            Self::Exact { .. } => "a decimal",
            Self::Float => "a FLOAT",
            Self::Double => "a DOUBLE",
            Self::Blob => "a BLOB",
            Self::Uuid => "a UUID",
            Self::Date => "a date",
            Self::Time { .. } => "a time",
            Self::Timestamp { .. } => "a timestamp",
            Self::Interval { .. } => "an interval",
            Self::Other => "a column that allows only IS NULL",
        })
    }
}

impl Operand {
    fn new(kind: Kind, form: Form) -> Self {
        Self { kind, form, is_finite: None, keys: Vec::new() }
    }

    pub fn literal(kind: Kind, literal: Literal) -> Self {
        Self::new(kind, Form::Literal(literal))
    }

    pub fn count(kind: Kind, count: i128) -> Self {
        Self::literal(kind, Literal::Count(count))
    }

    pub fn null(kind: Kind) -> Self {
        Self::literal(kind, Literal::Null)
    }

    pub fn value(kind: Kind, expr: Expr) -> Self {
        Self::new(kind, Form::Value(expr, None))
    }

    pub fn condition(expr: Expr) -> Self {
        Self::value(Kind::Bool, expr)
    }

    /// The same operand after a step that keeps `infinity` apart from other values.
    pub fn becomes(&self, kind: Kind, expr: Expr) -> Self {
        Self { is_finite: self.is_finite.clone(), ..Self::value(kind, expr) }
    }

    pub fn column(file: &Contents, index: usize, input: &Input) -> Self {
        let kind = Kind::of(input);
        let expr = match input.core_type() {
            _ if kind == Kind::Null => return Self::null(kind),
            (ty, Some(_)) if kind != Kind::Other => Expr::unit_column(index, ty, kind.unit()),
            (ty, _) => Expr::column(index, ty),
        };
        let leaf = if let Origin::Leaf(leaf) = &input.origin { Some(leaf.clone()) } else { None };
        let infinity = kind.infinity().filter(|most| leaf.as_ref().is_some_and(|leaf| may_reach(file, leaf, *most)));
        let count = |count| Expr::unit_literal(count, kind.unit());
        let is_finite = infinity.map(|most| expr.ne(count(most)) & expr.ne(count(-most)));
        Self { is_finite, ..Self::new(kind, Form::Value(expr, leaf)) }
    }

    pub fn as_literal(&self) -> Option<&Literal> {
        if let Form::Literal(literal) = &self.form { Some(literal) } else { None }
    }

    pub fn may_be_infinite(&self) -> bool {
        match self.as_literal() {
            Some(Literal::Count(count)) => self.kind.infinity().is_some_and(|most| *count == most || *count == -most),
            _ => self.is_finite.is_some(),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.form, Form::Literal(Literal::Null))
    }

    /// The text of a string literal. `role` says what it is for.
    pub fn literal_text(&self, role: &str) -> Result<&str> {
        match (self.kind, self.as_literal()) {
            (Kind::Untyped | Kind::Text, Some(Literal::Bytes(text))) => {
                Ok(str::from_utf8(text).expect("a clause is UTF-8"))
            }
            _ => fail!(Unsupported, "{role} must be a string literal"),
        }
    }

    pub fn expr(&self) -> Result<Expr> {
        Ok(match &self.form {
            Form::Value(expr, _) => expr.clone(),
            Form::Cased(..) => {
                fail!(Unsupported, "lower and upper can only be matched with literals, by =, IN or a pattern")
            }
            Form::Literal(Literal::Null) => Expr::null(),
            Form::Literal(Literal::Bool(truth)) => (*truth).into(),
            Form::Literal(Literal::Count(count)) => Expr::unit_literal(*count, self.kind.unit()),
            Form::Literal(Literal::Float(float)) if self.kind == Kind::Float => (*float as f32).into(),
            Form::Literal(Literal::Float(float)) => (*float).into(),
            Form::Literal(Literal::Bytes(bytes)) => bytes.as_slice().into(),
            Form::Literal(Literal::Months { .. }) => {
                fail!(Unsupported, "months can only be added to a literal date or timestamp")
            }
        })
    }
}

/// Whether the statistics allow a count of `most`, or its negation.
fn may_reach(file: &Contents, leaf: &Leaf, most: i128) -> bool {
    let count = |bound: &[u8]| match leaf.ty {
        Type::I32 => i128::from(bytemuck::pod_read_unaligned::<i32>(bound)),
        _ => i128::from(bytemuck::pod_read_unaligned::<i64>(bound)),
    };
    let is_int96 = leaf.conversion.is_some();
    !is_int96
        && (0..file.metadata.num_row_groups()).any(|group| match Summary::of_chunk(file, group, leaf) {
            Summary { bounds: Some(bounds), .. } => bounds.iter().any(|bound| count(bound).abs() >= most),
            Summary { rows, nulls, .. } => nulls != Some(rows as i64),
        })
}
