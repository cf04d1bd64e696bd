//! The one compiled form of a predicate, which a direct call and a filter both run.
//!
//! `form` lists the predicates, with each one's type check, cost and kernel: a new one is added there. `direct` runs
//! one on whole operands of any layout.

mod direct;
mod form;

pub use direct::arithmetic;
pub use form::{Held, Predicate};
