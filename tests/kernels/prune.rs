//! `bsv_filter_prune`: it never lies, and it decides what statistics can.

use std::cell::Cell;
use std::rc::Rc;

use bitsieve::*;

use crate::cases::{ints, random};
use crate::patterns::like;
use crate::support::abi::{refused, refused_naming};
use crate::support::call::Call;
use crate::support::column::{Column, Layout};
use crate::support::predicate::{Pattern, Predicate, Set};
use crate::support::rng::Rng;
use crate::support::scenario::prune::{Facts, Statistics, measure, prune};
use crate::support::tree::{Builder, Operand, Tree};
use crate::support::value::{Truth, Type, Value};

const ALL: Truth = Some(true);
const NONE: Truth = Some(false);
const READ: Truth = None;

#[test]
fn random_zones() {
    let (decided, zones) = (Cell::new(0), Cell::new(0));
    random(2500, |rng| {
        let counts = prune(rng);
        decided.set(decided.get() + counts.0);
        zones.set(zones.get() + counts.1);
    });
    assert!(4 * decided.get() >= zones.get(), "only {decided:?} of {zones:?} were decided");
}

fn answers(ty: Type, tree: &Tree, zones: &[Facts]) -> Vec<Truth> {
    let rng = &mut Rng::seeded(1);
    let filter = tree.compile(rng).unwrap();
    let answer = Statistics::new(rng, &[(ty, zones.to_vec())]).prune(&filter, &Call::plain(zones.len())).unwrap();
    (0..zones.len()).map(|zone| answer.truth(zone)).collect()
}

fn test(ty: Type, predicate: Predicate, literals: Vec<Value>) -> Rc<Tree> {
    Tree::test(
        ty,
        predicate,
        [Operand::Column(0)].into_iter().chain(literals.into_iter().map(Operand::Literal)).collect(),
    )
}

fn compare(op: u32, number: i128) -> Rc<Tree> {
    test(Type::I32, Predicate::Compare { op, flags: 0 }, ints(Type::I32, [number]))
}

#[test]
fn integers() {
    let ty = Type::I32;
    let zones =
        [ints(ty, [0, 9]), ints(ty, [10, 19]), ints(ty, [15, 15]), vec![ty.of_int(12), Value::Null], vec![Value::Null]];
    let zones = zones.map(|values| measure(ty, &values));
    let among = |members| test(ty, Predicate::In(Rc::new(Set::new(ty, members, 0))), vec![]);
    let with_null = [ints(ty, [15]), vec![Value::Null]].concat();
    let cases = [
        (compare(BSV_GE, 10), [NONE, ALL, ALL, READ, NONE]),
        (compare(BSV_NE, 15), [ALL, READ, NONE, READ, NONE]),
        (compare(BSV_DISTINCT, 15), [ALL, READ, NONE, ALL, ALL]),
        (Rc::new(Tree::Not(compare(BSV_LT, 12))), [NONE, READ, ALL, READ, NONE]),
        (test(ty, Predicate::Between { flags: BSV_LOW_EXCLUSIVE }, ints(ty, [9, 15])), [NONE, READ, ALL, READ, NONE]),
        (among(ints(ty, [-1, 15, 20])), [NONE, READ, ALL, NONE, NONE]),
        (Rc::new(Tree::Not(among(with_null))), [NONE; 5]),
        (test(ty, Predicate::Is(BSV_IS_NULL), vec![]), [NONE, NONE, NONE, READ, ALL]),
        (Rc::new(Tree::Or(vec![compare(BSV_LT, 10), compare(BSV_EQ, 15)])), [ALL, READ, ALL, NONE, NONE]),
        (Rc::new(Tree::Or(vec![compare(BSV_EQ, 11), compare(BSV_EQ, 15)])), [NONE, READ, ALL, NONE, NONE]),
        (Rc::new(Tree::And(vec![compare(BSV_GT, 9), compare(BSV_LT, 13)])), [NONE, READ, NONE, READ, NONE]),
    ];
    for (tree, expected) in cases {
        assert_eq!(answers(ty, &tree, &zones), expected, "{tree:?}");
    }
}

