//! The operators, and what a caller wants of a row at fault.

use crate::column::Type;

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    pub fn is_additive(self) -> bool {
        matches!(self, Self::Add | Self::Subtract)
    }

    pub fn symbol(self) -> char {
        ['+', '-', '*', '/', '%'][self as usize]
    }
}

#[derive(Clone, Copy)]
pub struct Rules {
    pub operator: Operator,
    pub wrap: bool,
    pub null_on_error: bool,
    pub check_divisor: bool,
}

impl Rules {
    pub fn divides(self) -> bool {
        matches!(self.operator, Operator::Divide | Operator::Remainder)
    }

    /// Whether some row of `ty` can be at fault, be it an error or a null.
    pub fn has_faults(self, ty: Type) -> bool {
        if ty.is_float() { self.divides() && self.check_divisor } else { self.divides() || !self.wrap }
    }
}
