//! The short way for the commonest call: a correct comparison of flat or constant numbers, with no selection. A call
//! of 64 rows is nearly all checks, so these stay in registers and name no fault: the general way does that.

use super::boundary::attempt;
use super::predicates::compare_any;
use super::{constants::*, descriptor, options, types::*};
use crate::column::Output;
use crate::kernels::compare::{FloatOrder, Pair, Threshold, units_clash};
use crate::kernels::{Job, numbers};
use crate::simd;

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
pub(super) fn for_type(code: u32) -> Compare {
    match code {
        BSV_TYPE_I8 => compare::<BSV_TYPE_I8>,
        BSV_TYPE_I16 => compare::<BSV_TYPE_I16>,
        BSV_TYPE_I32 => compare::<BSV_TYPE_I32>,
        BSV_TYPE_I64 => compare::<BSV_TYPE_I64>,
        BSV_TYPE_U8 => compare::<BSV_TYPE_U8>,
        BSV_TYPE_U16 => compare::<BSV_TYPE_U16>,
        BSV_TYPE_U32 => compare::<BSV_TYPE_U32>,
        BSV_TYPE_U64 => compare::<BSV_TYPE_U64>,
        BSV_TYPE_F32 => compare::<BSV_TYPE_F32>,
        BSV_TYPE_F64 => compare::<BSV_TYPE_F64>,
        _ => compare_any,
    }
}

/// The pointers keep the contract, `lhs` is of this type, and there is no selection.
unsafe extern "C" fn compare<const TYPE: u32>(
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
        0 | BSV_FLOAT_TOTAL | BSV_FLOAT_SQL | BSV_FLOAT_IEEE if !ty.is_float() => FloatOrder::Total,
        BSV_FLOAT_TOTAL => FloatOrder::Total,
        BSV_FLOAT_SQL => FloatOrder::Sql,
        BSV_FLOAT_IEEE => FloatOrder::Ieee,
        _ => return None,
    };
    let rows = Some(lhs.length).filter(|&rows| rows <= out.capacity)?;
    let backend = if rows <= 256 { simd::sparing() } else { simd::chosen() }?;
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
