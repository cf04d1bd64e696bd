//! What a caller chooses about how expressions and rows are read.

use crate::call::{Call, Result, fail};
use crate::kernels::text::Case;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Re2,
    Java,
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Re2 => "RE2",
            Self::Java => "Java",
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

/// How bytes become characters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    /// UTF-8, in which an invalid sequence matches nothing.
    Utf8,
    /// UTF-8, in which an invalid sequence is U+FFFD.
    LossyUtf8,
    Latin1,
}

impl Options {
    /// Refuses what the dialect has no way to say.
    pub(super) fn check(self, cx: &Call) -> Result {
        match (self.dialect, self.case) {
            (Dialect::Re2, Case::Ascii | Case::Lower) => {
                fail!(cx, Unsupported, "flags: RE2's dialect ignores case only by BSV_CASE_FOLD")
            }
            (Dialect::Java, Case::Fold | Case::Lower) => {
                fail!(cx, Unsupported, "flags: Java's dialect ignores case only by BSV_CASE_ASCII")
            }
            (Dialect::Java, _) if self.binary => fail!(cx, Unsupported, "flags: Java's dialect has no BSV_BINARY"),
            _ => Ok(()),
        }
    }

    pub(super) fn encoding(self) -> Encoding {
        match self.dialect {
            Dialect::Java => Encoding::LossyUtf8,
            Dialect::Re2 if self.binary => Encoding::Latin1,
            Dialect::Re2 => Encoding::Utf8,
        }
    }
}

/// Stands for an invalid sequence in [`Encoding::Utf8`]. It is no code point, so no class holds it.
pub const INVALID: u32 = 0x11_0000;

impl Encoding {
    /// The code point that `text` starts with, and its size. `text` is not empty.
    #[inline(always)]
    pub fn decode(self, text: &[u8]) -> (u32, usize) {
        let lead = text[0];
        if lead.is_ascii() || self == Self::Latin1 {
            return (lead.into(), 1);
        }
        let invalid = if self == Self::Utf8 { INVALID } else { char::REPLACEMENT_CHARACTER.into() };
        let (size, mut allowed) = match lead {
            0xC2..=0xDF => (2, 0x80..=0xBF),
            0xE0 => (3, 0xA0..=0xBF),
            0xE1..=0xEF => (3, 0x80..=0xBF),
            0xF0 => (4, 0x90..=0xBF),
            0xF1..=0xF3 => (4, 0x80..=0xBF),
            0xF4 => (4, 0x80..=0x8F),
            _ => return (invalid, 1),
        };
        let mut code = u32::from(lead) & (0x7F >> size);
        for at in 1..size {
            match text.get(at) {
                Some(byte) if allowed.contains(byte) => code = code << 6 | u32::from(byte & 0x3F),
                _ => return (invalid, at),
            }
            allowed = 0x80..=0xBF;
        }
        // Java replaces an encoded surrogate as a whole, where Rust's decoder sees three faults.
        (if char::from_u32(code).is_some() { code } else { invalid }, size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_decodes() {
        for character in char::MIN..=char::MAX {
            let text = character.to_string();
            assert_eq!(Encoding::Utf8.decode(text.as_bytes()), (character.into(), text.len()));
        }
    }

    #[test]
    fn an_invalid_sequence_ends_where_javas_does() {
        let cases: [(&[u8], usize); 6] = [
            (b"\x80", 1),
            (b"\xC0\x80", 1),
            (b"\xE2\x84a", 2),
            (b"\xE0\x80\x80", 1),
            (b"\xED\xA0\x80", 3),
            (b"\xF4\x90", 1),
        ];
        for (text, size) in cases {
            assert_eq!(Encoding::LossyUtf8.decode(text), (0xFFFD, size));
            assert_eq!(Encoding::Utf8.decode(text), (INVALID, size));
        }
    }
}
