//! Reading a literal as the type of the column that it is compared with.

use crate::field::Field;
use anyhow::{Context, Result};
use bitsieve::api::{Expr, Resolution, Type, Unit};
use chrono::{NaiveDate, NaiveDateTime, NaiveTime, Timelike};

const NANOS_A_SECOND: i64 = 1_000_000_000;

pub fn parse(field: &Field, text: &str) -> Result<Expr> {
    let (literal, expected) = match (field.ty, field.unit) {
        (Type::Bytes, _) => return Ok(text.into()),
        (Type::Bool, _) => (text.to_lowercase().parse::<bool>().ok().map(Expr::from), "true or false"),
        (Type::F32, _) => (text.parse::<f32>().ok().map(Expr::from), "a number"),
        (Type::F64, _) => (text.parse::<f64>().ok().map(Expr::from), "a number"),
        (_, Some(Unit::Date)) => (date(text), "a date such as '1994-01-31'"),
        (_, Some(Unit::Time(_))) => (time(text), "a time such as '23:59:00'"),
        (_, Some(Unit::Timestamp(_))) => (timestamp(text, Unit::Timestamp), "a time such as '1994-01-31 23:59:00'"),
        (_, Some(Unit::ZonedTimestamp(_))) => {
            (timestamp(text, Unit::ZonedTimestamp), "a time in UTC such as '1994-01-31 23:59:00'")
        }
        _ => (decimal(text), "a number of up to 38 digits"),
    };
    literal.with_context(|| format!("column {} needs {expected}, and not {text:?}", field.name()))
}

/// It keeps its own scale, since bitsieve compares across scales exactly.
fn decimal(text: &str) -> Option<Expr> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let digits: i128 = [whole, fraction].concat().parse().ok()?;
    let is_fraction = fraction.bytes().all(|byte| byte.is_ascii_digit());
    is_fraction.then_some(Expr::unit_literal(digits, Unit::Decimal(fraction.len().try_into().ok()?)))
}

fn date(text: &str) -> Option<Expr> {
    Some(Expr::unit_literal(text.parse::<NaiveDate>().ok()?.to_epoch_days(), Unit::Date))
}

fn time(text: &str) -> Option<Expr> {
    let time: NaiveTime = text.parse().ok()?;
    let nanos = i64::from(time.num_seconds_from_midnight()) * NANOS_A_SECOND + i64::from(time.nanosecond());
    Some(Expr::unit_literal(nanos, Unit::Time(Resolution::Nanoseconds)))
}

/// A date alone means its midnight.
fn timestamp(text: &str, unit: fn(Resolution) -> Unit) -> Option<Expr> {
    let midnight = |_| text.parse::<NaiveDate>().map(NaiveDateTime::from);
    let instant = text.replacen(' ', "T", 1).parse::<NaiveDateTime>().or_else(midnight).ok()?.and_utc();
    Some(match instant.timestamp_nanos_opt() {
        Some(nanos) => Expr::unit_literal(nanos, unit(Resolution::Nanoseconds)),
        None => Expr::unit_literal(instant.timestamp_micros(), unit(Resolution::Microseconds)),
    })
}
