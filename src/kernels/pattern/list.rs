//! An OR of matchers, each run on the rows of a block that those before it left.

use super::anchored::AnchoredSet;
use super::needles::NeedleSet;
use super::prefixes::Prefixes;
use crate::call::{Call, Result};
use crate::column::{Column, Rows, Scratch};
use crate::driver::{BLOCK_WORDS, Job, drive, nested, strings, unary};
use crate::kernels::regex;
use crate::kernels::text::{Like, MOST_TESTED_TOGETHER, Rest, SearchMemory};
use crate::simd::with_backend;
use arrayvec::ArrayVec;
use std::cell::RefCell;
use std::fmt;

/// This many of a list's matchers keep what they learn of the text from one block to the next.
const REMEMBERED: usize = 16;
/// A plan names this many of them.
const SHOWN: usize = 4;

pub enum Matcher {
    Like(Like),
    Anchored(Box<AnchoredSet>),
    Needles(Box<NeedleSet>),
    Regex(Regex),
}

impl Matcher {
    fn cost(&self) -> usize {
        match self {
            Self::Like(like) => like.cost(),
            Self::Anchored(set) => set.cost(),
            Self::Needles(set) => set.cost(),
            Self::Regex(regex) => regex.cost(),
        }
    }

    fn test_column(&self, cx: &Call, column: &Column, job: &Job, memory: &mut SearchMemory) -> Result {
        match self {
            Self::Like(like) => like.test_column(cx, column, job, memory),
            Self::Anchored(set) => test_by_rows(cx, column, job, &|rows, live| set.test_rows(cx, rows, live)),
            Self::Needles(set) => test_by_rows(cx, column, job, &|rows, live| set.test_rows(rows, live)),
            Self::Regex(regex) => regex.test_column(cx, column, job, memory),
        }
    }
}

/// Regular expressions that need an automaton.
pub struct Regex {
    /// Every row that the automaton accepts matches each. Any may turn out to pass most rows, and so rest.
    pub prefilters: Vec<(List, regex::Backoff)>,
    pub automaton: Box<regex::Automaton>,
}

impl Regex {
    /// A prefilter is taken to leave one row in this many.
    const PREFILTER_GAIN: usize = 8;

    fn cost(&self) -> usize {
        let cost = self.automaton.cost();
        self.prefilters.first().map_or(cost, |(prefilter, _)| prefilter.cost() + cost / Self::PREFILTER_GAIN)
    }

    #[inline(never)]
    fn test_column(&self, cx: &Call, column: &Column, job: &Job, memory: &mut SearchMemory) -> Result {
        let accept = |column: &Column, job: &Job| {
            test_by_rows(cx, column, job, &|rows, live| self.automaton.matches(cx.backend, rows, live))
        };
        if self.prefilters.is_empty() {
            return accept(column, job);
        }
        let memory = RefCell::new(memory);
        // A whole block is prefiltered first, so that the automaton is given 64 of the rows that pass at a time.
        unary::evaluate(cx, column, job, |column, job| {
            drive(cx, job, &[column], &mut |block| {
                let column = block.slice(column);
                let shift = |failed| cx.shift(failed, block.first);
                let count = |mask: &[u64]| mask.iter().map(|word| word.count_ones() as usize).sum();
                let [mut one, mut other] = [Scratch::<BLOCK_WORDS>::new(), Scratch::new()];
                let mut candidates = one.copy_of(block.live);
                let mut passed = other.filled(block.live.len(), 0);
                let mut fresh = SearchMemory::default();
                for (index, (prefilter, backoff)) in self.prefilters.iter().enumerate() {
                    let given = count(candidates);
                    if given == 0 || !backoff.takes_turn() {
                        continue;
                    }
                    let mut remembered = memory.borrow_mut();
                    let memory = if index == 0 { &mut **remembered } else { &mut fresh };
                    passed.fill(0);
                    nested(block.rows, Some(candidates), [Some(passed), None], |job| {
                        prefilter.test_column(cx, &column, job, memory)
                    })
                    .map_err(shift)?;
                    backoff.judge(given, count(passed));
                    std::mem::swap(&mut candidates, &mut passed);
                }
                nested(block.rows, Some(candidates), [Some(block.hits), None], |job| accept(&column, job))
                    .map_err(shift)
            })
        })
    }
}

#[inline(never)]
fn test_by_rows(cx: &Call, column: &Column, job: &Job, test: &dyn Fn(&Rows, u64) -> u64) -> Result {
    unary::evaluate(cx, column, job, |column, job| {
        with_backend!(cx.backend, |s| strings::evaluate(s, cx, job, [column], &mut |[rows], live| test(rows, live)))
    })
}

