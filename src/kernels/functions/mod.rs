//! The values that a filter computes: arithmetic, casts and functions, a block of rows at a time.
//!
//! `function` lists them. A result is numbers side by side, bits, or for text a pointer view into the input. `choice`
//! has the part of `COALESCE` and `IF` that moves values; the filter decides which rows take which argument.
//! `monotone` runs some functions backwards, so that a filter can test their argument instead.

mod calendar;
mod cast;
mod characters;
mod choice;
mod date_parts;
mod fault;
mod floor_division;
mod function;
mod integers;
mod monotone;
mod numeric;
mod text;
mod to_float;

pub use choice::{common_type, copy_rows};
pub use date_parts::DatePart;
pub use fault::OnFault;
pub use function::{Function, result_column};
pub use integers::Integers;
pub use monotone::{Monotone, float_scale};
pub use text::{Ends, TextUnit};
pub use to_float::nearest_float;
