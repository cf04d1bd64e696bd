//! The shortcut for tests that the 16 bytes of a view mostly settle.
//!
//! Loading [`Rows`](crate::column::Rows) stores every part of every view, which takes longer than such a test. Here
//! each vector of views is validated and tested while it is in registers, and only rows that it leaves tied are read.

use super::live_block::LiveBlock;
use crate::column::{Column, Text, ViewReader, is_long};
use crate::simd::{Ones, Simd, low_bits, pack, vectorized};
use std::cell::Cell;

/// A word with more ties is left to be loaded, since `Rows` has vectors for the rest of an inline view. Set by the
/// `affix` and `in` cohorts.
const MOST_TIES: u32 = 24;
/// The shortcut stops when the words that it has declined outnumber the others by this many.
const MOST_EXCESS_DECLINED: usize = 2;

/// Two sets of rows, as bits or as masks.
pub struct Verdicts<T> {
    /// The rows that are TRUE, unless they are tied too.
    pub found: T,
    /// The rows that need a closer look.
    pub tied: T,
}

/// A test of `N` columns of views.
pub trait ViewTest<const N: usize>: Copy {
    /// Is given the four `u32`s of some views of each column: the size, the first four bytes, and the other two.
    fn in_vectors<S: Simd>(self, s: S, views: [[S::Vector; 4]; N]) -> Verdicts<S::Mask>;
    /// Whether a tied row is TRUE.
    fn break_tie<S: Simd>(self, s: S, texts: [Text; N]) -> bool;
}

/// A [`Shortcut`](super::strings::Shortcut) that answers the whole words of the block, if all the columns are views.
pub fn answer_views<S: Simd, const N: usize>(s: S, test: impl ViewTest<N>, block: &mut LiveBlock<N>) {
    let all_views = block.columns().map(Column::views);
    // The tests take the bytes of a `u32` to be little-endian.
    if cfg!(target_endian = "big") || all_views.iter().any(Option::is_none) {
        return;
    }
    let mut readers = all_views.map(|views| ViewReader::new(views.expect("none is missing")));
    let mut words = block.stats().nonzero_words & low_bits(block.rows() / 64);
    let readers = &mut readers;
    words = vectorized!(s, answer_words::<S, N, false>(s, test, readers, block, words));
    vectorized!(s, answer_words::<S, N, true>(s, test, readers, block, words));
}

/// Without `VALIDATES` it can take only inline views, which need no validating. It then stops at the first word with
/// a long one, and gives the words that are left.
#[inline(always)]
fn answer_words<S: Simd, const N: usize, const VALIDATES: bool>(
    s: S,
    test: impl ViewTest<N>,
    readers: &mut [ViewReader; N],
    block: &mut LiveBlock<N>,
    words: u64,
) -> u64 {
    let mut answered = 0;
    let mut declined = 0;
    for word in Ones(words) {
        let first = block.first() + 64 * word;
        let live = block.live()[word];
        if live == 0 {
            continue;
        }
        let (Verdicts { found, tied }, has_doubts) = test_word::<S, N, VALIDATES>(s, test, readers, first);
        if has_doubts && !VALIDATES {
            for reader in &mut *readers {
                // SAFETY: `live` comes from the `LiveBlock` whose columns the readers read.
                unsafe { reader.move_to_buffer_of(first + live.trailing_zeros() as usize) };
            }
            return words & !low_bits(word);
        }
        // SAFETY: `live` comes from the `LiveBlock` whose columns the readers read.
        let is_valid = !has_doubts || readers.iter_mut().all(|reader| unsafe { reader.validate_each(first, live) });
        let tied = tied & live;
        if !is_valid || tied.count_ones() > MOST_TIES {
            declined += 1;
            if declined > answered + MOST_EXCESS_DECLINED {
                break;
            }
            continue;
        }
        let mut hits = found & live & !tied;
        for row in Ones(tied) {
            let mut texts = [Text::exact(&[]); N];
            for (text, reader) in texts.iter_mut().zip(&*readers) {
                // SAFETY: tied rows are among those of `live`.
                *text = unsafe { reader.text(first + row) };
            }
            hits |= u64::from(test.break_tie(s, texts)) << row;
        }
        block.decide(word, !0, hits);
        answered += 1;
    }
    0
}

/// Tests the 64 rows from `first`, live or not, and says whether any view may be bad.
#[inline(always)]
fn test_word<S: Simd, const N: usize, const VALIDATES: bool>(
    s: S,
    test: impl ViewTest<N>,
    readers: &[ViewReader; N],
    first: usize,
) -> (Verdicts<u64>, bool) {
    let mut words = [&[0; 16 * 64]; N];
    for (word, reader) in words.iter_mut().zip(readers) {
        *word = reader.word(first);
    }
    // `pack!` takes one mask for each vector, so the others wait in cells, which the compiler keeps in registers.
    let doubts = Cell::new(no_lanes(s));
    let mut ties = [no_lanes(s); 64];
    let ties = Cell::from_mut(&mut ties[..]).as_slice_of_cells();
    let found = pack!(s, u32, |at| {
        let mut views = [[s.splat(0u32); 4]; N];
        for column in 0..N {
            views[column] = s.load_quarters(words[column], 4 * at);
            let mut doubtful = is_long(s, views[column][0]);
            if VALIDATES {
                doubtful = s.both(doubtful, readers[column].is_outside_buffer(s, views[column]));
            }
            doubts.set(s.either(doubts.get(), doubtful));
        }
        let verdicts = test.in_vectors(s, views);
        ties[at / S::stride::<u32>()].set(verdicts.tied);
        verdicts.found
    });
    let tied = pack!(s, u32, |at| ties[at / S::stride::<u32>()].get());
    (Verdicts { found, tied }, pack!(s, u32, |_at| doubts.get()) != 0)
}

/// A mask that is false in every lane.
#[inline(always)]
pub fn no_lanes<S: Simd>(s: S) -> S::Mask {
    s.lt::<i32>(s.splat(0u32), s.splat(0u32))
}
