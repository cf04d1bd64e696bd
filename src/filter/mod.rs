//! A whole `WHERE` clause.
//!
//! Compiling: the caller builds a `tree`. That is put in normal form as a `draft`, made quicker by `rewrites`, and laid
//! out as a `plan`, with a `program` for each computed operand.
//!
//! Running: a `walk` goes through the plan for each block of rows, and the `machine` answers each term, by a `leaf`'s
//! kernel or from `tables` of a dictionary's answers. A `compiled` filter runs it with its memory on the stack. An
//! `evaluator` keeps that memory, learns an `order` for the terms, and can `scan` columns that come in pieces. `prune`
//! is the same walk over statistics.
//!
//! Only a condition within a function's argument recurses, and to a limit, so no tree can overflow the stack.

mod columns;
mod compiled;
mod draft;
mod evaluator;
mod explain;
mod function_rewrites;
mod inputs;
mod leaf;
mod limits;
mod machine;
mod node;
mod order;
mod plan;
mod prepared;
mod program;
mod prune;
mod ranking;
mod registers;
mod rewrites;
mod scan;
mod tables;
mod tree;
mod walk;

pub use columns::UsedColumn;
pub use compiled::Filter;
pub use evaluator::Evaluator;
pub use inputs::Batch;
pub use limits::{MAX_DEPTH, MAX_NODES, MAX_OPERANDS};
pub use node::NodeId;
pub use prune::Statistics;
pub use scan::{Piece, Pieces};
pub use tree::{Tree, check_size};
