//! bitsieve, through its C ABI: one call for each batch, into memory that the caller owns.

mod abi;
pub mod by_hand;
pub mod clause;
mod column;
mod compile;
pub mod functions;
pub mod joins;
mod output;
pub mod pages;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_buffer::BooleanBuffer;
use arrow_schema::DataType;

use self::abi::{Descriptor, Error, Handle, Mask, Output, api};
pub use self::abi::{has_baseline, load, with_baseline};
pub use self::column::{Column, describe};
pub use self::compile::{CaseRule, ListKind};
use self::output::Memory;
use super::rowwise;
use crate::case::Contender;
use crate::data::Batch;
use crate::expr::{Arithmetic, Expr, Operand};

const NAME: &str = "bitsieve";

/// The arguments of one call.
struct Call {
    operands: Vec<Descriptor>,
    selection: Option<Mask>,
    nullable: bool,
    /// What the descriptors and the mask point to.
    memory: (Vec<Column>, Option<BooleanBuffer>),
}

impl Call {
    fn new(columns: Vec<Column>, selection: Option<BooleanBuffer>) -> Self {
        Self {
            operands: columns.iter().map(|column| column.descriptor).collect(),
            selection: selection.as_ref().map(column::mask),
            nullable: columns.iter().any(|column| column.nullable),
            memory: (columns, selection),
        }
    }

    /// Puts the given operands in place of the batch's columns.
    fn with_operands(mut self, operands: &[&Operand]) -> Self {
        let rows = self.rows();
        let columns = &mut self.memory.0;
        let mut describe = |operand: &Operand| match operand {
            Operand::Column(index) => columns[*index].descriptor,
            Operand::Constant(value) => columns.push_mut(Column::constant(value, rows)).descriptor,
        };
        self.operands = operands.iter().map(|operand| describe(operand)).collect();
        self
    }

    fn rows(&self) -> usize {
        self.operands[0].length
    }
}

pub fn contender(expr: &Expr, batches: Vec<Vec<Column>>) -> Contender {
    evaluate(expr, batches.into_iter().map(|columns| Call::new(columns, None)).collect())
}

/// Evaluates only the rows that each batch's selection has.
pub fn selective(expr: &Expr, batches: &[Batch], selections: &[BooleanBuffer]) -> Contender {
    let calls = describe(batches).into_iter().zip(selections);
    evaluate(expr, calls.map(|(columns, selection)| Call::new(columns, Some(selection.clone()))).collect())
}

pub fn any_of(kind: ListKind, rule: CaseRule, texts: &[String], batches: &[Batch]) -> Contender {
    let calls = describe(batches).into_iter().map(|columns| Call::new(columns, None));
    matching(calls.collect(), 0, compile::any_of(kind, rule, texts))
}

pub fn regex(text: &str, batches: &[Batch]) -> Contender {
    let calls = describe(batches).into_iter().map(|columns| Call::new(columns, None));
    matching(calls.collect(), 0, compile::regex(text))
}

pub fn contains_byte(byte: u8, batches: &[Batch]) -> Contender {
    let contains_byte = api().contains_byte;
    // SAFETY: the pointer comes with its slice's length.
    rowwise::each_row(NAME, batches, move |row| unsafe { contains_byte(row.as_ptr(), row.len(), byte) })
}

/// Keeps the rows of the first column, which the batches share, that each one's second selects.
pub fn compact(batches: &[Batch]) -> Contender {
    let call = |batch: &Batch| Call::new(vec![Column::of(&batch[0])], Some(batch[1].as_boolean().values().clone()));
    let calls: Vec<Call> = batches.iter().map(call).collect();
    let source = &batches[0][0];
    let data_size = source.as_string_opt::<i32>().map_or(0, |strings| strings.value_data().len());
    let memory = Memory::new(source.data_type(), source.len(), data_size);
    let buffers = memory.buffers(calls[0].nullable);
    let (compact, mut error) = (api().compact, Error::new());
    let call = move |call: &Call| {
        let (mut result, selection) = (Descriptor::default(), call.selection.as_ref().unwrap());
        // SAFETY: a `Call` owns what its arguments point to, and `buffers` has the stated room.
        error.check(|error| unsafe { compact(&call.operands[0], selection, &buffers, &mut result, error) });
        result.length
    };
    Contender::new(NAME, calls, call, |call, rows| memory.compacted(source, rows, call.nullable))
}

