//! arrow-rs, computing a function and then testing the result. Where it has no kernel, this is a loop over its arrays.

use std::sync::Arc;

use arrow_arith::{bitwise, boolean, temporal};
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, ArrowNativeTypeOp, Int32Array, Int64Array, StringArray};
use arrow_select::zip::zip;
use arrow_string::{length, substring};

use super::arrow::predicate;
use crate::case::Contender;
use crate::data::Batch;
use crate::expr::Expr;
use crate::function::Function;

/// Column 0 of `test` is the function's result.
pub fn contender(function: &Function, test: &Expr, batches: &[Batch]) -> Contender {
    let function = function.clone();
    let test = predicate(test, &vec![compute(&function, &batches[0])]);
    let call = move |batch: &Batch| test(&vec![compute(&function, batch)]);
    Contender::new("arrow-rs", batches.to_vec(), call, |_, result| Arc::new(result))
}

fn compute(function: &Function, batch: &Batch) -> ArrayRef {
    let column = &batch[0];
    let integers = || column.as_primitive::<Int64Type>();
    let strings = || column.as_string::<i32>();
    match *function {
        Function::Cast(ref to) => arrow_cast::cast(column, to).unwrap(),
        Function::Part(part) => temporal::date_part(column, part).unwrap(),
        Function::Abs => {
            let abs = |number: i64| if number < 0 { number.neg_checked() } else { Ok(number) };
            let result: Int64Array = integers().try_unary(abs).unwrap();
            Arc::new(result)
        }
        Function::BitAnd(mask) => Arc::new(bitwise::bitwise_and_scalar(integers(), mask).unwrap()),
        Function::Coalesce => zip(&boolean::is_not_null(column).unwrap(), column, &batch[1]).unwrap(),
        Function::Bytes => length::length(column).unwrap(),
        Function::Characters if strings().is_ascii() => length::length(column).unwrap(),
        Function::Characters => Arc::new(Int32Array::from_unary(strings(), |text| text.chars().count() as i32)),
        Function::Substring { start, count } if strings().is_ascii() => {
            substring::substring(column, start - 1, Some(count as u64)).unwrap()
        }
        Function::Substring { start, count } => {
            Arc::new(substring::substring_by_char(strings(), start - 1, Some(count as u64)).unwrap())
        }
        Function::Trim => Arc::new(strings().iter().map(|text| Some(text?.trim_matches(' '))).collect::<StringArray>()),
    }
}
