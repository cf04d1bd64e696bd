//! The kernels, one folder a family. Each takes columns that have random access.

pub mod arithmetic;
pub mod code_points;
pub mod compare;
pub mod functions;
pub mod logic;
pub mod membership;
pub mod mixed;
pub mod pattern;
pub mod regex;
pub mod selection;
pub mod text;

#[cfg(test)]
mod example;
