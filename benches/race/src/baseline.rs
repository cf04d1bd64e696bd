//! Racing two builds of bitsieve against each other, in place of the peers.

use std::collections::HashMap;
use std::panic;

use regex::Regex;

use crate::case::{Case, Cohort, Contender};
use crate::cohorts::Fill;
use crate::contenders::bitsieve::with_baseline;

/// Makes the cohort's `cases` again on the baseline, and gives each that contender as its only peer. Those that the
/// baseline can't run are dropped.
pub fn pair(cases: Vec<(String, Case)>, name: &str, fill: Fill, filter: &Regex) -> Vec<(String, Case)> {
    let mut cohort = Cohort::new(name, filter).skipping_refusals();
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    with_baseline(|| fill(&mut cohort));
    panic::set_hook(hook);

    let mut older: HashMap<String, Case> = cohort.into_cases().into_iter().collect();
    let count = cases.len();
    let with_older = |(name, mut case): (String, Case)| {
        let Contender { mut run, .. } = older.remove(&name)?.contenders.swap_remove(0);
        let run = Box::new(move |passes| with_baseline(|| run(passes)));
        case.contenders.truncate(1);
        case.contenders.push(Contender { name: "baseline", answers: Vec::new(), run, samples: Vec::new() });
        Some((name, case))
    };
    let paired: Vec<_> = cases.into_iter().filter_map(with_older).collect();
    if paired.len() < count {
        eprintln!("{name}: the baseline can't run {} of {count} cases", count - paired.len());
    }
    paired
}
