//! One expression's matcher: a search for its landmarks, and the DFA around each place where they are found.

use super::adjacent::Adjacent;
use super::alphabet::Alphabet;
use super::backoff::Backoff;
use super::classes::Extent;
use super::dfa::{Cursors, Dfa};
use super::expression::{Node, Side};
use super::landmarks::Landmark;
use super::nfa::Nfa;
use super::search::{Found, Search};
use crate::call::{Call, Result, Shared};
use crate::column::{Rows, Text};
use crate::simd::{Backend, Ones, dispatch};
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// After this many false starts, the DFA reads the rest of a row. That keeps the time linear.
const MOST_FALSE_STARTS: usize = 6;
/// If a match has at most this many bytes more than one landmark, the DFA rules a place out sooner than a second would.
const SHORT_MATCH: usize = 32;

/// To spare the DFA this many bytes of a row is worth the search.
const WORTH_SKIPPING: usize = 32;
/// In a longer row that doesn't match, the search also spares the DFA what follows a false start.
const SHORT_ROW: usize = 96;
/// A tail is read backwards only if it can have no more different bytes than this. Otherwise that would rarely stop.
const MOST_TAIL_BYTES: usize = 80;

// Rough cycles for a row of 50 bytes, from the `regex` cohort.
const SEARCH_COST: usize = 12;
const STRETCH_COST: usize = 4;
const DFA_COST: usize = 100;

pub struct Automaton {
    searches: Vec<Search>,
    /// The one to run first. The text decides, since a landmark that looks rare may be in every row.
    first_search: AtomicUsize,
    /// No search helps with a row that matches from near its start.
    backoff: Backoff,
    dfa: Dfa,
    /// Bounds a match, if it must end where its row does.
    tail: Option<Extent>,
}

impl Automaton {
    pub(super) fn new(
        cx: &Call,
        alphabet: &Shared<Alphabet>,
        node: &Node,
        landmarks: &[Landmark],
        cache_bytes: usize,
    ) -> Result<Self> {
        let nfa = Nfa::new(cx, alphabet, node)?;
        let extent = node.extent(&alphabet.classes);
        let tail = (node.is_anchored(Side::End) && !nfa.is_anchored).then_some(extent);
        let useful = match extent.most {
            _ if tail.is_some_and(is_short) => 0,
            ..=SHORT_MATCH => 1,
            _ => landmarks.len(),
        };
        let mut searches = Vec::new();
        for landmark in landmarks.iter().take(useful) {
            cx.push(&mut searches, Search::new(cx, landmark, nfa.is_anchored)?)?;
        }
        Ok(Self {
            searches,
            first_search: 0.into(),
            backoff: Backoff::default(),
            dfa: Dfa::new(cx, nfa, cache_bytes)?,
            tail,
        })
    }

    /// Whether it reads only a little of most rows, from one of their ends.
    pub(super) fn keeps_to_an_end(&self) -> bool {
        self.dfa.nfa.is_anchored || self.tail.is_some_and(is_short)
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        self.searches.first().map_or(DFA_COST, |search| SEARCH_COST + STRETCH_COST * search.stretches())
    }

    /// The `live` rows that match.
    #[inline(never)]
    pub fn matches(&self, backend: Backend, rows: &Rows, live: u64) -> u64 {
        let mut cursors = Cursors { texts: [Text::exact(&[]); 64], from: [0; 64], until: [usize::MAX; 64] };
        if self.searches.is_empty() || !self.backoff.takes_turn() {
            self.start(&mut cursors, rows, live);
            return self.dfa.run(&mut cursors, live).matched;
        }
        let Found { holding, proven } = self.search(backend, &mut cursors, Some(rows), live);
        let mut open = holding & !proven;
        let little_skipped =
            Ones(open).filter(|&row| cursors.from[row] < WORTH_SKIPPING).fold(0, |all, row| all | 1 << row);
        let mut matched = proven;
        let mut false_starts = 0;
        while open != 0 {
            let outcome = self.dfa.run(&mut cursors, open);
            matched |= outcome.matched;
            open = outcome.paused;
            cursors.until = [usize::MAX; 64];
            false_starts += 1;
            if false_starts < MOST_FALSE_STARTS {
                let Found { holding, proven } = self.search(backend, &mut cursors, None, open);
                matched |= proven;
                open = holding & !proven;
            }
        }
        let unhelped =
            Ones(little_skipped).filter(|&row| matched >> row & 1 == 1 || cursors.texts[row].size <= SHORT_ROW);
        self.backoff.judge(live.count_ones() as usize, unhelped.count());
        matched
    }

    /// Gives each `live` row its cursor.
    #[inline(never)]
    fn start<'a>(&self, cursors: &mut Cursors<'a>, rows: &Rows<'a>, live: u64) {
        rows.select(live, |row, text| {
            cursors.texts[row % 64] = text;
            true
        });
        if let Some(tail) = self.tail {
            Ones(live).for_each(|row| cursors.from[row] = start_of_tail(tail, cursors.texts[row].bytes()));
        }
    }

    /// Those of the `live` rows that hold every landmark. They have cursors already, unless they come as `fresh`.
    #[inline(never)]
    fn search<'a>(
        &self,
        backend: Backend,
        cursors: &mut Cursors<'a>,
        mut fresh: Option<&Rows<'a>>,
        live: u64,
    ) -> Found {
        let has_shuffles = !matches!(backend, Backend::Portable(_));
        let reads_whole_rows = self.tail.is_none() && !self.dfa.nfa.is_anchored;
        let first = self.first_search.load(Relaxed);
        let mut found = Found { holding: live, proven: 0 };
        for index in (first..self.searches.len()).chain(0..first) {
            let search = &self.searches[index];
            let given = found.holding;
            if given == 0 || search.needs_shuffles() && !has_shuffles {
                continue;
            }
            let adjacent = fresh.filter(|_| reads_whole_rows).and_then(|rows| Adjacent::new(rows, given));
            if let (Some(rows), None) = (fresh.take(), &adjacent) {
                self.start(cursors, rows, given);
            }
            found = match &adjacent {
                Some(adjacent) => dispatch!(backend, |s| search.find_in_adjacent(s, cursors, adjacent)),
                None => dispatch!(backend, |s| search.find(s, cursors, given)),
            };
            // Those before it kept most rows, and it keeps few of them.
            if index != first && given.count_ones() > 32 && found.holding.count_ones() < 16 {
                self.first_search.store(index, Relaxed);
            }
        }
        if let Some(rows) = fresh {
            self.start(cursors, rows, live);
        }
        found
    }
}

/// Whether the DFA starts so near the end of most rows that no search would help.
fn is_short(tail: Extent) -> bool {
    tail.most <= SHORT_MATCH || tail.bytes.len() <= MOST_TAIL_BYTES
}

/// No match that ends where `text` does starts before this.
#[inline(always)]
fn start_of_tail(tail: Extent, text: &[u8]) -> usize {
    let start = text.len().saturating_sub(tail.most);
    if tail.most <= SHORT_MATCH || tail.bytes.len() > MOST_TAIL_BYTES {
        return start;
    }
    start + text[start..].iter().rposition(|&byte| !tail.bytes.contains(byte)).map_or(0, |outside| outside + 1)
}

impl fmt::Display for Automaton {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for search in &self.searches {
            match search.stretches() {
                1 => f.write_str("probes, then ")?,
                several => write!(f, "probes for {several} stretches, then ")?,
            }
        }
        write!(f, "lazy DFA of an NFA of {} states", self.dfa.nfa.states())
    }
}
