//! What bounds the time and memory of compiling.

use crate::call::{Call, Result, fail};

/// The bytes in one expression. The syntax tree takes a few hundred times as many.
pub const MAX_EXPRESSION_SIZE: usize = 64 << 10;
/// Groups, alternations, sequences and repeats within one another. Each takes a few frames of the stack.
pub const MAX_NESTING: u32 = 100;
/// The NFA states of one automaton. Matching keeps three bits on the stack for each.
pub const MAX_STATES: usize = 32 << 10;
/// The NFA states of a whole list.
const MAX_LIST_STATES: usize = 1 << 20;
/// The expressions of a list that need an automaton. Each may get one of its own, of a kilobyte or more.
const MAX_AUTOMATA: usize = 16 << 10;
/// The ranges of code points in the large classes of a whole list. `\pL` has about 700.
const MAX_RANGES: usize = 1 << 20;
/// A class with no more ranges costs no more than the text that spells it.
const SMALL_CLASS: usize = 16;

/// What `regex-automata` may hold for one DFA: the NFA that it starts from, its sets of states, and its table.
pub const THOMPSON_BYTES: usize = 1 << 20;
pub const STATE_SET_BYTES: usize = 1 << 20;
pub const TABLE_BYTES: usize = 4 << 20;
/// The tables of a whole list, with each attempt that fails counted as [`TABLE_BYTES`]. Past it, NFAs do the rest.
const LIST_TABLE_BYTES: usize = 32 << 20;
/// The literals in the prefilters of a whole list, each of which takes up to 2 KiB. Past it, automata read every row.
const LIST_LITERALS: usize = 32 << 10;

/// More than parsing, analysing or determinising ever holds, given the limits above.
const WORKSPACE_BYTES: usize = 32 << 20;
const WORKSPACE_PER_BYTE: usize = 1 << 10;

/// The crates abort if memory runs out, so more than they can need for `size` bytes of text is asked for first.
pub fn check_workspace(cx: &Call, size: usize) -> Result {
    let mut workspace = Vec::<u8>::new();
    cx.reserve(&mut workspace, WORKSPACE_BYTES + WORKSPACE_PER_BYTE * size)?;
    drop(std::hint::black_box(workspace));
    Ok(())
}

/// What the expressions of one list have used so far.
#[derive(Default)]
pub struct Budget {
    automata: usize,
    states: usize,
    literals: usize,
    ranges: usize,
    table_bytes: usize,
}

impl Budget {
    /// For an expression that needs an automaton.
    pub fn spend_states(&mut self, cx: &Call, states: usize) -> Result {
        self.automata += 1;
        if self.automata > MAX_AUTOMATA {
            fail!(cx, Limit, "the list is past the limit of {MAX_AUTOMATA} expressions that need an automaton");
        }
        if states > MAX_STATES {
            fail!(cx, Limit, "with its repeats written out, the expression is past the limit of {MAX_STATES} states");
        }
        self.states += states;
        if self.states > MAX_LIST_STATES {
            fail!(
                cx,
                Limit,
                "with their repeats written out, the expressions are past the limit of {MAX_LIST_STATES} states"
            );
        }
        Ok(())
    }

    pub fn spend_ranges(&mut self, cx: &Call, ranges: usize) -> Result {
        if ranges > SMALL_CLASS {
            self.ranges += ranges;
        }
        if self.ranges > MAX_RANGES {
            fail!(cx, Limit, "the classes are past the limit of {MAX_RANGES} ranges of code points");
        }
        Ok(())
    }

    /// Whether there was room for them.
    pub fn spend_literals(&mut self, literals: usize) -> bool {
        let has_room = self.literals + literals <= LIST_LITERALS;
        if has_room {
            self.literals += literals;
        }
        has_room
    }

    pub fn allows_table(&self) -> bool {
        self.table_bytes < LIST_TABLE_BYTES
    }

    pub fn spend_table(&mut self, bytes: usize) {
        self.table_bytes += bytes;
    }
}
