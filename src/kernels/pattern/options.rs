//! How the text of a pattern is read.

use crate::kernels::regex::{self, Dialect};
use crate::kernels::text::{Case, Kind, Syntax};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PatternKind {
    Contains,
    Prefix,
    Suffix,
    Exact,
    Like,
    RegexRe2,
    /// With the feature release of its JDK.
    RegexJava(u8),
}

impl PatternKind {
    /// Java's dialect, where the caller names no JDK.
    pub const NEWEST_JAVA: Self = Self::RegexJava(regex::NEWEST_JDK);

    /// As a plan shows it.
    pub(super) fn operator(self) -> &'static str {
        match self {
            Self::Contains => "CONTAINS",
            Self::Prefix => "STARTS WITH",
            Self::Suffix => "ENDS WITH",
            Self::Exact => "IS EXACTLY",
            Self::Like => "LIKE",
            Self::RegexRe2 => "MATCHES RE2 REGEX",
            Self::RegexJava(_) => "MATCHES JAVA REGEX",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PatternOptions {
    pub kind: PatternKind,
    pub case: Case,
    /// Only `LIKE` reads this and the next.
    pub escape: Option<char>,
    pub strict_escape: bool,
    pub binary: bool,
}

/// Which compiler reads a text, and what that is told.
pub(super) enum Grammar {
    Like(Syntax),
    Regex(regex::Options),
}

impl PatternOptions {
    /// For a text that is matched byte for byte.
    pub fn of_bytes(kind: PatternKind) -> Self {
        Self { kind, case: Case::Sensitive, escape: None, strict_escape: false, binary: true }
    }

    /// No other options have the same.
    pub(super) fn key(self) -> impl Ord {
        (self.escape, self.kind, self.case as u8, self.strict_escape, self.binary)
    }

    pub(super) fn grammar(self) -> Grammar {
        let Self { case, escape, strict_escape, binary, .. } = self;
        let regex = |dialect| Grammar::Regex(regex::Options { dialect, case, binary });
        let kind = match self.kind {
            PatternKind::Contains => Kind::Contains,
            PatternKind::Prefix => Kind::Prefix,
            PatternKind::Suffix => Kind::Suffix,
            PatternKind::Exact => Kind::Exact,
            PatternKind::Like => Kind::Like,
            PatternKind::RegexRe2 => return regex(Dialect::Re2),
            PatternKind::RegexJava(jdk) => return regex(Dialect::Java(jdk)),
        };
        Grammar::Like(Syntax { kind, case, escape, strict_escape, binary })
    }
}
