//! Up to 64 strings of any layout, checked and brought to one shape, so that each kernel is written once.
//!
//! A live row is in one of four groups:
//!
//! - *shared*: a span of the one buffer that these rows share,
//! - *inline*: held by its view,
//! - *pointed*: behind its view's pointer, or
//! - *scattered*: anywhere else.
//!
//! All but the last are checked with vectors, and the first two can be searched as whole buffers. The fields are
//! private and only `load` sets them, because reading a row relies on those checks.

mod ends;
mod load;
mod neighbours;

use super::text::Text;
use super::unaligned::read;
use super::views::CurrentBuffer;
use crate::simd::{Lanes, Ones};

/// Rows that lie in one buffer, in any order. Only the lanes of `rows` mean anything.
#[derive(Clone, Copy)]
pub struct Spans<'r, 'a> {
    pub bytes: &'a [u8],
    pub starts: &'r Lanes,
    pub rows: u64,
    /// No row starts or ends before one above it does.
    pub is_ascending: bool,
}

/// Where the string of each inline view starts, among the bytes of 64 views.
const INLINE_STARTS: Lanes = {
    let mut starts = [0; 64];
    let mut row = 0;
    while row < 64 {
        starts[row] = 16 * row as u32 + 4;
        row += 1;
    }
    starts
};

/// The quarter of a view that is its size.
const SIZES: usize = 0;
/// The quarter of an Arrow view that is its offset.
const STARTS: usize = 3;

#[repr(C, align(64))]
pub struct Rows<'a> {
    /// The four `u32`s of each view. Other layouts set only [`SIZES`] and [`STARTS`].
    quarters: [Lanes; 4],
    scattered: [Text<'a>; 64],
    shared: &'a [u8],
    /// The views from the first of these rows on. Empty for other layouts.
    views: &'a [u8],
    /// Kept from one word of a column to the next.
    current_buffer: CurrentBuffer<'a>,
    shared_rows: u64,
    inline_rows: u64,
    pointed_rows: u64,
    is_ascending: bool,
}

impl<'a> Rows<'a> {
    /// It serves one column.
    #[inline(always)]
    pub const fn new() -> Self {
        Self {
            quarters: [[0; 64]; 4],
            scattered: [Text { padded: &[], size: 0 }; 64],
            shared: &[],
            views: &[],
            current_buffer: CurrentBuffer::NONE,
            shared_rows: 0,
            inline_rows: 0,
            pointed_rows: 0,
            is_ascending: false,
        }
    }

    /// The size of each live row, or `u32::MAX` for one at least that long.
    #[inline(always)]
    pub fn sizes(&self) -> &Lanes {
        &self.quarters[SIZES]
    }

