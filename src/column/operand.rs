//! The block reader: a column of any layout, read a block of rows at a time.

use super::{Bits, Column, DataType};
use crate::call::{Call, Result};
use std::ops::Range;

/// A column as the caller gave it. Kernels never see one: they are given the [`Column`] that [`Operand::read`] makes
/// of a block.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    /// It has random access, so reading a block is slicing.
    Plain(Column<'a>),
}

/// How far an operand has been read. Reads through one cursor may repeat a block, and are quickest in ascending order.
#[derive(Clone, Copy, Default)]
pub struct Cursor {}

impl<'a> Operand<'a> {
    /// The whole column, if it has random access.
    #[inline(always)]
    pub fn plain(&self) -> Option<&Column<'a>> {
        let Self::Plain(column) = self;
        Some(column)
    }

    pub fn name(&self) -> &'static str {
        let Self::Plain(column) = self;
        column.name
    }

    pub fn rows(&self) -> usize {
        let Self::Plain(column) = self;
        column.rows
    }

    /// That of its values, or of its dictionary's entries.
    pub fn data_type(&self) -> DataType {
        let Self::Plain(column) = self;
        column.data_type()
    }

    /// The same values with another unit.
    pub fn with_unit(&self, unit: u32) -> Self {
        let Self::Plain(column) = self;
        Self::Plain(Column { unit, ..*column })
    }

    /// The bytes of scratch that [`Operand::read`] needs for each row: at most 16.
    pub fn scratch_width(&self) -> usize {
        0
    }

    /// Some `rows`, at most 4,096, as a column of their own. Only those of `live`, a bit for each from the first, need
    /// be decoded. `scratch` has [`Operand::scratch_width`] bytes for each row of whole words. A fault is numbered
    /// from the first of the rows.
    pub fn read<'s>(
        &self,
        _cx: &Call,
        _cursor: &mut Cursor,
        rows: Range<usize>,
        _live: &[u64],
        _scratch: &'s mut [u8],
    ) -> Result<Column<'s>>
    where
        'a: 's,
    {
        let Self::Plain(column) = self;
        Ok(column.slice(rows.start, rows.len()))
    }

    /// The entries, if each row is null or names one: a dictionary, or the values of runs.
    pub fn dictionary(&self) -> Option<Column<'a>> {
        let Self::Plain(column) = self;
        column.codes.map(|codes| column.entries(&codes))
    }

    /// Whether those entries are a dictionary that the caller's id describes. The values of runs are not.
    pub fn has_callers_dictionary(&self) -> bool {
        let Self::Plain(column) = self;
        column.codes.is_some()
    }

    /// Writes the entry that each `live` row names, checked, to that row's place in `out`, which has whole words. The
    /// conditions are those of [`Operand::look_up`], and the dictionary has fewer than 2^32 entries.
    pub fn read_codes(&self, cx: &Call, _cursor: &mut Cursor, rows: Range<usize>, live: &[u64], out: &mut [u32]) -> Result {
        let Self::Plain(column) = self;
        let codes = column.slice(rows.start, rows.len()).codes.expect("it has a dictionary");
        for (index, &word) in live.iter().enumerate() {
            for row in crate::simd::Ones(word).map(|row| 64 * index + row) {
                out[row] = codes.get(cx, column.name, row)? as u32;
            }
        }
        Ok(())
    }

    /// A clear bit for each row that names no entry because it is null.
    pub fn validity(&self) -> Option<Bits<'a>> {
        let Self::Plain(column) = self;
        column.validity
    }

    /// Clears those `live` rows, of at most 4,096 `rows`, whose entry has a clear bit in `table`. The operand has a
    /// [dictionary](Operand::dictionary), and no live row is null by its [validity](Operand::validity). A fault is
    /// numbered from the first of the rows.
    pub fn look_up(
        &self,
        cx: &Call,
        _cursor: &mut Cursor,
        rows: Range<usize>,
        table: &Bits,
        live: &mut [u64],
    ) -> Result {
        let Self::Plain(column) = self;
        let codes = column.slice(rows.start, rows.len()).codes.expect("it has a dictionary");
        codes.keep(cx, column.name, table, 0, rows.len(), live)
    }
}

impl<'a> Operand<'a> {
    /// Calls `visit` with each row that can differ, in order, as [`Column::get`] gives it: once for a constant,
    /// however long. The bytes of a decoded number last only for the call.
    pub fn for_each_row(&self, cx: &Call, visit: &mut dyn FnMut(usize, Option<&[u8]>) -> Result) -> Result {
        let Self::Plain(column) = self;
        (0..column.varying_rows()).try_for_each(|row| visit(row, column.get(cx, row)?))
    }

    /// The same for an operand of BYTES or NULL, whose strings all lie in the caller's memory.
    pub fn for_each_string(&self, cx: &Call, visit: &mut dyn FnMut(usize, Option<&'a [u8]>) -> Result) -> Result {
        let Self::Plain(column) = self;
        (0..column.varying_rows()).try_for_each(|row| visit(row, column.get(cx, row)?))
    }
}
