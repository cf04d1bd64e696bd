//! Learning: what is remembered from one block of rows to the next.

mod measurement;
pub mod order;
pub mod outline;
mod pause;
pub mod tables;