#[test]
fn patterns_with_a_prefix() {
    let zones = [["a", "aa"], ["ab", "abz"], ["aa", "ac"], ["ac", "b"], ["x", "xy"]];
    let zones = zones.map(|bounds| measure(Type::Bytes, &bounds.map(Value::text)));
    let matches = |text, flags| test(Type::Bytes, like(text, flags), vec![]);
    let regex = |text| {
        let Predicate::Match(pattern) = like(text, 0) else { unreachable!() };
        test(Type::Bytes, Predicate::Match(Pattern { kind: BSV_PATTERN_REGEX_RE2, escape: 0, ..pattern }), vec![])
    };
    let cases = [
        (matches("ab%", 0), [NONE, ALL, READ, NONE, NONE]),
        (matches("ab%c", 0), [NONE, READ, READ, NONE, NONE]),
        (Rc::new(Tree::Not(matches("ab%", 0))), [ALL, NONE, READ, ALL, ALL]),
        (Rc::new(Tree::Or(vec![matches("ab%", 0), matches("x%", 0)])), [NONE, ALL, READ, NONE, ALL]),
        (regex("^(ab|x)"), [NONE, ALL, READ, NONE, ALL]),
        (regex("^(ab|x)[0-9]+"), [NONE, READ, READ, NONE, READ]),
        (regex("^ab|x"), [READ; 5]),
        (matches("%ab", 0), [READ; 5]),
        (matches("AB%", BSV_CASE_ASCII), [READ; 5]),
    ];
    for (tree, expected) in cases {
        assert_eq!(answers(Type::Bytes, &tree, &zones), expected, "{tree:?}");
    }
}

#[test]
fn nans_and_zeros() {
    let ty = Type::F64;
    let zone = |low, high, nans: Option<u128>| {
        [ty.of_float(low), ty.of_float(high), Value::Bits(9), Value::Bits(0), nans.map_or(Value::Null, Value::Bits)]
    };
    let zones = [zone(1.0, 2.0, Some(0)), zone(1.0, 2.0, None), zone(f64::NAN, 2.0, Some(0)), zone(0.0, -0.0, Some(0))];
    let cases = [
        (BSV_GT, 5.0, BSV_FLOAT_SQL, [NONE, READ, NONE, NONE]),
        (BSV_GT, 5.0, BSV_FLOAT_IEEE, [NONE; 4]),
        (BSV_GE, 0.0, BSV_FLOAT_SQL, [ALL, ALL, READ, ALL]),
        (BSV_GE, 0.0, BSV_FLOAT_TOTAL, [ALL, READ, READ, READ]),
    ];
    for (op, number, flags, expected) in cases {
        let tree = test(ty, Predicate::Compare { op, flags }, vec![ty.of_float(number)]);
        assert_eq!(answers(ty, &tree, &zones), expected, "{tree:?}");
    }
}

#[test]
fn statistics_that_contradict_each_other_decide_nothing() {
    let zone = |numbers: [i128; 5]| {
        std::array::from_fn(|field| if field < 2 { Type::I32 } else { Type::I64 }.of_int(numbers[field]))
    };
    let zones =
        [[1, 2, 9, 0, 0], [2, 1, 9, 0, 0], [1, 2, 9, 10, 0], [1, 2, -1, 0, 0], [1, 2, 9, -1, 0], [1, 2, 9, 0, 1]];
    assert_eq!(answers(Type::I32, &compare(BSV_GT, 5), &zones.map(zone)), [NONE, READ, READ, READ, READ, READ]);
}

#[test]
fn a_bound_needs_a_row_that_is_neither_null_nor_nan() {
    let (ty, unknown) = (Type::F64, Value::Null);
    let zone = |low: &Value, high: &Value, counts: [u128; 3]| {
        let [rows, nulls, nans] = counts.map(Value::Bits);
        [low.clone(), high.clone(), rows, nulls, nans]
    };
    let (one, eight, nan) = (ty.of_float(1.0), ty.of_float(8.0), ty.of_float(f64::NAN));
    let zones = [
        zone(&one, &eight, [9, 9, 0]),
        zone(&unknown, &eight, [9, 4, 5]),
        zone(&one, &unknown, [0, 0, 0]),
        zone(&nan, &nan, [9, 4, 5]),
        zone(&unknown, &unknown, [9, 9, 0]),
    ];
    let above_five = test(ty, Predicate::Compare { op: BSV_GT, flags: BSV_FLOAT_IEEE }, vec![ty.of_float(5.0)]);
    assert_eq!(answers(ty, &above_five, &zones), [READ, READ, READ, NONE, NONE]);
    assert_eq!(answers(ty, &test(ty, Predicate::Is(BSV_IS_NULL), vec![]), &zones), [READ, READ, READ, READ, ALL]);
}

