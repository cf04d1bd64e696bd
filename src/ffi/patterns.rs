//! Substring search and compiled patterns.

use super::arguments::{KernelArguments, Slot, bytes, required};
use super::boundary::enter;
use super::options::{self, PREDICATE};
use super::{constants::*, descriptor, direct, types::*};
use crate::call::{Call, Result, Shared};
use crate::kernels::{
    pattern::{self, Pattern},
    text,
};
use crate::predicate::{Held, Predicate};
use crate::simd::{self, Backend};
use std::ffi::c_void;

const _: () = assert!(BSV_MAX_PATTERN_SIZE == pattern::MAX_PATTERN_SIZE);

/// A compiled pattern.
pub struct bsv_pattern(pub(super) Shared<Pattern>);

/// Whether one string contains `byte`. False if `bytes` is NULL.
// Nothing here can panic. `C-unwind` drops the guard against that, which would keep this from being a tail call.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn bsv_contains_byte(bytes: *const c_void, size: usize, byte: u8) -> bool {
    if bytes.is_null() {
        return false;
    }
    // SAFETY: not NULL, and readable by the contract.
    let bytes = unsafe { std::slice::from_raw_parts(bytes.cast(), size) };
    if let Some(found) = text::short_contains_byte(bytes, byte) {
        return found;
    }
    match simd::without_downclocking() {
        Some(backend) => text::contains_byte(backend, bytes, byte),
        // SAFETY: the caller doesn't change the environment during a call.
        None => unsafe { contains_byte_at_first_use(bytes, byte) },
    }
}

/// This call has no way to fail, so after a bad `BSV_BACKEND` it answers all the same.
#[cold]
#[inline(never)]
unsafe fn contains_byte_at_first_use(bytes: &[u8], byte: u8) -> bool {
    // SAFETY: the caller vouches that the environment doesn't change meanwhile.
    text::contains_byte(unsafe { simd::choose_without_locking() }.unwrap_or(Backend::portable()), bytes, byte)
}

/// Whether each string contains the `size` bytes of `needle`, in time linear in the text.
/// An empty needle matches every non-null row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_contains(
    strings: *const bsv_column,
    needle: *const c_void,
    size: usize,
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
                &Predicate::Contains(bytes(cx, ("needle", ""), needle, size)?),
                [strings],
                KernelArguments { flags, selection, out },
            )
        })
    }
}

/// Compiles `size` bytes of `text` as a `BSV_PATTERN_` kind; `text` is copied. `escape` is a code point, or 0
/// for none, and only `BSV_PATTERN_LIKE` reads it. Flags: `BSV_STRICT_ESCAPE`, `BSV_BINARY` and one
/// `BSV_CASE_` rule. On failure `*out` is left as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_pattern_new(
    kind: u32,
    text: *const c_void,
    size: usize,
    escape: u32,
    flags: u32,
    out: *mut *mut bsv_pattern,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: by the contract.
    unsafe {
        enter(error, |cx| {
            let (syntax, out) = (options::syntax(cx, kind, escape, flags)?, Slot::new(cx, "out", out)?);
            pattern::check_pattern_size(cx, "text", size)?;
            out.set(hand_over(cx, Pattern::new(cx, bytes(cx, ("text", ""), text, size)?, syntax)?)?);
            Ok(())
        })
    }
}

/// Compiles the OR of a pattern for each row of the BYTES column `texts`: "contains any of these", or
/// `LIKE ANY`. It is NULL where none matches and one text is null, and FALSE with no texts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_pattern_any_new(
    kind: u32,
    texts: *const bsv_column,
    escape: u32,
    flags: u32,
    out: *mut *mut bsv_pattern,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: by the contract.
    unsafe {
        enter(error, |cx| {
            let (syntax, out) = (options::syntax(cx, kind, escape, flags)?, Slot::new(cx, "out", out)?);
            out.set(hand_over(cx, Pattern::any(cx, &descriptor::single_operand(cx, "texts", texts)?, syntax)?)?);
            Ok(())
        })
    }
}

/// Whether each string matches. The time is linear in the text. A run between two `%` that holds a `_`
/// may take one pass over the row for each 128 of its characters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_match(
    strings: *const bsv_column,
    pattern: *const bsv_pattern,
    flags: u32,
    selection: *const bsv_mask,
    out: *const bsv_output,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller of this C function vouches for the descriptors' buffers, the selection, the output and `error`.
    unsafe {
        enter(error, |cx| {
            options::order(cx, flags, PREDICATE)?;
            let pattern = &required(cx, "pattern", pattern)?.0;
            direct::run(
                cx,
                &Predicate::Match(Held::Borrowed(pattern)),
                [strings],
                KernelArguments { flags, selection, out },
            )
        })
    }
}

/// Frees a pattern, or does nothing with NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_pattern_free(pattern: *mut bsv_pattern) {
    if !pattern.is_null() {
        // SAFETY: by the contract it came from `hand_over` and is freed once.
        drop(unsafe { Box::from_raw(pattern) });
    }
}

fn hand_over(cx: &Call, pattern: Pattern) -> Result<*mut bsv_pattern> {
    cx.boxed(bsv_pattern(Shared::new(cx, pattern)?)).map(Box::into_raw)
}
