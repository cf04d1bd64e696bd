//! Kinds of fault that other libraries have shipped, each on every layout and back end.

use std::rc::Rc;

use bitsieve::*;

use crate::cases::{ints, known, known_text, sample};
use crate::patterns::like;
use crate::support::abi::{attempt_kernel, blank_column};
use crate::support::backend::on_each_backend;
use crate::support::call::Call;
use crate::support::column::{Column, Layout, Shape};
use crate::support::memory::{Pages, pack};
use crate::support::oracle::{self, ORDERS};
use crate::support::predicate::{Predicate, Set};
use crate::support::rng::Rng;
use crate::support::scenario::arithmetic;
use crate::support::value::{Truth, Type, Value};

const T: Truth = Some(true);
const F: Truth = Some(false);

/// Checks `predicate` on descriptors that the test wrote itself.
fn check_raw(predicate: &Predicate, columns: &[bsv_column], truths: &[Truth]) {
    let (rng, call) = (&mut Rng::seeded(0), Call::plain(truths.len()));
    on_each_backend(|backend| {
        let kernel = predicate.kernel(rng);
        // SAFETY: the caller holds the buffers.
        let answer = call.run(rng, None, |tail| unsafe { kernel.call(columns, tail) }).unwrap();
        assert_eq!(call.first_wrong(&answer, truths), None, "{backend}: {predicate:?}");
    });
}

#[test]
fn a_bit_offset_taken_for_a_byte_offset_or_two_offsets_swapped() {
    let rng = &mut Rng::seeded(1);
    let truths = [None, T, F, None, T].repeat(30);
    let bits = |test: fn(&Truth) -> bool| truths.iter().map(test).collect::<Vec<_>>();
    let shifts = [0, 1, 6, 7, 8, 63, 64];
    for (shift, validity_shift) in sample(shifts.into_iter().flat_map(|a| shifts.map(|b| (a, b)))) {
        let values = pack(rng, &bits(|truth| *truth == T), shift, 32);
        let words = pack(rng, &bits(Truth::is_some), validity_shift, 32);
        let validity = bsv_mask { words: words.as_ptr().cast(), offset: validity_shift + 1 };
        let column = bsv_column {
            length: 4,
            offset: shift + 1,
            values: values.as_ptr().cast(),
            validity,
            ..blank_column(BSV_TYPE_BOOL)
        };
        check_raw(&Predicate::Not, &[column], &[F, T, None, F]);
        let all: Vec<_> = truths[1..].iter().copied().map(oracle::not).collect();
        check_raw(&Predicate::Not, &[bsv_column { length: all.len(), ..column }], &all);
    }
}

#[test]
fn total_order_where_sql_was_meant() {
    for ty in [Type::F32, Type::F64] {
        let nan = ty.of_float(f64::NAN).bits().expect("a number");
        let (payload, negative) = (Value::Bits(nan + 1), Value::Bits(nan | 1 << (ty.bits() - 1)));
        let (nan, zero, infinity) = (Value::Bits(nan), ty.of_float(0.0), ty.of_float(f64::INFINITY));
        // The answers under TOTAL, SQL and IEEE.
        let table = [
            (ty.of_float(-0.0), BSV_LT, &zero, [T, F, F]),
            (ty.of_float(-0.0), BSV_EQ, &zero, [F, T, T]),
            (nan.clone(), BSV_EQ, &nan, [T, T, F]),
            (payload, BSV_EQ, &nan, [F, T, F]),
            (nan.clone(), BSV_DISTINCT, &nan, [F, F, T]),
            (nan.clone(), BSV_GE, &infinity, [T, T, F]),
            (negative, BSV_GT, &infinity, [F, T, F]),
        ];
        for (lhs, op, rhs, answers) in sample(table) {
            for (flags, answer) in ORDERS.into_iter().zip(answers) {
                known(ty, &Predicate::Compare { op, flags }, std::slice::from_ref(rhs), &[(lhs.clone(), answer)]);
            }
        }
    }
}

#[test]
fn a_large_list_forgets_its_null() {
    for (ty, stride) in sample(Type::NUMBERS.into_iter().flat_map(|ty| [(ty, 1), (ty, 1_000_003)])) {
        let members =
            [ints(ty, (2..=100).map(|member| member * stride * 2)), ints(ty, [2]), vec![Value::Null]].concat();
        let list = Predicate::In(Rc::new(Set::new(ty, members, BSV_FLOAT_SQL)));
        known(ty, &list, &[], &[(ty.of_int(1), None), (ty.of_int(2), T)]);
    }
    let members = (2..=100).map(|member| Value::text(member.to_string())).chain([Value::Null]).collect();
    let list = Predicate::In(Rc::new(Set::new(Type::Bytes, members, 0)));
    known(Type::Bytes, &list, &[], &[(Value::text("1"), None), (Value::text("2"), T)]);
}

#[test]
fn an_overflow_raised_from_a_null_slot() {
    let (rng, ty) = (&mut Rng::seeded(2), Type::I64);
    for rows in [1, 64, 150] {
        let least = [i64::MIN; 150];
        let zero = Column::constant(rng, ty, &ty.of_int(0), rows);
        for shape in Shape::all(ty) {
            let mut column = Column::of(rng, ty, shape, &vec![Value::Null; rows]);
            if shape.codes.is_none() && !shape.layout.is_encoded() {
                (column.raw.values, column.raw.offset) = (least.as_ptr().cast(), 0);
            }
            arithmetic::check(rng, &zero, BSV_SUBTRACT, &column, 0, &Call::plain(rows));
        }
    }
}

