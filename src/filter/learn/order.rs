//! The order that an evaluator runs terms in, learnt from the rows.
//!
//! Now and then a block is sampled: each term's time is taken, and the share of its rows that it decides. The terms of
//! each group are then sorted by the time that they take to decide one row, as Velox does.
//!
//! That alone can stick in a bad order. A late term sees few rows or none, so it looks dearer a row than it is, and what
//! it would decide in front is unknown. So a term that might beat those ahead of it is sometimes tried in front for one
//! block. Such trials get only a small share of the time.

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
/// An order is replaced only by one that is expected to take at most this share of its time.
const WORTH_CHANGING: f32 = 0.9;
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

/// A term that might be better in front.
#[derive(Clone, Copy)]
struct Candidate {
    term: TermId,
    /// What trying it may take.
    nanos: f32,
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
    /// The term that is in front on trial.
    trial: Option<TermId>,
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
            next_sample: 0,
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
        self.cancel_trial();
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

    fn pause_the_useless(&mut self) {
        for Optional { root, pause } in &mut self.optional {
            let measurement = &self.measurements[*root as usize];
            if measurement.latest.number == self.samples && pause.judge(measurement, self.rows) {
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
        self.cancel_trial();
        while let Some(group) = self.outline.term(term).parent {
            self.measurements[term as usize].is_guarded = true;
            self.rank(group);
            self.adopt(group);
            term = group;
        }
    }

    /// Ends any trial early, and says whether there was one.
    pub fn cancel_trial(&mut self) -> bool {
        let Some(group) = self.trial.take().and_then(|term| self.outline.term(term).parent) else { return false };
        self.rank(group);
        self.adopt(group);
        true
    }
}

/// Learning from a sample.
impl Order {
    #[inline(never)]
    fn learn(&mut self, rows: usize) {
        let started = self.measurement(self.outline.root()).latest.started;
        let nanos_per_row = (self.now() - started).max(1) as f32 / rows as f32;
        let sample_nanos = SAMPLE_NANOS * self.terms_sampled as f32;
        let was_trial = self.trial.take().is_some();
        if !was_trial {
            self.credit += nanos_per_row * (self.rows - self.last_sample) as f32 / self.trial_share;
        }
        if self.may_pause {
            self.pause_the_useless();
        }
        let mut candidate = None;
        for index in 0..self.opened.len() {
            let group = self.opened[index];
            self.find_candidate(group, &mut candidate);
            self.sort(group);
        }

        // The time of a trial says nothing of the blocks to come.
        let is_due = self.samples < FIRST_SAMPLES || was_trial;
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
                true => (measured.cost * measured.density, measured.cost),
                false => (estimate, ESTIMATE_ERROR * estimate),
            };
            let is_older = best.is_none_or(|best| measured.tried < self.measurement(best.term).tried);
            if is_older && !measured.is_guarded && WORTH_TRYING * least * group_rows < nanos_ahead {
                *best = Some(Candidate { term, nanos: most * group_rows });
            }
            if measured.latest.number == self.samples {
                nanos_ahead += measured.latest.nanos;
            }
        }
    }

    fn try_in_front(&mut self, term: TermId) {
        let Some(group) = self.outline.term(term).parent else { return };
        self.rank(group);
        let place = self.ranked.iter().position(|ranked| ranked.id == term).unwrap_or(0);
        self.ranked[..=place].rotate_right(1);
        self.adopt(group);
        self.measurements[term as usize].tried = self.samples;
        self.trial = Some(term);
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
        for measured in terms.map(|term| self.measurement(term)) {
            total += undecided * measured.full_cost();
            undecided *= 1.0 - measured.decided;
        }
        total
    }

    /// Leaves the terms of a group in `ranked`, best first.
    fn rank(&mut self, group: TermId) {
        self.ranked.clear();
        for id in terms_of(&self.outline.terms, group) {
            let (term, measured) = (self.outline.term(id), &self.measurements[id as usize]);
            let rank = match measured.is_known() {
                true => measured.full_cost() / measured.decided.max(LEAST_DECIDED),
                false => UNMEASURED_RANK * (1.0 + term.cost as f32),
            };
            self.ranked.push(Ranked { id, written: term.written, rank, is_guarded: measured.is_guarded });
        }
        ranking::sort(&mut self.ranked);
    }

    /// Links the terms of a group as they are in `ranked`.
    fn adopt(&mut self, group: TermId) {
        self.outline.relink(group, self.ranked.iter().map(|ranked| ranked.id));
    }
}
