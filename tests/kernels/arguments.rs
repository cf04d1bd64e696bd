//! Each bad argument gets its status and a message that names it, and leaves the output untouched.

use std::ptr;
use std::rc::Rc;

use bitsieve::*;

use crate::cases::ints;
use crate::patterns::like;
use crate::support::abi::{Handle, Outcome, Tail, attempt, blank_column, refused_naming};
use crate::support::backend::{available, on_each_backend};
use crate::support::call::Call;
use crate::support::column::{Column, Layout, Shape};
use crate::support::predicate::{Pattern, Predicate, Set};
use crate::support::rng::Rng;
use crate::support::value::{Type, Value};

const ROWS: usize = 70;
const EQ: Predicate = Predicate::Compare { op: BSV_EQ, flags: 0 };
const ARGUMENT: bsv_status = BSV_ERROR_ARGUMENT;

fn column(ty: Type, shape: impl Into<Shape>) -> Column {
    let text = |row| Value::text(format!("the text of row {row:2}"));
    let values = if ty == Type::Bytes { (0..ROWS).map(text).collect() } else { ints(ty, 1..=ROWS as i128) };
    Column::of(&mut Rng::seeded(0), ty, shape, &values)
}

/// Calls `kernel` on an output of [`ROWS`] rows.
fn run(kernel: impl FnOnce(Tail) -> bsv_status) -> Outcome {
    Call::plain(ROWS).run(&mut Rng::seeded(0), None, kernel).map(drop)
}

fn call(predicate: &Predicate, columns: &[bsv_column]) -> Outcome {
    let kernel = predicate.kernel(&mut Rng::seeded(0));
    // SAFETY: the descriptors are sound, or wrong in a way that the library checks.
    run(|tail| unsafe { kernel.call(columns, tail) })
}

fn calculate(lhs: &bsv_column, op: u32, rhs: &bsv_column, flags: u32, with_validity: bool) -> Outcome {
    let (mut values, mut words) = ([0_u128; ROWS], [0_u64; 2]);
    let validity = if with_validity { words.as_mut_ptr().cast() } else { ptr::null_mut() };
    let out = bsv_output { values: values.as_mut_ptr().cast(), validity, capacity: ROWS };
    // SAFETY: the columns and the output are alive.
    attempt(|error| unsafe { bsv_arithmetic(lhs, op, rhs, flags, ptr::null(), &out, error) })
}

/// Each predicate, with a type that it takes and the names of its operands.
fn predicates() -> Vec<(Predicate, Type, &'static [&'static str])> {
    vec![
        (EQ, Type::I32, &["lhs", "rhs"]),
        (EQ, Type::Bytes, &["lhs", "rhs"]),
        (Predicate::Between { flags: 0 }, Type::I32, &["values", "low", "high"]),
        (Predicate::Is(BSV_IS_NAN), Type::F64, &["values"]),
        (Predicate::Logic(BSV_AND), Type::Bool, &["lhs", "rhs"]),
        (Predicate::Not, Type::Bool, &["values"]),
        (Predicate::Contains(Value::text("a")), Type::Bytes, &["strings"]),
        (like("%a_", 0), Type::Bytes, &["strings"]),
        (Predicate::In(Rc::new(Set::new(Type::I32, ints(Type::I32, 0..3), 0))), Type::I32, &["values"]),
    ]
}

