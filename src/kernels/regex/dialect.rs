//! What a caller chooses about how expressions and rows are read.

use super::encoding::Encoding;
use crate::call::{Call, Result, fail};
use crate::kernels::text::Case;
use std::fmt;

/// The first and the last JDK whose rules and tables are known.
pub const OLDEST_JDK: u8 = 11;
pub const NEWEST_JDK: u8 = 25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Re2,
    /// With the feature release of its JDK.
    Java(u8),
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Re2 => "RE2",
            Self::Java(_) => "Java",
        })
    }
}

#[derive(Clone, Copy)]
pub struct Options {
    pub dialect: Dialect,
    /// Anything but `Sensitive` stands for a leading `(?i)`.
    pub case: Case,
    /// Each byte is a character, as in RE2's Latin-1 mode.
    pub binary: bool,
}

impl Options {
    /// Refuses what the dialect has no way to say.
    pub(super) fn check(self, cx: &Call) -> Result {
        match (self.dialect, self.case) {
            (Dialect::Re2, Case::Ascii | Case::Lower) => {
                fail!(cx, Unsupported, "flags: RE2's dialect ignores case only by BSV_CASE_FOLD")
            }
            (Dialect::Java(_), Case::Fold | Case::Lower) => {
                fail!(cx, Unsupported, "flags: Java's dialect ignores case only by BSV_CASE_ASCII")
            }
            (Dialect::Java(_), _) if self.binary => fail!(cx, Unsupported, "flags: Java's dialect has no BSV_BINARY"),
            (Dialect::Java(..OLDEST_JDK), _) => fail!(cx, Unsupported, "kind: the oldest JDK known is {OLDEST_JDK}"),
            _ => Ok(()),
        }
    }

    pub(super) fn is_java(self) -> bool {
        self.dialect != Dialect::Re2
    }

    pub(super) fn encoding(self) -> Encoding {
        match self.dialect {
            Dialect::Java(_) => Encoding::LossyUtf8,
            Dialect::Re2 if self.binary => Encoding::Latin1,
            Dialect::Re2 => Encoding::Utf8,
        }
    }
}
