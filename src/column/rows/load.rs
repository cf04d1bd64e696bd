//! Filling [`Rows`] from each layout. This is where offsets, spans and views are validated.

use super::{Rows, SIZES, STARTS};
use crate::call::{Call, Result};
use crate::column::lane_checks::{end_of_span, span_limit};
use crate::column::plain::{Column, Values};
use crate::column::strings::Strings;
use crate::column::text::Text;
use crate::column::unaligned::read;
use crate::column::views::{Views, is_long};
use crate::simd::{Lanes, Ones, Simd, lanes, low_bits, prevent_vectorization, rows_where};
use bytemuck::cast_slice_mut;

const EVERY_ROW: [u16; 64] = {
    let mut rows = [0; 64];
    let mut row = 0;
    while row < 64 {
        rows[row] = row as u16;
        row += 1;
    }
    rows
};

/// The starts of 64 strings of this width fit 31 bits.
const WIDEST_SHARED: usize = 1 << 24;

impl<'a> Rows<'a> {
    /// Takes the `live` rows of the 64 from `first`.
    ///
    /// # Safety
    /// Those rows are live in `column`, as [`Views`] defines that.
    #[inline(always)]
    pub unsafe fn load<S: Simd>(&mut self, s: S, cx: &Call, column: &Column<'a>, first: usize, live: u64) -> Result {
        match (&column.values, &column.codes) {
            // SAFETY: with no codes the column's rows are its strings, and the caller has promised that these are live.
            (Values::Strings(strings), None) => unsafe {
                self.place(s, strings, first, (column.rows - first).min(64), live);
            },
            _ => self.clear(),
        }
        match live & !(self.shared_rows | self.inline_rows | self.pointed_rows) {
            0 => Ok(()),
            // SAFETY: they are some of the rows that the caller has promised are live.
            scattered => unsafe { self.scatter(cx, column, scattered, first, &EVERY_ROW) },
        }
    }

    /// Takes the rows at these offsets from `first`.
    ///
    /// # Safety
    /// Those rows are live in `column`.
    #[inline(always)]
    pub unsafe fn pick<S: Simd>(
        &mut self,
        s: S,
        cx: &Call,
        column: &Column<'a>,
        first: usize,
        picks: &[u16],
    ) -> Result {
        self.clear();
        let slots = low_bits(picks.len());
        let [sizes, _, _, starts] = &mut self.quarters;
        let picked_rows = picks.iter().map(|&pick| prevent_vectorization(first + usize::from(pick)));
        let picked = starts.iter_mut().zip(sizes).zip(picked_rows);
        match (&column.values, &column.codes) {
            (&Values::Strings(Strings::Offsets32 { offsets, bytes }), None) => {
                for ((start, size), row) in picked {
                    let [from, to] = read::<[u32; 2]>(&offsets[4 * row..], 0);
                    *start = from;
                    *size = to.wrapping_sub(from);
                    s.prefetch(bytes.as_ptr().wrapping_add(from as usize));
                }
                self.share(s, bytes, slots);
            }
            (&Values::Strings(Strings::Spans { starts, sizes, bytes }), None) => {
                for ((start, size), row) in picked {
                    *start = read(starts, row);
                    *size = read(sizes, row);
                    s.prefetch(bytes.as_ptr().wrapping_add(*start as usize));
                }
                self.share(s, bytes, slots);
            }
            _ => {}
        }
        match slots & !self.shared_rows {
            0 => Ok(()),
            // SAFETY: the caller has promised that every pick is live.
            scattered => unsafe { self.scatter(cx, column, scattered, first, picks) },
        }
    }

    #[inline(always)]
    fn clear(&mut self) {
        self.views = &[];
        self.shared_rows = 0;
        self.inline_rows = 0;
        self.pointed_rows = 0;
        self.is_ascending = false;
    }

