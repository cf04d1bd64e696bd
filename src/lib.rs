//! SIMD predicate kernels for query engines.
//!
//! Describe your memory as [`Column`]s, write a clause as an [`Expr`], and compile it to a [`Filter`], whose answer is a
//! [`Mask`] with a bit for each row.
//!
//! ```
//! use bitsieve::{Column, Expr, Filter, Type};
//!
//! let status = Expr::column(0, Type::I32);
//! let path = Expr::column(1, Type::Bytes);
//! let filter = Filter::new(&(status.ge(500) & path.like("/api/%")))?;
//!
//! let batch = [Column::numbers(&[200, 503, 500]), Column::offsets32(&[0, 6, 12, 14], b"/api/a/api/b/c")];
//! let mask = filter.run(&batch, 3, None)?;
//! assert_eq!(mask.indices().collect::<Vec<_>>(), [1]);
//! # Ok::<(), bitsieve::Error>(())
//! ```
//!
//! A scan gives each thread an [`Evaluator`], passes over zones with [`Filter::prune`], and decodes the rows that pass
//! with [`Column::compact`]. The `arrow` feature adds methods that take arrow-rs's arrays and record batches.
//!
//! The names that start with `bsv_`, `BSV_` and `Arrow` are the C ABI of `include/bitsieve.h`, over the same core.

// Imports run one way: ffi → api → filter → predicate → kernels → driver → column → call → simd.
mod api;
mod call;
mod column;
mod driver;
mod ffi;
mod filter;
mod kernels;
mod predicate;
mod simd;

pub use api::*;
pub use ffi::*;
