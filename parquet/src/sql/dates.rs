//! Dates and timestamps: their parts, and the casts between them.

use super::literal::{MICROSECONDS_PER_SECOND, SECONDS_PER_DAY, rescale};
use super::operand::{Kind, Literal, MICROSECONDS, NANOSECONDS, Operand};
use crate::error::{Error, ErrorKind, Result, fail};
use bitsieve::api::{Expr, Resolution, Type, Unit};
use chrono::{Months, NaiveDate};

fn count_of(operand: &Operand) -> Result<Option<i128>> {
    match operand.as_literal() {
        Some(_) if operand.may_be_infinite() => {
            fail!(Unsupported, "infinity can only be compared with its own type")
        }
        Some(Literal::Count(count)) => Ok(Some(*count)),
        _ => Ok(None),
    }
}

fn ticks_per_day(kind: Kind) -> i128 {
    SECONDS_PER_DAY * 10i128.pow(kind.scale())
}

/// A date as a timestamp. Seconds hold every date.
pub fn midnight(date: &Operand, is_zoned: bool) -> Result<Operand> {
    let kind = Kind::Timestamp { scale: 0, is_zoned };
    Ok(match count_of(date)? {
        Some(days) => Operand::count(kind, days * SECONDS_PER_DAY),
        None => keeping_infinity(date, Operand::value(kind, date.expr()?.unit_cast(Type::I64, kind.unit())))?,
    })
}

/// A timestamp in the finer unit of `kind`.
pub fn refined(timestamp: &Operand, kind: Kind) -> Result<Operand> {
    match timestamp.as_literal() {
        _ if timestamp.kind.scale() >= kind.scale() => Ok(timestamp.clone()),
        Some(Literal::Count(count)) if timestamp.may_be_infinite() => Ok(Operand::count(kind, *count)),
        Some(_) => Ok(timestamp.clone()),
        None => keeping_infinity(timestamp, Operand::value(kind, timestamp.expr()?.unit_cast(Type::I64, kind.unit()))),
    }
}

fn nanoseconds(count: i64) -> Expr {
    Expr::unit_literal(count, Unit::Duration(Resolution::Nanoseconds))
}

/// A timestamp rounded to microseconds, as DuckDB rounds before most functions. A column keeps its unit.
pub fn in_microseconds(timestamp: &Operand) -> Result<Operand> {
    let Kind::Timestamp { scale: NANOSECONDS, is_zoned } = timestamp.kind else { return Ok(timestamp.clone()) };
    if let Some(count) = count_of(timestamp)?.and_then(|count| rescale(count, NANOSECONDS, MICROSECONDS)) {
        return Ok(Operand::count(Kind::Timestamp { scale: MICROSECONDS, is_zoned }, count));
    }
    let time = timestamp.expr()?;
    let is_early = time.lt(Expr::unit_literal(0, timestamp.kind.unit()));
    let moved = Expr::if_else(is_early, &time - nanoseconds(500), &time + nanoseconds(500));
    keeping_infinity(timestamp, Operand::value(timestamp.kind, &moved - &moved % nanoseconds(1000)))
}

pub fn date_of(operand: &Operand) -> Result<Operand> {
    if operand.kind == Kind::Date {
        return Ok(operand.clone());
    }
    let timestamp = in_microseconds(operand)?;
    if let Some(count) = count_of(&timestamp)? {
        return Ok(Operand::count(Kind::Date, count.div_euclid(ticks_per_day(timestamp.kind))));
    }
    keeping_infinity(operand, Operand::value(Kind::Date, timestamp.expr()?.unit_cast(Type::I32, Unit::Date)))
}

