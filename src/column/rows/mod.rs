//! Up to 64 strings of any layout, checked and brought to one shape, so that each kernel is written once.
//!
//! A live row is in one of four groups: a span of the one buffer that the rows share, inline in its view, behind
//! its view's pointer, or scattered. All but the last are checked with vectors, and the first two can be searched
//! as whole buffers.

mod load;

use super::{Text, Views};
use crate::simd::{Lanes, Ones, gather, lanes};

/// Rows that lie in one buffer, in any order. Only the lanes of `rows` mean anything.
#[derive(Clone, Copy)]
pub struct Spans<'r, 'a> {
    pub bytes: &'a [u8],
    pub starts: &'r Lanes,
    pub rows: u64,
    /// No row starts or ends before one above it does.
    pub ascend: bool,
}

const INLINE_STARTS: Lanes = {
    let (mut starts, mut row) = ([0; 64], 0);
    while row < 64 {
        starts[row] = 16 * row as u32 + 4;
        row += 1;
    }
    starts
};

/// Below this many rows, visiting each is cheaper than collecting bytes from all 64.
const WORTH_GATHERING: u32 = 24;

#[repr(C, align(64))]
pub struct Rows<'a> {
    /// The size of each row, or `u32::MAX` for one at least that long.
    pub sizes: Lanes,
    /// The other three quarters of each view. The last is also where a row starts in `shared`.
    quarters: [Lanes; 3],
    texts: [Text<'a>; 64],
    shared: &'a [u8],
    /// For Arrow views, which of their buffers `shared` is.
    buffer: u32,
    /// From the first of these rows on; empty for other layouts.
    views: Views<'a>,
    shared_rows: u64,
    inline_rows: u64,
    pointed_rows: u64,
    ascend: bool,
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub const fn new() -> Self {
        Self {
            sizes: [0; 64],
            quarters: [[0; 64]; 3],
            texts: [Text { padded: &[], size: 0 }; 64],
            shared: &[],
            buffer: 0,
            views: Views { views: &[], buffers: None },
            shared_rows: 0,
            inline_rows: 0,
            pointed_rows: 0,
            ascend: false,
        }
    }

    /// The size of each live row, or `u32::MAX` for one at least that long.
    #[inline(always)]
    pub fn sizes(&self) -> &Lanes {
        &self.sizes
    }

    /// The text of a live row.
    #[inline(always)]
    pub fn text(&self, row: usize) -> Text<'a> {
        let size = self.sizes[row] as usize;
        if self.shared_rows >> row & 1 == 1 {
            Text { padded: &self.shared[self.quarters[2][row] as usize..], size }
        } else if self.inline_rows >> row & 1 == 1 {
            Text { padded: &self.views.views[16 * row + 4..], size }
        } else if self.pointed_rows >> row & 1 == 1 {
            Text::exact(self.views.pointed(row))
        } else {
            self.texts[row]
        }
    }

    /// Those of `rows` that pass `test`. It visits a group at a time, so that no branch depends on the layout.
    #[inline(always)]
    pub fn select(&self, rows: u64, mut test: impl FnMut(usize, Text) -> bool) -> u64 {
        let mut passed = 0;
        if rows == 0 {
            return 0;
        }
        for spans in [self.shared(rows), self.inline(rows)] {
            for row in Ones(spans.rows) {
                let (start, size) = (spans.starts[row] as usize, self.sizes[row] as usize);
                // SAFETY: a row joins these groups only once it is known to lie within their bytes.
                let padded = unsafe {
                    std::hint::assert_unchecked(start <= spans.bytes.len() && size <= spans.bytes.len() - start);
                    spans.bytes.get_unchecked(start..)
                };
                passed |= u64::from(test(row, Text { padded, size })) << row;
            }
        }
        for row in Ones(rows & !self.shared_rows & !self.inline_rows) {
            let text =
                if self.pointed_rows >> row & 1 == 1 { Text::exact(self.views.pointed(row)) } else { self.texts[row] };
            passed |= u64::from(test(row, text)) << row;
        }
        passed
    }

    /// Where a row starts if it is in the shared buffer or behind a pointer, for a prefetch.
    #[inline(always)]
    pub fn address(&self, row: usize) -> *const u8 {
        let (third, fourth) = (self.quarters[1][row % 64], self.quarters[2][row % 64]);
        match self.pointed_rows {
            0 => self.shared.as_ptr().wrapping_add(fourth as usize),
            _ => std::ptr::without_provenance(bytemuck::cast::<_, u64>([third, fourth]) as usize),
        }
    }

    /// Those of `rows` that lie in the shared buffer.
    #[inline(always)]
    pub fn shared(&self, rows: u64) -> Spans<'_, 'a> {
        Spans { bytes: self.shared, starts: &self.quarters[2], rows: rows & self.shared_rows, ascend: self.ascend }
    }

    /// Those of `rows` that are inline, as spans of the views.
    #[inline(always)]
    pub fn inline(&self, rows: u64) -> Spans<'_, 'a> {
        Spans { bytes: self.views.views, starts: &INLINE_STARTS, rows: rows & self.inline_rows, ascend: true }
    }

    /// Those of `rows` that are behind pointers, as spans with these `starts`, if no byte lies between them.
    #[inline(always)]
    pub fn pointed<'r>(&'r self, rows: u64, starts: &'r mut Lanes) -> Option<Spans<'r, 'a>> {
        let bytes = self.views.joined(self.pointed_rows)?;
        let low_halves = &self.quarters[if cfg!(target_endian = "big") && size_of::<usize>() == 8 { 2 } else { 1 }];
        *starts = lanes!(|row| low_halves[row].wrapping_sub(bytes.as_ptr().addr() as u32));
        Some(Spans { bytes, starts, rows: rows & self.pointed_rows, ascend: true })
    }

    #[inline(always)]
    pub fn pointed_rows(&self) -> u64 {
        self.pointed_rows
    }

    /// For views: the rows that are inline, and bytes 0 to 3, 4 to 7 and 8 to 11 of each, little-endian.
    /// The first four are there for the other rows too.
    #[inline(always)]
    pub fn views(&self) -> Option<(u64, &[Lanes; 3])> {
        (cfg!(target_endian = "little") && !self.views.views.is_empty()).then_some((self.inline_rows, &self.quarters))
    }

    /// The first four bytes of each of `rows`, little-endian and garbage past a row's end, in `room` if they must be
    /// collected. `None` where that would cost more than it saves.
    #[inline(always)]
    pub fn heads<'r>(&'r self, rows: u64, room: &'r mut Option<Lanes>) -> Option<&'r Lanes> {
        if let Some((_, [heads, ..])) = self.views() {
            return Some(heads);
        }
        if rows & !self.shared_rows != 0 || rows.count_ones() < WORTH_GATHERING {
            return None;
        }
        let heads = room.insert(self.quarters[2]);
        gather(self.shared, heads);
        Some(heads)
    }

    /// Likewise the four bytes that start `back` before the end of each row, or at its start if it is shorter.
    #[inline(always)]
    pub fn tails<'r>(&self, rows: u64, back: u32, room: &'r mut Option<Lanes>) -> Option<&'r Lanes> {
        let (shared, inline) = (self.shared(rows), self.inline(rows));
        if shared.rows | inline.rows != rows || rows.count_ones() < WORTH_GATHERING {
            return None;
        }
        let skips = lanes!(|row| self.sizes[row].saturating_sub(back));
        if let (Some((_, [a, b, c])), 0) = (self.views(), shared.rows) {
            return Some(room.insert(lanes!(|row| {
                let from = |quarter: u32, bytes: u32| {
                    let (start, skip) = (32 * quarter, skips[row] << 3);
                    bytes.unbounded_shr(skip.wrapping_sub(start)) | bytes.unbounded_shl(start.wrapping_sub(skip))
                };
                from(0, a[row]) | from(1, b[row]) | from(2, c[row])
            })));
        }
        let (most, rest) =
            if shared.rows.count_ones() > inline.rows.count_ones() { (shared, inline) } else { (inline, shared) };
        let tails = room.insert(lanes!(|row| most.starts[row].wrapping_add(skips[row])));
        gather(most.bytes, tails);
        for row in Ones(rest.rows) {
            let bytes = &rest.bytes[(rest.starts[row] + skips[row]) as usize..];
            let few = || bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
            tails[row] = bytes.first_chunk().map_or_else(few, |&four| u32::from_le_bytes(four));
        }
        Some(tails)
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
