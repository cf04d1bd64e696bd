//! An Aho-Corasick automaton that says only whether a text holds any needle.
//!
//! A state is the longest end of the text so far that starts a needle: a node of the needles' trie. The plain automaton
//! keeps each node's edges and a failure link, to the state of its longest proper suffix. On a symbol with no edge it
//! follows links until one has it. That is linear in the text, and its size is linear in the needles.
//!
//! A row of a table that holds the outcome for every symbol makes a step one load, but takes far more memory. Text is
//! mostly in the states near the root, so those get rows until a budget is spent, and deeper ones stay plain. So one
//! more needle never changes the method.
//!
//! The `aho-corasick` crate has a mixed form too, but it steps one text at a time, folds only ASCII, and aborts when
//! memory runs out. The race's `needles` and `lists` cohorts time it: stepping rows abreast makes ours the quicker, until
//! the table outgrows its budget.

use crate::call::{Call, Result};
use crate::kernels::membership::ByteStrings;
use std::ops::Range;

/// The most that the table takes. In the race's `lists` cohort it holds most states of 10,000 needles.
pub const TABLE_BYTES: usize = 16 << 20;

/// Symbols that the automaton treats alike: a column of the table.
pub type Class = u16;
/// Symbols in no needle.
pub const OTHER: Class = 0;
/// Leaves the state as it is.
pub const SKIP: Class = 1;
/// Ends the search with no answer.
pub const GIVE_UP: Class = 2;
pub const FIRST_NEEDLE_CLASS: Class = 3;

/// Where its row starts in the table, or [`PLAIN`] plus its index among the plain states. The first three rows are those
/// of a match, of having given up, and of the root. No symbol leads out of the first two.
pub type State = u32;
pub const MATCHED: State = 0;
const PLAIN: State = 1 << 31;

struct PlainState {
    /// Its edges start where those of the state before end.
    edges_end: u32,
    failure: State,
}

#[derive(Clone, Copy)]
struct Edge {
    class: Class,
    target: State,
}

/// A node whose edges are yet to be made.
struct Pending {
    /// Those that start with the node's text.
    needles: Range<u32>,
    /// The bytes of that text.
    depth: u32,
    failure: State,
}

pub struct Automaton {
    table: Vec<State>,
    /// The number of classes, and so the length of a row.
    width: u32,
    plain_states: Vec<PlainState>,
    /// Those of each plain state, by ascending class.
    edges: Vec<Edge>,
}

impl Automaton {
    /// `needles` ascend, have under 2 GiB, and none is empty or starts with another. `read` gives the class of the
    /// symbol that some bytes start with, and its size. Classes ascend as their symbols' bytes do, and are below `width`.
    pub fn new(
        cx: &Call,
        needles: &ByteStrings,
        width: Class,
        read: impl Fn(&[u8]) -> (Class, usize),
        table_bytes: usize,
    ) -> Result<Self> {
        let nodes = most_nodes(needles);
        let rows = (table_bytes / size_of::<State>() / usize::from(width)).min(2 + nodes).max(3);
        let mut automaton =
            Self { table: Vec::new(), width: width.into(), plain_states: Vec::new(), edges: Vec::new() };
        cx.reserve(&mut automaton.table, rows * usize::from(width))?;
        cx.reserve(&mut automaton.plain_states, 2 + nodes - rows)?;
        cx.reserve(&mut automaton.edges, if rows < 2 + nodes { 2 + nodes - rows + needles.len() } else { 0 })?;
        for state in [MATCHED, automaton.gave_up()] {
            automaton.table.extend(std::iter::repeat_n(state, width.into()));
        }

        // Breadth first, so that a node's failure link, which is nearer the root, is finished before it.
        let root = automaton.root();
        let mut level = cx.collect([Pending { needles: 0..needles.len() as u32, depth: 0, failure: root }])?;
        let mut next_level = Vec::new();
        let mut edges = Vec::new();
        let mut states = 3;
        while !level.is_empty() {
            for mut node in level.drain(..) {
                let rest_of = |needle: u32| &needles.get(needle as usize)[node.depth as usize..];
                edges.clear();
                while let Some(first) = node.needles.next() {
                    let (class, size) = read(rest_of(first));
                    node.needles.start +=
                        node.needles.clone().take_while(|&other| read(rest_of(other)).0 == class).count() as u32;
                    let failure = if node.depth == 0 { root } else { automaton.step(node.failure, class) };
                    // A needle that holds another ends where that does, and gets no more states.
                    let mut target = MATCHED;
                    if rest_of(first).len() > size && failure != MATCHED {
                        target = if states < rows {
                            states as u32 * automaton.width
                        } else {
                            PLAIN + (states - rows) as u32
                        };
                        states += 1;
                        let child =
                            Pending { needles: first..node.needles.start, depth: node.depth + size as u32, failure };
                        cx.push(&mut next_level, child)?;
                    }
                    cx.push(&mut edges, Edge { class, target })?;
                }
                if automaton.table.len() < rows * usize::from(width) {
                    automaton.add_row(node.failure, &edges);
                } else {
                    cx.extend(&mut automaton.edges, &edges)?;
                    let edges_end = automaton.edges.len() as u32;
                    cx.push(&mut automaton.plain_states, PlainState { edges_end, failure: node.failure })?;
                }
            }
            std::mem::swap(&mut level, &mut next_level);
        }
        Ok(automaton)
    }

