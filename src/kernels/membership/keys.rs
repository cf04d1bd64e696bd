//! The numbers that a set is built from, read from the caller's columns as often as needed and never copied whole.

use super::distinct::DistinctCounter;
use super::number_hash::{NumberHash, join};
use super::sorted_numbers::{magnitude, rank};
use crate::call::{Call, Failed, Result};
use crate::column::{Cursor, KeptScratch, Operand, Type, raw_bits, read};
use crate::driver::words;
use crate::kernels::compare::FloatOrder;
use crate::simd::low_bits;

/// Numbers are built into a set, and looked up in one, this many words at a time. That is enough loads to overlap, and
/// what one step leaves for the next stays in the first cache.
pub const CHUNK_WORDS: usize = 8;
pub const CHUNK_ROWS: usize = 64 * CHUNK_WORDS;

/// Room for a chunk of the widest numbers.
type Room = KeptScratch<{ 2 * CHUNK_ROWS }>;

/// The bits that a row must have to be a member. Where floats' order tells neither zeros nor NaNs apart, a zero gives
/// both zeros and a NaN gives nothing, so that the rows need no change before they are looked up.
#[derive(Clone, Copy)]
pub struct Keys<'a> {
    pub columns: &'a [Operand<'a>],
    pub ty: Type,
    pub order: FloatOrder,
}

/// The rows that gave no key.
#[derive(Clone, Copy, Default)]
pub struct Skipped {
    pub has_null: bool,
    pub has_nan: bool,
}

/// What one pass over the keys tells.
pub struct Survey {
    /// The bits of the least key and of the greatest, if there are any.
    pub ends: Option<[u128; 2]>,
    /// With repeats.
    pub count: usize,
    pub skipped: Skipped,
}

impl Keys<'_> {
    /// Calls `visit` with at most [`CHUNK_ROWS`] keys at a time, side by side.
    pub fn for_each_chunk(&self, cx: &Call, visit: &mut dyn FnMut(&[u8]) -> Result) -> Result<Skipped> {
        let mut skipped = Skipped::default();
        let [decoded, copied] = &mut [Room::new(), Room::new()];
        let width = self.ty.width();
        for_each_column(cx, self.columns, &mut |column| {
            let rows = column.plain().map_or(column.rows(), |column| column.varying_rows());
            let mut cursor = Cursor::default();
            for first in (0..rows).step_by(CHUNK_ROWS) {
                let count = CHUNK_ROWS.min(rows - first);
                let renumber = |failed| cx.shift(failed, first);
                let mut live = [0; CHUNK_WORDS];
                let live = &mut live[..count.div_ceil(64)];
                live.iter_mut().enumerate().for_each(|(index, word)| *word = low_bits(count - 64 * index));
                let decoded = bytemuck::cast_slice_mut(decoded.first(8 * live.len() * column.scratch_width()));
                let chunk = column.read(cx, &mut cursor, first..first + count, live, decoded).map_err(renumber)?;
                chunk.keep_valid(cx, 0, count, live).map_err(renumber)?;
                let is_full = words::is_full(live, count);
                skipped.has_null |= !is_full;
                let numbers = match chunk.numbers() {
                    Some(numbers) if is_full => &numbers[..count * width],
                    _ if !words::any(live) => continue,
                    _ => {
                        let copied = bytemuck::cast_slice_mut(copied.first(8 * live.len() * width));
                        chunk.gather(cx, words::rows_of(live).enumerate(), copied).map_err(renumber)?;
                        &copied[..words::count(cx, live) * width]
                    }
                };
                if self.ty.is_float() && self.order != FloatOrder::Total {
                    self.visit_floats(numbers, &mut skipped, visit)?;
                } else {
                    visit(numbers)?;
                }
            }
            Ok(())
        })?;
        Ok(skipped)
    }

    /// Visits the runs between zeros and NaNs, and both zeros if there is one.
    fn visit_floats(&self, floats: &[u8], skipped: &mut Skipped, visit: &mut dyn FnMut(&[u8]) -> Result) -> Result {
        let width = self.ty.width();
        let mut has_zero = false;
        let mut start = 0;
        for (at, float) in (0..).step_by(width).zip(floats.chunks_exact(width)) {
            let magnitude = magnitude(self.ty, raw_bits(float));
            if magnitude == 0 || magnitude > self.ty.infinity() {
                has_zero |= magnitude == 0;
                skipped.has_nan |= magnitude != 0;
                if start < at {
                    visit(&floats[start..at])?;
                }
                start = at + width;
            }
        }
        if has_zero {
            let zeros: [&[u8]; 2] = [bytemuck::bytes_of(&[0f32, -0.0]), bytemuck::bytes_of(&[0f64, -0.0])];
            visit(zeros[usize::from(width == 8)])?;
        }
        visit(&floats[start..])
    }

    pub fn survey(&self, cx: &Call) -> Result<Survey> {
        let ty = self.ty;
        let width = ty.width();
        let mut ends = None;
        let mut include = |bits: u128| {
            let [least, greatest] = ends.get_or_insert([bits; 2]);
            *least = std::cmp::min_by_key(*least, bits, |&bits| rank(ty, bits));
            *greatest = std::cmp::max_by_key(*greatest, bits, |&bits| rank(ty, bits));
        };
        let mut count = 0;
        let skipped = self.for_each_chunk(cx, &mut |keys| {
            count += keys.len() / width;
            if ty.is_float() || width == 16 {
                keys.chunks_exact(width).for_each(|key| include(raw_bits(key)));
            } else {
                integer_ends(ty, keys).into_iter().for_each(|bits| include(bits.into()));
            }
            Ok(())
        })?;
        Ok(Survey { ends, count, skipped })
    }

    /// Calls `visit` with each chunk and its hashes. The keys have 4 bytes or more.
    pub fn for_each_hashed(
        &self,
        cx: &Call,
        hash: &NumberHash,
        visit: &mut dyn FnMut(&[u8], &[u64]) -> Result,
    ) -> Result {
        let [highs, lows] = &mut [[0; CHUNK_ROWS]; 2];
        let mut hashes = [0; CHUNK_ROWS];
        let visit = &mut |keys: &[u8]| {
            hash.of_each(cx.backend, self.ty.width(), keys, highs, lows);
            let hashes = &mut hashes[..keys.len() / self.ty.width()];
            for (hash, (&high, &low)) in hashes.iter_mut().zip(highs.iter().zip(&*lows)) {
                *hash = join([high, low]);
            }
            visit(keys, hashes)
        };
        self.for_each_chunk(cx, visit).map(drop)
    }

    /// See [`DistinctCounter::generous_estimate`].
    pub fn estimate_distinct(&self, cx: &Call) -> Result<usize> {
        let mut counter = DistinctCounter::new();
        self.for_each_hashed(cx, &NumberHash::random(), &mut |_, hashes| {
            counter.add(hashes);
            Ok(())
        })?;
        Ok(counter.generous_estimate())
    }
}

