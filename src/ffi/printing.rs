//! Writing text to a caller's buffer, as `snprintf` does.

use super::boundary::guard;
use crate::call::Call;
use crate::simd::Backend;
use std::ffi::c_char;
use std::fmt::{self, Display, Write};

/// Writes what fits and a NUL, and gives the length of the whole.
///
/// # Safety
/// `text` is NULL, or writable for `capacity` bytes.
pub(super) unsafe fn print(value: Option<&dyn Display>, text: *mut c_char, capacity: usize) -> usize {
    let mut printer = Printer { text: text.cast(), capacity: if text.is_null() { 0 } else { capacity }, length: 0 };
    let _has_no_status = guard(&Call::new(Backend::portable()), |_| Ok(value.map(|value| write!(printer, "{value}"))));
    if printer.capacity != 0 {
        // SAFETY: this byte is within the `capacity` that the caller vouches for.
        unsafe { printer.text.add(printer.length.min(printer.capacity - 1)).write(0) };
    }
    printer.length
}

/// Counts all that is written, and keeps what fits the `capacity` writable bytes at `text`.
struct Printer {
    text: *mut u8,
    capacity: usize,
    length: usize,
}

impl Write for Printer {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        let fits = piece.len().min(self.capacity.saturating_sub(self.length));
        if fits != 0 {
            // SAFETY: `length + fits` is within `capacity`, which the caller of `print` vouched for.
            unsafe { self.text.add(self.length).copy_from_nonoverlapping(piece.as_ptr(), fits) };
        }
        self.length += piece.len();
        Ok(())
    }
}
