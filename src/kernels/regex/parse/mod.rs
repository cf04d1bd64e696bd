//! Reads an expression as its dialect does, or refuses it.
//!
//! A fault is the expression's (`Status::Pattern`) only if no dialect could make sense of it. Anything else that is
//! not known to mean the same in the engine is `Status::Unsupported`, so that the engine can keep it.
//!
//! `structure` reads groups, alternations and repeats, and `characters` reads escapes and classes, both from a
//! `reader`. `java` then deals with the assertions that Java treats in its own way.

mod characters;
mod java;
mod reader;
mod structure;

pub use reader::Reader;
pub use structure::parse;
