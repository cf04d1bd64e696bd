//! Reading numbers, times and the other types from text, as DuckDB does.

use super::operand::{Kind, Literal, MICROSECONDS, MOST_DIGITS, NANOSECONDS, Operand};
use crate::error::{Result, fail};
use chrono::{NaiveDate, NaiveTime, Timelike};

pub const SECONDS_PER_DAY: i128 = 86_400;
pub const MICROSECONDS_PER_SECOND: i128 = 1_000_000;

/// A number as it is written in a clause. It is a DOUBLE if it has an exponent or too many digits.
pub fn number(text: &str) -> Result<Operand> {
    let text = text.replace('_', "");
    if let Ok(integer) = text.parse() {
        return Ok(self::integer(integer));
    }
    match (exact(&text), text.parse()) {
        (Some((count, scale)), _) if text.len() <= MOST_DIGITS as usize + 1 => {
            Ok(Operand::count(Kind::decimal(text.len() as u32 - 1, scale, 0), count))
        }
        (_, Ok(float)) => Ok(Operand::literal(Kind::Double, Literal::Float(float))),
        _ => fail!(Argument, "{text} is not a number"),
    }
}

pub fn integer(value: i128) -> Operand {
    let bits = if i32::try_from(value).is_ok() {
        32
    } else if i64::try_from(value).is_ok() {
        64
    } else {
        128
    };
    Operand::count(Kind::integer(bits), value)
}

/// The digits of a number with no exponent, and how many follow its point.
fn exact(text: &str) -> Option<(i128, u32)> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_plain = fraction.len() <= MOST_DIGITS as usize && fraction.bytes().all(|digit| digit.is_ascii_digit());
    Some((format!("{whole}{fraction}").parse().ok().filter(|_| is_plain)?, fraction.len() as u32))
}

/// A count at another scale. A half rounds away from zero.
pub fn rescale(count: i128, from: u32, to: u32) -> Option<i128> {
    let factor = 10i128.checked_pow(from.abs_diff(to))?;
    if to >= from {
        count.checked_mul(factor)
    } else {
        Some(count.checked_add(count.signum() * (factor / 2))? / factor)
    }
}

/// Casts a string literal.
pub fn of_text(text: &str, kind: Kind) -> Result<Operand> {
    let trimmed = text.trim_matches(' ');
    let infinity = match trimmed.to_ascii_lowercase().as_str() {
        "infinity" => kind.infinity(),
        "-infinity" => kind.infinity().map(|most| -most),
        _ => None,
    };
    // DuckDB reads the coarser times as microseconds.
    let scale = kind.scale().max(MICROSECONDS);
    let ticks = |nanoseconds: i128| Literal::Count(nanoseconds.div_euclid(10i128.pow(NANOSECONDS - scale)));
    let (kind, literal) = match kind {
        _ if infinity.is_some() => (kind, infinity.map(Literal::Count)),
        Kind::Null | Kind::Untyped | Kind::Text => (Kind::Text, Some(Literal::Bytes(text.into()))),
        Kind::Bool => (kind, boolean(text).map(Literal::Bool)),
        Kind::Exact { scale, .. } => {
            (kind, exact(trimmed).and_then(|(count, own)| rescale(count, own, scale)).map(Literal::Count))
        }
        Kind::Float => (kind, trimmed.parse::<f32>().ok().map(|float| Literal::Float(float.into()))),
        Kind::Double => (kind, trimmed.parse().ok().map(Literal::Float)),
        Kind::Blob => (kind, blob(text).map(Literal::Bytes)),
        Kind::Uuid => (kind, uuid(text).map(Literal::Bytes)),
        Kind::Date => (kind, moment(trimmed).map(|moment| Literal::Count(moment.days))),
        Kind::Time { .. } => (Kind::Time { scale }, time_of_day(trimmed).map(ticks)),
        Kind::Timestamp { is_zoned, .. } => {
            (Kind::Timestamp { scale, is_zoned }, moment(trimmed).map(|moment| ticks(moment.nanoseconds(is_zoned))))
        }
        Kind::Interval { .. } => (Kind::INTERVAL, interval(trimmed)),
        Kind::Other => (kind, None),
    };
    match literal {
        Some(literal) => Ok(Operand::literal(kind, literal)),
        None => fail!(Type, "{text:?} can't be read as {kind}"),
    }
}

fn boolean(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "1" => Some(true),
        "false" | "f" | "no" | "n" | "0" => Some(false),
        _ => None,
    }
}

fn hex_byte(digits: &[u8]) -> Option<u8> {
    digits.iter().try_fold(0, |byte, digit| Some(byte << 4 | char::from(*digit).to_digit(16)? as u8))
}

/// ASCII, with `\xFF` for any byte.
fn blob(text: &str) -> Option<Vec<u8>> {
    let mut parts = text.is_ascii().then(|| text.as_bytes().split(|byte| *byte == b'\\'))?;
    let mut bytes = parts.next()?.to_vec();
    for part in parts {
        let (digits, rest) = part.strip_prefix(b"x")?.split_at_checked(2)?;
        bytes.push(hex_byte(digits)?);
        bytes.extend(rest);
    }
    Some(bytes)
}

