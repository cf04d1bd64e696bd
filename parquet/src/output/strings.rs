//! Arrays of string views. Where many rows pass, the views point into their page or dictionary and nothing is copied.
//! Where few do, their strings are copied, so that a small batch doesn't keep a large page alive.

use super::Codes;
use crate::chunk::PageRows;
use crate::error::{Result, fail};
use crate::page::{Entries, Spans, Values};
use crate::pool::{Pool, grow};
use arrow_array::builder::make_view;
use arrow_array::{ArrayRef, BinaryViewArray, StringViewArray};
use arrow_buffer::{Buffer, MutableBuffer, NullBuffer, ScalarBuffer};
use arrow_schema::DataType;
use bitsieve::api::Bitmap;
use std::ops::Range;
use std::sync::Arc;

/// Strings are copied if fewer than one in this many are wanted.
const SPARSE_ONE_IN: usize = 8;
/// A view holds a string of this many bytes itself.
const INLINE_BYTES: usize = 12;
const VIEW_BYTES: usize = size_of::<u128>();
/// The dictionary is the first block of every batch, so that the views of its entries serve them all.
const DICTIONARY_BLOCK: usize = 0;

pub struct Strings {
    is_text: bool,
    views: Option<MutableBuffer>,
    pool: Pool,
    blocks: Vec<Buffer>,
    /// A view of each entry of the dictionary with this id.
    entry_views: Vec<u128>,
    dictionary_id: u64,
}

impl Strings {
    pub fn new(data_type: &DataType) -> Self {
        let (views, pool, entry_views) = Default::default();
        let is_text = *data_type == DataType::Utf8View;
        Self { is_text, views, pool, blocks: vec![Buffer::default()], entry_views, dictionary_id: 0 }
    }

    /// Decodes into these `rows` of the batch, all of whose rows are from one row group.
    pub fn append(&mut self, page: &PageRows, selection: Option<Bitmap>, rows: Range<usize>) -> Result {
        let mut views = self.views.take().map_or_else(|| self.pool.take(0), Ok)?;
        grow(&mut views, rows.end * VIEW_BYTES)?;
        let out = bytemuck::cast_slice_mut(&mut views[rows.start * VIEW_BYTES..rows.end * VIEW_BYTES]);
        match (page.rows.values, page.dictionary.map(|dictionary| (&dictionary.entries, dictionary.id))) {
            (Values::Strings(spans), _) => self.of_page(spans, page.rows.range.clone(), selection, out)?,
            (_, Some((Entries::Strings(entries), id))) => {
                self.of_codes(&Codes::new(page, selection)?, entries, id, out)?;
            }
            _ => unreachable!("a page of strings has spans or codes"),
        }
        self.views = Some(views);
        Ok(())
    }

    fn of_page(&mut self, spans: &Spans, rows: Range<usize>, selection: Option<Bitmap>, out: &mut [u128]) -> Result {
        let selected = selection.map(|selection| selection.indices().map(|index| rows.start + index));
        let block = match selected {
            Some(selected) if out.len() * SPARSE_ONE_IN < rows.len() => {
                return self.copy(selected.map(|row| spans.get(row)), out);
            }
            Some(selected) => self.share(spans, rows.clone(), selected, self.blocks.len(), out)?,
            None => self.share(spans, rows.clone(), rows.clone(), self.blocks.len(), out)?,
        };
        self.blocks.push(block);
        Ok(())
    }

    fn of_codes(&mut self, codes: &Codes, entries: &Spans, id: u64, out: &mut [u128]) -> Result {
        if id != self.dictionary_id {
            if out.len() * SPARSE_ONE_IN * SPARSE_ONE_IN < entries.len() {
                codes.check(entries.len())?;
                let string =
                    |(row, code): (usize, &u32)| if codes.is_null(row) { &[] } else { entries.get(*code as usize) };
                return self.copy(codes.all().iter().enumerate().map(string), out);
            }
            let all = 0..entries.len();
            let mut entry_views = std::mem::take(&mut self.entry_views);
            entry_views.resize(entries.len(), 0);
            self.share(entries, all.clone(), all, DICTIONARY_BLOCK, &mut entry_views)?;
            (self.entry_views, self.dictionary_id) = (entry_views, id);
        }
        self.blocks[DICTIONARY_BLOCK] = block_of(entries, 0..entries.len()).1;
        codes.look_up(&self.entry_views, |view| view, out)
    }

