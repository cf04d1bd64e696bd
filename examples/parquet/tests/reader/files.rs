//! One table, written in each of the ways that a writer may choose.

use parquet::basic::{Compression, Encoding};
use parquet::data_type::*;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder, WriterVersion};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub const GROUPS: usize = 3;
pub const GROUP_ROWS: usize = 1500;
pub const PAGE_ROWS: usize = 250;

const SCHEMA: &str = "message table {
    required int64 id;
    optional int32 day (DATE);
    required int32 due (DATE);
    optional int64 price (DECIMAL(15, 2));
    optional fixed_len_byte_array(9) wide (DECIMAL(20, 3));
    required int32 unsigned (UINT_32);
    optional double ratio;
    optional boolean flag;
    optional binary mode (STRING);
    optional binary note (STRING);
    optional fixed_len_byte_array(2) code;
    optional int96 stamp;
    optional group outer { optional float inner; }
}";

pub fn usual(version: WriterVersion) -> WriterPropertiesBuilder {
    WriterProperties::builder()
        .set_writer_version(version)
        .set_compression(Compression::SNAPPY)
        .set_write_batch_size(50)
        .set_data_page_row_count_limit(PAGE_ROWS)
        .set_column_data_page_row_count_limit("due".into(), 350)
}

pub fn variants(version: WriterVersion) -> [(&'static str, WriterPropertiesBuilder); 5] {
    let other_encodings = usual(version)
        .set_dictionary_enabled(false)
        .set_column_encoding("day".into(), Encoding::DELTA_BINARY_PACKED)
        .set_column_encoding("ratio".into(), Encoding::BYTE_STREAM_SPLIT)
        .set_column_encoding("wide".into(), Encoding::BYTE_STREAM_SPLIT)
        .set_column_encoding("mode".into(), Encoding::DELTA_BYTE_ARRAY)
        .set_column_encoding("note".into(), Encoding::DELTA_LENGTH_BYTE_ARRAY);
    [
        ("dictionary", usual(version)),
        ("fallback", usual(version).set_dictionary_page_size_limit(1000)),
        ("plain", usual(version).set_dictionary_enabled(false).set_encoding(Encoding::PLAIN)),
        ("other-encodings", other_encodings),
        ("no-index", usual(version).set_statistics_enabled(EnabledStatistics::None).set_offset_index_disabled(true)),
    ]
}

pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.parquet"))
}

pub fn write(name: &str, properties: WriterPropertiesBuilder) -> PathBuf {
    let schema = Arc::new(parse_message_type(SCHEMA).unwrap());
    let file = File::create(path(name)).unwrap();
    let mut writer = SerializedFileWriter::new(file, schema, Arc::new(properties.build())).unwrap();
    for first in (0..GROUPS).map(|group| group * GROUP_ROWS) {
        let mut group = Group { writer: writer.next_row_group().unwrap(), rows: first..first + GROUP_ROWS };
        group.fill();
        group.writer.close().unwrap();
    }
    writer.close().unwrap();
    path(name)
}

struct Group<'w> {
    writer: SerializedRowGroupWriter<'w, File>,
    rows: Range<usize>,
}

impl Group<'_> {
    fn fill(&mut self) {
        const MODES: [&str; 5] = ["AIR", "MAIL", "SHIP", "", "Ünder sea"];
        const JULIAN_1994: u32 = 2_449_354;
        let required = |_| 0;
        let mostly = |row| i16::from(pick(row, 1, 7) != 0);
        // Whole pages are null, and so is the last row group.
        let in_stretches = |row| i16::from(row / 600 % 2 == 0 && row < 2 * GROUP_ROWS);

        self.column::<Int64Type>(required, |row| row as i64);
        self.column::<Int32Type>(mostly, |row| 8700 + pick(row, 2, 500) as i32);
        self.column::<Int32Type>(required, |row| 8700 + row as i32 / 9);
        self.column::<Int64Type>(in_stretches, |row| pick(row, 3, 3000) as i64 - 1000);
        self.column::<FixedLenByteArrayType>(mostly, |row| {
            ((pick(row, 4, 200) as i128 - 100) * 10i128.pow(17)).to_be_bytes()[7..].to_vec().into()
        });
        self.column::<Int32Type>(required, |row| (row as u32 * 900_000) as i32);
        self.column::<DoubleType>(mostly, |row| if row % 700 == 5 { f64::NAN } else { pick(row, 5, 9) as f64 / 4.0 });
        self.column::<BoolType>(mostly, |row| row < 1000 || pick(row, 6, 2) == 0);
        self.column::<ByteArrayType>(|_| 1, |row| MODES[pick(if row < 2000 { row / 40 } else { row }, 7, 5)].into());
        self.column::<ByteArrayType>(mostly, |row| format!("it's note {}", pick(row, 8, 5000)).as_str().into());
        self.column::<FixedLenByteArrayType>(in_stretches, |row| vec![b'a' + pick(row, 9, 3) as u8, b'z'].into());
        self.column::<Int96Type>(mostly, |row| vec![1_000_000_000, 0, JULIAN_1994 + pick(row, 10, 400) as u32].into());
        self.column::<FloatType>(|row| pick(row, 11, 3) as i16, |row| pick(row, 12, 10) as f32 / 10.0);
    }

    fn column<T: DataType>(&mut self, level: impl Fn(usize) -> i16, value: impl Fn(usize) -> T::T) {
        let mut column = self.writer.next_column().unwrap().unwrap();
        let greatest = column.typed::<T>().get_descriptor().max_def_level();
        let levels: Vec<_> = self.rows.clone().map(&level).collect();
        let values: Vec<_> = self.rows.clone().filter(|&row| level(row) == greatest).map(value).collect();
        column.typed::<T>().write_batch(&values, (greatest != 0).then_some(&levels), None).unwrap();
        column.close().unwrap();
    }
}

/// A number below `count` that looks random, and is always the same for one row and seed.
fn pick(row: usize, seed: u64, count: usize) -> usize {
    let mix = |x: u64| (x ^ x >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mix(mix(row as u64 + (seed << 32))) >> 32) as usize % count
}
