//! A bit for each position of a window where a literal may start, and three ways to find the rows that have one.

use super::prefilter::{LINE, Prefilter};
use crate::column::read;
use crate::kernels::text::literal::Literal;
use crate::kernels::text::optimization::Optimization;
use crate::simd::{
    Ones, Simd, gather, lanes, low_bits, nonzero_words, pack, prevent_vectorization, rows_where, vectorized,
};
use bytemuck::{cast_slice, cast_slice_mut};
use std::ops::Range;

/// The bitmap covers 32 KiB, so that candidates are verified while their bytes are in the first cache, and positions
/// fit 15 bits.
pub const MOST_LINES: usize = 512;
/// Visiting each candidate of a word stops past two for each row, since it is then the slower way.
const MOST_VISITED: usize = 128;
/// A load of eight bytes of the bitmap holds at least this many bits from any position.
const BITS_PER_LOAD: u32 = 56;
/// A load of four bytes holds this many.
const BITS_PER_GATHER: u16 = 25;

/// The bits from any position that `count` aligned `u32`s of the bitmap are sure to hold.
const fn bits_in_u32s(count: u16) -> u16 {
    32 * (count - 1) + 1
}

/// Whether rows that are this long on average mostly fit [`CandidateBitmap::any_candidate_per_row`]. Set by the
/// needles of one to three bytes in the `contains` cohort.
#[inline(always)]
pub fn suits_vector_lookups<S: Simd>(lines: usize, words: usize) -> bool {
    let longest_average_row = if S::HAS_TWO_VECTOR_PERMUTE { 56 } else { 20 };
    // A word has as many rows as a line has bytes.
    lines < longest_average_row * words
}

/// How far into each of 64 rows its first candidate is.
pub type Distances = [u16; 64];

/// Where 64 rows lie in the window. Only the lanes of rows that are in it mean anything.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct RowPositions {
    pub starts: [u16; 64],
    /// At how many positions of each row the literal could start.
    pub room: [u16; 64],
}

impl RowPositions {
    pub const EMPTY: Self = Self { starts: [0; 64], room: [0; 64] };

    /// The rows that have room for a match this far from their start.
    #[inline(always)]
    fn with_room_at<S: Simd>(&self, s: S, distances: &Distances) -> u64 {
        let room = cast_slice(&self.room);
        pack!(s, u16, |at| s.lt::<u16>(s.load::<u16>(cast_slice(distances), at), s.load::<u16>(room, at)))
    }

    /// Whether none of `rows` has more positions than `bits`.
    #[inline(always)]
    fn fit<S: Simd>(&self, s: S, rows: u64, bits: u16) -> bool {
        let room = cast_slice(&self.room);
        rows & pack!(s, i16, |at| s.lt::<i16>(s.splat(bits as i16), s.load::<i16>(room, at))) == 0
    }
}

/// A little-endian `u64` for each line, and room for loads that run on.
#[repr(C, align(64))]
pub struct CandidateBitmap([u64; MOST_LINES + 64]);

/// What [`CandidateBitmap::verify_each_candidate`] finds.
pub struct Visited {
    /// The rows that hold a candidate that passed.
    pub rows: u64,
    pub candidates: usize,
    pub passed: usize,
}

/// What [`CandidateBitmap::first_candidate_per_row`] finds.
pub struct FirstCandidates {
    /// The rows that hold a candidate.
    pub rows: u64,
    /// Those of them that have one near their start.
    pub early_rows: u64,
}

