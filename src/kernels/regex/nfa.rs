//! A bit-parallel NFA over characters: the matcher that works for every expression and every row.
//!
//! It keeps the set of states that the text so far can reach, a bit for each. Most states lead to the next, so 64 of
//! them take a character at once:
//!
//! ```text
//! taken = states & those whose class holds the character
//! states = taken << 1 | taken & those that repeat
//! ```
//!
//! Before that, the set gains all that it leads to without reading. One addition carries it through any run of optional
//! states, such as those of `.{0,50}`. Only splits, jumps and assertions are followed one by one.

use super::alphabet::{Alphabet, JavaWords};
use super::classes::{ClassId, holds};
use super::context::{Context, Gap, Interests, is_word};
use super::encoding::{Decoded, Encoding, INVALID, Partial};
use super::expression::{Look, Node, Side};
use super::program::{State, lay_out};
use super::state_set::StateSet;
use crate::call::{Call, Result, Shared};
use crate::simd::Ones;
use std::ops::Range;

/// Masks of 64 states.
struct Word {
    /// Those whose class holds each ASCII character.
    ascii: [u64; 128],
    /// Its part of [`Nfa::wide_classes`].
    wide_classes: Range<usize>,
    /// Those that lead to the next without reading.
    optional: u64,
    repeating: u64,
    /// The splits, jumps and assertions.
    branching: u64,
}

pub struct Nfa {
    pub alphabet: Shared<Alphabet>,
    states: Vec<State>,
    words: Vec<Word>,
    /// For each word, its classes that have members past ASCII, and the states of each.
    wide_classes: Vec<(ClassId, u64)>,
    interests: Interests,
    /// No match starts after the start of the row.
    pub is_anchored: bool,
    /// RE2 tries every byte as a start, so `\B` alone matches in the middle of a character.
    matches_within_characters: bool,
}

impl Nfa {
    pub fn new(cx: &Call, alphabet: &Shared<Alphabet>, node: &Node) -> Result<Self> {
        let mut nfa = Self {
            alphabet: alphabet.clone(),
            states: lay_out(cx, node)?,
            words: Vec::new(),
            wide_classes: Vec::new(),
            interests: Interests {
                lines: node.has_look(&[Look::LineStart, Look::LineEnd, Look::CrlfLineStart, Look::CrlfLineEnd]),
                words: node.has_look(&[Look::WordBoundary, Look::NotWordBoundary]),
            },
            is_anchored: node.is_anchored(Side::Start),
            matches_within_characters: alphabet.classes.encoding == Encoding::Utf8
                && node.matches_empty(|look| look == Look::NotWordBoundary),
        };
        nfa.words.try_reserve_exact(nfa.states.len().div_ceil(64)).map_err(|_| cx.out_of_memory())?;
        for first in (0..nfa.states.len()).step_by(64) {
            nfa.add_word(cx, first)?;
        }
        Ok(nfa)
    }

    fn add_word(&mut self, cx: &Call, first: usize) -> Result {
        let classes = &self.alphabet.classes;
        let start = self.wide_classes.len();
        let mut word = Word { ascii: [0; 128], wide_classes: start..start, optional: 0, repeating: 0, branching: 0 };
        for (index, state) in self.states[first..].iter().take(64).enumerate() {
            let bit = 1 << index;
            let State::Class { class, is_optional, repeats } = *state else {
                word.optional |= if matches!(state, State::Split(_)) { bit } else { 0 };
                word.branching |= bit;
                continue;
            };
            word.optional |= u64::from(is_optional) << index;
            word.repeating |= u64::from(repeats) << index;
            match self.wide_classes[start..].iter_mut().find(|(known, _)| *known == class) {
                Some((_, states)) => *states |= bit,
                None => cx.push(&mut self.wide_classes, (class, bit))?,
            }
        }
        for index in start..self.wide_classes.len() {
            let (class, states) = self.wide_classes[index];
            let members = classes.ascii(class);
            let codes = Ones(members as u64).chain(Ones((members >> 64) as u64).map(|code| 64 + code));
            codes.for_each(|code| word.ascii[code] |= states);
            if classes.spans(class).last().is_some_and(|&(_, last)| last >= 0x80) {
                self.wide_classes[word.wide_classes.end] = (class, states);
                word.wide_classes.end += 1;
            }
        }
        self.wide_classes.truncate(word.wide_classes.end);
        cx.push(&mut self.words, word)
    }

    pub fn states(&self) -> usize {
        self.states.len()
    }

    /// Those of a [`StateSet`] for it.
    pub fn words(&self) -> usize {
        self.words.len()
    }

    fn java_words(&self) -> Option<&JavaWords> {
        self.alphabet.java_words.as_ref().filter(|_| self.interests.words)
    }

