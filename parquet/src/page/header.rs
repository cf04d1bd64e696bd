//! The header that precedes each page.

use crate::error::{Result, fail};
use crate::limits::{self, MAX_PAGE_BYTES, MAX_PAGE_VALUES};
use crate::thrift::{Fault, Reader, kind};
use parquet::basic::Encoding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A version 1 page, whose levels are compressed with its values. The flags are for repetition and definition.
    Data {
        are_levels_rle: [bool; 2],
    },
    /// A version 2 page, whose levels lie uncompressed before its values.
    DataV2 {
        level_sizes: [usize; 2],
        is_compressed: bool,
    },
    Dictionary,
    /// A page that readers pass over.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub kind: Kind,
    pub encoding: Encoding,
    /// The values or the entries, nulls included.
    pub count: usize,
    /// The size of the header itself.
    pub size: usize,
    pub compressed_size: usize,
    pub uncompressed_size: usize,
    pub checksum: Option<u32>,
}

/// The numbers and booleans of a struct, by their fields' ids.
type Numbers = [Option<i64>; 9];

impl Header {
    pub fn is_data(&self) -> bool {
        matches!(self.kind, Kind::Data { .. } | Kind::DataV2 { .. })
    }

    /// The size of the header and the page.
    pub fn extent(&self) -> u64 {
        (self.size + self.compressed_size) as u64
    }

    /// The header at the start of `bytes`, or `None` if it runs past their end.
    pub fn parse(bytes: &[u8]) -> Result<Option<Self>> {
        let mut reader = Reader(bytes);
        let mut outer = Numbers::default();
        let mut inner = Numbers::default();
        let parsed = reader.fields(|reader, id, kind| match (id, kind) {
            // The structs of a data page, a dictionary page and a version 2 data page.
            (5 | 7 | 8, kind::STRUCT) => reader.fields(|reader, id, kind| read_number(reader, id, kind, &mut inner)),
            _ => read_number(reader, id, kind, &mut outer),
        });
        match parsed {
            Ok(()) => Self::new(outer, inner, bytes.len() - reader.0.len()).map(Some),
            Err(Fault::CutShort) => Ok(None),
            Err(Fault::Malformed) => fail!(Data, "a page's header is damaged"),
        }
    }

    fn new(outer: Numbers, inner: Numbers, size: usize) -> Result<Self> {
        let [_, Some(page_type), Some(uncompressed), Some(compressed), checksum, ..] = outer else {
            fail!(Data, "a page's header lacks its type or its sizes")
        };
        let bytes = |claimed| limits::checked("the size of a page", claimed, MAX_PAGE_BYTES);
        let values = |claimed| limits::checked("the number of values in a page", claimed, MAX_PAGE_VALUES);
        let is_rle = |encoding| encoding == Encoding::RLE as i64;
        let (kind, count, encoding) = match (page_type, inner) {
            (0, [_, Some(count), Some(encoding), Some(definition), Some(repetition), ..]) => {
                (Kind::Data { are_levels_rle: [repetition, definition].map(is_rle) }, count, encoding)
            }
            (1, _) => (Kind::Other, 0, 0),
            (2, [_, Some(count), Some(encoding), ..]) => (Kind::Dictionary, count, encoding),
            (3, [_, Some(count), _, _, Some(encoding), Some(definition), Some(repetition), compressed, _]) => {
                let level_sizes = [bytes(repetition)?, bytes(definition)?];
                (Kind::DataV2 { level_sizes, is_compressed: compressed != Some(0) }, count, encoding)
            }
            _ => fail!(Data, "a page's header is damaged: it lacks the fields of a page of type {page_type}"),
        };
        let Some(&encoding) = Encoding::VARIANTS.iter().find(|known| **known as i64 == encoding) else {
            fail!(Unsupported, "a page has the unknown encoding {encoding}")
        };
        Ok(Self {
            kind,
            encoding,
            count: values(count)?,
            size,
            compressed_size: bytes(compressed)?,
            uncompressed_size: bytes(uncompressed)?,
            checksum: checksum.map(|signed| signed as u32),
        })
    }
}

fn read_number(reader: &mut Reader, id: i64, kind: u8, numbers: &mut Numbers) -> Result<(), Fault> {
    let number = match kind {
        kind::I32 => reader.int()?,
        kind::TRUE => 1,
        kind::FALSE => 0,
        _ => return reader.skip(kind),
    };
    if let Some(slot) = numbers.get_mut(id as usize) {
        *slot = Some(number);
    }
    Ok(())
}
