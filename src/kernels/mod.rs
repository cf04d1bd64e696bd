//! The kernels, one folder a family, over the shared machinery in this folder's files:
//!
//! - `driver` walks blocks and applies selection, validity, negation and the tail, or lets a test work `in_place`;
//! - `numbers` and `strings` feed a kernel's test 64 rows at a time, from any layout;
//! - `unary` answers for constants and small dictionaries without visiting rows.

pub mod arithmetic;
pub mod compare;
pub mod logic;
pub mod membership;
pub mod numbers;
pub mod selection;
pub mod text;

mod driver;
mod in_place;
mod picker;
mod strings;
mod unary;

pub use driver::{BLOCK_WORDS, Job, drive, nested};
