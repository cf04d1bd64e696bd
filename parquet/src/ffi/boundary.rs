//! Where a call starts, and where its failure or panic becomes a status.

use crate::error::{Error, ErrorKind, Result, catching, fail};
use bitsieve::*;
use std::ffi::{CStr, c_char};
use std::ptr::NonNull;

/// Runs `body`. `error` is NULL or writable.
pub unsafe fn enter(error: *mut bsv_error, body: impl FnOnce() -> Result) -> bsv_status {
    // The shared library has its own copy of Rust's runtime, whose hook would print a panic that is then caught.
    #[cfg(not(test))]
    {
        static SILENCE: std::sync::Once = std::sync::Once::new();
        SILENCE.call_once(|| std::panic::set_hook(Box::new(|_| {})));
    }
    let Err(failure) = catching(body) else { return BSV_OK };
    let report = report(&failure);
    if !error.is_null() {
        // SAFETY: the caller vouches that it is writable.
        unsafe { error.write(report) };
    }
    report.status
}

fn report(failure: &Error) -> bsv_error {
    let status = match failure.kind() {
        ErrorKind::Io => BSV_ERROR_IO,
        ErrorKind::Data => BSV_ERROR_DATA,
        ErrorKind::Argument => BSV_ERROR_ARGUMENT,
        ErrorKind::Type => BSV_ERROR_TYPE,
        ErrorKind::Pattern => BSV_ERROR_PATTERN,
        ErrorKind::Overflow => BSV_ERROR_OVERFLOW,
        ErrorKind::DivideByZero => BSV_ERROR_DIVIDE_BY_ZERO,
        ErrorKind::Limit => BSV_ERROR_LIMIT,
        ErrorKind::Unsupported => BSV_ERROR_UNSUPPORTED,
        ErrorKind::Memory => BSV_ERROR_MEMORY,
        ErrorKind::Internal => BSV_ERROR_INTERNAL,
    };
    let mut report = bsv_error { status, row: usize::MAX, message: [0; _] };
    let message = shortened(failure.to_string().replace('\0', " "), report.message.len() - 1);
    report.message.iter_mut().zip(message.bytes()).for_each(|(to, byte)| *to = byte as c_char);
    report
}

/// It cuts the middle, since a long path comes before the cause.
fn shortened(mut message: String, most_bytes: usize) -> String {
    const GAP: &str = "...";
    if message.len() > most_bytes {
        let head = message.floor_char_boundary(most_bytes / 4);
        let tail = message.ceil_char_boundary(message.len() - (most_bytes - head - GAP.len()));
        message.replace_range(head..tail, GAP);
    }
    message
}

pub fn required<T>(name: &str, pointer: *const T) -> Result<NonNull<T>> {
    NonNull::new(pointer.cast_mut()).map_or_else(|| fail!(Argument, "{name} is NULL"), Ok)
}

/// `pointer` is NULL, or a string that ends in NUL and lasts for `'a`.
pub unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str> {
    // SAFETY: the caller vouches for the string.
    let string = unsafe { CStr::from_ptr(required(name, pointer)?.as_ptr()) };
    string.to_str().or_else(|_| fail!(Argument, "{name} is not UTF-8"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_message_keeps_its_cause() {
        let message = super::shortened(format!("{}: the file is empty", "é/".repeat(200)), 255);
        assert!(message.len() <= 255 && message.starts_with("é/") && message.ends_with("/: the file is empty"));
    }
}
