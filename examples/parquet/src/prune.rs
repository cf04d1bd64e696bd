//! Deciding row groups, and then ranges of their rows, from statistics alone.

use crate::clause::Clause;
use crate::field::Field;
use crate::plain::PlainValues;
use anyhow::{Result, ensure};
use bitsieve::api::{Bitmap, Column, Statistics, Type, Verdict};
use parquet::basic::{ColumnOrder, Type as Physical};
use parquet::data_type::AsBytes;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::page_index::column_index::{ColumnIndexMetaData, PrimitiveColumnIndex};
use std::ops::Range;

/// What the file says of one column in some rows.
#[derive(Clone, Copy, Default)]
struct Summary<'m> {
    bounds: Option<[&'m [u8]; 2]>,
    rows: usize,
    nulls: Option<i64>,
    nans: Option<i64>,
}

/// A verdict for each row group.
pub fn row_groups(metadata: &ParquetMetaData, clause: &Clause) -> Result<Vec<Verdict>> {
    let groups = 0..metadata.num_row_groups();
    let summaries = |field| groups.clone().map(|group| chunk_summary(metadata, group, field)).collect();
    verdicts(clause, clause.fields.iter().map(summaries).collect(), groups.len())
}

/// Verdicts for consecutive ranges of a group's rows. The pages of different columns need not line up, so a range ends
/// wherever any column's page does.
pub fn pages(metadata: &ParquetMetaData, group: usize, clause: &Clause) -> Result<Vec<(Range<usize>, Verdict)>> {
    let columns: Vec<_> =
        clause.fields.iter().map(|field| page_summaries(metadata, group, field)).collect::<Result<_>>()?;
    let mut edges: Vec<_> = columns.iter().flatten().map(|(first_row, _)| *first_row).collect();
    edges.push(metadata.row_group_num_rows(group)?);
    edges.sort_unstable();
    edges.dedup();
    let zones: Vec<_> = edges.windows(2).map(|pair| pair[0]..pair[1]).collect();

    let summaries = columns.iter().map(|pages| {
        let page_at = |row| pages[pages.partition_point(|(first_row, _)| *first_row <= row) - 1].1;
        zones.iter().map(|zone| page_at(zone.start).part(zone.len())).collect()
    });
    let verdicts = verdicts(clause, summaries.collect(), zones.len())?;
    Ok(zones.into_iter().zip(verdicts).collect())
}

impl Summary<'_> {
    /// What follows for some of its rows. Bounds still hold, but a count only if it is none or all.
    fn part(self, rows: usize) -> Self {
        let share = |count| match count {
            0 => Some(0),
            _ => (count == self.rows as i64).then_some(rows as i64),
        };
        Self { rows, nulls: self.nulls.and_then(share), nans: self.nans.and_then(share), ..self }
    }
}

fn chunk_summary<'m>(metadata: &'m ParquetMetaData, group: usize, field: &Field) -> Summary<'m> {
    let group = metadata.row_group(group);
    let rows = group.num_rows() as usize;
    let Some(statistics) = group.column(field.leaf).statistics() else { return Summary { rows, ..Summary::default() } };
    let bounds = statistics.min_bytes_opt().zip(statistics.max_bytes_opt()).map(Into::into);
    Summary {
        bounds: bounds.filter(|bounds| are_usable(metadata, field, bounds, statistics.is_min_max_deprecated())),
        rows,
        nulls: statistics.null_count_opt().map(|count| count as i64),
        nans: statistics.nan_count_opt().map(|count| count as i64),
    }
}

