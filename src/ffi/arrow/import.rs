//! Walking Arrow's structs.

use super::format;
use crate::call::{Call, Result, fail};
use crate::column::read;
use crate::ffi::arguments::{items, mask, required};
use crate::ffi::{constants::*, types::*};
use crate::kernels::selection;
use std::ffi::{CStr, c_void};

/// A descriptor, and that of its dictionary.
pub(in crate::ffi) type Imported = (bsv_column, Option<bsv_column>);

/// A live array with its schema. Holding one vouches that their pointers keep the C Data Interface's rules.
pub(super) struct Array<'a> {
    schema: &'a ArrowSchema,
    array: &'a ArrowArray,
    format: &'a CStr,
    offset: usize,
    length: usize,
}

impl Array<'_> {
    /// The pointers keep the module's contract.
    pub(super) unsafe fn new(
        cx: &Call,
        schema: *const ArrowSchema,
        name: &str,
        array: *const ArrowArray,
    ) -> Result<Self> {
        // SAFETY: by the contract.
        let (schema, array) = unsafe { (required(cx, "schema", schema)?, required(cx, name, array)?) };
        if schema.release.is_none() || array.release.is_none() {
            fail!(cx, Argument, "{} has been released", if array.release.is_none() { name } else { "schema" });
        }
        // SAFETY: the format of a live schema ends in NUL.
        let format = unsafe { required(cx, "schema.format", schema.format).map(|_| CStr::from_ptr(schema.format)) }?;
        let end = array.offset.checked_add(array.length).and_then(|end| isize::try_from(end).ok());
        let (Ok(offset), Ok(length), Some(_)) = (array.offset.try_into(), array.length.try_into(), end) else {
            fail!(cx, Argument, "{name}: length {} at offset {} is negative or overflows", array.length, array.offset)
        };
        Ok(Self { schema, array, format, offset, length })
    }

    pub(super) fn import(&self, cx: &Call) -> Result<Imported> {
        let column = self.own_column(cx)?;
        if self.schema.dictionary.is_null() {
            return Ok((column, None));
        }
        if !matches!(self.format.to_bytes(), [letter] if b"csilCSIL".contains(letter)) {
            fail!(cx, Type, "schema.format: the codes of a dictionary are integers, not {:?}", self.format);
        }
        // SAFETY: `self` vouches for its pointers.
        let entries = unsafe { Array::new(cx, self.schema.dictionary, "array.dictionary", self.array.dictionary) }?;
        if !entries.schema.dictionary.is_null() {
            fail!(cx, Unsupported, "schema: a dictionary of dictionary codes {:?} is not supported", entries.format);
        }
        Ok((column, Some(entries.own_column(cx)?)))
    }

    fn own_column(&self, cx: &Call) -> Result<bsv_column> {
        let Some(kind) = format::parse(self.format.to_bytes()) else {
            fail!(cx, Unsupported, "schema.format: the Arrow format {:?} is not supported", self.format)
        };
        let mut column = bsv_column { length: self.length, ..kind };
        if kind.r#type == BSV_TYPE_NULL {
            return Ok(column);
        }
        let buffers = match kind.layout {
            BSV_LAYOUT_FLAT => self.buffers(cx, 2..=2)?,
            BSV_LAYOUT_ARROW_VIEW => self.buffers(cx, 3..=i32::MAX as usize)?,
            _ => self.buffers(cx, 3..=3)?,
        };
        (column.offset, column.values, column.validity) = (self.offset, buffers[1], self.validity(cx, buffers[0])?);
        if let (BSV_LAYOUT_ARROW_VIEW, [_, _, data @ .., sizes]) = (kind.layout, buffers) {
            (column.data, column.data_size, column.sizes) = (data.as_ptr().cast(), data.len(), *sizes);
        } else if kind.layout != BSV_LAYOUT_FLAT && self.length != 0 {
            (column.data, column.data_size) = (buffers[2], self.last_offset(cx, &column)?);
        }
        Ok(column)
    }

    fn buffers(&self, cx: &Call, expected: std::ops::RangeInclusive<usize>) -> Result<&[*const c_void]> {
        let Some(count) = usize::try_from(self.array.n_buffers).ok().filter(|count| expected.contains(count)) else {
            fail!(
                cx,
                Argument,
                "array.n_buffers is {}, which is wrong for the format {:?}",
                self.array.n_buffers,
                self.format
            )
        };
        // SAFETY: `self` vouches that the table, if there is one, has `n_buffers` entries.
        unsafe {
            required(cx, "array.buffers", self.array.buffers)?;
            Ok(std::slice::from_raw_parts(self.array.buffers, count))
        }
    }

    fn validity(&self, cx: &Call, words: *const c_void) -> Result<bsv_mask> {
        if self.array.null_count > 0 && words.is_null() {
            fail!(cx, Argument, "array.null_count is {}, but the validity buffer is NULL", self.array.null_count);
        }
        let has_nulls = self.array.null_count != 0 && !words.is_null();
        Ok(if has_nulls { bsv_mask { words, offset: self.offset } } else { bsv_mask::default() })
    }

    fn last_offset(&self, cx: &Call, column: &bsv_column) -> Result<usize> {
        let width = if column.layout == BSV_LAYOUT_OFFSETS32 { 4 } else { 8 };
        // SAFETY: `self` vouches for `offset + length + 1` offsets.
        let last =
            unsafe { items(cx, ("array", ".buffers[1]"), column.values, (self.offset + self.length, 1), width) }?;
        let last = if width == 4 { read::<i32>(last, 0).into() } else { read::<i64>(last, 0) };
        let Ok(size) = last.try_into() else { fail!(cx, Data at self.length - 1, "array: the last offset is {last}") };
        Ok(size)
    }
}

