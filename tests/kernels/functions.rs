//! Casts and functions in filters.

use bitsieve::*;

use crate::cases::{ints, random, sample};
use crate::filter::run;
use crate::support::abi::{refused, refused_naming};
use crate::support::allocator::unmetered;
use crate::support::call::Call;
use crate::support::clause::{Clause, Expression, Node};
use crate::support::column::{Column, Layout, Shape};
use crate::support::evaluator::Evaluator;
use crate::support::generate::clauses::{any_type, comparable_type};
use crate::support::oracle::units::DataType;
use crate::support::rng::Rng;
use crate::support::scenario::clauses::clause;
use crate::support::scenario::filter::check;
use crate::support::tree::{Builder, Tree};
use crate::support::value::Type::{self, *};
use crate::support::value::Value;

pub const DATE: DataType = DataType { ty: I32, unit: BSV_UNIT_DATE };
pub const TEXT: DataType = DataType { ty: Bytes, unit: 0 };

pub fn timestamp(digits: u32) -> DataType {
    DataType { ty: I64, unit: BSV_UNIT_TIMESTAMP | digits }
}

pub fn whole(number: i128) -> Expression {
    Expression::integer(DataType::decimal(I32, 0), number)
}

#[test]
fn random_functions_of_any_type() {
    random(2500, |rng| {
        let data_type = any_type(rng);
        clause(rng, data_type);
    });
}

#[test]
fn random_functions_of_text() {
    random(700, |rng| clause(rng, TEXT));
}

#[test]
fn random_functions_of_times() {
    random(700, |rng| {
        let model = rng.pick(&[DATE, timestamp(0)]);
        let data_type = comparable_type(rng, model);
        clause(rng, data_type);
    });
}

/// Checks that `function` takes each value to its result, in the oracle and on every layout. The results are a second
/// column, so that no rewrite applies.
#[track_caller]
fn known(from: DataType, function: impl Fn(Expression) -> Expression, rows: &[(Value, Value)]) {
    let rng = &mut Rng::seeded(rows.len() as u64);
    let result = function(Expression::column(from, 0));
    let to = result.data_type;
    let tree = Tree::Clause(Clause::compare(result.clone(), BSV_NOT_DISTINCT, Expression::column(to, 1)));
    let with_null = rows.iter().cloned().chain([(Value::Null, Value::Null)]);
    let (values, results): (Vec<_>, Vec<_>) = with_null.cycle().take(rows.len() + 130).unzip();
    let results_layout = Layout::general(rng, to.ty);
    // These two would make the values all the same, or all as long.
    let changes_values = |layout| layout == Layout::Constant || layout == Layout::Flat && from.ty == Bytes;
    for shape in sample(Shape::all(from.ty).into_iter().filter(|shape| !changes_values(shape.layout))) {
        let table = [Column::of(rng, from.ty, shape, &values), Column::of(rng, to.ty, results_layout, &results)];
        for (row, (value, wanted)) in rows.iter().enumerate() {
            assert_eq!(result.value(&table, row).as_ref(), Ok(wanted), "the oracle, on {value:?}");
        }
        check(rng, &tree, &table, &Call::plain(values.len()));
    }
}

#[track_caller]
fn known_integers(from: DataType, function: impl Fn(Expression) -> Expression, rows: &[(i128, i128)]) {
    let to = function(Expression::column(from, 0)).data_type;
    let rows: Vec<_> = rows.iter().map(|&(value, result)| (from.ty.of_int(value), to.ty.of_int(result))).collect();
    known(from, function, &rows);
}

#[test]
fn parts_of_dates_before_1970_and_at_the_extremes() {
    let dates = [
        (0, [1970, 1, 1, 4]),
        (-1, [1969, 12, 31, 3]),
        (11_016, [2000, 2, 29, 2]),
        (-25_509, [1900, 2, 28, 3]),
        (-25_508, [1900, 3, 1, 4]),
        (-141_427, [1582, 10, 15, 5]),
        (-141_428, [1582, 10, 14, 4]),
        (-719_529, [-1, 12, 31, 5]),
        (i32::MAX.into(), [5_881_580, 7, 11, 5]),
        (i32::MIN.into(), [-5_877_641, 6, 23, 2]),
    ];
    for (index, part) in [BSV_FN_YEAR, BSV_FN_MONTH, BSV_FN_DAY, BSV_FN_DAY_OF_WEEK].into_iter().enumerate() {
        // One far-off date sends its neighbours the slow way too.
        for dates in [&dates[..8], &dates] {
            let rows: Vec<_> = dates.iter().map(|(days, parts)| (*days, parts[index])).collect();
            known_integers(DATE, |date| date.call(part, &[], 0), &rows);
        }
    }
}

