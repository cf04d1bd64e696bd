//! `YEAR` and the casts never descend, so the values that they take into a range are a range too.
//!
//! A binary search finds the results that pass the test, and each function in turn then gives the arguments that lead
//! to those. Some values may overflow on the way, as far-off milliseconds do in a date of 32 bits. The test as written
//! stays for those rows, so that they still fail: `x BETWEEN a AND b OR x NOT BETWEEN c AND d AND f(x) = literal`.

use super::function_test::FunctionTest;
use crate::call::{Call, Result};
use crate::column::DataType;
use crate::filter::compile::columns::declared_unit;
use crate::filter::compile::node::{NodeId, Shape, present};
use crate::filter::compile::tree::Tree;
use crate::kernels::compare::{Comparison, Strictness};
use crate::kernels::functions::{Integers, Inverse, Monotone, Steps};
use crate::kernels::logic::Connective;
use crate::kernels::mixed::Integer;
use crate::predicate::Predicate;

/// Enough for `CAST(YEAR(CAST(time AS DATE)) AS I64)`, and one more.
const MOST_FUNCTIONS: usize = 4;

/// Tests of the column whose OR is the test, before its negation and any null in its set. `None` if there are none.
pub fn terms(cx: &Call, tree: &mut Tree, test: &FunctionTest) -> Result<Option<Vec<NodeId>>> {
    let Some(chain) = Chain::of(tree, test.operands[0]) else { return Ok(None) };
    let Some(passing) = test.passing_integers(cx, tree, chain.result_type, chain.float_scale)? else { return Ok(None) };

    let mut terms = Vec::new();
    for results in passing {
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
    functions: [Option<Steps>; MOST_FUNCTIONS],
    column: NodeId,
    /// All that the column's type holds.
    values: Integers,
}

impl Chain {
    fn of(tree: &Tree, mut node: NodeId) -> Option<Self> {
        let monotone = |node| {
            let Shape::Apply(function, [argument, ..]) = tree.node(node).shape else { return None };
            let Inverse::Range(invert) = function.definition.inverse else { return None };
            Some((invert(&function, tree.data_type(argument))?, argument))
        };
        let mut float_scale = None;
        if let Some((Monotone::ToFloat(scale), argument)) = monotone(node) {
            float_scale = Some(scale);
            node = argument;
        }
        let result_type = tree.data_type(node);
        let mut functions = [None; MOST_FUNCTIONS];
        for slot in &mut functions {
            let Some((Monotone::ToIntegers(steps), argument)) = monotone(node) else { break };
            *slot = Some(steps);
            node = argument;
        }
        let Shape::Column(_) = tree.node(node).shape else { return None };
        declared_unit(tree.data_type(node))?;
        let results = Integers::of(result_type.ty)?;
        let values = Integers::of(tree.data_type(node).ty)?;
        Some(Self { float_scale, result_type, results, functions, column: node, values })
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
