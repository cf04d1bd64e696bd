//! The rules for ignoring case.

use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Case {
    Sensitive,
    Ascii,
    Fold,
    Lower,
}

/// Room for every code point that a rule changes: about 1,500, all in the first two planes.
struct Inverse {
    /// (what it becomes, the code point), sorted.
    pairs: [(u32, u32); 2048],
    count: usize,
}

impl Case {
    pub fn is_unicode(self) -> bool {
        matches!(self, Self::Fold | Self::Lower)
    }

    /// The one form that all the cases of a character share. What is no code point stays as it is.
    #[inline(always)]
    pub fn fold(self, unit: u32) -> u32 {
        match (self, unit) {
            (Self::Sensitive, _) | (Self::Ascii, 0x80..) => unit,
            (_, ..0x80) => (unit as u8).to_ascii_lowercase().into(),
            _ => char::from_u32(unit).and_then(|character| self.changed(character)).unwrap_or(unit),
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
        static INVERSES: [OnceLock<Inverse>; 3] = [const { OnceLock::new() }; 3];
        let pairs = match self {
            Self::Sensitive => &[],
            _ => {
                let inverse = INVERSES[self as usize - 1].get_or_init(|| self.invert());
                &inverse.pairs[..inverse.count]
            }
        };
        let pairs = &pairs[pairs.partition_point(|pair| pair.0 < folded)..];
        pairs.iter().take_while(move |pair| pair.0 == folded).map(|pair| pair.1)
    }

    fn invert(self) -> Inverse {
        let mut inverse = Inverse { pairs: [(0, 0); 2048], count: 0 };
        for unit in (0..if self.is_unicode() { 0x2_0000 } else { 0x80 }).filter(|&unit| self.fold(unit) != unit) {
            inverse.pairs[inverse.count] = (self.fold(unit), unit);
            inverse.count += 1;
        }
        inverse.pairs[..inverse.count].sort_unstable();
        inverse
    }
}
