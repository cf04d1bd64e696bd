//! Reading keys from the columns that the core lends a test.

use std::slice::from_raw_parts;

use bitsieve::*;
use twox_hash::XxHash64;

/// A string of up to this many bytes lies within its view, after its length.
const INLINE_BYTES: usize = 12;

/// Fills `keys` with the integers, or the strings' hashes, of `rows`, which count from `first`. `None` if the column
/// has another type, or a string lies outside its buffer.
///
/// # Safety
///
/// `column` is as the core gives it to a test, and the first `keys.len()` of `rows` are selected.
pub unsafe fn load(column: &bsv_column, first: usize, rows: &[u16], seed: u64, keys: &mut [u64]) -> Option<()> {
    let slots = keys.iter_mut().zip(rows.iter().map(|row| column.offset + first + usize::from(*row)));
    // SAFETY: the rows are within the column, whose type and layout say what its buffers hold.
    unsafe {
        match column.r#type {
            BSV_TYPE_I8 => slots.for_each(|(key, row)| *key = value::<i8>(column, row) as u64),
            BSV_TYPE_I16 => slots.for_each(|(key, row)| *key = value::<i16>(column, row) as u64),
            BSV_TYPE_I32 => slots.for_each(|(key, row)| *key = value::<i32>(column, row) as u64),
            BSV_TYPE_I64 => slots.for_each(|(key, row)| *key = value::<i64>(column, row) as u64),
            // A file may hold a decimal of up to 18 digits so.
            BSV_TYPE_I128 => slots.for_each(|(key, row)| *key = value::<i128>(column, row) as u64),
            BSV_TYPE_BYTES => {
                for (key, row) in slots {
                    *key = XxHash64::oneshot(seed, string(column, row)?);
                }
            }
            _ => return None,
        }
    }
    Some(())
}

/// # Safety
///
/// `column.values` holds over `index` values of this type.
unsafe fn value<T>(column: &bsv_column, index: usize) -> T {
    // SAFETY: the caller vouches for it.
    unsafe { column.values.cast::<T>().add(index).read_unaligned() }
}

/// # Safety
///
/// `row` is a selected row of a column of strings, its offset included.
unsafe fn string(column: &bsv_column, row: usize) -> Option<&[u8]> {
    // SAFETY: each layout's buffers are as the header describes them. What a row claims of them is checked, but for a
    // pointer, which the column's maker vouches for.
    unsafe {
        let bytes = |start: *const u8, size: usize| if size == 0 { &[] } else { from_raw_parts(start, size) };
        let data = |start: usize, end: usize| bytes(column.data.cast(), column.data_size).get(start..end);
        match column.layout {
            BSV_LAYOUT_FLAT => {
                let width = column.width as usize;
                Some(bytes(column.values.cast::<u8>().add(row * width), width))
            }
            BSV_LAYOUT_OFFSETS32 => data(value::<u32>(column, row) as usize, value::<u32>(column, row + 1) as usize),
            BSV_LAYOUT_OFFSETS64 => data(value::<u64>(column, row) as usize, value::<u64>(column, row + 1) as usize),
            BSV_LAYOUT_SPANS32 => {
                let start = value::<u32>(column, row) as usize;
                match column.sizes.cast::<u32>().add(row).read_unaligned() as usize {
                    0 => Some(&[]),
                    size => data(start, start + size),
                }
            }
            BSV_LAYOUT_ARROW_VIEW | BSV_LAYOUT_POINTER_VIEW => {
                let [size, _prefix, buffer, start] = value::<[u32; 4]>(column, row).map(|word| word as usize);
                if size <= INLINE_BYTES {
                    Some(bytes(column.values.cast::<[u32; 4]>().add(row).cast::<u32>().add(1).cast(), size))
                } else if column.layout == BSV_LAYOUT_POINTER_VIEW {
                    Some(bytes(value::<[*const u8; 2]>(column, row)[1], size))
                } else if buffer < column.data_size {
                    let buffer_size = column.sizes.cast::<i64>().add(buffer).read_unaligned() as usize;
                    bytes(column.data.cast::<*const u8>().add(buffer).read_unaligned(), buffer_size)
                        .get(start..start + size)
                } else {
                    None
                }
            }
            _ => None,
        }
    }
}
