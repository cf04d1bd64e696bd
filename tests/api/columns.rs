//! Every layout: tested, sliced and compacted.

use crate::answers::{answers, attempt, refused, text};
use bitsieve::api::{Bitmap, Column, Comparison, ErrorKind, Expr, FloatOrder, Pattern, Set, Syntax, Type, Unit, Value};

const LONG: &[u8] = b"too long for a view";

/// Rows 0, 1 and 3 of four.
fn third_is_null() -> Bitmap<'static> {
    Bitmap::new(&[0b0101_1000]).slice(3, 4)
}

fn view(string: &[u8], tail: [u8; 8]) -> [u8; 16] {
    let mut view = [0; 16];
    view[..4].copy_from_slice(&(string.len() as u32).to_ne_bytes());
    if string.len() <= 12 {
        view[4..4 + string.len()].copy_from_slice(string);
    } else {
        view[4..8].copy_from_slice(&string[..4]);
        view[8..].copy_from_slice(&tail);
    }
    view
}

/// Checks that each slice of `column`, and each selection of that, holds the rows of `expected`.
fn holds(column: &Column, expected: &[Option<Value>]) {
    assert_eq!(column.rows(), expected.len());
    for first in 0..=expected.len() {
        let slice = column.slice(first, expected.len() - first);
        let nulls: String = expected[first..].iter().map(|value| if value.is_none() { 'T' } else { 'F' }).collect();
        assert_eq!(answers(Expr::column(0, Type::Any).is_null(), std::slice::from_ref(&slice)), nulls, "{column:?}");
        for byte in 0..1 << slice.rows() {
            let bytes = [byte];
            let selection = Bitmap::new(&bytes).slice(0, slice.rows());
            let wanted: Vec<_> = selection.indices().map(|row| expected[first + row]).collect();
            let kept = slice.compact(Some(selection)).expect("a good column");
            let again = kept.column();
            let owned = again.compact(None).and_then(|all| all.into_owned()).expect("a good column");
            for copy in [&kept, &owned] {
                let rows: Vec<_> = (0..copy.rows()).map(|row| copy.get(row).expect("a good row")).collect();
                assert_eq!(rows, wanted, "{column:?} from row {first}, with {selection:?}");
            }
        }
    }
}

#[test]
fn every_layout_of_strings() {
    let bytes = [b"ab", LONG].concat();
    let in_buffer_1 = bytemuck::cast([1u32, 2]);
    let views = [view(b"ab", [0; 8]), view(LONG, in_buffer_1), [0xff; 16], view(b"", [0; 8])].map(u128::from_ne_bytes);
    let buffers = [&[][..], &bytes];
    let mut address = [0; 8];
    address[..size_of::<usize>()].copy_from_slice(&LONG.as_ptr().expose_provenance().to_ne_bytes());
    let pointers = [view(b"ab", [0; 8]), view(LONG, address), [0xff; 16], view(b"", [0; 8])];
    let page = [b"\x02\0\0\0ab\x13\0\0\0", LONG, b"\0\0\0\0"].concat();
    // The lengths 2, 19 and 0: the least delta is -19, and the others are 36 and 0 above it, in 6 bits each.
    let lengths = [&[8, 1, 3, 4, 37, 6, 36, 0, 0, 0, 0, 0][..], &bytes].concat();
    let entries = Column::offsets32(&[0, 0, 2, 21], &bytes);
    let plain = Column::offsets32(&[0, 2, 21, 21, 21], &bytes);

    let mut columns = [
        plain.clone(),
        Column::offsets64(&[0, 2, 21, 21, 21], &bytes),
        Column::spans(&[0, 2, -5, 7], &[2, 19, 99, 0], &bytes),
        Column::views(&views, &buffers),
        // SAFETY: the one long string that isn't null points to `LONG`.
        unsafe { Column::pointer_views(&pointers) },
        Column::parquet_plain(Type::Bytes, &page, 4),
        Column::parquet_delta_length(&lengths, 4),
        Column::numbers(&[1i16, 2, -1, 0]).with_dictionary(entries.clone()),
        Column::parquet_rle(Type::U32, &[0b11, 0b00_10_01, 0], 2, 4).with_dictionary(entries),
    ]
    .map(|column| column.with_validity(third_is_null()))
    .to_vec();
    columns.push(Column::run_ends(&[1i64, 2, 3, 9], plain.with_validity(third_is_null()), 4));

    let pattern = Pattern::new(Syntax::CONTAINS, "long").expect("a needle");
    for column in &columns {
        holds(column, &[Some(&b"ab"[..]), Some(LONG), None, Some(b"")].map(|string| string.map(Value::Bytes)));
        assert_eq!(text(&pattern.matches(column, None).expect("strings")), "FTNF");
    }
}

