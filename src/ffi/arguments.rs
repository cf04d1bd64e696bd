//! Pointers, masks and outputs, checked and turned into borrows.
//!
//! Each function here is unsafe for one reason: every pointer that it is given must be NULL, or point to as much as its
//! other arguments imply, for all of `'a`.

use super::{constants::*, types::*};
use crate::call::{Call, Result, fail};
use crate::column::{Bits, Output};
use crate::driver::Job;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::slice;

/// An argument and one of its fields, for messages: `("lhs", ".values")`.
pub(super) type Name = (&'static str, &'static str);

#[inline(always)]
pub(super) unsafe fn required<'a, T>(cx: &Call, name: &str, pointer: *const T) -> Result<&'a T> {
    // SAFETY: the caller vouches that a pointer which isn't NULL is to a live `T`.
    match unsafe { pointer.as_ref() } {
        Some(value) => Ok(value),
        None => fail!(cx, Argument, "{name} is NULL"),
    }
}

/// Where a function leaves one value. It may be uninitialised, so it is written through the pointer.
pub(super) struct Slot<T>(NonNull<T>);

impl<T> Slot<T> {
    pub(super) unsafe fn new(cx: &Call, name: &str, pointer: *mut T) -> Result<Self> {
        match NonNull::new(pointer) {
            Some(pointer) => Ok(Self(pointer)),
            None => fail!(cx, Argument, "{name} is NULL"),
        }
    }

    pub(super) fn set(&self, value: T) {
        // SAFETY: `new` refused NULL, and its caller vouched that any other pointer is writable.
        unsafe { self.0.write_unaligned(value) }
    }
}

/// Frees a handle, or does nothing with NULL. Any other pointer came from `Box::into_raw`, and is not used again.
pub(super) unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: the caller vouches that this is a box's pointer, and its last use.
        drop(unsafe { Box::from_raw(handle) });
    }
}

/// The structs, one for each column of a batch, as a look-up by index that refuses one past the last.
#[inline(always)]
pub(super) unsafe fn per_column<'a, T: 'a>(
    cx: &'a Call,
    name: &'static str,
    pointer: *const T,
    count: usize,
) -> Result<impl Fn(usize) -> Result<&'a T>> {
    locate(cx, (name, ""), pointer.cast(), (0, count), size_of::<T>())?;
    Ok(move |index| {
        if index >= count {
            fail!(cx, Argument, "count is {count}, so the batch has no such column");
        }
        // SAFETY: `locate` refused NULL, the caller vouches for `count` structs, and this is one of them.
        Ok(unsafe { &*pointer.add(index) })
    })
}

/// The first byte and the size of `count` items of `width` bytes, from index `offset`.
#[inline(always)]
fn locate(
    cx: &Call,
    (name, field): Name,
    pointer: *const c_void,
    (offset, count): (usize, usize),
    width: usize,
) -> Result<(*mut u8, usize)> {
    let end = offset.checked_add(count).and_then(|items| items.checked_mul(width));
    if end.is_none_or(|end| end > isize::MAX as usize) {
        fail!(cx, Argument, "{name}{field}: the size overflows with length {} at offset {}", { count }, { offset });
    }
    if count * width == 0 {
        return Ok((NonNull::dangling().as_ptr(), 0));
    }
    if pointer.is_null() {
        fail!(cx, Argument, "{name}{field} is NULL");
    }
    Ok((pointer.cast::<u8>().cast_mut().wrapping_add(offset * width), count * width))
}

/// The bytes of `range.1` items of `width` bytes, from index `range.0`.
#[inline(always)]
pub(super) unsafe fn items<'a>(
    cx: &Call,
    name: Name,
    pointer: *const c_void,
    range: (usize, usize),
    width: usize,
) -> Result<&'a [u8]> {
    let (start, size) = locate(cx, name, pointer, range, width)?;
    // SAFETY: `locate` refused NULL and sizes past isize::MAX, and the caller vouches that the items are readable.
    Ok(unsafe { slice::from_raw_parts(start, size) })
}

#[inline(always)]
pub(super) unsafe fn bytes<'a>(cx: &Call, name: Name, pointer: *const c_void, size: usize) -> Result<&'a [u8]> {
    // SAFETY: the caller vouches for `size` readable bytes.
    unsafe { items(cx, name, pointer, (0, size), 1) }
}

