//! The machinery that every kernel shares, so that a kernel is only its test.
//!
//! - `blocks` walks a `job`'s rows 4,096 at a time, and applies selection, validity and negation.
//! - `in_place` skips that for a test that may run on every row.
//! - `numbers` and `strings` feed a test 64 rows at a time, from any layout that has random access.
//! - `arguments` does the same for a function, which gives a value a row.
//! - `views` answers a test of strings from their views, before they are loaded.
//! - `chunks` cuts a block into parts whose converted numbers fit a small buffer.
//! - `decoded` gives a kernel random access to each block of a layout that has none.
//! - `unary` tests a constant once, and `answers` a dictionary once an entry.

pub mod chunks;
pub mod decoded;
pub mod numbers;
pub mod strings;
pub mod unary;
pub mod views;
pub mod words;

mod answers;
mod arguments;
mod blocks;
mod in_place;
mod job;
mod live_block;
mod selected_rows;

pub use answers::{AnswerTable, CodedBlock, TableState};
pub use arguments::Arguments;
pub use blocks::{BLOCK_WORDS, Block, check_codes, drive, drive_once, fill, null_unless_true};
pub use in_place::InPlace;
pub use job::{Job, nested};
pub use live_block::LiveBlock;
pub use selected_rows::{MaskStats, SelectedRows};
