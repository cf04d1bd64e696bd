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

mod compile;
mod explain;
mod learn;
mod prune;
mod run;

pub use compile::binder::Binder;
pub use compile::columns::UsedColumn;
pub use compile::limits::{MAX_ATTACHED, MAX_DEPTH, MAX_NODES, MAX_OPERANDS};
pub use compile::node::NodeId;
pub use compile::tree::{Tree, check_size};
pub use prune::Statistics;
pub use run::compiled::Filter;
pub use run::evaluator::Evaluator;
pub use run::inputs::{Batch, absent};
pub use run::scan::{Piece, Pieces, Start};
