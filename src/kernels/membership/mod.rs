//! `IN` lists, and the sets of strings that lists of patterns use too.
//!
//! A [`Set`] sorts its members, drops repeats, and picks a method by what is left: see `numbers` and `strings`.

mod affixes;
mod byte_strings;
mod cuckoo;
mod numbers;
mod set;
mod sieve;
mod sorted_numbers;
mod string_table;
mod strings;

pub use affixes::{AffixSet, Side};
pub use byte_strings::{ByteStrings, partition_point, sorted_distinct};
pub use set::Set;
pub use strings::StringSet;
