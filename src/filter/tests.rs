//! What the unit tests of these files share: a short way to write a clause and compile it.

use super::Filter;
use crate::api::{self, Expr, Type};
use crate::call::{Call, Shared};
use crate::simd::Backend;

pub fn call() -> Call {
    Call::new(Backend::portable())
}

/// Columns 0, 1 and 2, of I32.
pub fn columns() -> [Expr; 3] {
    [0, 1, 2].map(|index| Expr::column(index, Type::I32))
}

pub fn compile(condition: &Expr) -> Shared<Filter> {
    api::Filter::new(condition).unwrap().compiled
}

/// The lines of its quickest plan.
pub fn plan_of(condition: &Expr) -> Vec<String> {
    compile(condition).to_string().lines().map(String::from).collect()
}
