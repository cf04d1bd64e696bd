//! What one call carries from the boundary to the kernels: its back end, and room for its error.
//!
//! A failure is written here rather than returned, so that results stay in registers.

use super::report::{Failed, Report, Status};
use crate::simd::{self, Backend};
use std::cell::Cell;
use std::fmt;

pub struct Call {
    pub backend: Backend,
    report: Cell<Option<Report>>,
}

impl Call {
    #[inline(always)]
    pub fn new(backend: Backend) -> Self {
        Self { backend, report: Cell::new(None) }
    }

    /// See [`simd::without_downclocking`].
    #[inline(always)]
    pub fn without_downclocking(&self) -> Backend {
        simd::without_downclocking().unwrap_or(self.backend)
    }

    #[cold]
    #[inline(never)]
    pub fn fail(&self, status: Status, row: Option<usize>, message: fmt::Arguments) -> Failed {
        self.repeat(Report::new(status, row, message))
    }

    #[cold]
    pub fn repeat(&self, report: Report) -> Failed {
        self.report.set(Some(report));
        Failed
    }

    /// The last failure. Its message leaves the row out, since callers may renumber it.
    #[cold]
    pub fn report(&self, _: Failed) -> Report {
        self.report.get().unwrap_or_else(|| Report::new(Status::Internal, None, format_args!("a failure was lost")))
    }

    /// Puts `context` before the message of a failure.
    #[cold]
    pub fn within(&self, failed: Failed, context: fmt::Arguments) -> Failed {
        let report = self.report(failed);
        self.fail(report.status, report.row, format_args!("{context}: {}", report.message()))
    }

    /// Renumbers the row of a failure in a slice that starts at `first`.
    #[cold]
    pub fn shift(&self, failed: Failed, first: usize) -> Failed {
        let report = self.report(failed);
        self.repeat(report.at(report.row.map(|row| row + first)))
    }

    /// Gives a failure its row.
    #[cold]
    pub fn blame(&self, failed: Failed, row: usize) -> Failed {
        let report = self.report(failed);
        self.repeat(report.at((report.status != Status::Memory).then_some(row)))
    }
}

/// Returns a failure: `fail!(cx, Type, "…")`, or `fail!(cx, Data at row, "…")`.
macro_rules! fail {
    ($cx:expr, $status:ident at $row:expr, $($message:tt)+) => {
        return Err($cx.fail($crate::call::Status::$status, Some($row), format_args!($($message)+)))
    };
    ($cx:expr, $status:ident, $($message:tt)+) => {
        return Err($cx.fail($crate::call::Status::$status, None, format_args!($($message)+)))
    };
}
pub(crate) use fail;
