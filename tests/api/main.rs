//! The safe Rust API, as a user's crate sees it. `tests/kernels` checks the core in depth, so these check that each
//! constructor and method reaches the part of it that it names, and that mistakes are errors.

mod answers;
mod columns;
mod expressions;
mod scans;
mod stack;
