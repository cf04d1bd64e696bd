//! Searching rows that lie together as one buffer.
//!
//! A first loop, with no branch on the text, marks each position that passes the literal's probes. Few such
//! candidates are each taken to their rows. With many, each row looks up its first. Where the marks are matches and
//! the rows short, vectors fetch the marks of every row instead.

use super::finder::{PREFETCH_DISTANCE, Probes};
use super::literal::Literal;
use crate::column::{Spans, Text, read};
use crate::simd::{Lanes, Ones, Simd, gather, lanes, low_bits, pack, rows_where, scalar, vectorized};
use bytemuck::{cast_slice, cast_slice_mut};
use std::ops::Range;

/// A scan covers up to 32 KiB, so that its candidates are checked while the bytes are in the first cache.
const WORDS: usize = 512;
/// The longest literal for which checking every candidate is linear in the text.
pub const LONGEST: usize = 64;

/// A load of eight bytes of marks holds at least this many from any position.
const REACH: u32 = 56;
/// The most candidates to visit, which leaves room for a word more and for padding.
const MOST_HOPS: usize = 256 - 64 - 8;

/// What a call has learnt about one literal.
#[derive(Clone, Copy)]
pub struct Pace {
    probes: usize,
    /// The bytes scanned, less what checking candidates has cost in like terms. Debt buys another probe.
    credit: isize,
    /// The last scan had many candidates.
    is_dense: bool,
    /// The rows are long, and mostly match in their first 64 bytes.
    pub stops_early: bool,
}

impl Pace {
    pub fn new() -> Self {
        Self { probes: 2, credit: 2048, is_dense: false, stops_early: false }
    }
}

#[repr(C, align(64))]
pub struct Marks {
    /// One for each position of a scan, in little-endian words, and room for loads that run on.
    bits: [u64; WORDS + 24],
    /// The positions of the matches that [`Marks::hop`] finds.
    matches: [u16; 256],
}

/// The rows of one scan.
struct Window<'a> {
    bytes: &'a [u8],
    words: usize,
    rows: u64,
    starts: Lanes,
    /// At how many positions of each row the literal could start.
    room: Lanes,
    /// Whether a candidate is a match.
    is_exact: bool,
}

impl Marks {
    #[inline(always)]
    pub fn new() -> Self {
        Self { bits: [0; WORDS + 24], matches: [0; 256] }
    }

    /// The rows that match, and those whose first candidate was false, given their [`extent`].
    #[inline(always)]
    pub fn scan<S: Simd>(
        &mut self,
        s: S,
        literal: &Literal,
        pace: &mut Pace,
        spans: Spans,
        sizes: &Lanes,
        extent: Range<usize>,
    ) -> (u64, u64) {
        if extent.len() < literal.len() {
            return (0, 0);
        }
        // Starting a little early aligns the first probe's loads.
        let base =
            extent.start.saturating_sub((spans.bytes.as_ptr().addr() + extent.start + literal.probes[0].offset) % 64);
        let (bytes, words) = (&spans.bytes[base..], (extent.end + 1 - literal.len() - base).div_ceil(64));
        let (probes, marks) = (pace.probes.min(literal.len()), &mut self.bits[..words.next_multiple_of(2)]);
        let any = match (probes, literal.ignores_bits()) {
            (1, false) => mark::<S, 1, false>(s, literal, bytes, marks),
            (2, false) => mark::<S, 2, false>(s, literal, bytes, marks),
            (3, false) => mark::<S, 3, false>(s, literal, bytes, marks),
            (_, false) => mark::<S, 4, false>(s, literal, bytes, marks),
            (1, true) => mark::<S, 1, true>(s, literal, bytes, marks),
            (2, true) => mark::<S, 2, true>(s, literal, bytes, marks),
            (3, true) => mark::<S, 3, true>(s, literal, bytes, marks),
            (_, true) => mark::<S, 4, true>(s, literal, bytes, marks),
        };
        pace.credit = (pace.credit + 64 * words as isize).min(16384);
        if !any {
            return (0, 0);
        }

        let starts = lanes!(|row| spans.starts[row].wrapping_sub(base as u32));
        let room = lanes!(|row| sizes[row].saturating_sub(literal.len() as u32 - 1));
        let window = Window { bytes, words, rows: spans.rows, starts, room, is_exact: literal.is_settled_by(probes) };
        if window.is_exact
            && S::PICKS_AMONG > 1
            && let Some(found) = self.fetch::<S, 2>(s, &window).or_else(
                #[inline(always)]
                || self.fetch::<S, 4>(s, &window),
            )
        {
            return (found, 0);
        }
        let budget = 8 + words / 4;
        let hopped = if pace.is_dense { None } else { self.hop(s, literal, &window, 2 * budget) };
        let (found, unsure, candidates) = match hopped {
            Some((found, candidates)) => (found, 0, candidates),
            None => {
                let (found, unsure) = self.look_up(s, literal, pace, &window);
                (found, unsure, (found | unsure).count_ones() as usize)
            }
        };
        pace.is_dense = candidates > budget || is_most(found | unsure, spans.rows);
        if !window.is_exact && pace.probes < 4 {
            // With all its bytes probed, a short literal needs no checks at all.
            let needed = if literal.len() <= 4 { 0 } else { found.count_ones() as usize };
            pace.credit -= 1024 * (candidates.saturating_sub(needed) + unsure.count_ones() as usize) as isize;
            if pace.credit < 0 {
                (pace.probes, pace.credit) = (pace.probes + 1, 8192);
            }
        }
        (found, unsure)
    }

