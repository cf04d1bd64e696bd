//! The filters of five TPC-H queries, written once for `bsv_filter` and once for arrow-rs's kernels.

use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use arrow_array::types::Int32Type;
use arrow_array::*;
use arrow_buffer::BooleanBuffer;
use arrow_ord::cmp;
use arrow_schema::{ArrowError, DataType};
use bitsieve::*;
use tpchgen::distribution::Distributions;
use tpchgen::generators::{LineItem, LineItemGenerator, OrderGenerator, PartGenerator};
use tpchgen::text::TextPool;

use crate::bridge::{Export, agree};
use crate::import::array;
use crate::support::abi::Tail;
use crate::support::clause::{Clause, Expression};
use crate::support::oracle::units;
use crate::support::predicate::{Pattern, Predicate, Set};
use crate::support::rng::Rng;
use crate::support::tree::{Operand, Tree};
use crate::support::value::{Type, Value};

const SCALE: f64 = 0.02;

/// The standard pool of 300 MB would take longer to make than all of these tests.
static TEXT: LazyLock<TextPool> = LazyLock::new(|| TextPool::new(1 << 20, Distributions::static_default()));

/// `lineitem`, joined with `part` for Q19.
static LINEITEM: LazyLock<StructArray> = LazyLock::new(|| {
    let distributions = Distributions::static_default();
    let items: Vec<_> =
        LineItemGenerator::new_with_distributions_and_text_pool(SCALE, 1, 1, distributions, &TEXT).iter().collect();
    let parts: Vec<_> =
        PartGenerator::new_with_distributions_and_text_pool(SCALE, 1, 1, distributions, &TEXT).iter().collect();
    let parts = items.iter().map(|item| &parts[item.l_partkey as usize - 1]);
    let date = |get: fn(&LineItem) -> i32| Arc::new(Date32Array::from_iter_values(items.iter().map(get))) as ArrayRef;
    let cents = |get: fn(&LineItem) -> i64| {
        let cents = Decimal128Array::from_iter_values(items.iter().map(|item| get(item).into()));
        Arc::new(cents.with_precision_and_scale(15, 2).expect("a decimal type")) as ArrayRef
    };
    let columns: Vec<(_, ArrayRef)> = vec![
        ("l_shipdate", date(|item| item.l_shipdate.to_unix_epoch())),
        ("l_commitdate", date(|item| item.l_commitdate.to_unix_epoch())),
        ("l_receiptdate", date(|item| item.l_receiptdate.to_unix_epoch())),
        ("l_discount", cents(|item| item.l_discount.0)),
        ("l_quantity", cents(|item| item.l_quantity * 100)),
        ("l_shipmode", Arc::new(items.iter().map(|item| item.l_shipmode).collect::<DictionaryArray<Int32Type>>())),
        ("l_shipinstruct", Arc::new(StringViewArray::from_iter_values(items.iter().map(|item| item.l_shipinstruct)))),
        ("p_brand", Arc::new(StringArray::from_iter_values(parts.clone().map(|part| part.p_brand.to_string())))),
        ("p_container", Arc::new(StringViewArray::from_iter_values(parts.clone().map(|part| part.p_container)))),
        ("p_size", Arc::new(Int32Array::from_iter_values(parts.map(|part| part.p_size)))),
    ];
    columns.try_into().expect("equal lengths")
});

/// A condition as our tree, and as the rows that arrow-rs keeps. TPC-H has no nulls.
struct Condition(Rc<Tree>, BooleanBuffer);

fn all<const N: usize>(terms: [Condition; N]) -> Condition {
    let trees = Rc::new(Tree::And(terms.iter().map(|term| term.0.clone()).collect()));
    Condition(trees, terms.into_iter().map(|term| term.1).reduce(|a, b| &a & &b).expect("a term"))
}

fn any<const N: usize>(terms: [Condition; N]) -> Condition {
    let trees = Rc::new(Tree::Or(terms.iter().map(|term| term.0.clone()).collect()));
    Condition(trees, terms.into_iter().map(|term| term.1).reduce(|a, b| &a | &b).expect("a term"))
}

fn kept(answer: Result<BooleanArray, ArrowError>) -> BooleanBuffer {
    answer.expect("operands of one type").values().clone()
}

fn peer(lhs: &dyn Datum, op: u32, rhs: &dyn Datum) -> BooleanBuffer {
    kept(match op {
        BSV_EQ => cmp::eq(lhs, rhs),
        BSV_LT => cmp::lt(lhs, rhs),
        BSV_LE => cmp::lt_eq(lhs, rhs),
        _ => cmp::gt_eq(lhs, rhs),
    })
}

struct Field {
    index: usize,
    ty: Type,
    array: ArrayRef,
}

fn field(table: &StructArray, name: &str) -> Field {
    let (index, found) = table.fields().find(name).expect("a column");
    let ty = match found.data_type() {
        DataType::Date32 | DataType::Int32 => Type::I32,
        DataType::Decimal128(..) => Type::I128,
        _ => Type::Bytes,
    };
    Field { index, ty, array: table.column(index).clone() }
}

impl Field {
    fn tree(&self, predicate: Predicate, others: impl IntoIterator<Item = Operand>) -> Rc<Tree> {
        Tree::test(self.ty, predicate, [Operand::Column(self.index)].into_iter().chain(others).collect())
    }

    fn scalar(&self, value: &Value) -> Scalar<ArrayRef> {
        let plain =
            if let DataType::Dictionary(_, plain) = self.array.data_type() { plain } else { self.array.data_type() };
        Scalar::new(array(plain, self.ty, std::slice::from_ref(value)))
    }

