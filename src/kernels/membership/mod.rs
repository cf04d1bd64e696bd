//! `IN` lists. A set picks its method by its members.

mod cuckoo;
mod numbers;
mod sieve;
mod strings;

use super::compare::{self, FloatOrder};
use super::logic;
use crate::call::{Call, Result, fail};
use crate::column::{Column, DataType, Type, Values};
use crate::driver::unary;
use crate::driver::{Job, drive, null_unless_true};
use numbers::NumberSet;
use std::fmt;
use strings::StringSet;

enum Members {
    /// Whether FALSE and TRUE are among them. With neither, it serves every type.
    Bools([bool; 2]),
    Numbers(NumberSet),
    Strings(StringSet),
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
    pub fn new(cx: &Call, column: &Column, order: Option<FloatOrder>) -> Result<Self> {
        let order = compare::order_for(cx, column.ty, order)?;
        let (mut values, rows) = (Vec::new(), column.varying_rows());
        cx.reserve(&mut values, rows)?;
        for row in 0..rows {
            values.extend(column.get(cx, row)?);
        }
        let has_null = values.len() < rows;
        let members = match column.ty {
            Type::Bool | Type::Null => {
                Members::Bools([false, true].map(|truth| values.contains(&Values::truth(truth))))
            }
            Type::Bytes => Members::Strings(StringSet::new(cx, values)?),
            ty => Members::Numbers(NumberSet::new(cx, ty, order, &values)?),
        };
        Ok(Self { data_type: column.data_type(), order, count: column.rows, has_null, members })
    }

    pub fn check_order(&self, cx: &Call, order: Option<FloatOrder>) -> Result {
        if self.data_type.ty.is_float() && order.is_some_and(|order| order != self.order) {
            fail!(cx, Argument, "flags: the float order is not the one that the set was made with");
        }
        Ok(())
    }

    pub fn contains(&self, cx: &Call, values: &Column, job: &Job) -> Result {
        compare::check(cx, [values.name, "set"], values.data_type(), self.data_type, Some(self.order))?;
        match (self.count, self.has_null) {
            (0, _) => drive(cx, job, &[], &mut |_| Ok(())),
            (_, false) => self.look_up(cx, values, job),
            (_, true) => null_unless_true(cx, values, job, &|values, job| self.look_up(cx, values, job)),
        }
    }

    fn look_up(&self, cx: &Call, values: &Column, job: &Job) -> Result {
        unary::evaluate(cx, values, job, |values, job| match &self.members {
            Members::Bools([has_false, has_true]) if has_false == has_true => {
                crate::driver::fill(cx, job, &[values], *has_true)
            }
            Members::Bools([has_false, _]) => logic::truth(cx, values, &job.negated(*has_false)),
            Members::Numbers(set) => crate::driver::numbers::evaluate(cx, job, &[values], set),
            Members::Strings(set) => set.contains(cx, values, job),
        })
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        match &self.members {
            Members::Bools(_) => 0,
            Members::Numbers(set) => set.cost(),
            Members::Strings(set) => set.cost(),
        }
    }
}

impl fmt::Display for Set {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let method = match &self.members {
            Members::Bools(_) => "truth table",
            Members::Numbers(set) => set.method(),
            Members::Strings(set) => set.method(),
        };
        write!(f, "IN {} members ({method})", self.count)
    }
}
