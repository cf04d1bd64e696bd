//! A bit for each row: borrowed, and as the answer of a call.

use super::error::infallible_call;
use crate::call::{Call, Result, fail};
use crate::column::{Bits, Output};
use crate::driver::Job;
use crate::kernels::selection;
use crate::simd::Ones;
use std::fmt;

/// Borrowed bits, one a row and least significant first, as Arrow has them: a selection, a validity or booleans.
///
/// ```
/// let bits = bitsieve::api::Bitmap::new(&[0b1011_0100, 0b1]).slice(2, 7);
/// assert_eq!(bits.indices().collect::<Vec<_>>(), [0, 2, 3, 5, 6]);
/// ```
#[derive(Clone, Copy)]
pub struct Bitmap<'a> {
    bytes: &'a [u8],
    offset: usize,
    rows: usize,
}

impl<'a> Bitmap<'a> {
    /// Every bit of `bytes`.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0, rows: bytes.len().saturating_mul(8) }
    }

    /// `rows` bits from bit `first` on.
    ///
    /// # Panics
    /// If there are not that many.
    #[must_use]
    pub fn slice(&self, first: usize, rows: usize) -> Self {
        check_range(first, rows, self.rows);
        Self { bytes: self.bytes, offset: self.offset + first, rows }
    }

    /// The number of bits.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// One bit.
    ///
    /// # Panics
    /// If `row` is past the last.
    pub fn get(&self, row: usize) -> bool {
        self.slice(row, 1).core().get(0)
    }

    /// The number of set bits.
    pub fn count(&self) -> usize {
        selection::count(&infallible_call(), Some(self.core()), self.rows)
    }

    /// The rows whose bit is set, ascending.
    pub fn indices(&self) -> impl Iterator<Item = usize> + use<'a> {
        let bitmap = *self;
        let ones_of = move |word| Ones(bitmap.core().word(word)).map(move |bit| 64 * word + bit);
        (0..self.rows.div_ceil(64)).flat_map(ones_of)
    }

    #[inline]
    pub(super) fn core(&self) -> Bits<'a> {
        Bits::new(self.bytes, self.offset + self.rows).slice(self.offset, self.rows)
    }

    /// Refuses a bitmap that doesn't have a bit for each of `rows` rows, and no more.
    #[inline]
    pub(super) fn covering(&self, cx: &Call, name: &str, rows: usize) -> Result<Bits<'a>> {
        if self.rows != rows {
            fail!(cx, Argument, "{name} has {} bits, but there are {rows} rows", self.rows);
        }
        Ok(self.core())
    }
}

impl fmt::Debug for Bitmap<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (0..self.rows).try_for_each(|row| f.write_str(if self.get(row) { "1" } else { "0" }))
    }
}

#[track_caller]
pub(super) fn check_range(first: usize, rows: usize, all: usize) {
    assert!(first <= all && rows <= all - first, "{rows} rows from row {first} are not within {all} rows");
}

/// The answer of a predicate for each row. A row that was not selected has clear bits.
#[derive(Clone, PartialEq, Eq)]
pub struct Mask {
    // Both hold little-endian words, so that their bytes are a bitmap.
    pub(super) values: Vec<u64>,
    pub(super) validity: Option<Vec<u64>>,
    rows: usize,
}

impl Mask {
    /// The number of rows that were asked about.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// A set bit for each row that is TRUE. It can be the selection of another call, or the validity of a column.
    pub fn bits(&self) -> Bitmap<'_> {
        bitmap_of(&self.values, self.rows)
    }

    /// A set bit for each selected row that is not NULL, if the call tells NULL from FALSE.
    pub fn validity(&self) -> Option<Bitmap<'_>> {
        self.validity.as_deref().map(|words| bitmap_of(words, self.rows))
    }

    /// The number of TRUE rows.
    pub fn count(&self) -> usize {
        self.bits().count()
    }

    /// The TRUE rows, ascending.
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.bits().indices()
    }

    /// The bytes of [`Mask::bits`], padded with zeros to a multiple of eight.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.values)
    }

    /// A new mask that `kernel` fills.
    #[inline]
    pub(super) fn of(
        cx: &Call,
        rows: usize,
        selection: Option<Bitmap>,
        is_three_valued: bool,
        kernel: impl FnOnce(&Job) -> Result,
    ) -> Result<Self> {
        let selection = selection.map(|bits| bits.covering(cx, "selection", rows)).transpose()?;
        let new_words = || cx.filled(0, rows.div_ceil(64));
        let mut values = new_words()?;
        let mut validity = is_three_valued.then(new_words).transpose()?;
        let out = Output::new(Some(&mut values), validity.as_deref_mut(), rows);
        kernel(&Job { rows, negate: false, keep_unselected: false, selection, out })?;
        Ok(Self { values, validity, rows })
    }
}

impl fmt::Debug for Mask {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Mask").field("bits", &self.bits()).field("validity", &self.validity()).finish()
    }
}

pub(super) fn bitmap_of<T: bytemuck::Pod>(words: &[T], rows: usize) -> Bitmap<'_> {
    Bitmap::new(bytemuck::cast_slice(words)).slice(0, rows)
}
