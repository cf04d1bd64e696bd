//! The ranges and patterns that functions become, and their pruning. The random clauses of `functions` show that they
//! keep the answers and the errors.

use std::rc::Rc;

use bitsieve::*;

use crate::cases::ints;
use crate::functions::{DATE, TEXT, timestamp, whole};
use crate::support::call::Call;
use crate::support::clause::{Clause, Expression};
use crate::support::column::{Column, Layout};
use crate::support::generate::edges;
use crate::support::oracle::units::DataType;
use crate::support::predicate::{Predicate, Set};
use crate::support::rng::Rng;
use crate::support::scenario::filter::check;
use crate::support::scenario::prune::{Statistics, measure};
use crate::support::tree::{Builder, Tree, explain};
use crate::support::value::Type::{self, *};
use crate::support::value::{Truth, Value};

fn year(of: DataType) -> Expression {
    Expression::column(of, 0).call(BSV_FN_YEAR, &[], 0)
}

fn head(count: i128) -> Expression {
    Expression::column(TEXT, 0).call(BSV_FN_SUBSTRING, &[whole(1), whole(count)], 0)
}

fn among(value: Expression, members: Vec<Value>) -> Clause {
    let DataType { ty, unit } = value.data_type;
    let set = Set::new(ty, members, 0).with_unit(unit);
    Clause { predicate: Predicate::In(Rc::new(set)), operands: vec![value], negate: false }
}

/// The plan, once the answers for these values of the column have been checked.
fn checked_plan(clause: Clause, ty: Type, values: &[Value]) -> String {
    let rng = &mut Rng::seeded(1);
    let tree = Tree::Clause(clause);
    let layout = Layout::general(rng, ty);
    for value in values.iter().chain([&Value::Null]) {
        let table = [Column::of(rng, ty, layout, std::slice::from_ref(value))];
        check(rng, &tree, &table, &Call::plain(1));
    }
    explain(&tree.compile(rng).unwrap())
}

#[test]
fn years_and_casts_become_ranges() {
    let cents = || Expression::column(DataType::decimal(I32, 2), 0);
    let mills = DataType::decimal(I64, 3);
    let float = DataType::raw(F64);
    let seconds = DataType { ty: I32, ..timestamp(0) };
    let day = || Expression::column(seconds, 0).cast(DATE, 0);
    let between = Predicate::Between { flags: BSV_LOW_EXCLUSIVE };
    let cases = [
        (Clause::compare(year(DATE), BSV_EQ, whole(1994)), "column 0 BETWEEN 8766 AND 9130"),
        (Clause::compare(year(DATE), BSV_NE, whole(1969)), "NOT column 0 BETWEEN -365 AND -1"),
        (Clause::compare(whole(1994), BSV_LT, year(DATE)), "column 0 >= 9131"),
        (Clause::compare(year(DATE), BSV_LT, whole(1994)), "column 0 <= 8765"),
        (Clause::compare(year(DATE), BSV_EQ, whole(i32::MAX.into())), "column 0 < -2147483648"),
        (
            Clause { predicate: between, operands: vec![year(DATE), whole(1993), whole(1995)], negate: false },
            "column 0 BETWEEN 8766 AND 9495",
        ),
        (Clause::compare(day(), BSV_EQ, Expression::integer(DATE, -1)), "column 0 BETWEEN -86400 AND -1"),
        (Clause::compare(day().call(BSV_FN_YEAR, &[], 0), BSV_GE, whole(1971)), "column 0 >= 31536000"),
        (Clause::compare(cents().cast(mills, 0), BSV_GT, Expression::integer(mills, -15)), "column 0 >= -1"),
        (Clause::compare(cents().cast(mills, 0), BSV_EQ, whole(3)), "column 0 = 300"),
        (
            Clause::compare(cents().cast(float, 0), BSV_LT, Expression::literal(float, F64.of_float(0.07))),
            "column 0 <= 6",
        ),
    ];
    for (clause, plan) in cases {
        let bounds = plan.split(' ').filter_map(|word| word.parse::<i128>().ok());
        let values = [edges(I32), ints(I32, bounds.flat_map(|bound| bound - 1..=bound + 1))].concat();
        assert_eq!(checked_plan(clause, I32, &values).trim_end(), plan);
    }
}

#[test]
fn only_the_values_that_overflow_are_still_computed() {
    let day = Expression::column(timestamp(0), 0).cast(DATE, 0);
    let limit = 86_400 << 31;
    let values = [edges(I64), ints(I64, [limit - 1, limit, -limit, -limit - 1])].concat();
    let plan = checked_plan(Clause::compare(day, BSV_EQ, Expression::integer(DATE, 0)), I64, &values);
    let lines: Vec<_> = plan.lines().map(str::trim).collect();
    let guard = format!("NOT column 0 BETWEEN {} AND {}", -limit, limit - 1);
    assert_eq!(lines[..4], ["OR", "column 0 BETWEEN 0 AND 86399", "AND", &guard]);
}