/// A record batch, or a struct array with no null rows.
pub(in crate::ffi) struct Batch<'a>(Array<'a>);

impl Batch<'_> {
    /// The pointers keep the module's contract.
    pub(in crate::ffi) unsafe fn new(
        cx: &Call,
        schema: *const ArrowSchema,
        name: &'static str,
        array: *const ArrowArray,
    ) -> Result<Self> {
        // SAFETY: by the contract.
        let parent = unsafe { Array::new(cx, schema, name, array) }?;
        if parent.format != c"+s" {
            fail!(cx, Type, "schema.format is {:?}, not that of a struct or record batch, \"+s\"", parent.format);
        }
        if parent.schema.n_children != parent.array.n_children {
            fail!(
                cx,
                Argument,
                "{name}.n_children is {}, but the schema's is {}",
                parent.array.n_children,
                parent.schema.n_children
            );
        }
        if parent.array.null_count != 0 {
            let validity = parent.validity(cx, parent.buffers(cx, 1..=1)?[0])?;
            // SAFETY: `parent` vouches for its bitmap.
            let validity = unsafe { mask(cx, (name, ".buffers[0]"), &validity, parent.length) }?;
            if selection::count(cx, validity, parent.length) != parent.length {
                fail!(cx, Unsupported, "{name}: a struct (\"+s\") with null rows is not supported");
            }
        }
        Ok(Self(parent))
    }

    pub(in crate::ffi) fn rows(&self) -> usize {
        self.0.length
    }

    pub(in crate::ffi) fn child(&self, cx: &Call, index: usize) -> Result<Imported> {
        let Array { schema, array, offset, length, .. } = self.0;
        if !i64::try_from(index).is_ok_and(|index| index < array.n_children) {
            fail!(cx, Argument, "index is {index}, but the batch has {} columns", array.n_children);
        }
        // SAFETY: `self` vouches that both tables, if they are there, have `n_children` entries.
        let child = unsafe {
            required(cx, "schema.children", schema.children)?;
            required(cx, "array.children", array.children)?;
            Array::new(cx, *schema.children.add(index), "the child array", *array.children.add(index))?
        };
        if child.length < offset + length {
            fail!(
                cx,
                Argument,
                "array: child {index} has length {}, but its parent needs {}",
                child.length,
                offset + length
            );
        }
        // A sliced struct keeps its offset in the parent.
        Array { offset: child.offset + offset, length, ..child }.import(cx)
    }
}
