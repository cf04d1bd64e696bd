//! Many needles in one pass, under one case rule.
//!
//! The plain method folds a row a character at a time, and steps the automaton of the folded needles through that.
//! Most rows need no folding, since the look-up from a byte to its class can do it:
//!
//! - Both cases of an ASCII letter have one class.
//! - Under a Unicode rule, a character of two bytes is one symbol. Its first byte is skipped, and chooses the map in
//!   which its second is looked up. That covers Latin, Greek, Cyrillic and Armenian.
//! - A longer character is a symbol for each byte. If its first byte starts another case of a needle's character, such
//!   as the Kelvin sign for `k`, the automaton gives up and the row takes the plain method.

use super::automaton::{Automaton, Class, FIRST_NEEDLE_CLASS, GIVE_UP, MATCHED, OTHER, SKIP, State, TABLE_BYTES};
use super::folded::{FoldedCharacters, STRAY_LEAD};
use crate::call::{Call, Result};
use crate::column::{Rows, Text};
use crate::kernels::membership::{ByteStrings, Side};
use crate::kernels::text::{Case, encode, first_character};
use crate::simd::Ones;
use std::fmt;
use std::ops::RangeInclusive;

/// Each step waits for the last, so rows take turns at this many bytes, and the CPU overlaps the turns.
const TURN: usize = 8;
/// The first bytes of two-byte characters.
const PAIR_LEADS: RangeInclusive<u8> = 0xc2..=0xdf;
/// A symbol is numbered by its first byte, and the six bits of its second if it has one.
const SYMBOLS: usize = 256 * 64;
/// One for after each of [`PAIR_LEADS`], and one for after any other byte. A power of two spares a bounds check.
const MAPS: usize = 32;

/// For each byte, where the map for the next byte starts.
const NEXT_MAP: [u16; 256] = {
    let mut starts = [0; 256];
    let mut lead = *PAIR_LEADS.start();
    while lead <= *PAIR_LEADS.end() {
        starts[lead as usize] = 256 * (lead - *PAIR_LEADS.start() + 1) as u16;
        lead += 1;
    }
    starts
};

/// The classes of the symbols of folded text.
struct Alphabet {
    has_pairs: bool,
    classes: Vec<Class>,
    width: Class,
}

