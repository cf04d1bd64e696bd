//! Values that must be corrected or refused before they are tested or returned. A repair keeps the physical type, so
//! the same one serves pages, dictionaries and statistics, and the pages that the `parquet` crate decodes.

use crate::error::{Result, fail};
use crate::writer::Calendar;

/// 1582-10-15, from which on the two calendars agree.
const FIRST_GREGORIAN_DAY: i64 = -141_427;
/// 1900-01-01, from which on Spark's two sets of rules for time zones agree.
const FIRST_STANDARD_TIME_DAY: i64 = -25_567;
/// The Julian day number of 1970-01-01.
const INT96_EPOCH_DAY: i64 = 2_440_588;
const MICROSECONDS_PER_DAY: i64 = 86_400_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repair {
    /// Keeps these bits of an INT32. Some writers sign-extend a `UINT_8` or a `UINT_16`.
    Mask(u32),
    LegacyDate,
    LegacyTimestamp {
        ticks_per_day: i64,
        is_utc: bool,
    },
    /// The `parquet` crate wraps a time that doesn't fit 64 bits of nanoseconds.
    Int96 {
        calendar: Calendar,
        must_fit_nanoseconds: bool,
    },
    /// The `parquet` crate drops an interval's months.
    Interval,
}

impl Repair {
    /// Repairs PLAIN values in place.
    pub fn apply(self, plain: &mut [u8]) -> Result {
        match self {
            Self::Mask(mask) => each(plain, |value| Ok((u32::from_le_bytes(value) & mask).to_le_bytes())),
            Self::LegacyDate => each(plain, |days| Ok((rebase(i32::from_le_bytes(days).into()) as i32).to_le_bytes())),
            Self::LegacyTimestamp { ticks_per_day, is_utc } => each(plain, |ticks| {
                let ticks = i64::from_le_bytes(ticks);
                let shift = days_to_shift(ticks.div_euclid(ticks_per_day), is_utc)?;
                Ok(ticks.saturating_add(shift.saturating_mul(ticks_per_day)).to_le_bytes())
            }),
            Self::Int96 { calendar, must_fit_nanoseconds } => each(plain, |mut value: [u8; 12]| {
                let (mut days, nanoseconds) = split_int96(&value);
                if let Calendar::Legacy { is_utc } = calendar {
                    days += days_to_shift(days, is_utc)?;
                    value[8..].copy_from_slice(&((days + INT96_EPOCH_DAY) as i32).to_le_bytes());
                }
                let whole = i128::from(days) * i128::from(MICROSECONDS_PER_DAY) * 1000 + i128::from(nanoseconds);
                if must_fit_nanoseconds && i64::try_from(whole).is_err() {
                    fail!(Overflow, "an INT96 timestamp is outside the years 1677 to 2262, which nanoseconds can hold");
                }
                Ok(value)
            }),
            Self::Interval => each(plain, |value: [u8; 12]| match value {
                [0, 0, 0, 0, ..] => Ok(value),
                _ => fail!(Unsupported, "an interval has months, which Arrow's day-time interval can't hold"),
            }),
        }
    }
}

fn each<const SIZE: usize>(plain: &mut [u8], repair: impl Fn([u8; SIZE]) -> Result<[u8; SIZE]>) -> Result {
    plain.as_chunks_mut().0.iter_mut().try_for_each(|value| repair(*value).map(|repaired| *value = repaired))
}

/// Its days since 1970, and its nanoseconds since midnight.
fn split_int96(value: &[u8; 12]) -> (i64, i64) {
    let day: i32 = bytemuck::pod_read_unaligned(&value[8..]);
    (i64::from(day) - INT96_EPOCH_DAY, bytemuck::pod_read_unaligned(&value[..8]))
}

/// It wraps, since Spark's writer does for the years past 290,000.
pub fn int96_microseconds(value: &[u8; 12]) -> i64 {
    let (days, nanoseconds) = split_int96(value);
    days.wrapping_mul(MICROSECONDS_PER_DAY).wrapping_add(nanoseconds / 1000)
}

fn days_to_shift(days: i64, is_utc: bool) -> Result<i64> {
    if !is_utc && days < FIRST_STANDARD_TIME_DAY {
        fail!(Unsupported, "a timestamp before 1900 in Spark's legacy calendar depends on the writer's time zone");
    }
    Ok(rebase(days) - days)
}

/// The day that has, in the Gregorian calendar, the date that `days` has in the Julian one.
fn rebase(days: i64) -> i64 {
    /// 0000-03-01 in the Julian calendar. Years that start in March have their leap day last.
    const JULIAN_ORIGIN: i64 = -719_470;
    const DAYS_PER_FOUR_YEARS: i64 = 4 * 365 + 1;
    if days >= FIRST_GREGORIAN_DAY {
        return days;
    }
    let year = (4 * (days - JULIAN_ORIGIN) + 3).div_euclid(DAYS_PER_FOUR_YEARS);
    let dropped_leap_days = year.div_euclid(100) - year.div_euclid(400);
    days + 2 - dropped_leap_days
}

#[cfg(test)]
mod tests {
    use super::rebase;

    #[test]
    fn a_julian_date_keeps_its_name() {
        assert_eq!(rebase(-719_164), -719_162, "0001-01-01");
        assert_eq!(rebase(-354_280), -354_285, "1000-01-01");
        assert_eq!(rebase(-141_428), -141_438, "1582-10-04");
        assert_eq!(rebase(-141_427), -141_427, "1582-10-15");
        assert_eq!([-354_221, -354_220].map(rebase), [-354_226; 2], "1000-02-29 is Julian only, and joins March 1");
    }
}
