//! Walking Arrow's structs. Every pointer of theirs is followed here.

use crate::api::extension::{Extension, METADATA_KEY, NAME_KEY};
use crate::call::{Call, Result, fail};
use crate::column::read;
use crate::ffi::arguments::{items, mask, required};
use crate::ffi::types::*;
use crate::kernels::selection;
use std::ffi::{CStr, c_void};
use std::ops::RangeInclusive;

/// Some rows of a live array, with its schema. Holding one vouches that both keep the C Data Interface's rules.
#[derive(Clone, Copy)]
pub(super) struct Array<'a> {
    schema: &'a ArrowSchema,
    array: &'a ArrowArray,
    format: &'a CStr,
    offset: usize,
    length: usize,
}

impl<'a> Array<'a> {
    /// # Safety
    /// Each pointer is NULL, or points to a struct that keeps the C Data Interface's rules throughout `'a`.
    pub(super) unsafe fn new(
        cx: &Call,
        schema: *const ArrowSchema,
        name: &str,
        array: *const ArrowArray,
    ) -> Result<Self> {
        // SAFETY: the caller promises NULL or a struct.
        let schema = unsafe { required(cx, "schema", schema) }?;
        // SAFETY: the caller promises NULL or a struct.
        let array = unsafe { required(cx, name, array) }?;
        if schema.release.is_none() || array.release.is_none() {
            fail!(cx, Argument, "{} has been released", if array.release.is_none() { name } else { "schema" });
        }
        // SAFETY: the format of a schema that hasn't been released ends in NUL.
        let format = unsafe { required(cx, "schema.format", schema.format).map(|_| CStr::from_ptr(schema.format)) }?;
        let end = array.offset.checked_add(array.length).and_then(|end| isize::try_from(end).ok());
        let (Ok(offset), Ok(length), Some(_)) = (array.offset.try_into(), array.length.try_into(), end) else {
            fail!(cx, Argument, "{name}: length {} at offset {} is negative or overflows", array.length, array.offset)
        };
        Ok(Self { schema, array, format, offset, length })
    }

