//! The offset index, which says where each page of a chunk starts.

use crate::limits::MAX_METADATA_BYTES;
use crate::thrift::{Reader, kind};
use parquet::file::page_index::index_reader::decode_offset_index;
use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub struct PageStart {
    pub offset: u64,
    pub row: usize,
}

/// Where an index or a Bloom filter lies, if the footer gives it a place that makes sense.
pub fn index_range(offset: Option<i64>, size: Option<i32>, file_size: u64) -> Option<Range<u64>> {
    let offset = u64::try_from(offset?).ok()?;
    let size = u64::try_from(size?).ok().filter(|size| *size <= MAX_METADATA_BYTES as u64)?;
    Some(offset..offset + size).filter(|range| range.end <= file_size)
}

/// The start of each data page, and then the chunk's end. An index that doesn't fit its chunk gives `None`, since the
/// pages can still be found from their headers.
pub fn page_starts(index: &[u8], chunk: &Range<u64>, rows: usize) -> Option<Vec<PageStart>> {
    // The `parquet` crate allocates what a list claims.
    Reader(index).skip(kind::STRUCT).ok()?;
    let index = decode_offset_index(index).ok()?;
    let pages = index.page_locations().iter();
    let starts = pages.map(|page| PageStart { offset: page.offset as u64, row: page.first_row_index as usize });
    let starts: Vec<_> = starts.chain([PageStart { offset: chunk.end, row: rows }]).collect();
    let ascends = starts.is_sorted_by(|page, next| page.offset < next.offset && page.row < next.row);
    (ascends && starts[0].row == 0 && starts[0].offset >= chunk.start).then_some(starts)
}
