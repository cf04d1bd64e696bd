//! SIMD predicate kernels for query engines.
//!
//! The product is the C ABI of `include/bitsieve.h`, and this crate exports exactly those names.
//! Imports run one way: `ffi → filter → kernels → column → call → simd`.

mod api;
mod call;
mod column;
mod driver;
mod ffi;
mod filter;
mod kernels;
mod predicate;
mod simd;

pub use ffi::*;
