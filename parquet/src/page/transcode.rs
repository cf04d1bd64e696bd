//! Turning the encodings that the core lacks into PLAIN. The `parquet` crate decodes the numbers.

use super::spans::Spans;
use crate::error::{Error, Result, fail};
use crate::leaf::Leaf;
use crate::limits::{self, MAX_PAGE_BYTES};
use crate::thrift::{Fault, Reader};
use arrow_buffer::{ArrowNativeType, Buffer};
use parquet::basic::{Encoding, Repetition, Type as Physical};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{DataType, DoubleType, FloatType, Int32Type, Int64Type};
use parquet::errors::Result as ParquetResult;
use parquet::schema::types::{ColumnDescriptor, ColumnPath, Type as Node};
use std::sync::Arc;

/// The `count` values of a page, as PLAIN.
pub fn to_plain(leaf: &Leaf, data: Buffer, encoding: Encoding, count: usize) -> Result<Buffer> {
    use Encoding::*;
    match (encoding, leaf.descriptor.physical_type(), leaf.stored_size()) {
        (PLAIN, ..) => Ok(data),
        (DELTA_BINARY_PACKED, Physical::INT64, _) => Ok(deltas(data, count)?.0.into()),
        (DELTA_BINARY_PACKED, Physical::INT32, _) => {
            let size = delta_stream_size(&data, count)?;
            let data = data.slice_with_length(0, size);
            // DuckDB takes the differences of 32-bit numbers in 64 bits, which the crate refuses.
            numbers::<Int32Type>(data.clone(), encoding, count)
                .map(Buffer::from_vec)
                .or_else(|_| Ok(deltas(data, count)?.0.into_iter().map(|wide| wide as i32).collect()))
        }
        (DELTA_LENGTH_BYTE_ARRAY, Physical::BYTE_ARRAY, _) => join_strings(&vec![0; count], data, None),
        (DELTA_BYTE_ARRAY, Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY, width) => {
            let (prefix_sizes, suffixes) = deltas(data, count)?;
            join_strings(&prefix_sizes, suffixes, width)
        }
        (BYTE_STREAM_SPLIT, _, Some(width)) if data.len() != width.saturating_mul(count) => {
            fail!(Data, "a page has {} bytes for {count} values of {width}", data.len())
        }
        (BYTE_STREAM_SPLIT, _, Some(4)) => Ok(numbers::<FloatType>(data, encoding, count)?.into()),
        (BYTE_STREAM_SPLIT, _, Some(8)) => Ok(numbers::<DoubleType>(data, encoding, count)?.into()),
        (BYTE_STREAM_SPLIT, _, Some(width)) => {
            Ok((0..data.len()).map(|byte| data[byte % width * count + byte / width]).collect())
        }
        (ALP, Physical::FLOAT, _) => Ok(numbers::<FloatType>(data, encoding, count)?.into()),
        (ALP, Physical::DOUBLE, _) => Ok(numbers::<DoubleType>(data, encoding, count)?.into()),
        (_, physical, _) => fail!(Data, "a page of {physical} has the encoding {encoding}"),
    }
}

/// The `DELTA_BINARY_PACKED` numbers at the start of `data`, and what follows them.
fn deltas(data: Buffer, count: usize) -> Result<(Vec<i64>, Buffer)> {
    let size = delta_stream_size(&data, count)?;
    Ok((numbers::<Int64Type>(data.slice_with_length(0, size), Encoding::DELTA_BINARY_PACKED, count)?, data.slice(size)))
}

