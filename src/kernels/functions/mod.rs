//! The values that a filter computes: arithmetic, casts and functions, a block of rows at a time.
//!
//! Each has one [`Definition`], in the file of its kernel, and [`FUNCTIONS`] lists those that a caller can name. The
//! binder, the plan's text, the rewrites and the machine know a function only by its definition.
//!
//! A result is numbers side by side, bits, or for text a pointer view into the input. `choice` has the part of
//! `COALESCE` and `IF` that moves values; the filter decides which rows take which argument.

mod abs;
mod bit_and;
mod cast;
mod date_parts;
mod length;
mod operators;
mod position;
mod quotient;
mod substring;
mod trim;

mod calendar;
mod choice;
mod definition;
mod fault;
mod floor_division;
mod integers;
mod inverse;
mod to_float;
mod views;

pub use cast::CAST;
pub use choice::{CommonType, copy_rows};
pub use definition::{CanFail, Definition, Function, Inverse, MOST_ARGUMENTS, Takes, result_column};
pub use integers::Integers;
pub use inverse::{Monotone, Results, Steps, TextTest};
pub use operators::operator;
pub use quotient::{QUOTIENT_AGAINST_VALUE, VALUE_AGAINST_QUOTIENT};
pub use to_float::nearest_float;

/// The functions of `bsv_node_call`, but for the two choices.
pub static FUNCTIONS: &[&Definition] = &[
    &abs::ABS,
    &bit_and::BIT_AND,
    &date_parts::YEAR,
    &date_parts::MONTH,
    &date_parts::DAY,
    &date_parts::DAY_OF_WEEK,
    &date_parts::HOUR,
    &date_parts::MINUTE,
    &length::LENGTH,
    &position::POSITION,
    &substring::SUBSTRING,
    &trim::TRIM,
    &trim::LTRIM,
    &trim::RTRIM,
];
