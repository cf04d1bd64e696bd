//! Compiling with too little memory gives `BSV_ERROR_MEMORY` and leaks nothing. A missed check aborts.

use std::ptr;

use bitsieve::*;

use super::{any_call, isolated};
use crate::cases::ints;
use crate::support::allocator::{Limit, Usage, metered};
use crate::support::column::{Column, Layout};
use crate::support::rng::Rng;
use crate::support::tree::Builder;
use crate::support::value::{Type, Value};

/// Runs `compile`, which frees what it makes, with all the memory it wants.
fn measure(compile: &impl Fn() -> bsv_status) -> Usage {
    any_call().unwrap();
    let (status, usage) = metered(Limit::None, compile);
    assert_eq!((status, usage.held), (BSV_OK, 0));
    usage
}

/// Runs `compile` under each of `limits` until one refuses it nothing.
fn starve(what: &str, limits: impl Iterator<Item = Limit>, compile: &impl Fn() -> bsv_status) {
    for (turn, limit) in limits.enumerate() {
        println!("{what}: {limit:?}");
        let (status, usage) = metered(limit, compile);
        assert_eq!(usage.held, 0, "a leak");
        if usage.refusals == 0 {
            return assert!(status == BSV_OK && turn > 0, "status {status} with nothing refused");
        }
        assert!([BSV_OK, BSV_ERROR_MEMORY].contains(&status) && (turn > 0 || status != BSV_OK), "status {status}");
    }
}

fn with_byte_budgets(what: &str, compile: &impl Fn() -> bsv_status) {
    let peak = measure(compile).peak as usize;
    starve(what, [0, 1, 3, 6, 10, 15, 19, 20].into_iter().map(|share| Limit::Bytes(peak * share / 20)), compile);
}

fn with_each_allocation_failing(what: &str, compile: impl Fn() -> bsv_status) {
    with_byte_budgets(what, &compile);
    starve(what, (0..).map(Limit::LargeAllocations), &compile);
}

fn set(members: &Column) -> impl Fn() -> bsv_status {
    // SAFETY: the column is alive, and the set is NULL or ours.
    || unsafe {
        let mut set = ptr::null_mut();
        let status = bsv_set_new(&members.raw, BSV_FLOAT_SQL, &mut set, ptr::null_mut());
        bsv_set_free(set);
        status
    }
}

fn pattern(kind: u32, texts: &[String], flags: u32) -> impl Fn() -> bsv_status + use<> {
    let texts: Vec<_> = texts.iter().map(Value::text).collect();
    let column = Column::of(&mut Rng::seeded(0), Type::Bytes, Layout::Offsets32, &texts);
    // SAFETY: the texts are alive, and the pattern is NULL or ours.
    move || unsafe {
        let (mut pattern, error, column) = (ptr::null_mut(), ptr::null_mut(), &column);
        let status = match &texts[..] {
            [Value::Text(text)] => {
                bsv_pattern_new(kind, text.as_ptr().cast(), text.len(), 0, flags, &mut pattern, error)
            }
            _ => bsv_pattern_any_new(kind, &column.raw, 0, flags, &mut pattern, error),
        };
        bsv_pattern_free(pattern);
        status
    }
}

fn numbered(count: usize, text: impl Fn(usize) -> String) -> Vec<String> {
    (0..count).map(|index| text(index * 7919)).collect()
}

#[test]
fn sets() {
    isolated("memory::sets", &[None], || {
        let (rng, count) = (&mut Rng::seeded(0), 30_000);
        for (ty, stride) in
            [(Type::I32, 1), (Type::I32, 9), (Type::I64, 1 << 30), (Type::I128, 1 << 70), (Type::F64, 3)]
        {
            let members = Column::of(rng, ty, Layout::Flat, &ints(ty, (0..count).map(|index| index * stride)));
            with_each_allocation_failing(&format!("{ty:?} by {stride}"), set(&members));
            assert!(measure(&set(&members)).peak < 200 * count as isize, "memory out of proportion");
        }
        let texts: Vec<_> =
            numbered(count as usize, |index| format!("a member, number {index}")).iter().map(Value::text).collect();
        with_each_allocation_failing("strings", set(&Column::of(rng, Type::Bytes, Layout::Offsets32, &texts)));

        // A bitmap of this range would take 128 MiB.
        let far_apart = Column::of(rng, Type::I32, Layout::Flat, &ints(Type::I32, (0..100).chain([1 << 30])));
        assert!(measure(&set(&far_apart)).peak < 100_000, "memory out of proportion");
    });
}

#[test]
fn patterns() {
    isolated("memory::patterns", &[None], || {
        for (piece, flags) in [
            ("abc", 0),
            ("aKé", BSV_CASE_FOLD),
            ("aK", BSV_CASE_ASCII),
            ("ab%", 0),
            ("a_", 0),
            ("k_é%", BSV_CASE_LOWER),
        ] {
            with_each_allocation_failing(
                piece,
                pattern(BSV_PATTERN_LIKE, &[format!("%{}%", piece.repeat(30_000))], flags),
            );
        }
    });
}

/// Many needles are compiled by a crate that cannot report a failed allocation. The library reserves
/// the memory first, which holds against a budget but not against an allocator that fails at will.
#[test]
fn lists_of_patterns() {
    isolated("memory::lists_of_patterns", &[None], || {
        let lists = [
            (BSV_PATTERN_CONTAINS, numbered(4000, |index| format!("{index:x} is a needle")), 0),
            (BSV_PATTERN_CONTAINS, numbered(60, |index| format!("{index}Zq").repeat(60)), BSV_CASE_ASCII),
            (BSV_PATTERN_LIKE, numbered(3000, |index| format!("%{index}é_k%x")), BSV_CASE_FOLD),
            (BSV_PATTERN_PREFIX, numbered(4000, |index| format!("{index} and more")), 0),
            (BSV_PATTERN_EXACT, numbered(4000, |index| format!("{index} and more")), 0),
        ];
        for (kind, texts, flags) in lists {
            with_byte_budgets(&texts[1], &pattern(kind, &texts, flags));
        }
    });
}

#[test]
fn filters() {
    isolated("memory::filters", &[None], || {
        let long = vec![b'a'; 100_000];
        with_each_allocation_failing("a filter", || {
            let builder = Builder::default();
            let mut terms = [0; 6000];
            for (index, term) in terms.iter_mut().enumerate() {
                let (column, number) =
                    (builder.column(index % 2 * index, Type::I64), builder.int(Type::I64, index as i64 * 999));
                *term = match index % 6 {
                    1 => builder.compare(builder.arithmetic(column, BSV_ADD, number, 0), BSV_LT, number),
                    3 => {
                        builder.and(&[builder.compare(column, BSV_GT, number), builder.compare(column, BSV_LT, number)])
                    }
                    5 => builder.compare(
                        builder.column(9999, Type::Bytes),
                        BSV_GT,
                        builder.string(&long[..if index == 5 { long.len() } else { 50 }]),
                    ),
                    _ => builder.compare(column, BSV_EQ, number),
                };
            }
            let chain =
                terms[..3000].iter().fold(builder.or(&terms[3000..]), |chain, &term| builder.or(&[chain, term]));
            // SAFETY: the builder is NULL or alive, and the filter is NULL or ours.
            unsafe {
                let mut filter = ptr::null_mut();
                let status = bsv_filter_new(builder.raw, chain, &mut filter, ptr::null_mut());
                bsv_filter_free(filter);
                status
            }
        });
    });
}
