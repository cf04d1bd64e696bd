//! A small Parquet reader that filters pages without decoding them.
//!
//! The `parquet` crate reads the footer and the page headers, and decompresses. Then, for each row group:
//!
//! 1. `prune` decides what it can from the statistics of the group and of its pages.
//! 2. An evaluator scans the other rows. It asks a `chunk` for a `page` only where rows are still undecided.
//! 3. The caller decodes the columns that it wants, in the rows that passed and no others.

mod chunk;
mod clause;
mod field;
mod file;
mod literal;
mod page;
mod plain;
mod prune;
mod tokens;

pub use clause::Clause;
pub use field::Field;
pub use file::{ParquetFile, Passed, Totals};
