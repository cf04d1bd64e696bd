//! The question that a case asks, in a form that each contender translates to its own.

use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy, Debug)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// The peers know only the total order, so the others are raced on data where all three agree.
#[derive(Clone, Copy, Debug)]
pub enum FloatOrder {
    Total,
    Sql,
    Ieee,
}

#[derive(Clone)]
pub enum Operand {
    Column(usize),
    /// An array of one value.
    Constant(ArrayRef),
}

impl Operand {
    pub fn string(text: &str) -> Self {
        Self::Constant(Arc::new(StringArray::from(vec![text])))
    }
}

/// A `usize` is the index of a column in the batch.
#[derive(Clone)]
pub enum Expr {
    Compare(Operand, Op, Operand, FloatOrder),
    Arithmetic(Operand, Arithmetic, Operand),
    /// Both bounds are inclusive.
    Between(usize, Operand, Operand),
    Contains(usize, String),
    Like(usize, String),
    ILike(usize, String),
    In(usize, ArrayRef),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
}

impl Expr {
    pub fn compare(column: usize, op: Op, rhs: Operand) -> Self {
        Self::Compare(Operand::Column(column), op, rhs, FloatOrder::Total)
    }
}

/// The `LIKE` pattern for "contains `needle`", with a backslash as its escape.
pub fn contains_pattern(needle: &str) -> String {
    let escaped = needle.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
    format!("%{escaped}%")
}
