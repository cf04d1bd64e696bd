//! What a file's statistics say of a column, less what can't be trusted.

use crate::file::Contents;
use crate::leaf::{Conversion, Leaf};
use crate::page::PageStart;
use crate::repair::Repair;
use crate::thrift::{Reader, kind};
use arrow_buffer::Buffer;
use bitsieve::api::Type;
use parquet::basic::{ColumnOrder, SortOrder};
use parquet::data_type::AsBytes;
use parquet::file::page_index::column_index::{ColumnIndexMetaData, PrimitiveColumnIndex};
use parquet::file::page_index::index_reader::decode_column_index;
use std::ops::Range;

/// What is known of one column in some rows.
#[derive(Clone, Default)]
pub struct Summary {
    pub rows: usize,
    /// Repaired and converted, with no length before them.
    pub bounds: Option<[Buffer; 2]>,
    pub nulls: Option<i64>,
    pub nans: Option<i64>,
}

/// The first row and the summary of each page of a chunk, or of the whole chunk as one.
pub struct PageSummaries(Vec<(usize, Summary)>);

impl Summary {
    pub fn of_chunk(file: &Contents, group: usize, leaf: &Leaf) -> Self {
        let statistics = file.metadata.row_group(group).column(leaf.index).statistics();
        let bounds = statistics.and_then(|statistics| {
            let bounds = [statistics.min_bytes_opt()?, statistics.max_bytes_opt()?];
            trusted_bounds(file, leaf, bounds, statistics.is_min_max_deprecated(), statistics.max_is_exact())
        });
        let nulls = statistics.and_then(|statistics| statistics.null_count_opt()).map(|count| count as i64);
        let nans = statistics.and_then(|statistics| statistics.nan_count_opt()).map(|count| count as i64);
        Self { rows: file.group_rows(group), bounds, nulls: trusted_nulls(file, leaf, nulls), nans }
    }
}

impl PageSummaries {
    pub fn whole(summary: Summary) -> Self {
        Self(vec![(0, summary)])
    }

    /// `None` if the column index is damaged, or has other pages than the offset index.
    pub fn of_index(file: &Contents, leaf: &Leaf, column_index: &[u8], starts: &[PageStart]) -> Option<Self> {
        // The `parquet` crate allocates what a list claims.
        Reader(column_index).skip(kind::STRUCT).ok()?;
        let index = decode_column_index(column_index, leaf.descriptor.physical_type()).ok()?;
        let pages = starts.len() - 1;
        let fits = |counts: Option<&Vec<i64>>| counts.is_none_or(|counts| counts.len() == pages);
        if index.num_pages() != pages as u64 || !fits(index.null_counts()) || !fits(index.nan_counts()) {
            return None;
        }
        let summary = |page: usize| Summary {
            rows: starts[page + 1].row - starts[page].row,
            bounds: page_bounds(&index, page).and_then(|bounds| trusted_bounds(file, leaf, bounds, false, false)),
            nulls: trusted_nulls(file, leaf, index.null_count(page)),
            nans: index.nan_count(page).filter(|count| *count >= 0),
        };
        Some(Self((0..pages).map(|page| (starts[page].row, summary(page))).collect()))
    }

    pub fn first_rows(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|(first_row, _)| *first_row)
    }

    /// What follows for some rows of one page. Its bounds still hold, but a count only if it is none or all.
    pub fn of(&self, rows: &Range<usize>) -> Summary {
        let (_, page) = &self.0[self.0.partition_point(|(first_row, _)| *first_row <= rows.start) - 1];
        let share = |count| match count {
            0 => Some(0),
            _ if rows.len() == page.rows => Some(count),
            _ => (count == page.rows as i64).then_some(rows.len() as i64),
        };
        let (nulls, nans) = (page.nulls.and_then(share), page.nans.and_then(share));
        Summary { rows: rows.len(), bounds: page.bounds.clone(), nulls, nans }
    }
}

