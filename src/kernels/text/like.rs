//! One compiled pattern.
//!
//! The [`Matcher`] alone gives every answer. But it is the slowest part, so tests that vectors can make on 64 rows at
//! once go first: the row's size, the literals at its two ends, and a search for the rarest literals between. For most
//! [`Strategy`]s those tests are the whole pattern, and the matcher isn't needed.

use super::affix::{self, Ends, Prefix};
use super::case::Case;
use super::characters::{Alphabet, LONGEST_CHARACTER};
use super::literal::{LiteralPool, PooledLiteral};
use super::matcher::{ByBytes, ByCharacters, Matcher};
use super::optimization::Optimization;
use super::search::{Goal, PrefilterState, Search, SearchScratch, search_block, search_rows};
use super::strategy::Strategy;
use super::syntax::{self, Outline, Piece, Syntax};
use crate::call::{Call, Result};
use crate::column::{Column, LaneRange, Rows, Scratch};
use crate::driver::strings::{self, Shortcut};
use crate::driver::{BLOCK_WORDS, Job, LiveBlock, unary, words};
use crate::simd::{Simd, with_backend};
use arrayvec::ArrayVec;
use std::cell::RefCell;

/// A search for the rarest literal, and then for the next, pays only if at least this many rows are left for the matcher.
/// Set by the `like` cohort.
const FEWEST_ROWS_TO_SEARCH_FIRST: [u32; 2] = [5, 25];
/// Searching this many rows of a word one by one takes about as long as one more search of the whole word.
const MOST_DOUBTFUL_ROWS_PER_WORD: usize = 4;

/// As many as a list keeps apart before it makes a table of them.
pub const MOST_TESTED_TOGETHER: usize = 12;

// Rough cycles for a row of 50 bytes, from the `affix` and `like` cohorts.
const AFFIX_COST: usize = 4;
const SEARCH_COST: usize = 8;
const MATCHER_COST: usize = 8;
const LENGTH_CHANGING_FOLD_COST: usize = 4;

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

/// What the searches for one pattern have learnt about the text. It changes their speed, never their answers.
#[derive(Clone, Copy, Default)]
pub struct SearchMemory {
    rarest_literals: [PrefilterState; 2],
    non_ascii: PrefilterState,
    length_changing_folds: PrefilterState,
}

pub struct Like {
    pub(super) strategy: Strategy,
    matcher: Matcher,
    /// The sizes of the rows that can match without a length-changing fold.
    sizes: LaneRange,
    /// The pieces with the rarest two literals of the floating segments.
    rarest_literals: [Option<usize>; 2],
    /// Any byte above ASCII, and then the first two bytes of each case whose size differs from its letter's in the
    /// pattern. Only rows that hold one need matching by characters. Empty if there is no such case.
    length_changing_folds: Vec<PooledLiteral>,
}

impl Like {
    /// Takes time and memory in proportion to `text`, which has less than a gigabyte.
    pub fn new(cx: &Call, name: &str, text: &[u8], syntax: Syntax) -> Result<Self> {
        let outline = Outline::of(cx, name, text, syntax, |_| Ok(()))?;
        let decodes = syntax.case.is_unicode() || outline.has_underscores && !syntax.binary;
        let has_strays = decodes && str::from_utf8(text).is_err();
        let strategy = if has_strays { Strategy::Characters } else { Strategy::for_outline(&outline) };

        let mut pool = LiteralPool::new(cx, Alphabet { case: syntax.case, decodes }, text)?;
        let mut pieces = Vec::new();
        pieces.try_reserve_exact(outline.pieces).map_err(|_| cx.out_of_memory())?;
        // Unicode has a few dozen at most.
        let mut fold_starts: Vec<[u8; 2]> = Vec::new();
        syntax::parse(cx, name, text, syntax, &mut |Piece { literal, underscores, has_percent }| {
            let literal = pool.add(cx, literal, |case| match [case[0], case[1]] {
                known if fold_starts.contains(&known) => Ok(()),
                start => cx.push(&mut fold_starts, start),
            })?;
            cx.push(&mut pieces, Piece { literal, underscores, has_percent })
        })?;

        let mut length_changing_folds = Vec::new();
        if !fold_starts.is_empty() {
            cx.push(&mut length_changing_folds, pool.add_bytes(cx, &[0x80], 0x7f)?)?;
        }
        for start in fold_starts {
            cx.push(&mut length_changing_folds, pool.add_bytes(cx, &start, 0)?)?;
        }
        let matcher = Matcher::new(pool, pieces, syntax.binary);
        let sizes = sizes_of_matches(&matcher, syntax.binary);
        Ok(Self { strategy, sizes, rarest_literals: rarest_literals(&matcher), matcher, length_changing_folds })
    }

