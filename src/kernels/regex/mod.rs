//! Regular expressions, in RE2's dialect and Java's.
//!
//! The plain way is to run an automaton over each row (`nfa`). Everything else here avoids that work:
//!
//! 1. `parse` reads the text as its dialect does, into an `expression` that has no dialect.
//! 2. `literals` sees whether that is really a list of `LIKE`s, which needs no automaton.
//! 3. `landmarks` finds stretches of bytes that every match holds, such as three digits, a dash and two digits. A
//!    `search` cuts rows into `lines` of 64 places, which `probes` and `buckets` test. A row with none can't match.
//! 4. From just before the landmark, a `dfa` steps several rows at once. Its `cache` of states is filled as rows reach
//!    them, so an expression whose whole DFA would be huge costs no more to compile than a small one.
//! 5. A row that needs a state which the cache can't take goes to the NFA.
//!
//! `automaton` drives the last three, and `terms` compiles a list within `limits`.
//!
//! The `regex-syntax` and `regex-automata` crates could parse and build automata, but they abort if memory runs out,
//! read a third dialect, and allocate while they match.

mod adjacent;
mod alphabet;
mod automaton;
mod backoff;
mod buckets;
mod byte_set;
mod cache;
mod classes;
mod context;
mod dfa;
mod dialect;
mod encoding;
mod expression;
mod landmarks;
mod limits;
mod lines;
mod literals;
mod named_classes;
mod nfa;
mod parse;
mod probes;
mod program;
mod search;
mod state_set;
mod terms;

pub use automaton::Automaton;
pub use backoff::Backoff;
pub use dialect::{Dialect, NEWEST_JDK, Options};
pub use terms::{MOST_APART, Term, compile};
