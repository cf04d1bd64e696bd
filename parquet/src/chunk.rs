//! One column's pages in the current row group. Each is decompressed when a row of it is first needed.

use crate::error::{Error, Result, fail};
use crate::io::Extents;
use crate::leaf::Leaf;
use crate::page::{DataPage, Dictionary, Kind, PageReader, Rows};
use crate::pool::Pool;
use bitsieve::api::Piece;
use std::ops::Range;

pub struct Chunk {
    pub pages: PageReader,
    group: usize,
    dictionary: Option<Dictionary>,
    entries_pool: Pool,
    held: Vec<DataPage>,
    /// Whether the column is returned too. The pages that a filter has read are then held for that.
    pub is_returned: bool,
}

/// Some rows of a page, with what they need to be read.
pub struct PageRows<'c> {
    pub leaf: &'c Leaf,
    pub rows: Rows<'c>,
    /// The first of them, within the row group.
    pub first_row: usize,
    /// If they are codes.
    pub dictionary: Option<&'c Dictionary>,
}

impl Chunk {
    pub fn new(pages: PageReader) -> Self {
        Self { pages, group: 0, dictionary: None, entries_pool: Pool::default(), held: Vec::new(), is_returned: false }
    }

    pub fn enter(&mut self, group: usize, extents: Extents) {
        self.held.clear();
        self.dictionary = None;
        self.group = group;
        self.pages.enter(group, extents);
    }

    pub fn blame(&self, error: Error) -> Error {
        error.within(format_args!("column {}", self.pages.leaf.name()))
    }

    /// The chunk's dictionary, if it has one of at most `most_entries`.
    pub fn dictionary(&mut self, most_entries: usize) -> Result<Option<&Dictionary>> {
        if self.dictionary.is_none() {
            let offset = self.pages.range.start;
            let header = self.pages.header(offset)?;
            if header.kind == Kind::Dictionary && header.count <= most_entries {
                let page = self.pages.read(offset, header)?;
                self.dictionary =
                    Some(Dictionary::new(&self.pages.leaf, page, self.group as u64 + 1, &mut self.entries_pool)?);
            }
        }
        Ok(self.dictionary.as_ref().filter(|dictionary| dictionary.len <= most_entries))
    }

    /// Those of `rows` that are in the same page as `row`. It lets go of the pages that end before `first_needed`.
    pub fn rows_around(&mut self, row: usize, rows: &Range<usize>, first_needed: usize) -> Result<PageRows<'_>> {
        self.held.retain(|page| page.rows.end > first_needed);
        let index = match self.held.iter().position(|page| page.rows.contains(&row)) {
            Some(index) => index,
            None => self.load(row).map_err(|error| self.blame(error))?,
        };
        let page = &mut self.held[index];
        let dictionary = self.dictionary.as_ref().filter(|_| page.has_codes());
        let first_row = page.rows.start.max(rows.start);
        Ok(PageRows { leaf: &self.pages.leaf, rows: page.enter(rows), first_row, dictionary })
    }

    fn load(&mut self, row: usize) -> Result<usize> {
        // The first page follows the dictionary, so this order reads the file in order.
        if row == 0 {
            self.dictionary(usize::MAX)?;
        }
        let (start, header) = self.pages.find(row)?;
        let page = self.pages.read(start.offset, header)?;
        let page = DataPage::new(&self.pages.leaf, page, start.row)?;
        if page.has_codes() && self.dictionary(usize::MAX)?.is_none() {
            fail!(Data, "a page has codes, but its chunk has no dictionary");
        }
        self.held.push(page);
        Ok(self.held.len() - 1)
    }

    /// A piece for an evaluator that is scanning `window`, and counts `row` from its start.
    pub fn piece(&mut self, row: usize, window: &Range<usize>) -> Result<Piece<'_>> {
        let row = window.start + row;
        let first_needed = if self.is_returned { window.start } else { row };
        let PageRows { leaf, rows, first_row, dictionary } = self.rows_around(row, window, first_needed)?;
        let mut column = rows.column(leaf, leaf.ty);
        if let Some(dictionary) = dictionary {
            column = column.with_dictionary(dictionary.column(leaf)).with_dictionary_id(dictionary.id);
        }
        Ok(Piece { column, first_row: first_row - window.start })
    }
}
