//! `bsv_compare`, with a short way for the commonest call: a correct comparison of flat or constant numbers, with no
//! selection. A call of 64 rows is nearly all checks, so these stay in registers and name no fault. Whatever the short
//! way declines takes the path of every other predicate.

use super::arguments::KernelArguments;
use super::boundary::{attempt, enter};
use super::{constants::*, descriptor, direct, options, types::*};
use crate::column::{Output, Type, units_clash};
use crate::driver::{Job, numbers};
use crate::kernels::compare::{Comparison, FloatOrder, Pair, Threshold};
use crate::simd;

/// Up to this many rows gain too little from 512-bit vectors to slow the clock for, in the race's `compare` cohort.
const MOST_NARROW_ROWS: usize = 256;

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
    // SAFETY: the caller of this C function vouches for the descriptors' buffers, the selection, the output and `error`.
    unsafe {
        let compare = match lhs.as_ref() {
            Some(lhs) if selection.is_null() => for_type(lhs.r#type),
            _ => compare_any,
        };
        compare(lhs, op, rhs, flags, selection, out, error)
    }
}

/// The general way.
///
/// # Safety
/// As for [`bsv_compare`].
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
    let arguments = KernelArguments { flags, selection, out };
    // SAFETY: the caller vouches for the descriptors' buffers, the selection, the output and `error`.
    unsafe {
        enter(error, |cx| direct::run(cx, &options::compare(cx, op, flags, options::PREDICATE)?, [lhs, rhs], arguments))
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

/// For a call with no selection.
///
/// # Safety
/// As for [`bsv_compare`], and `lhs` is not NULL and has this type.
unsafe extern "C" fn compare_as<const TYPE: u32>(
    lhs: *const bsv_column,
    op: u32,
    rhs: *const bsv_column,
    flags: u32,
    _: *const bsv_mask,
    out: *const bsv_output,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: `lhs` is not NULL, and the caller vouches that each other pointer is NULL or live, with its buffers.
    unsafe {
        let status = attempt(
            error,
            #[inline(always)]
            move || try_to_compare::<TYPE>(&*lhs, op, rhs.as_ref()?, flags, out.as_ref()?),
        );
        status.unwrap_or_else(|| compare_any(lhs, op, rhs, flags, std::ptr::null(), out, error))
    }
}

/// `None`, with nothing written, if the call needs the general way.
///
/// # Safety
/// The buffers that the descriptors and `out` name are live, and the output overlaps no input.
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
    let ty = Type::of(TYPE)?;
    let op = Comparison::of(op).filter(|op| op.is_strict())?;
    let order = FloatOrder::of(ty, FloatOrder::of_flags(flags & !BSV_NEGATE)?)?;
    let (lhs, op, rhs) = if lhs.layout == BSV_LAYOUT_CONSTANT { (rhs, op.swapped(), lhs) } else { (lhs, op, rhs) };
    let rows = Some(lhs.length).filter(|&rows| rows <= out.capacity)?;
    let backend = if rows <= MOST_NARROW_ROWS { simd::without_downclocking() } else { simd::chosen() }?;
    // SAFETY: the caller vouches for the buffers, and `rows` is within the capacity of the output.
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
