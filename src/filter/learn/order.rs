//! The order that an evaluator runs terms in, learnt from the rows.
//!
//! Now and then a block is sampled: each term's time is taken, and the share of its rows that it decides. The terms of
//! each group are then sorted by the time that they take to decide one row, as Velox does.
//!
//! That alone can stick in a bad order. A late term sees few rows or none, so it looks dearer a row than it is, and what
//! it would decide in front is unknown. So a term that might beat those ahead of it is sometimes tried in front for one
//! block. Such trials get only a small share of the time, and never fetch a piece.

use super::measurement::{Measurement, Sample};
use super::outline::Outline;
use super::pause::Pause;
use crate::call::{Call, Result};
use crate::driver::words;
use crate::filter::compile::ranking::{self, Ranked};
use crate::filter::compile::term::{Term, TermId, lineage, terms_of};
use std::time::Instant;

/// Roughly the nanoseconds that sampling adds for each term.
const SAMPLE_NANOS: f32 = 100.0;
/// Samples are spaced so that they add a hundredth to the time, after the first few.
const SAMPLE_SPACING: f32 = 100.0;
const FIRST_SAMPLES: u64 = 4;
/// A filter of more terms is so dear to sample that its first sample waits for this many rows, and no others are hurried.
const MOST_TERMS_HURRIED: usize = 1024;
const UNHURRIED_ROWS: u64 = 1 << 15;
/// An order is replaced only by one that is expected to take at most this share of its time.
const WORTH_CHANGING: f32 = 0.9;
/// Rows come in clusters, so a term that decides none now may soon spare whole pieces. It is taken to spare this share.
const LEAST_PIECES_SPARED: f32 = 0.5;
/// A term is tried in front if those ahead of it take this many times what it might.
const WORTH_TRYING: f32 = 1.5;
/// Trials get one part in this many of the time at first. That halves with each, down to the last.
const FIRST_TRIAL_SHARE: f32 = 2.0;
const LAST_TRIAL_SHARE: f32 = 64.0;
/// Nanoseconds for each unit of a term's estimated cost, on a quick CPU, and how many times longer it may really take.
const NANOS_PER_COST: f32 = 0.005;
const ESTIMATE_ERROR: f32 = 8.0;
/// A term that decides no row is ranked as if it decided this share, and one that has had no rows behind all of those.
const LEAST_DECIDED: f32 = 1e-4;
const UNMEASURED_RANK: f32 = 1e20;
/// A term is weak if it decides less than one in this many of its group's rows. With more weak terms than this, their
/// measurements are mostly noise, and sorting by them would scatter a walk over memory. So they are ranked together.
const MANY_TERMS: f32 = 32.0;

/// A term that might be better in front.
#[derive(Clone, Copy)]
struct Candidate {
    term: TermId,
    /// What trying it may take.
    nanos: f32,
}

/// A term that is in front for one walk, and the one that it goes back behind.
#[derive(Clone, Copy)]
struct Trial {
    term: TermId,
    behind: TermId,
}

/// An attached filter that may be paused.
struct Optional {
    root: TermId,
    pause: Pause,
}

pub struct Order {
    pub outline: Outline,
    /// By term.
    measurements: Vec<Measurement>,
    optional: Vec<Optional>,
    /// False while a call needs every row exact.
    may_pause: bool,
    /// The groups that this sample has opened, and room to sort one. Both have room for every term.
    opened: Vec<TermId>,
    ranked: Vec<Ranked>,
    epoch: Instant,
    /// The time spent fetching, which the clock leaves out.
    fetch_nanos: u64,
    /// The rows of all walks so far, and that count at the last sample, at the next, and at the next end of a pause.
    rows: u64,
    last_sample: u64,
    next_sample: u64,
    next_resume: u64,
    samples: u64,
    is_sampling: bool,
    terms_sampled: usize,
    trial: Option<Trial>,
    trial_share: f32,
    /// The nanoseconds that trials may take.
    credit: f32,
}

