//! A whole `WHERE` clause, in four rooms. Each opens with its plain algorithm and an example.
//!
//! | room      | job                                                                      |
//! |-----------|--------------------------------------------------------------------------|
//! | `compile` | turns the tree that a caller builds into a plan                          |
//! | `run`     | takes a plan and some rows to a mask, for one call or for an evaluator   |
//! | `learn`   | keeps what outlasts a block: dictionaries' answers, and the terms' order |
//! | `prune`   | takes the same plan over statistics, with a zone for a row               |
//!
//! Only a condition within a function's argument recurses, and to a limit, so no tree can overflow the stack.

mod compile;
mod explain;
mod learn;
mod prune;
mod run;
#[cfg(test)]
mod tests;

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
