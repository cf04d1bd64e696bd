//! In an AND, the ranges that an operand must lie in become their intersection, and those that it must lie outside
//! are joined where they meet.

use super::merging::{self, AgainstLiteral, LiteralKey, as_test};
use crate::call::{Call, Result};
use crate::column::Type;
use crate::filter::compile::draft::{Term, Test};
use crate::filter::compile::node::NodeId;
use crate::filter::compile::tree::Tree;
use crate::kernels::compare::{Comparison, FloatOrder, Strictness};
use crate::kernels::mixed;
use crate::predicate::Predicate;
use std::cmp::Ordering;

#[derive(Clone, Copy)]
struct Bound {
    literal: NodeId,
    is_exclusive: bool,
}

/// What a term of an AND, or the negation of a term of an OR, says of an operand.
#[derive(Clone, Copy)]
struct Range {
    node: NodeId,
    written: u32,
    operand: NodeId,
    order: FloatOrder,
    /// At least one is there, and both are if the operand must lie outside.
    low: Option<Bound>,
    high: Option<Bound>,
    is_outside: bool,
}

pub fn merge(cx: &Call, tree: &Tree, terms: Vec<Term>, is_or: bool) -> Result<Vec<Term>> {
    let key = |term: &Term| {
        let range = Range::of(tree, term, is_or)?;
        let literals = tree.data_type(range.low.or(range.high)?.literal);
        Some((LiteralKey::of(tree, range.operand, literals, range.order), range.is_outside))
    };
    merging::by_key(cx, terms, key, |alike| {
        let mut ranges = cx.collect(alike.iter().filter_map(|term| Range::of(tree, term, is_or)))?;
        let ends = Ends { tree, order: ranges[0].order };
        if ranges[0].is_outside {
            ranges.sort_unstable_by(|a, b| ends.compare_lows(a.low, b.low));
            ranges.dedup_by(|next, kept| ends.join(kept, next));
        } else {
            ranges.dedup_by(|next, kept| ends.intersect(kept, next));
        }
        cx.collect(ranges.iter().map(|range| range.term(tree, is_or)))
    })
}

impl Range {
    fn of(tree: &Tree, term: &Term, is_or: bool) -> Option<Self> {
        let test = as_test(term)?;
        let is_negated = test.negate != is_or;
        let range = |operand, order, low, high, is_outside| Self {
            node: test.node,
            written: term.written,
            operand,
            order,
            low,
            high,
            is_outside,
        };
        if let Predicate::Between(strictness, order) = test.predicate {
            let [operand, low, high] = test.operands;
            let order = FloatOrder::of(tree.data_type(low).ty, order)?;
            let is_alike = tree.data_type(low) == tree.data_type(high);
            let low = bound(tree, low, strictness.low, order)?;
            let high = bound(tree, high, strictness.high, order)?;
            return is_alike.then(|| range(operand, order, Some(low), Some(high), is_negated));
        }
        let AgainstLiteral { operand, op, literal, order } = AgainstLiteral::of(tree, test)?;
        // With a NaN, `NOT x < 1` is not `x >= 1`.
        if is_negated && order == FloatOrder::Ieee {
            return None;
        }
        let is_high = match op {
            Comparison::Lt | Comparison::Le => !is_negated,
            Comparison::Gt | Comparison::Ge => is_negated,
            _ => return None,
        };
        let is_exclusive = matches!(op, Comparison::Lt | Comparison::Gt) != is_negated;
        let bound = bound(tree, literal, is_exclusive, order)?;
        Some(range(operand, order, (!is_high).then_some(bound), is_high.then_some(bound), false))
    }

