//! A comparison of numbers with every choice made, so that running it is one loop.
//!
//! A direct call makes one and runs it once. A filter keeps it, since a block is too short to repeat the choices.

use super::comparable::{are_alike, factors};
use super::value::{Number, Placement, Value, place};
use crate::call::{Call, Result};
use crate::column::{Column, DataType, Factor, Type};
use crate::driver::numbers::{self, NumberTest, Operands};
use crate::driver::{Job, fill, unary};
use crate::kernels::compare::{Comparison, FloatOrder, Interval, Pair, Strictness, Threshold};
use crate::simd::Backend;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

/// Each constructor gives `None` unless the operands are numbers that can be compared by a strict operator, with units
/// that don't wait for a batch.
#[derive(Clone, Copy)]
pub enum NumberComparison {
    Threshold(Threshold),
    Pair(Pair),
    Interval(Interval),
}

impl NumberComparison {
    /// `column op constant`
    #[inline(always)]
    pub fn with_constant(column: DataType, op: Comparison, constant: Value, order: Option<FloatOrder>) -> Option<Self> {
        let order = Self::settle(column, op, order)?;
        if are_alike(column, constant.0) {
            return Self::with_own_type(column.ty, op, constant.1, order);
        }
        Self::with_placed(column.ty, op, place(constant, column, order)?, order)
    }

    /// `lhs op rhs`. It is `None` too if one side must be converted.
    #[inline(always)]
    pub fn of_columns(lhs: DataType, op: Comparison, rhs: DataType, order: Option<FloatOrder>) -> Option<Self> {
        let order = Self::settle(lhs, op, order)?;
        let is_open = lhs.unit == DataType::UNIT_FROM_BATCH && rhs.unit == DataType::UNIT_FROM_BATCH;
        (are_alike(lhs, rhs) && !is_open).then(|| Self::Pair(Pair::new(lhs.ty, op, order)))
    }

    /// `column BETWEEN low AND high`. It is `None` too where [`Interval::new`] is.
    #[inline(always)]
    pub fn between(
        column: DataType,
        [low, high]: [Value; 2],
        strictness: Strictness,
        order: Option<FloatOrder>,
    ) -> Option<Self> {
        let order = Self::settle(column, Comparison::Eq, order)?;
        if are_alike(column, low.0) && are_alike(column, high.0) {
            return Interval::new(column.ty, order, strictness.bounds(low.1, high.1)).map(Self::Interval);
        }
        Self::between_placed(column.ty, [place(low, column, order)?, place(high, column, order)?], strictness, order)
    }

    #[inline(never)]
    fn between_placed(ty: Type, placements: [Placement; 2], strictness: Strictness, order: FloatOrder) -> Option<Self> {
        let bound = |number, is_strict| if is_strict { Excluded(number) } else { Included(number) };
        let nothing = Some(Self::Interval(Interval::Always(false)));
        let low = match placements[0] {
            Placement::Exactly(number) => bound(number, strictness.low),
            Placement::Between(below) => Excluded(below),
            Placement::BelowAll => Unbounded,
            Placement::AboveAll => return nothing,
        };
        let high = match placements[1] {
            Placement::Exactly(number) => bound(number, strictness.high),
            Placement::Between(below) => Included(below),
            Placement::BelowAll => return nothing,
            Placement::AboveAll => Unbounded,
        };
        let bytes = [&low, &high].map(|bound: &Bound<Number>| bound.as_ref().map(|number| &**number));
        Interval::new(ty, order, bytes).map(Self::Interval)
    }

    #[inline(always)]
    fn settle(column: DataType, op: Comparison, order: Option<FloatOrder>) -> Option<FloatOrder> {
        FloatOrder::of(column.ty, order).filter(|_| column.ty.width() != 0 && op.is_strict())
    }

    #[inline(always)]
    fn with_own_type(ty: Type, op: Comparison, constant: &[u8], order: FloatOrder) -> Option<Self> {
        if let Some(threshold) = Threshold::new(ty, op, order, constant) {
            return Some(Self::Threshold(threshold));
        }
        let interval = Interval::new(ty, order, op.bounds(constant))?;
        Some(Self::Interval(if op == Comparison::Ne { interval.complement() } else { interval }))
    }

    #[inline(never)]
    fn with_placed(ty: Type, op: Comparison, placement: Placement, order: FloatOrder) -> Option<Self> {
        use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
        let always = |answer| Some(Self::Interval(Interval::Always(answer)));
        let (op, constant) = match (placement, op) {
            (Placement::Exactly(constant), _) => (op, constant),
            (_, Eq | Ne) => return always(op == Ne),
            (Placement::Between(below), Lt | Le) => (Le, below),
            (Placement::Between(below), _) => (Gt, below),
            (Placement::BelowAll, _) => return always(matches!(op, Gt | Ge)),
            (Placement::AboveAll, _) => return always(matches!(op, Lt | Le)),
        };
        Self::with_own_type(ty, op, &constant, order)
    }

    /// Whether two columns can be compared with neither being converted.
    pub(super) fn needs_no_conversion(lhs: DataType, rhs: DataType) -> bool {
        are_alike(lhs, rhs) || lhs.ty == rhs.ty && factors(lhs, rhs) == Some([Factor::ONE; 2])
    }

    /// Runs one that was made for a single column.
    pub fn test_column(&self, cx: &Call, column: &Column, job: &Job) -> Result {
        match self {
            Self::Interval(Interval::Always(answer)) => fill(cx, job, &[column], *answer),
            _ => unary::evaluate(cx, column, job, |column, job| numbers::evaluate(cx, job, &[column], self)),
        }
    }
}

impl NumberTest for NumberComparison {
    #[inline(always)]
    fn test(&self, backend: Backend, operands: Operands, flip: u64, hits: &mut [u64]) {
        match self {
            Self::Threshold(test) => test.test(backend, operands, flip, hits),
            Self::Pair(test) => test.test(backend, operands, flip, hits),
            Self::Interval(test) => test.test(backend, operands, flip, hits),
        }
    }
}
