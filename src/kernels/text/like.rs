//! One pattern: classified once into vector filters, and a matcher for what they leave open.

use super::characters::Alphabet;
use super::heads::Heads;
use super::literal::Literal;
use super::matcher::{Bytes, Characters, Matcher};
use super::search::{SearchMemory, Searcher};
use super::strategy::Strategy;
use super::syntax::{self, Piece, Syntax};
use super::{affix, clue, sweep};
use crate::call::{Call, Result};
use crate::column::{Column, Rows};
use crate::driver::Block;
use crate::driver::MaskStats;
use crate::driver::strings::{self, Shortcut};
use crate::driver::{Job, nested, unary};
use crate::simd::{Simd, vectorized, with_backend};
use std::cell::RefCell;

/// The bytes that every match of a pattern starts with.
pub struct LiteralPrefix<'a> {
    /// Empty if the pattern ignores case.
    pub bytes: &'a [u8],
    pub rest: Rest,
}

/// What a pattern asks of a row after its [`LiteralPrefix`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rest {
    /// The pattern is an exact text.
    Nothing,
    /// The pattern is `prefix%`.
    Anything,
    Other,
}

pub struct Like {
    matcher: Matcher,
    /// The sizes that a row can have, if its cases have the usual lengths.
    least: usize,
    most: usize,
    /// The pieces that are the rarest two literals between `%`s.
    floating: [Option<usize>; 2],
    /// It has a `_`, so the matcher may try one literal many times in a row.
    may_retry: bool,
    /// The filters alone prove a match.
    is_simple: bool,
    /// It has stray bytes that must not match part of a character, so bytes can't match it at all.
    needs_characters: bool,
    /// How each case of another length starts. Only rows that hold one need matching by characters.
    odd_cases: Vec<Literal<'static>>,
    high_byte: Option<Literal<'static>>,
}

impl Like {
    pub fn new(cx: &Call, name: &str, text: &[u8], syntax: Syntax) -> Result<Self> {
        let parsed = syntax::parse(cx, name, text, syntax)?;
        let has_skips = parsed.iter().any(|piece| matches!(piece, Piece::Skip(_)));
        let counts_characters = syntax.case.is_unicode() || has_skips && !syntax.binary;
        let needs_characters = counts_characters && str::from_utf8(text).is_err();
        let alphabet = Alphabet { case: syntax.case, decodes: syntax.case.is_unicode() || needs_characters };

        let (mut pieces, mut odd_cases, mut least, mut most) = (Vec::new(), Vec::<Literal>::new(), 0, 0usize);
        let mut note_odd = |start: [u8; 2]| match odd_cases.iter().any(|known| *known.bytes == start) {
            true => Ok(()),
            false => cx.push(&mut odd_cases, Literal::new(cx, &start, Alphabet::BYTES, |_| Ok(()))?),
        };
        cx.reserve(&mut pieces, parsed.len())?;
        for piece in parsed {
            let (piece, shortest, longest) = match piece {
                Piece::Literal(bytes) => {
                    let literal = Literal::new(cx, &bytes, alphabet, &mut note_odd)?;
                    let size = literal.len();
                    (Piece::Literal(literal), size, size)
                }
                Piece::Skip(count) => (Piece::Skip(count), count, if syntax.binary { count } else { 4 * count }),
                Piece::Any => (Piece::Any, 0, usize::MAX),
            };
            pieces.push(piece);
            (least, most) = (least + shortest, most.saturating_add(longest));
        }

        use Piece::{Any, Literal as Text};
        let is_simple = matches!(
            pieces[..],
            [] | [Any] | [Text(_)] | [Text(_), Any] | [Any, Text(_)] | [Text(_), Any, Text(_)] | [Any, Text(_), Any]
        );
        let matcher = Matcher::new(pieces, syntax.binary);
        let rarest = |except: Option<&[u8]>| {
            let literals = matcher.floating().filter(|(_, literal)| Some(&*literal.bytes) != except);
            literals.min_by_key(|(_, literal)| literal.commonness())
        };
        let first = rarest(None);
        let floating =
            [first, rarest(first.map(|(_, literal)| &*literal.bytes))].map(|found| found.map(|(index, _)| index));
        let high_byte = if odd_cases.is_empty() { None } else { Some(Literal::high_byte(cx)?) };
        Ok(Self {
            matcher,
            least,
            most,
            floating,
            may_retry: has_skips,
            is_simple,
            needs_characters,
            odd_cases,
            high_byte,
        })
    }

    pub fn strategy(&self) -> Strategy {
        use Piece::{Any, Literal as Text};
        match self.matcher.pieces[..] {
            _ if self.needs_characters => Strategy::Characters,
            [] | [Text(_)] => Strategy::Exact,
            [Any] | [Text(_), Any] => Strategy::Prefix,
            [Any, Text(_)] => Strategy::Suffix,
            [Text(_), Any, Text(_)] => Strategy::PrefixAndSuffix,
            [Any, Text(_), Any] => Strategy::Substring,
            _ => Strategy::Segments,
        }
    }

