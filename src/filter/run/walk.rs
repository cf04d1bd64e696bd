//! Three-valued AND and OR over masks, a term at a time.
//!
//! Each open group has two masks: the rows that it hasn't decided, and those of them that a term made NULL. A term
//! sees only undecided rows, and a group with none left is closed at once. NOTs have been pushed down to the leaves, so
//! for a `WHERE` mask NULL can be taken as FALSE, and the second mask isn't kept.
//!
//! A walk doesn't recurse, and all its state is in its masks, so it can pause while a column is fetched.

use crate::call::{Call, Result};
use crate::driver::words;
use crate::filter::compile::term::{Term, TermId};
use crate::simd::dispatch;

/// The rows that a term is asked about, and room for its answer.
pub struct Question<'q> {
    /// It is left as it was.
    pub selected: &'q mut [u64],
    /// For the rows that are TRUE. Those that aren't selected may get any bits.
    pub truths: &'q mut [u64],
    /// For the selected rows that are NULL, unless they may be taken as FALSE.
    pub nulls: Option<&'q mut [u64]>,
    pub scratch: &'q mut [u64],
}

pub enum Visit {
    Answered,
    /// It is a group, to be answered by its terms.
    Open,
    Pause,
}

pub trait Visitor {
    fn terms(&self) -> &[Term];

    fn visit(&mut self, term: TermId, question: Question) -> Result<Visit>;

    /// A term has been answered, and has left these rows of its group undecided.
    fn leave(&mut self, _term: TermId, _undecided: &[u64]) {}
}

pub struct Walk<'w> {
    /// The term that is next, or that paused or failed.
    pub term: TermId,
    /// The groups that are open around that term.
    level: usize,
    is_root_or: bool,
    is_three_valued: bool,
    selected: &'w mut [u64],
    truths: &'w mut [u64],
    nulls: &'w mut [u64],
    /// The masks of the open groups, and then scratch.
    arena: &'w mut [u64],
}

impl<'w> Walk<'w> {
    #[inline(always)]
    pub fn new(root: TermId, selected: &'w mut [u64], is_three_valued: bool, arena: &'w mut [u64]) -> Self {
        let (truths, arena) = arena.split_at_mut(selected.len());
        let (nulls, arena) = arena.split_at_mut(selected.len());
        Self { term: root, level: 0, is_root_or: false, is_three_valued, selected, truths, nulls, arena }
    }

    /// Goes on until the root is answered, and says whether it is: if not, the visitor paused.
    pub fn run(&mut self, cx: &Call, visitor: &mut impl Visitor) -> Result<bool> {
        let words = self.selected.len();
        loop {
            let level = self.level;
            let (groups, scratch) = self.arena.split_at_mut(2 * words * level);
            let selected =
                if level == 0 { &mut *self.selected } else { &mut groups[2 * words * (level - 1)..][..words] };
            let nulls = self.is_three_valued.then_some(&mut *self.nulls);
            let question = Question { selected, truths: self.truths, nulls, scratch };
            match visitor.visit(self.term, question)? {
                Visit::Pause => return Ok(false),
                Visit::Answered => {}
                Visit::Open => {
                    scratch[..words].copy_from_slice(selected);
                    if self.is_three_valued {
                        scratch[words..2 * words].fill(0);
                    }
                    let group = &visitor.terms()[self.term as usize];
                    self.is_root_or |= level == 0 && group.is_or();
                    if let Some(first) = group.first {
                        self.term = first;
                        self.level += 1;
                        continue;
                    }
                    self.close(cx, group.is_or());
                }
            }
            if !self.advance(cx, visitor) {
                return Ok(true);
            }
        }
    }

    /// Gives the current term's answer to its group, and moves to the next term that has rows. False at the end.
    fn advance(&mut self, cx: &Call, visitor: &mut impl Visitor) -> bool {
        while let Some(group) = visitor.terms()[self.term as usize].parent.filter(|_| self.level != 0) {
            let words = self.selected.len();
            let start = 2 * words * (self.level - 1);
            let is_or = visitor.terms()[group as usize].is_or();
            let (undecided, group_nulls) = self.arena[start..start + 2 * words].split_at_mut(words);
            let nulls = self.is_three_valued.then_some((&*self.nulls, group_nulls));
            let has_rows = narrow(cx, undecided, is_or, self.truths, nulls);
            visitor.leave(self.term, undecided);
            if let Some(next) = visitor.terms()[self.term as usize].next.filter(|_| has_rows) {
                self.term = next;
                return true;
            }
            self.term = group;
            self.level -= 1;
            self.close(cx, is_or);
        }
        false
    }

