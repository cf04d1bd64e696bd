//! A chunk's dictionary, with random access to its entries.

use super::decimals;
use super::reader::Decompressed;
use super::spans::Spans;
use crate::error::{Result, fail};
use crate::leaf::Leaf;
use crate::limits::{self, MAX_PAGE_BYTES};
use crate::pool::Pool;
use arrow_buffer::Buffer;
use bitsieve::api::{Column, Type};
use parquet::basic::Encoding;

pub struct Dictionary {
    pub entries: Entries,
    pub len: usize,
    /// No other dictionary of the column has the same.
    pub id: u64,
}

pub enum Entries {
    /// Aligned numbers in the machine's order, or strings of one size.
    Fixed(Buffer),
    Strings(Spans),
}

impl Dictionary {
    pub fn new(leaf: &Leaf, page: Decompressed, id: u64, pool: &mut Pool) -> Result<Self> {
        let len = Self::checked_len(&page)?;
        let plain = leaf.prepare(page.values, len)?;
        let entries = match leaf.ty {
            Type::Bool => fail!(Unsupported, "a dictionary of booleans is not supported"),
            Type::Bytes if leaf.has_spans() => Entries::Strings(Spans::plain(plain, len, None)?),
            Type::I128 => {
                let size =
                    limits::checked("the size of a decoded page", (len * size_of::<i128>()) as u64, MAX_PAGE_BYTES)?;
                let mut decoded = pool.take(size)?;
                decimals::decode(&plain, leaf.width, 0..len, bytemuck::cast_slice_mut(&mut decoded[..size]));
                Entries::Fixed(pool.share(decoded, size))
            }
            _ if plain.as_ptr().cast::<u64>().is_aligned() => Entries::Fixed(plain),
            _ => Entries::Fixed(Buffer::from_slice_ref(plain.as_slice())),
        };
        Ok(Self { entries, len, id })
    }

    /// The number of entries in a dictionary page, if it can hold that many.
    pub fn checked_len(page: &Decompressed) -> Result<usize> {
        let (len, size) = (page.header.count, page.values.len());
        match page.header.encoding {
            _ if len > size => fail!(Data, "a dictionary of {size} bytes claims {len} entries"),
            Encoding::PLAIN | Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => Ok(len),
            other => fail!(Unsupported, "a dictionary has the encoding {other}"),
        }
    }

    pub fn column(&self, leaf: &Leaf) -> Column<'_> {
        match &self.entries {
            Entries::Strings(spans) => spans.column(0..self.len),
            Entries::Fixed(values) => match leaf.ty {
                Type::I32 => Column::numbers(values.typed_data::<i32>()),
                Type::U32 => Column::numbers(values.typed_data::<u32>()),
                Type::I64 => Column::numbers(values.typed_data::<i64>()),
                Type::U64 => Column::numbers(values.typed_data::<u64>()),
                Type::I128 => Column::numbers(values.typed_data::<i128>()),
                Type::F32 => Column::numbers(values.typed_data::<f32>()),
                Type::F64 => Column::numbers(values.typed_data::<f64>()),
                _ => Column::fixed_width(values, leaf.width, self.len),
            },
        }
    }
}
