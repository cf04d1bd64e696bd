//! Casts and functions of one value that isn't null. `None` is an overflow.

use bitsieve::*;

use super::units::{DataType, Integer, widen};
use crate::support::value::{Type, Value};

pub fn cast(from: DataType, value: &Value, to: DataType) -> Option<Value> {
    let Some(bits) = value.bits().filter(|_| from != to) else { return Some(value.clone()) };
    if from.ty.is_float() {
        return Some(widen(from.ty, bits));
    }
    let integer = Integer::read(from.ty, bits);
    if to.ty.is_float() {
        let sign = if integer.is_negative { "-" } else { "" };
        let text = format!("{sign}{}e{}", integer.magnitude, -from.digits());
        return Some(Type::F64.of_float(text.parse().expect("a number")));
    }
    let result = match (from.kind(), to.kind()) {
        (BSV_UNIT_TIMESTAMP, BSV_UNIT_DATE) => integer.divided_rounding_down(from.per_day()).times(Some(to.per_day())),
        _ => integer.divided_rounding_down(to.factor(from)?).times(from.factor(to)),
    };
    result?.to_value(to.ty)
}

/// The year, month and day, by counting from 1970. The calendar repeats every 400 years.
fn calendar(days: i128) -> [i128; 3] {
    const DAYS_PER_400_YEARS: i128 = 400 * 365 + 97;
    let mut left = days.rem_euclid(DAYS_PER_400_YEARS);
    let mut year = 1970;
    let leap_days = |year: i32| i128::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
    while left >= 365 + leap_days(year) {
        left -= 365 + leap_days(year);
        year += 1;
    }
    let lengths = [31, 28 + leap_days(year), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let mut month = 0;
    while left >= lengths[month] {
        left -= lengths[month];
        month += 1;
    }
    [i128::from(year) + 400 * days.div_euclid(DAYS_PER_400_YEARS), month as i128 + 1, left + 1]
}

pub fn date_part(function: u32, from: DataType, bits: u128) -> Option<Value> {
    let time = if from.ty.is_signed() { from.ty.signed(bits) } else { bits as i128 };
    let per_day = from.per_day() as i128;
    let days = time.div_euclid(per_day);
    let minutes = time.rem_euclid(per_day) * 24 * 60 / per_day;
    let part = match function {
        BSV_FN_YEAR => calendar(days)[0],
        BSV_FN_MONTH => calendar(days)[1],
        BSV_FN_DAY => calendar(days)[2],
        // 1970 began on a Thursday.
        BSV_FN_DAY_OF_WEEK => (days.rem_euclid(7) + 3) % 7 + 1,
        BSV_FN_HOUR => minutes / 60,
        _ => minutes % 60,
    };
    Some(Type::I32.of_int(i32::try_from(part).ok()?.into()))
}

pub fn abs(ty: Type, bits: u128, flags: u32) -> Option<Value> {
    if ty.is_float() {
        return Some(Value::Bits(bits & !(1 << (ty.bits() - 1))));
    }
    let result = Integer { is_negative: false, ..Integer::read(ty, bits) };
    if flags & BSV_WRAP == 0 { result.to_value(ty) } else { Some(ty.wrap(result.magnitude)) }
}

/// The bytes of each character. A byte that is part of no valid one counts as one.
pub fn characters(text: &[u8], flags: u32) -> Vec<&[u8]> {
    if flags & BSV_BINARY != 0 {
        return text.chunks(1).collect();
    }
    let mut characters = Vec::new();
    for chunk in text.utf8_chunks() {
        characters.extend(chunk.valid().split_inclusive(|_| true).map(str::as_bytes));
        characters.extend(chunk.invalid().chunks(1));
    }
    characters
}

/// The number of the character that holds the first byte of the first match.
pub fn position(text: &[u8], needle: &[u8], flags: u32) -> usize {
    let Some(at) = (0..=text.len()).find(|&at| text[at..].starts_with(needle)) else { return 0 };
    let mut end = 0;
    let ends = characters(text, flags).into_iter().map(|character| {
        end += character.len();
        end
    });
    1 + ends.filter(|&end| end <= at).count()
}

pub fn substring(text: &[u8], start: usize, count: usize, flags: u32) -> Value {
    Value::Text(characters(text, flags).into_iter().skip(start - 1).take(count).flatten().copied().collect())
}

pub fn trim(function: u32, mut text: &[u8]) -> Value {
    while let ([b' ', rest @ ..], true) = (text, function != BSV_FN_RTRIM) {
        text = rest;
    }
    while let ([rest @ .., b' '], true) = (text, function != BSV_FN_LTRIM) {
        text = rest;
    }
    Value::text(text)
}
