//! The rows of a scan equal those that arrow-rs filters from the table that was written.

use crate::files::{ids_of, open, read_all, write};
use crate::table::{hash, table, text, value};
use arrow_array::BooleanArray;
use arrow_array::cast::AsArray;
use arrow_array::types::Int32Type;
use bitsieve::api::{Expr, Filter, Type};
use bitsieve_parquet::{ErrorKind, OpenOptions, ParquetFile};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterVersion};

type Oracle = fn(usize) -> bool;

fn conditions(file: &ParquetFile) -> [(Expr, Oracle); 6] {
    let column = |path: &[&str]| file.column(path).unwrap();
    [
        (true.into(), |_| true),
        (column(&["a"]).ne(7), |row| value(row, 0).is_some_and(|a| a != 7)),
        (column(&["a"]).eq(7) | column(&["id"]).between(900, 2100), |row| {
            value(row, 0) == Some(7) || (900..=2100).contains(&row)
        }),
        (column(&["text"]).like("1%") & column(&["flag"]), |row| {
            text(row).is_some_and(|text| text.starts_with('1')) && value(row, 4).is_some_and(|it| it < 50)
        }),
        (column(&["struct", "b"]).lt(column(&["a"])), |row| {
            value(row, 5).and(value(row, 1)).zip(value(row, 0)).is_some_and(|(b, a)| b < a)
        }),
        (column(&["list"]).is_null() & !column(&["struct"]).is_null(), |row| {
            value(row, 6).is_none() && value(row, 5).is_some()
        }),
    ]
}

#[test]
fn any_pages_batches_and_encodings() {
    for seed in 0..24 {
        let pick = |which: u64, choices: &[usize]| choices[hash(seed * 16 + which) as usize % choices.len()];
        // The first files have pages that are longer than a window.
        let (rows, page_rows) = if seed < 2 { (150_000, usize::MAX) } else { (7000, pick(0, &[37, 500, 4000])) };
        let table = table(rows);
        let properties = WriterProperties::builder()
            .set_writer_version([WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0][seed as usize % 2])
            .set_max_row_group_row_count(Some(rows / pick(1, &[1, 1, 3])))
            .set_data_page_row_count_limit(page_rows)
            .set_write_batch_size(page_rows.min(1024))
            .set_data_page_size_limit(pick(2, &[2000, 1 << 20]).max(page_rows))
            .set_dictionary_page_size_limit(pick(3, &[1, 300, 1 << 20]))
            .set_statistics_enabled([EnabledStatistics::Page, EnabledStatistics::None][pick(4, &[0, 1])])
            .set_offset_index_disabled(pick(5, &[0, 1]) == 1);
        let file = open(write(&table, properties));
        let returned = table.project(&Vec::from_iter((0..pick(6, &[6, 6, 8])).rev())).unwrap();
        let names = returned.schema_ref().fields().iter().map(|field| field.name());
        let settings =
            file.scan().columns(names).batch_rows(pick(7, &[61, 1000, 100_000])).read_size(pick(8, &[0, 0, 1 << 22]));
        for (index, (condition, oracle)) in conditions(&file).into_iter().enumerate() {
            let passes = BooleanArray::from((0..rows).map(oracle).collect::<Vec<_>>());
            let expected = arrow_select::filter::filter_record_batch(&returned, &passes).unwrap();
            let found = read_all(settings.clone().expr(condition));
            assert!(found.columns() == expected.columns(), "seed {seed}, condition {index}");
        }
    }
}

#[test]
fn an_engine_with_its_own_rules_gets_stored_values_and_some_leaves() {
    let bytes = write(&table(100), WriterProperties::builder());
    let file = OpenOptions::new().as_stored(true).open_source("test", bytes).unwrap();
    let filter = Filter::new(&Expr::column(0, Type::I32).lt(0)).unwrap();
    let found = read_all(file.scan().filter(&filter).inputs([3]).leaves([7, 0, 2, 3]));
    let types: Vec<_> = found.columns().iter().map(|column| column.data_type().to_string()).collect();
    assert_eq!(types, ["Int64", "BinaryView", "Int32", r#"Struct("c": Int32)"#]);
    assert_eq!(ids_of(&found), Vec::from_iter((0..100).filter(|id| value(*id as usize, 3).is_some_and(|it| it < 50))));
    assert!(found["small"].as_primitive::<Int32Type>().values().iter().all(|cents| *cents < 0));
}

#[test]
fn mistakes_in_the_settings_are_refused() {
    let file = open(write(&table(10), WriterProperties::builder()));
    let filter = Filter::new(&Expr::column(1, Type::I64).eq(1)).unwrap();
    for (settings, kind, words) in [
        (file.scan().columns(["txet"]), ErrorKind::Argument, r#"no column "txet"; the nearest are "text""#),
        (file.scan().batch_rows(0), ErrorKind::Argument, "room for a row"),
        (file.scan().row_groups([1]), ErrorKind::Argument, "no row group 1"),
        (file.scan().leaves([9]), ErrorKind::Argument, "no leaf 9"),
        (file.scan().filter(&filter).inputs([0]), ErrorKind::Argument, "reads column 1"),
        (file.scan().filter(&filter).inputs([0, 0]), ErrorKind::Argument, "twice"),
        (file.scan().filter(&filter).inputs([0, 8]), ErrorKind::Unsupported, "within a list"),
    ] {
        let error = settings.build().err().expect(words);
        assert!(error.kind() == kind && error.to_string().contains(words), "{error}");
    }
}
