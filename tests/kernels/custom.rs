//! The engine's own predicate as a term.

use std::ffi::c_void;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::atomic::{AtomicUsize, Ordering};

use bitsieve::*;

use crate::cases::{ints, random};
use crate::filter::run;
use crate::support::abi::{Handle, Tail, refused, refused_naming};
use crate::support::allocator::unmetered;
use crate::support::call::Call;
use crate::support::column::read::read;
use crate::support::column::{Column, Layout, Shape};
use crate::support::evaluator::{Evaluator, Pieces};
use crate::support::generate::Pool;
use crate::support::rng::Rng;
use crate::support::tree::Builder;
use crate::support::value::Type::{self, *};
use crate::support::value::Value;

fn passes(value: &Value) -> bool {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value) & 1 == 1
}

/// The context counts the rows that it is asked about.
unsafe extern "C" fn has_odd_hash(
    context: *mut c_void,
    values: *const bsv_column,
    selection: *const bsv_mask,
    out: *const bsv_output,
) -> bsv_status {
    // SAFETY: the context is a counter, and the library lends the rest as the header says.
    unmetered(|| unsafe {
        let (values, selection) = (&*values, &*selection);
        assert!(values.dictionary.is_null() && values.length <= 4096);
        for row in (0..values.length).filter(|row| *selection.words.cast::<u8>().add(row / 8) >> (row % 8) & 1 == 1) {
            let value = &read(&bsv_column { offset: values.offset + row, length: 1, ..*values })[0];
            *(*out).values.cast::<u8>().add(row / 8) |= u8::from(passes(value)) << (row % 8);
            (*context.cast::<AtomicUsize>()).fetch_add(1, Ordering::Relaxed);
        }
    });
    BSV_OK
}

fn test_node(builder: &Builder, values: bsv_node, asked: &AtomicUsize, flags: u32) -> bsv_node {
    // SAFETY: the builder is alive, and each test keeps the counter for as long as its filter.
    unsafe {
        bsv_node_test(builder.raw, values, Some(has_odd_hash), std::ptr::from_ref(asked).cast_mut().cast(), flags)
    }
}

#[test]
fn it_sees_the_values_of_every_layout_on_every_route() {
    random(600, |rng| {
        let ty = rng.pick(&[&Type::ALL[..], &[Bytes; 10]].concat());
        let rows = rng.rows();
        let call = Call::draw(rng, rows);
        let values = Pool::draw(rng, ty).rows(rng, rows);
        let shape = Shape::draw(rng, ty);
        let table = [Column::new(rng, ty, shape, values, &call.live)];
        let negate = rng.flag(BSV_NEGATE);
        let truth = |value: &Value| (!value.is_null()).then(|| passes(value) != (negate != 0));
        let truths: Vec<_> = table[0].values.iter().map(truth).collect();

        let (builder, asked) = (Builder::default(), AtomicUsize::new(0));
        let mut operand = builder.column(0, ty);
        if rng.one_in(4) {
            operand = builder.call(BSV_FN_COALESCE, &[operand, operand], 0);
        }
        let filter = builder.compile(test_node(&builder, operand, &asked, negate)).unwrap();
        // SAFETY: the filter and the column are alive.
        let answer = call.run(rng, None, |Tail { flags, selection, out, error }| unsafe {
            bsv_filter_run(filter.raw, &table[0].raw, 1, rows, flags, selection, out, error)
        });
        assert_eq!(call.first_wrong(&answer.unwrap(), &truths), None, "{:?}", table[0]);

        let evaluator = Evaluator::new(&filter).unwrap();
        let mut pieces = Pieces::draw(rng, &table, &call.live);
        let answer = call.run(rng, None, |tail| {
            unmetered(|| evaluator.scan(rows, tail, &mut |column, row, piece| pieces.fetch(column, row, piece)))
        });
        assert_eq!(call.first_wrong(&answer.unwrap(), &truths), None, "a scan of {:?}", table[0]);
    });
}

