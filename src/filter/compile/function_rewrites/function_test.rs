//! The tests that may be rewritten.

use crate::call::{Call, Result};
use crate::column::{DataType, Type};
use crate::filter::compile::node::{NodeId, Shape, present};
use crate::filter::compile::tree::Tree;
use crate::kernels::compare::{Comparison, FloatOrder};
use crate::kernels::functions::{self, Integers};
use crate::kernels::membership::Set;
use crate::kernels::mixed::{self, Integer, Value};
use crate::predicate::Predicate;
use std::cmp::Ordering;

/// Each range is a pass over the column, and this many cost about as much as `YEAR` in the race's `clauses` cohort.
const MOST_RANGES: usize = 8;

/// A function against literals that aren't null, by a test that is NULL wherever the function is.
pub struct FunctionTest {
    /// A comparison other than `!=`, a `BETWEEN` or an `IN`.
    pub predicate: Predicate<'static>,
    /// The function is first.
    pub operands: [NodeId; 3],
    pub negate: bool,
}

impl FunctionTest {
    pub fn of(tree: &Tree, id: NodeId) -> Option<Self> {
        let Shape::Test { predicate, operands, negate } = &tree.node(id).shape else { return None };
        let mut test = Self { predicate: predicate.clone(), operands: *operands, negate: *negate };
        match &mut test.predicate {
            Predicate::Compare(op, _) if op.is_strict() => {
                if !tree.is_computed(test.operands[0]) {
                    test.operands.swap(0, 1);
                    *op = op.swapped();
                }
                if *op == Comparison::Ne {
                    test.negate = !test.negate;
                    *op = Comparison::Eq;
                }
            }
            Predicate::Between(..) => {}
            Predicate::In(set) if set.sorted_members().is_some_and(|members| members.len() != 0) => {}
            _ => return None,
        }
        let is_function = matches!(tree.node(test.operands[0]).shape, Shape::Apply(..));
        let has_literals = present(&test.operands[1..]).iter().all(|&id| tree.value(id).is_some());
        (is_function && has_literals).then_some(test)
    }

    pub fn set(&self) -> Option<&Set> {
        if let Predicate::In(set) = &self.predicate { Some(set) } else { None }
    }

    /// The ranges of the integers of `result_type` that pass, before any negation. With a `float_scale` they are cast
    /// to F64 before they are tested. `None` if there are too many ranges, or a literal has no place in the order.
    pub fn passing_integers(
        &self,
        cx: &Call,
        tree: &Tree,
        result_type: DataType,
        float_scale: Option<i16>,
    ) -> Result<Option<Vec<Integers>>> {
        let Some(all) = Integers::of(result_type.ty) else { return Ok(None) };
        let search = Search { all, result_type, float_scale };
        let against = |op, index: usize, order| {
            search.passing(op, (tree.data_type(self.operands[index]), tree.value(self.operands[index])?), order)
        };
        let ranges = match &self.predicate {
            Predicate::Compare(op, order) => cx.collect([against(*op, 1, *order)])?,
            Predicate::Between(strictness, order) => {
                let [above, below] = strictness.comparisons();
                let ends = against(above, 1, *order).zip(against(below, 2, *order));
                cx.collect([ends.map(|(from, up_to)| from.intersect(up_to))])?
            }
            Predicate::In(set) => {
                let Some(members) = set.sorted_members().filter(|members| members.len() <= MOST_RANGES) else {
                    return Ok(None);
                };
                let equal_to = |member| search.passing(Comparison::Eq, (set.data_type, member), Some(set.order()));
                cx.collect(members.map(equal_to))?
            }
            _ => return Ok(None),
        };
        (!ranges.contains(&None)).then(|| cx.collect(ranges.iter().flatten().copied())).transpose()
    }
}

/// A binary search among all the results of a function.
struct Search {
    all: Integers,
    result_type: DataType,
    float_scale: Option<i16>,
}

impl Search {
    /// The results for which `result op literal` is TRUE. `None` if the literal has no place in the order.
    fn passing(&self, op: Comparison, literal: Value, order: Option<FloatOrder>) -> Option<Integers> {
        let order = order.unwrap_or(FloatOrder::Total);
        self.compare(0, literal, order)?;
        let from_first = |holds: fn(Ordering) -> bool| {
            self.all.ending_where(|result| self.compare(result, literal, order).is_some_and(holds))
        };
        Some(match op {
            Comparison::Ge => from_first(Ordering::is_ge),
            Comparison::Gt => from_first(Ordering::is_gt),
            Comparison::Lt => self.all.before(from_first(Ordering::is_ge)),
            Comparison::Le => self.all.before(from_first(Ordering::is_gt)),
            _ => from_first(Ordering::is_ge).before(from_first(Ordering::is_gt)),
        })
    }

    fn compare(&self, result: i128, literal: Value, order: FloatOrder) -> Option<Ordering> {
        let result = Integer::from(result);
        match self.float_scale {
            None => mixed::order_values((self.result_type, &result.wrapped(self.result_type.ty)), literal, order),
            Some(scale) => {
                let float = functions::nearest_float(result, scale).to_ne_bytes();
                mixed::order_values((DataType::raw(Type::F64), &float), literal, order)
            }
        }
    }
}
