//! Damaged Parquet files.

#![no_main]
#![allow(dead_code, reason = "the other Parquet target uses the rest")]

#[path = "../../../parquet/tests/scan/fuzzed.rs"]
mod fuzzed;
#[path = "../../../parquet/tests/scan/table.rs"]
mod table;

libfuzzer_sys::fuzz_target!(init: bitsieve_fuzz::allow_panics_of_dependencies(), |input: &[u8]| {
    _ = fuzzed::damaged_file(input);
});
