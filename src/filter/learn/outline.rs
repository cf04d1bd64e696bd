//! An evaluator's own copy of the terms of its filters, which it can reorder and add to.
//!
//! The evaluator's own filter comes first and keeps its ids. The terms of each attached filter follow, and its root is
//! linked into one AND with the others:
//!
//! ```text
//! own         attached    the outline
//! a AND b     c OR d      a AND b AND (c OR d)
//! a OR b      c           (a OR b) AND c
//! ```

use crate::call::{Call, Result};
use crate::filter::compile::limits::MAX_NODES;
use crate::filter::compile::term::{ROOT, Term, TermId, terms_of};
use std::ops::Range;

pub struct Outline {
    /// In the order of their parts.
    pub terms: Vec<Term>,
    /// The AND that attached filters join: the own filter's root, or else one that is added after its terms.
    pub conjunction: TermId,
    /// The place as written of the last filter to be attached. It starts past those of the own filter's terms.
    last_written: u32,
}

impl Outline {
    pub fn new(cx: &Call, own: &[Term]) -> Result<Self> {
        let mut terms = cx.copied(own)?;
        let root = own[ROOT as usize];
        let mut conjunction = ROOT;
        // A table answers for all the terms of its group, so none can be added there.
        if root.kind != Term::TRUE.kind || root.table.is_some() {
            conjunction = terms.len() as TermId;
            terms[ROOT as usize].parent = Some(conjunction);
            cx.push(&mut terms, Term { first: Some(ROOT), ..Term::TRUE })?;
        }
        Ok(Self { terms, conjunction, last_written: 2 * MAX_NODES as u32 })
    }

    /// Where a walk starts. It passes over an added AND while that holds only the own filter.
    #[inline(always)]
    pub fn root(&self) -> TermId {
        let is_alone = self.term(self.conjunction).first == Some(ROOT) && self.term(ROOT).next.is_none();
        if is_alone { ROOT } else { self.conjunction }
    }

    #[inline(always)]
    pub fn term(&self, id: TermId) -> &Term {
        &self.terms[id as usize]
    }

    /// The ids of a part's terms, of which the first is its root.
    pub fn part(&self, part: u8) -> Range<usize> {
        self.terms.partition_point(|term| term.part < part)..self.terms.partition_point(|term| term.part <= part)
    }

    /// Adds a plan's terms as the last part, and gives its root. There must be room for them.
    pub fn append(&mut self, plan: &[Term]) -> TermId {
        let root = self.terms.len() as TermId;
        let part = self.terms.last().map_or(0, |last| last.part + 1);
        self.terms.extend(plan.iter().map(|term| renumbered(Term { part, ..*term }, |id| root + id)));
        self.terms[root as usize].parent = Some(self.conjunction);
        self.count_as_written_last(root);
        self.link_last(root);
        root
    }

    /// Takes out an attached part, and gives the ids that it had. The terms and parts after it move down.
    pub fn remove(&mut self, part: u8) -> Range<usize> {
        let removed = self.part(part);
        self.unlink(removed.start as TermId);
        self.terms.drain(removed.clone());
        for term in &mut self.terms {
            term.part -= u8::from(term.part > part);
            *term = renumbered(*term, |id| if id as usize >= removed.end { id - removed.len() as TermId } else { id });
        }
        removed
    }

    pub fn count_as_written_last(&mut self, id: TermId) {
        self.last_written = self.last_written.saturating_add(1);
        self.terms[id as usize].written = self.last_written;
    }

    /// Makes the root of an attached part, which isn't linked, the last term of the conjunction.
    pub fn link_last(&mut self, id: TermId) {
        self.link(id, terms_of(&self.terms, self.conjunction).last());
    }

    /// Puts a term that isn't linked back in its group, behind `previous` or else in front.
    pub fn link(&mut self, id: TermId, previous: Option<TermId>) {
        self.terms[id as usize].next = self.link_after(self.group_of(id), previous).replace(id);
    }

    /// Takes a term out of its group, if it is there, so that walks pass it by. Gives the term that it was behind.
    pub fn unlink(&mut self, id: TermId) -> Option<TermId> {
        let group = self.group_of(id);
        let previous = terms_of(&self.terms, group).take_while(|&term| term != id).last();
        *self.link_after(group, previous) = self.terms[id as usize].next.take();
        previous
    }

    fn group_of(&self, id: TermId) -> TermId {
        self.term(id).parent.expect("only the terms of groups are moved")
    }

    /// Links the terms of a group in this order.
    pub fn relink(&mut self, group: TermId, order: impl Iterator<Item = TermId>) {
        let mut previous = None;
        for id in order {
            *self.link_after(group, previous.replace(id)) = Some(id);
        }
        *self.link_after(group, previous) = None;
    }

    fn link_after(&mut self, group: TermId, previous: Option<TermId>) -> &mut Option<TermId> {
        match previous {
            Some(previous) => &mut self.terms[previous as usize].next,
            None => &mut self.terms[group as usize].first,
        }
    }
}

fn renumbered(term: Term, new_id: impl Fn(TermId) -> TermId) -> Term {
    Term { parent: term.parent.map(&new_id), first: term.first.map(&new_id), next: term.next.map(&new_id), ..term }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::filter::compile::term::group_of_leaves;
    use crate::kernels::logic::Connective::{And, Or};
    use crate::simd::Backend;

    fn conjuncts(outline: &Outline) -> Vec<TermId> {
        terms_of(&outline.terms, outline.conjunction).collect()
    }

    #[test]
    fn attached_filters_join_the_own_and_and_move_down_when_one_goes() {
        let mut outline = Outline::new(&Call::new(Backend::portable()), &group_of_leaves(And, 2)).ok().unwrap();
        assert_eq!([2, 3].map(|leaves| outline.append(&group_of_leaves(Or, leaves))), [3, 6]);
        outline.relink(ROOT, [6, 2, 3, 1].into_iter());
        assert_eq!(outline.remove(1), 3..6);
        assert_eq!(conjuncts(&outline), [3, 2, 1]);
        assert!(terms_of(&outline.terms, 3).eq([4, 5, 6]));
        assert_eq!(outline.part(1), 3..7);
    }

    #[test]
    fn an_or_gets_an_and_around_it_which_a_walk_enters_only_if_it_must() {
        let mut outline = Outline::new(&Call::new(Backend::portable()), &group_of_leaves(Or, 2)).ok().unwrap();
        assert_eq!(outline.root(), ROOT);
        let attached = outline.append(&[Term::TRUE]);
        assert_eq!((outline.root(), conjuncts(&outline)), (3, vec![ROOT, attached]));
        outline.unlink(attached);
        assert_eq!(outline.root(), ROOT);
    }
}
