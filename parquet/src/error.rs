//! Why a file could not be opened or scanned.

use bitsieve::api;
use parquet::errors::ParquetError;
use std::fmt::{self, Display};
use std::panic::{self, AssertUnwindSafe};

/// The result of a call of this crate.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why a call failed. Its text names the file or the place in the clause, and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    position: Option<usize>,
    message: String,
}

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The source could not be read.
    Io,
    /// The file is damaged, or is not Parquet.
    Data,
    /// A malformed clause, an unknown column, or settings that don't go together.
    Argument,
    /// Types that the operation doesn't take.
    Type,
    /// A malformed pattern.
    Pattern,
    /// Arithmetic overflowed, or a value doesn't fit its type.
    Overflow,
    /// A divisor was zero.
    DivideByZero,
    /// Past a stated limit.
    Limit,
    /// Something valid that the scan has no exact answer for.
    Unsupported,
    /// An allocation failed.
    Memory,
    /// A bug in bitsieve.
    Internal,
}

/// Returns an error of a kind, with a formatted message.
macro_rules! fail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+)))
    };
}
pub(crate) use fail;

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, position: None, message: message.to_string() }
    }

    pub(crate) fn data(message: impl Display) -> Self {
        Self::new(ErrorKind::Data, message)
    }

    /// What sort of failure it was.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// For a clause that was refused, the character at fault, counted from 1.
    pub fn position(&self) -> Option<usize> {
        self.position
    }

    /// The same error, with `place` before its message.
    pub(crate) fn within(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    /// The same error at a character of the clause, unless it has a position already.
    #[cfg(feature = "sql")]
    pub(crate) fn at(self, position: usize) -> Self {
        match self.position {
            Some(_) => self,
            None => Self { position: Some(position), ..self.within(format_args!("at position {position}")) },
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<api::Error> for Error {
    fn from(error: api::Error) -> Self {
        let kind = match error.kind() {
            api::ErrorKind::Argument => ErrorKind::Argument,
            api::ErrorKind::Type => ErrorKind::Type,
            api::ErrorKind::Data => ErrorKind::Data,
            api::ErrorKind::Pattern => ErrorKind::Pattern,
            api::ErrorKind::Overflow => ErrorKind::Overflow,
            api::ErrorKind::DivideByZero => ErrorKind::DivideByZero,
            api::ErrorKind::Limit => ErrorKind::Limit,
            api::ErrorKind::Unsupported => ErrorKind::Unsupported,
            api::ErrorKind::Memory => ErrorKind::Memory,
            _ => ErrorKind::Internal,
        };
        // The core counts rows from the start of a call, which would mislead as a row of the file.
        let text = error.to_string();
        let row = error.row().map(|row| format!(" (row {row})")).unwrap_or_default();
        Self::new(kind, text.strip_suffix(&row).unwrap_or(&text))
    }
}

impl From<ParquetError> for Error {
    fn from(error: ParquetError) -> Self {
        match error {
            ParquetError::NYI(message) => Self::new(ErrorKind::Unsupported, message),
            ParquetError::General(message) | ParquetError::EOF(message) => Self::data(message),
            other => Self::data(other),
        }
    }
}

impl From<arrow_schema::ArrowError> for Error {
    fn from(error: arrow_schema::ArrowError) -> Self {
        Self::data(error)
    }
}

/// Runs `body`, and turns a panic into an error. The `parquet` crate panics on some damaged files.
pub(crate) fn catching<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| {
        let cause = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        fail!(Data, "decoding failed: {}", cause.unwrap_or("the cause is unknown"))
    })
}
