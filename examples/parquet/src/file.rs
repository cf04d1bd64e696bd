//! A file, and the scan of its row groups.

use crate::chunk::Chunk;
use crate::clause::Clause;
use crate::field::Field;
use crate::prune;
use anyhow::{Context, Result, ensure};
use bitsieve::api::{Bitmap, Compacted, Evaluator, Piece, Source, Verdict};
use bytes::Bytes;
use memmap2::Mmap;
use parquet::file::metadata::{ColumnChunkMask, PageIndexPolicy, ParquetMetaData, ParquetMetaDataReader};
use parquet::file::serialized_reader::SerializedPageReader;
use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// A row group's masks are held whole, so a damaged footer must not make them huge.
const MOST_GROUP_ROWS: i64 = 1 << 31;

pub struct ParquetFile {
    file: Arc<Bytes>,
    metadata: ParquetMetaData,
}

/// What a scan found, and what it was spared.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub rows_passed: usize,
    /// The row groups that their own statistics decided.
    pub groups_passed_over: usize,
    /// This and the next count the data pages of the clause's columns in the other row groups.
    pub pages_read: usize,
    pub pages_passed_over: usize,
}

/// The rows of one row group that passed.
pub struct Passed<'s> {
    file: &'s ParquetFile,
    group: usize,
    rows: Bitmap<'s>,
}

impl ParquetFile {
    /// Maps the file, which must not change while it is open, and reads the footer. Pages are small, so reading each
    /// with system calls would take as long as filtering it.
    pub fn open(path: &Path) -> Result<Self> {
        // SAFETY: Parquet files are written once, and this reader asks of its users that this one stays as it is.
        let file = Bytes::from_owner(unsafe { Mmap::map(&File::open(path)?) }?);
        let metadata = ParquetMetaDataReader::new().parse_and_finish(&file)?;
        for rows in metadata.row_groups().iter().map(|group| group.num_rows()) {
            ensure!((0..=MOST_GROUP_ROWS).contains(&rows), "a row group has {rows} rows, and the limit is 2^31");
        }
        Ok(Self { file: Arc::new(file), metadata })
    }

    pub fn row_groups(&self) -> usize {
        self.metadata.num_row_groups()
    }

    /// Each column, or why it can't be read.
    pub fn fields(&self) -> impl Iterator<Item = Result<Field>> {
        let leaves = self.metadata.file_metadata().schema_descr().columns();
        leaves.iter().enumerate().map(|(leaf, descriptor)| Field::new(leaf, descriptor.clone()))
    }

    pub fn field(&self, name: &str) -> Result<Field> {
        let leaves = self.metadata.file_metadata().schema_descr().columns();
        let names = || leaves.iter().map(|leaf| leaf.path().string());
        let leaf = names().position(|own| own == name).with_context(|| {
            format!("there is no column {name:?}: the file has {}", names().collect::<Vec<_>>().join(", "))
        })?;
        Field::new(leaf, leaves[leaf].clone())
    }

    /// Filters the file, and calls `visit` for each row group in which some rows pass.
    pub fn scan(&mut self, clause: &Clause, mut visit: impl FnMut(&Passed) -> Result<()>) -> Result<Totals> {
        self.read_page_indexes(&clause.fields)?;
        let mut evaluator = Evaluator::new(&clause.filter)?;
        let mut totals = Totals::default();
        for (group, verdict) in prune::row_groups(&self.metadata, clause)?.into_iter().enumerate() {
            let rows = self.metadata.row_group_num_rows(group)?;
            let context = || format!("in row group {group}");
            totals.groups_passed_over += usize::from(verdict != Verdict::MustRead);
            let passed = match verdict {
                Verdict::NonePass => continue,
                Verdict::AllPass => vec![!0; rows.div_ceil(8)],
                Verdict::MustRead => self.filter(group, clause, &mut evaluator, &mut totals).with_context(context)?,
            };
            let rows = Bitmap::new(&passed).slice(0, rows);
            let count = rows.count();
            totals.rows_passed += count;
            if count != 0 {
                visit(&Passed { file: self, group, rows }).with_context(context)?;
            }
        }
        Ok(totals)
    }

    fn read_page_indexes(&mut self, fields: &[Field]) -> Result<()> {
        let mut reader = ParquetMetaDataReader::new_with_metadata(self.metadata.clone())
            .with_page_index_policy(PageIndexPolicy::Optional)
            .with_page_index_mask(ColumnChunkMask::columns(fields.iter().map(|field| field.leaf)));
        reader.read_page_indexes(&*self.file)?;
        self.metadata = reader.finish()?;
        Ok(())
    }

    /// A bit for each row of a group, set if it passes.
    fn filter(&self, group: usize, clause: &Clause, evaluator: &mut Evaluator, totals: &mut Totals) -> Result<Vec<u8>> {
        let rows = self.metadata.row_group_num_rows(group)?;
        let mut passed = vec![0; rows.div_ceil(8)];
        let mut undecided = passed.clone();
        for (zone, verdict) in prune::pages(&self.metadata, group, clause)? {
            match verdict {
                Verdict::NonePass => {}
                Verdict::AllPass => set_bits(&mut passed, zone),
                Verdict::MustRead => set_bits(&mut undecided, zone),
            }
        }

        let mut chunks: Vec<_> = clause.fields.iter().map(|field| self.chunk(group, field)).collect::<Result<_>>()?;
        let scanned = evaluator.scan(&mut chunks, rows, Some(Bitmap::new(&undecided).slice(0, rows)))?;
        passed.iter_mut().zip(scanned.as_bytes()).for_each(|(passed, scanned)| *passed |= scanned);
        for chunk in &mut chunks {
            chunk.finish()?;
            totals.pages_read += chunk.pages_read;
            totals.pages_passed_over += chunk.pages_passed_over;
        }
        Ok(passed)
    }

    fn chunk<'f>(&self, group: usize, field: &'f Field) -> Result<Chunk<'f>> {
        let rows = self.metadata.row_group_num_rows(group)?;
        let locations = self.metadata.page_index_for_row_group(group).page_locations(field.leaf).cloned();
        let column = self.metadata.row_group(group).column(field.leaf);
        let pages = SerializedPageReader::new(self.file.clone(), column, rows, locations)?;
        Ok(Chunk::new(field, group, Box::new(pages)))
    }
}

impl Passed<'_> {
    /// Decodes a column in these rows, a page at a time. A page that has none of them is not decompressed.
    pub fn decode(&self, field: &Field) -> Result<impl Iterator<Item = Result<Compacted<'static>>>> {
        let mut chunk = self.file.chunk(self.group, field)?;
        let mut next_row = 0;
        Ok(std::iter::from_fn(move || {
            let row = next_row + self.rows.slice(next_row, self.rows.rows() - next_row).indices().next()?;
            // An error is the last item.
            next_row = self.rows.rows();
            Some(chunk.fetch(row).and_then(|Piece { column, first_row }| {
                let end = first_row + column.rows();
                ensure!(end <= self.rows.rows(), "column {} has more rows than its row group", field.name());
                let kept = column.compact(Some(self.rows.slice(first_row, column.rows())))?.into_owned()?;
                next_row = end;
                Ok(kept)
            }))
        }))
    }
}

fn set_bits(bytes: &mut [u8], rows: Range<usize>) {
    let whole_bytes = rows.start.div_ceil(8)..rows.end / 8;
    bytes.get_mut(whole_bytes).unwrap_or_default().fill(!0);
    for row in rows.clone().take(7).chain(rows.rev().take(7)) {
        bytes[row / 8] |= 1 << (row % 8);
    }
}
