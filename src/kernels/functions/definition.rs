//! All that the rest of the library knows of a function.

use super::inverse::{Monotone, Results, TextTest};
use super::views::VIEW_WIDTH;
use crate::call::{Call, Result, fail};
use crate::column::{Bits, Column, DataType, Strings, Type, Values, Views};
use crate::constants::{BSV_BINARY, BSV_NULL_ON_ERROR};
use crate::driver::Arguments;
use crate::kernels::mixed::Value;
use std::fmt::{self, Display};

pub const MOST_ARGUMENTS: usize = 3;

/// A function of values. A null argument makes it null.
pub struct Definition {
    /// The constant that callers name it by, or 0.
    pub code: u32,
    /// As a plan shows it. One that doesn't start with a letter stands between its two arguments.
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    /// Those that it accepts.
    pub flags: u32,
    /// Refuses what `parameters` can't. It is asked again for each batch whose columns bring their own units, so the
    /// result's `ty` must not depend on a unit.
    pub result_type: fn(&Call, &Function, &[DataType]) -> Result<DataType>,
    pub can_fail: CanFail,
    /// Roughly the eighths of a cycle that a row takes, as the `clauses` cohort of the race has them. It only sets the
    /// first order of terms, so that of a like function will do.
    pub cost: fn(&Function, &[DataType]) -> usize,
    pub kernel: Kernel,
    /// What it tells pruning.
    pub inverse: Inverse,
}

/// Writes a result for each live row to that row's place in the bytes, and drops the rows whose result is null. No other
/// row may fail.
pub type Kernel = fn(&Call, &Function, Arguments, &mut [u8]) -> Result;

/// Its name is for messages.
pub struct Parameter(pub &'static str, pub Takes);

/// Each takes NULL too.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    /// Whatever `result_type` does.
    Value,
    Text,
    /// The binder brings two of these to one type.
    Number,
    /// An integer literal of at least `least`.
    Count {
        least: usize,
        is_optional: bool,
    },
}

/// Whether sound rows can be an error, unless the call has `BSV_NULL_ON_ERROR`.
#[derive(Clone, Copy)]
pub enum CanFail {
    Never,
    /// Rarely, by an overflow.
    OnExtremes,
    /// Where the argument at this index is 0, if its type is one that the function checks. A clause usually tests such
    /// an argument first, so the planner keeps the term behind those written before it.
    OnZero(usize, fn(&Function, Type) -> bool),
}

/// How to run a function backwards, so that a filter can test its column instead.
#[derive(Clone, Copy)]
pub enum Inverse {
    None,
    /// For a function of one integer that never descends. It is given the argument's type, whose unit is known.
    Range(fn(&Function, DataType) -> Option<Monotone>),
    /// For a function of a column of text, and then of literals, which it is given. It says which texts have one of the
    /// results, or `None` if no simple test does. The filter sees to negations, swapped sides and nulls, and asks only
    /// if the text is a column itself.
    Pattern(for<'a> fn(&Function, &[Value<'a>], Results<'a>) -> Option<TextTest<'a>>),
}

/// A definition, with what one call of it chose.
#[derive(Clone, Copy)]
pub struct Function {
    pub definition: &'static Definition,
    pub flags: u32,
    /// What a cast casts to.
    pub target: Option<DataType>,
}

impl Function {
    pub fn new(definition: &'static Definition, flags: u32) -> Self {
        Self { definition, flags, target: None }
    }

    /// Whether it counts bytes, not code points.
    pub fn is_binary(&self) -> bool {
        self.flags & BSV_BINARY != 0
    }

    /// Refuses arguments that it doesn't take.
    pub fn result_type(&self, cx: &Call, arguments: &[DataType]) -> Result<DataType> {
        let Definition { name, parameters, .. } = self.definition;
        for (Parameter(parameter, takes), argument) in parameters.iter().zip(arguments) {
            match takes {
                _ if argument.ty == Type::Null => {}
                Takes::Text if argument.ty != Type::Bytes => fail!(cx, Type, "{name} is for BYTES, not {argument}"),
                Takes::Number if argument.ty.width() == 0 => {
                    fail!(cx, Type, "{parameter} has type {argument}, but {name} is for numbers")
                }
                _ => {}
            }
        }
        (self.definition.result_type)(cx, self, arguments)
    }

    /// The index of an argument that is an error where it is 0.
    pub fn divisor(&self, arguments: &[DataType]) -> Option<usize> {
        let CanFail::OnZero(index, is_checked) = self.definition.can_fail else { return None };
        (self.flags & BSV_NULL_ON_ERROR == 0 && is_checked(self, arguments[index].ty)).then_some(index)
    }

    /// Computes the live rows of a block into `out`, where [`result_column`] reads them.
    pub fn apply(&self, cx: &Call, arguments: Arguments, out: &mut [u8]) -> Result<DataType> {
        let columns = arguments.columns();
        let types: [_; MOST_ARGUMENTS] = std::array::from_fn(|index| columns[index.min(columns.len() - 1)].data_type());
        let result = self.result_type(cx, &types[..columns.len()])?;
        if arguments.has_live_rows() {
            (self.definition.kernel)(cx, self, arguments, out)?;
        }
        Ok(result)
    }

    /// As SQL would have it.
    pub fn show<D: Display>(&self, arguments: impl Iterator<Item = D> + Clone) -> impl Display {
        fmt::from_fn(move |f| {
            let name = self.definition.name;
            let is_infix = !name.starts_with(char::is_alphabetic);
            for (index, argument) in arguments.clone().enumerate() {
                match (is_infix, index) {
                    (true, 0) => write!(f, "{argument}"),
                    (true, _) => write!(f, " {name} {argument}"),
                    (false, 0) => write!(f, "{name}({argument}"),
                    (false, _) => write!(f, ", {argument}"),
                }?;
            }
            match self.target {
                _ if is_infix => Ok(()),
                Some(target) => write!(f, " AS {target})"),
                None => f.write_str(if self.is_binary() { " IN BYTES)" } else { ")" }),
            }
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
