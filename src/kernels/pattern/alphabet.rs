//! From text to the classes of the needles' automaton.
//!
//! The look-up from a byte to its class folds case as it goes:
//!
//! - Both cases of an ASCII letter have one class.
//! - Under a Unicode rule, a character of two bytes is one symbol. Its first byte is skipped, and chooses the map in
//!   which its second is looked up. That covers Latin, Greek, Cyrillic and Armenian.
//! - A longer character is a symbol for each byte. If its first byte starts another case of a needle's character, such
//!   as the Kelvin sign for `k`, the automaton gives up and the row is folded a character at a time.

use super::automaton::{Class, FIRST_NEEDLE_CLASS, GIVE_UP, OTHER, SKIP};
use super::folded::STRAY_LEAD;
use crate::call::{Call, Result};
use crate::kernels::membership::ByteStrings;
use crate::kernels::text::{Case, encode, first_character};
use std::ops::RangeInclusive;

/// The first bytes of two-byte characters.
const PAIR_LEADS: RangeInclusive<u8> = 0xc2..=0xdf;
/// A symbol is numbered by its first byte, and the six bits of its second if it has one.
const SYMBOLS: usize = 256 * 64;
/// One for after each of [`PAIR_LEADS`], and one for after any other byte. A power of two spares a bounds check.
pub const MAPS: usize = 32;

/// The class of each byte of unfolded text.
pub type Map = [Class; 256];

/// For each byte, which map the next is looked up in.
const NEXT_MAP: [u8; 256] = {
    let mut starts = [0; 256];
    let mut lead = *PAIR_LEADS.start();
    while lead <= *PAIR_LEADS.end() {
        starts[lead as usize] = lead - *PAIR_LEADS.start() + 1;
        lead += 1;
    }
    starts
};

/// `maps` come from [`Alphabet::maps`]. `last_byte` is the one before, or 0 at the start of a text.
#[inline(always)]
pub fn class_of(maps: &[Map], last_byte: u8, byte: u8) -> Class {
    let map = if maps.len() == 1 { 0 } else { usize::from(NEXT_MAP[usize::from(last_byte)]) % MAPS };
    maps[map][usize::from(byte)]
}

/// The classes of the symbols of folded text.
pub struct Alphabet {
    has_pairs: bool,
    classes: Vec<Class>,
    width: Class,
}

impl Alphabet {
    pub fn new(cx: &Call, case: Case, needles: &ByteStrings) -> Result<Self> {
        let mut alphabet =
            Self { has_pairs: case.is_unicode(), classes: cx.filled(OTHER, SYMBOLS)?, width: FIRST_NEEDLE_CLASS };
        for mut rest in needles.iter() {
            while !rest.is_empty() {
                let (symbol, size) = alphabet.symbol(rest);
                alphabet.classes[symbol] = FIRST_NEEDLE_CLASS;
                rest = &rest[size..];
            }
        }
        for class in alphabet.classes.iter_mut().filter(|class| **class != OTHER) {
            *class = alphabet.width;
            alphabet.width += 1;
        }
        Ok(alphabet)
    }

    /// The number of classes.
    pub fn width(&self) -> Class {
        self.width
    }

    /// The number of the symbol that `folded` starts with, and its size.
    #[inline(always)]
    fn symbol(&self, folded: &[u8]) -> (usize, usize) {
        let first = usize::from(folded[0]) << 6;
        if self.has_pairs && (PAIR_LEADS.contains(&folded[0]) || folded[0] >= STRAY_LEAD) {
            (first | usize::from(folded[1] & 0x3f), 2)
        } else {
            (first, 1)
        }
    }

    /// The class of the symbol that `folded` starts with, and its size.
    #[inline(always)]
    pub fn read(&self, folded: &[u8]) -> (Class, usize) {
        let (symbol, size) = self.symbol(folded);
        (self.classes[symbol], size)
    }

    fn class_of_byte(&self, byte: u8) -> Class {
        self.classes[usize::from(byte) << 6]
    }

    /// The classes of the bytes of unfolded text: [`MAPS`] maps under a Unicode rule, or else one.
    pub fn maps(&self, cx: &Call, case: Case, needles: &ByteStrings) -> Result<Vec<Map>> {
        let lower = |byte: u8| if case == Case::Sensitive { byte } else { byte.to_ascii_lowercase() };
        let mut maps = cx.filled([GIVE_UP; 256], if self.has_pairs { MAPS } else { 1 })?;
        for byte in 0..=255 {
            let is_lead = self.has_pairs && PAIR_LEADS.contains(&byte);
            maps[0][usize::from(byte)] = if is_lead { SKIP } else { self.class_of_byte(lower(byte)) };
        }
        if !self.has_pairs {
            return Ok(maps);
        }
        for character in 0x80..0x800 {
            let ([lead, second, ..], _) = encode(character);
            if let (folded, ..=2) = encode(case.fold(character)) {
                maps[usize::from(NEXT_MAP[usize::from(lead)])][usize::from(second)] = self.read(&folded).0;
            }
        }
        if self.classes[usize::from(STRAY_LEAD) << 6..].iter().any(|&class| class != OTHER) {
            // Only decoding tells a stray byte from part of a character.
            maps[0][0x80..].fill(GIVE_UP);
            return Ok(maps);
        }
        for_each_cased_character(cx, needles, |character| {
            for (bytes, _) in case.variants(character).map(encode).filter(|&(_, size)| size > 2) {
                maps[0][usize::from(bytes[0])] = GIVE_UP;
            }
        })?;
        Ok(maps)
    }
}

/// Visits, once each, the characters of `needles` in the planes that have cases.
fn for_each_cased_character(cx: &Call, needles: &ByteStrings, mut visit: impl FnMut(u32)) -> Result {
    let mut seen = cx.filled(0u64, 0x2_0000 / 64)?;
    for mut rest in needles.iter() {
        while !rest.is_empty() {
            let (character, size) = first_character(rest);
            let bit = 1 << (character % 64);
            if let Some(word) = seen.get_mut(character as usize / 64).filter(|word| **word & bit == 0) {
                *word |= bit;
                visit(character);
            }
            rest = &rest[size..];
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Backend;

    #[test]
    fn only_the_longer_cases_of_the_needles_characters_are_given_up_on() {
        let cx = Call::new(Backend::portable());
        let leads_given_up_on = |needle: &str| {
            let needles = ByteStrings::collect(&cx, [needle.as_bytes()].into_iter()).ok().expect("memory");
            let maps =
                Alphabet::new(&cx, Case::Fold, &needles).and_then(|alphabet| alphabet.maps(&cx, Case::Fold, &needles));
            let maps = maps.ok().expect("memory");
            (0..256).filter(|&byte| maps[0][byte] == GIVE_UP).collect::<Vec<_>>()
        };
        assert_eq!(leads_given_up_on("зима 東京 sun"), [0usize; 0]);
        assert_eq!(leads_given_up_on("kelvin"), [0xe2]);
    }
}
