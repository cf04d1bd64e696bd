//! Functions of text. Those that give text write a pointer view of each row's part, and copy no more than its inline
//! bytes.

use super::characters;
use crate::call::{Call, Result, fail};
use crate::column::{Column, INLINE, Rows, Text, write};
use crate::simd::{Ones, Simd, vectorized, with_backend};
use std::ops::Range;

pub const VIEW_WIDTH: usize = 16;
/// The bytes of a long string that its view repeats.
const VIEW_PREFIX: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextUnit {
    CodePoints,
    Bytes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ends {
    Both,
    Leading,
    Trailing,
}

/// It is given up to 64 checked strings, those of them that are live, and their part of the output.
type Word<'w> = &'w mut dyn FnMut(&Rows, u64, &mut [u8]);

/// Runs `word` on each 64 rows that have `live` ones, none of which is null. A result has `width` bytes.
fn each_word<S: Simd>(
    s: S,
    cx: &Call,
    column: &Column,
    live: &[u64],
    width: usize,
    out: &mut [u8],
    word: Word,
) -> Result {
    let mut rows = Rows::new();
    vectorized!(s, {
        for (index, (&live, out)) in live.iter().zip(out.chunks_mut(64 * width)).enumerate() {
            if live != 0 {
                // SAFETY: the rows of `live` are selected and not null, so their views are ones that the caller vouches for.
                unsafe { rows.load(s, cx, column, 64 * index, live) }?;
                word(&rows, live, out);
            }
        }
        Ok(())
    })
}

pub fn length(cx: &Call, column: &Column, unit: TextUnit, live: &[u64], out: &mut [u8]) -> Result {
    with_backend!(cx.backend, |s| each_word(s, cx, column, live, size_of::<i64>(), out, &mut |rows, live, out| {
        vectorized!(s, {
            let mut is_any_huge = false;
            for (&size, out) in rows.sizes().iter().zip(out.as_chunks_mut().0) {
                *out = i64::from(size).to_ne_bytes();
                is_any_huge |= size == u32::MAX;
            }
            if unit == TextUnit::CodePoints {
                for row in Ones(live & !characters::ascii_rows(rows, live)) {
                    write(out, row, characters::count(s, rows.text(row)) as i64);
                }
            } else if is_any_huge {
                Ones(live).for_each(|row| write(out, row, rows.text(row).size as i64));
            }
        });
    }))
}

/// `each_part!(cx, column, live, out, |s, text| range)`: writes the view of that part of each live row.
macro_rules! each_part {
    ($cx:ident, $column:ident, $live:ident, $out:ident, |$s:ident, $text:ident| $part:expr) => {{
        let mut sizes = 0;
        with_backend!($cx.backend, |$s| each_word(
            $s,
            $cx,
            $column,
            $live,
            VIEW_WIDTH,
            $out,
            &mut |rows, live, out| {
                sizes |= vectorized!($s, {
                    let mut sizes = 0;
                    for row in Ones(live) {
                        let $text = rows.text(row);
                        let part: Range<usize> = $part;
                        sizes |= part.len();
                        write(out, row, view(Text { padded: &$text.padded[part.start..], size: part.len() }));
                    }
                    sizes
                });
            }
        ))?;
        check_sizes($cx, sizes)
    }};
}

/// What follows the first `skipped` units, up to `count` of them.
pub fn substring(
    cx: &Call,
    column: &Column,
    skipped: usize,
    count: Option<usize>,
    unit: TextUnit,
    live: &[u64],
    out: &mut [u8],
) -> Result {
    let count = count.unwrap_or(usize::MAX);
    if unit == TextUnit::Bytes {
        return each_part!(cx, column, live, out, |s, text| {
            skipped.min(text.size)..skipped.saturating_add(count).min(text.size)
        });
    }
    each_part!(cx, column, live, out, |s, text| {
        let start = characters::advance(s, text, 0, skipped);
        start..characters::advance(s, text, start, count)
    })
}

/// Views of whole rows.
pub fn copy(cx: &Call, column: &Column, live: &[u64], out: &mut [u8]) -> Result {
    substring(cx, column, 0, None, TextUnit::Bytes, live, out)
}

pub fn trim(cx: &Call, column: &Column, ends: Ends, live: &[u64], out: &mut [u8]) -> Result {
    each_part!(cx, column, live, out, |s, text| {
        let is_space = |byte: &&u8| **byte == b' ';
        let bytes = text.bytes();
        let start = if ends == Ends::Trailing { 0 } else { bytes.iter().take_while(is_space).count() };
        let dropped = if ends == Ends::Leading { 0 } else { bytes[start..].iter().rev().take_while(is_space).count() };
        start..bytes.len() - dropped
    })
}

/// `sizes` is the OR of the results' sizes.
fn check_sizes(cx: &Call, sizes: usize) -> Result {
    if sizes > i32::MAX as usize {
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