    /// The rows that hold a mark, if those of each lie in `N` `u32`s and those of a vector's rows lie together.
    #[inline(always)]
    fn fetch<S: Simd, const N: usize>(&self, s: S, Window { starts, room, rows, .. }: &Window) -> Option<u64> {
        if rows & rows_where!(s, |room| s.lt::<u32>(s.splat(32 * N as u32 - 31), room)) != 0 {
            return None;
        }
        let (firsts, stride) = (lanes!(|row| starts[row] / 32), S::stride::<u32>());
        let (mut indices, mut marks) = ([0u32; 64], [[0u32; 64]; N]);
        for at in (0..256 / stride).map(|vector| vector * stride) {
            let base = firsts[(at / 4 + (rows >> (at / 4)).trailing_zeros() as usize) % 64] as usize % (2 * WORDS);
            let own = s.add::<u32>(s.load::<u32>(cast_slice(&firsts), at), s.splat((base as u32).wrapping_neg()));
            s.store::<u32>(own, cast_slice_mut(&mut indices), at);
            for (index, marks) in marks.iter_mut().enumerate() {
                s.store::<u32>(s.pick(&cast_slice(&self.bits)[4 * (base + index)..], own), cast_slice_mut(marks), at);
            }
        }
        if rows & !rows_where!(s, |indices| s.lt::<u32>(indices, s.splat(S::PICKS_AMONG as u32))) != 0 {
            return None;
        }
        // Shifts drop the marks before each row and after it.
        let inside = lanes!(|row| (0..N).fold(0, |inside, index| {
            let own = if index == 0 { marks[0][row] & !0 << (starts[row] % 32) } else { marks[index][row] };
            inside
                | own.unbounded_shl((32 * index as u32 + 32).saturating_sub((starts[row] % 32).wrapping_add(room[row])))
        }));
        Some(rows & !rows_where!(s, |inside| s.eq::<u32>(inside, s.splat(0u32))))
    }

    /// Checks each candidate, and gives the rows that hold a match and the count, unless that passes `most`.
    #[inline(always)]
    fn hop<S: Simd>(&mut self, s: S, literal: &Literal, window: &Window, most: usize) -> Option<(u64, usize)> {
        let (mut matched, mut count, check) = (0, 0, literal.check());
        for (words, first) in self.bits.as_chunks::<64>().0.iter().zip((0..window.words).step_by(64)) {
            let busy = !pack!(s, u64, |at| s.eq::<u64>(s.load::<u64>(cast_slice(words), at), s.splat(0u64)));
            for index in Ones(busy & low_bits(window.words - first)) {
                for bit in Ones(u64::from_le(words[index])) {
                    let position = 64 * (first + index) + bit;
                    self.matches[matched % 256] = position as u16;
                    matched += usize::from(window.is_exact || check.starts(&window.bytes[position..]));
                    count += 1;
                }
                if count > most.min(MOST_HOPS) {
                    return None;
                }
            }
        }
        if matched == 0 {
            return Some((0, count));
        }
        // Positions have 15 bits, so the distance to a match before a row's start wraps to more than any room.
        let (mut nearest, repeat) = ([u16::MAX; 64], self.matches[0]);
        self.matches[matched..][..8].fill(repeat);
        for eight in &self.matches.as_chunks::<8>().0[..matched.div_ceil(8)] {
            for (nearest, &start) in nearest.iter_mut().zip(&window.starts) {
                for position in eight {
                    *nearest = position.wrapping_sub(start as u16).min(*nearest);
                }
            }
        }
        let distances = lanes!(|row| nearest[row].into());
        Some((window.rows & rows_where!(s, |distances, room = window.room| s.lt::<u32>(distances, room)), count))
    }

