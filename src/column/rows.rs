//! Up to 64 strings of any layout, checked and brought to one shape, so that each kernel is written once.
//!
//! A live row is in one of three groups: a span of the one buffer that the rows share, inline in its view, or
//! scattered. The first two are checked with vectors and can be searched as whole buffers.

use super::views::INLINE;
use super::{Column, Strings, Text, Values, Views, read};
use crate::call::{Call, Result};
use crate::simd::{Lanes, Ones, Simd, lanes, low_bits, rows_where};
use bytemuck::{cast_mut, cast_slice_mut};

/// Rows that lie in one buffer, in any order. Only the lanes of `rows` mean anything.
#[derive(Clone, Copy)]
pub struct Spans<'r> {
    pub bytes: &'r [u8],
    pub starts: &'r Lanes,
    pub rows: u64,
}

impl Spans<'_> {
    /// The four bytes from `skips` on in each row, little-endian, unless the rows are too few for it to pay.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, s: S, skips: &Lanes) -> Option<Lanes> {
        if self.rows.count_ones() < 16 {
            return None;
        }
        Some(s.gather(self.bytes, &lanes!(|row| self.starts[row].wrapping_add(skips[row]))))
    }
}

const INLINE_STARTS: Lanes = {
    let (mut starts, mut row) = ([0; 64], 0);
    while row < 64 {
        starts[row] = 16 * row as u32 + 4;
        row += 1;
    }
    starts
};

