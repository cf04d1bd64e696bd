//! Where a call starts, and where its failure becomes an [`Error`].

use crate::call::{self, Call, Report, Status};
use crate::simd::{self, Backend};
use std::borrow::Cow;
use std::fmt;

/// Why a call failed. Its text names the argument and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    row: Option<usize>,
    message: Cow<'static, str>,
}

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Lengths that don't agree, a missing column, or options that don't go together.
    Argument,
    /// Types or units that the operation doesn't take.
    Type,
    /// An offset, view or code out of range, or a malformed page.
    Data,
    /// A malformed pattern.
    Pattern,
    /// Checked arithmetic overflowed.
    Overflow,
    /// A divisor was zero.
    DivideByZero,
    /// Past a stated limit.
    Limit,
    /// Something that bitsieve has no exact answer for, which the engine should evaluate itself.
    Unsupported,
    /// An allocation failed.
    Memory,
    /// A bug in bitsieve.
    Internal,
}

impl Error {
    /// What sort of failure it was.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The first row at fault, if the fault lies in a row.
    pub fn row(&self) -> Option<usize> {
        self.row
    }

    #[cold]
    fn new(report: &Report) -> Self {
        let kind = match report.status {
            Status::Argument => ErrorKind::Argument,
            Status::Type => ErrorKind::Type,
            Status::Data | Status::Callers(_) => ErrorKind::Data,
            Status::Pattern => ErrorKind::Pattern,
            Status::Overflow => ErrorKind::Overflow,
            Status::DivideByZero => ErrorKind::DivideByZero,
            Status::Limit => ErrorKind::Limit,
            Status::Unsupported => ErrorKind::Unsupported,
            Status::Memory => ErrorKind::Memory,
            Status::Internal => ErrorKind::Internal,
        };
        let mut text = String::new();
        let message = match text.try_reserve_exact(report.message().len()) {
            Ok(()) => Cow::Owned(text + report.message()),
            Err(_) => Cow::Borrowed("out of memory"),
        };
        Self { kind, row: report.row, message }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)?;
        self.row.map_or(Ok(()), |row| write!(f, " (row {row})"))
    }
}

impl std::error::Error for Error {}

/// Runs `body` on the back end in use.
#[inline(always)]
pub(super) fn enter<T>(body: impl FnOnce(&Call) -> call::Result<T>) -> Result<T, Error> {
    let Some(backend) = simd::chosen().or_else(simd::choose) else { return Err(refuse_environment()) };
    let cx = Call::new(backend);
    body(&cx).map_err(|failed| Error::new(&cx.report(failed)))
}

/// For work that cannot fail, which goes on after a bad `BSV_BACKEND`.
pub(super) fn infallible_call() -> Call {
    Call::new(simd::chosen().or_else(simd::choose).unwrap_or_else(Backend::portable))
}

#[cold]
fn refuse_environment() -> Error {
    let name = simd::requested().unwrap_or_default();
    let message = format!("BSV_BACKEND: {name:?} is not a back end that this CPU runs");
    Error { kind: ErrorKind::Argument, row: None, message: message.into() }
}
