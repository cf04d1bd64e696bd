//! The functions of integers that never descend, run backwards: from a range of results to the arguments that give them.

use super::calendar;
use super::cast::{Cast, Method};
use super::date_parts::DatePart;
use super::function::Function;
use super::integers::Integers;
use crate::column::DataType;

#[derive(Clone, Copy)]
enum Step {
    Multiply(i128),
    Year,
}

/// It divides its argument, rounding down, and then takes a step.
#[derive(Clone, Copy)]
pub struct Monotone {
    arguments: Integers,
    divisor: i128,
    step: Step,
}

impl Monotone {
    /// The unit of `argument` is known, and the function takes it.
    pub fn of(function: Function, argument: DataType) -> Option<Self> {
        let arguments = Integers::of(argument.ty)?;
        let (divisor, step) = match function {
            Function::DatePart(DatePart::Year) => (argument.meaning().resolution()?.per_day(), Step::Year),
            Function::Cast { to, .. } => {
                let (divisor, factor) = match Cast::method(argument, to).ok()? {
                    Method::Multiply(factor) => (1, factor),
                    Method::Floor(divisor, factor) => (divisor, factor),
                    Method::ToFloat(_) => return None,
                };
                (divisor, Step::Multiply(factor.exact()?.try_into().ok()?))
            }
            _ => return None,
        };
        // A product that saturates must be past every argument.
        let has_room = divisor == 1 || argument.ty.width() < size_of::<i128>();
        has_room.then_some(Self { arguments, divisor: divisor.into(), step })
    }

    /// The `results` are values of the function's type.
    pub fn preimage(self, results: Integers) -> Integers {
        let Integers { low, high } = results;
        let (first, last) = match self.step {
            _ if results.is_empty() => return results,
            Step::Multiply(factor) => (low.div_euclid(factor) + i128::from(low % factor != 0), high.div_euclid(factor)),
            Step::Year => (calendar::new_years_day(low), calendar::new_years_day(high + 1) - 1),
        };
        let low = first.saturating_mul(self.divisor);
        let high = last.saturating_mul(self.divisor).saturating_add(self.divisor - 1);
        self.arguments.intersect(Integers { low, high })
    }
}

/// The scale of the integers, if it is a cast of those to F64. That never descends either.
pub fn float_scale(function: Function, argument: DataType) -> Option<i16> {
    let Function::Cast { to, .. } = function else { return None };
    if let Ok(Method::ToFloat(scale)) = Cast::method(argument, to) { Some(scale) } else { None }
}
