//! A run of bytes to match, in which some bits may be ignored.
//!
//! The cases of a character mostly have one size and differ in a few bits, so ignoring those bits lets vectors match
//! any case. Where that admits other characters too, an [`InexactFold`] checks them afterwards. The few cases of
//! another size, such as the Kelvin sign for `k`, can only be matched by the literal's [`FoldedKmp`].

use super::characters::{Alphabet, encode};
use super::folded_kmp::{FoldedKmp, KmpState};
use super::rare_bytes::{COMMONEST, MOST_PROBES, Probe, choose_probes, commonness};
use crate::call::{Call, Result};
use crate::simd::ByteTest;
use std::ops::Range;

/// The most bytes that comparing a literal's first and last eight covers.
pub const COVERED_BY_ENDS: usize = 16;
/// No character has more cases.
const MOST_CASES: usize = 4;

/// Some bytes as a little-endian number. Others match if they agree with `value` in the bits of `mask`.
#[derive(Clone, Copy, Default)]
pub struct Masked<T> {
    pub value: T,
    pub mask: T,
}

/// A character whose ignored bits admit more than its cases.
struct InexactFold {
    offset: u32,
    size: u32,
    /// The bytes of each case, little-endian. With fewer cases, one repeats.
    cases: [u32; MOST_CASES],
}

#[derive(Clone, Copy)]
pub struct Literal<'a> {
    /// With the ignored bits set.
    pub bytes: &'a [u8],
    /// The ignored bits of each byte, or empty if there are none.
    ignore: &'a [u8],
    inexact_folds: &'a [InexactFold],
    /// The first and the last eight bytes.
    ends: [Masked<u64>; 2],
    pub probes: [Probe; MOST_PROBES],
    /// Empty unless the literal comes from a [`LiteralPool`].
    pub kmp: FoldedKmp<'a>,
}

impl<'a> Literal<'a> {
    /// These very bytes. It can't be searched for before [`Literal::with_probes`].
    #[inline]
    pub fn exact(bytes: &'a [u8]) -> Self {
        Self::ignoring(bytes, &[])
    }

    #[inline]
    fn ignoring(bytes: &'a [u8], ignore: &'a [u8]) -> Self {
        let eight_from = |start: usize| {
            let mut eight = Masked::default();
            for at in (start..bytes.len().min(start + 8)).rev() {
                let mask = !ignore.get(at).copied().unwrap_or(0);
                eight.value = eight.value << 8 | u64::from(bytes[at] & mask);
                eight.mask = eight.mask << 8 | u64::from(mask);
            }
            eight
        };
        let ends = [eight_from(0), eight_from(bytes.len().saturating_sub(8))];
        let kmp = FoldedKmp { alphabet: Alphabet::BYTES, states: &[] };
        Self { bytes, ignore, inexact_folds: &[], ends, probes: Default::default(), kmp }
    }

    pub fn with_probes(self) -> Self {
        let test = |at: usize| ByteTest { value: self.bytes[at], ignore: self.ignore.get(at).copied().unwrap_or(0) };
        Self { probes: choose_probes((0..self.len()).map(test)), ..self }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    #[inline(always)]
    pub fn ignores_bits(&self) -> bool {
        !self.ignore.is_empty()
    }

    /// Whether testing `count` different bytes of it proves a match.
    #[inline(always)]
    pub fn is_proven_by(&self, count: usize) -> bool {
        self.len() <= count && self.inexact_folds.is_empty()
    }

    /// Lower for a literal that fewer rows are likely to hold.
    pub fn commonness(&self) -> u32 {
        let probed = &self.probes[..self.len().min(MOST_PROBES)];
        let of_probes: u32 = probed.iter().map(|probe| commonness(probe.test)).sum();
        let of_missing_probes = COMMONEST * (MOST_PROBES - probed.len()) as u32;
        let of_shortness = COVERED_BY_ENDS.saturating_sub(self.len()) as u32;
        of_probes + of_missing_probes + of_shortness
    }

    /// The four bytes from `offset`, which lie among the first or the last eight. Those past the end match any.
    #[inline(always)]
    pub fn four_bytes(&self, offset: usize) -> Masked<u32> {
        let [first, last] = self.ends;
        let (eight, skipped) =
            if offset <= 4 { (first, offset) } else { (last, offset - self.len().saturating_sub(8)) };
        let four = |bits: u64| bits.unbounded_shr(8 * skipped as u32) as u32;
        Masked { value: four(eight.value), mask: four(eight.mask) }
    }

    #[inline(always)]
    pub fn verifier(&self) -> Verifier<'_> {
        Verifier {
            literal: self,
            ends: self.ends,
            reach: self.len().max(8),
            least_telling_difference: u64::from(!self.is_proven_by(COVERED_BY_ENDS)),
        }
    }

