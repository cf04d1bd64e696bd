//! Writing files in memory, and reading their rows.

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, Int64Array, RecordBatch, RecordBatchReader, StringViewArray};
use bitsieve_parquet::{ParquetFile, Scan, ScanBuilder};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use std::sync::Arc;

pub const ROWS: i64 = 40_000;

pub fn write(batch: &RecordBatch, properties: WriterPropertiesBuilder) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

pub fn open(bytes: Vec<u8>) -> ParquetFile {
    ParquetFile::open_source("test", bytes).unwrap()
}

/// `id` ascends, `key` is even and scattered, and `mode` has "MAIL" in the last row group only.
pub fn orders() -> RecordBatch {
    let mode = |id| if id == ROWS - 1 { "MAIL" } else { ["AIR", "SHIP"][id as usize % 2] };
    let columns: [(_, ArrayRef); 3] = [
        ("id", Arc::new(Int64Array::from_iter_values(0..ROWS))),
        ("key", Arc::new(Int64Array::from_iter_values((0..ROWS).map(key)))),
        ("mode", Arc::new(StringViewArray::from_iter_values((0..ROWS).map(mode)))),
    ];
    RecordBatch::try_from_iter(columns).unwrap()
}

pub fn key(id: i64) -> i64 {
    2 * (id * 7919 % ROWS)
}

/// Four row groups of ten pages.
pub fn small_pages() -> WriterPropertiesBuilder {
    WriterProperties::builder()
        .set_max_row_group_row_count(Some(10_000))
        .set_data_page_row_count_limit(1000)
        .set_write_batch_size(1000)
        .set_column_dictionary_enabled("id".into(), false)
        .set_column_dictionary_enabled("key".into(), false)
}

pub fn read_all(settings: ScanBuilder) -> RecordBatch {
    let scan = settings.build().unwrap();
    let schema = scan.schema();
    let batches: Vec<_> = scan.map(Result::unwrap).collect();
    batches.iter().flat_map(RecordBatch::columns).for_each(|array| array.to_data().validate_full().unwrap());
    arrow_select::concat::concat_batches(&schema, &batches).unwrap()
}

pub fn ids_of(batch: &RecordBatch) -> Vec<i64> {
    batch["id"].as_primitive::<Int64Type>().values().to_vec()
}

pub fn ids(scan: &mut Scan) -> Vec<i64> {
    scan.flat_map(|batch| ids_of(&batch.unwrap())).collect()
}