fn evaluate(expr: &Expr, calls: Vec<Call>) -> Contender {
    let api = api();
    let with =
        |calls: Vec<Call>, operands: &[&Operand]| calls.into_iter().map(|call| call.with_operands(operands)).collect();
    // SAFETY: a `Call` owns what its arguments point to, `out` has the room that it states, and
    // compiled objects are never freed.
    unsafe {
        match *expr {
            Expr::Compare(ref lhs, op, ref rhs, order) => {
                let (op, flags) = (compile::comparison(op), compile::float_order(order));
                predicate(with(calls, &[lhs, rhs]), move |operands, selection, out, error| {
                    (api.compare)(&operands[0], op, &operands[1], flags, selection, out, error)
                })
            }
            Expr::Arithmetic(ref lhs, op, ref rhs) => {
                let op = match op {
                    Arithmetic::Add => abi::ADD,
                    Arithmetic::Subtract => abi::SUBTRACT,
                    Arithmetic::Multiply => abi::MULTIPLY,
                    Arithmetic::Divide => abi::DIVIDE,
                };
                let result = calls[0].memory.0[0].data_type.clone();
                kernel(with(calls, &[lhs, rhs]), &result, move |operands, selection, out, error| {
                    (api.arithmetic)(&operands[0], op, &operands[1], 0, selection, out, error)
                })
            }
            Expr::Between(index, ref low, ref high) => {
                let calls = with(calls, &[&Operand::Column(index), low, high]);
                predicate(calls, move |operands, selection, out, error| {
                    (api.between)(&operands[0], &operands[1], &operands[2], abi::FLOAT_TOTAL, selection, out, error)
                })
            }
            Expr::Contains(index, ref needle) => {
                let needle = needle.clone();
                predicate(calls, move |operands, selection, out, error| {
                    (api.contains)(&operands[index], needle.as_ptr(), needle.len(), 0, selection, out, error)
                })
            }
            Expr::Like(index, ref text) => matching(calls, index, compile::like(text, 0)),
            Expr::ILike(index, ref text) => matching(calls, index, compile::like(text, abi::CASE_FOLD)),
            Expr::In(index, ref members) => {
                let set = compile::set(members);
                predicate(calls, move |operands, selection, out, error| {
                    (api.r#in)(&operands[index], set, 0, selection, out, error)
                })
            }
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) => {
                let filter = compile::filter(expr, &calls[0].memory.0);
                predicate(calls, move |columns, selection, out, error| {
                    (api.filter_run)(
                        filter,
                        columns.as_ptr(),
                        columns.len(),
                        columns[0].length,
                        0,
                        selection,
                        out,
                        error,
                    )
                })
            }
        }
    }
}

fn matching(calls: Vec<Call>, index: usize, pattern: Handle) -> Contender {
    let api = api();
    // SAFETY: as in `evaluate`.
    predicate(calls, move |operands, selection, out, error| unsafe {
        (api.r#match)(&operands[index], pattern, 0, selection, out, error)
    })
}

fn predicate(
    calls: Vec<Call>,
    function: impl Fn(&[Descriptor], Option<&Mask>, &Output, &mut Error) -> i32 + 'static,
) -> Contender {
    kernel(calls, &DataType::Boolean, function)
}

/// A nullable input gets the three-valued result, which is what the peers give.
fn kernel(
    calls: Vec<Call>,
    result: &DataType,
    function: impl Fn(&[Descriptor], Option<&Mask>, &Output, &mut Error) -> i32 + 'static,
) -> Contender {
    let memory = Memory::new(result, calls[0].rows(), 0);
    let (out, mut error) = (memory.output(calls[0].nullable), Error::new());
    let call = move |call: &Call| error.check(|error| function(&call.operands, call.selection.as_ref(), &out, error));
    Contender::new(NAME, calls, call, |call, ()| memory.result(result, call.rows(), call.nullable))
}
