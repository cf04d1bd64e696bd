//! A column of numbers against one constant. Knowing the constant, one plain compare serves every float order.

use super::operator::{Comparison, FloatOrder, Relation};
use crate::column::{Type, raw_bits};
use crate::driver::numbers::{NumberTest, Operands, each_word};
use crate::simd::{Backend, Lane, Simd, pack, vectorized, with_backend};

#[derive(Clone, Copy)]
pub struct Threshold {
    /// What to read the numbers as.
    ty: Type,
    constant: u64,
    relation: Relation,
    /// The constant is the left operand.
    swaps: bool,
    negate: bool,
}

impl Threshold {
    /// `column op constant`. `None` for 128 bits and for SQL's NaN, which need an [`Interval`](super::Interval).
    #[inline(always)]
    pub fn new(ty: Type, op: Comparison, order: FloatOrder, constant: &[u8]) -> Option<Self> {
        let constant = raw_bits(constant) as u64;
        let (relation, swaps, negate) = op.reduced(order);
        let plain = Self { ty, constant, relation, swaps, negate };
        let (is_negative, is_nan, signed, unsigned) = match ty {
            Type::I128 | Type::U128 => return None,
            Type::F32 => (constant >> 31 != 0, f32::from_raw(constant).is_nan(), Type::I32, Type::U32),
            Type::F64 => (constant >> 63 != 0, f64::from_raw(constant).is_nan(), Type::I64, Type::U64),
            _ => return Some(plain),
        };
        Some(match order {
            // As unsigned integers, negative floats come last and in reverse.
            FloatOrder::Total if is_negative => Self { ty: unsigned, swaps: !swaps, ..plain },
            FloatOrder::Total => Self { ty: signed, ..plain },
            FloatOrder::Sql if is_nan => return None,
            // A NaN is greater, so "greater" must be "not less or equal".
            FloatOrder::Sql if swaps => {
                Self { relation: Relation::LessOrEqual, swaps: false, negate: !negate, ..plain }
            }
            _ => plain,
        })
    }
}

/// `each_value!(s, T, (values, constant, flip, hits), |value, constant| mask)`
macro_rules! each_value {
    ($s:ident, $lane:ty, $arguments:expr, |$value:ident, $constant:ident| $mask:expr) => {{
        let (values, $constant, flip, hits) = $arguments;
        vectorized!($s, with(values, $constant, flip, hits), {
            let $constant = $s.splat(<$lane>::from_raw($constant));
            each_word!(<$lane>::BYTES, [values; 2], flip, hits, |values, _| pack!($s, $lane, |at| {
                let $value = $s.load::<$lane>(values, at);
                $mask
            }))
        })
    }};
}

type Arguments<'a> = (&'a [u8], u64, u64, &'a mut [u64]);

impl Threshold {
    /// `Same` is what to test equality in, so that integers of either sign share a loop.
    #[inline(always)]
    fn strictly<S: Simd, T: Lane, Same: Lane>(&self, s: S, arguments: Arguments) {
        match (self.relation, self.swaps) {
            (Relation::Equal, _) => equal::<S, Same>(s, arguments),
            (_, false) => each_value!(s, T, arguments, |value, constant| s.lt::<T>(value, constant)),
            (_, true) => each_value!(s, T, arguments, |value, constant| s.lt::<T>(constant, value)),
        }
    }

    #[inline(always)]
    fn floats<S: Simd, T: Lane>(&self, s: S, arguments: Arguments) {
        match (self.relation, self.swaps) {
            (Relation::LessOrEqual, false) => {
                each_value!(s, T, arguments, |value, constant| s.le::<T>(value, constant))
            }
            (Relation::LessOrEqual, true) => each_value!(s, T, arguments, |value, constant| s.le::<T>(constant, value)),
            _ => self.strictly::<S, T, T>(s, arguments),
        }
    }
}

#[inline(always)]
fn equal<S: Simd, T: Lane>(s: S, arguments: Arguments) {
    each_value!(s, T, arguments, |value, constant| s.eq::<T>(value, constant));
}

impl NumberTest for Threshold {
    #[inline(always)]
    fn test(&self, backend: Backend, [values, _]: Operands, flip: u64, hits: &mut [u64]) {
        let arguments = (values, self.constant, flip ^ u64::from(self.negate).wrapping_neg(), hits);
        with_backend!(backend, |s| match self.ty {
            Type::I8 => self.strictly::<_, i8, i8>(s, arguments),
            Type::I16 => self.strictly::<_, i16, i16>(s, arguments),
            Type::I32 => self.strictly::<_, i32, i32>(s, arguments),
            Type::I64 => self.strictly::<_, i64, i64>(s, arguments),
            Type::U8 => self.strictly::<_, u8, i8>(s, arguments),
            Type::U16 => self.strictly::<_, u16, i16>(s, arguments),
            Type::U32 => self.strictly::<_, u32, i32>(s, arguments),
            Type::U64 => self.strictly::<_, u64, i64>(s, arguments),
            Type::F32 => self.floats::<_, f32>(s, arguments),
            _ => self.floats::<_, f64>(s, arguments),
        });
    }
}
