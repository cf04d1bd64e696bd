//! The machinery that every kernel shares, so that a kernel is only its test.
//!
//! - `blocks` walks the rows 4,096 at a time, and applies selection, validity and negation.
//! - `in_place` skips that for a test that may run on every row.
//! - `numbers` and `strings` feed a test 64 rows at a time, from any layout that has random access.
//! - `chunks` cuts a block into parts whose converted numbers fit a small buffer.
//! - `unary` tests a constant once.

pub mod chunks;
pub mod numbers;
pub mod strings;
pub mod unary;

mod blocks;
mod in_place;
mod job;
mod selected_rows;

pub use blocks::{BLOCK_WORDS, Block, check_codes, drive, fill, null_unless_true};
pub use in_place::InPlace;
pub use job::{Job, nested};
pub use selected_rows::{MaskStats, SelectedRows};