#[test]
fn every_layout_of_fixed_width() {
    let with_a_null = |column: Column, [a, b, c]: [Value; 3]| {
        holds(&column.with_validity(third_is_null()), &[Some(a), Some(b), None, Some(c)]);
    };
    let ints = [-1, 256, 7].map(Value::Int);
    with_a_null(Column::numbers(&[-1i16, 256, 0, 7]), ints);
    with_a_null(Column::numbers(&[-1i128, 256, 0, 7]), ints);
    with_a_null(Column::parquet_plain(Type::I64, [-1i64, 256, 7].map(i64::to_le_bytes).as_flattened(), 4), ints);
    with_a_null(Column::parquet_fixed_width(Type::I128, &[0xff, 0xff, 1, 0, 0, 7], 2, 4), ints);
    with_a_null(Column::numbers(&[u64::MAX, 1, 0, 2]), [u64::MAX.into(), 1, 2].map(Value::UInt));
    with_a_null(Column::parquet_rle(Type::U32, &[3 << 1, 9], 4, 4), [Value::UInt(9); 3]);
    with_a_null(Column::numbers(&[0.5f32, -1.0, 0.0, 2.0]), [0.5, -1.0, 2.0].map(Value::Float));
    with_a_null(Column::numbers(&[0.5f64, -1.0, 0.0, 2.0]), [0.5, -1.0, 2.0].map(Value::Float));

    let truths = [true, false, true].map(Value::Bool);
    with_a_null(Column::bools(Bitmap::new(&[0b1001_0000]).slice(4, 4)), truths);
    with_a_null(Column::parquet_plain(Type::Bool, &[0b101], 4), truths);
    with_a_null(Column::parquet_rle(Type::Bool, &[0b11, 0b101], 1, 4), truths);

    let strings = [b"ab", b"cd", b"ef"].map(|string| Value::Bytes(string));
    with_a_null(Column::fixed_width(b"abcd..ef", 2, 4), strings);
    with_a_null(Column::parquet_fixed_width(Type::Bytes, b"abcdef", 2, 4), strings);

    holds(&Column::constant("ab", 3), &[Some(strings[0]); 3]);
    holds(&Column::constant(&true, 3), &[Some(truths[0]); 3]);
    holds(&Column::nulls(3), &[None; 3]);
    holds(&Column::run_ends(&[2i16, 3], Column::numbers(&[-1, 7]), 3), &[ints[0], ints[0], ints[2]].map(Some));
}

#[test]
fn compacted_numbers_are_a_slice_and_keep_their_unit() {
    let stored = [150i32, 250, 350].map(i32::to_le_bytes);
    let page = Column::parquet_plain(Type::I32, stored.as_flattened(), 3).with_unit(Unit::Decimal(2));
    let kept = page.compact(Some(Bitmap::new(&[0b101]).slice(0, 3))).and_then(|kept| kept.into_owned());
    let kept = kept.expect("a good page");
    assert_eq!(kept.numbers::<i32>(), Some(&[150, 350][..]));
    assert_eq!(kept.numbers::<u32>(), None);
    let above_two = kept.column().compare(Comparison::Gt, &Column::constant(&2u8, 2), None, None);
    assert_eq!(text(&above_two.expect("numbers")), "FT");
}

