//! A scan as an Arrow C stream. arrow-rs's own would give every error one code, and end in silence after it.

use crate::error::{ErrorKind, Result, catching};
use crate::scan::Scan;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_array::{Array, RecordBatchReader, StructArray};
use std::ffi::{CString, c_char, c_int};

// These have the same values on Linux, macOS and Windows.
const EIO: c_int = 5;
const ENOMEM: c_int = 12;
const EINVAL: c_int = 22;

#[repr(C)]
pub struct ArrowArrayStream {
    get_schema: unsafe extern "C" fn(*mut Self, *mut FFI_ArrowSchema) -> c_int,
    get_next: unsafe extern "C" fn(*mut Self, *mut FFI_ArrowArray) -> c_int,
    get_last_error: unsafe extern "C" fn(*mut Self) -> *const c_char,
    release: Option<unsafe extern "C" fn(*mut Self)>,
    private_data: *mut State,
}

struct State {
    scan: Scan,
    last_error: Option<CString>,
}

impl ArrowArrayStream {
    pub fn new(scan: Scan) -> Self {
        let private_data = Box::into_raw(Box::new(State { scan, last_error: None }));
        Self { get_schema, get_next, get_last_error, release: Some(release), private_data }
    }
}

/// Writes what `make` gives to `out`, which is writable. `stream` is one of ours that has not been released.
unsafe fn deliver<T>(stream: *mut ArrowArrayStream, out: *mut T, make: impl FnOnce(&mut Scan) -> Result<T>) -> c_int {
    // SAFETY: the stream owns its state, and one thread uses it at a time.
    let state = unsafe { &mut *(*stream).private_data };
    match catching(|| make(&mut state.scan)) {
        Ok(made) => {
            // SAFETY: the caller vouches that it is writable.
            unsafe { out.write(made) };
            0
        }
        Err(error) => {
            state.last_error = CString::new(error.to_string().replace('\0', " ")).ok();
            match error.kind() {
                ErrorKind::Io => EIO,
                ErrorKind::Memory => ENOMEM,
                _ => EINVAL,
            }
        }
    }
}

unsafe extern "C" fn get_schema(stream: *mut ArrowArrayStream, out: *mut FFI_ArrowSchema) -> c_int {
    // SAFETY: the C stream interface promises a live stream, and room for the schema.
    unsafe { deliver(stream, out, |scan| Ok(FFI_ArrowSchema::try_from(&*scan.schema())?)) }
}

unsafe extern "C" fn get_next(stream: *mut ArrowArrayStream, out: *mut FFI_ArrowArray) -> c_int {
    let export = |batch| FFI_ArrowArray::new(&StructArray::from(batch).into_data());
    // SAFETY: the C stream interface promises a live stream, and room for the array.
    unsafe { deliver(stream, out, |scan| Ok(scan.next_batch()?.map_or_else(FFI_ArrowArray::empty, export))) }
}

unsafe extern "C" fn get_last_error(stream: *mut ArrowArrayStream) -> *const c_char {
    // SAFETY: the C stream interface promises a live stream, which owns its state.
    let state = unsafe { &*(*stream).private_data };
    state.last_error.as_ref().map_or(std::ptr::null(), |message| message.as_ptr())
}

unsafe extern "C" fn release(stream: *mut ArrowArrayStream) {
    // SAFETY: the C stream interface promises a live stream that is not used again, and its state came from a box.
    unsafe {
        drop(Box::from_raw((*stream).private_data));
        (*stream).release = None;
    }
}
