//! The terms of a plan: its ANDs, ORs and tests, as a tree in an array.
//!
//! Each group links its terms in the order that they run, so changing the order moves nothing but links.

use crate::kernels::logic::Connective;
use std::iter::successors;

/// The index of a term in its array.
pub type TermId = u32;

/// The term of a plan that is its whole condition.
pub const ROOT: TermId = 0;

#[derive(Clone, Copy, PartialEq)]
pub struct Term {
    pub kind: Kind,
    /// `None` for the root, and for the condition in a function's argument.
    pub parent: Option<TermId>,
    /// The first term of a group.
    pub first: Option<TermId>,
    /// The next term of the same group.
    pub next: Option<TermId>,
    /// Its index in its plan's tables.
    pub table: Option<u32>,
    /// The groups around it in its plan.
    pub depth: u32,
    /// Its place among the terms of its group, as the caller wrote them.
    pub written: u32,
    /// Roughly the eighths of a cycle that a row takes.
    pub cost: u32,
    /// Which of an evaluator's filters it belongs to. In a plan it is 0.
    pub part: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Group(Connective),
    /// Its index in its plan's leaves.
    Leaf(u32),
}

impl Term {
    /// An AND of nothing, in no group.
    pub const TRUE: Self = Self {
        kind: Kind::Group(Connective::And),
        parent: None,
        first: None,
        next: None,
        table: None,
        depth: 0,
        written: 0,
        cost: 0,
        part: 0,
    };

    #[inline(always)]
    pub fn is_or(&self) -> bool {
        self.kind == Kind::Group(Connective::Or)
    }
}

/// The terms of a group, in the order that they run.
pub fn terms_of(terms: &[Term], group: TermId) -> impl Iterator<Item = TermId> {
    successors(terms[group as usize].first, |&id| terms[id as usize].next)
}

/// A term and the groups around it, from the inside out.
pub fn lineage(terms: &[Term], id: TermId) -> impl Iterator<Item = TermId> {
    successors(Some(id), |&id| terms[id as usize].parent)
}

/// A group of this many leaves, which follow it.
#[cfg(test)]
pub fn group_of_leaves(connective: Connective, leaves: u32) -> Vec<Term> {
    let group = Term { kind: Kind::Group(connective), first: Some(1), ..Term::TRUE };
    let leaf = |id| {
        let next = (id < leaves).then_some(id + 1);
        Term { kind: Kind::Leaf(id - 1), parent: Some(ROOT), next, depth: 1, written: id, ..Term::TRUE }
    };
    [group].into_iter().chain((1..=leaves).map(leaf)).collect()
}
