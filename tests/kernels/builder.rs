//! What the builder settles, and how it goes on after a refusal.

use bitsieve::*;

use crate::cases::ints;
use crate::filter::run;
use crate::support::abi::{Outcome, attempt, refused, refused_naming};
use crate::support::arrow::Exported;
use crate::support::call::Call;
use crate::support::column::{Column, Layout, Shape};
use crate::support::oracle::units::DataType;
use crate::support::rng::Rng;
use crate::support::tree::{Builder, explain};
use crate::support::value::Type::{self, *};
use crate::support::value::{Truth, Value};

const T: Truth = Some(true);
const F: Truth = Some(false);

fn type_of(builder: &Builder, node: bsv_node) -> Outcome<(u32, u32)> {
    let (mut ty, mut unit) = (0, 0);
    // SAFETY: the builder is alive, and both places are writable.
    attempt(|error| unsafe { bsv_node_type(builder.raw, node, &mut ty, &mut unit, error) }).map(|()| (ty, unit))
}

fn is(builder: &Builder, values: bsv_node, test: u32) -> bsv_node {
    // SAFETY: the builder is alive.
    unsafe { bsv_node_is(builder.raw, values, test, 0) }
}

fn answers(builder: &Builder, root: bsv_node, columns: &[(Type, Vec<Value>)]) -> Outcome<Vec<Truth>> {
    let rng = &mut Rng::seeded(1);
    let layout = |ty| if ty == Bytes { Layout::Offsets32 } else { Layout::Flat };
    let columns: Vec<_> = columns.iter().map(|(ty, values)| Column::of(rng, *ty, layout(*ty), values)).collect();
    run(&builder.compile(root)?, &Vec::from_iter(columns.iter().map(|column| column.raw)), columns[0].values.len())
}

#[test]
fn a_refused_node_spoils_only_the_nodes_made_from_it() {
    let builder = Builder::default();
    let number = builder.column(0, I32);
    let good = builder.compare(number, BSV_GT, builder.int(I32, 1));
    let bad = builder.compare(number, BSV_GT, builder.column(1, F64));
    let made_from_it = builder.not(builder.and(&[good, bad]));
    assert_eq!([bad, made_from_it], [0, 0]);
    refused_naming(type_of(&builder, 0), BSV_ERROR_UNSUPPORTED, &["I32", "F64"]);
    refused_naming(builder.compile(made_from_it), BSV_ERROR_UNSUPPORTED, &["I32", "F64"]);

    let later = builder.and(&[good, builder.compare(number, BSV_LT, builder.int(I32, 3))]);
    assert_eq!(answers(&builder, later, &[(I32, ints(I32, [1, 2, 3]))]), Ok(vec![F, T, F]));
    assert_eq!(builder.call(BSV_FN_LENGTH, &[number], 0), 0);
    refused_naming(type_of(&builder, 0), BSV_ERROR_TYPE, &["LENGTH"]);
}

#[test]
fn a_node_tells_its_type() {
    let builder = Builder::default();
    let date = builder.unit_column(0, DataType { ty: I32, unit: BSV_UNIT_DATE });
    let price = builder.unit_column(1, DataType::decimal(I32, 2));
    let open = builder.column(2, I64);
    let cases = [
        (open, BSV_TYPE_I64, 0),
        (builder.call(BSV_FN_YEAR, &[date], 0), BSV_TYPE_I32, BSV_UNIT_DECIMAL),
        (builder.arithmetic(date, BSV_SUBTRACT, date, 0), BSV_TYPE_I32, BSV_UNIT_DECIMAL),
        (builder.arithmetic(price, BSV_MULTIPLY, price, 0), BSV_TYPE_I32, BSV_UNIT_DECIMAL | 4),
        (builder.arithmetic(price, BSV_ADD, open, 0), BSV_TYPE_I64, 0),
        (builder.compare(date, BSV_EQ, date), BSV_TYPE_BOOL, 0),
    ];
    for (node, ty, unit) in cases {
        assert_eq!(type_of(&builder, node), Ok((ty, unit)));
    }
    for unknown in [0, 999] {
        refused_naming(type_of(&builder, unknown), BSV_ERROR_ARGUMENT, &["not a node"]);
    }
    // SAFETY: the builder is alive.
    assert_eq!(unsafe { bsv_node_type(builder.raw, open, &mut 0, std::ptr::null_mut(), std::ptr::null_mut()) }, BSV_OK);
}

#[test]
fn a_condition_is_an_operand() {
    let builder = Builder::default();
    let [a, b] = [0, 1].map(|index| builder.compare(builder.column(index, I32), BSV_GT, builder.int(I32, 1)));
    let columns = [(I32, [ints(I32, [2, 2, 0]), vec![Value::Null]].concat()), (I32, ints(I32, [2, 0, 0, 2]))];
    assert_eq!(answers(&builder, is(&builder, a, BSV_IS_NULL), &columns), Ok(vec![F, F, F, T]));
    assert_eq!(answers(&builder, is(&builder, builder.not(a), BSV_IS_TRUE), &columns), Ok(vec![F, F, T, F]));
    assert_eq!(answers(&builder, builder.compare(a, BSV_EQ, b), &columns), Ok(vec![T, F, T, None]));
    assert_eq!(
        answers(&builder, builder.compare(a, BSV_DISTINCT, builder.and(&[a, b])), &columns),
        Ok(vec![F, T, F, F])
    );
}

