//! `BSV_LAYOUT_PARQUET_PLAIN`: Parquet's values one after another.
//!
//! Numbers are little-endian, and BOOL is a bit a value. A string follows its length, a little-endian `u32`, unless
//! all have one `width`. A decimal of fixed width is a big-endian integer in two's complement.

use super::encoding::{Encoding, Page, Position, Slots, Table, look_up_decoded};
use super::wanted::Wanted;
use crate::call::{Call, Failed, Result, fail};
use crate::column::{Bits, Column, Strings, Type, Values};
use crate::simd::{Ones, Simd, dispatch};

/// Up to this many wanted numbers of 64 are quicker to copy one by one than to compress. The `page-decode` cohort
/// set it.
const MOST_SINGLE_NUMBERS: usize = 6;

pub struct ParquetPlain;

impl Encoding for ParquetPlain {
    fn check(&self, cx: &Call, page: &Page, dictionary: Option<&Column>) -> Result {
        let Page { name, width, .. } = page;
        let ty = page.data_type.ty;
        match (ty, ty.width(), width) {
            (Type::Bytes, ..) | (Type::I128, _, 1..=16) | (Type::Bool, _, 0) | (_, 4 | 8, 0) => {}
            (Type::I128, ..) => fail!(cx, Argument, "{name}.width is {width}, but a decimal has 1 to 16 bytes"),
            (Type::Bool, ..) | (_, 4 | 8, _) => {
                fail!(cx, Argument, "{name}.width is not used by {ty}, and must be zero")
            }
            _ => fail!(cx, Argument, "{name}.layout is PARQUET_PLAIN, which has no {ty}"),
        }
        if dictionary.is_some() && ty != Type::U32 {
            fail!(cx, Type, "{name}.type: the codes in a Parquet page are U32, not {ty}");
        }
        Ok(())
    }

    fn decode(&self, cx: &Call, page: &Page, position: &mut Position, wanted: &Wanted, out: Slots) -> Result {
        let Some(width) = fixed_width(page) else { return byte_arrays(cx, page.data, position, wanted, out) };
        check_count(cx, page.data.len() / width, wanted)?;
        let start = wanted.first() * width;
        match (page.data_type.ty, width) {
            (Type::Bytes, _) => fixed_byte_arrays(start, width, wanted, out),
            (Type::I128, _) => decimals(&page.data[start..], width, wanted, out),
            (_, 4) => numbers::<4>(cx, &page.data[start..], wanted, out),
            _ => numbers::<8>(cx, &page.data[start..], wanted, out),
        }
        Ok(())
    }

    fn look_up(&self, cx: &Call, page: &Page, position: &mut Position, wanted: &mut Wanted, table: &Table) -> Result {
        if page.data_type.ty != Type::Bool {
            return look_up_decoded(self, cx, page, position, wanted, table);
        }
        check_count(cx, page.data.len().saturating_mul(8), wanted)?;
        let truths = bools(page.data, wanted.first(), wanted.end());
        let [zero_fails, one_fails] = [0, 1].map(|code| u64::from(!table.bits.get(code)).wrapping_neg());
        for index in 0..wanted.end().div_ceil(64) {
            let ones = truths.word(index);
            wanted.clear(64 * index, ones & one_fails | !ones & zero_fails);
        }
        Ok(())
    }

    fn in_place<'a>(&self, page: &Page<'a>) -> Option<Values<'a>> {
        if page.validity.is_some() {
            return None;
        }
        if page.data_type.ty == Type::Bool {
            let is_whole = (page.offset + page.rows).div_ceil(8) <= page.data.len();
            return is_whole.then(|| Values::Bits(bools(page.data, page.offset, page.rows)));
        }
        let width = fixed_width(page)?;
        let bytes = page.data.get(page.offset.checked_mul(width)?..)?.get(..page.rows.checked_mul(width)?)?;
        match page.data_type.ty {
            Type::Bytes => Some(Values::Strings(Strings::Fixed { bytes, width })),
            Type::I128 => None,
            _ => cfg!(target_endian = "little").then_some(Values::Numbers(bytes)),
        }
    }
}

/// The bytes of each stored number or string, if all have the same.
fn fixed_width(page: &Page) -> Option<usize> {
    [page.width as usize, page.data_type.ty.width()].into_iter().find(|&width| width != 0)
}

fn check_count(cx: &Call, stored: usize, wanted: &Wanted) -> Result {
    if wanted.first() + wanted.end() <= stored { Ok(()) } else { Err(wanted.refuse_too_few(cx, stored)) }
}