#[repr(C, align(64))]
pub struct Rows<'a> {
    /// The size of each row, or `u32::MAX` for one at least that long.
    pub sizes: Lanes,
    /// The other three quarters of each view. The last is also where a row starts in `shared`.
    quarters: [Lanes; 3],
    texts: [Text<'a>; 64],
    shared: &'a [u8],
    /// From the first of these rows on; empty for other layouts.
    views: &'a [u8],
    shared_rows: u64,
    inline_rows: u64,
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub const fn new() -> Self {
        let texts = [Text { padded: &[], size: 0 }; 64];
        Self { sizes: [0; 64], quarters: [[0; 64]; 3], texts, shared: &[], views: &[], shared_rows: 0, inline_rows: 0 }
    }

    /// The text of a live row.
    #[inline(always)]
    pub fn text(&self, row: usize) -> Text<'a> {
        let size = self.sizes[row] as usize;
        if self.shared_rows >> row & 1 == 1 {
            Text { padded: &self.shared[self.quarters[2][row] as usize..], size }
        } else if self.inline_rows >> row & 1 == 1 {
            Text { padded: &self.views[16 * row + 4..], size }
        } else {
            self.texts[row]
        }
    }

    /// Those of `rows` that pass `test`. It visits a group at a time, so that no branch depends on the layout.
    #[inline(always)]
    pub fn select(&self, rows: u64, mut test: impl FnMut(usize, Text) -> bool) -> u64 {
        let mut passed = 0;
        for spans in self.spans(rows) {
            for row in Ones(spans.rows) {
                let text = Text { padded: &spans.bytes[spans.starts[row] as usize..], size: self.sizes[row] as usize };
                passed |= u64::from(test(row, text)) << row;
            }
        }
        for row in Ones(rows & !self.shared_rows & !self.inline_rows) {
            passed |= u64::from(test(row, self.texts[row])) << row;
        }
        passed
    }

    /// Those of `rows` that lie in the shared buffer, and those that are inline.
    #[inline(always)]
    pub fn spans(&self, rows: u64) -> [Spans<'_>; 2] {
        [
            Spans { bytes: self.shared, starts: &self.quarters[2], rows: rows & self.shared_rows },
            Spans { bytes: self.views, starts: &INLINE_STARTS, rows: rows & self.inline_rows },
        ]
    }

    /// For views: the rows that are inline, and bytes 0 to 3, 4 to 7 and 8 to 11 of each, in memory order.
    /// The first four are there for the other rows too.
    #[inline(always)]
    pub fn views(&self) -> Option<(u64, &[Lanes; 3])> {
        (!self.views.is_empty()).then_some((self.inline_rows, &self.quarters))
    }

    /// The first four bytes of each of `rows`, little-endian and garbage past a row's end. `None` where
    /// collecting them would cost more than it saves.
    #[inline(always)]
    pub fn heads<S: Simd>(&self, s: S, rows: u64) -> Option<Lanes> {
        match self.views() {
            Some((_, [heads, ..])) => Some(lanes!(|row| u32::from_le(heads[row]))),
            None if rows & !self.shared_rows == 0 => self.spans(rows)[0].gather(s, &[0; 64]),
            None => None,
        }
    }

    /// Takes the `live` rows of the 64 from `first`.
    #[inline(always)]
    pub fn load<S: Simd>(&mut self, s: S, cx: &Call, column: &Column<'a>, first: usize, live: u64) -> Result {
        (self.views, self.shared_rows, self.inline_rows) = (&[], 0, 0);
        if let (Values::Strings(strings), None) = (&column.values, &column.codes) {
            self.place(s, strings, first, (column.rows - first).min(64), live);
        }
        match live & !self.shared_rows & !self.inline_rows {
            0 => Ok(()),
            scattered => {
                self.scatter(cx, column, scattered, first, &std::array::from_fn::<_, 64, _>(|slot| slot as u16))
            }
        }
    }

    /// Takes the live rows at these offsets from `first`.
    #[inline(always)]
    pub fn pick<S: Simd>(&mut self, s: S, cx: &Call, column: &Column<'a>, first: usize, picks: &[u16]) -> Result {
        (self.views, self.shared_rows, self.inline_rows) = (&[], 0, 0);
        let slots = low_bits(picks.len());
        let starts = &mut self.quarters[2];
        match (&column.values, &column.codes) {
            (&Values::Strings(Strings::Offsets32 { offsets, bytes }), None) => {
                for ((start, size), &pick) in starts.iter_mut().zip(&mut self.sizes).zip(picks) {
                    let [from, to] = read::<[u32; 2]>(&offsets[4 * (first + usize::from(pick))..], 0);
                    (*start, *size) = (from, to.wrapping_sub(from));
                    s.prefetch(bytes.as_ptr().wrapping_add(from as usize));
                }
                self.share(s, bytes, slots);
            }
            (&Values::Strings(Strings::Spans { starts: from, sizes, bytes }), None) => {
                for ((start, size), &pick) in starts.iter_mut().zip(&mut self.sizes).zip(picks) {
                    (*start, *size) = (read(from, first + usize::from(pick)), read(sizes, first + usize::from(pick)));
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

    /// Finds rows one at a time, and names the first that is bad.
    #[inline(never)]
    fn scatter(&mut self, cx: &Call, column: &Column<'a>, slots: u64, first: usize, picks: &[u16]) -> Result {
        for slot in Ones(slots) {
            let row = first + usize::from(picks[slot]);
            let index = column.index(cx, row)?;
            let text = match &column.values {
                Values::Strings(strings) => strings.get(cx, column.name, index, row)?,
                Values::Constant(bytes) => Text::exact(bytes),
                _ => unreachable!("live rows of strings have strings"),
            };
            (self.texts[slot], self.sizes[slot]) = (text, text.size.try_into().unwrap_or(u32::MAX));
        }
        Ok(())
    }

    /// Puts the rows that it can in the shared or inline group. Bad ones are left to `scatter`.
    #[inline(always)]
    fn place<S: Simd>(&mut self, s: S, strings: &Strings<'a>, first: usize, count: usize, live: u64) {
        let starts = &mut self.quarters[2];
        let buffer = match *strings {
            Strings::Fixed { bytes, width } if width < 1 << 24 => {
                (*starts, self.sizes) = (lanes!(|row| (row * width) as u32), [width as u32; 64]);
                &bytes[first * width..]
            }
            Strings::Fixed { .. } => return,
            Strings::Offsets32 { offsets, bytes } => {
                copy_lanes(starts, &offsets[4 * first..], count);
                copy_lanes(&mut self.sizes, &offsets[4 * first + 4..], count);
                self.sizes = lanes!(|row| self.sizes[row].wrapping_sub(starts[row]));
                bytes
            }
            Strings::Offsets64 { offsets, bytes } => {
                let Some(bytes) = self.narrow(&offsets[8 * first..][..8 * count + 8], bytes) else { return };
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
        self.views = &views.views[16 * first..];
        if count == 64 {
            self.split_views(s, &self.views[..1024]);
        } else {
            for row in 0..count {
                let [a, b, c] = &mut self.quarters;
                [self.sizes[row], a[row], b[row], c[row]] = read(self.views, row);
            }
        }
        let limit = s.splat(INLINE + 1);
        self.inline_rows = live & rows_where!(s, |sizes = self.sizes| s.lt::<u32>(sizes, limit));
        let long = live & !self.inline_rows;
        let (Some(buffers), Some(row)) = (&views.buffers, Ones(long).next()) else { return };
        let index = self.quarters[1][row];
        if let Some(bytes) = buffers.get(index) {
            let same = rows_where!(s, |indices = self.quarters[1]| s.eq::<u32>(indices, s.splat(index)));
            self.share(s, bytes, long & same);
        }
    }

    #[inline(always)]
    fn split_views<S: Simd>(&mut self, s: S, views: &[u8]) {
        let stride = S::stride::<u32>();
        for at in (0..256).step_by(stride) {
            let from = 4 * at;
            let [a, b] = s.unzip::<u32>(s.load::<u32>(views, from), s.load::<u32>(views, from + stride));
            let [c, d] =
                s.unzip::<u32>(s.load::<u32>(views, from + 2 * stride), s.load::<u32>(views, from + 3 * stride));
            let ([sizes, second], [first, third]) = (s.unzip::<u32>(a, c), s.unzip::<u32>(b, d));
            s.store::<u32>(sizes, cast_mut::<_, [u8; 256]>(&mut self.sizes), at);
            for (quarter, vector) in self.quarters.iter_mut().zip([first, second, third]) {
                s.store::<u32>(vector, cast_mut::<_, [u8; 256]>(quarter), at);
            }
        }
    }

    /// Makes `bytes` the shared buffer, of those of `rows` that lie in its first 2 GiB.
    #[inline(always)]
    fn share<S: Simd>(&mut self, s: S, bytes: &'a [u8], rows: u64) {
        let (starts, sizes, limit) = (&self.quarters[2], &self.sizes, bytes.len().min(i32::MAX as usize) as u32);
        // A start or size with its top bit set fails by itself, and without one their sum can't wrap.
        let reach = lanes!(|row| starts[row].wrapping_add(sizes[row]) | (starts[row] | sizes[row]) & 1 << 31);
        let limit = s.splat(limit);
        (self.shared, self.shared_rows) = (bytes, rows & !rows_where!(s, |reach| s.lt::<u32>(limit, reach)));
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

/// `select!(strings, rows, |row, text| passes)`: [`Rows::select`] with its test inlined.
macro_rules! select {
    ($strings:expr, $rows:expr, |$row:pat_param, $text:ident| $passes:expr) => {
        $strings.select(
            $rows,
            #[inline(always)]
            |$row, $text| $passes,
        )
    };
}
pub(crate) use select;
