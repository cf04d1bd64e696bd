//! Finding a literal in one row.

use super::literal::{Literal, Probe};
use crate::column::Text;
use crate::simd::{ByteTest, Ones, Simd, low_bits, pack, vectorized};

pub const ROW_PROBES: usize = 3;
pub const PREFETCH_DISTANCE: usize = 2048;
/// The bytes of long text that take one branch.
const STRIDE: usize = 256;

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
        pack!(s, u8, |at| s.eq::<u8>(self.misses::<IGNORES>(s, seen, at), s.splat(0u8)))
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
        let (size, mut at, mut wasted, mut stops) = (literal.len(), from, 0, 0);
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
            if end.saturating_sub(at) >= 2 * STRIDE {
                // A probe is added when fewer keep stopping for nothing.
                at = match N {
                    1 => skip::<S, 1, IGNORES>(s, literal, text.bytes(), at),
                    _ if stops < (at - from) / 16384 + 2 => skip::<S, 2, IGNORES>(s, literal, text.bytes(), at),
                    _ if stops < (at - from) / 4096 + 5 => skip::<S, 3, IGNORES>(s, literal, text.bytes(), at),
                    _ => skip::<S, 4, IGNORES>(s, literal, text.bytes(), at),
                };
                stops += 1;
            }
        }
        None
    }

    #[inline(always)]
    fn skip<const IGNORES: bool>(&self, s: S, text: &[u8], at: usize) -> usize {
        // Going back a little aligns the first probe's loads.
        let start = at.saturating_sub((text.as_ptr().addr() + at + self.probes[0].offset) % 64);
        let (bytes, strides) = (&text[start..], (text.len() + 1 - self.size - start) / STRIDE);
        let mut streams = [&[][..]; N];
        for (stream, probe) in streams.iter_mut().zip(&self.probes) {
            *stream = &bytes[probe.offset..].as_chunks::<STRIDE>().0[..strides];
        }
        for index in 0..strides {
            let mut seen = [&[0; STRIDE]; N];
            for (seen, stream) in seen.iter_mut().zip(streams) {
                *seen = &stream[index];
            }
            (0..STRIDE / 64).for_each(|line| s.prefetch(seen[0].as_ptr().wrapping_add(PREFETCH_DISTANCE + 64 * line)));
            if self.pass_anywhere::<IGNORES>(s, seen) {
                let mut line = 0;
                while line < STRIDE - 64
                    && pack!(s, u8, |at| s.eq::<u8>(self.misses::<IGNORES>(s, seen, line + at), s.splat(0u8))) == 0
                {
                    line += 64;
                }
                return at.max(start + index * STRIDE + line);
            }
        }
        at.max(start + strides * STRIDE)
    }

    /// How many positions at the start of `bytes` one test rules out: a stride, or none.
    #[inline(always)]
    pub fn barren<const IGNORES: bool>(&self, s: S, bytes: &[u8]) -> usize {
        let mut seen = [&[0; STRIDE]; N];
        for (seen, probe) in seen.iter_mut().zip(&self.probes) {
            let Some(stride) = bytes.get(probe.offset..).and_then(<[u8]>::first_chunk) else { return 0 };
            *seen = stride;
        }
        STRIDE * usize::from(!self.pass_anywhere::<IGNORES>(s, seen))
    }

    #[inline(always)]
    fn pass_anywhere<const IGNORES: bool>(&self, s: S, seen: [&[u8; STRIDE]; N]) -> bool {
        0 != pack!(s, u8, |at| {
            let mut misses = self.misses::<IGNORES>(s, seen, at);
            for line in 1..STRIDE / 64 {
                misses = s.zero_if_either(misses, self.misses::<IGNORES>(s, seen, at + 64 * line));
            }
            s.eq::<u8>(misses, s.splat(0u8))
        })
    }

    /// A byte for each position of the vector at `at`, which is 0 if every probe passes.
    #[inline(always)]
    fn misses<const IGNORES: bool>(&self, s: S, seen: [&impl AsRef<[u8]>; N], at: usize) -> S::Vector {
        let mut misses = s.splat(0u8);
        for (probe, seen) in seen.iter().enumerate() {
            let bytes = s.load::<u8>(seen.as_ref(), at);
            let (bytes, value) = (if IGNORES { s.or(bytes, self.ignores[probe]) } else { bytes }, self.values[probe]);
            misses = if probe == 0 { s.xor(bytes, value) } else { s.or_difference(misses, bytes, value) };
        }
        misses
    }
}

/// Moves `at` on over long text, to within 64 bytes of the next candidate or to near the end. In a function of its
/// own, the loop keeps its probes in registers.
#[inline(always)]
fn skip<S: Simd, const N: usize, const IGNORES: bool>(s: S, literal: &Literal, text: &[u8], at: usize) -> usize {
    vectorized!(s, with(literal, text, at, ()), Probes::<S, N>::new(s, literal).skip::<IGNORES>(s, text, at))
}

/// Where `literal` first starts in `text`, from `from` on.
#[inline(never)]
pub fn find<S: Simd>(s: S, literal: &Literal, text: Text, from: usize) -> Option<usize> {
    match (literal.len(), literal.ignores_bits()) {
        (1, false) => vectorized!(s, Probes::<S, 1>::new(s, literal).find::<false>(s, literal, text, from)),
        (_, false) => vectorized!(s, Probes::<S, ROW_PROBES>::new(s, literal).find::<false>(s, literal, text, from)),
        (_, true) => vectorized!(s, Probes::<S, ROW_PROBES>::new(s, literal).find::<true>(s, literal, text, from)),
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
