//! Testing a literal's probes at 64 positions at once.

use crate::column::Text;
use crate::kernels::text::literal::Literal;
use crate::kernels::text::rare_bytes::Probe;
use crate::simd::{ByteTest, Simd, low_bits, pack};

/// The positions that one test covers.
pub const LINE: usize = 64;
/// The positions of long text that take one branch.
pub const STRIDE: usize = 4 * LINE;
/// How far ahead of a scan the text is fetched. Set by the `contains` cohort, on the log.
const PREFETCH_DISTANCE: usize = 2048;

/// The first `N` probes of a literal, in vectors. `IGNORES` says whether the literal ignores any bit.
pub struct Prefilter<S: Simd, const N: usize, const IGNORES: bool> {
    s: S,
    /// Each offset is below `literal_size`.
    probes: [Probe; N],
    literal_size: usize,
    values: [S::Vector; N],
    ignores: [S::Vector; N],
}

impl<S: Simd, const N: usize, const IGNORES: bool> Prefilter<S, N, IGNORES> {
    #[inline(always)]
    pub fn new(s: S, literal: &Literal) -> Self {
        let mut new = Self {
            s,
            probes: [literal.probes[0]; N],
            literal_size: literal.len(),
            values: [s.splat(0u8); N],
            ignores: [s.splat(0u8); N],
        };
        for (index, &probe) in literal.probes[..N].iter().enumerate() {
            assert!(probe.offset() < new.literal_size);
            new.probes[index] = probe;
            new.values[index] = s.splat(probe.test.value);
            new.ignores[index] = s.splat(probe.test.ignore);
        }
        new
    }

    /// The candidates of the line at `at`, among the positions at which the literal would fit the text.
    #[inline(always)]
    pub fn candidates(&self, text: Text, at: usize) -> u64 {
        let Some(slack) = text.bytes().len().checked_sub(at + self.literal_size) else { return 0 };
        let positions = slack.min(LINE - 1) + 1;
        if !S::HAS_MASKED_LOADS && text.padded.len() - at - self.literal_size >= LINE - 1 {
            let mut seen = [&[0; LINE]; N];
            for (seen, probe) in seen.iter_mut().zip(&self.probes) {
                // SAFETY: `new` asserted that the offset is below `literal_size`, and the condition above shows that
                // `padded` has `LINE - 1` more bytes after that many from `at`.
                *seen = unsafe { &*text.padded.as_ptr().add(at + probe.offset()).cast() };
            }
            return self.test_line(seen, 0) & low_bits(positions);
        }
        let mut passed = !0;
        for probe in &self.probes {
            // SAFETY: `new` asserted that the offset is below `literal_size`, and the text has `slack` more bytes,
            // at least `positions - 1`, after that many from `at`.
            let seen = unsafe { text.padded.get_unchecked(at + probe.offset()..).get_unchecked(..positions) };
            let ignore = if IGNORES { probe.test.ignore } else { 0 };
            passed &= self.s.test_few(seen, ByteTest { ignore, ..probe.test });
        }
        passed
    }

    /// Sets each of `lines` to the candidates of that line of `text`, little-endian. They are an even number, and the
    /// literal fits the text.
    #[inline(always)]
    pub fn test_lines(&self, text: &[u8], lines: &mut [u64]) {
        let positions = text.len() + 1 - self.literal_size;
        let (whole, partial) = lines.split_at_mut(lines.len().min(positions / (2 * LINE) * 2));
        let whole_size = LINE * whole.len();
        // Two lines a round halve the loop's own instructions.
        let pairs = whole.as_chunks_mut::<2>().0;
        let streams = self.streams::<{ 2 * LINE }>(text, pairs.len());
        for (index, pair) in pairs.iter_mut().enumerate() {
            let seen = chunk_of_each(streams, index);
            for (half, line) in pair.iter_mut().enumerate() {
                self.s.prefetch(seen[0].as_ptr().wrapping_add(PREFETCH_DISTANCE + LINE * half));
                *line = self.test_line(seen, LINE * half).to_le();
            }
        }
        for (index, line) in partial.iter_mut().enumerate() {
            *line = self.candidates(Text::exact(text), whole_size + LINE * index).to_le();
        }
    }

