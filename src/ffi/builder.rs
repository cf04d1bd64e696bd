//! Building a filter's tree.

use super::arguments::{self, items, required};
use super::boundary::guard;
use super::options::{self, ARITHMETIC, BOUNDS};
use super::{constants::*, descriptor, patterns::bsv_pattern, sets::bsv_set, types::*};
use crate::call::{Call, Report, Result, fail};
use crate::filter::{Check, NodeId, Tree};
use crate::simd::Backend;
use std::alloc::{self, Layout};
use std::ffi::c_void;

/// A tree under construction, for one thread at a time. It keeps its first error for `bsv_filter_new` to
/// report, so the calls that add nodes need no checks.
pub struct bsv_builder {
    pub(super) tree: Tree,
    pub(super) error: Option<Report>,
}

/// A node of a builder, numbered from 1 in the order of making, or 0 after an error. Columns, literals and
/// arithmetic are operands. Predicates, AND, OR, NOT and BOOL operands are conditions. A node may be used
/// many times.
pub type bsv_node = u32;

/// A new builder, or NULL without memory. The functions that take a builder accept that NULL, and
/// `bsv_filter_new` reports it.
#[unsafe(no_mangle)]
pub extern "C" fn bsv_builder_new() -> *mut bsv_builder {
    // SAFETY: the layout has a size, and is the one that `Box` frees; it is written only if it was granted.
    unsafe {
        let builder = alloc::alloc(Layout::new::<bsv_builder>()).cast::<bsv_builder>();
        if !builder.is_null() {
            builder.write(bsv_builder { tree: Tree::default(), error: None });
        }
        builder
    }
}

/// Frees a builder, or does nothing with NULL. The filters made from it live on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_builder_free(builder: *mut bsv_builder) {
    if !builder.is_null() {
        // SAFETY: by the contract it came from `bsv_builder_new` and is freed once.
        drop(unsafe { Box::from_raw(builder) });
    }
}