#[test]
fn it_is_asked_once_for_each_entry_and_only_about_rows_that_are_left() {
    let rng = &mut Rng::seeded(1);
    let entries = Column::of(rng, I64, Layout::Flat, &ints(I64, [10, 20, 30]));
    let codes = Column::of(rng, I32, Layout::Flat, &ints(I32, (0..9000).map(|row| row % 3)));
    let numbers = Column::of(rng, I64, Layout::Flat, &ints(I64, 0..9000));
    let columns = [bsv_column { dictionary: &entries.raw, ..codes.raw }, numbers.raw];

    let (builder, asked) = (Builder::default(), AtomicUsize::new(0));
    let [coded, flat] = [0, 1].map(|index| builder.column(index, I64));
    let evaluator = Evaluator::new(&builder.compile(test_node(&builder, coded, &asked, 0)).unwrap()).unwrap();
    for _ in 0..2 {
        Call::plain(9000).run(rng, None, |tail| unmetered(|| evaluator.run(&columns, &[1, 0], 9000, tail))).unwrap();
    }
    assert_eq!(asked.swap(0, Ordering::Relaxed), 3);

    let both = builder.and(&[test_node(&builder, flat, &asked, 0), builder.compare(flat, BSV_LT, builder.int(I64, 7))]);
    run(&builder.compile(both).unwrap(), &columns, 9000).unwrap();
    assert_eq!(asked.into_inner(), 7);
}

#[test]
fn its_status_is_the_terms_error() {
    unsafe extern "C" fn fail(
        _: *mut c_void,
        _: *const bsv_column,
        _: *const bsv_mask,
        _: *const bsv_output,
    ) -> bsv_status {
        -42
    }
    let column = Column::of(&mut Rng::seeded(2), I32, Layout::Flat, &ints(I32, [1]));
    let builder = Builder::default();
    // SAFETY: the builder is alive, and the test reads no context.
    let node = |test| unsafe { bsv_node_test(builder.raw, builder.column(0, I32), test, std::ptr::null_mut(), 0) };
    refused_naming(run(&builder.compile(node(Some(fail))).unwrap(), &[column.raw], 1), -42, &["column 0", "-42"]);
    refused_naming(builder.compile(node(None)), BSV_ERROR_ARGUMENT, &["test is NULL"]);
}

#[test]
fn an_approximate_set_is_never_negated_or_used_as_a_value() {
    let members = Column::of(&mut Rng::seeded(3), I64, Layout::Flat, &ints(I64, [1, 5, 1 << 40]));
    // SAFETY: the column is alive.
    let set = Handle::new(bsv_set_free, |out, error| unsafe { bsv_set_new(&members.raw, BSV_APPROXIMATE, out, error) });
    let set = set.unwrap();
    let builder = Builder::default();
    let key = builder.column(0, I64);
    // SAFETY: the builder and the set are alive.
    let is_in = |flags| unsafe { bsv_node_in(builder.raw, key, set.raw, flags) };
    let within = builder.or(&[builder.and(&[is_in(0), is_in(0)]), builder.compare(key, BSV_LT, key)]);
    let filter = builder.compile(within).unwrap();
    assert_eq!(run(&filter, &[members.raw], 3), Ok(vec![Some(true); 3]));

    let misuses: [&dyn Fn() -> bsv_node; 4] = [
        &|| is_in(BSV_NEGATE),
        &|| builder.not(within),
        &|| builder.compare(within, BSV_EQ, builder.int(Bool, 0)),
        &|| builder.call(BSV_FN_IF, &[within, key, key], 0),
    ];
    for misuse in misuses {
        refused_naming(builder.compile(misuse()), BSV_ERROR_ARGUMENT, &["approximate"]);
    }
    let evaluator = Evaluator::new(&filter).unwrap();
    let negated = |tail| Tail { flags: BSV_NEGATE, ..tail };
    let rng = &mut Rng::seeded(4);
    // SAFETY: the filter and the column are alive.
    let outcome = Call::plain(3).run(rng, None, |Tail { selection, out, error, .. }| unsafe {
        bsv_filter_run(filter.raw, &members.raw, 1, 3, BSV_NEGATE, selection, out, error)
    });
    refused(outcome, BSV_ERROR_ARGUMENT);
    refused(
        Call::plain(3).run(rng, None, |tail| evaluator.run(&[members.raw], &[], 3, negated(tail))),
        BSV_ERROR_ARGUMENT,
    );
}
