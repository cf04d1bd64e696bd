//! The operators, and what a caller wants of a row at fault.

use crate::call::{Call, Result, fail};
use crate::column::Type;
use crate::constants::*;

#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum Operator {
    Add = BSV_ADD,
    Subtract = BSV_SUBTRACT,
    Multiply = BSV_MULTIPLY,
    Divide = BSV_DIVIDE,
    Remainder = BSV_REMAINDER,
}

impl Operator {
    pub const ALL: [Self; 5] = [Self::Add, Self::Subtract, Self::Multiply, Self::Divide, Self::Remainder];

    pub fn of(cx: &Call, op: u32) -> Result<Self> {
        let Some(&operator) = Self::ALL.get(op.wrapping_sub(BSV_ADD) as usize) else {
            fail!(cx, Argument, "op: {op:#x} is not an arithmetic operator")
        };
        Ok(operator)
    }

    pub const fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%"][(self as u32 - BSV_ADD) as usize]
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
    pub const FLAGS: u32 = BSV_WRAP | BSV_NULL_ON_ERROR | BSV_CHECK_DIVISOR;

    pub fn new(operator: Operator, flags: u32) -> Self {
        Self {
            operator,
            wrap: flags & BSV_WRAP != 0,
            null_on_error: flags & BSV_NULL_ON_ERROR != 0,
            check_divisor: flags & BSV_CHECK_DIVISOR != 0,
        }
    }

    /// Whether some row of `ty` can be at fault, be it an error or a null.
    pub fn has_faults(self, ty: Type) -> bool {
        let divides = matches!(self.operator, Operator::Divide | Operator::Remainder);
        if ty.is_float() { divides && self.check_divisor } else { divides || !self.wrap }
    }
}
