//! The tests that may be rewritten.

use crate::filter::compile::node::{NodeId, Shape, present};
use crate::filter::compile::tree::Tree;
use crate::kernels::compare::Comparison;
use crate::kernels::membership::Set;
use crate::predicate::Predicate;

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
}
