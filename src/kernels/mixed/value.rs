//! Single values, exactly: their order, and their place among the values of another type.

use super::comparable::{are_alike, factors};
use crate::column::{DataType, Factor, Type, raw_bits, read};
use crate::kernels::compare::FloatOrder;
use std::cmp::Ordering;
use std::ops::Deref;

/// A value that isn't null, with its bytes as [`Values::Constant`](crate::column::Values::Constant) holds them.
pub type Value<'a> = (DataType, &'a [u8]);

/// The bytes of one number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    bytes: [u8; 16],
    width: usize,
}

impl Number {
    /// The one of this type that has these low bits.
    pub fn from_bits(ty: Type, bits: u128) -> Self {
        let width = ty.width();
        let unused = 128 - 8 * width;
        let in_front = if cfg!(target_endian = "little") { bits << unused >> unused } else { bits << unused };
        Self { bytes: in_front.to_ne_bytes(), width }
    }
}

impl Deref for Number {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.width]
    }
}

/// An integer of any type. Zero is not negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub is_negative: bool,
    pub magnitude: u128,
}

impl Integer {
    fn new(is_negative: bool, magnitude: u128) -> Self {
        Self { is_negative: is_negative && magnitude != 0, magnitude }
    }

    pub fn read(ty: Type, bytes: &[u8]) -> Self {
        let bits = raw_bits(bytes);
        let is_negative = ty.is_signed() && bits & ty.sign_bit() != 0;
        Self::new(is_negative, if is_negative { (ty.sign_bit() << 1).wrapping_sub(bits) } else { bits })
    }

    pub fn least(ty: Type) -> Self {
        Self::new(true, if ty.is_signed() { ty.sign_bit() } else { 0 })
    }

    pub fn greatest(ty: Type) -> Self {
        let low_bits = ty.sign_bit() - 1;
        Self::new(false, if ty.is_signed() { low_bits } else { low_bits | ty.sign_bit() })
    }

    pub fn fits(self, ty: Type) -> bool {
        (Self::least(ty)..=Self::greatest(ty)).contains(&self)
    }

    pub fn to_i128(self) -> Option<i128> {
        if self.is_negative { 0i128.checked_sub_unsigned(self.magnitude) } else { self.magnitude.try_into().ok() }
    }

    /// Its low bits, as a number of this type.
    pub fn wrapped(self, ty: Type) -> Number {
        Number::from_bits(ty, if self.is_negative { self.magnitude.wrapping_neg() } else { self.magnitude })
    }

    /// `None` if the magnitude is past 128 bits.
    pub fn times(self, factor: Factor) -> Option<Self> {
        if self.magnitude == 0 {
            return Some(self);
        }
        Some(Self { magnitude: self.magnitude.checked_mul(factor.exact()?)?, ..self })
    }

    /// The quotient, rounded toward zero.
    pub fn divide_truncating(self, factor: Factor) -> Self {
        Self::new(self.is_negative, factor.exact().map_or(0, |divisor| self.magnitude / divisor))
    }

    /// The quotient, rounded down, and whether it is exact.
    pub fn divide_flooring(self, factor: Factor) -> (Self, bool) {
        if factor == Factor::ONE {
            return (self, true);
        }
        let truncated = self.divide_truncating(factor).magnitude;
        let is_exact = truncated * factor.wrapped == self.magnitude;
        (Self::new(self.is_negative, truncated + u128::from(self.is_negative && !is_exact)), is_exact)
    }
}

impl From<i128> for Integer {
    fn from(value: i128) -> Self {
        Self::new(value < 0, value.unsigned_abs())
    }
}

impl Ord for Integer {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.is_negative, other.is_negative) {
            (false, false) => self.magnitude.cmp(&other.magnitude),
            (true, true) => other.magnitude.cmp(&self.magnitude),
            (own, others) => others.cmp(&own),
        }
    }
}

