//! A number has one meaning on every route: the answer is that of exact fractions, or the clause is refused.

use std::cell::Cell;

use bitsieve::*;

use crate::cases::{ints, random};
use crate::filter::run;
use crate::support::abi::{Handle, Outcome, Tail, refused, refused_naming};
use crate::support::allocator::unmetered;
use crate::support::arrow::Exported;
use crate::support::call::Call;
use crate::support::column::{Column, Layout};
use crate::support::evaluator::{Evaluator, Pieces};
use crate::support::oracle::fractions::Exact;
use crate::support::oracle::units::DataType;
use crate::support::rng::Rng;
use crate::support::tree::Builder;
use crate::support::value::Type::{self, *};
use crate::support::value::{Truth, Value};

const WHOLE: u32 = BSV_UNIT_DECIMAL;
const TENTHS: u32 = BSV_UNIT_DECIMAL | 1;
const CENTS: u32 = BSV_UNIT_DECIMAL | 2;

/// Each with its Arrow format.
const TYPES: [(Type, u32, &str); 12] = [
    (I32, WHOLE, "i"),
    (I64, WHOLE, "l"),
    (I32, TENTHS, "d:9,1,32"),
    (I64, CENTS, "d:18,2,64"),
    (I128, BSV_UNIT_DECIMAL | 3, "d:38,3"),
    (I16, WHOLE, "s"),
    (I32, BSV_UNIT_DATE, "tdD"),
    (I64, BSV_UNIT_DATE | 3, "tdm"),
    (I64, BSV_UNIT_TIMESTAMP, "tss:"),
    (I64, BSV_UNIT_TIMESTAMP | 3, "tsm:"),
    (I64, BSV_UNIT_DURATION, "tDs"),
    (I64, BSV_UNIT_DURATION | 3, "tDm"),
];

#[derive(Clone, Debug)]
enum Formula {
    Column(usize),
    Literal(DataType, i128),
    Arithmetic(Box<[Formula; 2]>, u32),
    Coalesce(Vec<Formula>),
}

fn literal(ty: Type, unit: u32, stored: i128) -> Formula {
    Formula::Literal(DataType { ty, unit }, stored)
}

fn arithmetic(lhs: Formula, op: u32, rhs: Formula) -> Formula {
    Formula::Arithmetic(Box::new([lhs, rhs]), op)
}

impl Formula {
    fn build(&self, builder: &Builder, table: &Table, declares_units: bool) -> bsv_node {
        let build = |part: &Formula| part.build(builder, table, declares_units);
        match self {
            Self::Column(index) if declares_units => builder.unit_column(*index, table.types[*index]),
            Self::Column(index) => builder.column(*index, table.types[*index].ty),
            Self::Literal(data_type, stored) => builder.literal(&constant(*data_type, *stored)),
            Self::Arithmetic(sides, op) => builder.arithmetic(build(&sides[0]), *op, build(&sides[1]), 0),
            Self::Coalesce(values) => builder.call(BSV_FN_COALESCE, &Vec::from_iter(values.iter().map(build)), 0),
        }
    }

    /// `None` for a null.
    fn value(&self, table: &Table, row: usize) -> Option<Exact> {
        match self {
            Self::Column(index) => {
                let data_type = table.types[*index];
                Some(Exact::new(data_type.unit, data_type.ty.signed(table.columns[*index].values[row].bits()?)))
            }
            Self::Literal(data_type, stored) => Some(Exact::new(data_type.unit, *stored)),
            Self::Arithmetic(sides, op) => Some(sides[0].value(table, row)?.apply(*op, sides[1].value(table, row)?)),
            Self::Coalesce(_) => unreachable!("it is not drawn"),
        }
    }
}

fn constant(data_type: DataType, stored: i128) -> Column {
    let mut column = Column::of(&mut Rng::seeded(0), data_type.ty, Layout::Constant, &ints(data_type.ty, [stored]));
    column.set_unit(data_type.unit);
    column
}

struct Table {
    types: Vec<DataType>,
    columns: Vec<Column>,
}

impl Table {
    fn new(rng: &mut Rng, columns: &[(Type, u32, Vec<Value>)]) -> Self {
        let mut table = Self { types: Vec::new(), columns: Vec::new() };
        for (ty, unit, values) in columns {
            let mut column = Column::of(rng, *ty, Layout::Flat, values);
            column.set_unit(*unit);
            table.types.push(DataType { ty: *ty, unit: *unit });
            table.columns.push(column);
        }
        table
    }

