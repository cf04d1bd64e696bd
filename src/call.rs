//! What one call carries from the boundary to the kernels: its back end, and room for its error.
//!
//! A failure is written here rather than returned, so results stay in registers and no error allocates.

use crate::simd::{self, Backend};
use std::cell::Cell;
use std::fmt::{self, Write};

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Argument,
    Type,
    Data,
    Pattern,
    Overflow,
    DivideByZero,
    Limit,
    Unsupported,
    Memory,
    Internal,
}

/// Says that the [`Call`] holds a report.
pub struct Failed;

pub type Result<T = ()> = std::result::Result<T, Failed>;

#[derive(Clone, Copy)]
pub struct Report {
    pub status: Status,
    pub row: Option<usize>,
    message: [u8; 255],
    length: usize,
}

impl Report {
    pub fn message(&self) -> &str {
        str::from_utf8(&self.message[..self.length]).unwrap_or_default()
    }
}

impl Write for Report {
    /// Cuts a long message at a whole character.
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            let end = self.length + character.len_utf8();
            character.encode_utf8(self.message.get_mut(self.length..end).ok_or(fmt::Error)?);
            self.length = end;
        }
        Ok(())
    }
}

pub struct Call {
    pub backend: Backend,
    report: Cell<Option<Report>>,
}

impl Call {
    #[inline(always)]
    pub fn new(backend: Backend) -> Self {
        Self { backend, report: Cell::new(None) }
    }

    /// See [`simd::sparing`].
    #[inline(always)]
    pub fn sparing(&self) -> Backend {
        simd::sparing().unwrap_or(self.backend)
    }

    #[cold]
    #[inline(never)]
    pub fn fail(&self, status: Status, row: Option<usize>, message: fmt::Arguments) -> Failed {
        let mut report = Report { status, row, message: [0; 255], length: 0 };
        let _cut_short = report.write_fmt(message);
        self.repeat(report)
    }

    #[cold]
    pub fn repeat(&self, report: Report) -> Failed {
        self.report.set(Some(report));
        Failed
    }

    /// The last failure. Its message leaves the row out, since callers may renumber it.
    #[cold]
    pub fn report(&self, _: Failed) -> Report {
        let lost = Report { status: Status::Internal, row: None, message: [0; 255], length: 0 };
        self.report.get().unwrap_or(lost)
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
        self.repeat(Report { row: report.row.map(|row| row + first), ..report })
    }

    /// Gives a failure its row.
    #[cold]
    pub fn blame(&self, failed: Failed, row: usize) -> Failed {
        let report = self.report(failed);
        self.repeat(Report { row: (report.status != Status::Memory).then_some(row), ..report })
    }

    #[cold]
    pub fn out_of_memory(&self) -> Failed {
        self.fail(Status::Memory, None, format_args!("out of memory"))
    }

    /// Everything that grows with the input is allocated through this and the methods below it.
    pub fn reserve<T>(&self, items: &mut Vec<T>, more: usize) -> Result {
        items.try_reserve(more).map_err(|_| self.out_of_memory())
    }

    pub fn push<T>(&self, items: &mut Vec<T>, item: T) -> Result {
        self.reserve(items, 1)?;
        items.push(item);
        Ok(())
    }

    pub fn extend<T: Clone>(&self, items: &mut Vec<T>, more: &[T]) -> Result {
        self.reserve(items, more.len())?;
        items.extend_from_slice(more);
        Ok(())
    }

    pub fn copied<T: Clone>(&self, items: &[T]) -> Result<Vec<T>> {
        let mut copy = Vec::new();
        self.extend(&mut copy, items)?;
        Ok(copy)
    }

    pub fn filled<T: Clone>(&self, item: T, count: usize) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.reserve(&mut items, count)?;
        items.resize(count, item);
        Ok(items)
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
