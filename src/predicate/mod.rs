//! The one compiled form of a predicate, which a direct call and a filter both run.
//!
//! `form` lists the predicates, with each one's type check, cost and kernel: a new one is added there. `flags` makes one
//! of C's constants, `custom` of a caller's own function, and `direct` runs one on whole operands of any layout.

mod custom;
mod direct;
pub mod flags;
mod form;

pub use custom::{Callback, CustomTest};
pub use direct::arithmetic;
pub use form::{Held, Predicate};
