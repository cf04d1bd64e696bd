//! Matching rows against a whole pattern.
//!
//! The `%`s cut a pattern into segments. The segment before the first `%` is anchored at the start of the row, and the
//! one after the last at its end. Each floating segment between takes its leftmost match, which leaves the most room
//! for the rest, so nothing is ever taken back.
//!
//! Each row has a cursor. All the rows take one piece before any takes the next, which keeps the mispredicted
//! branches of one row from stalling the others.

use super::characters::Alphabet;
use super::literal::{Literal, LiteralPool, PooledLiteral};
use super::optimization::Optimization;
use super::search::{Cursors, find_in_each_row};
use super::shift_and::{self, Symbol};
use super::syntax::Piece;
use crate::column::{Rows, Text, select};
use crate::simd::{Ones, Simd};

/// How many false starts a row makes between two looks at whether Shift-And would be quicker.
const FALSE_STARTS_BETWEEN_CHECKS: usize = 4;
/// Shift-And reads about this many bytes in the time of one false start, and [`FALSE_START_BYTES_PER_SYMBOL`] more for
/// each symbol of the segment. Set by the `underscores` cohort.
const FALSE_START_BYTES: usize = 32;
const FALSE_START_BYTES_PER_SYMBOL: usize = 4;

type Segment<'a> = &'a [Piece<PooledLiteral>];

pub struct Matcher {
    pub pool: LiteralPool,
    pub pieces: Vec<Piece<PooledLiteral>>,
    /// The pieces of the floating segments. `None` if the pattern has no `%`.
    pub floating: Option<std::ops::Range<usize>>,
    /// What a `_` takes one character of.
    underscore: Alphabet,
}

/// How literals are compared with text. Positions are in bytes.
pub trait Comparer: Copy {
    /// Where `literal` ends, if it starts at `at`.
    fn match_from(self, literal: &Literal, text: Text, at: usize) -> Option<usize>;
    /// Where `literal` starts, if it ends at `end`.
    fn match_until(self, literal: &Literal, text: Text, end: usize) -> Option<usize>;
    /// Moves the cursor of each live row on to where `literal` next starts, and gives the rows where it does.
    fn find(self, literal: &Literal, rows: &Rows, live: u64, cursors: &mut Cursors) -> u64;
    /// Where a literal that was found at `start` ends.
    fn end_of(self, literal: &Literal, text: Text, start: usize) -> usize;
    /// The next place after `start` where a literal could begin.
    fn next_start(self, literal: &Literal, text: Text, start: usize) -> usize;
}

/// Compares bytes. It misses only the matches that need a length-changing fold.
#[derive(Clone, Copy)]
pub struct ByBytes<S>(pub S);

impl<S: Simd> Comparer for ByBytes<S> {
    #[inline(always)]
    fn match_from(self, literal: &Literal, text: Text, at: usize) -> Option<usize> {
        let end = at + literal.len();
        (end <= text.size && literal.verifier().is_prefix_of(&text.padded[at..])).then_some(end)
    }

    #[inline(always)]
    fn match_until(self, literal: &Literal, text: Text, end: usize) -> Option<usize> {
        end.checked_sub(literal.len()).filter(|&start| literal.verifier().is_prefix_of(&text.padded[start..]))
    }

    fn find(self, literal: &Literal, rows: &Rows, live: u64, cursors: &mut Cursors) -> u64 {
        find_in_each_row(self.0, literal, rows, live, cursors)
    }

    #[inline(always)]
    fn end_of(self, literal: &Literal, _: Text, start: usize) -> usize {
        start + literal.len()
    }

    #[inline(always)]
    fn next_start(self, _: &Literal, _: Text, start: usize) -> usize {
        start + 1
    }
}

/// Decodes and folds the text, which is always right and several times slower.
#[derive(Clone, Copy)]
pub struct ByCharacters;

impl Comparer for ByCharacters {
    fn match_from(self, literal: &Literal, text: Text, at: usize) -> Option<usize> {
        literal.kmp.match_from(text.bytes(), at)
    }

