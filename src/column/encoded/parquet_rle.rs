//! `BSV_LAYOUT_PARQUET_RLE`: dictionary codes, levels and BOOL in Parquet's [hybrid](super::hybrid) encoding.
//!
//! Decoding unpacks 64 values into vector registers, and compresses the wanted ones to the front there. When few are
//! wanted it lists their slots first, and takes each value with a load and a shift.

use super::encoding::{Encoding, Page, Position, Slots, Table};
use super::hybrid::{Content, Padded, Runs, chunks, packed_value, refuse_too_wide};
use super::hybrid_look_up;
use super::wanted::{MOST_ROWS, Wanted};
use crate::call::{Call, Result, fail};
use crate::column::{Column, Type};
use crate::simd::{Ones, Simd, Unpack, dispatch, dispatch_unpack};
use std::ops::Range;

/// With fewer than one value wanted in this many, they are taken one by one. The `page-decode` cohort set it.
const SPARSE_ONE_IN: usize = 12;

pub struct ParquetRle;

impl Encoding for ParquetRle {
    fn check(&self, cx: &Call, page: &Page, _dictionary: Option<&Column>) -> Result {
        let Page { name, width, .. } = page;
        match (page.data_type.ty, width) {
            (Type::U32, ..=32) | (Type::Bool, 1) => Ok(()),
            (Type::U32, _) => fail!(cx, Data, "{name}.width is {width}, but a value has at most 32 bits"),
            (Type::Bool, _) => fail!(cx, Argument, "{name}.width is {width}, but a BOOL has 1 bit"),
            (ty, _) => {
                fail!(cx, Argument, "{name}.layout is PARQUET_RLE, which is for U32 and BOOL, but the type is {ty}")
            }
        }
    }

    fn decode(&self, cx: &Call, page: &Page, position: &mut Position, wanted: &Wanted, out: Slots) -> Result {
        let out = out.values.as_chunks_mut().0;
        let runs = Runs::new(page, *position, wanted);
        *position = if SPARSE_ONE_IN * wanted.count() < wanted.end() {
            dispatch!(cx.without_downclocking(), |_s| decode_sparse(cx, page, runs, wanted, out))
        } else {
            dispatch_unpack!(cx.backend, |u| decode_dense(u, cx, page, runs, wanted, out))
        }?;
        Ok(())
    }

    fn look_up(&self, cx: &Call, page: &Page, position: &mut Position, wanted: &mut Wanted, table: &Table) -> Result {
        hybrid_look_up::look_up(cx, page, position, wanted, table)
    }

    fn bound(&self, page: &Page) -> Option<u64> {
        (page.data_type.ty == Type::U32).then(|| 1 << page.width)
    }
}

/// Refuses a repeated `value` that is too wide, if any of its `slots` is wanted.
#[inline(always)]
fn check_repeated(cx: &Call, value: u32, width: usize, slots: Range<usize>, wanted: &Wanted) -> Result {
    if u64::from(value) >> width != 0
        && let Some(slot) = wanted.first_in(slots)
    {
        return Err(refuse_too_wide(cx, value, width, slot));
    }
    Ok(())
}

#[inline(always)]
fn decode_dense<U: Unpack>(
    u: U,
    cx: &Call,
    page: &Page,
    mut runs: Runs,
    wanted: &Wanted,
    out: &mut [[u8; 4]],
) -> Result<Position> {
    let width = page.width as usize;
    let padded = Padded::new(page.data);
    let mut filled = 0;
    while let Some(run) = runs.next().map_err(|damage| runs.refuse(cx, damage, wanted))? {
        match run.content {
            Content::Repeated(value) => {
                check_repeated(cx, value, width, run.slots.clone(), wanted)?;
                let count = wanted.count_in(run.slots);
                match out[filled..].first_chunk_mut::<32>() {
                    // A fill of fixed size has no loop to mispredict.
                    Some(room) if count <= 32 => room.fill(value.to_ne_bytes()),
                    _ => out[filled..filled + count].fill(value.to_ne_bytes()),
                }
                filled += count;
            }
            Content::Packed { at, skipped } => {
                for chunk in chunks(run.slots, at, skipped, width) {
                    let keep = (wanted.bits(chunk.slot) & chunk.inside) << chunk.skipped;
                    if keep == 0 {
                        continue;
                    }
                    let packed = padded.window(chunk.at);
                    if let Some(room) = out[filled..].first_chunk_mut::<64>() {
                        let values: [u8; 256] = bytemuck::cast(u.unpack_u32(packed, width));
                        if keep & keep.wrapping_add(1) == 0 {
                            // The wanted values come first already.
                            room.as_flattened_mut().copy_from_slice(&values);
                        } else {
                            u.simd().compress::<4>(&values, keep, room.as_flattened_mut());
                        }
                    } else {
                        for (slot, index) in out[filled..].iter_mut().zip(Ones(keep)) {
                            *slot = packed_value(packed, index, width).to_ne_bytes();
                        }
                    }
                    filled += keep.count_ones() as usize;
                }
            }
        }
    }
    Ok(runs.position)
}

#[inline(always)]
fn decode_sparse(cx: &Call, page: &Page, mut runs: Runs, wanted: &Wanted, out: &mut [[u8; 4]]) -> Result<Position> {
    /// Slots are listed this many at a time, needed or not, since a branch on each would be mispredicted.
    const STEP: usize = 4;
    let mut slots = [0u16; MOST_ROWS / SPARSE_ONE_IN + STEP];
    let mut listed = 0;
    for (first, mut word) in wanted.words() {
        let mut next = listed;
        listed += word.count_ones() as usize;
        while next < listed {
            for slot in &mut slots[next..next + STEP] {
                *slot = first as u16 + word.trailing_zeros() as u16;
                word &= word.wrapping_sub(1);
            }
            next += STEP;
        }
    }

    let width = page.width as usize;
    let mut rest = slots[..listed].iter().map(|&slot| usize::from(slot)).zip(out).peekable();
    while let Some(run) = runs.next().map_err(|damage| runs.refuse(cx, damage, wanted))? {
        let mut next = || rest.next_if(|(slot, _)| *slot < run.slots.end);
        match run.content {
            Content::Repeated(value) => {
                check_repeated(cx, value, width, run.slots.clone(), wanted)?;
                while let Some((_, out)) = next() {
                    *out = value.to_ne_bytes();
                }
            }
            Content::Packed { at, skipped } => {
                let packed = &page.data[at..];
                while let Some((slot, out)) = next() {
                    *out = packed_value(packed, skipped + slot - run.slots.start, width).to_ne_bytes();
                }
            }
        }
    }
    Ok(runs.position)
}
