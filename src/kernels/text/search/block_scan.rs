//! Scanning a block whose rows lie in order, several words to a window.

use super::candidate_scan::{self, MOST_WINDOW_BYTES, ScanWindow, Scanner, SearchScratch, extent_worth_scanning};
use super::prefilter_state::{MOST_WINDOW_WORDS, PrefilterState};
use crate::column::{Rows, Strings, Values, ascending, read};
use crate::driver::LiveBlock;
use crate::kernels::text::literal::Literal;
use crate::kernels::text::optimization::Optimization;
use crate::simd::{Simd, vectorized};

/// The first window has one word and the second two, so a shorter block has nothing to gain.
const FEWEST_WORDS: usize = 3;
/// With half of a word live, all of its bytes are worth scanning, whatever the gaps.
const FEWEST_LIVE_ROWS_IN_PLACE: u32 = 32;
/// The scan stops when the words that it had to decline outnumber the others by this many.
const MOST_EXCESS_DECLINED: usize = 4;

/// What it means for a row to hold the literal.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// It is TRUE.
    Answer,
    /// It stays live, for the rest of a pattern.
    Narrow,
}

/// Decides the rows that it can, and says whether they were most of the block.
pub fn block_scan<S: Simd>(
    s: S,
    literal: &Literal,
    state: &mut PrefilterState,
    scratch: &mut SearchScratch,
    goal: Goal,
    block: &mut LiveBlock<1>,
) -> bool {
    let [column] = block.columns();
    let (Values::Strings(strings), None) = (&column.values, &column.codes) else { return false };
    let words = block.live().len();
    let Some(first_live) = block.live().iter().position(|&live| live != 0) else { return true };
    if words < FEWEST_WORDS || !candidate_scan::suits(literal, state) || !Optimization::BlockScan.applies() {
        return false;
    }
    vectorized!(s, {
        let mut filler = WindowFiller { literal, strings, scanner: scratch.scanner(), rows: &mut Rows::new() };
        let mut next = first_live;
        let mut declined = 0;
        let goes_on = |next: usize, declined: usize| next < words && 2 * declined < next + MOST_EXCESS_DECLINED;
        while goes_on(next, declined) && !state.matches_early {
            let mut window = ScanWindow::EMPTY;
            let mut added = [(0, 0); MOST_WINDOW_WORDS];
            while window.words < state.window_words() && goes_on(next, declined) {
                match filler.offer(s, &mut window, block, next) {
                    Offer::Added(rows) => added[(window.words - 1) % MOST_WINDOW_WORDS] = (next, rows),
                    Offer::Declined => declined += usize::from(block.live()[next] != 0),
                    Offer::NeedsNewWindow => break,
                }
                next += 1;
            }
            filler.scanner.scan(s, literal, state, &mut window);
            for (index, &(word, scanned)) in added[..window.words].iter().enumerate() {
                let found = window.found[index];
                let stays_live = window.undecided[index] | if goal == Goal::Narrow { found } else { 0 };
                block.decide(word, scanned & !stays_live, found);
            }
        }
        2 * (next - declined) > words
    })
}

enum Offer {
    /// These rows of the word are now in the window.
    Added(u64),
    /// Its rows are too few or too far apart.
    Declined,
    NeedsNewWindow,
}

struct WindowFiller<'s, 'a> {
    literal: &'s Literal<'s>,
    strings: &'s Strings<'a>,
    scanner: &'s mut Scanner,
    rows: &'s mut Rows<'a>,
}

impl<'a> WindowFiller<'_, 'a> {
    /// Offers `window` the live rows of a word that lie together.
    #[inline(always)]
    fn offer<S: Simd>(&mut self, s: S, window: &mut ScanWindow<'a>, block: &LiveBlock<1>, word: usize) -> Offer {
        let first = block.first() + 64 * word;
        let count = (block.rows() - 64 * word).min(64);
        let live = block.live()[word];
        if count == 64 && live.count_ones() >= FEWEST_LIVE_ROWS_IN_PLACE {
            let in_place = match *self.strings {
                Strings::Offsets32 { offsets, bytes } => self.offer_offsets::<i32>(window, offsets, bytes, first, live),
                Strings::Offsets64 { offsets, bytes } => self.offer_offsets::<i64>(window, offsets, bytes, first, live),
                _ => None,
            };
            if let Some(offer) = in_place {
                return offer;
            }
        }
        if live == 0 {
            return Offer::Declined;
        }
        // SAFETY: `live` comes from the `LiveBlock` whose column has these strings.
        unsafe { self.rows.place(s, self.strings, first, count, live) };
        let long = self.rows.shared(live);
        let inline = self.rows.inline(live);
        // The rows that are left out cost about twice as much if they are long.
        let spans = if 2 * long.rows.count_ones() >= inline.rows.count_ones() { long } else { inline };
        let sizes = self.rows.sizes();
        let Some(extent) = extent_worth_scanning(s, spans, sizes) else { return Offer::Declined };
        let span = |row: usize| (spans.starts[row], sizes[row]);
        match self.scanner.add_word(self.literal, window, spans.bytes, extent, spans.rows, span) {
            true => Offer::Added(spans.rows),
            false => Offer::NeedsNewWindow,
        }
    }

    /// Offsets that never fall need no other check, and no copy. `None` for others, or for too many bytes.
    #[inline(always)]
    fn offer_offsets<T: bytemuck::Pod + Into<i64> + Ord>(
        &mut self,
        window: &mut ScanWindow<'a>,
        offsets: &[u8],
        bytes: &'a [u8],
        first: usize,
        live: u64,
    ) -> Option<Offer> {
        let offsets = &offsets[first * size_of::<T>()..][..65 * size_of::<T>()];
        let extent = ascending::<T>(offsets, bytes).filter(|extent| extent.len() <= MOST_WINDOW_BYTES)?;
        let start = |row| read::<T>(offsets, row).into() as u32;
        let span = |row| (start(row), start(row + 1).wrapping_sub(start(row)));
        Some(match self.scanner.add_word(self.literal, window, bytes, extent, live, span) {
            true => Offer::Added(live),
            false => Offer::NeedsNewWindow,
        })
    }
}
