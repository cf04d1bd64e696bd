//! A batch of lines to search. A *line* is up to 64 places in a row where a stretch might start.
//!
//! A loop over the lines of one short row would mostly mispredict its own end. So the lines of many rows are listed
//! first, with no branch on a row's size, and each probe is then one long loop. Every line has its own address, so any
//! layout and any selection will do.

use super::landmarks::LONGEST_STRETCH;
use crate::column::Text;
use crate::simd::Ones;
use arrayvec::ArrayVec;
use std::cell::UnsafeCell;
use std::mem::MaybeUninit;

/// Enough for 64 rows of a typical log.
const MOST_LINES: usize = 320;
/// This many lines are written for each row, and then only those that it has are counted.
pub const LINES_AT_ONCE: usize = 8;
/// No probe reads further from the start of a line.
pub const MOST_REACH: usize = LONGEST_STRETCH + 80;
const COPY_BYTES: usize = 4096;

/// Room for the ends of rows that lie too near the end of their buffers.
pub struct Copies(UnsafeCell<MaybeUninit<[u8; COPY_BYTES]>>);

impl Copies {
    #[inline(always)]
    pub fn new() -> Self {
        Self(UnsafeCell::new(MaybeUninit::uninit()))
    }
}

/// How a search cuts rows into lines.
#[derive(Clone, Copy)]
pub struct Spacing {
    /// The places in a line.
    pub step: usize,
    /// The bytes that can be read from the start of each.
    pub reach: usize,
}

pub struct Lines<'a> {
    spacing: Spacing,
    /// 2^32 over the step, rounded up. Multiplying by it divides exactly below 2^26.
    reciprocal: u64,
    /// [`Spacing::reach`] bytes can be read from each.
    starts: ArrayVec<*const u8, { MOST_LINES + LINES_AT_ONCE }>,
    rows: [u8; MOST_LINES + LINES_AT_ONCE],
    /// For each row, the place in it that line 0 would have. It may wrap.
    origins: [usize; 64],
    copies: &'a Copies,
    copied: usize,
}

impl<'a> Lines<'a> {
    #[inline(always)]
    pub fn new(spacing: Spacing, copies: &'a mut Copies) -> Self {
        assert!((1..=64).contains(&spacing.step) && spacing.reach <= MOST_REACH);
        let reciprocal = (1u64 << 32).div_ceil(spacing.step as u64);
        Self { spacing, reciprocal, starts: ArrayVec::new(), rows: [0; _], origins: [0; 64], copies, copied: 0 }
    }

