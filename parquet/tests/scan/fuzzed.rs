//! What the fuzz targets do with an input. The tests here give them some random ones.

use crate::table::table;
use bitsieve_parquet::parquet::arrow::ArrowWriter;
use bitsieve_parquet::parquet::file::properties::{WriterProperties, WriterVersion};
use bitsieve_parquet::{ErrorKind, ParquetFile, Result};
use std::sync::LazyLock;

/// In both versions of pages, with dictionaries and without. None is compressed, so damage reaches the decoders.
static FILES: LazyLock<[Vec<u8>; 4]> = LazyLock::new(|| {
    let table = table(120);
    [0, 1, 2, 3].map(|choice| {
        let properties = WriterProperties::builder()
            .set_writer_version([WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0][choice % 2])
            .set_dictionary_enabled(choice < 2)
            .set_column_bloom_filter_enabled("a".into(), true)
            .set_data_page_row_count_limit(50)
            .set_write_batch_size(50);
        let mut writer = ArrowWriter::try_new(Vec::new(), table.schema(), Some(properties.build())).unwrap();
        writer.write(&table).unwrap();
        writer.into_inner().unwrap()
    })
});

const CLAUSES: [&str; 4] = [
    "true",
    "a IN (7, 8, 9) OR a = 50",
    "text LIKE '%1%' AND flag OR small < large AND id > 60",
    "list IS NULL OR struct.b > 90",
];

/// A scan gives valid arrays, or an error that is no bug's.
fn scan(bytes: Vec<u8>, clause: &str) -> Result<usize> {
    let read = || -> Result<usize> {
        let mut scan = ParquetFile::open_source("fuzzed", bytes)?.scan().sql(clause).batch_rows(70).build()?;
        let mut rows = 0;
        // A damaged footer may claim billions of rows of no columns.
        while let Some(batch) = scan.next_batch()?.filter(|_| rows < 10_000) {
            batch.columns().iter().for_each(|array| array.to_data().validate_full().unwrap());
            rows += batch.num_rows();
        }
        Ok(rows)
    };
    read().inspect_err(|error| assert_ne!(error.kind(), ErrorKind::Internal, "{error}"))
}

/// The first byte chooses a file and a clause. Each three after it are a place in the file and its new byte.
pub fn damaged_file(input: &[u8]) -> Result<usize> {
    let (choice, patches) = input.split_first().unwrap_or((&0, &[]));
    let mut bytes = FILES[usize::from(choice % 4)].clone();
    let size = bytes.len();
    for [low, high, byte] in patches.as_chunks().0 {
        bytes[usize::from(u16::from_le_bytes([*low, *high])) % size] = *byte;
    }
    scan(bytes, CLAUSES[usize::from(choice / 4 % 4)])
}

const WORDS: &str = "id a text small large flag struct.b list 0 1 7 2.5 1e308 170141183460469231731687303715884105727 \
    0.0000000000000000000000000000000000001 NULL true 'a%' '' '2024-02-29' 'infinity' '1' ( ( ) ) , + - * / // % & = = < >= <> ~ \
    AND OR NOT IS IN( BETWEEN LIKE ILIKE ESCAPE DISTINCT FROM CASE WHEN THEN ELSE END ::int ::hugeint ::date ::timestamp \
    ::timestamp_ns ::interval ::float ::double ::decimal(38,30) ::text ::bool INTERVAL month day abs( coalesce( nullif( \
    lower( upper( trim( length( substr( year( hour( date_trunc('week', now() DATE";

/// A byte under 128 is itself, and any other is a word of SQL.
pub fn any_clause(input: &[u8]) -> Result<usize> {
    let words: Vec<_> = WORDS.split_whitespace().collect();
    let spell = |byte: &u8| match byte.checked_sub(128) {
        Some(word) => format!(" {} ", words[usize::from(word) % words.len()]),
        None => char::from(*byte).into(),
    };
    // The file is sound, so such an error is a panic that was caught.
    let clause: String = input.iter().map(spell).collect();
    scan(FILES[0].clone(), &clause).inspect_err(|error| assert_ne!(error.kind(), ErrorKind::Data, "{clause}: {error}"))
}

#[cfg(test)]
mod tests {
    use crate::table::hash;

    /// How many of the random inputs were scanned to their end. `BSV_TEST_PERCENT` scales their number.
    fn successes<T>(count: u64, byte: fn(u64) -> u8, run: fn(&[u8]) -> super::Result<T>) -> u64 {
        let percent = std::env::var("BSV_TEST_PERCENT").map_or(100, |percent| percent.parse().unwrap());
        let input = |seed: u64| Vec::from_iter((0..3 + seed % 8).map(|index| byte(hash(seed * 16 + index))));
        (0..count * percent.max(100) / 100).filter(|seed| run(&input(*seed)).is_ok()).count() as u64
    }

    #[test]
    fn damaged_files() {
        assert!(successes(5000, |random| random as u8, super::damaged_file) > 500);
    }

    #[test]
    fn any_clauses() {
        assert!(successes(10_000, |random| random as u8 | 128, super::any_clause) > 10);
    }
}
