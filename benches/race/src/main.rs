//! Times libbitsieve beside its peers and prints the samples as JSON lines for `benches/report`.
//!
//! Usage: `bitsieve-race BLOCKS FILTER`, where FILTER is a regular expression over `cohort/case`.
//! `BITSIEVE_LIBRARY` is the shared library to load and `ACCESS_LOG` an optional web server log. If
//! `BITSIEVE_BASELINE` names another build, that is timed in place of the peers.

mod baseline;
mod case;
mod cohorts;
mod contenders;
mod data;
mod expr;
mod function;
mod timing;

use std::process::ExitCode;

use regex::Regex;

use case::{Case, Cohort};

// The peers allocate their results, so they get the allocator that their own benchmarks use.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match race() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("bitsieve-race: {message}");
            ExitCode::FAILURE
        }
    }
}

fn race() -> Result<(), String> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [blocks, filter] = arguments.as_slice() else {
        return Err("usage: bitsieve-race BLOCKS FILTER".into());
    };
    let blocks = blocks.parse().map_err(|error| format!("BLOCKS: {error}"))?;
    let filter = Regex::new(filter).map_err(|error| format!("FILTER: {error}"))?;
    let backend = contenders::bitsieve::load()?;
    data::text::load_log()?;
    timing::pin_to_one_cpu();

    println!(r#"{{"backend":{backend:?},"log":{}}}"#, data::text::has_log());
    let mut any = false;
    for (index, (name, fill)) in cohorts::all().iter().enumerate() {
        let mut cohort = Cohort::new(name, &filter);
        fill(&mut cohort);
        let mut cases = cohort.into_checked_cases()?;
        any |= !cases.is_empty();
        if contenders::bitsieve::has_baseline() {
            cases = baseline::pair(cases, name, *fill, &filter);
        }
        if cases.is_empty() {
            continue;
        }
        let label = format!("[{}/{}] {name}, {} cases", index + 1, cohorts::all().len(), cases.len());
        timing::measure(&mut cases, blocks, &label);
        let cases: Vec<String> = cases.iter().map(|(name, case)| json(name, case)).collect();
        println!(r#"{{"cohort":{name:?},"cases":[{}]}}"#, cases.join(","));
    }
    if !any {
        let names: Vec<_> = cohorts::all().iter().map(|(name, _)| *name).collect();
        return Err(format!("no case matches `{filter}`; the cohorts are {}", names.join(", ")));
    }
    Ok(())
}

/// Case names hold only printable characters, for which Rust's quoting is also JSON's.
fn json(name: &str, case: &Case) -> String {
    let samples: Vec<String> =
        case.contenders.iter().map(|contender| format!("{:?}:{:.1?}", contender.name, contender.samples)).collect();
    format!(
        r#"{{"name":{name:?},"rows":{},"calls":{},"bytes":{},"hits":{},"ns":{{{}}}}}"#,
        case.rows,
        case.calls,
        case.bytes,
        case.hits(),
        samples.join(",")
    )
}
