//! Matching a character at a time, for what bytes can't settle: cases of different lengths, stray bytes in a
//! pattern, and a case-insensitive search that has met too many near misses.

use super::Case;
use crate::call::{Call, Result};

/// A byte that is part of no valid character is this plus itself: one character, equal to no other.
const STRAY: u32 = 0x11_0000;

/// The character that `bytes` start with, and its size. They aren't empty.
#[inline(always)]
pub fn first_character(bytes: &[u8]) -> (u32, usize) {
    let follows = |byte: u8| byte & 0xc0 == 0x80;
    let add = |code: u32, byte: u8| code << 6 | u32::from(byte & 0x3f);
    match *bytes {
        [a @ ..0x80, ..] => (a.into(), 1),
        [a @ 0xc2..0xe0, b, ..] if follows(b) => (add((a & 0x1f).into(), b), 2),
        [a @ 0xe0, b @ 0xa0..0xc0, c, ..]
        | [a @ 0xed, b @ 0x80..0xa0, c, ..]
        | [a @ (0xe1..0xed | 0xee | 0xef), b @ 0x80..0xc0, c, ..]
            if follows(c) =>
        {
            (add(add((a & 0x0f).into(), b), c), 3)
        }
        [a @ 0xf0, b @ 0x90..0xc0, c, d, ..]
        | [a @ 0xf1..0xf4, b @ 0x80..0xc0, c, d, ..]
        | [a @ 0xf4, b @ 0x80..0x90, c, d, ..]
            if follows(c) && follows(d) =>
        {
            (add(add(add((a & 0x07).into(), b), c), d), 4)
        }
        _ => (STRAY + u32::from(bytes[0]), 1),
    }
}

/// The character that `bytes` end with, and its size. They aren't empty.
#[inline(always)]
pub fn last_character(bytes: &[u8]) -> (u32, usize) {
    let lead = bytes.iter().rev().take(4).position(|byte| byte & 0xc0 != 0x80).unwrap_or(0);
    let whole = first_character(&bytes[bytes.len() - 1 - lead..]);
    if whole.1 == lead + 1 { whole } else { (STRAY + u32::from(bytes[bytes.len() - 1]), 1) }
}

/// The bytes of a character, in the front of the array, and how many they are.
pub fn encode(unit: u32) -> ([u8; 4], usize) {
    let mut bytes = [unit as u8, 0, 0, 0];
    let size = char::from_u32(unit).map_or(1, |character| character.encode_utf8(&mut bytes).len());
    (bytes, size)
}

/// How text is cut into units and folded.
#[derive(Clone, Copy, PartialEq)]
pub struct Alphabet {
    pub case: Case,
    /// Otherwise each byte is a unit, and those above ASCII are strays.
    pub decodes: bool,
}

impl Alphabet {
    pub const BYTES: Self = Self { case: Case::Sensitive, decodes: false };

    #[inline(always)]
    pub fn first(self, bytes: &[u8]) -> (u32, usize) {
        let (unit, size) = first_character(if self.decodes { bytes } else { &bytes[..1] });
        (self.case.fold(unit), size)
    }

    #[inline(always)]
    fn last(self, bytes: &[u8]) -> (u32, usize) {
        let (unit, size) = last_character(if self.decodes { bytes } else { &bytes[bytes.len() - 1..] });
        (self.case.fold(unit), size)
    }
}

/// A literal as folded units.
pub struct Spelling {
    pub alphabet: Alphabet,
    /// Each unit, with the length of the longest proper prefix that also ends there (Knuth-Morris-Pratt).
    units: Vec<(u32, u32)>,
}

impl Spelling {
    pub const NONE: Self = Self { alphabet: Alphabet::BYTES, units: Vec::new() };

    pub fn new(cx: &Call, alphabet: Alphabet, mut bytes: &[u8]) -> Result<Self> {
        let (mut spelling, mut border) = (Self { alphabet, units: Vec::new() }, 0);
        while !bytes.is_empty() {
            let (unit, size) = alphabet.first(bytes);
            if !spelling.units.is_empty() {
                border = spelling.advance(border, unit);
            }
            cx.push(&mut spelling.units, (unit, border as u32))?;
            bytes = &bytes[size..];
        }
        Ok(spelling)
    }

    pub fn units(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.units.iter().map(|&(unit, _)| unit)
    }

    /// How many units match after `unit`, if `matched` did before it.
    #[inline(always)]
    fn advance(&self, mut matched: usize, unit: u32) -> usize {
        while matched != 0 && self.units[matched].0 != unit {
            matched = self.units[matched - 1].1 as usize;
        }
        matched + usize::from(self.units[matched].0 == unit)
    }

    /// Where it ends, if it starts at `at`.
    pub fn follows(&self, text: &[u8], at: usize) -> Option<usize> {
        self.units().try_fold(at, |at, wanted| {
            let (unit, size) = (at < text.len()).then(|| self.alphabet.first(&text[at..]))?;
            (unit == wanted).then_some(at + size)
        })
    }

    /// Where it starts, if it ends at `end`.
    pub fn precedes(&self, text: &[u8], end: usize) -> Option<usize> {
        self.units().rev().try_fold(end, |end, wanted| {
            let (unit, size) = (end != 0).then(|| self.alphabet.last(&text[..end]))?;
            (unit == wanted).then_some(end - size)
        })
    }

    /// The start and end of its first occurrence from `at` on, in linear time.
    pub fn find(&self, text: &[u8], mut at: usize) -> Option<(usize, usize)> {
        let mut matched = 0;
        while matched < self.units.len() {
            let (unit, size) = (at < text.len()).then(|| self.alphabet.first(&text[at..]))?;
            (matched, at) = (self.advance(matched, unit), at + size);
        }
        Some((self.precedes(text, at)?, at))
    }
}
