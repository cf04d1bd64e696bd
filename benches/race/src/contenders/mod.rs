//! Everything that is timed: bitsieve, its peers, and the loop that only reads.

pub mod arrow;
pub mod arrow_functions;
pub mod bitsieve;
pub mod join_tables;
pub mod parquet;
pub mod read;
pub mod regex_engines;
pub mod rowwise;
#[cfg(feature = "vortex")]
pub mod vortex;

use crate::case::{Case, Contender};
use crate::data::Batch;
use crate::expr::Expr;

/// arrow-rs and Vortex.
pub fn libraries(expr: &Expr, batches: &[Batch]) -> Vec<Contender> {
    vec![
        arrow::contender(expr, batches),
        #[cfg(feature = "vortex")]
        vortex::contender(expr, batches),
    ]
}

/// The usual case: bitsieve against arrow-rs and Vortex, on the same memory.
pub fn against_libraries(expr: &Expr, batches: &[Batch]) -> Case {
    let ours = bitsieve::contender(expr, bitsieve::describe(batches));
    Case::new(batches, ours, libraries(expr, batches))
}
