//! A function that gives text writes a pointer view of each row's part, and copies no more than its inline bytes.

use crate::call::{Call, Result, fail};
use crate::column::{INLINE, Text};
use crate::driver::Arguments;
use crate::simd::Simd;
use std::ops::Range;

pub const VIEW_WIDTH: usize = 16;
/// The bytes of a long string that its view repeats.
const VIEW_PREFIX: usize = 4;

/// Writes the view of `part` of the first argument, for each live row.
#[inline(always)]
pub fn each_part<S: Simd>(
    s: S,
    cx: &Call,
    arguments: &Arguments,
    out: &mut [u8],
    part: impl Fn(Text) -> Range<usize>,
) -> Result {
    let mut all_sizes = 0;
    arguments.each_row(
        s,
        cx,
        out,
        #[inline(always)]
        |[text]| {
            let part = part(text);
            all_sizes |= part.len();
            view(Text { padded: &text.padded[part.start..], size: part.len() })
        },
    )?;
    if all_sizes > i32::MAX as usize {
        fail!(cx, Limit, "a function's text is past the limit of {} bytes", i32::MAX);
    }
    Ok(())
}

/// It is built in a register, with the first byte lowest.
#[inline(always)]
fn view(text: Text) -> [u8; VIEW_WIDTH] {
    let is_inline = text.size <= INLINE as usize;
    let kept = if is_inline { text.size } else { VIEW_PREFIX };
    let head = match text.padded.first_chunk() {
        Some(&bytes) => u128::from_le_bytes(bytes) & !(u128::MAX << (8 * kept)),
        None => text.padded[..kept].iter().rev().fold(0, |head, &byte| head << 8 | u128::from(byte)),
    };
    let address = if is_inline { 0 } else { text.padded.as_ptr().expose_provenance() };
    let size = u128::from((text.size as u32).to_le());
    (size | head << 32 | (address.to_le() as u128) << 64).to_le_bytes()
}
