//! One column of one row group, whose pages are decompressed only when they are asked for.

use crate::field::Field;
use crate::page::DataPage;
use crate::plain::to_plain;
use anyhow::{Context, Error, Result, bail, ensure};
use bitsieve::api::{Compacted, Piece, Source};
use parquet::basic::Encoding;
use parquet::column::page::{PageMetadata, PageReader};

pub struct Chunk<'f> {
    field: &'f Field,
    group: usize,
    pages: Box<dyn PageReader>,
    /// The first row of the next page.
    next_row: usize,
    dictionary: Option<Compacted<'static>>,
    /// The page that is on loan.
    page: Option<DataPage>,
    pub pages_read: usize,
    pub pages_passed_over: usize,
}

impl<'f> Chunk<'f> {
    pub fn new(field: &'f Field, group: usize, pages: Box<dyn PageReader>) -> Self {
        Self { field, group, pages, next_row: 0, dictionary: None, page: None, pages_read: 0, pages_passed_over: 0 }
    }

    /// Counts the pages that are left as passed over.
    pub fn finish(&mut self) -> Result<()> {
        while let Some(header) = self.pages.peek_next_page()? {
            self.pages_passed_over += usize::from(!header.is_dict);
            self.pages.skip_next_page()?;
        }
        Ok(())
    }

    /// Passes over the pages that end before `row`, and gives the number of rows in the next.
    fn seek(&mut self, row: usize) -> Result<usize> {
        while let Some(PageMetadata { is_dict, num_rows, num_levels }) = self.pages.peek_next_page()? {
            if is_dict {
                self.read_dictionary()?;
                continue;
            }
            // Outside lists and maps, each level is a row.
            let rows = num_rows.or(num_levels).context("a page has no count of its rows")?;
            if row - self.next_row < rows {
                return Ok(rows);
            }
            self.pages.skip_next_page()?;
            self.pages_passed_over += 1;
            self.next_row += rows;
        }
        bail!("the pages end after {} rows", self.next_row)
    }

    fn read_dictionary(&mut self) -> Result<()> {
        let page = self.pages.get_next_page()?.context("the dictionary page is missing")?;
        ensure!(page.is_dictionary_page(), "a data page stands where the dictionary should");
        ensure!(self.dictionary.is_none(), "there are two dictionaries");
        let entries = page.num_values() as usize;
        let plain = to_plain(self.field, page.buffer().clone(), Encoding::PLAIN, entries)?;
        self.dictionary = Some(self.field.plain(&plain, entries).compact(None)?.into_owned()?);
        Ok(())
    }

    fn read(&mut self, row: usize) -> Result<Piece<'_>> {
        self.page = None;
        let rows = self.seek(row)?;
        let page = self.pages.get_next_page()?.context("a page is missing")?;
        let page = self.page.insert(DataPage::new(self.field, &page)?);
        ensure!(page.rows == rows, "a page has {} values, but should have {rows} rows", page.rows);
        let first_row = self.next_row;
        self.next_row += rows;
        self.pages_read += 1;

        // Each row group has its own dictionary. An id of 0 would promise nothing.
        let column = page.column(self.field, self.dictionary.as_ref())?.with_dictionary_id(self.group as u64 + 1);
        Ok(Piece { column, first_row })
    }
}

impl Source for Chunk<'_> {
    type Error = Error;

    fn fetch(&mut self, row: usize) -> Result<Piece<'_>> {
        let field = self.field;
        self.read(row).with_context(|| format!("in column {}", field.name()))
    }
}
