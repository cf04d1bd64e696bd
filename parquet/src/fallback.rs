//! The columns that the `parquet` crate decodes: structs, lists, maps and the rarer types. It gets their pages from
//! here, so they are read, checked and repaired as all others are.

use crate::error::{Error, Result, fail};
use crate::file::Contents;
use crate::io::{Extents, Io};
use crate::page::transcode::{to_plain, version_1_page};
use crate::page::{Decompressed, Dictionary, Header, Kind, PageReader, defined_levels};
use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_buffer::{BooleanBuffer, Buffer};
use arrow_schema::SchemaRef;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups, RowSelection};
use parquet::arrow::{FieldLevels, ProjectionMask, parquet_to_arrow_field_levels};
use parquet::basic::Encoding;
use parquet::column::page::{self, Page, PageMetadata};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use std::sync::Arc;

/// Decodes some leaves, as the top-level fields that hold them.
pub struct Fallback {
    chunks: Chunks,
    levels: FieldLevels,
    reader: Option<ParquetRecordBatchReader>,
}

impl Fallback {
    pub fn new(file: &Arc<Contents>, io: &Arc<Io>, leaves: impl IntoIterator<Item = usize>) -> Result<Self> {
        let mask = ProjectionMask::leaves(&file.descriptor, leaves);
        let levels = parquet_to_arrow_field_levels(&file.descriptor, mask, Some(&file.stored_fields))?;
        let chunks = Chunks { file: file.clone(), io: io.clone(), group: None, extents: Extents::default() };
        Ok(Self { chunks, levels, reader: None })
    }

    /// The fields of its batches, in the file's order.
    pub fn schema(&self) -> Result<SchemaRef> {
        Ok(ParquetRecordBatchReader::try_new_with_row_groups(&self.levels, &self.chunks, 1, None)?.schema())
    }

    /// Starts on the selected rows of a row group, or on all of them.
    pub fn start(
        &mut self,
        group: usize,
        extents: Extents,
        selection: Option<BooleanBuffer>,
        batch_rows: usize,
    ) -> Result {
        self.chunks.group = Some(group);
        self.chunks.extents = extents;
        let selection = selection.map(RowSelection::from_boolean_buffer);
        self.reader =
            Some(ParquetRecordBatchReader::try_new_with_row_groups(&self.levels, &self.chunks, batch_rows, selection)?);
        Ok(())
    }

    pub fn stop(&mut self) {
        self.reader = None;
    }

    pub fn is_started(&self) -> bool {
        self.reader.is_some()
    }

    /// The next batch, which must have `rows` rows.
    pub fn next(&mut self, rows: usize) -> Result<RecordBatch> {
        let batch = self.reader.as_mut().and_then(Iterator::next).transpose();
        match batch.map_err(|error| self.chunks.io.failure.get().cloned().unwrap_or_else(|| error.into()))? {
            Some(batch) if batch.num_rows() == rows => Ok(batch),
            _ => fail!(Data, "the pages of a column don't have the rows of their row group"),
        }
    }
}

/// One row group, or none.
struct Chunks {
    file: Arc<Contents>,
    io: Arc<Io>,
    group: Option<usize>,
    extents: Extents,
}

impl RowGroups for Chunks {
    fn num_rows(&self) -> usize {
        self.group.map_or(0, |group| self.file.group_rows(group))
    }

    fn column_chunks(&self, leaf: usize) -> ParquetResult<Box<dyn page::PageIterator>> {
        Ok(Box::new(OneChunk(self.group.map(|group| {
            let mut reader = PageReader::new(self.file.clone(), self.file.leaves[leaf].clone(), self.io.clone());
            reader.enter(group, self.extents.clone());
            Pages { offset: reader.range.start, values_left: reader.chunk().num_values(), reader }
        }))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(self.group.map(|group| self.file.metadata.row_group(group)).into_iter())
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.file.metadata
    }
}

struct OneChunk(Option<Pages>);

impl Iterator for OneChunk {
    type Item = ParquetResult<Box<dyn page::PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(Ok(Box::new(self.0.take()?)))
    }
}

impl page::PageIterator for OneChunk {}

/// A chunk's pages, in order.
struct Pages {
    reader: PageReader,
    offset: u64,
    values_left: i64,
}

impl Pages {
    fn peek(&mut self) -> Result<Option<Header>> {
        while self.values_left > 0 {
            let header = self.reader.header(self.offset)?;
            if header.kind == Kind::Dictionary || header.count != 0 {
                return Ok(Some(header));
            }
            self.offset += header.extent();
        }
        Ok(None)
    }

    fn pass(&mut self, header: &Header) {
        self.offset += header.extent();
        self.values_left -= if header.is_data() { header.count as i64 } else { 0 };
    }

    fn read(&mut self) -> Result<Option<Page>> {
        let Some(header) = self.peek()? else { return Ok(None) };
        let page = self.reader.read(self.offset, header)?;
        self.pass(&header);
        if header.is_data() {
            return self.data_page(page).map(Some);
        }
        let leaf = &self.reader.leaf;
        let entries = Dictionary::checked_len(&page)?;
        let buf = leaf.repaired(leaf.repair, page.values, entries)?.into();
        Ok(Some(Page::DictionaryPage { buf, num_values: entries as u32, encoding: Encoding::PLAIN, is_sorted: false }))
    }

    fn data_page(&self, page: Decompressed) -> Result<Page> {
        let Decompressed { header, levels, mut values } = page;
        let leaf = &self.reader.leaf;
        let stored = defined_levels(leaf, &levels[1], header.count)?.map_or(header.count, |bits| bits.count_set_bits());
        let mut encoding = if stored == 0 { Encoding::PLAIN } else { header.encoding };
        if !matches!(encoding, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY | Encoding::RLE) {
            values = leaf.repaired(leaf.repair, to_plain(leaf, values, encoding, stored)?, stored)?;
            encoding = Encoding::PLAIN;
        }
        let greatest = [leaf.descriptor.max_rep_level(), leaf.descriptor.max_def_level()];
        let mut data = Vec::with_capacity(8 + levels[0].len() + levels[1].len() + values.len());
        for (runs, _) in levels.iter().zip(greatest).filter(|(_, greatest)| *greatest != 0) {
            data.extend((runs.len() as u32).to_le_bytes());
            data.extend_from_slice(runs);
        }
        data.extend_from_slice(&values);
        Ok(version_1_page(Buffer::from_vec(data), encoding, header.count))
    }

    fn report(&self, error: Error) -> ParquetError {
        let error = error.within(format_args!("column {}", self.reader.leaf.name()));
        _ = self.reader.io().failure.set(error.clone());
        ParquetError::External(Box::new(error))
    }
}

impl Iterator for Pages {
    type Item = ParquetResult<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        page::PageReader::get_next_page(self).transpose()
    }
}

impl page::PageReader for Pages {
    fn get_next_page(&mut self) -> ParquetResult<Option<Page>> {
        self.read().map_err(|error| self.report(error))
    }

    fn peek_next_page(&mut self) -> ParquetResult<Option<PageMetadata>> {
        let header = self.peek().map_err(|error| self.report(error))?;
        // A version 2 page counts its rows too, but some writers let a row go on into the next page.
        Ok(header.map(|header| PageMetadata {
            num_rows: None,
            num_levels: Some(header.count),
            is_dict: !header.is_data(),
        }))
    }

    fn skip_next_page(&mut self) -> ParquetResult<()> {
        if let Some(header) = self.peek().map_err(|error| self.report(error))? {
            self.pass(&header);
            self.reader.io().pages_passed_over.add(header.is_data().into());
        }
        Ok(())
    }
}
