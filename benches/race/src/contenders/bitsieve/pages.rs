//! bitsieve on Parquet pages: as they are stored, or after the `parquet` crate has decoded them.

use std::ptr;
use std::sync::Arc;

use arrow_array::{ArrayRef, UInt32Array, new_empty_array};
use arrow_buffer::BooleanBuffer;
use arrow_schema::DataType;

use super::abi::{self, Descriptor, Error, Mask, api};
use super::column::{Column, mask};
use super::output::Memory;
use super::{NAME, compile};
use crate::case::Contender;
use crate::contenders::parquet::Decoded;
use crate::data::pages::{Encoding, PAGE_ROWS, Page};
use crate::expr::Expr;

/// A page of each column, and the rows to test.
#[derive(Clone)]
pub struct Pages {
    pub columns: Vec<Page>,
    pub selection: Option<BooleanBuffer>,
}

/// The entries of the page's dictionary, or else an empty column of its type.
pub(super) fn values(page: &Page) -> Column {
    Column::of(&match &page.encoding {
        Encoding::Codes(_, dictionary) => dictionary.clone(),
        Encoding::PlainText => new_empty_array(&DataType::Utf8),
        Encoding::PlainI64 => new_empty_array(&DataType::Int64),
    })
}

fn hybrid(data: &[u8], width: u8, rows: usize) -> Descriptor {
    Descriptor { width: width.into(), ..stored(abi::TYPE_U32, abi::LAYOUT_PARQUET_RLE, data, rows) }
}

fn stored(kind: u32, layout: u32, data: &[u8], length: usize) -> Descriptor {
    Descriptor { kind, layout, length, data: data.as_ptr().cast(), data_size: data.len(), ..Descriptor::default() }
}

pub(super) fn encoded(page: &Page, values: &Column) -> Descriptor {
    match page.encoding {
        Encoding::Codes(width, _) => {
            Descriptor { dictionary: &values.descriptor, ..hybrid(&page.data, width, page.rows) }
        }
        _ => stored(values.descriptor.kind, abi::LAYOUT_PARQUET_PLAIN, &page.data, page.rows),
    }
}

/// Turns the definition levels into validity, and tests the pages as they are.
pub fn in_place(expr: &Expr, batches: &[Pages]) -> Contender {
    let validities: Vec<_> =
        batches[0].columns.iter().map(|_| Memory::new(&DataType::Boolean, PAGE_ROWS, 0).output(false)).collect();
    let defined = Column::constant(&(Arc::new(UInt32Array::from(vec![1])) as ArrayRef), 1);
    let mut error = Error::new();
    evaluate(expr, batches, move |index, page, values| {
        let mut descriptor = encoded(page, values);
        if let Some(levels) = &page.levels {
            let levels = hybrid(levels, 1, page.rows);
            let out = &validities[index];
            // SAFETY: the page and the constant are alive, and `out` has room for a page.
            error.check(|error| unsafe { (api().compare)(&levels, abi::EQ, &defined.descriptor, 0, None, out, error) });
            descriptor.validity = Mask { words: out.values.cast(), offset: 0 };
        }
        descriptor
    })
}

/// Gives the same evaluator plain columns. Dictionaries stay dictionaries.
pub fn decoded_first(expr: &Expr, batches: &[Pages]) -> Contender {
    let mut decoded: Vec<_> = batches[0].columns.iter().map(|_| Decoded::default()).collect();
    let describe = move |index: usize, page: &Page, values: &Column| {
        let decoded = &mut decoded[index];
        decoded.fill(page);
        let validity = decoded.validity.as_ref().map(mask).unwrap_or_default();
        let flat = Descriptor { length: page.rows, validity, ..Descriptor::default() };
        match page.encoding {
            Encoding::Codes(..) => Descriptor {
                kind: abi::TYPE_U32,
                values: decoded.codes.as_ptr().cast(),
                dictionary: &values.descriptor,
                ..flat
            },
            Encoding::PlainI64 => Descriptor { kind: abi::TYPE_I64, values: decoded.numbers.as_ptr().cast(), ..flat },
            Encoding::PlainText => Descriptor {
                values: decoded.offsets.as_ptr().cast(),
                validity,
                ..stored(abi::TYPE_BYTES, abi::LAYOUT_OFFSETS32, &decoded.text, page.rows)
            },
        }
    };
    evaluate(expr, batches, describe).named("decoding first")
}

/// Runs one evaluator on each batch. A column's pages share its dictionary, which is therefore tested once.
fn evaluate(
    expr: &Expr,
    batches: &[Pages],
    mut describe: impl FnMut(usize, &Page, &Column) -> Descriptor + 'static,
) -> Contender {
    let values: Vec<_> = batches[0].columns.iter().map(values).collect();
    let filter = compile::filter(expr, &values);
    let mut evaluator = ptr::null_mut();
    let mut error = Error::new();
    // SAFETY: the filter is never freed.
    error.check(|error| unsafe { (api().evaluator_new)(filter, &mut evaluator, error) });
    let ids = vec![1; values.len()];
    let memory = Memory::new(&DataType::Boolean, PAGE_ROWS, 0);
    let out = memory.output(false);
    let mut columns = Vec::new();
    let call = move |batch: &Pages| {
        columns.clear();
        columns.extend(batch.columns.iter().enumerate().map(|(index, page)| describe(index, page, &values[index])));
        let selection = batch.selection.as_ref().map(mask);
        let rows = columns[0].length;
        // SAFETY: `batch`, `values` and `describe` own what the descriptors point to, and `out` has room for a page.
        error.check(|error| unsafe {
            (api().evaluator_run)(
                evaluator,
                columns.as_ptr(),
                ids.as_ptr(),
                ids.len(),
                rows,
                0,
                selection.as_ref(),
                &out,
                error,
            )
        });
        rows
    };
    Contender::new(NAME, batches.to_vec(), call, |_, rows| memory.result(&DataType::Boolean, rows, false))
}

/// Decodes the selected codes of each page.
pub fn decode(pages: &[(Page, BooleanBuffer)]) -> Contender {
    let dictionary = values(&pages[0].0);
    let memory = Memory::new(&DataType::UInt32, PAGE_ROWS, 0);
    let buffers = memory.buffers(false);
    let mut error = Error::new();
    let call = move |(page, selection): &(Page, BooleanBuffer)| {
        let mut result = Descriptor::default();
        let page = encoded(page, &dictionary);
        // SAFETY: the page, its dictionary and the selection are alive, and `buffers` has room for a page.
        error.check(|error| unsafe { (api().compact)(&page, &mask(selection), &buffers, &mut result, error) });
        result.length
    };
    Contender::new(NAME, pages.to_vec(), call, |_, rows| memory.result(&DataType::UInt32, rows, false))
}