/// The first row and the summary of each page, or of the whole chunk if it has no page index.
fn page_summaries<'m>(metadata: &'m ParquetMetaData, group: usize, field: &Field) -> Result<Vec<(usize, Summary<'m>)>> {
    let whole = chunk_summary(metadata, group, field);
    let indexes = metadata
        .page_index()
        .and_then(|indexes| indexes.column_index(group, field.leaf).zip(indexes.page_locations(group, field.leaf)));
    let Some((index, locations)) = indexes else { return Ok(vec![(0, whole)]) };
    let edges: Vec<_> = locations.iter().map(|page| page.first_row_index as usize).chain([whole.rows]).collect();
    let is_sound = edges[0] == 0 && edges.is_sorted() && index.num_pages() == locations.len() as u64;
    ensure!(is_sound, "the page index of column {} doesn't fit its row group", field.name());

    let summary = |page: usize| Summary {
        bounds: page_bounds(index, page).filter(|bounds| are_usable(metadata, field, bounds, false)),
        rows: edges[page + 1] - edges[page],
        nulls: index.null_count(page),
        nans: index.nan_count(page),
    };
    Ok((0..locations.len()).map(|page| (edges[page], summary(page))).collect())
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

/// Old writers ordered every type as if it were signed, and new ones may cut a fixed-width bound short.
fn are_usable(metadata: &ParquetMetaData, field: &Field, bounds: &[&[u8]; 2], are_deprecated: bool) -> bool {
    let is_ordered = match metadata.file_metadata().column_order(field.leaf) {
        ColumnOrder::UNKNOWN => false,
        _ if matches!(field.ty, Type::Bool | Type::I32 | Type::I64 | Type::F32 | Type::F64) => true,
        order => matches!(order, ColumnOrder::TYPE_DEFINED_ORDER(_)) && !are_deprecated,
    };
    match field.descriptor.physical_type() {
        Physical::INT96 => false,
        Physical::FIXED_LEN_BYTE_ARRAY => {
            is_ordered && bounds.iter().all(|bound| bound.len() == field.descriptor.type_length() as usize)
        }
        _ => is_ordered,
    }
}

/// `columns` has, for each field of the clause, a summary of each zone.
fn verdicts(clause: &Clause, columns: Vec<Vec<Summary>>, zones: usize) -> Result<Vec<Verdict>> {
    let arrays: Vec<_> = clause.fields.iter().zip(&columns).map(|(field, zones)| Arrays::new(field, zones)).collect();
    let statistics: Vec<_> = clause.fields.iter().zip(&arrays).map(|(field, arrays)| arrays.lend(field)).collect();
    Ok(clause.filter.prune(&statistics, zones)?)
}

/// The summaries of one column, with a row for each zone.
struct Arrays {
    bounds: [PlainValues; 2],
    has_bounds: Vec<u8>,
    /// Of the rows, the nulls and the NaNs, each with its validity.
    counts: [(Vec<i64>, Vec<u8>); 3],
}

impl Arrays {
    fn new(field: &Field, zones: &[Summary]) -> Self {
        let bounds = [0, 1].map(|side| {
            let mut values = PlainValues::default();
            zones.iter().filter_map(|zone| zone.bounds).for_each(|bounds| values.push(field, bounds[side]));
            values
        });
        let counts = |count: fn(&Summary) -> Option<i64>| {
            (zones.iter().map(|zone| count(zone).unwrap_or(0)).collect(), bits(zones, |zone| count(zone).is_some()))
        };
        Self {
            bounds,
            has_bounds: bits(zones, |zone| zone.bounds.is_some()),
            counts: [counts(|zone| Some(zone.rows as i64)), counts(|zone| zone.nulls), counts(|zone| zone.nans)],
        }
    }

    fn lend(&self, field: &Field) -> Statistics<'_> {
        let zones = self.counts[0].0.len();
        let known = |column, validity| Some(Column::with_validity(column, Bitmap::new(validity).slice(0, zones)));
        let [minimum, maximum] =
            self.bounds.each_ref().map(|it| known(field.plain(&it.bytes, zones), &self.has_bounds));
        let [rows, nulls, nans] = self.counts.each_ref().map(|(counts, valid)| known(Column::numbers(counts), valid));
        Statistics { minimum, maximum, rows, nulls, nans }
    }
}

fn bits(zones: &[Summary], test: impl Fn(&Summary) -> bool) -> Vec<u8> {
    zones.chunks(8).map(|eight| eight.iter().rev().fold(0, |byte, zone| byte << 1 | u8::from(test(zone)))).collect()
}