    /// The table has room for it.
    fn add_row(&mut self, failure: State, edges: &[Edge]) {
        let start = self.table.len();
        let width = self.width as usize;
        if start == self.root() as usize {
            self.table.extend(std::iter::repeat_n(failure, width));
            self.table[start + usize::from(GIVE_UP)] = self.gave_up();
        } else {
            self.table.extend_from_within(failure as usize..failure as usize + width);
        }
        let row = &mut self.table[start..];
        row[usize::from(SKIP)] = start as State;
        edges.iter().for_each(|edge| row[usize::from(edge.class)] = edge.target);
    }

    #[inline(always)]
    pub fn gave_up(&self) -> State {
        self.width
    }

    /// The states below it are final.
    #[inline(always)]
    pub fn root(&self) -> State {
        2 * self.width
    }

    /// `None` for a plain state: the test for one is the table's bounds check.
    #[inline(always)]
    pub fn step_in_table(&self, state: State, class: Class) -> Option<State> {
        self.table.get(state as usize + usize::from(class)).copied()
    }

    #[inline(always)]
    pub fn step(&self, state: State, class: Class) -> State {
        self.step_in_table(state, class).unwrap_or_else(|| self.step_from_plain(state, class))
    }

    #[inline(never)]
    fn step_from_plain(&self, mut state: State, class: Class) -> State {
        if class == SKIP {
            return state;
        }
        while let Some(index) = state.checked_sub(PLAIN) {
            let PlainState { edges_end, failure } = self.plain_states[index as usize];
            let edges_start = index.checked_sub(1).map_or(0, |before| self.plain_states[before as usize].edges_end);
            let edges = &self.edges[edges_start as usize..edges_end as usize];
            match edges.binary_search_by_key(&class, |edge| edge.class) {
                Ok(found) => return edges[found].target,
                Err(_) => state = failure,
            }
        }
        self.table[state as usize + usize::from(class)]
    }

    pub fn states(&self) -> usize {
        self.table.len() / self.width as usize + self.plain_states.len()
    }
}

/// The nodes of a trie of bytes that aren't leaves: the root, and those that each needle adds to the one before.
fn most_nodes(needles: &ByteStrings) -> usize {
    let before = [&[][..]].into_iter().chain(needles.iter());
    let added = needles.iter().zip(before).map(|(needle, before)| {
        let shared = needle.iter().zip(before).take_while(|(a, b)| a == b).count();
        needle.len() - 1 - shared
    });
    1 + added.sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Backend;

    fn class_of(byte: u8) -> Class {
        FIRST_NEEDLE_CLASS + Class::from(byte - b'0')
    }

    fn build(needles: &[&str], table_bytes: usize) -> Automaton {
        let cx = Call::new(Backend::portable());
        let needles = ByteStrings::collect(&cx, needles.iter().map(|needle| needle.as_bytes())).ok().expect("memory");
        Automaton::new(&cx, &needles, 5, |bytes| (class_of(bytes[0]), 1), table_bytes).ok().expect("memory")
    }

    #[test]
    fn every_short_text_is_answered_as_by_a_search_whatever_the_budget() {
        let needles = ["0000011", "00101", "0100100", "101101", "1100111", "11100101"];
        for rows in [0, 4, 9, 16, 100] {
            let automaton = build(&needles, rows * 5 * size_of::<State>());
            assert_eq!(automaton.plain_states.is_empty(), rows == 100);
            for number in 1..4096 {
                let text = &format!("{number:b}")[1..];
                let classes = text.bytes().flat_map(|byte| [class_of(byte), SKIP]);
                let state = classes.fold(automaton.root(), |state, class| automaton.step(state, class));
                assert_eq!(state == MATCHED, needles.iter().any(|needle| text.contains(needle)), "{text}, {rows} rows");
                assert!(state == MATCHED || automaton.step(state, GIVE_UP) == automaton.gave_up());
            }
        }
    }

    #[test]
    fn a_needle_that_holds_another_gets_no_states_past_it() {
        assert_eq!(build(&["0110101010101", "11"], TABLE_BYTES).states(), 3 + ["0", "01", "1"].len());
    }
}
