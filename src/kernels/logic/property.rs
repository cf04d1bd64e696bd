//! The `IS` tests.

use super::{check_bool, read_nullable};
use crate::call::{Call, Result, fail};
use crate::column::{Column, Scratch, Type};
use crate::driver::{BLOCK_WORDS, Job, check_codes, drive};
use crate::driver::{numbers, unary};
use crate::kernels::compare::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Property {
    Null,
    True,
    False,
    Nan,
    Finite,
    Infinite,
}

impl Property {
    pub fn check(self, cx: &Call, name: &str, ty: Type) -> Result {
        match self {
            Self::Null => Ok(()),
            Self::True | Self::False => check_bool(cx, name, ty),
            Self::Nan | Self::Finite | Self::Infinite if ty.is_float() || ty == Type::Null => Ok(()),
            Self::Nan | Self::Finite | Self::Infinite => {
                fail!(cx, Type, "{name} has type {ty}, but the test is for F32 and F64")
            }
        }
    }

    /// What follows `IS` in a plan.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Null => "NULL",
            Self::True => "TRUE",
            Self::False => "FALSE",
            Self::Nan => "NAN",
            Self::Finite => "FINITE",
            Self::Infinite => "INFINITE",
        }
    }
}

pub fn is(cx: &Call, values: &Column, property: Property, job: &Job) -> Result {
    property.check(cx, values.name, values.ty)?;
    let range = match property {
        Property::Null => return is_valid(cx, values, &job.negated(true)),
        Property::True | Property::False => return has_value(cx, values, property == Property::True, job),
        Property::Nan => Range::nans,
        Property::Finite => Range::finites,
        Property::Infinite => Range::infinities,
    };
    unary::evaluate(cx, values, job, |values, job| numbers::evaluate(cx, job, &[values], &range(values.ty)))
}

fn is_valid(cx: &Call, values: &Column, job: &Job) -> Result {
    let leaves_codes_unchecked = values.codes.is_some_and(|codes| codes.entry_validity.is_none());
    drive(cx, job, &[], &mut |block| {
        block.hits.copy_from_slice(block.live);
        values.keep_valid(cx, block.first, block.rows, block.hits)?;
        if leaves_codes_unchecked { check_codes(cx, values, block.first, block.hits) } else { Ok(()) }
    })
}

fn has_value(cx: &Call, values: &Column, wanted: bool, job: &Job) -> Result {
    let flip = u64::from(!wanted).wrapping_neg();
    let mut scratch = Scratch::<{ 2 * BLOCK_WORDS }>::new();
    drive(cx, job, &[], &mut |block| {
        let (valid, truths) = scratch.filled(2 * block.live.len(), 0).split_at_mut(block.live.len());
        read_nullable(cx, values, block, valid, truths)?;
        for ((hit, valid), truth) in block.hits.iter_mut().zip(valid).zip(truths) {
            *hit = (*truth ^ flip) & *valid;
        }
        Ok(())
    })
}
