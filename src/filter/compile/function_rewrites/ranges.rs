//! `YEAR` and the casts never descend, so the values that they take into a range are a range too.
//!
//! A binary search finds the results that pass the test, and each function in turn then gives the arguments that lead
//! to those. Some values may overflow on the way, as far-off milliseconds do in a date of 32 bits. The test as written
//! stays for those rows, so that they still fail: `x BETWEEN a AND b OR x NOT BETWEEN c AND d AND f(x) = literal`.

use super::function_test::FunctionTest;
use crate::call::{Call, Result};
use crate::column::{DataType, Type};
use crate::filter::compile::columns::declared_unit;
use crate::filter::compile::node::{NodeId, Shape, present};
use crate::filter::compile::tree::Tree;
use crate::kernels::compare::{Comparison, FloatOrder, Strictness};
use crate::kernels::functions::{self, Integers, Monotone};
use crate::kernels::logic::Connective;
use crate::kernels::mixed::{self, Integer, Value};
use crate::predicate::Predicate;
use std::cmp::Ordering;

/// Each range is a pass over the column, and this many cost about as much as `YEAR` in the race's `clauses` cohort.
const MOST_RANGES: usize = 8;
/// Enough for `CAST(YEAR(CAST(time AS DATE)) AS I64)`, and one more.
const MOST_FUNCTIONS: usize = 4;

/// Tests of the column whose OR is the test, before its negation and any null in its set. `None` if there are none.
pub fn terms(cx: &Call, tree: &mut Tree, test: &FunctionTest) -> Result<Option<Vec<NodeId>>> {
    let Some(chain) = Chain::of(tree, test.operands[0]) else { return Ok(None) };
    let literal = |index: usize| Some((tree.data_type(test.operands[index]), tree.value(test.operands[index])?));
    let mut passing = Vec::new();
    match &test.predicate {
        Predicate::Compare(op, order) => {
            cx.push(&mut passing, literal(1).and_then(|literal| chain.passing(*op, literal, *order)))?;
        }
        Predicate::Between(strictness, order) => {
            let [above, below] = strictness.comparisons();
            let from = literal(1).and_then(|low| chain.passing(above, low, *order));
            let up_to = literal(2).and_then(|high| chain.passing(below, high, *order));
            cx.push(&mut passing, from.zip(up_to).map(|(from, up_to)| from.intersect(up_to)))?;
        }
        Predicate::In(set) => {
            let Some(members) = set.sorted_members().filter(|members| members.len() <= MOST_RANGES) else {
                return Ok(None);
            };
            let equal_to = |member| chain.passing(Comparison::Eq, (set.data_type, member), Some(set.order()));
            passing = cx.collect(members.map(equal_to))?;
        }
        _ => return Ok(None),
    }
    if passing.contains(&None) {
        return Ok(None);
    }

    let mut terms = Vec::new();
    for results in passing.into_iter().flatten() {
        let term = chain.test_column(cx, tree, chain.preimage(results))?;
        cx.push(&mut terms, term)?;
    }
    let safe = chain.preimage(chain.results);
    if safe != chain.values {
        let is_safe = chain.test_column(cx, tree, safe)?;
        let overflows = tree.not(cx, is_safe)?;
        let as_written = tree.test(cx, test.predicate.clone(), present(&test.operands), false)?;
        cx.push(&mut terms, tree.group(cx, Connective::And, &[overflows, as_written])?)?;
    }
    Ok(Some(terms))
}

/// Functions that never descend, each of the next, down to a column of integers whose unit is known.
struct Chain {
    /// The scale of the integers, if they are last cast to F64.
    float_scale: Option<i16>,
    /// Of the outermost integers, and all that it holds.
    result_type: DataType,
    results: Integers,
    /// From the outermost.
    functions: [Option<Monotone>; MOST_FUNCTIONS],
    column: NodeId,
    /// All that the column's type holds.
    values: Integers,
}

impl Chain {
    fn of(tree: &Tree, mut node: NodeId) -> Option<Self> {
        let mut float_scale = None;
        if let Shape::Apply(function, [argument, _]) = tree.node(node).shape
            && let Some(scale) = functions::float_scale(function, tree.data_type(argument))
        {
            float_scale = Some(scale);
            node = argument;
        }
        let result_type = tree.data_type(node);
        let mut functions = [None; MOST_FUNCTIONS];
        for slot in &mut functions {
            let Shape::Apply(function, [argument, _]) = tree.node(node).shape else { break };
            *slot = Some(Monotone::of(function, tree.data_type(argument))?);
            node = argument;
        }
        let Shape::Column(_) = tree.node(node).shape else { return None };
        declared_unit(tree.data_type(node))?;
        let results = Integers::of(result_type.ty)?;
        let values = Integers::of(tree.data_type(node).ty)?;
        Some(Self { float_scale, result_type, results, functions, column: node, values })
    }

    /// The results for which `result op literal` is TRUE. `None` if the literal has no place in the order.
    fn passing(&self, op: Comparison, literal: Value, order: Option<FloatOrder>) -> Option<Integers> {
        let order = order.unwrap_or(FloatOrder::Total);
        self.compare(0, literal, order)?;
        let from_first = |holds: fn(Ordering) -> bool| {
            self.results.ending_where(|result| self.compare(result, literal, order).is_some_and(holds))
        };
        Some(match op {
            Comparison::Ge => from_first(Ordering::is_ge),
            Comparison::Gt => from_first(Ordering::is_gt),
            Comparison::Lt => self.results.before(from_first(Ordering::is_ge)),
            Comparison::Le => self.results.before(from_first(Ordering::is_gt)),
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

    /// The column's values that lead to these results with no overflow.
    fn preimage(&self, results: Integers) -> Integers {
        self.functions.iter().flatten().fold(results, |results, function| function.preimage(results))
    }

    /// Adds the simplest test of whether the column is among `wanted`.
    fn test_column(&self, cx: &Call, tree: &mut Tree, wanted: Integers) -> Result<NodeId> {
        let Integers { low, high } = wanted;
        let compare = |op| Predicate::Compare(op, None);
        let (predicate, bounds): (_, &[i128]) = if wanted.is_empty() {
            (compare(Comparison::Lt), &[self.values.low])
        } else if low == high {
            (compare(Comparison::Eq), &[low])
        } else if high == self.values.high {
            (compare(Comparison::Ge), &[low])
        } else if low == self.values.low {
            (compare(Comparison::Le), &[high])
        } else {
            (Predicate::Between(Strictness { low: false, high: false }, None), &[low, high])
        };
        let data_type = tree.data_type(self.column);
        let mut operands = [self.column, 0, 0];
        for (operand, &bound) in operands[1..].iter_mut().zip(bounds) {
            *operand = tree.literal(cx, data_type, Some(&Integer::from(bound).wrapped(data_type.ty)))?;
        }
        tree.test(cx, predicate, present(&operands), false)
    }
}