    pub(super) fn format(&self) -> &'a CStr {
        self.format
    }

    /// Whether the codes of its dictionary give the entries their order.
    pub(super) fn is_ordered(&self) -> bool {
        const ARROW_FLAG_DICTIONARY_ORDERED: i64 = 1;
        self.schema.flags & ARROW_FLAG_DICTIONARY_ORDERED != 0
    }

    pub(super) fn offset(&self) -> usize {
        self.offset
    }

    pub(super) fn length(&self) -> usize {
        self.length
    }

    /// The rows from `first`, if it has that many.
    pub(super) fn slice(&self, first: usize, length: usize) -> Option<Self> {
        (first.checked_add(length)? <= self.length).then(|| Self { offset: self.offset + first, length, ..*self })
    }

    pub(super) fn dictionary(&self, cx: &Call) -> Result<Option<Self>> {
        if self.schema.dictionary.is_null() {
            if !self.array.dictionary.is_null() {
                fail!(cx, Argument, "array.dictionary is set, but the schema has no dictionary");
            }
            return Ok(None);
        }
        // SAFETY: `self` vouches for the structs that its own point to.
        unsafe { Self::new(cx, self.schema.dictionary, "array.dictionary", self.array.dictionary) }.map(Some)
    }

    pub(super) fn child_count(&self, cx: &Call, name: &str) -> Result<usize> {
        let count = self.array.n_children;
        let expected = self.schema.n_children;
        let Some(count) = usize::try_from(count).ok().filter(|_| count == expected) else {
            fail!(cx, Argument, "{name}.n_children is {count}, but the schema's is {expected}")
        };
        Ok(count)
    }

    /// A child with all of its rows.
    pub(super) fn child(&self, cx: &Call, index: usize) -> Result<Self> {
        let count = self.child_count(cx, "array")?;
        if index >= count {
            fail!(cx, Argument, "index is {index}, but the batch has {count} columns");
        }
        // SAFETY: `self` vouches that each table, if it is there, has `count` pointers to structs.
        unsafe {
            required(cx, "schema.children", self.schema.children)?;
            required(cx, "array.children", self.array.children)?;
            Self::new(cx, *self.schema.children.add(index), "the child array", *self.array.children.add(index))
        }
    }

    pub(super) fn buffers(&self, cx: &Call, expected: RangeInclusive<usize>) -> Result<&'a [*const c_void]> {
        let given = self.array.n_buffers;
        let Some(count) = usize::try_from(given).ok().filter(|count| expected.contains(count)) else {
            fail!(cx, Argument, "array.n_buffers is {given}, which is wrong for the format {:?}", self.format)
        };
        // SAFETY: `self` vouches that the table, if it is there, has `n_buffers` entries.
        unsafe {
            required(cx, "array.buffers", self.array.buffers)?;
            Ok(std::slice::from_raw_parts(self.array.buffers, count))
        }
    }

    /// The first buffer as a mask, for a format that has a validity bitmap.
    pub(super) fn validity(&self, cx: &Call) -> Result<bsv_mask> {
        if self.array.null_count == 0 {
            return Ok(bsv_mask::default());
        }
        let words = self.buffers(cx, 1..=i32::MAX as usize)?[0];
        if self.array.null_count > 0 && words.is_null() {
            fail!(cx, Argument, "array.null_count is {}, but the validity buffer is NULL", self.array.null_count);
        }
        Ok(bsv_mask { words, offset: if words.is_null() { 0 } else { self.offset } })
    }

    /// # Safety
    /// The format has a validity bitmap.
    pub(super) unsafe fn has_nulls(&self, cx: &Call) -> Result<bool> {
        // SAFETY: the caller knows that the first buffer is a bitmap, and `self` vouches that it covers the rows.
        let validity = unsafe { mask(cx, ("array", ".buffers[0]"), &self.validity(cx)?, self.length) }?;
        Ok(selection::count(cx, validity, self.length) != self.length)
    }

    /// The end of the last string, of at least one.
    ///
    /// # Safety
    /// The format is that of strings with offsets of `width` bytes.
    pub(super) unsafe fn last_offset(&self, cx: &Call, width: usize) -> Result<usize> {
        let offsets = self.buffers(cx, 3..=3)?[1];
        // SAFETY: for the format that the caller promises, `self` vouches for `offset + length + 1` offsets.
        let last = unsafe { items(cx, ("array", ".buffers[1]"), offsets, (self.offset + self.length, 1), width) }?;
        let last = if width == 4 { read::<i32>(last, 0).into() } else { read::<i64>(last, 0) };
        let Ok(size) = last.try_into() else { fail!(cx, Data at self.length - 1, "array: the last offset is {last}") };
        Ok(size)
    }

    /// The extension type that the schema's metadata names. The metadata is a count of pairs, and then each key and
    /// value after its length, where every number is an int32.
    pub(super) fn extension(&self, cx: &Call) -> Result<Option<Extension<'a>>> {
        let mut next = self.schema.metadata.cast::<u8>();
        if next.is_null() {
            return Ok(None);
        }
        let mut name = None;
        let mut metadata: &[u8] = &[];
        // SAFETY: `self` vouches that the metadata has this form, and these reads follow it.
        unsafe {
            for _ in 0..take_count(cx, &mut next)? {
                let key = take_string(cx, &mut next)?;
                let value = take_string(cx, &mut next)?;
                if key == NAME_KEY.as_bytes() {
                    name = Some(value);
                } else if key == METADATA_KEY.as_bytes() {
                    metadata = value;
                }
            }
        }
        Ok(name.map(|name| Extension { name, metadata }))
    }
}

/// # Safety
/// `next` points to an int32, in any alignment.
unsafe fn take_count(cx: &Call, next: &mut *const u8) -> Result<usize> {
    // SAFETY: the caller promises these four bytes.
    let number = unsafe { next.cast::<i32>().read_unaligned() };
    *next = next.wrapping_add(size_of::<i32>());
    let Ok(count) = number.try_into() else { fail!(cx, Argument, "schema.metadata holds the length {number}") };
    Ok(count)
}

/// # Safety
/// `next` points to an int32, and then to that many bytes, which last throughout `'a`.
unsafe fn take_string<'a>(cx: &Call, next: &mut *const u8) -> Result<&'a [u8]> {
    // SAFETY: the caller promises the length.
    let size = unsafe { take_count(cx, next) }?;
    // SAFETY: the caller promises `size` bytes after it.
    let string = unsafe { std::slice::from_raw_parts(*next, size) };
    *next = next.wrapping_add(size);
    Ok(string)
}
