//! Compiled `IN` lists.

use super::column::Column;
use super::error::{Error, enter};
use super::mask::{Bitmap, Mask};
use super::types::FloatOrder;
use crate::call::Shared;
use crate::kernels::membership;
use crate::predicate::{Held, Predicate};
use std::fmt;

/// The compiled members of an `IN` list. Clones share it, and so may threads.
///
/// ```
/// use bitsieve::api::{Column, Set};
///
/// let errors = Set::new(&Column::numbers(&[500, 502, 503]))?;
/// let failed = errors.contains(&Column::numbers(&[200u16, 503, 404]), None)?;
/// assert_eq!(failed.indices().collect::<Vec<_>>(), [1]);
/// # Ok::<(), bitsieve::api::Error>(())
/// ```
#[derive(Clone)]
pub struct Set(pub(super) Shared<membership::Set>);

impl Set {
    /// Copies the rows of a column of any type but floats. They may repeat and be null.
    pub fn new(members: &Column) -> Result<Self, Error> {
        Self::compile(members, None)
    }

    /// Copies the rows of a column of any type. Floats follow `order` wherever the set is used.
    pub fn with_float_order(members: &Column, order: FloatOrder) -> Result<Self, Error> {
        Self::compile(members, Some(order))
    }

    fn compile(members: &Column, order: Option<FloatOrder>) -> Result<Self, Error> {
        enter(|cx| {
            let members = members.direct_operand(cx, "members", members.rows())?;
            Shared::new(cx, membership::Set::new(cx, &members, order.map(FloatOrder::core))?).map(Self)
        })
    }

    /// `value IN (members)` for each selected row. If a value or a member can be null, the mask has a
    /// [validity](Mask::validity).
    pub fn contains(&self, values: &Column, selection: Option<Bitmap>) -> Result<Mask, Error> {
        let predicate = Predicate::In(Held::Borrowed(&self.0));
        enter(|cx| {
            let operand = values.direct_operand(cx, "values", values.rows())?;
            let is_three_valued = values.is_nullable() || self.0.has_null();
            Mask::of(cx, values.rows(), selection, is_three_valued, |job| predicate.run(cx, [&operand], job))
        })
    }
}

impl fmt::Debug for Set {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Set({})", *self.0)
    }
}
