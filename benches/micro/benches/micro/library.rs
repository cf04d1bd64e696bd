//! The plumbing of a call to bitsieve.

use std::ffi::CStr;
use std::ptr;

use bitsieve::*;

/// Calls `body` with each back end in use, and with its name.
pub fn each_backend(mut body: impl FnMut(&str)) {
    for name in (0..).map(|index| bsv_backend_at(index)).take_while(|name| !name.is_null()) {
        // SAFETY: a back end's name is a static C string.
        let (status, name) = unsafe { (bsv_use_backend(name, ptr::null_mut()), CStr::from_ptr(name)) };
        assert_eq!(status, BSV_OK);
        body(&format!("bitsieve {}", name.to_string_lossy()));
    }
}

pub fn numbers<T>(kind: u32, values: &[T]) -> bsv_column {
    // SAFETY: zero is the default of every field.
    let empty: bsv_column = unsafe { std::mem::zeroed() };
    bsv_column { r#type: kind, length: values.len(), values: values.as_ptr().cast(), ..empty }
}

pub fn strings(offsets: &[i32], bytes: &str) -> bsv_column {
    bsv_column {
        layout: BSV_LAYOUT_OFFSETS32,
        length: offsets.len() - 1,
        data: bytes.as_ptr().cast(),
        data_size: bytes.len(),
        ..numbers(BSV_TYPE_BYTES, offsets)
    }
}

/// Makes a call that writes to `words`.
pub fn output(words: &mut [u64], call: impl FnOnce(&bsv_output, *mut bsv_error) -> bsv_status) {
    let out = bsv_output { values: words.as_mut_ptr().cast(), validity: ptr::null_mut(), capacity: 64 * words.len() };
    assert_eq!(call(&out, ptr::null_mut()), BSV_OK);
}
