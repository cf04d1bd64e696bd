//! A compiled `IN` list of any type.

use super::byte_strings::{ByteStrings, sorted_distinct};
use super::numbers::NumberSet;
use super::sorted_numbers::{NumberCollector, SortedNumbers};
use super::strings::StringSet;
use crate::call::{Call, Result, fail};
use crate::column::{Column, DataType, Operand, Type, Values};
use crate::driver::{self, Job, drive, null_unless_true, unary};
use crate::kernels::compare::{self, FloatOrder};
use crate::kernels::logic;
use std::fmt;

enum Members {
    /// With none, it serves every type.
    Bools(SortedNumbers),
    Numbers(SortedNumbers, NumberSet),
    Strings(StringSet),
}

impl Members {
    fn of_numbers(cx: &Call, ty: Type, order: FloatOrder, collector: NumberCollector) -> Result<Self> {
        let sorted = collector.finish(cx)?;
        if matches!(ty, Type::Bool | Type::Null) {
            return Ok(Self::Bools(sorted));
        }
        let set = NumberSet::new(cx, ty, order, &sorted)?;
        Ok(Self::Numbers(sorted, set))
    }

    fn of_strings(cx: &Call, strings: &[&[u8]]) -> Result<Self> {
        let order = sorted_distinct(cx, strings.len(), &|index| strings[index])?;
        let sorted = ByteStrings::collect(cx, order.iter().map(|&index| strings[index]))?;
        StringSet::new(cx, sorted).map(Self::Strings)
    }

    fn len(&self) -> usize {
        match self {
            Self::Bools(sorted) | Self::Numbers(sorted, _) => sorted.len(),
            Self::Strings(set) => set.members().len(),
        }
    }

    fn get(&self, index: usize) -> &[u8] {
        match self {
            Self::Bools(sorted) | Self::Numbers(sorted, _) => sorted.get(index),
            Self::Strings(set) => set.members().get(index),
        }
    }
}

/// Codes, views and runs can name one long string any number of times. Comparing its bytes each time would take far
/// longer than the list is large.
fn drop_aliases(strings: &mut Vec<&[u8]>) {
    strings.sort_unstable_by_key(|string| (string.as_ptr(), string.len()));
    strings.dedup_by(|a, b| std::ptr::eq(*a, *b));
}

pub struct Set {
    pub data_type: DataType,
    order: FloatOrder,
    /// As given, with nulls and repeats.
    count: usize,
    has_null: bool,
    members: Members,
}

impl Set {
    pub fn new(cx: &Call, list: &Operand, order: Option<FloatOrder>) -> Result<Self> {
        let data_type = list.data_type();
        let order = compare::order_for(cx, data_type.ty, order)?;
        let mut has_null = false;
        let members = if data_type.ty == Type::Bytes {
            let mut strings = Vec::new();
            list.for_each_string(cx, &mut |_, member| {
                has_null |= member.is_none();
                member.map_or(Ok(()), |member| cx.push(&mut strings, member))
            })?;
            drop_aliases(&mut strings);
            Members::of_strings(cx, &strings)?
        } else {
            let mut numbers = NumberCollector::new(data_type.ty, order);
            list.for_each_row(cx, &mut |_, member| {
                has_null |= member.is_none();
                member.map_or(Ok(()), |member| numbers.push(cx, member))
            })?;
            Members::of_numbers(cx, data_type.ty, order, numbers)?
        };
        Ok(Self { data_type, order, count: list.rows(), has_null, members })
    }

    /// The members are as [`Values::Constant`] holds them, in any order and with any repeats.
    pub fn from_members(
        cx: &Call,
        data_type: DataType,
        order: FloatOrder,
        members: &[&[u8]],
        has_null: bool,
    ) -> Result<Self> {
        let order = compare::order_for(cx, data_type.ty, Some(order))?;
        let count = members.len() + usize::from(has_null);
        let members = if data_type.ty == Type::Bytes {
            Members::of_strings(cx, members)?
        } else {
            let mut numbers = NumberCollector::new(data_type.ty, order);
            members.iter().try_for_each(|member| numbers.push(cx, member))?;
            Members::of_numbers(cx, data_type.ty, order, numbers)?
        };
        Ok(Self { data_type, order, count, has_null, members })
    }

    /// The distinct members that aren't null, ascending. Unless their order is total, floats have at most one zero,
    /// and at most one NaN, which is last.
    pub fn members(&self) -> impl ExactSizeIterator<Item = &[u8]> + DoubleEndedIterator + Clone {
        (0..self.members.len()).map(|index| self.members.get(index))
    }

    /// One of [`Set::members`].
    pub fn member(&self, index: usize) -> &[u8] {
        self.members.get(index)
    }

    pub fn has_null(&self) -> bool {
        self.has_null
    }

    pub fn order(&self) -> FloatOrder {
        self.order
    }

    /// Whether it is `IN ()`, which is FALSE even for a null.
    pub fn is_empty_list(&self) -> bool {
        self.members.len() == 0 && !self.has_null
    }

    pub fn check_order(&self, cx: &Call, order: Option<FloatOrder>) -> Result {
        if self.data_type.ty.is_float() && order.is_some_and(|order| order != self.order) {
            fail!(cx, Argument, "flags: the float order is not the one that the set was made with");
        }
        Ok(())
    }

    /// `values` are of the set's own type, unless one of the two is NULL.
    pub fn contains(&self, cx: &Call, values: &Column, job: &Job) -> Result {
        if self.has_null {
            null_unless_true(cx, values, job, &|values, job| self.look_up(cx, values, job))
        } else if self.count == 0 {
            drive(cx, job, &[], &mut |_| Ok(()))
        } else {
            self.look_up(cx, values, job)
        }
    }

    fn look_up(&self, cx: &Call, values: &Column, job: &Job) -> Result {
        unary::evaluate(cx, values, job, |values, job| match &self.members {
            Members::Bools(sorted) if sorted.len() == 1 => {
                logic::truth(cx, values, &job.negated(sorted.get(0) == Values::truth(false)))
            }
            Members::Bools(sorted) => driver::fill(cx, job, &[values], sorted.len() == 2),
            Members::Numbers(_, set) => driver::numbers::evaluate(cx, job, &[values], set),
            Members::Strings(set) => set.test_column(cx, values, job),
        })
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        match &self.members {
            Members::Bools(_) => 0,
            Members::Numbers(_, set) => set.cost(),
            Members::Strings(set) => set.cost(),
        }
    }
}

impl fmt::Display for Set {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let method = match &self.members {
            Members::Bools(_) => "truth table",
            Members::Numbers(_, set) => set.method(),
            Members::Strings(set) => set.method(),
        };
        write!(f, "IN {} members ({method})", self.count)
    }
}
