//! Compiled `IN` lists.

use super::column::Column;
use super::error::{Error, enter};
use super::mask::{Bitmap, Mask};
use super::types::FloatOrder;
use crate::call::Shared;
use crate::kernels::membership::{self, in_column};
use crate::predicate::{Held, Predicate};
use std::fmt;

/// The compiled members of an `IN` list, or the keys of a join. Clones share it, and so may threads.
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

/// How [`Set::of_columns`] builds a set. By default it is exact, and refuses floats.
#[derive(Clone, Copy, Debug, Default)]
pub struct SetOptions {
    order: Option<FloatOrder>,
    is_approximate: bool,
}

impl SetOptions {
    /// Floats follow `order` wherever the set is used.
    pub fn float_order(self, order: FloatOrder) -> Self {
        Self { order: Some(order), ..self }
    }

    /// A Bloom filter will do: a member is always TRUE, and at most 1 in 100 other values are too. A filter refuses to
    /// negate such a set's test, or to use it as an operand.
    pub fn approximate(self) -> Self {
        Self { is_approximate: true, ..self }
    }
}

impl Set {
    /// Copies the rows of a column of any type but floats. They may repeat and be null.
    pub fn new(members: &Column) -> Result<Self, Error> {
        Self::of_columns([members], SetOptions::default())
    }

    /// Copies the rows of a column of any type. Floats follow `order` wherever the set is used.
    pub fn with_float_order(members: &Column, order: FloatOrder) -> Result<Self, Error> {
        Self::of_columns([members], SetOptions::default().float_order(order))
    }

    /// Copies the rows of columns of one type and unit, in any layouts, as a join's build side holds them.
    ///
    /// ```
    /// use bitsieve::api::{Column, Set, SetOptions};
    ///
    /// let batches = [Column::numbers(&[7i64, 1 << 40]), Column::numbers(&[-3i64, 7])];
    /// let keys = Set::of_columns(&batches, SetOptions::default().approximate())?;
    /// let joined = keys.contains(&Column::numbers(&[-3, 7]), None)?;
    /// assert_eq!(joined.indices().collect::<Vec<_>>(), [0, 1]);
    /// # Ok::<(), bitsieve::api::Error>(())
    /// ```
    pub fn of_columns<'c, 'a: 'c>(
        members: impl IntoIterator<Item = &'c Column<'a>>,
        options: SetOptions,
    ) -> Result<Self, Error> {
        let members: Vec<_> = members.into_iter().collect();
        enter(|cx| {
            let mut columns = Vec::new();
            for (index, column) in members.iter().enumerate() {
                let operand = column.direct_operand(cx, "members", column.rows());
                cx.push(&mut columns, operand.map_err(|failed| in_column(cx, failed, index, members.len()))?)?;
            }
            let order = options.order.map(FloatOrder::core);
            Shared::new(cx, membership::Set::of_columns(cx, &columns, order, options.is_approximate)?).map(Self)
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
