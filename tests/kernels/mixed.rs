//! Operands of different types and units: they compare by exact value, or are refused with a reason.

use std::rc::Rc;

use bitsieve::*;

use crate::cases::{ints, random, sample};
use crate::filter::run;
use crate::support::abi::{Outcome, refused_naming};
use crate::support::call::Call;
use crate::support::clause::{Clause, Expression, Node};
use crate::support::column::{Column, Layout};
use crate::support::generate::edges;
use crate::support::oracle::units::{self, DataType};
use crate::support::oracle::{COMPARISONS, ORDERS};
use crate::support::predicate::{Predicate, Set};
use crate::support::rng::Rng;
use crate::support::scenario::clauses::mixed;
use crate::support::tree::{Builder, Tree};
use crate::support::value::Type::{self, *};
use crate::support::value::{Truth, Value};

const CENTS: u32 = BSV_UNIT_DECIMAL | 2;
const WHOLE: u32 = BSV_UNIT_DECIMAL;

/// A type, a unit and a stored integer.
type Number = (Type, u32, i128);

fn column(layout: Layout, (ty, unit, number): Number) -> Column {
    let mut column = Column::of(&mut Rng::seeded(1), ty, layout, &ints(ty, [number]));
    column.set_unit(unit);
    column
}

fn direct(predicate: &Predicate, columns: &[bsv_column]) -> Outcome<Truth> {
    let rng = &mut Rng::seeded(2);
    let kernel = predicate.kernel(rng);
    // SAFETY: the columns are alive.
    Call::plain(1).run(rng, None, |tail| unsafe { kernel.call(columns, tail) }).map(|answer| answer.truth(0))
}

/// Each way to ask `lhs op rhs`: a direct call and a filter, on a literal and on a column.
fn outcomes(lhs: Number, op: u32, rhs: Number) -> Vec<Outcome<Truth>> {
    let left = column(Layout::Flat, lhs);
    let right = column(Layout::Flat, rhs);
    let predicate = Predicate::Compare { op, flags: BSV_FLOAT_SQL };
    let mut outcomes = vec![
        direct(&predicate, &[left.raw, right.raw]),
        direct(&predicate, &[left.raw, column(Layout::Constant, rhs).raw]),
    ];
    for is_declared in [false, true] {
        let read =
            |index, (ty, unit, _): Number| Expression::new(DataType { ty, unit }, Node::Column { index, is_declared });
        for other in [read(1, rhs), Expression::integer(DataType { ty: rhs.0, unit: rhs.1 }, rhs.2)] {
            let filter = Tree::Clause(Clause::compare(read(0, lhs), op, other)).compile(&mut Rng::seeded(3));
            outcomes.push(filter.and_then(|filter| run(&filter, &[left.raw, right.raw], 1)).map(|truths| truths[0]));
        }
    }
    outcomes
}

#[test]
fn random_types_units_and_layouts() {
    random(4000, mixed);
}

#[test]
fn the_extremes_of_every_pair_of_types() {
    let rng = &mut Rng::seeded(4);
    let pairs = Type::NUMBERS.into_iter().flat_map(|a| Type::NUMBERS.map(|b| [a, b]));
    for types in sample(pairs.filter(|[a, b]| a != b && a.is_float() == b.is_float())) {
        let rows = edges(types[0]).into_iter().flat_map(|a| edges(types[1]).into_iter().map(move |b| (a.clone(), b)));
        let (left, right): (Vec<_>, Vec<_>) = rows.unzip();
        let columns = [Column::of(rng, types[0], Layout::Flat, &left), Column::of(rng, types[1], Layout::Flat, &right)];
        let [a, b] = types.map(DataType::raw);
        for op in COMPARISONS {
            let flags = rng.pick(&ORDERS);
            let truths: Vec<_> =
                left.iter().zip(&right).map(|(x, y)| units::compare((a, x), op, (b, y), flags)).collect();
            Predicate::Compare { op, flags }.check_against(rng, &columns.each_ref(), &Call::plain(left.len()), &truths);
        }
    }
}

