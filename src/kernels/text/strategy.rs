//! The ways in which a pattern can be run.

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
