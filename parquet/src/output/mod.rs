//! Decoding the rows that passed into Arrow arrays, a page at a time.

mod numbers;
mod strings;

use crate::chunk::{Chunk, PageRows};
use crate::error::{Result, fail};
use crate::leaf::{Conversion, Leaf};
use arrow_array::{ArrayRef, BooleanArray};
use arrow_buffer::{BooleanBufferBuilder, NullBuffer};
use arrow_schema::{DataType, TimeUnit};
use bitsieve::api::{Bitmap, Column, Compacted, Comparison, Type};
use numbers::Numbers;
use std::ops::Range;
use strings::Strings;

/// Builds one column of each batch.
pub struct Builder {
    values: Values,
    rows: usize,
    /// It stops short at the last page that had a null.
    validity: BooleanBufferBuilder,
}

enum Values {
    Booleans(BooleanBufferBuilder),
    Numbers(Numbers),
    Strings(Strings),
}

impl Builder {
    /// `None` if the `parquet` crate must decode this type.
    pub fn new(leaf: &Leaf, data_type: &DataType) -> Option<Self> {
        let values = match (data_type, leaf.conversion) {
            (DataType::Boolean, _) => Values::Booleans(BooleanBufferBuilder::new(0)),
            (DataType::Utf8View | DataType::BinaryView, _) => Values::Strings(Strings::new(data_type)),
            (DataType::Timestamp(TimeUnit::Microsecond, _), _) | (_, None | Some(Conversion::PadDecimal)) => {
                Values::Numbers(Numbers::new(leaf, data_type)?)
            }
            _ => return None,
        };
        Some(Self { values, rows: 0, validity: BooleanBufferBuilder::new(0) })
    }

    /// Adds the selected ones of `rows`, or all of them. A page with no such row is not read.
    pub fn append(&mut self, chunk: &mut Chunk, rows: Range<usize>, selection: Option<Bitmap>) -> Result {
        let mut row = rows.start;
        loop {
            let rest = selection.map(|selection| selection.slice(row - rows.start, rows.end - row));
            row += rest.map_or(0, |rest| rest.indices().next().unwrap_or(rest.rows()));
            if row == rows.end {
                return Ok(());
            }
            let page = chunk.rows_around(row, &(row..rows.end), row)?;
            let count = page.rows.range.len();
            let selected = selection.map(|selection| selection.slice(row - rows.start, count));
            let appended = self.append_page(&page, selected);
            appended.map_err(|error| chunk.blame(error))?;
            row += count;
        }
    }

    fn append_page(&mut self, page: &PageRows, selection: Option<Bitmap>) -> Result {
        let count = selection.map_or(page.rows.range.len(), |selection| selection.count());
        let selection = selection.filter(|_| count != page.rows.range.len());
        match &mut self.values {
            Values::Booleans(bits) => append_bits(bits, &page.rows.column(page.leaf, Type::Bool), selection)?,
            Values::Numbers(numbers) => numbers.append(page, selection, self.rows..self.rows + count)?,
            Values::Strings(strings) => strings.append(page, selection, self.rows..self.rows + count)?,
        }
        if let Some(defined) = page.rows.defined {
            self.validity.append_n(self.rows - self.validity.len(), true);
            append_bits(&mut self.validity, &Column::bools(defined), selection)?;
        }
        self.rows += count;
        Ok(())
    }

    /// The rows that were added since the last call.
    pub fn finish(&mut self) -> Result<ArrayRef> {
        let rows = std::mem::take(&mut self.rows);
        let nulls = (!self.validity.is_empty()).then(|| {
            self.validity.append_n(rows - self.validity.len(), true);
            NullBuffer::new(self.validity.finish())
        });
        match &mut self.values {
            Values::Booleans(bits) => Ok(std::sync::Arc::new(BooleanArray::new(bits.finish(), nulls))),
            Values::Numbers(numbers) => numbers.finish(rows, nulls),
            Values::Strings(strings) => Ok(strings.finish(rows, nulls)),
        }
    }
}

fn append_bits(bits: &mut BooleanBufferBuilder, booleans: &Column, selection: Option<Bitmap>) -> Result {
    let kept = booleans.compact(selection)?;
    let truths = kept.column().compare(Comparison::Eq, &Column::constant(&true, kept.rows()), None, None)?;
    bits.append_packed_range(0..kept.rows(), truths.as_bytes());
    Ok(())
}

/// The codes of the selected rows of a page. Those of null rows may be anything.
struct Codes<'p>(Compacted<'p>);

impl<'p> Codes<'p> {
    fn new(page: &PageRows<'p>, selection: Option<Bitmap>) -> Result<Self> {
        Ok(Self(page.rows.column(page.leaf, Type::U32).compact(selection)?))
    }

    fn all(&self) -> &[u32] {
        self.0.numbers().expect("codes are U32")
    }

    fn is_null(&self, row: usize) -> bool {
        self.0.validity().is_some_and(|defined| !defined.get(row))
    }

    /// Writes `convert` of each row's entry. A null row gets any entry, or the default.
    fn look_up<E: Copy, T: Default>(&self, entries: &[E], convert: impl Fn(E) -> T, out: &mut [T]) -> Result {
        let mut all_fit = true;
        for (out, code) in out.iter_mut().zip(self.all()) {
            *out = entries.get(*code as usize).map_or_else(|| misfit(&mut all_fit), |entry| convert(*entry));
        }
        if all_fit { Ok(()) } else { self.check(entries.len()) }
    }

    fn check(&self, entries: usize) -> Result {
        match self.all().iter().enumerate().any(|(row, code)| *code as usize >= entries && !self.is_null(row)) {
            true => fail!(Data, "a code is past the {entries} entries of its dictionary"),
            false => Ok(()),
        }
    }
}

#[cold]
fn misfit<T: Default>(all_fit: &mut bool) -> T {
    *all_fit = false;
    T::default()
}

/// An array of one row, `rows` times.
pub fn repeat(value: &ArrayRef, rows: usize) -> Result<ArrayRef> {
    Ok(arrow_select::take::take(value, &arrow_array::UInt8Array::from_value(0, rows), None)?)
}