#[test]
fn known_answers() {
    let cases: [(Number, u32, Number); 12] = [
        ((I16, 0, 32_767), BSV_LT, (I64, 0, 100_000)),
        ((I8, 0, -1), BSV_LT, (U8, 0, 255)),
        ((I64, 0, -1), BSV_NE, (U64, 0, u64::MAX.into())),
        ((I128, 0, i128::MIN), BSV_LT, (U128, 0, i128::MIN)),
        ((I64, CENTS, 150), BSV_LT, (I64, WHOLE, 5)),
        ((I32, CENTS, -150), BSV_EQ, (I128, BSV_UNIT_DECIMAL | 1, -15)),
        ((I32, WHOLE, -2), BSV_LT, (I32, CENTS, -199)),
        ((I128, WHOLE, 2), BSV_GT, (I128, BSV_UNIT_DECIMAL | 38, i128::MAX)),
        ((I64, CENTS, 150), BSV_LT, (I32, BSV_UNIT_LITERAL, 5)),
        ((I32, BSV_UNIT_DATE, -1), BSV_EQ, (I64, BSV_UNIT_DATE | 3, -86_400_000)),
        ((I64, BSV_UNIT_TIMESTAMP, i64::MAX.into()), BSV_GT, (I64, BSV_UNIT_TIMESTAMP | 9, i64::MAX.into())),
        ((F32, 0, 1 << 24), BSV_LT, (F64, 0, (1 << 24) + 1)),
    ];
    for (lhs, op, rhs) in cases {
        assert_eq!(outcomes(lhs, op, rhs), vec![Ok(Some(true)); 6], "{lhs:?} {op:#x} {rhs:?}");
    }
}

#[test]
fn what_engines_disagree_on_is_refused_in_words() {
    let cases: [(Number, Number, &[&str]); 6] = [
        ((I64, 0, 1), (F64, 0, 1), &["I64", "F64", "cast"]),
        (
            (I32, BSV_UNIT_DATE, 1),
            (I64, BSV_UNIT_TIMESTAMP | 3, 1),
            &["date in days", "timestamp in milliseconds", "cast"],
        ),
        ((I64, BSV_UNIT_TIMESTAMP, 1), (I64, BSV_UNIT_TIMESTAMP_ZONED, 1), &["zoned timestamp in seconds"]),
        ((I64, CENTS, 1), (I64, 0, 1), &["decimal with scale 2", "BSV_UNIT_DECIMAL | 0"]),
        ((I64, CENTS, 1), (I64, BSV_UNIT_DURATION | 6, 1), &["duration in microseconds"]),
        ((I64, 0x1_0000, 1), (I64, 0x1_0001, 1), &["unit 0x10001"]),
    ];
    for (lhs, rhs, words) in cases {
        // A filter's builder says which of them the engine should keep.
        let is_valid_sql = words.contains(&"cast") || rhs.1 == BSV_UNIT_TIMESTAMP_ZONED;
        for (route, outcome) in outcomes(lhs, BSV_EQ, rhs).into_iter().enumerate() {
            let is_seen_by_builder = route >= 4 || route >= 2 && rhs.0.is_float();
            let status = if is_valid_sql && is_seen_by_builder { BSV_ERROR_UNSUPPORTED } else { BSV_ERROR_TYPE };
            refused_naming(outcome, status, words);
        }
        let members = Set::new(rhs.0, ints(rhs.0, [1]), BSV_FLOAT_SQL).with_unit(rhs.1);
        refused_naming(
            direct(&Predicate::In(Rc::new(members)), &[column(Layout::Flat, lhs).raw]),
            BSV_ERROR_TYPE,
            words,
        );
    }
}

