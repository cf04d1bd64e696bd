//! Matching rows against a whole pattern.
//!
//! The run before the first `%` is anchored at the start, and the one after the last at the end. Each run between
//! takes its leftmost match, which leaves the most room for the rest, so nothing is ever taken back. All the rows
//! take one run before any takes the next, which keeps the branches of one row from stalling the others.

use super::characters::{first_character, last_character};
use super::literal::Literal;
use super::search::find_in_each;
use super::syntax::Piece;
use crate::column::{Rows, Text, select};
use crate::simd::Simd;

type Run<'a> = &'a [Piece<Literal<'static>>];

pub struct Matcher {
    pub pieces: Vec<Piece<Literal<'static>>>,
    /// The first `%` and the last.
    wildcards: Option<(usize, usize)>,
    binary: bool,
}

/// How literals are matched. Positions are in bytes.
pub trait Reader: Copy {
    fn follows(self, literal: &Literal, text: Text, at: usize) -> Option<usize>;
    fn precedes(self, literal: &Literal, text: Text, end: usize) -> Option<usize>;
    /// Moves the cursor of each live row on to where `literal` next starts, and gives the rows where it does.
    fn find(self, literal: &Literal, rows: &Rows, live: u64, cursors: &mut [usize; 64]) -> u64;
    /// Where a literal that was found at `start` ends, and where to search again if it won't do.
    fn pass(self, literal: &Literal, text: Text, start: usize) -> (usize, usize);
}

/// Misses only matches that need a case of another length.
#[derive(Clone, Copy)]
pub struct Bytes<S>(pub S);

impl<S: Simd> Reader for Bytes<S> {
    #[inline(always)]
    fn follows(self, literal: &Literal, text: Text, at: usize) -> Option<usize> {
        (at + literal.len() <= text.size && literal.check().starts(&text.padded[at..])).then_some(at + literal.len())
    }

    #[inline(always)]
    fn precedes(self, literal: &Literal, text: Text, end: usize) -> Option<usize> {
        end.checked_sub(literal.len()).filter(|&start| literal.check().starts(&text.padded[start..]))
    }

    fn find(self, literal: &Literal, rows: &Rows, live: u64, cursors: &mut [usize; 64]) -> u64 {
        find_in_each(self.0, literal, rows, live, cursors, false).all
    }

    #[inline(always)]
    fn pass(self, literal: &Literal, _: Text, start: usize) -> (usize, usize) {
        (start + literal.len(), start + 1)
    }
}

#[derive(Clone, Copy)]
pub struct Characters;

impl Reader for Characters {
    fn follows(self, literal: &Literal, text: Text, at: usize) -> Option<usize> {
        literal.spelling.follows(text.bytes(), at)
    }

    fn precedes(self, literal: &Literal, text: Text, end: usize) -> Option<usize> {
        literal.spelling.precedes(text.bytes(), end)
    }

    fn find(self, literal: &Literal, rows: &Rows, live: u64, cursors: &mut [usize; 64]) -> u64 {
        rows.select(live, |row, text| {
            literal.spelling.find(text.bytes(), cursors[row]).inspect(|found| cursors[row] = found.0).is_some()
        })
    }

    fn pass(self, literal: &Literal, text: Text, start: usize) -> (usize, usize) {
        (
            self.follows(literal, text, start).expect("it was found there"),
            start + first_character(&text.bytes()[start..]).1,
        )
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

    /// The `live` rows that match.
    #[inline(never)]
    pub fn matches(&self, reader: impl Reader, rows: &Rows, mut live: u64) -> u64 {
        let Some((first, last)) = self.wildcards else {
            return select!(rows, live, |_, text| self.forward(reader, &self.pieces, text, 0) == Some(text.size));
        };
        let mut cursors = [0; 64];
        if first != 0 {
            live = select!(rows, live, |row, text| {
                self.forward(reader, &self.pieces[..first], text, 0).inspect(|&end| cursors[row] = end).is_some()
            });
        }
        for run in self.pieces[first..last].split(is_any) {
            let [Piece::Literal(literal), rest @ ..] = run else { continue };
            let mut searching = std::mem::take(&mut live);
            while searching != 0 {
                searching = reader.find(literal, rows, searching, &mut cursors);
                let passed = select!(rows, searching, |row, text| {
                    let (end, retry) = reader.pass(literal, text, cursors[row]);
                    let end = self.forward(reader, rest, text, end);
                    cursors[row] = end.unwrap_or(retry);
                    end.is_some()
                });
                (live, searching) = (live | passed, searching & !passed);
            }
            if live == 0 {
                break;
            }
        }
        match &self.pieces[last + 1..] {
            [] => live,
            tail => select!(rows, live, |row, text| self
                .backward(reader, tail, text)
                .is_some_and(|start| cursors[row] <= start)),
        }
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