    pub fn strategy(&self) -> Strategy {
        self.strategy
    }

    pub fn literal_prefix(&self) -> LiteralPrefix<'_> {
        let bytes = self.matcher.literal(0).bytes;
        if self.matcher.pool.alphabet.case != Case::Sensitive && !bytes.is_empty() {
            return LiteralPrefix { bytes: &[], rest: Rest::Other };
        }
        let rest = match self.strategy {
            Strategy::Exact => Rest::Nothing,
            Strategy::Prefix => Rest::Anything,
            _ => Rest::Other,
        };
        LiteralPrefix { bytes, rest }
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        let of_search = if self.rarest_literals[0].is_some() { SEARCH_COST } else { 0 };
        let of_matcher =
            if matches!(self.strategy, Strategy::Segments | Strategy::Characters) { MATCHER_COST } else { 0 };
        let of_folds = LENGTH_CHANGING_FOLD_COST * self.length_changing_folds.len().saturating_sub(1);
        AFFIX_COST + of_search + of_matcher + of_folds
    }

    /// Whether a row's size and its two ends decide it.
    pub fn tests_only_ends(&self) -> bool {
        use Strategy::{Exact, Prefix, PrefixAndSuffix, Suffix};
        matches!(self.strategy, Exact | Prefix | Suffix | PrefixAndSuffix) && self.length_changing_folds.is_empty()
    }

    #[inline(always)]
    fn ends(&self) -> Ends<'_> {
        let first = self.matcher.literal(0);
        let prefix = (!first.is_empty()).then(|| Prefix::new(first, self.sizes));
        let suffix = match &self.matcher.pieces[..] {
            [_, .., Piece { literal, underscores: 0, has_percent: false }] => Some(self.matcher.pool.get(literal)),
            _ => None,
        };
        Ends { sizes: self.sizes, prefix, suffix }
    }

    /// The rows that match any of up to [`MOST_TESTED_TOGETHER`] patterns, which [`Like::tests_only_ends`]. Loading a
    /// row takes longer than such a test, so each is loaded once for them all.
    #[inline(never)]
    pub fn test_ends_together(cx: &Call, likes: &[&Self], column: &Column, job: &Job) -> Result {
        let all: ArrayVec<Ends, MOST_TESTED_TOGETHER> = likes.iter().map(|like| like.ends()).collect();
        let prefixes: ArrayVec<Prefix, MOST_TESTED_TOGETHER> =
            all.iter().filter(|ends| ends.suffix.is_none()).filter_map(|ends| ends.prefix).collect();
        unary::evaluate(cx, column, job, |column, job| {
            with_backend!(cx.backend, |s| {
                let from_views: Shortcut<1> = &|block| affix::answer_from_views(s, &prefixes, block);
                let shortcut = (prefixes.len() == all.len()).then_some(from_views);
                strings::evaluate_with_shortcut(s, cx, job, [column], shortcut, &mut |[rows], live| {
                    all.iter().fold(0, |found, ends| found | ends.test_rows(s, rows, live & !found))
                })
            })
        })
    }

    /// Runs the pattern over a column of BYTES.
    pub fn test_column(&self, cx: &Call, column: &Column, job: &Job, memory: &mut SearchMemory) -> Result {
        let memory = RefCell::new(memory);
        unary::evaluate(cx, column, job, |column, job| {
            let scratch = &mut SearchScratch::new();
            let memory = &mut **memory.borrow_mut();
            let run = RefCell::new(Run::new(self, scratch, memory));
            with_backend!(cx.backend, |s| {
                let shortcut: Shortcut<1> = &|block| run.borrow_mut().test_block(s, cx, block);
                strings::evaluate_with_shortcut(s, cx, job, [column], Some(shortcut), &mut |[rows], live| {
                    run.borrow_mut().test_rows(s, rows, live)
                })
            })
        })
    }
}

