//! Borrowed columns.

use super::error::{Error, enter};
use super::mask::{Bitmap, Mask, check_range};
use super::storage::{BufferTable, Layout, Storage};
use super::types::{Comparison, FloatOrder, Number, Scalar, Type, Unit, data_type, literal_type};
use crate::call::{self, Call, fail};
use crate::column::{self, Operand};
use crate::constants::BSV_UNIT_RANK;
use crate::predicate::Predicate;
use bytemuck::cast_slice;
use std::fmt;
use std::sync::Arc;

/// Rows of one type in borrowed memory, in any layout that an engine or a Parquet file has. Nothing is copied.
///
/// Making one checks nothing. A call checks that its parts fit together, and checks the offsets, views, codes and
/// pages that it reads. Any bytes may lie under a null row.
///
/// ```
/// use bitsieve::api::{Bitmap, Column, Pattern, Syntax};
///
/// let modes = Column::offsets32(&[0, 3, 7, 14], b"AIRMAILREG AIR");
/// let rows = Column::numbers(&[2u8, 1, 99, 0])
///     .with_validity(Bitmap::new(&[0b1011]).slice(0, 4))
///     .with_dictionary(modes);
/// let by_air = Pattern::new(Syntax::SUFFIX, "AIR")?.matches(&rows, None)?;
/// assert_eq!(by_air.indices().collect::<Vec<_>>(), [0, 3]);
/// # Ok::<(), bitsieve::api::Error>(())
/// ```
#[derive(Clone)]
pub struct Column<'a> {
    pub(super) own: Storage<'a>,
    pub(super) entries: Option<Storage<'a>>,
    /// Whether the entries were given with a dictionary of their own, which a call refuses.
    is_nested: bool,
    pub(super) unit: Option<Unit>,
    pub(super) dictionary_id: u64,
    /// Whether its codes give the entries an order of their own.
    pub(super) has_ranks: bool,
}

/// Plain layouts.
impl<'a> Column<'a> {
    pub(super) fn new(ty: column::Type, rows: usize, layout: Layout<'a>) -> Self {
        let own = Storage { ty, rows, offset: 0, validity: None, layout };
        Self { own, entries: None, is_nested: false, unit: None, dictionary_id: 0, has_ranks: false }
    }

    /// One number a row.
    pub fn numbers<T: Number>(values: &'a [T]) -> Self {
        Self::new(T::TYPE.core(), values.len(), Layout::Numbers(cast_slice(values)))
    }

    /// One bit a row.
    pub fn bools(values: Bitmap<'a>) -> Self {
        Self::new(column::Type::Bool, values.rows(), Layout::Bits(values))
    }

    /// One value for all of `rows` rows.
    pub fn constant<T: Scalar + ?Sized>(value: &'a T, rows: usize) -> Self {
        Self::new(T::TYPE.core(), rows, Layout::Constant(value.bytes()))
    }

    /// Rows that are all null. It goes with every type.
    pub fn nulls(rows: usize) -> Self {
        Self::new(column::Type::Null, rows, Layout::Null)
    }

    /// Strings as Arrow holds them: row `i` is `bytes[offsets[i]..offsets[i + 1]]`.
    pub fn offsets32(offsets: &'a [i32], bytes: &'a [u8]) -> Self {
        Self::strings(offsets.len().saturating_sub(1), Layout::Offsets32 { offsets: cast_slice(offsets), bytes })
    }

    /// The same with 64-bit offsets.
    pub fn offsets64(offsets: &'a [i64], bytes: &'a [u8]) -> Self {
        Self::strings(offsets.len().saturating_sub(1), Layout::Offsets64 { offsets: cast_slice(offsets), bytes })
    }

    /// Strings with a start in `bytes` and a size for each row, in any order.
    pub fn spans(starts: &'a [i32], sizes: &'a [i32], bytes: &'a [u8]) -> Self {
        Self::strings(starts.len(), Layout::Spans { starts: cast_slice(starts), sizes: cast_slice(sizes), bytes })
    }

    /// `rows` strings of `width` bytes each, from the start of `bytes`.
    pub fn fixed_width(bytes: &'a [u8], width: usize, rows: usize) -> Self {
        Self::strings(rows, Layout::Fixed { bytes, width })
    }