/// Column `index` of each batch. `type` is that of its values (for a dictionary, of the entries); its layout
/// may change from batch to batch, and it may be `BSV_TYPE_NULL` in some.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_column(builder: *mut bsv_builder, index: usize, r#type: u32) -> bsv_node {
    // SAFETY: by the contract.
    unsafe { add(builder, |cx, tree| tree.column(cx, index, options::type_argument(cx, r#type)?)) }
}

/// A literal of an integer type or BOOL, which `value` must fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_int(builder: *mut bsv_builder, r#type: u32, value: i64) -> bsv_node {
    // SAFETY: by the contract.
    unsafe { add(builder, |cx, tree| tree.integer(cx, options::type_argument(cx, r#type)?, value)) }
}

/// A literal of `BSV_TYPE_F64`, or rounded to `BSV_TYPE_F32`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_float(builder: *mut bsv_builder, r#type: u32, value: f64) -> bsv_node {
    // SAFETY: by the contract.
    unsafe { add(builder, |cx, tree| tree.float(cx, options::type_argument(cx, r#type)?, value)) }
}

/// A BYTES literal, copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_string(builder: *mut bsv_builder, bytes: *const c_void, size: usize) -> bsv_node {
    // SAFETY: by the contract.
    unsafe { add(builder, |cx, tree| tree.string(cx, arguments::bytes(cx, ("bytes", ""), bytes, size)?)) }
}

/// Any literal, copied from a constant or `BSV_TYPE_NULL` column: a null, a number with a unit, 128 bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_literal(builder: *mut bsv_builder, constant: *const bsv_column) -> bsv_node {
    // SAFETY: by the contract.
    unsafe {
        add(builder, |cx, tree| {
            let raw = bsv_column { length: 1, ..*required(cx, "constant", constant)? };
            if raw.layout != BSV_LAYOUT_CONSTANT && raw.r#type != BSV_TYPE_NULL {
                fail!(cx, Argument, "constant.layout is not BSV_LAYOUT_CONSTANT");
            }
            tree.literal(cx, &descriptor::column(cx, "constant", &raw, 1)?)
        })
    }
}

/// As `bsv_arithmetic`. `rhs` is not computed for rows where `lhs` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_arithmetic(
    builder: *mut bsv_builder,
    lhs: bsv_node,
    op: u32,
    rhs: bsv_node,
    flags: u32,
) -> bsv_node {
    // SAFETY: by the contract.
    unsafe {
        add(builder, |cx, tree| {
            options::order(cx, flags, ARITHMETIC)?;
            tree.arithmetic(cx, lhs, options::arithmetic(cx, op, flags)?, rhs)
        })
    }
}

/// As `bsv_compare`. This and the other predicates take `BSV_NEGATE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_compare(
    builder: *mut bsv_builder,
    lhs: bsv_node,
    op: u32,
    rhs: bsv_node,
    flags: u32,
) -> bsv_node {
    // SAFETY: by the contract.
    unsafe {
        add(builder, |cx, tree| {
            let check = Check::Compare(options::comparison(cx, op)?, options::order(cx, flags, BSV_NEGATE)?);
            tree.predicate(cx, check, &[("lhs", lhs), ("rhs", rhs)], flags & BSV_NEGATE != 0)
        })
    }
}

/// As `bsv_between`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_between(
    builder: *mut bsv_builder,
    values: bsv_node,
    low: bsv_node,
    high: bsv_node,
    flags: u32,
) -> bsv_node {
    // SAFETY: by the contract.
    unsafe {
        add(builder, |cx, tree| {
            let check = Check::Between(options::strictness(flags), options::order(cx, flags, BSV_NEGATE | BOUNDS)?);
            tree.predicate(cx, check, &[("values", values), ("low", low), ("high", high)], flags & BSV_NEGATE != 0)
        })
    }
}

/// As `bsv_is`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_is(builder: *mut bsv_builder, values: bsv_node, test: u32, flags: u32) -> bsv_node {
    // SAFETY: by the contract.
    unsafe {
        add(builder, |cx, tree| {
            options::order(cx, flags, BSV_NEGATE)?;
            tree.predicate(cx, Check::Is(options::property(cx, test)?), &[("values", values)], flags & BSV_NEGATE != 0)
        })
    }
}

/// As `bsv_match`. The node shares the pattern, so the caller may free its own at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_match(
    builder: *mut bsv_builder,
    strings: bsv_node,
    pattern: *const bsv_pattern,
    flags: u32,
) -> bsv_node {
    // SAFETY: by the contract.
    unsafe {
        add(builder, |cx, tree| {
            options::order(cx, flags, BSV_NEGATE)?;
            let check = Check::Match(required(cx, "pattern", pattern)?.0.clone());
            tree.predicate(cx, check, &[("strings", strings)], flags & BSV_NEGATE != 0)
        })
    }
}

/// As `bsv_in`. The node shares the set, so the caller may free its own at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_in(
    builder: *mut bsv_builder,
    values: bsv_node,
    set: *const bsv_set,
    flags: u32,
) -> bsv_node {
    // SAFETY: by the contract.
    unsafe {
        add(builder, |cx, tree| {
            let set = &required(cx, "set", set)?.0;
            set.check_order(cx, options::order(cx, flags, BSV_NEGATE)?)?;
            tree.predicate(cx, Check::In(set.clone()), &[("values", values)], flags & BSV_NEGATE != 0)
        })
    }
}

/// The AND of `count` conditions; TRUE with none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_and(builder: *mut bsv_builder, terms: *const bsv_node, count: usize) -> bsv_node {
    // SAFETY: by the contract.
    unsafe { add(builder, |cx, tree| tree.group(cx, false, items(cx, ("terms", ""), terms.cast(), (0, count), 4)?)) }
}

/// The OR of `count` conditions; FALSE with none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_or(builder: *mut bsv_builder, terms: *const bsv_node, count: usize) -> bsv_node {
    // SAFETY: by the contract.
    unsafe { add(builder, |cx, tree| tree.group(cx, true, items(cx, ("terms", ""), terms.cast(), (0, count), 4)?)) }
}

/// The NOT of a condition.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_not(builder: *mut bsv_builder, term: bsv_node) -> bsv_node {
    // SAFETY: by the contract.
    unsafe { add(builder, |cx, tree| tree.not(cx, term)) }
}

/// Adds one node, or keeps the error. `builder` is NULL or a live builder that no other thread uses.
unsafe fn add(builder: *mut bsv_builder, make: impl FnOnce(&Call, &mut Tree) -> Result<NodeId>) -> bsv_node {
    // SAFETY: passed on from the caller.
    let Some(bsv_builder { tree, error: error @ None }) = (unsafe { builder.as_mut() }) else { return 0 };
    let (cx, node) = (Call::new(Backend::portable()), tree.next_id());
    guard(&cx, |cx| make(cx, tree)).unwrap_or_else(|failed| {
        *error = Some(cx.report(cx.within(failed, format_args!("node {node}"))));
        0
    })
}
