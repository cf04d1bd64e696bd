//! Which of 64 rows contain a literal.
//!
//! Rows that lie together are scanned as one buffer, which gives a bit for each position that passes the
//! literal's probes. Few such candidates are each mapped to their rows. With many, each row looks up its first,
//! with no branch. Rows that lie apart, or are long and match early, are searched one by one.

use super::finder::{Probes, ROW_PROBES};
use super::literal::Literal;
use crate::column::{Rows, Spans, select};
use crate::simd::{Lanes, Ones, Simd, lanes, low_bits, pack, rows_where, vectorized};
use std::hint::select_unpredictable;
use std::ops::Range;

/// A scan covers up to 32 KiB, so that its candidates are checked while the bytes are in the first cache.
const WORDS: usize = 512;
/// Up to here, checking every candidate is linear in the text.
const LONGEST_SCANNED: usize = 64;
const PREFETCH_DISTANCE: usize = 2048;

/// What a call has learnt about one literal.
#[derive(Clone, Copy)]
struct Pace {
    probes: usize,
    /// The bytes scanned, less what checking candidates has cost in like terms. Debt buys another probe.
    credit: isize,
    /// The rows are long, and mostly match in their first 64 bytes.
    stops_early: bool,
}

pub struct Searcher {
    candidates: [u64; WORDS + 1],
    /// For each word, the first candidate after it.
    later: [u16; WORDS],
    paces: [Pace; 16],
}

/// Where the rows of one scan lie.
struct Window<'a> {
    bytes: &'a [u8],
    rows: u64,
    starts: Lanes,
    /// At how many positions of each row the literal could start.
    room: &'a Lanes,
    words: usize,
}

impl Searcher {
    pub fn new() -> Self {
        let pace = Pace { probes: 2, credit: 4096, stops_early: false };
        Self { candidates: [0; WORDS + 1], later: [0; WORDS], paces: [pace; 16] }
    }

    /// The `live` rows that contain `literal`, which isn't empty. `id` tells the literals of a call apart.
    pub fn search<S: Simd>(&mut self, s: S, literal: &Literal, id: usize, rows: &Rows, live: u64) -> u64 {
        vectorized!(s, {
            let shorter = u32::try_from(literal.len() - 1).unwrap_or(u32::MAX - 1);
            let room = lanes!(|row| rows.sizes[row].saturating_sub(shorter));
            let mut left = live & !rows_where!(s, |room| s.eq::<u32>(room, s.splat(0u32)));
            let (mut found, mut pace) = (0, self.paces[id % 16]);
            for spans in rows.spans(left) {
                if literal.len() <= LONGEST_SCANNED
                    && !pace.stops_early
                    && let Some(extent) = extent(s, spans, &rows.sizes, 64 * WORDS - 128)
                {
                    let (matched, unsure) = self.scan(s, literal, &mut pace, spans, extent, &room);
                    (found, left) = (found | matched, left & !spans.rows | unsure);
                }
            }
            if left != 0 {
                found |= one_by_one(s, literal, &mut pace, rows, left);
            }
            self.paces[id % 16] = pace;
            found
        })
    }

