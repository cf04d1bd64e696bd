//! Files as known writers got them wrong. Each is made of pages and a footer that are given here.

use crate::files::{open, read_all};
use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{ArrayRef, ArrowPrimitiveType};
use bitsieve::api::{Expr, Resolution, Unit};
use bitsieve_parquet::{ErrorKind, ParquetFile};
use parquet::basic::{ColumnOrder, Compression, Encoding};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::file::metadata::*;
use parquet::file::statistics::Statistics;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::SchemaDescriptor;
use std::sync::Arc;

/// A file of one column, `x`.
#[derive(Default)]
struct Forged {
    column: &'static str,
    /// Each with its uncompressed size.
    pages: Vec<(Page, usize)>,
    writer: &'static str,
    keys: Vec<(&'static str, &'static str)>,
    chunk: Option<fn(ColumnChunkMetaDataBuilder, i64) -> ColumnChunkMetaDataBuilder>,
}

impl Forged {
    fn plain(column: &'static str, values: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let values: Vec<_> = values.into_iter().map(|value| value.as_ref().to_vec()).collect();
        Self { column, pages: vec![page(&values.concat(), Encoding::PLAIN, values.len())], ..Self::default() }
    }

    fn open(self) -> ParquetFile {
        let schema = parse_message_type(&format!("message m {{ {} }}", self.column)).unwrap();
        let schema = Arc::new(SchemaDescriptor::new(Arc::new(schema)));
        let rows = self
            .pages
            .iter()
            .filter(|(page, _)| page.is_data_page())
            .map(|(page, _)| i64::from(page.num_values()))
            .sum();
        let mut sink = TrackedWrite::new(b"PAR1".to_vec());
        for (page, size) in self.pages {
            SerializedPageWriter::new(&mut sink).write_page(CompressedPage::new(page, size)).unwrap();
        }
        let mut bytes = sink.into_inner().unwrap();
        let size = bytes.len() as i64 - 4;
        let chunk = ColumnChunkMetaData::builder(schema.column(0)).set_num_values(rows).set_data_page_offset(4);
        let chunk = self.chunk.unwrap_or(|chunk, _| chunk)(chunk.set_total_compressed_size(size), size);
        let group =
            RowGroupMetaData::builder(schema.clone()).set_num_rows(rows).add_column_metadata(chunk.build().unwrap());
        let keys =
            self.keys.iter().map(|(key, value)| KeyValue::new(format!("org.apache.spark.{key}"), value.to_string()));
        let orders = vec![ColumnOrder::TYPE_DEFINED_ORDER(schema.column(0).sort_order())];
        let file = FileMetaData::new(1, rows, Some(self.writer.into()), Some(keys.collect()), schema, Some(orders));
        ParquetMetaDataWriter::new(&mut bytes, &ParquetMetaData::new(file, vec![group.build().unwrap()]))
            .finish()
            .unwrap();
        open(bytes)
    }
}

fn page(bytes: &[u8], encoding: Encoding, count: usize) -> (Page, usize) {
    let page = Page::DataPage {
        buf: bytes.to_vec().into(),
        num_values: count as u32,
        encoding,
        def_level_encoding: Encoding::RLE,
        rep_level_encoding: Encoding::RLE,
        statistics: None,
    };
    (page, bytes.len())
}

fn passing(file: &ParquetFile, condition: impl Fn(Expr) -> Expr) -> ArrayRef {
    read_all(file.scan().expr(condition(file.column(&["x"]).unwrap()))).column(0).clone()
}

fn numbers<T: ArrowPrimitiveType>(array: &ArrayRef) -> Vec<T::Native> {
    array.as_primitive::<T>().values().to_vec()
}

fn failure(file: &ParquetFile) -> (ErrorKind, String) {
    let error = file.scan().build().unwrap().next_batch().unwrap_err();
    (error.kind(), error.to_string())
}

