//! What a search learns from the text as it goes. It changes the search's speed, never its answers.

use super::prefilter::LINE;
use crate::kernels::text::literal::Literal;
use crate::kernels::text::optimization::Optimization;
use crate::kernels::text::rare_bytes::MOST_PROBES;

/// The most words of rows in a window. Set by the `contains` cohort, on `l_shipmode` and `p_name`.
pub const MOST_WINDOW_WORDS: usize = 8;

// One more probe slows the scan of every byte, and saves checks of false candidates. `probe_credit` weighs the two, in
// bytes of scanning. These were set by the needles of common letters in the `contains` and `wide-strings` cohorts.
const FIRST_PROBES: u8 = 2;
/// One check takes as long as one more probe of this many bytes.
const BYTES_PER_CHECK: i32 = 512;
const FIRST_CREDIT: i32 = 4 * BYTES_PER_CHECK;
const CREDIT_WITH_NEW_PROBE: i32 = 16 * BYTES_PER_CHECK;
/// Credit is capped, so that a long clean stretch doesn't excuse what follows it.
const MOST_CREDIT: i32 = 32 * BYTES_PER_CHECK;

// How many candidates can each be visited in the time that it takes to look at every row of a word instead. These
// were set by the `contains` cohort, whose needles hit from no row to every row.
const CANDIDATES_PER_WORD_OF_VECTOR_LOOKUPS: usize = 3;
const CANDIDATES_PER_WORD_OF_SCALAR_LOOKUPS: usize = 16;
/// Longer rows take more scalar look-ups: one more candidate's worth for this many lines.
const LINES_PER_FURTHER_CANDIDATE: usize = 8;

/// In rows of more lines than this, stopping at an early match saves more than a scan does. Set by `GET` on the log.
const LONG_ROW_LINES: usize = 2;

#[derive(Clone, Copy)]
pub struct PrefilterState {
    probes: u8,
    /// The bytes scanned, less the cost of the checks that another probe would have saved. Below 0, a probe is added.
    probe_credit: i32,
    /// The first windows are short, so that a bad guess costs little.
    window_words: u8,
    /// Whether the last window had too many candidates to visit each.
    pub(super) is_dense: bool,
    /// Whether the rows are long and mostly match in their first line, so that a scan would read the rest for nothing.
    pub(super) matches_early: bool,
}

impl Default for PrefilterState {
    fn default() -> Self {
        Self {
            probes: FIRST_PROBES,
            probe_credit: FIRST_CREDIT,
            window_words: 1,
            is_dense: false,
            matches_early: false,
        }
    }
}

/// What the scan of one window met.
#[derive(Default)]
pub struct ScanStats {
    pub words: usize,
    pub rows: usize,
    pub lines: usize,
    /// Whether vectors could look up the candidates of its rows.
    pub suits_vector_lookups: bool,
    pub matches: usize,
    pub false_candidates: usize,
    /// The rows that have a candidate near their start.
    pub early_rows: usize,
}

impl PrefilterState {
    #[inline(always)]
    pub(super) fn probes(&self, literal: &Literal) -> usize {
        usize::from(self.probes).min(literal.len())
    }

    #[inline(always)]
    pub(super) fn window_words(&self) -> usize {
        self.window_words.into()
    }

    #[inline(always)]
    pub(super) fn learn(&mut self, literal: &Literal, scan: &ScanStats) {
        let affordable_candidates = match scan.suits_vector_lookups {
            true => CANDIDATES_PER_WORD_OF_VECTOR_LOOKUPS * scan.words,
            false => CANDIDATES_PER_WORD_OF_SCALAR_LOOKUPS * scan.words + scan.lines / LINES_PER_FURTHER_CANDIDATE,
        };
        self.is_dense =
            scan.matches + scan.false_candidates > affordable_candidates || is_most(scan.matches, scan.rows);
        self.matches_early = scan.lines > LONG_ROW_LINES * scan.rows
            && is_most(scan.early_rows, scan.rows)
            && Optimization::StopAtEarlyMatch.applies();
        self.window_words = (2 * self.window_words).min(MOST_WINDOW_WORDS as u8);

        if literal.is_proven_by(self.probes.into()) || usize::from(self.probes) == MOST_PROBES {
            return;
        }
        // With all of its bytes probed, a short literal's matches need no check either.
        let avoidable_checks = scan.false_candidates + if literal.len() <= MOST_PROBES { scan.matches } else { 0 };
        let earned = (LINE * scan.lines) as i32 - BYTES_PER_CHECK * avoidable_checks as i32;
        self.probe_credit = (self.probe_credit + earned).min(MOST_CREDIT);
        if self.probe_credit < 0 && Optimization::AddProbe.applies() {
            self.probes += 1;
            self.probe_credit = CREDIT_WITH_NEW_PROBE;
            self.is_dense = scan.matches > affordable_candidates;
        }
        self.probe_credit = self.probe_credit.max(0);
    }
}

/// Whether `some` is over three quarters of `all`.
#[inline(always)]
pub fn is_most(some: usize, all: usize) -> bool {
    4 * some > 3 * all
}