/// Making an order, and attaching to it.
impl Order {
    pub fn new(cx: &Call, plan: &[Term]) -> Result<Self> {
        let outline = Outline::new(cx, plan)?;
        let mut order = Self {
            measurements: cx.filled(Measurement::default(), outline.terms.len())?,
            outline,
            optional: Vec::new(),
            may_pause: true,
            opened: Vec::new(),
            ranked: Vec::new(),
            epoch: Instant::now(),
            fetch_nanos: 0,
            rows: 0,
            last_sample: 0,
            next_sample: if plan.len() > MOST_TERMS_HURRIED { UNHURRIED_ROWS } else { 0 },
            next_resume: u64::MAX,
            samples: 0,
            is_sampling: false,
            terms_sampled: 0,
            trial: None,
            trial_share: FIRST_TRIAL_SHARE,
            credit: 0.0,
        };
        order.reserve(cx, 0)?;
        Ok(order)
    }

    /// Makes room to append a part of this many terms.
    pub fn reserve(&mut self, cx: &Call, terms: usize) -> Result {
        let all = self.outline.terms.len() + terms;
        self.opened.clear();
        self.ranked.clear();
        cx.reserve(&mut self.opened, all)?;
        cx.reserve(&mut self.ranked, all)?;
        cx.reserve(&mut self.outline.terms, terms)?;
        cx.reserve(&mut self.measurements, terms)?;
        cx.reserve(&mut self.optional, usize::from(terms != 0))
    }

    /// Adds a plan's terms behind the others. The next walk measures them.
    pub fn append(&mut self, plan: &[Term], is_optional: bool) {
        let root = self.outline.append(plan);
        self.measurements.resize(self.outline.terms.len(), Measurement::default());
        self.optional.extend(is_optional.then_some(Optional { root, pause: Pause::default() }));
        self.next_sample = 0;
        self.trial_share = FIRST_TRIAL_SHARE;
    }

    pub fn remove(&mut self, part: u8) {
        self.end_trial();
        let removed = self.outline.remove(part);
        self.measurements.drain(removed.clone());
        self.optional.retain(|optional| optional.root as usize != removed.start);
        for optional in self.optional.iter_mut().filter(|optional| optional.root as usize >= removed.end) {
            optional.root -= removed.len() as TermId;
        }
    }

    /// A part has been replaced by one with the same terms, which takes over its place and its measurements.
    pub fn renew(&mut self, part: u8) {
        let root = self.outline.part(part).start as TermId;
        self.outline.count_as_written_last(root);
        for optional in self.optional.iter_mut().filter(|optional| optional.root == root) {
            optional.pause.shorten(self.rows);
        }
        self.schedule_resume();
    }
}

/// Pausing optional filters.
impl Order {
    /// The roots of the filters that are paused.
    pub fn paused(&self) -> impl Iterator<Item = TermId> {
        self.optional.iter().filter(|optional| optional.pause.until.is_some()).map(|optional| optional.root)
    }

    /// Says whether the walks to come may let failing rows through.
    #[inline(always)]
    pub fn allow_pauses(&mut self, may_pause: bool) {
        self.may_pause = may_pause;
        if !may_pause {
            self.resume(u64::MAX);
        }
    }

    /// Counts `rows` that need no walk, unless a pause would end among them. Says whether it did.
    #[inline(always)]
    pub fn skip(&mut self, rows: usize) -> bool {
        let after = self.rows.saturating_add(rows as u64);
        if after < self.next_resume {
            self.rows = after;
        }
        after < self.next_resume
    }

    /// Puts back the filters whose pauses end by this count of rows, to be measured afresh.
    #[cold]
    fn resume(&mut self, rows: u64) {
        for Optional { root, pause } in &mut self.optional {
            if pause.until.take_if(|until| *until <= rows).is_some() {
                self.outline.link_last(*root);
                self.measurements[*root as usize].density = 0.0;
                self.next_sample = 0;
            }
        }
        self.schedule_resume();
    }