#[test]
fn sign_extended_bytes() {
    let mut forged = Forged::plain("required int32 x (UINT_8);", [-1i32, 5].map(i32::to_le_bytes));
    forged.chunk = Some(|chunk, _| chunk.set_statistics(Statistics::int32(Some(-1), Some(5), None, Some(0), false)));
    assert_eq!(numbers::<UInt8Type>(&passing(&forged.open(), |x| x.gt(200))), [255]);
}

#[test]
fn chunks_whose_offsets_or_sizes_are_wrong() {
    let no_dictionary: fn(ColumnChunkMetaDataBuilder, i64) -> _ = |chunk, _| chunk.set_dictionary_page_offset(Some(0));
    for chunk in [no_dictionary, |chunk, size| chunk.set_total_compressed_size(size - 13)] {
        let buf = 7i32.to_le_bytes().to_vec().into();
        let dictionary =
            Page::DictionaryPage { buf, num_values: 1, encoding: Encoding::PLAIN_DICTIONARY, is_sorted: false };
        let pages = vec![(dictionary, 4), page(&[0, 6], Encoding::PLAIN_DICTIONARY, 3)];
        let file = Forged { column: "required int32 x;", pages, chunk: Some(chunk), ..Forged::default() }.open();
        assert_eq!(numbers::<Int32Type>(&passing(&file, |x| x.eq(7))), [7; 3]);
    }
}

#[test]
fn old_arrow_compressed_pages_that_said_they_were_not() {
    let page = Page::DataPageV2 {
        buf: snap::raw::Encoder::new().compress_vec(&[1; 400]).unwrap().into(),
        num_values: 100,
        encoding: Encoding::PLAIN,
        num_nulls: 0,
        num_rows: 100,
        def_levels_byte_len: 0,
        rep_levels_byte_len: 0,
        is_compressed: false,
        statistics: None,
    };
    let mut forged =
        Forged { column: "required int32 x;", pages: vec![(page, 400)], writer: OLD_ARROW, ..Forged::default() };
    forged.chunk = Some(|chunk, _| chunk.set_compression(Compression::SNAPPY));
    assert_eq!(numbers::<Int32Type>(&passing(&forged.open(), |x| x.gt(0))), [0x0101_0101; 100]);
}

const OLD_ARROW: &str = "parquet-cpp version 1.5.1-SNAPSHOT";

#[test]
fn wrong_statistics_are_believed_only_from_writers_that_are_not_known_for_them() {
    for (writer, rows) in [(OLD_ARROW, 1), ("parquet-cpp-arrow version 20.0.0", 0)] {
        let mut forged = Forged {
            writer,
            ..Forged::plain("required fixed_len_byte_array(2) x (DECIMAL(4,0));", [[0, 1], [0, 200]])
        };
        forged.chunk = Some(|chunk, _| {
            let bound = || Some(vec![0, 1].into());
            chunk.set_statistics(Statistics::fixed_len_byte_array(bound(), bound(), None, None, false))
        });
        assert_eq!(passing(&forged.open(), |x| x.gt(100)).len(), rows, "{writer}");
    }
    for (writer, rows) in [("parquet-cpp-arrow version 5.0.0", 2), ("parquet-cpp-arrow version 6.0.0", 0)] {
        let pages = vec![page(&[2, 0, 0, 0, 4, 0], Encoding::PLAIN, 2)];
        let mut forged = Forged { column: "optional int32 x;", pages, writer, ..Forged::default() };
        forged.chunk = Some(|chunk, _| chunk.set_statistics(Statistics::int32(None, None, None, Some(0), false)));
        assert_eq!(passing(&forged.open(), |x| x.is_null()).len(), rows, "{writer}");
    }
}

#[test]
fn decimals_of_any_length() {
    let file =
        Forged::plain("required binary x (DECIMAL(9,2));", [&b"\x01\0\0\0\xff"[..], b"\x02\0\0\0\x01\x00"]).open();
    assert_eq!(numbers::<Decimal128Type>(&passing(&file, |x| x.lt(3))), [-1, 256]);
    assert_eq!(numbers::<Decimal128Type>(&passing(&file, |x| x.lt(0))), [-1]);
}

