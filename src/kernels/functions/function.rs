//! The list of functions: what each takes, gives, costs and runs.

use super::cast::Cast;
use super::date_parts::DatePart;
use super::fault::OnFault;
use super::numeric;
use super::text::{self, Ends, TextUnit, VIEW_WIDTH};
use crate::call::{Call, Result, fail};
use crate::column::{Bits, Column, DataType, Strings, Type, Unit, Values, Views};
use crate::kernels::arithmetic::{self, Rules};
use std::fmt::{self, Display};

/// A null argument makes any of these null.
#[derive(Clone, Copy)]
pub enum Function {
    Arithmetic(Rules),
    Cast {
        to: DataType,
        on_fault: OnFault,
    },
    DatePart(DatePart),
    Length(TextUnit),
    Abs(OnFault),
    BitAnd,
    /// `start` counts from 1.
    Substring {
        start: usize,
        count: Option<usize>,
        unit: TextUnit,
    },
    Trim(Ends),
}

impl Function {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Arithmetic(_) => "arithmetic",
            Self::Cast { .. } => "CAST",
            Self::DatePart(part) => part.name(),
            Self::Length(_) => "LENGTH",
            Self::Abs(_) => "ABS",
            Self::BitAnd => "BIT_AND",
            Self::Substring { .. } => "SUBSTRING",
            Self::Trim(Ends::Both) => "TRIM",
            Self::Trim(Ends::Leading) => "LTRIM",
            Self::Trim(Ends::Trailing) => "RTRIM",
        }
    }

    /// Refuses arguments that it doesn't take. Arithmetic and `BIT_AND` have two, and the rest one. The result's `ty`
    /// never depends on a unit.
    pub fn result_type(&self, cx: &Call, arguments: &[DataType]) -> Result<DataType> {
        let first = arguments[0];
        match *self {
            Self::Arithmetic(rules) => {
                let ty = arithmetic::result_type(cx, first, arguments[1])?;
                Ok(DataType::new(ty, arithmetic::plan_units(cx, first, rules.operator, arguments[1])?.result))
            }
            Self::Cast { to, .. } => Cast::new(cx, first, to).map(|cast| cast.result),
            Self::DatePart(part) => part.check(cx, first).map(|()| DataType::new(Type::I32, Unit::Whole)),
            Self::Abs(_) if first.ty.width() != 0 || first.ty == Type::Null => Ok(first),
            Self::Abs(_) => fail!(cx, Type, "ABS is for numbers, not {first}"),
            Self::BitAnd => numeric::bit_and_type(cx, first, arguments[1]),
            _ if !matches!(first.ty, Type::Bytes | Type::Null) => {
                fail!(cx, Type, "{} is for BYTES, not {first}", self.name())
            }
            Self::Length(_) => Ok(DataType::new(Type::I64, Unit::Whole)),
            Self::Substring { .. } | Self::Trim(_) => Ok(DataType::raw(Type::Bytes)),
        }
    }

    /// False if no sound row of these arguments is an error.
    pub fn can_fail(&self, arguments: &[DataType]) -> bool {
        let ty = arguments[0].ty;
        match *self {
            Self::Arithmetic(rules) => !rules.null_on_error && rules.has_faults(ty),
            Self::Cast { to, on_fault } => on_fault == OnFault::Fail && !to.ty.is_float(),
            Self::DatePart(_) => ty.width() > size_of::<i32>(),
            Self::Abs(on_fault) => on_fault == OnFault::Fail && ty.is_signed(),
            Self::Length(_) | Self::BitAnd | Self::Substring { .. } | Self::Trim(_) => false,
        }
    }

    /// Roughly the eighths of a cycle that a row takes, as the `clauses` cohort of the race has them.
    pub fn cost(&self, arguments: &[DataType]) -> usize {
        let width = arguments[0].ty.width();
        match self {
            Self::Arithmetic(_) | Self::Abs(_) | Self::BitAnd => 2 * width,
            Self::Cast { to, .. } => width + to.ty.width(),
            Self::DatePart(_) => 12 + width,
            Self::Length(TextUnit::Bytes) => 4,
            Self::Length(TextUnit::CodePoints) => 24,
            Self::Substring { .. } | Self::Trim(_) => 80,
        }
    }

    /// Computes the `live` rows of a block of at most 4,096 into `out`, and clears those whose result is null. No other
    /// row can fail, and what `out` has for it is unspecified. [`result_column`] reads the result.
    pub fn apply(&self, cx: &Call, arguments: &[Column], live: &mut [u64], out: &mut [u8]) -> Result<DataType> {
        let first = &arguments[0];
        let last = &arguments[arguments.len() - 1];
        let result = self.result_type(cx, &[first.data_type(), last.data_type()])?;
        for argument in arguments {
            argument.keep_valid(cx, 0, argument.rows, live)?;
        }
        if live.iter().all(|&word| word == 0) {
            return Ok(result);
        }
        match *self {
            Self::Arithmetic(rules) => numeric::arithmetic(cx, [first, last], rules, live, out),
            Self::Cast { to, on_fault } => Cast::new(cx, first.data_type(), to)?.run(cx, first, on_fault, live, out),
            Self::DatePart(part) => part.run(cx, first, live, out),
            Self::Length(unit) => text::length(cx, first, unit, live, out),
            Self::Abs(on_fault) => numeric::abs(cx, first, on_fault, live, out),
            Self::BitAnd => numeric::bit_and(cx, [first, last], live, out),
            Self::Substring { start, count, unit } => text::substring(cx, first, start - 1, count, unit, live, out),
            Self::Trim(ends) => text::trim(cx, first, ends, live, out),
        }?;
        Ok(result)
    }

    /// As SQL would have it.
    pub fn show<D: Display>(&self, first: D, second: Option<D>) -> impl Display {
        fmt::from_fn(move |f| {
            if let (Self::Arithmetic(rules), Some(second)) = (self, &second) {
                return write!(f, "{first} {} {second}", rules.operator.symbol());
            }
            write!(f, "{}({first}", self.name())?;
            match (self, &second) {
                (Self::Cast { to, .. }, _) => write!(f, " AS {to}")?,
                (Self::Substring { start, count: Some(count), .. }, _) => write!(f, ", {start}, {count}")?,
                (Self::Substring { start, count: None, .. }, _) => write!(f, ", {start}")?,
                (_, Some(second)) => write!(f, ", {second}")?,
                (_, None) => {}
            }
            let counts_bytes =
                matches!(self, Self::Length(TextUnit::Bytes) | Self::Substring { unit: TextUnit::Bytes, .. });
            f.write_str(if counts_bytes { " IN BYTES)" } else { ")" })
        })
    }
}

/// What [`Function::apply`] or [`copy_rows`](super::copy_rows) wrote to `values`, as a column with no nulls.
///
/// # Safety
/// For BYTES, only rows that were written are ever read, and the strings that they were made from outlive `'a`.
pub unsafe fn result_column<'a>(data_type: DataType, rows: usize, values: &'a [u8]) -> Column<'a> {
    let values = match data_type.ty {
        Type::Null | Type::Any => Values::Null,
        Type::Bool => Values::Bits(Bits::new(values, rows)),
        // SAFETY: each view that is read was written to point into a string that the caller keeps alive.
        Type::Bytes => Values::Strings(Strings::Views(unsafe { Views::pointers(&values[..rows * VIEW_WIDTH]) })),
        number => Values::Numbers(&values[..rows * number.width()]),
    };
    Column::new("result", data_type, rows, values)
}