    /// Lists anew up to `most` lines of each of `rows`, from the place that is `next` in it, and moves that on. A line
    /// may start before `end` of the row's text. Gives the rows that have more.
    #[inline(always)]
    pub fn fill(
        &mut self,
        texts: &[Text<'a>; 64],
        next: &mut [usize; 64],
        rows: u64,
        most: usize,
        end: impl Fn(Text) -> usize,
    ) -> u64 {
        let Spacing { step, reach } = self.spacing;
        let mut counts = [0u16; 64];
        let mut simple = 0;
        for row in Ones(rows).map(|row| row % 64) {
            let places = end(texts[row]).saturating_sub(next[row]).min(64 * MOST_LINES);
            // A division for each row would take as long as its probes.
            let count = ((places + step - 1) as u64 * self.reciprocal) >> 32;
            let has_room = texts[row].padded.len() >= next[row] + LINES_AT_ONCE * step + reach;
            counts[row] = count as u16;
            simple |= u64::from(has_room & (count <= LINES_AT_ONCE as u64)) << row;
        }

        let offsets: [usize; LINES_AT_ONCE] = std::array::from_fn(|line| line * step);
        let mut left = rows & !simple;
        let mut total = 0;
        while simple != 0 && total < MOST_LINES {
            let row = simple.trailing_zeros() as usize % 64;
            simple &= simple - 1;
            let start = texts[row].padded.as_ptr().wrapping_add(next[row]);
            let count = usize::from(counts[row]);
            self.origins[row] = next[row].wrapping_sub(total * step);
            self.rows[total..][..LINES_AT_ONCE].fill(row as u8);
            let starts = offsets.map(|offset| start.wrapping_add(offset));
            // SAFETY: the list has room for this many past `MOST_LINES`.
            unsafe { self.starts.as_mut_ptr().add(total).cast::<[_; LINES_AT_ONCE]>().write(starts) };
            total += count;
        }
        // SAFETY: each row wrote at least as many as it counted.
        unsafe { self.starts.set_len(total) };

        self.copied = 0;
        for row in Ones(left).map(|row| row % 64) {
            if self.starts.len() >= MOST_LINES || self.copied + 2 * MOST_REACH > COPY_BYTES {
                break;
            }
            let count = usize::from(counts[row]);
            self.origins[row] = next[row].wrapping_sub(self.starts.len() * step);
            next[row] += step * self.add_carefully(row, &texts[row].padded[next[row]..], count.min(most));
            left &= !(u64::from(next[row] >= end(texts[row])) << row);
        }
        left | simple
    }

    /// Lists anew the lines of one text that start at `places`, as row 0. Gives the first place that had no room.
    pub fn fill_from_one(&mut self, padded: &'a [u8], places: std::ops::Range<usize>) -> usize {
        self.starts.clear();
        self.copied = 0;
        self.origins[0] = places.start;
        let step = self.spacing.step;
        places.start + step * self.add_carefully(0, &padded[places.start..], places.len().div_ceil(step))
    }

    /// Adds up to `wanted` lines from the start of `rest`, and says how many. The batch isn't full.
    #[inline(never)]
    fn add_carefully(&mut self, row: usize, rest: &'a [u8], wanted: usize) -> usize {
        let Spacing { step, reach } = self.spacing;
        let first = self.starts.len();
        let count = wanted.min(MOST_LINES - first);
        let in_place =
            (0..=count).rev().find(|&lines| lines == 0 || (lines - 1) * step + reach <= rest.len()).unwrap_or(0);
        self.starts.extend((0..in_place).map(|line| rest.as_ptr().wrapping_add(line * step)));
        if in_place < count {
            let cramped = in_place * step;
            let offsets = (in_place..count).map(|line| line * step);
            let tail = &rest[cramped..];
            assert!(tail.len() < MOST_REACH && self.copied + 2 * MOST_REACH <= COPY_BYTES);
            let copy = self.copies.0.get().cast::<u8>().wrapping_add(self.copied);
            // SAFETY: the assertion shows that there is room, and no reference to the copies outlives a probe.
            unsafe {
                copy.copy_from_nonoverlapping(tail.as_ptr(), tail.len());
                copy.add(tail.len()).write_bytes(0, MOST_REACH);
            }
            self.copied += tail.len();
            self.starts
                .extend(offsets.map(|offset| copy.wrapping_add((offset - cramped).min(tail.len())).cast_const()));
        }
        self.rows[first..][..count].fill(row as u8);
        count
    }

    /// The row of a candidate, and where its line starts there.
    #[inline(always)]
    pub fn locate(&self, candidate: Candidate) -> (usize, usize) {
        let row = usize::from(self.rows[usize::from(candidate.line)]) % 64;
        let start = self.origins[row].wrapping_add(usize::from(candidate.line) * self.spacing.step);
        (row, start)
    }

    #[inline(always)]
    pub fn line(&self, candidate: Candidate) -> Line {
        Line(self.starts[usize::from(candidate.line)])
    }

    /// Leaves in `candidates` those of their places that pass `test`, or with `ALL` those of every line.
    #[inline(always)]
    pub fn sift<const ALL: bool>(&self, candidates: &mut Candidates, test: impl Fn(Line) -> u64) {
        if !ALL {
            for candidate in candidates.iter_mut() {
                candidate.places &= test(self.line(*candidate));
            }
            return retain(candidates, |candidate| candidate.places != 0);
        }
        let every_place = !0 >> (64 - self.spacing.step);
        let mut masks = [0; 64];
        candidates.clear();
        for (group, starts) in self.starts.chunks(64).enumerate() {
            let mut passed = 0;
            for (places, &start) in masks.iter_mut().zip(starts) {
                *places = every_place & test(Line(start));
                passed = passed << 1 | u64::from(*places != 0);
            }
            candidates.extend(Ones(passed).map(|from_last| {
                let index = starts.len() - 1 - from_last;
                Candidate { places: masks[index % 64], line: (64 * group + index) as u16, buckets: 0 }
            }));
        }
    }
}

/// With no branch on `keeps`.
#[inline(always)]
pub fn retain(candidates: &mut Candidates, keeps: impl Fn(Candidate) -> bool) {
    let mut kept = 0;
    for index in 0..candidates.len() {
        let candidate = candidates[index];
        candidates[kept] = candidate;
        kept += usize::from(keeps(candidate));
    }
    candidates.truncate(kept);
}

/// The start of a line.
#[derive(Clone, Copy)]
pub struct Line(*const u8);

impl Line {
    /// # Safety
    /// They end within the reach of the batch that is being sifted.
    #[inline(always)]
    pub unsafe fn bytes(&self, offset: u8) -> &[u8; 64] {
        // SAFETY: that many bytes can be read from each line.
        unsafe { &*self.0.add(offset.into()).cast() }
    }
}

/// The places of a line that have passed every probe so far. There is at least one.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub places: u64,
    line: u16,
    /// The buckets that passed at any of the places, if there are buckets.
    pub buckets: u8,
}

pub type Candidates = ArrayVec<Candidate, { MOST_LINES + LINES_AT_ONCE }>;
