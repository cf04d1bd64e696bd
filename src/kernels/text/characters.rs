//! Cutting text into characters. It need not be valid UTF-8.

use super::case::Case;

/// A stray, a byte that is part of no valid character, is this plus itself: one character, equal to no other.
const STRAY: u32 = 0x11_0000;

/// The most bytes in a character.
pub const LONGEST_CHARACTER: usize = 4;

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
    let lead = bytes.iter().rev().take(LONGEST_CHARACTER).position(|byte| byte & 0xc0 != 0x80).unwrap_or(0);
    let whole = first_character(&bytes[bytes.len() - 1 - lead..]);
    if whole.1 == lead + 1 { whole } else { (STRAY + u32::from(bytes[bytes.len() - 1]), 1) }
}

/// The bytes of a character, in the front of the array, and how many they are.
pub fn encode(character: u32) -> ([u8; 4], usize) {
    let mut bytes = [character as u8, 0, 0, 0];
    let size = char::from_u32(character).map_or(1, |valid| valid.encode_utf8(&mut bytes).len());
    (bytes, size)
}

/// How text is cut into characters, and how they are folded.
#[derive(Clone, Copy, PartialEq)]
pub struct Alphabet {
    pub case: Case,
    /// Otherwise each byte is a character, and those above ASCII are strays.
    pub decodes: bool,
}

impl Alphabet {
    pub const BYTES: Self = Self { case: Case::Sensitive, decodes: false };

    /// The folded character that `bytes` start with, and its size. They aren't empty.
    #[inline(always)]
    pub fn first(self, bytes: &[u8]) -> (u32, usize) {
        let (character, size) = first_character(if self.decodes { bytes } else { &bytes[..1] });
        (self.case.fold(character), size)
    }

    /// The folded character that `bytes` end with, and its size. They aren't empty.
    #[inline(always)]
    pub fn last(self, bytes: &[u8]) -> (u32, usize) {
        let (character, size) = last_character(if self.decodes { bytes } else { &bytes[bytes.len() - 1..] });
        (self.case.fold(character), size)
    }

    /// The position `count` characters after `at`, if `text` has that many.
    #[inline(always)]
    pub fn skip(self, text: &[u8], mut at: usize, count: usize) -> Option<usize> {
        let as_many_bytes = text.get(at..at + count)?;
        if !self.decodes || as_many_bytes.is_ascii() {
            return Some(at + count);
        }
        for _ in 0..count {
            at += first_character(text.get(at..).filter(|rest| !rest.is_empty())?).1;
        }
        Some(at)
    }

    /// The position `count` characters before `end`, if `text` has that many.
    #[inline(always)]
    pub fn skip_back(self, text: &[u8], mut end: usize, count: usize) -> Option<usize> {
        if !self.decodes {
            return end.checked_sub(count);
        }
        for _ in 0..count {
            end -= last_character(text.get(..end).filter(|rest| !rest.is_empty())?).1;
        }
        Some(end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The characters of `bytes` as the standard library finds them.
    fn expected(bytes: &[u8]) -> Vec<(u32, usize)> {
        let mut characters = Vec::new();
        for chunk in bytes.utf8_chunks() {
            characters.extend(chunk.valid().chars().map(|valid| (u32::from(valid), valid.len_utf8())));
            characters.extend(chunk.invalid().iter().map(|&byte| (STRAY + u32::from(byte), 1)));
        }
        characters
    }

    #[test]
    fn both_ends_decode_as_the_standard_library_does() {
        let edges = [0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xe0, 0xe1, 0xed, 0xf0, 0xf4, 0xf5];
        for number in 0..edges.len().pow(4) {
            let bytes = [0, 1, 2, 3].map(|place| edges[number / edges.len().pow(place) % edges.len()]);
            let characters = expected(&bytes);
            assert_eq!(first_character(&bytes), characters[0], "{bytes:x?}");
            assert_eq!(last_character(&bytes), characters[characters.len() - 1], "{bytes:x?}");
            let (encoded, size) = encode(characters[0].0);
            assert_eq!(encoded[..size], bytes[..characters[0].1]);
        }
    }
}
