//! The loops that compare values of one type. [`mixed`](super::mixed) checks the operands and chooses among them.

mod interval;
mod operator;
mod pair;
mod range;
mod strings;
mod threshold;
mod wide;

pub use interval::Interval;
use operator::Relation;
pub use operator::{Comparison, FloatOrder, Strictness, order_for};
pub use pair::Pair;
pub use range::Range;
pub use threshold::Threshold;

use crate::call::{Call, Result};
use crate::column::Column;
use crate::driver::{Job, unary};

/// A strict comparison of strings with a constant.
pub fn strings_with_constant(cx: &Call, column: &Column, op: Comparison, constant: &[u8], job: &Job) -> Result {
    let job = &job.negated(op == Comparison::Ne);
    unary::evaluate(cx, column, job, |column, job| strings::with_constant(cx, column, op, constant, job))
}

/// A strict comparison of two columns of strings.
pub fn string_columns(cx: &Call, lhs: &Column, op: Comparison, rhs: &Column, job: &Job) -> Result {
    let (relation, swaps, negate) = op.reduced(FloatOrder::Total);
    strings::columns(cx, if swaps { [rhs, lhs] } else { [lhs, rhs] }, relation, &job.negated(negate))
}