fn sizes_of_matches(matcher: &Matcher, binary: bool) -> LaneRange {
    let literals: usize = (0..matcher.pieces.len()).map(|piece| matcher.literal(piece).len()).sum();
    let underscores: usize = matcher.pieces.iter().map(|piece| piece.underscores as usize).sum();
    let most = match matcher.floating {
        Some(_) => usize::MAX,
        None => literals + underscores * if binary { 1 } else { LONGEST_CHARACTER },
    };
    LaneRange::of_sizes(literals + underscores, most)
}

fn rarest_literals(matcher: &Matcher) -> [Option<usize>; 2] {
    let rarest_but = |other: Option<usize>| {
        let other = other.map(|piece| matcher.literal(piece).bytes);
        let pieces = matcher.floating.clone()?.filter(|&piece| Some(matcher.literal(piece).bytes) != other);
        pieces.min_by_key(|&piece| matcher.literal(piece).commonness())
    };
    let rarest = rarest_but(None);
    [rarest, rarest_but(rarest)]
}

fn are_few(cx: &Call, doubtful: &[u64]) -> bool {
    words::count(cx, doubtful) <= MOST_DOUBTFUL_ROWS_PER_WORD * doubtful.len()
}

/// A pattern while it runs over one column.
struct Run<'a> {
    like: &'a Like,
    ends: Ends<'a>,
    scratch: &'a mut SearchScratch,
    memory: &'a mut SearchMemory,
    /// Whether the last block was searched for the rarest literal as a whole, so that its words need not be.
    is_block_searched: bool,
}

impl<'a> Run<'a> {
    #[inline(always)]
    fn new(like: &'a Like, scratch: &'a mut SearchScratch, memory: &'a mut SearchMemory) -> Self {
        Self { like, ends: like.ends(), scratch, memory, is_block_searched: false }
    }

    /// The pattern's [`Shortcut`].
    fn test_block<S: Simd>(&mut self, s: S, cx: &Call, block: &mut LiveBlock<1>) {
        let like = self.like;
        let goal = match (like.strategy, &self.ends.prefix, &self.ends.suffix) {
            (Strategy::Exact | Strategy::Prefix, Some(prefix), _) if like.length_changing_folds.is_empty() => {
                return affix::answer_from_views(s, std::slice::from_ref(prefix), block);
            }
            (Strategy::Substring, ..) => Goal::Answer,
            // With a literal at either end, testing that rules rows out more cheaply than a search.
            (Strategy::Segments, None, None) => Goal::Narrow,
            _ => return,
        };
        if let Some(piece) = like.rarest_literals[0]
            && (goal == Goal::Answer || Optimization::RarestLiteralFirst.applies())
        {
            // A row that lacks the literal's bytes could still match through such a fold.
            let doubtful = &mut [0; BLOCK_WORDS][..block.live().len()];
            self.find_length_changing_folds(s, cx, block, doubtful);
            let literal = &like.matcher.literal(piece);
            let search = &mut Search { literal, state: &mut self.memory.rarest_literals[0], scratch: self.scratch };
            block.without(doubtful, &mut |block| self.is_block_searched = search_block(s, cx, search, goal, block));
            self.is_block_searched &= are_few(cx, doubtful);
        }
    }