fn page_bounds(index: &ColumnIndexMetaData, page: usize) -> Option<[&[u8]; 2]> {
    fn numbers<T: AsBytes>(index: &PrimitiveColumnIndex<T>, page: usize) -> Option<[&[u8]; 2]> {
        Some([index.min_value(page)?.as_bytes(), index.max_value(page)?.as_bytes()])
    }
    match index {
        ColumnIndexMetaData::BOOLEAN(index) => numbers(index, page),
        ColumnIndexMetaData::INT32(index) => numbers(index, page),
        ColumnIndexMetaData::INT64(index) => numbers(index, page),
        ColumnIndexMetaData::FLOAT(index) => numbers(index, page),
        ColumnIndexMetaData::DOUBLE(index) => numbers(index, page),
        ColumnIndexMetaData::BYTE_ARRAY(index) | ColumnIndexMetaData::FIXED_LEN_BYTE_ARRAY(index) => {
            Some([index.min_value(page)?, index.max_value(page)?])
        }
        ColumnIndexMetaData::INT96(_) => None,
    }
}

fn trusted_nulls(file: &Contents, leaf: &Leaf, claimed: Option<i64>) -> Option<i64> {
    match leaf.descriptor.max_def_level() {
        0 => Some(0),
        _ => claimed.filter(|count| *count >= 0 && !file.writer.miscounts_nulls),
    }
}

fn trusted_bounds(
    file: &Contents,
    leaf: &Leaf,
    bounds: [&[u8]; 2],
    are_deprecated: bool,
    is_maximum_exact: bool,
) -> Option<[Buffer; 2]> {
    if !is_ordered(file, leaf, are_deprecated) {
        return None;
    }
    if leaf.ty == Type::Bytes {
        // A maximum that was cut short should have been raised too. In case it wasn't, go past all text that starts so.
        let raised: &[u8] = if is_maximum_exact { &[] } else { &[0xff] };
        return Some([bounds[0].into(), [bounds[1], raised].concat().into()]);
    }
    let prepare = |bound: &[u8]| {
        let prepared =
            leaf.prepare(bound.into(), 1).ok().filter(|_| leaf.stored_size().is_none_or(|size| size == bound.len()))?;
        let is_sign_extended = matches!(leaf.repair, Some(Repair::Mask(_))) && *prepared != *bound;
        // A writer that met a NaN may have got the other bound wrong too.
        let is_nan = match leaf.ty {
            Type::F32 => bytemuck::pod_read_unaligned::<f32>(&prepared).is_nan(),
            Type::F64 => bytemuck::pod_read_unaligned::<f64>(&prepared).is_nan(),
            _ => false,
        };
        (!is_sign_extended && !is_nan).then_some(prepared)
    };
    Some([prepare(bounds[0])?, prepare(bounds[1])?])
}

/// Whether the writer ordered the values as a filter does.
fn is_ordered(file: &Contents, leaf: &Leaf, are_deprecated: bool) -> bool {
    let orders = file.metadata.file_metadata().column_orders();
    let order = orders.and_then(|orders| orders.get(leaf.index)).copied().unwrap_or(ColumnOrder::UNDEFINED);
    // The deprecated bounds, and those of a file with no orders, took every type as signed.
    let is = |wanted| order == ColumnOrder::TYPE_DEFINED_ORDER(wanted) && !are_deprecated;
    match (leaf.ty, leaf.conversion) {
        _ if order == ColumnOrder::UNKNOWN => false,
        (_, Some(Conversion::Int96ToMicroseconds | Conversion::PadDecimal)) => false,
        (_, Some(Conversion::HalfToFloat)) => is(SortOrder::SIGNED) || order == ColumnOrder::IEEE_754_TOTAL_ORDER,
        (Type::I128, _) => is(SortOrder::SIGNED) && !file.writer.misorders_decimals,
        (Type::Bytes | Type::U32 | Type::U64, _) => is(SortOrder::UNSIGNED),
        _ => true,
    }
}
