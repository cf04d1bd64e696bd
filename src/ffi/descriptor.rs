//! A `bsv_column`, checked and turned into an [`Operand`] or a [`Column`].
//!
//! Each unsafe function here has one precondition, that its descriptor is *sound*: for all of `'a`, each pointer is
//! NULL or leads to as much readable memory as the other fields describe, and so does its dictionary's.

use super::arguments::{bytes, items, mask, required};
use super::{constants::*, types::*};
use crate::call::{Call, Failed, Result, Status, fail};
use crate::column::{Bits, Buffers, Column, DataType, Flat, Operand, Strings, Type, Values, Views};
use crate::column::{Encoding, Page, ParquetDeltaLength, ParquetPlain, ParquetRle, RunEnds};

/// What reads a layout that has no random access.
#[inline(always)]
pub(super) fn encoding(layout: u32) -> Option<&'static dyn Encoding> {
    match layout {
        BSV_LAYOUT_PARQUET_RLE => Some(&ParquetRle),
        BSV_LAYOUT_PARQUET_PLAIN => Some(&ParquetPlain),
        BSV_LAYOUT_PARQUET_DELTA_LENGTH => Some(&ParquetDeltaLength),
        BSV_LAYOUT_RUN_ENDS => Some(&RunEnds),
        _ => None,
    }
}

/// The rows of a call: those of its first operand that isn't constant, or else of its first.
#[inline(always)]
pub(super) fn rows<const N: usize>(cx: &Call, operands: [(&'static str, &bsv_column); N]) -> Result<usize> {
    if let Some((_, raw)) = operands.iter().find(|(_, raw)| raw.layout != BSV_LAYOUT_CONSTANT) {
        return Ok(raw.length);
    }
    let rows = operands[0].1.length;
    for (name, raw) in operands {
        check_length(cx, name, raw, rows)?;
    }
    Ok(rows)
}

#[inline(always)]
fn check_length(cx: &Call, name: &'static str, raw: &bsv_column, rows: usize) -> Result {
    if raw.length != rows {
        fail!(cx, Argument, "{}.length is {}, but the call has {} rows", { name }, raw.length, { rows });
    }
    Ok(())
}

/// An operand, of any layout, of a call of `rows` rows.
#[inline(always)]
pub(super) unsafe fn operand<'a>(cx: &Call, name: &'static str, raw: &bsv_column, rows: usize) -> Result<Operand<'a>> {
    // SAFETY: the caller promises that `raw` is sound.
    unsafe {
        match encoding(raw.layout) {
            None => column(cx, name, raw, rows).map(Operand::Plain),
            Some(encoding) => encoded(cx, name, raw, encoding, rows),
        }
    }
}

#[inline(never)]
unsafe fn encoded<'a>(
    cx: &Call,
    name: &'static str,
    raw: &bsv_column,
    encoding: &'static dyn Encoding,
    rows: usize,
) -> Result<Operand<'a>> {
    let data_type = data_type(cx, name, raw)?;
    check_length(cx, name, raw, rows)?;
    // Run ends lie in `values` and are counted one by one. Every other encoding has bytes in `data`.
    let (field, data, item_size, stray) = match raw.layout {
        BSV_LAYOUT_RUN_ENDS => (".values", raw.values, data_type.ty.width(), ("data", raw.data)),
        _ => (".data", raw.data, 1, ("values", raw.values)),
    };
    if let Some((stray, _)) = [stray, ("sizes", raw.sizes)].into_iter().find(|(_, pointer)| !pointer.is_null()) {
        return Err(refuse_stray(cx, name, stray));
    }
    // SAFETY: `raw` is sound, so it has `data_size` items, a bit of validity a row, and a sound dictionary or none.
    let (data, validity, entries) = unsafe {
        (
            items(cx, (name, field), data, (0, if rows == 0 { 0 } else { raw.data_size }), item_size)?,
            mask(cx, (name, ".validity"), &raw.validity, rows)?,
            raw.dictionary.as_ref().map(|dictionary| entries(cx, name, dictionary)).transpose()?,
        )
    };
    let page = Page { name, data_type, rows, validity, data, width: raw.width, offset: raw.offset };
    Operand::encoded(cx, encoding, page, entries.as_ref())
}

