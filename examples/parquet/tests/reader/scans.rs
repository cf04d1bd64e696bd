//! The rows that pass, and the pages that are spared.

use crate::files::{self, GROUP_ROWS, GROUPS, PAGE_ROWS};
use crate::rows::{self, Row};
use parquet::basic::Compression;
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::properties::WriterVersion::{self, PARQUET_1_0, PARQUET_2_0};
use std::fs::{self, File};

/// A row passes if this is `Some(true)`.
type Oracle = fn(&Row) -> Option<bool>;

const NEW_YEAR_1994: i128 = 8766;
const MICROS_A_DAY: i128 = 86_400_000_000;

const CLAUSES: &[(&str, Oracle)] = &[
    ("id >= 0", |_| Some(true)),
    ("id BETWEEN 1403 AND 2101", |row| Some((1403..=2101).contains(&row.int("id")?))),
    ("id < 9 OR due > '1995-03-01'", |row| Some(row.int("id")? < 9 || row.int("due")? > NEW_YEAR_1994 + 424)),
    ("day >= DATE '1994-01-01' and day < due", |row| Some((NEW_YEAR_1994..row.int("due")?).contains(&row.int("day")?))),
    ("price NOT BETWEEN -9.005 AND 19", |row| Some(!(-900..=1900).contains(&row.int("price")?))),
    ("price IS NULL AND id > 2900", |row| Some(row.int("price").is_none() && row.int("id")? > 2900)),
    ("price IS NOT NULL AND wide < -9000000000000000", |row| {
        Some(row.int("price").is_some() && row.int("wide")? < -9 * 10i128.pow(18))
    }),
    ("unsigned > 3900000000", |row| Some(row.int("unsigned")? > 3_900_000_000)),
    ("ratio > 2", |row| Some(row.float("ratio")?.is_nan())),
    ("NOT (ratio <> 0.25 OR flag = TRUE)", |row| Some(row.float("ratio")? == 0.25 && row.int("flag")? == 0)),
    ("mode IN ('MAIL', '') AND note LIKE '%''s note 1_'", |row| {
        let note = row.text("note")?.strip_prefix("it's note 1")?;
        Some(matches!(row.text("mode")?, "MAIL" | "") && note.len() == 1)
    }),
    ("\"mode\" ILIKE 'ü%' AND code > 'bz'", |row| Some(row.text("mode")? == "Ünder sea" && row.text("code")? == "cz")),
    ("stamp <= '1994-01-31 00:00:01'", |row| Some(row.int("stamp")? < (NEW_YEAR_1994 + 31) * MICROS_A_DAY)),
    ("outer.inner = 0.1", |row| Some(row.float("outer")? == f64::from(0.1f32))),
];

fn compare_readers(version: WriterVersion) {
    for (variant, properties) in files::variants(version) {
        let path = files::write(&format!("{variant}-{}", version.as_num()), properties);
        let all = rows::by_the_crate(&path);
        for (clause, oracle) in CLAUSES {
            let expected: Vec<_> = all.iter().filter(|row| oracle(row) == Some(true)).collect();
            assert!(!expected.is_empty(), "{clause} keeps no row, and so shows little");
            let (rows, totals) = rows::by_bitsieve(&path, clause).unwrap();
            assert_eq!((totals.rows_passed, rows.len()), (expected.len(), expected.len()), "{variant}: {clause}");
            rows.iter().zip(expected).for_each(|(row, expected)| assert_eq!(row, expected, "{variant}: {clause}"));
        }
    }
}

#[test]
fn version_1_pages_give_the_crates_rows() {
    compare_readers(PARQUET_1_0);
}

#[test]
fn version_2_pages_give_the_crates_rows() {
    compare_readers(PARQUET_2_0);
}

#[test]
fn statistics_spare_row_groups_and_pages() {
    let path = files::write("pruned", files::usual(PARQUET_1_0));
    // One page holds each end of the range, and the two between pass whole.
    let (_, totals) = rows::by_bitsieve(&path, "id BETWEEN 1600 AND 2300").unwrap();
    assert_eq!((totals.rows_passed, totals.groups_passed_over), (701, GROUPS - 1));
    assert_eq!((totals.pages_read, totals.pages_passed_over), (2, GROUP_ROWS / PAGE_ROWS - 2));
}

#[test]
fn a_page_without_undecided_rows_is_not_read_even_without_statistics() {
    let [.., (_, no_index)] = files::variants(PARQUET_2_0);
    let (_, totals) =
        rows::by_bitsieve(&files::write("unpruned", no_index), "id = 2000 AND note LIKE '%n_te%'").unwrap();
    let pages_a_column = GROUPS * GROUP_ROWS / PAGE_ROWS;
    assert_eq!((totals.groups_passed_over, totals.pages_read + totals.pages_passed_over), (0, 2 * pages_a_column));
    // The evaluator may try the second term in front, on a page that it has.
    assert!(totals.pages_passed_over >= pages_a_column / 2, "{totals:?}");
}

#[test]
fn a_damaged_page_is_an_error_that_says_where() {
    let path = files::write("damaged", files::usual(PARQUET_1_0).set_compression(Compression::UNCOMPRESSED));
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&File::open(&path).unwrap()).unwrap();
    let (start, size) = metadata.row_group(1).column(1).byte_range();
    let mut bytes = fs::read(&path).unwrap();
    // The last codes of `day` now have all nine bits set.
    bytes[(start + size) as usize - 40..][..40].fill(!0);
    fs::write(&path, bytes).unwrap();
    let message = format!("{:#}", rows::by_bitsieve(&path, "day > due").unwrap_err());
    assert!(message.contains("row group 1") && message.contains("outside the 475 entries"), "{message}");
}
