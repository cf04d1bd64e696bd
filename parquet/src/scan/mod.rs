//! A scan, from row groups to batches.
//!
//! Each row group is pruned first. The rows that are left go by in windows. The evaluator tests a window, and asks for
//! a column's page only where rows are still undecided. The returned columns are then decoded in the rows that passed,
//! and their pages with no such row are never read. A page that was tested is held until its window has been decoded,
//! so that it is decompressed once.

mod builder;
mod columns;
mod projection;
mod selector;

pub use builder::ScanBuilder;

use crate::error::{Error, Result, catching};
use crate::file::Contents;
use crate::io::{Extents, Io};
use crate::page::chunk_range;
use crate::prune::Conjunct;
use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{ArrowError, SchemaRef};
use bitsieve::api::Filter;
use columns::Columns;
use projection::Projection;
use selector::{Selection, Selector};
use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

/// The rows that are tested at a time.
const WINDOW_ROWS: usize = 65_536;
/// A window or a batch has fewer rows if they would take more than this in any returned column.
const COLUMN_BYTES: u128 = 2 << 20;

/// The rows of a file that pass a filter, in the file's order. It is for one thread at a time.
///
/// A batch's buffers are used again once it has been dropped. After an error, [`Scan::next_batch`] repeats that error,
/// and the iterator ends.
pub struct Scan {
    file: Arc<Contents>,
    io: Arc<Io>,
    columns: Columns,
    selector: Selector,
    projection: Projection,
    batch_rows: usize,
    groups: std::vec::IntoIter<usize>,
    group: Option<Group>,
    /// The rows of the row groups that have been left.
    rows_before: u64,
    metrics: Metrics,
    failure: Option<Error>,
}

/// The row group that is being read.
struct Group {
    index: usize,
    rows: usize,
    extents: Extents,
    /// The most rows of a window or a batch that fit [`COLUMN_BYTES`].
    fitting_rows: usize,
    /// The rows before this have been returned, or didn't pass.
    position: usize,
    /// The rows from there on that have been tested.
    tested: Selection,
}

/// What a scan has done so far. Pages and bytes are those of the columns that it tests or returns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metrics {
    /// The row groups that it covers.
    pub row_groups: u64,
    /// Those that their statistics, page index, dictionaries or Bloom filters ruled out.
    pub row_groups_passed_over: u64,
    /// The data pages that were decompressed.
    pub pages_read: u64,
    /// Those that were not, as far as an offset index or their headers were read.
    pub pages_passed_over: u64,
    /// The bytes that were read from the source, but for the footer.
    pub bytes_read: u64,
    /// The compressed bytes of the pages that were not decompressed.
    pub bytes_passed_over: u64,
    /// The rows of the row groups that it covers.
    pub rows: u64,
    /// Those that it has returned.
    pub rows_passed: u64,
    /// The time that it waited for the source.
    pub read_time: Duration,
    /// The time that the codecs took.
    pub decompression_time: Duration,
}

impl std::ops::AddAssign for Metrics {
    fn add_assign(&mut self, other: Self) {
        self.row_groups += other.row_groups;
        self.row_groups_passed_over += other.row_groups_passed_over;
        self.pages_read += other.pages_read;
        self.pages_passed_over += other.pages_passed_over;
        self.bytes_read += other.bytes_read;
        self.bytes_passed_over += other.bytes_passed_over;
        self.rows += other.rows;
        self.rows_passed += other.rows_passed;
        self.read_time += other.read_time;
        self.decompression_time += other.decompression_time;
    }
}

impl Scan {
    fn new(settings: ScanBuilder, filter: Filter) -> Result<Self> {
        let (groups, fields) = (settings.chosen_groups()?, settings.chosen_fields()?);
        let file = settings.file.0;
        let io = Arc::new(Io::new(file.source.clone(), settings.read_size as u64));
        let mut columns = Columns::new(file.clone(), io.clone(), settings.inputs)?;
        let selector = Selector::new(file.clone(), io.clone(), filter, settings.keys, &mut columns)?;
        let projection = Projection::new(&file, &io, &fields, &mut columns)?;
        let rows = groups.iter().map(|group| file.group_rows(*group) as u64).sum();
        Ok(Self {
            metrics: Metrics { row_groups: groups.len() as u64, rows, ..Metrics::default() },
            file,
            io,
            columns,
            selector,
            projection,
            batch_rows: settings.batch_rows,
            groups: groups.into_iter(),
            group: None,
            rows_before: 0,
            failure: None,
        })
    }

