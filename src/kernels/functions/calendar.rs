//! The proleptic Gregorian calendar, with no branch and no table, so that it vectorises.
//!
//! Years are counted from 1 March, which puts the leap day last. Then centuries, years within a century and months
//! within a year each have a nearly constant length, and each is one division (Neri and Schneider, "Euclidean affine
//! functions and their application to calendar algorithms").

/// The calendar repeats after 400 years, days of the week included.
pub const DAYS_PER_ERA: i64 = 146_097;
pub const YEARS_PER_ERA: i64 = 400;

/// The functions here take the days since 1970 from `-2^DAY_BITS` to `2^DAY_BITS`: 730,000 years either way.
pub const DAY_BITS: u32 = 28;

/// Counting from this many eras before year 0 keeps every number positive.
const ERAS_BEFORE_ZERO: u32 = 1840;
/// From 0000-03-01 to 1970-01-01.
const DAYS_BEFORE_1970: u32 = 719_468;
const DAYS_PER_FOUR_YEARS: u32 = 1461;
/// From 1 March to 1 January.
const DAYS_BEFORE_JANUARY: u32 = 306;
/// The origin, like 0000-03-01, is a Wednesday.
const ORIGIN_DAYS_AFTER_MONDAY: u32 = 2;

#[derive(Debug, PartialEq)]
pub struct Date {
    pub year: i32,
    pub month: i32,
    pub day: i32,
}

#[inline(always)]
fn since_origin(days: i32) -> u32 {
    (DAYS_BEFORE_1970 + ERAS_BEFORE_ZERO * DAYS_PER_ERA as u32).wrapping_add_signed(days)
}

#[inline(always)]
pub fn date(days: i32) -> Date {
    // In quarters of a day, a century is as long as an era is in days.
    let quarters = since_origin(days).wrapping_mul(4) | 3;
    let century = quarters / DAYS_PER_ERA as u32;
    let quarters_of_century = (quarters % DAYS_PER_ERA as u32) | 3;
    let year_of_century = quarters_of_century / DAYS_PER_FOUR_YEARS;
    let day_of_year = quarters_of_century % DAYS_PER_FOUR_YEARS / 4;

    // Five months have 153 days, and 2,141 / 65,536 is near enough to 5 / 153. March is 3, and February 14.
    let month = (2141 * day_of_year + 197_913) >> 16;
    let days_before_month = (979 * month - 2919) >> 5;
    let is_next_year = day_of_year >= DAYS_BEFORE_JANUARY;
    let year = 100 * century + year_of_century + u32::from(is_next_year);
    Date {
        year: year as i32 - ERAS_BEFORE_ZERO as i32 * YEARS_PER_ERA as i32,
        month: if is_next_year { month - 12 } else { month } as i32,
        day: (day_of_year - days_before_month + 1) as i32,
    }
}

/// Monday is 1.
#[inline(always)]
pub fn day_of_week(days: i32) -> i32 {
    (since_origin(days).wrapping_add(ORIGIN_DAYS_AFTER_MONDAY) % 7 + 1) as i32
}

/// The days from 1970 to 1 January of any year.
pub fn new_years_day(year: i128) -> i128 {
    let leap_years_before =
        |year: i128| (year - 1).div_euclid(4) - (year - 1).div_euclid(100) + (year - 1).div_euclid(400);
    365 * (year - 1970) + leap_years_before(year) - leap_years_before(1970)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next(Date { year, month, day }: Date) -> Date {
        let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let days = [31, 28 + i32::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month as usize - 1];
        match (day < days, month < 12) {
            (true, _) => Date { year, month, day: day + 1 },
            (false, true) => Date { year, month: month + 1, day: 1 },
            (false, false) => Date { year: year + 1, month: 1, day: 1 },
        }
    }

    #[test]
    fn each_year_starts_on_its_new_years_day() {
        for year in -801..2801 {
            assert_eq!(date(new_years_day(year.into()) as i32), Date { year, month: 1, day: 1 });
        }
    }

    #[test]
    fn each_day_follows_the_last_for_an_era_at_1970_and_at_both_ends() {
        assert_eq!(date(0), Date { year: 1970, month: 1, day: 1 });
        assert_eq!(day_of_week(0), 4);
        let era = DAYS_PER_ERA as i32;
        for first in [-1 << DAY_BITS, -era / 2, (1 << DAY_BITS) - era] {
            assert_eq!(date(first).year, date(first % era).year + first / era * 400);
            for days in first..first + era {
                assert_eq!(date(days + 1), next(date(days)));
                assert_eq!(day_of_week(days + 1), day_of_week(days) % 7 + 1);
            }
        }
    }
}
