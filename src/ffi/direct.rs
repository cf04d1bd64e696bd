//! The path that a direct call of a predicate takes from its descriptors to its kernel.

use super::arguments::{KernelArguments, required};
use super::descriptor;
use super::types::bsv_column;
use crate::call::{Call, Result};
use crate::column::Operand;
use crate::driver::Job;
use crate::predicate::Predicate;

/// # Safety
/// Each of `columns` is NULL or describes live buffers, and the pointers of `arguments` are as the header says.
#[inline(always)]
pub(super) unsafe fn run<const N: usize>(
    cx: &Call,
    predicate: &Predicate,
    columns: [*const bsv_column; N],
    arguments: KernelArguments,
) -> Result {
    // SAFETY: the caller vouches for the descriptors, and for the selection and the output.
    unsafe {
        with_operands(cx, predicate.operand_names(), columns, |operands| {
            let job: Job = arguments.predicate(cx, operands[0].rows())?;
            predicate.run(cx, operands, &job)
        })
    }
}

/// Lends `body` one, two or three operands with the same rows.
///
/// # Safety
/// Each of `columns` is NULL or describes buffers that are live for the call.
#[inline(always)]
pub(super) unsafe fn with_operands<const N: usize>(
    cx: &Call,
    names: &[&'static str],
    columns: [*const bsv_column; N],
    body: impl FnOnce([&Operand; N]) -> Result,
) -> Result {
    // SAFETY: the caller vouches for each descriptor that isn't NULL, and for the buffers that it names.
    unsafe {
        let mut named = [(names[0], required(cx, names[0], columns[0])?); N];
        for index in 1..N {
            named[index] = (names[index], required(cx, names[index], columns[index])?);
        }
        let rows = descriptor::rows(cx, named)?;
        // Each operand is made in its own place, since moving one would show in the time of a short call.
        let first = &descriptor::operand(cx, named[0].0, named[0].1, rows)?;
        let second = if N > 1 { &descriptor::operand(cx, named[1].0, named[1].1, rows)? } else { first };
        let third = if N > 2 { &descriptor::operand(cx, named[2].0, named[2].1, rows)? } else { first };
        body(std::array::from_fn(|index| [first, second, third][index]))
    }
}
