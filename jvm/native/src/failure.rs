//! Why a native method fails.

use std::any::Any;
use std::ffi::CStr;

use bitsieve::{BSV_ERROR_INTERNAL, BSV_ERROR_MEMORY, BSV_OK, bsv_error, bsv_status};

pub enum Failure {
    /// The JVM has already thrown.
    Pending,
    Status {
        status: bsv_status,
        row: Option<usize>,
        message: String,
    },
}

impl Failure {
    /// A panic, which is a bug in the glue.
    pub fn panicked(payload: &(dyn Any + Send)) -> Self {
        let cause = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        let message = format!("a bug in bitsieve's JNI glue: {}", cause.unwrap_or("it panicked"));
        Failure::Status { status: BSV_ERROR_INTERNAL, row: None, message }
    }
}

pub type Result<T> = std::result::Result<T, Failure>;

/// Runs a C function that reports through a `bsv_error`.
pub fn checked(call: impl FnOnce(*mut bsv_error) -> bsv_status) -> Result<()> {
    let mut error = bsv_error { status: BSV_ERROR_INTERNAL, row: usize::MAX, message: [0; 256] };
    let status = call(&mut error);
    if status == BSV_OK {
        return Ok(());
    }
    // SAFETY: the library ends a message with NUL, and the array began as zeros.
    let message = unsafe { CStr::from_ptr(error.message.as_ptr()) }.to_string_lossy().into_owned();
    Err(Failure::Status { status, row: (error.row != usize::MAX).then_some(error.row), message })
}

/// Allocates a buffer whose size the input decides, so that a lack of memory is an exception and not an abort.
pub fn zeros<T: Clone + Default>(count: usize) -> Result<Vec<T>> {
    let mut buffer = Vec::new();
    if buffer.try_reserve_exact(count).is_err() {
        let message = format!("no native memory for {} bytes", count.saturating_mul(size_of::<T>()));
        return Err(Failure::Status { status: BSV_ERROR_MEMORY, row: None, message });
    }
    buffer.resize(count, T::default());
    Ok(buffer)
}