    /// Arrow's string views, with the data buffers that they point into.
    pub fn views<B: AsRef<[u8]>>(views: &'a [u128], buffers: &'a [B]) -> Self {
        let buffers = Arc::new(BufferTable::new(buffers.iter().map(B::as_ref)));
        Self::strings(views.len(), Layout::Views { views: cast_slice(views), buffers })
    }

    /// DuckDB's and Velox's strings: a `u32` size, and then up to 12 bytes, or else four of them and a pointer.
    ///
    /// # Safety
    /// The pointer of each long string is readable for its size, and not written, throughout `'a`, unless its row is
    /// null wherever the column is used.
    pub unsafe fn pointer_views(views: &'a [[u8; 16]]) -> Self {
        Self::strings(views.len(), Layout::PointerViews(views.as_flattened()))
    }

    fn strings(rows: usize, layout: Layout<'a>) -> Self {
        Self::new(column::Type::Bytes, rows, layout)
    }
}

/// Encoded layouts. In a Parquet page `rows` counts the null rows too, which have no stored value.
impl<'a> Column<'a> {
    /// Parquet's RLE and bit-packed runs of `bit_width` bits a value, without the length or the width that may precede
    /// them. `ty` is [`Type::U32`] for dictionary codes and definition levels, or [`Type::Bool`].
    ///
    /// ```
    /// use bitsieve::api::{Column, Comparison, Type};
    ///
    /// // Five definition levels in a bit-packed run, and the three values of the rows that aren't null.
    /// let levels = Column::parquet_rle(Type::U32, &[0b11, 0b10101], 1, 5);
    /// let defined = levels.compare(Comparison::Eq, &Column::constant(&1u32, 5), None, None)?;
    /// let stored = [7i32, 8, 9].map(i32::to_le_bytes);
    /// let page = Column::parquet_plain(Type::I32, stored.as_flattened(), 5).with_validity(defined.bits());
    ///
    /// let large = page.compare(Comparison::Gt, &Column::constant(&7, 5), None, None)?;
    /// assert_eq!(large.indices().collect::<Vec<_>>(), [2, 4]);
    /// # Ok::<(), bitsieve::api::Error>(())
    /// ```
    pub fn parquet_rle(ty: Type, data: &'a [u8], bit_width: u32, rows: usize) -> Self {
        Self::new(ty.core(), rows, Layout::ParquetRle { data, bit_width })
    }

    /// Parquet's PLAIN values: booleans, numbers of 32 or 64 bits, or a `BYTE_ARRAY` as [`Type::Bytes`].
    pub fn parquet_plain(ty: Type, data: &'a [u8], rows: usize) -> Self {
        Self::parquet_fixed_width(ty, data, 0, rows)
    }

    /// PLAIN values of a `FIXED_LEN_BYTE_ARRAY` of `width` bytes: as [`Type::Bytes`], or as [`Type::I128`] for
    /// big-endian decimals of up to 16 bytes.
    pub fn parquet_fixed_width(ty: Type, data: &'a [u8], width: u32, rows: usize) -> Self {
        Self::new(ty.core(), rows, Layout::ParquetPlain { data, width })
    }

    /// Parquet's `DELTA_LENGTH_BYTE_ARRAY`: the lengths of all the strings, and then their bytes.
    ///
    /// ```
    /// use bitsieve::api::{Column, Value};
    ///
    /// // Blocks of 128 lengths in 4 miniblocks. There are 2 lengths: 3, and then 1 more.
    /// let page = Column::parquet_delta_length(b"\x80\x01\x04\x02\x06\x02\0\0\0\0AIRMAIL", 2);
    /// assert_eq!(page.compact(None)?.get(1)?, Some(Value::Bytes(b"MAIL")));
    /// # Ok::<(), bitsieve::api::Error>(())
    /// ```
    pub fn parquet_delta_length(data: &'a [u8], rows: usize) -> Self {
        Self::strings(rows, Layout::ParquetDeltaLength(data))
    }

    /// Arrow's run-end encoding: run `i` has row `i` of `values`, and stops before row `ends[i]`. The ends are `i16`,
    /// `i32` or `i64`.
    pub fn run_ends<T: Number>(ends: &'a [T], values: Self, rows: usize) -> Self {
        Self::new(T::TYPE.core(), rows, Layout::RunEnds(cast_slice(ends))).with_dictionary(values)
    }
}

