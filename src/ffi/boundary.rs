//! The one place where a call starts, and where its failure or panic becomes a status.

use super::{constants::*, types::*};
use crate::call::{Call, Failed, Report, Result, Status};
use crate::simd::{self, Backend};
use std::any::Any;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Once, OnceLock};

/// Runs `body` on the back end in use. `error` is NULL or writable.
#[inline(always)]
pub(super) unsafe fn enter(error: *mut bsv_error, body: impl FnOnce(&Call) -> Result) -> bsv_status {
    match simd::chosen().or_else(first_use) {
        // SAFETY: passed on from the caller.
        Some(backend) => unsafe { enter_on(backend, error, body) },
        // SAFETY: likewise.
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
        // SAFETY: passed on from the caller.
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
        // SAFETY: passed on from the caller.
        Err(payload) => Some(unsafe { deliver_panic(payload, error) }),
    }
}

#[cold]
#[inline(never)]
unsafe fn deliver_panic(payload: Box<dyn Any + Send>, error: *mut bsv_error) -> bsv_status {
    let cx = Call::new(Backend::portable());
    // SAFETY: passed on from the caller.
    unsafe { deliver(&cx, panicked(&cx, payload), error) }
}

#[cold]
fn panicked(cx: &Call, payload: Box<dyn Any + Send>) -> Failed {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    let cause = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
    cx.fail(Status::Internal, None, format_args!("a bug in bitsieve: {cause}"))
}

#[cold]
pub(super) fn first_use() -> Option<Backend> {
    silence_own_panics();
    simd::choose()
}

/// A panic prints before it is caught. A Rust host may share the hook, so only ours are held back.
pub(super) fn silence_own_panics() {
    type Hook = Box<dyn Fn(&panic::PanicHookInfo) + Send + Sync>;
    static HOSTS: OnceLock<Hook> = OnceLock::new();
    static INSTALL: Once = Once::new();
    if std::thread::panicking() {
        return;
    }
    INSTALL.call_once(|| {
        HOSTS.get_or_init(panic::take_hook);
        panic::set_hook(Box::new(|info| {
            let source = &file!()[..file!().len() - "ffi/boundary.rs".len()];
            let file = info.location().and_then(|at| at.file().strip_prefix(source)).unwrap_or_default();
            let ours = ["ffi", "filter", "kernels", "column", "simd"].iter().any(|folder| file.starts_with(folder));
            if let (false, Some(hook)) = (ours, HOSTS.get()) {
                hook(info);
            }
        }));
    });
}

#[cold]
unsafe fn refuse_environment(error: *mut bsv_error) -> bsv_status {
    let cx = Call::new(Backend::portable());
    let name = simd::requested().unwrap_or_default();
    let failed = super::library::refuse_backend(&cx, "BSV_BACKEND", name);
    // SAFETY: passed on from the caller.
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
    };
    let mut message = [0; 256];
    let mut room = &mut message[..255];
    let _cut_short = room.write_all(report.message().as_bytes());
    if let (Some(row), true) = (report.row, room.len() > 32) {
        let _fits = write!(room, " (row {row})");
    }
    bsv_error { status, row: report.row.unwrap_or(usize::MAX), message: bytemuck::cast(message) }
}
