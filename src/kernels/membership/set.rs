//! A compiled `IN` list, or the keys of a join, of any type.

use super::keys::{Skipped, for_each_column};
use super::members::{Members, Request};
use super::sorted_numbers::magnitude;
use crate::call::{Call, Result, fail};
use crate::column::{Column, DataType, Operand, Type, raw_bits};
use crate::driver::{Job, drive, null_unless_true, unary};
use crate::kernels::compare::{self, FloatOrder};
use std::fmt;

/// With nulls and repeats. Positions in a table or a Bloom filter then fit 32 bits.
pub const MOST_MEMBERS: usize = 1 << 30;

pub struct Set {
    pub data_type: DataType,
    order: FloatOrder,
    /// As given, with nulls and repeats.
    count: usize,
    is_approximate: bool,
    skipped: Skipped,
    members: Members,
}

impl Set {
    /// Of the rows of columns that have one type and unit, or else the type NULL. With none it is `IN ()`.
    pub fn of_columns(cx: &Call, columns: &[Operand], order: Option<FloatOrder>, is_approximate: bool) -> Result<Self> {
        let mut data_type = DataType::raw(Type::Null);
        let mut count = 0;
        for_each_column(cx, columns, &mut |column| {
            let own = column.data_type();
            if data_type.ty == Type::Null {
                data_type = own;
            } else if own != data_type && own.ty != Type::Null {
                fail!(cx, Type, "members has type {own}, but an earlier column has type {data_type}");
            }
            // A constant is one member, however long.
            count += column.plain().map_or(column.rows(), Column::varying_rows).min(MOST_MEMBERS + 1);
            if count > MOST_MEMBERS {
                fail!(cx, Limit, "members: a set holds at most {MOST_MEMBERS} (BSV_MAX_SET_MEMBERS)");
            }
            Ok(())
        })?;
        let order = compare::order_for(cx, data_type.ty, order)?;
        let (members, skipped) = Members::of_columns(cx, Request { ty: data_type.ty, order, is_approximate }, columns)?;
        let count = columns.iter().fold(0usize, |count, column| count.saturating_add(column.rows()));
        Ok(Self { data_type, order, count, is_approximate, skipped, members })
    }

    /// The members are as [`Values::Constant`](crate::column::Values::Constant) holds them, in any order and with any
    /// repeats.
    pub fn from_members(
        cx: &Call,
        data_type: DataType,
        order: FloatOrder,
        members: &[&[u8]],
        has_null: bool,
    ) -> Result<Self> {
        let order = compare::order_for(cx, data_type.ty, Some(order))?;
        let count = members.len() + usize::from(has_null);
        let members = Members::of_values(cx, Request { ty: data_type.ty, order, is_approximate: false }, members)?;
        let skipped = Skipped { has_null, has_nan: false };
        Ok(Self { data_type, order, count, is_approximate: false, skipped, members })
    }

    /// The distinct members that aren't null, ascending, if the set is exact and small enough to keep them. Unless
    /// their order is total, floats have at most one zero, and at most one NaN, which is last.
    pub fn sorted_members(&self) -> Option<impl ExactSizeIterator<Item = &[u8]> + Clone> {
        let members = (0..self.members.len()).map(|index| self.members.get(index));
        (self.members.are_listed() && !self.is_approximate).then_some(members)
    }

    /// How many ranges of values hold all the members. In a small set each member is one, and a large set has one.
    pub fn range_count(&self) -> usize {
        if self.members.are_listed() { self.members.len() } else { 1 }
    }

    /// The ends of one of those, which are members. They ascend as [`Set::sorted_members`] do, but may leave NaNs out.
    pub fn range(&self, index: usize) -> [&[u8]; 2] {
        if self.members.are_listed() { [self.members.get(index); 2] } else { [0, 1].map(|end| self.members.get(end)) }
    }

    /// Whether values that are no members may pass too.
    pub fn is_approximate(&self) -> bool {
        self.is_approximate
    }

    pub fn has_null(&self) -> bool {
        self.skipped.has_null
    }

    /// Whether a NaN was among the members.
    pub fn has_nan(&self) -> bool {
        let ty = self.data_type.ty;
        let is_nan = |index| ty.is_float() && magnitude(ty, raw_bits(self.members.get(index))) > ty.infinity();
        self.skipped.has_nan || self.members.len().checked_sub(1).is_some_and(|last| is_nan(0) || is_nan(last))
    }

    pub fn order(&self) -> FloatOrder {
        self.order
    }

    /// Whether it is `IN ()`, which is FALSE even for a null.
    pub fn is_empty_list(&self) -> bool {
        self.count == 0
    }

    pub fn check_order(&self, cx: &Call, order: Option<FloatOrder>) -> Result {
        if self.data_type.ty.is_float() && order.is_some_and(|order| order != self.order) {
            fail!(cx, Argument, "flags: the float order is not the one that the set was made with");
        }
        Ok(())
    }

    /// `values` are of the set's own type, unless one of the two is NULL.
    pub fn contains(&self, cx: &Call, values: &Column, job: &Job) -> Result {
        if self.has_null() {
            null_unless_true(cx, values, job, &|values, job| self.look_up(cx, values, job))
        } else if self.is_empty_list() {
            drive(cx, job, &[], &mut |_| Ok(()))
        } else {
            self.look_up(cx, values, job)
        }
    }

    fn look_up(&self, cx: &Call, values: &Column, job: &Job) -> Result {
        unary::evaluate(cx, values, job, |values, job| self.members.test_column(cx, values, job))
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        self.members.cost()
    }
}

impl fmt::Display for Set {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "IN {} members ({})", self.count, self.members.method())
    }
}
