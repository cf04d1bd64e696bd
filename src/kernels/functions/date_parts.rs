//! `YEAR`, `MONTH` and the like. One vector loop turns times into days, or minutes of the day, and a second takes the
//! part. A chunk with a time too far off for them is done again, row by row.

use super::calendar::{self, DAY_BITS, DAYS_PER_ERA, YEARS_PER_ERA};
use super::definition::{CanFail, Definition, Function, Inverse, Kernel, Parameter, Takes};
use super::floor_division::{FloorDivision, excess};
use super::inverse::{Map, Monotone};
use crate::call::{Call, Result, fail};
use crate::column::{Column, DataType, Factor, Resolution, TimeKind, Type, Unit, read, write};
use crate::constants::*;
use crate::driver::Arguments;
use crate::driver::chunks::{self, Buffer, try_map};
use crate::kernels::mixed::{Integer, as_i64};
use crate::simd::{Backend, dispatch};

pub static YEAR: Definition = Definition {
    can_fail: CanFail::OnExtremes,
    inverse: Inverse::Range(|_, time| {
        Monotone::steps(time, time.meaning().resolution()?.per_day(), Map::StartingAt(calendar::new_years_day))
    }),
    ..define(BSV_FN_YEAR, "YEAR", |cx, _, time, out| DatePart::Year.run(cx, time, out))
};
pub static MONTH: Definition = define(BSV_FN_MONTH, "MONTH", |cx, _, time, out| DatePart::Month.run(cx, time, out));
pub static DAY: Definition = define(BSV_FN_DAY, "DAY", |cx, _, time, out| DatePart::Day.run(cx, time, out));
pub static DAY_OF_WEEK: Definition =
    define(BSV_FN_DAY_OF_WEEK, "DAY_OF_WEEK", |cx, _, time, out| DatePart::DayOfWeek.run(cx, time, out));
pub static HOUR: Definition = define(BSV_FN_HOUR, "HOUR", |cx, _, time, out| DatePart::Hour.run(cx, time, out));
pub static MINUTE: Definition = define(BSV_FN_MINUTE, "MINUTE", |cx, _, time, out| DatePart::Minute.run(cx, time, out));

const fn define(code: u32, name: &'static str, kernel: Kernel) -> Definition {
    Definition {
        code,
        name,
        parameters: &[Parameter("time", Takes::Value)],
        flags: 0,
        result_type,
        can_fail: CanFail::Never,
        cost: |_, arguments| 12 + arguments[0].ty.width(),
        kernel,
        inverse: Inverse::None,
    }
}

fn result_type(cx: &Call, function: &Function, arguments: &[DataType]) -> Result<DataType> {
    let name = function.definition.name;
    let time = arguments[0];
    match time.meaning() {
        _ if time.ty == Type::Null => {}
        Unit::FromBatch | Unit::Temporal(TimeKind::Date | TimeKind::Timestamp, _) if time.ty.is_integer() => {}
        Unit::Temporal(TimeKind::ZonedTimestamp, _) => {
            fail!(cx, Unsupported, "{name} of {time} depends on a time zone")
        }
        Unit::Temporal(..) => fail!(cx, Unsupported, "{name} is for dates and timestamps, not {time}"),
        _ => fail!(cx, Type, "{name} needs the unit BSV_UNIT_DATE or BSV_UNIT_TIMESTAMP, but was given {time}"),
    }
    Ok(DataType::whole(Type::I32))
}

const MINUTES_PER_DAY: i64 = 24 * 60;

#[derive(Clone, Copy, Debug, PartialEq)]
enum DatePart {
    Year,
    Month,
    Day,
    DayOfWeek,
    Hour,
    Minute,
}

impl DatePart {
    fn run(self, cx: &Call, arguments: Arguments, out: &mut [u8]) -> Result {
        let ([column], live) = arguments.into_parts();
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
            let Some(part) = time.and_then(|time| self.of_time(time, resolution)) else {
                fail!(cx, Overflow at row, "YEAR overflows I32")
            };
            write(out, row, part);
        }
        Ok(())
    }

    /// `None` for a year that doesn't fit.
    fn of_time(self, time: Integer, resolution: Resolution) -> Option<i32> {
        let per_day = i128::from(resolution.per_day());
        // The calendar repeats with each era.
        let per_era = per_day * i128::from(DAYS_PER_ERA);
        let eras = time.divide_flooring(Factor::new(per_era as u128)).0.to_i128()?;
        let within_era = read::<i128>(&time.wrapped(Type::I128), 0).wrapping_sub(eras.wrapping_mul(per_era));
        if self.is_time_of_day() {
            return Some(self.of_count((within_era % per_day * i128::from(MINUTES_PER_DAY) / per_day) as i32));
        }
        let years = if self == Self::Year { eras * i128::from(YEARS_PER_ERA) } else { 0 };
        (years + i128::from(self.of_count((within_era / per_day) as i32))).try_into().ok()
    }
}
