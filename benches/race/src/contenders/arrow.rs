//! arrow-rs: one kernel for each node of the expression.

use std::sync::Arc;

use arrow_arith::{boolean, numeric};
use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, Datum, Scalar};
use arrow_ord::cmp;
use arrow_schema::{ArrowError, DataType};
use arrow_string::like;

use crate::case::Contender;
use crate::data::Batch;
use crate::data::text::Layout;
use crate::expr::{Arithmetic, Expr, Op, Operand};

type Kernel<R> = fn(&dyn Datum, &dyn Datum) -> Result<R, ArrowError>;
type Plan<R> = Box<dyn Fn(&Batch) -> R>;

pub fn contender(expr: &Expr, batches: &[Batch]) -> Contender {
    let Expr::Arithmetic(lhs, op, rhs) = expr else {
        let plan = predicate(expr, &batches[0]);
        return Contender::new("arrow-rs", batches.to_vec(), plan, |_, result| Arc::new(result));
    };
    let kernel = match op {
        Arithmetic::Add => numeric::add,
        Arithmetic::Subtract => numeric::sub,
        Arithmetic::Multiply => numeric::mul,
        Arithmetic::Divide => numeric::div,
    };
    let plan = binary(kernel, lhs, rhs, &batches[0]);
    Contender::new("arrow-rs", batches.to_vec(), plan, |_, result| result)
}

/// Keeps the rows of each batch's first column that its second selects.
pub fn compact(batches: &[Batch]) -> Contender {
    let call = |batch: &Batch| arrow_select::filter::filter(&batch[0], batch[1].as_boolean()).unwrap();
    Contender::new("arrow-rs", batches.to_vec(), call, |_, result| result)
}

pub(super) fn predicate(expr: &Expr, sample: &Batch) -> Plan<BooleanArray> {
    let pattern =
        |kernel, column: &usize, text: &str| binary(kernel, &Operand::Column(*column), &Operand::string(text), sample);
    match expr {
        Expr::Compare(lhs, op, rhs, _) => {
            let kernel = match op {
                Op::Eq => cmp::eq,
                Op::Ne => cmp::neq,
                Op::Lt => cmp::lt,
                Op::Le => cmp::lt_eq,
                Op::Gt => cmp::gt,
                Op::Ge => cmp::gt_eq,
            };
            binary(kernel, lhs, rhs, sample)
        }
        Expr::Between(column, low, high) => {
            let low = Expr::compare(*column, Op::Ge, low.clone());
            let high = Expr::compare(*column, Op::Le, high.clone());
            predicate(&Expr::And(vec![low, high]), sample)
        }
        Expr::Contains(column, needle) => pattern(like::contains as Kernel<_>, column, needle),
        Expr::Like(column, text) => pattern(like::like, column, text),
        Expr::ILike(column, text) => pattern(like::ilike, column, text),
        Expr::In(column, members) => {
            let equals = |index| Expr::compare(*column, Op::Eq, Operand::Constant(members.slice(index, 1)));
            predicate(&Expr::Or((0..members.len()).map(equals).collect()), sample)
        }
        Expr::Not(term) => {
            let term = predicate(term, sample);
            Box::new(move |batch| boolean::not(&term(batch)).unwrap())
        }
        Expr::And(terms) => fold(boolean::and_kleene, terms, sample),
        Expr::Or(terms) => fold(boolean::or_kleene, terms, sample),
        Expr::Arithmetic(..) => panic!("arithmetic is no predicate"),
    }
}

fn fold(
    combine: fn(&BooleanArray, &BooleanArray) -> Result<BooleanArray, ArrowError>,
    terms: &[Expr],
    sample: &Batch,
) -> Plan<BooleanArray> {
    let terms: Vec<_> = terms.iter().map(|term| predicate(term, sample)).collect();
    Box::new(move |batch| {
        let results = terms.iter().map(|term| term(batch));
        results.reduce(|lhs, rhs| combine(&lhs, &rhs).unwrap()).expect("a term")
    })
}

fn binary<R: 'static>(kernel: Kernel<R>, lhs: &Operand, rhs: &Operand, sample: &Batch) -> Plan<R> {
    match (lhs.clone(), rhs.clone()) {
        (Operand::Column(lhs), Operand::Column(rhs)) => {
            Box::new(move |batch| kernel(&batch[lhs], &batch[rhs]).unwrap())
        }
        (Operand::Column(lhs), Operand::Constant(rhs)) => {
            let rhs = scalar(rhs, &sample[lhs]);
            Box::new(move |batch| kernel(&batch[lhs], &rhs).unwrap())
        }
        (Operand::Constant(lhs), Operand::Column(rhs)) => {
            let lhs = scalar(lhs, &sample[rhs]);
            Box::new(move |batch| kernel(&lhs, &batch[rhs]).unwrap())
        }
        (Operand::Constant(_), Operand::Constant(_)) => panic!("no case has two constants"),
    }
}

/// arrow-rs wants a string constant in the layout of the column.
fn scalar(constant: ArrayRef, column: &ArrayRef) -> Scalar<ArrayRef> {
    let layout = match column.data_type() {
        DataType::LargeUtf8 => Layout::Offsets64,
        DataType::Utf8View => Layout::Views,
        _ => return Scalar::new(constant),
    };
    Scalar::new(layout.array(&[constant.as_string::<i32>().value(0)]))
}