    /// Finds the rows of these `slots` one at a time, and names the first that is bad.
    ///
    /// # Safety
    /// The row `first + picks[slot]` of each slot is live in `column`.
    #[inline(never)]
    unsafe fn scatter(&mut self, cx: &Call, column: &Column<'a>, slots: u64, first: usize, picks: &[u16]) -> Result {
        let mut keep = |slot: usize, text: Text<'a>| {
            self.scattered[slot] = text;
            self.quarters[SIZES][slot] = text.size.try_into().unwrap_or(u32::MAX);
        };
        let rows = Ones(slots).map(|slot| (slot, first + usize::from(picks[slot])));
        match (column.values, &column.codes) {
            // Sparse selections and many buffers send most views here, so they get a loop with no other case in it.
            (Values::Strings(strings @ Strings::Views(_)), None) => {
                for (slot, row) in rows {
                    // SAFETY: the caller has promised that the row is live.
                    keep(slot, unsafe { strings.get(cx, column.name, row, row) }?);
                }
            }
            (Values::Strings(strings), _) => {
                for (slot, row) in rows {
                    let index = column.index(cx, row)?;
                    // SAFETY: the caller has promised that the row is live, and so is the entry that it uses.
                    keep(slot, unsafe { strings.get(cx, column.name, index, row) }?);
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

    /// Takes those of the `live` rows, of `count` from `first`, that vectors can check. Bad ones are not among them.
    ///
    /// # Safety
    /// Those rows are live in `strings`.
    #[inline(always)]
    pub unsafe fn place<S: Simd>(&mut self, s: S, strings: &Strings<'a>, first: usize, count: usize, live: u64) {
        self.clear();
        let live = live & low_bits(count);
        let [sizes, _, _, starts] = &mut self.quarters;
        let buffer = match *strings {
            Strings::Fixed { bytes, width } if width < WIDEST_SHARED => {
                *starts = lanes!(|row| (row * width) as u32);
                *sizes = [width as u32; 64];
                &bytes[first * width..]
            }
            Strings::Fixed { .. } => return,
            Strings::Offsets32 { offsets, bytes } if count == 64 => {
                let offsets = &offsets[4 * first..][..4 * 65];
                let from = read::<Lanes>(offsets, 0);
                let to = read::<Lanes>(&offsets[4..], 0);
                *starts = from;
                *sizes = lanes!(|row| to[row].wrapping_sub(from[row]));
                // Offsets that never fall need a check only at their ends.
                let falls = rows_where!(s, |from, to| s.lt::<i32>(to, from)) != 0;
                if !falls && from[0] as i32 >= 0 && to[63] as usize <= bytes.len() {
                    self.shared = bytes;
                    self.shared_rows = live;
                    self.is_ascending = true;
                    return;
                }
                bytes
            }
            Strings::Offsets32 { offsets, bytes } => {
                copy_lanes(starts, &offsets[4 * first..], count);
                copy_lanes(sizes, &offsets[4 * first + 4..], count);
                *sizes = lanes!(|row| sizes[row].wrapping_sub(starts[row]));
                bytes
            }
            Strings::Offsets64 { offsets, bytes } => {
                let offsets = &offsets[8 * first..];
                // A whole word gets a loop of known length.
                let narrowed = match count {
                    64 => self.narrow(&offsets[..8 * 65], bytes),
                    _ => self.narrow(&offsets[..8 * count + 8], bytes),
                };
                let Some(bytes) = narrowed else { return };
                bytes
            }
            Strings::Spans { starts: all_starts, sizes: all_sizes, bytes } => {
                copy_lanes(starts, &all_starts[4 * first..], count);
                copy_lanes(sizes, &all_sizes[4 * first..], count);
                bytes
            }
            Strings::Views(mut views) => {
                views.skip(first);
                // SAFETY: the caller has promised that these rows are live.
                return unsafe { self.place_views(s, &views, count, live) };
            }
        };
        self.share(s, buffer, live);
    }

    /// Makes 64-bit offsets relative to the first, and gives the bytes from there, if all then fit 31 bits.
    #[inline(always)]
    fn narrow(&mut self, offsets: &[u8], bytes: &'a [u8]) -> Option<&'a [u8]> {
        let base = read::<u64>(offsets, 0);
        let offsets = offsets.as_chunks::<8>().0;
        let [sizes, _, _, starts] = &mut self.quarters;
        let mut all_bits = 0;
        for ((start, size), (&from, &to)) in starts.iter_mut().zip(sizes).zip(offsets.iter().zip(&offsets[1..])) {
            let from = u64::from_ne_bytes(from).wrapping_sub(base);
            let to = u64::from_ne_bytes(to).wrapping_sub(base);
            *start = from as u32;
            *size = to.wrapping_sub(from) as u32;
            all_bits |= to;
        }
        bytes.get(usize::try_from(base).ok()?..).filter(|_| all_bits >> 31 == 0)
    }

    /// # Safety
    /// The `live` rows are among the first `count` of `views`, and are live there.
    #[inline(always)]
    unsafe fn place_views<S: Simd>(&mut self, s: S, views: &Views<'a>, count: usize, live: u64) {
        self.views = views.bytes();
        views.split(s, count, &mut self.quarters);
        // If the compiler sees that the tests below read what was just split, it spills a second copy of it all.
        let quarters = std::hint::black_box(&self.quarters);
        let long = live & rows_where!(s, |sizes = quarters[0]| is_long(s, sizes));
        self.inline_rows = live & !long;
        if long == 0 {
            return;
        }
        // Trying the last word's buffer first spares the checks a wait for this word's.
        let mut outside;
        let mut is_last_try = false;
        loop {
            outside = long & self.current_buffer.rows_outside(s, quarters);
            if outside == 0 || is_last_try {
                break;
            }
            // SAFETY: this is the last of the live rows that are long.
            self.current_buffer = unsafe { views.buffer_of(long.ilog2() as usize) };
            is_last_try = true;
        }
        self.shared = self.current_buffer.bytes;
        match views.has_pointers() {
            true => self.pointed_rows = long & !outside,
            false => self.shared_rows = long & !outside,
        }
    }

    /// Makes `bytes` the shared buffer, of those of `rows` that lie in its first 2 GiB.
    #[inline(always)]
    fn share<S: Simd>(&mut self, s: S, bytes: &'a [u8], rows: u64) {
        let starts = &self.quarters[STARTS];
        let sizes = &self.quarters[SIZES];
        self.shared = bytes;
        let limit = s.splat(span_limit(bytes));
        self.shared_rows = rows & !rows_where!(s, |starts, sizes| s.lt::<u32>(limit, end_of_span(s, starts, sizes)));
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
