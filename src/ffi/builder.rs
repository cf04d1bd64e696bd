//! Building a filter's tree.

use super::arguments::{self, free, items, required};
use super::boundary::guard;
use super::options::{self, ARITHMETIC};
use super::{constants::*, descriptor, functions, patterns::bsv_pattern, sets::bsv_set, types::*};
use crate::call::{Call, Report, Result, fail};
use crate::column::{DataType, Type};
use crate::filter::{self, NodeId, Tree};
use crate::kernels::functions::Function;
use crate::kernels::logic::Connective;
use crate::predicate::{Held, Predicate};
use crate::simd::Backend;
use std::ffi::c_void;

/// A tree under construction, for one thread at a time. It keeps its first error for `bsv_filter_new` to
/// report, so the calls that add nodes need no checks.
pub struct bsv_builder {
    pub(super) tree: Tree,
    pub(super) error: Option<Report>,
}

/// A node of a builder, numbered from 1 in the order of making, or 0 after an error. Columns, literals,
/// arithmetic, casts and functions are operands. Predicates, AND, OR, NOT and BOOL operands are conditions. A node may be used
/// many times.
pub type bsv_node = u32;

/// A new builder, or NULL without memory. The functions that take a builder accept that NULL, and
/// `bsv_filter_new` reports it.
#[unsafe(no_mangle)]
pub extern "C" fn bsv_builder_new() -> *mut bsv_builder {
    let builder = Call::new(Backend::portable()).boxed(bsv_builder { tree: Tree::default(), error: None });
    builder.map_or(std::ptr::null_mut(), Box::into_raw)
}

/// Frees a builder, or does nothing with NULL. The filters made from it live on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_builder_free(builder: *mut bsv_builder) {
    // SAFETY: the caller vouches that it is NULL, or came from `bsv_builder_new` and is not used again.
    unsafe { free(builder) }
}

/// Column `index` of each batch. `type` is that of its values (for a dictionary, of the entries); its layout
/// may change from batch to batch, and it may be `BSV_TYPE_NULL` in some.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_column(builder: *mut bsv_builder, index: usize, r#type: u32) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe { bsv_node_unit_column(builder, index, r#type, 0) }
}

/// `bsv_node_column` with the unit known now, which lets more be settled when the filter is built. A batch's column
/// with no unit is taken to have this one, and one with another is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_unit_column(
    builder: *mut bsv_builder,
    index: usize,
    r#type: u32,
    unit: u32,
) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe {
        add(builder, |cx, tree| match r#type {
            BSV_TYPE_ANY if unit == 0 => tree.column(cx, index, DataType::raw(Type::Any)),
            _ => tree.column(cx, index, options::data_type(cx, r#type, unit)?),
        })
    }
}

/// A literal of an integer type or BOOL, which `value` must fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_int(builder: *mut bsv_builder, r#type: u32, value: i64) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe { add(builder, |cx, tree| tree.integer(cx, options::type_argument(cx, r#type)?, value)) }
}

/// A literal of `BSV_TYPE_F64`, or rounded to `BSV_TYPE_F32`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_float(builder: *mut bsv_builder, r#type: u32, value: f64) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe { add(builder, |cx, tree| tree.float(cx, options::type_argument(cx, r#type)?, value)) }
}

/// A BYTES literal, copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_string(builder: *mut bsv_builder, bytes: *const c_void, size: usize) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL or this thread's, and that `bytes` has `size` bytes.
    unsafe {
        add(builder, |cx, tree| {
            tree.literal(cx, DataType::raw(Type::Bytes), Some(arguments::bytes(cx, ("bytes", ""), bytes, size)?))
        })
    }
}

