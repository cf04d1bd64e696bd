//! Types, units and orders, and what the core calls each.

use crate::column::{self, TimeKind};
use crate::constants::*;
use crate::kernels::compare;

/// How values are stored. Dates, times and decimals are the integers that hold them, with a [`Unit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "a number's name says all")]
#[repr(u32)]
pub enum Type {
    Bool = BSV_TYPE_BOOL,
    I8 = BSV_TYPE_I8,
    I16 = BSV_TYPE_I16,
    I32 = BSV_TYPE_I32,
    I64 = BSV_TYPE_I64,
    I128 = BSV_TYPE_I128,
    U8 = BSV_TYPE_U8,
    U16 = BSV_TYPE_U16,
    U32 = BSV_TYPE_U32,
    U64 = BSV_TYPE_U64,
    U128 = BSV_TYPE_U128,
    F32 = BSV_TYPE_F32,
    F64 = BSV_TYPE_F64,
    /// Text or binary strings.
    Bytes = BSV_TYPE_BYTES,
    /// For [`Expr::column`](super::Expr::column): a column of any type, of which only the nulls are tested.
    Any = BSV_TYPE_ANY,
}

impl Type {
    pub(super) fn core(self) -> column::Type {
        column::Type::of(self as u32).unwrap_or(column::Type::Any)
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

/// The type with its unit. An integer that has none is a whole number.
pub(super) fn data_type(ty: column::Type, unit: Option<Unit>) -> column::DataType {
    let unit = unit.or(ty.is_integer().then_some(Unit::Decimal(0)));
    column::DataType { ty, unit: unit.map_or(0, Unit::code) }
}

/// The same for a literal. An integer that has no unit also counts that of a date or a time beside it.
pub(super) fn literal_type(ty: column::Type, unit: Option<Unit>) -> column::DataType {
    if unit.is_none() && ty.is_integer() {
        column::DataType::new(ty, column::Unit::Literal)
    } else {
        data_type(ty, unit)
    }
}

/// How floats compare. Engines disagree, so there is no default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum FloatOrder {
    /// By their bits: `-NaN < -inf`, `-0 < +0` and `+inf < +NaN` (arrow-rs, DataFusion, Vortex).
    Total = BSV_FLOAT_TOTAL,
    /// All NaNs are equal and greatest, and `-0 = +0` (Spark, DuckDB, Velox, Polars).
    Sql = BSV_FLOAT_SQL,
    /// With a NaN only `<>` is true, and `-0 = +0` (Arrow C++).
    Ieee = BSV_FLOAT_IEEE,
}

impl FloatOrder {
    pub(super) fn core(self) -> compare::FloatOrder {
        compare::FloatOrder::of_flags(self as u32).flatten().expect("it is the flag of an order")
    }
}

/// An operator that compares two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum Comparison {
    /// `=`
    Eq = BSV_EQ,
    /// `<>`
    Ne = BSV_NE,
    /// `<`
    Lt = BSV_LT,
    /// `<=`
    Le = BSV_LE,
    /// `>`
    Gt = BSV_GT,
    /// `>=`
    Ge = BSV_GE,
    /// `IS DISTINCT FROM`, which is never NULL.
    Distinct = BSV_DISTINCT,
    /// `IS NOT DISTINCT FROM`, which is never NULL.
    NotDistinct = BSV_NOT_DISTINCT,
}

impl Comparison {
    pub(super) fn core(self) -> compare::Comparison {
        compare::Comparison::of(self as u32).expect("it is the constant of a comparison")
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
