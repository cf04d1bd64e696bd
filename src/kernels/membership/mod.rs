//! `IN` lists and the keys of joins, and the sets of strings that lists of patterns use too.
//!
//! A [`Set`] picks a method by its members: see `numbers` and `strings`. A short list is also kept in order, for
//! rewrites and pruning. A long one is never sorted or copied whole: `keys` reads it in passes, `distinct` sizes it,
//! and `hashed_numbers` and `hashed_strings` put a `bloom` filter in front of `buckets`.

mod affixes;
mod bloom;
mod buckets;
mod byte_strings;
mod cuckoo;
mod distinct;
mod hashed_numbers;
mod hashed_strings;
mod keys;
mod members;
mod number_hash;
mod number_table;
mod numbers;
mod random_access;
mod selective;
mod set;
mod sieve;
mod sieved_numbers;
mod sorted_numbers;
mod string_table;
mod strings;

pub use affixes::{AffixSet, Side};
pub use byte_strings::{ByteStrings, partition_point, sorted_distinct};
pub use keys::in_column;
pub use set::{MOST_MEMBERS, Set};
pub use strings::StringSet;
