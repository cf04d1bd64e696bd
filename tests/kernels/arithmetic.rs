//! `bsv_arithmetic`.

use bitsieve::*;

use crate::cases::{ints, lengths, random_typed, sample};
use crate::support::call::Call;
use crate::support::column::Column;
use crate::support::column::Layout::{Constant, Flat};
use crate::support::generate::edges;
use crate::support::oracle::arithmetic::{OPERATORS, calculate};
use crate::support::rng::Rng;
use crate::support::scenario::arithmetic::{arithmetic, check};
use crate::support::value::{Type, Value};

#[test]
fn random_arithmetic() {
    random_typed(4000, &Type::NUMBERS, arithmetic);
}

/// Every pair of `values`, with failures turned into nulls so that each one shows.
fn check_pairs(rng: &mut Rng, ty: Type, values: &[Value]) {
    let rows = values.len() * values.len();
    let lhs = Column::of(rng, ty, Flat, &values.iter().cycle().take(rows).cloned().collect::<Vec<_>>());
    let rhs = Column::of(rng, ty, Flat, &(0..rows).map(|row| values[row / values.len()].clone()).collect::<Vec<_>>());
    for op in OPERATORS {
        for flags in [0, BSV_WRAP | BSV_CHECK_DIVISOR] {
            check(rng, &lhs, op, &rhs, flags | BSV_NULL_ON_ERROR, &Call::plain(rows));
        }
    }
}

#[test]
fn every_pair_of_bytes() {
    for ty in [Type::I8, Type::U8] {
        check_pairs(&mut Rng::seeded(1), ty, &ints(ty, sample(0..256)));
    }
}

#[test]
fn every_pair_of_extremes() {
    let rng = &mut Rng::seeded(2);
    for ty in Type::NUMBERS {
        // Products of these lie on both sides of the greatest integer.
        let root = ty.greatest().isqrt() as i128;
        let values = [edges(ty), ints(ty, [root, root + 1, -root, -root - 1, 2, -2, 3, 10])].concat();
        check_pairs(rng, ty, &values);
        let column = Column::of(rng, ty, Flat, &values.iter().cycle().take(90).cloned().collect::<Vec<_>>());
        for value in sample(&values) {
            let constant = Column::constant(rng, ty, value, 90);
            for op in OPERATORS {
                check(rng, &column, op, &constant, BSV_NULL_ON_ERROR, &Call::plain(90));
                check(rng, &constant, op, &column, BSV_NULL_ON_ERROR, &Call::plain(90));
            }
        }
    }
}

#[test]
fn an_overflow_names_its_first_row_at_every_length() {
    let rng = &mut Rng::seeded(3);
    for ty in &Type::NUMBERS[..10] {
        for rows in lengths().into_iter().filter(|&rows| rows > 0) {
            let mut values = vec![ty.of_int(3); rows];
            values[rows - 1] = Value::Bits(ty.greatest());
            values[rng.between(rows / 2, rows - 1)] = Value::Bits(ty.greatest());
            let (lhs, two) = (Column::of(rng, *ty, Flat, &values), Column::constant(rng, *ty, &ty.of_int(2), rows));
            let op = rng.pick(&[BSV_ADD, BSV_MULTIPLY]);
            check(rng, &lhs, op, &two, 0, &Call::plain(rows));
        }
    }
}

#[test]
fn division_has_the_documented_answers() {
    let (ty, least) = (Type::I64, i128::from(i64::MIN));
    let table = [
        (least, BSV_DIVIDE, -1, 0, Err(BSV_ERROR_OVERFLOW)),
        (least, BSV_DIVIDE, -1, BSV_WRAP, Ok(Some(least))),
        (least, BSV_REMAINDER, -1, 0, Ok(Some(0))),
        (-7, BSV_DIVIDE, 2, 0, Ok(Some(-3))),
        (-7, BSV_REMAINDER, 2, 0, Ok(Some(-1))),
        (1, BSV_DIVIDE, 0, BSV_WRAP, Err(BSV_ERROR_DIVIDE_BY_ZERO)),
        (1, BSV_REMAINDER, 0, BSV_WRAP | BSV_NULL_ON_ERROR, Ok(None)),
    ];
    let rng = &mut Rng::seeded(4);
    for (a, op, b, flags, answer) in table {
        let answer = answer.map(|number| number.map_or(Value::Null, |number| ty.of_int(number)));
        assert_eq!(calculate(ty, &ty.of_int(a), op, &ty.of_int(b), flags), answer);
        let [lhs, rhs] = [a, b].map(|number| Column::of(rng, ty, Flat, &ints(ty, [number; 70])));
        check(rng, &lhs, op, &rhs, flags, &Call::plain(70));
    }
}

/// Division by way of floats goes wrong first at a whole quotient or just short of one, in large dividends.
#[test]
fn division_at_and_beside_multiples() {
    random_typed(600, &Type::NUMBERS[..10], |rng, ty| {
        let (bits, bulk) = (ty.bits() as usize, &mut rng.fork());
        let mut magnitude = |shift: usize| (bulk.wide() & ty.greatest()) >> shift;
        let divisor = magnitude(rng.below(bits)).max(1);
        let sign = |rng: &mut Rng, number: u128| {
            ty.wrap(if ty.is_signed() && rng.one_in(2) { number.wrapping_neg() } else { number })
        };
        let dividend = |row: u128| {
            let near = if row < 3 { ty.greatest() } else { magnitude(rng.up_to(&[0, 12, bits - 1]) % bits) };
            sign(rng, (near / divisor * divisor).wrapping_add(row % 3).wrapping_sub(1))
        };
        let dividends: Vec<_> = (0..200).map(dividend).collect();
        let (lhs, divisors) = (Column::of(rng, ty, Flat, &dividends), vec![sign(rng, divisor); 200]);
        for layout in [Constant, Flat] {
            let rhs = Column::of(rng, ty, layout, &divisors);
            for op in [BSV_DIVIDE, BSV_REMAINDER] {
                check(rng, &lhs, op, &rhs, BSV_WRAP, &Call::plain(200));
            }
        }
    });
}
