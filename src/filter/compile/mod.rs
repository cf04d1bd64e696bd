//! Compiling: from the tree that a caller builds to a plan.

pub mod binder;
pub mod columns;
pub mod draft;
pub mod function_rewrites;
pub mod limits;
pub mod node;
pub mod plan;
pub mod prepared;
pub mod program;
pub mod ranking;
pub mod rewrites;
pub mod term;
pub mod tree;
