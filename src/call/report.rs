//! The cause of a failure. It has a fixed size, so that no error allocates.

use std::fmt::{self, Write};

#[derive(Clone, Copy, Debug, PartialEq)]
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
    /// What a caller's own test returned.
    Callers(i32),
}

/// Says that the call holds a report.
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
    pub(super) fn new(status: Status, row: Option<usize>, message: fmt::Arguments) -> Self {
        let mut report = Self { status, row, message: [0; 255], length: 0 };
        let _cut_short = report.write_fmt(message);
        report
    }

    pub fn at(self, row: Option<usize>) -> Self {
        Self { row, ..self }
    }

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