    /// Writes a view of each of the `wanted` rows, and gives the block that they point into, which holds all of `rows`.
    fn share(
        &self,
        spans: &Spans,
        rows: Range<usize>,
        wanted: impl Iterator<Item = usize>,
        block_index: usize,
        out: &mut [u128],
    ) -> Result<Buffer> {
        let (base, block) = block_of(spans, rows);
        // The lengths that lie between PLAIN strings are nearly always ASCII, so one check usually covers the block.
        let needs_checks = self.is_text && !block.is_ascii();
        let text = if needs_checks { simdutf8::basic::from_utf8(&block).ok() } else { None };
        let bytes = block.as_slice();
        let mut are_valid = true;
        wanted.enumerate().for_each(|(index, row)| {
            let Range { start, end } = spans.range(row);
            let range = start - base..end - base;
            if needs_checks && text.is_none_or(|text| text.get(range.clone()).is_none()) {
                are_valid &= simdutf8::basic::from_utf8(&bytes[range.clone()]).is_ok();
            }
            out[index] = view(bytes, range, block_index);
        });
        if are_valid { Ok(block) } else { fail!(Data, "a string is not valid UTF-8") }
    }

    fn copy<'s>(&mut self, strings: impl Iterator<Item = &'s [u8]>, out: &mut [u128]) -> Result {
        let mut block = Vec::new();
        for (out, string) in out.iter_mut().zip(strings) {
            if self.is_text && simdutf8::basic::from_utf8(string).is_err() {
                fail!(Data, "a string is not valid UTF-8");
            }
            // Rows that share a long entry may fill more than a view's offset can reach.
            if block.len() + string.len() > i32::MAX as usize {
                self.blocks.push(Buffer::from_vec(std::mem::take(&mut block)));
            }
            *out = make_view(string, self.blocks.len() as u32, block.len() as u32);
            if string.len() > INLINE_BYTES {
                block.extend_from_slice(string);
            }
        }
        self.blocks.extend((!block.is_empty()).then(|| Buffer::from_vec(block)));
        Ok(())
    }

    pub fn finish(&mut self, rows: usize, nulls: Option<NullBuffer>) -> ArrayRef {
        let views = ScalarBuffer::from(self.pool.share(self.views.take().unwrap_or_default(), rows * VIEW_BYTES));
        let blocks = std::mem::replace(&mut self.blocks, vec![Buffer::default()]).into();
        // SAFETY: `append` wrote each row's view, null rows too, from a string within the block that it names. It
        // checked each string of a text column for UTF-8. The caller made `nulls` with a bit for each row.
        unsafe {
            match self.is_text {
                true => Arc::new(StringViewArray::new_unchecked(views, blocks, nulls)),
                false => Arc::new(BinaryViewArray::new_unchecked(views, blocks, nulls)),
            }
        }
    }
}

/// The bytes from the first of `rows` to the last, and where they start.
fn block_of(spans: &Spans, rows: Range<usize>) -> (usize, Buffer) {
    let Some(last) = rows.clone().last() else { return Default::default() };
    let start = spans.range(rows.start).start;
    (start, spans.data.slice_with_length(start, spans.range(last).end - start))
}

/// As Arrow's `make_view`, but with no branch on the size, which is seldom predictable.
#[inline(always)]
fn view(block: &[u8], range: Range<usize>, block_index: usize) -> u128 {
    let size = range.len();
    let Some(head) = block[range.start..].first_chunk().map(|head| u128::from_le_bytes(*head)) else {
        return make_view(&block[range.clone()], block_index as u32, range.start as u32);
    };
    const KEPT_BYTES: [u128; INLINE_BYTES + 2] = {
        let mut masks = [u32::MAX as u128; INLINE_BYTES + 2];
        let mut size = 0;
        while size <= INLINE_BYTES {
            masks[size] = (1 << (8 * size)) - 1;
            size += 1;
        }
        masks
    };
    let place = if size > INLINE_BYTES { block_index as u64 | (range.start as u64) << 32 } else { 0 };
    size as u128 | (head & KEPT_BYTES[size.min(INLINE_BYTES + 1)]) << 32 | u128::from(place) << 64
}
