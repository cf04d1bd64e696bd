//! Columns from the Arrow C Data Interface.

mod format;
mod import;

use super::arguments::Slot;
use super::boundary::enter;
use super::types::*;
use crate::call::{Call, Result};
pub(super) use import::Batch;
use import::{Array, Imported};

/// Describes an Arrow array in `*out` without copying. The array stays the caller's and must outlive the
/// descriptor. `dictionary` is storage for the descriptor of its dictionary, and may be NULL if it has none.
/// Dates, times and decimals become integers with a unit. Nested types, run ends, decimal256, float16 and
/// intervals are `BSV_ERROR_UNSUPPORTED`. Arrow gives no size for string bytes, so the last offset is trusted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_column_from_arrow(
    schema: *const ArrowSchema,
    array: *const ArrowArray,
    out: *mut bsv_column,
    dictionary: *mut bsv_column,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: by the contract.
    unsafe { enter(error, |cx| store(cx, Array::new(cx, schema, "array", array)?.import(cx)?, out, dictionary)) }
}

/// The same for column `index` of a record batch, or of a struct array with no null rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_column_from_arrow_child(
    schema: *const ArrowSchema,
    array: *const ArrowArray,
    index: usize,
    out: *mut bsv_column,
    dictionary: *mut bsv_column,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: by the contract.
    unsafe { enter(error, |cx| store(cx, Batch::new(cx, schema, "array", array)?.child(cx, index)?, out, dictionary)) }
}

/// `out` and `dictionary` are NULL or writable.
unsafe fn store(cx: &Call, imported: Imported, out: *mut bsv_column, dictionary: *mut bsv_column) -> Result {
    let (mut column, entries) = imported;
    // SAFETY: passed on from the caller.
    unsafe {
        let out = Slot::new(cx, "out", out)?;
        if let Some(entries) = entries {
            Slot::new(cx, "dictionary", dictionary)?.set(entries);
            column.dictionary = dictionary;
        }
        out.set(column);
    }
    Ok(())
}
