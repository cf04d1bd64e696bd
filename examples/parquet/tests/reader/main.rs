//! The reader against the `parquet` crate's own, on files that the tests write.

mod command;
mod files;
mod rows;
mod scans;
