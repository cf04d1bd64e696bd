//! Substring search: which rows contain a literal.
//!
//! The plain algorithm compares the literal at every position of every row:
//!
//! ```text
//! for each row
//!     for each position in the row
//!         if the literal starts there, the row is TRUE
//! ```
//!
//! Everything here gives the same answers sooner. Each step builds on the ones before it.
//!
//! 1. Nearly every position fails, so `prefilter` tests only a few rare bytes of the literal, its *probes*, at 64
//!    positions at once. Those 64 positions are a *line*. A position that passes is a *candidate*, and only candidates
//!    are compared in full. `find` does that to one text, and falls back on a linear-time search if the text has so
//!    many false candidates that comparing them all would be quadratic.
//! 2. In short rows, a loop for each row mostly mispredicts its own end. So `row_search` takes 64 rows, a *word*,
//!    through each stage together: the first line of every row, then every candidate, and only then the leftovers.
//!    This works for any layout, and is what the steps below fall back on.
//! 3. A short row fills only part of a line. Where rows lie side by side, `candidate_scan` runs the prefilter over
//!    their bytes as one text, a *window*, into a `candidate_bitmap`. Then it works out which rows the bits belong to.
//!    The strings of pointer views can't be read as one text, so they are first copied to `packed_rows`.
//! 4. One word of short rows makes a short window, whose setup costs as much as its scan. So `block_scan` puts several
//!    words in one window, and reads their offsets in place.
//! 5. If the literal is rare, even working out where the rows lie is wasted. `skip_chunks` searches the column's bytes
//!    with no regard to rows, and rules out each word that it passes.
//!
//! [`search_block`] tries 5 and then 4 on a block of rows. [`search_rows`] tries 3 and then 2 on a word that they left.
//! A [`PrefilterState`] learns from the text how many probes pay, and which way of finding the rows does.

mod block_scan;
mod candidate_bitmap;
mod candidate_scan;
mod find;
mod packed_rows;
mod prefilter;
mod prefilter_state;
mod row_search;
mod skip_chunks;

pub use block_scan::Goal;
pub use candidate_scan::SearchScratch;
pub use prefilter_state::PrefilterState;
pub use row_search::{Cursors, find_in_each_row};

use super::literal::Literal;
use super::optimization::Optimization;
use crate::call::Call;
use crate::column::Rows;
use crate::driver::LiveBlock;
use crate::simd::{Simd, vectorized};
use candidate_scan::{FEWEST_ROWS, Outcome, extent_worth_scanning};

/// A literal that isn't empty, with the memory that a search for it needs.
pub struct Search<'a> {
    pub literal: &'a Literal<'a>,
    pub state: &'a mut PrefilterState,
    pub scratch: &'a mut SearchScratch,
}

/// Rules out rows that lack the literal, and answers some that hold it if that is the `goal`. Says
/// whether it searched most of the block.
pub fn search_block<S: Simd>(s: S, cx: &Call, search: &mut Search, goal: Goal, block: &mut LiveBlock<1>) -> bool {
    skip_chunks::skip_chunks(cx, search.literal, block);
    block_scan::block_scan(s, search.literal, search.state, search.scratch, goal, block)
}

/// The `live` rows that contain the literal.
pub fn search_rows<S: Simd>(s: S, search: &mut Search, rows: &Rows, live: u64) -> u64 {
    let Search { literal, state, scratch } = search;
    vectorized!(s, {
        let mut outcome = Outcome { found: 0, undecided: live };
        if candidate_scan::suits(literal, state) {
            for spans in [rows.shared(live), rows.inline(live)] {
                if let Some(extent) = extent_worth_scanning(s, spans, rows.sizes())
                    && Optimization::CandidateScan.applies()
                {
                    scratch.scanner().scan_word(s, literal, state, (spans, extent), rows.sizes(), &mut outcome);
                }
            }
            let mut pointed = packed_rows::rows_worth_packing(s, rows, live);
            while pointed.count_ones() as usize >= FEWEST_ROWS && Optimization::PackPointedRows.applies() {
                let (scanner, packed) = scratch.scanner_and_packed_rows();
                let spans = packed.pack(s, rows, pointed, FEWEST_ROWS);
                pointed &= !spans.rows;
                if let Some(extent) = extent_worth_scanning(s, spans, rows.sizes()) {
                    scanner.scan_word(s, literal, state, (spans, extent), rows.sizes(), &mut outcome);
                }
            }
        }
        match outcome.undecided {
            0 => outcome.found,
            undecided => outcome.found | row_search::search_each_row(s, literal, state, rows, undecided),
        }
    })
}
