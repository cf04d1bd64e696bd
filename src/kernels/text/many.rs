//! Many needles in one pass, by Aho-Corasick.

use super::search::extent;
use crate::call::{Call, Result, fail};
use crate::column::Rows;
use crate::simd::{Ones, Simd, vectorized};
use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};

/// Up to this many needles, a vector scan for each, over rows that the first has brought into cache, is faster.
pub const SCANNED_SEPARATELY: usize = 8;
/// A full table takes up to 1 KiB for each byte of the needles.
const LARGEST_TABULATED: usize = 16 << 10;

pub struct Automaton(AhoCorasick);

impl Automaton {
    pub fn new<'a>(cx: &Call, needles: impl Iterator<Item = &'a [u8]> + Clone, ignores_case: bool) -> Result<Self> {
        let size: usize = needles.clone().map(<[u8]>::len).sum();
        let (kind, per_byte) = match size {
            ..=LARGEST_TABULATED => (AhoCorasickKind::DFA, 2048),
            _ => (AhoCorasickKind::ContiguousNFA, 256),
        };
        // The crate aborts if memory runs out, so more than it can need is asked for first.
        let mut reservation = Vec::<u8>::new();
        cx.reserve(&mut reservation, size * per_byte + (2 << 20))?;
        drop(std::hint::black_box(reservation));

        let mut builder = AhoCorasick::builder();
        builder
            .kind(Some(kind))
            .match_kind(MatchKind::LeftmostFirst)
            .dense_depth(2)
            .ascii_case_insensitive(ignores_case);
        match builder.build(needles) {
            Ok(automaton) => Ok(Self(automaton)),
            Err(error) => fail!(cx, Limit, "texts: {error}"),
        }
    }

    /// Rows that lie together are searched as one buffer, from hit to hit.
    pub fn search<S: Simd>(&self, s: S, rows: &Rows, live: u64) -> u64 {
        let (spans, mut found, mut left) = (rows.spans(live)[0], 0, live);
        if let Some(extent) = vectorized!(s, extent(s, spans, &rows.sizes, usize::MAX)) {
            // No needle starts from `searched` up to `hit`.
            let (mut searched, mut hit) = (0, None::<std::ops::Range<usize>>);
            for row in Ones(spans.rows) {
                let start = spans.starts[row] as usize;
                let end = start + rows.sizes[row] as usize;
                if hit.as_ref().is_none_or(|hit| hit.start < start) {
                    let next = self.0.find(Input::new(spans.bytes).span(start..extent.end));
                    (searched, hit) = (start, Some(next.map_or(extent.end..usize::MAX, |next| next.range())));
                }
                // A hit that runs past the row may hide a shorter one, so that row stays open.
                if let Some(hit) = hit.as_ref().filter(|hit| searched <= start && (end <= hit.start || hit.end <= end))
                {
                    (found, left) = (found | u64::from(hit.end <= end) << row, left ^ 1 << row);
                }
            }
        }
        found | rows.select(left, |_, text| self.0.is_match(text.bytes()))
    }
}
