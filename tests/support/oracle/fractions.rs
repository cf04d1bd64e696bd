//! Small numbers and times as exact fractions. A time is a number of days.

use bitsieve::*;

#[derive(Clone, Copy, Debug)]
pub struct Exact {
    numerator: i128,
    /// It is positive.
    denominator: i128,
    /// For a time, how many of its steps make a day.
    per_day: Option<i128>,
    /// Whether dividing two such truncates.
    is_whole: bool,
    /// Whether it counts the steps of a time beside it.
    is_literal: bool,
    is_point_in_time: bool,
}

impl Exact {
    pub fn new(unit: u32, stored: i128) -> Self {
        let power = 10_i128.pow(unit & 0xffff);
        let kind = unit & !0xffff;
        let per_day = match kind {
            BSV_UNIT_DECIMAL | BSV_UNIT_LITERAL => None,
            _ if unit == BSV_UNIT_DATE => Some(1),
            _ => Some(86_400 * power),
        };
        let denominator = per_day.unwrap_or(power);
        let is_point_in_time = matches!(kind, BSV_UNIT_DATE | BSV_UNIT_TIMESTAMP);
        let is_literal = unit == BSV_UNIT_LITERAL;
        Self { numerator: stored, denominator, per_day, is_whole: denominator == 1, is_literal, is_point_in_time }
    }

    /// As it is read in a sum or a comparison with `other`.
    fn beside(self, other: Self) -> Self {
        match other.per_day {
            Some(denominator) if self.is_literal => Self { denominator, ..self },
            _ => self,
        }
    }

    /// As it is read in a product or a quotient, where a point in time is the count of its steps.
    fn as_factor(self) -> Self {
        match self.per_day {
            Some(per_day) if self.is_point_in_time => {
                Self::new(BSV_UNIT_DECIMAL, self.numerator * per_day / self.denominator)
            }
            _ => self,
        }
    }

    pub fn apply(self, op: u32, other: Self) -> Self {
        let is_product = matches!(op, BSV_MULTIPLY | BSV_DIVIDE);
        let [a, b] =
            if is_product { [self.as_factor(), other.as_factor()] } else { [self.beside(other), other.beside(self)] };
        let [left, right] = [a.numerator * b.denominator, b.numerator * a.denominator];
        let is_whole = a.is_whole && b.is_whole;
        let (numerator, denominator) = match op {
            BSV_ADD => (left + right, a.denominator * b.denominator),
            BSV_SUBTRACT => (left - right, a.denominator * b.denominator),
            BSV_MULTIPLY => (a.numerator * b.numerator, a.denominator * b.denominator),
            BSV_DIVIDE if is_whole => (left / right, 1),
            BSV_DIVIDE => (left * right.signum(), right.abs()),
            _ => (left % right, a.denominator * b.denominator),
        };
        let common = greatest_common_divisor(numerator.abs(), denominator);
        let is_ratio = op == BSV_DIVIDE && b.per_day.is_some();
        Self {
            numerator: numerator / common,
            denominator: denominator / common,
            per_day: a.per_day.max(b.per_day).filter(|_| !is_ratio),
            is_whole,
            is_literal: a.is_literal && b.is_literal,
            is_point_in_time: match op {
                BSV_ADD => a.is_point_in_time || b.is_point_in_time,
                BSV_SUBTRACT => a.is_point_in_time && !b.is_point_in_time,
                _ => false,
            },
        }
    }

    pub fn compare(self, op: u32, other: Self) -> bool {
        let [a, b] = [self.beside(other), other.beside(self)];
        let order = (a.numerator * b.denominator).cmp(&(b.numerator * a.denominator));
        match op {
            BSV_EQ => order.is_eq(),
            BSV_NE => order.is_ne(),
            BSV_LT => order.is_lt(),
            BSV_LE => order.is_le(),
            BSV_GT => order.is_gt(),
            _ => order.is_ge(),
        }
    }
}

fn greatest_common_divisor(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