#[test]
fn one_columns_counts_must_fit_the_rows_that_another_gives() {
    let rng = &mut Rng::seeded(4);
    let second = Tree::test(Type::I32, Predicate::Is(BSV_IS_NULL), vec![Operand::Column(1)]);
    let filter = Tree::And(vec![compare(BSV_GT, 5), second]).compile(rng).unwrap();
    let with_nulls = |nulls| [Value::Null, Value::Null, Value::Null, Value::Bits(nulls), Value::Null];
    let table = [vec![measure(Type::I32, &ints(Type::I32, [1, 2])); 2], vec![with_nulls(2), with_nulls(3)]];
    let answer = Statistics::new(rng, &table.map(|zones| (Type::I32, zones))).prune(&filter, &Call::plain(2)).unwrap();
    assert_eq!([answer.truth(0), answer.truth(1)], [NONE, READ]);
}

#[test]
fn counts_of_every_integer_type() {
    let rng = &mut Rng::seeded(5);
    let filter = compare(BSV_GT, 5).compile(rng).unwrap();
    let mut statistics = Statistics::new(rng, &[(Type::I32, vec![measure(Type::I32, &ints(Type::I32, [6, 7])); 3])]);
    for ty in Type::NUMBERS.into_iter().filter(|ty| !ty.is_float()) {
        // All ones is -1, or more nulls than there are rows.
        let [rows, nulls] = [[2, 2, 2], [0, 1, -1]].map(|counts| Column::of(rng, ty, Layout::Flat, &ints(ty, counts)));
        (statistics.raw[0].rows, statistics.raw[0].nulls) = (rows.raw, nulls.raw);
        let answer = statistics.prune(&filter, &Call::plain(3)).unwrap();
        assert_eq!([0, 1, 2].map(|zone| answer.truth(zone)), [ALL, READ, READ], "{ty:?}");
    }
}

#[test]
fn a_literal_of_another_type_is_compared_by_value() {
    let builder = Builder::default();
    let filter =
        builder.compile(builder.compare(builder.column(0, Type::I16), BSV_LT, builder.int(Type::I64, 100_000)));
    let zones = vec![measure(Type::I16, &ints(Type::I16, [-5, 32767]))];
    let answer = Statistics::new(&mut Rng::seeded(2), &[(Type::I16, zones)]).prune(&filter.unwrap(), &Call::plain(1));
    assert_eq!(answer.unwrap().truth(0), ALL);
}

#[test]
fn bad_arguments() {
    let rng = &mut Rng::seeded(3);
    let filter = compare(BSV_GT, 5).compile(rng).unwrap();
    let of = |rng: &mut Rng, ty: Type| Statistics::new(rng, &[(ty, vec![measure(ty, &ints(ty, [1]))])]);
    let (plain, mut good) = (Call::plain(1), of(rng, Type::I32));
    refused(good.prune(&filter, &Call { flags: BSV_NEGATE, ..Call::plain(1) }), BSV_ERROR_ARGUMENT);
    refused_naming(
        good.prune(&filter, &Call { three_valued: false, ..Call::plain(1) }),
        BSV_ERROR_ARGUMENT,
        &["validity"],
    );
    refused_naming(good.prune(&filter, &Call::plain(2)), BSV_ERROR_ARGUMENT, &["column 0", "length"]);
    refused_naming(Statistics::new(rng, &[]).prune(&filter, &plain), BSV_ERROR_ARGUMENT, &["column 0", "count"]);
    refused_naming(of(rng, Type::I64).prune(&filter, &plain), BSV_ERROR_TYPE, &["column 0", "I64"]);
    let floats = Column::of(rng, Type::F64, Layout::Flat, &[Type::F64.of_float(0.0)]);
    good.raw[0].nulls = floats.raw;
    refused_naming(good.prune(&filter, &plain), BSV_ERROR_TYPE, &["nulls", "F64", "integers"]);
}
