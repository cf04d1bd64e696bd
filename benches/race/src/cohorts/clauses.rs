//! Clauses as people write them: with casts and functions, and with literals of another type than the column's.

use std::sync::Arc;

use arrow_arith::temporal::DatePart;
use arrow_array::{ArrayRef, Date32Array, Decimal64Array, Decimal128Array, Float64Array, TimestampMicrosecondArray};
use arrow_schema::DataType;
use tpchgen::generators::LineItem;

use crate::case::{Case, Cohort};
use crate::contenders::{arrow_functions, bitsieve};
use crate::data::numbers::{Nulls, Type};
use crate::data::text::{Layout, Text};
use crate::data::tpch::LINEITEM;
use crate::data::{BATCH_ROWS, Batch};
use crate::expr::{Expr, Op, Operand};
use crate::function::Function;

pub const COHORTS: &[(&str, super::Fill)] = &[("clauses", functions), ("mixed", mixed)];

const MICROSECONDS_PER_DAY: i64 = 86_400_000_000;
const JUNE_17_1995: i32 = 9298;

fn items(value: fn(&LineItem) -> i64) -> Vec<i64> {
    LINEITEM[..BATCH_ROWS].iter().map(value).collect()
}

fn dates() -> Batch {
    let days = items(|item| item.l_shipdate.to_unix_epoch().into());
    vec![Arc::new(Date32Array::from_iter_values(days.into_iter().map(|day| day as i32)))]
}

/// On the days of [`dates`], at random times.
fn timestamps() -> Batch {
    let mut rng = fastrand::Rng::with_seed(1);
    let days = items(|item| item.l_shipdate.to_unix_epoch().into());
    let times = days.into_iter().map(|day| day * MICROSECONDS_PER_DAY + rng.i64(0..MICROSECONDS_PER_DAY));
    vec![Arc::new(TimestampMicrosecondArray::from_iter_values(times))]
}

fn decimals(stored: Vec<i64>, scale: i8) -> ArrayRef {
    Arc::new(Decimal64Array::from(stored).with_precision_and_scale(15, scale).unwrap())
}

fn prices() -> Batch {
    vec![decimals(items(|item| item.l_extendedprice.0), 2)]
}

fn quantities(kind: Type) -> ArrayRef {
    kind.array(&items(|item| item.l_quantity), None)
}

/// The days by which an item was late, which may be negative.
fn delays(nulls: Nulls) -> ArrayRef {
    let days = items(|item| (item.l_receiptdate.to_unix_epoch() - item.l_commitdate.to_unix_epoch()).into());
    Type::I64.array(&days, nulls.buffer(BATCH_ROWS, 0))
}

fn text(text: Text) -> Batch {
    text.batches(Layout::Offsets32).swap_remove(0)
}

fn is(op: Op, literal: ArrayRef) -> Expr {
    Expr::compare(0, op, Operand::Constant(literal))
}

fn functions(cohort: &mut Cohort) {
    use Function::*;
    let mut add = |name: &str, batch: &dyn Fn() -> Batch, function: Function, test: Expr| {
        cohort.add(name.into(), || {
            let batches = [batch()];
            let peer = arrow_functions::contender(&function, &test, &batches);
            Case::new(&batches, bitsieve::functions::contender(&function, &test, &batches), vec![peer])
        });
    };
    let int = |value| Type::I32.array(&[value], None);
    let long = |value| Type::I64.array(&[value], None);
    let strings = |texts: &[&str]| Layout::Offsets32.array(texts);

    add("year/date", &dates, Part(DatePart::Year), is(Op::Eq, int(1994)));
    add("year/timestamp", &timestamps, Part(DatePart::Year), is(Op::Eq, int(1994)));
    add("month/date", &dates, Part(DatePart::Month), is(Op::Eq, int(12)));
    add("day/timestamp", &timestamps, Part(DatePart::Day), is(Op::Le, int(7)));
    add("hour/timestamp", &timestamps, Part(DatePart::Hour), is(Op::Ge, int(18)));

    let day = Arc::new(Date32Array::from(vec![JUNE_17_1995]));
    let wide = Arc::new(Decimal128Array::from(vec![500_000_005]).with_precision_and_scale(22, 4).unwrap());
    let float = Arc::new(Float64Array::from(vec![50_000.5]));
    add("cast/timestamp-to-date", &timestamps, Cast(DataType::Date32), is(Op::Eq, day));
    add("cast/i32-to-i64", &|| vec![quantities(Type::I32)], Cast(DataType::Int64), is(Op::Lt, long(24)));
    add("cast/decimal-to-finer", &prices, Cast(DataType::Decimal128(22, 4)), is(Op::Gt, wide));
    add("cast/decimal-to-double", &prices, Cast(DataType::Float64), is(Op::Gt, float));

    let delays_and_quantities = || vec![delays(Nulls::Percent(10)), quantities(Type::I64)];
    add("abs", &|| vec![delays(Nulls::Never)], Abs, is(Op::Gt, long(30)));
    add("bit-and", &|| vec![quantities(Type::I64)], BitAnd(6), is(Op::Eq, long(2)));
    add("coalesce", &delays_and_quantities, Coalesce, is(Op::Gt, long(30)));

    let comments = || text(Text::OrderComment);
    let non_ascii = || text(Text::NonAscii);
    let types = || text(Text::PartType);
    let head = |count| Substring { start: 1, count };
    add("bytes/o_comment", &comments, Bytes, is(Op::Gt, int(60)));
    add("length/o_comment", &comments, Characters, is(Op::Gt, int(60)));
    add("length/non-ascii", &non_ascii, Characters, is(Op::Gt, int(30)));
    add("substring/first/p_type", &types, head(5), is(Op::Eq, strings(&["PROMO"])));
    add("substring/first-in/p_type", &types, head(2), Expr::In(0, strings(&["PR", "SM", "LA", "XX"])));
    add("substring/middle/p_type", &types, Substring { start: 7, count: 5 }, is(Op::Eq, strings(&["BRUSH"])));
    add("substring/middle/non-ascii", &non_ascii, Substring { start: 2, count: 3 }, is(Op::Eq, strings(&["оск"])));
    add("trim/o_comment", &comments, Trim, is(Op::Lt, strings(&["furiously"])));
}

/// Each column against a literal of another type or unit, and against the same bound in its own.
fn mixed(cohort: &mut Cohort) {
    let mut add = |name: &str, batch: &dyn Fn() -> Batch, other: ArrayRef, own: ArrayRef| {
        for is_filter in [false, true] {
            cohort.add(format!("{name}/{}", if is_filter { "filter" } else { "kernel" }), || {
                let batches = [batch()];
                let contender = |literal: &ArrayRef| {
                    let test = is(Op::Le, literal.clone());
                    let test = if is_filter { Expr::And(vec![test]) } else { test };
                    bitsieve::contender(&test, bitsieve::describe(&batches))
                };
                Case::new(&batches, contender(&other), vec![contender(&own).named("itself")])
            });
        }
    };
    for kind in [Type::I16, Type::I32] {
        let [other, own] = [Type::I64, kind].map(|kind| kind.array(&[24], None));
        add(&format!("{}-with-i64", kind.label()), &|| vec![quantities(kind)], other, own);
    }
    let [other, own] = [Type::F64, Type::F32].map(|kind| kind.array(&[24], None));
    add("f32-with-f64", &|| vec![quantities(Type::F32)], other, own);
    add("scale-2-with-3", &prices, decimals(vec![50_000_005], 3), decimals(vec![5_000_000], 2));
}
