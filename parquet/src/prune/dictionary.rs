//! Passing over a row group because no entry of a column's dictionary can pass.

use crate::chunk::Chunk;
use crate::error::Result;
use bitsieve::api::{Column, Filter, Statistics, Verdict};
use parquet::basic::Encoding;
use parquet::file::metadata::ColumnChunkMetaData;

// The scan tests the entries again, so this is worth a try only if they are few beside the rows.
const ROWS_PER_TESTED_ENTRY: usize = 16;
/// Pruning takes longer for an entry than a test does.
const ROWS_PER_PRUNED_ENTRY: usize = 1024;
const FEW_ENTRIES: usize = 32;

/// Whether the chunk, which is the filter's `column`, shows that none of its `rows` rows passes.
pub fn excludes(filter: &Filter, column: usize, chunk: &mut Chunk, rows: usize, may_have_nulls: bool) -> Result<bool> {
    if !has_only_codes(chunk.pages.chunk()) {
        return Ok(false);
    }
    let is_only_column = filter.columns().all(|used| used == column);
    let rows_per_entry = if is_only_column { ROWS_PER_TESTED_ENTRY } else { ROWS_PER_PRUNED_ENTRY };
    let leaf = chunk.pages.leaf.clone();
    let Some(dictionary) = chunk.dictionary(FEW_ENTRIES.max(rows / rows_per_entry))? else { return Ok(false) };

    // An entry that no row uses may raise an error, and then proves nothing.
    let fail_all = |values: Column, nulls: &i64| {
        let count = values.rows();
        if is_only_column {
            return filter.run(&vec![values; column + 1], count, None).is_ok_and(|passed| passed.count() == 0);
        }
        // Each value is a zone of one row.
        let mut statistics = vec![Statistics::default(); column];
        let bound = Some(values).filter(|_| *nulls == 0);
        let [rows, nulls] = [&1, nulls].map(|each| Some(Column::constant(each, count)));
        statistics.push(Statistics { minimum: bound.clone(), maximum: bound, rows, nulls, nans: None });
        filter.prune(&statistics, count).is_ok_and(|zones| zones.iter().all(|zone| *zone == Verdict::NonePass))
    };
    Ok(fail_all(dictionary.column(&leaf), &0) && (!may_have_nulls || fail_all(Column::nulls(1), &1)))
}

/// Without counts of the pages, a chunk that lists PLAIN may have it for its dictionary or for its data.
fn has_only_codes(chunk: &ColumnChunkMetaData) -> bool {
    let is_codes = |encoding| matches!(encoding, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY);
    #[expect(deprecated, reason = "old writers list it")]
    let is_levels = |encoding| matches!(encoding, Encoding::RLE | Encoding::BIT_PACKED);
    let encodings = chunk.page_encoding_stats_mask().unwrap_or(chunk.encodings_mask());
    encodings.encodings().any(is_codes)
        && encodings.encodings().all(|encoding| is_codes(encoding) || is_levels(encoding))
}
