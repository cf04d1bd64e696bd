//! The rules for ignoring case.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Case {
    Sensitive,
    Ascii,
    Fold,
    Lower,
}

/// Room for every code point that a rule changes. Unicode 16 has about 1,500.
const MOST_CHANGED: usize = 2048;
/// No rule changes a code point past the first two planes.
const END_OF_CASED: u32 = 0x2_0000;

impl Case {
    pub fn is_unicode(self) -> bool {
        matches!(self, Self::Fold | Self::Lower)
    }

    /// The one form that all the cases of a character share. What is no code point stays as it is.
    #[inline(always)]
    pub fn fold(self, code: u32) -> u32 {
        match (self, code) {
            (Self::Sensitive, _) | (Self::Ascii, 0x80..) => code,
            (_, ..0x80) => (code as u8).to_ascii_lowercase().into(),
            _ => char::from_u32(code).and_then(|character| self.changed(character)).unwrap_or(code),
        }
    }

    fn changed(self, character: char) -> Option<u32> {
        match self {
            Self::Fold => unicode_case_mapping::case_folded(character).map(u32::from),
            // The full lower case is longer than the simple one only for İ, and then starts with it.
            _ => Some(unicode_case_mapping::to_lowercase(character)[0]).filter(|&lower| lower != 0),
        }
    }

    /// The other characters that fold to `folded`.
    pub fn variants(self, folded: u32) -> impl Iterator<Item = u32> {
        let pairs = self.inverse();
        let folded_of = |pair: &AtomicU64| (pair.load(Relaxed) >> 32) as u32;
        let from_first = &pairs[pairs.partition_point(|pair| folded_of(pair) < folded)..];
        from_first.iter().take_while(move |pair| folded_of(pair) == folded).map(|pair| pair.load(Relaxed) as u32)
    }

    /// Each code point that the rule changes, with what it becomes in the upper half, sorted. It is made at first use.
    fn inverse(self) -> &'static [AtomicU64] {
        // The tables lie outside the locks, so that they start as zeros and take no room in the library's file.
        static TABLES: [[AtomicU64; MOST_CHANGED]; 3] = [const { [const { AtomicU64::new(0) }; MOST_CHANGED] }; 3];
        static COUNTS: [OnceLock<usize>; 3] = [const { OnceLock::new() }; 3];
        let Some(rule) = (self as usize).checked_sub(1) else { return &[] };
        &TABLES[rule][..*COUNTS[rule].get_or_init(|| self.invert_into(&TABLES[rule]))]
    }

    fn invert_into(self, table: &[AtomicU64]) -> usize {
        let mut pairs = [0; MOST_CHANGED];
        let mut count = 0;
        let end = if self.is_unicode() { END_OF_CASED } else { 0x80 };
        for code in (0..end).filter(|&code| self.fold(code) != code) {
            pairs[count] = u64::from(self.fold(code)) << 32 | u64::from(code);
            count += 1;
        }
        pairs[..count].sort_unstable();
        for (slot, pair) in table.iter().zip(pairs) {
            slot.store(pair, Relaxed);
        }
        count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variants_are_the_other_characters_with_one_fold() {
        let variants =
            |case: Case, letter: char| -> String { case.variants(letter.into()).filter_map(char::from_u32).collect() };
        assert_eq!(variants(Case::Sensitive, 'k'), "");
        assert_eq!(variants(Case::Ascii, 'k'), "K");
        assert_eq!(variants(Case::Fold, 'k'), "K\u{212A}");
        assert_eq!(variants(Case::Fold, 's'), "Sſ");
        assert_eq!(variants(Case::Lower, 's'), "S");
        assert_eq!(variants(Case::Lower, 'i'), "Iİ");
    }
}