/// Any literal, copied from a constant or `BSV_TYPE_NULL` column: a null, a number with a unit, 128 bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_literal(builder: *mut bsv_builder, constant: *const bsv_column) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL or this thread's, and that `constant` describes a live value.
    unsafe {
        add(builder, |cx, tree| {
            let raw = bsv_column { length: 1, ..*required(cx, "constant", constant)? };
            if raw.layout != BSV_LAYOUT_CONSTANT && raw.r#type != BSV_TYPE_NULL {
                fail!(cx, Argument, "constant.layout is not BSV_LAYOUT_CONSTANT");
            }
            let constant = descriptor::column(cx, "constant", &raw, 1)?;
            tree.literal(cx, constant.data_type(), constant.get_without_views(cx, 0)?)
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
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe {
        add(builder, |cx, tree| {
            options::order(cx, flags, ARITHMETIC)?;
            tree.apply(cx, Function::Arithmetic(options::arithmetic(cx, op, flags)?), &[("lhs", lhs), ("rhs", rhs)])
        })
    }
}

/// Converts to a wider integer; to a finer scale or resolution; from an integer, a decimal or F32 to F64; from a date
/// to a naive timestamp, or back, rounding down. Any other cast is `BSV_ERROR_UNSUPPORTED`. A row that overflows is an
/// error, or NULL with `BSV_NULL_ON_ERROR`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_cast(
    builder: *mut bsv_builder,
    value: bsv_node,
    r#type: u32,
    unit: u32,
    flags: u32,
) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe {
        add(builder, |cx, tree| {
            tree.apply(cx, functions::cast(cx, options::data_type(cx, r#type, unit)?, flags)?, &[("value", value)])
        })
    }
}

/// A `BSV_FN_` function of `count` arguments. Those of `BSV_FN_COALESCE` and `BSV_FN_IF` may be conditions too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_call(
    builder: *mut bsv_builder,
    function: u32,
    arguments: *const bsv_node,
    count: usize,
    flags: u32,
) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL or this thread's, and that there are `count` arguments.
    unsafe {
        add(builder, |cx, tree| functions::call(cx, tree, function, &nodes(cx, "arguments", arguments, count)?, flags))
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
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe {
        add(builder, |cx, tree| {
            tree.test(cx, options::compare(cx, op, flags, BSV_NEGATE)?, &[lhs, rhs], flags & BSV_NEGATE != 0)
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
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe {
        add(builder, |cx, tree| {
            tree.test(cx, options::between(cx, flags, BSV_NEGATE)?, &[values, low, high], flags & BSV_NEGATE != 0)
        })
    }
}

/// As `bsv_is`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_is(builder: *mut bsv_builder, values: bsv_node, test: u32, flags: u32) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe {
        add(builder, |cx, tree| {
            options::order(cx, flags, BSV_NEGATE)?;
            tree.test(cx, Predicate::Is(options::property(cx, test)?), &[values], flags & BSV_NEGATE != 0)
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
    // SAFETY: the caller vouches that `builder` is NULL or this thread's, and that `pattern` is NULL or alive.
    unsafe {
        add(builder, |cx, tree| {
            options::order(cx, flags, BSV_NEGATE)?;
            let pattern = required(cx, "pattern", pattern)?.0.clone();
            tree.test(cx, Predicate::Match(Held::Shared(pattern)), &[strings], flags & BSV_NEGATE != 0)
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
    // SAFETY: the caller vouches that `builder` is NULL or this thread's, and that `set` is NULL or alive.
    unsafe {
        add(builder, |cx, tree| {
            let set = &required(cx, "set", set)?.0;
            set.check_order(cx, options::order(cx, flags, BSV_NEGATE)?)?;
            tree.test(cx, Predicate::In(Held::Shared(set.clone())), &[values], flags & BSV_NEGATE != 0)
        })
    }
}

/// The AND of `count` conditions; TRUE with none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_and(builder: *mut bsv_builder, terms: *const bsv_node, count: usize) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL or this thread's, and that there are `count` terms.
    unsafe { add(builder, |cx, tree| tree.group(cx, Connective::And, &nodes(cx, "terms", terms, count)?)) }
}

/// The OR of `count` conditions; FALSE with none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_or(builder: *mut bsv_builder, terms: *const bsv_node, count: usize) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL or this thread's, and that there are `count` terms.
    unsafe { add(builder, |cx, tree| tree.group(cx, Connective::Or, &nodes(cx, "terms", terms, count)?)) }
}

/// The NOT of a condition.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_not(builder: *mut bsv_builder, term: bsv_node) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe { add(builder, |cx, tree| tree.not(cx, term)) }
}

/// # Safety
/// `nodes` is NULL, or has `count` of them in any alignment.
unsafe fn nodes(cx: &Call, name: &'static str, nodes: *const bsv_node, count: usize) -> Result<Vec<NodeId>> {
    // SAFETY: the caller vouches for `count` nodes.
    let bytes = unsafe { items(cx, (name, ""), nodes.cast(), (0, count), size_of::<bsv_node>()) }?;
    filter::check_size(cx, count)?;
    cx.collect(bytes.as_chunks().0.iter().map(|&node| NodeId::from_ne_bytes(node)))
}

/// Adds one node, or keeps the error.
///
/// # Safety
/// `builder` is NULL, or a live builder that no other thread uses.
unsafe fn add(builder: *mut bsv_builder, make: impl FnOnce(&Call, &mut Tree) -> Result<NodeId>) -> bsv_node {
    // SAFETY: the caller vouches that nothing else refers to the builder.
    let Some(bsv_builder { tree, error: error @ None }) = (unsafe { builder.as_mut() }) else { return 0 };
    let cx = Call::new(Backend::portable());
    let node = tree.next_id();
    guard(&cx, |cx| make(cx, tree)).unwrap_or_else(|failed| {
        *error = Some(cx.report(cx.within(failed, format_args!("node {node}"))));
        0
    })
}
