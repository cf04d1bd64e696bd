//! Comparing a quotient of decimals or durations by its exact value.
//!
//! Engines keep different numbers of a quotient's digits, so it is never computed. The binder turns `a / b < c` into
//! `COMPARE_QUOTIENT(a, b, c) < 0`, which gives the sign of `a / b - c` by comparing `a` with `b * c` in 384 bits.

use super::definition::{CanFail, Definition, Function, Inverse, Parameter, Takes};
use crate::call::{Call, Result, fail};
use crate::column::{Column, DataType, Factor, Type, Unit, is_scaled, write};
use crate::constants::BSV_NULL_ON_ERROR;
use crate::driver::chunks;
use crate::kernels::arithmetic::Rules;
use crate::kernels::mixed::{self, Integer};
use std::cmp::Ordering;

const DIVIDEND: Parameter = Parameter("lhs", Takes::Value);
const DIVISOR: Parameter = Parameter("rhs", Takes::Value);
const VALUE: Parameter = Parameter("value", Takes::Value);

pub static QUOTIENT_AGAINST_VALUE: Definition = Definition {
    code: 0,
    name: "COMPARE_QUOTIENT",
    parameters: &[DIVIDEND, DIVISOR, VALUE],
    flags: Rules::FLAGS,
    result_type: |cx, _, types| result_type(cx, [types[0], types[1], types[2]]),
    can_fail: CanFail::OnZero(1, |_, _| true),
    cost: |_, _| 240,
    kernel: |cx, function, arguments, out| {
        let (columns, live) = arguments.into_parts();
        compare(cx, function, columns, live, out)
    },
    inverse: Inverse::None,
};

/// The same sign, with the value computed first, as it is in `c < a / b`.
pub static VALUE_AGAINST_QUOTIENT: Definition = Definition {
    name: "COMPARE_QUOTIENT_WITH_FIRST",
    parameters: &[VALUE, DIVIDEND, DIVISOR],
    result_type: |cx, _, types| result_type(cx, [types[1], types[2], types[0]]),
    can_fail: CanFail::OnZero(2, |_, _| true),
    kernel: |cx, function, arguments, out| {
        let ([value, dividend, divisor], live) = arguments.into_parts();
        compare(cx, function, [dividend, divisor, value], live, out)
    },
    ..QUOTIENT_AGAINST_VALUE
};

fn result_type(cx: &Call, types: [DataType; 3]) -> Result<DataType> {
    factors(cx, types).map(|_| DataType::whole(Type::I8))
}

/// What to multiply the dividend by, and what the product of the other two, to bring both to one unit.
fn factors(cx: &Call, [dividend, divisor, value]: [DataType; 3]) -> Result<[u128; 2]> {
    let [top, bottom] = [dividend.meaning(), divisor.meaning()];
    // The quotient of the stored integers is in `unit`, once they are multiplied by `own`.
    let (unit, own) = match (top.scale(), bottom.scale()) {
        (Some(top), Some(bottom)) => (Unit::WHOLE, Some(Factor::between_scales(top, bottom))),
        _ if top.kind() == bottom.kind() => (Unit::WHOLE, top.factors(bottom)),
        _ => (top, Some([Factor::ONE; 2])),
    };
    let quotient = DataType::new(if value.ty.is_integer() { value.ty } else { dividend.ty }, unit);
    if value.meaning() == Unit::Raw && (is_scaled(dividend.unit) || is_scaled(divisor.unit)) {
        // It would have to be in the scale of the quotient, which has none.
        return Err(mixed::refuse_untagged(cx, "value", if top.is_whole() { divisor } else { dividend }));
    }
    mixed::check(cx, ["the quotient", "value"], quotient, value, None)?;
    let against_value = mixed::factors(quotient, value).unwrap_or([Factor::ONE; 2]);
    let joined = |side: usize| own?[side].exact()?.checked_mul(against_value[side].exact()?);
    let (Some(left), Some(right)) = (joined(0), joined(1)) else {
        fail!(cx, Unsupported, "the units of {dividend} / {divisor} and of {value} are more than 38 digits apart")
    };
    Ok([left, right])
}

fn compare(cx: &Call, function: &Function, columns: [&Column; 3], live: &mut [u64], out: &mut [u8]) -> Result {
    let factors = factors(cx, columns.map(Column::data_type))?;
    let mut zero_divisors = chunks::Mask::new();
    let zero_divisors = zero_divisors.filled(live.len(), 0);
    for row in chunks::set_rows(live) {
        let mut integers = [Integer::from(0); 3];
        for (integer, column) in integers.iter_mut().zip(columns) {
            *integer = Integer::read(column.ty, column.get_without_views(cx, row)?.expect("live rows aren't null"));
        }
        match order(integers, factors) {
            Some(ordering) => write(out, row, ordering as i8),
            None if function.flags & BSV_NULL_ON_ERROR != 0 => zero_divisors[row / 64] |= 1 << (row % 64),
            None => fail!(cx, DivideByZero at row, "rhs: division by zero"),
        }
    }
    live.iter_mut().zip(zero_divisors).for_each(|(live, zero)| *live &= !*zero);
    Ok(())
}

/// Of `dividend * left / divisor` against `value * right`. `None` for a divisor of 0.
fn order([dividend, divisor, value]: [Integer; 3], [left, right]: [u128; 2]) -> Option<Ordering> {
    if divisor.magnitude == 0 {
        return None;
    }
    let is_negative = dividend.magnitude != 0 && dividend.is_negative != divisor.is_negative;
    let magnitudes = product(dividend.magnitude, left, 1).cmp(&product(divisor.magnitude, value.magnitude, right));
    Some(match (is_negative, value.is_negative) {
        (false, false) => magnitudes,
        (true, true) => magnitudes.reverse(),
        (own, values) => values.cmp(&own),
    })
}

/// The highest part is first.
fn product(a: u128, b: u128, c: u128) -> [u128; 3] {
    let (low, high) = a.carrying_mul(b, 0);
    let (low, carry) = low.carrying_mul(c, 0);
    let (middle, high) = high.carrying_mul(c, carry);
    [high, middle, low]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_digit_of_a_quotient_is_dropped() {
        let against = |integers: [i128; 3], factors| order(integers.map(Integer::from), factors);
        assert_eq!(against([7, 2, 3], [1, 1]), Some(Ordering::Greater));
        assert_eq!(against([7, 2, 35], [10, 1]), Some(Ordering::Equal));
        assert_eq!(against([7, -2, -3], [1, 1]), Some(Ordering::Less));
        assert_eq!(against([0, -2, 0], [1, 1]), Some(Ordering::Equal));
        assert_eq!(against([i128::MAX, i128::MAX - 1, 1], [u128::MAX, u128::MAX]), Some(Ordering::Greater));
        assert_eq!(against([1, 0, 1], [1, 1]), None);
    }
}
