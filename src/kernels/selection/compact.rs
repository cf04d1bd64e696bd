//! Keeping the selected rows of a column, in its own layout.

use super::offsets::{self, Offset};
use super::{Blocks, count};
use crate::call::{Call, Result};
use crate::column::{Bits, Column, Strings, Values, write};
use crate::driver::MaskStats;
use crate::simd::{Ones, Simd, dispatch, prevent_vectorization, runs};

/// What is copied for each row. A dictionary column is just its codes.
#[derive(Clone, Copy)]
enum Payload<'a> {
    Nothing,
    Bits(Bits<'a>),
    Fixed(&'a [u8], usize),
    Spans(&'a [u8], &'a [u8]),
    Offsets32(offsets::Source<'a, i32>),
    Offsets64(offsets::Source<'a, i64>),
}

pub struct Compaction<'a> {
    cx: &'a Call,
    column: &'a Column<'a>,
    selection: Option<Bits<'a>>,
    payload: Payload<'a>,
    pub kept: usize,
}

/// The bytes that a [`Destination`] needs, and whether it needs `data`.
pub struct Needs {
    pub values: usize,
    pub validity: usize,
    pub sizes: usize,
    pub data: bool,
}

pub struct Destination<'a> {
    pub values: &'a mut [u8],
    pub validity: &'a mut [u8],
    pub sizes: &'a mut [u8],
    pub data: &'a mut [u8],
}

impl<'a> Compaction<'a> {
    pub fn new(cx: &'a Call, column: &'a Column<'a>, selection: Option<Bits<'a>>) -> Self {
        let payload = match (&column.codes, column.values) {
            (Some(codes), _) => Payload::Fixed(codes.bytes, codes.stride),
            (_, Values::Null | Values::Constant(_)) => Payload::Nothing,
            (_, Values::Bits(bits)) => Payload::Bits(bits),
            (_, Values::Numbers(bytes)) => Payload::Fixed(bytes, column.ty.width()),
            (_, Values::Strings(strings)) => match strings {
                Strings::Fixed { bytes, width } => Payload::Fixed(bytes, width),
                Strings::Views(views) => Payload::Fixed(views.bytes(), 16),
                Strings::Spans { starts, sizes, .. } => Payload::Spans(starts, sizes),
                Strings::Offsets32 { offsets, bytes } => Payload::Offsets32(offsets::Source::new(offsets, bytes)),
                Strings::Offsets64 { offsets, bytes } => Payload::Offsets64(offsets::Source::new(offsets, bytes)),
            },
        };
        Self { cx, column, selection, payload, kept: count(cx, selection, column.rows) }
    }

    pub fn needs(&self) -> Needs {
        let words = 8 * self.kept.div_ceil(64);
        let (values, sizes, data) = match self.payload {
            Payload::Nothing => (0, 0, false),
            Payload::Bits(_) => (words, 0, false),
            Payload::Fixed(_, width) => (self.kept * width, 0, false),
            Payload::Spans(..) => (4 * self.kept, 4 * self.kept, false),
            Payload::Offsets32(_) => (4 * self.kept + 4, 0, true),
            Payload::Offsets64(_) => (8 * self.kept + 8, 0, true),
        };
        Needs { values, validity: if self.column.validity.is_some() { words } else { 0 }, sizes, data }
    }

    /// The bytes of the kept strings, for the layouts that copy them.
    pub fn data_size(&self) -> Result<usize> {
        match self.payload {
            Payload::Offsets32(source) => source.measure(self.cx, self.column, self.blocks()),
            Payload::Offsets64(source) => source.measure(self.cx, self.column, self.blocks()),
            _ => Ok(0),
        }
    }

    /// Gives the bytes of `data` that it used.
    pub fn run(&self, to: Destination) -> Result<usize> {
        let mut data_size = 0;
        match self.payload {
            Payload::Nothing => {}
            Payload::Bits(bits) => self.bits(bits, to.values),
            Payload::Fixed(bytes, width) => self.fixed(bytes, width, to.values),
            Payload::Spans(starts, sizes) => {
                self.fixed(starts, 4, to.values);
                self.fixed(sizes, 4, to.sizes);
            }
            Payload::Offsets32(source) => data_size = self.strings(source, to.values, to.data)?,
            Payload::Offsets64(source) => data_size = self.strings(source, to.values, to.data)?,
        }
        if let Some(validity) = self.column.validity {
            self.bits(validity, to.validity);
        }
        Ok(data_size)
    }

    #[inline(always)]
    fn blocks(&self) -> Blocks<'a> {
        Blocks::new(self.selection, self.column.rows)
    }

    fn strings<T: Offset>(&self, source: offsets::Source<T>, offsets: &mut [u8], data: &mut [u8]) -> Result<usize> {
        if self.kept == 0 {
            offsets.fill(0);
            return Ok(0);
        }
        if source.extent().is_none_or(|extent| data.len() < extent) {
            let needed = self.data_size()?;
            if data.len() < needed {
                crate::call::fail!(
                    self.cx,
                    Argument,
                    "out.data_capacity is {}, but the rows hold {needed} bytes",
                    data.len()
                );
            }
        }
        source.copy(self.cx, self.column, self.blocks(), offsets, data)
    }

    fn bits(&self, from: Bits, to: &mut [u8]) {
        dispatch!(self.cx.without_downclocking(), |s| {
            let (mut blocks, mut source) = (self.blocks(), Blocks::new(Some(from), self.column.rows));
            let (mut pending, mut filled) = (0u64, 0);
            while let (Some((_, words)), Some((_, bits))) = (blocks.next(), source.next()) {
                let mut append = |keep: u64, bits: u64| {
                    let (kept, used) = (s.compress_bits(bits, keep), filled % 64);
                    // The word under way is stored every time, so that no branch depends on its being full.
                    pending |= kept << used;
                    if let Some(word) = to.as_chunks_mut().0.get_mut(filled / 64) {
                        *word = pending.to_le_bytes();
                    }
                    filled += keep.count_ones() as usize;
                    let is_full = used + keep.count_ones() as usize >= 64;
                    pending = std::hint::select_unpredictable(is_full, kept >> 1 >> (63 - used), pending);
                };
                if self.kept < self.column.rows / 64 {
                    Ones(MaskStats::of(s, words).nonzero_words).for_each(|index| append(words[index], bits[index]));
                } else {
                    words.iter().zip(bits).for_each(|(&keep, &bits)| append(keep, bits));
                }
            }
            if filled % 64 != 0 {
                write(to, filled / 64, pending.to_le());
            }
        });
    }

    fn fixed(&self, from: &[u8], width: usize, to: &mut [u8]) {
        match width {
            0 => {}
            1 => self.lanes::<1>(from, to),
            2 => self.lanes::<2>(from, to),
            4 => self.lanes::<4>(from, to),
            8 => self.lanes::<8>(from, to),
            16 => self.lanes::<16>(from, to),
            _ => {
                let (mut blocks, mut filled) = (self.blocks(), 0);
                while let Some((first, words)) = blocks.next() {
                    for (&word, first) in words.iter().zip((first..).step_by(64)) {
                        for run in runs(word) {
                            let run = &from[(first + run.start) * width..(first + run.end) * width];
                            to[filled..][..run.len()].copy_from_slice(run);
                            filled += run.len();
                        }
                    }
                }
            }
        }
    }

    fn lanes<const WIDTH: usize>(&self, from: &[u8], to: &mut [u8]) {
        let (from, to) = (from.as_chunks::<WIDTH>().0, to.as_chunks_mut::<WIDTH>().0);
        let compresses_widely = WIDTH >= 4 && self.kept > self.column.rows / 8;
        dispatch!(if compresses_widely { self.cx.backend } else { self.cx.without_downclocking() }, |s| {
            let (mut blocks, mut filled) = (self.blocks(), 0);
            while let Some((first, words)) = blocks.next() {
                filled += compact_block(s, &from[first..], words, &mut to[filled..]);
            }
        });
    }
}

