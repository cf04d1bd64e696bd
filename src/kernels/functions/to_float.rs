//! Integers and decimals to the nearest float.
//!
//! A double holds a small integer exactly, and a power of ten up to 10^22, so one division or multiplication rounds
//! just once. That is the vector loop. Other rows take longer ways.

use super::floor_division::{excess, small_to_float};
use crate::call::{Call, Result};
use crate::column::{Column, write};
use crate::driver::chunks::{self, Buffer, map, try_map};
use crate::kernels::mixed::{Integer, as_i64};
use crate::simd::dispatch;
use std::io::Write;

/// The largest power of ten that a double holds exactly.
const MOST_EXACT_DIGITS: u16 = 22;
/// What [`small_to_float`] takes.
const SMALL_BITS: u32 = 51;
/// 5^31 has 72 bits, so a quotient of 128 bits by it has the 54 that rounding needs, and one to spare.
const MOST_DIVIDED_DIGITS: i16 = 31;

pub fn to_f64(cx: &Call, column: &Column, scale: i16, live: &mut [u64], out: &mut [u8]) -> Result {
    let digits = scale.unsigned_abs();
    let power = (digits <= MOST_EXACT_DIGITS).then(|| 10u128.pow(digits.into()) as f64);
    let mut buffer = Buffer::new();
    chunks::for_each(cx, column.rows, column.ty.width().max(size_of::<f64>()), live, &mut |chunk| {
        let column = chunk.slice(column);
        let out = chunk.values(out, size_of::<f64>());
        if let Some(power) = power
            && let Some(integers) = as_i64(cx, &column, chunk.live, &mut buffer)?
            && dispatch!(cx.backend, |_s| match scale {
                1.. => try_map(integers, out, move |value| (small_to_float(value) / power, excess(value, SMALL_BITS))),
                _ => try_map(integers, out, move |value| (small_to_float(value) * power, excess(value, SMALL_BITS))),
            })
        {
            return Ok(());
        }
        let integers = chunks::flatten(cx, &column, chunk.live, &mut buffer)?;
        let width = column.ty.width();
        for row in chunks::set_rows(chunk.live) {
            let integer = Integer::read(column.ty, &integers[row * width..][..width]);
            write(out, row, nearest_float(integer, scale));
        }
        Ok(())
    })
}

/// Of whole numbers.
pub fn to_f32(cx: &Call, column: &Column, live: &mut [u64], out: &mut [u8]) -> Result {
    let mut buffer = Buffer::new();
    let width = column.ty.width();
    chunks::for_each(cx, column.rows, width.max(size_of::<i64>()), live, &mut |chunk| {
        let column = chunk.slice(column);
        let out = chunk.values(out, size_of::<f32>());
        if let Some(integers) = as_i64(cx, &column, chunk.live, &mut buffer)? {
            dispatch!(cx.backend, |_s| map(integers, out, |integer: i64| integer as f32));
            return Ok(());
        }
        let integers = chunks::flatten(cx, &column, chunk.live, &mut buffer)?;
        for row in chunks::set_rows(chunk.live) {
            let Integer { is_negative, magnitude } = Integer::read(column.ty, &integers[row * width..][..width]);
            write(out, row, if is_negative { -(magnitude as f32) } else { magnitude as f32 });
        }
        Ok(())
    })
}

/// `integer / 10^scale`
pub fn nearest_float(Integer { is_negative, magnitude }: Integer, scale: i16) -> f64 {
    let nearest = match scale {
        _ if magnitude == 0 => 0.0,
        0 => magnitude as f64,
        1..=MOST_DIVIDED_DIGITS => by_division(magnitude, scale as u32),
        _ => by_parsing(magnitude, scale),
    };
    if is_negative { -nearest } else { nearest }
}

/// 10^scale is 5^scale times a power of two, which only moves the exponent.
fn by_division(magnitude: u128, scale: u32) -> f64 {
    let shift = magnitude.leading_zeros();
    let dividend = magnitude << shift;
    let divisor = 5u128.pow(scale);
    let quotient = dividend / divisor;
    // A remainder sets the last bit, so that what is above a tie doesn't round as one.
    let sticky = u128::from(quotient * divisor != dividend);
    let exponent = u64::from(f64::MAX_EXP as u32 - 1 - shift - scale);
    (quotient | sticky) as f64 * f64::from_bits(exponent << (f64::MANTISSA_DIGITS - 1))
}

/// The standard library's parser rounds correctly, and doesn't allocate.
#[cold]
fn by_parsing(magnitude: u128, scale: i16) -> f64 {
    let mut text = std::io::Cursor::new([0; 48]);
    write!(text, "{magnitude}e{}", -i32::from(scale)).expect("39 digits and an exponent fit");
    let text = &text.get_ref()[..text.position() as usize];
    str::from_utf8(text).ok().and_then(|text| text.parse().ok()).expect("it is a number")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dividing_rounds_as_parsing_does() {
        for scale in 1..=MOST_DIVIDED_DIGITS {
            // Halfway between two doubles, where it fits, and the neighbours.
            let tie = ((1u128 << 53) + 1).saturating_mul(5u128.pow(scale as u32));
            for magnitude in [1, 3, (1 << 53) + 1, u64::MAX.into(), u128::MAX, tie - 1, tie, tie + 1] {
                assert_eq!(by_division(magnitude, scale as u32), by_parsing(magnitude, scale), "{magnitude}e-{scale}");
            }
        }
    }
}
