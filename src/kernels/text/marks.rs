//! A bit for each position of a text where a literal may start, and three ways to take those bits to rows.

use super::finder::{PREFETCH_DISTANCE, Probes};
use super::literal::{Check, Literal};
use crate::column::{Text, read};
use crate::simd::{
    Ones, Simd, gather, lanes, low_bits, nonzero_words, pack, prevent_vectorization, rows_where, vectorized,
};
use bytemuck::{cast_slice, cast_slice_mut};
use std::ops::Range;

/// The marks cover 32 KiB, so that candidates are checked while their bytes are in the first cache.
pub const LINES: usize = 512;
/// A load of eight bytes of marks holds at least this many from any position.
const REACH: u32 = 56;
const MOST_HOPS: usize = 128;

/// Where 64 rows lie in the marked text. Only the lanes of rows that are in it mean anything.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Places {
    pub starts: [u16; 64],
    /// At how many positions of each row the literal could start.
    pub room: [u16; 64],
}

impl Places {
    /// The rows that have room for a match this far from their start.
    #[inline(always)]
    fn admitting<S: Simd>(&self, s: S, distances: &[u16; 64]) -> u64 {
        pack!(s, u16, |at| s
            .lt::<u16>(s.load::<u16>(cast_slice(distances), at), s.load::<u16>(cast_slice(&self.room), at)))
    }

    /// The rows with more room than this.
    #[inline(always)]
    fn roomier<S: Simd>(&self, s: S, than: i16) -> u64 {
        pack!(s, i16, |at| s.lt::<i16>(s.splat(than), s.load::<i16>(cast_slice(&self.room), at)))
    }
}

/// A little-endian word for each line of 64 positions, and room for loads that run on.
#[repr(C, align(64))]
pub struct Marks([u64; LINES + 64]);

/// What [`Marks::hop`] finds.
pub struct Hops {
    /// The rows that hold a mark that passed.
    pub rows: u64,
    pub marks: usize,
    pub matches: usize,
}

/// What [`Marks::look_up`] finds.
pub struct Firsts {
    /// The rows that hold a mark.
    pub rows: u64,
    /// Those of them that have one near their start.
    pub early: u64,
}

impl Marks {
    pub const NONE: Self = Self([0; LINES + 64]);

