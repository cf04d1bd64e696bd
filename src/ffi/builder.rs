//! Building a filter's tree.

use super::arguments::{self, free, items, required};
use super::boundary::{enter_on, guard};
use super::lending::CallersTest;
use super::{constants::*, descriptor, options, patterns::bsv_pattern, sets::bsv_set, types::*};
use crate::call::{Call, Report, Result, fail};
use crate::column::{DataType, Type};
use crate::filter::{self, Binder, NodeId, Tree};
use crate::predicate::CustomTest;
use crate::simd::Backend;
use std::ffi::c_void;

/// A tree under construction, for one thread at a time. A node that it refuses is 0, and so is every node made from
/// that, so the calls that add nodes need no checks. Its other nodes stay good.
pub struct bsv_builder {
    binder: Binder,
    latest_refusal: Option<Report>,
}

/// A node of a builder, or 0 for one that was refused. A condition is a node of type BOOL, such as a predicate, an AND
/// or a column of booleans, and may be an operand too. A node may be used many times.
pub type bsv_node = u32;

/// A new builder, or NULL without memory. The functions that take a builder accept that NULL, and
/// `bsv_filter_new` and `bsv_node_type` report it.
#[unsafe(no_mangle)]
pub extern "C" fn bsv_builder_new() -> *mut bsv_builder {
    let builder = Call::new(Backend::portable()).boxed(bsv_builder { binder: Binder::default(), latest_refusal: None });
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
        add(builder, &[], |cx, Binder { tree }| match r#type {
            BSV_TYPE_ANY if unit == 0 => tree.column(cx, index, DataType::raw(Type::Any)),
            _ => tree.column(cx, index, options::data_type(cx, r#type, unit)?),
        })
    }
}

/// A literal of an integer type or BOOL, which `value` must fit. It has no unit, so beside a decimal with a scale use
/// `bsv_node_literal`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_int(builder: *mut bsv_builder, r#type: u32, value: i64) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe { add(builder, &[], |cx, Binder { tree }| tree.integer(cx, options::type_argument(cx, r#type)?, value)) }
}

/// A literal of `BSV_TYPE_F64`, or rounded to `BSV_TYPE_F32`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_float(builder: *mut bsv_builder, r#type: u32, value: f64) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe { add(builder, &[], |cx, Binder { tree }| tree.float(cx, options::type_argument(cx, r#type)?, value)) }
}

/// A BYTES literal, copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_string(builder: *mut bsv_builder, bytes: *const c_void, size: usize) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL or this thread's, and that `bytes` has `size` bytes.
    unsafe {
        add(builder, &[], |cx, Binder { tree }| {
            tree.literal(cx, DataType::raw(Type::Bytes), Some(arguments::bytes(cx, ("bytes", ""), bytes, size)?))
        })
    }
}

/// Any literal, copied from a constant or `BSV_TYPE_NULL` column: a null, a number with a unit, 128 bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_literal(builder: *mut bsv_builder, constant: *const bsv_column) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL or this thread's, and that `constant` describes a live value.
    unsafe {
        add(builder, &[], |cx, Binder { tree }| {
            let raw = bsv_column { length: 1, ..*required(cx, "constant", constant)? };
            if raw.layout != BSV_LAYOUT_CONSTANT && raw.r#type != BSV_TYPE_NULL {
                fail!(cx, Argument, "constant.layout is not BSV_LAYOUT_CONSTANT");
            }
            let constant = descriptor::column(cx, "constant", &raw, 1)?;
            tree.literal(cx, constant.data_type(), constant.get_without_views(cx, 0)?)
        })
    }
}

/// As `bsv_arithmetic`, but operands of two widths are widened to one, and decimals and times are rescaled. A quotient of
/// decimals or durations can only be compared, which is exact. `rhs` is not computed for rows where `lhs` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_arithmetic(
    builder: *mut bsv_builder,
    lhs: bsv_node,
    op: u32,
    rhs: bsv_node,
    flags: u32,
) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe { add(builder, &[lhs, rhs], |cx, binder| binder.arithmetic(cx, lhs, op, rhs, flags)) }
}

/// Converts to its own type; to a wider integer; to a finer scale or resolution; from an integer to a float; from a
/// decimal or F32 to F64; from a date to a naive timestamp, or back, rounding down. Any other cast is
/// `BSV_ERROR_UNSUPPORTED`. A row that overflows is an error, or NULL with `BSV_NULL_ON_ERROR`.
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
        add(builder, &[value], |cx, binder| {
            options::only(cx, flags, BSV_NULL_ON_ERROR)?;
            binder.cast(cx, value, options::data_type(cx, r#type, unit)?, flags)
        })
    }
}

/// A `BSV_FN_` function of `count` arguments.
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
        add_list(builder, "arguments", arguments, count, |cx, binder, nodes| binder.call(cx, function, nodes, flags))
    }
}

/// As `bsv_compare`. This and the other predicates take `BSV_NEGATE`. Operands that engines compare in different ways,
/// such as an integer and a float, are `BSV_ERROR_UNSUPPORTED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_compare(
    builder: *mut bsv_builder,
    lhs: bsv_node,
    op: u32,
    rhs: bsv_node,
    flags: u32,
) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe { add(builder, &[lhs, rhs], |cx, binder| binder.compare(cx, lhs, op, rhs, flags)) }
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
    unsafe { add(builder, &[values, low, high], |cx, binder| binder.between(cx, [values, low, high], flags)) }
}