/// `result`, which was computed from `moment`, but `infinity` where that is.
pub fn keeping_infinity(moment: &Operand, result: Operand) -> Result<Operand> {
    let (Some(is_finite), Some(infinity)) = (&moment.is_finite, result.kind.infinity()) else { return Ok(result) };
    let [late, early] = [infinity, -infinity].map(|count| Expr::unit_literal(count, result.kind.unit()));
    let is_late = moment.expr()?.gt(Expr::unit_literal(0, moment.kind.unit()));
    let infinite = Expr::if_else(&is_late, late, Expr::if_else(!&is_late, early, Expr::null()));
    Ok(moment.becomes(result.kind, Expr::if_else(is_finite, result.expr()?, infinite)))
}

fn check_moment(operand: &Operand, what: &str) -> Result {
    match operand.kind {
        Kind::Date | Kind::Timestamp { .. } => count_of(operand).map(drop),
        other => fail!(Type, "{what} takes a date or a timestamp, not {other}"),
    }
}

/// `EXTRACT(name FROM operand)`, or `None` if that is no part that the core has. DuckDB rounds nanoseconds for
/// `day(operand)` and the other functions of the date, but not for `EXTRACT`.
pub fn part(name: &str, operand: &Operand, is_function: bool) -> Option<Result<Operand>> {
    let (of_date, extract): (bool, fn(&Expr) -> Expr) = match name {
        "year" | "years" => (true, Expr::year),
        "quarter" => (true, |date| (date.month() + 2) / 3),
        "month" | "months" => (true, Expr::month),
        "day" | "days" | "dayofmonth" => (true, Expr::day),
        "isodow" => (true, Expr::day_of_week),
        "dow" | "dayofweek" | "weekday" => (true, |date| date.day_of_week() % 7),
        "hour" | "hours" => (false, Expr::hour),
        "minute" | "minutes" => (false, Expr::minute),
        _ => return None,
    };
    Some(check_moment(operand, name).and_then(|()| {
        let moment = if of_date && is_function { in_microseconds(operand)? } else { operand.clone() };
        let part = extract(&moment.expr()?);
        let part = operand.is_finite.iter().fold(part, |part, is_finite| Expr::if_else(is_finite, part, Expr::null()));
        Ok(Operand::value(Kind::BIGINT, part))
    }))
}

/// `date_trunc(name, operand)`.
pub fn truncated(name: &str, operand: &Operand) -> Result<Operand> {
    check_moment(operand, "date_trunc")?;
    let date = date_of(operand)?;
    let first = match name {
        "day" => date,
        "month" | "week" => {
            let day = date.expr()?;
            let first = &day - (if name == "month" { day.day() } else { day.day_of_week() } - 1);
            keeping_infinity(&date, Operand::value(Kind::Date, first))?
        }
        _ => fail!(Unsupported, "date_trunc takes only 'day', 'week' and 'month'"),
    };
    midnight(&first, matches!(operand.kind, Kind::Timestamp { is_zoned: true, .. }))
}

/// A literal timestamp plus an interval. A day past the end of the month becomes its last.
pub fn add_months(timestamp: &Operand, months: i128, microseconds: i128) -> Result<Operand> {
    let (Some(count), Kind::Timestamp { scale: own, is_zoned }) = (count_of(timestamp)?, timestamp.kind) else {
        fail!(Unsupported, "months can only be added to a literal date or timestamp")
    };
    let scale = own.max(MICROSECONDS);
    let moved = || {
        let days = count.div_euclid(ticks_per_day(timestamp.kind));
        let date = NaiveDate::from_epoch_days(days.try_into().ok()?)?;
        let step = Months::new(months.abs().try_into().ok()?);
        let date = if months < 0 { date.checked_sub_months(step)? } else { date.checked_add_months(step)? };
        let added =
            (i128::from(date.to_epoch_days()) - days) * SECONDS_PER_DAY * MICROSECONDS_PER_SECOND + microseconds;
        rescale(count, own, scale)?.checked_add(rescale(added, MICROSECONDS, scale)?)
    };
    let count = moved().ok_or_else(|| Error::new(ErrorKind::Overflow, "the date is out of range"))?;
    Ok(Operand::count(Kind::Timestamp { scale, is_zoned }, count))
}
