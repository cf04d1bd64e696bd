//! A case is one question over some batches, with the contenders that answer it.

use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use regex::Regex;

use crate::contenders::read;
use crate::data::Batch;

/// One way to answer a case. A pass is one call on each of the case's batches.
pub struct Contender {
    pub name: &'static str,
    /// The result for each batch. Empty where there is nothing to compare with the others.
    pub answers: Vec<ArrayRef>,
    /// Makes the given number of passes.
    pub run: Box<dyn FnMut(u32)>,
    /// Nanoseconds a pass, for each block.
    pub samples: Vec<f64>,
}

impl Contender {
    /// Only `call` is timed. `answer` turns its result into an array, straight after the call.
    pub fn new<B: 'static, R>(
        name: &'static str,
        batches: Vec<B>,
        mut call: impl FnMut(&B) -> R + 'static,
        mut answer: impl FnMut(&B, R) -> ArrayRef,
    ) -> Self {
        let answers = batches.iter().map(|batch| answer(batch, call(batch))).collect();
        Self { answers, ..Self::unchecked(name, batches, call) }
    }

    pub fn unchecked<B: 'static, R>(
        name: &'static str,
        batches: Vec<B>,
        mut call: impl FnMut(&B) -> R + 'static,
    ) -> Self {
        let run = Box::new(move |passes| {
            for _ in 0..passes {
                for batch in &batches {
                    black_box(call(black_box(batch)));
                }
            }
        });
        Self { name, answers: Vec::new(), run, samples: Vec::new() }
    }

    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }
}

pub struct Case {
    pub rows: usize,
    pub calls: usize,
    pub bytes: usize,
    /// bitsieve, its peers, then the read loop.
    pub contenders: Vec<Contender>,
}

impl Case {
    pub fn new(batches: &[Batch], ours: Contender, peers: Vec<Contender>) -> Self {
        let (reader, bytes) = read::contender(batches);
        Self {
            rows: batches.iter().map(|batch| batch[0].len()).sum(),
            calls: batches.len(),
            bytes,
            contenders: [ours].into_iter().chain(peers).chain([reader]).collect(),
        }
    }

    /// The rows that a predicate keeps.
    pub fn hits(&self) -> usize {
        let answers = self.contenders[0].answers.iter();
        answers.filter_map(|answer| Some(answer.as_boolean_opt()?.true_count())).sum()
    }

    fn check(&self) -> Result<(), String> {
        let (ours, others) = self.contenders.split_first().expect("bitsieve comes first");
        let mut peers = others.iter().filter(|peer| !peer.answers.is_empty()).peekable();
        if peers.peek().is_none() {
            return Err("no peer gave an answer to check".into());
        }
        match peers.find(|peer| peer.answers != ours.answers) {
            Some(peer) => Err(format!("{} and {} disagree", ours.name, peer.name)),
            None => Ok(()),
        }
    }
}

/// Collects the cases of one cohort that pass the filter.
pub struct Cohort<'a> {
    name: &'a str,
    filter: &'a Regex,
    cases: Vec<(String, Case)>,
    skips_refusals: bool,
}

impl<'a> Cohort<'a> {
    pub fn new(name: &'a str, filter: &'a Regex) -> Self {
        Self { name, filter, cases: Vec::new(), skips_refusals: false }
    }

    /// Leaves out a case that the library refuses or lacks a function for, which would otherwise stop the race.
    pub fn skipping_refusals(self) -> Self {
        Self { skips_refusals: true, ..self }
    }

    /// `build` runs only for a wanted case, so a narrow filter generates little data.
    pub fn add(&mut self, name: String, build: impl FnOnce() -> Case) {
        if self.filter.is_match(&format!("{}/{name}", self.name)) {
            let case = if self.skips_refusals { catch_unwind(AssertUnwindSafe(build)).ok() } else { Some(build()) };
            self.cases.extend(case.map(|case| (name, case)));
        }
    }

    pub fn into_cases(self) -> Vec<(String, Case)> {
        self.cases
    }

    /// Fails unless every contender of every case gave the same answer.
    pub fn into_checked_cases(self) -> Result<Vec<(String, Case)>, String> {
        for (name, case) in &self.cases {
            case.check().map_err(|error| format!("{}/{name}: {error}", self.name))?;
        }
        Ok(self.cases)
    }
}