    fn rows(&self) -> usize {
        self.columns[0].values.len()
    }

    fn descriptors(&self) -> Vec<bsv_column> {
        self.columns.iter().map(|column| column.raw).collect()
    }

    fn compile(&self, sides: [&Formula; 2], op: u32, declares_units: bool) -> Outcome<Handle<bsv_filter>> {
        let builder = Builder::default();
        let [lhs, rhs] = sides.map(|side| side.build(&builder, self, declares_units));
        builder.compile(builder.compare(lhs, op, rhs))
    }

    fn export(&self, rng: &mut Rng) -> Vec<Exported> {
        let format = |own: &DataType| TYPES.iter().find(|known| (known.0, known.1) == (own.ty, own.unit)).unwrap().2;
        self.types
            .iter()
            .zip(&self.columns)
            .map(|(own, column)| Exported::new(rng, column, format(own).as_bytes()))
            .collect()
    }

    /// The answers of each route but pruning, by its name.
    fn answers(&self, rng: &mut Rng, sides: [&Formula; 2], op: u32) -> Vec<(String, Outcome<Vec<Truth>>)> {
        let (rows, columns) = (self.rows(), self.descriptors());
        let mut answers = Vec::new();
        let mut route = |rng: &mut Rng, name: String, kernel: &mut dyn FnMut(Tail) -> bsv_status| {
            let answer = Call::plain(rows).run(rng, None, |tail| unmetered(|| kernel(tail)));
            answers.push((name, answer.map(|answer| (0..rows).map(|row| answer.truth(row)).collect())));
        };

        let exported = self.export(rng);
        let imported = |side: &Formula| match side {
            Formula::Column(index) => Some((exported[*index].import(None).unwrap().column, None)),
            Formula::Literal(data_type, stored) => Some(constant(*data_type, *stored)).map(|own| (own.raw, Some(own))),
            _ => None,
        };
        if let (Formula::Column(_), [Some((lhs, _lhs)), Some((rhs, _rhs))]) = (sides[0], sides.map(imported)) {
            // SAFETY: the columns are alive.
            route(rng, "kernel".into(), &mut |Tail { flags, selection, out, error }| unsafe {
                bsv_compare(&lhs, op, &rhs, flags, selection, out, error)
            });
        }

        let batch = Exported::batch(self.export(rng), 0, rows);
        let mut refusals = Vec::new();
        for declares_units in [true, false] {
            let name =
                |route| format!("{route}, with units from the {}", if declares_units { "filter" } else { "batch" });
            let filter = match self.compile(sides, op, declares_units) {
                Ok(filter) => filter,
                Err(failure) => {
                    refusals.push((name("compiling"), Err(failure)));
                    continue;
                }
            };
            // SAFETY: the filter, the columns and the batch are alive.
            route(rng, name("filter"), &mut |Tail { flags, selection, out, error }| unsafe {
                bsv_filter_run(filter.raw, columns.as_ptr(), columns.len(), rows, flags, selection, out, error)
            });
            // SAFETY: the filter and the batch are alive.
            route(rng, name("Arrow batch"), &mut |Tail { flags, selection, out, error }| unsafe {
                bsv_filter_run_arrow(filter.raw, &*batch.schema, &*batch.array, flags, selection, out, error)
            });
            let evaluator = Evaluator::new(&filter).unwrap();
            route(rng, name("evaluator"), &mut |tail| evaluator.run(&columns, &[], rows, tail));
            let live = vec![true; rows];
            let mut pieces = Pieces::draw(rng, &self.columns, &live);
            route(rng, name("scan"), &mut |tail| {
                evaluator.scan(rows, tail, &mut |column, row, piece| pieces.fetch(column, row, piece))
            });
        }
        answers.extend(refusals);
        answers
    }

    /// With a zone for each row.
    fn prune(&self, rng: &mut Rng, filter: &Handle<bsv_filter>) -> Outcome<Vec<Truth>> {
        let bounds =
            |column: &Column| bsv_statistics { minimum: column.raw, maximum: column.raw, ..Default::default() };
        let statistics: Vec<_> = self.columns.iter().map(bounds).collect();
        let zones = self.rows();
        // SAFETY: the filter and the columns are alive.
        let answer = Call::plain(zones).run(rng, None, |Tail { flags, selection, out, error }| unsafe {
            bsv_filter_prune(filter.raw, statistics.as_ptr(), statistics.len(), zones, flags, selection, out, error)
        })?;
        Ok((0..zones).map(|zone| answer.truth(zone)).collect())
    }
}

