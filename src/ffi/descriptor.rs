//! A `bsv_column`, checked and turned into a [`Column`].
//!
//! Each function here is unsafe for one reason: the descriptor must keep the module's contract for `'a`.

use super::arguments::{bytes, items, mask, required};
use super::{constants::*, options, types::*};
use crate::call::{Call, Result, fail};
use crate::column::{Bits, Buffers, Codes, Column, DataType, Flat, Operand, Strings, Type, Values, Views};
use crate::kernels::compare::units_clash;

/// The one operand of a call.
#[inline(always)]
pub(super) unsafe fn single<'a>(cx: &Call, name: &'static str, raw: *const bsv_column) -> Result<Column<'a>> {
    // SAFETY: by the contract.
    unsafe {
        let raw = required(cx, name, raw)?;
        column(cx, name, raw, raw.length)
    }
}

/// Lends the two operands of a call to `body`.
#[inline(always)]
pub(super) unsafe fn with_pair(
    cx: &Call,
    lhs: *const bsv_column,
    rhs: *const bsv_column,
    body: impl FnOnce(&Column, &Column) -> Result,
) -> Result {
    // SAFETY: by the contract.
    unsafe {
        let (lhs, rhs) = (required(cx, "lhs", lhs)?, required(cx, "rhs", rhs)?);
        let rows = rows(cx, [("lhs", lhs), ("rhs", rhs)])?;
        body(&column(cx, "lhs", lhs, rows)?, &column(cx, "rhs", rhs, rows)?)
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
    // SAFETY: the caller promises of `raw` what `column` asks.
    unsafe { column(cx, name, raw, rows).map(Operand::Plain) }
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
    // SAFETY: by the contract.
    unsafe {
        if let Some(ty) = options::value_type(raw.r#type) {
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
    // SAFETY: by the contract, a flat column holds `rows` values and bits.
    unsafe { numbers(raw, width, rows) }
}

/// Likewise a constant number that isn't null.
#[inline(always)]
pub(super) unsafe fn number<'a>(raw: &bsv_column, width: usize) -> Option<&'a [u8]> {
    if raw.layout != BSV_LAYOUT_CONSTANT {
        return None;
    }
    // SAFETY: by the contract, a constant holds one value and one bit.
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
    // SAFETY: by the contract.
    let own = unsafe { without_dictionary(cx, name, raw, rows) }?;
    if !own.ty.is_integer() {
        fail!(cx, Type, "{name}.type: the codes of a dictionary are integers, not {}", own.ty);
    }
    if !dictionary.dictionary.is_null() {
        fail!(cx, Argument, "{name}.dictionary has a dictionary itself, and dictionaries don't nest");
    }
    // SAFETY: by the contract.
    let entries = unsafe { without_dictionary(cx, "dictionary", dictionary, dictionary.length) }
        .map_err(|failed| cx.within(failed, format_args!("{name}")))?;
    if units_clash(own.unit, entries.unit) {
        fail!(cx, Type, "{name}.unit is {:#x}, but its dictionary's is {:#x}", own.unit, entries.unit);
    }
    let decoded = Column { ty: entries.ty, unit: own.unit | entries.unit, ..own };
    let (bytes, stride) = match own.values {
        Values::Numbers(bytes) => (bytes, own.ty.width()),
        Values::Constant(bytes) => (bytes, 0),
        _ => return Ok(decoded),
    };
    let codes = Codes { bytes, stride, ty: own.ty, entries: entries.rows, entry_validity: entries.validity };
    Ok(Column { values: entries.values, codes: Some(codes), ..decoded })
}

unsafe fn without_dictionary<'a>(cx: &Call, name: &'static str, raw: &bsv_column, rows: usize) -> Result<Column<'a>> {
    let Some(ty) = options::value_type(raw.r#type) else {
        fail!(cx, Argument, "{name}.type: {:#x} is not a BSV_TYPE_ constant", raw.r#type)
    };
    check_fields(cx, name, raw, ty)?;
    let is_constant = raw.layout == BSV_LAYOUT_CONSTANT;
    if !is_constant {
        check_length(cx, name, raw, rows)?;
    }
    let null = Column { name, ty, unit: raw.unit, rows, validity: None, values: Values::Null, codes: None };
    if ty == Type::Null || (is_constant && rows == 0) {
        return Ok(null);
    }
    // SAFETY: by the contract.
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
        layout => fail!(cx, Argument, "{name}.layout: {layout:#x} is not a BSV_LAYOUT_ constant"),
    };
    let is_constant = raw.layout == BSV_LAYOUT_CONSTANT;
    if !is_bytes && !is_constant && raw.layout != BSV_LAYOUT_FLAT {
        fail!(cx, Argument, "{name}.layout is for BYTES, but the type is {ty}");
    }
    if !is_unit(raw.unit) {
        fail!(cx, Argument, "{name}.unit: {:#x} has a parameter but no kind", raw.unit);
    }
    let stray = match () {
        _ if raw.width != 0 && !(is_bytes && raw.layout == BSV_LAYOUT_FLAT) => "width",
        _ if !raw.values.is_null() && (ty == Type::Null || (is_bytes && is_constant)) => "values",
        _ if !raw.data.is_null() && !uses_data => "data",
        _ if raw.data_size != 0 && !uses_data => "data_size",
        _ if !raw.sizes.is_null() && !uses_sizes => "sizes",
        _ => return Ok(()),
    };
    fail!(cx, Argument, "{name}.{stray} is not used by this type and layout, and must be zero")
}

unsafe fn constant<'a>(cx: &Call, name: &'static str, raw: &bsv_column, ty: Type) -> Result<&'a [u8]> {
    // SAFETY: by the contract.
    unsafe {
        match ty {
            Type::Bool => Ok(Values::truth(bools(cx, name, raw, 1)?.get(0))),
            Type::Bytes => bytes(cx, (name, ".data"), raw.data, raw.data_size),
            _ => items(cx, (name, ".values"), raw.values, (raw.offset, 1), ty.width()),
        }
    }
}

unsafe fn bools<'a>(cx: &Call, name: &'static str, raw: &bsv_column, rows: usize) -> Result<Bits<'a>> {
    // SAFETY: by the contract.
    match unsafe { mask(cx, (name, ".values"), &bsv_mask { words: raw.values, offset: raw.offset }, rows) }? {
        Some(bits) => Ok(bits),
        None if rows == 0 => Ok(Bits::new(&[], 0)),
        None => fail!(cx, Argument, "{name}.values is NULL"),
    }
}

unsafe fn strings<'a>(cx: &Call, name: &'static str, raw: &bsv_column) -> Result<Strings<'a>> {
    let rows = raw.length;
    let offsets = if rows == 0 { 0 } else { rows.saturating_add(1) };
    // SAFETY: by the contract, which for views covers the buffers and pointers that live rows name.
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
