//! Compiling with too little memory gives `BSV_ERROR_MEMORY` and leaks nothing. A missed check aborts.

use std::ptr;
use std::rc::Rc;

use bitsieve::*;

use super::{any_call, isolated};
use crate::cases::ints;
use crate::support::allocator::{Limit, metered};
use crate::support::column::{Column, Layout, Shape};
use crate::support::cost::Compilation;
use crate::support::oracle::pattern::CASES;
use crate::support::predicate::{Kernel, Pattern, Predicate, Set};
use crate::support::rng::Rng;
use crate::support::scenario::lists::LITERAL_KINDS;
use crate::support::tree::Builder;
use crate::support::value::{Type, Value};

/// Whether `limit` refused `compile` anything, which must then have failed cleanly.
fn is_starved(what: &str, limit: Limit, compile: &dyn Fn() -> bsv_status) -> bool {
    // If the process aborts, this is the last line of its output.
    println!("{what}: {limit:?}");
    let (status, usage) = metered(limit, compile);
    assert_eq!(usage.held, 0, "a leak");
    assert_eq!(status, if usage.refusals == 0 { BSV_OK } else { BSV_ERROR_MEMORY });
    usage.refusals != 0
}

/// Fails the nth allocation for every n: alone, and with all that follow. `compile` frees what it makes.
fn with_each_allocation_failing(what: &str, compile: &dyn Fn() -> bsv_status) {
    any_call().unwrap();
    for limit in [Limit::Nth, Limit::FromNth] {
        let failures = (0..).take_while(|&count| is_starved(what, limit(count), compile)).count();
        assert!(failures > 0, "{what} allocates nothing");
    }
}

#[test]
fn sets() {
    isolated("memory::sets", &[None], || {
        for count in [0, 3, 200, 5000] {
            for (ty, stride) in
                [(Type::I32, 1), (Type::I32, 9), (Type::I64, 1 << 30), (Type::I128, 1 << 70), (Type::F64, 3)]
            {
                let members = ints(ty, (0..count).map(|index| index * stride));
                with_each_allocation_failing(&format!("{count} of {ty:?}"), &Compilation::set(ty, &members).run);
            }
            let texts: Vec<_> = (0..count).map(|index| format!("a member, number {index}")).collect();
            with_each_allocation_failing("strings", &Compilation::string_set(&texts).run);
        }
        with_each_allocation_failing("truths", &Compilation::set(Type::Bool, &[Value::Bits(1), Value::Null]).run);
    });
}

#[test]
fn patterns() {
    isolated("memory::patterns", &[None], || {
        for piece in [&b"abc"[..], "aKé".as_bytes(), b"ab%", b"a_", "k_é%".as_bytes(), b"_\xc3"] {
            for (flags, repeats) in CASES.into_iter().flat_map(|flags| [(flags, 1), (flags, 40)]) {
                let text = [b"%", &piece.repeat(repeats)[..], b"%"].concat();
                let what = format!("{}, flags {flags:#x}", text.escape_ascii());
                with_each_allocation_failing(&what, &Compilation::pattern(BSV_PATTERN_LIKE, text, flags).run);
            }
        }
    });
}

#[test]
fn lists_of_patterns() {
    isolated("memory::lists_of_patterns", &[None], || {
        for (flags, count) in [(0, 0), (0, 3), (0, 30), (BSV_CASE_ASCII, 40), (BSV_CASE_FOLD, 3), (BSV_CASE_FOLD, 40)] {
            for kind in LITERAL_KINDS.into_iter().chain([BSV_PATTERN_LIKE]) {
                let texts = (0..count).map(|index| format!("{}{}Ké", index * 7919, ["", "%", "_"][index % 3]));
                let what = format!("{count} of kind {kind:#x}, flags {flags:#x}");
                with_each_allocation_failing(&what, &Compilation::list(kind, texts, flags).run);
            }
        }
    });
}

#[test]
fn regular_expressions() {
    isolated("memory::regular_expressions", &[None], || {
        let expressions =
            ["bot|crawler", r"^(GET|PUT) /\d+", r"(?i)\p{L}{3}é", "(?<n>[ab]*)a[^b]{18}", r"\b(x\s){1,3}$"];
        for kind in [BSV_PATTERN_REGEX_RE2, BSV_PATTERN_REGEX_JAVA + 17 * BSV_PATTERN_JDK] {
            for text in expressions {
                with_each_allocation_failing(text, &Compilation::pattern(kind, text, 0).run);
            }
        }
        let list = Compilation::list(BSV_PATTERN_REGEX_RE2, ["ab", r"\b\w\b", r"\b.\B", r"c\d"], 0);
        with_each_allocation_failing("a list", &list.run);
    });
}

const TEXT: usize = 2;
const DATE: usize = 3;