    fn term(&self, tree: &Tree, is_or: bool) -> Term {
        let is_exclusive = |bound: Option<Bound>| bound.is_some_and(|bound| bound.is_exclusive);
        let strictness = Strictness { low: is_exclusive(self.low), high: is_exclusive(self.high) };
        let [above, below] = strictness.comparisons();
        let order = Some(self.order);
        let (predicate, operands) = match (self.low, self.high) {
            (Some(low), Some(high)) => {
                (Predicate::Between(strictness, order), [self.operand, low.literal, high.literal])
            }
            (Some(low), None) => (Predicate::Compare(above, order), [self.operand, low.literal, 0]),
            (None, Some(high)) => (Predicate::Compare(below, order), [self.operand, high.literal, 0]),
            (None, None) => unreachable!("a range has a bound"),
        };
        Term::of_test(tree, Test::new(self.node, predicate, operands, self.is_outside != is_or), self.written)
    }
}

/// `None` unless it is a literal with a place in the order.
fn bound(tree: &Tree, literal: NodeId, is_exclusive: bool, order: FloatOrder) -> Option<Bound> {
    Ends { tree, order }.compare(literal, literal)?;
    (tree.data_type(literal).ty != Type::Bool).then_some(Bound { literal, is_exclusive })
}

/// Compares the ends of ranges.
struct Ends<'t> {
    tree: &'t Tree,
    order: FloatOrder,
}

impl Ends<'_> {
    fn compare(&self, a: NodeId, b: NodeId) -> Option<Ordering> {
        let typed = |id| Some((self.tree.data_type(id), self.tree.value(id)?));
        mixed::order_values(typed(a)?, typed(b)?, self.order)
    }

    fn compare_literals(&self, a: Bound, b: Bound) -> Ordering {
        self.compare(a.literal, b.literal).expect("bounds have a place in the order")
    }

    /// The lesser lets more in.
    fn compare_lows(&self, a: Option<Bound>, b: Option<Bound>) -> Ordering {
        let (Some(a), Some(b)) = (a, b) else { return a.is_some().cmp(&b.is_some()) };
        self.compare_literals(a, b).then(a.is_exclusive.cmp(&b.is_exclusive))
    }

    /// The greater lets more in.
    fn compare_highs(&self, a: Option<Bound>, b: Option<Bound>) -> Ordering {
        let (Some(a), Some(b)) = (a, b) else { return b.is_some().cmp(&a.is_some()) };
        self.compare_literals(a, b).then(b.is_exclusive.cmp(&a.is_exclusive))
    }

    /// Narrows `kept` to `next`, which always succeeds.
    fn intersect(&self, kept: &mut Range, next: &Range) -> bool {
        if self.compare_lows(next.low, kept.low).is_gt() {
            kept.low = next.low;
        }
        if self.compare_highs(next.high, kept.high).is_lt() {
            kept.high = next.high;
        }
        true
    }

    /// Widens `kept` to `next`, which starts no lower, unless there is a gap between them.
    fn join(&self, kept: &mut Range, next: &Range) -> bool {
        let (Some(end), Some(start)) = (kept.high, next.low) else { return false };
        let has_gap = match self.compare_literals(end, start) {
            Ordering::Less => true,
            Ordering::Equal => end.is_exclusive && start.is_exclusive,
            Ordering::Greater => false,
        };
        if has_gap {
            return false;
        }
        if self.compare_highs(next.high, kept.high).is_gt() {
            kept.high = next.high;
        }
        kept.written = kept.written.min(next.written);
        true
    }
}

#[cfg(test)]
mod tests {
    use crate::filter::tests::{columns, plan_of};

    #[test]
    fn an_and_intersects_ranges_and_an_or_joins_those_that_meet() {
        let [x, ..] = columns();
        assert_eq!(plan_of(&(x.gt(1) & x.ge(3) & x.le(9))), ["column 0 BETWEEN 3 AND 9"]);
        assert_eq!(plan_of(&(x.between(1, 5) | x.between(4, 9))), ["column 0 BETWEEN 1 AND 9"]);
        assert_eq!(plan_of(&(x.lt(3) | x.gt(9))), ["NOT column 0 BETWEEN 3 AND 9"]);
    }
}