impl CandidateBitmap {
    /// Sets the bits of the positions in the first `lines` of `text` that pass this many probes.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, s: S, literal: &Literal, probes: usize, text: &[u8], lines: usize) {
        fn with<S: Simd, const N: usize, const IGNORES: bool>(s: S, literal: &Literal, text: &[u8], lines: &mut [u64]) {
            vectorized!(s, Prefilter::<S, N, IGNORES>::new(s, literal).test_lines(text, lines));
        }
        let lines = &mut self.0[..lines.next_multiple_of(2)];
        match (probes, literal.ignores_bits()) {
            (1, false) => with::<S, 1, false>(s, literal, text, lines),
            (2, false) => with::<S, 2, false>(s, literal, text, lines),
            (3, false) => with::<S, 3, false>(s, literal, text, lines),
            (_, false) => with::<S, 4, false>(s, literal, text, lines),
            (1, true) => with::<S, 1, true>(s, literal, text, lines),
            (2, true) => with::<S, 2, true>(s, literal, text, lines),
            (3, true) => with::<S, 3, true>(s, literal, text, lines),
            (_, true) => with::<S, 4, true>(s, literal, text, lines),
        }
    }

    /// For few candidates. Tests each one in `lines`, and sets `distances` by those that pass. `None` if they are too
    /// many.
    ///
    /// It never searches for a candidate's row. Every row takes its own distance to the candidate, in vectors, and
    /// keeps the least.
    #[inline(always)]
    pub fn verify_each_candidate<S: Simd>(
        &self,
        s: S,
        positions: &RowPositions,
        lines: Range<usize>,
        distances: &mut Distances,
        passes: impl Fn(usize) -> bool,
    ) -> Option<Visited> {
        let mut nearest = Nearest::new(s);
        let mut candidates = 0;
        let mut passed = 0;
        let mut first = lines.start;
        while first < lines.end {
            let group: &[u64; 64] = self.0[first..].first_chunk()?;
            let with_candidates = nonzero_words(s, group) & low_bits(lines.end - first);
            candidates += with_candidates.count_ones() as usize;
            // A line's other candidates get a loop of their own, since a branch on them would be mispredicted.
            let mut with_several = 0;
            for index in Ones(with_candidates) {
                let bits = u64::from_le(group[index]);
                let position = LINE * (first + index) + bits.trailing_zeros() as usize;
                passed += nearest.keep(s, positions, position, passes(position));
                with_several |= u64::from(bits & bits.wrapping_sub(1) != 0) << index;
            }
            for index in Ones(with_several) {
                let bits = u64::from_le(group[index]);
                let others = bits & bits.wrapping_sub(1);
                candidates += others.count_ones() as usize;
                if candidates > MOST_VISITED {
                    return None;
                }
                for position in Ones(others).map(|bit| LINE * (first + index) + bit) {
                    passed += nearest.keep(s, positions, position, passes(position));
                }
            }
            first += 64;
        }
        nearest.store(s, distances);
        let rows = if candidates == 0 { 0 } else { positions.with_room_at(s, distances) };
        Some(Visited { rows, candidates, passed })
    }

    /// For many candidates in short rows. Those of `rows` that hold one, if vectors can fetch all their bits.
    #[inline(always)]
    pub fn any_candidate_per_row<S: Simd>(&self, s: S, positions: &RowPositions, rows: u64) -> Option<u64> {
        if S::HAS_PERMUTE && positions.fit(s, rows, bits_in_u32s(2)) {
            if Optimization::PermuteCandidates.applies()
                && let Some(found) = self.any_by_permutes::<S, 2>(s, positions, rows)
            {
                return Some(found);
            }
        } else if S::HAS_TWO_VECTOR_PERMUTE
            && positions.fit(s, rows, bits_in_u32s(4))
            && Optimization::PermuteCandidates.applies()
        {
            return self.any_by_permutes::<S, 4>(s, positions, rows);
        }
        if !positions.fit(s, rows, BITS_PER_GATHER) || !Optimization::GatherCandidates.applies() {
            return None;
        }
        let starts = lanes!(|row| positions.starts[row].into());
        let room = lanes!(|row| positions.room[row].into());
        let mut bits = lanes!(|row| starts[row] / 8);
        gather(cast_slice(&self.0), &mut bits);
        let own_bits = lanes!(|row| (bits[row] >> (starts[row] % 8)).unbounded_shl(32u32.wrapping_sub(room[row])));
        Some(rows & !rows_where!(s, |own_bits| s.eq::<u32>(own_bits, s.splat(0u32))))
    }

    /// The bits of each row lie in `N` `u32`s. `None` unless one permute reaches those of all the rows of a vector.
    #[inline(always)]
    fn any_by_permutes<S: Simd, const N: usize>(&self, s: S, positions: &RowPositions, rows: u64) -> Option<u64> {
        let RowPositions { starts, room } = positions;
        let first_u32s = lanes!(|row| u32::from(starts[row]) / 32);
        let stride = S::stride::<u32>();
        let mut indices = [0u32; 64];
        let mut bits = [[0u32; 64]; N];
        for at in (0..256 / stride).map(|vector| vector * stride) {
            // Each vector permutes the part of the bitmap that starts at its first row.
            let first_row = (at / 4 + (rows >> (at / 4)).trailing_zeros() as usize) % 64;
            let base = usize::from(starts[first_row]) / 32 % (2 * MOST_LINES);
            let table = &cast_slice(&self.0)[4 * base..];
            let own = s.add::<u32>(s.load::<u32>(cast_slice(&first_u32s), at), s.splat((base as u32).wrapping_neg()));
            s.store::<u32>(own, cast_slice_mut(&mut indices), at);
            for (index, bits) in bits.iter_mut().enumerate() {
                let picked = s.pick(table, s.add::<u32>(own, s.splat(index as u32)));
                s.store::<u32>(picked, cast_slice_mut(bits), at);
            }
        }
        let reached = rows_where!(s, |indices| s.lt::<u32>(indices, s.splat((S::PICKS_AMONG + 1 - N) as u32)));
        if rows & !reached != 0 {
            return None;
        }
        // Shifts drop the bits before each row and after it.
        let own_bits = lanes!(|row| (0..N).fold(0, |own_bits, index| {
            let skipped = u32::from(starts[row]) % 32;
            let from_start = if index == 0 { bits[0][row] & !0 << skipped } else { bits[index][row] };
            let past_end = (32 * index as u32 + 32).saturating_sub(skipped + u32::from(room[row]));
            own_bits | from_start.unbounded_shl(past_end)
        }));
        Some(rows & !rows_where!(s, |own_bits| s.eq::<u32>(own_bits, s.splat(0u32))))
    }

    /// For many candidates in rows of any length. Sets the `distances` of `rows`, by counting zeros from their starts.
    #[inline(always)]
    pub fn first_candidate_per_row<S: Simd>(
        &self,
        s: S,
        positions: &RowPositions,
        rows: u64,
        distances: &mut Distances,
    ) -> FirstCandidates {
        let bitmap: &[u8] = cast_slice(&self.0);
        // The distance to the next candidate, or `BITS_PER_LOAD` if none is that near.
        let distance_from = |position: u32| {
            let byte = prevent_vectorization(position as usize / 8 % (8 * MOST_LINES));
            let bits = u64::from_le(read(&bitmap[byte..], 0));
            (bits >> (position % 8) | 1 << BITS_PER_LOAD).trailing_zeros() as u16
        };
        // Chunks make the compiler unroll it.
        for (distances, starts) in distances.as_chunks_mut::<4>().0.iter_mut().zip(positions.starts.as_chunks::<4>().0)
        {
            for (distance, &start) in distances.iter_mut().zip(starts) {
                *distance = distance_from(start.into());
            }
        }
        let mut searched = BITS_PER_LOAD;
        let mut undecided = rows;
        let mut early_rows = None;
        loop {
            let inside = rows & positions.with_room_at(s, distances);
            let so_far = cast_slice(&*distances);
            let found_none = pack!(s, i16, |at| s.eq::<i16>(s.load::<i16>(so_far, at), s.splat(searched as i16)));
            undecided &= inside & found_none;
            let early_rows = *early_rows.get_or_insert(inside & !undecided);
            if undecided == 0 {
                return FirstCandidates { rows: inside, early_rows };
            }
            for row in Ones(undecided) {
                distances[row] += distance_from(u32::from(positions.starts[row]) + searched);
            }
            searched += BITS_PER_LOAD;
        }
    }
}