#[test]
fn a_bad_field_of_any_operand() {
    type Spoil = fn(&mut bsv_column);
    let faults: [(Spoil, &str); 13] = [
        (|raw| raw.r#type = 0, "type"),
        (|raw| raw.r#type = BSV_EQ, "type"),
        (|raw| raw.layout = BSV_TYPE_I32, "layout"),
        (|raw| raw.unit = 5, "unit"),
        (|raw| (raw.layout, raw.width) = (BSV_LAYOUT_CONSTANT, 4), "width"),
        (|raw| raw.values = ptr::null(), "values"),
        (|raw| raw.data = raw.values, "data"),
        (|raw| raw.data_size = 1, "data_size"),
        (|raw| raw.sizes = raw.values, "sizes"),
        (|raw| raw.offset = usize::MAX - 3, "overflow"),
        (|raw| raw.offset = usize::MAX / 2, "overflow"),
        (|raw| raw.validity = bsv_mask { words: raw.values, offset: usize::MAX - 3 }, "validity"),
        (|raw| raw.length = usize::MAX, ""),
    ];
    for (predicate, ty, names) in predicates() {
        let good = column(ty, Layout::Flat);
        call(&predicate, &[good.raw; 3]).unwrap();
        for (index, name) in names.iter().enumerate() {
            refused_naming(call(&predicate, &[good.raw; 3][..index]), ARGUMENT, &[name, "NULL"]);
            for (spoil, word) in faults {
                let mut columns = [good.raw; 3];
                spoil(&mut columns[index]);
                refused_naming(call(&predicate, &columns), ARGUMENT, &[word, if word.is_empty() { "" } else { name }]);
            }
        }
        if names.len() > 1 {
            let short = bsv_column { length: ROWS - 1, ..good.raw };
            refused_naming(call(&predicate, &[good.raw, short, good.raw]), ARGUMENT, &[names[1], "length"]);
        }
    }
}

#[test]
fn a_bad_field_of_a_string_layout() {
    let contains = Predicate::Contains(Value::text("a"));
    for layout in Layout::STRINGS {
        let good = column(Type::Bytes, layout);
        let raw = good.raw;
        let swapped = |pointer: *const std::ffi::c_void| if pointer.is_null() { raw.values } else { ptr::null() };
        let faults = [
            (bsv_column { width: 1, ..raw }, "width"),
            (bsv_column { values: ptr::null(), ..raw }, "values"),
            (bsv_column { data: swapped(raw.data), ..raw }, "data"),
            (bsv_column { sizes: swapped(raw.sizes), ..raw }, "sizes"),
            (bsv_column { data_size: usize::MAX, ..raw }, "data"),
            (bsv_column { offset: usize::MAX / 8, ..raw }, "overflow"),
        ];
        faults
            .into_iter()
            .for_each(|(raw, word)| refused_naming(call(&contains, &[raw]), ARGUMENT, &["strings", word]));
        refused_naming(call(&EQ, &[bsv_column { r#type: BSV_TYPE_I32, ..raw }; 2]), ARGUMENT, &["layout"]);
    }
}

#[test]
fn a_bad_ending() {
    for (predicate, ty, _) in predicates() {
        let (good, kernel) = (column(ty, Layout::Flat), predicate.kernel(&mut Rng::seeded(0)));
        let far = bsv_mask { words: good.raw.values, offset: usize::MAX };
        // SAFETY: each argument is sound, or wrong in a way that the library checks.
        unsafe {
            let call = |tail| kernel.call(&[good.raw; 3], tail);
            for flags in [1, 1 << 31, BSV_WRAP, BSV_CASE_FOLD, BSV_FLOAT_SQL | BSV_FLOAT_IEEE] {
                refused_naming(run(|tail| call(Tail { flags, ..tail })), ARGUMENT, &["flags"]);
            }
            refused_naming(run(|tail| call(Tail { selection: &far, ..tail })), ARGUMENT, &["selection"]);
            refused_naming(run(|tail| call(Tail { out: ptr::null(), ..tail })), ARGUMENT, &["out"]);
            let outcome = run(|tail| call(Tail { out: &bsv_output { capacity: ROWS - 1, ..*tail.out }, ..tail }));
            refused_naming(outcome, ARGUMENT, &["capacity"]);
            let outcome = run(|tail| call(Tail { out: &bsv_output { values: ptr::null_mut(), ..*tail.out }, ..tail }));
            refused_naming(outcome, ARGUMENT, &["out.values"]);
            let silent = Tail { flags: 0, selection: ptr::null(), out: ptr::null(), error: ptr::null_mut() };
            assert_eq!(call(silent), ARGUMENT);
        }
    }
}

#[test]
fn a_constant_of_another_family() {
    let (numbers, flags) = (column(Type::I32, Layout::Flat), column(Type::Bool, Layout::Flat));
    for op in [0, BSV_AND, BSV_ADD, BSV_NOT_DISTINCT + 1] {
        refused_naming(call(&Predicate::Compare { op, flags: 0 }, &[numbers.raw; 2]), ARGUMENT, &["op"]);
    }
    for op in [0, BSV_EQ] {
        refused_naming(call(&Predicate::Logic(op), &[flags.raw; 2]), ARGUMENT, &["op"]);
        refused_naming(call(&Predicate::Is(op), &[flags.raw]), ARGUMENT, &["test"]);
        refused_naming(calculate(&numbers.raw, op, &numbers.raw, 0, true), ARGUMENT, &["op"]);
        refused_naming(Pattern::new(op, "a", 0).compile(&mut Rng::seeded(0)), ARGUMENT, &["kind"]);
    }
}

#[test]
fn a_type_that_the_kernel_does_not_take() {
    for (predicate, ty, names) in predicates() {
        let good = column(ty, Layout::Flat);
        // Integers of any two types can be compared.
        let (other, name) = if ty == Type::I32 { (Type::F32, "F32") } else { (Type::U32, "U32") };
        let other = column(other, Layout::Flat);
        for index in 0..names.len() {
            let mut columns = [good.raw; 3];
            columns[index] = other.raw;
            refused_naming(call(&predicate, &columns), BSV_ERROR_TYPE, &[name]);
        }
    }
    let other = column(Type::F32, Layout::Flat);
    refused_naming(call(&Predicate::Is(BSV_IS_TRUE), &[other.raw]), BSV_ERROR_TYPE, &["F32"]);
    refused_naming(
        calculate(&other.raw, BSV_ADD, &column(Type::I32, Layout::Flat).raw, 0, true),
        BSV_ERROR_TYPE,
        &["F32"],
    );
    for ty in [Type::Bool, Type::Bytes] {
        let operand = column(ty, Layout::Flat);
        refused_naming(calculate(&operand.raw, BSV_ADD, &operand.raw, 0, true), BSV_ERROR_TYPE, &[]);
    }
}

#[test]
fn floats_need_an_order() {
    let untyped = bsv_column { length: ROWS, ..blank_column(BSV_TYPE_NULL) };
    for shape in Shape::all(Type::F32) {
        let floats = column(Type::F32, shape);
        refused_naming(call(&EQ, &[floats.raw; 2]), ARGUMENT, &["order"]);
        refused_naming(call(&EQ, &[untyped, floats.raw]), ARGUMENT, &["order"]);
        refused_naming(call(&Predicate::Between { flags: 0 }, &[floats.raw; 3]), ARGUMENT, &["order"]);
        // SAFETY: the column is alive.
        let set = Handle::new(bsv_set_free, |out, error| unsafe { bsv_set_new(&floats.raw, 0, out, error) });
        refused_naming(set, ARGUMENT, &["order"]);

        let kernel = Predicate::In(Rc::new(Set::new(Type::F32, ints(Type::F32, 0..3), BSV_FLOAT_SQL)))
            .kernel(&mut Rng::seeded(0));
        // SAFETY: the column is alive.
        let with = |flags| run(|tail| unsafe { kernel.call(&[floats.raw], Tail { flags, ..tail }) });
        with(BSV_FLOAT_SQL).unwrap();
        refused_naming(with(BSV_FLOAT_TOTAL), ARGUMENT, &["order"]);
    }
}

#[test]
fn unrelated_units_are_not_compared_added_or_subtracted() {
    for shape in Shape::all(Type::I64) {
        let [plain, seconds, custom] = [BSV_UNIT_LITERAL, BSV_UNIT_DURATION, 0x7_0000].map(|unit| {
            let mut column = column(Type::I64, shape);
            column.set_unit(unit);
            column
        });
        let between = Predicate::Between { flags: 0 };
        // SAFETY: the column is alive.
        let set = Handle::new(bsv_set_free, |out, error| unsafe { bsv_set_new(&seconds.raw, 0, out, error) }).unwrap();
        let outcomes = |other: &Column| {
            [
                call(&EQ, &[seconds.raw, other.raw]),
                call(&between, &[seconds.raw, plain.raw, other.raw]),
                call(&between, &[plain.raw, seconds.raw, other.raw]),
                calculate(&seconds.raw, BSV_ADD, &other.raw, 0, true),
                calculate(&other.raw, BSV_SUBTRACT, &seconds.raw, 0, true),
                // SAFETY: the column and the set are alive.
                run(|tail| unsafe { bsv_in(&other.raw, set.raw, 0, tail.selection, tail.out, tail.error) }),
            ]
        };
        outcomes(&plain).into_iter().chain(outcomes(&seconds)).for_each(Result::unwrap);
        outcomes(&custom).into_iter().for_each(|outcome| refused_naming(outcome, BSV_ERROR_TYPE, &["unit"]));
        for op in [BSV_MULTIPLY, BSV_DIVIDE] {
            calculate(&seconds.raw, op, &custom.raw, 0, true).unwrap();
        }
    }
}

#[test]
fn a_bad_dictionary() {
    let (codes, floats) =
        (column(Type::I32, Shape { layout: Layout::Flat, codes: Some(Type::I32) }), column(Type::F32, Layout::Flat));
    let is_null = |raw| call(&Predicate::Is(BSV_IS_NULL), &[raw]);
    refused_naming(is_null(bsv_column { dictionary: &codes.raw, ..codes.raw }), ARGUMENT, &["nest"]);
    refused_naming(
        is_null(bsv_column { dictionary: &blank_column(0), ..codes.raw }),
        ARGUMENT,
        &["dictionary", "type"],
    );
    refused_naming(is_null(bsv_column { dictionary: &floats.raw, ..floats.raw }), BSV_ERROR_TYPE, &["codes"]);
}

#[test]
fn constants_alone_must_agree_in_length() {
    let constant = column(Type::I32, Layout::Constant);
    refused_naming(call(&EQ, &[constant.raw, bsv_column { length: 1, ..constant.raw }]), ARGUMENT, &["length"]);
}

#[test]
fn arithmetic_needs_validity_if_a_row_can_be_null() {
    let rng = &mut Rng::seeded(0);
    let plain = column(Type::I32, Layout::Flat);
    let plain = bsv_column { validity: bsv_mask::default(), ..plain.raw };
    calculate(&plain, BSV_DIVIDE, &plain, 0, false).unwrap();
    refused_naming(calculate(&plain, BSV_DIVIDE, &plain, BSV_NULL_ON_ERROR, false), ARGUMENT, &["validity"]);
    refused_naming(calculate(&plain, BSV_ADD, &plain, BSV_NEGATE, true), ARGUMENT, &["flags"]);
    for shape in Shape::all(Type::I32).into_iter().chain([Layout::Untyped.into()]) {
        let nulls = Column::of(rng, Type::I32, shape, &vec![Value::Null; ROWS]);
        refused_naming(calculate(&plain, BSV_ADD, &nulls.raw, 0, false), ARGUMENT, &["validity"]);
        refused_naming(calculate(&nulls.raw, BSV_ADD, &plain, 0, false), ARGUMENT, &["validity"]);
    }
}

#[test]
fn bad_pattern_options() {
    let (rng, good) = (&mut Rng::seeded(0), Pattern::new(BSV_PATTERN_LIKE, "a", 0));
    for flags in [BSV_CASE_ASCII | BSV_CASE_FOLD, BSV_NEGATE] {
        refused_naming(Pattern { flags, ..good.clone() }.compile(rng), ARGUMENT, &["flags"]);
    }
    for escape in [0xD800, 0x11_0000] {
        refused_naming(Pattern { escape, ..good.clone() }.compile(rng), ARGUMENT, &["escape"]);
    }
    let numbers = column(Type::I32, Layout::Flat);
    // SAFETY: the column is alive.
    let list = Handle::new(bsv_pattern_free, |out, error| unsafe {
        bsv_pattern_any_new(good.kind, &numbers.raw, 0, 0, out, error)
    });
    refused_naming(list, BSV_ERROR_TYPE, &["texts"]);
}

#[test]
fn null_pointers() {
    let (strings, all) = (column(Type::Bytes, Layout::Offsets32), bsv_mask::default());
    let (raw, kind) = (&strings.raw, BSV_PATTERN_LIKE);
    let (count, words, result) = (&mut 0, &mut [0_u64; 2], &mut blank_column(0));
    let room = bsv_buffers { capacity: ROWS, data_capacity: 9000, ..Default::default() };
    use ptr::{null, null_mut};
    // SAFETY: each pointer is NULL or alive.
    unsafe {
        let outcomes = [
            (run(|t| bsv_contains(raw, null(), 1, 0, null(), t.out, t.error)), "needle"),
            (run(|t| bsv_match(raw, null(), 0, null(), t.out, t.error)), "pattern"),
            (run(|t| bsv_in(raw, null(), 0, null(), t.out, t.error)), "set"),
            (run(|t| bsv_filter_run(null(), raw, 1, ROWS, 0, null(), t.out, t.error)), "filter"),
            (attempt(|error| bsv_pattern_new(kind, null(), 1, 0, 0, &mut null_mut(), error)), "text"),
            (attempt(|error| bsv_pattern_new(kind, null(), 0, 0, 0, null_mut(), error)), "out"),
            (attempt(|error| bsv_pattern_any_new(kind, null(), 0, 0, &mut null_mut(), error)), "texts"),
            (attempt(|error| bsv_set_new(null(), 0, &mut null_mut(), error)), "members"),
            (attempt(|error| bsv_set_new(raw, 0, null_mut(), error)), "out"),
            (attempt(|error| bsv_mask_count(null(), 1, count, error)), "mask"),
            (attempt(|error| bsv_mask_count(&all, 1, null_mut(), error)), "count"),
            (attempt(|error| bsv_mask_from_bytes(null(), 1, 0, words.as_mut_ptr().cast(), error)), "bytes"),
            (attempt(|error| bsv_mask_from_bytes(raw.data, 1, 0, null_mut(), error)), "words"),
            (attempt(|error| bsv_mask_to_bytes(&all, 1, 0, null_mut(), error)), "bytes"),
            (attempt(|error| bsv_mask_from_indices(null(), 1, 1, words.as_mut_ptr().cast(), error)), "indices"),
            (attempt(|error| bsv_mask_to_indices(&all, 1, null_mut(), 1, count, error)), "indices"),
            (attempt(|error| bsv_compact(raw, null(), null(), result, error)), "out"),
            (attempt(|error| bsv_compact(raw, null(), &room, null_mut(), error)), "result"),
            (attempt(|error| bsv_compact(raw, null(), &room, result, error)), "out.values"),
            (attempt(|error| bsv_compact_size(raw, null(), count, null_mut(), error)), "data_size"),
            (attempt(|error| bsv_use_backend(null(), error)), "name"),
        ];
        outcomes.into_iter().for_each(|(outcome, name)| refused_naming(outcome, ARGUMENT, &[name, "NULL"]));
        bsv_pattern_free(null_mut());
        bsv_set_free(null_mut());
        bsv_filter_free(null_mut());
        bsv_builder_free(null_mut());
    }
}

#[test]
fn a_back_end_that_is_unknown_or_not_on_this_cpu() {
    assert_eq!(available().last(), Some(&c"portable"));
    let foreign = if cfg!(target_arch = "aarch64") { c"avx2" } else { c"neon" };
    // SAFETY: the names are C strings.
    on_each_backend(|backend| unsafe {
        refused_naming(attempt(|error| bsv_use_backend(c"abacus".as_ptr(), error)), ARGUMENT, &["abacus"]);
        refused_naming(attempt(|error| bsv_use_backend(foreign.as_ptr(), error)), BSV_ERROR_UNSUPPORTED, &["CPU"]);
        assert_eq!(std::ffi::CStr::from_ptr(bsv_backend()).to_str(), Ok(backend));
    });
}
