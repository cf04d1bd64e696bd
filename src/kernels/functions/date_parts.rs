//! `YEAR`, `MONTH` and the like. One vector loop turns times into days, or minutes of the day, and a second takes the
//! part. A chunk with a time too far off for them is done again, row by row.

use super::calendar::{self, DAY_BITS, DAYS_PER_ERA, YEARS_PER_ERA};
use super::floor_division::{FloorDivision, excess};
use crate::call::{Call, Result, fail};
use crate::column::{Column, DataType, Resolution, TimeKind, Type, Unit, write};
use crate::driver::chunks::{self, Buffer, try_map};
use crate::kernels::mixed::{Integer, as_i64};
use crate::simd::{Backend, dispatch};

const MINUTES_PER_DAY: i64 = 24 * 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DatePart {
    Year,
    Month,
    Day,
    DayOfWeek,
    Hour,
    Minute,
}

impl DatePart {
    pub(super) fn name(self) -> &'static str {
        ["YEAR", "MONTH", "DAY", "DAY_OF_WEEK", "HOUR", "MINUTE"][self as usize]
    }

    pub(super) fn check(self, cx: &Call, argument: DataType) -> Result {
        let name = self.name();
        match argument.meaning() {
            _ if argument.ty == Type::Null => Ok(()),
            Unit::FromBatch | Unit::Temporal(TimeKind::Date | TimeKind::Timestamp, _) if argument.ty.is_integer() => {
                Ok(())
            }
            Unit::Temporal(TimeKind::ZonedTimestamp, _) => {
                fail!(cx, Unsupported, "{name} of {argument} depends on a time zone")
            }
            _ => fail!(cx, Type, "{name} needs the unit BSV_UNIT_DATE or BSV_UNIT_TIMESTAMP, but was given {argument}"),
        }
    }

    pub(super) fn run(self, cx: &Call, column: &Column, live: &mut [u64], out: &mut [u8]) -> Result {
        let resolution = column.data_type().meaning().resolution().expect("the unit was checked");
        if self.is_time_of_day() && resolution == Resolution::Days {
            out[..column.rows * size_of::<i32>()].fill(0);
            return Ok(());
        }
        let is_days = resolution == Resolution::Days && column.ty == Type::I32;
        let width = if is_days { size_of::<i32>() } else { column.ty.width().max(size_of::<i64>()) };
        let mut buffers = [Buffer::new(), Buffer::new()];
        let [times, counts] = &mut buffers;
        let counts = counts.bytes(if is_days { 0 } else { chunks::buffer_size(column.rows, width) / 2 });

        chunks::for_each(cx, column.rows, width, live, &mut |chunk| {
            let column = chunk.slice(column);
            let out = chunk.values(out, size_of::<i32>());
            let is_done = if is_days {
                self.of_counts(cx.backend, chunks::flatten(cx, &column, chunk.live, times)?, out)
            } else {
                as_i64(cx, &column, chunk.live, times)?.is_some_and(|times| {
                    self.count(cx.backend, resolution, times, counts) && self.of_counts(cx.backend, counts, out)
                })
            };
            if is_done { Ok(()) } else { self.row_by_row(cx, &column, resolution, chunk.live, out) }
        })
    }

    fn is_time_of_day(self) -> bool {
        matches!(self, Self::Hour | Self::Minute)
    }

    /// The part of a count: the days since 1970, or the minutes since midnight.
    #[inline(always)]
    fn of_count(self, count: i32) -> i32 {
        match self {
            Self::Year => calendar::date(count).year,
            Self::Month => calendar::date(count).month,
            Self::Day => calendar::date(count).day,
            Self::DayOfWeek => calendar::day_of_week(count),
            Self::Hour => (count as u16 / 60).into(),
            Self::Minute => (count as u16 % 60).into(),
        }
    }

    /// Turns I64 times into I32 counts. False if some time is too far off.
    fn count(self, backend: Backend, resolution: Resolution, times: &[u8], counts: &mut [u8]) -> bool {
        let days = FloorDivision::new(resolution.per_day());
        let minutes = self.is_time_of_day().then(|| FloorDivision::new(days.divisor / MINUTES_PER_DAY));
        dispatch!(backend, |_s| {
            match minutes {
                Some(minutes) => try_map(times, counts, move |time: i64| {
                    let (day, error_bits) = days.quick(time);
                    (minutes.quick(time.wrapping_sub(day.wrapping_mul(days.divisor))).0 as i32, error_bits)
                }),
                None => try_map(times, counts, move |time: i64| {
                    let (day, error_bits) = days.quick(time);
                    (day as i32, error_bits | excess(day, DAY_BITS))
                }),
            }
        })
    }

    /// False if some count is too far off.
    fn of_counts(self, backend: Backend, counts: &[u8], out: &mut [u8]) -> bool {
        macro_rules! each_count {
            ($part:expr) => {
                dispatch!(backend, |_s| {
                    try_map(counts, out, |count: i32| {
                        ($part.of_count(count), count.wrapping_add(1 << DAY_BITS) >> (DAY_BITS + 1))
                    })
                })
            };
        }
        match self {
            Self::Year => each_count!(Self::Year),
            Self::Month => each_count!(Self::Month),
            Self::Day => each_count!(Self::Day),
            Self::DayOfWeek => each_count!(Self::DayOfWeek),
            Self::Hour => each_count!(Self::Hour),
            Self::Minute => each_count!(Self::Minute),
        }
    }

    #[cold]
    fn row_by_row(self, cx: &Call, chunk: &Column, resolution: Resolution, live: &[u64], out: &mut [u8]) -> Result {
        for row in chunks::set_rows(live) {
            let time = chunk.get_without_views(cx, row)?.map(|time| Integer::read(chunk.ty, time));
            let Some(part) = time.and_then(Integer::to_i128).and_then(|time| self.of_time(time, resolution)) else {
                fail!(cx, Overflow at row, "{} overflows I32", self.name())
            };
            write(out, row, part);
        }
        Ok(())
    }

    /// `None` for a year that doesn't fit.
    fn of_time(self, time: i128, resolution: Resolution) -> Option<i32> {
        let per_day = i128::from(resolution.per_day());
        if self.is_time_of_day() {
            return Some(self.of_count((time.rem_euclid(per_day) * i128::from(MINUTES_PER_DAY) / per_day) as i32));
        }
        let days = time.div_euclid(per_day);
        let within_era = self.of_count(days.rem_euclid(DAYS_PER_ERA.into()) as i32);
        let eras = if self == Self::Year { days.div_euclid(DAYS_PER_ERA.into()) } else { 0 };
        (eras * i128::from(YEARS_PER_ERA) + i128::from(within_era)).try_into().ok()
    }
}
