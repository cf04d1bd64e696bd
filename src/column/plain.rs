//! A column with random access, which is all that kernels see.

use super::bits::Bits;
use super::codes::Codes;
use super::strings::Strings;
use super::types::{DataType, Type};
use super::unaligned::{read, write};
use super::views::Views;
use crate::call::{Call, Result, fail};
use crate::constants::BSV_UNIT_RANK;
use bytemuck::Pod;

#[derive(Clone, Copy)]
pub enum Values<'a> {
    /// Every row is null.
    Null,
    /// One number or string, or the byte 0 or 1, for every row.
    Constant(&'a [u8]),
    Bits(Bits<'a>),
    Numbers(&'a [u8]),
    Strings(Strings<'a>),
}

impl Values<'_> {
    /// The bytes of a constant BOOL.
    pub fn truth(value: bool) -> &'static [u8] {
        if value { &[1] } else { &[0] }
    }
}

/// Numbers that lie one a row: the commonest column, small enough to stay in registers.
#[derive(Clone, Copy)]
pub struct Flat<'a> {
    pub numbers: &'a [u8],
    pub validity: Option<Bits<'a>>,
}

#[derive(Clone, Copy)]
pub struct Column<'a> {
    /// The argument that it came as, for messages.
    pub name: &'static str,
    pub ty: Type,
    pub unit: u32,
    pub rows: usize,
    pub validity: Option<Bits<'a>>,
    /// One a row or, with `codes`, one for each entry of the dictionary.
    pub values: Values<'a>,
    pub codes: Option<Codes<'a>>,
}

impl<'a> Column<'a> {
    #[inline(always)]
    pub fn new(name: &'static str, DataType { ty, unit }: DataType, rows: usize, values: Values<'a>) -> Self {
        Self { name, ty, unit, rows, validity: None, values, codes: None }
    }

    #[inline(always)]
    pub fn data_type(&self) -> DataType {
        DataType { ty: self.ty, unit: self.unit }
    }

    #[inline(always)]
    pub fn is_all_null(&self) -> bool {
        matches!(self.values, Values::Null)
    }

    pub fn is_nullable(&self) -> bool {
        self.is_all_null() || self.validity.is_some() || self.codes.is_some_and(|codes| codes.entry_validity.is_some())
    }

