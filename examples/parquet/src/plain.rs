//! Rewriting as PLAIN what bitsieve doesn't read: the other encodings, INT96 timestamps, and statistics.

use crate::field::Field;
use anyhow::{Result, ensure};
use bytes::Bytes;
use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{self, AsBytes, DataType};
use parquet::errors::Result as ParquetResult;
use parquet::schema::types::ColumnDescriptor;
use std::sync::Arc;

/// PLAIN values, written one at a time.
#[derive(Default)]
pub struct PlainValues {
    pub bytes: Vec<u8>,
    count: usize,
}

impl PlainValues {
    /// `value` is a number's bytes in the host's order, a byte for a boolean, or a string without its length.
    pub fn push(&mut self, field: &Field, value: &[u8]) {
        match field.descriptor.physical_type() {
            Physical::BOOLEAN => {
                self.bytes.resize(self.count / 8 + 1, 0);
                self.bytes[self.count / 8] |= u8::from(value != [0]) << (self.count % 8);
            }
            Physical::BYTE_ARRAY => {
                self.bytes.extend((value.len() as u32).to_le_bytes());
                self.bytes.extend(value);
            }
            Physical::FIXED_LEN_BYTE_ARRAY => self.bytes.extend(value),
            _ if cfg!(target_endian = "big") => self.bytes.extend(value.iter().rev()),
            _ => self.bytes.extend(value),
        }
        self.count += 1;
    }
}

/// `count` stored values as PLAIN ones that bitsieve takes. Unless they are that already, the crate decodes them.
pub fn to_plain(field: &Field, data: Bytes, encoding: Encoding, count: usize) -> Result<Bytes> {
    let physical = field.descriptor.physical_type();
    if encoding == Encoding::PLAIN && physical != Physical::INT96 {
        return Ok(data);
    }
    let page = Page::DataPage {
        buf: data,
        num_values: count.try_into()?,
        encoding,
        def_level_encoding: Encoding::RLE,
        rep_level_encoding: Encoding::RLE,
        statistics: None,
    };
    let mut plain = PlainValues::default();
    let push = &mut |value: &dyn AsBytes| plain.push(field, value.as_bytes());
    match physical {
        Physical::BOOLEAN => decode::<data_type::BoolType>(field, page, |value| push(value)),
        Physical::INT32 => decode::<data_type::Int32Type>(field, page, |value| push(value)),
        Physical::INT64 => decode::<data_type::Int64Type>(field, page, |value| push(value)),
        Physical::INT96 => decode::<data_type::Int96Type>(field, page, |value| push(&value.to_micros())),
        Physical::FLOAT => decode::<data_type::FloatType>(field, page, |value| push(value)),
        Physical::DOUBLE => decode::<data_type::DoubleType>(field, page, |value| push(value)),
        Physical::BYTE_ARRAY => decode::<data_type::ByteArrayType>(field, page, |value| push(value)),
        Physical::FIXED_LEN_BYTE_ARRAY => decode::<data_type::FixedLenByteArrayType>(field, page, |value| push(value)),
    }?;
    Ok(plain.bytes.into())
}

/// The crate's decoders are private, so its column reader is shown a column that has this one page and no levels.
fn decode<T: DataType>(field: &Field, page: Page, visit: impl FnMut(&T::T)) -> Result<()> {
    let count = page.num_values() as usize;
    let required = ColumnDescriptor::new(field.descriptor.self_type_ptr(), 0, 0, field.descriptor.path().clone());
    let mut reader = ColumnReaderImpl::<T>::new(Arc::new(required), Box::new(OnePage(Some(page))));
    let mut values = Vec::new();
    reader.read_records(count, None, None, &mut values)?;
    ensure!(values.len() == count, "a page has {} values, but its header and levels say {count}", values.len());
    values.iter().for_each(visit);
    Ok(())
}

struct OnePage(Option<Page>);

impl Iterator for OnePage {
    type Item = ParquetResult<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageReader for OnePage {
    fn get_next_page(&mut self) -> ParquetResult<Option<Page>> {
        Ok(self.0.take())
    }

    fn peek_next_page(&mut self) -> ParquetResult<Option<PageMetadata>> {
        let rows = self.0.as_ref().map(|page| page.num_values() as usize);
        Ok(rows.map(|rows| PageMetadata { num_rows: Some(rows), num_levels: Some(rows), is_dict: false }))
    }

    fn skip_next_page(&mut self) -> ParquetResult<()> {
        self.0 = None;
        Ok(())
    }
}
