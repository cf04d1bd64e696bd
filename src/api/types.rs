//! Types, units and orders, and what the core calls each.

use crate::column::{self, TimeKind};
use crate::kernels::compare;

/// How values are stored. Dates, times and decimals are the integers that hold them, with a [`Unit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "a number's name says all")]
pub enum Type {
    Bool,
    I8,
    I16,
    I32,
    I64,
    I128,
    U8,
    U16,
    U32,
    U64,
    U128,
    F32,
    F64,
    /// Text or binary strings.
    Bytes,
    /// For [`Expr::column`](super::Expr::column): a column of any type, of which only the nulls are tested.
    Any,
}

impl Type {
    pub(super) fn core(self) -> column::Type {
        match self {
            Self::Bool => column::Type::Bool,
            Self::I8 => column::Type::I8,
            Self::I16 => column::Type::I16,
            Self::I32 => column::Type::I32,
            Self::I64 => column::Type::I64,
            Self::I128 => column::Type::I128,
            Self::U8 => column::Type::U8,
            Self::U16 => column::Type::U16,
            Self::U32 => column::Type::U32,
            Self::U64 => column::Type::U64,
            Self::U128 => column::Type::U128,
            Self::F32 => column::Type::F32,
            Self::F64 => column::Type::F64,
            Self::Bytes => column::Type::Bytes,
            Self::Any => column::Type::Any,
        }
    }
}

/// What integers count. Values of one kind compare exactly across scales and resolutions, and values of different
/// kinds don't compare. An integer without a unit is a whole number, which is `Decimal(0)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unit {
    /// With this many digits after the point.
    Decimal(i16),
    /// Days since 1970.
    Date,
    /// Whole days as milliseconds since 1970, which is Arrow's `Date64`.
    DateMilliseconds,
    /// A time of day.
    Time(Resolution),
    /// A date and time with no zone.
    Timestamp(Resolution),
    /// An instant, counted from 1970 in UTC.
    ZonedTimestamp(Resolution),
    /// A length of time.
    Duration(Resolution),
}

/// The step of a time, a timestamp or a duration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say all")]
pub enum Resolution {
    Seconds,
    Milliseconds,
    Microseconds,
    Nanoseconds,
}

impl Unit {
    pub(super) fn code(self) -> u32 {
        let (kind, resolution) = match self {
            Self::Decimal(scale) => return column::Unit::Decimal(scale).code(),
            Self::Date => (TimeKind::Date, column::Resolution::Days),
            Self::DateMilliseconds => (TimeKind::Date, column::Resolution::Milliseconds),
            Self::Time(resolution) => (TimeKind::Time, resolution.core()),
            Self::Timestamp(resolution) => (TimeKind::Timestamp, resolution.core()),
            Self::ZonedTimestamp(resolution) => (TimeKind::ZonedTimestamp, resolution.core()),
            Self::Duration(resolution) => (TimeKind::Duration, resolution.core()),
        };
        column::Unit::Temporal(kind, resolution).code()
    }
}

impl Resolution {
    fn core(self) -> column::Resolution {
        match self {
            Self::Seconds => column::Resolution::Seconds,
            Self::Milliseconds => column::Resolution::Milliseconds,
            Self::Microseconds => column::Resolution::Microseconds,
            Self::Nanoseconds => column::Resolution::Nanoseconds,
        }
    }
}

/// The type with its unit. The C API reads an integer that has none in the other operand's unit, so that `price < 24`
/// may mean 24 cents. Here it is a whole number, as in SQL.
pub(super) fn data_type(ty: column::Type, unit: Option<Unit>) -> column::DataType {
    let unit = unit.or(ty.is_integer().then_some(Unit::Decimal(0)));
    column::DataType { ty, unit: unit.map_or(0, Unit::code) }
}

/// How floats compare. Engines disagree, so there is no default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatOrder {
    /// By their bits: `-NaN < -inf`, `-0 < +0` and `+inf < +NaN` (arrow-rs, DataFusion, Vortex).
    Total,
    /// All NaNs are equal and greatest, and `-0 = +0` (Spark, DuckDB, Velox, Polars).
    Sql,
    /// With a NaN only `<>` is true, and `-0 = +0` (Arrow C++).
    Ieee,
}

impl FloatOrder {
    pub(super) fn core(self) -> compare::FloatOrder {
        match self {
            Self::Total => compare::FloatOrder::Total,
            Self::Sql => compare::FloatOrder::Sql,
            Self::Ieee => compare::FloatOrder::Ieee,
        }
    }
}

/// An operator that compares two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Comparison {
    /// `=`
    Eq,
    /// `<>`
    Ne,
    /// `<`
    Lt,
    /// `<=`
    Le,
    /// `>`
    Gt,
    /// `>=`
    Ge,
    /// `IS DISTINCT FROM`, which is never NULL.
    Distinct,
    /// `IS NOT DISTINCT FROM`, which is never NULL.
    NotDistinct,
}

impl Comparison {
    pub(super) fn core(self) -> compare::Comparison {
        match self {
            Self::Eq => compare::Comparison::Eq,
            Self::Ne => compare::Comparison::Ne,
            Self::Lt => compare::Comparison::Lt,
            Self::Le => compare::Comparison::Le,
            Self::Gt => compare::Comparison::Gt,
            Self::Ge => compare::Comparison::Ge,
            Self::Distinct => compare::Comparison::Distinct,
            Self::NotDistinct => compare::Comparison::NotDistinct,
        }
    }
}

/// A Rust type that holds one value: a number, `bool`, `str` or `[u8]`. It is sealed.
pub trait Scalar: sealed::Scalar {}

/// `i8` to `i128`, `u8` to `u128`, `f32` and `f64`. It is sealed.
pub trait Number: Scalar + sealed::Number {}

pub(super) mod sealed {
    pub trait Scalar {
        const TYPE: super::Type;

        /// As the core holds a constant.
        fn bytes(&self) -> &[u8];
    }

    pub trait Number: bytemuck::Pod {}
}

macro_rules! scalars {
    ($($rust:ty: $ty:ident, $bytes:expr;)+) => {$(
        impl Scalar for $rust {}

        impl sealed::Scalar for $rust {
            const TYPE: Type = Type::$ty;

            fn bytes(&self) -> &[u8] {
                $bytes(self)
            }
        }
    )+};
}

macro_rules! numbers {
    ($($rust:ty: $ty:ident),+) => {$(
        scalars!($rust: $ty, bytemuck::bytes_of;);

        impl Number for $rust {}

        impl sealed::Number for $rust {}
    )+};
}

scalars! {
    bool: Bool, bytemuck::bytes_of;
    str: Bytes, str::as_bytes;
    [u8]: Bytes, std::convert::identity;
}
numbers!(i8: I8, i16: I16, i32: I32, i64: I64, i128: I128, f32: F32, f64: F64);
numbers!(u8: U8, u16: U16, u32: U32, u64: U64, u128: U128);