/// Never 0, so that it can divide. Many are equal in different units.
fn stored(rng: &mut Rng, unit: u32) -> i128 {
    let count = rng.pick(&[1, 2, 3, 5, 7, -1, -2, -7]);
    let digits = unit & 0xffff;
    match unit & !0xffff {
        BSV_UNIT_DATE if digits == 3 => count * 86_400_000,
        _ => count * 10_i128.pow(rng.pick(&[0, digits, digits.saturating_sub(1)])),
    }
}

fn leaf(rng: &mut Rng, table: &Table, family: &[(Type, u32, &str)]) -> Formula {
    let (ty, unit, _) = match rng.below(5) {
        0..3 => return Formula::Column(rng.below(table.columns.len())),
        3 => (rng.pick(&[I32, I64]), rng.pick(&[BSV_UNIT_LITERAL, BSV_UNIT_LITERAL, WHOLE, TENTHS]), ""),
        _ => rng.pick(family),
    };
    literal(ty, unit, stored(rng, unit))
}

fn formula(rng: &mut Rng, table: &Table, family: &[(Type, u32, &str)], operators: usize) -> Formula {
    (0..operators).fold(Formula::Column(rng.below(table.columns.len())), |lhs, _| {
        let rhs = leaf(rng, table, family);
        match rng.pick(&[BSV_ADD, BSV_SUBTRACT, BSV_SUBTRACT, BSV_MULTIPLY, BSV_DIVIDE, BSV_REMAINDER]) {
            op @ (BSV_ADD | BSV_MULTIPLY) if rng.one_in(2) => arithmetic(rhs, op, lhs),
            op => arithmetic(lhs, op, rhs),
        }
    })
}

#[test]
fn every_route_gives_the_answer_of_exact_fractions_or_refuses() {
    let [drawn, answered] = [Cell::new(0), Cell::new(0)];
    random(1500, |rng| {
        let family = rng.pick(&[&TYPES[..6], &TYPES[..6], &TYPES[5..8], &TYPES[8..], &TYPES[10..], &TYPES[..]]);
        let rows = rng.between(1, 70);
        let mut column = |_| {
            let (ty, unit, _) = rng.pick(family);
            let mut value = |_| if rng.one_in(12) { Value::Null } else { ty.of_int(stored(rng, unit)) };
            (ty, unit, (0..rows).map(&mut value).collect())
        };
        let columns = [0, 1, 2].map(&mut column);
        let table = Table::new(rng, &columns);
        let operators = rng.pick(&[0, 1, 1, 2, 3]);
        let mut sides = [formula(rng, &table, family, operators), leaf(rng, &table, family)];
        if rng.one_in(3) {
            sides.reverse();
        }
        let op = rng.pick(&[BSV_EQ, BSV_NE, BSV_LT, BSV_LE, BSV_GT, BSV_GE]);
        let truths = || {
            let truth = |row| Some(sides[0].value(&table, row)?.compare(op, sides[1].value(&table, row)?));
            (0..rows).map(truth).collect::<Vec<_>>()
        };

        let clause = format!("{:?} {op:#x} {:?} on {:?}", sides[0], sides[1], table.types);
        let answers = table.answers(rng, sides.each_ref(), op);
        drawn.set(drawn.get() + 1);
        answered.set(answered.get() + usize::from(answers.iter().any(|(_, answer)| answer.is_ok())));
        for (route, answer) in answers {
            match answer {
                Ok(answer) => assert_eq!(answer, truths(), "{route}: {clause}"),
                Err(failure) => {
                    let refusals = [BSV_ERROR_TYPE, BSV_ERROR_UNSUPPORTED, BSV_ERROR_OVERFLOW];
                    assert!(refusals.contains(&failure.status), "{route}: {clause}: {failure:?}");
                }
            }
        }
        for filter in [true, false].into_iter().flat_map(|declares| table.compile(sides.each_ref(), op, declares)) {
            for (zone, verdict) in table.prune(rng, &filter).into_iter().flatten().enumerate() {
                assert!(verdict.is_none() || verdict == Some(truths()[zone] == Some(true)), "pruning: {clause}");
            }
        }
    });
    assert!(drawn.get() < 100 || answered.get() * 2 > drawn.get(), "only {answered:?} of {drawn:?} were answered");
}

