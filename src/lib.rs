//! SIMD predicate kernels for query engines.
//!
//! Start at [`api`], which is the safe Rust API. The names here at the root are the C ABI of `include/bitsieve.h`, over
//! the same core.

// Imports run one way: ffi → api → filter → predicate → kernels → driver → column → call → simd. Any may use the
// constants.
pub mod api;
mod call;
mod column;
mod constants;
mod driver;
mod ffi;
mod filter;
mod kernels;
mod predicate;
mod simd;

pub use constants::*;
pub use ffi::*;