    /// Gives the rows that match, and those whose first candidate was false.
    #[inline(always)]
    fn scan<S: Simd>(
        &mut self,
        s: S,
        literal: &Literal,
        pace: &mut Pace,
        spans: Spans,
        extent: Range<usize>,
        room: &Lanes,
    ) -> (u64, u64) {
        // Starting a little early aligns the first probe's loads.
        let misalignment = (spans.bytes.as_ptr().addr() + extent.start + literal.probes[0].offset) % 64;
        let base = extent.start.saturating_sub(misalignment);
        let (bytes, words) = (&spans.bytes[base..], (extent.end + 1 - literal.len() - base).div_ceil(64));
        let (probes, marks) = (pace.probes.min(literal.len()), &mut self.candidates[..words]);
        let count = match (probes, literal.ignores_bits()) {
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
        if count == 0 {
            return (0, 0);
        }

        let starts = lanes!(|row| spans.starts[row].wrapping_sub(base as u32));
        let (window, is_exact) =
            (Window { bytes, rows: spans.rows, starts, room, words }, literal.is_settled_by(probes));
        let (found, unsure) = if count <= (S::stride::<u32>() / 2).min(20) {
            (self.hop(s, literal, is_exact, &window), 0)
        } else {
            self.look_up(s, literal, is_exact, pace, &window)
        };
        if !is_exact && pace.probes < 4 {
            // With all its bytes probed, a short literal needs no checks at all.
            let needless = if literal.len() <= 4 { 0 } else { found.count_ones() as usize };
            pace.credit -= 1024 * count.saturating_sub(needless) as isize;
            if pace.credit < 0 {
                (pace.probes, pace.credit) = (pace.probes + 1, 8192);
            }
        }
        (found, unsure)
    }

    /// Takes each candidate to the rows that hold it.
    #[inline(always)]
    fn hop<S: Simd>(&self, s: S, literal: &Literal, is_exact: bool, window: &Window) -> u64 {
        let mut found = 0;
        for first in (0..window.words).step_by(64) {
            let words: &[u8] = bytemuck::cast_slice(&self.candidates[first..first + 64]);
            let busy = !pack!(s, u64, |at| s.eq::<u64>(s.load::<u64>(words, at), s.splat(0u64)));
            for index in Ones(busy & low_bits(window.words - first)) {
                for bit in Ones(self.candidates[first + index]) {
                    let position = 64 * (first + index) + bit;
                    let past = s.splat(!(position as u32));
                    // `!(!position + start)` is `position - start`, which wraps high for rows that start later.
                    let holders = rows_where!(s, |starts = window.starts, room = window.room| {
                        s.lt::<u32>(s.xor(s.add::<u32>(past, starts), s.splat(!0u32)), room)
                    });
                    found |= select_unpredictable(is_exact || literal.starts(&window.bytes[position..]), holders, 0);
                }
            }
        }
        found & window.rows
    }

    /// Finds the first candidate of each row. Gives the rows where it is a match, and those where it isn't.
    #[inline(always)]
    fn look_up<S: Simd>(
        &mut self,
        s: S,
        literal: &Literal,
        is_exact: bool,
        pace: &mut Pace,
        window: &Window,
    ) -> (u64, u64) {
        let (starts, room) = (&window.starts, window.room);
        if is_exact
            && window.rows & rows_where!(s, |room| s.lt::<i32>(s.splat(25u32), room)) == 0
            && cfg!(target_endian = "little")
        {
            // Four bytes of the marks cover a short row, wherever it starts.
            let marks = s.gather(bytemuck::cast_slice(&self.candidates), &lanes!(|row| starts[row] / 8));
            let inside = lanes!(|row| marks[row] >> (starts[row] % 8) << (room[row].wrapping_neg() % 32));
            return (window.rows & !rows_where!(s, |inside| s.eq::<u32>(inside, s.splat(0u32))), 0);
        }

        let mut next = u16::MAX;
        for (index, (later, &word)) in self.later.iter_mut().zip(&self.candidates[..window.words]).enumerate().rev() {
            *later = next;
            next = select_unpredictable(word != 0, (64 * index) as u16 + word.trailing_zeros() as u16, next);
        }
        let mut distances = [0; 64];
        for (distance, &start) in distances.iter_mut().zip(starts) {
            let index = start as usize / 64 % WORDS;
            let (ahead, beyond) =
                (self.candidates[index] >> (start % 64), u32::from(self.later[index]).wrapping_sub(start));
            *distance = select_unpredictable(ahead != 0, ahead.trailing_zeros(), beyond);
        }
        let likely = window.rows & rows_where!(s, |distances, room| s.lt::<u32>(distances, room));
        if window.words > 2 * window.rows.count_ones() as usize {
            let early = likely & rows_where!(s, |distances| s.lt::<i32>(distances, s.splat(64u32)));
            pace.stops_early = is_most(early, window.rows);
        }
        if is_exact {
            return (likely, 0);
        }
        let mut found = 0;
        for row in Ones(likely) {
            found |= u64::from(literal.starts(&window.bytes[(starts[row] + distances[row]) as usize..])) << row;
        }
        (found, likely & !found)
    }
}

#[inline(always)]
fn is_most(some: u64, all: u64) -> bool {
    4 * some.count_ones() > 3 * all.count_ones()
}

/// The bytes from the first of the rows to the last, if they hold all of the rows, are at most `longest`, and
/// have few enough gaps for a scan to beat a search of each row.
#[inline(always)]
pub fn extent<S: Simd>(s: S, spans: Spans, sizes: &Lanes, longest: usize) -> Option<Range<usize>> {
    let count = spans.rows.count_ones() as usize;
    if count < 8 {
        return None;
    }
    let (first, last) = (spans.rows.trailing_zeros() as usize, spans.rows.ilog2() as usize);
    let (start, end) = (spans.starts[first], spans.starts[last] + sizes[last]);
    let size = end.checked_sub(start)? as usize;
    // A row searched alone costs about as much as 128 more bytes.
    if size > longest || size > count * (128 + (sizes[first] as usize).max(sizes[last] as usize)) {
        return None;
    }
    let (low, high) = (s.splat(start), s.splat(end));
    let outside = rows_where!(s, |starts = spans.starts, sizes| {
        s.either(s.lt::<i32>(starts, low), s.lt::<i32>(high, s.add::<u32>(starts, sizes)))
    });
    (spans.rows & outside == 0).then_some(start as usize..end as usize)
}

/// Sets a bit in `marks` for each position of `bytes` that passes `N` probes, and counts them.
fn mark<S: Simd, const N: usize, const IGNORES: bool>(
    s: S,
    literal: &Literal,
    bytes: &[u8],
    marks: &mut [u64],
) -> usize {
    vectorized!(s, {
        let (probes, positions) = (Probes::<S, N>::new(s, literal), bytes.len() + 1 - literal.len());
        let (whole, tail) = marks.split_at_mut(marks.len().min(positions / 64));
        let mut lines = [&[][..]; N];
        for (lines, probe) in lines.iter_mut().zip(&literal.probes) {
            *lines = &bytes[probe.offset..].as_chunks::<64>().0[..whole.len()];
        }
        let mut count = 0;
        for (index, mark) in whole.iter_mut().enumerate() {
            let mut seen = [&[0; 64]; N];
            for (seen, lines) in seen.iter_mut().zip(lines) {
                *seen = &lines[index];
            }
            s.prefetch(seen[0].as_ptr().wrapping_add(PREFETCH_DISTANCE));
            *mark = probes.test::<IGNORES>(s, seen);
            count += mark.count_ones() as usize;
        }
        if let [mark] = tail {
            *mark = probes.candidates(s, &bytes[64 * whole.len()..], literal.len(), positions % 64);
            count += mark.count_ones() as usize;
        }
        count
    })
}

/// First tests the first 64 positions of each row with no branch, then searches the rows that this leaves open.
fn one_by_one<S: Simd>(s: S, literal: &Literal, pace: &mut Pace, rows: &Rows, live: u64) -> u64 {
    vectorized!(s, {
        let (probes, size) = (Probes::<S, ROW_PROBES>::new(s, literal), literal.len());
        let mut firsts = [0u8; 64];
        let likely = select!(rows, live, |row, text| {
            let positions = (text.size + 1).saturating_sub(size);
            let candidates = if positions == 0 { 0 } else { probes.candidates(s, text.padded, size, positions) };
            firsts[row] = candidates.trailing_zeros() as u8;
            candidates != 0
        });
        let early = match literal.is_settled_by(ROW_PROBES) {
            true => likely,
            false => select!(rows, likely, |row, text| literal.starts(&text.padded[firsts[row].into()..])),
        };
        pace.stops_early &= is_most(early, live);
        let covered = s.splat(u32::try_from(size + 63).unwrap_or(u32::MAX).min(u32::MAX - 1));
        let open = live & !early & (likely | rows_where!(s, |sizes = rows.sizes| s.lt::<u32>(covered, sizes)));
        early | select!(rows, open, |row, text| probes.find(s, literal, text, firsts[row].into()).is_some())
    })
}
