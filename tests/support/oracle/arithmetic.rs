//! Arithmetic in 128 bits, then a check that the result fits.

use bitsieve::*;

use crate::support::value::{Type, Value};

pub const OPERATORS: [u32; 5] = [BSV_ADD, BSV_SUBTRACT, BSV_MULTIPLY, BSV_DIVIDE, BSV_REMAINDER];

/// The value of `a op b`, or the status that it fails with.
pub fn calculate(ty: Type, a: &Value, op: u32, b: &Value, flags: u32) -> Result<Value, bsv_status> {
    let (Some(a), Some(b)) = (a.bits(), b.bits()) else { return Ok(Value::Null) };
    let by_zero = if ty.is_float() { flags & BSV_CHECK_DIVISOR != 0 && ty.float(b) == 0.0 } else { b == 0 };
    let result = if by_zero && matches!(op, BSV_DIVIDE | BSV_REMAINDER) {
        Err(BSV_ERROR_DIVIDE_BY_ZERO)
    } else if ty.is_float() {
        // f64 has over twice the digits of f32, so rounding twice gives the f32 result.
        Ok(ty.of_float(float(ty.float(a), op, ty.float(b))))
    } else {
        let (bits, overflow) = if ty.is_signed() { signed(ty, a, op, b) } else { unsigned(ty, a, op, b) };
        if overflow && flags & BSV_WRAP == 0 { Err(BSV_ERROR_OVERFLOW) } else { Ok(ty.wrap(bits)) }
    };
    if flags & BSV_NULL_ON_ERROR == 0 { result } else { result.or(Ok(Value::Null)) }
}

fn float(a: f64, op: u32, b: f64) -> f64 {
    match op {
        BSV_ADD => a + b,
        BSV_SUBTRACT => a - b,
        BSV_MULTIPLY => a * b,
        BSV_DIVIDE => a / b,
        _ => a % b,
    }
}

fn signed(ty: Type, a: u128, op: u32, b: u128) -> (u128, bool) {
    let (a, b) = (ty.signed(a), ty.signed(b));
    let (result, overflow) = match op {
        BSV_ADD => a.overflowing_add(b),
        BSV_SUBTRACT => a.overflowing_sub(b),
        BSV_MULTIPLY => a.overflowing_mul(b),
        BSV_DIVIDE => a.overflowing_div(b),
        _ => (a.wrapping_rem(b), false),
    };
    (result as u128, overflow || ty.signed(result as u128) != result)
}

fn unsigned(ty: Type, a: u128, op: u32, b: u128) -> (u128, bool) {
    let (result, overflow) = match op {
        BSV_ADD => a.overflowing_add(b),
        BSV_SUBTRACT => a.overflowing_sub(b),
        BSV_MULTIPLY => a.overflowing_mul(b),
        BSV_DIVIDE => (a / b, false),
        _ => (a % b, false),
    };
    (result, overflow || result > ty.greatest())
}