/// `lhs op rhs > bound` in a filter.
fn is_result_above(lhs: Number, op: u32, rhs: Number, bound: Number) -> Outcome<Truth> {
    let builder = Builder::default();
    let result = builder.arithmetic(builder.column(0, lhs.0), op, builder.column(1, rhs.0), 0);
    let filter = builder.compile(builder.compare(result, BSV_GT, builder.literal(&column(Layout::Constant, bound))))?;
    let columns = [lhs, rhs].map(|number| column(Layout::Flat, number));
    Ok(run(&filter, &[columns[0].raw, columns[1].raw], 1)?[0])
}

#[test]
fn arithmetic_tracks_units() {
    let seconds = |kind, count| (I64, kind, count);
    let milliseconds = |kind: u32, count| (I64, kind | 3, count);
    let (time, length) = (BSV_UNIT_TIMESTAMP, BSV_UNIT_DURATION);
    // Each result is exactly the last number.
    let cases: [(Number, u32, Number, Number); 9] = [
        ((I64, CENTS, 200), BSV_MULTIPLY, (I64, CENTS, 150), (I64, CENTS, 300)),
        ((I64, CENTS, 200), BSV_MULTIPLY, (I64, BSV_UNIT_LITERAL, 3), (I64, CENTS, 600)),
        ((I64, CENTS, 150), BSV_ADD, (I64, WHOLE, 2), (I32, BSV_UNIT_DECIMAL | 1, 35)),
        ((I64, WHOLE, 7), BSV_DIVIDE, (I64, WHOLE, 2), (I64, WHOLE, 3)),
        ((I64, CENTS, 750), BSV_REMAINDER, (I64, WHOLE, 2), (I64, CENTS, 150)),
        (seconds(time, 2), BSV_ADD, milliseconds(length, 5), milliseconds(time, 2005)),
        (milliseconds(time, 2005), BSV_SUBTRACT, seconds(time, 2), milliseconds(length, 5)),
        (seconds(time, 9), BSV_SUBTRACT, seconds(time, 2), seconds(length, 7)),
        ((I32, BSV_UNIT_DATE, 9), BSV_SUBTRACT, (I32, BSV_UNIT_DATE, 2), (I64, WHOLE, 7)),
    ];
    for (lhs, op, rhs, result @ (ty, unit, number)) in cases {
        let answers = [(ty, unit, number - 1), result].map(|bound| is_result_above(lhs, op, rhs, bound));
        assert_eq!(answers, [Ok(Some(true)), Ok(Some(false))], "{lhs:?} {op:#x} {rhs:?}");
    }
    let date = (I64, BSV_UNIT_DATE, 1);
    refused_naming(
        is_result_above(date, BSV_ADD, seconds(length, 1), date),
        BSV_ERROR_UNSUPPORTED,
        &["date", "duration"],
    );
    let overflow = is_result_above((I8, WHOLE, 2), BSV_ADD, (I8, CENTS, 0), (I8, CENTS, 0));
    refused_naming(overflow, BSV_ERROR_OVERFLOW, &["I8", "finer"]);
}

#[test]
fn products_and_quotients_of_decimals_are_not_read_at_their_operands_scale() {
    let cents = |count| (I64, CENTS, count);
    assert_eq!(is_result_above(cents(200), BSV_MULTIPLY, cents(150), cents(1000)), Ok(Some(false)));
    refused_naming(is_result_above(cents(600), BSV_DIVIDE, cents(200), cents(150)), BSV_ERROR_UNSUPPORTED, &["digits"]);
}

#[test]
fn a_declared_unit_refuses_a_batch_with_another() {
    let cents = DataType::decimal(I64, 2);
    let clause = Clause::compare(Expression::column(cents, 0), BSV_EQ, Expression::literal(cents, Value::Bits(7)));
    let filter = Tree::Clause(clause).compile(&mut Rng::seeded(6)).unwrap();
    let with = |unit| run(&filter, &[column(Layout::Flat, (I64, unit, 7)).raw], 1);
    assert_eq!([with(0), with(CENTS)], [Ok(vec![Some(true)]), Ok(vec![Some(true)])]);
    refused_naming(with(BSV_UNIT_DECIMAL | 3), BSV_ERROR_TYPE, &["column 0", "scale 2", "scale 3"]);
}