    /// Adds to `doubtful` the rows of the block that may hold a length-changing fold.
    fn find_length_changing_folds<S: Simd>(&mut self, s: S, cx: &Call, block: &LiveBlock<1>, doubtful: &mut [u64]) {
        let [non_ascii, starts @ ..] = &self.like.length_changing_folds[..] else { return };
        let room = &mut Scratch::new();
        let mut add_rows_with = |pooled: &PooledLiteral, state: &mut PrefilterState, rows: &mut [u64]| {
            let search = &mut Search { literal: &self.like.matcher.pool.get(pooled), state, scratch: self.scratch };
            let left = block.left_by(room, &mut |block| _ = search_block(s, cx, search, Goal::Narrow, block));
            words::combine(rows, left, |rows, left| rows | left);
        };
        // If the text is mostly ASCII, one search does for them all.
        if starts.len() > 1 {
            add_rows_with(non_ascii, &mut self.memory.non_ascii, doubtful);
            if are_few(cx, doubtful) {
                return;
            }
            doubtful.fill(0);
        }
        for start in starts {
            add_rows_with(start, &mut self.memory.length_changing_folds, doubtful);
        }
    }

    /// The `live` rows that match.
    fn test_rows<S: Simd>(&mut self, s: S, rows: &Rows, live: u64) -> u64 {
        let like = self.like;
        if like.strategy == Strategy::Characters {
            return like.matcher.matches(ByCharacters, rows, live);
        }
        let found = match like.strategy {
            Strategy::Substring => self.search_for_rarest(s, 0, rows, live),
            Strategy::Segments => self.match_segments(s, rows, live),
            _ => self.ends.test_rows(s, rows, live),
        };
        if like.length_changing_folds.is_empty() {
            return found;
        }
        match self.rows_with_length_changing_folds(s, rows, live & !found) {
            0 => found,
            doubtful => found | like.matcher.matches(ByCharacters, rows, doubtful),
        }
    }

    fn match_segments<S: Simd>(&mut self, s: S, rows: &Rows, mut live: u64) -> u64 {
        live = self.ends.test_rows(s, rows, live);
        for (rank, optimization) in
            [Optimization::RarestLiteralFirst, Optimization::SecondLiteralFirst].into_iter().enumerate()
        {
            let Some(piece) = self.like.rarest_literals[rank] else { break };
            let spares_rows = !self.is_block_searched && live.count_ones() >= FEWEST_ROWS_TO_SEARCH_FIRST[rank];
            // Behind a `_`, the matcher would look for it only after finding the literal before, however common.
            let spares_false_starts = live != 0 && !self.like.matcher.pieces[piece - 1].has_percent;
            if (spares_rows || spares_false_starts) && optimization.applies() {
                live = self.search_for_rarest(s, rank, rows, live);
            }
        }
        if live == 0 { 0 } else { self.like.matcher.matches(ByBytes(s), rows, live) }
    }

    /// The `live` rows that hold the literal of this `rank`.
    #[inline(always)]
    fn search_for_rarest<S: Simd>(&mut self, s: S, rank: usize, rows: &Rows, live: u64) -> u64 {
        let Some(piece) = self.like.rarest_literals[rank] else { return live };
        let literal = &self.like.matcher.literal(piece);
        search_rows(
            s,
            &mut Search { literal, state: &mut self.memory.rarest_literals[rank], scratch: self.scratch },
            rows,
            live,
        )
    }

    /// The `live` rows that may hold a case of a letter of the pattern that differs from it in size.
    fn rows_with_length_changing_folds<S: Simd>(&mut self, s: S, rows: &Rows, live: u64) -> u64 {
        let ([non_ascii, starts @ ..], 1..) = (&self.like.length_changing_folds[..], live) else { return 0 };
        let mut search = |pooled: &PooledLiteral, state: &mut PrefilterState| {
            let literal = &self.like.matcher.pool.get(pooled);
            search_rows(s, &mut Search { literal, state, scratch: self.scratch }, rows, live)
        };
        if search(non_ascii, &mut self.memory.non_ascii) == 0 {
            return 0;
        }
        starts.iter().fold(0, |found, start| found | search(start, &mut self.memory.length_changing_folds))
    }
}
