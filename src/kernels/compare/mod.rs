//! Comparisons. The six operators reduce to three relations, with a swap and a negation.

mod between;
mod interval;
mod pair;
mod range;
mod strings;
mod threshold;
mod views;
mod wide;

pub use between::{Strictness, between};
pub use interval::Interval;
pub use pair::Pair;
pub use range::Range;
pub use threshold::Threshold;

use super::logic;
use crate::call::{Call, Result, fail};
use crate::column::{Column, DataType, Scratch, Type};
use crate::driver::{BLOCK_WORDS, Job, drive, fill, nested};
use crate::driver::{numbers, unary};
use std::ops::Bound::{self, Excluded, Included, Unbounded};

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Distinct,
    NotDistinct,
}

impl Comparison {
    /// The same test with the operands exchanged.
    #[inline(always)]
    pub fn swapped(self) -> Self {
        use Comparison::*;
        // Tables, here and below, since a `match` becomes a jump on every call.
        const SWAPPED: [Comparison; 8] = [Eq, Ne, Gt, Ge, Lt, Le, Distinct, NotDistinct];
        SWAPPED[self as usize]
    }

    /// Whether a null operand makes the answer NULL.
    #[inline(always)]
    pub fn is_strict(self) -> bool {
        !matches!(self, Self::Distinct | Self::NotDistinct)
    }

    /// The bounds that it puts on its left operand. `Ne` is taken as `Eq`, for the caller to negate.
    #[inline(always)]
    fn bounds(self, constant: &[u8]) -> [Bound<&[u8]>; 2] {
        match self {
            Self::Lt => [Unbounded, Excluded(constant)],
            Self::Le => [Unbounded, Included(constant)],
            Self::Gt => [Excluded(constant), Unbounded],
            Self::Ge => [Included(constant), Unbounded],
            _ => [Included(constant); 2],
        }
    }