    /// The value of a constant that isn't null.
    #[inline(always)]
    pub fn constant(&self) -> Option<&'a [u8]> {
        if let (Values::Constant(bytes), None) = (&self.values, &self.codes) { Some(bytes) } else { None }
    }

    /// The bytes of numbers that lie one a row.
    #[inline(always)]
    pub fn numbers(&self) -> Option<&'a [u8]> {
        if let (Values::Numbers(bytes), None) = (&self.values, &self.codes) { Some(bytes) } else { None }
    }

    /// Its views, if they lie one a row.
    #[inline(always)]
    pub fn views(&self) -> Option<Views<'a>> {
        if let (Values::Strings(Strings::Views(views)), None) = (&self.values, &self.codes) {
            Some(*views)
        } else {
            None
        }
    }

    /// Some rows, if they are numbers that lie one a row.
    #[inline(always)]
    pub fn flat(&self, first: usize, rows: usize) -> Option<Flat<'a>> {
        let numbers = &self.numbers()?[first * self.ty.width()..];
        Some(Flat { numbers, validity: self.validity.map(|bits| bits.slice(first, rows)) })
    }

    /// The dictionary column that has this column's integers as its codes.
    pub fn with_dictionary(&self, cx: &Call, entries: &Self) -> Result<Self> {
        let DataType { ty, unit } = dictionary_type(cx, self.name, self.data_type(), entries)?;
        let decoded = Self { ty, unit, ..*self };
        let (bytes, stride) = match (&self.codes, self.values) {
            (Some(_), _) => fail!(cx, Argument, "{} has a dictionary already, and dictionaries don't nest", self.name),
            (_, Values::Numbers(bytes)) => (bytes, self.ty.width()),
            (_, Values::Constant(bytes)) => (bytes, 0),
            _ => return Ok(decoded),
        };
        let are_ranks = self.unit == BSV_UNIT_RANK;
        let codes =
            Codes { bytes, stride, ty: self.ty, entries: entries.rows, entry_validity: entries.validity, are_ranks };
        Ok(Self { values: entries.values, codes: Some(codes), ..decoded })
    }

    /// The entries of a dictionary column, as a column.
    pub fn entries(&self, codes: &Codes<'a>) -> Self {
        Self { rows: codes.entries, validity: codes.entry_validity, codes: None, ..*self }
    }

    /// The reverse: a dictionary column with a row for each of `codes`, whose entries are this column's rows.
    pub fn at_codes<'c>(&self, codes: &'c [u32]) -> Column<'c>
    where
        'a: 'c,
    {
        debug_assert!(self.codes.is_none(), "dictionaries don't nest");
        let rows = codes.len();
        let bytes = bytemuck::cast_slice(codes);
        let codes = Codes {
            bytes,
            stride: 4,
            ty: Type::U32,
            entries: self.rows,
            entry_validity: self.validity,
            are_ranks: false,
        };
        Column { rows, validity: None, codes: Some(codes), ..*self }
    }

    pub fn slice(&self, first: usize, rows: usize) -> Self {
        let mut slice = Self { rows, validity: self.validity.map(|bits| bits.slice(first, rows)), ..*self };
        match (&mut slice.codes, &mut slice.values) {
            (Some(codes), _) => *codes = codes.skip(first),
            (_, Values::Bits(bits)) => *bits = bits.slice(first, rows),
            (_, Values::Numbers(bytes)) => *bytes = &bytes[first * self.ty.width()..][..rows * self.ty.width()],
            (_, Values::Strings(strings)) => strings.skip(first),
            (_, Values::Null | Values::Constant(_)) => {}
        }
        slice
    }

    /// Clears the null rows in `live`, which holds `rows` rows from `first`.
    #[inline(always)]
    pub fn keep_valid(&self, cx: &Call, first: usize, rows: usize, live: &mut [u64]) -> Result {
        if self.is_all_null() {
            live.fill(0);
            return Ok(());
        }
        if let Some(validity) = &self.validity {
            validity.slice(first, rows).fold_into(live, |live, valid| live & valid);
        }
        match &self.codes {
            Some(codes @ Codes { entry_validity: Some(valid), .. }) => {
                codes.keep(cx, self.name, valid, first, rows, live)
            }
            _ => Ok(()),
        }
    }

    /// Where a row's value is in `values`. The row must be live.
    #[inline(always)]
    pub fn index(&self, cx: &Call, row: usize) -> Result<usize> {
        self.codes.as_ref().map_or(Ok(row), |codes| codes.get(cx, self.name, row))
    }

    /// One row of any layout, as [`Values::Constant`] would hold it, or `None` for a null.
    ///
    /// # Safety
    /// The call selects the row, since the view of any other may point anywhere.
    pub unsafe fn get(&self, cx: &Call, row: usize) -> Result<Option<&'a [u8]>> {
        let mut live = [1];
        self.keep_valid(cx, row, 1, &mut live)?;
        if live == [0] {
            return Ok(None);
        }
        let index = self.index(cx, row)?;
        Ok(match &self.values {
            Values::Null => None,
            Values::Constant(bytes) => Some(bytes),
            Values::Bits(bits) => Some(Values::truth(bits.get(index))),
            Values::Numbers(bytes) => Some(&bytes[index * self.ty.width()..][..self.ty.width()]),
            // SAFETY: the caller has promised that the row is selected, and `keep_valid` found that it isn't null.
            Values::Strings(strings) => Some(unsafe { strings.get(cx, self.name, index, row) }?.bytes()),
        })
    }

    /// [`Column::get`] for any row, selected or not. It panics if the column has views.
    pub fn get_without_views(&self, cx: &Call, row: usize) -> Result<Option<&'a [u8]>> {
        assert!(!matches!(self.values, Values::Strings(Strings::Views(_))));
        // SAFETY: only views hold pointers, and every other layout is checked against its buffers.
        unsafe { self.get(cx, row) }
    }

    /// The rows that can differ: at most one for a constant, however long.
    pub fn varying_rows(&self) -> usize {
        let is_uniform =
            self.is_all_null() || self.constant().is_some() || self.codes.is_some_and(|codes| codes.stride == 0);
        if is_uniform { self.rows.min(1) } else { self.rows }
    }

    /// For each `(slot, row)`, copies the number of that live row to that slot of `to`.
    #[inline(always)]
    pub fn gather(&self, cx: &Call, rows: impl Iterator<Item = (usize, usize)>, to: &mut [u8]) -> Result {
        match self.ty.width() {
            1 => self.gather_as::<u8>(cx, rows, to),
            2 => self.gather_as::<u16>(cx, rows, to),
            4 => self.gather_as::<u32>(cx, rows, to),
            8 => self.gather_as::<u64>(cx, rows, to),
            _ => self.gather_as::<u128>(cx, rows, to),
        }
    }

    fn gather_as<T: Pod>(&self, cx: &Call, rows: impl Iterator<Item = (usize, usize)>, to: &mut [u8]) -> Result {
        if let Some(bytes) = self.numbers() {
            rows.for_each(|(slot, row)| write::<T>(to, slot, read(bytes, row)));
            return Ok(());
        }
        let (bytes, step) = match self.values {
            Values::Numbers(bytes) => (bytes, 1),
            Values::Constant(bytes) => (bytes, 0),
            _ => unreachable!("live rows of numbers have numbers"),
        };
        for (slot, row) in rows {
            write::<T>(to, slot, read(bytes, self.index(cx, row)? * step));
        }
        Ok(())
    }
}

/// The type of the column `name`, whose `codes` stand for `entries`.
pub(super) fn dictionary_type(cx: &Call, name: &str, codes: DataType, entries: &Column) -> Result<DataType> {
    if !codes.ty.is_integer() {
        fail!(cx, Type, "{name}.type: the codes of a dictionary are integers, not {}", codes.ty);
    }
    if entries.codes.is_some() {
        fail!(cx, Argument, "{name}.dictionary has a dictionary itself, and dictionaries don't nest");
    }
    if codes.unit == BSV_UNIT_RANK {
        return Ok(entries.data_type());
    }
    let unit = codes.unit.max(entries.unit);
    if ![0, unit].contains(&codes.unit.min(entries.unit)) {
        fail!(cx, Type, "{name}.unit is {:#x}, but its dictionary's is {:#x}", codes.unit, entries.unit);
    }
    Ok(DataType { ty: entries.ty, unit })
}