/// Cheapest first.
pub struct List(Vec<Matcher>);

impl List {
    pub fn new(mut matchers: Vec<Matcher>) -> Self {
        matchers.sort_unstable_by_key(Matcher::cost);
        Self(matchers)
    }

    pub fn prefixes(&self, cx: &Call) -> Result<Prefixes> {
        let mut prefixes = Prefixes::default();
        for matcher in &self.0 {
            match matcher {
                Matcher::Like(like) => {
                    let prefix = like.literal_prefix();
                    prefixes.add(cx, prefix.bytes, prefix.rest == Rest::Anything)?;
                }
                Matcher::Anchored(set) => set.add_prefixes(cx, &mut prefixes)?,
                Matcher::Needles(_) => prefixes.add_unknown(),
                Matcher::Regex(regex) => {
                    let starts =
                        regex.prefilters.first().map_or(Ok(Prefixes::default()), |(list, _)| list.prefixes(cx))?;
                    if starts.iter().len() == 0 {
                        prefixes.add_unknown();
                    }
                    starts.iter().try_for_each(|start| prefixes.add(cx, start.bytes, false))?;
                }
            }
        }
        Ok(prefixes)
    }

    pub fn has_automaton(&self) -> bool {
        self.0.iter().any(|matcher| matches!(matcher, Matcher::Regex(_)))
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        self.0.iter().map(Matcher::cost).sum()
    }

    /// NULL for a null, even with no matchers.
    pub fn test_column(&self, cx: &Call, column: &Column, job: &Job, memory: &mut SearchMemory) -> Result {
        match &self.0[..] {
            // Bad rows are still refused.
            [] => test_by_rows(cx, column, job, &|_, _| 0),
            [only] => only.test_column(cx, column, job, memory),
            _ => unary::evaluate(cx, column, job, |column, job| self.test_in_turn(cx, column, job)),
        }
    }

    /// The patterns from the matcher at `first` on that can share a pass over the rows.
    fn ends_from(&self, first: usize) -> ArrayVec<&Like, MOST_TESTED_TOGETHER> {
        let likes = self.0[first..].iter().map_while(|matcher| match matcher {
            Matcher::Like(like) if like.tests_only_ends() => Some(like),
            _ => None,
        });
        likes.take(MOST_TESTED_TOGETHER).collect()
    }

    #[inline(never)]
    fn test_in_turn(&self, cx: &Call, column: &Column, job: &Job) -> Result {
        if let all = self.ends_from(0)
            && all.len() == self.0.len()
        {
            return Like::test_ends_together(cx, &all, column, job);
        }
        let mut memories = [SearchMemory::default(); REMEMBERED];
        let mut scratch = [Scratch::<BLOCK_WORDS>::new(), Scratch::new()];
        drive(cx, job, &[column], &mut |block| {
            let column = block.slice(column);
            let [open, hits] = &mut scratch;
            let open = open.copy_of(block.live);
            let hits = hits.filled(open.len(), 0);
            let mut index = 0;
            while index < self.0.len() && open.iter().any(|&word| word != 0) {
                let ends = self.ends_from(index);
                let mut fresh = SearchMemory::default();
                let memory = memories.get_mut(index).unwrap_or(&mut fresh);
                nested(block.rows, Some(open), [Some(hits), None], |job| match ends.len() {
                    0 => self.0[index].test_column(cx, &column, job, memory),
                    _ => Like::test_ends_together(cx, &ends, &column, job),
                })
                .map_err(|failed| cx.shift(failed, block.first))?;
                index += ends.len().max(1);
                for ((found, open), hits) in block.hits.iter_mut().zip(&mut *open).zip(&*hits) {
                    *found |= hits;
                    *open &= !hits;
                }
            }
            Ok(())
        })
    }
}

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("no test");
        }
        for (index, matcher) in self.0.iter().take(SHOWN).enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            match matcher {
                Matcher::Like(like) => write!(f, "{}", like.strategy())?,
                Matcher::Anchored(set) => write!(f, "{set}")?,
                Matcher::Needles(set) => write!(f, "{set}")?,
                Matcher::Regex(regex) => {
                    regex.prefilters.iter().try_for_each(|(prefilter, _)| write!(f, "{prefilter}, then "))?;
                    write!(f, "{}", regex.automaton)?;
                }
            }
        }
        if self.0.len() > SHOWN { write!(f, " and {} more", self.0.len() - SHOWN) } else { Ok(()) }
    }
}
