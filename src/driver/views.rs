//! The shortcut for tests that the 16 bytes of a view mostly settle.
//!
//! Loading [`Rows`](crate::column::Rows) stores every part of every view, which takes longer than such a test. Here
//! each vector of views is validated and tested while it is in registers. The rows that this leaves tied stay live.

use super::live_block::LiveBlock;
use crate::column::{Column, ViewValidator, is_long};
use crate::simd::{Ones, Simd, low_bits, pack, vectorized};
use std::cell::Cell;

/// A tied row is loaded on its own, so with more ties than this it is quicker to load whole words. Set by the `affix`
/// cohort.
const MOST_TIES_PER_WORD: u32 = 3;
/// The ties that are excused at the start of a block, so that one word doesn't decide.
const SPARE_TIES: u32 = 12;

/// Two sets of rows, as bits or as masks.
pub struct Verdicts<T> {
    /// The rows that are TRUE, unless they are tied too.
    pub found: T,
    /// The rows that need a closer look.
    pub tied: T,
}

/// [`Simd::pack`] on lanes of `u32`, for a test that gives two masks.
#[inline(always)]
pub fn pack_verdicts<S: Simd>(s: S, test: impl Fn(usize) -> Verdicts<S::Mask>) -> Verdicts<u64> {
    // The second masks wait in cells, which the compiler keeps in registers.
    let mut ties = [no_lanes(s); 64];
    let ties = Cell::from_mut(&mut ties[..]).as_slice_of_cells();
    let found = pack!(s, u32, |at| {
        let verdicts = test(at);
        ties[at / S::stride::<u32>()].set(verdicts.tied);
        verdicts.found
    });
    Verdicts { found, tied: pack!(s, u32, |at| ties[at / S::stride::<u32>()].get()) }
}

/// A mask that is false in every lane.
#[inline(always)]
pub fn no_lanes<S: Simd>(s: S) -> S::Mask {
    s.lt::<i32>(s.splat(0u32), s.splat(0u32))
}

/// A test of `N` columns of views.
pub trait ViewTest<const N: usize>: Copy {
    /// Is given the four `u32`s of some views of each column: the size, the first four bytes, and the other two.
    fn test<S: Simd>(self, s: S, views: [[S::Vector; 4]; N]) -> Verdicts<S::Mask>;
}

/// A [`Shortcut`](super::strings::Shortcut) for the whole words of the block, if all the columns are views.
pub fn answer_views<S: Simd, const N: usize>(s: S, test: impl ViewTest<N>, block: &mut LiveBlock<N>) {
    let all_views = block.columns().map(Column::views);
    // The tests take the bytes of a `u32` to be little-endian.
    if cfg!(target_endian = "big") || all_views.iter().any(Option::is_none) {
        return;
    }
    let validators = &mut all_views.map(|views| ViewValidator::new(views.expect("none is missing")));
    let mut words = block.stats().nonzero_words & low_bits(block.rows() / 64);
    words = vectorized!(s, answer_words::<S, N, false>(s, test, validators, block, words));
    vectorized!(s, answer_words::<S, N, true>(s, test, validators, block, words));
}

/// Without `VALIDATES` it can take only inline views, which need no validating. It then stops at the first word with
/// a long one, and gives the words that are left.
#[inline(always)]
fn answer_words<S: Simd, const N: usize, const VALIDATES: bool>(
    s: S,
    test: impl ViewTest<N>,
    validators: &mut [ViewValidator; N],
    block: &mut LiveBlock<N>,
    words: u64,
) -> u64 {
    let mut spare_ties = SPARE_TIES;
    for word in Ones(words) {
        let first = block.first() + 64 * word;
        let live = block.live()[word];
        let (Verdicts { found, tied }, has_doubts) = test_word::<S, N, VALIDATES>(s, test, validators, first);
        if has_doubts && !VALIDATES {
            return words & !low_bits(word);
        }
        // SAFETY: `live` comes from the `LiveBlock` whose columns the validators read.
        let is_valid = !has_doubts || validators.iter_mut().all(|views| unsafe { views.validate(s, first, live) });
        match (spare_ties + MOST_TIES_PER_WORD).checked_sub((tied & live).count_ones()) {
            Some(left) if is_valid => spare_ties = left,
            _ => break,
        }
        block.decide(word, live & !tied, found);
    }
    0
}

/// Tests the 64 rows from `first`, live or not, and says whether any view may be bad.
#[inline(always)]
fn test_word<S: Simd, const N: usize, const VALIDATES: bool>(
    s: S,
    test: impl ViewTest<N>,
    validators: &[ViewValidator; N],
    first: usize,
) -> (Verdicts<u64>, bool) {
    let mut words = [&[0; 16 * 64]; N];
    for (word, validator) in words.iter_mut().zip(validators) {
        *word = validator.word(first);
    }
    let doubts = Cell::new(no_lanes(s));
    let verdicts = pack_verdicts(
        s,
        #[inline(always)]
        |at| {
            let mut views = [[s.splat(0u32); 4]; N];
            for column in 0..N {
                views[column] = s.load_quarters(words[column], 4 * at);
                let mut doubtful = is_long(s, views[column][0]);
                if VALIDATES {
                    doubtful = s.both(doubtful, validators[column].is_outside_buffer(s, views[column]));
                }
                doubts.set(s.either(doubts.get(), doubtful));
            }
            test.test(s, views)
        },
    );
    (verdicts, pack!(s, u32, |_at| doubts.get()) != 0)
}