/// The answer for one row of these columns, whose units the filter declares. A column with `None` is null.
fn answer(columns: &[(Type, u32, Option<i128>)], lhs: &Formula, op: u32, rhs: &Formula) -> Outcome<Truth> {
    answer_with(true, columns, [lhs, rhs], op)
}

fn answer_with(declares: bool, row: &[(Type, u32, Option<i128>)], sides: [&Formula; 2], op: u32) -> Outcome<Truth> {
    let columns =
        row.iter().map(|&(ty, unit, stored)| (ty, unit, vec![stored.map_or(Value::Null, |it| ty.of_int(it))]));
    let table = Table::new(&mut Rng::seeded(1), &Vec::from_iter(columns));
    Ok(run(&table.compile(sides, op, declares)?, &table.descriptors(), 1)?[0])
}

const TRUE: Outcome<Truth> = Ok(Some(true));
const FALSE: Outcome<Truth> = Ok(Some(false));
const A: Formula = Formula::Column(0);
const B: Formula = Formula::Column(1);

#[test]
fn an_arrow_decimal_meets_an_arrow_integer_by_value_on_every_route() {
    let rng = &mut Rng::seeded(2);
    let table = Table::new(rng, &[(I64, CENTS, ints(I64, [150, 500, 501])), (I64, WHOLE, ints(I64, [5; 3]))]);
    let answers = table.answers(rng, [&A, &B], BSV_GT);
    assert_eq!(answers.len(), 9);
    for (route, answer) in answers {
        assert_eq!(answer, Ok(vec![Some(false), Some(false), Some(true)]), "{route}");
    }

    let integers = table.export(rng)[1].import(None).unwrap().column;
    let declares_cents = table.compile([&A, &literal(I64, CENTS, 5)], BSV_EQ, true).unwrap();
    refused_naming(run(&declares_cents, &[integers], 3), BSV_ERROR_TYPE, &["scale 2", "scale 0"]);
}

#[test]
fn a_number_with_no_unit_beside_a_scale_is_refused_with_both_ways_to_tag_it() {
    let price = [(I64, CENTS, Some(2399))];
    let raw = literal(I64, 0, 24);
    let whole = literal(I64, WHOLE, 24);
    let with_raw = [
        [A, raw.clone()],
        [arithmetic(A, BSV_ADD, raw.clone()), whole.clone()],
        [arithmetic(raw.clone(), BSV_MULTIPLY, A), whole.clone()],
        [arithmetic(A, BSV_DIVIDE, whole.clone()), raw.clone()],
        [Formula::Coalesce(vec![raw.clone(), whole.clone(), A]), whole.clone()],
    ];
    for (index, sides) in with_raw.iter().enumerate() {
        // A quotient of decimals needs their units when the filter is built.
        for declares in [true, index == 3] {
            let outcome = answer_with(declares, &price, sides.each_ref(), BSV_LT);
            refused_naming(outcome, BSV_ERROR_TYPE, &["BSV_UNIT_DECIMAL | 0", "BSV_UNIT_DECIMAL | 2"]);
        }
    }
    for declares in [true, false] {
        assert_eq!(answer_with(declares, &price, [&A, &literal(I32, BSV_UNIT_LITERAL, 24)], BSV_LT), TRUE);
    }
}

#[test]
fn a_plain_integer_counts_the_unit_of_a_time() {
    for unit in [0, BSV_UNIT_LITERAL] {
        assert_eq!(answer(&[(I32, BSV_UNIT_DATE, Some(8766))], &A, BSV_EQ, &literal(I64, unit, 8766)), TRUE);
        let later = arithmetic(A, BSV_ADD, literal(I32, unit, 500));
        let time = (I64, BSV_UNIT_TIMESTAMP | 3, Some(1500));
        assert_eq!(answer(&[time], &later, BSV_EQ, &literal(I64, BSV_UNIT_TIMESTAMP, 2)), TRUE);
    }
}

