//! A compiled pattern: the OR of any number of `LIKE`s or regular expressions.
//!
//! One `LIKE` is run by `kernels::text`. The plain way to run a list is to run each member on the rows that the others
//! left, and a `list` does so while its members are few. Past that, a member costs almost nothing:
//!
//! | members | run by | a row costs |
//! |---|---|---|
//! | exact texts, prefixes, suffixes | `anchored`: a hash table | about one look-up |
//! | needles | `needles`: an Aho-Corasick `automaton` | one look-up for each byte |
//!
//! Both hold their members `folded`, so they serve every case rule. Members with a wildcard inside stay separate.
//! `kernels::regex` turns regular expressions into `LIKE`s where it can, and else into automata that `LIKE`s prefilter.

mod alphabet;
mod anchored;
mod automaton;
mod builder;
mod compiled;
mod folded;
mod list;
mod needles;
mod options;
mod prefixes;
mod quoted;

pub use compiled::{MAX_PATTERN_SIZE, Pattern, check_pattern_size};
pub use options::{PatternKind, PatternOptions};
pub use quoted::Quoted;