    /// After a sample of `rows` rows that took `nanos`.
    fn pause_the_useless(&mut self, rows: usize, nanos: f32) {
        for Optional { root, pause } in &mut self.optional {
            let measurement = &self.measurements[*root as usize];
            let others = (nanos - measurement.latest.nanos) / rows as f32;
            if measurement.latest.number == self.samples && pause.judge(measurement, others, self.rows) {
                self.outline.unlink(*root);
            }
        }
        self.schedule_resume();
    }

    fn schedule_resume(&mut self) {
        self.next_resume = self.optional.iter().filter_map(|optional| optional.pause.until).min().unwrap_or(u64::MAX);
    }
}

/// Watching walks.
impl Order {
    pub fn measurement(&self, term: TermId) -> &Measurement {
        &self.measurements[term as usize]
    }

    pub fn now(&self) -> u64 {
        self.epoch.elapsed().as_nanos() as u64 - self.fetch_nanos
    }

    /// Starts a walk of `rows` rows.
    #[inline(always)]
    pub fn begin(&mut self, rows: usize) {
        self.rows += rows as u64;
        if self.rows >= self.next_resume {
            self.resume(self.rows);
        }
        self.is_sampling = self.rows >= self.next_sample;
        if self.is_sampling {
            self.samples += 1;
            self.terms_sampled = 0;
            self.opened.clear();
        }
    }

    #[inline(always)]
    pub fn is_sampling(&self) -> bool {
        self.is_sampling
    }

    /// In a sample, a term is about to see the `selected` rows.
    pub fn enter(&mut self, cx: &Call, term: TermId, selected: &[u64]) {
        let rows = words::count(cx, selected) as u32;
        self.measurements[term as usize].latest =
            Sample { number: self.samples, started: self.now(), nanos: 0.0, rows };
        self.terms_sampled += 1;
    }

    /// In a sample, a group is answered by its terms.
    pub fn open(&mut self, group: TermId) {
        self.opened.push(group);
    }

    /// In a sample, a term has left these rows of its group undecided.
    pub fn leave(&mut self, cx: &Call, term: TermId, undecided: &[u64]) {
        let now = self.now();
        let group_rows = self.outline.term(term).parent.map_or(0, |group| self.measurement(group).latest.rows);
        let measurement = &mut self.measurements[term as usize];
        measurement.latest.nanos = (now - measurement.latest.started).max(1) as f32;
        if measurement.latest.rows != 0 {
            measurement.update(group_rows, words::count(cx, undecided));
        }
    }

    /// A piece of `rows` rows has been fetched for a term, since the time `started`.
    pub fn fetched(&mut self, term: TermId, started: u64, rows: usize) {
        let nanos = self.now() - started;
        self.fetch_nanos += nanos;
        self.credit += nanos as f32 / self.trial_share;
        // Samples are spaced by the terms' own time. A dear fetch repays one by itself.
        if nanos as f32 > SAMPLE_SPACING * SAMPLE_NANOS * self.outline.terms.len() as f32 {
            self.next_sample = self.next_sample.min(self.rows);
        }
        for term in lineage(&self.outline.terms, term) {
            self.measurements[term as usize].fetch_cost = nanos as f32 / rows as f32;
        }
    }

    /// Ends a walk of `rows` rows that came to its end.
    #[inline(always)]
    pub fn end(&mut self, rows: usize) {
        if self.is_sampling {
            self.learn(rows);
        }
    }

    /// A term has failed. From now on it stays behind all that were written before it, which may be its guards.
    pub fn guard(&mut self, mut term: TermId) {
        self.end_trial();
        while let Some(group) = self.outline.term(term).parent {
            self.measurements[term as usize].is_guarded = true;
            self.rank(group);
            self.adopt(group);
            term = group;
        }
    }

    /// Puts back any term that is on trial, and says whether there was one.
    pub fn end_trial(&mut self) -> bool {
        let Some(Trial { term, behind }) = self.trial.take() else { return false };
        self.outline.unlink(term);
        self.outline.link(term, Some(behind));
        true
    }
}

