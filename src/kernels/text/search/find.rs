//! Finding a literal in one text, in linear time.

use super::prefilter::{LINE, Prefilter, STRIDE};
use crate::column::Text;
use crate::kernels::text::literal::Literal;
use crate::kernels::text::optimization::Optimization;
use crate::simd::{Ones, Simd, vectorized};

/// The probes of a search that is too short to learn how many it needs. Set by the `selection` and `like` cohorts.
pub const ROW_PROBES: usize = 3;

/// A false candidate costs as much as comparing the literal and this many bytes more.
const FALSE_CANDIDATE_BYTES: usize = 32;
/// Once false candidates have cost this many times the bytes that were passed, the linear-time search takes over. Any
/// constant keeps the time linear. With this one it happens in the `scaling` cohort, and not on ordinary text.
const MOST_WASTE_PER_BYTE: usize = 8;

/// How often the skip loop may stop for nothing before it takes one more probe.
struct StopAllowance {
    at_first: usize,
    one_more_every_bytes: usize,
}

impl StopAllowance {
    #[inline(always)]
    fn covers(&self, stops: usize, bytes: usize) -> bool {
        stops < self.at_first + bytes / self.one_more_every_bytes
    }
}

/// Both were set by the rows of 10 KB in the `wide-strings` cohort.
const STOPS_WITH_TWO_PROBES: StopAllowance = StopAllowance { at_first: 2, one_more_every_bytes: 16384 };
const STOPS_WITH_THREE_PROBES: StopAllowance = StopAllowance { at_first: 5, one_more_every_bytes: 4096 };

/// Where `literal` first starts in `text`, from `from` on.
#[inline(never)]
pub fn find<S: Simd>(s: S, literal: &Literal, text: Text, from: usize) -> Option<usize> {
    match (literal.len(), literal.ignores_bits()) {
        (1, false) => vectorized!(s, find_with::<S, 1, false>(s, literal, text, from)),
        (_, false) => vectorized!(s, find_with::<S, ROW_PROBES, false>(s, literal, text, from)),
        (_, true) => vectorized!(s, find_with::<S, ROW_PROBES, true>(s, literal, text, from)),
    }
}

#[inline(always)]
fn find_with<S: Simd, const N: usize, const IGNORES: bool>(
    s: S,
    literal: &Literal,
    text: Text,
    from: usize,
) -> Option<usize> {
    let prefilter = Prefilter::<S, N, IGNORES>::new(s, literal);
    let end = (text.size + 1).checked_sub(literal.len())?;
    let mut at = from;
    let mut waste = 0;
    let mut stops = 0;
    while at < end {
        for position in Ones(prefilter.candidates(text, at)) {
            let candidate = at + position;
            if literal.is_proven_by(N) || literal.verifier().is_prefix_of(&text.padded[candidate..]) {
                return Some(candidate);
            }
            waste += literal.len() + FALSE_CANDIDATE_BYTES;
            let is_wasteful = waste / MOST_WASTE_PER_BYTE > at - from + literal.len() + LINE;
            if is_wasteful && Optimization::LinearFallback.applies() {
                return find_in_linear_time(literal, text.bytes(), candidate);
            }
        }
        at += LINE;
        if end.saturating_sub(at) >= 2 * STRIDE && Optimization::SkipLoop.applies() {
            let bytes = text.bytes();
            at = match N {
                1 => skip_loop::<S, 1, IGNORES>(s, literal, bytes, at),
                _ if STOPS_WITH_TWO_PROBES.covers(stops, at - from) => {
                    skip_loop::<S, 2, IGNORES>(s, literal, bytes, at)
                }
                _ if STOPS_WITH_THREE_PROBES.covers(stops, at - from) => {
                    skip_loop::<S, 3, IGNORES>(s, literal, bytes, at)
                }
                _ => skip_loop::<S, 4, IGNORES>(s, literal, bytes, at),
            };
            stops += 1;
        }
    }
    None
}

/// [`Prefilter::skip_to_candidate`] in a function of its own, where it keeps its probes in registers.
#[inline(always)]
fn skip_loop<S: Simd, const N: usize, const IGNORES: bool>(s: S, literal: &Literal, text: &[u8], at: usize) -> usize {
    vectorized!(s, with(literal, text, at, ()), Prefilter::<S, N, IGNORES>::new(s, literal).skip_to_candidate(text, at))
}

/// Two-Way, or Knuth-Morris-Pratt if case is ignored.
#[cold]
fn find_in_linear_time(literal: &Literal, text: &[u8], from: usize) -> Option<usize> {
    if !literal.ignores_bits() {
        return memchr::memmem::find(&text[from..], literal.bytes).map(|start| from + start);
    }
    // A match of another size is a true one, but the caller would misplace its end. It holds a length-changing fold,
    // so its row will be matched again by characters.
    let found = literal.kmp.find(text, from)?;
    (found.len() == literal.len()).then_some(found.start)
}