/// Terms on two I64 columns and a text, which give every rewrite work.
fn comparisons(builder: &Builder) -> bsv_node {
    let text = builder.column(TEXT, Type::Bytes);
    let mut terms = [0; 24];
    for (index, term) in terms.iter_mut().enumerate() {
        let column = builder.column(index % 2, Type::I64);
        let number = builder.int(Type::I64, index as i64 * 999);
        *term = match index % 6 {
            1 => builder.compare(builder.arithmetic(column, BSV_ADD, number, 0), BSV_LT, number),
            3 => builder
                .and(&[builder.compare(column, BSV_GT, number), builder.not(builder.compare(column, BSV_EQ, number))]),
            5 => builder.compare(text, BSV_EQ, builder.string(&[b'a'; 40][..index])),
            _ => builder.compare(column, BSV_EQ, number),
        };
    }
    terms[..12].iter().fold(builder.or(&terms[12..]), |chain, &term| builder.or(&[chain, term]))
}

/// A set of I32, a set of texts, and two patterns.
fn compiled_parts() -> [Kernel; 4] {
    let set = |ty, members| Predicate::In(Rc::new(Set::new(ty, members, 0)));
    let like = |text| Predicate::Match(Pattern::new(BSV_PATTERN_LIKE, text, 0));
    let numbers = set(Type::I32, ints(Type::I32, (0..20).map(|index| index << 20)));
    let texts = set(Type::Bytes, ["ab", "cd"].map(Value::text).into());
    [numbers, texts, like("%xy%"), like("z_%z")].map(|predicate| predicate.kernel(&mut Rng::seeded(0)))
}

/// A set to convert, patterns to join, a cast, and functions both with a rewrite and without.
fn clauses(builder: &Builder, [numbers, texts, needle, like]: &[Kernel; 4]) -> bsv_node {
    let number = builder.column(0, Type::I64);
    let text = builder.column(TEXT, Type::Bytes);
    let raw = builder.raw;
    // SAFETY: the builder is NULL or alive, and each count is that of its slice.
    unsafe {
        let call =
            |function, arguments: &[bsv_node]| bsv_node_call(raw, function, arguments.as_ptr(), arguments.len(), 0);
        let year = call(BSV_FN_YEAR, &[bsv_node_unit_column(raw, DATE, BSV_TYPE_I32, BSV_UNIT_DATE)]);
        let start = call(BSV_FN_SUBSTRING, &[text, builder.int(Type::I64, 1), builder.int(Type::I64, 2)]);
        let chosen = call(BSV_FN_IF, &[like.node(raw, &[text], 0), number, call(BSV_FN_LENGTH, &[text])]);
        builder.or(&[
            numbers.node(raw, &[number], 0),
            texts.node(raw, &[start], 0),
            needle.node(raw, &[text], 0),
            like.node(raw, &[text], 0),
            builder.compare(year, BSV_EQ, builder.int(Type::I32, 1994)),
            builder.compare(bsv_node_cast(raw, chosen, BSV_TYPE_I128, 0, 0), BSV_LT, builder.int(Type::I128, -5)),
        ])
    }
}

fn every_kind_of_term(builder: &Builder, parts: &[Kernel; 4]) -> bsv_node {
    builder.or(&[comparisons(builder), clauses(builder, parts)])
}

#[test]
fn builders_and_filters() {
    isolated("memory::builders_and_filters", &[None], || {
        let parts = compiled_parts();
        with_each_allocation_failing("a filter", &|| {
            let builder = Builder::default();
            let root = every_kind_of_term(&builder, &parts);
            let mut filter = ptr::null_mut();
            // SAFETY: the builder is NULL or alive, and the filter is NULL or ours.
            unsafe {
                let status = bsv_filter_new(builder.raw, root, &mut filter, ptr::null_mut());
                bsv_filter_free(filter);
                status
            }
        });
    });
}

/// An evaluator allocates when it is made, and when it meets a dictionary.
#[test]
fn evaluators() {
    isolated("memory::evaluators", &[None], || {
        const ROWS: usize = 200;
        let builder = Builder::default();
        let filter = builder.compile(every_kind_of_term(&builder, &compiled_parts())).unwrap();
        let table = [Type::I64, Type::I64, Type::Bytes, Type::I32].map(|ty| {
            let rng = &mut Rng::seeded(0);
            let value = |row| if ty == Type::Bytes { Value::text(format!("{row}")) } else { ty.of_int(row + 30_000) };
            let shape = Shape { layout: Layout::general(rng, ty), codes: Some(Type::I32) };
            Column::of(rng, ty, shape, &(0..ROWS as i128).map(value).collect::<Vec<_>>())
        });
        let columns = table.each_ref().map(|column| column.raw);
        with_each_allocation_failing("an evaluator", &|| {
            let mut evaluator = ptr::null_mut();
            let mut words = [0u64; ROWS.div_ceil(64)];
            let out = bsv_output { values: words.as_mut_ptr().cast(), validity: ptr::null_mut(), capacity: ROWS };
            let ids = [1; 4];
            let error = ptr::null_mut();
            // SAFETY: the filter, the four columns and the output are alive, and the evaluator is NULL or ours.
            unsafe {
                let mut status = bsv_evaluator_new(filter.raw, &mut evaluator, error);
                if status == BSV_OK {
                    let columns = columns.as_ptr();
                    status = bsv_evaluator_run(evaluator, columns, ids.as_ptr(), 4, ROWS, 0, ptr::null(), &out, error);
                }
                bsv_evaluator_free(evaluator);
                status
            }
        });
    });
}
