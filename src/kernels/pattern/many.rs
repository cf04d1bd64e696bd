//! Many needles in one pass, by Aho-Corasick.

use crate::call::{Call, Result, fail};
use crate::column::Rows;
use crate::simd::Ones;
use aho_corasick::automaton::Automaton as _;
use aho_corasick::nfa::{contiguous, noncontiguous};
use aho_corasick::{Anchored, Input, MatchKind, dfa::DFA};

/// Up to this many needles, a vector scan for each, over rows that the first has brought into cache, is faster.
pub const SCANNED_SEPARATELY: usize = 12;
/// A full table takes up to 1 KiB for each byte of the needles.
const LARGEST_TABULATED: usize = 32 << 10;
/// Each step through the table waits for the last, so this many rows step together.
const ABREAST: usize = 4;

pub enum Automaton {
    Table(DFA),
    Compact(contiguous::NFA),
}

impl Automaton {
    pub fn new<'a>(cx: &Call, needles: impl Iterator<Item = &'a [u8]> + Clone, ignores_case: bool) -> Result<Self> {
        let size: usize = needles.clone().map(<[u8]>::len).sum();
        let is_small = size <= LARGEST_TABULATED;
        // The crate aborts if memory runs out, so more than it can need is asked for first.
        let mut reservation = Vec::<u8>::new();
        cx.reserve(&mut reservation, size * if is_small { 2048 } else { 256 } + (2 << 20))?;
        drop(std::hint::black_box(reservation));

        // Leftmost matching keeps one needle a state, where the standard kind may keep them all.
        let mut builder = noncontiguous::Builder::new();
        builder
            .match_kind(MatchKind::LeftmostFirst)
            .prefilter(false)
            .dense_depth(2)
            .ascii_case_insensitive(ignores_case);
        let built = builder.build(needles).and_then(|trie| match is_small {
            true => DFA::builder().build_from_noncontiguous(&trie).map(Self::Table),
            false => contiguous::NFA::builder().build_from_noncontiguous(&trie).map(Self::Compact),
        });
        built.or_else(|error| fail!(cx, Limit, "texts: {error}"))
    }

    /// The `live` rows that hold a needle.
    pub fn search(&self, rows: &Rows, live: u64) -> u64 {
        match self {
            Self::Table(table) => step_abreast(table, rows, live),
            Self::Compact(nfa) => rows
                .select(live, |_, text| matches!(nfa.try_find(&Input::new(text.bytes()).earliest(true)), Ok(Some(_)))),
        }
    }
}

fn step_abreast(table: &DFA, rows: &Rows, live: u64) -> u64 {
    let start = table.start_state(Anchored::No).expect("it was built unanchored");
    let (mut waiting, mut found) = (Ones(live), 0);
    let take = |row| (row, rows.text(row).bytes(), start);
    let Some(first) = waiting.next() else { return 0 };
    // A lane with no row of its own repeats another's.
    let mut lanes = [take(first); ABREAST];
    lanes[1..].iter_mut().zip(&mut waiting).for_each(|(lane, row)| *lane = take(row));
    loop {
        let steps = lanes.iter().map(|lane| lane.1.len()).min().unwrap_or(0);
        let (texts, mut states, mut done) = (lanes.map(|lane| &lane.1[..steps]), lanes.map(|lane| lane.2), 0);
        // With no prefilter, the first special state that a row reaches is a match.
        while done < steps && !states.iter().any(|&state| table.is_special(state)) {
            for (state, text) in states.iter_mut().zip(texts) {
                *state = table.next_state(Anchored::No, *state, text[done]);
            }
            done += 1;
        }
        let mut finished = 0;
        for (index, (lane, state)) in lanes.iter_mut().zip(states).enumerate() {
            (lane.1, lane.2) = (&lane.1[done..], state);
            found |= u64::from(table.is_match(state)) << lane.0;
            finished |= u64::from(table.is_special(state) | lane.1.is_empty()) << index;
        }
        for index in Ones(finished) {
            if let Some(row) = waiting.next() {
                (lanes[index], finished) = (take(row), finished ^ 1 << index);
            }
        }
        let Some(busy) = Ones(!finished).next().filter(|&index| index < ABREAST) else { return found };
        Ones(finished).for_each(|index| lanes[index] = lanes[busy]);
    }
}