    /// The next batch, which has at least one row, or `None` at the end.
    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        catching(|| self.advance()).map_err(|mut error| {
            if let Some(group) = &self.group {
                error = error.within(format_args!("row group {}", group.index));
            }
            self.failure.insert(error.within(&self.file.name)).clone()
        })
    }

    /// ANDs `filter` to the scan's own, in place of what `slot` (0 to 63) held. It has the same columns, applies to
    /// every later batch, and prunes too.
    pub fn attach(&mut self, slot: usize, filter: &Filter) -> Result {
        self.fill_slot(slot, Some(Conjunct { filter: filter.clone(), is_optional: false }))
    }

    /// The same for a filter whose rows you test again anyway, as a join or a Top-N does. The scan may let its failing
    /// rows through, and does while it removes too few to repay its time.
    pub fn attach_optional(&mut self, slot: usize, filter: &Filter) -> Result {
        self.fill_slot(slot, Some(Conjunct { filter: filter.clone(), is_optional: true }))
    }

    /// Empties a slot.
    pub fn detach(&mut self, slot: usize) -> Result {
        self.fill_slot(slot, None)
    }

    fn fill_slot(&mut self, slot: usize, conjunct: Option<Conjunct>) -> Result {
        self.selector.attach(slot, conjunct, &mut self.columns)?;
        if let Some(group) = &mut self.group {
            group.tested = Selection { rows: group.position..group.position, ..Selection::default() };
        }
        Ok(())
    }

    /// How many rows of its row groups have been returned or passed over. After an error, another reader can go on
    /// from there.
    pub fn position(&self) -> u64 {
        self.rows_before + self.group.as_ref().map_or(0, |group| group.position as u64)
    }

    /// What it has done so far.
    pub fn metrics(&self) -> Metrics {
        Metrics {
            pages_read: self.io.pages_read.get(),
            pages_passed_over: self.io.pages_passed_over.get(),
            bytes_read: self.io.bytes_read.get(),
            bytes_passed_over: self.io.bytes_passed_over.get(),
            read_time: Duration::from_nanos(self.io.read_time.get()),
            decompression_time: Duration::from_nanos(self.io.decompression_time.get()),
            ..self.metrics
        }
    }

    /// The filter's columns, and its plan in its present order. The text is for people and may change.
    pub fn explain(&self) -> String {
        let mut text = String::new();
        for column in self.selector.tested() {
            let input = self.columns.input(column);
            _ = writeln!(text, "column {column} is {:?}, of type {}", input.path.join("."), input.data_type);
        }
        text + self.selector.explain().trim_end()
    }

    fn advance(&mut self) -> Result<Option<RecordBatch>> {
        loop {
            if let Some(batch) = self.fill_batch()? {
                self.metrics.rows_passed += batch.num_rows() as u64;
                return Ok(Some(batch));
            }
            self.rows_before += self.group.take().map_or(0, |group| group.rows as u64);
            self.columns.leave();
            self.projection.fallback.iter_mut().for_each(|fallback| fallback.stop());
            match self.groups.next() {
                Some(index) if self.file.group_rows(index) != 0 => self.enter(index)?,
                Some(_) => {}
                None => return Ok(None),
            }
        }
    }

    fn enter(&mut self, index: usize) -> Result {
        let metadata = self.file.metadata.row_group(index);
        let rows = self.file.group_rows(index);
        let tested = self.selector.tested().into_iter().flat_map(|column| self.columns.input(column).leaves());
        let leaves = self.projection.leaves.iter().copied().chain(tested);
        let extents = self.io.join(leaves.map(|leaf| chunk_range(metadata.column(leaf))).collect());
        let largest = self.projection.leaves.iter().map(|leaf| metadata.column(*leaf).uncompressed_size()).max();
        let fitting_rows = match largest {
            Some(bytes @ 1..) => (COLUMN_BYTES * rows as u128 / bytes as u128).clamp(1, rows as u128) as usize,
            _ => rows,
        };
        self.columns.enter(index, extents.clone());
        self.selector.enter(index);
        self.group = Some(Group { index, rows, extents, fitting_rows, position: 0, tested: Selection::default() });
        self.metrics.row_groups_passed_over += u64::from(self.selector.excludes_group(&mut self.columns)?);
        Ok(())
    }

    /// The next batch of the row group, if there is one.
    fn fill_batch(&mut self) -> Result<Option<RecordBatch>> {
        let Some(group) = &mut self.group else { return Ok(None) };
        let batch_rows = self.batch_rows.min(group.fitting_rows);
        let window_rows = WINDOW_ROWS.min(group.fitting_rows);
        let mut rows = 0;
        while rows < batch_rows && group.tested.rows.start < group.rows {
            if group.tested.rows.is_empty() {
                let start = group.tested.rows.start;
                group.tested = match &mut self.projection.fallback {
                    None => self.selector.select(start, window_rows, &mut self.columns)?,
                    Some(fallback) => {
                        let rest = self.selector.select_rest(start, window_rows, &mut self.columns)?;
                        fallback.start(group.index, group.extents.clone(), rest.bits.clone(), batch_rows)?;
                        rest
                    }
                };
            }
            let selection = group.tested.take(batch_rows - rows);
            if selection.count != 0 {
                self.projection.append(&selection, &mut self.columns)?;
                rows += selection.count;
            }
        }
        let batch = (rows != 0).then(|| self.projection.finish(rows)).transpose()?;
        group.position = group.tested.rows.start;
        Ok(batch)
    }
}

impl Iterator for Scan {
    type Item = Result<RecordBatch, ArrowError>;

    /// An error is an [`ArrowError::ExternalError`] that holds an [`Error`].
    fn next(&mut self) -> Option<Self::Item> {
        if self.failure.is_some() {
            return None;
        }
        self.next_batch().map_err(|error| ArrowError::ExternalError(Box::new(error))).transpose()
    }
}

impl RecordBatchReader for Scan {
    fn schema(&self) -> SchemaRef {
        self.projection.schema.clone()
    }
}
