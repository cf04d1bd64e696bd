//! Random access to the strings of a page.

use crate::error::Result;
use arrow_buffer::{BooleanBuffer, Buffer};
use bitsieve::api::{Column, Type};
use std::ops::Range;

/// Where each row's string lies in `data`. They ascend, and those of null rows are empty.
pub struct Spans {
    pub data: Buffer,
    pub starts: Vec<i32>,
    pub sizes: Vec<i32>,
}

impl Spans {
    pub fn plain(data: Buffer, rows: usize, defined: Option<&BooleanBuffer>) -> Result<Self> {
        Self::new(&data, Column::parquet_plain(Type::Bytes, &data, rows), defined)
    }

    pub fn delta_length(data: Buffer, rows: usize, defined: Option<&BooleanBuffer>) -> Result<Self> {
        Self::new(&data, Column::parquet_delta_length(&data, rows), defined)
    }

    fn new(data: &Buffer, column: Column, defined: Option<&BooleanBuffer>) -> Result<Self> {
        match defined {
            Some(defined) => Ok(Self::of(data, &column.with_validity(defined.into()))?.with_empty_nulls(defined)),
            None => Self::of(data, &column),
        }
    }

    fn of(data: &Buffer, column: &Column) -> Result<Self> {
        let decoded = column.compact(None)?;
        let (starts, sizes) = decoded.spans().expect("a page of strings is decoded to spans");
        Ok(Self { data: data.clone(), starts: starts.to_vec(), sizes: sizes.to_vec() })
    }

    fn with_empty_nulls(mut self, defined: &BooleanBuffer) -> Self {
        let mut end = 0;
        for ((start, size), is_defined) in self.starts.iter_mut().zip(&mut self.sizes).zip(defined) {
            (*start, *size) = if is_defined { (*start, *size) } else { (end, 0) };
            end = *start + *size;
        }
        self
    }

    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn range(&self, row: usize) -> Range<usize> {
        let start = self.starts[row] as usize;
        start..start + self.sizes[row] as usize
    }

    pub fn get(&self, row: usize) -> &[u8] {
        &self.data[self.range(row)]
    }

    pub fn column(&self, rows: Range<usize>) -> Column<'_> {
        Column::spans(&self.starts[rows.clone()], &self.sizes[rows], &self.data)
    }
}