#[test]
fn arithmetic_widens_the_narrower_side() {
    let builder = Builder::default();
    let year = builder.call(BSV_FN_YEAR, &[builder.unit_column(0, DataType { ty: I32, unit: BSV_UNIT_DATE })], 0);
    let sum = builder.arithmetic(year, BSV_ADD, builder.column(1, I64), 0);
    let root = builder.compare(sum, BSV_EQ, builder.int(I64, 1970 + (1 << 40)));
    assert_eq!(answers(&builder, root, &[(I32, ints(I32, [0, 365])), (I64, ints(I64, [1 << 40; 2]))]), Ok(vec![T, F]));

    let mixed_signs = builder.arithmetic(builder.column(0, U64), BSV_MULTIPLY, builder.column(1, I8), 0);
    let root = builder.compare(mixed_signs, BSV_LT, builder.int(I64, i64::MIN));
    assert_eq!(
        answers(&builder, root, &[(U64, ints(U64, [u64::MAX.into(), 1])), (I8, ints(I8, [-1; 2]))]),
        Ok(vec![T, F])
    );

    for (lhs, rhs) in [(U128, I8), (I32, F64)] {
        assert_eq!(builder.arithmetic(builder.column(0, lhs), BSV_ADD, builder.column(1, rhs), 0), 0);
        refused(type_of(&builder, 0), BSV_ERROR_UNSUPPORTED);
    }
}

#[test]
fn a_cast_may_change_nothing_or_round_an_integer_to_f32() {
    let builder = Builder::default();
    let text = builder.cast(builder.column(0, Bytes), DataType::raw(Bytes), 0);
    let root = builder.compare(text, BSV_EQ, builder.string(b"a"));
    assert_eq!(explain(&builder.compile(root).unwrap()), "column 0 = 'a'\n");
    assert_eq!(
        answers(&builder, builder.cast(root, DataType::raw(Bool), 0), &[(Bytes, vec![Value::text("a")])]),
        Ok(vec![T])
    );

    // Through an F64 the last would be rounded twice, and come out lower.
    let integers = [(1 << 24) + 1, -3, (1 << 60) + (1 << 36) + 1, i128::MIN];
    let floats = integers.map(|integer| Value::Bits((integer as f32).to_bits().into()));
    let rounded = builder.cast(builder.column(0, I128), DataType::raw(F32), 0);
    // SAFETY: the builder is alive.
    let root = unsafe { bsv_node_compare(builder.raw, rounded, BSV_EQ, builder.column(1, F32), BSV_FLOAT_TOTAL) };
    for rows in [3, 4] {
        let columns = [(I128, ints(I128, integers[..rows].to_vec())), (F32, floats[..rows].to_vec())];
        assert_eq!(answers(&builder, root, &columns), Ok(vec![T; rows]));
    }
}

#[test]
fn the_month_of_the_greatest_time_is_no_overflow() {
    let builder = Builder::default();
    let month = builder.call(BSV_FN_MONTH, &[builder.unit_column(0, DataType { ty: U128, unit: BSV_UNIT_DATE })], 0);
    let same_day_of_its_era = (u128::MAX % (400 * 365 + 97)) as i128;
    let wanted = builder.call(BSV_FN_MONTH, &[builder.unit_column(1, DataType { ty: I32, unit: BSV_UNIT_DATE })], 0);
    let columns = [(U128, vec![Value::Bits(u128::MAX)]), (I32, ints(I32, [same_day_of_its_era]))];
    assert_eq!(answers(&builder, builder.compare(month, BSV_EQ, wanted), &columns), Ok(vec![T]));
}

#[test]
fn utf8_is_told_from_other_bytes() {
    let builder = Builder::default();
    let texts = [&b"plain"[..], "née".as_bytes(), b"\xC3", b"\xA9", b"\xED\xA0\x80", b""].map(Value::text);
    let root = is(&builder, builder.column(0, Bytes), BSV_IS_UTF8);
    assert_eq!(
        answers(&builder, root, &[(Bytes, [&texts[..], &[Value::Null]].concat())]),
        Ok(vec![T, T, F, F, F, T, None])
    );
    assert_eq!(answers(&builder, root, &[(Bytes, vec![texts[0].clone(); 70])]), Ok(vec![T; 70]));
}

#[test]
fn an_ordered_dictionary_has_no_order_until_the_caller_gives_one() {
    let rng = &mut Rng::seeded(2);
    let levels = ["low", "medium", "high"].map(Value::text);
    let column = Column::of(rng, Bytes, Shape { layout: Layout::Offsets32, codes: Some(I32) }, &levels);
    let mut exported = Exported::new(rng, &column, b"u");
    exported.schema.flags |= 1;
    let imported = exported.import(None).unwrap();
    let ranked = [imported.column];

    let builder = Builder::default();
    let level = builder.column(0, Bytes);
    let answers =
        |lhs, op| run(&builder.compile(builder.compare(lhs, op, builder.string(b"low"))).unwrap(), &ranked, 3);
    let with_default = builder.call(BSV_FN_COALESCE, &[level, builder.string(b"")], 0);
    for ordered in [level, with_default] {
        refused_naming(answers(ordered, BSV_GT), BSV_ERROR_UNSUPPORTED, &["column 0", "ordered dictionary"]);
        assert_eq!(answers(ordered, BSV_EQ), Ok(vec![T, F, F]));
        assert_eq!(answers(builder.cast(ordered, DataType::raw(Bytes), 0), BSV_GT), Ok(vec![F, T, F]));
    }

    let mut direct = |column: bsv_column| {
        // SAFETY: the column is alive.
        Call::plain(3).run(rng, None, |tail| unsafe {
            bsv_between(&column, &column, &column, tail.flags, tail.selection, tail.out, tail.error)
        })
    };
    refused_naming(direct(ranked[0]), BSV_ERROR_UNSUPPORTED, &["ordered dictionary"]);
    assert_eq!(direct(bsv_column { unit: 0, ..ranked[0] }).unwrap().truth(2), T);
}