    /// Finds the first candidate of each row. Gives the rows where it is a match, and those where it isn't.
    #[inline(always)]
    fn look_up<S: Simd>(&self, s: S, literal: &Literal, pace: &mut Pace, window: &Window) -> (u64, u64) {
        let Window { starts, room, rows, .. } = window;
        let marks: &[u8] = cast_slice(&self.bits);
        if window.is_exact && rows & rows_where!(s, |room| s.lt::<i32>(s.splat(25u32), room)) == 0 {
            // Four bytes of the marks cover a short row, wherever it starts.
            let mut words = lanes!(|row| starts[row] / 8);
            gather(marks, &mut words);
            let inside = lanes!(|row| (words[row] >> (starts[row] % 8)).unbounded_shl(32u32.wrapping_sub(room[row])));
            return (rows & !rows_where!(s, |inside| s.eq::<u32>(inside, s.splat(0u32))), 0);
        }

        // The distance to the next mark, or `REACH` if none is that near.
        let next = |position: u32| {
            let word = u64::from_le(read(&marks[scalar(position as usize / 8 % (8 * WORDS))..], 0));
            (word >> (position % 8) | 1 << REACH).trailing_zeros()
        };
        let mut distances = [0; 64];
        for (distances, starts) in distances.as_chunks_mut::<4>().0.iter_mut().zip(starts.as_chunks::<4>().0) {
            for (distance, &start) in distances.iter_mut().zip(starts) {
                *distance = next(start);
            }
        }
        let (mut reached, mut open) = (REACH, *rows);
        let likely = loop {
            let inside = rows & rows_where!(s, |distances, room| s.lt::<u32>(distances, room));
            open &= inside & rows_where!(s, |distances| s.eq::<u32>(distances, s.splat(reached)));
            if reached == REACH && window.words > 2 * rows.count_ones() as usize {
                pace.stops_early = is_most(inside & !open, *rows);
            }
            if open == 0 {
                break inside;
            }
            for row in Ones(open) {
                distances[row] += next(starts[row] + reached);
            }
            reached += REACH;
        };
        if window.is_exact {
            return (likely, 0);
        }
        let (mut found, check) = (0, literal.check());
        for row in Ones(likely) {
            found |= u64::from(check.starts(&window.bytes[(starts[row] + distances[row]) as usize..])) << row;
        }
        (found, likely & !found)
    }
}

#[inline(always)]
pub fn is_most(some: u64, all: u64) -> bool {
    4 * some.count_ones() > 3 * all.count_ones()
}

/// The bytes from the first of the rows to the last, if they hold all of the rows, fit the marks, and have few
/// enough gaps for a scan to beat a search of each row.
#[inline(always)]
pub fn extent<S: Simd>(s: S, spans: Spans, sizes: &Lanes) -> Option<Range<usize>> {
    let count = spans.rows.count_ones() as usize;
    if count < 8 {
        return None;
    }
    let (first, last) = (spans.rows.trailing_zeros() as usize, spans.rows.ilog2() as usize);
    let (start, end) = (spans.starts[first], spans.starts[last] + sizes[last]);
    let size = end.checked_sub(start)? as usize;
    // A row searched alone costs about as much as 128 more bytes.
    let is_gapless = spans.ascend && count == 64;
    if size > 64 * WORDS - 128 || !is_gapless && size > count * (128 + sizes[first].max(sizes[last]) as usize) {
        return None;
    }
    let (low, high) = (s.splat(start), s.splat(end));
    let is_inside = spans.ascend
        || 0 == spans.rows
            & rows_where!(s, |starts = spans.starts, sizes| {
                s.either(s.lt::<i32>(starts, low), s.lt::<i32>(high, s.add::<u32>(starts, sizes)))
            });
    is_inside.then_some(start as usize..end as usize)
}

/// Sets a bit in `marks`, of which there are an even number, for each position of `bytes` that passes `N` probes.
/// Says whether any did.
fn mark<S: Simd, const N: usize, const IGNORES: bool>(
    s: S,
    literal: &Literal,
    bytes: &[u8],
    marks: &mut [u64],
) -> bool {
    vectorized!(s, {
        let (probes, positions) = (Probes::<S, N>::new(s, literal), bytes.len() + 1 - literal.len());
        let (whole, tail) = marks.split_at_mut(marks.len().min(positions / 128 * 2));
        let (done, pairs) = (64 * whole.len(), whole.as_chunks_mut::<2>().0);
        let mut lines = [&[][..]; N];
        for (lines, probe) in lines.iter_mut().zip(&literal.probes) {
            *lines = &bytes[probe.offset..].as_chunks::<64>().0.as_chunks::<2>().0[..pairs.len()];
        }
        let mut any = 0;
        for index in 0..pairs.len() {
            for half in 0..2 {
                let mut seen = [&[0; 64]; N];
                for (seen, lines) in seen.iter_mut().zip(lines) {
                    *seen = &lines[index][half];
                }
                s.prefetch(seen[0].as_ptr().wrapping_add(PREFETCH_DISTANCE));
                let mark = probes.test::<IGNORES>(s, seen);
                (pairs[index][half], any) = (mark.to_le(), any | mark);
            }
        }
        for (index, mark) in tail.iter_mut().enumerate() {
            *mark = probes.candidates::<IGNORES>(s, Text::exact(bytes), done + 64 * index).to_le();
            any |= *mark;
        }
        any != 0
    })
}
