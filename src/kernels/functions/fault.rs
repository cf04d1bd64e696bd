//! What becomes of a row whose result doesn't fit its type.

use crate::call::{Call, Result, fail};
use crate::constants::{BSV_NULL_ON_ERROR, BSV_WRAP};
use crate::driver::chunks::set_rows;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OnFault {
    Fail,
    Wrap,
    Null,
}

impl OnFault {
    /// A result that wraps is no fault, so it is not made null.
    pub fn of(flags: u32) -> Self {
        match flags {
            _ if flags & BSV_WRAP != 0 => Self::Wrap,
            _ if flags & BSV_NULL_ON_ERROR != 0 => Self::Null,
            _ => Self::Fail,
        }
    }

    /// Deals with the `overflows`, which are among the `live` rows.
    pub(super) fn apply(self, cx: &Call, overflows: &[u64], live: &mut [u64], cause: fmt::Arguments) -> Result {
        match (self, set_rows(overflows).next()) {
            (Self::Fail, Some(row)) => fail!(cx, Overflow at row, "{cause}"),
            (Self::Null, Some(_)) => live.iter_mut().zip(overflows).for_each(|(live, overflow)| *live &= !overflow),
            (Self::Wrap, _) | (_, None) => {}
        }
        Ok(())
    }
}
