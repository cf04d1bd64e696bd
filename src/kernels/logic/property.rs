//! The `IS` tests.

use super::{check_bool, read_nullable};
use crate::call::{Call, Result, fail};
use crate::column::{Column, Scratch, Type};
use crate::constants::BSV_IS_NULL;
use crate::driver::{BLOCK_WORDS, Job, check_codes, drive};
use crate::driver::{numbers, strings, unary};
use crate::kernels::code_points;
use crate::kernels::compare::Range;
use crate::simd::{vectorized, with_backend};

/// In the order of the `BSV_IS_` constants.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Property {
    Null,
    True,
    False,
    Nan,
    Finite,
    Infinite,
    Utf8,
}

impl Property {
    pub fn of(test: u32) -> Option<Self> {
        use Property::*;
        [Null, True, False, Nan, Finite, Infinite, Utf8].get(test.wrapping_sub(BSV_IS_NULL) as usize).copied()
    }

    /// What follows `IS` in a plan.
    pub fn keyword(self) -> &'static str {
        ["NULL", "TRUE", "FALSE", "NAN", "FINITE", "INFINITE", "UTF8"][self as usize]
    }

    /// Roughly the eighths of a cycle that a row takes, beyond reading it.
    pub fn cost(self) -> usize {
        if self == Self::Utf8 { 16 } else { 0 }
    }

    pub fn check(self, cx: &Call, name: &str, ty: Type) -> Result {
        match self {
            Self::Null => Ok(()),
            Self::True | Self::False => check_bool(cx, name, ty),
            Self::Utf8 if ty == Type::Bytes || ty == Type::Null => Ok(()),
            Self::Utf8 => fail!(cx, Type, "{name} has type {ty}, not BYTES"),
            Self::Nan | Self::Finite | Self::Infinite if ty.is_float() || ty == Type::Null => Ok(()),
            Self::Nan | Self::Finite | Self::Infinite => {
                fail!(cx, Type, "{name} has type {ty}, but the test is for F32 and F64")
            }
        }
    }
}

pub fn is(cx: &Call, values: &Column, property: Property, job: &Job) -> Result {
    property.check(cx, values.name, values.ty)?;
    let range = match property {
        Property::Null => return is_valid(cx, values, &job.negated(true)),
        Property::True | Property::False => return has_value(cx, values, property == Property::True, job),
        Property::Utf8 => return is_utf8(cx, values, job),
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

fn is_utf8(cx: &Call, values: &Column, job: &Job) -> Result {
    unary::evaluate(cx, values, job, |values, job| {
        with_backend!(cx.backend, |s| strings::evaluate(s, cx, job, [values], &mut |[rows], live| {
            let ascii = vectorized!(s, code_points::ascii_rows(rows, live));
            ascii | rows.select(live & !ascii, |_, text| str::from_utf8(text.bytes()).is_ok())
        }))
    })
}