    /// Makes an answer of the masks of the current term, a group.
    fn close(&mut self, cx: &Call, is_or: bool) {
        let words = self.selected.len();
        let level = self.level;
        let (outer, masks) = self.arena.split_at(2 * words * level);
        let entered = if level == 0 { &*self.selected } else { &outer[2 * words * (level - 1)..][..words] };
        let (undecided, group_nulls) = masks[..2 * words].split_at(words);
        dispatch!(cx.without_downclocking(), |_s| {
            self.truths.copy_from_slice(undecided);
            if is_or {
                words::combine(self.truths, entered, |undecided, entered| entered & !undecided);
            }
            if self.is_three_valued {
                self.nulls.copy_from_slice(undecided);
                words::combine(self.nulls, group_nulls, |undecided, null| undecided & null);
                words::combine(self.truths, self.nulls, |truth, null| truth & !null);
            }
        });
    }

    /// After the end: the rows that are TRUE, among others that aren't selected, and those that are NULL.
    pub fn answer(&self) -> (&[u64], Option<&[u64]>) {
        (self.truths, self.is_three_valued.then_some(self.nulls))
    }

    /// After the end: sets `truths` to the selected rows that are TRUE, and clears in the selection those that are NULL.
    #[inline(always)]
    pub fn finish(self, truths: &mut [u64]) {
        truths.copy_from_slice(self.truths);
        if self.is_three_valued {
            words::combine(self.selected, self.nulls, |selected, null| selected & !null);
        }
    }

    /// After a pause: the rows that the current term is to see.
    pub fn waiting(&self) -> &[u64] {
        self.undecided_at(self.level)
    }

    /// After a pause or a failure: the rows that the root has not decided, and its answer for the others.
    pub fn undecided(&self) -> (&[u64], bool) {
        (self.undecided_at(self.level.min(1)), self.is_root_or)
    }

    fn undecided_at(&self, level: usize) -> &[u64] {
        let words = self.selected.len();
        if level == 0 { self.selected } else { &self.arena[2 * words * (level - 1)..][..words] }
    }
}

/// Clears the rows that a term has decided, and says whether any are left. `nulls` are the term's and the group's.
#[inline(always)]
fn narrow(cx: &Call, undecided: &mut [u64], is_or: bool, truths: &[u64], nulls: Option<(&[u64], &mut [u64])>) -> bool {
    let flip = u64::from(is_or).wrapping_neg();
    dispatch!(cx.without_downclocking(), |_s| {
        let mut left = 0;
        if let Some((nulls, group_nulls)) = nulls {
            for ((undecided, group_null), (truth, null)) in
                undecided.iter_mut().zip(group_nulls).zip(truths.iter().zip(nulls))
            {
                *undecided &= (truth ^ flip) | null;
                *group_null |= null;
                left |= *undecided;
            }
        } else {
            for (undecided, truth) in undecided.iter_mut().zip(truths) {
                *undecided &= truth ^ flip;
                left |= *undecided;
            }
        }
        left != 0
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::filter::compile::term::{ROOT, group_of_leaves};
    use crate::kernels::logic::Connective;
    use crate::simd::Backend;

    /// Leaves with fixed answers for one word of rows: those that are TRUE, and those that are NULL.
    struct Fixed {
        terms: Vec<Term>,
        answers: [(u64, u64); 2],
        pause_at: Option<TermId>,
        selections: Vec<u64>,
    }

    impl Visitor for Fixed {
        fn terms(&self) -> &[Term] {
            &self.terms
        }

        fn visit(&mut self, term: TermId, question: Question) -> Result<Visit> {
            if term == ROOT {
                return Ok(Visit::Open);
            }
            if self.pause_at.take_if(|at| *at == term).is_some() {
                return Ok(Visit::Pause);
            }
            let (truths, nulls) = self.answers[term as usize - 1];
            self.selections.push(question.selected[0]);
            question.truths[0] = truths;
            question.nulls.unwrap()[0] = nulls & question.selected[0];
            Ok(Visit::Answered)
        }
    }

    #[test]
    fn an_or_asks_only_about_undecided_rows_and_can_pause_between_terms() {
        let cx = &Call::new(Backend::portable());
        // From the right, the rows are: TRUE OR FALSE, NULL OR TRUE, NULL OR FALSE, FALSE OR FALSE.
        let answers = [(0b0001, 0b0110), (0b0010, 0)];
        let terms = group_of_leaves(Connective::Or, 2);
        let visitor = &mut Fixed { terms, answers, pause_at: Some(2), selections: Vec::new() };
        let (selected, arena) = (&mut [0b1111], &mut [0; 4]);
        let mut walk = Walk::new(ROOT, selected, true, arena);
        assert!(!walk.run(cx, visitor).ok().unwrap());
        assert_eq!(walk.undecided(), (&[0b1110][..], true));
        assert!(walk.run(cx, visitor).ok().unwrap());
        assert_eq!(walk.answer(), (&[0b0011][..], Some(&[0b0100][..])));
        assert_eq!(visitor.selections, [0b1111, 0b1110]);
    }
}
