//! Tests a stretch of a landmark at all the places of a line at once.
//!
//! A probe tests two of the stretch's sets against the bytes at their offsets. The rarest go first, and each later
//! probe sees only the lines that are left, so testing them all costs little more than testing the first.
//!
//! A run of one set, as in `[0-9a-f]{16}`, is one probe. It tests each byte once, and then ANDs the mask with itself
//! shifted by 1, 2, 4 and 8.

use super::byte_set::ByteSet;
use super::landmarks::{LONGEST_STRETCH, chance};
use super::lines::{Candidates, Line, Lines};
use crate::call::{Call, Result};
use crate::simd::{ByteTest, Simd, pack};

/// A longer run takes several probes.
const LONGEST_RUN: usize = 16;
/// A shorter run is quicker by its places.
const SHORTEST_RUN: usize = 5;
/// A place next to one that has been tested says less, since neighbours come together as `th` do.
const NEIGHBOUR_PENALTY: f32 = 2.5;
/// How much rarer a set must be than a byte or a range to be tested before it, since it takes longer.
const SET_PENALTY: f32 = 3.0;
/// The same for a run.
const RUN_PENALTY: f32 = 30.0;

type Table = [[u8; 16]; 2];

/// The bytes that are below `limit` as signed numbers, once `bias` is added.
#[derive(Clone, Copy)]
struct RangeTest {
    bias: u8,
    limit: u8,
}

/// Each test comes with its offset.
enum Probe {
    Bytes([(u8, ByteTest); 2]),
    Ranges([(u8, RangeTest); 2]),
    Sets([(u8, Table); 2]),
    Run { offset: u8, size: u8, set: Table, shifts: [u8; 4] },
}

/// Neighbouring places of a stretch that have one set.
#[derive(Clone, Copy)]
struct Part {
    offset: u8,
    size: usize,
    set: ByteSet,
    /// Lower for one to test sooner.
    score: f32,
}

/// The test for one byte, or for two that differ in a bit.
fn byte_test(set: ByteSet) -> Option<ByteTest> {
    let (first, last) = set.bounds()?;
    (set.len() <= 2 && (first ^ last).count_ones() <= 1).then_some(ByteTest { value: last, ignore: first ^ last })
}

fn range_test(set: ByteSet) -> Option<RangeTest> {
    let (first, last) = set.bounds()?;
    let size = u8::try_from(set.len()).ok().filter(|size| size - 1 == last - first)?;
    Some(RangeTest { bias: 0x80u8.wrapping_sub(first), limit: size ^ 0x80 })
}

impl Probe {
    fn of_pair(pair: [Part; 2]) -> Self {
        if let [Some(one), Some(other)] = pair.map(|part| Some((part.offset, byte_test(part.set)?))) {
            Self::Bytes([one, other])
        } else if let [Some(one), Some(other)] = pair.map(|part| Some((part.offset, range_test(part.set)?))) {
            Self::Ranges([one, other])
        } else {
            Self::Sets(pair.map(|part| (part.offset, part.set.table())))
        }
    }

    fn of_run(Part { offset, size, set, .. }: Part) -> Self {
        let mut covered = 1;
        let shifts = [(); 4].map(|()| {
            let shift = covered.min(size - covered);
            covered += shift;
            shift as u8
        });
        Self::Run { offset, size: size as u8, set: set.table(), shifts }
    }

    /// See [`Lines::sift`]. With `ALL`, a run must fit between the last place of a line and its 64th byte.
    ///
    /// # Safety
    /// The lines have the [`Probes::reach`] of its stretch.
    #[inline(always)]
    unsafe fn sift<S: Simd, const ALL: bool>(&self, s: S, lines: &Lines, candidates: &mut Candidates) {
        macro_rules! sift {
            (|$bytes:ident| $places:expr) => {
                lines.sift::<ALL>(
                    candidates,
                    #[inline(always)]
                    |line: Line| {
                        // SAFETY: the reach covers 64 bytes from each offset that a probe reads at.
                        let $bytes = |offset: u8| unsafe { line.bytes(offset) };
                        $places
                    },
                )
            };
        }
        match *self {
            Self::Bytes([(here, one), (there, other)]) => sift!(|bytes| pack!(s, u8, |at| {
                s.both(
                    is_byte(s, s.load::<u8>(bytes(here), at), one),
                    is_byte(s, s.load::<u8>(bytes(there), at), other),
                )
            })),
            Self::Ranges([(here, one), (there, other)]) => sift!(|bytes| pack!(s, u8, |at| {
                s.both(is_in(s, s.load::<u8>(bytes(here), at), one), is_in(s, s.load::<u8>(bytes(there), at), other))
            })),
            Self::Sets([(here, one), (there, other)]) => {
                sift!(|bytes| s.in_set(&one, bytes(here)) & s.in_set(&other, bytes(there)));
            }
            Self::Run { offset, set, shifts, .. } => {
                let starts = |members: u64| shifts.iter().fold(members, |run, shift| run & run >> shift);
                sift!(|bytes| {
                    let front = starts(s.in_set(&set, bytes(offset)));
                    if ALL {
                        front
                    } else {
                        front | starts(s.in_set(&set, bytes(offset + LONGEST_RUN as u8))) << LONGEST_RUN
                    }
                });
            }
        }
    }
}

