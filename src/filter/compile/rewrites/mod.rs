//! Turning a draft into a quicker one with the same answers, under three-valued logic and in every float order.
//!
//! From the innermost group outward: `lists` makes sets of equalities and lists of patterns, and `ranges` merges bounds.
//! Then the terms on each column are put in a group of their own, so that a dictionary needs one answer an entry for
//! all of them, and cheap terms are put first.
//!
//! An OR is the negation of the AND of its terms' negations, so each rewrite is written for one of the two.

mod lists;
mod merging;
mod ranges;

use super::draft::{Draft, Group, Kind, Term};
use super::node::Summary;
use super::ranking::{self, Ranked};
use super::tree::Tree;
use crate::call::{Call, Result};
use crate::kernels::logic::Connective;
pub use lists::{Budget, unless_refused};

pub fn optimize(cx: &Call, tree: &Tree, draft: &mut Draft, budget: &mut Budget) -> Result {
    for index in (0..draft.groups.len()).rev() {
        let connective = draft.groups[index].connective;
        let mut terms = std::mem::take(&mut draft.groups[index].terms);
        for term in &mut terms {
            refresh(term, draft);
        }
        let is_or = connective == Connective::Or;
        terms = lists::merge_equalities(cx, tree, terms, is_or, budget)?;
        terms = lists::merge_patterns(cx, tree, terms, is_or, budget)?;
        terms = ranges::merge(cx, tree, terms, is_or)?;
        terms.iter_mut().try_for_each(|term| lists::convert_set(cx, tree, term, budget))?;
        terms = group_by_column(cx, draft, terms, connective)?;
        draft.groups[index].terms = cheapest_first(cx, terms)?;
    }
    Ok(())
}

/// Brings a term up to date with its rewritten group, which may have become a single term.
fn refresh(term: &mut Term, draft: &mut Draft) {
    let Kind::Group(index) = term.kind else { return };
    let terms = &mut draft.groups[index].terms;
    term.summary = summarise(terms);
    if terms.len() == 1 {
        term.kind = terms.remove(0).kind;
    }
}

fn summarise(terms: &[Term]) -> Summary {
    let mut summary = Summary::default();
    for term in terms {
        summary.absorb(&term.summary);
    }
    summary
}

fn group_by_column(cx: &Call, draft: &mut Draft, terms: Vec<Term>, connective: Connective) -> Result<Vec<Term>> {
    if summarise(&terms).only_column().is_some() {
        return Ok(terms);
    }
    // A term that needs a guard must not follow the others of its column to the front.
    let column = |term: &Term| term.summary.only_column().filter(|_| !term.summary.needs_guard);
    merging::by_key(cx, terms, column, |alike| {
        let terms = cheapest_first(cx, alike)?;
        let written = terms.iter().map(|term| term.written).min().unwrap_or(0);
        let term = Term { kind: Kind::Group(draft.groups.len()), summary: summarise(&terms), written };
        cx.push(&mut draft.groups, Group { connective, terms })?;
        cx.collect([term])
    })
}

fn cheapest_first(cx: &Call, terms: Vec<Term>) -> Result<Vec<Term>> {
    let mut ranked = cx.collect(terms.iter().zip(0..).map(|(term, id)| Ranked {
        id,
        written: term.written,
        rank: term.summary.cost as f32,
        is_guarded: term.summary.needs_guard,
    }))?;
    ranking::sort(&mut ranked);
    let mut terms = cx.collect(terms.into_iter().map(Some))?;
    cx.collect(ranked.iter().filter_map(|ranked| terms[ranked.id as usize].take()))
}

#[cfg(test)]
mod tests {
    use crate::filter::tests::{columns, plan_of};

    #[test]
    fn the_terms_of_a_column_are_grouped_and_the_cheapest_go_first() {
        let [x, y, _] = columns();
        let plan = ["AND", "  column 1 < 2", "  AND", "    column 0 > 1", "    column 0 != 7"];
        assert_eq!(plan_of(&(x.gt(1) & y.lt(2) & x.ne(7))), plan);
    }
}
