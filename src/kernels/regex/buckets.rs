//! One probe for many stretches at once, by the method of Hyperscan's Teddy.
//!
//! The stretches are dealt into eight buckets, one for each bit of a byte. For an offset, two shuffles give the buckets
//! in which some stretch allows a byte's low four bits, and its high four. A place passes if one bucket is left after
//! several offsets. That admits some places where no stretch starts, which each stretch's own probes then rule out.

use super::byte_set::ByteSet;
use super::landmarks::{Stretch, chance};
use super::lines::{Candidates, Line, Lines};
use crate::call::{Call, Result};
use crate::simd::{Ones, Simd, pack};

const BUCKETS: usize = 8;
/// The offsets are chosen from the first so many.
const MOST_OFFSET: usize = 16;
/// Offsets this close are neighbours.
const NEAR: usize = 2;

#[derive(Clone, Copy, Default)]
struct Shuffles {
    offset: u8,
    tables: [[u8; 16]; 2],
}

pub struct Buckets {
    shuffles: [Shuffles; 4],
    /// Only then is the last of them worth its time.
    are_shared: bool,
}

impl Buckets {
    /// As [`super::probes::Probes::cost`] counts it.
    pub const COST: usize = 24;

    pub fn new(cx: &Call, stretches: &[&Stretch]) -> Result<Self> {
        let anything = ByteSet::of(0..=u8::MAX);
        let longest = stretches.iter().map(|stretch| stretch.len()).max().unwrap_or(1);
        let mut chances = cx.filled(1.0, stretches.len())?;
        let mut taken = Vec::new();
        let mut shuffles = [Shuffles::default(); 4];
        for Shuffles { offset: chosen, tables } in &mut shuffles {
            let chance_at = |stretch: &Stretch, offset: usize| {
                let alone = stretch.get(offset).map_or(1.0, |&set| chance(set));
                // A place near one that is tested says less, since neighbours come together as in `HTTP`.
                if taken.iter().any(|other: &usize| other.abs_diff(offset) <= NEAR) { alone.sqrt() } else { alone }
            };
            let total = |offset| {
                stretches.iter().zip(&chances).map(|(one, so_far)| so_far * chance_at(one, offset)).sum::<f32>()
            };
            let best = (0..longest.min(MOST_OFFSET))
                .filter(|offset| !taken.contains(offset))
                .map(|offset| (total(offset), offset))
                .min_by(|one, other| one.0.total_cmp(&other.0));
            let offset = best.map_or(0, |(_, offset)| offset);
            *chosen = offset as u8;
            for (index, stretch) in stretches.iter().enumerate() {
                chances[index] *= chance_at(stretch, offset);
                let bucket = Self::of_stretch(index, stretches.len());
                for byte in stretch.get(offset).unwrap_or(&anything).iter() {
                    tables[0][usize::from(byte % 16)] |= bucket;
                    tables[1][usize::from(byte / 16)] |= bucket;
                }
            }
            cx.push(&mut taken, offset)?;
        }
        Ok(Self { shuffles, are_shared: stretches.len() > BUCKETS })
    }

    /// The bit of its bucket. Neighbours in a list share one, since they tend to be alike.
    pub fn of_stretch(index: usize, stretches: usize) -> u8 {
        1 << (index * BUCKETS / stretches)
    }

    /// Puts in `candidates` the places of every line that pass.
    ///
    /// # Safety
    /// The lines have the reach of the longest stretch.
    #[inline(always)]
    pub unsafe fn sift<S: Simd>(&self, s: S, lines: &Lines, candidates: &mut Candidates) {
        let [first, second, third, _] = self.shuffles;
        // SAFETY: the caller's promise.
        unsafe {
            match self.are_shared {
                true => sift(s, self.shuffles, lines, candidates),
                false => sift(s, [first, second, third], lines, candidates),
            }
        }
    }
}

/// # Safety
/// The lines reach 64 bytes past each offset.
#[inline(always)]
unsafe fn sift<S: Simd, const N: usize>(s: S, shuffles: [Shuffles; N], lines: &Lines, candidates: &mut Candidates) {
    lines.sift::<true>(
        candidates,
        #[inline(always)]
        |line: Line| {
            !pack!(s, u8, |at| {
                let mut buckets = s.splat(u8::MAX);
                for Shuffles { offset, tables } in &shuffles {
                    // SAFETY: the caller's promise.
                    buckets = s.and(buckets, s.by_nibbles(tables, s.load::<u8>(unsafe { line.bytes(*offset) }, at)));
                }
                s.eq::<u8>(buckets, s.splat(0u8))
            })
        },
    );
    for candidate in candidates {
        let line = lines.line(*candidate);
        for place in Ones(candidate.places) {
            candidate.buckets |= shuffles.iter().fold(u8::MAX, |buckets, Shuffles { offset, tables }| {
                // SAFETY: the caller's promise.
                let byte = usize::from(unsafe { line.bytes(*offset) }[place % 64]);
                buckets & tables[0][byte % 16] & tables[1][byte / 16]
            });
        }
    }
}
