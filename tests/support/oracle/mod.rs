//! The right answers, a row at a time, written for plainness alone.

pub mod arithmetic;
pub mod fractions;
pub mod functions;
pub mod list;
pub mod pattern;
pub mod units;

use std::cmp::Ordering;

use bitsieve::*;

use super::value::{Truth, Type, Value};

pub const ORDERS: [u32; 3] = [BSV_FLOAT_TOTAL, BSV_FLOAT_SQL, BSV_FLOAT_IEEE];
pub const COMPARISONS: [u32; 8] = [BSV_EQ, BSV_NE, BSV_LT, BSV_LE, BSV_GT, BSV_GE, BSV_DISTINCT, BSV_NOT_DISTINCT];

pub fn and(a: Truth, b: Truth) -> Truth {
    match (a, b) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        (Some(true), Some(true)) => Some(true),
        _ => None,
    }
}

pub fn not(a: Truth) -> Truth {
    a.map(|on| !on)
}

pub fn or(a: Truth, b: Truth) -> Truth {
    not(and(not(a), not(b)))
}

pub fn logic(a: Truth, op: u32, b: Truth) -> Truth {
    match op {
        BSV_AND => and(a, b),
        BSV_OR => or(a, b),
        _ => Some(a? != b?),
    }
}

/// How two values that aren't null stand under the float order in `flags`; `None` is unordered.
fn order(ty: Type, a: &Value, b: &Value, flags: u32) -> Option<Ordering> {
    let (Value::Bits(a), Value::Bits(b)) = (a, b) else {
        return Some(a.bytes().cmp(&b.bytes()));
    };
    if ty.is_signed() {
        return Some(ty.signed(*a).cmp(&ty.signed(*b)));
    }
    if !ty.is_float() {
        return Some(a.cmp(b));
    }
    let (x, y) = (ty.float(*a), ty.float(*b));
    match flags & (BSV_FLOAT_TOTAL | BSV_FLOAT_SQL | BSV_FLOAT_IEEE) {
        BSV_FLOAT_IEEE => x.partial_cmp(&y),
        BSV_FLOAT_SQL => x.partial_cmp(&y).or(Some(x.is_nan().cmp(&y.is_nan()))),
        // Widening would quieten a signalling NaN.
        _ if ty == Type::F32 => Some(f32::from_bits(*a as u32).total_cmp(&f32::from_bits(*b as u32))),
        _ => Some(x.total_cmp(&y)),
    }
}

pub fn compare(ty: Type, a: &Value, op: u32, b: &Value, flags: u32) -> Truth {
    if a.is_null() || b.is_null() {
        return match op {
            BSV_DISTINCT => Some(a != b),
            BSV_NOT_DISTINCT => Some(a == b),
            _ => None,
        };
    }
    let order = order(ty, a, b, flags);
    Some(match op {
        BSV_EQ | BSV_NOT_DISTINCT => order.is_some_and(Ordering::is_eq),
        BSV_NE | BSV_DISTINCT => !order.is_some_and(Ordering::is_eq),
        BSV_LT => order.is_some_and(Ordering::is_lt),
        BSV_LE => order.is_some_and(Ordering::is_le),
        BSV_GT => order.is_some_and(Ordering::is_gt),
        _ => order.is_some_and(Ordering::is_ge),
    })
}

pub fn between(ty: Type, value: &Value, low: &Value, high: &Value, flags: u32) -> Truth {
    let above = if flags & BSV_LOW_EXCLUSIVE == 0 { BSV_GE } else { BSV_GT };
    let below = if flags & BSV_HIGH_EXCLUSIVE == 0 { BSV_LE } else { BSV_LT };
    and(compare(ty, value, above, low, flags), compare(ty, value, below, high, flags))
}

pub fn is(ty: Type, value: &Value, test: u32) -> Truth {
    match test {
        BSV_IS_NULL => Some(value.is_null()),
        BSV_IS_TRUE => Some(value.truth() == Some(true)),
        BSV_IS_FALSE => Some(value.truth() == Some(false)),
        BSV_IS_NAN => Some(ty.float(value.bits()?).is_nan()),
        BSV_IS_FINITE => Some(ty.float(value.bits()?).is_finite()),
        _ => Some(ty.float(value.bits()?).is_infinite()),
    }
}

/// The list of an `IN`, sorted so that a million members stay quick.
#[derive(Clone)]
pub struct Members {
    ty: Type,
    flags: u32,
    sorted: Vec<Value>,
    has_null: bool,
    is_empty: bool,
}

impl Members {
    pub fn new(ty: Type, members: &[Value], flags: u32) -> Self {
        let equals_itself = |member: &&Value| compare(ty, member, BSV_EQ, member, flags) == Some(true);
        let mut sorted: Vec<_> = members.iter().filter(equals_itself).cloned().collect();
        sorted.sort_unstable_by(|a, b| order(ty, a, b, flags).expect("ordered members"));
        Self { ty, flags, sorted, has_null: members.contains(&Value::Null), is_empty: members.is_empty() }
    }

    pub fn contain(&self, value: &Value) -> Truth {
        if self.is_empty {
            return Some(false);
        }
        if value.is_null() {
            return None;
        }
        let against = |member: &Value| order(self.ty, member, value, self.flags).unwrap_or(Ordering::Less);
        let found = self.sorted.binary_search_by(against).is_ok();
        (found || !self.has_null).then_some(found)
    }
}
