//! The constants and flags of predicates, checked. A direct call and a filter's builder both read them here.

use super::form::Predicate;
use crate::call::{Call, Result, fail};
use crate::constants::*;
use crate::kernels::compare::{Comparison, FloatOrder, Strictness};
use crate::kernels::logic::Property;

pub const ORDERS: u32 = BSV_FLOAT_TOTAL | BSV_FLOAT_SQL | BSV_FLOAT_IEEE;

#[inline(always)]
pub fn only(cx: &Call, flags: u32, allowed: u32) -> Result {
    if flags & !allowed != 0 {
        fail!(cx, Argument, "flags: {:#x} is unknown or not for this function", flags & !allowed);
    }
    Ok(())
}

/// Checks flags that may hold `allowed` and a float order, and gives the order.
#[inline(always)]
pub fn order(cx: &Call, flags: u32, allowed: u32) -> Result<Option<FloatOrder>> {
    only(cx, flags, allowed | ORDERS)?;
    let Some(order) = FloatOrder::of_flags(flags & ORDERS) else {
        fail!(cx, Argument, "flags: more than one float order (BSV_FLOAT_TOTAL, _SQL, _IEEE)")
    };
    Ok(order)
}

/// `allowed` are the flags that the caller reads itself, here and in the next.
#[inline(always)]
pub fn compare(cx: &Call, op: u32, flags: u32, allowed: u32) -> Result<Predicate<'static>> {
    let Some(comparison) = Comparison::of(op) else { fail!(cx, Argument, "op: {op:#x} is not a comparison") };
    Ok(Predicate::Compare(comparison, order(cx, flags, allowed)?))
}

#[inline(always)]
pub fn between(cx: &Call, flags: u32, allowed: u32) -> Result<(Strictness, Option<FloatOrder>)> {
    let strictness = Strictness { low: flags & BSV_LOW_EXCLUSIVE != 0, high: flags & BSV_HIGH_EXCLUSIVE != 0 };
    Ok((strictness, order(cx, flags, allowed | BSV_LOW_EXCLUSIVE | BSV_HIGH_EXCLUSIVE)?))
}

pub fn is(cx: &Call, test: u32) -> Result<Predicate<'static>> {
    let Some(property) = Property::of(test) else { fail!(cx, Argument, "test: {test:#x} is not a BSV_IS_ constant") };
    Ok(Predicate::Is(property))
}
