//! An array as a descriptor: of its values, or of its nulls alone.

use super::array::Array;
use super::format::{self, NullSource};
use crate::api::extension::{BYTE_IS_TRUE, Reading, Stored};
use crate::call::{Call, Result, fail};
use crate::column::Type;
use crate::ffi::{constants::*, options, types::*};
use std::ptr::null;

/// A descriptor, and that of its dictionary if it needs storage.
pub(in crate::ffi) struct Imported {
    pub(super) column: bsv_column,
    pub(super) dictionary: Option<bsv_column>,
}

impl Imported {
    /// It may point into `self`.
    pub(in crate::ffi) fn descriptor(&self) -> bsv_column {
        self.dictionary.as_ref().map_or(self.column, |dictionary| bsv_column { dictionary, ..self.column })
    }
}

/// The dictionary of every `arrow.bool8` array. It is static because the caller, who sees no dictionary in such an
/// array, need give no storage for one.
const BOOL8_ENTRIES: &bsv_column = &bsv_column {
    r#type: BSV_TYPE_BOOL,
    layout: BSV_LAYOUT_FLAT,
    unit: 0,
    width: 0,
    length: 8 * BYTE_IS_TRUE.len(),
    offset: 0,
    values: BYTE_IS_TRUE.as_ptr().cast(),
    validity: bsv_mask { words: null(), offset: 0 },
    data: null(),
    data_size: 0,
    sizes: null(),
    dictionary: null(),
};

/// An array whose rows name the rows of another: dictionary codes, or run ends.
struct Indirect<'a> {
    positions: bsv_column,
    entries: Array<'a>,
}

pub(super) fn values(cx: &Call, array: &Array) -> Result<Imported> {
    let Some(Indirect { positions, entries }) = indirect(cx, array)? else {
        return Ok(Imported { column: by_meaning(cx, array, stored(cx, array)?, false)?, dictionary: None });
    };
    if indirect(cx, &entries)?.is_some() {
        fail!(cx, Unsupported, "schema: a dictionary or runs of codes or runs {:?} is not supported", entries.format());
    }
    // Producers put an extension type on either schema, and some on both.
    let storage = stored(cx, &entries)?;
    let outer = by_meaning(cx, array, storage, true)?;
    let dictionary = if entries.extension(cx)?.is_some() { by_meaning(cx, &entries, storage, true)? } else { outer };
    Ok(Imported { column: positions, dictionary: Some(dictionary) })
}

/// A column that is null where the array is, whatever its type. Its other rows are empty strings.
pub(super) fn nulls(cx: &Call, array: &Array) -> Result<Imported> {
    Ok(match indirect(cx, array)? {
        Some(Indirect { positions, entries }) => {
            Imported { column: positions, dictionary: Some(flat_nulls(cx, &entries)?) }
        }
        None => Imported { column: flat_nulls(cx, array)?, dictionary: None },
    })
}

fn indirect<'a>(cx: &Call, array: &Array<'a>) -> Result<Option<Indirect<'a>>> {
    let format = array.format();
    let Some(entries) = array.dictionary(cx)? else {
        return (format == c"+r").then(|| runs(cx, array)).transpose();
    };
    if !matches!(format.to_bytes(), [letter] if b"csilCSIL".contains(letter)) {
        fail!(cx, Type, "schema.format: the codes of a dictionary are integers, not {format:?}");
    }
    let unit = if array.is_ordered() { BSV_UNIT_RANK } else { 0 };
    Ok(Some(Indirect { positions: bsv_column { unit, ..stored(cx, array)? }, entries }))
}

fn runs<'a>(cx: &Call, array: &Array<'a>) -> Result<Indirect<'a>> {
    let children = array.child_count(cx, "array")?;
    if children != 2 {
        fail!(cx, Argument, "array.n_children is {children}, but the format \"+r\" has run ends and values");
    }
    let ends = array.child(cx, 0)?;
    let width = match ends.format().to_bytes() {
        b"s" => 2,
        b"i" => 4,
        b"l" => 8,
        _ => fail!(cx, Type, "schema: run ends are int16, int32 or int64, not {:?}", ends.format()),
    };
    // SAFETY: the format was just seen to be that of integers, which have a validity bitmap.
    if ends.dictionary(cx)?.is_some() || unsafe { ends.has_nulls(cx) }? {
        fail!(cx, Argument, "array: the run ends have nulls or a dictionary");
    }
    let values = array.child(cx, 1)?;
    let Some(entries) = values.slice(0, ends.length()) else {
        fail!(cx, Argument, "array: the values have length {}, but there are {} runs", values.length(), ends.length())
    };
    let flat = stored(cx, &ends)?;
    let Some(skipped) = ends.offset().checked_mul(width).filter(|&bytes| bytes <= isize::MAX as usize) else {
        fail!(cx, Argument, "array: the offset {} of the run ends overflows", ends.offset())
    };
    let positions = bsv_column {
        r#type: flat.r#type,
        layout: BSV_LAYOUT_RUN_ENDS,
        length: array.length(),
        offset: array.offset(),
        values: if flat.values.is_null() { null() } else { flat.values.wrapping_byte_add(skipped) },
        data_size: ends.length(),
        ..Default::default()
    };
    Ok(Indirect { positions, entries })
}

