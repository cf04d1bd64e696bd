//! Finding a literal in one row.

use super::literal::{Literal, Probe};
use crate::column::Text;
use crate::simd::{ByteTest, Ones, Simd, low_bits, pack};

pub const ROW_PROBES: usize = 3;

/// The first `N` probes of a literal, in vectors.
pub struct Probes<S: Simd, const N: usize> {
    /// Each offset is below `size`.
    probes: [Probe; N],
    size: usize,
    values: [S::Vector; N],
    ignores: [S::Vector; N],
}

impl<S: Simd, const N: usize> Probes<S, N> {
    #[inline(always)]
    pub fn new(s: S, literal: &Literal) -> Self {
        let mut new = Self {
            probes: [literal.probes[0]; N],
            size: literal.len(),
            values: [s.splat(0u8); N],
            ignores: [s.splat(0u8); N],
        };
        for (index, &probe) in literal.probes[..N].iter().enumerate() {
            assert!(probe.offset < new.size);
            new.probes[index] = probe;
            (new.values[index], new.ignores[index]) = (s.splat(probe.test.value), s.splat(probe.test.ignore));
        }
        new
    }

    /// Which of 64 positions pass every probe, given the bytes that each probe sees.
    #[inline(always)]
    pub fn test<const IGNORES: bool>(&self, s: S, seen: [&[u8; 64]; N]) -> u64 {
        pack!(s, u8, |at| {
            let mut passed = None;
            for (index, seen) in seen.iter().enumerate() {
                let bytes = s.load::<u8>(*seen, at);
                let equal =
                    s.eq::<u8>(if IGNORES { s.or(bytes, self.ignores[index]) } else { bytes }, self.values[index]);
                passed = Some(if let Some(passed) = passed { s.both(passed, equal) } else { equal });
            }
            passed.expect("there is a probe")
        })
    }

    /// At which of the 64 positions of `text` from `at` the literal would fit and every probe passes.
    #[inline(always)]
    pub fn candidates<const IGNORES: bool>(&self, s: S, text: Text, at: usize) -> u64 {
        let Some(slack) = text.bytes().len().checked_sub(at + self.size) else { return 0 };
        let positions = slack.min(63) + 1;
        if !S::HAS_MASKED_LOADS && text.padded.len() - at - self.size >= 63 {
            let mut seen = [&[0; 64]; N];
            for (seen, probe) in seen.iter_mut().zip(&self.probes) {
                // SAFETY: the offset is below `size`, and 63 more bytes follow that many.
                *seen = unsafe { &*text.padded.as_ptr().add(at + probe.offset).cast() };
            }
            return self.test::<IGNORES>(s, seen) & low_bits(positions);
        }
        let mut passed = !0;
        for probe in &self.probes {
            // SAFETY: the offset is below `size`, and `positions - 1` more bytes follow that many.
            let seen = unsafe { text.padded.get_unchecked(at + probe.offset..).get_unchecked(..positions) };
            passed &= s.test_few(seen, ByteTest { ignore: if IGNORES { probe.test.ignore } else { 0 }, ..probe.test });
        }
        passed
    }

    /// Where `literal` first starts in `text`, from `from` on, in linear time.
    #[inline(always)]
    pub fn find<const IGNORES: bool>(&self, s: S, literal: &Literal, text: Text, from: usize) -> Option<usize> {
        let (size, mut at, mut wasted) = (literal.len(), from, 0);
        let end = (text.size + 1).checked_sub(size)?;
        while at < end {
            for position in Ones(self.candidates::<IGNORES>(s, text, at)) {
                if literal.is_settled_by(N) || literal.check().starts(&text.padded[at + position..]) {
                    return Some(at + position);
                }
                wasted += size + 32;
                if wasted > 8 * (at - from + size + 64) {
                    return find_in_linear_time(literal, text.bytes(), at + position);
                }
            }
            at += 64;
        }
        None
    }
}

/// For text so like the literal that checking each candidate could take quadratic time.
#[cold]
fn find_in_linear_time(literal: &Literal, text: &[u8], from: usize) -> Option<usize> {
    if !literal.ignores_bits() {
        return memchr::memmem::find(&text[from..], &literal.bytes).map(|start| from + start);
    }
    // The spelling also finds cases of other lengths. Those are true matches, but the caller would misplace their end.
    let (start, end) = literal.spelling.find(text, from)?;
    (end - start == literal.len()).then_some(start)
}
