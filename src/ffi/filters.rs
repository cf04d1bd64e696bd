//! Compiling and running a filter.

use super::arguments::{KernelArguments, Slot, free, per_column, required};
use super::boundary::enter;
use super::builder::{bsv_builder, bsv_node, tree_with};
use super::options::{self, PREDICATE};
use super::printing::print;
use super::{arrow, constants::*, descriptor, types::*};
use crate::call::{Call, Result, Shared};
use crate::filter::{self, Batch, Filter, Statistics, UsedColumn};
use std::ffi::c_char;

const _: () = assert!(
    BSV_MAX_FILTER_NODES == filter::MAX_NODES
        && BSV_MAX_ATTACHED_FILTERS == filter::MAX_ATTACHED
        && BSV_MAX_FILTER_DEPTH == filter::MAX_DEPTH
        && BSV_MAX_FILTER_OPERANDS == filter::MAX_OPERANDS
);

/// A compiled `WHERE` clause.
pub struct bsv_filter(pub(super) Shared<Filter>);

impl bsv_filter {
    /// The same filter in the Rust API, for the Spark extension, which compiles in Java and scans in Rust.
    ///
    /// # Safety
    /// The contexts of its tests outlive the result.
    #[doc(hidden)]
    pub unsafe fn share(&self) -> crate::api::Filter {
        crate::api::Filter::sharing(self.0.clone())
    }
}

/// Compiles the condition `root`. If that is 0, it gives the cause of the builder's latest refusal. On failure `*out` is
/// left as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_filter_new(
    builder: *const bsv_builder,
    root: bsv_node,
    out: *mut *mut bsv_filter,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller vouches that `builder` is NULL or alive, and that `out` and `error` are NULL or writable.
    unsafe {
        enter(error, |cx| {
            let out = Slot::new(cx, "out", out)?;
            let filter = Shared::new(cx, Filter::new(cx, tree_with(cx, builder, root)?, root)?)?;
            out.set(Box::into_raw(cx.boxed(bsv_filter(filter))?));
            Ok(())
        })
    }
}

/// Runs a filter on `rows` rows of `count` columns; those that it doesn't use aren't looked at. Without
/// `out->validity` it gives the `WHERE` mask, and does less work than for the three-valued result.
/// It never raises an error that left-to-right short-circuit evaluation would not, and skips one on a row that
/// another term has decided. Its scratch memory is on the stack and doesn't grow with the rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_filter_run(
    filter: *const bsv_filter,
    columns: *const bsv_column,
    count: usize,
    rows: usize,
    flags: u32,
    selection: *const bsv_mask,
    out: *const bsv_output,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller vouches for a live filter, `count` descriptors of live buffers, the selection and the output.
    unsafe {
        enter(error, |cx| {
            options::only(cx, flags, PREDICATE)?;
            let filter = &required(cx, "filter", filter)?.0;
            let job = KernelArguments { flags, selection, out }.predicate(cx, rows)?;
            with_batch(cx, columns, count, rows, |batch| filter.run(cx, batch, &job))
        })
    }
}

/// The same on an Arrow record batch or struct array, which stays the caller's. Its columns are read as
/// `bsv_column_from_arrow_child` gives them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_filter_run_arrow(
    filter: *const bsv_filter,
    schema: *const ArrowSchema,
    batch: *const ArrowArray,
    flags: u32,
    selection: *const bsv_mask,
    out: *const bsv_output,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller vouches for a live filter, a batch that keeps Arrow's rules, the selection and the output. An
    // operand borrows the batch's buffers, not the descriptors that are made of them.
    unsafe {
        enter(error, |cx| {
            options::only(cx, flags, PREDICATE)?;
            let filter = &required(cx, "filter", filter)?.0;
            let batch = arrow::Batch::new(cx, schema, "batch", batch)?;
            let column = &|column: &UsedColumn| {
                let child = match column.needs_values() {
                    true => batch.child(cx, column.index)?,
                    false => batch.child_nulls(cx, column.index)?,
                };
                descriptor::operand(cx, "column", &child.descriptor(), batch.rows())
            };
            let job = KernelArguments { flags, selection, out }.predicate(cx, batch.rows())?;
            filter.run(cx, &Batch { column }, &job)
        })
    }
}

/// Decides `zones` zones, such as pages or row groups, from the statistics of `count` columns. A zone's answer is FALSE
/// if no row can pass, TRUE if every row does, and NULL if it must be read. `out->validity` is required, and
/// `BSV_NEGATE` is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_filter_prune(
    filter: *const bsv_filter,
    columns: *const bsv_statistics,
    count: usize,
    zones: usize,
    flags: u32,
    selection: *const bsv_mask,
    out: *const bsv_output,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller vouches for a live filter, `count` statistics of live buffers, the selection and the output.
    unsafe {
        enter(error, |cx| {
            options::only(cx, flags, BSV_KEEP_UNSELECTED)?;
            let filter = &required(cx, "filter", filter)?.0;
            let job = KernelArguments { flags, selection, out }.predicate(cx, zones)?;
            let at = per_column(cx, "columns", columns, count)?;
            // A zeroed descriptor has no type.
            let known = |name, raw: &bsv_column| {
                (raw.r#type != 0).then(|| descriptor::operand(cx, name, raw, zones)).transpose()
            };
            let statistics = &|column: &UsedColumn| {
                let raw = at(column.index)?;
                Ok(Statistics {
                    minimum: known("minimum", &raw.minimum)?,
                    maximum: known("maximum", &raw.maximum)?,
                    rows: known("rows", &raw.rows)?,
                    nulls: known("nulls", &raw.nulls)?,
                    nans: known("nans", &raw.nans)?,
                })
            };
            filter.prune(cx, statistics, &job)
        })
    }
}

/// Prints the plan, a step a line in the order of running, as `snprintf` would: it writes at most `capacity`
/// bytes, the last of them NUL, and returns the length of the whole. The text is for people and may change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_filter_explain(filter: *const bsv_filter, text: *mut c_char, capacity: usize) -> usize {
    // SAFETY: the caller vouches that `filter` is NULL or alive, and that `text` is NULL or has `capacity` bytes.
    unsafe { print(filter.as_ref().map(|filter| &*filter.0 as _), text, capacity) }
}

/// Frees a filter, or does nothing with NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_filter_free(filter: *mut bsv_filter) {
    // SAFETY: the caller vouches that it is NULL, or came from `bsv_filter_new` and is not used again.
    unsafe { free(filter) }
}

/// Lends `body` a batch of `rows` rows.
///
/// # Safety
/// `columns` is NULL or has `count` descriptors, and those that `body` asks for describe live buffers.
#[inline(always)]
pub(super) unsafe fn with_batch(
    cx: &Call,
    columns: *const bsv_column,
    count: usize,
    rows: usize,
    body: impl FnOnce(&Batch) -> Result,
) -> Result {
    // SAFETY: the caller vouches for the array and for the buffers of each column that is asked for.
    unsafe {
        let at = per_column(cx, "columns", columns, count)?;
        let column = &|column: &UsedColumn| descriptor::operand(cx, "column", at(column.index)?, rows);
        body(&Batch { column })
    }
}
