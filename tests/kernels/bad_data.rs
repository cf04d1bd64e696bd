//! Offsets, spans, views and codes out of range.

use std::ptr;

use bitsieve::*;

use crate::cases::{ints, random, sample};
use crate::patterns::like;
use crate::support::abi::{blank_column, refused};
use crate::support::backend::on_each_backend;
use crate::support::call::Call;
use crate::support::column::{Column, Layout, Shape};
use crate::support::predicate::Predicate;
use crate::support::rng::Rng;
use crate::support::scenario::bad_data::damaged_row;
use crate::support::value::{Type, Value};

#[test]
fn random_damage() {
    random(2500, damaged_row);
}

/// These predicates cannot answer without following the damaged row, so they must refuse it.
#[test]
fn a_row_that_is_needed_is_named() {
    let rng = &mut Rng::seeded(1);
    let text = Value::text("a row too long to be inline");
    let shapes = [
        (Layout::Offsets32.into(), "offset"),
        (Layout::Offsets64.into(), "offset"),
        (Layout::Spans.into(), "span"),
        (Layout::ArrowView.into(), "view"),
        (Shape { layout: Layout::Offsets32, codes: Some(Type::I32) }, "code"),
    ];
    let predicates = [
        Predicate::Contains(Value::text("x")),
        Predicate::Contains(Value::text("inline")),
        like("%LONG%in_ine", BSV_CASE_FOLD),
        like("a row too%", 0),
        like("%inline", 0),
        Predicate::Compare { op: BSV_EQ, flags: 0 },
        Predicate::Compare { op: BSV_LT, flags: 0 },
    ];
    for (shape, noun) in shapes {
        for (rows, row) in sample([(1, 0), (70, 0), (70, 63), (70, 64), (70, 69), (4200, 4095), (4200, 4096)]) {
            for predicate in &predicates {
                let mut column = Column::of(rng, Type::Bytes, shape, &vec![text.clone(); rows]);
                while !column.damage(rng, row) {
                    column = Column::of(rng, Type::Bytes, shape, &column.values);
                }
                let constant = Column::constant(rng, Type::Bytes, &text, rows);
                on_each_backend(|backend| {
                    let kernel = predicate.kernel(rng);
                    // SAFETY: the columns are alive, and the damage is of the kinds that the library checks.
                    let outcome = Call::plain(rows)
                        .run(rng, None, |tail| unsafe { kernel.call(&[column.raw, constant.raw], tail) });
                    assert!(outcome.is_err(), "{backend}: {predicate:?} passed over row {row} of {column:?}");
                    let failure = refused(outcome, BSV_ERROR_DATA);
                    assert!(
                        failure.row == Some(row) && failure.message.contains(noun),
                        "{backend}: {predicate:?}, row {row} of {column:?}: {failure:?}"
                    );
                });
            }
        }
    }
}

#[test]
fn the_first_of_several_is_named() {
    random(300, |rng| {
        let rows = rng.rows() + 10;
        let layout = rng.pick(&Layout::STRINGS[..4]);
        let mut column = Column::of(rng, Type::Bytes, layout, &vec![Value::text("a row too long to be inline"); rows]);
        let first = rng.below(rows - 5);
        for row in [rng.between(first + 2, rows - 1), first] {
            assert!(column.damage(rng, row));
        }
        let predicate = Predicate::Contains(Value::text(rng.pick(&["x", "row", "absent"])));
        on_each_backend(|backend| {
            let kernel = predicate.kernel(rng);
            // SAFETY: the column is alive, and the damage is of the kinds that the library checks.
            let outcome = Call::plain(rows).run(rng, None, |tail| unsafe { kernel.call(&[column.raw], tail) });
            assert_eq!(refused(outcome, BSV_ERROR_DATA).row, Some(first), "{backend}: {column:?}");
        });
    });
}

/// One bad offset spoils two rows of the high bound. The low bound decides the first, so the second is named.
#[test]
fn a_bound_is_not_followed_where_the_row_is_decided() {
    let rng = &mut Rng::seeded(5);
    let mut column = |rows: [&str; 2]| Column::of(rng, Type::Bytes, Layout::Offsets32, &rows.map(Value::text));
    let (values, low) = (column(["a", "c"]), column(["b", "b"]));
    let (offsets, bytes) = ([0, i32::MAX, 2], b"zz");
    let high = bsv_column {
        layout: BSV_LAYOUT_OFFSETS32,
        length: 2,
        values: offsets.as_ptr().cast(),
        data: bytes.as_ptr().cast(),
        data_size: 2,
        ..blank_column(BSV_TYPE_BYTES)
    };
    on_each_backend(|_| {
        let kernel = Predicate::Between { flags: 0 }.kernel(rng);
        // SAFETY: the columns are alive, and the library checks offsets.
        let outcome = Call::plain(2).run(rng, None, |tail| unsafe { kernel.call(&[values.raw, low.raw, high], tail) });
        assert_eq!(refused(outcome, BSV_ERROR_DATA).row, Some(1));
    });
}

