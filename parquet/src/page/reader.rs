//! Finding and decompressing the pages of one column.

use super::codec::decompress;
use super::header::{Header, Kind};
use super::index::{PageStart, index_range, page_starts};
use crate::error::{Result, fail};
use crate::file::Contents;
use crate::io::{Extents, Io, ReadAhead};
use crate::leaf::Leaf;
use crate::limits::MAX_PAGE_HEADER_BYTES;
use crate::pool::Pool;
use arrow_buffer::Buffer;
use parquet::file::metadata::ColumnChunkMetaData;
use std::ops::Range;
use std::sync::Arc;

/// PARQUET-816: old writers left the dictionary's header out of a chunk's size.
const UNCOUNTED_BYTES: u64 = 100;

/// The bytes of a chunk. Some writers give a chunk with no dictionary a dictionary offset of 0.
pub fn chunk_range(chunk: &ColumnChunkMetaData) -> Range<u64> {
    let data = chunk.data_page_offset();
    let dictionary = chunk.dictionary_page_offset().filter(|offset| *offset > 0 && (*offset < data || data <= 0));
    let start = dictionary.unwrap_or(data).max(0) as u64;
    start..start + chunk.compressed_size().max(0) as u64
}

/// A page, in its parts.
pub struct Decompressed {
    pub header: Header,
    /// The runs of the repetition and the definition levels.
    pub levels: [Buffer; 2],
    pub values: Buffer,
}

pub struct PageReader {
    file: Arc<Contents>,
    pub leaf: Arc<Leaf>,
    bytes: ReadAhead,
    pool: Pool,
    /// The chunk that is being read.
    group: usize,
    pub range: Range<u64>,
    /// The data pages that have been found so far, and then where to look for the next.
    starts: Vec<PageStart>,
    has_tried_index: bool,
    /// What has been decompressed of the chunk.
    pages_read: u64,
    bytes_used: u64,
}

impl PageReader {
    pub fn new(file: Arc<Contents>, leaf: Arc<Leaf>, io: Arc<Io>) -> Self {
        let (pool, range, starts) = Default::default();
        let bytes = ReadAhead::new(io);
        Self { file, leaf, bytes, pool, group: 0, range, starts, has_tried_index: false, pages_read: 0, bytes_used: 0 }
    }

    pub fn io(&self) -> &Io {
        &self.bytes.io
    }

    pub fn chunk(&self) -> &ColumnChunkMetaData {
        self.file.metadata.row_group(self.group).column(self.leaf.index)
    }

    /// Starts on the column's chunk in another row group. It reads nothing.
    pub fn enter(&mut self, group: usize, extents: Extents) {
        self.leave();
        self.group = group;
        self.range = chunk_range(self.chunk());
        self.bytes.enter(self.range.end, extents);
        self.starts.push(PageStart { offset: self.range.start, row: 0 });
    }

    /// Counts what was passed over of the chunk.
    pub fn leave(&mut self) {
        let pages_found = self.starts.len().saturating_sub(1) as u64;
        self.io().pages_passed_over.add(pages_found.saturating_sub(self.pages_read));
        self.io().bytes_passed_over.add((self.range.end - self.range.start).saturating_sub(self.bytes_used));
        self.starts.clear();
        (self.range, self.has_tried_index, self.pages_read, self.bytes_used) = Default::default();
    }

    /// Takes the places of the pages from the chunk's offset index.
    pub fn use_index(&mut self, starts: Vec<PageStart>) {
        self.starts = starts;
        self.has_tried_index = true;
    }

    /// Finds the page that holds `row`, in a column outside lists and maps.
    pub fn find(&mut self, row: usize) -> Result<(PageStart, Header)> {
        let rows = self.file.group_rows(self.group);
        loop {
            let next = self.starts.partition_point(|start| start.row <= row);
            let start = self.starts[next - 1];
            let header = self.header(start.offset)?;
            let end = PageStart { offset: start.offset + header.extent(), row: start.row + header.count };
            match self.starts.get(next) {
                Some(known) if known.row == end.row && header.is_data() => return Ok((start, header)),
                Some(_) => fail!(Data, "the offset index doesn't fit the page at byte {}", start.offset),
                None if !header.is_data() || header.count == 0 => self.starts[next - 1].offset = end.offset,
                None if end.row > rows => fail!(Data, "the pages have more rows than the {rows} of their row group"),
                None => {
                    self.starts.push(end);
                    if row < end.row {
                        return Ok((start, header));
                    }
                    self.try_index(end.offset)?;
                }
            }
        }
    }