    /// Whether `text`, which is at least as long, starts with the literal. This is the plain comparison.
    #[inline(never)]
    fn is_prefix_of(&self, text: &[u8]) -> bool {
        let text = &text[..self.len()];
        if !self.ignores_bits() {
            return text == self.bytes;
        }
        let is_a_case = |fold: &InexactFold| {
            let bytes = text[fold.offset as usize..][..fold.size as usize].iter().rev();
            fold.cases.contains(&bytes.fold(0, |number, &byte| number << 8 | u32::from(byte)))
        };
        let differences =
            text.iter().zip(self.ignore).zip(self.bytes).map(|((byte, ignore), value)| (byte | ignore) ^ value);
        differences.fold(0, |any, difference| any | difference) == 0 && self.inexact_folds.iter().all(is_a_case)
    }
}

/// Confirms a candidate by the literal's first and last eight bytes, which takes no branch on the text. It is a copy,
/// so that a loop keeps it in registers.
#[derive(Clone, Copy)]
pub struct Verifier<'a> {
    literal: &'a Literal<'a>,
    ends: [Masked<u64>; 2],
    /// Where the last eight bytes end.
    reach: usize,
    /// 0 if the ends prove a match, and 1 if they can only disprove one.
    least_telling_difference: u64,
}

impl Verifier<'_> {
    /// Whether `text`, which is at least as long, starts with the literal.
    #[inline(always)]
    pub fn is_prefix_of(&self, text: &[u8]) -> bool {
        match self.difference_at(text, 0) {
            Some(difference) if difference >= self.least_telling_difference => difference == 0,
            _ => self.literal.is_prefix_of(text),
        }
    }

    /// Errs toward true for a literal that its ends don't prove, and in the last eight bytes of `text`.
    #[inline(always)]
    pub fn may_start_at(&self, text: &[u8], at: usize) -> bool {
        self.difference_at(text, at).unwrap_or(0) == 0
    }

    /// The bits in which the literal's ends differ from the bytes at `at`, if `text` has that many.
    #[inline(always)]
    fn difference_at(&self, text: &[u8], at: usize) -> Option<u64> {
        let differ = |end: Masked<u64>, bytes: &[u8; 8]| (u64::from_le_bytes(*bytes) ^ end.value) & end.mask;
        if at >= (text.len() + 1).saturating_sub(self.reach) {
            return None;
        }
        let own = &text[at..][..self.reach];
        Some(differ(self.ends[0], own.first_chunk()?) | differ(self.ends[1], own.last_chunk()?))
    }
}

/// The memory of all the literals of a pattern. A pattern can have a literal for every two of its bytes, so they
/// can't each afford allocations of their own.
pub struct LiteralPool {
    pub alphabet: Alphabet,
    bytes: Vec<u8>,
    /// As long as `bytes`.
    ignore: Vec<u8>,
    inexact_folds: Vec<InexactFold>,
    states: Vec<KmpState>,
}

/// Where a literal is in its [`LiteralPool`].
pub struct PooledLiteral {
    bytes: Range<u32>,
    inexact_folds: Range<u32>,
    states: Range<u32>,
    ignores_bits: bool,
    ends: [Masked<u64>; 2],
    probes: [Probe; MOST_PROBES],
}

impl LiteralPool {
    /// Has room for the literals of `pattern`, so that its larger vectors never double.
    pub fn new(cx: &Call, alphabet: Alphabet, pattern: &[u8]) -> Result<Self> {
        let mut pool =
            Self { alphabet, bytes: Vec::new(), ignore: Vec::new(), inexact_folds: Vec::new(), states: Vec::new() };
        cx.reserve(&mut pool.states, pattern.len())?;
        if alphabet.case.is_unicode() {
            let lead_bytes = pattern.iter().filter(|&&byte| byte >= 0xc0).count();
            cx.reserve(&mut pool.inexact_folds, lead_bytes)?;
        }
        Ok(pool)
    }

