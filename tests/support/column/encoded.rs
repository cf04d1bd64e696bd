//! Lays values out as Parquet pages and as run ends.

use super::{Column, Layout, Shape};
use crate::support::encoded::{any_value, delta_length, hybrid, plain};
use crate::support::rng::Rng;
use crate::support::value::{Type, Value, native_bytes};

impl Layout {
    pub const ENCODED: [Layout; 4] =
        [Layout::ParquetRle, Layout::ParquetPlain, Layout::ParquetDeltaLength, Layout::RunEnds];

    pub fn is_encoded(self) -> bool {
        Layout::ENCODED.contains(&self)
    }

    /// Whether this encoded layout holds values of `ty` without a dictionary.
    pub(super) fn stores(self, ty: Type) -> bool {
        match self {
            Layout::ParquetRle => matches!(ty, Type::U32 | Type::Bool),
            Layout::ParquetPlain => matches!(ty, Type::Bool | Type::Bytes | Type::I128) || matches!(ty.size(), 4 | 8),
            Layout::ParquetDeltaLength => ty == Type::Bytes,
            _ => false,
        }
    }
}

impl Column {
    /// Stores the values that aren't null, after some that are passed over.
    pub(super) fn lay_page(&mut self, rng: &mut Rng, values: &[Value], live: &[bool]) {
        let rows = values.iter().zip(live).filter(|(value, _)| !value.is_null());
        let mut stored: Vec<_> = rows.map(|(value, &live)| (value.clone(), live)).collect();
        self.raw.offset = rng.up_to(&[0, 0, 9, 700]).min(stored.len());
        stored.splice(0..0, stored.iter().rev().take(self.raw.offset).cloned().collect::<Vec<_>>());

        let page = if self.shape.layout == Layout::ParquetRle {
            let numbers = stored.iter().map(|(value, live)| value.bits().filter(|_| *live).map(|bits| bits as u32));
            let needed = 32 - numbers.clone().flatten().max().unwrap_or(0).leading_zeros() as usize;
            let width = if self.ty == Type::Bool { 1 } else { needed + rng.up_to(&[0, 0, 2, 32]) }.min(32);
            let bulk = &mut rng.fork();
            let numbers: Vec<_> = numbers.map(|number| number.unwrap_or_else(|| any_value(bulk, width))).collect();
            self.raw.width = width as u32;
            hybrid(rng, &numbers, width)
        } else if self.shape.layout == Layout::ParquetDeltaLength {
            delta_length(rng, &stored.into_iter().map(|(value, _)| value).collect::<Vec<_>>())
        } else {
            let stored: Vec<_> = stored.into_iter().map(|(value, _)| value).collect();
            self.raw.width = fixed_width(rng, self.ty, &stored) as u32;
            plain(self.ty, &stored, self.raw.width as usize)
        };
        self.lay_data(rng, &page);
    }
}

/// The width of a FIXED_LEN_BYTE_ARRAY that holds `values`, or 0.
fn fixed_width(rng: &mut Rng, ty: Type, values: &[Value]) -> usize {
    let size = |value: &Value| value.bytes().map_or(0, <[u8]>::len);
    match ty {
        Type::I128 => {
            let magnitudes = values.iter().filter_map(Value::bits).map(|bits| bits ^ (bits as i128 >> 127) as u128);
            let needed = (129 - magnitudes.max().unwrap_or(0).leading_zeros() as usize).div_ceil(8);
            (needed + rng.up_to(&[0, 15])).min(16)
        }
        Type::Bytes if values.iter().all(|value| size(value) == size(&values[0])) && rng.one_in(2) => {
            values.first().map_or(0, size)
        }
        _ => 0,
    }
}

/// A slice of a run-end encoded array. A run that no live row is in holds garbage.
pub fn run_ends(rng: &mut Rng, ty: Type, values: Vec<Value>, live: &[bool]) -> Column {
    let split_odds = rng.pick(&[usize::MAX, usize::MAX, 50]);
    let has_validity = rng.one_in(4);
    let offset = rng.up_to(&[0, 0, 5, 300]);
    let bulk = &mut rng.fork();
    let filler = values.first().cloned().unwrap_or(Value::Null);
    let filler =
        Some(filler).filter(|value| value.bytes().is_none_or(|bytes| bytes.len() < 300)).unwrap_or(Value::Null);
    let outside = |count| std::iter::repeat_n((&filler, false), count);
    let rows = outside(offset).chain(values.iter().zip(live.iter().copied())).chain(outside(rng.up_to(&[0, 20])));

    let mut ends: Vec<usize> = Vec::new();
    let mut entries: Vec<Value> = Vec::new();
    let mut used: Vec<bool> = Vec::new();
    for (row, (value, live)) in rows.enumerate() {
        let is_hidden = has_validity && value.is_null();
        let splits = bulk.one_in(if row < offset { 3 } else { split_odds });
        if entries.is_empty() || splits || (entries.last() != Some(value) && !is_hidden) {
            ends.push(0);
            entries.push(value.clone());
            used.push(false);
        }
        *ends.last_mut().expect("a run") = row + 1;
        *used.last_mut().expect("a run") |= live && !is_hidden;
    }

    let last = ends.last().copied().unwrap_or(0) as u128;
    let end_type =
        [rng.pick(&[Type::I32, Type::I16, Type::I64]), Type::I64].into_iter().find(|ty| ty.greatest() >= last);
    let end_type = end_type.expect("fewer than 2^63 rows");
    let layout = Layout::general(rng, ty);
    let entries = Box::new(Column::new(rng, ty, layout, entries, &used));
    let mut column = Column::blank(ty, Shape { layout: Layout::RunEnds, codes: Some(end_type) }, values.len());
    if has_validity {
        column.lay_validity(rng, &values.iter().map(|value| !value.is_null()).collect::<Vec<_>>());
    }
    let bytes: Vec<_> = ends.iter().flat_map(|&end| native_bytes(end as u128, end_type.size())).collect();
    column.raw.values = column.keep(rng, &bytes);
    column.raw.r#type = end_type.code();
    column.raw.data_size = ends.len();
    column.raw.offset = offset;
    column.raw.dictionary = &entries.raw;
    Column { values, entries: Some(entries), ..column }
}
