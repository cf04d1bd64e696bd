//! What bounds the time and memory of compiling.

use crate::call::{Call, Result, fail};

/// The bytes in one expression.
pub const MAX_EXPRESSION_SIZE: usize = 2 << 20;
/// Groups within one another, and also alternations, sequences and repeats. Each takes a few frames of the stack.
pub const MAX_NESTING: usize = 100;
/// The NFA states of an expression, and of a list. By default RE2 has room for about 700,000 instructions, and a list
/// of short words takes more states than instructions.
const MAX_STATES: usize = 2 << 20;
/// The expressions of a list that need an automaton. Each may get one of its own, of a few kilobytes.
const MAX_AUTOMATA: usize = 16 << 10;
/// The ranges of code points in the large classes of a whole list. `\pL` has about 700.
const MAX_RANGES: usize = 1 << 20;
/// A class with no more ranges costs no more than the text that spells it.
const SMALL_CLASS: usize = 16;
/// The characters whose other cases are looked up. A class counts for at most the 3,000 that have any.
const MAX_FOLDED: usize = 8 << 20;

/// What the expressions of one list have used so far.
#[derive(Default)]
pub struct Budget {
    automata: usize,
    states: usize,
    ranges: usize,
    folded: usize,
}

impl Budget {
    /// For an expression that needs an automaton.
    pub fn spend_states(&mut self, cx: &Call, states: usize) -> Result {
        self.automata += 1;
        if self.automata > MAX_AUTOMATA {
            fail!(cx, Limit, "the list is past the limit of {MAX_AUTOMATA} expressions that need an automaton");
        }
        self.states = self.states.saturating_add(states);
        if self.states > MAX_STATES {
            fail!(cx, Limit, "with repeats written out, the pattern is past the limit of {MAX_STATES} states");
        }
        Ok(())
    }

    pub fn spend_folding(&mut self, cx: &Call, characters: usize) -> Result {
        self.folded += characters;
        if self.folded > MAX_FOLDED {
            fail!(cx, Limit, "the classes that ignore case are past the limit of {MAX_FOLDED} characters");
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
}
