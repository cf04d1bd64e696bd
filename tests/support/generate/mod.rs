//! Random values and predicates, biased towards what is easy to get wrong.

pub mod clauses;
pub mod text;

use std::rc::Rc;

use bitsieve::*;

use super::oracle::{COMPARISONS, ORDERS};
use super::predicate::{Predicate, Set};
use super::rng::Rng;
use super::value::{Type, Value};

/// The extremes of a number type, and for floats the zeros, infinities and NaNs of both signs.
pub fn edges(ty: Type) -> Vec<Value> {
    let top = 1_u128 << (ty.bits() - 1);
    let half = 1_u128 << (ty.bits() / 2);
    if !ty.is_float() {
        let around = |bits: u128| [bits.wrapping_sub(1), bits, bits.wrapping_add(1)];
        return [0, top, half, half / 2, half.wrapping_neg()]
            .into_iter()
            .flat_map(around)
            .map(|bits| ty.wrap(bits))
            .collect();
    }
    let bits = |number: f64| ty.of_float(number).bits().expect("a number");
    let (infinity, nan) = (bits(f64::INFINITY), bits(f64::NAN));
    let positive = [0, 1, bits(1.0), infinity - 1, infinity, infinity + 1, nan, nan + 1, top - 1];
    positive.into_iter().flat_map(|bits| [bits, bits | top]).map(Value::Bits).collect()
}

/// Values of one type that are often equal or nearly so.
pub struct Pool {
    pub ty: Type,
    pub values: Vec<Value>,
}

impl Pool {
    pub fn draw(rng: &mut Rng, ty: Type) -> Self {
        let size = 1 + rng.up_to(&[3, 3, 12, 12, 80, 600]).min(rng.max_rows);
        let style = rng.below(5);
        let longest = rng.pick(&[14, 14, 5, 20, 40, 150]);
        let mut bulk = rng.fork();
        // The fuzzer steers a small pool byte by byte.
        let rng: &mut Rng = if size <= 4 { rng } else { &mut bulk.fork() };
        let edges = if ty == Type::Bytes { Vec::new() } else { edges(ty) };
        let mut values: Vec<Value> = Vec::with_capacity(size);
        for _ in 0..size {
            let model = values.get(bulk.below(values.len().max(1)));
            let style = if style == 4 { rng.below(4) } else { style };
            values.push(match (ty, model) {
                (Type::Bytes, Some(Value::Text(model))) if style != 0 => Value::text(text::mutate(rng, model)),
                (Type::Bytes, _) => {
                    let size = rng.between(0, longest);
                    Value::Text((0..size).map(|_| rng.pick(b"aab\0\x7F\x80\xFF")).collect())
                }
                (_, Some(&Value::Bits(model))) if style == 3 => match rng.below(3) {
                    0 => ty.wrap(model.wrapping_add(1)),
                    1 => ty.wrap(model.wrapping_sub(1)),
                    _ => ty.wrap(model ^ 1 << rng.below(ty.bits() as usize)),
                },
                _ if style == 0 => ty.of_int(rng.below(12) as i128 - if ty.is_signed() { 4 } else { 0 }),
                _ if style == 1 || rng.one_in(3) => rng.pick(&edges),
                _ => ty.wrap(rng.wide() >> rng.pick(&[0, 0, 128 - ty.bits() / 2 - 1])),
            });
        }
        Self { ty, values }
    }

    /// A value, null once in a while.
    pub fn one(&self, rng: &mut Rng) -> Value {
        if rng.one_in(16) { Value::Null } else { rng.pick(&self.values) }
    }

    pub fn rows(&self, rng: &mut Rng, rows: usize) -> Vec<Value> {
        let mut bulk = rng.fork();
        with_nulls(rng, (0..rows).map(|_| bulk.pick(&self.values)).collect())
    }

    /// The flags of a comparison: an order, which other types accept and ignore.
    pub fn order(&self, rng: &mut Rng) -> u32 {
        if self.ty.is_float() || rng.one_in(4) { rng.pick(&ORDERS) } else { 0 }
    }

    pub fn compare(&self, rng: &mut Rng) -> Predicate {
        Predicate::Compare { op: rng.pick(&COMPARISONS), flags: self.order(rng) }
    }

    pub fn between(&self, rng: &mut Rng) -> Predicate {
        Predicate::Between { flags: self.order(rng) | rng.flag(BSV_LOW_EXCLUSIVE) | rng.flag(BSV_HIGH_EXCLUSIVE) }
    }

    pub fn is(&self, rng: &mut Rng) -> Predicate {
        Predicate::Is(match self.ty {
            Type::Bool => rng.pick(&[BSV_IS_NULL, BSV_IS_TRUE, BSV_IS_FALSE]),
            Type::F32 | Type::F64 => rng.pick(&[BSV_IS_NULL, BSV_IS_NAN, BSV_IS_FINITE, BSV_IS_INFINITE]),
            _ => BSV_IS_NULL,
        })
    }

    /// `IN` of some of the pool, perhaps with a null.
    pub fn membership(&self, rng: &mut Rng, order: u32) -> Predicate {
        let count = rng.up_to(&[3, 10, 20, self.values.len()]);
        let mut bulk = rng.fork();
        let mut members: Vec<_> = (0..count).map(|_| bulk.pick(&self.values)).collect();
        if rng.one_in(4) {
            members.insert(rng.between(0, count), Value::Null);
        }
        Predicate::In(Rc::new(Set::new(self.ty, members, order)))
    }
}

/// Turns none, some or all of `values` into nulls.
pub fn with_nulls(rng: &mut Rng, mut values: Vec<Value>) -> Vec<Value> {
    if rng.one_in(2) {
        let valid = rng.bits(values.len());
        values.iter_mut().zip(valid).filter(|(_, valid)| !valid).for_each(|(value, _)| *value = Value::Null);
    }
    values
}
