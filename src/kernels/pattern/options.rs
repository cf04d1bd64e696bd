//! How the text of a pattern is read.

use crate::kernels::text::{Case, Kind, Syntax};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PatternKind {
    Contains,
    Prefix,
    Suffix,
    Exact,
    Like,
    RegexRe2,
    RegexJava,
}

impl PatternKind {
    /// As a plan shows it.
    pub(super) fn operator(self) -> &'static str {
        match self {
            Self::Contains => "CONTAINS",
            Self::Prefix => "STARTS WITH",
            Self::Suffix => "ENDS WITH",
            Self::Exact => "IS EXACTLY",
            Self::Like => "LIKE",
            Self::RegexRe2 => "MATCHES RE2 REGEX",
            Self::RegexJava => "MATCHES JAVA REGEX",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct PatternOptions {
    pub kind: PatternKind,
    pub case: Case,
    /// Only `LIKE` reads this and the next.
    pub escape: Option<char>,
    pub strict_escape: bool,
    pub binary: bool,
}

impl PatternOptions {
    /// `None` for a regular expression.
    pub(super) fn like_syntax(self) -> Option<Syntax> {
        let kind = match self.kind {
            PatternKind::Contains => Kind::Contains,
            PatternKind::Prefix => Kind::Prefix,
            PatternKind::Suffix => Kind::Suffix,
            PatternKind::Exact => Kind::Exact,
            PatternKind::Like => Kind::Like,
            PatternKind::RegexRe2 | PatternKind::RegexJava => return None,
        };
        let Self { case, escape, strict_escape, binary, .. } = self;
        Some(Syntax { kind, case, escape, strict_escape, binary })
    }
}