/// Learning from a sample.
impl Order {
    #[inline(never)]
    fn learn(&mut self, rows: usize) {
        let started = self.measurement(self.outline.root()).latest.started;
        let nanos = (self.now() - started).max(1) as f32;
        let nanos_per_row = nanos / rows as f32;
        let sample_nanos = SAMPLE_NANOS * self.terms_sampled as f32;
        let was_trial = self.end_trial();
        if !was_trial {
            self.credit += nanos_per_row * (self.rows - self.last_sample) as f32 / self.trial_share;
        }
        if self.may_pause {
            self.pause_the_useless(rows, nanos);
        }
        let mut candidate = None;
        for index in 0..self.opened.len() {
            let group = self.opened[index];
            self.find_candidate(group, &mut candidate);
            self.sort(group);
        }

        // The time of a trial says nothing of the blocks to come.
        let is_due = self.samples < FIRST_SAMPLES && self.terms_sampled <= MOST_TERMS_HURRIED || was_trial;
        let spacing = if is_due { 0 } else { (SAMPLE_SPACING * sample_nanos / nanos_per_row) as u64 };
        self.last_sample = self.rows;
        self.next_sample = self.rows.saturating_add(spacing);
        if let Some(Candidate { term, nanos }) = candidate.filter(|_| !was_trial)
            && self.credit >= nanos + 2.0 * sample_nanos
        {
            self.credit = 0.0;
            self.trial_share = LAST_TRIAL_SHARE.min(2.0 * self.trial_share);
            self.next_sample = 0;
            self.try_in_front(term);
        }
    }

    /// Keeps in `best` the candidate that has waited longest.
    fn find_candidate(&self, group: TermId, best: &mut Option<Candidate>) {
        let group_rows = self.measurement(group).latest.rows as f32;
        let mut nanos_ahead = 0.0;
        for term in terms_of(&self.outline.terms, group) {
            let measured = self.measurement(term);
            let estimate = NANOS_PER_COST * self.outline.term(term).cost as f32;
            let (least, most) = match measured.is_known() {
                true => (measured.cost * measured.density + measured.fetch_cost, measured.cost),
                false => (estimate + measured.fetch_cost, ESTIMATE_ERROR * estimate),
            };
            let is_older = best.is_none_or(|best| measured.tried < self.measurement(best.term).tried);
            if is_older && !measured.is_guarded && WORTH_TRYING * least * group_rows < nanos_ahead {
                *best = Some(Candidate { term, nanos: most * group_rows });
            }
            if measured.latest.number == self.samples {
                nanos_ahead += measured.latest.nanos + measured.fetch_cost * measured.latest.rows as f32;
            }
        }
    }

    fn try_in_front(&mut self, term: TermId) {
        self.measurements[term as usize].tried = self.samples;
        self.trial = self.outline.unlink(term).map(|behind| Trial { term, behind });
        self.outline.link(term, None);
    }

    fn sort(&mut self, group: TermId) {
        self.rank(group);
        let current = self.expected_cost(terms_of(&self.outline.terms, group));
        if self.expected_cost(self.ranked.iter().map(|ranked| ranked.id)) < WORTH_CHANGING * current {
            self.adopt(group);
        }
    }

    /// The nanoseconds per row of terms in this order, if each decides rows regardless of the others.
    fn expected_cost(&self, terms: impl Iterator<Item = TermId>) -> f32 {
        let mut total = 0.0;
        let mut undecided = 1.0;
        let mut fetched = 1.0;
        for measured in terms.map(|term| self.measurement(term)) {
            total += undecided * measured.cost + fetched * measured.fetch_cost;
            fetched *= 1.0 - measured.decided.max(LEAST_PIECES_SPARED);
            undecided *= 1.0 - measured.decided;
        }
        total
    }

