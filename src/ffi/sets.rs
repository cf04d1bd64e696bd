//! `IN` lists and the keys of joins.

use super::arguments::{KernelArguments, Slot, per_column, required};
use super::boundary::enter;
use super::constants::{BSV_APPROXIMATE, BSV_MAX_SET_MEMBERS, BSV_NEGATE};
use super::options::{self, PREDICATE};
use super::{descriptor, direct, types::*};
use crate::call::{Shared, fail};
use crate::kernels::membership::{MOST_MEMBERS, Set, in_column};
use crate::predicate::{Held, Predicate};

/// A compiled `IN` list, or the keys of a join.
pub struct bsv_set(pub(super) Shared<Set>);

const _: () = assert!(BSV_MAX_SET_MEMBERS == MOST_MEMBERS);

/// Copies the rows of `members`, of any type and layout, into a set. Its time and memory are proportional to them, and
/// they are at most `BSV_MAX_SET_MEMBERS`. Floats need a `BSV_FLOAT_` flag. On failure `*out` is left as it was.
///
/// With `BSV_APPROXIMATE` a Bloom filter will do: a member is always TRUE, and at most 1 in 100 other values are too.
/// Such a set's test can't be negated or be an operand, and never lets pruning say TRUE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_set_new(
    members: *const bsv_column,
    flags: u32,
    out: *mut *mut bsv_set,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller vouches for one descriptor and its buffers, for `out` and for `error`.
    unsafe { bsv_set_of_columns(members, 1, flags, out, error) }
}

/// `bsv_set_new` of the rows of `count` columns of one type and unit, in any layouts, as a join's build side holds
/// them. With no columns the set is empty, and serves every type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_set_of_columns(
    members: *const bsv_column,
    count: usize,
    flags: u32,
    out: *mut *mut bsv_set,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller vouches for `count` descriptors and their buffers, for `out` and for `error`.
    unsafe {
        enter(error, |cx| {
            let order = options::order(cx, flags, BSV_APPROXIMATE)?;
            let out = Slot::new(cx, "out", out)?;
            let column = per_column(cx, "members", members, count)?;
            let mut columns = Vec::new();
            for index in 0..count {
                let operand = descriptor::single_operand(cx, "members", column(index)?);
                cx.push(&mut columns, operand.map_err(|failed| in_column(cx, failed, index, count))?)?;
            }
            let set = Set::of_columns(cx, &columns, order, flags & BSV_APPROXIMATE != 0)?;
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
            if set.is_approximate() && flags & BSV_NEGATE != 0 {
                fail!(cx, Argument, "flags: the test of an approximate set can't be negated");
            }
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