/// The one operand of a call, of any layout.
#[inline(always)]
pub(super) unsafe fn single_operand<'a>(cx: &Call, name: &'static str, raw: *const bsv_column) -> Result<Operand<'a>> {
    // SAFETY: the caller promises that `raw` is NULL, or a descriptor as `operand` asks.
    unsafe {
        let raw = required(cx, name, raw)?;
        operand(cx, name, raw, raw.length)
    }
}

/// An operand with random access, of a call of `rows` rows.
#[inline(always)]
pub(super) unsafe fn column<'a>(cx: &Call, name: &'static str, raw: &bsv_column, rows: usize) -> Result<Column<'a>> {
    // SAFETY: the caller promises that `raw` is sound, which covers its dictionary.
    unsafe {
        if let Some(ty) = Type::of(raw.r#type) {
            if let Some(Flat { numbers, validity }) = flat(raw, ty.width(), rows) {
                return Ok(Column {
                    validity,
                    ..Column::new(name, DataType { ty, unit: raw.unit }, rows, Values::Numbers(numbers))
                });
            }
            if let (1.., Some(number)) = (rows, number(raw, ty.width())) {
                return Ok(Column::new(name, DataType { ty, unit: raw.unit }, rows, Values::Constant(number)));
            }
        }
        match raw.dictionary.as_ref() {
            None => without_dictionary(cx, name, raw, rows),
            Some(dictionary) => with_dictionary(cx, name, raw, dictionary, rows),
        }
    }
}

/// Flat numbers of `width` bytes, checked in line since short calls are mostly checks. `None` for everything else,
/// faults included, which the general way then names.
#[inline(always)]
pub(super) unsafe fn flat<'a>(raw: &bsv_column, width: usize, rows: usize) -> Option<Flat<'a>> {
    if raw.layout != BSV_LAYOUT_FLAT || raw.length != rows {
        return None;
    }
    // SAFETY: a sound flat column holds `rows` values and bits.
    unsafe { numbers(raw, width, rows) }
}

/// Likewise a constant number that isn't null.
#[inline(always)]
pub(super) unsafe fn number<'a>(raw: &bsv_column, width: usize) -> Option<&'a [u8]> {
    if raw.layout != BSV_LAYOUT_CONSTANT {
        return None;
    }
    // SAFETY: a sound constant holds one value and one bit.
    let Flat { numbers, validity } = unsafe { numbers(raw, width, 1) }?;
    validity.is_none_or(|bits| bits.get(0)).then_some(numbers)
}

#[inline(always)]
unsafe fn numbers<'a>(raw: &bsv_column, width: usize, count: usize) -> Option<Flat<'a>> {
    let strays = raw.width as usize | raw.data.addr() | raw.data_size | raw.sizes.addr() | raw.dictionary.addr();
    // Below this no sum of two, times 16, overflows.
    let huge = (count.wrapping_sub(1) | raw.offset | raw.validity.offset) >> (usize::BITS - 6);
    if strays | huge != 0 || width == 0 || raw.values.is_null() || !is_unit(raw.unit) {
        return None;
    }
    let words = std::ptr::NonNull::new(raw.validity.words.cast_mut());
    // SAFETY: the caller knows that it holds `count` values and bits.
    Some(unsafe {
        Flat {
            numbers: std::slice::from_raw_parts(raw.values.cast::<u8>().add(raw.offset * width), count * width),
            validity: words.map(|words| Bits::from_raw(words.cast(), raw.validity.offset, count)),
        }
    })
}

fn is_unit(unit: u32) -> bool {
    !(1..=0xffff).contains(&unit)
}