/// As `bsv_is`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_is(builder: *mut bsv_builder, values: bsv_node, test: u32, flags: u32) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe { add(builder, &[values], |cx, binder| binder.is(cx, values, test, flags)) }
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
        add(builder, &[strings], |cx, binder| {
            binder.matches(cx, strings, required(cx, "pattern", pattern)?.0.clone(), flags)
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
        add(builder, &[values], |cx, binder| binder.is_in(cx, values, required(cx, "set", set)?.0.clone(), flags))
    }
}

/// The engine's own predicate as a term: its bitmap, its Bloom filter, or a function that bitsieve lacks. A null gives
/// NULL. `test` must answer a value the same way each time, from any thread that runs the filter, and `context` must
/// outlive the filters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_test(
    builder: *mut bsv_builder,
    values: bsv_node,
    test: bsv_test,
    context: *mut c_void,
    flags: u32,
) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe {
        add(builder, &[values], |cx, binder| {
            let Some(test) = test else { fail!(cx, Argument, "test is NULL") };
            binder.custom(cx, values, CustomTest::new(cx, CallersTest { test, context })?, flags)
        })
    }
}

/// The AND of `count` conditions; TRUE with none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_and(builder: *mut bsv_builder, terms: *const bsv_node, count: usize) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL or this thread's, and that there are `count` terms.
    unsafe { add_list(builder, "terms", terms, count, |cx, binder, terms| binder.and(cx, terms)) }
}

/// The OR of `count` conditions; FALSE with none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_or(builder: *mut bsv_builder, terms: *const bsv_node, count: usize) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL or this thread's, and that there are `count` terms.
    unsafe { add_list(builder, "terms", terms, count, |cx, binder, terms| binder.or(cx, terms)) }
}

/// The NOT of a condition.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_not(builder: *mut bsv_builder, term: bsv_node) -> bsv_node {
    // SAFETY: the caller vouches that `builder` is NULL, or alive and used by this thread alone.
    unsafe { add(builder, &[term], |cx, binder| binder.not(cx, term)) }
}

/// Gives a node's type and unit: BOOL for a condition, and a unit of 0 if the batch will say. For node 0 it gives the cause
/// of the latest refusal. `type` and `unit` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_node_type(
    builder: *const bsv_builder,
    node: bsv_node,
    r#type: *mut u32,
    unit: *mut u32,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller vouches that `builder` is NULL or alive, and that the other pointers are NULL or writable.
    unsafe {
        enter_on(Backend::portable(), error, |cx| {
            let data_type = tree_with(cx, builder, node)?.known(cx, "node", node)?.data_type;
            let public_unit = if data_type.unit == 0 { 0 } else { data_type.meaning().public_code() };
            for (place, value) in [(r#type, data_type.ty.code()), (unit, public_unit)] {
                if !place.is_null() {
                    place.write_unaligned(value);
                }
            }
            Ok(())
        })
    }
}

/// The builder's tree, unless `node` was refused.
///
/// # Safety
/// `builder` is NULL, or alive throughout `'b`.
pub(super) unsafe fn tree_with<'b>(cx: &Call, builder: *const bsv_builder, node: bsv_node) -> Result<&'b Tree> {
    // SAFETY: the caller vouches for the builder.
    match unsafe { builder.as_ref() } {
        None => fail!(cx, Memory, "builder is NULL, which bsv_builder_new gives when it is out of memory"),
        Some(&bsv_builder { latest_refusal: Some(report), .. }) if node == 0 => Err(cx.repeat(report)),
        Some(builder) => Ok(&builder.binder.tree),
    }
}

impl bsv_builder {
    /// Keeps the cause if `work` fails.
    fn attempt<T>(&mut self, work: impl FnOnce(&Call, &mut Binder) -> Result<T>) -> Option<T> {
        let cx = Call::new(Backend::portable());
        let node = self.binder.tree.next_id();
        let result = guard(&cx, |cx| work(cx, &mut self.binder));
        result
            .map_err(|failed| self.latest_refusal = Some(cx.report(cx.within(failed, format_args!("node {node}")))))
            .ok()
    }
}

/// Adds a node of these `operands`. If one of them was refused, its cause stays the latest.
///
/// # Safety
/// `builder` is NULL, or a live builder that no other thread uses.
unsafe fn add(
    builder: *mut bsv_builder,
    operands: &[bsv_node],
    make: impl FnOnce(&Call, &mut Binder) -> Result<NodeId>,
) -> bsv_node {
    // SAFETY: the caller vouches that nothing else refers to the builder.
    let builder = unsafe { builder.as_mut() };
    let builder = builder.filter(|builder| builder.latest_refusal.is_none() || !operands.contains(&0));
    builder.and_then(|builder| builder.attempt(make)).unwrap_or(0)
}

/// The same for a list of operands.
///
/// # Safety
/// As for [`add`], and `nodes` is NULL, or has `count` of them in any alignment.
unsafe fn add_list(
    builder: *mut bsv_builder,
    name: &'static str,
    nodes: *const bsv_node,
    count: usize,
    make: impl FnOnce(&Call, &mut Binder, &[NodeId]) -> Result<NodeId>,
) -> bsv_node {
    let read = |cx: &Call, _: &mut Binder| {
        // SAFETY: the caller vouches for `count` nodes.
        let bytes = unsafe { items(cx, (name, ""), nodes.cast(), (0, count), size_of::<bsv_node>()) }?;
        filter::check_size(cx, count)?;
        cx.collect(bytes.as_chunks().0.iter().map(|&node| NodeId::from_ne_bytes(node)))
    };
    // SAFETY: the caller vouches that nothing else refers to the builder.
    unsafe {
        let Some(nodes) = builder.as_mut().and_then(|builder| builder.attempt(read)) else { return 0 };
        add(builder, &nodes, |cx, binder| make(cx, binder, &nodes))
    }
}
