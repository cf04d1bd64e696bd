//! The `WHERE` clauses of five TPC-H queries, with their standard parameters.

use std::ops::Range;

use arrow_array::ArrayRef;
use tpchgen::generators::{LineItem, Part};

use crate::case::Cohort;
use crate::contenders::against_libraries;
use crate::data::Batch;
use crate::data::numbers::Type;
use crate::data::text::Layout;
use crate::data::tpch::{LINEITEM, ORDERS, PART};
use crate::expr::{Expr, Op, Operand};

pub const ROWS: usize = 32_768;

// Days since 1970.
const JANUARY_1_1994: i64 = 8766;
const JANUARY_1_1995: i64 = 9131;
const SEPTEMBER_2_1998: i64 = 10_471;

/// Gives the clause, and the columns that it reads for some rows.
type Query = fn(Range<usize>, Layout) -> (Expr, Batch);

pub const QUERIES: [(&str, Query); 5] = [("q1", q1), ("q6", q6), ("q12", q12), ("q13", q13), ("q19", q19)];

/// Strings are views, which is Vortex's own form and the default in DataFusion.
pub fn tpch(cohort: &mut Cohort) {
    for (name, query) in QUERIES {
        for batch_rows in [2048, 4096, 8192] {
            add(cohort, name, query, Layout::Views, batch_rows);
        }
    }
}

pub fn other_layouts(cohort: &mut Cohort) {
    for (name, query) in &QUERIES[2..] {
        for layout in [Layout::Offsets32, Layout::Dictionary] {
            for batch_rows in [1024, 8192] {
                add(cohort, name, *query, layout, batch_rows);
            }
        }
    }
}

fn add(cohort: &mut Cohort, name: &str, query: Query, layout: Layout, batch_rows: usize) {
    cohort.add(format!("{name}/{}/{batch_rows}", layout.label()), || {
        let starts = (0..ROWS).step_by(batch_rows);
        let (exprs, batches): (Vec<_>, Vec<_>) = starts.map(|start| query(start..start + batch_rows, layout)).unzip();
        against_libraries(&exprs[0], &batches)
    });
}

pub fn constant(kind: Type, value: i64) -> Operand {
    Operand::Constant(kind.array(&[value], None))
}

fn between(column: usize, kind: Type, low: i64, high: i64) -> Expr {
    Expr::Between(column, constant(kind, low), constant(kind, high))
}

/// [`in_1994`] as one test.
pub fn between_days_of_1994(column: usize) -> Expr {
    between(column, Type::I32, JANUARY_1_1994, JANUARY_1_1995 - 1)
}

fn in_1994(column: usize) -> [Expr; 2] {
    [(Op::Ge, JANUARY_1_1994), (Op::Lt, JANUARY_1_1995)]
        .map(|(op, day)| Expr::compare(column, op, constant(Type::I32, day)))
}

fn one_of(column: usize, members: &[&str]) -> Expr {
    Expr::In(column, Layout::Offsets32.array(members))
}

fn numbers(rows: &Range<usize>, kind: Type, value: fn(&LineItem) -> i64) -> ArrayRef {
    kind.array(&LINEITEM[rows.clone()].iter().map(value).collect::<Vec<_>>(), None)
}

fn strings(rows: &Range<usize>, layout: Layout, value: fn(&LineItem) -> String) -> ArrayRef {
    layout.array(&LINEITEM[rows.clone()].iter().map(value).collect::<Vec<_>>())
}

fn ship_date(item: &LineItem) -> i64 {
    item.l_shipdate.to_unix_epoch().into()
}

fn q1(rows: Range<usize>, _: Layout) -> (Expr, Batch) {
    // The `And` of one term makes it a filter rather than a kernel call.
    let clause = Expr::And(vec![Expr::compare(0, Op::Le, constant(Type::I32, SEPTEMBER_2_1998))]);
    (clause, vec![numbers(&rows, Type::I32, ship_date)])
}

fn q6(rows: Range<usize>, _: Layout) -> (Expr, Batch) {
    let [from, until] = in_1994(0);
    let quantity = Expr::compare(2, Op::Lt, constant(Type::I64, 2400));
    let columns = vec![
        numbers(&rows, Type::I32, ship_date),
        numbers(&rows, Type::I64, |item| item.l_discount.0),
        numbers(&rows, Type::I64, |item| item.l_quantity * 100),
    ];
    (Expr::And(vec![from, until, between(1, Type::I64, 5, 7), quantity]), columns)
}

fn q12(rows: Range<usize>, layout: Layout) -> (Expr, Batch) {
    let before = |lhs, rhs| Expr::compare(lhs, Op::Lt, Operand::Column(rhs));
    let [from, until] = in_1994(3);
    let columns = vec![
        strings(&rows, layout, |item| item.l_shipmode.into()),
        numbers(&rows, Type::I32, ship_date),
        numbers(&rows, Type::I32, |item| item.l_commitdate.to_unix_epoch().into()),
        numbers(&rows, Type::I32, |item| item.l_receiptdate.to_unix_epoch().into()),
    ];
    (Expr::And(vec![one_of(0, &["MAIL", "SHIP"]), before(2, 3), before(1, 2), from, until]), columns)
}

fn q13(rows: Range<usize>, layout: Layout) -> (Expr, Batch) {
    let comments: Vec<&str> = ORDERS[rows].iter().map(|order| order.o_comment).collect();
    (Expr::Not(Box::new(Expr::Like(0, "%special%requests%".into()))), vec![layout.array(&comments)])
}

/// Over the join of lineitem and part. The terms that all three arms share are factored out for
/// every contender, as a planner would.
fn q19(rows: Range<usize>, layout: Layout) -> (Expr, Batch) {
    fn part(item: &LineItem) -> &'static Part<'static> {
        &PART[item.l_partkey as usize - 1]
    }
    let arm = |brand, containers: [&str; 4], quantity: i64, size| {
        Expr::And(vec![
            Expr::compare(0, Op::Eq, Operand::string(brand)),
            one_of(1, &containers),
            between(2, Type::I64, quantity * 100, (quantity + 10) * 100),
            between(3, Type::I32, 1, size),
        ])
    };
    let clause = Expr::And(vec![
        one_of(4, &["AIR", "AIR REG"]),
        Expr::compare(5, Op::Eq, Operand::string("DELIVER IN PERSON")),
        Expr::Or(vec![
            arm("Brand#12", ["SM CASE", "SM BOX", "SM PACK", "SM PKG"], 1, 5),
            arm("Brand#23", ["MED BAG", "MED BOX", "MED PKG", "MED PACK"], 10, 10),
            arm("Brand#34", ["LG CASE", "LG BOX", "LG PACK", "LG PKG"], 20, 15),
        ]),
    ]);
    let columns = vec![
        strings(&rows, layout, |item| part(item).p_brand.to_string()),
        strings(&rows, layout, |item| part(item).p_container.into()),
        numbers(&rows, Type::I64, |item| item.l_quantity * 100),
        numbers(&rows, Type::I32, |item| part(item).p_size.into()),
        strings(&rows, layout, |item| item.l_shipmode.into()),
        strings(&rows, layout, |item| item.l_shipinstruct.into()),
    ];
    (clause, columns)
}
