//! Filling [`Rows`] from each layout.

use super::Rows;
use crate::call::{Call, Result};
use crate::column::views::{INLINE, outside};
use crate::column::{Column, Strings, Text, Values, Views, read};
use crate::simd::{Lanes, Ones, Simd, lanes, low_bits, prevent_vectorization, rows_where};
use bytemuck::cast_slice_mut;

const EVERY_ROW: [u16; 64] = {
    let (mut rows, mut row) = ([0; 64], 0);
    while row < 64 {
        rows[row] = row as u16;
        row += 1;
    }
    rows
};

impl<'a> Rows<'a> {
    /// Takes the `live` rows of the 64 from `first`.
    #[inline(always)]
    pub fn load<S: Simd>(&mut self, s: S, cx: &Call, column: &Column<'a>, first: usize, live: u64) -> Result {
        match (&column.values, &column.codes) {
            (Values::Strings(strings), None) => self.place(s, strings, first, (column.rows - first).min(64), live),
            _ => self.clear(),
        }
        match live & !(self.shared_rows | self.inline_rows | self.pointed_rows) {
            0 => Ok(()),
            scattered => self.scatter(cx, column, scattered, first, &EVERY_ROW),
        }
    }

    /// Takes the live rows at these offsets from `first`.
    #[inline(always)]
    pub fn pick<S: Simd>(&mut self, s: S, cx: &Call, column: &Column<'a>, first: usize, picks: &[u16]) -> Result {
        self.clear();
        let slots = low_bits(picks.len());
        let lanes = self.quarters[2].iter_mut().zip(&mut self.sizes);
        let picked = lanes.zip(picks.iter().map(|&pick| prevent_vectorization(first + usize::from(pick))));
        match (&column.values, &column.codes) {
            (&Values::Strings(Strings::Offsets32 { offsets, bytes }), None) => {
                for ((start, size), row) in picked {
                    let [from, to] = read::<[u32; 2]>(&offsets[4 * row..], 0);
                    (*start, *size) = (from, to.wrapping_sub(from));
                    s.prefetch(bytes.as_ptr().wrapping_add(from as usize));
                }
                self.share(s, bytes, slots);
            }
            (&Values::Strings(Strings::Spans { starts, sizes, bytes }), None) => {
                for ((start, size), row) in picked {
                    (*start, *size) = (read(starts, row), read(sizes, row));
                    s.prefetch(bytes.as_ptr().wrapping_add(*start as usize));
                }
                self.share(s, bytes, slots);
            }
            _ => {}
        }
        match slots & !self.shared_rows {
            0 => Ok(()),
            scattered => self.scatter(cx, column, scattered, first, picks),
        }
    }

    #[inline(always)]
    fn clear(&mut self) {
        (self.views.views, self.shared_rows, self.inline_rows, self.pointed_rows, self.ascend) = (&[], 0, 0, 0, false);
    }

