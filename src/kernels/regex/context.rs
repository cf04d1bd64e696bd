//! What an automaton remembers of the text behind it, which is what its assertions ask about.

use super::alphabet::JavaWords;
use super::encoding::Partial;
use super::expression::Look;

const LF: u32 = 0x0A;
const CR: u32 = 0x0D;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Before {
    #[default]
    Nothing,
    LineFeed,
    CarriageReturn,
    Other,
}

#[derive(Clone, Copy, Default)]
pub struct Context {
    pub before: Before,
    is_in_word: bool,
    /// In Java, a mark would sit on a letter or digit.
    has_base: bool,
    pub partial: Partial,
}

/// What an expression's assertions look at. A context forgets the rest, which would only multiply the DFA's states.
#[derive(Clone, Copy)]
pub struct Interests {
    pub lines: bool,
    pub words: bool,
}

/// The place between two characters.
#[derive(Clone, Copy)]
pub struct Gap {
    before: Before,
    /// `None` at the end of the row.
    after: Option<u32>,
    is_word_boundary: bool,
}

pub fn is_word(code: u32) -> bool {
    u8::try_from(code).is_ok_and(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

impl Context {
    /// Moves over the next character, and gives the gap before it.
    #[inline(always)]
    pub fn pass(&mut self, next: Option<u32>, interests: Interests, java: Option<&JavaWords>) -> Gap {
        let before = self.before;
        let was_in_word = self.is_in_word;
        self.before = match next {
            Some(LF) if interests.lines => Before::LineFeed,
            Some(CR) if interests.lines => Before::CarriageReturn,
            _ => Before::Other,
        };
        let mut starts_word = interests.words && next.is_some_and(is_word);
        self.is_in_word = starts_word;
        if let (Some(code), Some(java), true) = (next, java, interests.words) {
            let is_base = java.is_base(code);
            let is_attached_mark = self.has_base && java.is_mark(code);
            self.is_in_word |= is_base && java.bases_are_words;
            starts_word = self.is_in_word || is_attached_mark;
            // Java looks back by UTF-16 units, so it loses the base at a surrogate pair.
            self.has_base = (is_base || is_attached_mark) && code <= 0xFFFF;
            self.is_in_word |= is_attached_mark && self.has_base;
        }
        Gap { before, after: next, is_word_boundary: was_in_word != starts_word }
    }

    pub fn to_bits(self) -> u64 {
        let [low, middle, high, _] = self.partial.bits.to_le_bytes();
        let Self { before, is_in_word, has_base, partial: Partial { size, missing, .. } } = self;
        u64::from_le_bytes([before as u8, is_in_word.into(), has_base.into(), size, missing, low, middle, high])
    }

    pub fn from_bits(bits: u64) -> Self {
        let [before, is_in_word, has_base, size, missing, low, middle, high] = bits.to_le_bytes();
        Self {
            before: [Before::Nothing, Before::LineFeed, Before::CarriageReturn, Before::Other][usize::from(before)],
            is_in_word: is_in_word != 0,
            has_base: has_base != 0,
            partial: Partial { bits: u32::from_le_bytes([low, middle, high, 0]), size, missing },
        }
    }
}

impl Gap {
    #[inline(always)]
    pub fn satisfies(self, look: Look) -> bool {
        let splits_crlf = self.before == Before::CarriageReturn && self.after == Some(LF);
        match look {
            Look::Start => self.before == Before::Nothing,
            Look::End => self.after.is_none(),
            Look::LineStart => matches!(self.before, Before::Nothing | Before::LineFeed),
            Look::LineEnd => matches!(self.after, None | Some(LF)),
            Look::CrlfLineStart => self.before != Before::Other && !splits_crlf,
            Look::CrlfLineEnd => matches!(self.after, None | Some(LF | CR)) && !splits_crlf,
            Look::WordBoundary => self.is_word_boundary,
            Look::NotWordBoundary => !self.is_word_boundary,
            Look::LastLineEnd => unreachable!("the parser leaves none"),
        }
    }
}
