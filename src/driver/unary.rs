//! A test of one column need see a constant only once.

use super::blocks::fill;
use super::job::{Job, nested};
use crate::call::{Call, Result};
use crate::column::{Bits, Column, Strings, Type, Values};

/// `kernel` gives NULL for a null and for nothing else. It is never given a constant.
#[inline(always)]
pub fn evaluate(cx: &Call, column: &Column, job: &Job, kernel: impl Fn(&Column, &Job) -> Result) -> Result {
    match column.values {
        Values::Null => fill(cx, job, &[column], false),
        Values::Constant(bytes) => test_once(cx, column, bytes, job, &kernel),
        _ => kernel(column, job),
    }
}

#[inline(never)]
fn test_once(cx: &Call, column: &Column, bytes: &[u8], job: &Job, kernel: &dyn Fn(&Column, &Job) -> Result) -> Result {
    let values = match column.ty {
        Type::Bool => Values::Bits(Bits::new(bytes, 1)),
        Type::Bytes => Values::Strings(Strings::Fixed { bytes, width: bytes.len() }),
        _ => Values::Numbers(bytes),
    };
    let one_row = Column::new(column.name, column.data_type(), 1, values);
    let mut answer = [0];
    nested(1, None, [Some(&mut answer), None], |job| kernel(&one_row, job))?;
    fill(cx, job, &[column], answer != [0])
}
