//! Matching a literal one folded character at a time, by Knuth-Morris-Pratt. It is slow but exact and linear, so it
//! takes whatever comparing bytes can't settle.

use super::characters::Alphabet;
use crate::call::{Call, Result};

#[derive(Clone, Copy)]
pub struct KmpState {
    character: u32,
    /// The length of the longest proper prefix of the literal that also ends with this character.
    border: u32,
}

/// A literal as folded characters.
#[derive(Clone, Copy)]
pub struct FoldedKmp<'a> {
    pub alphabet: Alphabet,
    pub states: &'a [KmpState],
}

impl<'a> FoldedKmp<'a> {
    /// Appends the states of `literal` to `states`.
    pub fn build(cx: &Call, alphabet: Alphabet, mut literal: &[u8], states: &'a mut Vec<KmpState>) -> Result<Self> {
        let first = states.len();
        let mut border = 0;
        while !literal.is_empty() {
            let (character, size) = alphabet.first(literal);
            if states.len() > first {
                border = advance(&states[first..], border, character);
            }
            cx.push(states, KmpState { character, border: border as u32 })?;
            literal = &literal[size..];
        }
        Ok(Self { alphabet, states: &states[first..] })
    }

    pub fn characters(self) -> impl DoubleEndedIterator<Item = u32> + Clone {
        self.states.iter().map(|state| state.character)
    }

    /// Where the literal ends, if it starts at `at`.
    pub fn match_from(&self, text: &[u8], at: usize) -> Option<usize> {
        self.characters().try_fold(at, |at, wanted| {
            let (character, size) = (at < text.len()).then(|| self.alphabet.first(&text[at..]))?;
            (character == wanted).then_some(at + size)
        })
    }

    /// Where the literal starts, if it ends at `end`.
    pub fn match_until(&self, text: &[u8], end: usize) -> Option<usize> {
        self.characters().rev().try_fold(end, |end, wanted| {
            let (character, size) = (end != 0).then(|| self.alphabet.last(&text[..end]))?;
            (character == wanted).then_some(end - size)
        })
    }

    /// The literal's first occurrence from `at` on.
    pub fn find(&self, text: &[u8], mut at: usize) -> Option<std::ops::Range<usize>> {
        let mut matched = 0;
        while matched < self.states.len() {
            let (character, size) = (at < text.len()).then(|| self.alphabet.first(&text[at..]))?;
            matched = advance(self.states, matched, character);
            at += size;
        }
        Some(self.match_until(text, at)?..at)
    }
}

/// How many characters match after `character`, if `matched` did before it.
#[inline(always)]
fn advance(states: &[KmpState], mut matched: usize, character: u32) -> usize {
    while matched != 0 && states[matched].character != character {
        matched = states[matched - 1].border as usize;
    }
    matched + usize::from(states[matched].character == character)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::text::case::Case;
    use crate::simd::Backend;

    #[test]
    fn a_match_may_start_inside_a_failed_one_and_differ_in_size() {
        let alphabet = Alphabet { case: Case::Fold, decodes: true };
        let mut states = Vec::new();
        let kmp = FoldedKmp::build(&Call::new(Backend::portable()), alphabet, b"kkaKkb", &mut states).ok().unwrap();
        assert_eq!(kmp.find("kkakka\u{212A}kB".as_bytes(), 0), Some(3..11));
        assert_eq!(kmp.find(b"kkakkb", 1), None);
    }
}
