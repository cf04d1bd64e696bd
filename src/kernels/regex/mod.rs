//! Regular expressions, in RE2's dialect and Java's.
//!
//! The plain way is to run an automaton over each row (`nfa`). Everything else here avoids that work:
//!
//! 1. `parse` reads the text as its dialect does, into an `expression` that has no dialect.
//! 2. `literals` sees whether that is really a list of `LIKE`s, which needs no automaton. If not, it finds literals
//!    that every match needs. The caller searches whole buffers for them, and only the rows that hold one go on.
//! 3. `skip` passes over the part of such a row that lies before any match.
//! 4. `dfa` steps several rows at once. `automaton` falls back to a smaller `alphabet` if the DFA would be too large,
//!    and then to the NFA.
//!
//! `terms` does this for each expression of a list, within `limits`.

mod alphabet;
mod automaton;
mod classes;
mod determinize;
mod dfa;
mod dialect;
mod expression;
mod limits;
mod literals;
mod named_classes;
mod nfa;
mod parse;
mod respell;
mod skip;
mod terms;
mod word_marks;

pub use automaton::Automaton;
pub use dialect::{Dialect, Options};
pub use terms::{Term, compile};