#[test]
fn parts_of_timestamps() {
    let nanoseconds = [
        (-1, [1969, 12, 31, 3, 23, 59]),
        (i64::MAX.into(), [2262, 4, 11, 5, 23, 47]),
        (i64::MIN.into(), [1677, 9, 21, 2, 0, 12]),
    ];
    for (index, part) in (BSV_FN_YEAR..=BSV_FN_MINUTE).enumerate() {
        let rows = nanoseconds.map(|(time, parts)| (time, parts[index]));
        known_integers(timestamp(9), |time| time.call(part, &[], 0), &rows);
    }
}

#[test]
fn casts() {
    known_integers(timestamp(0), |time| time.cast(DATE, 0), &[(86_399, 0), (-1, -1), (-86_400, -1), (-86_401, -2)]);
    known_integers(DATE, |date| date.cast(timestamp(3), 0), &[(-1, -86_400_000), (1, 86_400_000)]);
    known_integers(DataType::decimal(U8, 0), |byte| byte.cast(DataType::decimal(I16, 2), 0), &[(255, 25_500)]);

    let to_float = |decimal: Expression| decimal.cast(DataType::raw(F64), 0);
    let row = |ty: Type, stored: i128, float: f64| (ty.of_int(stored), F64.of_float(float));
    known(DataType::decimal(I32, 2), to_float, &[row(I32, 7, 0.07), row(I32, -115, -1.15)]);
    // Converting and then dividing would round twice, and give the next double down.
    known(DataType::decimal(I64, 1), to_float, &[row(I64, 90_071_992_547_409_906, 9_007_199_254_740_991.0)]);
    known(
        DataType::decimal(I128, 38),
        to_float,
        &[row(I128, 1, 1e-38), row(I128, i128::MIN, -1.701_411_834_604_692_3)],
    );
}

#[test]
fn text_is_counted_in_code_points_or_bytes() {
    let texts = ["", " é ", "日本語😀!", "\u{3000}a  ", "more than twelve bytes, née ü "];
    let lengths = |flags, wanted: [i128; 5]| {
        let rows: Vec<_> = texts.map(Value::text).into_iter().zip(ints(I64, wanted)).collect();
        known(TEXT, |text| text.call(BSV_FN_LENGTH, &[], flags), &rows);
    };
    lengths(0, [0, 3, 5, 4, 30]);
    lengths(BSV_BINARY, [0, 4, 14, 6, 32]);
    let parts = |function, bounds: &[Expression], wanted: [&str; 5]| {
        let rows: Vec<_> = texts.map(Value::text).into_iter().zip(wanted.map(Value::text)).collect();
        known(TEXT, |text| text.call(function, bounds, 0), &rows);
    };
    parts(BSV_FN_SUBSTRING, &[whole(2), whole(3)], ["", "é ", "本語😀", "a  ", "ore"]);
    parts(BSV_FN_SUBSTRING, &[whole(5)], ["", "", "!", "", " than twelve bytes, née ü "]);
    parts(BSV_FN_TRIM, &[], ["", "é", "日本語😀!", "\u{3000}a", "more than twelve bytes, née ü"]);
    parts(BSV_FN_LTRIM, &[], ["", "é ", texts[2], texts[3], texts[4]]);
    parts(BSV_FN_RTRIM, &[], ["", " é", texts[2], "\u{3000}a", "more than twelve bytes, née ü"]);
}

#[test]
fn positions_of_a_literal_or_a_column() {
    let long = ["é".repeat(100), "ab".into()].concat();
    // The position in code points, and then in bytes.
    let cases: [(&[u8], &[u8], [i128; 2]); 12] = [
        (b"", b"", [1, 1]),
        (b"\xA9", b"", [1, 1]),
        (b"", b"a", [0, 0]),
        (b"ab", b"abc", [0, 0]),
        (b"aababab", b"abab", [2, 2]),
        ("日本語😀!".as_bytes(), b"!", [5, 14]),
        (long.as_bytes(), "éa".as_bytes(), [100, 199]),
        // Each stray counts as one.
        (b"\xE6\x97a", b"a", [3, 3]),
        (b"\xE6\x97a", b"\x97", [2, 2]),
        (b"\xC3\xA9\xA9!", b"\xA9!", [2, 3]),
        // A match inside a character is at that character.
        ("né".as_bytes(), b"\xA9", [2, 3]),
        ("a😀!".as_bytes(), b"\x80!", [2, 5]),
    ];
    let literal = |value| Expression::literal(TEXT, value);
    for (text, needle, positions) in cases {
        for (flags, position) in [0, BSV_BINARY].into_iter().zip(ints(I64, positions)) {
            let (text, needle) = (Value::text(text), Value::text(needle));
            let of_literal = |column: Expression| column.call(BSV_FN_POSITION, &[literal(needle.clone())], flags);
            known(TEXT, of_literal, &[(text.clone(), position.clone())]);
            let of_column = |column| literal(text.clone()).call(BSV_FN_POSITION, &[column], flags);
            known(TEXT, of_column, &[(needle, position)]);
        }
    }
    known(TEXT, |text| text.call(BSV_FN_POSITION, &[literal(Value::Null)], 0), &[(Value::text("a"), Value::Null)]);
}

