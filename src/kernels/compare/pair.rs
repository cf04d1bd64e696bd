//! Two columns of numbers, row against row.

use super::operator::{Comparison, FloatOrder, Relation};
use super::wide;
use crate::column::Type;
use crate::driver::numbers::{NumberTest, Operands, each_word};
use crate::simd::{Backend, Lane, Simd, pack, vectorized, with_backend};
use std::cell::Cell;

#[derive(Clone, Copy)]
pub struct Pair {
    ty: Type,
    order: FloatOrder,
    relation: Relation,
    swaps: bool,
    negate: bool,
}

/// `each_pair!(s, T, operands, flip, hits, |a, b| mask)`
macro_rules! each_pair {
    ($s:ident, $lane:ty, $operands:ident, $flip:expr, $hits:ident, |$a:ident, $b:ident| $mask:expr) => {{
        let [a, b] = $operands;
        let flip = $flip;
        vectorized!($s, with(a, b, flip, $hits), {
            each_word!(<$lane>::BYTES, [a, b], flip, $hits, |a, b| pack!($s, $lane, |at| {
                let $a = $s.load::<$lane>(a, at);
                let $b = $s.load::<$lane>(b, at);
                $mask
            }))
        })
    }};
}

impl Pair {
    #[inline(always)]
    pub fn new(ty: Type, op: Comparison, order: FloatOrder) -> Self {
        let (relation, swaps, negate) = op.reduced(order);
        Self { ty, order, relation, swaps, negate }
    }

    #[inline(always)]
    fn integers<S: Simd, T: Lane>(&self, s: S, operands: Operands, flip: u64, hits: &mut [u64]) {
        match self.relation {
            Relation::Equal => equal::<S, T::Signed>(s, operands, flip, hits),
            _ => less::<S, T>(s, operands, flip, hits),
        }
    }

    #[inline(always)]
    fn floats<S: Simd, T: Lane>(&self, s: S, operands: Operands, flip: u64, hits: &mut [u64]) {
        match (self.order, self.relation) {
            (FloatOrder::Ieee, Relation::Equal) => equal::<S, T>(s, operands, flip, hits),
            (FloatOrder::Ieee, Relation::Less) => less::<S, T>(s, operands, flip, hits),
            (FloatOrder::Ieee, _) => each_pair!(s, T, operands, flip, hits, |a, b| s.le::<T>(a, b)),
            (FloatOrder::Total, Relation::Equal) => equal::<S, T::Signed>(s, operands, flip, hits),
            // Negative floats order backwards as integers. If `a` is one, inverting both magnitudes mends that,
            // and changes nothing where the signs differ.
            (FloatOrder::Total, _) => each_pair!(s, T, operands, flip, hits, |a, b| {
                let invert = s.and(s.fill_sign::<T>(a), s.splat(T::from_raw(u64::MAX >> (65 - 8 * T::BYTES))));
                s.lt::<T::Signed>(s.xor(a, invert), s.xor(b, invert))
            }),
            // Equal, or both NaN, which few words have on either side.
            (FloatOrder::Sql, Relation::Equal) => vectorized!(s, with(operands, flip, hits, ()), {
                each_word!(T::BYTES, operands, flip, hits, |a, b| {
                    macro_rules! equal {
                        ($a:expr, $b:expr) => {
                            pack!(s, T, |at| s.eq::<T>(s.load::<T>($a, at), s.load::<T>($b, at)))
                        };
                    }
                    let has_no_nan = Cell::new(s.eq::<T>(s.splat(T::zeroed()), s.splat(T::zeroed())));
                    let same = pack!(s, T, |at| {
                        let a = s.load::<T>(a, at);
                        has_no_nan.set(s.both(has_no_nan.get(), s.eq::<T>(a, a)));
                        s.eq::<T>(a, s.load::<T>(b, at))
                    });
                    if pack!(s, T, |_at| has_no_nan.get()) == !0 { same } else { same | !equal!(a, a) & !equal!(b, b) }
                });
            }),
            // `a` is no NaN, and `b` is greater or a NaN.
            (FloatOrder::Sql, _) => {
                each_pair!(s, T, operands, flip, hits, |a, b| s.but_not(s.eq::<T>(a, a), s.le::<T>(b, a)));
            }
        }
    }
}

#[inline(always)]
fn equal<S: Simd, T: Lane>(s: S, operands: Operands, flip: u64, hits: &mut [u64]) {
    each_pair!(s, T, operands, flip, hits, |a, b| s.eq::<T>(a, b));
}

#[inline(always)]
fn less<S: Simd, T: Lane>(s: S, operands: Operands, flip: u64, hits: &mut [u64]) {
    each_pair!(s, T, operands, flip, hits, |a, b| s.lt::<T>(a, b));
}

impl NumberTest for Pair {
    #[inline(always)]
    fn test(&self, backend: Backend, [a, b]: Operands, flip: u64, hits: &mut [u64]) {
        let operands = if self.swaps { [b, a] } else { [a, b] };
        let flip = flip ^ u64::from(self.negate).wrapping_neg();
        with_backend!(backend, |s| match self.ty {
            Type::I8 => self.integers::<_, i8>(s, operands, flip, hits),
            Type::I16 => self.integers::<_, i16>(s, operands, flip, hits),
            Type::I32 => self.integers::<_, i32>(s, operands, flip, hits),
            Type::I64 => self.integers::<_, i64>(s, operands, flip, hits),
            Type::U8 => self.integers::<_, u8>(s, operands, flip, hits),
            Type::U16 => self.integers::<_, u16>(s, operands, flip, hits),
            Type::U32 => self.integers::<_, u32>(s, operands, flip, hits),
            Type::U64 => self.integers::<_, u64>(s, operands, flip, hits),
            Type::F32 => self.floats::<_, f32>(s, operands, flip, hits),
            Type::F64 => self.floats::<_, f64>(s, operands, flip, hits),
            _ => wide::pair(s, self.ty, self.relation, operands, flip, hits),
        });
    }
}
