//! The one place where a call starts, and where its failure or panic becomes a status.

use super::{constants::*, types::*};
use crate::call::{Call, Failed, Report, Result, Status};
use crate::simd::{self, Backend};
use std::any::Any;
use std::ffi::CStr;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};

/// Runs `body` on the back end in use. `error` is NULL or writable.
#[inline(always)]
pub(super) unsafe fn enter(error: *mut bsv_error, body: impl FnOnce(&Call) -> Result) -> bsv_status {
    // SAFETY: as with any C library, the caller doesn't change the environment during a call.
    match simd::chosen().or_else(|| unsafe { simd::choose_without_locking() }) {
        // SAFETY: the caller vouches that `error` is NULL or writable.
        Some(backend) => unsafe { enter_on(backend, error, body) },
        // SAFETY: the caller vouches that `error` is NULL or writable.
        None => unsafe { refuse_environment(error) },
    }
}

/// Runs `body` on `backend`. `error` is NULL or writable.
#[inline(always)]
pub(super) unsafe fn enter_on(
    backend: Backend,
    error: *mut bsv_error,
    body: impl FnOnce(&Call) -> Result,
) -> bsv_status {
    let cx = Call::new(backend);
    match guard(&cx, body) {
        Ok(()) => BSV_OK,
        // SAFETY: the caller vouches that `error` is NULL or writable.
        Err(failed) => unsafe { deliver(&cx, failed, error) },
    }
}

#[inline(always)]
pub(super) fn guard<T>(cx: &Call, body: impl FnOnce(&Call) -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(
        #[inline(always)]
        || body(cx),
    ))
    .unwrap_or_else(|payload| Err(panicked(cx, payload)))
}

/// Runs a short way, which can only succeed or decline. `error` is NULL or writable.
#[inline(always)]
pub(super) unsafe fn attempt(error: *mut bsv_error, short_way: impl FnOnce() -> Option<()>) -> Option<bsv_status> {
    match panic::catch_unwind(AssertUnwindSafe(short_way)) {
        Ok(done) => done.map(|()| BSV_OK),
        // SAFETY: the caller vouches that `error` is NULL or writable.
        Err(payload) => Some(unsafe { deliver_panic(payload, error) }),
    }
}

#[cold]
#[inline(never)]
unsafe fn deliver_panic(payload: Box<dyn Any + Send>, error: *mut bsv_error) -> bsv_status {
    let cx = Call::new(Backend::portable());
    // SAFETY: the caller vouches that `error` is NULL or writable.
    unsafe { deliver(&cx, panicked(&cx, payload), error) }
}

#[cold]
fn panicked(cx: &Call, payload: Box<dyn Any + Send>) -> Failed {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    let cause = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
    cx.fail(Status::Internal, None, format_args!("a bug in bitsieve: {cause}"))
}

pub(super) fn refuse_backend(cx: &Call, source: &str, name: &CStr) -> Failed {
    if simd::NAMES.contains(&name) {
        cx.fail(Status::Unsupported, None, format_args!("{source}: this CPU can't run the back end {name:?}"))
    } else {
        cx.fail(Status::Argument, None, format_args!("{source}: {name:?} is none of the back ends {:?}", simd::NAMES))
    }
}

#[cold]
unsafe fn refuse_environment(error: *mut bsv_error) -> bsv_status {
    let cx = Call::new(Backend::portable());
    // SAFETY: the caller doesn't change the environment during a call.
    let name = unsafe { simd::requested_without_locking() }.unwrap_or_default();
    let failed = refuse_backend(&cx, "BSV_BACKEND", name);
    // SAFETY: the caller vouches that `error` is NULL or writable.
    unsafe { deliver(&cx, failed, error) }
}

#[cold]
#[inline(never)]
unsafe fn deliver(cx: &Call, failed: Failed, error: *mut bsv_error) -> bsv_status {
    let report = cx.report(failed);
    let described = describe(&report);
    if !error.is_null() {
        // SAFETY: the caller vouches that a non-NULL `error` is writable.
        unsafe { error.write_unaligned(described) };
    }
    described.status
}

fn describe(report: &Report) -> bsv_error {
    let status = match report.status {
        Status::Argument => BSV_ERROR_ARGUMENT,
        Status::Type => BSV_ERROR_TYPE,
        Status::Data => BSV_ERROR_DATA,
        Status::Pattern => BSV_ERROR_PATTERN,
        Status::Overflow => BSV_ERROR_OVERFLOW,
        Status::DivideByZero => BSV_ERROR_DIVIDE_BY_ZERO,
        Status::Limit => BSV_ERROR_LIMIT,
        Status::Unsupported => BSV_ERROR_UNSUPPORTED,
        Status::Memory => BSV_ERROR_MEMORY,
        Status::Internal => BSV_ERROR_INTERNAL,
        Status::Callers(status) => status,
    };
    let mut message = [0; 256];
    let mut room = &mut message[..255];
    let _cut_short = room.write_all(report.message().as_bytes());
    if let (Some(row), true) = (report.row, room.len() > 32) {
        let _fits = write!(room, " (row {row})");
    }
    bsv_error { status, row: report.row.unwrap_or(usize::MAX), message: bytemuck::cast(message) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_internal_error_with_its_message() {
        let mut error = describe(&Call::new(Backend::portable()).report(Failed));
        // SAFETY: `error` is a live, writable struct.
        let status = unsafe { enter(&mut error, |_| panic!("row {} is lost", 7)) };
        assert_eq!(status, BSV_ERROR_INTERNAL);
        let message = CStr::from_bytes_until_nul(bytemuck::cast_slice(&error.message)).unwrap();
        assert_eq!(message, c"a bug in bitsieve: row 7 is lost");
    }
}
