//! Finding the terms of a group that can become one.

use crate::call::{Call, Result};
use crate::column::DataType;
use crate::filter::compile::draft::{Kind, Term, Test};
use crate::filter::compile::node::{NodeId, Shape};
use crate::filter::compile::tree::Tree;
use crate::kernels::compare::{Comparison, FloatOrder};
use crate::predicate::Predicate;

/// Gives `merge` each run of two or more terms with the same key, in the order written, for the terms to put in its
/// place. The result is in no order.
pub fn by_key<K: Ord + Copy>(
    cx: &Call,
    terms: Vec<Term>,
    key: impl Fn(&Term) -> Option<K>,
    mut merge: impl FnMut(Vec<Term>) -> Result<Vec<Term>>,
) -> Result<Vec<Term>> {
    let mut keys =
        cx.collect(terms.iter().enumerate().filter_map(|(at, term)| Some((key(term)?, term.written, at))))?;
    keys.sort_unstable();
    if keys.windows(2).all(|pair| pair[0].0 != pair[1].0) {
        return Ok(terms);
    }
    let mut others = cx.collect(terms.into_iter().map(Some))?;
    let mut merged = Vec::new();
    for run in keys.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
        let alike = cx.collect(run.iter().filter_map(|&(.., at)| others[at].take()))?;
        for term in merge(alike)? {
            cx.push(&mut merged, term)?;
        }
    }
    cx.collect(merged.into_iter().chain(others.into_iter().flatten()))
}

pub fn as_test(term: &Term) -> Option<&Test> {
    if let Kind::Test(test) = &term.kind { Some(test) } else { None }
}

/// Equal for two nodes only if they have the same value in every row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OperandKey {
    Column(usize, TypeKey),
    Node(NodeId),
}

impl OperandKey {
    pub fn of(tree: &Tree, id: NodeId) -> Self {
        match tree.node(id).shape {
            Shape::Column(index) => Self::Column(index, TypeKey::of(tree.data_type(id))),
            _ => Self::Node(id),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TypeKey(u8, u32);

impl TypeKey {
    pub fn of(data_type: DataType) -> Self {
        Self(data_type.ty as u8, data_type.unit)
    }
}

/// What tests of an operand against literals must share to be merged.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct LiteralKey(OperandKey, TypeKey, FloatOrder);

impl LiteralKey {
    pub fn of(tree: &Tree, operand: NodeId, literals: DataType, order: FloatOrder) -> Self {
        Self(OperandKey::of(tree, operand), TypeKey::of(literals), order)
    }
}

/// `operand op literal`, whichever way round it was written. The literal isn't null.
pub struct AgainstLiteral {
    pub operand: NodeId,
    pub op: Comparison,
    pub literal: NodeId,
    pub order: FloatOrder,
}

impl AgainstLiteral {
    pub fn of(tree: &Tree, test: &Test) -> Option<Self> {
        let Predicate::Compare(op, order) = test.predicate else { return None };
        let [lhs, rhs, _] = test.operands;
        let (operand, op, literal) = if tree.value(rhs).is_some() { (lhs, op, rhs) } else { (rhs, op.swapped(), lhs) };
        tree.value(literal)?;
        Some(Self { operand, op, literal, order: FloatOrder::of(tree.data_type(literal).ty, order)? })
    }
}
