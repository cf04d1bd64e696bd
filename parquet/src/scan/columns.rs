//! The columns that a scan tests or decodes itself, numbered as its filters number them.

use crate::chunk::Chunk;
use crate::error::{Error, Result, fail};
use crate::fallback::Fallback;
use crate::file::Contents;
use crate::io::{Extents, Io};
use crate::page::PageReader;
use crate::schema::{Input, Origin};
use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::NullBuffer;
use bitsieve::api::{Column, Piece, Source};
use std::ops::Range;
use std::sync::Arc;

/// The rows of a nested column that are decoded at a time for their nulls.
const NESTED_BATCH_ROWS: usize = 1024;

pub struct Columns {
    file: Arc<Contents>,
    io: Arc<Io>,
    /// The input of each column. Those past `filter_columns` are only returned.
    inputs: Vec<usize>,
    filter_columns: usize,
    /// It stops at the last column that is open.
    pub sources: Vec<ColumnSource>,
    /// The row group that they are in.
    group: Option<(usize, Extents)>,
}

/// Lends one column to the evaluator.
#[derive(Default)]
pub struct ColumnSource {
    /// The rows of the row group that the evaluator is scanning.
    pub window: Range<usize>,
    reader: Option<Reader>,
}

enum Reader {
    Leaf(Box<Chunk>),
    Nested(Box<NestedNulls>),
    /// Its value, and where its one run ends.
    Constant(ArrayRef, [i64; 1]),
}

impl Columns {
    pub fn new(file: Arc<Contents>, io: Arc<Io>, inputs: Option<Vec<usize>>) -> Result<Self> {
        let inputs = inputs.unwrap_or_else(|| (0..file.inputs.len()).collect());
        let mut sorted = inputs.clone();
        sorted.sort_unstable();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            fail!(Argument, "leaf {} is among the inputs twice", pair[0]);
        }
        Ok(Self { file, io, filter_columns: inputs.len(), inputs, sources: Vec::new(), group: None })
    }

    /// The input of a column that is open.
    pub fn input(&self, column: usize) -> &Input {
        self.file.inputs[self.inputs[column]].as_ref().expect("the column is open")
    }

    /// Opens a column that a filter uses.
    pub fn open_tested(&mut self, column: usize) -> Result {
        if column >= self.filter_columns {
            fail!(Argument, "the filter reads column {column}, but there are {}", self.filter_columns);
        }
        self.open(column)
    }

    /// Opens a leaf that is returned, and gives its column.
    pub fn open_returned(&mut self, leaf: usize) -> Result<usize> {
        let is_in_place = self.inputs.get(leaf) == Some(&leaf);
        let found = if is_in_place { Some(leaf) } else { self.inputs.iter().position(|input| *input == leaf) };
        let column = found.unwrap_or_else(|| {
            self.inputs.push(leaf);
            self.inputs.len() - 1
        });
        self.open(column).map(|()| column)
    }

    fn open(&mut self, column: usize) -> Result {
        self.sources.resize_with(self.sources.len().max(column + 1), Default::default);
        if self.sources[column].reader.is_some() {
            return Ok(());
        }
        let input = self.file.input(self.inputs[column])?;
        let mut reader = match &input.origin {
            Origin::Leaf(leaf) => {
                Reader::Leaf(Box::new(Chunk::new(PageReader::new(self.file.clone(), leaf.clone(), self.io.clone()))))
            }
            Origin::Nested(leaves) => Reader::Nested(Box::new(NestedNulls {
                decoder: Fallback::new(&self.file, &self.io, leaves.clone())?,
                depth: input.path.len().saturating_sub(1),
                group: 0,
                group_rows: 0,
                rows: 0..0,
                nulls: None,
            })),
            Origin::Constant(value) => Reader::Constant(value.clone(), [i64::MAX]),
        };
        if let Some((group, extents)) = &self.group {
            reader.enter(&self.file, *group, extents);
        }
        self.sources[column].reader = Some(reader);
        Ok(())
    }

    /// The chunk of a column that is a leaf.
    pub fn chunk(&mut self, column: usize) -> Option<&mut Chunk> {
        match self.sources[column].reader.as_mut()? {
            Reader::Leaf(chunk) => Some(chunk),
            _ => None,
        }
    }

    pub fn enter(&mut self, group: usize, extents: Extents) {
        let readers = self.sources.iter_mut().filter_map(|source| source.reader.as_mut());
        readers.for_each(|reader| reader.enter(&self.file, group, &extents));
        self.group = Some((group, extents));
    }

    pub fn leave(&mut self) {
        for column in 0..self.sources.len() {
            self.chunk(column).into_iter().for_each(|chunk| chunk.pages.leave());
        }
        self.group = None;
    }
}

impl Reader {
    fn enter(&mut self, file: &Contents, group: usize, extents: &Extents) {
        match self {
            Self::Leaf(chunk) => chunk.enter(group, extents.clone()),
            Self::Nested(nested) => {
                nested.decoder.stop();
                (nested.group, nested.group_rows) = (group, file.group_rows(group));
            }
            Self::Constant(..) => {}
        }
    }
}

impl Source for ColumnSource {
    type Error = Error;

    fn fetch(&mut self, row: usize) -> Result<Piece<'_>> {
        let window = &self.window;
        match self.reader.as_mut().expect("the filters' columns are open") {
            Reader::Leaf(chunk) => chunk.piece(row, window),
            Reader::Nested(nested) => nested.piece(row, window),
            Reader::Constant(value, end) => {
                Ok(Piece { column: Column::run_ends(end, Column::from_arrow(value)?, window.len()), first_row: 0 })
            }
        }
    }
}

/// The nulls of a struct, a list or a map.
struct NestedNulls {
    decoder: Fallback,
    /// How many structs it is within.
    depth: usize,
    group: usize,
    group_rows: usize,
    /// The batch that was decoded last.
    rows: Range<usize>,
    nulls: Option<NullBuffer>,
}

impl NestedNulls {
    fn piece(&mut self, row: usize, window: &Range<usize>) -> Result<Piece<'_>> {
        let row = window.start + row;
        if !self.decoder.is_started() || row < self.rows.start {
            self.decoder.start(self.group, Extents::default(), None, NESTED_BATCH_ROWS)?;
            self.rows = 0..0;
        }
        while self.rows.end <= row {
            self.rows = self.rows.end..self.group_rows.min(self.rows.end + NESTED_BATCH_ROWS);
            let batch = self.decoder.next(self.rows.len())?;
            let mut array = batch.column(0);
            self.nulls = array.logical_nulls();
            for _ in 0..self.depth {
                array = array.as_struct().column(0);
                self.nulls = NullBuffer::union(self.nulls.as_ref(), array.logical_nulls().as_ref());
            }
        }
        let mut column = Column::fixed_width(&[], 0, self.rows.len());
        if let Some(nulls) = &self.nulls {
            column = column.with_validity(nulls.inner().into());
        }
        let first_row = self.rows.start.max(window.start);
        let column = column.slice(first_row - self.rows.start, self.rows.end - first_row);
        Ok(Piece { column, first_row: first_row - window.start })
    }
}
