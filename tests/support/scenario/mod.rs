//! Random calls checked against the oracle. Each takes all of its choices from the rng.

pub mod arithmetic;
pub mod arrow;
pub mod bad_data;
pub mod clauses;
pub mod compact;
pub mod filter;
pub mod lists;
pub mod pages;
pub mod predicates;
pub mod prune;
pub mod text;