#[inline(never)]
unsafe fn with_dictionary<'a>(
    cx: &Call,
    name: &'static str,
    raw: &bsv_column,
    dictionary: &bsv_column,
    rows: usize,
) -> Result<Column<'a>> {
    // SAFETY: `raw` is sound, and therefore so is its `dictionary`.
    unsafe { without_dictionary(cx, name, raw, rows)?.with_dictionary(cx, &entries(cx, name, dictionary)?) }
}

/// The `dictionary` of the column `name`.
unsafe fn entries<'a>(cx: &Call, name: &str, dictionary: &bsv_column) -> Result<Column<'a>> {
    if !dictionary.dictionary.is_null() {
        fail!(cx, Argument, "{name}.dictionary has a dictionary itself, and dictionaries don't nest");
    }
    // SAFETY: the caller promises that `dictionary` is sound.
    unsafe { without_dictionary(cx, "dictionary", dictionary, dictionary.length) }
        .map_err(|failed| cx.within(failed, format_args!("{name}")))
}

fn data_type(cx: &Call, name: &str, raw: &bsv_column) -> Result<DataType> {
    let Some(ty) = Type::of(raw.r#type) else {
        fail!(cx, Argument, "{name}.type: {:#x} is not a BSV_TYPE_ constant", raw.r#type)
    };
    if !is_unit(raw.unit) {
        fail!(cx, Argument, "{name}.unit: {:#x} has a parameter but no kind", raw.unit);
    }
    Ok(DataType { ty, unit: raw.unit })
}

unsafe fn without_dictionary<'a>(cx: &Call, name: &'static str, raw: &bsv_column, rows: usize) -> Result<Column<'a>> {
    let ty = data_type(cx, name, raw)?.ty;
    check_fields(cx, name, raw, ty)?;
    let is_constant = raw.layout == BSV_LAYOUT_CONSTANT;
    if !is_constant {
        check_length(cx, name, raw, rows)?;
    }
    let null = Column { name, ty, unit: raw.unit, rows, validity: None, values: Values::Null, codes: None };
    if ty == Type::Null || (is_constant && rows == 0) {
        return Ok(null);
    }
    // SAFETY: `raw` is sound, so it has a bit of validity and a value for each row, or one of each if it is constant.
    unsafe {
        let validity = mask(cx, (name, ".validity"), &raw.validity, if is_constant { 1 } else { rows })?;
        Ok(match ty {
            _ if is_constant && validity.is_some_and(|bits| !bits.get(0)) => null,
            _ if is_constant => Column { values: Values::Constant(constant(cx, name, raw, ty)?), ..null },
            Type::Bool => Column { validity, values: Values::Bits(bools(cx, name, raw, rows)?), ..null },
            Type::Bytes => Column { validity, values: Values::Strings(strings(cx, name, raw)?), ..null },
            _ => {
                let numbers = items(cx, (name, ".values"), raw.values, (raw.offset, rows), ty.width())?;
                Column { validity, values: Values::Numbers(numbers), ..null }
            }
        })
    }
}

fn check_fields(cx: &Call, name: &str, raw: &bsv_column, ty: Type) -> Result {
    let is_bytes = ty == Type::Bytes;
    let (uses_data, uses_sizes) = match raw.layout {
        BSV_LAYOUT_FLAT | BSV_LAYOUT_POINTER_VIEW => (false, false),
        BSV_LAYOUT_CONSTANT | BSV_LAYOUT_OFFSETS32 | BSV_LAYOUT_OFFSETS64 => (is_bytes, false),
        BSV_LAYOUT_SPANS32 | BSV_LAYOUT_ARROW_VIEW => (true, true),
        layout if encoding(layout).is_some() => {
            fail!(cx, Argument, "{name}.layout is encoded, which this one may not be: decode it with bsv_compact")
        }
        layout => fail!(cx, Argument, "{name}.layout: {layout:#x} is not a BSV_LAYOUT_ constant"),
    };
    let is_constant = raw.layout == BSV_LAYOUT_CONSTANT;
    if !is_bytes && !is_constant && raw.layout != BSV_LAYOUT_FLAT {
        fail!(cx, Argument, "{name}.layout is for BYTES, but the type is {ty}");
    }
    let stray = match () {
        _ if raw.width != 0 && !(is_bytes && raw.layout == BSV_LAYOUT_FLAT) => "width",
        _ if !raw.values.is_null() && (ty == Type::Null || (is_bytes && is_constant)) => "values",
        _ if !raw.data.is_null() && !uses_data => "data",
        _ if raw.data_size != 0 && !uses_data => "data_size",
        _ if !raw.sizes.is_null() && !uses_sizes => "sizes",
        _ => return Ok(()),
    };
    Err(refuse_stray(cx, name, stray))
}

