//! Turns constant bounds into one range test, so that every strictness, sign and float order shares a few loops.
//!
//! Each number has a key, an unsigned integer that ascends with it. For floats that is the total order. The other
//! two orders count from -inf and wrap round, which puts the NaNs of both signs after +inf.

use super::operator::FloatOrder;
use super::range::Range;
use crate::column::{Type, raw_bits};
use crate::driver::numbers::{NumberTest, Operands};
use crate::simd::Backend;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

#[derive(Clone, Copy)]
pub enum Interval {
    Always(bool),
    Inside(Range),
    Outside(Range),
}

impl Interval {
    /// `None` only in the total order, for two bounds of opposite signs of which one is a NaN.
    #[inline(always)]
    pub fn new(ty: Type, order: FloatOrder, bounds: [Bound<&[u8]>; 2]) -> Option<Self> {
        if ty.is_float() {
            let bits = |bytes| raw_bits(bytes) as u64;
            return Self::of_floats(ty, order, [bounds[0].map(bits), bounds[1].map(bits)]);
        }
        Some(Self::of_integers(ty, bounds))
    }

    #[inline(always)]
    pub fn of_integers(ty: Type, bounds: [Bound<&[u8]>; 2]) -> Self {
        let sign = if ty.is_signed() { ty.sign_bit() } else { 0 };
        let max = u128::MAX >> (128 - 8 * ty.width());
        let low = match bounds[0] {
            Unbounded => Some(0),
            Included(bytes) => Some(raw_bits(bytes) ^ sign),
            Excluded(bytes) => (raw_bits(bytes) ^ sign).checked_add(1),
        };
        let high = match bounds[1] {
            Unbounded => Some(max),
            Included(bytes) => Some(raw_bits(bytes) ^ sign),
            Excluded(bytes) => (raw_bits(bytes) ^ sign).checked_sub(1),
        };
        match (low, high) {
            (Some(0), Some(high)) if high == max => Self::Always(true),
            (Some(low), Some(high)) if low <= high => Self::Inside(Range::of_bits(ty, low ^ sign, high ^ sign)),
            _ => Self::Always(false),
        }
    }

    fn of_floats(ty: Type, order: FloatOrder, [low, high]: [Bound<u64>; 2]) -> Option<Self> {
        let sign = ty.sign_bit() as u64;
        let infinity = ty.infinity() as u64;
        let max = sign | (sign - 1);
        let origin = if order == FloatOrder::Total { 0 } else { !(infinity | sign) & max };
        let rank = |bits: u64| (if bits & sign == 0 { bits | sign } else { !bits }).wrapping_sub(origin) & max;
        // The first and last rank of the numbers that equal these bits.
        let equals = |bits: u64| match (order, bits & !sign) {
            (FloatOrder::Total, _) => Some((rank(bits), rank(bits))),
            (_, 0) => Some((rank(sign), rank(0))),
            (_, magnitude) if magnitude <= infinity => Some((rank(bits), rank(bits))),
            (FloatOrder::Sql, _) => Some((rank(infinity) + 1, max)),
            (FloatOrder::Ieee, _) => None,
        };
        let low = match low {
            Unbounded => Some(0),
            Included(bits) => equals(bits).map(|(first, _)| first),
            Excluded(bits) => equals(bits).and_then(|(_, last)| last.checked_add(1)),
        };
        let high = match high {
            Unbounded => Some(if order == FloatOrder::Ieee { rank(infinity) } else { max }),
            Included(bits) => equals(bits).map(|(_, last)| last),
            Excluded(bits) => equals(bits).and_then(|(first, _)| first.checked_sub(1)),
        };
        let Some((low, high)) = low.zip(high).filter(|(low, high)| low <= high) else {
            return Some(Self::Always(false));
        };

        let (is_outside, low, high) = match (low, high == max) {
            (0, true) => return Some(Self::Always(true)),
            (_, true) if order == FloatOrder::Sql || low < sign => (true, 0, low - 1),
            (0, _) if order == FloatOrder::Total && high >= sign => (true, high + 1, max),
            _ => (false, low, high),
        };
        let bits = |key: u64| if key & sign == 0 { !key & max } else { key ^ sign };
        let low = bits(low + origin);
        let high = bits(high + origin);
        let range = match (low & sign != 0, high & sign != 0) {
            (false, _) => Range::of_bits(ty, low.into(), high.into()),
            (_, true) => Range::of_bits(ty, high.into(), low.into()),
            // It holds both zeros and no NaN, so the hardware's compare agrees with every order.
            _ if low ^ sign <= infinity && high <= infinity => Range::of_floats(ty, low, high),
            _ => return None,
        };
        Some(if is_outside { Self::Outside(range) } else { Self::Inside(range) })
    }

    /// The numbers that it leaves out, NaNs included.
    pub fn complement(self) -> Self {
        match self {
            Self::Always(answer) => Self::Always(!answer),
            Self::Inside(range) => Self::Outside(range),
            Self::Outside(range) => Self::Inside(range),
        }
    }
}

impl NumberTest for Interval {
    fn test(&self, backend: Backend, operands: Operands, flip: u64, hits: &mut [u64]) {
        match self {
            Self::Always(answer) => hits.fill(flip ^ u64::from(*answer).wrapping_neg()),
            Self::Inside(range) => range.test(backend, operands, flip, hits),
            Self::Outside(range) => range.test(backend, operands, !flip, hits),
        }
    }
}
