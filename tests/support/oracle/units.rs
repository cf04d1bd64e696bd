//! Numbers of different types and units, compared by their exact values.

use std::cmp::Ordering;

use bitsieve::*;

use super::{and, or};
use crate::support::value::{Truth, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DataType {
    pub ty: Type,
    pub unit: u32,
}

impl DataType {
    pub fn raw(ty: Type) -> Self {
        Self { ty, unit: 0 }
    }

    pub fn decimal(ty: Type, scale: i16) -> Self {
        Self { ty, unit: BSV_UNIT_DECIMAL | u32::from(scale as u16) }
    }

    /// Its `BSV_UNIT_` constant, or 0.
    pub fn kind(self) -> u32 {
        self.unit & !0xffff
    }

    /// A decimal's scale, or the digits of a second.
    pub fn digits(self) -> i16 {
        self.unit as i16
    }

    /// How many of a time make a day.
    pub fn per_day(self) -> u128 {
        if self.unit == BSV_UNIT_DATE { 1 } else { 86_400 * 10_u128.pow(self.digits() as u32) }
    }

    /// What brings it to the unit of `other`, if that is finer, and otherwise 1. `None` past 128 bits.
    pub fn factor(self, other: Self) -> Option<u128> {
        match self.kind() {
            0 => Some(1),
            BSV_UNIT_DECIMAL => 10_u128.checked_pow((other.digits() - self.digits()).max(0) as u32),
            _ => Some((other.per_day() / self.per_day()).max(1)),
        }
    }

    /// The unit of whichever is finer.
    pub fn finer_unit(self, other: Self) -> u32 {
        if self.factor(other) == Some(1) { self.unit } else { other.unit }
    }
}

/// Whether every value of `narrow` is one of `wide`.
pub fn holds(wide: Type, narrow: Type) -> bool {
    let keeps_sign = wide.is_signed() || !narrow.is_signed();
    wide == narrow || wide.size() > narrow.size() && keeps_sign && wide.is_float() == narrow.is_float()
}

/// An integer of any type. Zero is not negative.
#[derive(Clone, Copy, Debug)]
pub struct Integer {
    pub is_negative: bool,
    pub magnitude: u128,
}

impl Integer {
    pub fn read(ty: Type, bits: u128) -> Self {
        let is_negative = ty.is_signed() && ty.signed(bits) < 0;
        Self { is_negative, magnitude: if is_negative { ty.signed(bits).unsigned_abs() } else { bits } }
    }

    /// `None` past 128 bits.
    pub fn times(self, factor: Option<u128>) -> Option<Self> {
        let magnitude = if self.magnitude == 0 { 0 } else { self.magnitude.checked_mul(factor?)? };
        Some(Self { magnitude, ..self })
    }

    pub fn divided_rounding_down(self, divisor: u128) -> Self {
        let magnitude = if self.is_negative { self.magnitude.div_ceil(divisor) } else { self.magnitude / divisor };
        Self { magnitude, ..self }
    }

    /// `None` if it doesn't fit.
    pub fn to_value(self, ty: Type) -> Option<Value> {
        match self.is_negative {
            true => {
                (ty.is_signed() && self.magnitude - 1 <= ty.greatest()).then(|| ty.wrap(self.magnitude.wrapping_neg()))
            }
            false => (self.magnitude <= ty.greatest()).then_some(Value::Bits(self.magnitude)),
        }
    }
}

/// The F64 of the same value. A NaN keeps its sign and its payload.
pub fn widen(ty: Type, bits: u128) -> Value {
    if ty == Type::F32 && ty.float(bits).is_nan() {
        return Value::Bits(bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29);
    }
    if ty == Type::F32 { Type::F64.of_float(ty.float(bits)) } else { Value::Bits(bits) }
}

pub type Typed<'a> = (DataType, &'a Value);

pub fn compare((a_type, a): Typed, op: u32, (b_type, b): Typed, flags: u32) -> Truth {
    let (Some(x), Some(y), true) = (a.bits(), b.bits(), a_type != b_type) else {
        return super::compare(a_type.ty, a, op, b, flags);
    };
    if a_type.ty.is_float() {
        return super::compare(Type::F64, &widen(a_type.ty, x), op, &widen(b_type.ty, y), flags);
    }
    let x = Integer::read(a_type.ty, x);
    let y = Integer::read(b_type.ty, y);
    // Only one side is scaled, and if it overflows it is the farther from zero.
    let by_magnitude = match (x.times(a_type.factor(b_type)), y.times(b_type.factor(a_type))) {
        (Some(x), Some(y)) => x.magnitude.cmp(&y.magnitude),
        (None, _) => Ordering::Greater,
        (_, None) => Ordering::Less,
    };
    let by_sign = y.is_negative.cmp(&x.is_negative);
    let order = by_sign.then(if x.is_negative { by_magnitude.reverse() } else { by_magnitude });
    super::compare(Type::I8, &Type::I8.of_int(order as i128), op, &Value::Bits(0), 0)
}

pub fn between(value: Typed, low: Typed, high: Typed, flags: u32) -> Truth {
    let above = if flags & BSV_LOW_EXCLUSIVE == 0 { BSV_GE } else { BSV_GT };
    let below = if flags & BSV_HIGH_EXCLUSIVE == 0 { BSV_LE } else { BSV_LT };
    and(compare(value, above, low, flags), compare(value, below, high, flags))
}

pub fn is_in(value: Typed, data_type: DataType, members: &[Value], flags: u32) -> Truth {
    members.iter().map(|member| compare(value, BSV_EQ, (data_type, member), flags)).fold(Some(false), or)
}
