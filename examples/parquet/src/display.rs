//! Values as text, and text as a table.

use bitsieve::api::{Resolution, Unit, Value};
use chrono::{DateTime, NaiveDate, NaiveDateTime};

/// `columns` are equally long.
pub fn table(columns: &[Vec<String>]) -> String {
    let width = |cells: &Vec<String>| cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = columns.iter().map(width).collect();
    let line = |row: usize| {
        let padded = |cell: &str, width: usize| cell.to_owned() + &" ".repeat(width + 2 - cell.chars().count());
        let line: String = columns.iter().zip(&widths).map(|(cells, &width)| padded(&cells[row], width)).collect();
        line.trim_end().to_owned() + "\n"
    };
    (0..columns.first().map_or(0, Vec::len)).map(line).collect()
}

pub fn cell(value: Option<Value>, unit: Option<Unit>) -> String {
    match value {
        None => "NULL".to_owned(),
        Some(Value::Bool(truth)) => truth.to_string(),
        Some(Value::UInt(number)) => number.to_string(),
        Some(Value::Float(number)) => number.to_string(),
        Some(Value::Int(count)) => unit.and_then(|unit| with_unit(count, unit)).unwrap_or_else(|| count.to_string()),
        Some(Value::Bytes(bytes)) => match str::from_utf8(bytes) {
            Ok(text) if !text.contains(char::is_control) => text.to_owned(),
            _ => bytes.escape_ascii().to_string(),
        },
    }
}

fn with_unit(count: i128, unit: Unit) -> Option<String> {
    Some(match unit {
        Unit::Decimal(scale @ 1..) => {
            let scale = scale as usize;
            let digits = format!("{:01$}", count.unsigned_abs(), scale + 1);
            let (whole, fraction) = digits.split_at(digits.len() - scale);
            format!("{}{whole}.{fraction}", if count < 0 { "-" } else { "" })
        }
        Unit::Date => NaiveDate::from_epoch_days(count.try_into().ok()?)?.to_string(),
        Unit::Time(resolution) => since_1970(count, resolution)?.time().to_string(),
        Unit::Timestamp(resolution) | Unit::ZonedTimestamp(resolution) => since_1970(count, resolution)?.to_string(),
        _ => return None,
    })
}

fn since_1970(count: i128, resolution: Resolution) -> Option<NaiveDateTime> {
    let count = count.try_into().ok()?;
    let instant = match resolution {
        Resolution::Seconds => DateTime::from_timestamp(count, 0)?,
        Resolution::Milliseconds => DateTime::from_timestamp_millis(count)?,
        Resolution::Microseconds => DateTime::from_timestamp_micros(count)?,
        Resolution::Nanoseconds => DateTime::from_timestamp_nanos(count),
    };
    Some(instant.naive_utc())
}
