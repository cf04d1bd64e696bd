//! Who wrote a file, and what that writer is known to get wrong.

use parquet::file::metadata::FileMetaData;

/// The calendar of dates and timestamps before 1582.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Calendar {
    /// Proleptic Gregorian, as the format says.
    Gregorian,
    /// Julian, as Spark wrote before version 3 and still does on request. Its timestamps also follow the old rules of
    /// the writer's time zone.
    Legacy { is_utc: bool },
}

#[derive(Clone, Copy, Debug)]
pub struct Writer {
    pub calendar: Calendar,
    pub int96_calendar: Calendar,
    /// PARQUET-1655: decimals in bytes were ordered as if they were unsigned.
    pub misorders_decimals: bool,
    /// ARROW-12513: the nulls of Arrow's dictionary arrays were not counted.
    pub miscounts_nulls: bool,
    /// ARROW-10353: version 2 pages said that they were not compressed.
    pub always_compresses: bool,
}

impl Writer {
    pub fn of(file: &FileMetaData) -> Self {
        let (name, version) = file.created_by().unwrap_or_default().split_once(" version ").unwrap_or_default();
        let version = major_and_minor(version);
        // Arrow wrote this name, with the same version, until its release 4.
        let is_old_arrow = name == "parquet-cpp";

        let entry = |key: &str| file.key_value_metadata()?.iter().find(|entry| entry.key == key);
        let text = |key| entry(key)?.value.as_deref();
        let spark = text("org.apache.spark.version").map(major_and_minor);
        let is_utc = matches!(text("org.apache.spark.timeZone"), Some("UTC" | "Etc/UTC" | "GMT" | "Z" | "+00:00"));
        let calendar = |since, key| match spark {
            Some(version) if version < since || entry(key).is_some() => Calendar::Legacy { is_utc },
            _ => Calendar::Gregorian,
        };
        Self {
            calendar: calendar((3, 0), "org.apache.spark.legacyDateTime"),
            int96_calendar: calendar((3, 1), "org.apache.spark.legacyINT96"),
            misorders_decimals: is_old_arrow || name == "parquet-rs" && version < (23, 0),
            miscounts_nulls: is_old_arrow || name == "parquet-cpp-arrow" && version < (6, 0),
            always_compresses: is_old_arrow,
        }
    }
}

fn major_and_minor(version: &str) -> (u32, u32) {
    let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
}
