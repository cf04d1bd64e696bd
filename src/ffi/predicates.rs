//! Ranges, tests of one column, logic and arithmetic.

use super::arguments::KernelArguments;
use super::boundary::enter;
use super::options::{self, PREDICATE};
use super::{constants::*, direct, types::*};
use crate::kernels::arithmetic::{self, Operator, Rules};
use crate::kernels::logic::Connective;
use crate::predicate::{self, Predicate};

/// `low <= values AND values <= high`, three-valued, and in one pass between constant numbers.
/// `BSV_LOW_EXCLUSIVE` and `BSV_HIGH_EXCLUSIVE` leave a bound out. Floats need a `BSV_FLOAT_` flag.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_between(
    values: *const bsv_column,
    low: *const bsv_column,
    high: *const bsv_column,
    flags: u32,
    selection: *const bsv_mask,
    out: *const bsv_output,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller of this C function vouches for the descriptors' buffers, the selection, the output and `error`.
    unsafe {
        enter(error, |cx| {
            let (strictness, order) = options::between(cx, flags, PREDICATE)?;
            direct::run(
                cx,
                &Predicate::Between(strictness, order),
                [values, low, high],
                KernelArguments { flags, selection, out },
            )
        })
    }
}

/// Tests each row for a `BSV_IS_` constant. On a BOOL dictionary, `BSV_IS_TRUE` is a fast look-up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_is(
    values: *const bsv_column,
    test: u32,
    flags: u32,
    selection: *const bsv_mask,
    out: *const bsv_output,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller of this C function vouches for the descriptors' buffers, the selection, the output and `error`.
    unsafe {
        enter(error, |cx| {
            options::order(cx, flags, PREDICATE)?;
            direct::run(cx, &options::is(cx, test)?, [values], KernelArguments { flags, selection, out })
        })
    }
}

/// Three-valued `BSV_AND`, `BSV_OR` or `BSV_XOR` of two BOOL columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_logic(
    lhs: *const bsv_column,
    op: u32,
    rhs: *const bsv_column,
    flags: u32,
    selection: *const bsv_mask,
    out: *const bsv_output,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller of this C function vouches for the descriptors' buffers, the selection, the output and `error`.
    unsafe {
        enter(error, |cx| {
            options::order(cx, flags, PREDICATE)?;
            direct::run(
                cx,
                &Predicate::Logic(Connective::of(cx, op)?),
                [lhs, rhs],
                KernelArguments { flags, selection, out },
            )
        })
    }
}

/// Three-valued NOT of a BOOL column.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_not(
    values: *const bsv_column,
    flags: u32,
    selection: *const bsv_mask,
    out: *const bsv_output,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller of this C function vouches for the descriptors' buffers, the selection, the output and `error`.
    unsafe {
        enter(error, |cx| {
            options::order(cx, flags, PREDICATE)?;
            direct::run(cx, &Predicate::Truth, [values], KernelArguments { flags: flags ^ BSV_NEGATE, selection, out })
        })
    }
}

/// `BSV_ADD`, `_SUBTRACT`, `_MULTIPLY`, `_DIVIDE` or `_REMAINDER`, giving numbers of the operands' type.
/// It fails at the first selected, non-null row that overflows or divides an integer by zero, unless
/// `BSV_WRAP` or `BSV_NULL_ON_ERROR` says otherwise; `BSV_CHECK_DIVISOR` checks floats' divisors too.
/// The number under a null or unselected row is unspecified.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_arithmetic(
    lhs: *const bsv_column,
    op: u32,
    rhs: *const bsv_column,
    flags: u32,
    selection: *const bsv_mask,
    out: *const bsv_output,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller of this C function vouches for the descriptors' buffers, the selection, the output and `error`.
    unsafe {
        enter(error, |cx| {
            options::order(cx, flags, BSV_KEEP_UNSELECTED | Rules::FLAGS)?;
            let rules = Rules::new(Operator::of(cx, op)?, flags);
            direct::with_operands(cx, &["lhs", "rhs"], [lhs, rhs], |[lhs, rhs]| {
                let width = arithmetic::result_type(cx, lhs.data_type(), rhs.data_type())?.width();
                let (job, numbers) = KernelArguments { flags, selection, out }.arithmetic(cx, lhs.rows(), width)?;
                predicate::arithmetic(cx, lhs, rules, rhs, &job, numbers)
            })
        })
    }
}
