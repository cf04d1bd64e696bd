//! Text in the one spelling that all its cases share, so that comparing bytes ignores case.
//!
//! Under a Unicode rule it is UTF-8, but for a stray byte: one that is part of no character. That becomes two bytes
//! which no character has, so it can't match part of one.

use crate::call::{Call, Result};
use crate::kernels::membership::Side;
use crate::kernels::text::{Case, encode, first_character, last_character};

/// A stray byte starts with this or the next, by its bit 6. A continuation byte holds the bits below.
pub const STRAY_LEAD: u8 = 0xf8;

/// The folded bytes of one character, in the front of the array, and how many they are.
#[inline(always)]
fn fold_character(case: Case, character: u32) -> ([u8; 4], usize) {
    match encode(case.fold(character)) {
        ([stray @ 0x80..=0xff, ..], 1) if case.is_unicode() => ([STRAY_LEAD | stray >> 6 & 1, stray & 0xbf, 0, 0], 2),
        encoded => encoded,
    }
}

/// The folded characters of a text, from one side inwards.
pub struct FoldedCharacters<'a> {
    pub case: Case,
    pub side: Side,
    pub rest: &'a [u8],
}

impl Iterator for FoldedCharacters<'_> {
    /// Its bytes, in the front of the array and in the order of the text, and how many they are.
    type Item = ([u8; 4], usize);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.rest.is_empty() {
            return None;
        }
        // The other rules fold bytes, whatever they are part of.
        let visible = if self.case.is_unicode() { self.rest.len() } else { 1 };
        let (character, size) = match self.side {
            Side::Start => first_character(&self.rest[..visible]),
            Side::End => last_character(&self.rest[self.rest.len() - visible..]),
        };
        self.rest = match self.side {
            Side::Start => &self.rest[size..],
            Side::End => &self.rest[..self.rest.len() - size],
        };
        Some(fold_character(self.case, character))
    }
}

/// The folded bytes of a text, from one side inwards.
pub fn folded_bytes(case: Case, side: Side, text: &[u8]) -> impl Iterator<Item = u8> {
    FoldedCharacters { case, side, rest: text }.flat_map(move |(bytes, size)| {
        (0..size).map(move |index| bytes[if side == Side::End { size - 1 - index } else { index }])
    })
}

/// Replaces the contents of `folded` with the folded `text`.
pub fn fold(cx: &Call, case: Case, text: &[u8], folded: &mut Vec<u8>) -> Result {
    folded.clear();
    if case.is_unicode() && !text.is_ascii() {
        let mut characters = FoldedCharacters { case, side: Side::Start, rest: text };
        return characters.try_for_each(|(bytes, size)| cx.extend(folded, &bytes[..size]));
    }
    cx.extend(folded, text)?;
    if case != Case::Sensitive {
        folded.make_ascii_lowercase();
    }
    Ok(())
}

/// A text that folds to `folded`.
pub fn unfold(cx: &Call, case: Case, folded: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = folded.iter().copied();
    cx.collect(std::iter::from_fn(|| match bytes.next()? {
        lead @ STRAY_LEAD.. if case.is_unicode() => Some(bytes.next()? | (lead & 1) << 6),
        byte => Some(byte),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Backend;

    #[test]
    fn strays_become_two_bytes_and_come_back() {
        let cx = Call::new(Backend::portable());
        let text = ["A\u{212a}É".as_bytes(), b"\xc3Z\x89"].concat();
        let mut folded = Vec::new();
        assert!(fold(&cx, Case::Fold, &text, &mut folded).is_ok());
        assert_eq!(folded, b"ak\xc3\xa9\xf9\x83z\xf8\x89");
        assert!(folded_bytes(Case::Fold, Side::End, &text).eq(folded.iter().rev().copied()));
        assert_eq!(unfold(&cx, Case::Fold, &folded).ok().as_deref(), Some(&b"ak\xc3\xa9\xc3z\x89"[..]));
        assert!(folded_bytes(Case::Ascii, Side::Start, &text).eq(text.to_ascii_lowercase()));
    }

    /// Folded members are compiled as patterns again, and text that needs no folding is compared as it is.
    #[test]
    fn folding_twice_changes_nothing_more() {
        for case in [Case::Fold, Case::Lower] {
            assert!((0..0x2_0000).all(|character| case.fold(case.fold(character)) == case.fold(character)));
        }
    }
}