    fn match_until(self, literal: &Literal, text: Text, end: usize) -> Option<usize> {
        literal.kmp.match_until(text.bytes(), end)
    }

    fn find(self, literal: &Literal, rows: &Rows, live: u64, cursors: &mut Cursors) -> u64 {
        rows.select(live, |row, text| {
            let found = literal.kmp.find(text.bytes(), cursors[row]);
            move_to(&mut cursors[row], found.map(|found| found.start))
        })
    }

    fn end_of(self, literal: &Literal, text: Text, start: usize) -> usize {
        self.match_from(literal, text, start).expect("it was found there")
    }

    fn next_start(self, literal: &Literal, text: Text, start: usize) -> usize {
        start + literal.kmp.alphabet.first(&text.bytes()[start..]).1
    }
}

/// Moves a cursor to `position` if there is one, and says whether there is.
#[inline(always)]
fn move_to(cursor: &mut usize, position: Option<usize>) -> bool {
    *cursor = position.unwrap_or(*cursor);
    position.is_some()
}

impl Matcher {
    pub fn new(pool: LiteralPool, pieces: Vec<Piece<PooledLiteral>>, binary: bool) -> Self {
        let first_percent = pieces.iter().position(|piece| piece.has_percent);
        let last_percent = pieces.iter().rposition(|piece| piece.has_percent);
        let floating = first_percent.zip(last_percent).map(|(first, last)| first + 1..last + 1);
        let underscore = Alphabet { decodes: !binary, ..pool.alphabet };
        Self { pool, pieces, floating, underscore }
    }