#[inline(always)]
fn compact_block<S: Simd, const WIDTH: usize>(
    s: S,
    from: &[[u8; WIDTH]],
    words: &[u64],
    to: &mut [[u8; WIDTH]],
) -> usize {
    let (stats, mut filled) = (MaskStats::of(s, words), 0);
    // Compressing a word costs about as much as picking this many rows.
    if stats.is_below((WIDTH * 112 / S::stride::<u64>().max(32)).max(8)) {
        return if stats.is_below(2) {
            pick::<WIDTH, 2>(from, words, stats, to)
        } else {
            pick::<WIDTH, 8>(from, words, stats, to)
        };
    }
    let is_as_cheap_as_copying = S::HAS_COMPRESS && WIDTH >= 4;
    for index in Ones(stats.nonzero_words) {
        let (keep, from, to) = (words[index], &from[64 * index..], &mut to[filled..]);
        let count = keep.count_ones() as usize;
        if from.len() < 64 || to.len() < 64 {
            to.iter_mut().zip(Ones(keep)).for_each(|(to, row)| *to = from[row]);
        } else if !is_as_cheap_as_copying && count == 64 {
            to[..64].copy_from_slice(&from[..64]);
        } else {
            s.compress::<WIDTH>(from.as_flattened(), keep, to.as_flattened_mut());
        }
        filled += count;
    }
    filled
}

/// Copies `MOST` rows of each word, needed or not, since a branch on each would be mispredicted, and then any more.
#[inline(always)]
fn pick<const WIDTH: usize, const MOST: usize>(
    from: &[[u8; WIDTH]],
    words: &[u64],
    stats: MaskStats,
    to: &mut [[u8; WIDTH]],
) -> usize {
    let (whole, mut filled) = (from.as_chunks::<64>().0, 0);
    for index in Ones(stats.nonzero_words) {
        let (mut keep, mut slot) = (words[index], filled);
        filled += keep.count_ones() as usize;
        if let (Some(from), Some(to)) = (whole.get(index), to.get_mut(slot..slot + MOST)) {
            for to in to {
                *to = from[prevent_vectorization(keep.trailing_zeros() as usize % 64)];
                keep &= keep.wrapping_sub(1);
            }
            slot += MOST;
        }
        Ones(keep).zip(slot..).for_each(|(row, slot)| to[slot] = from[64 * index + row]);
    }
    filled
}
