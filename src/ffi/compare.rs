//! `bsv_compare`, with a short way for the commonest call: a correct comparison of flat or constant numbers, with no
//! selection. A call of 64 rows is nearly all checks, so these stay in registers and name no fault.

use super::arguments::KernelArguments;
use super::boundary::{attempt, enter};
use super::{constants::*, descriptor, options, types::*};
use crate::column::{Output, units_clash};
use crate::driver::{Job, numbers};
use crate::kernels::compare::{FloatOrder, Pair, Threshold};
use crate::kernels::mixed;
use crate::simd;

/// `lhs op rhs`, for `BSV_EQ`, `_NE`, `_LT`, `_LE`, `_GT`, `_GE`, `_DISTINCT` and `_NOT_DISTINCT`, on any type
/// in any two layouts. Floats need a `BSV_FLOAT_` flag. Strings order by unsigned bytes, a prefix first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_compare(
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
        let compare = match lhs.as_ref() {
            Some(lhs) if selection.is_null() => for_type(lhs.r#type),
            _ => compare_any,
        };
        compare(lhs, op, rhs, flags, selection, out, error)
    }
}

/// The general way. The pointers keep the contract.
#[inline(never)]
unsafe extern "C" fn compare_any(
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
            let (op, order) = (options::comparison(cx, op)?, options::order(cx, flags, options::PREDICATE)?);
            descriptor::with_pair(cx, lhs, rhs, |lhs, rhs| {
                mixed::compare(
                    cx,
                    lhs,
                    op,
                    rhs,
                    order,
                    &KernelArguments { flags, selection, out }.predicate(cx, lhs.rows)?,
                )
            })
        })
    }
}

/// The signature of `bsv_compare`, so that passing a call on is a jump.
type Compare = unsafe extern "C" fn(
    *const bsv_column,
    u32,
    *const bsv_column,
    u32,
    *const bsv_mask,
    *const bsv_output,
    *mut bsv_error,
) -> bsv_status;

/// A copy for each type lets every choice that depends on it fold away.
#[inline(always)]
fn for_type(code: u32) -> Compare {
    match code {
        BSV_TYPE_I8 => compare_as::<BSV_TYPE_I8>,
        BSV_TYPE_I16 => compare_as::<BSV_TYPE_I16>,
        BSV_TYPE_I32 => compare_as::<BSV_TYPE_I32>,
        BSV_TYPE_I64 => compare_as::<BSV_TYPE_I64>,
        BSV_TYPE_U8 => compare_as::<BSV_TYPE_U8>,
        BSV_TYPE_U16 => compare_as::<BSV_TYPE_U16>,
        BSV_TYPE_U32 => compare_as::<BSV_TYPE_U32>,
        BSV_TYPE_U64 => compare_as::<BSV_TYPE_U64>,
        BSV_TYPE_F32 => compare_as::<BSV_TYPE_F32>,
        BSV_TYPE_F64 => compare_as::<BSV_TYPE_F64>,
        _ => compare_any,
    }
}

/// The pointers keep the contract, `lhs` is of this type, and there is no selection.
unsafe extern "C" fn compare_as<const TYPE: u32>(
    lhs: *const bsv_column,
    op: u32,
    rhs: *const bsv_column,
    flags: u32,
    _: *const bsv_mask,
    out: *const bsv_output,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: by the contract.
    unsafe {
        let status = attempt(
            error,
            #[inline(always)]
            move || try_to_compare::<TYPE>(&*lhs, op, rhs.as_ref()?, flags, out.as_ref()?),
        );
        status.unwrap_or_else(|| compare_any(lhs, op, rhs, flags, std::ptr::null(), out, error))
    }
}

/// `None`, with nothing written, if the call needs the general way. The arguments keep the contract.
#[inline(always)]
unsafe fn try_to_compare<const TYPE: u32>(
    lhs: &bsv_column,
    op: u32,
    rhs: &bsv_column,
    flags: u32,
    out: &bsv_output,
) -> Option<()> {
    if rhs.r#type != TYPE || units_clash(lhs.unit, rhs.unit) {
        return None;
    }
    let (ty, op) = (options::value_type(TYPE)?, options::find_comparison(op).filter(|op| op.is_strict())?);
    let (lhs, op, rhs) = if lhs.layout == BSV_LAYOUT_CONSTANT { (rhs, op.swapped(), lhs) } else { (lhs, op, rhs) };
    let order = match flags & !options::PREDICATE {
        0 => None,
        BSV_FLOAT_TOTAL => Some(FloatOrder::Total),
        BSV_FLOAT_SQL => Some(FloatOrder::Sql),
        BSV_FLOAT_IEEE => Some(FloatOrder::Ieee),
        _ => return None,
    };
    let order = FloatOrder::of(ty, order)?;
    let rows = Some(lhs.length).filter(|&rows| rows <= out.capacity)?;
    let backend = if rows <= 256 { simd::without_downclocking() } else { simd::chosen() }?;
    // SAFETY: by the contract, and the output has the capacity.
    unsafe {
        let width = ty.width();
        let left = descriptor::flat(lhs, width, rows)?;
        let out = Output::from_raw(out.values.cast(), out.validity.cast(), rows);
        let job = &Job { rows, negate: flags & BSV_NEGATE != 0, keep_unselected: false, selection: None, out };
        if rhs.layout == BSV_LAYOUT_CONSTANT {
            let threshold = Threshold::new(ty, op, order, descriptor::number(rhs, width)?)?;
            numbers::in_place(backend, job, left, None, width, threshold)
        } else {
            let right = descriptor::flat(rhs, width, rows)?;
            numbers::in_place(backend, job, left, Some(right), width, Pair::new(ty, op, order))
        }
    }
}
