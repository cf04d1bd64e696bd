//! Finding the files of a folder, and the columns that their folders' names give them.

use crate::Result;
use arrow_array::{ArrayRef, Date32Array, Int64Array, StringViewArray};
use chrono::NaiveDate;
use percent_encoding::percent_decode_str;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use walkdir::{DirEntry, WalkDir};

/// What Hive and Spark call the folder of the rows whose key is null.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

pub struct Listed {
    pub path: PathBuf,
    pub size: u64,
    /// Each key of any file's folders, with one row that has this file's value.
    pub partition: Vec<(String, ArrayRef)>,
}

/// The files in the order of `roots`, and within a folder in the order of their names.
pub fn list(roots: &[PathBuf]) -> Result<Vec<Listed>> {
    let mut files = Vec::new();
    for root in roots {
        let count_before = files.len();
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry) || is_table_log(entry)) {
            let entry = entry.map_err(|error| match (error.path(), error.io_error()) {
                (Some(path), Some(cause)) => format!("{}: {cause}", path.display()),
                _ => error.to_string(),
            })?;
            if entry.depth() != 0 && is_table_log(&entry) {
                let log = entry.path().display();
                return Err(format!(
                    "{log}: this is a Delta, Iceberg or Hudi table, whose files may hold deleted rows"
                )
                .into());
            }
            if !entry.file_type().is_dir() && (entry.depth() == 0 || may_be_parquet(entry.path())) {
                files.push(Listed { size: entry.metadata()?.len(), path: entry.into_path(), partition: Vec::new() });
            }
        }
        if files.len() == count_before {
            return Err(format!("{}: the folder has no Parquet files", root.display()).into());
        }
    }
    add_partitions(&mut files);
    Ok(files)
}

/// Such as `_SUCCESS`, `_temporary` and `.part-0.parquet.crc`. A key may start with an underscore too.
fn is_hidden(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    name.starts_with('.') || name.starts_with('_') && !name.contains('=')
}

fn is_table_log(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    name == "_delta_log" || name == ".hoodie" || name.ends_with(".metadata.json")
}

/// Hive and Trino give their files no extension.
fn may_be_parquet(path: &Path) -> bool {
    path.extension()
        .is_none_or(|extension| ["parquet", "parq", "pq"].iter().any(|it| extension.eq_ignore_ascii_case(it)))
}

fn add_partitions(files: &mut [Listed]) {
    let mut keys = Vec::new();
    let mut values_of_files = Vec::new();
    for file in files.iter() {
        let folders = file.path.parent().into_iter().flatten().filter_map(|folder| folder.to_str()?.split_once('='));
        let mut values = HashMap::new();
        for (key, value) in folders.filter(|(key, _)| !key.is_empty()) {
            let [key, value] = [key, value].map(|text| percent_decode_str(text).decode_utf8_lossy().into_owned());
            if !keys.contains(&key) {
                keys.push(key.clone());
            }
            values.insert(key, value);
        }
        values_of_files.push(values);
    }
    for key in keys {
        let texts = values_of_files
            .iter()
            .map(|values| values.get(&key).map(String::as_str).filter(|it| *it != NULL_PARTITION));
        let values = typed(&texts.collect::<Vec<_>>());
        for (index, file) in files.iter_mut().enumerate() {
            file.partition.push((key.clone(), values.slice(index, 1)));
        }
    }
}

/// Integers or dates if every text is one, and otherwise text. `007` stays text, since its zeros would be lost.
fn typed(texts: &[Option<&str>]) -> ArrayRef {
    fn all<T, A: FromIterator<Option<T>>>(texts: &[Option<&str>], parse: fn(&str) -> Option<T>) -> Option<A> {
        texts.iter().map(|text| text.map_or(Some(None), |text| parse(text).map(Some))).collect()
    }
    // Months, days and hours are often padded to two digits.
    let integer = |text: &str| text.parse::<i64>().ok().filter(|number| text.len() == 2 || number.to_string() == text);
    let date = |text: &str| text.parse::<NaiveDate>().ok().map(|date| date.to_epoch_days());
    if let Some(integers) = all::<_, Int64Array>(texts, integer) {
        Arc::new(integers)
    } else if let Some(dates) = all::<_, Date32Array>(texts, date) {
        Arc::new(dates)
    } else {
        Arc::new(StringViewArray::from(texts.to_vec()))
    }
}