#[cold]
fn refuse_stray(cx: &Call, name: &str, field: &str) -> Failed {
    cx.fail(
        Status::Argument,
        None,
        format_args!("{name}.{field} is not used by this type and layout, and must be zero"),
    )
}

unsafe fn constant<'a>(cx: &Call, name: &'static str, raw: &bsv_column, ty: Type) -> Result<&'a [u8]> {
    // SAFETY: a sound constant has one value at `offset`, or `data_size` bytes.
    unsafe {
        match ty {
            Type::Bool => Ok(Values::truth(bools(cx, name, raw, 1)?.get(0))),
            Type::Bytes => bytes(cx, (name, ".data"), raw.data, raw.data_size),
            _ => items(cx, (name, ".values"), raw.values, (raw.offset, 1), ty.width()),
        }
    }
}

#[inline(always)]
unsafe fn bools<'a>(cx: &Call, name: &'static str, raw: &bsv_column, rows: usize) -> Result<Bits<'a>> {
    // SAFETY: a sound BOOL column has `rows` bits from `offset` on.
    match unsafe { mask(cx, (name, ".values"), &bsv_mask { words: raw.values, offset: raw.offset }, rows) }? {
        Some(bits) => Ok(bits),
        None if rows == 0 => Ok(Bits::new(&[], 0)),
        None => fail!(cx, Argument, "{name}.values is NULL"),
    }
}

unsafe fn strings<'a>(cx: &Call, name: &'static str, raw: &bsv_column) -> Result<Strings<'a>> {
    let rows = raw.length;
    let offsets = if rows == 0 { 0 } else { rows.saturating_add(1) };
    // SAFETY: `raw` is sound, so each buffer has the items that its layout describes. For views that covers the buffers
    // and pointers that live rows name.
    unsafe {
        let values = |count, width| items(cx, (name, ".values"), raw.values, (raw.offset, count), width);
        let data = |width| items(cx, (name, ".data"), raw.data, (0, if rows == 0 { 0 } else { raw.data_size }), width);
        let sizes = |range, width| items(cx, (name, ".sizes"), raw.sizes, range, width);
        Ok(match raw.layout {
            BSV_LAYOUT_FLAT => Strings::Fixed { bytes: values(rows, raw.width as usize)?, width: raw.width as usize },
            BSV_LAYOUT_OFFSETS32 => Strings::Offsets32 { offsets: values(offsets, 4)?, bytes: data(1)? },
            BSV_LAYOUT_OFFSETS64 => Strings::Offsets64 { offsets: values(offsets, 8)?, bytes: data(1)? },
            BSV_LAYOUT_SPANS32 => {
                Strings::Spans { starts: values(rows, 4)?, sizes: sizes((raw.offset, rows), 4)?, bytes: data(1)? }
            }
            BSV_LAYOUT_ARROW_VIEW => {
                let pointers = data(size_of::<usize>())?;
                let buffers = Buffers::from_raw(pointers, sizes((0, pointers.len() / size_of::<usize>()), 8)?);
                Strings::Views(Views::arrow(values(rows, 16)?, buffers))
            }
            _ => Strings::Views(Views::pointers(values(rows, 16)?)),
        })
    }
}
