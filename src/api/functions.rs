//! The values that an expression can compute, beyond those of its operators.

use super::expr::{Expr, Node, OnError, Op};
use super::types::{Type, Unit, data_type};
use crate::kernels::functions::{DatePart, Ends, Function, TextUnit};
use std::sync::Arc;

/// Choices, numbers and casts.
impl Expr {
    /// The first of `values` that isn't null. Each is computed only for the rows that need it.
    pub fn coalesce(values: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Op::Coalesce, values)
    }

    /// `CASE WHEN condition THEN then ELSE otherwise END`. A branch is computed only for its own rows.
    pub fn if_else(condition: impl Into<Self>, then: impl Into<Self>, otherwise: impl Into<Self>) -> Self {
        Self::new(Op::If, [condition.into(), then.into(), otherwise.into()])
    }

    /// The absolute value, which overflows for the least of a signed type.
    pub fn abs(&self) -> Self {
        self.unary(Op::Abs)
    }

    /// The bits that two integers have in common.
    pub fn bit_and(&self, other: impl Into<Self>) -> Self {
        Self::new(Op::Call(Function::BitAnd), [self.clone(), other.into()])
    }

    /// Casts a whole number to a wider one, or any number or decimal to [`Type::F64`].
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
        self.with_rules("wrapping", OnError { wrap: true, ..self.0.on_error })
    }

    /// The same arithmetic, cast or `abs`, but a row that would fail is NULL.
    pub fn null_on_error(&self) -> Self {
        self.with_rules("null_on_error", OnError { null: true, ..self.0.on_error })
    }

    /// The same arithmetic, but a divisor of zero fails for floats too.
    pub fn checking_divisor(&self) -> Self {
        self.with_rules("checking_divisor", OnError { check_divisor: true, ..self.0.on_error })
    }

    fn with_rules(&self, method: &str, on_error: OnError) -> Self {
        match &self.0.op {
            op @ (Op::Arithmetic(_) | Op::Cast(_) | Op::Abs) => {
                Self(Arc::new(Node { op: op.clone(), on_error, operands: self.0.operands.clone() }))
            }
            _ => Self::invalid(format_args!("{method} is for arithmetic, a cast or abs")),
        }
    }
}

/// The parts of a date, or of a timestamp with no zone, in the proleptic Gregorian calendar. Each is an `i32`.
impl Expr {
    /// The year.
    pub fn year(&self) -> Self {
        self.call(Function::DatePart(DatePart::Year))
    }

    /// The month, from 1 to 12.
    pub fn month(&self) -> Self {
        self.call(Function::DatePart(DatePart::Month))
    }

    /// The day of the month, from 1.
    pub fn day(&self) -> Self {
        self.call(Function::DatePart(DatePart::Day))
    }

    /// The day of the week: Monday is 1 and Sunday 7.
    pub fn day_of_week(&self) -> Self {
        self.call(Function::DatePart(DatePart::DayOfWeek))
    }

    /// The hour, from 0 to 23.
    pub fn hour(&self) -> Self {
        self.call(Function::DatePart(DatePart::Hour))
    }

    /// The minute, from 0 to 59.
    pub fn minute(&self) -> Self {
        self.call(Function::DatePart(DatePart::Minute))
    }
}

/// Text. These give views of their input, and copy nothing.
impl Expr {
    /// The number of code points, as an `i64`.
    pub fn length(&self) -> Self {
        self.call(Function::Length(TextUnit::CodePoints))
    }

    /// The number of bytes, as an `i64`.
    pub fn byte_length(&self) -> Self {
        self.call(Function::Length(TextUnit::Bytes))
    }

    /// At most `count` code points from `start` on, or all of them. The first is 1, as in SQL.
    pub fn substring(&self, start: usize, count: Option<usize>) -> Self {
        self.substring_in(TextUnit::CodePoints, start, count)
    }

    /// The same in bytes.
    pub fn byte_substring(&self, start: usize, count: Option<usize>) -> Self {
        self.substring_in(TextUnit::Bytes, start, count)
    }

    /// Removes U+0020, and no other space, from both ends.
    pub fn trim(&self) -> Self {
        self.call(Function::Trim(Ends::Both))
    }

    /// Removes U+0020 from the start.
    pub fn trim_start(&self) -> Self {
        self.call(Function::Trim(Ends::Leading))
    }

    /// Removes U+0020 from the end.
    pub fn trim_end(&self) -> Self {
        self.call(Function::Trim(Ends::Trailing))
    }

    fn substring_in(&self, unit: TextUnit, start: usize, count: Option<usize>) -> Self {
        if start == 0 {
            return Self::invalid(format_args!("the start of a substring counts from 1, and is 0"));
        }
        // No string is longer, and the core may add the two.
        let bounded = |size: usize| size.min(isize::MAX as usize);
        self.call(Function::Substring { start: bounded(start), count: count.map(bounded), unit })
    }

    fn call(&self, function: Function) -> Self {
        self.unary(Op::Call(function))
    }
}