#[inline(always)]
fn is_byte<S: Simd>(s: S, bytes: S::Vector, test: ByteTest) -> S::Mask {
    s.eq::<u8>(s.or(bytes, s.splat(test.ignore)), s.splat(test.value))
}

#[inline(always)]
fn is_in<S: Simd>(s: S, bytes: S::Vector, test: RangeTest) -> S::Mask {
    s.lt::<i8>(s.add::<u8>(bytes, s.splat(test.bias)), s.splat(test.limit))
}

/// All the probes of one stretch.
pub struct Probes {
    probes: Vec<Probe>,
    /// The places in the stretch.
    pub size: usize,
    /// A row that holds the stretch matches.
    pub is_proof: bool,
}

impl Probes {
    pub fn new(cx: &Call, stretch: &[ByteSet], is_proof: bool) -> Result<Self> {
        assert!((1..=LONGEST_STRETCH).contains(&stretch.len()));
        let mut parts = Vec::new();
        let mut offset = 0;
        for run in stretch.chunk_by(|one, other| one == other).flat_map(|run| run.chunks(LONGEST_RUN)) {
            let set = run[0];
            let (size, penalty) = if run.len() >= SHORTEST_RUN && byte_test(set).is_none() {
                (run.len(), RUN_PENALTY)
            } else {
                (1, if byte_test(set).is_some() || range_test(set).is_some() { 1.0 } else { SET_PENALTY })
            };
            let score = chance(set).powi(size as i32) * penalty;
            for _ in 0..run.len() / size {
                cx.push(&mut parts, Part { offset, size, set, score })?;
                offset += size as u8;
            }
        }
        let mut probes = Vec::new();
        while let Some(first) = take_best(&mut parts, |_| true) {
            let probe = match first.size {
                1 => Probe::of_pair([first, take_partner(&mut parts, first)]),
                _ => Probe::of_run(first),
            };
            cx.push(&mut probes, probe)?;
        }
        Ok(Self { probes, size: stretch.len(), is_proof })
    }

    /// The bytes that it may read from the start of a line. A run is read a second time, further on.
    pub fn reach(&self) -> usize {
        let has_run = self.probes.iter().any(|probe| matches!(probe, Probe::Run { .. }));
        self.size - 1 + usize::from(has_run) * LONGEST_RUN + 64
    }

    /// The most places that a line may have, if the first probe is to see every line.
    pub fn step(&self) -> usize {
        if let Probe::Run { size, .. } = self.probes[0] { 65 - usize::from(size) } else { 64 }
    }

    /// Roughly the vector instructions that its first probe takes for each vector of a line.
    pub fn cost(&self) -> usize {
        if self.needs_shuffles() { 18 } else { 7 }
    }

    pub fn needs_shuffles(&self) -> bool {
        !matches!(self.probes[0], Probe::Bytes(_) | Probe::Ranges(_))
    }

    /// Leaves in `candidates` those of their places where the stretch starts, or with `takes_all` those of every line.
    ///
    /// # Safety
    /// The lines have its [`Probes::reach`].
    #[inline(always)]
    pub unsafe fn sift<S: Simd>(&self, s: S, lines: &Lines, candidates: &mut Candidates, takes_all: bool) {
        if takes_all {
            // SAFETY: the caller's promise.
            unsafe { self.probes[0].sift::<S, true>(s, lines, candidates) };
        }
        for probe in &self.probes[takes_all.into()..] {
            if candidates.is_empty() {
                break;
            }
            // SAFETY: the caller's promise.
            unsafe { probe.sift::<S, false>(s, lines, candidates) };
        }
    }
}

fn take_best(parts: &mut Vec<Part>, suits: impl Fn(&Part) -> bool) -> Option<Part> {
    let suitable = (0..parts.len()).filter(|&index| suits(&parts[index]));
    let best = parts.remove(suitable.min_by(|&one, &other| parts[one].score.total_cmp(&parts[other].score))?);
    for neighbour in parts.iter_mut().filter(|part| part.offset.abs_diff(best.offset) == 1) {
        neighbour.score *= NEIGHBOUR_PENALTY;
    }
    Some(best)
}

/// The place to test together with `first`: one that needs no shuffle either, if there is one.
fn take_partner(parts: &mut Vec<Part>, first: Part) -> Part {
    let is_quick = |part: &Part| part.size == 1 && !matches!(Probe::of_pair([first, *part]), Probe::Sets(_));
    take_best(parts, is_quick).or_else(|| take_best(parts, |part| part.size == 1)).unwrap_or(first)
}