#[test]
fn a_quotient_compares_by_its_exact_value() {
    let quotient = arithmetic(A, BSV_DIVIDE, B);
    let of = |unit, dividend, divisor| [(I64, unit, Some(dividend)), (I64, unit, Some(divisor))];
    assert_eq!(answer(&of(CENTS, 50, 100), &quotient, BSV_GT, &literal(I64, WHOLE, 0)), TRUE);
    assert_eq!(answer(&of(CENTS, 700, 200), &quotient, BSV_EQ, &literal(I64, WHOLE, 3)), FALSE);
    assert_eq!(answer(&of(CENTS, 700, 200), &literal(I32, TENTHS, 35), BSV_EQ, &quotient), TRUE);
    assert_eq!(answer(&of(BSV_UNIT_DURATION, 3600, 600), &quotient, BSV_GT, &literal(I64, TENTHS, 15)), TRUE);
    let half = arithmetic(A, BSV_DIVIDE, literal(I64, 0, 2));
    assert_eq!(answer(&of(BSV_UNIT_DURATION, 3, 1), &half, BSV_EQ, &literal(I64, BSV_UNIT_DURATION | 3, 1500)), TRUE);

    refused(answer(&of(CENTS, 1, 0), &quotient, BSV_GT, &A), BSV_ERROR_DIVIDE_BY_ZERO);
    let sum = arithmetic(quotient.clone(), BSV_ADD, A);
    refused_naming(answer(&of(CENTS, 7, 2), &sum, BSV_GT, &A), BSV_ERROR_UNSUPPORTED, &["quotient"]);
    refused_naming(answer_with(false, &of(CENTS, 7, 2), [&quotient, &A], BSV_GT), BSV_ERROR_UNSUPPORTED, &["declared"]);
    refused(answer(&of(WHOLE, 7, 2), &quotient, BSV_GT, &literal(I64, TENTHS, 32)), BSV_ERROR_UNSUPPORTED);
}

#[test]
fn arithmetic_on_times_keeps_its_meaning() {
    let dates = [(I32, BSV_UNIT_DATE, Some(110)), (I32, BSV_UNIT_DATE, Some(100))];
    let days = arithmetic(A, BSV_SUBTRACT, B);
    let left_over = arithmetic(days.clone(), BSV_REMAINDER, literal(I32, 0, 7));
    let square = arithmetic(days.clone(), BSV_MULTIPLY, days);
    for declares in [true, false] {
        assert_eq!(answer_with(declares, &dates, [&left_over, &literal(I32, TENTHS, 15)], BSV_GT), TRUE);
        assert_eq!(answer_with(declares, &dates, [&square, &literal(I32, TENTHS, 505)], BSV_GT), TRUE);
    }

    let past_midnight = arithmetic(A, BSV_ADD, literal(I64, BSV_UNIT_DURATION, 7200));
    let late = [(I64, BSV_UNIT_TIME, Some(23 * 3600))];
    refused(answer(&late, &past_midnight, BSV_LT, &literal(I64, BSV_UNIT_TIME, 7200)), BSV_ERROR_UNSUPPORTED);
    let times = [(I64, BSV_UNIT_TIMESTAMP, Some(9)), (I64, BSV_UNIT_TIMESTAMP, Some(2))];
    let outcome = answer(&times, &arithmetic(A, BSV_SUBTRACT, B), BSV_EQ, &literal(I64, BSV_UNIT_TIMESTAMP, 7));
    refused_naming(outcome, BSV_ERROR_TYPE, &["duration", "timestamp"]);
}

#[test]
fn a_number_in_a_choice_takes_the_unit_of_its_own_choice() {
    let nested = Formula::Coalesce(vec![A, Formula::Coalesce(vec![B, literal(I64, 0, 5)])]);
    for declares in [true, false] {
        let row = [(I64, CENTS, None), (I64, WHOLE, None)];
        assert_eq!(answer_with(declares, &row, [&nested, &literal(I64, WHOLE, 5)], BSV_EQ), TRUE);
    }
}

#[test]
fn choices_nest_on_either_side_without_a_limit() {
    let on_the_left = (0..200).fold(A, |inner, _| Formula::Coalesce(vec![inner, B, literal(I64, 0, 5)]));
    let on_the_right = (0..200).fold(literal(I64, 0, 5), |inner, _| Formula::Coalesce(vec![A, B, inner]));
    for (declares, nested) in [(true, &on_the_left), (false, &on_the_left), (false, &on_the_right)] {
        assert_eq!(answer_with(declares, &[(I64, WHOLE, None); 2], [nested, &literal(I64, 0, 5)], BSV_EQ), TRUE);
    }
}
