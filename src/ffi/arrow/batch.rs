//! The columns of a record batch.

use super::array::Array;
use super::import::{self, Imported};
use crate::call::{Call, Result, fail};
use crate::ffi::types::{ArrowArray, ArrowSchema};

/// A record batch, or a struct array with no null rows.
pub(in crate::ffi) struct Batch<'a>(Array<'a>);

impl<'a> Batch<'a> {
    /// # Safety
    /// Each pointer is NULL, or points to a struct that keeps the C Data Interface's rules throughout `'a`.
    pub(in crate::ffi) unsafe fn new(
        cx: &Call,
        schema: *const ArrowSchema,
        name: &'static str,
        array: *const ArrowArray,
    ) -> Result<Self> {
        // SAFETY: the caller promises what `Array::new` asks.
        let parent = unsafe { Array::new(cx, schema, name, array) }?;
        if parent.format() != c"+s" {
            fail!(cx, Type, "schema.format is {:?}, not that of a struct or record batch, \"+s\"", parent.format());
        }
        parent.child_count(cx, name)?;
        // SAFETY: a struct has a validity bitmap.
        if unsafe { parent.has_nulls(cx) }? {
            fail!(cx, Unsupported, "{name}: a struct (\"+s\") with null rows is not supported");
        }
        Ok(Self(parent))
    }

    pub(in crate::ffi) fn rows(&self) -> usize {
        self.0.length()
    }

    pub(in crate::ffi) fn child(&self, cx: &Call, index: usize) -> Result<Imported> {
        import::values(cx, &self.rows_of(cx, index)?)
    }

    /// A column of any type, nested ones too, as one that has the same nulls: for `BSV_TYPE_ANY`.
    pub(in crate::ffi) fn child_nulls(&self, cx: &Call, index: usize) -> Result<Imported> {
        import::nulls(cx, &self.rows_of(cx, index)?)
    }

    /// A sliced struct keeps its offset in the parent.
    fn rows_of(&self, cx: &Call, index: usize) -> Result<Array<'a>> {
        let child = self.0.child(cx, index)?;
        let Some(rows) = child.slice(self.0.offset(), self.0.length()) else {
            let needed = self.0.offset() + self.0.length();
            fail!(cx, Argument, "array: child {index} has length {}, but its parent needs {needed}", child.length())
        };
        Ok(rows)
    }
}
