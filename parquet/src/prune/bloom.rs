//! Parquet's Bloom filters, which can say that a chunk lacks a value.

use crate::error::Result;
use crate::file::Contents;
use crate::io::Io;
use crate::limits::MAX_METADATA_BYTES;
use crate::page::index_range;
use crate::thrift::{Reader, kind};
use parquet::bloom_filter::Sbbf;
use parquet::file::metadata::ColumnChunkMetaData;

/// A Bloom filter's header has four small fields.
const MOST_HEADER_BYTES: u64 = 64;
/// A larger filter is read only if it is smaller than its chunk.
const SMALL_BYTES: u64 = 256 << 10;

/// A row passes only if the leaf has one of these values, which are as it stores them.
#[derive(Clone, Debug)]
pub struct Keys {
    pub leaf: usize,
    pub values: Vec<Vec<u8>>,
}

impl Keys {
    /// Whether the row group is known to have none of them.
    pub fn are_absent(&self, file: &Contents, io: &Io, group: usize) -> Result<bool> {
        // The hashes are of the values as they were written.
        let leaf = &file.leaves[self.leaf];
        if leaf.repair.is_some() || leaf.conversion.is_some() {
            return Ok(false);
        }
        let filter = read(file.metadata.row_group(group).column(self.leaf), io)?;
        Ok(filter.is_some_and(|filter| !self.values.iter().any(|value| filter.check(value.as_slice()))))
    }
}

/// `None` if there is none, or it is damaged or not worth reading.
fn read(chunk: &ColumnChunkMetaData, io: &Io) -> Result<Option<Sbbf>> {
    let offset = chunk.bloom_filter_offset();
    let size =
        match (offset.map(|offset| offset as u64).filter(|offset| *offset < io.size()), chunk.bloom_filter_length()) {
            (Some(offset), None) => size_from_header(&io.read(offset..io.size().min(offset + MOST_HEADER_BYTES))?),
            (_, size) => size,
        };
    let worthwhile = SMALL_BYTES.max(chunk.compressed_size() as u64);
    let Some(range) = index_range(offset, size, io.size()).filter(|range| range.end - range.start <= worthwhile) else {
        return Ok(None);
    };
    Ok(Sbbf::from_bytes(&io.read(range)?).ok().filter(|filter| filter.num_blocks() != 0))
}

fn size_from_header(bytes: &[u8]) -> Option<i32> {
    let mut reader = Reader(bytes);
    let mut bitset_size = 0;
    let parsed = reader.fields(|reader, id, kind| match (id, kind) {
        (1, kind::I32) => reader.int().map(|size| bitset_size = size),
        _ => reader.skip(kind),
    });
    let is_sound = parsed.is_ok() && (0..=MAX_METADATA_BYTES as i64).contains(&bitset_size);
    is_sound.then(|| (bytes.len() - reader.0.len()) as i32 + bitset_size as i32)
}
