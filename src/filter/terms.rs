//! The terms of one AND or OR: flattened, with NOTs pushed down, then fused and ordered.

use super::tree::{Check, NodeId, Shape, Tree};
use crate::call::{Call, Result};
use crate::kernels::compare::{Comparison, FloatOrder, Strictness};

#[derive(Clone)]
pub struct Predicate {
    /// The node to name in a message.
    pub node: NodeId,
    pub check: Check,
    pub operands: [NodeId; 3],
    pub negate: bool,
}

#[derive(Clone)]
pub enum Term {
    Predicate(Predicate),
    /// An OR if `any`, of the terms of a node that is negated or not.
    Group {
        any: bool,
        node: NodeId,
        negate: bool,
    },
}

impl Term {
    /// Looks through NOTs and groups of one.
    pub fn of(tree: &Tree, mut node: NodeId, mut negate: bool) -> Self {
        loop {
            match &tree.node(node).shape {
                Shape::Not(term) => (node, negate) = (*term, !negate),
                Shape::Group { terms, .. } if terms.len() == 1 => node = tree.terms(terms)[0],
                Shape::Group { any, .. } => return Self::Group { any: *any != negate, node, negate },
                // The high bound must not be computed for rows that the low one decides.
                Shape::Predicate { check: Check::Between(..), operands, negate: own }
                    if operands[1..].iter().any(|&bound| matches!(tree.node(bound).shape, Shape::Arithmetic(..))) =>
                {
                    return Self::Group { any: *own != negate, node, negate };
                }
                Shape::Predicate { check, operands, negate: own } => {
                    return Self::Predicate(Predicate {
                        node,
                        check: check.clone(),
                        operands: *operands,
                        negate: *own != negate,
                    });
                }
                _ => return Self::Predicate(Predicate { node, check: Check::Truth, operands: [node, 0, 0], negate }),
            }
        }
    }

    fn node(&self) -> NodeId {
        match self {
            Self::Predicate(Predicate { node, .. }) | Self::Group { node, .. } => *node,
        }
    }
}

/// The terms of a group and of the like groups in it, from left to right.
pub fn flatten(cx: &Call, tree: &Tree, any: bool, group: Term) -> Result<Vec<Term>> {
    let (mut terms, mut pending) = (Vec::new(), Vec::new());
    cx.push(&mut pending, group)?;
    while let Some(term) = pending.pop() {
        match term {
            Term::Group { any: own, node, negate } if own == any => match &tree.node(node).shape {
                Shape::Group { terms, .. } => {
                    tree.terms(terms)
                        .iter()
                        .rev()
                        .try_for_each(|&term| cx.push(&mut pending, Term::of(tree, term, negate)))?;
                }
                Shape::Predicate { check: Check::Between(strictness, order), operands, .. } => {
                    for (op, bound) in strictness.comparisons().into_iter().zip(&operands[1..]) {
                        let (check, operands) = (Check::Compare(op, *order), [operands[0], *bound, 0]);
                        cx.push(&mut terms, Term::Predicate(Predicate { node, check, operands, negate: any }))?;
                    }
                }
                _ => unreachable!("`Term::of` makes groups of these two shapes"),
            },
            term => cx.push(&mut terms, term)?,
        }
    }
    Ok(terms)
}

/// A comparison of a column with a literal, which bounds it from one side.
struct Bound {
    /// What two bounds must share to fuse: the column's index and type, and the float order.
    key: (usize, u8, Option<FloatOrder>),
    is_high: bool,
    is_strict: bool,
    position: usize,
    column: NodeId,
    literal: NodeId,
}

impl Bound {
    /// In an OR, it is the bound that the term negates.
    fn of(tree: &Tree, term: &Term, any: bool, position: usize) -> Option<Self> {
        let Term::Predicate(Predicate { check: Check::Compare(op, order), operands: [a, b, _], negate, .. }) = *term
        else {
            return None;
        };
        let (column, op, literal) = if tree.constant(a, 0).is_some() { (b, op.swapped(), a) } else { (a, op, b) };
        let (&Shape::Column(index), ty) = (&tree.node(column).shape, tree.ty(column)) else { return None };
        let (order, inverts) = (FloatOrder::of(ty, order), negate != any);
        if tree.constant(literal, 0)?.is_all_null() || ty.width() == 0 || inverts && order == Some(FloatOrder::Ieee) {
            return None;
        }
        let (is_high, is_strict) = match op {
            Comparison::Lt | Comparison::Le => (true, op == Comparison::Lt),
            Comparison::Gt | Comparison::Ge => (false, op == Comparison::Gt),
            _ => return None,
        };
        let key = (index, ty as u8, order);
        Some(Self { key, is_high: is_high != inverts, is_strict: is_strict != inverts, position, column, literal })
    }
}

/// Fuses a low and a high bound on one column into a `BETWEEN`, and puts cheap terms first. A term that can fail
/// stays behind all that were before it, so it sees no row that it wouldn't have.
pub fn optimize(cx: &Call, tree: &Tree, any: bool, terms: Vec<Term>) -> Result<Vec<Term>> {
    let (mut bounds, mut ranked, mut dearest) = (Vec::new(), Vec::new(), 0);
    cx.reserve(&mut ranked, terms.len())?;
    for (position, term) in terms.into_iter().enumerate() {
        if let Some(bound) = Bound::of(tree, &term, any, position) {
            cx.push(&mut bounds, bound)?;
        }
        let node = tree.node(term.node());
        dearest = node.cost.max(dearest);
        ranked.push((if node.can_fail { dearest } else { node.cost }, position, Some(term)));
    }

    bounds.sort_unstable_by_key(|bound| (bound.key, bound.is_high, bound.position));
    for column in bounds.chunk_by(|a, b| a.key == b.key) {
        let (lows, highs) = column.split_at(column.partition_point(|bound| !bound.is_high));
        let unit = |bound: &Bound| tree.node(bound.literal).kind;
        for (low, high) in lows.iter().zip(highs).filter(|(low, high)| unit(low) == unit(high)) {
            let (first, second) = (low.position.min(high.position), low.position.max(high.position));
            let check = Check::Between(Strictness { low: low.is_strict, high: high.is_strict }, low.key.2);
            let node = ranked[second].2.take().map_or(low.column, |term| term.node());
            ranked[first].2 = Some(Term::Predicate(Predicate {
                node,
                check,
                operands: [low.column, low.literal, high.literal],
                negate: any,
            }));
        }
    }

    ranked.sort_unstable_by_key(|&(cost, position, _)| (cost, position));
    let mut ordered = Vec::new();
    cx.reserve(&mut ordered, ranked.len())?;
    ordered.extend(ranked.into_iter().filter_map(|(.., term)| term));
    Ok(ordered)
}