impl<'a> Column<'a> {
    /// With a null for each clear bit of `validity`, which has a bit for each row. A constant and run ends take none.
    #[must_use]
    pub fn with_validity(mut self, validity: Bitmap<'a>) -> Self {
        self.own.validity = Some(validity);
        self
    }

    /// With a unit. A column that has none takes the unit that a filter declares for it. In other calls its integers
    /// are whole numbers.
    #[must_use]
    pub fn with_unit(self, unit: Unit) -> Self {
        Self { unit: Some(unit), ..self }
    }

    /// The rows of `entries` that this column's integers name. The entries are not encoded, and have no dictionary.
    #[must_use]
    pub fn with_dictionary(self, entries: Self) -> Self {
        let is_nested = self.entries.is_some() || entries.entries.is_some();
        Self { entries: Some(entries.own), is_nested, unit: entries.unit.or(self.unit), ..self }
    }

    /// With a promise to an [`Evaluator`](super::Evaluator): whenever this column of its batches has this id, its
    /// dictionary has the same entries, wherever they lie. The evaluator then tests each entry once. An id of 0
    /// promises nothing. A broken promise gives wrong rows or an error, but is not unsafe.
    #[must_use]
    pub fn with_dictionary_id(self, dictionary_id: u64) -> Self {
        Self { dictionary_id, ..self }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.own.rows
    }

    /// `rows` rows from row `first` on.
    ///
    /// # Panics
    /// If the column, or its validity, doesn't have that many.
    #[must_use]
    pub fn slice(&self, first: usize, rows: usize) -> Self {
        check_range(first, rows, self.rows());
        Self { own: self.own.slice(first, rows), ..self.clone() }
    }

    /// `self op other` for each selected row. Floats need an `order`. If either side can be null, the mask has a
    /// [validity](Mask::validity).
    pub fn compare(
        &self,
        op: Comparison,
        other: &Column,
        order: Option<FloatOrder>,
        selection: Option<Bitmap>,
    ) -> Result<Mask, Error> {
        let predicate = Predicate::Compare(op.core(), order.map(FloatOrder::core));
        enter(|cx| {
            let lhs = self.direct_operand(cx, "lhs", self.rows())?;
            let rhs = other.direct_operand(cx, "rhs", self.rows())?;
            let is_three_valued = self.is_nullable() || other.is_nullable();
            Mask::of(cx, self.rows(), selection, is_three_valued, |job| predicate.run(cx, [&lhs, &rhs], job))
        })
    }

    pub(super) fn is_nullable(&self) -> bool {
        self.own.is_nullable() || self.entries.as_ref().is_some_and(Storage::is_nullable)
    }

    /// Checks the column for a call of `rows` rows.
    #[inline]
    pub(super) fn operand(&self, cx: &Call, name: &'static str, rows: usize) -> call::Result<Operand<'_>> {
        if self.rows() != rows {
            fail!(cx, Argument, "{name} has {} rows, but the call has {rows}", self.rows());
        }
        if self.is_nested {
            fail!(cx, Argument, "{name}: its dictionary has a dictionary or runs itself, and those don't nest");
        }
        let unit = self.unit.map_or(0, Unit::code);
        if self.has_ranks {
            return Ok(self.own.operand(cx, name, BSV_UNIT_RANK, self.entries.as_ref())?.with_unit(unit));
        }
        self.own.operand(cx, name, unit, self.entries.as_ref())
    }

    /// The same where no filter declares its unit.
    pub(super) fn direct_operand(&self, cx: &Call, name: &'static str, rows: usize) -> call::Result<Operand<'_>> {
        let operand = self.operand(cx, name, rows)?;
        let with_default_unit = if matches!(self.own.layout, Layout::Constant(_)) { literal_type } else { data_type };
        Ok(operand.with_unit(with_default_unit(operand.data_type().ty, self.unit).unit))
    }
}

impl fmt::Debug for Column<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ty = self.entries.as_ref().unwrap_or(&self.own).ty;
        let mut fields = f.debug_struct("Column");
        fields.field("type", &ty).field("unit", &self.unit).field("rows", &self.rows()).finish_non_exhaustive()
    }
}
