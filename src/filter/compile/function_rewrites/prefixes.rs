//! `SUBSTRING(s, 1, count) = text`. A text of `count` characters is a prefix of `s`, a shorter one is all of `s`, and a
//! longer one equals nothing.

use super::function_test::FunctionTest;
use crate::call::{Call, Result, Shared};
use crate::column::{DataType, Type};
use crate::filter::compile::node::{NodeId, Shape};
use crate::filter::compile::tree::Tree;
use crate::kernels::compare::Comparison;
use crate::kernels::functions::{Function, TextUnit};
use crate::kernels::pattern::{Pattern, PatternKind, PatternOptions};
use crate::kernels::text::Case;
use crate::predicate::{Held, Predicate};
use std::cmp::Ordering;

/// A literal or a set that many tests share is compiled for each, so these two bound the work for one node.
const MOST_TEXTS: usize = 32;
const LONGEST_TEXT: usize = 256;

const PREFIX: PatternOptions = PatternOptions {
    kind: PatternKind::Prefix,
    case: Case::Sensitive,
    escape: None,
    strict_escape: false,
    binary: true,
};

/// Tests of the column whose OR is the test, before its negation and any null in its set. `None` if there are none.
pub fn terms(cx: &Call, tree: &mut Tree, test: &FunctionTest) -> Result<Option<Vec<NodeId>>> {
    let Shape::Apply(Function::Substring { start: 1, count: Some(count), unit }, [column, _]) =
        tree.node(test.operands[0]).shape
    else {
        return Ok(None);
    };
    let texts = match &test.predicate {
        _ if tree.is_computed(column) => return Ok(None),
        Predicate::Compare(Comparison::Eq, _) => cx.collect(tree.value(test.operands[1]))?,
        Predicate::In(set) => match set.sorted_members() {
            Some(members) if members.len() <= MOST_TEXTS => cx.collect(members)?,
            _ => return Ok(None),
        },
        _ => return Ok(None),
    };
    // The texts are copied, since the tree that holds one is about to grow.
    let mut candidates = Vec::new();
    for text in texts {
        let Some(length) = length(text, unit) else { return Ok(None) };
        cx.push(&mut candidates, (cx.copied(text)?, length.cmp(&count)))?;
    }

    let mut terms = Vec::new();
    for (text, against_count) in candidates {
        let term = match against_count {
            Ordering::Less => compare(cx, tree, column, Comparison::Eq, &text)?,
            Ordering::Equal => {
                let pattern = Shared::new(cx, Pattern::new(cx, &text, PREFIX)?)?;
                tree.test(cx, Predicate::Match(Held::Shared(pattern)), &[column], false)?
            }
            // This is FALSE for every text, and NULL for a null.
            Ordering::Greater => compare(cx, tree, column, Comparison::Lt, b"")?,
        };
        cx.push(&mut terms, term)?;
    }
    Ok(Some(terms))
}

/// `None` for a text that is too long, and for invalid UTF-8, whose last bytes may be part of a character in a row.
fn length(text: &[u8], unit: TextUnit) -> Option<usize> {
    match unit {
        _ if text.len() > LONGEST_TEXT => None,
        TextUnit::Bytes => Some(text.len()),
        TextUnit::CodePoints => Some(str::from_utf8(text).ok()?.chars().count()),
    }
}

fn compare(cx: &Call, tree: &mut Tree, column: NodeId, op: Comparison, text: &[u8]) -> Result<NodeId> {
    let literal = tree.literal(cx, DataType::raw(Type::Bytes), Some(text))?;
    tree.test(cx, Predicate::Compare(op, None), &[column, literal], false)
}