fn bools(data: &[u8], first: usize, count: usize) -> Bits<'_> {
    Bits::new(data, first + count).slice(first, count)
}

fn numbers<const WIDTH: usize>(cx: &Call, data: &[u8], wanted: &Wanted, out: Slots) {
    let numbers = data.as_chunks::<WIDTH>().0;
    let out = out.values.as_chunks_mut::<WIDTH>().0;
    if wanted.count() == wanted.end() {
        out[..wanted.count()].copy_from_slice(&numbers[..wanted.count()]);
    } else {
        dispatch!(cx.backend, |s| {
            let mut filled = 0;
            for (first, keep) in wanted.words() {
                let count = keep.count_ones() as usize;
                let from = &numbers[first..];
                let to = &mut out[filled..];
                if count > MOST_SINGLE_NUMBERS && from.len() >= 64 && to.len() >= 64 {
                    s.compress::<WIDTH>(from.as_flattened(), keep, to.as_flattened_mut());
                } else {
                    to.iter_mut().zip(Ones(keep)).for_each(|(to, index)| *to = from[index]);
                }
                filled += count;
            }
        });
    }
    if cfg!(target_endian = "big") {
        out[..wanted.count()].iter_mut().for_each(|number| number.reverse());
    }
}

/// A load of 16 bytes has the decimal at its top, and a signed shift brings it down.
fn decimals(data: &[u8], width: usize, wanted: &Wanted, out: Slots) {
    let mut out = out.values.as_chunks_mut::<16>().0.iter_mut();
    wanted.slots().for_each(|slot| {
        let bytes = &data[slot * width..];
        let sixteen = bytes.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 16];
            padded[..width].copy_from_slice(&bytes[..width]);
            padded
        });
        *out.next().expect("there is room") = (i128::from_be_bytes(sixteen) >> (128 - 8 * width)).to_ne_bytes();
    });
}

fn fixed_byte_arrays(start: usize, width: usize, wanted: &Wanted, out: Slots) {
    out.sizes.as_chunks_mut().0[..wanted.count()].fill((width as i32).to_ne_bytes());
    for (out, slot) in out.values.as_chunks_mut().0.iter_mut().zip(wanted.slots()) {
        *out = ((start + slot * width) as i32).to_ne_bytes();
    }
}

/// Only a string's length says where the next one is, so every length up to the last wanted one is read.
fn byte_arrays(cx: &Call, data: &[u8], position: &mut Position, wanted: &Wanted, out: Slots) -> Result {
    let mut at = position.at;
    for value in position.value..wanted.first() {
        at += 4 + length(data, at).ok_or_else(|| refuse_length(cx, data, at, value, wanted))?;
    }
    let starts = &mut out.values.as_chunks_mut().0[..wanted.count()];
    let sizes = &mut out.sizes.as_chunks_mut().0[..wanted.count()];
    let mut filled = 0;
    for slot in 0..wanted.end() {
        let size = length(data, at).ok_or_else(|| refuse_length(cx, data, at, wanted.first() + slot, wanted))?;
        // An unwanted string is written too, and then overwritten. The last is wanted, so there is room.
        starts[filled] = ((at + 4) as i32).to_ne_bytes();
        sizes[filled] = (size as i32).to_ne_bytes();
        filled += usize::from(wanted.has(slot));
        at += 4 + size;
    }
    *position = Position::new(at, wanted.first() + wanted.end());
    Ok(())
}

/// The length at byte `at`, if the page holds it and its string.
#[inline(always)]
fn length(data: &[u8], at: usize) -> Option<usize> {
    let (&length, rest) = data.get(at..)?.split_first_chunk()?;
    Some(u32::from_le_bytes(length) as usize).filter(|&length| length <= rest.len())
}

#[cold]
fn refuse_length(cx: &Call, data: &[u8], at: usize, value: usize, wanted: &Wanted) -> Failed {
    let slot = value.saturating_sub(wanted.first());
    let size = data.len();
    match data[at..].first_chunk().map(|&length| u32::from_le_bytes(length)) {
        Some(length) => {
            wanted.refuse(cx, slot, format_args!("the length {length} at byte {at} runs past the page's {size} bytes"))
        }
        None if at == size => wanted.refuse_too_few(cx, value),
        None => wanted.refuse(cx, slot, format_args!("the length at byte {at} is cut short by the end of the page")),
    }
}
