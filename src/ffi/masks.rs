//! Masks, to and from the other forms that engines keep selections in.

use super::arguments::{self, Slot, items, items_mut, required};
use super::boundary::enter;
use super::{constants::*, options, types::*};
use crate::call::{Call, Result, fail};
use crate::column::Bits;
use crate::kernels::selection;
use std::ffi::c_void;

/// Counts the set bits among `rows`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_mask_count(
    mask: *const bsv_mask,
    rows: usize,
    count: *mut usize,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller promises that each pointer is NULL or valid, and that the mask has `rows` bits.
    unsafe {
        enter(error, |cx| {
            Slot::new(cx, "count", count)?.set(selection::count(cx, borrow(cx, mask, rows)?, rows));
            Ok(())
        })
    }
}

/// Writes ceil(rows / 64) words, with a bit set for each byte that isn't 0. `BSV_NEGATE` inverts, which turns
/// Spark's null bytes into validity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_mask_from_bytes(
    bytes: *const c_void,
    rows: usize,
    flags: u32,
    words: *mut c_void,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller promises `rows` readable bytes, and room apart from them for as many bits in whole words.
    unsafe {
        enter(error, |cx| {
            options::only(cx, flags, BSV_NEGATE)?;
            let bytes = arguments::bytes(cx, ("bytes", ""), bytes, rows)?;
            selection::from_bytes(cx, bytes, flags != 0, items_mut(cx, ("words", ""), words, rows.div_ceil(64), 8)?);
            Ok(())
        })
    }
}

/// Writes a byte a row: 1 for a set bit and 0 for a clear one. `BSV_NEGATE` inverts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_mask_to_bytes(
    mask: *const bsv_mask,
    rows: usize,
    flags: u32,
    bytes: *mut c_void,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller promises that the mask has `rows` bits, and room apart from it for as many bytes.
    unsafe {
        enter(error, |cx| {
            options::only(cx, flags, BSV_NEGATE)?;
            selection::to_bytes(cx, borrow(cx, mask, rows)?, flags != 0, items_mut(cx, ("bytes", ""), bytes, rows, 1)?);
            Ok(())
        })
    }
}

/// Writes ceil(rows / 64) words, with the bit of each index set. The indices ascend strictly and are below
/// `rows`; otherwise it is `BSV_ERROR_DATA`, with the position in `indices` as the row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_mask_from_indices(
    indices: *const u32,
    count: usize,
    rows: usize,
    words: *mut c_void,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller promises `count` readable indices, and room apart from them for `rows` bits in whole words.
    unsafe {
        enter(error, |cx| {
            let indices = items(cx, ("indices", ""), indices.cast(), (0, count), 4)?;
            selection::from_indices(cx, indices, rows, items_mut(cx, ("words", ""), words, rows.div_ceil(64), 8)?)
        })
    }
}

/// Writes the indices of the set bits, ascending, for at most 2^32 rows. `*count` gets their number even if
/// `capacity` is too small, which is `BSV_ERROR_ARGUMENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_mask_to_indices(
    mask: *const bsv_mask,
    rows: usize,
    indices: *mut u32,
    capacity: usize,
    count: *mut usize,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller promises that each pointer is NULL or valid, that the mask has `rows` bits, and room apart
    // from it for `capacity` indices.
    unsafe {
        enter(error, |cx| {
            let mask = borrow(cx, mask, rows)?;
            let count = Slot::new(cx, "count", count)?;
            if rows as u64 > 1 << 32 {
                fail!(cx, Limit, "rows is {rows}, but 32-bit indices reach only 2^32 rows");
            }
            let needed = selection::count(cx, mask, rows);
            if capacity < needed {
                count.set(needed);
                fail!(cx, Argument, "capacity is {capacity}, but {needed} bits are set");
            }
            selection::to_indices(cx, mask, rows, items_mut(cx, ("indices", ""), indices.cast(), needed, 4)?);
            count.set(needed);
            Ok(())
        })
    }
}

/// # Safety
/// `mask` is NULL, or points to a mask that has `rows` bits for all of `'a`.
unsafe fn borrow<'a>(cx: &Call, mask: *const bsv_mask, rows: usize) -> Result<Option<Bits<'a>>> {
    // SAFETY: the caller promises both that the pointer is NULL or valid and that the bits are there.
    unsafe { arguments::mask(cx, ("mask", ""), required(cx, "mask", mask)?, rows) }
}