#[inline(always)]
pub(super) unsafe fn items_mut<'a>(
    cx: &Call,
    name: Name,
    pointer: *mut c_void,
    count: usize,
    width: usize,
) -> Result<&'a mut [u8]> {
    let (start, size) = locate(cx, name, pointer, (0, count), width)?;
    // SAFETY: `locate` refused NULL and sizes past isize::MAX. The caller vouches that the items are writable, and the
    // header forbids them to overlap an input.
    Ok(unsafe { slice::from_raw_parts_mut(start, size) })
}

/// `None` stands for a mask with every bit set.
#[inline(always)]
pub(super) unsafe fn mask<'a>(
    cx: &Call,
    (name, field): Name,
    mask: &bsv_mask,
    rows: usize,
) -> Result<Option<Bits<'a>>> {
    let Some(words) = NonNull::new(mask.words.cast_mut()) else { return Ok(None) };
    if mask.offset.checked_add(rows).is_none_or(|end| end > isize::MAX as usize) {
        fail!(cx, Argument, "{name}{field}: the size overflows with length {} at offset {}", { rows }, mask.offset);
    }
    // SAFETY: the caller vouches that the mask holds `offset + rows` bits, a sum that was checked above.
    Ok(Some(unsafe { Bits::from_raw(words.cast(), mask.offset, rows) }))
}

#[inline(always)]
pub(super) unsafe fn selection<'a>(cx: &Call, selection: *const bsv_mask, rows: usize) -> Result<Option<Bits<'a>>> {
    // SAFETY: the caller vouches that a selection which isn't NULL is a live mask of `rows` bits.
    unsafe { selection.as_ref().map_or(Ok(None), |selection| mask(cx, ("selection", ""), selection, rows)) }
}

/// The parameters that end every column kernel, but for the error.
#[derive(Clone, Copy)]
pub(super) struct KernelArguments {
    pub flags: u32,
    pub selection: *const bsv_mask,
    pub out: *const bsv_output,
}

impl KernelArguments {
    #[inline(always)]
    pub(super) unsafe fn predicate<'a>(self, cx: &Call, rows: usize) -> Result<Job<'a>> {
        // SAFETY: the caller vouches that `out` has room for its capacity, which `output` checks against `rows`.
        unsafe {
            let out = self.output(cx, rows)?;
            if out.values.is_null() && rows != 0 {
                fail!(cx, Argument, "out.values is NULL");
            }
            self.job(cx, rows, Output::from_raw(out.values.cast(), out.validity.cast(), rows))
        }
    }

    /// A job that writes validity alone, and the room for numbers of `width` bytes.
    #[inline(always)]
    pub(super) unsafe fn arithmetic<'a>(self, cx: &Call, rows: usize, width: usize) -> Result<(Job<'a>, &'a mut [u8])> {
        // SAFETY: the caller vouches that both buffers have room for the capacity, which `output` checks against `rows`.
        unsafe {
            let out = self.output(cx, rows)?;
            let numbers = items_mut(cx, ("out", ".values"), out.values, rows, width)?;
            Ok((self.job(cx, rows, Output::from_raw(std::ptr::null_mut(), out.validity.cast(), rows))?, numbers))
        }
    }

    #[inline(always)]
    unsafe fn output<'a>(self, cx: &Call, rows: usize) -> Result<&'a bsv_output> {
        // SAFETY: the caller vouches that `out` is NULL or a live struct.
        let out = unsafe { required(cx, "out", self.out) }?;
        if out.capacity < rows {
            fail!(cx, Argument, "out.capacity is {}, but there are {} rows", out.capacity, { rows });
        }
        if rows > isize::MAX as usize {
            fail!(cx, Argument, "out: the size overflows with length {}", { rows });
        }
        Ok(out)
    }

    #[inline(always)]
    unsafe fn job<'a>(self, cx: &Call, rows: usize, out: Output<'a>) -> Result<Job<'a>> {
        Ok(Job {
            rows,
            negate: self.flags & BSV_NEGATE != 0,
            keep_unselected: self.flags & BSV_KEEP_UNSELECTED != 0,
            // SAFETY: the caller vouches that the selection is NULL or has a bit for each row.
            selection: unsafe { selection(cx, self.selection, rows) }?,
            out,
        })
    }
}
