//! What the kernel tests, the Arrow tests and the fuzz targets share: an oracle that owes nothing to
//! the library, generators, column builders, and random scenarios that compare the two.

pub mod abi;
pub mod allocator;
pub mod arrow;
pub mod backend;
pub mod call;
pub mod clause;
pub mod column;
pub mod cost;
pub mod encoded;
pub mod evaluator;
pub mod generate;
pub mod memory;
pub mod oracle;
pub mod predicate;
pub mod regex;
pub mod rng;
pub mod scenario;
pub mod structured;
pub mod tree;
pub mod value;
