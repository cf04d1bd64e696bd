//! A filter that tests a function of its columns.

use arrow_arith::temporal::DatePart;

use super::abi::{self, Handle, api};
use super::clause::{calls, integer};
use super::column::{Column, type_of, unit_of};
use super::{compile, predicate};
use crate::case::Contender;
use crate::data::Batch;
use crate::expr::Expr;
use crate::function::Function;

/// Column 0 of `test` is the function's result.
pub fn contender(function: &Function, test: &Expr, batches: &[Batch]) -> Contender {
    let api = api();
    let calls = calls(batches);
    // SAFETY: the function takes no arguments.
    let builder = unsafe { (api.builder_new)() };
    let result = node(builder, function, &calls[0].memory.0);
    let root = compile::node_over(builder, test, &|_| result);
    // SAFETY: the builder is live.
    let filter = compile::handle(|out, error| unsafe { (api.filter_new)(builder, root, out, error) });
    // SAFETY: a `Call` owns what its descriptors point to, `out` has its stated room, and the filter is never freed.
    predicate(calls, move |columns, selection, out, error| unsafe {
        (api.filter_run)(filter, columns.as_ptr(), columns.len(), columns[0].length, 0, selection, out, error)
    })
}

fn node(builder: Handle, function: &Function, columns: &[Column]) -> u32 {
    let api = api();
    // SAFETY: the builder is live, and copies what the pointers reach.
    unsafe {
        let column = |index: usize| {
            let is_whole = columns[index].data_type.is_integer();
            let unit = if is_whole { abi::UNIT_DECIMAL } else { columns[index].descriptor.unit };
            (api.node_unit_column)(builder, index, columns[index].value_type(), unit)
        };
        let literal = |value| (api.node_literal)(builder, &integer(value, 1).descriptor);
        let call = |code, others: &[u32], flags| {
            let arguments = [&[column(0)], others].concat();
            (api.node_call)(builder, code, arguments.as_ptr(), arguments.len(), flags)
        };
        match *function {
            Function::Cast(ref to) => (api.node_cast)(builder, column(0), type_of(to), unit_of(to), 0),
            Function::Part(DatePart::Year) => call(abi::FN_YEAR, &[], 0),
            Function::Part(DatePart::Month) => call(abi::FN_MONTH, &[], 0),
            Function::Part(DatePart::Day) => call(abi::FN_DAY, &[], 0),
            Function::Part(DatePart::Hour) => call(abi::FN_HOUR, &[], 0),
            Function::Part(other) => panic!("no case takes the {other}"),
            Function::Abs => call(abi::FN_ABS, &[], 0),
            Function::BitAnd(mask) => call(abi::FN_BIT_AND, &[literal(mask)], 0),
            Function::Coalesce => call(abi::FN_COALESCE, &[column(1)], 0),
            Function::Bytes => call(abi::FN_LENGTH, &[], abi::BINARY),
            Function::Characters => call(abi::FN_LENGTH, &[], 0),
            Function::Substring { start, count } => call(abi::FN_SUBSTRING, &[literal(start), literal(count)], 0),
            Function::Trim => call(abi::FN_TRIM, &[], 0),
        }
    }
}
