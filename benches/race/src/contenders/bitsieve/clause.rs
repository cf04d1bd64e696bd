//! A whole clause, run as a filter or by an evaluator.

use std::cell::Cell;

use super::abi::{self, Error, Handle, api};
use super::column::{Column, describe};
use super::{Call, compile, predicate};
use crate::case::Contender;
use crate::data::Batch;
use crate::data::numbers::Type;
use crate::expr::Expr;

#[derive(Clone)]
pub enum Clause {
    Test(Expr),
    /// `column + addend = total` on 64-bit integers, checked for overflow.
    Sum {
        column: usize,
        addend: i64,
        total: i64,
    },
    And(Vec<Clause>),
}

pub fn integer(value: i64, rows: usize) -> Column {
    Column::constant(&Type::I64.array(&[value], None), rows)
}

/// The `WHERE` mask of each batch.
pub(super) fn calls(batches: &[Batch]) -> Vec<Call> {
    describe(batches).into_iter().map(|columns| Call { nullable: false, ..Call::new(columns, None) }).collect()
}

/// Counts the calls of a pass, which stands for a scan with a dictionary of its own.
pub(super) struct Passes {
    calls: Cell<u64>,
    calls_a_pass: u64,
}

impl Passes {
    pub fn new(batches: &[Batch]) -> Self {
        Self { calls: Cell::new(0), calls_a_pass: batches.len() as u64 }
    }

    /// The number, from 1, of the pass that the next call is in.
    pub fn next(&self) -> u64 {
        1 + self.calls.replace(self.calls.get() + 1) / self.calls_a_pass
    }
}

impl Clause {
    pub fn filter(&self, batches: &[Batch]) -> Contender {
        let calls = calls(batches);
        let (api, filter) = (api(), self.compile(&calls[0].memory.0));
        // SAFETY: a `Call` owns what its descriptors point to, `out` has its stated room, and the filter is never freed.
        predicate(calls, move |columns, selection, out, error| unsafe {
            (api.filter_run)(filter, columns.as_ptr(), columns.len(), columns[0].length, 0, selection, out, error)
        })
    }

    /// Each pass gives the dictionaries new ids, so that it pays for testing them.
    pub fn evaluator(&self, batches: &[Batch]) -> Contender {
        const MOST_COLUMNS: usize = 8;
        assert!(batches[0].len() <= MOST_COLUMNS);
        let calls = calls(batches);
        let (api, filter) = (api(), self.compile(&calls[0].memory.0));
        // SAFETY: the filter is never freed.
        let evaluator = compile::handle(|out, error| unsafe { (api.evaluator_new)(filter, out, error) });
        let passes = Passes::new(batches);
        predicate(calls, move |columns, selection, out, error| {
            let (ids, rows) = ([passes.next(); MOST_COLUMNS], columns[0].length);
            // SAFETY: a `Call` owns what its descriptors point to, `out` has its stated room, and each column has an id.
            unsafe {
                (api.evaluator_run)(
                    evaluator,
                    columns.as_ptr(),
                    ids.as_ptr(),
                    columns.len(),
                    rows,
                    0,
                    selection,
                    out,
                    error,
                )
            }
        })
    }

    fn compile(&self, columns: &[Column]) -> Handle {
        // SAFETY: the function takes no arguments.
        let builder = unsafe { (api().builder_new)() };
        let root = self.node(builder, columns);
        // SAFETY: the builder is live.
        compile::handle(|out, error: &mut Error| unsafe { (api().filter_new)(builder, root, out, error) })
    }

    fn node(&self, builder: Handle, columns: &[Column]) -> u32 {
        let api = api();
        // SAFETY: the builder is live, and copies what the pointers reach.
        unsafe {
            match *self {
                Self::Test(ref expr) => compile::node(builder, expr, columns),
                Self::Sum { column, addend, total } => {
                    let literal = |value| (api.node_literal)(builder, &integer(value, 1).descriptor);
                    let column = (api.node_column)(builder, column, abi::TYPE_I64);
                    let sum = (api.node_arithmetic)(builder, column, abi::ADD, literal(addend), 0);
                    (api.node_compare)(builder, sum, abi::EQ, literal(total), 0)
                }
                Self::And(ref terms) => {
                    let terms: Vec<_> = terms.iter().map(|term| term.node(builder, columns)).collect();
                    (api.node_and)(builder, terms.as_ptr(), terms.len())
                }
            }
        }
    }
}