#[test]
fn an_overflow_names_its_row_unless_a_flag_or_a_choice_avoids_it() {
    let rng = &mut Rng::seeded(1);
    let numbers = (0..5000).map(|row| if row == 4500 { i64::MIN.into() } else { -7 });
    let column = Column::of(rng, I64, Layout::Flat, &ints(I64, numbers));
    let number = Expression::column(DataType::decimal(I64, 0), 0);
    let time = Expression::column(timestamp(0), 0);
    let mut outcome = |value: Expression| {
        let zero = Expression::integer(value.data_type, 0);
        let filter = Tree::Clause(Clause::compare(value, BSV_GT, zero)).compile(rng).unwrap();
        run(&filter, &[column.raw], 5000).map(|truths| truths[4500])
    };
    let checked = |flags| {
        let finer = number.clone().cast(DataType::decimal(I64, 1), flags);
        [number.clone().call(BSV_FN_ABS, &[], flags), finer, time.clone().cast(DATE, flags)]
    };
    for value in checked(0).into_iter().chain([time.clone().call(BSV_FN_YEAR, &[], 0)]) {
        assert_eq!(refused(outcome(value), BSV_ERROR_OVERFLOW).row, Some(4500));
    }
    for value in checked(BSV_NULL_ON_ERROR) {
        assert_eq!(outcome(value), Ok(None));
    }
    assert_eq!(outcome(number.clone().call(BSV_FN_ABS, &[], BSV_WRAP)), Ok(Some(false)));

    let [abs, ..] = checked(0);
    assert_eq!(outcome(number.clone().call(BSV_FN_COALESCE, std::slice::from_ref(&abs), 0)), Ok(Some(false)));
    let condition = Clause::compare(number.clone(), BSV_GT, whole(-9));
    assert_eq!(
        outcome(Expression::new(abs.data_type, Node::If { condition, branches: [abs, whole(1)] })),
        Ok(Some(true))
    );
}

#[test]
fn a_choice_keeps_its_type_when_a_batch_gives_a_column_no_type() {
    let rng = &mut Rng::seeded(2);
    let table = [Column::of(rng, I64, Layout::Untyped, &[Value::Null])];
    for is_declared in [false, true] {
        let missing = Expression::new(DataType::decimal(I64, 0), Node::Column { index: 0, is_declared });
        let choice = missing.call(BSV_FN_COALESCE, &[whole(i32::MIN.into())], 0);
        let tree = Tree::Clause(Clause::compare(choice.call(BSV_FN_ABS, &[], 0), BSV_GT, whole(0)));
        assert_eq!(run(&tree.compile(rng).unwrap(), &[table[0].raw], 1), Ok(vec![Some(true)]));
    }
}

#[test]
fn a_function_of_a_dictionary_is_computed_once_an_entry() {
    let rng = &mut Rng::seeded(3);
    let dates = Column::of(rng, I32, Layout::Flat, &ints(I32, [0, 31, 59]));
    let codes = Column::of(rng, U8, Layout::Flat, &ints(U8, (0..9000).map(|row| row % 3)));
    let column = bsv_column { dictionary: &dates.raw, ..codes.raw };
    let month = Expression::column(DATE, 0).call(BSV_FN_MONTH, &[], 0);
    let evaluator =
        Evaluator::new(&Tree::Clause(Clause::compare(month, BSV_EQ, whole(2))).compile(rng).unwrap()).unwrap();
    let call = Call::plain(9000);
    let answer = call.run(rng, None, |tail| unmetered(|| evaluator.run(&[column], &[1], 9000, tail))).unwrap();
    assert_eq!(call.first_wrong(&answer, &Vec::from_iter((0..9000).map(|row| Some(row % 3 == 1)))), None);
    assert!(evaluator.explain().contains("3 of 3 entries tested"), "{}", evaluator.explain());
}

