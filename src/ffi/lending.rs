//! Calling a `bsv_test`, which is lent a column as a descriptor.

use super::{constants::*, types::*};
use crate::call::{Call, Result, Status, fail};
use crate::column::{Column, Scratch, Strings, Values};
use crate::driver::BLOCK_WORDS;
use crate::predicate::Callback;
use std::ffi::c_void;

pub(super) struct CallersTest {
    pub test: unsafe extern "C" fn(*mut c_void, *const bsv_column, *const bsv_mask, *const bsv_output) -> bsv_status,
    pub context: *mut c_void,
}

// SAFETY: the header says that a test is called from any thread that runs the filter.
unsafe impl Send for CallersTest {}
// SAFETY: it may also be called from several at once, and nothing here is written.
unsafe impl Sync for CallersTest {}

impl Callback for CallersTest {
    unsafe fn test(&self, cx: &Call, values: &Column, live: &[u64], hits: &mut [u64]) -> Result {
        // The caller's words are little-endian. On such a host this is no work.
        let swap = |words: &mut [u64]| words.iter_mut().for_each(|word| *word = word.to_le());
        let mut scratch = Scratch::<BLOCK_WORDS>::new();
        let selected = scratch.copy_of(live);
        swap(selected);
        let selection = bsv_mask { words: selected.as_ptr().cast(), offset: 0 };
        let out =
            bsv_output { values: hits.as_mut_ptr().cast(), validity: std::ptr::null_mut(), capacity: values.rows };
        let values = describe(cx, values)?;
        // SAFETY: the maker of the node vouched for the function and its context, and the three structs describe memory
        // that is borrowed for the call.
        let status = unsafe { (self.test)(self.context, &values, &selection, &out) };
        swap(hits);
        if status != BSV_OK {
            return Err(cx.fail(Status::Callers(status), None, format_args!("the test failed with status {status}")));
        }
        Ok(())
    }
}

/// `column` has values that lie one a row, and no nulls.
fn describe(cx: &Call, column: &Column) -> Result<bsv_column> {
    let unit = column.data_type().meaning().public_code();
    let head = bsv_column { r#type: column.ty.code(), unit, length: column.rows, ..Default::default() };
    let with = |layout, values: &[u8]| bsv_column { layout, values: values.as_ptr().cast(), ..head };
    let with_data = |layout, values, data: &[u8]| bsv_column {
        data: data.as_ptr().cast(),
        data_size: data.len(),
        ..with(layout, values)
    };
    Ok(match column.values {
        Values::Numbers(numbers) => with(BSV_LAYOUT_FLAT, numbers),
        Values::Bits(bits) => {
            let (bytes, offset) = bits.bytes();
            bsv_column { offset, ..with(BSV_LAYOUT_FLAT, bytes) }
        }
        Values::Strings(Strings::Fixed { bytes, width }) => {
            let Ok(width) = width.try_into() else { fail!(cx, Limit, "a test takes no constant of 4 GiB or more") };
            bsv_column { width, ..with(BSV_LAYOUT_FLAT, bytes) }
        }
        Values::Strings(Strings::Offsets32 { offsets, bytes }) => with_data(BSV_LAYOUT_OFFSETS32, offsets, bytes),
        Values::Strings(Strings::Offsets64 { offsets, bytes }) => with_data(BSV_LAYOUT_OFFSETS64, offsets, bytes),
        Values::Strings(Strings::Spans { starts, sizes, bytes }) => {
            bsv_column { sizes: sizes.as_ptr().cast(), ..with_data(BSV_LAYOUT_SPANS32, starts, bytes) }
        }
        Values::Strings(Strings::Views(views)) => match views.buffer_tables() {
            None => with(BSV_LAYOUT_POINTER_VIEW, views.bytes()),
            Some([pointers, sizes]) => bsv_column {
                data_size: sizes.len() / size_of::<i64>(),
                sizes: sizes.as_ptr().cast(),
                ..with_data(BSV_LAYOUT_ARROW_VIEW, views.bytes(), pointers)
            },
        },
        Values::Null | Values::Constant(_) => unreachable!("a callback is given no constant"),
    })
}
