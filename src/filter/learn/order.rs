//! The order that an evaluator runs terms in, learnt from the rows.
//!
//! Now and then a block is sampled: each term's time is taken, and the share of its rows that it decides. The terms of
//! each group are then sorted by the time that they take to decide one row, as Velox does.
//!
//! That alone can stick in a bad order. A late term sees few rows or none, so it looks dearer a row than it is, and what
//! it would decide in front is unknown. So a term that might beat those ahead of it is sometimes tried in front for one
//! block. Such trials get only a small share of the time.

use crate::call::{Call, Result};
use crate::driver::words;
use crate::filter::compile::plan::{Link, Plan, ROOT, terms_of};
use crate::filter::compile::program::TermId;
use crate::filter::compile::ranking::{self, Ranked};
use std::time::Instant;

/// Roughly the nanoseconds that sampling adds for each term.
const SAMPLE_NANOS: f32 = 100.0;
/// Samples are spaced so that they add a hundredth to the time, after the first few.
const SAMPLE_SPACING: f32 = 100.0;
const FIRST_SAMPLES: u64 = 4;
/// One sample can raise a cost only this much, since the thread may have been interrupted.
const MOST_RISE: f32 = 1.5;
/// An order is replaced only by one that is expected to take at most this share of its time.
const WORTH_CHANGING: f32 = 0.9;
/// A term is tried in front if those ahead of it take this many times what it might.
const WORTH_TRYING: f32 = 1.5;
/// Trials get half of the time at first. That halves with each, down to one part in this many.
const LEAST_TRIAL_SHARE: f32 = 64.0;
/// Nanoseconds for each unit of a term's estimated cost, on a quick CPU.
const NANOS_A_COST: f32 = 0.005;
/// A term that decides no row is ranked as if it decided this share, and one that has had no rows behind all of those.
const LEAST_DECIDED: f32 = 1e-4;
const UNMEASURED_RANK: f32 = 1e20;

#[derive(Clone, Copy, Default)]
pub struct Measurement {
    /// The nanoseconds that a row takes.
    pub cost: f32,
    /// The share of its rows that it decides.
    pub decided: f32,
    /// The share of its group's rows that it had when `cost` was taken: 0 until it has been.
    density: f32,
    /// The nanoseconds a row that fetching its columns takes.
    fetch_cost: f32,
    /// Whether it has failed ahead of its place as written.
    is_guarded: bool,
    /// The number of the last sample that tried it in front.
    tried: u64,
    /// The number of the last sample that reached it, and what that saw.
    sample: u64,
    started: u64,
    nanos: f32,
    rows: usize,
    rows_left: usize,
}

impl Measurement {
    pub fn is_known(&self) -> bool {
        self.density != 0.0
    }

    fn full_cost(&self) -> f32 {
        self.cost + self.fetch_cost
    }

    /// Takes in a sample in which it had this share of its group's rows.
    fn update(&mut self, density: f32) {
        let rows = self.rows as f32;
        let cost = self.nanos / rows;
        let decided = 1.0 - self.rows_left as f32 / rows;
        // A few rows say little.
        let weight = if self.is_known() { 0.5 * rows / (rows + 64.0) } else { 1.0 };
        self.decided += weight * (decided - self.decided);
        // A vector loop takes as long for few rows as for many, so a sparser sample only gives an upper bound.
        if !self.is_known() || density >= self.density / 2.0 {
            self.cost = if self.is_known() { cost.min(MOST_RISE * self.cost) } else { cost };
            self.density = density.max(self.density);
        } else {
            self.cost = cost.min(self.cost);
        }
    }
}

/// A term that might be better in front.
#[derive(Clone, Copy)]
struct Candidate {
    term: TermId,
    /// What trying it may take.
    nanos: f32,
}

pub struct Order {
    pub links: Vec<Link>,
    measurements: Vec<Measurement>,
    /// The groups that this sample has opened, and room to sort one. Both have their full capacity from the start.
    opened: Vec<TermId>,
    ranked: Vec<Ranked>,
    epoch: Instant,
    /// The time spent fetching, which the clock leaves out.
    paused_nanos: u64,
    sample: u64,
    is_sampling: bool,
    terms_sampled: usize,
    rows_since_sample: usize,
    rows_between_samples: usize,
    /// The term that is in front on trial.
    trial: Option<TermId>,
    trial_share: f32,
    /// The nanoseconds that trials may take.
    credit: f32,
}

