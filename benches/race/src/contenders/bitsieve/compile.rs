//! What an engine makes once for a query: patterns, sets and filters. The race never frees them.

use std::ptr;

use arrow_array::ArrayRef;

use super::abi::{self, Error, Handle, api};
use super::column::Column;
use crate::data::text::Layout;
use crate::expr::{Expr, FloatOrder, Op, Operand, contains_pattern};

pub fn handle(make: impl FnOnce(&mut Handle, &mut Error) -> i32) -> Handle {
    let mut handle = ptr::null_mut();
    Error::new().check(|error| make(&mut handle, error));
    handle
}

pub fn like(text: &str, flags: u32) -> Handle {
    // SAFETY: the pointer comes with its string's length.
    handle(|out, error| unsafe {
        (api().pattern_new)(abi::PATTERN_LIKE, text.as_ptr(), text.len(), '\\'.into(), flags, out, error)
    })
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum ListKind {
    Contains = abi::PATTERN_CONTAINS,
    Prefix = abi::PATTERN_PREFIX,
    Suffix = abi::PATTERN_SUFFIX,
    Exact = abi::PATTERN_EXACT,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum CaseRule {
    Sensitive = 0,
    Ascii = abi::CASE_ASCII,
    Fold = abi::CASE_FOLD,
}

pub fn any_of(kind: ListKind, rule: CaseRule, texts: &[String]) -> Handle {
    let texts = Column::of(&Layout::Offsets32.array(texts));
    // SAFETY: a `Column` owns what its descriptor points to.
    handle(|out, error| unsafe { (api().pattern_any_new)(kind as u32, &texts.descriptor, 0, rule as u32, out, error) })
}

pub fn regex(text: &str) -> Handle {
    // SAFETY: the pointer comes with its string's length.
    handle(|out, error| unsafe {
        (api().pattern_new)(abi::PATTERN_REGEX_RE2, text.as_ptr(), text.len(), 0, 0, out, error)
    })
}

pub fn set(members: &ArrayRef) -> Handle {
    let members = Column::of(members);
    // SAFETY: a `Column` owns what its descriptor points to.
    handle(|out, error| unsafe { (api().set_new)(&members.descriptor, abi::FLOAT_TOTAL, out, error) })
}

pub fn filter(expr: &Expr, columns: &[Column]) -> Handle {
    // SAFETY: the function takes no arguments.
    let builder = unsafe { (api().builder_new)() };
    let root = node(builder, expr, columns);
    // SAFETY: the builder is live.
    handle(|out, error| unsafe { (api().filter_new)(builder, root, out, error) })
}

pub fn node(builder: Handle, expr: &Expr, columns: &[Column]) -> u32 {
    // SAFETY: the builder is live.
    node_over(builder, expr, &|index| unsafe { (api().node_column)(builder, index, columns[index].value_type()) })
}

/// `column` gives the node that stands for a column's index.
pub fn node_over(builder: Handle, expr: &Expr, column: &dyn Fn(usize) -> u32) -> u32 {
    let api = api();
    let nodes = |terms: &[Expr]| terms.iter().map(|term| node_over(builder, term, column)).collect::<Vec<_>>();
    // SAFETY: the builder, patterns and sets are live, and what the pointers reach outlives each call.
    unsafe {
        let operand = |operand: &Operand| match operand {
            Operand::Column(index) => column(*index),
            Operand::Constant(value) => (api.node_literal)(builder, &Column::constant(value, 1).descriptor),
        };
        let matches =
            |index: &usize, text: &str, flags| (api.node_match)(builder, column(*index), like(text, flags), 0);
        match expr {
            Expr::Compare(lhs, op, rhs, order) => {
                (api.node_compare)(builder, operand(lhs), comparison(*op), operand(rhs), float_order(*order))
            }
            Expr::Between(index, low, high) => {
                (api.node_between)(builder, column(*index), operand(low), operand(high), abi::FLOAT_TOTAL)
            }
            Expr::Contains(index, needle) => matches(index, &contains_pattern(needle), 0),
            Expr::Like(index, text) => matches(index, text, 0),
            Expr::ILike(index, text) => matches(index, text, abi::CASE_FOLD),
            Expr::In(index, members) => (api.node_in)(builder, column(*index), set(members), 0),
            Expr::Not(term) => (api.node_not)(builder, node_over(builder, term, column)),
            Expr::And(terms) => (api.node_and)(builder, nodes(terms).as_ptr(), terms.len()),
            Expr::Or(terms) => (api.node_or)(builder, nodes(terms).as_ptr(), terms.len()),
            Expr::Arithmetic(..) => panic!("arithmetic is no predicate"),
        }
    }
}

pub fn comparison(op: Op) -> u32 {
    match op {
        Op::Eq => abi::EQ,
        Op::Ne => abi::NE,
        Op::Lt => abi::LT,
        Op::Le => abi::LE,
        Op::Gt => abi::GT,
        Op::Ge => abi::GE,
    }
}

pub fn float_order(order: FloatOrder) -> u32 {
    match order {
        FloatOrder::Total => abi::FLOAT_TOTAL,
        FloatOrder::Sql => abi::FLOAT_SQL,
        FloatOrder::Ieee => abi::FLOAT_IEEE,
    }
}
