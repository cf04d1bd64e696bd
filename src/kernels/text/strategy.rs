//! The ways in which a pattern can be run.

use super::syntax::{Kind, Outline};
use std::fmt;

/// How a pattern is run. It is chosen once, from the pattern alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strategy {
    /// `abc`: the size and the bytes are compared.
    Exact,
    /// `abc%`
    Prefix,
    /// `%abc`
    Suffix,
    /// `abc%xyz`
    PrefixAndSuffix,
    /// `%abc%`: a substring search.
    Substring,
    /// `%a%b_c%`: the tests above rule rows out, and the rest are matched one segment after another.
    Segments,
    /// The pattern has invalid UTF-8 that must not match part of a character, so every row is decoded.
    Characters,
}

impl Strategy {
    /// The quickest for a pattern that can be matched by bytes.
    pub(super) fn for_outline(outline: &Outline) -> Self {
        match outline.kind() {
            Kind::Exact => Self::Exact,
            Kind::Prefix => Self::Prefix,
            Kind::Suffix => Self::Suffix,
            // `%` alone has nothing to search for.
            Kind::Contains if outline.pieces == 1 => Self::Prefix,
            Kind::Contains => Self::Substring,
            Kind::Like if outline.pieces == 2 && !outline.has_underscores && !outline.ends_with_percent => {
                Self::PrefixAndSuffix
            }
            Kind::Like => Self::Segments,
        }
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Exact => "equality",
            Self::Prefix => "prefix test",
            Self::Suffix => "suffix test",
            Self::PrefixAndSuffix => "prefix and suffix tests",
            Self::Substring => "substring search",
            Self::Segments => "segment matcher",
            Self::Characters => "character matcher",
        })
    }
}
