//! Ranges, tests of one column, logic and arithmetic.

use super::arguments::{KernelArguments, required};
use super::boundary::enter;
use super::options::{self, ARITHMETIC, BOUNDS, PREDICATE};
use super::{constants::*, descriptor, types::*};
use crate::kernels::{arithmetic, logic, mixed};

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
    // SAFETY: by the contract.
    unsafe {
        enter(error, |cx| {
            let order = options::order(cx, flags, PREDICATE | BOUNDS)?;
            let (values, low) = (required(cx, "values", values)?, required(cx, "low", low)?);
            let high = required(cx, "high", high)?;
            let rows = descriptor::rows(cx, [("values", values), ("low", low), ("high", high)])?;
            let values = descriptor::column(cx, "values", values, rows)?;
            let low = descriptor::column(cx, "low", low, rows)?;
            let high = descriptor::column(cx, "high", high, rows)?;
            let job = KernelArguments { flags, selection, out }.predicate(cx, rows)?;
            mixed::between(cx, &values, [&low, &high], options::strictness(flags), order, &job)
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
    // SAFETY: by the contract.
    unsafe {
        enter(error, |cx| {
            options::order(cx, flags, PREDICATE)?;
            let (property, values) = (options::property(cx, test)?, descriptor::single(cx, "values", values)?);
            logic::is(cx, &values, property, &KernelArguments { flags, selection, out }.predicate(cx, values.rows)?)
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
    // SAFETY: by the contract.
    unsafe {
        enter(error, |cx| {
            options::order(cx, flags, PREDICATE)?;
            let op = options::connective(cx, op)?;
            descriptor::with_pair(cx, lhs, rhs, |lhs, rhs| {
                logic::connect(cx, lhs, op, rhs, &KernelArguments { flags, selection, out }.predicate(cx, lhs.rows)?)
            })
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
    // SAFETY: by the contract.
    unsafe {
        enter(error, |cx| {
            options::order(cx, flags, PREDICATE)?;
            let values = descriptor::single(cx, "values", values)?;
            logic::truth(
                cx,
                &values,
                &KernelArguments { flags, selection, out }.predicate(cx, values.rows)?.negated(true),
            )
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
    // SAFETY: by the contract.
    unsafe {
        enter(error, |cx| {
            options::order(cx, flags, BSV_KEEP_UNSELECTED | ARITHMETIC)?;
            let rules = options::arithmetic(cx, op, flags)?;
            descriptor::with_pair(cx, lhs, rhs, |lhs, rhs| {
                let width = arithmetic::result_type(cx, lhs.data_type(), rhs.data_type())?.width();
                let (job, numbers) = KernelArguments { flags, selection, out }.arithmetic(cx, lhs.rows, width)?;
                arithmetic::compute(cx, lhs, rules, rhs, &job, numbers)
            })
        })
    }
}
