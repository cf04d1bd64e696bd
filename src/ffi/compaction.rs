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
/// no buffers. Too little room is `BSV_ERROR_ARGUMENT`, and nothing is written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_compact(
    values: *const bsv_column,
    selection: *const bsv_mask,
    out: *const bsv_buffers,
    result: *mut bsv_column,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: by the contract.
    unsafe {
        enter(error, |cx| {
            let (column, result) = (descriptor::single(cx, "values", values)?, Slot::new(cx, "result", result)?);
            let (source, out) = (*values, *required(cx, "out", out)?);
            let compaction = Compaction::new(cx, &column, arguments::selection(cx, selection, column.rows)?);
            let kept = bsv_column { length: compaction.kept, ..source };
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
                (kept.data, kept.data_size) = (out.data, data_size);
            }
            if source.layout == BSV_LAYOUT_SPANS32 {
                kept.sizes = out.sizes;
            }
            result.set(kept);
            Ok(())
        })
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
    // SAFETY: by the contract.
    unsafe {
        enter(error, |cx| {
            let column = descriptor::single(cx, "values", values)?;
            let (rows, data_size) = (Slot::new(cx, "rows", rows)?, Slot::new(cx, "data_size", data_size)?);
            let compaction = Compaction::new(cx, &column, arguments::selection(cx, selection, column.rows)?);
            data_size.set(compaction.data_size()?);
            rows.set(compaction.kept);
            Ok(())
        })
    }
}
