//! Comparing by exact value, whatever the operands' types and units. Every comparison, `BETWEEN` and `IN` starts here.
//!
//! - `comparable` says which types and units go together.
//! - `value` places a literal among the values of a column's type. So `I16 < 100000` becomes TRUE, and `x < 1.5` on
//!   whole numbers becomes `x <= 1`, before any row is read.
//! - `number_comparison` chooses the loop for numbers that are then of one type.
//! - `conversion` brings a chunk of a column to another type, for when neither side is a literal.
//! - `comparison`, `between` and `membership` are the kernels.

mod between;
mod comparable;
mod comparison;
mod conversion;
mod membership;
mod number_comparison;
mod value;

pub use between::between;
pub use comparable::{check, check_between, check_supported, factors, refuse_untagged};
pub use comparison::compare;
pub use conversion::{Conversion, as_i64};
pub use membership::{convert_set, is_in, overlap};
pub use number_comparison::NumberComparison;
pub use value::{Integer, Value, order_values};
