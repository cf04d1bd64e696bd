//! The safe Rust API.
//!
//! Describe your memory as [`Column`]s, write a clause as an [`Expr`], and compile it to a [`Filter`], whose answer is a
//! [`Mask`] with a bit for each row.
//!
//! ```
//! use bitsieve::api::{Column, Expr, Filter, Type};
//!
//! let status = Expr::column(0, Type::I32);
//! let path = Expr::column(1, Type::Bytes);
//! let filter = Filter::new(&(status.ge(500) & path.like("/api/%")))?;
//!
//! let batch = [Column::numbers(&[200, 503, 500]), Column::offsets32(&[0, 6, 12, 14], b"/api/a/api/b/c")];
//! let mask = filter.run(&batch, 3, None)?;
//! assert_eq!(mask.indices().collect::<Vec<_>>(), [1]);
//! # Ok::<(), bitsieve::api::Error>(())
//! ```
//!
//! A scan gives each thread an [`Evaluator`], passes over zones with [`Filter::prune`], and decodes the rows that pass
//! with [`Column::compact`]. The `arrow` feature adds methods that take arrow-rs's arrays and record batches.

// Like the C ABI, this layer checks its arguments, calls the core and reports. Its public types are its own, so that the
// core can change without changing them.
#![deny(missing_docs)]

#[cfg(feature = "arrow")]
mod arrow;
#[cfg(feature = "arrow")]
mod arrow_dictionaries;
mod column;
mod compact;
mod custom;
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
pub use set::{Set, SetOptions};
pub use source::{Piece, Source};
pub use types::{Comparison, FloatOrder, Number, Resolution, Scalar, Type, Unit};
