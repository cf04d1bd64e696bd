//! Filters that arrive during a scan.

use crate::files::{ROWS, ids, ids_of, key, open, orders, small_pages, write};
use arrow_array::{ArrayRef, BinaryArray, RecordBatch};
use bitsieve::api::Filter;
use std::sync::Arc;

#[test]
fn an_attached_filter_holds_from_the_next_batch_until_it_is_replaced() {
    // The `parquet` crate decodes the second column, so with it a whole row group is tested at once.
    let bytes: ArrayRef = Arc::new(BinaryArray::from_iter_values((0..ROWS).map(i64::to_le_bytes)));
    let orders = orders();
    let table =
        RecordBatch::try_from_iter([("id", orders["id"].clone()), ("bytes", bytes), ("key", orders["key"].clone())]);
    let file = open(write(&table.unwrap(), small_pages()));
    let [id, key_column] = ["id", "key"].map(|name| file.column(&[name]).unwrap());
    for columns in [&["id"][..], &["id", "bytes"]] {
        let mut scan = file.scan().columns(columns.iter().copied()).batch_rows(100).build().unwrap();
        assert_eq!(ids_of(&scan.next_batch().unwrap().unwrap()), Vec::from_iter(0..100));

        scan.attach(5, &Filter::new(&(key_column.lt(40_000) & id.lt(1500))).unwrap()).unwrap();
        let passed: Vec<_> = (100..).filter(|id| key(*id) < 40_000).take(100).collect();
        assert_eq!(ids_of(&scan.next_batch().unwrap().unwrap()), passed);
        assert_eq!(scan.position(), passed[99] as u64 + 1);

        scan.detach(5).unwrap();
        scan.attach(0, &Filter::new(&id.lt(15_000)).unwrap()).unwrap();
        assert_eq!(ids(&mut scan), Vec::from_iter(passed[99] + 1..15_000));
        assert_eq!((scan.metrics().row_groups_passed_over, scan.position()), (2, ROWS as u64));
    }
}

#[test]
fn an_optional_filter_prunes_and_loses_no_row_that_passes() {
    let file = open(write(&orders(), small_pages()));
    let mut scan = file.scan().build().unwrap();
    let threshold = Filter::new(&file.column(&["id"]).unwrap().ge(38_500)).unwrap();
    scan.attach_optional(63, &threshold).unwrap();
    assert!(scan.attach(64, &threshold).is_err());
    let ids = ids(&mut scan);
    assert!(ids.len() <= 2000 && ids.ends_with(&Vec::from_iter(38_500..ROWS)));
}
