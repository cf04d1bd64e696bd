//! What the automata of a list share: its classes, and which characters past ASCII those tell apart.
//!
//! The NFA reads characters, so that `\pL` is one state of it. The DFA reads bytes, so within a character its state
//! also holds the bytes so far. Most of those beginnings need no state of their own: under `\pL`, every one that leads
//! only to Han characters is as good as the first.

use super::byte_set::ByteSet;
use super::classes::{Classes, Span, holds, normalize};
use super::dialect::Dialect;
use super::encoding::{Encoding, FIRST_OF_SIZE, OVERLONG, Partial, SURROGATES};
use super::named_classes::unicode;
use crate::call::{Call, Result};

/// In older JDKs, the letters and digits of every script make words.
const ASCII_WORDS_SINCE: u8 = 19;

/// The first byte of each range that UTF-8 treats in its own way.
const UTF8_EDGES: [u8; 13] = [0x80, 0x90, 0xA0, 0xC0, 0xC2, 0xE0, 0xE1, 0xED, 0xEE, 0xF0, 0xF1, 0xF4, 0xF5];

/// What Java's word boundaries look at past ASCII.
pub struct JavaWords {
    /// A non-spacing mark is part of a word if it sits on a base.
    marks: Vec<Span>,
    /// The letters and digits of every script.
    bases: Vec<Span>,
    pub bases_are_words: bool,
}

impl JavaWords {
    fn new(cx: &Call, jdk: u8) -> Result<Self> {
        let category = |name| Ok(unicode(cx, name, jdk)?.expect("a category that is listed"));
        let mut marks = category("Mn")?;
        let mut bases = category("L")?;
        cx.extend(&mut bases, &category("Nd")?)?;
        normalize(&mut marks);
        normalize(&mut bases);
        Ok(Self { marks, bases, bases_are_words: jdk < ASCII_WORDS_SINCE })
    }

    pub fn is_mark(&self, code: u32) -> bool {
        code >= 0x80 && holds(&self.marks, code)
    }

    pub fn is_base(&self, code: u32) -> bool {
        if code < 0x80 { (code as u8).is_ascii_alphanumeric() } else { holds(&self.bases, code) }
    }
}

pub struct Alphabet {
    pub classes: Classes,
    pub java_words: Option<JavaWords>,
    /// From U+0080, the first of each run of characters that nothing tells apart.
    run_starts: Vec<u32>,
    /// From 0x80, the first of each run of bytes that nothing tells apart.
    pub byte_run_starts: ByteSet,
}

impl Alphabet {
    pub fn new(cx: &Call, classes: Classes, dialect: Dialect, has_word_boundaries: bool) -> Result<Self> {
        let java_words = match dialect {
            Dialect::Java(jdk) if has_word_boundaries => Some(JavaWords::new(cx, jdk)?),
            _ => None,
        };
        let of_words = java_words.iter().flat_map(|words| words.marks.iter().chain(&words.bases));
        let edges = classes.all_spans().iter().chain(of_words).flat_map(|&(first, last)| [first, last + 1]);
        let mut run_starts = cx.collect(edges.filter(|edge| (0x80..OVERLONG).contains(edge)))?;
        run_starts.sort_unstable();
        run_starts.dedup();

        let mut byte_run_starts = ByteSet::of(0x80..=0x80);
        if classes.encoding == Encoding::Latin1 {
            run_starts.iter().filter_map(|&code| u8::try_from(code).ok()).for_each(|byte| byte_run_starts.insert(byte));
        } else {
            UTF8_EDGES.into_iter().for_each(|byte| byte_run_starts.insert(byte));
            // Each byte of a run's first character is set apart. No run then starts behind any other byte.
            for (bytes, size) in run_starts.iter().map(|&code| classes.encoding.encode(code)) {
                bytes[..size].iter().flat_map(|&byte| [byte, byte + 1]).for_each(|byte| byte_run_starts.insert(byte));
            }
        }
        cx.extend(&mut run_starts, &FIRST_OF_SIZE[1..])?;
        cx.extend(&mut run_starts, &[SURROGATES.start, SURROGATES.end])?;
        run_starts.sort_unstable();
        Ok(Self { classes, java_words, run_starts, byte_run_starts })
    }

    /// The first beginning of a character that is as good as `partial`.
    pub fn simplest(&self, partial: Partial) -> Partial {
        let completions = partial.completions();
        let next_run = self.run_starts.partition_point(|&start| start <= completions.start);
        if !partial.is_in_range() || self.run_starts[next_run] < completions.end {
            return partial;
        }
        Partial { bits: self.run_starts[next_run - 1].div_ceil(completions.len() as u32), ..partial }
    }
}