impl Alphabet {
    fn new(cx: &Call, case: Case, needles: &ByteStrings) -> Result<Self> {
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
    fn read(&self, folded: &[u8]) -> (Class, usize) {
        let (symbol, size) = self.symbol(folded);
        (self.classes[symbol], size)
    }

    fn class_of_byte(&self, byte: u8) -> Class {
        self.classes[usize::from(byte) << 6]
    }

    /// The classes of the bytes of unfolded text: [`MAPS`] maps under a Unicode rule, or else one.
    fn maps(&self, cx: &Call, case: Case, needles: &ByteStrings) -> Result<Vec<Class>> {
        let lower = |byte: u8| if case == Case::Sensitive { byte } else { byte.to_ascii_lowercase() };
        let mut maps = cx.filled(GIVE_UP, if self.has_pairs { 256 * MAPS } else { 256 })?;
        for byte in 0..=255 {
            let is_lead = self.has_pairs && PAIR_LEADS.contains(&byte);
            maps[usize::from(byte)] = if is_lead { SKIP } else { self.class_of_byte(lower(byte)) };
        }
        if !self.has_pairs {
            return Ok(maps);
        }
        for character in 0x80..0x800 {
            let ([lead, second, ..], _) = encode(character);
            if let (folded, ..=2) = encode(case.fold(character)) {
                maps[usize::from(NEXT_MAP[usize::from(lead)]) + usize::from(second)] = self.read(&folded).0;
            }
        }
        if self.classes[usize::from(STRAY_LEAD) << 6..].iter().any(|&class| class != OTHER) {
            // Only decoding tells a stray byte from part of a character.
            maps[0x80..256].fill(GIVE_UP);
            return Ok(maps);
        }
        for_each_cased_character(cx, needles, |character| {
            for (bytes, _) in case.variants(character).map(encode).filter(|&(_, size)| size > 2) {
                maps[usize::from(bytes[0])] = GIVE_UP;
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

/// How far a row has been searched.
#[derive(Clone, Copy)]
struct Progress {
    state: State,
    /// Where the map for the next byte starts.
    map: u16,
}

pub struct NeedleSet {
    case: Case,
    alphabet: Alphabet,
    maps: Vec<Class>,
    automaton: Automaton,
}

impl NeedleSet {
    /// `needles` are folded, and as [`Automaton::new`] asks.
    pub fn new(cx: &Call, case: Case, needles: &ByteStrings) -> Result<Self> {
        let alphabet = Alphabet::new(cx, case, needles)?;
        let maps = alphabet.maps(cx, case, needles)?;
        let automaton = Automaton::new(cx, needles, alphabet.width, |folded| alphabet.read(folded), TABLE_BYTES)?;
        Ok(Self { case, alphabet, maps, automaton })
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        80
    }

    /// The `live` rows that hold a needle.
    pub fn test_rows(&self, rows: &Rows, live: u64) -> u64 {
        if self.case.is_unicode() { self.search::<{ 256 * MAPS }>(rows, live) } else { self.search::<256>(rows, live) }
    }

    /// `N` is the length of `self.maps`.
    fn search<const N: usize>(&self, rows: &Rows, live: u64) -> u64 {
        let maps: &[Class; N] = self.maps[..].try_into().expect("`test_rows` goes by the rule that sized them");
        let root = self.automaton.root();
        let mut texts = [Text::exact(&[]); 64];
        let mut progress = [Progress { state: root, map: 0 }; 64];
        let mut with_a_turn = 0;
        for row in Ones(live).map(|row| row % 64) {
            texts[row] = rows.text(row);
            with_a_turn |= u64::from(texts[row].size >= TURN) << row;
        }

        let mut settled = 0;
        let mut at = 0;
        while with_a_turn != 0 {
            for row in Ones(std::mem::take(&mut with_a_turn)).map(|row| row % 64) {
                let bytes = texts[row].padded[at..].first_chunk().expect("it has a whole turn left");
                progress[row] = self.take_turn(maps, progress[row], bytes, &[Class::MAX; TURN]);
                settled |= u64::from(progress[row].state < root) << row;
                with_a_turn |= u64::from(texts[row].size - at >= 2 * TURN) << row;
            }
            with_a_turn &= !settled;
            at += TURN;
        }

        // Bytes past a row's end are taken for `OTHER`, so that no branch depends on its size.
        const KEPT: [[Class; TURN]; 2] = [[Class::MAX; TURN], [OTHER; TURN]];
        for row in Ones(live & !settled).map(|row| row % 64) {
            let left = texts[row].size % TURN;
            let rest = &texts[row].padded[texts[row].size - left..];
            let bytes = rest.first_chunk().copied().unwrap_or_else(|| padded_with_zeros(rest));
            let kept = KEPT.as_flattened()[TURN - left..].first_chunk().expect("half of `KEPT` is left");
            progress[row] = self.take_turn(maps, progress[row], &bytes, kept);
        }

        let rows_in =
            |state| Ones(live).fold(0, |rows, row| rows | u64::from(progress[row % 64].state == state) << row);
        let gave_up = if N > 256 { rows_in(self.automaton.gave_up()) } else { 0 };
        rows_in(MATCHED) | rows.select(gave_up, |_, text| self.search_by_characters(text.bytes()))
    }

    #[inline(always)]
    fn take_turn<const N: usize>(
        &self,
        maps: &[Class; N],
        mut progress: Progress,
        bytes: &[u8; TURN],
        kept: &[Class; TURN],
    ) -> Progress {
        for (&byte, &kept) in bytes.iter().zip(kept) {
            let map = if N > 256 { usize::from(progress.map) } else { 0 };
            progress.state = self.automaton.step(progress.state, maps[(map + usize::from(byte)) % N] & kept);
            if N > 256 {
                progress.map = NEXT_MAP[usize::from(byte)];
            }
        }
        progress
    }

    #[inline(never)]
    fn search_by_characters(&self, text: &[u8]) -> bool {
        let mut state = self.automaton.root();
        FoldedCharacters { case: self.case, side: Side::Start, rest: text }.any(|(bytes, size)| {
            let mut at = 0;
            while at < size {
                let (class, size) = self.alphabet.read(&bytes[at..]);
                state = self.automaton.step(state, class);
                at += size;
            }
            state == MATCHED
        })
    }
}

#[inline(never)]
fn padded_with_zeros(bytes: &[u8]) -> [u8; TURN] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}

impl fmt::Display for NeedleSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Aho-Corasick automaton of {} states", self.automaton.states())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Backend;

    #[test]
    fn only_the_longer_cases_of_the_needles_characters_are_left_to_the_plain_method() {
        let cx = Call::new(Backend::portable());
        let leads_given_up_on = |needle: &str| {
            let needles = ByteStrings::collect(&cx, [needle.as_bytes()].into_iter()).ok().expect("memory");
            let set = NeedleSet::new(&cx, Case::Fold, &needles).ok().expect("memory");
            (0..256).filter(|&byte| set.maps[byte] == GIVE_UP).collect::<Vec<_>>()
        };
        assert_eq!(leads_given_up_on("зима 東京 sun"), [0usize; 0]);
        assert_eq!(leads_given_up_on("kelvin"), [0xe2]);
    }
}
