//! The members of `Handle.Kind`, which say what an address is of.

pub const PATTERN: i32 = 0;
pub const SET: i32 = 1;
pub const FILTER: i32 = 2;
pub const BUILDER: i32 = 3;
pub const EVALUATOR: i32 = 4;
pub const PIECES: i32 = 5;