    /// Leaves the terms of a group in `ranked`, best first.
    fn rank(&mut self, group: TermId) {
        let pooled_rank = self.pooled_rank(group);
        self.ranked.clear();
        for id in terms_of(&self.outline.terms, group) {
            let (term, measured) = (self.outline.term(id), &self.measurements[id as usize]);
            let estimate = 1.0 + term.cost as f32;
            let rank = match pooled_rank {
                _ if !measured.is_known() => UNMEASURED_RANK * estimate,
                Some(rank) if is_weak(measured) => rank * estimate,
                _ => measured.full_cost() / measured.decided.max(LEAST_DECIDED),
            };
            self.ranked.push(Ranked { id, written: term.written, rank, is_guarded: measured.is_guarded });
        }
        ranking::sort(&mut self.ranked);
    }

    /// If the group has many weak terms, their rank together for each unit of estimated cost.
    fn pooled_rank(&self, group: TermId) -> Option<f32> {
        let (mut count, mut cost, mut decided, mut estimate) = (0.0, 0.0, 0.0, 0.0);
        for id in terms_of(&self.outline.terms, group).filter(|&id| is_weak(self.measurement(id))) {
            count += 1.0;
            cost += self.measurement(id).full_cost();
            decided += self.measurement(id).decided.max(LEAST_DECIDED);
            estimate += 1.0 + self.outline.term(id).cost as f32;
        }
        (count > MANY_TERMS).then(|| cost / decided / (estimate / count))
    }

    /// Links the terms of a group as they are in `ranked`.
    fn adopt(&mut self, group: TermId) {
        self.outline.relink(group, self.ranked.iter().map(|ranked| ranked.id));
    }
}

fn is_weak(measured: &Measurement) -> bool {
    measured.is_known() && measured.decided * measured.density * MANY_TERMS < 1.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::filter::compile::term::{ROOT, group_of_leaves};
    use crate::kernels::logic::Connective;
    use crate::simd::Backend;

    /// An AND of terms that have been measured to take these nanoseconds per row, and to decide these shares.
    fn measured(terms: &[(f32, f32)]) -> Order {
        let plan = group_of_leaves(Connective::And, terms.len() as u32);
        let mut order = Order::new(&Call::new(Backend::portable()), &plan).ok().unwrap();
        for (measurement, &(cost, decided)) in order.measurements[1..].iter_mut().zip(terms) {
            *measurement = Measurement { cost, decided, density: 1.0, ..Measurement::default() };
        }
        order
    }

    fn sorted(order: &mut Order) -> Vec<TermId> {
        order.sort(ROOT);
        terms_of(&order.outline.terms, ROOT).collect()
    }

    #[test]
    fn terms_are_sorted_by_their_time_for_each_row_decided_unless_a_guard_must_come_first() {
        let order = &mut measured(&[(0.1, 0.01), (4.0, 0.8), (0.2, 0.5)]);
        assert_eq!(sorted(order), [3, 2, 1]);
        order.guard(2);
        assert_eq!(sorted(order), [3, 1, 2]);
    }

    #[test]
    fn a_trial_does_not_leave_in_front_a_term_that_is_dear_to_fetch() {
        // For now the first term decides nothing, so it would be a little quicker to have the second in front.
        let order = &mut measured(&[(1.0, 0.0), (0.1, 0.9)]);
        order.measurements[2].fetch_cost = 5.0;
        order.try_in_front(2);
        assert!(terms_of(&order.outline.terms, ROOT).eq([2, 1]));
        assert!(order.end_trial());
        assert_eq!(sorted(order), [1, 2]);
    }

    #[test]
    fn many_weak_terms_keep_their_order_and_a_strong_one_passes_them() {
        let mut terms = Vec::from_iter((0..100).map(|index| (0.1, 0.0001 * (index % 7) as f32)));
        terms[60] = (0.1, 0.5);
        assert!(sorted(&mut measured(&terms)).into_iter().eq([61].into_iter().chain(1..=60).chain(62..=100)));
    }
}