    /// A number for each byte. The NFA can't tell apart those that have the same. ASCII has the lowest, so that the
    /// parts of a DFA's table which most text uses lie together.
    pub fn byte_classes(&self) -> [u8; 256] {
        let of_assertions = |byte: u8| {
            let line_end = (self.interests.lines && matches!(byte, b'\n' | b'\r')).then_some(byte);
            let is_base = self.java_words().map(|java| java.is_base(byte.into()));
            (line_end, self.interests.words && is_word(byte.into()), is_base)
        };
        // For each ASCII byte, the first that nothing has told apart from it yet.
        let first_alike =
            |byte: u8| (0..byte).find(|&other| of_assertions(other) == of_assertions(byte)).unwrap_or(byte);
        let mut leaders: [usize; 128] = std::array::from_fn(|byte| first_alike(byte as u8).into());
        for Word { ascii, .. } in &self.words {
            let before = leaders;
            for byte in (0..0x80).filter(|&byte| ascii[byte] != ascii[before[byte]]) {
                let is_alike = |&other: &usize| before[other] == before[byte] && ascii[other] == ascii[byte];
                leaders[byte] = (0..byte).find(is_alike).unwrap_or(byte);
            }
        }
        let mut classes = [0; 256];
        let mut count = 0;
        for (byte, leader) in leaders.into_iter().enumerate() {
            classes[byte] = if leader == byte { count as u8 } else { classes[leader] };
            count += usize::from(leader == byte);
        }
        for byte in 0x80..=0xFF {
            count += usize::from(self.alphabet.byte_run_starts.contains(byte));
            classes[usize::from(byte)] = (count - 1) as u8;
        }
        classes
    }

    /// The last place at or before `at` where the byte before is all that [`Nfa::context_after`] needs.
    #[inline(always)]
    pub fn place_to_start(&self, text: &[u8], mut at: usize) -> usize {
        while at > 0 && !text[at - 1].is_ascii() {
            let is_within_a_character = matches!(text.get(at), Some(0x80..=0xBF));
            if !is_within_a_character && self.java_words().is_none() {
                break;
            }
            at -= 1;
        }
        at
    }

    /// `None` stands for the start of the row.
    pub fn context_after(&self, byte: Option<u8>) -> Context {
        let mut context = Context::default();
        if let Some(byte) = byte {
            context.pass(Some(if byte.is_ascii() { byte.into() } else { INVALID }), self.interests, self.java_words());
        }
        context
    }

    /// Whether a match starts at or after `from`, which is a [`Nfa::place_to_start`].
    #[inline(never)]
    pub fn matches(&self, set: &mut StateSet, text: &[u8], from: usize) -> bool {
        let mut context = self.context_after(text[..from].last().copied());
        set.clear();
        for &byte in &text[from..] {
            if self.advance(set, &mut context, Some(byte)) {
                return true;
            }
        }
        self.advance(set, &mut context, None)
    }

    /// Reads a byte, or the end of the row, and says whether that shows a match.
    #[inline(always)]
    pub fn advance(&self, set: &mut StateSet, context: &mut Context, byte: Option<u8>) -> bool {
        let encoding = self.alphabet.classes.encoding;
        let partial = std::mem::take(&mut context.partial);
        let mut decoded = None;
        if partial != Partial::default() {
            decoded = byte.and_then(|byte| encoding.resume(partial, byte));
            let has_matched = match decoded {
                Some(_) => self.matches_within_characters,
                None => self.read(set, context, Some(encoding.invalid())),
            };
            if has_matched {
                return true;
            }
        }
        match decoded.or(byte.map(|byte| encoding.start(byte))) {
            Some(Decoded::Partial(partial)) => {
                context.partial = partial;
                false
            }
            Some(Decoded::Character(code)) => self.read(set, context, Some(code)),
            None => self.read(set, context, None),
        }
    }

    /// Says whether a match ends before `character`.
    fn read(&self, set: &mut StateSet, context: &mut Context, character: Option<u32>) -> bool {
        // A match may start anywhere.
        set.insert(0);
        self.close(set, context.pass(character, self.interests, self.java_words()));
        let has_matched = set.contains(self.states.len() - 1);
        let Some(code) = character else { return has_matched };
        set.step_words(|index, states| {
            let word = &self.words[index];
            let taken =
                states & word.ascii.get(code as usize).copied().unwrap_or_else(|| self.taking(word, states, code));
            (taken << 1 | taken & word.repeating, taken >> 63 == 1)
        });
        has_matched
    }

    /// Those of `states` whose class holds a character past ASCII.
    fn taking(&self, word: &Word, states: u64, code: u32) -> u64 {
        let classes = self.wide_classes[word.wide_classes.clone()].iter().filter(|(_, own)| own & states != 0);
        classes.filter(|(class, _)| holds(self.alphabet.classes.spans(*class), code)).fold(0, |all, (_, own)| all | own)
    }

    /// Adds all that `set` leads to within `gap`.
    #[inline(always)]
    fn close(&self, set: &mut StateSet, gap: Gap) {
        let mut next_word = 0;
        while let Some(index) = set.next_word(next_word) {
            let word = &self.words[index];
            let mut followed = 0;
            next_word = index + 1;
            loop {
                // The carry runs from the first state that is in a run of optional ones to just past the run.
                let (sum, carries) = (set.word(index) & word.optional).overflowing_add(word.optional);
                let states = set.word(index) | sum ^ word.optional;
                set.set_word(index, states);
                if carries {
                    set.insert(64 * (index + 1));
                }
                let fresh = states & word.branching & !followed;
                if fresh == 0 {
                    break;
                }
                followed |= fresh;
                for state in Ones(fresh).map(|bit| 64 * index + bit) {
                    let target = match self.states[state] {
                        State::Split(target) | State::Jump(target) => target as usize,
                        State::Look(look) if gap.satisfies(look) => state + 1,
                        _ => continue,
                    };
                    // A loop may lead back to a word that was done with.
                    if set.insert(target) && target / 64 < index {
                        next_word = next_word.min(target / 64);
                    }
                }
            }
        }
    }
}
