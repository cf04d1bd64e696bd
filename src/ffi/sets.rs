//! `IN` lists.

use super::arguments::{KernelArguments, Slot, required};
use super::boundary::enter;
use super::options::{self, PREDICATE};
use super::{descriptor, direct, types::*};
use crate::call::Shared;
use crate::kernels::membership::Set;
use crate::predicate::{Held, Predicate};

/// A compiled `IN` list.
pub struct bsv_set(pub(super) Shared<Set>);

/// Copies the rows of `members`, of any type and layout, into a set whose memory is proportional to them.
/// Floats need a `BSV_FLOAT_` flag. On failure `*out` is left as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_set_new(
    members: *const bsv_column,
    flags: u32,
    out: *mut *mut bsv_set,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: by the contract.
    unsafe {
        enter(error, |cx| {
            let (order, out) = (options::order(cx, flags, 0)?, Slot::new(cx, "out", out)?);
            let set = Set::new(cx, &descriptor::single_operand(cx, "members", members)?, order)?;
            out.set(Box::into_raw(cx.boxed(bsv_set(Shared::new(cx, set)?))?));
            Ok(())
        })
    }
}

/// `values IN set`: NULL for a null, and where nothing matches and a member is null; FALSE with no members.
/// Floats follow the set's order, which `flags` may repeat but not change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_in(
    values: *const bsv_column,
    set: *const bsv_set,
    flags: u32,
    selection: *const bsv_mask,
    out: *const bsv_output,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller of this C function vouches for the descriptors' buffers, the selection, the output and `error`.
    unsafe {
        enter(error, |cx| {
            let set = &required(cx, "set", set)?.0;
            set.check_order(cx, options::order(cx, flags, PREDICATE)?)?;
            direct::run(cx, &Predicate::In(Held::Borrowed(set)), [values], KernelArguments { flags, selection, out })
        })
    }
}

/// Frees a set, or does nothing with NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_set_free(set: *mut bsv_set) {
    if !set.is_null() {
        // SAFETY: by the contract it came from `bsv_set_new` and is freed once.
        drop(unsafe { Box::from_raw(set) });
    }
}
