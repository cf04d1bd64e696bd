//! How the bytes of a row become characters, one byte at a time.

/// An overlong sequence, or one past U+10FFFF. RE2 lets a class match it only if that holds everything past ASCII.
pub const OVERLONG: u32 = 0x11_0000;
/// A sequence that RE2 lets no class match.
pub const INVALID: u32 = OVERLONG + 1;
pub const REPLACEMENT: u32 = char::REPLACEMENT_CHARACTER as u32;
pub const LAST_CODE: u32 = char::MAX as u32;
pub const SURROGATES: std::ops::Range<u32> = 0xD800..0xE000;
/// The first code point that takes 1, 2, 3 and 4 bytes, and the first that is none.
pub const FIRST_OF_SIZE: [u32; 5] = [0, 0x80, 0x800, 0x1_0000, OVERLONG];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    /// UTF-8 as RE2 reads it.
    Utf8,
    /// UTF-8 as Java reads it: an invalid sequence is U+FFFD.
    LossyUtf8,
    Latin1,
}

/// The first bytes of a character.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Partial {
    /// Those of the code point that have been read.
    pub bits: u32,
    pub size: u8,
    pub missing: u8,
}

pub enum Decoded {
    Character(u32),
    Partial(Partial),
}

impl Encoding {
    /// The character that a sequence is if it breaks off.
    pub fn invalid(self) -> u32 {
        if self == Self::Utf8 { INVALID } else { REPLACEMENT }
    }

    #[inline(always)]
    pub fn start(self, byte: u8) -> Decoded {
        let size = match byte {
            _ if byte.is_ascii() || self == Self::Latin1 => return Decoded::Character(byte.into()),
            0xC2..=0xF4 => byte.leading_ones() as u8,
            _ => return Decoded::Character(self.invalid()),
        };
        Decoded::Partial(Partial { bits: u32::from(byte) & (0x7F >> size), size, missing: size - 1 })
    }

    /// `None` if `byte` can't go on with `partial`.
    pub fn resume(self, partial: Partial, byte: u8) -> Option<Decoded> {
        if !is_continuation(byte) {
            return None;
        }
        let partial =
            Partial { bits: partial.bits << 6 | u32::from(byte & 0x3F), missing: partial.missing - 1, ..partial };
        Some(match (self, partial.is_in_range(), partial.missing) {
            (Self::LossyUtf8, false, _) => return None,
            (_, _, 1..) => Decoded::Partial(partial),
            (_, false, 0) => Decoded::Character(OVERLONG),
            (Self::LossyUtf8, true, 0) if SURROGATES.contains(&partial.bits) => Decoded::Character(REPLACEMENT),
            (_, true, 0) => Decoded::Character(partial.bits),
        })
    }

    /// The bytes of a code point, in the front of the array, and how many they are. A surrogate has three.
    pub fn encode(self, code: u32) -> ([u8; 4], usize) {
        let size = self.size(code);
        let mut bytes = [0; 4];
        for (index, byte) in bytes[..size].iter_mut().rev().enumerate() {
            *byte = 0x80 | (code >> (6 * index)) as u8 & 0x3F;
        }
        bytes[0] = [0, 0xC0, 0xE0, 0xF0][size - 1] | (code >> (6 * (size - 1))) as u8;
        (bytes, size)
    }

    pub fn size(self, code: u32) -> usize {
        if self == Self::Latin1 { 1 } else { FIRST_OF_SIZE[..4].iter().filter(|&&first| first <= code).count() }
    }
}

impl Partial {
    /// The code points that it may become.
    pub fn completions(self) -> std::ops::Range<u32> {
        self.bits << (6 * self.missing)..(self.bits + 1) << (6 * self.missing)
    }

    /// Whether the first of them takes just this many bytes.
    pub fn is_in_range(self) -> bool {
        let size = usize::from(self.size);
        (FIRST_OF_SIZE[size - 1]..FIRST_OF_SIZE[size]).contains(&self.completions().start)
    }
}

pub fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first character of `text`, and its size.
    fn decode(encoding: Encoding, text: &[u8]) -> (u32, usize) {
        let mut decoded = encoding.start(text[0]);
        for size in 1.. {
            let next = match decoded {
                Decoded::Character(code) => return (code, size),
                Decoded::Partial(partial) => text.get(size).and_then(|&byte| encoding.resume(partial, byte)),
            };
            let Some(next) = next else { return (encoding.invalid(), size) };
            decoded = next;
        }
        unreachable!()
    }

    #[test]
    fn every_character_is_encoded_and_decoded() {
        for character in char::MIN..=char::MAX {
            let (bytes, size) = Encoding::Utf8.encode(character.into());
            assert_eq!(&bytes[..size], character.encode_utf8(&mut [0; 4]).as_bytes());
            assert_eq!(decode(Encoding::LossyUtf8, &bytes), (character.into(), size));
        }
    }

    #[test]
    fn an_invalid_sequence_is_read_as_each_engine_reads_it() {
        let cases: [(&[u8], _, _); 6] = [
            (b"\x80", 1, (INVALID, 1)),
            (b"\xC0\x80", 1, (INVALID, 1)),
            (b"\xE2\x84a", 2, (INVALID, 2)),
            (b"\xE0\x80\x80", 1, (OVERLONG, 3)),
            (b"\xED\xA0\x80", 3, (0xD800, 3)),
            (b"\xF4\x90\x80\x80", 1, (OVERLONG, 4)),
        ];
        for (text, size_in_java, in_re2) in cases {
            assert_eq!(decode(Encoding::LossyUtf8, text), (REPLACEMENT, size_in_java));
            assert_eq!(decode(Encoding::Utf8, text), in_re2);
        }
    }
}
