//! Parquet data pages, as the `parquet` crate's writer encodes them.

use arrow_array::ArrayRef;
use arrow_buffer::BooleanBuffer;
use bytes::Bytes;
use parquet::encodings::rle::RleEncoder;

/// The most rows that parquet-java and the `parquet` crate put in a page by default.
pub const PAGE_ROWS: usize = 20_000;

#[derive(Clone)]
pub enum Encoding {
    /// Dictionary codes of this many bits.
    Codes(u8, ArrayRef),
    PlainText,
    PlainI64,
}

#[derive(Clone)]
pub struct Page {
    pub rows: usize,
    /// The definition levels of a nullable column.
    pub levels: Option<Bytes>,
    pub data: Bytes,
    pub encoding: Encoding,
}

impl Page {
    /// Like the next two, it takes a value for every row and stores those that are `valid`.
    pub fn of_codes(codes: &[u32], dictionary: &ArrayRef, valid: Option<&BooleanBuffer>) -> Self {
        let width = (dictionary.len().next_power_of_two().ilog2() as u8).max(1);
        let data = hybrid(width, stored(codes, valid).map(|&code| code.into()));
        Self::new(codes.len(), valid, data, Encoding::Codes(width, dictionary.clone()))
    }

    pub fn of_text(rows: &[String], valid: Option<&BooleanBuffer>) -> Self {
        let data = stored(rows, valid).flat_map(|row| (row.len() as u32).to_le_bytes().into_iter().chain(row.bytes()));
        Self::new(rows.len(), valid, data.collect(), Encoding::PlainText)
    }

    pub fn of_numbers(rows: &[i64], valid: Option<&BooleanBuffer>) -> Self {
        Self::new(
            rows.len(),
            valid,
            stored(rows, valid).flat_map(|row| row.to_le_bytes()).collect(),
            Encoding::PlainI64,
        )
    }

    fn new(rows: usize, valid: Option<&BooleanBuffer>, data: Bytes, encoding: Encoding) -> Self {
        Self { rows, levels: valid.map(|valid| hybrid(1, valid.iter().map(u64::from))), data, encoding }
    }
}

fn stored<'a, T>(rows: &'a [T], valid: Option<&'a BooleanBuffer>) -> impl Iterator<Item = &'a T> {
    rows.iter().enumerate().filter(move |(row, _)| valid.is_none_or(|valid| valid.value(*row))).map(|(_, value)| value)
}

fn hybrid(width: u8, values: impl Iterator<Item = u64>) -> Bytes {
    let mut encoder = RleEncoder::new(width, 0);
    values.for_each(|value| encoder.put(value));
    encoder.consume().into()
}