fn uuid(text: &str) -> Option<Vec<u8>> {
    let digits = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(text).replace('-', "");
    (digits.len() == 32).then(|| digits.as_bytes().chunks(2).map(hex_byte).collect())?
}

/// A date, with any time and offset from UTC that follow it.
struct Moment {
    days: i128,
    time_nanoseconds: i128,
    offset_seconds: i128,
}

impl Moment {
    /// A timestamp with no zone ignores the offset.
    fn nanoseconds(&self, is_zoned: bool) -> i128 {
        let seconds = self.days * SECONDS_PER_DAY - if is_zoned { self.offset_seconds } else { 0 };
        seconds * 10i128.pow(NANOSECONDS) + self.time_nanoseconds
    }
}

fn moment(text: &str) -> Option<Moment> {
    let (date, rest) =
        ["%Y-%m-%d", "%Y/%m/%d"].iter().find_map(|form| NaiveDate::parse_and_remainder(text, form).ok())?;
    let days = date.to_epoch_days().into();
    if rest.is_empty() {
        return Some(Moment { days, time_nanoseconds: 0, offset_seconds: 0 });
    }
    let rest = rest.strip_prefix([' ', 'T'])?;
    let (time, zone) = rest.split_at(rest.find(['+', '-', 'Z', ' ']).unwrap_or(rest.len()));
    let offset_seconds = match zone {
        "" | "Z" | " UTC" => 0,
        _ => {
            let (sign, digits) = zone.split_at(1);
            let (hours, minutes) = digits.split_at_checked(2)?;
            let minutes = if minutes.is_empty() { "00" } else { minutes.strip_prefix(':').unwrap_or(minutes) };
            let seconds = time_of_day(&format!("{hours}:{minutes}"))? / 10i128.pow(NANOSECONDS);
            seconds * format!("{sign}1").parse::<i128>().ok()?
        }
    };
    Some(Moment { days, time_nanoseconds: time_of_day(time)?, offset_seconds })
}

fn time_of_day(text: &str) -> Option<i128> {
    let time = ["%H:%M:%S%.f", "%H:%M"].iter().find_map(|form| NaiveTime::parse_from_str(text, form).ok())?;
    let is_leap_second = time.nanosecond() >= 10u32.pow(NANOSECONDS);
    let seconds = i128::from(time.num_seconds_from_midnight());
    (!is_leap_second).then(|| seconds * 10i128.pow(NANOSECONDS) + i128::from(time.nanosecond()))
}

/// Such as `1 year 2 days`, `1.5 hours` and `3 days 01:30:00`.
fn interval(text: &str) -> Option<Literal> {
    let text = text.to_ascii_lowercase();
    let mut words = text.split_whitespace();
    let (mut months, mut microseconds) = (0i128, 0i128);
    words.clone().next()?;
    while let Some(word) = words.next() {
        if word.contains(':') {
            microseconds += time_of_day(word).filter(|_| words.next().is_none())? / 1000;
            break;
        }
        let (number, unit) = word.split_at(word.find(char::is_alphabetic).unwrap_or(word.len()));
        let (count, scale) =
            exact(number).filter(|(count, scale)| i64::try_from(*count).is_ok() && *scale <= MICROSECONDS)?;
        match step(if unit.is_empty() { words.next()? } else { unit })? {
            Step::Months(each) if scale == 0 => months += count * each,
            Step::Microseconds(each) if count * each % 10i128.pow(scale) == 0 => {
                microseconds += count * each / 10i128.pow(scale)
            }
            _ => return None,
        }
    }
    i64::try_from(microseconds).ok()?;
    Some(if months == 0 { Literal::Count(microseconds) } else { Literal::Months { months, microseconds } })
}

enum Step {
    Months(i128),
    Microseconds(i128),
}

fn step(unit: &str) -> Option<Step> {
    let seconds = |count| Step::Microseconds(count * MICROSECONDS_PER_SECOND);
    Some(match unit {
        "years" | "year" | "yrs" | "yr" | "y" => Step::Months(12),
        "quarters" | "quarter" => Step::Months(3),
        "months" | "month" | "mons" | "mon" => Step::Months(1),
        "weeks" | "week" | "w" => seconds(7 * SECONDS_PER_DAY),
        "days" | "day" | "d" => seconds(SECONDS_PER_DAY),
        "hours" | "hour" | "hrs" | "hr" | "h" => seconds(3600),
        "minutes" | "minute" | "mins" | "min" | "m" => seconds(60),
        "seconds" | "second" | "secs" | "sec" | "s" => seconds(1),
        "milliseconds" | "millisecond" | "ms" => Step::Microseconds(1000),
        "microseconds" | "microsecond" | "us" => Step::Microseconds(1),
        _ => return None,
    })
}
