//! The values that an expression can compute, beyond those of its operators.

use super::expr::{Expr, Node, Op};
use super::types::{Type, Unit, data_type};
use crate::constants::*;
use std::sync::Arc;

/// Choices, numbers and casts.
impl Expr {
    /// Any function, by its `BSV_FN_` constant. The methods below name the common ones.
    pub fn call(function: u32, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Op::Call(function), arguments)
    }

    /// The same function of text, but counting bytes, not code points.
    pub fn in_bytes(&self) -> Self {
        self.with_flag(BSV_BINARY)
    }

    /// The same trimming, but of each of Unicode's space separators, not only U+0020.
    pub fn unicode_spaces(&self) -> Self {
        self.with_flag(BSV_UNICODE_SPACES)
    }

    /// The first of `values` that isn't null. Each is computed only for the rows that need it.
    pub fn coalesce(values: impl IntoIterator<Item = Self>) -> Self {
        Self::call(BSV_FN_COALESCE, values)
    }

    /// `CASE WHEN condition THEN then ELSE otherwise END`. A branch is computed only for its own rows.
    pub fn if_else(condition: impl Into<Self>, then: impl Into<Self>, otherwise: impl Into<Self>) -> Self {
        Self::call(BSV_FN_IF, [condition.into(), then.into(), otherwise.into()])
    }

    /// The absolute value, which overflows for the least of a signed type.
    pub fn abs(&self) -> Self {
        self.apply(BSV_FN_ABS)
    }

    /// The bits that two integers have in common.
    pub fn bit_and(&self, other: impl Into<Self>) -> Self {
        Self::call(BSV_FN_BIT_AND, [self.clone(), other.into()])
    }

    /// Casts a whole number to a wider one or to a float, a decimal to [`Type::F64`], or anything to its own type.
    pub fn cast(&self, ty: Type) -> Self {
        self.unary(Op::Cast(data_type(ty.core(), None)))
    }

    /// Casts to a wider integer, to a finer scale or resolution, or between a date and a timestamp with no zone.
    /// Compiling refuses any other cast as [unsupported](super::ErrorKind::Unsupported).
    pub fn unit_cast(&self, ty: Type, unit: Unit) -> Self {
        self.unary(Op::Cast(data_type(ty.core(), Some(unit))))
    }

    /// The same arithmetic, cast or `abs`, but integers wrap on overflow. Its operands stay as they were.
    pub fn wrapping(&self) -> Self {
        self.with_flag(BSV_WRAP)
    }

    /// The same arithmetic, cast or `abs`, but a row that would fail is NULL.
    pub fn null_on_error(&self) -> Self {
        self.with_flag(BSV_NULL_ON_ERROR)
    }

    /// The same arithmetic, but a divisor of zero fails for floats too.
    pub fn checking_divisor(&self) -> Self {
        self.with_flag(BSV_CHECK_DIVISOR)
    }

    fn with_flag(&self, flag: u32) -> Self {
        match &self.0.op {
            op @ (Op::Arithmetic(_) | Op::Cast(_) | Op::Call(_)) => {
                Self(Arc::new(Node { op: op.clone(), flags: self.0.flags | flag, operands: self.0.operands.clone() }))
            }
            Op::Invalid(_) => self.clone(),
            _ => Self::invalid(format_args!("only arithmetic, a cast or a function has rules to change")),
        }
    }
}

/// The parts of a date, or of a timestamp with no zone, in the proleptic Gregorian calendar. Each is an `i32`.
impl Expr {
    /// The year.
    pub fn year(&self) -> Self {
        self.apply(BSV_FN_YEAR)
    }

    /// The month, from 1 to 12.
    pub fn month(&self) -> Self {
        self.apply(BSV_FN_MONTH)
    }

    /// The day of the month, from 1.
    pub fn day(&self) -> Self {
        self.apply(BSV_FN_DAY)
    }

    /// The day of the week: Monday is 1 and Sunday 7.
    pub fn day_of_week(&self) -> Self {
        self.apply(BSV_FN_DAY_OF_WEEK)
    }

    /// The hour, from 0 to 23.
    pub fn hour(&self) -> Self {
        self.apply(BSV_FN_HOUR)
    }

    /// The minute, from 0 to 59.
    pub fn minute(&self) -> Self {
        self.apply(BSV_FN_MINUTE)
    }
}

/// Text. These give views of their input, and copy nothing.
impl Expr {
    /// The number of code points, as an `i64`.
    pub fn length(&self) -> Self {
        self.apply(BSV_FN_LENGTH)
    }

    /// The number of bytes, as an `i64`.
    pub fn byte_length(&self) -> Self {
        self.length().in_bytes()
    }

    /// At most `count` code points from `start` on, or all of them. The first is 1, as in SQL.
    pub fn substring(&self, start: usize, count: Option<usize>) -> Self {
        if start == 0 {
            return Self::invalid(format_args!("the start of a substring counts from 1, and is 0"));
        }
        let counts = [start].into_iter().chain(count).map(|count| Self::from(count as u64));
        Self::call(BSV_FN_SUBSTRING, [self.clone()].into_iter().chain(counts))
    }

    /// The same in bytes.
    pub fn byte_substring(&self, start: usize, count: Option<usize>) -> Self {
        self.substring(start, count).in_bytes()
    }

    /// Removes U+0020, and no other space, from both ends.
    pub fn trim(&self) -> Self {
        self.apply(BSV_FN_TRIM)
    }

    /// Removes U+0020 from the start.
    pub fn trim_start(&self) -> Self {
        self.apply(BSV_FN_LTRIM)
    }

    /// Removes U+0020 from the end.
    pub fn trim_end(&self) -> Self {
        self.apply(BSV_FN_RTRIM)
    }

    fn apply(&self, function: u32) -> Self {
        self.unary(Op::Call(function))
    }
}