impl PartialOrd for Integer {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Where a value falls among those of a type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Placement {
    Exactly(Number),
    /// Above this one and below the next.
    Between(Number),
    BelowAll,
    AboveAll,
}

impl Placement {
    pub fn exact(self) -> Option<Number> {
        if let Self::Exactly(number) = self { Some(number) } else { None }
    }
}

/// Places a number among the values of `to`. `None` if they aren't numbers that can be compared, or if it depends on a
/// batch that has not come.
pub fn place((from, bytes): Value, to: DataType, order: FloatOrder) -> Option<Placement> {
    if from.ty.width() == 0 || to.ty.width() == 0 {
        return None;
    }
    let [own_factor, columns_factor] = factors(from, to)?;
    let exactly = |bits: u128| Placement::Exactly(Number::from_bits(to.ty, bits));
    match (from.ty, to.ty) {
        (Type::F32, Type::F64) => return Some(exactly(widen_float(read(bytes, 0)).to_bits().into())),
        (Type::F64, Type::F32) => return Some(place_among_f32(read(bytes, 0), order)),
        (Type::F32 | Type::F64, _) => return Some(exactly(raw_bits(bytes))),
        _ => {}
    }
    let value = Integer::read(from.ty, bytes);
    let Some(scaled) = value.times(own_factor) else {
        return Some(if value.is_negative { Placement::BelowAll } else { Placement::AboveAll });
    };
    let (floor, is_exact) = scaled.divide_flooring(columns_factor);
    let greatest = Integer::greatest(to.ty);
    Some(match floor {
        _ if floor < Integer::least(to.ty) => Placement::BelowAll,
        _ if floor > greatest || floor == greatest && !is_exact => Placement::AboveAll,
        _ if is_exact => Placement::Exactly(floor.wrapped(to.ty)),
        _ => Placement::Between(floor.wrapped(to.ty)),
    })
}

/// The bits of fraction that an F64 has more than an F32.
const EXTRA_FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
const F32_FRACTION: u32 = (1 << (f32::MANTISSA_DIGITS - 1)) - 1;

/// As `f64::from`, but a NaN keeps its sign and payload on every CPU, so that the total order is kept too.
#[inline(always)]
pub fn widen_float(value: f32) -> f64 {
    let sign = u64::from(value.to_bits() >> 31) << 63;
    let payload = u64::from(value.to_bits() & F32_FRACTION) << EXTRA_FRACTION_BITS;
    if value.is_nan() { f64::from_bits(sign | f64::INFINITY.to_bits() | payload) } else { value.into() }
}

pub(super) fn place_among_f32(value: f64, order: FloatOrder) -> Placement {
    let number = |value: f32| Number::from_bits(Type::F32, value.to_bits().into());
    let near = match order {
        _ if !value.is_nan() => value as f32,
        FloatOrder::Sql | FloatOrder::Ieee => return Placement::Exactly(number(f32::NAN)),
        FloatOrder::Total => {
            let sign = u32::from(value.is_sign_negative()) << 31;
            let payload = (value.to_bits() >> EXTRA_FRACTION_BITS) as u32 & F32_FRACTION;
            f32::from_bits(sign | f32::INFINITY.to_bits() | payload)
        }
    };
    match widen_float(near).total_cmp(&value) {
        Ordering::Equal => Placement::Exactly(number(near)),
        Ordering::Less => Placement::Between(number(near)),
        // Rounding keeps the sign, so the one below is not across zero.
        Ordering::Greater => match near.to_bits().checked_add_signed(if near.is_sign_negative() { 1 } else { -1 }) {
            Some(below) => Placement::Between(number(f32::from_bits(below))),
            None => Placement::BelowAll,
        },
    }
}

/// The order of two values. `None` for a NaN in the IEEE order, for types that can't be compared, and if it depends
/// on a batch that has not come.
pub fn order_values((a, a_bytes): Value, (b, b_bytes): Value, order: FloatOrder) -> Option<Ordering> {
    let [a_factor, b_factor] = if are_alike(a, b) { [Factor::ONE; 2] } else { factors(a, b)? };
    if a.ty.width() == 0 {
        return Some(a_bytes.cmp(b_bytes));
    }
    if a.ty.is_float() {
        let wide = |ty, bytes| if ty == Type::F32 { widen_float(read(bytes, 0)) } else { read::<f64>(bytes, 0) };
        return order_floats(wide(a.ty, a_bytes), wide(b.ty, b_bytes), order);
    }
    let a = Integer::read(a.ty, a_bytes);
    let b = Integer::read(b.ty, b_bytes);
    // A side that overflows is the farther from zero.
    Some(match (a.times(a_factor), b.times(b_factor)) {
        (Some(a), Some(b)) => a.cmp(&b),
        (None, _) => a.cmp(&0.into()),
        (_, None) => Integer::from(0).cmp(&b),
    })
}

fn order_floats(a: f64, b: f64, order: FloatOrder) -> Option<Ordering> {
    match order {
        FloatOrder::Total => Some(a.total_cmp(&b)),
        FloatOrder::Sql => Some(a.partial_cmp(&b).unwrap_or(a.is_nan().cmp(&b.is_nan()))),
        FloatOrder::Ieee => a.partial_cmp(&b),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::column::Unit;

    fn place_hundredths(hundredths: i64, to: Type) -> Option<Placement> {
        let from = DataType::new(Type::I64, Unit::Decimal(2));
        place((from, &hundredths.to_ne_bytes()), DataType::new(to, Unit::Decimal(0)), FloatOrder::Total)
    }

    #[test]
    fn a_decimal_falls_on_between_or_outside_whole_numbers() {
        let number = |value: i128| Integer::from(value).wrapped(Type::I8);
        assert_eq!(place_hundredths(-12_800, Type::I8), Some(Placement::Exactly(number(-128))));
        assert_eq!(place_hundredths(-150, Type::I8), Some(Placement::Between(number(-2))));
        assert_eq!(place_hundredths(150, Type::I8), Some(Placement::Between(number(1))));
        assert_eq!(place_hundredths(-12_801, Type::I8), Some(Placement::BelowAll));
        assert_eq!(place_hundredths(12_701, Type::I8), Some(Placement::AboveAll));
        assert_eq!(place_hundredths(-1, Type::U128), Some(Placement::BelowAll));
        assert_eq!(place_hundredths(1, Type::F64), None);
    }

    #[test]
    fn a_double_falls_just_above_the_float_that_is_given() {
        let between = |value: f32| Placement::Between(Number::from_bits(Type::F32, value.to_bits().into()));
        assert_eq!(place_among_f32(0.1, FloatOrder::Sql), between(0.1f32.next_down()));
        assert_eq!(place_among_f32(1e-60, FloatOrder::Sql), between(0.0));
        assert_eq!(place_among_f32(-1e-60, FloatOrder::Sql), between((-0.0f32).next_down()));
        assert_eq!(place_among_f32(1e60, FloatOrder::Sql), between(f32::MAX));
        assert_eq!(place_among_f32(-1e60, FloatOrder::Sql), between(f32::NEG_INFINITY));
        assert_eq!(place_among_f32(f64::from_bits(u64::MAX), FloatOrder::Total), Placement::BelowAll);
    }

    #[test]
    fn a_unit_that_a_batch_will_give_places_nothing() {
        let open = DataType::new(Type::I64, Unit::FromBatch);
        let literal = |unit| (DataType::new(Type::I64, unit), &[0u8; 8][..]);
        assert_eq!(place(literal(Unit::Decimal(2)), open, FloatOrder::Total), None);
        assert!(place(literal(Unit::Raw), open, FloatOrder::Total).is_some());
    }
}
