//! Arrays of numbers, dates, times and decimals. Only their sizes matter here, so floats go as integers do.

use super::Codes;
use crate::chunk::PageRows;
use crate::error::Result;
use crate::leaf::Leaf;
use crate::page::{Entries, decimals};
use crate::pool::{Pool, grow};
use arrow_array::{ArrayRef, make_array};
use arrow_buffer::{ArrowNativeType, MutableBuffer, NullBuffer};
use arrow_data::ArrayData;
use arrow_schema::DataType;
use bitsieve::api::{Bitmap, Number, Type};
use std::ops::Range;

/// Decodes the selected rows of a page into the bytes of as many values.
type Decode = fn(&PageRows, Option<Bitmap>, &mut [u8]) -> Result;

pub struct Numbers {
    data_type: DataType,
    width: usize,
    decode: Decode,
    values: Option<MutableBuffer>,
    pool: Pool,
}

impl Numbers {
    /// `None` unless the values only need copying, sign-extending or truncating.
    pub fn new(leaf: &Leaf, data_type: &DataType) -> Option<Self> {
        let width = data_type.primitive_width()?;
        let decode: Decode = match (leaf.ty, width) {
            // Days would have to become milliseconds.
            (Type::I32, _) if *data_type == DataType::Date64 => return None,
            (Type::I32, 1) => decode::<i32, i8>,
            (Type::I32, 2) => decode::<i32, i16>,
            (Type::I32 | Type::U32 | Type::F32, 4) => decode::<i32, i32>,
            (Type::I32, 8) => decode::<i32, i64>,
            (Type::I32, 16) => decode::<i32, i128>,
            (Type::I64 | Type::U64 | Type::F64, 8) => decode::<i64, i64>,
            (Type::I64, 16) => decode::<i64, i128>,
            (Type::I128, 16) => decode_decimals,
            _ => return None,
        };
        Some(Self { data_type: data_type.clone(), width, decode, values: None, pool: Pool::default() })
    }

    /// Decodes into these `rows` of the batch.
    pub fn append(&mut self, page: &PageRows, selection: Option<Bitmap>, rows: Range<usize>) -> Result {
        let values = match &mut self.values {
            Some(values) => values,
            none => none.insert(self.pool.take(0)?),
        };
        grow(values, rows.end * self.width)?;
        (self.decode)(page, selection, &mut values[rows.start * self.width..rows.end * self.width])
    }

    pub fn finish(&mut self, rows: usize, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
        let values = self.pool.share(self.values.take().unwrap_or_default(), rows * self.width);
        Ok(make_array(ArrayData::builder(self.data_type.clone()).len(rows).add_buffer(values).nulls(nulls).build()?))
    }
}

trait Integer: Number + ArrowNativeType + bytemuck::Pod + Into<i128> {
    const CORE_TYPE: Type;

    fn truncate(value: i128) -> Self;
}

macro_rules! integers {
    ($($rust:ty: $ty:ident),+) => {$(
        impl Integer for $rust {
            const CORE_TYPE: Type = Type::$ty;

            fn truncate(value: i128) -> Self {
                value as Self
            }
        }
    )+};
}

integers!(i8: I8, i16: I16, i32: I32, i64: I64, i128: I128);

fn decode<Stored: Integer, Out: Integer>(page: &PageRows, selection: Option<Bitmap>, out: &mut [u8]) -> Result {
    let out: &mut [Out] = bytemuck::cast_slice_mut(out);
    let convert = |value: Stored| Out::truncate(value.into());
    if let Some(Entries::Fixed(entries)) = page.dictionary.map(|dictionary| &dictionary.entries) {
        Codes::new(page, selection)?.look_up(entries.typed_data(), convert, out)?;
    } else if let Some(flat) =
        page.rows.flat(size_of::<Stored>()).filter(|_| selection.is_none() && page.leaf.width == 0)
    {
        let values = flat.chunks_exact(size_of::<Stored>()).map(bytemuck::pod_read_unaligned);
        out.iter_mut().zip(values).for_each(|(out, value)| *out = convert(value));
    } else {
        let kept = page.rows.column(page.leaf, Stored::CORE_TYPE).compact(selection)?;
        let kept = kept.numbers::<Stored>().expect("a page decodes to its own type");
        out.iter_mut().zip(kept).for_each(|(out, value)| *out = convert(*value));
    }
    Ok(())
}

/// With no nulls, they go straight from their page to the batch.
fn decode_decimals(page: &PageRows, selection: Option<Bitmap>, out: &mut [u8]) -> Result {
    let width = page.leaf.width;
    match (page.rows.flat(width), selection) {
        (Some(flat), Some(selection)) => {
            decimals::decode(flat, width, selection.indices(), bytemuck::cast_slice_mut(out))
        }
        (Some(flat), None) => decimals::decode(flat, width, 0..page.rows.range.len(), bytemuck::cast_slice_mut(out)),
        (None, _) => decode::<i128, i128>(page, selection, out)?,
    }
    Ok(())
}