#[test]
fn single_predicates_take_a_selection_and_a_float_order() {
    let floats = Column::numbers(&[f64::NAN, -0.0, 1.0, 1.0]);
    let zero = Column::constant(&0.0, 4);
    let selection = Some(Bitmap::new(&[0b0111]).slice(0, 4));
    for (order, expected) in [(FloatOrder::Total, "TFTF"), (FloatOrder::Sql, "TTTF"), (FloatOrder::Ieee, "FTTF")] {
        assert_eq!(text(&floats.compare(Comparison::Ge, &zero, Some(order), selection).expect("floats")), expected);
    }
    refused(floats.compare(Comparison::Ge, &zero, None, None), ErrorKind::Argument, "float");
    refused(Set::new(&floats), ErrorKind::Argument, "float");

    let members = Column::numbers(&[f64::NAN, 5.0, 0.0, 1.0]).with_validity(third_is_null());
    let set = Set::with_float_order(&members, FloatOrder::Sql).expect("floats");
    assert_eq!(text(&set.contains(&floats, None).expect("floats")), "TNTT");
}

#[test]
fn parts_that_do_not_fit_are_errors() {
    let codes = Column::numbers(&[0u8, 1]);
    let strings = Column::offsets32(&[0, 1, 2], b"ab");
    let two_bits = Bitmap::new(&[0b11]).slice(0, 2);
    let outside = [0, u128::from_ne_bytes(view(LONG, [0; 8]))];
    let mistakes = [
        (strings.clone().with_validity(third_is_null()), ErrorKind::Argument, "validity"),
        (Column::constant("a", 2).with_validity(two_bits), ErrorKind::Argument, "validity"),
        (Column::run_ends(&[1, 2], strings.clone(), 2).with_validity(two_bits), ErrorKind::Argument, "validity"),
        (Column::spans(&[0, 0], &[1], b"a"), ErrorKind::Argument, "sizes"),
        (Column::fixed_width(b"abc", 2, 2), ErrorKind::Argument, "bytes"),
        (Column::fixed_width(b"abc", usize::MAX, 2), ErrorKind::Argument, "bytes"),
        (strings.clone().with_dictionary(strings.clone()), ErrorKind::Type, "integers"),
        (codes.clone().with_dictionary(codes.clone().with_dictionary(strings.clone())), ErrorKind::Argument, "nest"),
        (codes.clone().with_dictionary(Column::parquet_plain(Type::Bytes, &[0; 8], 2)), ErrorKind::Argument, "encoded"),
        (Column::run_ends(&[1, 2, 3], strings.clone(), 2), ErrorKind::Argument, "run"),
        (codes.clone().with_dictionary(strings.slice(0, 1)), ErrorKind::Data, "row 1"),
        (Column::offsets32(&[0, 1, 3], b"ab"), ErrorKind::Data, "row 1"),
        (Column::views(&outside, &[b"short"]), ErrorKind::Data, "row 1"),
        (Column::parquet_plain(Type::Bytes, b"\x01\0\0\0a\x09\0\0\0b", 2), ErrorKind::Data, "row 1"),
    ];
    for (column, kind, word) in mistakes {
        refused(attempt(Expr::column(0, Type::Bytes).like("%view"), &[column]), kind, word);
    }
    refused(codes.compact(Some(third_is_null())), ErrorKind::Argument, "selection");
    refused(codes.compare(Comparison::Eq, &Column::nulls(3), None, None), ErrorKind::Argument, "3 rows");
}

#[test]
#[should_panic = "not within 2 rows"]
fn slicing_past_the_end_panics() {
    drop(Column::numbers(&[1, 2]).slice(1, usize::MAX));
}