    /// The literal of the piece at `index`.
    #[inline(always)]
    pub fn literal(&self, index: usize) -> Literal<'_> {
        self.pool.get(&self.pieces[index].literal)
    }

    /// The `live` rows that match.
    #[inline(never)]
    pub fn matches(&self, comparer: impl Comparer, rows: &Rows, mut live: u64) -> u64 {
        let cursors = &mut [0; 64];
        let Some(floating) = self.floating.clone() else {
            live = self.match_forward(comparer, &self.pieces, rows, live, cursors);
            return select!(rows, live, |row, text| cursors[row] == text.size);
        };
        live = self.match_forward(comparer, &self.pieces[..floating.start], rows, live, cursors);
        for segment in self.pieces[floating.clone()].split_inclusive(|piece| piece.has_percent) {
            if live == 0 {
                return 0;
            }
            live = self.find_segment(comparer, segment, rows, live, cursors);
        }
        match &self.pieces[floating.end..] {
            [] => live,
            last => select!(rows, live, |row, text| {
                self.match_backward(comparer, last, text).is_some_and(|start| cursors[row] <= start)
            }),
        }
    }

    /// The `live` rows in which `pieces` start at the cursor. It moves to their end.
    #[inline(never)]
    fn match_forward(
        &self,
        comparer: impl Comparer,
        pieces: Segment,
        rows: &Rows,
        mut live: u64,
        cursors: &mut Cursors,
    ) -> u64 {
        for piece in pieces {
            let literal = &self.pool.get(&piece.literal);
            if live == 0 || literal.is_empty() && piece.underscores == 0 {
                break;
            }
            live = select!(rows, live, |row, text| {
                let end = comparer.match_from(literal, text, cursors[row]);
                move_to(&mut cursors[row], end.and_then(|end| self.skip_underscores(piece, text, end)))
            });
        }
        live
    }

    #[inline(always)]
    fn skip_underscores(&self, piece: &Piece<PooledLiteral>, text: Text, at: usize) -> Option<usize> {
        match piece.underscores {
            0 => Some(at),
            count => self.underscore.skip(text.bytes(), at, count as usize),
        }
    }

    /// Where `segment` starts, if it ends the text.
    #[inline(always)]
    fn match_backward(&self, comparer: impl Comparer, segment: Segment, text: Text) -> Option<usize> {
        let mut end = text.size;
        for piece in segment.iter().rev() {
            end = self.underscore.skip_back(text.bytes(), end, piece.underscores as usize)?;
            end = comparer.match_until(&self.pool.get(&piece.literal), text, end)?;
        }
        Some(end)
    }

    /// The `live` rows that hold `segment` after their cursor. It moves to the end of the first match.
    ///
    /// This finds the segment's first literal, checks the rest behind it, and tries again after a false start. That
    /// could take the row's length times the segment's, so a row with many false starts goes to Shift-And.
    #[inline(always)]
    fn find_segment(
        &self,
        comparer: impl Comparer,
        segment: Segment,
        rows: &Rows,
        live: u64,
        cursors: &mut Cursors,
    ) -> u64 {
        let (first, rest) = segment.split_first().expect("a segment has a piece");
        let literal = &self.pool.get(&first.literal);
        if rest.is_empty() && first.underscores == 0 {
            let found = comparer.find(literal, rows, live, cursors);
            return select!(rows, found, |row, text| {
                cursors[row] = comparer.end_of(literal, text, cursors[row]);
                true
            });
        }
        let mut next_starts: Cursors = [0; 64];
        let mut progress = Progress { at_last_check: None, eligible: live };
        let mut searching = live;
        let mut found = 0;
        let mut false_starts = 0;
        loop {
            searching = comparer.find(literal, rows, searching, cursors);
            let started = select!(rows, searching, |row, text| {
                next_starts[row] = comparer.next_start(literal, text, cursors[row]);
                let end = comparer.end_of(literal, text, cursors[row]);
                move_to(&mut cursors[row], self.skip_underscores(first, text, end))
            });
            found |= self.match_forward(comparer, rest, rows, started, cursors);
            searching &= !found;
            for row in Ones(searching) {
                cursors[row] = next_starts[row];
            }
            false_starts += 1;
            if false_starts % FALSE_STARTS_BETWEEN_CHECKS == 0 && searching != 0 {
                let slow = self.slow_rows(segment, rows, searching, cursors, &mut progress);
                found |= self.find_by_shift_and(segment, rows, slow, cursors);
                searching &= !slow;
            }
            if searching == 0 {
                return found;
            }
        }
    }

    /// Those of the `live` rows in which Shift-And would have come further since the last check.
    #[inline(never)]
    fn slow_rows(&self, segment: Segment, rows: &Rows, live: u64, cursors: &Cursors, progress: &mut Progress) -> u64 {
        let Some(before) = progress.at_last_check.replace(*cursors) else { return 0 };
        let length = |piece: &Piece<PooledLiteral>| self.pool.get(&piece.literal).len() + piece.underscores as usize;
        let symbols: usize = segment.iter().map(length).sum();
        let least_progress = FALSE_STARTS_BETWEEN_CHECKS * (FALSE_START_BYTES + FALSE_START_BYTES_PER_SYMBOL * symbols);
        let slow = rows.select(live & progress.eligible, |row, _| cursors[row] - before[row] < least_progress);
        if self.underscore != self.pool.alphabet {
            // A `_` takes a byte and a literal takes characters. Shift-And needs one unit, as they are in ASCII.
            progress.eligible &= !rows.select(slow, |_, text| !text.bytes().is_ascii());
        }
        if slow & progress.eligible != 0 && Optimization::ShiftAnd.applies() { slow & progress.eligible } else { 0 }
    }

    #[inline(never)]
    fn find_by_shift_and(&self, segment: Segment, rows: &Rows, live: u64, cursors: &mut Cursors) -> u64 {
        let symbols = segment.iter().flat_map(|piece| {
            let characters = self.pool.get(&piece.literal).kmp.characters().map(Some);
            characters.chain(std::iter::repeat_n::<Symbol>(None, piece.underscores as usize))
        });
        let mut found = 0;
        for row in Ones(live) {
            let end = shift_and::find(self.pool.alphabet, symbols.clone(), rows.text(row).bytes(), cursors[row]);
            found |= u64::from(move_to(&mut cursors[row], end)) << row;
        }
        found
    }
}

/// How the rows of one [`Matcher::find_segment`] are getting on.
struct Progress {
    at_last_check: Option<Cursors>,
    /// The rows that Shift-And may be able to take.
    eligible: u64,
}
