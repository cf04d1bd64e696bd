//! Learning: what is remembered from one block of rows to the next.

pub mod order;
pub mod tables;
