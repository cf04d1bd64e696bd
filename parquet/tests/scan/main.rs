//! The Rust API, on files that the `parquet` crate writes. `../engines` has other writers' files, and SQL.

mod attaching;
mod files;
#[cfg(feature = "sql")]
mod fuzzed;
mod pruning;
mod rows;
mod sources;
mod table;
mod writers;

#[cfg(feature = "c-api")]
#[test]
fn the_header_is_the_generated_one() {
    let generated = include_str!(env!("BITSIEVE_PARQUET_GENERATED_HEADER"));
    assert!(generated == include_str!("../../../include/bitsieve_parquet.h"), "run `make header`");
}
