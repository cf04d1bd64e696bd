//! A function of a column, tested against literals, is often a test of the column itself. That is quicker, and
//! statistics can prune it.
//!
//! A function's definition says whether it can be run backwards. `ranges` turns `YEAR(d) = 1994` and casts into ranges,
//! and `patterns` turns `SUBSTRING(s, 1, 2) = '13'` into a
//! pattern. Each gives the answers, nulls and errors of the test that it replaces. A list becomes an OR, which the
//! later `rewrites` join into one set or one list of patterns where they can.

mod function_test;
mod patterns;
mod ranges;

use super::node::NodeId;
use super::rewrites::unless_refused;
use super::tree::Tree;
use crate::call::{Call, Result};
use crate::column::{DataType, Type};
use crate::kernels::logic::Connective;
use function_test::FunctionTest;

/// `nodes` are those that the filter uses, ascending. Once the tree is full, the rest stay as they were written.
pub fn apply(cx: &Call, tree: &mut Tree, nodes: &[NodeId]) -> Result {
    for &id in nodes {
        if unless_refused(cx, rewrite(cx, tree, id))?.is_none() {
            break;
        }
    }
    Ok(())
}

fn rewrite(cx: &Call, tree: &mut Tree, id: NodeId) -> Result {
    let Some(test) = FunctionTest::of(tree, id) else { return Ok(()) };
    let terms = match patterns::terms(cx, tree, &test)? {
        None => ranges::terms(cx, tree, &test)?,
        terms => terms,
    };
    let Some(mut terms) = terms else { return Ok(()) };
    if test.set().is_some_and(|set| set.has_null()) {
        let null = tree.literal(cx, DataType::raw(Type::Bool), None)?;
        cx.push(&mut terms, null)?;
    }
    let any = tree.group(cx, Connective::Or, &terms)?;
    let replacement = if test.negate { tree.not(cx, any)? } else { any };
    tree.replace(id, replacement);
    Ok(())
}
