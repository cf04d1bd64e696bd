//! Running: from a plan and some rows to a mask.

pub mod compiled;
pub mod conjunction;
pub mod evaluator;
pub mod inputs;
mod leaf;
pub mod machine;
mod registers;
pub mod scan;
pub mod walk;