/// The least distance from each row's start to a candidate. It is held as vectors, so that it stays in registers.
struct Nearest<S: Simd>([S::Vector; 64]);

impl<S: Simd> Nearest<S> {
    #[inline(always)]
    fn new(s: S) -> Self {
        Self([s.splat(u16::MAX); 64])
    }

    /// Each vector that is in use, with the byte at which its rows start.
    #[inline(always)]
    fn vectors(&mut self) -> impl Iterator<Item = (usize, &mut S::Vector)> {
        let stride = S::stride::<u16>();
        self.0[..size_of::<Distances>() / stride].iter_mut().enumerate().map(move |(index, own)| (index * stride, own))
    }

    /// Lowers each row's distance to that of the candidate at `position`, if it `passes`. Counts it as 1 if so.
    #[inline(always)]
    fn keep(&mut self, s: S, positions: &RowPositions, position: usize, passes: bool) -> usize {
        // Positions have 15 bits, so the distance to one before a row's start wraps to more than any room. So does the
        // distance to `u16::MAX`, which stands in for a candidate that fails.
        let position = s.splat(position as u16 | u16::from(passes).wrapping_sub(1));
        for (at, nearest) in self.vectors() {
            // Adding the complement and 1 subtracts.
            let start = s.load::<u16>(cast_slice(&positions.starts), at);
            let negated = s.add::<u16>(s.xor(start, s.splat(u16::MAX)), s.splat(1u16));
            *nearest = s.min_u16(*nearest, s.add::<u16>(position, negated));
        }
        usize::from(passes)
    }

    #[inline(always)]
    fn store(&mut self, s: S, distances: &mut Distances) {
        for (at, nearest) in self.vectors() {
            s.store::<u16>(*nearest, cast_slice_mut(distances), at);
        }
    }
}