    /// Folds `text`. `on_length_changing_fold` is given the bytes of each case that differs in size from its letter.
    pub fn add(
        &mut self,
        cx: &Call,
        text: &[u8],
        mut on_length_changing_fold: impl FnMut(&[u8]) -> Result,
    ) -> Result<PooledLiteral> {
        let first_byte = self.bytes.len();
        let first_fold = self.inexact_folds.len();
        let first_state = self.states.len();
        for character in FoldedKmp::build(cx, self.alphabet, text, &mut self.states)?.characters() {
            let (own, size) = encode(character);
            let own = u32::from_le_bytes(own);
            let mut cases = [own; MOST_CASES];
            let mut count = 1;
            let mut differing_bits = 0;
            for (other, other_size) in self.alphabet.case.variants(character).map(encode) {
                if other_size == size {
                    cases[count] = u32::from_le_bytes(other);
                    differing_bits |= own ^ cases[count];
                    count += 1;
                } else {
                    on_length_changing_fold(&other[..other_size])?;
                }
            }
            if count != 1 << differing_bits.count_ones() {
                let offset = (self.bytes.len() - first_byte) as u32;
                cx.push(&mut self.inexact_folds, InexactFold { offset, size: size as u32, cases })?;
            }
            cx.extend(&mut self.bytes, &(own | differing_bits).to_le_bytes()[..size])?;
            cx.extend(&mut self.ignore, &differing_bits.to_le_bytes()[..size])?;
        }
        Ok(self.literal_from(first_byte, first_fold, first_state))
    }

    /// Adds bytes that are not folded, and may be part of a character.
    pub fn add_bytes(&mut self, cx: &Call, bytes: &[u8], ignore: u8) -> Result<PooledLiteral> {
        let first_byte = self.bytes.len();
        for byte in bytes {
            cx.push(&mut self.bytes, byte | ignore)?;
            cx.push(&mut self.ignore, ignore)?;
        }
        Ok(self.literal_from(first_byte, self.inexact_folds.len(), self.states.len()))
    }

    /// The literal that runs from these places to the ends of the vectors.
    fn literal_from(&self, first_byte: usize, first_fold: usize, first_state: usize) -> PooledLiteral {
        let ignore = &self.ignore[first_byte..];
        let Literal { ends, probes, .. } = Literal::ignoring(&self.bytes[first_byte..], ignore).with_probes();
        PooledLiteral {
            bytes: first_byte as u32..self.bytes.len() as u32,
            inexact_folds: first_fold as u32..self.inexact_folds.len() as u32,
            states: first_state as u32..self.states.len() as u32,
            ignores_bits: ignore.iter().any(|&bits| bits != 0),
            ends,
            probes,
        }
    }

    #[inline(always)]
    pub fn get(&self, pooled: &PooledLiteral) -> Literal<'_> {
        let widen = |range: &Range<u32>| range.start as usize..range.end as usize;
        Literal {
            bytes: &self.bytes[widen(&pooled.bytes)],
            ignore: if pooled.ignores_bits { &self.ignore[widen(&pooled.bytes)] } else { &[] },
            inexact_folds: &self.inexact_folds[widen(&pooled.inexact_folds)],
            ends: pooled.ends,
            probes: pooled.probes,
            kmp: FoldedKmp { alphabet: self.alphabet, states: &self.states[widen(&pooled.states)] },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::text::case::Case;
    use crate::simd::Backend;

    #[test]
    fn ignored_bits_admit_the_cases_of_a_letter_and_no_other() {
        let cx = &Call::new(Backend::portable());
        let mut pool = LiteralPool::new(cx, Alphabet { case: Case::Fold, decodes: true }, b"").ok().unwrap();
        let mut other_sizes = Vec::new();
        let pooled = pool.add(cx, "kЯ".as_bytes(), |case| cx.extend(&mut other_sizes, case)).ok().unwrap();
        assert_eq!(other_sizes, "\u{212A}".as_bytes());
        let literal = pool.get(&pooled);
        // The bytes of я and Я, D1 8F and D0 AF, differ in two bits, which Џ and ѯ mix.
        for (text, is_match) in [("kя", true), ("KЯ", true), ("kЏ", false), ("kѯ", false), ("jя", false)] {
            assert_eq!(literal.verifier().is_prefix_of(text.as_bytes()), is_match, "{text}");
            assert_eq!(literal.verifier().is_prefix_of(format!("{text} and more").as_bytes()), is_match, "{text}");
        }
    }
}
