//! Deciding whole zones of rows, such as pages or row groups, from their statistics.
//!
//! The plain way is to ask of each test which answers the rows of a [`zone`] could give: its [`outcomes`]. The test is
//! TRUE for the zone if every row must pass, FALSE if none can, and NULL if that isn't known. NOTs have been pushed down
//! to the tests, so three-valued AND and OR of those answers keep their meaning, and the filter's own walk joins them,
//! with a zone for a row. For `x >= 10 AND s LIKE 'b%'`, with no nulls:
//!
//! | `x`      | `s`          | `x >= 10` | `s LIKE 'b%'` | the zone           |
//! |----------|--------------|-----------|---------------|--------------------|
//! | 0 to 9   | `a` to `c`   | FALSE     | not asked     | FALSE: pass it by  |
//! | 5 to 15  | `ba` to `bz` | NULL      | TRUE          | NULL: read it      |
//! | 10 to 19 | `ba` to `bz` | TRUE      | TRUE          | TRUE: all rows pass|
//!
//! Statistics come from files, and writers have bugs. So a zone whose statistics can't all be true is NULL.

mod outcomes;
mod zone;

use crate::call::{Call, Result, fail};
use crate::column::Scratch;
use crate::driver::{Job, drive};
use crate::filter::compile::columns::UsedColumn;
use crate::filter::compile::limits::ARENA_WORDS;
use crate::filter::compile::plan::Leaf;
use crate::filter::compile::program::Origin;
use crate::filter::compile::term::{ROOT, Term, TermId};
use crate::filter::run::compiled::Filter;
use crate::filter::run::machine::each_part;
use crate::filter::run::walk::{Question, Visit, Visitor, Walk};
use crate::simd::Ones;
use arrayvec::ArrayVec;
use std::ops::Range;
pub use zone::Statistics;
use zone::{RowCount, STATISTICS_WORDS, Zone, Zones};

pub type StatisticsOf<'s, 'a> = &'s dyn Fn(&UsedColumn) -> Result<Statistics<'a>>;

impl Filter {
    /// The job has a row for each zone.
    pub fn prune(&self, cx: &Call, statistics: StatisticsOf, job: &Job) -> Result {
        if job.rows != 0 && !job.out.has_validity() {
            fail!(cx, Argument, "out.validity is NULL, but it tells the zones that must be read");
        }
        for column in self.columns() {
            let known = statistics(column).map_err(|failed| self.columns.blame(cx, failed, column))?;
            known.check(cx, &self.columns, column)?;
        }
        let mut scratch = Scratch::<ARENA_WORDS>::new();
        let arena = scratch.filled(self.arena_words(job.rows, 0), 0);
        drive(cx, job, &[], &mut |block| {
            each_part(cx, block, self.step, |zones, selected, truths| {
                let mut pruner = Pruner { cx, filter: self, statistics, zones };
                pruner.drop_contradictions(selected)?;
                let mut walk = Walk::new(ROOT, selected, true, arena);
                walk.run(cx, &mut pruner)?;
                walk.finish(truths);
                Ok(())
            })
        })
    }
}

struct Pruner<'p, 'a> {
    cx: &'p Call,
    filter: &'p Filter,
    statistics: StatisticsOf<'p, 'a>,
    zones: Range<usize>,
}

impl Visitor for Pruner<'_, '_> {
    fn terms(&self) -> &[Term] {
        &self.filter.plans.quickest.terms
    }

    fn visit(&mut self, term: TermId, question: Question) -> Result<Visit> {
        let Some(leaf) = self.filter.plans.quickest.leaf(term) else { return Ok(Visit::Open) };
        let nulls = question.nulls.expect("pruning is three-valued");
        for (index, &selected) in question.selected.iter().enumerate() {
            let is_decidable = selected != 0 && leaf.program.steps.is_empty();
            let [all, none] = if is_decidable { self.decide(leaf, index, selected)? } else { [0, 0] };
            question.truths[index] = all;
            nulls[index] = selected & !all & !none;
        }
        Ok(Visit::Answered)
    }
}

impl<'a> Pruner<'_, 'a> {
    /// A column's statistics for the `selected` zones of one word.
    fn read<'s>(&self, slot: usize, word: usize, selected: u64, scratch: &'s mut [u64]) -> Result<Zones<'s>>
    where
        'a: 's,
    {
        let column = &self.filter.columns()[slot];
        let first = self.zones.start + 64 * word;
        let zones = first..self.zones.end.min(first + 64);
        let read = (self.statistics)(column)?.read(self.cx, zones, selected, scratch);
        read.map_err(|failed| self.filter.columns.blame(self.cx, self.cx.shift(failed, 64 * word), column))
    }

    /// Clears the zones whose statistics can't all be true, since none of them can then be trusted.
    fn drop_contradictions(&self, selected: &mut [u64]) -> Result {
        let mut scratch = [0; STATISTICS_WORDS];
        for (word, selected) in selected.iter_mut().enumerate() {
            let mut row_counts = [RowCount::UNKNOWN; 64];
            for column in self.filter.columns() {
                let zones = self.read(column.slot, word, *selected, &mut scratch)?;
                for bit in Ones(*selected) {
                    // SAFETY: `bit` is one of the selected zones.
                    let facts =
                        unsafe { zones.get(self.cx, bit) }.map_err(|failed| self.cx.shift(failed, 64 * word))?;
                    row_counts[bit] = row_counts[bit].intersect(facts.row_count(column.ty));
                    if !row_counts[bit].is_possible() {
                        *selected &= !(1 << bit);
                    }
                }
            }
        }
        Ok(())
    }

    /// Of the `selected` zones of one word, those where all rows pass the test, and those where none does.
    fn decide(&self, leaf: &Leaf, word: usize, selected: u64) -> Result<[u64; 2]> {
        let (cx, tree) = (self.cx, &self.filter.tree);
        let mut scratch = Scratch::<{ 3 * STATISTICS_WORDS }>::new();
        let mut scratch = scratch.filled(leaf.footprint.columns * STATISTICS_WORDS, 0).chunks_mut(STATISTICS_WORDS);
        let mut columns = [None, None, None];
        let mut types = ArrayVec::<_, 3>::new();
        for ((zones, origin), &node) in columns.iter_mut().zip(leaf.origins.iter().flatten()).zip(&leaf.test.operands) {
            let mut data_type = tree.data_type(node);
            if let &Origin::Column { slot, .. } = origin {
                let read = self.read(slot as usize, word, selected, scratch.next().unwrap_or_default())?;
                data_type = read.data_type(data_type);
                *zones = Some(read);
            }
            types.push(data_type);
        }
        leaf.test.predicate.check(cx, &types).map_err(|failed| tree.blame(cx, failed, &[leaf.test.node]))?;

        let [mut all, mut none] = [0, 0];
        for bit in Ones(selected) {
            let mut operands = ArrayVec::<_, 3>::new();
            for ((zones, &data_type), &node) in columns.iter().zip(&types).zip(&leaf.test.operands) {
                operands.push(match zones {
                    // SAFETY: `bit` is one of the selected zones.
                    Some(zones) => unsafe { zones.get(cx, bit) }?.zone(data_type),
                    None => Zone::of_literal(data_type, tree.value(node)),
                });
            }
            match outcomes::of(&leaf.test, &operands).verdict() {
                Some(true) => all |= 1 << bit,
                Some(false) => none |= 1 << bit,
                None => {}
            }
        }
        Ok([all, none])
    }
}