#[test]
fn a_fast_path_ignores_the_escape() {
    known_text(&like("%a\\%", 0), &["ba%"], &["ba\\x", "ba\\", "ba"]);
    known_text(&like("a\\%%", 0), &["a%b"], &["a\\b", "ab"]);
    known_text(&like("%\\\\%", 0), &["a\\b"], &["ab"]);
    known_text(&like("a\\_", BSV_CASE_FOLD), &["A_"], &["ab", "a\\b"]);
}

#[test]
fn a_wildcard_stops_at_a_line_break_or_splits_a_character() {
    known_text(&like("a%b", 0), &["a\nb", "a\r\n\nb"], &["a\nb\n"]);
    known_text(&like("a_b", 0), &["a\nb", "a😀b"], &["a\r\nb"]);
    known_text(&like("😀_", 0), &["😀x", "😀😀"], &["😀", "😀xy"]);
    known_text(&like("%__%", 0), &["😀x"], &["😀"]);
}

#[test]
fn a_high_byte_sign_extended() {
    let needle = Predicate::Contains(Value::text(b"\xBE"));
    known_text::<&[u8]>(&needle, &[b"\x78\xBE\x79", b"xxxxxxxxxxxxxxxx\xBEy"], &[b"\x78\x3E\x79", &[0xFF; 20]]);
    on_each_backend(|backend| {
        // SAFETY: three bytes.
        assert!(unsafe { bsv_contains_byte(b"\x78\xBE\x79".as_ptr().cast(), 3, 0xBE) }, "{backend}")
    });
}

#[test]
fn zero_padding_of_a_tail_matches() {
    let ten = "A".repeat(10);
    known_text(&Predicate::Contains(Value::text("\0\0")), &["A\0\0"], &[&ten, "", "A\0"]);
    known_text(&Predicate::Contains(Value::text("\0")), &["A\0"], &[&ten, ""]);
    known_text(&like("A\0%", 0), &["A\0"], &["A"]);
    known_text(&like("%A\0", 0), &["A\0"], &["A", &ten]);
    for (op, answer) in [(BSV_EQ, F), (BSV_LT, T)] {
        known(Type::Bytes, &Predicate::Compare { op, flags: 0 }, &[Value::text("A\0")], &[(Value::text("A"), answer)]);
    }
}

#[test]
fn a_match_runs_past_the_end_of_its_row() {
    let halves = ["wor", "ld", "a long row ends in wor", "ld starts a long row", "w", "", "orld"];
    for predicate in [Predicate::Contains(Value::text("world")), like("%WORLD%", BSV_CASE_FOLD), like("%wo_ld%", 0)] {
        known_text(&predicate, &["world"], &halves);
    }
    // A hit that straddles two rows must not hide one that overlaps it.
    known(
        Type::Bytes,
        &Predicate::Contains(Value::text("aba")),
        &[],
        &[(Value::text("ab"), F), (Value::text("aba"), T)],
    );
}

#[test]
fn wide_values_assumed_aligned() {
    for (ty, misalignment) in [(Type::I128, 8), (Type::U128, 8), (Type::I128, 1)] {
        let mut pages = Pages::new(4096);
        let bytes: Vec<_> = (0..150_u128).flat_map(|row| (row << 70).to_ne_bytes()).collect();
        pages.bytes_mut()[misalignment..][..bytes.len()].copy_from_slice(&bytes);
        let column = bsv_column {
            length: 150,
            values: pages.start.wrapping_add(misalignment).cast(),
            ..blank_column(ty.code())
        };
        let constant = bsv_column { layout: BSV_LAYOUT_CONSTANT, offset: 100, ..column };
        let truths: Vec<_> = (0..150).map(|row| Some(row < 100)).collect();
        check_raw(&Predicate::Compare { op: BSV_LT, flags: 0 }, &[column, constant], &truths);
        check_raw(&Predicate::Compare { op: BSV_EQ, flags: 0 }, &[column, column], &[T; 150]);
    }
}

#[test]
fn an_empty_array_with_null_buffers() {
    let out = bsv_output { values: std::ptr::null_mut(), validity: std::ptr::null_mut(), capacity: 0 };
    let strings = Layout::STRINGS.map(|layout| (Type::Bytes, layout));
    for (ty, layout) in Type::ALL.map(|ty| (ty, Layout::Flat)).into_iter().chain(strings) {
        let empty = bsv_column { layout: layout.code(), ..blank_column(ty.code()) };
        for column in [empty, bsv_column { dictionary: &empty, ..blank_column(BSV_TYPE_I32) }] {
            let none = std::ptr::null();
            // SAFETY: with no rows, pointers may be NULL.
            on_each_backend(|_| unsafe {
                attempt_kernel(|error| bsv_compare(&column, BSV_EQ, &column, BSV_FLOAT_SQL, none, &out, error))
                    .unwrap();
                attempt_kernel(|error| bsv_is(&column, BSV_IS_NULL, 0, none, &out, error)).unwrap();
                if ty == Type::Bytes {
                    attempt_kernel(|error| bsv_contains(&column, std::ptr::null(), 0, 0, none, &out, error)).unwrap();
                }
            });
        }
    }
}