    /// A strict one's relation, whether the operands swap, and whether the answer is negated.
    #[inline(always)]
    fn reduced(self, order: FloatOrder) -> (Relation, bool, bool) {
        use Relation::*;
        const REDUCED: [(Relation, bool, bool); 6] = [
            (Equal, false, false),
            (Equal, false, true),
            (Less, false, false),
            (Less, true, true),
            (Less, true, false),
            (Less, false, true),
        ];
        match REDUCED[self as usize] {
            (Less, swaps, true) if order == FloatOrder::Ieee => (LessOrEqual, !swaps, false),
            reduced => reduced,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FloatOrder {
    Total,
    Sql,
    Ieee,
}

impl FloatOrder {
    /// The order to compare `ty` in. Other types than floats have just one, which is total.
    #[inline(always)]
    pub fn of(ty: Type, given: Option<Self>) -> Option<Self> {
        if ty.is_float() { given } else { Some(Self::Total) }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Equal,
    Less,
    /// Only for IEEE floats, where it isn't the negation of the reverse `Less`.
    LessOrEqual,
}

/// The type that two operands share.
#[inline(always)]
pub fn common_type(cx: &Call, names: [&str; 2], a: Type, b: Type) -> Result<Type> {
    if a != b && a != Type::Null && b != Type::Null {
        fail!(
            cx,
            Type,
            "{} has type {}, but {} has type {}, and there are no casts",
            { names[0] },
            { a },
            { names[1] },
            { b }
        );
    }
    Ok(if a == Type::Null { b } else { a })
}

#[inline(always)]
pub fn units_clash(a: u32, b: u32) -> bool {
    a != b && a != 0 && b != 0
}

#[inline(always)]
pub fn check_units(cx: &Call, names: [&str; 2], a: u32, b: u32) -> Result {
    if units_clash(a, b) {
        fail!(cx, Type, "{} has unit {:#x}, but {} has unit {:#x}", { names[0] }, { a }, { names[1] }, { b });
    }
    Ok(())
}

#[inline(always)]
pub fn order_for(cx: &Call, ty: Type, order: Option<FloatOrder>) -> Result<FloatOrder> {
    match FloatOrder::of(ty, order) {
        Some(order) => Ok(order),
        None => fail!(cx, Argument, "flags: {} needs a float order: BSV_FLOAT_TOTAL, _SQL or _IEEE", { ty }),
    }
}

#[inline(always)]
pub fn check(cx: &Call, names: [&str; 2], a: DataType, b: DataType, order: Option<FloatOrder>) -> Result<FloatOrder> {
    let ty = common_type(cx, names, a.ty, b.ty)?;
    check_units(cx, names, a.unit, b.unit)?;
    order_for(cx, ty, order)
}

pub fn compare(cx: &Call, lhs: &Column, op: Comparison, rhs: &Column, order: Option<FloatOrder>, job: &Job) -> Result {
    let order = check(cx, [lhs.name, rhs.name], lhs.data_type(), rhs.data_type(), order)?;
    if !op.is_strict() {
        return not_distinct(cx, lhs, rhs, order, &job.negated(op == Comparison::Distinct));
    }
    if lhs.is_all_null() || rhs.is_all_null() {
        return fill(cx, job, &[if lhs.is_all_null() { lhs } else { rhs }], false);
    }
    if lhs.ty == Type::Bool {
        return logic::compare(cx, lhs, op, rhs, job);
    }
    let (column, op, constant) = match (lhs.constant(), rhs.constant()) {
        (_, Some(constant)) => (lhs, op, constant),
        (Some(constant), _) => (rhs, op.swapped(), constant),
        _ => return columns(cx, lhs, op, rhs, order, job),
    };
    if column.ty != Type::Bytes
        && let Some(threshold) = Threshold::new(column.ty, op, order, constant)
    {
        return unary::evaluate(cx, column, job, |column, job| numbers::evaluate(cx, job, &[column], &threshold));
    }
    let job = &job.negated(op == Comparison::Ne);
    if column.ty == Type::Bytes {
        return unary::evaluate(cx, column, job, |column, job| strings::with_constant(cx, column, op, constant, job));
    }
    Interval::new(column.ty, order, op.bounds(constant))
        .expect("one constant makes one range")
        .evaluate(cx, column, job)
}

#[inline(always)]
fn columns(cx: &Call, lhs: &Column, op: Comparison, rhs: &Column, order: FloatOrder, job: &Job) -> Result {
    if lhs.ty != Type::Bytes {
        return numbers::evaluate(cx, job, &[lhs, rhs], &Pair::new(lhs.ty, op, order));
    }
    let (relation, swaps, negate) = op.reduced(order);
    strings::columns(cx, if swaps { [rhs, lhs] } else { [lhs, rhs] }, relation, &job.negated(negate))
}

/// Equal, or both null.
#[inline(never)]
fn not_distinct(cx: &Call, lhs: &Column, rhs: &Column, order: FloatOrder, job: &Job) -> Result {
    if !lhs.is_nullable() && !rhs.is_nullable() {
        return compare(cx, lhs, Comparison::Eq, rhs, Some(order), job);
    }
    let mut scratch = Scratch::<BLOCK_WORDS>::new();
    drive(cx, job, &[], &mut |block| {
        let (left, right, valid) = (block.slice(lhs), block.slice(rhs), scratch.filled(block.live.len(), 0));
        block.hits.copy_from_slice(block.live);
        for column in [lhs, rhs] {
            valid.copy_from_slice(block.live);
            column.keep_valid(cx, block.first, block.rows, valid)?;
            block.hits.iter_mut().zip(&*valid).for_each(|(both_null, valid)| *both_null &= !valid);
        }
        let equal = valid;
        nested(block.rows, Some(block.live), [Some(equal), None], |job| {
            compare(cx, &left, Comparison::Eq, &right, Some(order), job)
        })
        .map_err(|failed| cx.shift(failed, block.first))?;
        block.hits.iter_mut().zip(equal).for_each(|(hit, equal)| *hit |= *equal);
        Ok(())
    })
}
