//! Rust's operators on expressions, and Rust's values as literals.

use super::expr::{Expr, Op};
use crate::constants::*;
use std::ops;

macro_rules! binary_operators {
    ($($trait:ident::$method:ident is $op:expr;)+) => {$(
        impl<T: Into<Expr>> ops::$trait<T> for Expr {
            type Output = Expr;

            fn $method(self, other: T) -> Expr {
                Expr::new($op, [self, other.into()])
            }
        }

        impl<T: Into<Expr>> ops::$trait<T> for &Expr {
            type Output = Expr;

            fn $method(self, other: T) -> Expr {
                self.clone().$method(other)
            }
        }
    )+};
}

binary_operators! {
    BitAnd::bitand is Op::And;
    BitOr::bitor is Op::Or;
    Add::add is Op::Arithmetic(BSV_ADD);
    Sub::sub is Op::Arithmetic(BSV_SUBTRACT);
    Mul::mul is Op::Arithmetic(BSV_MULTIPLY);
    Div::div is Op::Arithmetic(BSV_DIVIDE);
    Rem::rem is Op::Arithmetic(BSV_REMAINDER);
}

impl ops::Not for Expr {
    type Output = Expr;

    fn not(self) -> Expr {
        !&self
    }
}

impl ops::Not for &Expr {
    type Output = Expr;

    fn not(self) -> Expr {
        self.unary(Op::Not)
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Self {
        expr.clone()
    }
}

macro_rules! literals {
    ($($rust:ty),+) => {$(
        impl From<$rust> for Expr {
            fn from(value: $rust) -> Self {
                Self::literal(&value, None)
            }
        }
    )+};
}

literals!(bool, i8, i16, i32, i64, i128, u8, u16, u32, u64, u128, f32, f64);

impl From<&str> for Expr {
    fn from(text: &str) -> Self {
        Self::literal(text, None)
    }
}

impl From<String> for Expr {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&[u8]> for Expr {
    fn from(bytes: &[u8]) -> Self {
        Self::literal(bytes, None)
    }
}
