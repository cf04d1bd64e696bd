//! Compacting the offset layouts, whose bytes must be copied. A null row becomes empty, whatever its offsets are.

use super::Blocks;
use crate::call::{Call, Failed, Result, Status};
use crate::column::{Column, ascending, read, write};
use crate::driver::{MaskStats, SelectedRows};
use crate::simd::{Ones, Simd, dispatch, runs};
use std::marker::PhantomData;
use std::ops::Range;

// The `compact` cohort set these thresholds.
/// Runs of more rows than this, on average, are copied whole.
const LEAST_RUN_ROWS: usize = 3;
/// With fewer rows than this in a word, the hardware doesn't foresee where the next lies.
const PREFETCHED_ROWS_PER_WORD: usize = 24;
/// Offsets are written this many at a time, whether a run has that many or not.
const OFFSETS_PER_STEP: usize = 16;
/// Strings of up to this size are copied without a call.
const LOOSE_BYTES: usize = 128;

pub trait Offset: bytemuck::Pod + Into<i64> + Ord {
    const MAX: usize;
    fn wrapped(offset: i64) -> Self;
}

impl Offset for i32 {
    const MAX: usize = i32::MAX as usize;
    #[inline(always)]
    fn wrapped(offset: i64) -> Self {
        offset as Self
    }
}

impl Offset for i64 {
    const MAX: usize = isize::MAX as usize;
    #[inline(always)]
    fn wrapped(offset: i64) -> Self {
        offset
    }
}

#[derive(Clone, Copy)]
pub struct OffsetStrings<'a, T> {
    column: &'a Column<'a>,
    offsets: &'a [u8],
    bytes: &'a [u8],
    offset: PhantomData<T>,
}

impl<'a, T: Offset> OffsetStrings<'a, T> {
    pub fn new(column: &'a Column<'a>, offsets: &'a [u8], bytes: &'a [u8]) -> Self {
        Self { column, offsets, bytes, offset: PhantomData }
    }

    /// Where some rows lie, if that is inside the bytes.
    #[inline(always)]
    fn place(&self, rows: Range<usize>) -> Option<Range<usize>> {
        let [start, end] = [rows.start, rows.end].map(|row| read::<T>(self.offsets, row).into() as u64);
        (start <= end && end <= self.bytes.len() as u64).then_some(start as usize..end as usize)
    }

    /// The same for one row, with nothing for a null.
    #[inline(always)]
    fn place_of_row(&self, row: usize) -> Option<Range<usize>> {
        match self.place(row..row + 1) {
            // Writers leave nulls empty, so a branch on the validity would only add mispredictions.
            Some(place) if place.is_empty() | self.is_valid(row) => Some(place),
            _ => (!self.is_valid(row)).then_some(0..0),
        }
    }

    #[inline(always)]
    fn is_valid(&self, row: usize) -> bool {
        self.column.validity.is_none_or(|valid| valid.get(row))
    }

    /// The bytes of all the rows, of which there is at least one.
    pub fn extent(&self) -> Option<usize> {
        self.place(0..self.offsets.len() / size_of::<T>() - 1).map(|place| place.len())
    }

    pub fn measure(&self, cx: &Call, mut blocks: Blocks) -> Result<usize> {
        let mut size = 0usize;
        while let Some((first, words)) = blocks.next() {
            for (&word, first) in words.iter().zip((first..).step_by(64)) {
                for row in Ones(word).map(|row| first + row) {
                    size =
                        size.saturating_add(self.place_of_row(row).ok_or_else(|| refuse(cx, self.column, row))?.len());
                }
            }
        }
        Ok(size)
    }

    pub fn copy(&self, cx: &Call, mut blocks: Blocks, offsets: &mut [u8], data: &mut [u8]) -> Result<usize> {
        let room = data.len().min(T::MAX);
        let mut to = Sink { offsets, data: &mut data[..room], rows: 0, size: 0 };
        write(to.offsets, 0, T::wrapped(0));
        dispatch!(cx.backend, |s| {
            while let Some((first, words)) = blocks.next() {
                self.copy_block(s, first, words, &mut to).map_err(|row| refuse(cx, self.column, row))?;
            }
            Ok(to.size)
        })
    }

