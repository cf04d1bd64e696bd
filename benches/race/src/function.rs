//! A value that a clause computes from its batch before it tests it.

use arrow_arith::temporal::DatePart;
use arrow_schema::DataType;

/// Each is of column 0.
#[derive(Clone)]
pub enum Function {
    Cast(DataType),
    Part(DatePart),
    /// Of 64-bit integers, like the next.
    Abs,
    BitAnd(i64),
    /// Column 1 is its second argument.
    Coalesce,
    Bytes,
    Characters,
    /// In characters, counted from 1.
    Substring {
        start: i64,
        count: i64,
    },
    Trim,
}
