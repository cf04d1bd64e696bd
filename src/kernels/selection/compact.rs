//! Keeping the selected rows of a column: in its own layout, or decoded if it is encoded.

use super::offsets::{self, Offset};
use super::{Blocks, count, decode};
use crate::call::{Call, Result, fail};
use crate::column::{BitPacker, Bits, Column, Cursor, Encoded, Operand, Slots, Strings, Type, Values};
use crate::driver::{BLOCK_WORDS, MaskStats};
use crate::simd::{Ones, Simd, dispatch, prevent_vectorization, runs};

// The `compact` cohort set these thresholds.
/// With fewer than one row kept in this many, empty words are common enough to look for.
const SPARSE_BITS_ONE_IN: usize = 64;
/// With fewer than one row kept in this many, the widest vectors don't repay a lower clock.
const SPARSE_LANES_ONE_IN: usize = 8;
/// Compressing one vector costs as much as picking seven quarters of a row, and a word at least this many rows.
const QUARTER_PICKS_PER_VECTOR: usize = 7;
const LEAST_PICKS_PER_WORD: usize = 8;

/// Fills the bits of a block, given its first row and its selection.
type ReadBits<'a> = dyn FnMut(usize, &[u64], &mut [u64]) -> Result + 'a;

/// What is copied for each row. A dictionary column is just its codes.
#[derive(Clone, Copy)]
enum Payload<'a> {
    Nothing,
    Bits(Bits<'a>),
    Fixed(&'a [u8], usize),
    Spans(&'a [u8], &'a [u8]),
    Offsets32(offsets::OffsetStrings<'a, i32>),
    Offsets64(offsets::OffsetStrings<'a, i64>),
    Encoded(&'a Encoded<'a>),
}

pub struct Compaction<'a> {
    cx: &'a Call,
    rows: usize,
    validity: Option<Bits<'a>>,
    selection: Option<Bits<'a>>,
    payload: Payload<'a>,
    pub kept: usize,
}

/// The bytes that a [`Destination`] needs, and whether it needs `data`. An encoded column gives flat values or codes of
/// its page's type, or for BYTES spans into its page.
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

impl<'a> Payload<'a> {
    fn of(column: &'a Column<'a>) -> Self {
        match (&column.codes, column.values) {
            (Some(codes), _) => Self::Fixed(codes.bytes, codes.stride),
            (_, Values::Null | Values::Constant(_)) => Self::Nothing,
            (_, Values::Bits(bits)) => Self::Bits(bits),
            (_, Values::Numbers(bytes)) => Self::Fixed(bytes, column.ty.width()),
            (_, Values::Strings(strings)) => match strings {
                Strings::Fixed { bytes, width } => Self::Fixed(bytes, width),
                Strings::Views(views) => Self::Fixed(views.bytes(), 16),
                Strings::Spans { starts, sizes, .. } => Self::Spans(starts, sizes),
                Strings::Offsets32 { offsets, bytes } => {
                    Self::Offsets32(offsets::OffsetStrings::new(column, offsets, bytes))
                }
                Strings::Offsets64 { offsets, bytes } => {
                    Self::Offsets64(offsets::OffsetStrings::new(column, offsets, bytes))
                }
            },
        }
    }
}

impl<'a> Compaction<'a> {
    pub fn new(cx: &'a Call, operand: &'a Operand<'a>, selection: Option<Bits<'a>>) -> Self {
        let payload = match operand {
            Operand::Plain(column) => Payload::of(column),
            Operand::Encoded(encoded) => Payload::Encoded(encoded),
        };
        let rows = operand.rows();
        Self { cx, rows, validity: operand.validity(), selection, payload, kept: count(cx, selection, rows) }
    }

    pub fn needs(&self) -> Needs {
        let words = 8 * self.kept.div_ceil(64);
        let none =
            Needs { values: 0, validity: if self.validity.is_some() { words } else { 0 }, sizes: 0, data: false };
        // Encoded rows may take no memory, so there may be too many for any buffer.
        let bytes = |width: usize| self.kept.saturating_mul(width);
        let spans = Needs { values: bytes(4), sizes: bytes(4), ..none };
        match self.payload {
            Payload::Nothing => none,
            Payload::Bits(_) => Needs { values: words, ..none },
            Payload::Fixed(_, width) => Needs { values: bytes(width), ..none },
            Payload::Spans(..) => spans,
            Payload::Offsets32(_) => Needs { values: bytes(4) + 4, data: true, ..none },
            Payload::Offsets64(_) => Needs { values: bytes(8) + 8, data: true, ..none },
            Payload::Encoded(encoded) => match encoded.page().data_type.ty {
                Type::Bool => Needs { values: words, ..none },
                Type::Bytes => spans,
                number => Needs { values: bytes(number.width()), ..none },
            },
        }
    }

    /// The bytes of the kept strings, for the layouts that copy them.
    pub fn data_size(&self) -> Result<usize> {
        match self.payload {
            Payload::Offsets32(source) => source.measure(self.cx, self.blocks()),
            Payload::Offsets64(source) => source.measure(self.cx, self.blocks()),
            _ => Ok(0),
        }
    }

    /// Gives the bytes of `data` that it used.
    pub fn run(&self, to: Destination) -> Result<usize> {
        let mut data_size = 0;
        match self.payload {
            Payload::Nothing | Payload::Encoded(_) => {}
            Payload::Bits(bits) => self.bits(bits, to.values)?,
            Payload::Fixed(bytes, width) => self.fixed(bytes, width, to.values),
            Payload::Spans(starts, sizes) => {
                self.fixed(starts, 4, to.values);
                self.fixed(sizes, 4, to.sizes);
            }
            Payload::Offsets32(source) => data_size = self.strings(source, to.values, to.data)?,
            Payload::Offsets64(source) => data_size = self.strings(source, to.values, to.data)?,
        }
        if let Some(validity) = self.validity {
            self.bits(validity, to.validity)?;
        }
        if let Payload::Encoded(encoded) = self.payload {
            self.decode(encoded, to)?;
        }
        Ok(data_size)
    }

    #[inline(always)]
    fn blocks(&self) -> Blocks<'a> {
        Blocks::new(self.selection, self.rows)
    }

    /// The validity of `to` has been written.
    fn decode(&self, encoded: &Encoded, to: Destination) -> Result {
        let width = match encoded.page().data_type.ty {
            Type::Bool => {
                let mut cursor = Cursor::default();
                return self.pack_bits(to.values, &mut |first, selected, truths| {
                    decode::truths(self.cx, encoded, &mut cursor, first, selected, truths)
                });
            }
            Type::Bytes => 4,
            number => number.width(),
        };
        let kept = self.validity.map(|_| (Bits::new(to.validity, self.kept), self.kept));
        decode::values(self.cx, encoded, self.selection, kept, Slots { values: to.values, sizes: to.sizes, width })
    }

    fn strings<T: Offset>(
        &self,
        source: offsets::OffsetStrings<T>,
        offsets: &mut [u8],
        data: &mut [u8],
    ) -> Result<usize> {
        if self.kept == 0 {
            offsets.fill(0);
            return Ok(0);
        }
        if source.extent().is_none_or(|extent| data.len() < extent) {
            let needed = self.data_size()?;
            if data.len() < needed {
                fail!(self.cx, Argument, "out.data_capacity is {}, but the rows hold {needed} bytes", data.len());
            }
        }
        source.copy(self.cx, self.blocks(), offsets, data)
    }

    fn bits(&self, from: Bits, to: &mut [u8]) -> Result {
        self.pack_bits(to, &mut |first, _, bits| {
            let block = from.slice(first, (self.rows - first).min(64 * bits.len()));
            dispatch!(self.cx.without_downclocking(), |_s| block.read_into(bits));
            Ok(())
        })
    }

    /// Keeps the selected ones of the bits that `read` gives.
    fn pack_bits(&self, to: &mut [u8], read: &mut ReadBits) -> Result {
        let to = to.as_chunks_mut().0;
        let is_sparse = self.kept < self.rows / SPARSE_BITS_ONE_IN;
        dispatch!(self.cx.without_downclocking(), |s| {
            let mut store = |(index, word): (usize, u64)| {
                if let Some(slot) = to.get_mut(index) {
                    *slot = word.to_le_bytes();
                }
            };
            let mut blocks = self.blocks();
            let mut packer = BitPacker::default();
            let mut bits = [0; BLOCK_WORDS];
            while let Some((first, words)) = blocks.next() {
                let bits = &mut bits[..words.len()];
                read(first, words, bits)?;
                let mut append =
                    |keep: u64, bits: u64| store(packer.push(s.compress_bits(bits, keep), keep.count_ones() as usize));
                if is_sparse {
                    Ones(MaskStats::of(s, words).nonzero_words).for_each(|index| append(words[index], bits[index]));
                } else {
                    words.iter().zip(bits).for_each(|(&keep, bits)| append(keep, *bits));
                }
            }
            store(packer.last());
            Ok(())
        })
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
                let mut blocks = self.blocks();
                let mut filled = 0;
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
        let from = from.as_chunks::<WIDTH>().0;
        let to = to.as_chunks_mut::<WIDTH>().0;
        let compresses_widely = WIDTH >= 4 && self.kept > self.rows / SPARSE_LANES_ONE_IN;
        dispatch!(if compresses_widely { self.cx.backend } else { self.cx.without_downclocking() }, |s| {
            let mut blocks = self.blocks();
            let mut filled = 0;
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
    let stats = MaskStats::of(s, words);
    let vectors_a_word = 64 * WIDTH / S::stride::<u64>().max(32);
    if stats.is_below((vectors_a_word * QUARTER_PICKS_PER_VECTOR / 4).max(LEAST_PICKS_PER_WORD)) {
        return if stats.is_below(2) {
            pick::<WIDTH, 2>(from, words, stats, to)
        } else {
            pick::<WIDTH, 8>(from, words, stats, to)
        };
    }
    let is_as_cheap_as_copying = S::HAS_COMPRESS && WIDTH >= 4;
    let mut filled = 0;
    for index in Ones(stats.nonzero_words) {
        let keep = words[index];
        let from = &from[64 * index..];
        let to = &mut to[filled..];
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
    let whole = from.as_chunks::<64>().0;
    let mut filled = 0;
    for index in Ones(stats.nonzero_words) {
        let mut keep = words[index];
        let mut slot = filled;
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