#[test]
fn sparks_legacy_calendar() {
    const DAY: i64 = 86_400_000_000;
    // 0001-01-01 in each calendar.
    let (julian, gregorian) = (-719_164, -719_162);
    let legacy = |zone| vec![("version", "3.5.0"), ("legacyDateTime", ""), ("legacyINT96", ""), ("timeZone", zone)];
    for (keys, day) in [
        (legacy("Asia/Tokyo"), gregorian),
        (vec![("version", "2.4.8")], gregorian),
        (vec![("version", "3.0.0")], julian),
    ] {
        let dates = |column| Forged { keys: keys.clone(), ..Forged::plain(column, [i32::to_le_bytes(julian)]) }.open();
        let found = passing(&dates("required int32 x (DATE);"), |x| x.eq(Expr::unit_literal(day, Unit::Date)));
        assert_eq!(numbers::<Date32Type>(&found), [day]);
        let nested = passing(&dates("required group x { required int32 y (DATE); }"), |_| true.into());
        assert_eq!(numbers::<Date32Type>(nested.as_struct().column(0)), [day]);
    }

    let noon = |day| i64::from(day) * DAY + DAY / 2;
    let times = |zone| Forged {
        keys: legacy(zone),
        ..Forged::plain("required int64 x (TIMESTAMP_MICROS);", [noon(julian).to_le_bytes()])
    };
    assert_eq!(numbers::<TimestampMicrosecondType>(&passing(&times("UTC").open(), |_| true.into())), [noon(gregorian)]);
    assert_eq!(failure(&times("Asia/Tokyo").open()).0, ErrorKind::Unsupported);

    let int96 = [&(DAY / 2 * 1000).to_le_bytes()[..], &(julian + 2_440_588).to_le_bytes()].concat();
    let file = Forged { keys: legacy("UTC"), ..Forged::plain("required int96 x;", [int96]) }.open();
    let is_noon =
        file.column(&["x"]).unwrap().eq(Expr::unit_literal(noon(gregorian), Unit::Timestamp(Resolution::Microseconds)));
    assert_eq!(
        file.scan().expr(is_noon).columns([""; 0]).build().unwrap().next_batch().unwrap().unwrap().num_rows(),
        1
    );
}

#[test]
fn claims_and_values_that_are_refused() {
    let of_page = |column, page| Forged { column, pages: vec![page], ..Forged::default() };
    let huge = (page(&[0; 4], Encoding::PLAIN, 1).0, i32::MAX as usize);
    let many_lengths = page(b"\x80\x01\x04\xff\xff\xff\xff\xff\x7f\x00", Encoding::DELTA_BYTE_ARRAY, 1);
    for (forged, kind, words) in [
        (of_page("required int32 x;", huge), ErrorKind::Limit, "the limit is 1073741824"),
        (of_page("required int32 x;", page(&[], Encoding::PLAIN, 1 << 30)), ErrorKind::Limit, "number of values"),
        (of_page("required int32 x;", page(&[0; 7], Encoding::PLAIN, 2)), ErrorKind::Data, "too few"),
        (of_page("required int32 x;", page(&[0, 2], Encoding::RLE_DICTIONARY, 1)), ErrorKind::Data, "no dictionary"),
        (of_page("required binary x;", many_lengths), ErrorKind::Data, "deltas"),
        (Forged::plain("required binary x (UTF8);", [b"\x01\0\0\0\xc3"]), ErrorKind::Data, "UTF-8"),
        (Forged::plain("required fixed_len_byte_array(12) x (INTERVAL);", [[1; 12]]), ErrorKind::Unsupported, "months"),
    ] {
        let (found, message) = failure(&forged.open());
        assert!(
            found == kind && message.starts_with("test: row group 0: column x: ") && message.contains(words),
            "{message}"
        );
    }
}