    fn against(&self, op: u32, value: Value) -> Condition {
        let rows = peer(&self.array, op, &self.scalar(&value));
        Condition(self.tree(Predicate::Compare { op, flags: 0 }, [Operand::Literal(value)]), rows)
    }

    fn is(&self, op: u32, number: i128) -> Condition {
        let Condition(raw, rows) = self.against(op, self.ty.of_int(number));
        let DataType::Decimal128(_, scale) = self.array.data_type() else { return Condition(raw, rows) };
        let decimal = units::DataType { ty: self.ty, unit: BSV_UNIT_DECIMAL | *scale as u32 };
        let clause = Clause::compare(Expression::column(decimal, self.index), op, Expression::integer(decimal, number));
        Condition(Rc::new(Tree::Clause(clause)), rows)
    }

    fn before(&self, other: &Field) -> Condition {
        let tree = self.tree(Predicate::Compare { op: BSV_LT, flags: 0 }, [Operand::Column(other.index)]);
        Condition(tree, peer(&self.array, BSV_LT, &other.array))
    }

    fn between(&self, low: i128, high: i128) -> Condition {
        let tree = self
            .tree(Predicate::Between { flags: 0 }, [low, high].map(|bound| Operand::Literal(self.ty.of_int(bound))));
        Condition(tree, all([self.is(BSV_GE, low), self.is(BSV_LE, high)]).1)
    }

    fn among<const N: usize>(&self, members: [&str; N]) -> Condition {
        let members = members.map(Value::text);
        let tree = self.tree(Predicate::In(Rc::new(Set::new(self.ty, members.to_vec(), 0))), []);
        Condition(tree, any(members.map(|member| self.against(BSV_EQ, member))).1)
    }
}

fn check(table: &StructArray, Condition(tree, rows): Condition) {
    assert!((1..table.len()).contains(&rows.count_set_bits()), "a filter that keeps all rows or none shows little");
    let rng = &mut Rng::seeded(0);
    let filter = tree.compile(rng).expect("a filter");
    for first in (0..table.len()).step_by(8000) {
        let count = (table.len() - first).min(8000);
        let (batch, expected) = (Export::new(&table.slice(first, count)), rows.slice(first, count).into());
        // SAFETY: the filter and the batch are alive.
        agree(rng, &format!("the batch from row {first}"), &expected, |Tail { flags, selection, out, error }| unsafe {
            bsv_filter_run_arrow(filter.raw, batch.schema(), batch.array(), flags, selection, out, error)
        });
    }
}

fn lineitem(name: &str) -> Field {
    field(&LINEITEM, name)
}

/// Days since 1970.
const JAN_1_1994: i128 = 8766;
const JAN_1_1995: i128 = 9131;
const SEP_2_1998: i128 = 10_471;

#[test]
fn q1() {
    check(&LINEITEM, lineitem("l_shipdate").is(BSV_LE, SEP_2_1998));
}

#[test]
fn q6() {
    let [shipped, discount, quantity] = ["l_shipdate", "l_discount", "l_quantity"].map(lineitem);
    let terms = [
        shipped.is(BSV_GE, JAN_1_1994),
        shipped.is(BSV_LT, JAN_1_1995),
        discount.is(BSV_GE, 5),
        discount.is(BSV_LE, 7),
        quantity.is(BSV_LT, 2400),
    ];
    check(&LINEITEM, all(terms));
}

#[test]
fn q12() {
    let [shipped, committed, received] = ["l_shipdate", "l_commitdate", "l_receiptdate"].map(lineitem);
    let terms = [
        lineitem("l_shipmode").among(["MAIL", "SHIP"]),
        committed.before(&received),
        shipped.before(&committed),
        received.is(BSV_GE, JAN_1_1994),
        received.is(BSV_LT, JAN_1_1995),
    ];
    check(&LINEITEM, all(terms));
}

#[test]
fn q13() {
    let orders =
        OrderGenerator::new_with_distributions_and_text_pool(SCALE, 1, 1, Distributions::static_default(), &TEXT);
    let comments: Vec<_> = orders.iter().map(|order| Value::text(order.o_comment)).collect();
    for data_type in [DataType::Utf8, DataType::Utf8View] {
        let table =
            StructArray::try_from(vec![("o_comment", array(&data_type, Type::Bytes, &comments))]).expect("one column");
        let (comment, pattern) = (field(&table, "o_comment"), Pattern::new(BSV_PATTERN_LIKE, "%special%requests%", 0));
        let rows = kept(arrow_string::like::nlike(&comment.array, &comment.scalar(&pattern.texts[0])));
        check(&table, Condition(Rc::new(Tree::Not(comment.tree(Predicate::Match(pattern), []))), rows));
    }
}

#[test]
fn q19() {
    let branch = |brand: &str, containers, quantity: i128, size| {
        all([
            lineitem("p_brand").against(BSV_EQ, Value::text(brand)),
            lineitem("p_container").among::<4>(containers),
            lineitem("l_quantity").is(BSV_GE, quantity * 100),
            lineitem("l_quantity").is(BSV_LE, (quantity + 10) * 100),
            lineitem("p_size").between(1, size),
            lineitem("l_shipmode").among(["AIR", "AIR REG"]),
            lineitem("l_shipinstruct").against(BSV_EQ, Value::text("DELIVER IN PERSON")),
        ])
    };
    let branches = [
        branch("Brand#12", ["SM CASE", "SM BOX", "SM PACK", "SM PKG"], 1, 5),
        branch("Brand#23", ["MED BAG", "MED BOX", "MED PKG", "MED PACK"], 10, 10),
        branch("Brand#34", ["LG CASE", "LG BOX", "LG PACK", "LG PKG"], 20, 15),
    ];
    check(&LINEITEM, any(branches));
}
