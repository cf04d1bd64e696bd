//! Compacting the offset layouts, whose bytes must be copied.

use super::Blocks;
use crate::call::{Call, Failed, Result, Status};
use crate::column::{Column, ascending, read, write};
use crate::driver::{MaskStats, SelectedRows};
use crate::simd::{Ones, Simd, dispatch, runs};
use std::marker::PhantomData;
use std::ops::Range;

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
pub struct Source<'a, T> {
    offsets: &'a [u8],
    bytes: &'a [u8],
    offset: PhantomData<T>,
}

impl<'a, T: Offset> Source<'a, T> {
    pub fn new(offsets: &'a [u8], bytes: &'a [u8]) -> Self {
        Self { offsets, bytes, offset: PhantomData }
    }

    /// Where some rows lie, if that is inside the bytes.
    #[inline(always)]
    fn place(&self, rows: Range<usize>) -> Option<Range<usize>> {
        let [start, end] = [rows.start, rows.end].map(|row| read::<T>(self.offsets, row).into() as u64);
        (start <= end && end <= self.bytes.len() as u64).then_some(start as usize..end as usize)
    }

    /// The bytes of all the rows, of which there is at least one.
    pub fn extent(&self) -> Option<usize> {
        self.place(0..self.offsets.len() / size_of::<T>() - 1).map(|place| place.len())
    }

    pub fn measure(&self, cx: &Call, column: &Column, mut blocks: Blocks) -> Result<usize> {
        let mut size = 0usize;
        while let Some((first, words)) = blocks.next() {
            for (&word, first) in words.iter().zip((first..).step_by(64)) {
                for row in Ones(word).map(|row| first + row) {
                    size = size.saturating_add(self.place(row..row + 1).ok_or_else(|| refuse(cx, column, row))?.len());
                }
            }
        }
        Ok(size)
    }

    pub fn copy(
        &self,
        cx: &Call,
        column: &Column,
        mut blocks: Blocks,
        offsets: &mut [u8],
        data: &mut [u8],
    ) -> Result<usize> {
        let room = data.len().min(T::MAX);
        let mut to = Sink { offsets, data: &mut data[..room], rows: 0, size: 0 };
        write(to.offsets, 0, T::wrapped(0));
        dispatch!(cx.backend, |s| {
            while let Some((first, words)) = blocks.next() {
                self.copy_block(s, first, words, &mut to).map_err(|row| refuse(cx, column, row))?;
            }
            Ok(to.size)
        })
    }

    /// Runs are copied whole, and otherwise rows one by one. Fails with the row at fault.
    #[inline(always)]
    fn copy_block<S: Simd>(&self, s: S, first: usize, words: &[u64], to: &mut Sink) -> std::result::Result<(), usize> {
        let stats = MaskStats::of(s, words);
        let run_count: usize = words.iter().map(|word| (word & !(word << 1)).count_ones() as usize).sum();
        if stats.count > 3 * run_count {
            for (&word, first) in words.iter().zip((first..).step_by(64)) {
                if self.copy_runs(first, word, to).is_none() {
                    Ones(word).try_for_each(|row| self.copy_row(first + row, to).ok_or(first + row))?;
                }
            }
            return Ok(());
        }
        let mut selected = SelectedRows::new(words, stats);
        while let Some(picks) = selected.next() {
            if stats.is_below(24) {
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
        let place = self.place(row..row + 1)?;
        let (from, data, size) = (&self.bytes[place.start..], &mut to.data[to.size..], place.len());
        copy_loosely(from, data, size)?;
        (to.rows, to.size) = (to.rows + 1, to.size + size);
        write(to.offsets, to.rows, T::wrapped(to.size as i64));
        Some(())
    }

    /// Copies the runs of one word. `None`, with nothing done, if an offset is bad or a buffer is near its end.
    #[inline(always)]
    fn copy_runs(&self, first: usize, word: u64, to: &mut Sink) -> Option<()> {
        // Offsets are written 16 at a time, whether the run has that many or not.
        let (width, step) = (size_of::<T>(), 16 * size_of::<T>());
        let from = self.offsets[first * width..].get(..81 * width)?;
        let offsets = to.offsets[(to.rows + 1) * width..].get_mut(..80 * width)?;
        let whole =
            ascending::<T>(&from[..65 * width], self.bytes).filter(|whole| whole.len() <= to.data.len() - to.size)?;
        let (bytes, data, mut rows, mut size) = (&self.bytes[whole.start..], &mut *to.data, 0, to.size);
        for run in runs(word) {
            let (start, end) = (read::<T>(from, run.start).into(), read::<T>(from, run.end).into());
            for skipped in (0..run.len()).step_by(16) {
                let (ends, offsets) = (
                    &from[(run.start + skipped + 1) * width..][..step],
                    &mut offsets[(rows + skipped) * width..][..step],
                );
                let mut shifted: [T; 16] = read(ends, 0);
                for end in &mut shifted {
                    *end = T::wrapped((*end).into().wrapping_add(size as i64 - start));
                }
                write(offsets, 0, shifted);
            }
            copy_loosely(&bytes[start as usize - whole.start..], &mut data[size..], (end - start) as usize)?;
            (rows, size) = (rows + run.len(), size + (end - start) as usize);
        }
        (to.rows, to.size) = (to.rows + rows, size);
        Some(())
    }
}

/// Copies `size` bytes, and maybe more: a copy of fixed size needs no call. `None` if they don't fit.
#[inline(always)]
fn copy_loosely(from: &[u8], to: &mut [u8], size: usize) -> Option<()> {
    match (from.first_chunk::<128>(), to.first_chunk_mut::<128>()) {
        (Some(from), Some(to)) if size <= 128 => *to = *from,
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
    Column { validity: None, ..*column }.get(cx, row).err().unwrap_or_else(|| {
        cx.fail(Status::Data, Some(row), format_args!("{}: the offsets fall before this row", column.name))
    })
}
