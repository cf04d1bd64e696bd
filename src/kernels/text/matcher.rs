//! Matching one row against a whole pattern.
//!
//! The run before the first `%` is anchored at the start, and the one after the last at the end. Each run between
//! takes its leftmost match, which leaves the most room for the rest, so nothing is ever taken back.

use super::characters::{first_character, last_character};
use super::finder::{Probes, ROW_PROBES};
use super::literal::Literal;
use super::syntax::Piece;
use crate::column::Text;
use crate::simd::Simd;

type Run<'a> = &'a [Piece<Literal<'static>>];

pub struct Matcher {
    pub pieces: Vec<Piece<Literal<'static>>>,
    /// The first `%` and the last.
    wildcards: Option<(usize, usize)>,
    binary: bool,
}

/// How literals are matched. Positions are in bytes.
trait Reader: Copy {
    fn follows(self, literal: &Literal, text: Text, at: usize) -> Option<usize>;
    fn precedes(self, literal: &Literal, text: Text, end: usize) -> Option<usize>;
    /// Where to search again if this occurrence won't do, and where it ends.
    fn find(self, literal: &Literal, text: Text, from: usize) -> Option<(usize, usize)>;
}

#[derive(Clone, Copy)]
struct Bytes<S>(S);

impl<S: Simd> Reader for Bytes<S> {
    #[inline(always)]
    fn follows(self, literal: &Literal, text: Text, at: usize) -> Option<usize> {
        (at + literal.len() <= text.size && literal.starts(&text.padded[at..])).then_some(at + literal.len())
    }

    #[inline(always)]
    fn precedes(self, literal: &Literal, text: Text, end: usize) -> Option<usize> {
        end.checked_sub(literal.len()).filter(|&start| literal.starts(&text.padded[start..]))
    }

    #[inline(always)]
    fn find(self, literal: &Literal, text: Text, from: usize) -> Option<(usize, usize)> {
        let start = Probes::<S, ROW_PROBES>::new(self.0, literal).find(self.0, literal, text, from)?;
        Some((start + 1, start + literal.len()))
    }
}

#[derive(Clone, Copy)]
struct Characters;

impl Reader for Characters {
    fn follows(self, literal: &Literal, text: Text, at: usize) -> Option<usize> {
        literal.spelling.follows(text.bytes(), at)
    }

    fn precedes(self, literal: &Literal, text: Text, end: usize) -> Option<usize> {
        literal.spelling.precedes(text.bytes(), end)
    }

    fn find(self, literal: &Literal, text: Text, from: usize) -> Option<(usize, usize)> {
        let (start, end) = literal.spelling.find(text.bytes(), from)?;
        Some((start + first_character(&text.bytes()[start..]).1, end))
    }
}

fn is_any<T>(piece: &Piece<T>) -> bool {
    matches!(piece, Piece::Any)
}

impl Matcher {
    pub fn new(pieces: Vec<Piece<Literal<'static>>>, binary: bool) -> Self {
        let wildcards = pieces.iter().position(is_any).zip(pieces.iter().rposition(is_any));
        Self { pieces, wildcards, binary }
    }

    /// The literals between `%`s, with their places among the pieces.
    pub fn floating(&self) -> impl Iterator<Item = (usize, &Literal<'static>)> {
        let (first, last) = self.wildcards.unwrap_or_default();
        (first..last).filter_map(|index| {
            if let Piece::Literal(literal) = &self.pieces[index] { Some((index, literal)) } else { None }
        })
    }

    /// Misses only matches that need a case of another length.
    #[inline(always)]
    pub fn by_bytes<S: Simd>(&self, s: S, text: Text) -> bool {
        self.run(Bytes(s), text).is_some()
    }

    #[inline(never)]
    pub fn by_characters(&self, text: &[u8]) -> bool {
        self.run(Characters, Text::exact(text)).is_some()
    }

    #[inline(always)]
    fn run(&self, reader: impl Reader, text: Text) -> Option<()> {
        let head = self.wildcards.map_or(self.pieces.len(), |(first, _)| first);
        let mut at = self.forward(reader, &self.pieces[..head], text, 0)?;
        let Some((first, last)) = self.wildcards else { return (at == text.size).then_some(()) };
        let end = self.backward(reader, &self.pieces[last + 1..], text).filter(|&end| at <= end)?;
        let text = Text { size: end, ..text };
        for run in self.pieces[first..last].split(is_any) {
            let [Piece::Literal(literal), rest @ ..] = run else { continue };
            at = loop {
                let (retry, end) = reader.find(literal, text, at)?;
                match self.forward(reader, rest, text, end) {
                    Some(end) => break end,
                    None => at = retry,
                }
            };
        }
        Some(())
    }

    /// Where `run` ends, if it starts at `at`.
    #[inline(always)]
    fn forward(&self, reader: impl Reader, run: Run, text: Text, mut at: usize) -> Option<usize> {
        for piece in run {
            match piece {
                Piece::Literal(literal) => at = reader.follows(literal, text, at)?,
                Piece::Skip(count) => at = self.skip(text.bytes(), at, *count)?,
                Piece::Any => {}
            }
        }
        Some(at)
    }

    #[inline(always)]
    fn skip(&self, text: &[u8], mut at: usize, count: usize) -> Option<usize> {
        if self.binary || text.get(at..at + count)?.is_ascii() {
            return Some(at + count).filter(|&end| end <= text.len());
        }
        for _ in 0..count {
            at += first_character(text.get(at..).filter(|rest| !rest.is_empty())?).1;
        }
        Some(at)
    }

    /// Where `run` starts, if it ends the text.
    #[inline(always)]
    fn backward(&self, reader: impl Reader, run: Run, text: Text) -> Option<usize> {
        let mut end = text.size;
        for piece in run.iter().rev() {
            match piece {
                Piece::Literal(literal) => end = reader.precedes(literal, text, end)?,
                Piece::Skip(count) if self.binary => end = end.checked_sub(*count)?,
                Piece::Skip(count) => {
                    for _ in 0..*count {
                        end -= last_character(Some(&text.padded[..end]).filter(|rest| !rest.is_empty())?).1;
                    }
                }
                Piece::Any => {}
            }
        }
        Some(end)
    }
}
