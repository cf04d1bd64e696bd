//! A function of text whose [`Inverse`] is a pattern: `SUBSTRING(s, 1, 2) = '13'` is `s STARTS WITH '13'`.

use super::function_test::FunctionTest;
use crate::call::{Call, Result, Shared};
use crate::column::{DataType, Type};
use crate::filter::compile::node::{NodeId, Shape, present};
use crate::filter::compile::tree::Tree;
use crate::kernels::compare::Comparison;
use crate::kernels::functions::{CanFail, Inverse, Results, TextTest};
use crate::kernels::pattern::{Pattern, PatternKind, PatternOptions};
use crate::predicate::{Held, Predicate};

/// A literal or a set that many tests share is compiled for each, so these two bound the work for one node.
const MOST_TEXTS: usize = 32;
const LONGEST_TEXT: usize = 256;

/// Tests of the column whose OR is the test, before its negation and any null in its set. `None` if there are none.
pub fn terms(cx: &Call, tree: &mut Tree, test: &FunctionTest) -> Result<Option<Vec<NodeId>>> {
    let Shape::Apply(function, arguments) = tree.node(test.operands[0]).shape else { return Ok(None) };
    // A pattern would lose the function's errors.
    let (Inverse::Pattern(invert), CanFail::Never) = (function.definition.inverse, function.definition.can_fail) else {
        return Ok(None);
    };
    let (column, others) = (arguments[0], present(&arguments[1..]));
    let literals = cx.collect(others.iter().filter_map(|&id| Some((tree.data_type(id), tree.value(id)?))))?;
    if tree.is_computed(column) || literals.len() != others.len() {
        return Ok(None);
    }
    let Some(passing) = passing(cx, tree, test)? else { return Ok(None) };

    // The texts are copied, since the tree that holds them is about to grow.
    let mut tests = Vec::new();
    for results in passing {
        let inverted = invert(&function, &literals, results).filter(|test| test.text.len() <= LONGEST_TEXT);
        let Some(TextTest { kind, text, negate }) = inverted else { return Ok(None) };
        cx.push(&mut tests, (kind, cx.copied(text)?, negate))?;
    }
    let mut terms = Vec::new();
    for (kind, text, negate) in tests {
        let term = if kind == PatternKind::Exact {
            // Equalities can become a set.
            let literal = tree.literal(cx, DataType::raw(Type::Bytes), Some(&text))?;
            tree.test(cx, Predicate::Compare(Comparison::Eq, None), &[column, literal], negate)?
        } else {
            let pattern = Shared::new(cx, Pattern::new(cx, &text, PatternOptions::of_bytes(kind))?)?;
            tree.test(cx, Predicate::Match(Held::Shared(pattern)), &[column], negate)?
        };
        cx.push(&mut terms, term)?;
    }
    Ok(Some(terms))
}

fn passing<'t>(cx: &Call, tree: &'t Tree, test: &'t FunctionTest) -> Result<Option<Vec<Results<'t>>>> {
    let result_type = tree.data_type(test.operands[0]);
    if result_type.ty != Type::Bytes {
        let ranges = test.passing_integers(cx, tree, result_type, None)?;
        return ranges.map(|ranges| cx.collect(ranges.into_iter().map(Results::Integers))).transpose();
    }
    match &test.predicate {
        Predicate::Compare(Comparison::Eq, _) => Some(cx.collect(tree.value(test.operands[1]).map(Results::Text))),
        Predicate::In(set) => {
            let members = set.sorted_members().filter(|members| members.len() <= MOST_TEXTS);
            members.map(|members| cx.collect(members.map(Results::Text)))
        }
        _ => None,
    }
    .transpose()
}
