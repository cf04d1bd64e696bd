//! Each way of passing over rows is used, and loses none.

use crate::files::{ROWS, ids, key, open, orders, small_pages, write};
use bitsieve_parquet::{Metrics, ScanBuilder};

fn run(settings: ScanBuilder) -> (Vec<i64>, Metrics) {
    let mut scan = settings.build().unwrap();
    (ids(&mut scan), scan.metrics())
}

#[test]
fn statistics_and_the_page_index() {
    let bytes = write(&orders(), small_pages());
    let size = bytes.len() as u64;
    let file = open(bytes);
    let (ids, metrics) = run(file.scan().expr(file.column(&["id"]).unwrap().between(12_500, 12_600)));
    assert_eq!(ids, Vec::from_iter(12_500..=12_600));
    assert_eq!((metrics.row_groups_passed_over, metrics.pages_read, metrics.rows_passed), (3, 3, 101));
    assert!(
        metrics.pages_passed_over >= 9 && metrics.bytes_passed_over > size * 9 / 10 && metrics.bytes_read < size / 3
    );
}

#[test]
fn rows_that_all_pass_are_counted_without_a_page() {
    let file = open(write(&orders(), small_pages()));
    let mut scan = file.scan().expr(file.column(&["id"]).unwrap().ge(3000)).columns([""; 0]).build().unwrap();
    assert_eq!(scan.by_ref().map(|batch| batch.unwrap().num_rows()).sum::<usize>(), 37_000);
    assert_eq!(scan.metrics().pages_read, 0);
}

#[test]
fn a_page_that_is_tested_and_returned_is_read_once() {
    let file = open(write(&orders(), small_pages()));
    let (ids, metrics) =
        run(file.scan().expr((file.column(&["id"]).unwrap() % 2).eq(0)).columns(["id"]).batch_rows(77));
    assert_eq!((ids.len(), metrics.pages_read), (20_000, 40));
}

#[test]
fn dictionaries() {
    let file = open(write(&orders(), small_pages()));
    let by_mail = file.column(&["mode"]).unwrap().eq("MAIL");
    for condition in [by_mail.clone(), by_mail & (file.column(&["key"]).unwrap() % 2).eq(0)] {
        let (ids, metrics) = run(file.scan().expr(condition));
        assert_eq!((ids, metrics.row_groups_passed_over), (vec![ROWS - 1], 3));
    }
}

#[test]
fn bloom_filters() {
    let properties = small_pages().set_column_bloom_filter_fpp("key".into(), 0.0001);
    let file = open(write(&orders(), properties));
    let wanted = key(25_000);
    let promised = file.scan().expr(file.column(&["key"]).unwrap().eq(wanted)).keys(1, [wanted.to_le_bytes().to_vec()]);
    let (ids, metrics) = run(promised);
    assert_eq!((ids, metrics.row_groups_passed_over), (vec![25_000], 3));

    #[cfg(feature = "sql")]
    for (clause, expected, passed_over) in [
        (format!("id >= 0 AND (key IN (1001, {wanted}.0) OR 1003 = key)"), vec![25_000], 3),
        (format!("key = {wanted} OR id + 0 = 7"), vec![7, 25_000], 0),
        (format!("NOT key = {wanted} AND id = 7"), vec![7], 3),
    ] {
        let (ids, metrics) = run(file.scan().sql(&clause));
        assert_eq!((ids, metrics.row_groups_passed_over), (expected, passed_over), "{clause}");
    }
}