    pub fn literal_prefix(&self) -> LiteralPrefix<'_> {
        let (bytes, rest) = match &self.matcher.pieces[..] {
            [Piece::Literal(first), rest @ ..] if first.spelling.alphabet.case == super::Case::Sensitive => {
                (&*first.bytes, rest)
            }
            all => (&[][..], all),
        };
        let rest = match rest {
            [] => Rest::Nothing,
            [Piece::Any] => Rest::Anything,
            _ => Rest::Other,
        };
        LiteralPrefix { bytes, rest }
    }

    /// Runs the pattern over a column of BYTES.
    pub fn test_column(&self, cx: &Call, column: &Column, job: &Job, memory: &mut SearchMemory) -> Result {
        let memory = RefCell::new(memory);
        unary::evaluate(cx, column, job, |column, job| {
            Searcher::new().remembering(&mut memory.borrow_mut(), |searcher| {
                let searcher = RefCell::new(searcher);
                with_backend!(cx.backend, |s| {
                    let shortcut: Shortcut =
                        &|block, stats| self.shortcut(s, cx, &mut searcher.borrow_mut(), column, block, stats);
                    strings::evaluate_with_shortcut(s, cx, job, [column], Some(shortcut), &mut |[rows], live| {
                        self.matches(s, &mut searcher.borrow_mut(), 0, rows, live)
                    })
                })
            })
        })
    }

    /// Sets `block.hits` to the live rows of `block` that match. `column` is the whole column.
    pub fn test_block(&self, cx: &Call, column: &Column, block: &mut Block, memory: &mut SearchMemory) -> Result {
        let column = block.slice(column);
        nested(block.rows, Some(block.live), [Some(block.hits), None], |job| self.test_column(cx, &column, job, memory))
            .map_err(|failed| cx.shift(failed, block.first))
    }

    /// The `live` rows that match.
    pub fn test_rows(
        &self,
        cx: &Call,
        rows: &Rows,
        live: u64,
        scratch: &mut Searcher,
        memory: &mut SearchMemory,
    ) -> u64 {
        scratch.remembering(memory, |searcher| with_backend!(cx.backend, |s| self.matches(s, searcher, 0, rows, live)))
    }

    /// The literal of a pattern `%literal%`.
    pub fn needle(&self) -> Option<&[u8]> {
        if let [Piece::Any, Piece::Literal(literal), Piece::Any] = &self.matcher.pieces[..] {
            Some(&literal.bytes)
        } else {
            None
        }
    }

    /// This pattern's [`Shortcut`](crate::driver::strings::Shortcut).
    pub fn shortcut<S: Simd>(
        &self,
        s: S,
        cx: &Call,
        searcher: &mut Searcher,
        column: &Column,
        block: &mut Block,
        stats: MaskStats,
    ) {
        let pieces = &self.matcher.pieces[..];
        match (pieces, self.floating[0].map(|index| &pieces[index])) {
            _ if self.needs_characters || !self.odd_cases.is_empty() => {}
            ([Piece::Literal(literal)] | [Piece::Literal(literal), Piece::Any], _) => {
                let heads = Heads { literals: std::slice::from_ref(literal), is_whole: pieces.len() == 1 };
                heads.answer(s, column, block, stats);
            }
            // An anchored literal would rule rows out more cheaply than a search.
            ([Piece::Any, .., Piece::Any], Some(Piece::Literal(rarest))) => {
                clue::drop_words_without(cx, rarest, column, block, stats);
                searcher.has_swept = sweep::sweep(s, searcher, rarest, self.is_simple, column, block);
            }
            _ => {}
        }
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        4 + if self.floating[0].is_some() { 8 } else { 0 }
            + if self.is_simple { 0 } else { 8 }
            + 4 * self.odd_cases.len()
    }

    /// The `live` rows that match. `id` tells the patterns of a call apart.
    pub fn matches<S: Simd>(&self, s: S, searcher: &mut Searcher, id: usize, rows: &Rows, live: u64) -> u64 {
        let (mut found, mut open) = (0, live);
        if !self.needs_characters {
            found = vectorized!(s, self.by_bytes(s, searcher, id, rows, live));
            open = self.with_odd_cases(s, searcher, rows, live & !found);
        }
        if open == 0 { found } else { found | self.matcher.matches(Characters, rows, open) }
    }

    #[inline(always)]
    fn by_bytes<S: Simd>(&self, s: S, searcher: &mut Searcher, id: usize, rows: &Rows, mut live: u64) -> u64 {
        let pieces = &self.matcher.pieces[..];
        if self.needle().is_none() {
            live &= affix::sized(s, rows, self.least, self.most);
        }
        if let [Piece::Literal(first), ..] = pieces {
            live = affix::prefix(s, first, rows, live);
        }
        if let ([_, .., Piece::Literal(last)], 1..) = (pieces, live) {
            live = affix::suffix(s, last, rows, live);
        }
        for (rank, index) in self.floating.iter().map_while(|&index| index).enumerate() {
            // A filter pays only if it spares the matcher enough rows, or many tries at the pieces before it.
            let spares_enough = live.count_ones() > [4, 24][rank] && !searcher.has_swept;
            let is_worthwhile = self.is_simple || spares_enough || self.may_retry && index > 1;
            if let (Piece::Literal(literal), true) = (&pieces[index], is_worthwhile) {
                live = searcher.search(s, literal, id + 8 * rank, rows, live);
            }
        }
        if self.is_simple || live == 0 {
            return live;
        }
        self.matcher.matches(Bytes(s), rows, live)
    }

    fn with_odd_cases<S: Simd>(&self, s: S, searcher: &mut Searcher, rows: &Rows, live: u64) -> u64 {
        let (Some(high_byte), 1..) = (&self.high_byte, live) else { return 0 };
        match searcher.search(s, high_byte, 14, rows, live) {
            0 => 0,
            _ => self.odd_cases.iter().fold(0, |found, start| found | searcher.search(s, start, 15, rows, live)),
        }
    }
}