/// Says which of `count` columns a failure is in, if there are several.
#[cold]
pub fn in_column(cx: &Call, failed: Failed, index: usize, count: usize) -> Failed {
    if count == 1 { failed } else { cx.within(failed, format_args!("column {index}")) }
}

pub fn for_each_column<'a>(
    cx: &Call,
    columns: &[Operand<'a>],
    visit: &mut dyn FnMut(&Operand<'a>) -> Result,
) -> Result {
    for (index, column) in columns.iter().enumerate() {
        visit(column).map_err(|failed| in_column(cx, failed, index, columns.len()))?;
    }
    Ok(())
}

/// Calls `visit` with the bits of each key of at most 8 bytes.
#[inline(always)]
pub fn for_each_narrow(width: usize, keys: &[u8], mut visit: impl FnMut(u64)) {
    match width {
        1 => keys.iter().for_each(|&key| visit(key.into())),
        2 => keys.chunks_exact(2).for_each(|key| visit(read::<u16>(key, 0).into())),
        4 => keys.chunks_exact(4).for_each(|key| visit(read::<u32>(key, 0).into())),
        _ => keys.chunks_exact(8).for_each(|key| visit(read(key, 0))),
    }
}

/// The bits of the least and the greatest of one or more integers, of at most 8 bytes.
fn integer_ends(ty: Type, keys: &[u8]) -> [u64; 2] {
    let sign = if ty.is_signed() { ty.sign_bit() as u64 } else { 0 };
    let (mut least, mut greatest) = (u64::MAX, 0);
    for_each_narrow(ty.width(), keys, |bits| {
        least = least.min(bits ^ sign);
        greatest = greatest.max(bits ^ sign);
    });
    [least ^ sign, greatest ^ sign]
}
