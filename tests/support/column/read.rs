//! Decodes a descriptor that the library wrote.

use std::ffi::c_void;

use bitsieve::*;

use super::strings::INLINE;
use crate::support::value::{Type, Value, native_bits};

/// The rows of `column`.
///
/// # Safety
/// The buffers that `column` describes must be alive.
pub unsafe fn read(column: &bsv_column) -> Vec<Value> {
    // SAFETY: the caller's promise.
    (0..column.length).map(|row| unsafe { read_row(column, row) }).collect()
}

/// # Safety
/// As for [`read`].
unsafe fn read_row(column: &bsv_column, row: usize) -> Value {
    let bytes = |base: *const c_void, at: usize, size: usize| match size {
        0 => &[][..],
        // SAFETY: each use below stays within what the descriptor describes.
        _ => unsafe { std::slice::from_raw_parts(base.cast::<u8>().add(at), size) },
    };
    let item = |base, index: usize, size: usize| native_bits(bytes(base, index * size, size)) as usize;
    let bit = |base, index: usize| item(base, index / 8, 1) >> (index % 8) & 1;

    assert!(column.layout == BSV_LAYOUT_CONSTANT || row < column.length, "a code out of range");
    let row = if column.layout == BSV_LAYOUT_CONSTANT { 0 } else { row };
    let Some(ty) = Type::from_code(column.r#type) else {
        assert_eq!(column.r#type, BSV_TYPE_NULL);
        return Value::Null;
    };
    if !column.validity.words.is_null() && bit(column.validity.words, column.validity.offset + row) == 0 {
        return Value::Null;
    }
    let (values, index) = (column.values, column.offset + row);
    if !column.dictionary.is_null() {
        // SAFETY: a dictionary lives as long as its codes.
        return unsafe { read_row(&*column.dictionary, item(values, index, ty.size())) };
    }
    let data = |start: usize, size: usize| {
        assert!(start + size <= column.data_size, "row {row} passes data_size");
        bytes(column.data, start, size)
    };
    let offsets = |size| data(item(values, index, size), item(values, index + 1, size) - item(values, index, size));
    let view = |field: usize| item(values, index * 4 + field, 4);
    Value::text(match column.layout {
        _ if ty == Type::Bool => return Value::Bits(bit(values, index) as u128),
        _ if ty != Type::Bytes => return Value::Bits(native_bits(bytes(values, index * ty.size(), ty.size()))),
        BSV_LAYOUT_FLAT => bytes(values, index * column.width as usize, column.width as usize),
        BSV_LAYOUT_CONSTANT => data(0, column.data_size),
        BSV_LAYOUT_OFFSETS32 => offsets(4),
        BSV_LAYOUT_OFFSETS64 => offsets(8),
        BSV_LAYOUT_SPANS32 => data(item(values, index, 4), item(column.sizes, index, 4)),
        _ if view(0) <= INLINE => bytes(values, index * 16 + 4, view(0)),
        BSV_LAYOUT_POINTER_VIEW => bytes(item(values, index * 2 + 1, 8) as *const c_void, 0, view(0)),
        _ => {
            assert!(view(2) < column.data_size && view(3) + view(0) <= item(column.sizes, view(2), 8));
            bytes(item(column.data, view(2), 8) as *const c_void, view(3), view(0))
        }
    })
}
