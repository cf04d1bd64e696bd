//! Java's one exception to ASCII word boundaries: a non-spacing mark is part of a word if it sits on a letter or digit
//! of any script.

use super::expression::holds;
use super::named_classes::builtin;
use regex_syntax::hir::ClassUnicode;

/// U+0300, the first mark, starts with this byte.
const FIRST_LEAD_BYTE: u8 = 0xCC;

pub struct WordMarks {
    marks: ClassUnicode,
    bases: ClassUnicode,
}

/// The part that a character plays in the rule.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Base,
    Mark,
    Other,
}

impl WordMarks {
    pub fn new() -> Self {
        Self { marks: builtin(r"\p{Mn}"), bases: builtin(r"[\p{L}\p{Nd}]") }
    }

    pub fn role(&self, code: u32) -> Role {
        if holds(self.marks.ranges(), code) {
            Role::Mark
        } else if holds(self.bases.ranges(), code) {
            Role::Base
        } else {
            Role::Other
        }
    }

    pub fn occur_in(&self, text: &[u8]) -> bool {
        let is_mark = |character: char| holds(self.marks.ranges(), character.into());
        text.iter().any(|&byte| byte >= FIRST_LEAD_BYTE)
            && text.utf8_chunks().any(|chunk| chunk.valid().chars().any(is_mark))
    }
}
