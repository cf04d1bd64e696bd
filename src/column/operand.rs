//! The block reader: a column of any layout, read a block of rows at a time.

use super::encoded::{Cursor, Encoded, Encoding, Page, Slots, Table};
use super::{Bits, Column, DataType, Scratch, Strings, Type, Values, read};
use crate::call::{Call, Result, fail};
use crate::constants::BSV_UNIT_RANK;
use crate::simd::Ones;
use std::ops::Range;

/// A column as the caller gave it. Kernels never see one: they are given the [`Column`] that [`Operand::read`] makes
/// of a block.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    /// It has random access, so reading a block is slicing.
    Plain(Column<'a>),
    /// It can only be read in order.
    Encoded(Encoded<'a>),
}

impl<'a> Operand<'a> {
    /// A `page` of values or, with a `dictionary`, of codes. Numbers and BOOL that need no decoding are plain.
    pub fn encoded(
        cx: &Call,
        encoding: &'static dyn Encoding,
        page: Page<'a>,
        dictionary: Option<&Column<'a>>,
    ) -> Result<Self> {
        let encoded = Encoded::new(cx, encoding, page, dictionary)?;
        // Strings stay encoded, so that compaction gives spans for every page of them.
        Ok(encoded.in_place().filter(|column| column.ty != Type::Bytes).map_or(Self::Encoded(encoded), Self::Plain))
    }

    /// The whole column, if it has random access.
    #[inline(always)]
    pub fn plain(&self) -> Option<&Column<'a>> {
        if let Self::Plain(column) = self { Some(column) } else { None }
    }

    #[inline(always)]
    pub fn name(&self) -> &'static str {
        match self {
            Self::Plain(column) => column.name,
            Self::Encoded(encoded) => encoded.page.name,
        }
    }

    #[inline(always)]
    pub fn rows(&self) -> usize {
        match self {
            Self::Plain(column) => column.rows,
            Self::Encoded(encoded) => encoded.page.rows,
        }
    }

    /// That of its values, or of its dictionary's entries.
    #[inline(always)]
    pub fn data_type(&self) -> DataType {
        match self {
            Self::Plain(column) => column.data_type(),
            Self::Encoded(encoded) => encoded.data_type,
        }
    }

    /// The same values with another unit.
    pub fn with_unit(mut self, unit: u32) -> Self {
        match &mut self {
            Self::Plain(column) => column.unit = unit,
            Self::Encoded(encoded) => encoded.data_type.unit = unit,
        }
        self
    }

    /// The bytes of scratch that [`Operand::read`] needs for each row: at most 16.
    #[inline(always)]
    pub fn scratch_width(&self) -> usize {
        match self {
            Self::Plain(column) => flat_entries(column).map_or(0, |_| column.ty.width()),
            Self::Encoded(encoded) => encoded.scratch_width(),
        }
    }

    /// Some `rows`, at most 4,096, as a column of their own. Only those of `live`, a bit for each from the first, need
    /// be decoded. `scratch` has [`Operand::scratch_width`] bytes for each row of whole words. A dictionary of numbers
    /// may give flat numbers. A fault is numbered from the first of the rows.
    pub fn read<'s>(
        &self,
        cx: &Call,
        cursor: &mut Cursor,
        rows: Range<usize>,
        live: &[u64],
        scratch: &'s mut [u8],
    ) -> Result<Column<'s>>
    where
        'a: 's,
    {
        let block = match self {
            Self::Plain(column) => column.slice(rows.start, rows.len()),
            Self::Encoded(encoded) => return encoded.read(cx, cursor, rows, live, scratch),
        };
        let (Some(codes), Some(entries)) = (&block.codes, flat_entries(&block)) else { return Ok(block) };
        let mut valid = Scratch::<64>::new();
        let valid = valid.copy_of(&live[..block.rows.div_ceil(64)]);
        block.keep_valid(cx, 0, block.rows, valid)?;
        let numbers = &mut scratch[..block.rows * block.ty.width()];
        codes.decode(cx, block.name, entries, block.ty.width(), valid, numbers)?;
        Ok(Column { values: Values::Numbers(numbers), codes: None, ..block })
    }

    /// The entries, if each row is null or names one: a dictionary, the values of runs, or all the numbers that a
    /// narrow page can hold.
    pub fn dictionary(&self) -> Option<Column<'a>> {
        match self {
            Self::Plain(column) => column.codes.map(|codes| column.entries(&codes)),
            Self::Encoded(encoded) => encoded.dictionary(),
        }
    }

    /// Whether those entries are a dictionary that the caller's id describes. The other two kinds are not.
    pub fn has_callers_dictionary(&self) -> bool {
        match self {
            Self::Plain(column) => column.codes.is_some(),
            Self::Encoded(encoded) => encoded.has_callers_dictionary(),
        }
    }

    /// Refuses a dictionary whose entries have an order of their own. Some engines compare by that, and some by value.
    #[inline(always)]
    pub fn check_has_no_ranks(&self, cx: &Call) -> Result {
        let has_ranks = match self {
            Self::Plain(column) => column.codes.is_some_and(|codes| codes.are_ranks),
            Self::Encoded(encoded) => encoded.page.data_type.unit == BSV_UNIT_RANK,
        };
        if has_ranks {
            fail!(
                cx,
                Unsupported,
                "{} is an ordered dictionary (BSV_UNIT_RANK): compare its codes, or for the order of its values clear \
                 that unit, or in a filter cast it to its own type",
                self.name()
            );
        }
        Ok(())
    }

    /// A clear bit for each row that names no entry because it is null.
    pub fn validity(&self) -> Option<Bits<'a>> {
        match self {
            Self::Plain(column) => column.validity,
            Self::Encoded(encoded) => encoded.page.validity,
        }
    }

    /// Clears those `live` rows, of at most 4,096 `rows`, whose entry has a clear bit in `table`. The operand has a
    /// [dictionary](Operand::dictionary), and no live row is null by its [validity](Operand::validity). A fault is
    /// numbered from the first of the rows.
    pub fn look_up(
        &self,
        cx: &Call,
        cursor: &mut Cursor,
        rows: Range<usize>,
        table: &Bits,
        live: &mut [u64],
    ) -> Result {
        match self {
            Self::Plain(column) => {
                let codes = column.codes.expect("it has a dictionary").skip(rows.start);
                codes.keep(cx, column.name, table, 0, rows.len(), live)
            }
            Self::Encoded(encoded) => {
                let entries = encoded.dictionary().expect("it has a dictionary").rows;
                encoded.look_up(cx, cursor, rows, &Table { bits: *table, entries }, live)
            }
        }
    }

    /// Writes the entry that each `live` row names, checked, to that row's place in `out`, which has whole words. The
    /// conditions are those of [`Operand::look_up`], and the dictionary has fewer than 2^32 entries.
    pub fn read_codes(
        &self,
        cx: &Call,
        cursor: &mut Cursor,
        rows: Range<usize>,
        live: &[u64],
        out: &mut [u32],
    ) -> Result {
        match self {
            Self::Plain(column) => {
                let codes = column.codes.expect("it has a dictionary").skip(rows.start);
                for (index, &word) in live.iter().enumerate() {
                    for row in Ones(word).map(|row| 64 * index + row) {
                        out[row] = codes.get(cx, column.name, row)? as u32;
                    }
                }
                Ok(())
            }
            Self::Encoded(encoded) => {
                let slots = Slots { values: bytemuck::cast_slice_mut(out), sizes: &mut [], width: 4 };
                encoded.decode_to_rows(cx, cursor, rows, live, slots, None)
            }
        }
    }

    /// Calls `visit` with each row that can differ, in order, as [`Column::get`] gives it: once for a constant,
    /// however long. The operand isn't BYTES. The bytes of a decoded number last only for the call.
    pub fn for_each_row(&self, cx: &Call, visit: &mut dyn FnMut(usize, Option<&[u8]>) -> Result) -> Result {
        if let Self::Plain(column) = self {
            return (0..column.varying_rows()).try_for_each(|row| visit(row, column.get_without_views(cx, row)?));
        }
        self.for_each_word(cx, &mut |first, word| {
            (0..word.rows).try_for_each(|row| {
                visit(first + row, word.get_without_views(cx, row).map_err(|failed| cx.shift(failed, first))?)
            })
        })
    }

    /// The same for the list of a set or pattern, of BYTES or NULL, whose strings all lie in the caller's memory.
    pub fn for_each_string(&self, cx: &Call, visit: &mut dyn FnMut(usize, Option<&'a [u8]>) -> Result) -> Result {
        let page = match self {
            Self::Plain(column) => {
                // SAFETY: a list comes with no selection, so all of its rows are selected.
                return (0..column.varying_rows()).try_for_each(|row| visit(row, unsafe { column.get(cx, row) }?));
            }
            Self::Encoded(encoded) => match encoded.in_place() {
                Some(column) => return Self::Plain(column).for_each_string(cx, visit),
                None => encoded.page.data,
            },
        };
        // A block's strings are borrowed from its scratch, so each is found again where it lasts longer.
        let entries = self.dictionary();
        self.for_each_word(cx, &mut |first, word| {
            (0..word.rows).try_for_each(|row| {
                let string = match (&entries, word.values) {
                    _ if word.validity.is_some_and(|valid| !valid.get(row)) => None,
                    (Some(entries), _) => {
                        let entry = word.index(cx, row)?;
                        // SAFETY: a row of the list uses this entry, and a list comes with no selection.
                        unsafe { entries.get(cx, entry) }.map_err(|failed| cx.blame(failed, first + row))?
                    }
                    (None, Values::Strings(Strings::Spans { starts, sizes, .. })) => {
                        Some(&page[read::<i32>(starts, row) as usize..][..read::<i32>(sizes, row) as usize])
                    }
                    _ => unreachable!("a page of BYTES is decoded to spans"),
                };
                visit(first + row, string)
            })
        })
    }

    /// Calls `visit` with the number of each 64th row, and the rows from there.
    fn for_each_word(&self, cx: &Call, visit: &mut dyn FnMut(usize, &Column) -> Result) -> Result {
        let mut cursor = Cursor::default();
        let mut scratch = [0; 64 * 16];
        for first in (0..self.rows()).step_by(64) {
            let rows = first..self.rows().min(first + 64);
            let word =
                self.read(cx, &mut cursor, rows, &[!0], &mut scratch).map_err(|failed| cx.shift(failed, first))?;
            visit(first, &word)?;
        }
        Ok(())
    }
}

/// The entries of a dictionary of numbers, if its blocks are read as flat numbers. Kernels are quickest on those.
#[inline(always)]
fn flat_entries<'a>(column: &Column<'a>) -> Option<&'a [u8]> {
    match (&column.codes, &column.values) {
        (Some(codes), Values::Numbers(entries)) if codes.stride != 0 && codes.entry_validity.is_none() => Some(entries),
        _ => None,
    }
}
