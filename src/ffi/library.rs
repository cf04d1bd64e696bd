//! The library as a whole: its version and its back ends.

use super::arguments::required;
use super::boundary::{enter_on, refuse_backend};
use super::{constants::*, types::*};
use crate::simd::{self, Backend};
use std::ffi::{CStr, c_char};

/// The library's `BSV_VERSION_NUMBER`. A program runs on the version that it was built for and every later one.
#[unsafe(no_mangle)]
pub extern "C" fn bsv_version() -> u32 {
    BSV_VERSION_NUMBER
}

/// The back end in use: "portable", "avx2", "avx512" or "neon". The best for the CPU is chosen at first use,
/// unless `BSV_BACKEND` in the environment names one. After a bad name there, this is "invalid" and calls fail.
/// Where 512-bit instructions lower the clock, "avx512" leaves short or memory-bound work to "avx2", unless named.
#[unsafe(no_mangle)]
pub extern "C" fn bsv_backend() -> *const c_char {
    simd::chosen().or_else(simd::choose).map_or(c"invalid", Backend::name).as_ptr()
}

/// Lists the back ends that this CPU runs, best first: NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn bsv_backend_at(index: usize) -> *const c_char {
    Backend::available().nth(index).map_or(std::ptr::null(), |backend| backend.name().as_ptr())
}

/// Switches the whole process to a back end; calls under way are not disturbed. An unknown name is
/// `BSV_ERROR_ARGUMENT`, and one that this CPU can't run `BSV_ERROR_UNSUPPORTED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_use_backend(name: *const c_char, error: *mut bsv_error) -> bsv_status {
    // SAFETY: the caller vouches that `name` is NULL or ends in NUL, and that `error` is NULL or writable.
    unsafe {
        enter_on(Backend::portable(), error, |cx| {
            required(cx, "name", name)?;
            let name = CStr::from_ptr(name);
            simd::switch_to(Backend::named(name).ok_or_else(|| refuse_backend(cx, "name", name))?);
            Ok(())
        })
    }
}
