//! Columns from the Arrow C Data Interface.

mod array;
mod batch;
mod format;
mod import;

use super::arguments::Slot;
use super::boundary::enter;
use super::types::*;
use crate::call::{Call, Result};
use array::Array;
pub(super) use batch::Batch;
use import::Imported;

/// Describes an Arrow array in `*out` without copying. The array stays the caller's and must outlive the
/// descriptor. `dictionary` is storage for the descriptor of its dictionary or of its runs' values, and may be NULL if
/// it has neither. Dates, times and decimals become integers with a unit, and Arrow's own integers have the unit of
/// whole numbers. The codes of an ordered dictionary have `BSV_UNIT_RANK`. `arrow.bool8` becomes codes of BOOL, and
/// DuckDB's HUGEINT I128. Nested types, decimal256, float16, intervals and extension types whose order isn't known are
/// `BSV_ERROR_UNSUPPORTED`. Arrow gives no size for string bytes, so the last offset is trusted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_column_from_arrow(
    schema: *const ArrowSchema,
    array: *const ArrowArray,
    out: *mut bsv_column,
    dictionary: *mut bsv_column,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the header asks for live Arrow structs, and for `out`, `dictionary` and `error` to be NULL or writable.
    unsafe {
        enter(error, |cx| store(cx, import::values(cx, &Array::new(cx, schema, "array", array)?)?, out, dictionary))
    }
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
    // SAFETY: the header asks for live Arrow structs, and for `out`, `dictionary` and `error` to be NULL or writable.
    unsafe { enter(error, |cx| store(cx, Batch::new(cx, schema, "array", array)?.child(cx, index)?, out, dictionary)) }
}

/// # Safety
/// `out` and `dictionary` are NULL or writable.
unsafe fn store(cx: &Call, imported: Imported, out: *mut bsv_column, dictionary: *mut bsv_column) -> Result {
    // SAFETY: the caller promises that `out` is NULL or writable.
    let out = unsafe { Slot::new(cx, "out", out) }?;
    let mut column = imported.column;
    if let Some(entries) = imported.dictionary {
        // SAFETY: the caller promises the same of `dictionary`.
        unsafe { Slot::new(cx, "dictionary", dictionary) }?.set(entries);
        column.dictionary = dictionary;
    }
    out.set(column);
    Ok(())
}