    /// Runs are copied whole, and otherwise rows one by one. Fails with the row at fault.
    #[inline(always)]
    fn copy_block<S: Simd>(&self, s: S, first: usize, words: &[u64], to: &mut Sink) -> std::result::Result<(), usize> {
        let stats = MaskStats::of(s, words);
        let run_count: usize = words.iter().map(|word| (word & !(word << 1)).count_ones() as usize).sum();
        if stats.count > LEAST_RUN_ROWS * run_count {
            for (&word, first) in words.iter().zip((first..).step_by(64)) {
                if self.copy_runs(first, word, to).is_none() {
                    Ones(word).try_for_each(|row| self.copy_row(first + row, to).ok_or(first + row))?;
                }
            }
            return Ok(());
        }
        let mut selected = SelectedRows::new(words, stats);
        while let Some(picks) = selected.next() {
            if stats.is_below(PREFETCHED_ROWS_PER_WORD) {
                for &pick in picks {
                    let start = read::<T>(self.offsets, first + usize::from(pick)).into();
                    s.prefetch(self.bytes.as_ptr().wrapping_add(start as usize));
                }
            }
            for row in picks.iter().map(|&pick| first + usize::from(pick)) {
                self.copy_row(row, to).ok_or(row)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn copy_row(&self, row: usize, to: &mut Sink) -> Option<()> {
        let place = self.place_of_row(row)?;
        copy_loosely(&self.bytes[place.start..], &mut to.data[to.size..], place.len())?;
        to.rows += 1;
        to.size += place.len();
        write(to.offsets, to.rows, T::wrapped(to.size as i64));
        Some(())
    }

    /// Copies the runs of one word. `None`, with nothing done, if an offset is bad, a null has bytes or a buffer is
    /// near its end.
    #[inline(always)]
    fn copy_runs(&self, first: usize, word: u64, to: &mut Sink) -> Option<()> {
        let width = size_of::<T>();
        let step = OFFSETS_PER_STEP * width;
        let from = self.offsets[first * width..].get(..65 * width + step)?;
        let offsets = to.offsets[(to.rows + 1) * width..].get_mut(..64 * width + step)?;
        let whole =
            ascending::<T>(&from[..65 * width], self.bytes).filter(|whole| whole.len() <= to.data.len() - to.size)?;
        let nulls = self.column.validity.map_or(0, |valid| word & !valid.word(first / 64));
        if Ones(nulls).any(|row| read::<T>(from, row) != read::<T>(from, row + 1)) {
            return None;
        }
        let bytes = &self.bytes[whole.start..];
        let data = &mut *to.data;
        let mut rows = 0;
        let mut size = to.size;
        for run in runs(word) {
            let start: i64 = read::<T>(from, run.start).into();
            let end: i64 = read::<T>(from, run.end).into();
            for skipped in (0..run.len()).step_by(OFFSETS_PER_STEP) {
                let mut ends: [T; OFFSETS_PER_STEP] = read(&from[(run.start + skipped + 1) * width..][..step], 0);
                for end in &mut ends {
                    *end = T::wrapped((*end).into().wrapping_add(size as i64 - start));
                }
                write(&mut offsets[(rows + skipped) * width..][..step], 0, ends);
            }
            copy_loosely(&bytes[start as usize - whole.start..], &mut data[size..], (end - start) as usize)?;
            rows += run.len();
            size += (end - start) as usize;
        }
        to.rows += rows;
        to.size = size;
        Some(())
    }
}

/// Copies `size` bytes, and maybe more: a copy of fixed size needs no call. `None` if they don't fit.
#[inline(always)]
fn copy_loosely(from: &[u8], to: &mut [u8], size: usize) -> Option<()> {
    match (from.first_chunk::<LOOSE_BYTES>(), to.first_chunk_mut::<LOOSE_BYTES>()) {
        (Some(from), Some(to)) if size <= LOOSE_BYTES => *to = *from,
        _ => to.get_mut(..size)?.copy_from_slice(&from[..size]),
    }
    Some(())
}

struct Sink<'a> {
    offsets: &'a mut [u8],
    data: &'a mut [u8],
    rows: usize,
    size: usize,
}

/// A row's own offsets are bad, or else it overlaps another because those of a dropped row are.
#[cold]
fn refuse(cx: &Call, column: &Column, row: usize) -> Failed {
    column.get_without_views(cx, row).err().unwrap_or_else(|| {
        cx.fail(Status::Data, Some(row), format_args!("{}: the offsets fall before this row", column.name))
    })
}
