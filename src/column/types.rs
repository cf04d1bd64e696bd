//! The types of values.

use super::unit::Unit;
use crate::constants::BSV_TYPE_BOOL;
use std::fmt;

/// In the order of the `BSV_TYPE_` constants.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    Bytes,
    Null,
    /// A filter's column of which only the nulls are read.
    Any,
}

/// A type with its unit: 0 for raw values, or a `BSV_UNIT_` constant with its parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DataType {
    pub ty: Type,
    pub unit: u32,
}

impl DataType {
    pub const UNIT_FROM_BATCH: u32 = Unit::FromBatch.code();

    pub const fn new(ty: Type, unit: Unit) -> Self {
        Self { ty, unit: unit.code() }
    }

    #[inline(always)]
    pub const fn raw(ty: Type) -> Self {
        Self { ty, unit: 0 }
    }

    pub const fn whole(ty: Type) -> Self {
        Self::new(ty, Unit::WHOLE)
    }

    /// A NULL of no type goes with every unit, as a literal does.
    pub fn meaning(self) -> Unit {
        if self == Self::raw(Type::Null) { Unit::Literal } else { Unit::of(self.unit) }
    }
}

impl Type {
    /// The type of a `BSV_TYPE_` constant that values can have, which ANY isn't.
    #[inline(always)]
    pub fn of(code: u32) -> Option<Self> {
        use Type::*;
        // A table, since a `match` becomes a jump on every call.
        const TYPES: [Type; 15] = [Bool, I8, I16, I32, I64, I128, U8, U16, U32, U64, U128, F32, F64, Bytes, Null];
        TYPES.get(code.wrapping_sub(BSV_TYPE_BOOL) as usize).copied()
    }

    pub fn code(self) -> u32 {
        BSV_TYPE_BOOL + self as u32
    }

    /// The bytes of a number; 0 for the other types.
    #[inline(always)]
    pub fn width(self) -> usize {
        // A table, since a `match` becomes a jump that every call would take.
        const WIDTHS: [u8; 16] = [0, 1, 2, 4, 8, 16, 1, 2, 4, 8, 16, 4, 8, 0, 0, 0];
        WIDTHS[self as usize].into()
    }

    #[inline(always)]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128)
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_integer(self) -> bool {
        self.width() != 0 && !self.is_float()
    }

    /// Whether every value of `other`, a number, is one of this type too.
    pub fn holds(self, other: Self) -> bool {
        let is_wider = self.width() > other.width() && other.width() != 0;
        let keeps_sign = self.is_signed() || !other.is_signed();
        self == other || is_wider && keeps_sign && self.is_float() == other.is_float()
    }

    /// The narrowest type that holds both.
    pub fn union(self, other: Self) -> Option<Self> {
        let candidates = [self, other, Self::I16, Self::I32, Self::I64, Self::I128];
        candidates.into_iter().find(|ty| ty.holds(self) && ty.holds(other))
    }

    /// The top bit of a number.
    #[inline(always)]
    pub fn sign_bit(self) -> u128 {
        1 << (8 * self.width() - 1)
    }

    /// The bits of a float's +infinity. Greater magnitudes are NaN.
    #[inline(always)]
    pub fn infinity(self) -> u128 {
        if self == Self::F32 { f32::INFINITY.to_bits().into() } else { f64::INFINITY.to_bits().into() }
    }
}

impl fmt::Display for Type {
    /// As the constants spell it.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("BOOL"),
            Self::Bytes => f.write_str("BYTES"),
            Self::Null => f.write_str("NULL"),
            Self::Any => f.write_str("ANY"),
            number => write!(f, "{number:?}"),
        }
    }
}

impl fmt::Display for DataType {
    /// `I64`, or `I64 (decimal with scale 2)`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.meaning() {
            Unit::Raw | Unit::Literal | Unit::FromBatch => write!(f, "{}", self.ty),
            unit => write!(f, "{} ({unit})", self.ty),
        }
    }
}