#[test]
fn a_view_into_a_buffer_that_is_not_there() {
    let (rng, text) = (&mut Rng::seeded(2), b"a row too long to be inline");
    let view = [text.len() as u32, u32::from_ne_bytes(*b"a ro"), 0, 0];
    let (predicate, views) = (Predicate::Contains(Value::text("x")), [[0; 4], view]);
    let pointers = bsv_column {
        layout: BSV_LAYOUT_POINTER_VIEW,
        length: 2,
        values: views.as_ptr().cast(),
        ..blank_column(BSV_TYPE_BYTES)
    };
    let arrow = |buffer: &*const u8, size: &i64| bsv_column {
        layout: BSV_LAYOUT_ARROW_VIEW,
        data: ptr::from_ref(buffer).cast(),
        data_size: 1,
        sizes: ptr::from_ref(size).cast(),
        ..pointers
    };
    let (real, none) = (text.as_ptr(), ptr::null());
    for column in [pointers, arrow(&none, &100), arrow(&real, &-1), bsv_column { data_size: 0, ..arrow(&real, &100) }] {
        on_each_backend(|backend| {
            let kernel = predicate.kernel(rng);
            // SAFETY: the views are alive, and the damage is of the kinds that the library checks.
            let outcome = Call::plain(2).run(rng, None, |tail| unsafe { kernel.call(&[column], tail) });
            assert_eq!(refused(outcome, BSV_ERROR_DATA).row, Some(1), "{backend}");
        });
    }
}

#[test]
fn a_bad_entry_is_blamed_on_the_first_row_that_uses_it() {
    random(200, |rng| {
        let (rows, count) = (rng.rows() + 1, rng.pick(&[3, 50, 500]));
        let (layout, bad) = (rng.pick(&[Layout::Spans, Layout::ArrowView]), rng.below(count));
        let mut entries =
            Column::of(rng, Type::Bytes, layout, &vec![Value::text("a row too long to be inline"); count]);
        assert!(entries.damage(rng, bad));
        let mut bulk = rng.fork();
        let numbers: Vec<_> = (0..rows).map(|_| bulk.below(count)).collect();
        let codes =
            Column::of(rng, Type::I32, Layout::Flat, &ints(Type::I32, numbers.iter().map(|&code| code as i128)));
        let (column, call) = (bsv_column { dictionary: &entries.raw, ..codes.raw }, Call::draw(rng, rows));
        let first = (0..rows).find(|&row| call.live[row] && numbers[row] == bad);
        on_each_backend(|backend| {
            let kernel = Predicate::Contains(Value::text("x")).kernel(rng);
            // SAFETY: the columns are alive, and the damage is of the kinds that the library checks.
            match call.run(rng, None, |tail| unsafe { kernel.call(&[column], tail) }) {
                Ok(answer) => {
                    assert_eq!((first, call.first_wrong(&answer, &vec![Some(false); rows])), (None, None), "{backend}")
                }
                Err(failure) => assert_eq!((failure.status, failure.row), (BSV_ERROR_DATA, first), "{backend}"),
            }
        });
    });
}

/// Sizes alone would answer for every row here.
#[test]
fn a_bad_view_is_named_though_no_row_ties() {
    let rng = &mut Rng::seeded(7);
    let [short, long] = ["a row too long to be inline", "another row too long to be inline"].map(Value::text);
    for (row, place) in sample([0, 63, 64, 191].into_iter().flat_map(|row| [(row, 0), (row, 1)])) {
        let mut columns =
            [&short, &long].map(|text| Column::of(rng, Type::Bytes, Layout::ArrowView, &vec![text.clone(); 192]));
        while !columns[place].damage(rng, row) {
            columns[place] = Column::of(rng, Type::Bytes, Layout::ArrowView, &columns[place].values);
        }
        on_each_backend(|backend| {
            let kernel = Predicate::Compare { op: BSV_EQ, flags: 0 }.kernel(rng);
            let raw = columns.each_ref().map(|column| column.raw);
            // SAFETY: the columns are alive, and the damage is of the kinds that the library checks.
            let outcome = Call::plain(192).run(rng, None, |tail| unsafe { kernel.call(&raw, tail) });
            assert_eq!(refused(outcome, BSV_ERROR_DATA).row, Some(row), "{backend}");
        });
    }
}
