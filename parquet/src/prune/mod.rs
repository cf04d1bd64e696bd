//! Deciding rows without reading them: row groups by their statistics, dictionaries and Bloom filters, and then ranges
//! of rows by the page index.

mod bloom;
mod dictionary;
mod statistics;
mod summary;

pub use bloom::Keys;
pub use dictionary::excludes as dictionary_excludes;
pub use summary::{PageSummaries, Summary};

use crate::error::Result;
use crate::schema::Input;
use bitsieve::api::{Filter, Statistics, Verdict};
use statistics::Arrays;
use std::ops::Range;

/// The scan's own filter, or one that was attached. A row must pass them all.
pub struct Conjunct {
    pub filter: Filter,
    /// Whether its failing rows may be let through.
    pub is_optional: bool,
}

/// What is known of one of the filters' columns, in consecutive ranges of a row group's rows.
pub struct Known<'a> {
    pub column: usize,
    pub input: &'a Input,
    pub pages: &'a PageSummaries,
}

/// A verdict for each of some ranges that cover a row group. Neighbours differ.
pub fn zones(conjuncts: &[&Conjunct], columns: &[Known], rows: usize) -> Result<Vec<(Range<usize>, Verdict)>> {
    // The pages of different columns need not line up, so a zone ends wherever any column's page does.
    let mut edges: Vec<_> = columns.iter().flat_map(|known| known.pages.first_rows()).chain([0, rows]).collect();
    edges.sort_unstable();
    edges.dedup();
    let zones: Vec<_> = edges.windows(2).map(|pair| pair[0]..pair[1]).collect();

    let arrays = columns.iter().map(|known| Arrays::new(known.input, zones.iter().map(|zone| known.pages.of(zone))));
    let arrays = arrays.collect::<Result<Vec<_>>>()?;
    let mut statistics = vec![Statistics::default(); columns.iter().map(|known| known.column + 1).max().unwrap_or(0)];
    for (known, arrays) in columns.iter().zip(&arrays) {
        statistics[known.column] = arrays.lend()?;
    }

    let mut verdicts = vec![Verdict::AllPass; zones.len()];
    for conjunct in conjuncts {
        for (verdict, own) in verdicts.iter_mut().zip(conjunct.filter.prune(&statistics, zones.len())?) {
            *verdict = match (*verdict, own) {
                (_, Verdict::NonePass) => Verdict::NonePass,
                (Verdict::AllPass, Verdict::MustRead) if !conjunct.is_optional => Verdict::MustRead,
                (so_far, _) => so_far,
            };
        }
    }
    let mut joined: Vec<_> = zones.into_iter().zip(verdicts).collect();
    joined.dedup_by(|(next, next_verdict), (last, verdict)| {
        if verdict == next_verdict {
            last.end = next.end;
        }
        verdict == next_verdict
    });
    Ok(joined)
}
