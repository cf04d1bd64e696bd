//! Keeping the selected rows of a column.

use super::arguments::{self, Slot, items_mut, required};
use super::boundary::enter;
use super::{constants::*, descriptor, types::*};
use crate::call::{Result, fail};
use crate::kernels::selection::{Compaction, Destination};
use std::ptr;

/// Copies the selected rows into `out`, in the same layout, and describes them in `*result`, which may be
/// `values` itself. Offset layouts copy their bytes. Spans, views and dictionary codes are copied without
/// being followed, and go on pointing at the source's bytes or dictionary. Constants and `BSV_TYPE_NULL` need
/// no buffers. An encoded column is decoded, and only in the selected rows: it gives flat values or codes of its own
/// `type`, with the same dictionary, or for BYTES `BSV_LAYOUT_SPANS32` into its `data`. Too little room is `BSV_ERROR_ARGUMENT`, and nothing is written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_compact(
    values: *const bsv_column,
    selection: *const bsv_mask,
    out: *const bsv_buffers,
    result: *mut bsv_column,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller promises that each pointer is NULL or valid, that the descriptor and the selection describe
    // readable memory, and that the buffers of `out` have their stated room and overlap nothing else.
    unsafe {
        enter(error, |cx| {
            let column = descriptor::single_operand(cx, "values", values)?;
            let result = Slot::new(cx, "result", result)?;
            let source = *values;
            let out = *required(cx, "out", out)?;
            let compaction = Compaction::new(cx, &column, arguments::selection(cx, selection, column.rows())?);
            let kept = bsv_column { length: compaction.kept, ..decoded(source) };
            if source.layout == BSV_LAYOUT_CONSTANT || source.r#type == BSV_TYPE_NULL {
                result.set(kept);
                return Ok(());
            }
            if out.capacity < kept.length {
                fail!(cx, Argument, "out.capacity is {}, but {} rows are selected", out.capacity, kept.length);
            }

            let needs = compaction.needs();
            let room = |field, pointer, size| -> Result<&mut [u8]> { items_mut(cx, ("out", field), pointer, size, 1) };
            // With no rows, the one offset is optional.
            let values_size = if kept.length == 0 && out.values.is_null() { 0 } else { needs.values };
            let data_size = compaction.run(Destination {
                values: room(".values", out.values, values_size)?,
                validity: room(".validity", out.validity, needs.validity)?,
                sizes: room(".sizes", out.sizes, needs.sizes)?,
                data: room(".data", out.data, if needs.data { out.data_capacity } else { 0 })?,
            })?;

            let words = if needs.validity == 0 { ptr::null() } else { out.validity.cast_const() };
            let mut kept =
                bsv_column { offset: 0, values: out.values, validity: bsv_mask { words, offset: 0 }, ..kept };
            if needs.data {
                kept.data = out.data;
                kept.data_size = data_size;
            }
            if kept.layout == BSV_LAYOUT_SPANS32 {
                kept.sizes = out.sizes;
            }
            result.set(kept);
            Ok(())
        })
    }
}

/// The same descriptor with the layout that its rows are kept in.
fn decoded(source: bsv_column) -> bsv_column {
    match (descriptor::encoding(source.layout), source.r#type) {
        (None, _) => source,
        (_, BSV_TYPE_BYTES) => bsv_column { layout: BSV_LAYOUT_SPANS32, width: 0, ..source },
        _ => bsv_column { layout: BSV_LAYOUT_FLAT, width: 0, data: ptr::null(), data_size: 0, ..source },
    }
}

/// The `capacity` and `data_capacity` that `bsv_compact` needs. The column's own `length` and, for the offset
/// layouts, `data_size` always suffice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_compact_size(
    values: *const bsv_column,
    selection: *const bsv_mask,
    rows: *mut usize,
    data_size: *mut usize,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller promises that each pointer is NULL or valid, and that the descriptor and the selection
    // describe readable memory.
    unsafe {
        enter(error, |cx| {
            let column = descriptor::single_operand(cx, "values", values)?;
            let rows = Slot::new(cx, "rows", rows)?;
            let data_size = Slot::new(cx, "data_size", data_size)?;
            let compaction = Compaction::new(cx, &column, arguments::selection(cx, selection, column.rows())?);
            data_size.set(compaction.data_size()?);
            rows.set(compaction.kept);
            Ok(())
        })
    }
}