    /// Marks the positions in the first `lines` of `text` that pass this many probes.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, s: S, literal: &Literal, probes: usize, text: &[u8], lines: usize) {
        let marks = &mut self.0[..lines.next_multiple_of(2)];
        match (probes, literal.ignores_bits()) {
            (1, false) => mark::<S, 1, false>(s, literal, text, marks),
            (2, false) => mark::<S, 2, false>(s, literal, text, marks),
            (3, false) => mark::<S, 3, false>(s, literal, text, marks),
            (_, false) => mark::<S, 4, false>(s, literal, text, marks),
            (1, true) => mark::<S, 1, true>(s, literal, text, marks),
            (2, true) => mark::<S, 2, true>(s, literal, text, marks),
            (3, true) => mark::<S, 3, true>(s, literal, text, marks),
            (_, true) => mark::<S, 4, true>(s, literal, text, marks),
        }
    }

    /// Tests each mark in `lines`, and sets `distances` to how far into each row the first to pass any `check` is.
    /// `None` if they are too many.
    #[inline(always)]
    pub fn hop<S: Simd>(
        &self,
        s: S,
        places: &Places,
        lines: Range<usize>,
        distances: &mut [u16; 64],
        check: Option<(Check, &[u8])>,
    ) -> Option<Hops> {
        let (mut nearest, mut marks, mut matches) = ([u16::MAX; 64], 0, 0);
        macro_rules! visit {
            ($line:expr, $word:expr) => {{
                let position = 64 * $line + $word.trailing_zeros() as usize;
                let is_match = if let Some((check, text)) = check { check.may_start(text, position) } else { true };
                // Positions have 15 bits, so the distance to one before a row's start wraps to more than any room.
                let position = position as u16 | u16::from(is_match).wrapping_sub(1);
                for (nearest, &start) in nearest.iter_mut().zip(&places.starts) {
                    *nearest = position.wrapping_sub(start).min(*nearest);
                }
                matches += usize::from(is_match);
            }};
        }
        let mut first = lines.start;
        while first < lines.end {
            let words: &[u64; 64] = self.0[first..].first_chunk()?;
            let (busy, mut crowded) = (nonzero_words(s, words) & low_bits(lines.end - first), 0);
            marks += busy.count_ones() as usize;
            // A line's other marks get a loop of their own, since a branch on them would be mispredicted.
            for index in Ones(busy) {
                let word = u64::from_le(words[index]);
                visit!(first + index, word);
                crowded |= u64::from(word & word.wrapping_sub(1) != 0) << index;
            }
            for index in Ones(crowded) {
                let mut word = u64::from_le(words[index]);
                marks += word.count_ones() as usize - 1;
                if marks > MOST_HOPS {
                    return None;
                }
                while let rest @ 1.. = word & word.wrapping_sub(1) {
                    visit!(first + index, rest);
                    word = rest;
                }
            }
            first += 64;
        }
        *distances = nearest;
        Some(Hops { rows: if marks == 0 { 0 } else { places.admitting(s, &nearest) }, marks, matches })
    }

    /// Those of `rows` that hold a mark, if they are short enough to be answered by vectors alone.
    #[inline(always)]
    pub fn fetch<S: Simd>(&self, s: S, places: &Places, rows: u64) -> Option<u64> {
        if S::PICKS_AMONG > 1 && rows & places.roomier(s, 33) == 0 {
            if let Some(found) = self.pick::<S, 2>(s, places, rows) {
                return Some(found);
            }
        } else if S::PICKS_AMONG >= 32 && rows & places.roomier(s, 97) == 0 {
            return self.pick::<S, 4>(s, places, rows);
        }
        if rows & places.roomier(s, 25) != 0 {
            return None;
        }
        // Four bytes of the marks cover such a row, wherever it starts.
        let (starts, room) = (lanes!(|row| places.starts[row].into()), lanes!(|row| places.room[row].into()));
        let mut words = lanes!(|row| starts[row] / 8);
        gather(cast_slice(&self.0), &mut words);
        let inside = lanes!(|row| (words[row] >> (starts[row] % 8)).unbounded_shl(32u32.wrapping_sub(room[row])));
        Some(rows & !rows_where!(s, |inside| s.eq::<u32>(inside, s.splat(0u32))))
    }

    /// The marks of each row lie in `N` `u32`s. `None` unless those of a vector's rows lie together.
    #[inline(always)]
    fn pick<S: Simd, const N: usize>(&self, s: S, Places { starts, room }: &Places, rows: u64) -> Option<u64> {
        let (firsts, stride) = (lanes!(|row| u32::from(starts[row]) / 32), S::stride::<u32>());
        let (mut indices, mut marks) = ([0u32; 64], [[0u32; 64]; N]);
        for at in (0..256 / stride).map(|vector| vector * stride) {
            let leader = (at / 4 + (rows >> (at / 4)).trailing_zeros() as usize) % 64;
            let base = usize::from(starts[leader]) / 32 % (2 * LINES);
            let own = s.add::<u32>(s.load::<u32>(cast_slice(&firsts), at), s.splat((base as u32).wrapping_neg()));
            s.store::<u32>(own, cast_slice_mut(&mut indices), at);
            for (index, marks) in marks.iter_mut().enumerate() {
                let picked = s.pick(&cast_slice(&self.0)[4 * base..], s.add::<u32>(own, s.splat(index as u32)));
                s.store::<u32>(picked, cast_slice_mut(marks), at);
            }
        }
        if rows & !rows_where!(s, |indices| s.lt::<u32>(indices, s.splat((S::PICKS_AMONG + 1 - N) as u32))) != 0 {
            return None;
        }
        // Shifts drop the marks before each row and after it.
        let inside = lanes!(|row| (0..N).fold(0, |inside, index| {
            let skipped = u32::from(starts[row]) % 32;
            let own = if index == 0 { marks[0][row] & !0 << skipped } else { marks[index][row] };
            inside | own.unbounded_shl((32 * index as u32 + 32).saturating_sub(skipped + u32::from(room[row])))
        }));
        Some(rows & !rows_where!(s, |inside| s.eq::<u32>(inside, s.splat(0u32))))
    }

    /// Sets `distances` to how far into each of `rows` its first mark is.
    #[inline(always)]
    pub fn look_up<S: Simd>(&self, s: S, places: &Places, rows: u64, distances: &mut [u16; 64]) -> Firsts {
        let marks: &[u8] = cast_slice(&self.0);
        // The distance to the next mark, or `REACH` if none is that near.
        let next = |position: u32| {
            let word = u64::from_le(read(&marks[prevent_vectorization(position as usize / 8 % (8 * LINES))..], 0));
            (word >> (position % 8) | 1 << REACH).trailing_zeros() as u16
        };
        for (distances, starts) in distances.as_chunks_mut::<4>().0.iter_mut().zip(places.starts.as_chunks::<4>().0) {
            for (distance, &start) in distances.iter_mut().zip(starts) {
                *distance = next(start.into());
            }
        }
        let (mut reached, mut open, mut early) = (REACH, rows, None);
        loop {
            let (near, inside) = (cast_slice(&*distances), rows & places.admitting(s, distances));
            open &= inside & pack!(s, i16, |at| s.eq::<i16>(s.load::<i16>(near, at), s.splat(reached as i16)));
            let early = *early.get_or_insert(inside & !open);
            if open == 0 {
                return Firsts { rows: inside, early };
            }
            for row in Ones(open) {
                distances[row] += next(u32::from(places.starts[row]) + reached);
            }
            reached += REACH;
        }
    }
}

/// There is an even number of `marks`.
fn mark<S: Simd, const N: usize, const IGNORES: bool>(s: S, literal: &Literal, bytes: &[u8], marks: &mut [u64]) {
    vectorized!(s, {
        let (probes, positions) = (Probes::<S, N>::new(s, literal), bytes.len() + 1 - literal.len());
        let (whole, tail) = marks.split_at_mut(marks.len().min(positions / 128 * 2));
        let (done, pairs) = (64 * whole.len(), whole.as_chunks_mut::<2>().0);
        let mut lines = [&[][..]; N];
        for (lines, probe) in lines.iter_mut().zip(&literal.probes) {
            *lines = &bytes[probe.offset..].as_chunks::<64>().0.as_chunks::<2>().0[..pairs.len()];
        }
        for index in 0..pairs.len() {
            for half in 0..2 {
                let mut seen = [&[0; 64]; N];
                for (seen, lines) in seen.iter_mut().zip(lines) {
                    *seen = &lines[index][half];
                }
                s.prefetch(seen[0].as_ptr().wrapping_add(PREFETCH_DISTANCE));
                pairs[index][half] = probes.test::<IGNORES>(s, seen).to_le();
            }
        }
        for (index, mark) in tail.iter_mut().enumerate() {
            *mark = probes.candidates::<IGNORES>(s, Text::exact(bytes), done + 64 * index).to_le();
        }
    });
}
