//! Compacting the offset layouts, whose bytes must be copied.

use super::Blocks;
use crate::call::{Call, Failed, Result, Status};
use crate::column::{Column, read, write};
use crate::kernels::picker::{Census, Picker};
use crate::simd::{Ones, Simd, dispatch};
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

/// The runs of set bits in a word.
#[inline(always)]
pub fn runs(word: u64) -> impl Iterator<Item = Range<usize>> {
    Ones(word & !(word << 1)).zip(Ones(word & !(word >> 1))).map(|(first, last)| first..last + 1)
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

    /// Long runs are copied whole, and otherwise rows one by one. Fails with the row at fault.
    #[inline(always)]
    fn copy_block<S: Simd>(&self, s: S, first: usize, words: &[u64], to: &mut Sink) -> std::result::Result<(), usize> {
        let census = Census::of(words);
        let run_count: usize = words.iter().map(|word| (word & !(word << 1)).count_ones() as usize).sum();
        if census.count > 12 * run_count {
            for (&word, first) in words.iter().zip((first..).step_by(64)) {
                for run in runs(word) {
                    let run = first + run.start..first + run.end;
                    if self.copy_run(run.clone(), to).is_none() {
                        run.into_iter().try_for_each(|row| self.copy_row(row, to).ok_or(row))?;
                    }
                }
            }
            return Ok(());
        }
        let mut picker = Picker::new(words, census);
        while let Some(picks) = picker.next() {
            if census.is_below(24) {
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
        // A copy of fixed size needs no call, and no branch on the row's own.
        match (from.first_chunk::<96>(), data.first_chunk_mut::<96>()) {
            (Some(from), Some(data)) if size <= 96 => *data = *from,
            _ => data.get_mut(..size)?.copy_from_slice(&from[..size]),
        }
        (to.rows, to.size) = (to.rows + 1, to.size + size);
        write(to.offsets, to.rows, T::wrapped(to.size as i64));
        Some(())
    }

    #[inline(always)]
    fn copy_run(&self, rows: Range<usize>, to: &mut Sink) -> Option<()> {
        let (place, width) = (self.place(rows.clone())?, size_of::<T>());
        let from = &self.offsets[rows.start * width..][..(rows.len() + 1) * width];
        let offsets = &mut to.offsets[(to.rows + 1) * width..][..rows.len() * width];
        let (shift, mut falls) = (to.size as i64 - place.start as i64, false);
        for ((start, end), offset) in
            from.chunks_exact(width).zip(from[width..].chunks_exact(width)).zip(offsets.chunks_exact_mut(width))
        {
            falls |= read::<T>(end, 0) < read::<T>(start, 0);
            write(offset, 0, T::wrapped(read::<T>(end, 0).into().wrapping_add(shift)));
        }
        to.data[to.size..].get_mut(..place.len()).filter(|_| !falls)?.copy_from_slice(&self.bytes[place.clone()]);
        (to.rows, to.size) = (to.rows + rows.len(), to.size + place.len());
        Some(())
    }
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
