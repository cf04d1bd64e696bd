//! A compiled pattern: the OR of any number of `LIKE`s or regular expressions.
//!
//! One `LIKE` is run by `kernels::text`, and regular expressions by `kernels::regex`. This folder has what a list adds.

mod compiled;
mod list;
mod many;
mod options;
mod quoted;

pub use compiled::{MAX_PATTERN_SIZE, Pattern, PatternPrefix, check_pattern_size};
pub use options::{PatternKind, PatternOptions};
pub use quoted::Quoted;