#[test]
fn casts_that_do_not_exist_are_refused() {
    let zoned = DataType { ty: I64, unit: BSV_UNIT_TIMESTAMP_ZONED };
    let cases = [
        (DataType::decimal(I64, 0), DataType::decimal(I32, 0), "all its values"),
        (DataType::decimal(I8, 0), DataType::decimal(U64, 0), "all its values"),
        (DataType::decimal(I32, 2), DataType::decimal(I64, 1), "coarser"),
        (DataType::decimal(I32, 2), DataType::raw(I64), "give its unit"),
        (timestamp(6), timestamp(3), "coarser"),
        (DataType::decimal(I32, 2), DataType::raw(F32), "F32"),
        (DataType::raw(F64), DataType::raw(F32), "F32"),
        (DataType::raw(F64), DataType::raw(I64), "I64"),
        (zoned, DATE, "zoned"),
        (DATE, zoned, "zoned"),
        (DATE, DataType::raw(F64), "date"),
        (TEXT, DataType::raw(I32), "BYTES"),
    ];
    for (from, to, word) in cases {
        let builder = Builder::default();
        let cast = builder.cast(builder.unit_column(0, from), to, 0);
        refused_naming(builder.compile(cast), BSV_ERROR_UNSUPPORTED, &["no cast", word]);
    }
}

#[test]
fn bad_calls_are_refused() {
    let zoned = DataType { ty: I64, unit: BSV_UNIT_TIMESTAMP_ZONED };
    let cents = DataType::decimal(I32, 2);
    let cases: [(u32, &[DataType], u32, bsv_status, &str); 12] = [
        (BSV_FN_YEAR, &[zoned], 0, BSV_ERROR_UNSUPPORTED, "time zone"),
        (BSV_FN_YEAR, &[cents], 0, BSV_ERROR_TYPE, "BSV_UNIT_DATE"),
        (BSV_FN_YEAR, &[DATE, DATE], 0, BSV_ERROR_ARGUMENT, "2 arguments"),
        (BSV_FN_YEAR, &[DATE], BSV_BINARY, BSV_ERROR_ARGUMENT, "flags"),
        (BSV_FN_LENGTH, &[DATE], 0, BSV_ERROR_TYPE, "BYTES"),
        (BSV_FN_POSITION, &[TEXT, DATE], 0, BSV_ERROR_TYPE, "BYTES"),
        (BSV_FN_POSITION, &[TEXT], 0, BSV_ERROR_ARGUMENT, "1 argument"),
        (BSV_FN_ABS, &[TEXT], 0, BSV_ERROR_TYPE, "numbers"),
        (BSV_FN_BIT_AND, &[cents, cents], 0, BSV_ERROR_TYPE, "whole"),
        (BSV_FN_SUBSTRING, &[TEXT, DataType::raw(I32)], 0, BSV_ERROR_UNSUPPORTED, "literal"),
        (BSV_FN_COALESCE, &[TEXT, DATE], 0, BSV_ERROR_TYPE, "BYTES"),
        (BSV_EQ, &[TEXT], 0, BSV_ERROR_ARGUMENT, "BSV_FN_"),
    ];
    for (function, types, flags, status, word) in cases {
        let builder = Builder::default();
        let arguments: Vec<_> = types.iter().enumerate().map(|(index, &own)| builder.unit_column(index, own)).collect();
        refused_naming(builder.compile(builder.call(function, &arguments, flags)), status, &[word]);
    }
    for (start, count) in [(0, 1), (-1, 1), (1, -1)] {
        let builder = Builder::default();
        let arguments = [builder.column(0, Bytes), builder.int(I32, start), builder.int(I32, count)];
        refused_naming(
            builder.compile(builder.call(BSV_FN_SUBSTRING, &arguments, 0)),
            BSV_ERROR_UNSUPPORTED,
            &["at least"],
        );
    }
}

#[test]
fn a_unit_that_comes_with_the_batch_is_checked_then() {
    let rng = &mut Rng::seeded(4);
    let year = Expression::new(DATE, Node::Column { index: 0, is_declared: false }).call(BSV_FN_YEAR, &[], 0);
    let filter = Tree::Clause(Clause::compare(year, BSV_EQ, whole(1970))).compile(rng).unwrap();
    let column = Column::of(rng, I32, Layout::Flat, &ints(I32, [400]));
    let with = |unit| run(&filter, &[bsv_column { unit, ..column.raw }], 1);
    assert_eq!([BSV_UNIT_DATE, BSV_UNIT_TIMESTAMP].map(with), [Ok(vec![Some(false)]), Ok(vec![Some(true)])]);
    refused_naming(with(0), BSV_ERROR_TYPE, &["YEAR", "unit"]);
}