impl Order {
    pub fn new(cx: &Call, plan: &Plan) -> Result<Self> {
        let mut order = Self {
            links: cx.copied(&plan.links)?,
            measurements: cx.filled(Measurement::default(), plan.terms.len())?,
            opened: Vec::new(),
            ranked: Vec::new(),
            epoch: Instant::now(),
            paused_nanos: 0,
            sample: 0,
            is_sampling: false,
            terms_sampled: 0,
            rows_since_sample: 0,
            rows_between_samples: 0,
            trial: None,
            trial_share: 2.0,
            credit: 0.0,
        };
        cx.reserve(&mut order.opened, plan.terms.len())?;
        cx.reserve(&mut order.ranked, plan.terms.len())?;
        Ok(order)
    }

    pub fn measurement(&self, term: TermId) -> &Measurement {
        &self.measurements[term as usize]
    }

    pub fn now(&self) -> u64 {
        self.epoch.elapsed().as_nanos() as u64 - self.paused_nanos
    }

    /// Starts a walk of `rows` rows.
    #[inline(always)]
    pub fn begin(&mut self, rows: usize) {
        self.rows_since_sample = self.rows_since_sample.saturating_add(rows);
        self.is_sampling = self.rows_since_sample >= self.rows_between_samples;
        if self.is_sampling {
            self.sample += 1;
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
        let rows = words::count(cx, selected);
        let started = self.now();
        let own = &mut self.measurements[term as usize];
        *own = Measurement { sample: self.sample, started, rows, ..*own };
        self.terms_sampled += 1;
    }

    /// In a sample, a group is answered by its terms.
    pub fn open(&mut self, group: TermId) {
        self.opened.push(group);
    }

    /// In a sample, a term has left these rows of its group undecided.
    pub fn leave(&mut self, cx: &Call, plan: &Plan, term: TermId, undecided: &[u64]) {
        let now = self.now();
        let group_rows = plan.term(term).parent.map_or(0, |group| self.measurement(group).rows);
        let own = &mut self.measurements[term as usize];
        own.nanos = (now - own.started).max(1) as f32;
        own.rows_left = words::count(cx, undecided);
        if own.rows != 0 {
            own.update(own.rows as f32 / group_rows as f32);
        }
    }

    /// A piece of `rows` rows has been fetched for a term, since the time `started`.
    pub fn fetched(&mut self, plan: &Plan, term: TermId, started: u64, rows: usize) {
        let nanos = self.now() - started;
        self.paused_nanos += nanos;
        for term in lineage(plan, term) {
            self.measurements[term as usize].fetch_cost = nanos as f32 / rows as f32;
        }
    }

    /// Ends a walk of `rows` rows that came to its end.
    #[inline(always)]
    pub fn end(&mut self, plan: &Plan, rows: usize) {
        if self.is_sampling {
            self.learn(plan, rows);
        }
    }

    /// A term has failed. From now on it stays behind all that were written before it, which may be its guards.
    pub fn guard(&mut self, plan: &Plan, term: TermId) {
        self.trial = None;
        for term in lineage(plan, term) {
            self.measurements[term as usize].is_guarded = true;
            if let Some(group) = plan.term(term).parent {
                self.rank(plan, group);
                self.adopt(group);
            }
        }
    }

    /// Ends any trial early, and says whether there was one.
    pub fn cancel_trial(&mut self, plan: &Plan) -> bool {
        let Some(group) = self.trial.take().and_then(|term| plan.term(term).parent) else { return false };
        self.rank(plan, group);
        self.adopt(group);
        true
    }

    #[inline(never)]
    fn learn(&mut self, plan: &Plan, rows: usize) {
        let nanos_a_row = (self.now() - self.measurement(ROOT).started).max(1) as f32 / rows as f32;
        let sample_nanos = SAMPLE_NANOS * self.terms_sampled as f32;
        let tried_group = self.trial.take().and_then(|term| plan.term(term).parent);
        if tried_group.is_none() {
            self.credit += nanos_a_row * self.rows_since_sample as f32 / self.trial_share;
        }
        let mut candidate = None;
        for index in 0..self.opened.len() {
            let group = self.opened[index];
            self.find_candidate(plan, group, &mut candidate);
            self.sort(plan, group);
        }

        self.rows_since_sample = 0;
        // The time of a trial says nothing of the blocks to come.
        let is_due = self.sample < FIRST_SAMPLES || tried_group.is_some();
        self.rows_between_samples = if is_due { 0 } else { (SAMPLE_SPACING * sample_nanos / nanos_a_row) as usize };
        if let Some(Candidate { term, nanos }) = candidate.filter(|_| tried_group.is_none())
            && self.credit >= nanos + 2.0 * sample_nanos
        {
            self.credit = 0.0;
            self.trial_share = LEAST_TRIAL_SHARE.min(2.0 * self.trial_share);
            self.rows_between_samples = 0;
            self.try_in_front(plan, term);
        }
    }

    /// Keeps in `best` the candidate that has waited longest.
    fn find_candidate(&self, plan: &Plan, group: TermId, best: &mut Option<Candidate>) {
        let group_rows = self.measurement(group).rows as f32;
        let mut nanos_ahead = 0.0;
        for term in terms_of(&self.links, group) {
            let own = self.measurement(term);
            let estimate = NANOS_A_COST * plan.term(term).cost as f32;
            let (least, most) =
                if own.is_known() { (own.cost * own.density, own.cost) } else { (estimate, 8.0 * estimate) };
            let is_older = best.is_none_or(|best| own.tried < self.measurement(best.term).tried);
            if is_older && !own.is_guarded && WORTH_TRYING * least * group_rows < nanos_ahead {
                *best = Some(Candidate { term, nanos: most * group_rows });
            }
            if own.sample == self.sample {
                nanos_ahead += own.nanos;
            }
        }
    }

    fn try_in_front(&mut self, plan: &Plan, term: TermId) {
        let Some(group) = plan.term(term).parent else { return };
        self.rank(plan, group);
        let place = self.ranked.iter().position(|ranked| ranked.id == term).unwrap_or(0);
        self.ranked[..=place].rotate_right(1);
        self.adopt(group);
        self.measurements[term as usize].tried = self.sample;
        self.trial = Some(term);
    }

    fn sort(&mut self, plan: &Plan, group: TermId) {
        self.rank(plan, group);
        let current = self.expected_cost(terms_of(&self.links, group));
        if self.expected_cost(self.ranked.iter().map(|ranked| ranked.id)) < WORTH_CHANGING * current {
            self.adopt(group);
        }
    }

    /// The nanoseconds a row of terms in this order, if each decides rows regardless of the others.
    fn expected_cost(&self, terms: impl Iterator<Item = TermId>) -> f32 {
        let mut total = 0.0;
        let mut undecided = 1.0;
        for own in terms.map(|term| self.measurement(term)) {
            total += undecided * own.full_cost();
            undecided *= 1.0 - own.decided;
        }
        total
    }

    /// Leaves the terms of a group in `ranked`, best first.
    fn rank(&mut self, plan: &Plan, group: TermId) {
        self.ranked.clear();
        for id in terms_of(&self.links, group) {
            let own = &self.measurements[id as usize];
            let rank = match own.is_known() {
                true => own.full_cost() / own.decided.max(LEAST_DECIDED),
                false => UNMEASURED_RANK * (1.0 + plan.term(id).cost as f32),
            };
            self.ranked.push(Ranked { id, written: plan.term(id).written, rank, is_guarded: own.is_guarded });
        }
        ranking::sort(&mut self.ranked);
    }

    /// Links the terms of a group as they are in `ranked`.
    fn adopt(&mut self, group: TermId) {
        let mut next = None;
        for ranked in self.ranked.iter().rev() {
            self.links[ranked.id as usize].next = next;
            next = Some(ranked.id);
        }
        self.links[group as usize].first = next;
    }
}

/// A term and the groups around it.
fn lineage(plan: &Plan, term: TermId) -> impl Iterator<Item = TermId> {
    std::iter::successors(Some(term), |&term| plan.term(term).parent)
}