    /// Moves `at` on over long text, to within a line of the next candidate or to near the end.
    #[inline(always)]
    pub fn skip_to_candidate(&self, text: &[u8], at: usize) -> usize {
        // Going back a little aligns the first probe's loads.
        let start = at.saturating_sub((text.as_ptr().addr() + at + self.probes[0].offset()) % LINE);
        let strides = (text.len() + 1 - self.literal_size - start) / STRIDE;
        let streams = self.streams::<STRIDE>(&text[start..], strides);
        for index in 0..strides {
            let seen = chunk_of_each(streams, index);
            for line in 0..STRIDE / LINE {
                self.s.prefetch(seen[0].as_ptr().wrapping_add(PREFETCH_DISTANCE + LINE * line));
            }
            if self.stride_has_candidate(seen) {
                let mut line = 0;
                while line < STRIDE - LINE && self.test_line(seen, line) == 0 {
                    line += LINE;
                }
                return at.max(start + index * STRIDE + line);
            }
        }
        at.max(start + strides * STRIDE)
    }

    /// How many positions at the start of `bytes` one test rules out: a stride, or none.
    #[inline(always)]
    pub fn skippable_bytes(&self, bytes: &[u8]) -> usize {
        let mut seen = [&[0; STRIDE]; N];
        for (seen, probe) in seen.iter_mut().zip(&self.probes) {
            let Some(stride) = bytes.get(probe.offset()..).and_then(<[u8]>::first_chunk) else { return 0 };
            *seen = stride;
        }
        STRIDE * usize::from(!self.stride_has_candidate(seen))
    }

    /// The first `count` chunks of `text` as each probe sees them, shifted by its offset.
    #[inline(always)]
    fn streams<'t, const SIZE: usize>(&self, text: &'t [u8], count: usize) -> [&'t [[u8; SIZE]]; N] {
        let mut streams = [&[][..]; N];
        for (stream, probe) in streams.iter_mut().zip(&self.probes) {
            *stream = &text[probe.offset()..].as_chunks().0[..count];
        }
        streams
    }

    /// The candidates of the line at `line`, given the bytes that each probe sees.
    #[inline(always)]
    fn test_line<const SIZE: usize>(&self, seen: [&[u8; SIZE]; N], line: usize) -> u64 {
        let s = self.s;
        pack!(s, u8, |at| s.eq::<u8>(self.misses(seen, line + at), s.splat(0u8)))
    }

    #[inline(always)]
    fn stride_has_candidate(&self, seen: [&[u8; STRIDE]; N]) -> bool {
        let s = self.s;
        0 != pack!(s, u8, |at| {
            let mut misses = self.misses(seen, at);
            for line in 1..STRIDE / LINE {
                misses = s.zero_if_either(misses, self.misses(seen, at + LINE * line));
            }
            s.eq::<u8>(misses, s.splat(0u8))
        })
    }

    /// A byte for each position of the vector at `at`, which is 0 if every probe passes.
    #[inline(always)]
    fn misses<const SIZE: usize>(&self, seen: [&[u8; SIZE]; N], at: usize) -> S::Vector {
        let s = self.s;
        let mut misses = s.splat(0u8);
        for (probe, seen) in seen.into_iter().enumerate() {
            let bytes = s.load::<u8>(seen, at);
            let bytes = if IGNORES { s.or(bytes, self.ignores[probe]) } else { bytes };
            let value = self.values[probe];
            misses = if probe == 0 { s.xor(bytes, value) } else { s.or_difference(misses, bytes, value) };
        }
        misses
    }
}

#[inline(always)]
fn chunk_of_each<const SIZE: usize, const N: usize>(streams: [&[[u8; SIZE]]; N], index: usize) -> [&[u8; SIZE]; N] {
    let mut chunks = [&[0; SIZE]; N];
    for (chunk, stream) in chunks.iter_mut().zip(streams) {
        *chunk = &stream[index];
    }
    chunks
}
