//! Chooses the quickest matcher that fits an expression, and gives each row to one that reads it rightly.

use super::alphabet::Alphabet;
use super::determinize::determinize;
use super::dfa::Dfa;
use super::dialect::Encoding;
use super::expression::{Node, class_of, holds};
use super::limits::Budget;
use super::literals::Prefilter;
use super::nfa::Nfa;
use super::skip::Skip;
use super::word_marks::WordMarks;
use crate::call::{Call, Result, Shared};
use crate::column::Rows;
use crate::simd::Ones;
use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, ClassUnicode, Look};
use std::fmt;

/// With more ranges past ASCII than this in its classes, repeats written out, a DFA over bytes takes tens of
/// milliseconds to build and its table outgrows the cache. It allows `\pL{2}`.
const MOST_BYTE_LEVEL_RANGES: usize = 1500;

enum Strategy {
    /// A DFA reads the bytes.
    Bytes(Dfa),
    /// A DFA reads a symbol for each character. ASCII rows need no translation.
    Symbols(Dfa, Alphabet),
    /// Any DFA would be too large.
    Simulation,
}

pub struct Automaton {
    strategy: Strategy,
    nfa: Nfa,
    skip: Skip,
    encoding: Encoding,
    /// For Java's word boundaries. A row with one of these needs the NFA.
    marks: Option<Shared<WordMarks>>,
    /// A class holds U+FFFD, which in Java an invalid sequence matches.
    matches_invalid: bool,
    /// RE2 tries every byte as a start, so `\B` alone matches in the middle of a character.
    matches_within_characters: bool,
}

fn latin1(class: &ClassUnicode) -> Class {
    let mut class = class.clone();
    class.intersect(&class_of(&[('\0', '\u{FF}')]));
    let ranges = class.iter().map(|range| ClassBytesRange::new(range.start() as u8, range.end() as u8));
    Class::Bytes(ClassBytes::new(ranges))
}

impl Strategy {
    fn choose(cx: &Call, node: &Node, encoding: Encoding, budget: &mut Budget) -> Result<Self> {
        if encoding == Encoding::Latin1 {
            return Ok(determinize(cx, node, &latin1, budget)?.map_or(Self::Simulation, Self::Bytes));
        }
        let wide_ranges = |class: &ClassUnicode| class.iter().filter(|range| !range.end().is_ascii()).count();
        let is_light = node.size(wide_ranges) <= MOST_BYTE_LEVEL_RANGES + node.size(|_| 1);
        if is_light && let Some(dfa) = determinize(cx, node, &|class| Class::Unicode(class.clone()), budget)? {
            return Ok(Self::Bytes(dfa));
        }
        let is_ascii = !node.any(&mut |node| matches!(node, Node::Class(class) if !class.is_ascii()));
        if !is_ascii
            && budget.allows_table()
            && let Some(alphabet) = Alphabet::new(cx, node)?
            && let Some(dfa) = determinize(cx, node, &|class| Class::Bytes(alphabet.symbols(class)), budget)?
        {
            return Ok(Self::Symbols(dfa, alphabet));
        }
        Ok(Self::Simulation)
    }
}

impl Automaton {
    /// The automata of a list share `marks`, which the first that needs them makes.
    pub(super) fn new(
        cx: &Call,
        node: &Node,
        prefilter: Option<&Prefilter>,
        encoding: Encoding,
        budget: &mut Budget,
        marks: &mut Option<Shared<WordMarks>>,
    ) -> Result<Self> {
        let is_java = encoding == Encoding::LossyUtf8;
        let has_boundary = node.any(&mut |node| matches!(node, Node::Look(Look::WordAscii | Look::WordAsciiNegate)));
        let has_replacement = node.any(&mut |node| matches!(node, Node::Class(class) if holds(class.ranges(), 0xFFFD)));
        let needs_marks = is_java && has_boundary;
        if needs_marks && marks.is_none() {
            *marks = Some(Shared::new(cx, WordMarks::new())?);
        }
        Ok(Self {
            nfa: Nfa::new(cx, node)?,
            strategy: Strategy::choose(cx, node, encoding, budget)?,
            skip: Skip::new(node, prefilter),
            encoding,
            marks: marks.clone().filter(|_| needs_marks),
            matches_invalid: is_java && has_replacement,
            matches_within_characters: encoding == Encoding::Utf8
                && node.matches_empty(|look| look == Look::WordAsciiNegate),
        })
    }

    pub(super) fn has_dfa(&self) -> bool {
        !matches!(self.strategy, Strategy::Simulation)
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        if self.has_dfa() { 100 } else { 2000 }
    }

    /// The `live` rows that match.
    pub fn matches(&self, rows: &Rows, live: u64) -> u64 {
        let (dfa, decoded) = match &self.strategy {
            Strategy::Simulation => return rows.select(live, |_, text| self.matches_decoded(text.bytes())),
            Strategy::Symbols(dfa, _) => (dfa, rows.select(live, |_, text| !text.bytes().is_ascii())),
            Strategy::Bytes(dfa) if self.matches_invalid || self.marks.is_some() => {
                (dfa, rows.select(live, |_, text| self.needs_decoding(text.bytes())))
            }
            Strategy::Bytes(dfa) => (dfa, 0),
        };
        let stepped = Ones(live & !decoded).map(|row| {
            let text = rows.text(row);
            (row, text, self.skip.earliest_start(text.bytes()))
        });
        dfa.matches_rows(stepped) | rows.select(decoded, |_, text| self.matches_decoded(text.bytes()))
    }

    fn has_marks(&self, text: &[u8]) -> bool {
        self.marks.as_ref().is_some_and(|marks| marks.occur_in(text))
    }

    /// Whether a DFA over bytes would read the row otherwise than Java.
    fn needs_decoding(&self, text: &[u8]) -> bool {
        !text.is_ascii() && (self.matches_invalid && str::from_utf8(text).is_err() || self.has_marks(text))
    }

    #[inline(never)]
    fn matches_decoded(&self, text: &[u8]) -> bool {
        if self.matches_within_characters && self.characters(text).any(|(_, size)| size > 1) {
            return true;
        }
        match &self.strategy {
            Strategy::Symbols(dfa, alphabet) if !self.has_marks(text) => {
                dfa.matches(self.characters(text).map(|(code, _)| alphabet.symbol(code)))
            }
            _ => self.nfa.matches(text, self.encoding, self.marks.as_deref()),
        }
    }

    /// The code point and size of each.
    #[inline(always)]
    fn characters(&self, mut text: &[u8]) -> impl Iterator<Item = (u32, usize)> {
        let encoding = self.encoding;
        std::iter::from_fn(move || {
            let (code, size) = (!text.is_empty()).then(|| encoding.decode(text))?;
            text = &text[size..];
            Some((code, size))
        })
    }
}

impl fmt::Display for Automaton {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.strategy {
            Strategy::Bytes(dfa) => write!(f, "DFA of {} states", dfa.states()),
            Strategy::Symbols(dfa, _) => write!(f, "DFA of {} states over characters", dfa.states()),
            Strategy::Simulation => write!(f, "NFA of {} states", self.nfa.states()),
        }
    }
}
