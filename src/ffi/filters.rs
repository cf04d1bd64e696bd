//! Compiling and running a filter.

use super::arguments::{KernelArguments, Slot, items, required};
use super::boundary::{enter, guard};
use super::builder::{bsv_builder, bsv_node};
use super::options::{self, PREDICATE};
use super::{arrow, constants::*, descriptor, types::*};
use crate::call::{Call, fail};
use crate::filter::{self, Filter};
use crate::simd::Backend;
use std::ffi::c_char;
use std::fmt::{self, Write};

const _: () = assert!(
    BSV_MAX_FILTER_NODES == filter::MAX_NODES
        && BSV_MAX_FILTER_DEPTH == filter::MAX_DEPTH
        && BSV_MAX_FILTER_OPERANDS == filter::MAX_OPERANDS
);

/// A compiled `WHERE` clause.
pub struct bsv_filter(Filter);

/// Compiles the condition `root`, or reports the builder's first error. On failure `*out` is left as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_filter_new(
    builder: *const bsv_builder,
    root: bsv_node,
    out: *mut *mut bsv_filter,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: by the contract.
    unsafe {
        enter(error, |cx| {
            let out = Slot::new(cx, "out", out)?;
            let Some(builder) = builder.as_ref() else {
                fail!(cx, Memory, "builder is NULL, which bsv_builder_new gives when it is out of memory")
            };
            if let Some(report) = builder.error {
                return Err(cx.repeat(report));
            }
            out.set(Box::into_raw(cx.boxed(bsv_filter(Filter::new(cx, &builder.tree, root)?))?));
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
    // SAFETY: by the contract; `items` checks the array, and each index is checked against `count`.
    unsafe {
        enter(error, |cx| {
            options::only(cx, flags, PREDICATE)?;
            let (filter, job) =
                (required(cx, "filter", filter)?, KernelArguments { flags, selection, out }.predicate(cx, rows)?);
            items(cx, ("columns", ""), columns.cast(), (0, count), size_of::<bsv_column>())?;
            let column = |index| {
                if index >= count {
                    fail!(cx, Argument, "count is {count}, so the batch has no such column");
                }
                descriptor::column(cx, "column", &*columns.add(index), rows)
            };
            filter.0.run(cx, &column, &job)
        })
    }
}

/// The same on an Arrow record batch or struct array, which stays the caller's.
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
    // SAFETY: by the contract. A column borrows the batch's buffers, not the descriptors.
    unsafe {
        enter(error, |cx| {
            options::only(cx, flags, PREDICATE)?;
            let (filter, batch) = (required(cx, "filter", filter)?, arrow::Batch::new(cx, schema, "batch", batch)?);
            let column = |index| descriptor::column(cx, "column", &batch.child(cx, index)?.descriptor(), batch.rows());
            filter.0.run(cx, &column, &KernelArguments { flags, selection, out }.predicate(cx, batch.rows())?)
        })
    }
}

/// Prints the plan, a step a line in the order of running, as `snprintf` would: it writes at most `capacity`
/// bytes, the last of them NUL, and returns the length of the whole. The text is for people and may change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_filter_explain(filter: *const bsv_filter, text: *mut c_char, capacity: usize) -> usize {
    let mut printer = Printer { text: text.cast(), capacity: if text.is_null() { 0 } else { capacity }, length: 0 };
    let _has_no_status = guard(&Call::new(Backend::portable()), |_| {
        // SAFETY: by the contract.
        Ok(unsafe { filter.as_ref() }.map(|filter| write!(printer, "{}", filter.0)))
    });
    if printer.capacity != 0 {
        // SAFETY: within `capacity`, which is writable by the contract.
        unsafe { printer.text.add(printer.length.min(printer.capacity - 1)).write(0) };
    }
    printer.length
}

/// Frees a filter, or does nothing with NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_filter_free(filter: *mut bsv_filter) {
    if !filter.is_null() {
        // SAFETY: by the contract it came from `bsv_filter_new` and is freed once.
        drop(unsafe { Box::from_raw(filter) });
    }
}

/// Counts all that is written, and keeps what fits the `capacity` writable bytes at `text`.
struct Printer {
    text: *mut u8,
    capacity: usize,
    length: usize,
}

impl Write for Printer {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        let fits = piece.len().min(self.capacity.saturating_sub(self.length));
        if fits != 0 {
            // SAFETY: `length + fits` is within `capacity`.
            unsafe { self.text.add(self.length).copy_from_nonoverlapping(piece.as_ptr(), fits) };
        }
        self.length += piece.len();
        Ok(())
    }
}
