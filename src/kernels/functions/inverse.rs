//! Running a function backwards, from the results that pass a test to the arguments that give them. A filter then tests
//! the column itself, which is quicker, and which statistics can decide.

use super::integers::Integers;
use crate::column::DataType;
use crate::kernels::pattern::PatternKind;

/// The results that pass a test.
#[derive(Clone, Copy)]
pub enum Results<'a> {
    Text(&'a [u8]),
    /// They may reach to the ends of the result's type: `> 0` is from 1 to the greatest I64.
    Integers(Integers),
}

/// Whether a row holds `text`, byte for byte, in the place that `kind` says.
#[derive(Clone, Copy)]
pub struct TextTest<'a> {
    pub kind: PatternKind,
    pub text: &'a [u8],
    pub negate: bool,
}

#[derive(Clone, Copy)]
pub enum Monotone {
    ToIntegers(Steps),
    /// The nearest F64 to a decimal of this scale.
    ToFloat(i16),
}

/// It divides its argument, rounding down, and then maps the quotient.
#[derive(Clone, Copy)]
pub struct Steps {
    arguments: Integers,
    divisor: i128,
    map: Map,
}

#[derive(Clone, Copy)]
pub(super) enum Map {
    Multiply(i128),
    /// A function that skips no result, given by the first quotient that leads to each.
    StartingAt(fn(i128) -> i128),
}

impl Monotone {
    pub(super) fn steps(argument: DataType, divisor: i64, map: Map) -> Option<Self> {
        // A product that saturates must be past every argument.
        let has_room = divisor == 1 || argument.ty.width() < size_of::<i128>();
        let arguments = Integers::of(argument.ty).filter(|_| has_room)?;
        Some(Self::ToIntegers(Steps { arguments, divisor: divisor.into(), map }))
    }
}

impl Steps {
    /// The `results` are values of the function's type.
    pub fn preimage(self, results: Integers) -> Integers {
        let Integers { low, high } = results;
        let (first, last) = match self.map {
            _ if results.is_empty() => return results,
            Map::Multiply(factor) => (low.div_euclid(factor) + i128::from(low % factor != 0), high.div_euclid(factor)),
            Map::StartingAt(start) => (start(low), start(high + 1) - 1),
        };
        let low = first.saturating_mul(self.divisor);
        let high = last.saturating_mul(self.divisor).saturating_add(self.divisor - 1);
        self.arguments.intersect(Integers { low, high })
    }
}
