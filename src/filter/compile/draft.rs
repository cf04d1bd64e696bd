//! A condition in normal form: ANDs and ORs alternate, and every NOT has been pushed down to a test.

use super::limits::MAX_DEPTH;
use super::node::{NodeId, Shape, Summary, present};
use super::tree::Tree;
use crate::call::{Call, Result, Shared, fail};
use crate::kernels::logic::Connective;
use crate::kernels::membership::Set;
use crate::kernels::pattern::Pattern;
use crate::predicate::Predicate;

pub struct Test {
    /// The node to name in a message.
    pub node: NodeId,
    pub predicate: Predicate<'static>,
    pub operands: [NodeId; 3],
    pub negate: bool,
    /// The patterns that a rewrite made one list of. Pruning needs their prefixes.
    pub parts: Vec<Shared<Pattern>>,
    /// For an `IN`, the same set in the operand's type.
    pub converted: Option<Shared<Set>>,
}

impl Test {
    pub fn new(node: NodeId, predicate: Predicate<'static>, operands: [NodeId; 3], negate: bool) -> Self {
        Self { node, predicate, operands, negate, parts: Vec::new(), converted: None }
    }
}

pub enum Kind {
    Test(Test),
    /// Its index in [`Draft::groups`].
    Group(usize),
}

pub struct Term {
    pub kind: Kind,
    pub summary: Summary,
    /// Its place among the terms of its group, as the caller wrote them.
    pub written: u32,
}

impl Term {
    pub fn of_test(tree: &Tree, test: Test, written: u32) -> Self {
        Self { summary: tree.summarise(&test.predicate, present(&test.operands)), kind: Kind::Test(test), written }
    }
}

pub struct Group {
    pub connective: Connective,
    pub terms: Vec<Term>,
}

/// The first group holds the whole condition as its one term. Any other group comes after the one that holds it.
pub struct Draft {
    pub groups: Vec<Group>,
}

/// A node, or its negation.
#[derive(Clone, Copy)]
struct Signed {
    node: NodeId,
    negate: bool,
}

impl Draft {
    /// Nodes after `last_written` came from rewrites, and don't count toward the limit on depth.
    pub fn new(cx: &Call, tree: &Tree, root: NodeId, last_written: NodeId) -> Result<Self> {
        // The groups that have been met, with their depths. They are flattened in this order.
        let mut met = Vec::new();
        let root = term(cx, tree, resolve(tree, Signed { node: root, negate: false }), 0, 1, &mut met)?;
        let mut groups = cx.collect([Group { connective: Connective::And, terms: cx.collect([root])? }])?;
        while let Some(&(group, connective, depth)) = met.get(groups.len() - 1) {
            let is_written = group.node <= last_written && matches!(tree.node(group.node).shape, Shape::Group(..));
            if depth > MAX_DEPTH && is_written {
                fail!(
                    cx,
                    Limit,
                    "node {}: past the limit on depth, {MAX_DEPTH} alternations of AND and OR (BSV_MAX_FILTER_DEPTH)",
                    group.node
                );
            }
            let terms = flatten(cx, tree, group, connective, depth, &mut met)?;
            cx.push(&mut groups, Group { connective, terms })?;
        }
        Ok(Self { groups })
    }
}

type Met = Vec<(Signed, Connective, usize)>;

/// Looks through NOTs, replacements and groups of one.
fn resolve(tree: &Tree, mut signed: Signed) -> Signed {
    loop {
        signed = match &tree.node(signed.node).shape {
            Shape::Not(term) => Signed { node: *term, negate: !signed.negate },
            Shape::Replaced(by) => Signed { node: *by, ..signed },
            Shape::Group(_, terms) if terms.len() == 1 => Signed { node: tree.list(terms)[0], ..signed },
            _ => return signed,
        };
    }
}

/// What joins the terms of a resolved node, if it has terms. A negation swaps AND and OR.
fn connective_of(tree: &Tree, signed: Signed) -> Option<Connective> {
    let is_or = match &tree.node(signed.node).shape {
        Shape::Group(connective, _) => *connective == Connective::Or,
        // The high bound must not be computed for rows that the low one decides.
        Shape::Test { predicate: Predicate::Between(..), operands: [_, low, high], negate }
            if tree.is_computed(*low) || tree.is_computed(*high) =>
        {
            *negate
        }
        _ => return None,
    };
    Some(if is_or != signed.negate { Connective::Or } else { Connective::And })
}

/// A resolved node as a term. If it is a group, at this `depth`, it is added to `met`.
fn term(cx: &Call, tree: &Tree, signed: Signed, written: usize, depth: usize, met: &mut Met) -> Result<Term> {
    let Signed { node, negate } = signed;
    if let Some(connective) = connective_of(tree, signed) {
        cx.push(met, (signed, connective, depth))?;
        return Ok(Term { kind: Kind::Group(met.len()), summary: tree.node(node).summary, written: written as u32 });
    }
    let test = match &tree.node(node).shape {
        Shape::Test { predicate, operands, negate: as_built } => {
            Test::new(node, predicate.clone(), *operands, *as_built != negate)
        }
        _ => Test::new(node, Predicate::Truth, [node, 0, 0], negate),
    };
    Ok(Term::of_test(tree, test, written as u32))
}

/// The terms of a group and of the like groups in it, from left to right.
fn flatten(
    cx: &Call,
    tree: &Tree,
    group: Signed,
    connective: Connective,
    depth: usize,
    met: &mut Met,
) -> Result<Vec<Term>> {
    let mut terms = Vec::new();
    let mut pending = cx.collect([group])?;
    while let Some(signed) = pending.pop() {
        let is_alike = connective_of(tree, signed) == Some(connective);
        match &tree.node(signed.node).shape {
            Shape::Group(_, list) if is_alike => {
                for &node in tree.list(list).iter().rev() {
                    cx.push(&mut pending, resolve(tree, Signed { node, ..signed }))?;
                }
            }
            Shape::Test { predicate: Predicate::Between(strictness, order), operands, .. } if is_alike => {
                for (op, &bound) in strictness.comparisons().into_iter().zip(&operands[1..]) {
                    let negate = connective == Connective::Or;
                    let test = Test::new(signed.node, Predicate::Compare(op, *order), [operands[0], bound, 0], negate);
                    let half = Term::of_test(tree, test, terms.len() as u32);
                    cx.push(&mut terms, half)?;
                }
            }
            _ => {
                let term = term(cx, tree, signed, terms.len(), depth + 1, met)?;
                cx.push(&mut terms, term)?;
            }
        }
    }
    Ok(terms)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::filter::tests::{call, columns, compile};

    #[test]
    fn a_not_turns_an_or_into_an_and_which_joins_the_one_around_it() {
        let [x, y, z] = columns();
        let tree = &compile(&(!(x.lt(1) | !y.lt(2)) & z.lt(3))).tree;
        let root = tree.next_id() - 1;
        let [_whole, and] = &Draft::new(&call(), tree, root, root).ok().unwrap().groups[..] else {
            panic!("one group")
        };
        let negations = and.terms.iter().map(|term| matches!(&term.kind, Kind::Test(test) if test.negate));
        assert!(and.connective == Connective::And && negations.eq([true, false, false]));
    }
}
