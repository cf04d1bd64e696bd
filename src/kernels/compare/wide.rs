//! 128-bit integers, which no vector has lanes for: their halves are unzipped and compared as 64-bit lanes.

use super::operator::Relation;
use crate::column::Type;
use crate::driver::numbers::{Operands, each_word};
use crate::simd::{Simd, pack, vectorized};

/// The high halves are biased to order as signed, whichever the type is.
#[derive(Clone, Copy)]
struct Halves<S: Simd> {
    low: S::Vector,
    high: S::Vector,
}

fn bias(ty: Type) -> u64 {
    if ty.is_signed() { 0 } else { 1 << 63 }
}

impl<S: Simd> Halves<S> {
    /// `at` counts bytes of 64-bit lanes, as `pack` does.
    #[inline(always)]
    fn load(s: S, bytes: &[u8], at: usize, bias: u64) -> Self {
        let [even, odd] =
            s.unzip::<u64>(s.load::<u64>(bytes, 2 * at), s.load::<u64>(bytes, 2 * at + S::stride::<u64>()));
        let (low, high) = if cfg!(target_endian = "little") { (even, odd) } else { (odd, even) };
        Self { low, high: s.xor(high, s.splat(bias)) }
    }

    #[inline(always)]
    fn splat(s: S, value: u128, bias: u64) -> Self {
        Self { low: s.splat(value as u64), high: s.splat((value >> 64) as u64 ^ bias) }
    }

    #[inline(always)]
    fn equal(self, s: S, other: Self) -> S::Mask {
        s.eq::<u64>(s.or(s.xor(self.low, other.low), s.xor(self.high, other.high)), s.splat(0u64))
    }

    #[inline(always)]
    fn less(self, s: S, other: Self) -> S::Mask {
        let by_low = s.both(s.eq::<u64>(self.high, other.high), s.lt::<u64>(self.low, other.low));
        s.either(s.lt::<i64>(self.high, other.high), by_low)
    }
}

pub fn pair<S: Simd>(s: S, ty: Type, relation: Relation, operands: Operands, flip: u64, hits: &mut [u64]) {
    let bias = bias(ty);
    vectorized!(
        s,
        match relation {
            Relation::Equal => each_word!(16, operands, flip, hits, |a, b| {
                pack!(s, u64, |at| Halves::load(s, a, at, 0).equal(s, Halves::load(s, b, at, 0)))
            }),
            _ => each_word!(16, operands, flip, hits, |a, b| {
                pack!(s, u64, |at| Halves::load(s, a, at, bias).less(s, Halves::load(s, b, at, bias)))
            }),
        }
    );
}

pub fn range<S: Simd>(s: S, ty: Type, [low, high]: [u128; 2], values: &[u8], flip: u64, hits: &mut [u64]) {
    let bias = bias(ty);
    let least = if ty.is_signed() { 1 << 127 } else { 0 };
    vectorized!(s, {
        let from = Halves::splat(s, low, bias);
        let to = Halves::splat(s, high, bias);
        macro_rules! outside {
            (|$value:ident| $mask:expr) => {
                each_word!(16, [values; 2], !flip, hits, |values, _| pack!(s, u64, |at| {
                    let $value = Halves::load(s, values, at, bias);
                    $mask
                }))
            };
        }
        if low >> 64 == high >> 64 {
            // As with most decimals: the high half is fixed, and the low half takes the usual range test.
            let shift = (1u64 << 63).wrapping_sub(low as u64);
            let last = s.splat((high as u64).wrapping_add(shift));
            let shift = s.splat(shift);
            each_word!(16, [values; 2], flip, hits, |values, _| pack!(s, u64, |at| {
                let value = Halves::load(s, values, at, bias);
                s.but_not(s.eq::<u64>(value.high, from.high), s.lt::<i64>(last, s.add::<u64>(value.low, shift)))
            }));
        } else if low == least {
            outside!(|value| to.less(s, value));
        } else if high == !least {
            outside!(|value| value.less(s, from));
        } else {
            outside!(|value| s.either(value.less(s, from), to.less(s, value)));
        }
    });
}
