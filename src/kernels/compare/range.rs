//! Whether numbers lie between two constants, both included.

use super::wide;
use crate::column::Type;
use crate::driver::numbers::{NumberTest, Operands, each_word};
use crate::simd::{Backend, Lane, Simd, pack, vectorized, with_backend};

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// The bits as an integer, counting up from `low` and wrapping round, which serves either sign.
    Bits,
    /// The same without the top bit.
    Magnitude,
    Float,
}

#[derive(Clone, Copy)]
pub struct Range {
    ty: Type,
    reading: Reading,
    low: u128,
    high: u128,
}

impl Range {
    pub fn of_bits(ty: Type, low: u128, high: u128) -> Self {
        Self { ty, reading: Reading::Bits, low, high }
    }

    pub(super) fn of_floats(ty: Type, low: u64, high: u64) -> Self {
        Self { ty, reading: Reading::Float, low: low.into(), high: high.into() }
    }

    pub fn nans(ty: Type) -> Self {
        Self { ty, reading: Reading::Magnitude, low: ty.infinity() + 1, high: ty.sign_bit() - 1 }
    }

    pub fn infinities(ty: Type) -> Self {
        Self { ty, reading: Reading::Magnitude, low: ty.infinity(), high: ty.infinity() }
    }

    pub fn finites(ty: Type) -> Self {
        Self { ty, reading: Reading::Magnitude, low: 0, high: ty.infinity() - 1 }
    }

    /// One addition and one signed compare: the addition moves `low` to the least signed integer.
    fn bits<S: Simd, T: Lane, const MAGNITUDE: bool>(&self, s: S, values: &[u8], flip: u64, hits: &mut [u64]) {
        vectorized!(s, {
            let least = 1u64 << (8 * T::BYTES - 1);
            let low = self.low as u64;
            let high = self.high as u64;
            let shift = least.wrapping_sub(low);
            let last = s.splat(T::from_raw(high.wrapping_add(shift)));
            let shift = s.splat(T::from_raw(shift));
            let kept = s.splat(T::from_raw(least - 1));
            each_word!(T::BYTES, [values; 2], !flip, hits, |values, _| pack!(s, T, |at| {
                let value = s.load::<T>(values, at);
                s.lt::<T>(last, s.add::<T>(if MAGNITUDE { s.and(value, kept) } else { value }, shift))
            }));
        });
    }

    fn floats<S: Simd, T: Lane>(&self, s: S, values: &[u8], flip: u64, hits: &mut [u64]) {
        vectorized!(s, {
            let low = s.splat(T::from_raw(self.low as u64));
            let high = s.splat(T::from_raw(self.high as u64));
            each_word!(T::BYTES, [values; 2], flip, hits, |values, _| pack!(s, T, |at| {
                let value = s.load::<T>(values, at);
                s.both(s.le::<T>(low, value), s.le::<T>(value, high))
            }));
        });
    }
}

impl NumberTest for Range {
    fn test(&self, backend: Backend, [values, _]: Operands, flip: u64, hits: &mut [u64]) {
        with_backend!(backend, |s| match (self.reading, self.ty.width()) {
            (Reading::Bits, 1) => self.bits::<_, i8, false>(s, values, flip, hits),
            (Reading::Bits, 2) => self.bits::<_, i16, false>(s, values, flip, hits),
            (Reading::Bits, 4) => self.bits::<_, i32, false>(s, values, flip, hits),
            (Reading::Bits, 8) => self.bits::<_, i64, false>(s, values, flip, hits),
            (Reading::Bits, _) => wide::range(s, self.ty, [self.low, self.high], values, flip, hits),
            (Reading::Magnitude, 4) => self.bits::<_, i32, true>(s, values, flip, hits),
            (Reading::Magnitude, _) => self.bits::<_, i64, true>(s, values, flip, hits),
            (Reading::Float, 4) => self.floats::<_, f32>(s, values, flip, hits),
            (Reading::Float, _) => self.floats::<_, f64>(s, values, flip, hits),
        });
    }
}