    /// One read of the offset index saves one for each header on the way.
    fn try_index(&mut self, offset: u64) -> Result {
        if self.has_tried_index || self.bytes.holds(&(offset..self.range.end)) {
            return Ok(());
        }
        self.has_tried_index = true;
        let chunk = self.chunk();
        if let Some(range) = index_range(chunk.offset_index_offset(), chunk.offset_index_length(), self.io().size())
            && let Some(starts) = page_starts(&self.io().read(range)?, &self.range, self.file.group_rows(self.group))
        {
            self.starts = starts;
        }
        Ok(())
    }

    pub fn header(&mut self, offset: u64) -> Result<Header> {
        if self.chunk().file_path().is_some_and(|path| !path.is_empty()) {
            fail!(Unsupported, "its pages are in another file");
        }
        let header = self.read_header(offset);
        if header.is_err() && self.file.has_encrypted_columns {
            fail!(Unsupported, "the column is encrypted");
        }
        header
    }

    fn read_header(&mut self, offset: u64) -> Result<Header> {
        let end = (self.range.end + UNCOUNTED_BYTES).min(self.io().size());
        let mut needed = 1;
        while offset + needed <= end && needed <= MAX_PAGE_HEADER_BYTES as u64 {
            let bytes = self.bytes.read_on(offset..offset + needed)?;
            match Header::parse(&bytes)? {
                Some(header) if offset + header.extent() <= end => return Ok(header),
                Some(_) => fail!(Data, "the page at byte {offset} runs past the end of its chunk"),
                None => needed = (2 * bytes.len() as u64).min(end - offset).max(bytes.len() as u64 + 1),
            }
        }
        fail!(Data, "the chunk ends before its rows do, or the header at byte {offset} is damaged")
    }

    /// Reads and decompresses the page whose header is at `offset`.
    pub fn read(&mut self, offset: u64, header: Header) -> Result<Decompressed> {
        let body = self.bytes.read_on(offset + header.size as u64..offset + header.extent())?;
        let mut body = body.slice_with_length(0, header.compressed_size);
        if header.checksum.is_some_and(|checksum| checksum != crc32fast::hash(&body)) {
            fail!(Data, "the page at byte {offset} is damaged: its checksum is wrong");
        }
        self.bytes_used += header.extent();
        self.pages_read += u64::from(header.is_data());
        self.io().pages_read.add(header.is_data().into());

        let codec = self.chunk().compression_codec();
        let mut decompress =
            |body, size| self.bytes.io.decompression_time.time(|| decompress(codec, body, size, &mut self.pool));
        let mut levels: [Buffer; 2] = Default::default();
        if let Kind::DataV2 { level_sizes, is_compressed } = header.kind {
            levels = [split_off(&mut body, level_sizes[0])?, split_off(&mut body, level_sizes[1])?];
            let Some(size) = header.uncompressed_size.checked_sub(level_sizes[0] + level_sizes[1]) else {
                fail!(Data, "a page's levels are larger than the page")
            };
            if is_compressed || self.file.writer.always_compresses {
                body = decompress(body, size)?;
            }
        } else {
            body = decompress(body, header.uncompressed_size)?;
        }
        if let Kind::Data { are_levels_rle } = header.kind {
            let greatest = [self.leaf.descriptor.max_rep_level(), self.leaf.descriptor.max_def_level()];
            for which in (0..2).filter(|which| greatest[*which] != 0) {
                if !are_levels_rle[which] {
                    fail!(Unsupported, "its levels have the deprecated encoding BIT_PACKED");
                }
                levels[which] = split_off_sized(&mut body)?;
            }
        }
        Ok(Decompressed { header, levels, values: body })
    }
}

impl Drop for PageReader {
    fn drop(&mut self) {
        self.leave();
    }
}

fn split_off(bytes: &mut Buffer, size: usize) -> Result<Buffer> {
    if size > bytes.len() {
        fail!(Data, "runs of {size} bytes don't fit the {} that their page has left", bytes.len());
    }
    let front = bytes.slice_with_length(0, size);
    bytes.advance(size);
    Ok(front)
}

/// Takes runs that follow their size in four bytes.
pub(super) fn split_off_sized(bytes: &mut Buffer) -> Result<Buffer> {
    let size: u32 = bytemuck::pod_read_unaligned(&split_off(bytes, 4)?);
    split_off(bytes, size as usize)
}
