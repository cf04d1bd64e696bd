//! The safe Rust API. Like the C ABI it checks its arguments, calls the core and reports, and it uses no other way in.
//!
//! Its public types are its own, so that the core can change without changing them.

#![deny(missing_docs)]

#[cfg(feature = "arrow")]
mod arrow;
#[cfg(feature = "arrow")]
mod arrow_dictionaries;
mod column;
mod compact;
mod error;
mod evaluator;
mod expr;
pub(crate) mod extension;
mod filter;
mod functions;
mod lowering;
mod mask;
mod operators;
mod pattern;
mod set;
mod source;
mod storage;
mod types;

pub use column::Column;
pub use compact::{Compacted, Value};
pub use error::{Error, ErrorKind};
pub use evaluator::Evaluator;
pub use expr::Expr;
pub use filter::{Filter, Statistics, Verdict};
pub use mask::{Bitmap, Mask};
pub use pattern::{CaseRule, Pattern, Syntax};
pub use set::Set;
pub use source::{Piece, Source};
pub use types::{Comparison, FloatOrder, Number, Resolution, Scalar, Type, Unit};
