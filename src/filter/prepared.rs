//! A leaf on numbers with its choices made when the filter is compiled, since a block is too short to repeat them.

use super::terms::Predicate;
use super::tree::{Check, NodeId, Shape, Tree};
use crate::driver::numbers::NumberTest;
use crate::kernels::compare::{FloatOrder, Interval, Pair, Threshold};

enum Test {
    Threshold(Threshold),
    Pair(Pair),
    Interval(Interval),
}

pub struct Prepared {
    test: Test,
    /// The one or two columns that it reads, as `slot` numbered them.
    pub slots: (usize, Option<usize>),
    pub width: usize,
}

impl Prepared {
    /// `None` unless it compares a column of numbers with literals or with another column.
    pub fn new(tree: &Tree, predicate: &Predicate, slot: impl Fn(usize) -> usize) -> Option<Self> {
        let column =
            |node: NodeId| if let Shape::Column(index) = tree.node(node).shape { Some(slot(index)) } else { None };
        let literal = |node: NodeId| tree.constant(node, 1)?.constant();
        let [a, b, c] = predicate.operands;
        let (ty, width) = (tree.ty(a), tree.ty(a).width());
        let (test, slots) = match predicate.check {
            _ if width == 0 => return None,
            Check::Compare(op, order) if op.is_strict() && tree.ty(b) == ty => {
                let order = FloatOrder::of(ty, order)?;
                let threshold = |op, node| Threshold::new(ty, op, order, literal(node)?).map(Test::Threshold);
                match (column(a), column(b)) {
                    (Some(left), Some(right)) => (Test::Pair(Pair::new(ty, op, order)), (left, Some(right))),
                    (Some(left), None) => (threshold(op, b)?, (left, None)),
                    (None, right) => (threshold(op.swapped(), a)?, (right?, None)),
                }
            }
            Check::Between(strictness, order) => {
                let interval =
                    Interval::new(ty, FloatOrder::of(ty, order)?, strictness.bounds(literal(b)?, literal(c)?))?;
                (Test::Interval(interval), (column(a)?, None))
            }
            _ => return None,
        };
        Some(Self { test, slots, width })
    }

    pub fn test(&self) -> &dyn NumberTest {
        match &self.test {
            Test::Threshold(test) => test,
            Test::Pair(test) => test,
            Test::Interval(test) => test,
        }
    }
}