/// The array's own buffers, as its format describes them.
fn stored(cx: &Call, array: &Array) -> Result<bsv_column> {
    let Some(mut column) = format::parse(array.format().to_bytes()) else { return refuse_format(cx, array) };
    column.length = array.length();
    if column.r#type == BSV_TYPE_NULL {
        return Ok(column);
    }
    let buffers = match column.layout {
        BSV_LAYOUT_FLAT => array.buffers(cx, 2..=2)?,
        BSV_LAYOUT_ARROW_VIEW => array.buffers(cx, 3..=i32::MAX as usize)?,
        _ => array.buffers(cx, 3..=3)?,
    };
    column.offset = array.offset();
    column.values = buffers[1];
    column.validity = array.validity(cx)?;
    match (column.layout, buffers) {
        (BSV_LAYOUT_ARROW_VIEW, [_, _, data @ .., sizes]) => {
            column.data = data.as_ptr().cast();
            column.data_size = data.len();
            column.sizes = *sizes;
        }
        (BSV_LAYOUT_OFFSETS32 | BSV_LAYOUT_OFFSETS64, [_, _, data]) if array.length() != 0 => {
            let width = if column.layout == BSV_LAYOUT_OFFSETS32 { 4 } else { 8 };
            column.data = *data;
            // SAFETY: the layout, and with it the width, came from the array's format.
            column.data_size = unsafe { array.last_offset(cx, width) }?;
        }
        _ => {}
    }
    Ok(column)
}

/// `stored`, read as the extension type of `array` if it has one.
fn by_meaning(cx: &Call, array: &Array, stored: bsv_column, is_entries: bool) -> Result<bsv_column> {
    let Some(extension) = array.extension(cx)? else { return Ok(stored) };
    let ty = options::type_argument(cx, stored.r#type)?;
    let fixed_width = (ty == Type::Bytes && stored.layout == BSV_LAYOUT_FLAT).then_some(stored.width as usize);
    Ok(match extension.reading(cx, Stored { ty, fixed_width, is_entries })? {
        Reading::AsStored => stored,
        Reading::Bool8 => bsv_column { r#type: BSV_TYPE_U8, unit: 0, dictionary: BOOL8_ENTRIES, ..stored },
        Reading::Integer(ty) => bsv_column { r#type: ty.code(), unit: BSV_UNIT_DECIMAL, width: 0, ..stored },
    })
}

/// The nulls of an array, as a column with no dictionary.
fn flat_nulls(cx: &Call, array: &Array) -> Result<bsv_column> {
    let empty_strings = bsv_column { r#type: BSV_TYPE_BYTES, length: array.length(), ..Default::default() };
    if let Some(Indirect { entries, .. }) = indirect(cx, array)? {
        check_has_no_nulls(cx, array, &entries)?;
    }
    match format::null_source(array.format().to_bytes()) {
        Some(NullSource::Type) => Ok(bsv_column { r#type: BSV_TYPE_NULL, ..empty_strings }),
        Some(NullSource::Bitmap) => Ok(bsv_column { validity: array.validity(cx)?, ..empty_strings }),
        Some(NullSource::Children) => {
            for index in 0..array.child_count(cx, "array")? {
                check_has_no_nulls(cx, array, &array.child(cx, index)?)?;
            }
            Ok(empty_strings)
        }
        None => refuse_format(cx, array),
    }
}

/// No layout can describe in place the nulls that `outer` would take from `inner`.
fn check_has_no_nulls(cx: &Call, outer: &Array, inner: &Array) -> Result {
    let has_bitmap = format::null_source(inner.format().to_bytes()) == Some(NullSource::Bitmap);
    // SAFETY: `has_nulls` is reached only for a format that has a bitmap.
    if !has_bitmap || inner.dictionary(cx)?.is_some() || unsafe { inner.has_nulls(cx) }? {
        fail!(cx, Unsupported, "array: nulls within the values of the format {:?} are not supported", outer.format());
    }
    Ok(())
}

fn refuse_format(cx: &Call, array: &Array) -> Result<bsv_column> {
    fail!(cx, Unsupported, "schema.format: the Arrow format {:?} is not supported", array.format())
}