/// Walks the blocks' headers, which also checks the counts that the crate would allocate for.
fn delta_stream_size(data: &[u8], count: usize) -> Result<usize> {
    let walk = |reader: &mut Reader| {
        let (block_values, miniblocks, claimed) = (reader.varint()?, reader.varint()?, reader.varint()?);
        reader.int()?;
        let miniblock_values = block_values.checked_div(miniblocks).filter(|values| (1..1 << 24).contains(values));
        let miniblock_values = miniblock_values.filter(|_| claimed == count as u64).ok_or(Fault::Malformed)?;
        let mut left = claimed.saturating_sub(1);
        while left != 0 {
            reader.int()?;
            let used = left.div_ceil(miniblock_values).min(miniblocks);
            let bits: u64 = reader.bytes(miniblocks)?[..used as usize].iter().map(|width| u64::from(*width)).sum();
            left = left.saturating_sub(block_values);
            // Some writers don't pad the last miniblock.
            let size = bits * miniblock_values / 8;
            reader.bytes(if left == 0 { size.min(reader.0.len() as u64) } else { size })?;
        }
        Ok(())
    };
    let mut reader = Reader(data);
    walk(&mut reader).map_err(|_: Fault| Error::data("a page of deltas is damaged"))?;
    Ok(data.len() - reader.0.len())
}

/// Strings that each start with some bytes of the last, and go on with one of the `DELTA_LENGTH_BYTE_ARRAY` `suffixes`.
fn join_strings(prefix_sizes: &[i64], suffixes: Buffer, width: Option<usize>) -> Result<Buffer> {
    let suffixes = Spans::delta_length(suffixes, prefix_sizes.len(), None)?;
    let sizes =
        prefix_sizes.iter().zip(&suffixes.sizes).map(|(prefix, suffix)| i128::from(*prefix) + i128::from(*suffix));
    let size = limits::checked("the size of a decoded page", sizes.map(|size| size + 4).sum::<i128>(), MAX_PAGE_BYTES)?;
    let mut plain = Vec::with_capacity(size);
    let mut last = 0..0;
    for (row, &prefix_size) in prefix_sizes.iter().enumerate() {
        let suffix = suffixes.get(row);
        let Some(prefix_size) = usize::try_from(prefix_size).ok().filter(|size| *size <= last.len()) else {
            fail!(Data, "a string shares {prefix_size} bytes with one of {}", last.len())
        };
        let length = prefix_size + suffix.len();
        match width {
            _ if plain.len() + length > size => fail!(Data, "a page of prefixes is damaged"),
            Some(width) if width != length => fail!(Data, "a value has {length} bytes, where its type has {width}"),
            Some(_) => {}
            None => plain.extend((length as u32).to_le_bytes()),
        }
        plain.extend_from_within(last.start..last.start + prefix_size);
        plain.extend_from_slice(suffix);
        last = plain.len() - length..plain.len();
    }
    Ok(Buffer::from_vec(plain))
}

/// The crate's decoders are private, so this gives one of its column readers a page with no levels.
fn numbers<T: DataType<T: ArrowNativeType>>(data: Buffer, encoding: Encoding, count: usize) -> Result<Vec<T::T>> {
    let node =
        Node::primitive_type_builder("", T::get_physical_type()).with_repetition(Repetition::REQUIRED).build()?;
    let descriptor = Arc::new(ColumnDescriptor::new(Arc::new(node), 0, 0, ColumnPath::new(Vec::new())));
    let page = OnePage(Some(version_1_page(data, encoding, count)));
    let mut values = Vec::with_capacity(count);
    ColumnReaderImpl::<T>::new(descriptor, Box::new(page)).read_records(count, None, None, &mut values)?;
    if values.len() != count {
        fail!(Data, "a page has {} values, and should have {count}", values.len());
    }
    Ok(values)
}

/// A page for the `parquet` crate. `data` is any levels, each after its size, and then the values.
pub fn version_1_page(data: Buffer, encoding: Encoding, count: usize) -> Page {
    Page::DataPage {
        buf: data.into(),
        num_values: count as u32,
        encoding,
        def_level_encoding: Encoding::RLE,
        rep_level_encoding: Encoding::RLE,
        statistics: None,
    }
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
        let metadata =
            |page: &Page| PageMetadata { num_rows: None, num_levels: Some(page.num_values() as usize), is_dict: false };
        Ok(self.0.as_ref().map(metadata))
    }

    fn skip_next_page(&mut self) -> ParquetResult<()> {
        self.0 = None;
        Ok(())
    }
}