    /// The text of a live row.
    #[inline(always)]
    pub fn text(&self, row: usize) -> Text<'a> {
        let is_in = |group: u64| group >> row & 1 == 1;
        // SAFETY: each is given a row of its own group.
        unsafe {
            if is_in(self.shared_rows) {
                self.span(self.shared(!0), row)
            } else if is_in(self.inline_rows) {
                self.span(self.inline(!0), row)
            } else if is_in(self.pointed_rows) {
                self.pointed(row)
            } else {
                self.scattered[row]
            }
        }
    }

    /// # Safety
    /// `spans` come from [`Rows::shared`] or [`Rows::inline`], and `row` is one of them.
    #[inline(always)]
    unsafe fn span(&self, spans: Spans<'_, 'a>, row: usize) -> Text<'a> {
        let start = spans.starts[row] as usize;
        let size = self.sizes()[row] as usize;
        // SAFETY: `load` puts a row in either group only once it has found its start and size to lie within the bytes.
        unsafe {
            std::hint::assert_unchecked(start <= spans.bytes.len() && size <= spans.bytes.len() - start);
            Text { padded: spans.bytes.get_unchecked(start..), size }
        }
    }

    /// # Safety
    /// `row` is one of `pointed_rows`.
    #[inline(always)]
    unsafe fn pointed(&self, row: usize) -> Text<'a> {
        // SAFETY: `load` puts in this group only live, long pointer views that aren't null, and `Views::pointers` was
        // promised that those are readable for their size.
        Text::exact(unsafe { std::slice::from_raw_parts(self.pointer(row), self.sizes()[row] as usize) })
    }

    /// The second half of a view, as a pointer.
    #[inline(always)]
    fn pointer(&self, row: usize) -> *const u8 {
        let half: [u8; 8] = bytemuck::cast([self.quarters[2][row], self.quarters[3][row]]);
        std::ptr::with_exposed_provenance(read(&half, 0))
    }

    /// Those of `rows` that pass `test`. It visits a group at a time, so that no branch depends on the layout.
    #[inline(always)]
    pub fn select(&self, rows: u64, mut test: impl FnMut(usize, Text<'a>) -> bool) -> u64 {
        let mut passed = 0;
        if rows == 0 {
            return 0;
        }
        for spans in [self.shared(rows), self.inline(rows)] {
            for row in Ones(spans.rows) {
                // SAFETY: `row` is one of these spans.
                passed |= u64::from(test(row, unsafe { self.span(spans, row) })) << row;
            }
        }
        for row in Ones(rows & !self.shared_rows & !self.inline_rows) {
            let is_pointed = self.pointed_rows >> row & 1 == 1;
            // SAFETY: the condition shows that it is one of `pointed_rows`.
            let text = if is_pointed { unsafe { self.pointed(row) } } else { self.scattered[row] };
            passed |= u64::from(test(row, text)) << row;
        }
        passed
    }

    /// Those of `rows` whose texts here and in `other` pass `test`.
    #[inline(always)]
    pub fn select_pairs(&self, other: &Self, rows: u64, test: impl Fn(Text, Text) -> bool) -> u64 {
        let both_shared = rows & self.shared_rows & other.shared_rows;
        let mut passed = 0;
        for row in Ones(both_shared) {
            // SAFETY: `row` is one of the shared rows of each.
            let (left, right) = unsafe { (self.span(self.shared(rows), row), other.span(other.shared(rows), row)) };
            passed |= u64::from(test(left, right)) << row;
        }
        for row in Ones(rows & !both_shared) {
            passed |= u64::from(test(self.text(row), other.text(row))) << row;
        }
        passed
    }

    /// Where a row starts if it is shared or pointed, for a prefetch. It may be any address otherwise.
    #[inline(always)]
    pub fn address(&self, row: usize) -> *const u8 {
        match self.pointed_rows {
            0 => self.shared.as_ptr().wrapping_add(self.quarters[STARTS][row % 64] as usize),
            _ => self.pointer(row % 64),
        }
    }

    /// Those of `rows` that lie in the shared buffer.
    #[inline(always)]
    pub fn shared(&self, rows: u64) -> Spans<'_, 'a> {
        Spans {
            bytes: self.shared,
            starts: &self.quarters[STARTS],
            rows: rows & self.shared_rows,
            is_ascending: self.is_ascending,
        }
    }

    /// Those of `rows` that lie behind their views' pointers.
    #[inline(always)]
    pub fn pointed_among(&self, rows: u64) -> u64 {
        rows & self.pointed_rows
    }

    /// Each of those, with its bytes.
    #[inline(always)]
    pub fn pointed_texts(&self, rows: u64) -> impl Iterator<Item = (usize, &'a [u8])> {
        // SAFETY: `row` is one of `pointed_rows`.
        Ones(self.pointed_among(rows)).map(|row| (row, unsafe { self.pointed(row) }.bytes()))
    }

    /// Those of `rows` that are inline, as spans of the views.
    #[inline(always)]
    pub fn inline(&self, rows: u64) -> Spans<'_, 'a> {
        Spans { bytes: self.views, starts: &INLINE_STARTS, rows: rows & self.inline_rows, is_ascending: true }
    }

    /// For views: the rows that are inline, and bytes 0 to 3, 4 to 7 and 8 to 11 of each, little-endian and garbage
    /// past a row's end. The first four are there for the other rows too.
    #[inline(always)]
    pub fn inline_bytes(&self) -> Option<(u64, &[Lanes; 3])> {
        let [_, bytes @ ..] = &self.quarters;
        (cfg!(target_endian = "little") && !self.views.is_empty()).then_some((self.inline_rows, bytes))
    }
}

/// `select!(strings, rows, |row, text| passes)`: [`Rows::select`] with its test inlined.
macro_rules! select {
    ($strings:expr, $rows:expr, |$row:pat_param, $text:pat_param| $passes:expr) => {
        $strings.select(
            $rows,
            #[inline(always)]
            |$row, $text| $passes,
        )
    };
}
pub(crate) use select;