#[test]
fn a_function_of_text_becomes_a_pattern() {
    let texts = ["", "é", "éa", "éab", "1", "13", "13-", "31"].map(Value::text);
    let texts = [&texts[..], &[Value::text(b"\xC3")]].concat();
    let equal = |count, text: &[u8]| Clause::compare(head(count), BSV_EQ, Expression::literal(TEXT, Value::text(text)));
    let length = || Expression::column(TEXT, 0).call(BSV_FN_LENGTH, &[], 0);
    let cases = [
        (equal(2, "éa".as_bytes()), "column 0 STARTS WITH"),
        (equal(2, "é".as_bytes()), "column 0 = "),
        (equal(2, b"13-"), "NOT column 0 STARTS WITH ''"),
        (among(head(2), ["13", "31"].map(Value::text).to_vec()), "column 0 STARTS WITH any of 2"),
        (Clause::compare(length(), BSV_LT, whole(1)), "column 0 = ''"),
        (Clause::compare(length(), BSV_GT, whole(0)), "NOT column 0 = ''"),
        (Clause::compare(length(), BSV_GT, whole(1)), "let t0 = LENGTH"),
        // A lone first byte equals only a stray, though it is a prefix of `é`.
        (equal(1, b"\xC3"), "let t0 = SUBSTRING"),
    ];
    for (clause, start) in cases {
        let plan = checked_plan(clause, Bytes, &texts);
        assert!(plan.starts_with(start), "{plan}");
    }
}

#[test]
fn whether_a_position_is_0_becomes_a_contains() {
    let texts: [&[u8]; 6] = [b"", b"a", b"\xC3\xA9", b"a\xC3\xA9%", b"\xA9", b"a\xC3"];
    let values = texts.map(Value::text);
    let needles: [&[u8]; 5] = [b"", b"%", b"\xC3\xA9", b"\xA9", b"\xC3"];
    for (needle, flags) in needles.into_iter().flat_map(|needle| [(needle, 0), (needle, BSV_BINARY)]) {
        let needle = [Expression::literal(TEXT, Value::text(needle))];
        let position = || Expression::column(TEXT, 0).call(BSV_FN_POSITION, &needle, flags);
        let against = |op, number| Clause::compare(position(), op, whole(number));
        let cases = [
            (against(BSV_GT, 0), true),
            (against(BSV_GE, 1), true),
            (against(BSV_NE, 0), true),
            (Clause::compare(whole(0), BSV_LT, position()), true),
            (against(BSV_EQ, 0), false),
            (against(BSV_LE, 0), false),
            (against(BSV_LT, 1), false),
            (among(position(), ints(I64, [0])), false),
        ];
        for (clause, is_present) in cases {
            for negate in [false, true] {
                let plan = checked_plan(Clause { negate, ..clause.clone() }, Bytes, &values);
                let start = if is_present == negate { "NOT column 0 CONTAINS" } else { "column 0 CONTAINS" };
                assert!(plan.starts_with(start), "{plan}");
            }
        }
        for clause in [against(BSV_GT, 1), against(BSV_EQ, 1), against(BSV_GE, 0)] {
            let plan = checked_plan(clause, Bytes, &values);
            assert!(plan.starts_with("let t0 = POSITION"), "{plan}");
        }
    }
}

fn pruned(clause: Clause, ty: Type, zones: &[Vec<Value>]) -> Vec<Truth> {
    let rng = &mut Rng::seeded(2);
    let filter = Tree::Clause(clause).compile(rng).unwrap();
    let facts = zones.iter().map(|values| measure(ty, values)).collect();
    let answer = Statistics::new(rng, &[(ty, facts)]).prune(&filter, &Call::plain(zones.len())).unwrap();
    (0..zones.len()).map(|zone| answer.truth(zone)).collect()
}

#[test]
fn statistics_prune_them() {
    let wanted = [Some(false), Some(true), None];
    let days = [[-9, 8765], [8766, 9130], [9130, 9131]];
    let zones = days.map(|days| ints(I32, days));
    assert_eq!(pruned(Clause::compare(year(DATE), BSV_EQ, whole(1994)), I32, &zones), wanted);
    assert_eq!(pruned(among(year(DATE), ints(I32, [1994, 2001])), I32, &zones), wanted);

    let zones = days.map(|days| ints(I64, days.map(|day| day * 86_400)));
    assert_eq!(pruned(Clause::compare(year(timestamp(0)), BSV_EQ, whole(1994)), I64, &zones), wanted);

    let zones = [["14", "30z"], ["31", "31z"], ["12", "14"]].map(|texts| texts.map(Value::text).to_vec());
    assert_eq!(pruned(among(head(2), ["13", "31"].map(Value::text).to_vec()), Bytes, &zones), wanted);
}

#[test]
fn a_tree_with_no_room_for_a_rewrite_runs_as_written() {
    let builder = Builder::default();
    let root = Clause::compare(year(DATE), BSV_EQ, whole(1994)).build(&mut Rng::seeded(3), &builder);
    for _ in root as usize..BSV_MAX_FILTER_NODES - 1 {
        builder.int(I32, 0);
    }
    assert!(explain(&builder.compile(root).unwrap()).contains("YEAR"));
}