    /// Finds rows one at a time, and names the first that is bad.
    #[inline(never)]
    fn scatter(&mut self, cx: &Call, column: &Column<'a>, slots: u64, first: usize, picks: &[u16]) -> Result {
        let mut keep = |slot: usize, text: Text<'a>| {
            (self.texts[slot], self.sizes[slot]) = (text, text.size.try_into().unwrap_or(u32::MAX));
        };
        let rows = Ones(slots).map(|slot| (slot, first + usize::from(picks[slot])));
        match (column.values, &column.codes) {
            // Sparse selections and many buffers send most views here, so they get a loop with no other case in it.
            (Values::Strings(strings @ Strings::Views(views)), None) => {
                for (slot, row) in rows {
                    keep(slot, views.find(row).ok_or_else(|| strings.refuse(cx, column.name, row, row))?);
                }
            }
            (Values::Strings(strings), _) => {
                for (slot, row) in rows {
                    keep(slot, strings.get(cx, column.name, column.index(cx, row)?, row)?);
                }
            }
            (Values::Constant(bytes), _) => {
                for (slot, row) in rows {
                    column.index(cx, row)?;
                    keep(slot, Text::exact(bytes));
                }
            }
            _ => unreachable!("live rows of strings have strings"),
        }
        Ok(())
    }

    /// Takes those of the `live` rows, of `count` from `first`, that it can put in a group. Bad ones are not among them.
    #[inline(always)]
    pub fn place<S: Simd>(&mut self, s: S, strings: &Strings<'a>, first: usize, count: usize, live: u64) {
        self.clear();
        let starts = &mut self.quarters[2];
        let buffer = match *strings {
            Strings::Fixed { bytes, width } if width < 1 << 24 => {
                (*starts, self.sizes) = (lanes!(|row| (row * width) as u32), [width as u32; 64]);
                &bytes[first * width..]
            }
            Strings::Fixed { .. } => return,
            Strings::Offsets32 { offsets, bytes } if count == 64 => {
                let offsets = &offsets[4 * first..][..260];
                let (from, to) = (read::<Lanes>(offsets, 0), read::<Lanes>(&offsets[4..], 0));
                (*starts, self.sizes) = (from, lanes!(|row| to[row].wrapping_sub(from[row])));
                // Offsets that never fall need a check only at their ends.
                if rows_where!(s, |from, to| s.lt::<i32>(to, from)) == 0
                    && from[0] as i32 >= 0
                    && to[63] as usize <= bytes.len()
                {
                    (self.shared, self.shared_rows, self.ascend) = (bytes, live, true);
                    return;
                }
                bytes
            }
            Strings::Offsets32 { offsets, bytes } => {
                copy_lanes(starts, &offsets[4 * first..], count);
                copy_lanes(&mut self.sizes, &offsets[4 * first + 4..], count);
                self.sizes = lanes!(|row| self.sizes[row].wrapping_sub(starts[row]));
                bytes
            }
            Strings::Offsets64 { offsets, bytes } => {
                let offsets = &offsets[8 * first..];
                let narrowed = match count {
                    64 => self.narrow(&offsets[..8 * 65], bytes),
                    _ => self.narrow(&offsets[..8 * count + 8], bytes),
                };
                let Some(bytes) = narrowed else { return };
                bytes
            }
            Strings::Spans { starts: from, sizes, bytes } => {
                copy_lanes(starts, &from[4 * first..], count);
                copy_lanes(&mut self.sizes, &sizes[4 * first..], count);
                bytes
            }
            Strings::Views(ref views) => return self.place_views(s, views, first, count, live),
        };
        self.share(s, buffer, live);
    }

    /// Makes 64-bit offsets relative to the first, and gives the bytes from there, if all then fit 31 bits.
    #[inline(always)]
    fn narrow(&mut self, offsets: &[u8], bytes: &'a [u8]) -> Option<&'a [u8]> {
        let (base, offsets) = (read::<u64>(offsets, 0), offsets.as_chunks::<8>().0);
        let mut spread = 0;
        let pairs = offsets.iter().zip(&offsets[1..]);
        for ((start, size), (&from, &to)) in self.quarters[2].iter_mut().zip(&mut self.sizes).zip(pairs) {
            let (from, to) = (u64::from_ne_bytes(from).wrapping_sub(base), u64::from_ne_bytes(to).wrapping_sub(base));
            (*start, *size, spread) = (from as u32, to.wrapping_sub(from) as u32, spread | to);
        }
        bytes.get(usize::try_from(base).ok()?..).filter(|_| spread >> 31 == 0)
    }

    #[inline(always)]
    fn place_views<S: Simd>(&mut self, s: S, views: &Views<'a>, first: usize, count: usize, live: u64) {
        let own = &views.views[16 * first..];
        self.views = Views { views: own, ..*views };
        if count == 64 {
            let [a, b, c] = &mut self.quarters;
            views.split::<S, 0, 4>(s, first, [&mut self.sizes, a, b, c]);
        } else {
            for row in 0..count {
                let [a, b, c] = &mut self.quarters;
                [self.sizes[row], a[row], b[row], c[row]] = read(own, prevent_vectorization(row));
            }
        }
        let limit = s.splat(INLINE + 1);
        self.inline_rows = live & rows_where!(s, |sizes = self.sizes| s.lt::<u32>(sizes, limit));
        let long = live & !self.inline_rows;
        if long == 0 {
            return;
        }
        // Trying the last word's buffer first spares the checks a wait for this word's.
        loop {
            let (home, [_, buffers, starts]) = (views.home(self.buffer), &self.quarters);
            let placed = long & !home.strangers(s, [&self.sizes, buffers, starts]);
            if views.has_pointers() {
                self.pointed_rows = placed;
                return;
            }
            (self.shared, self.shared_rows) = (home.bytes, placed);
            if placed == long || self.buffer == buffers[long.ilog2() as usize] {
                return;
            }
            self.buffer = buffers[long.ilog2() as usize];
        }
    }

    /// Makes `bytes` the shared buffer, of those of `rows` that lie in its first 2 GiB.
    #[inline(always)]
    fn share<S: Simd>(&mut self, s: S, bytes: &'a [u8], rows: u64) {
        let outside = rows_where!(s, |starts = self.quarters[2], sizes = self.sizes| outside(s, bytes, starts, sizes));
        (self.shared, self.shared_rows) = (bytes, rows & !outside);
    }
}

#[inline(always)]
fn copy_lanes(to: &mut Lanes, from: &[u8], count: usize) {
    if count == 64 {
        *to = read(from, 0);
    } else {
        cast_slice_mut(&mut to[..count]).copy_from_slice(&from[..4 * count]);
    }
}
