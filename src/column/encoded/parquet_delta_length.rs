//! `BSV_LAYOUT_PARQUET_DELTA_LENGTH`: Parquet's DELTA_LENGTH_BYTE_ARRAY, which is the [lengths](super::delta_lengths)
//! of all the strings, and then their bytes end to end.
//!
//! A string starts where the one before it ends, so every length up to the last wanted one is added up.

use super::delta_lengths::Lengths;
use super::encoding::{Encoding, Page, Position, Slots};
use super::hybrid::Padded;
use super::wanted::Wanted;
use crate::call::{Call, Failed, Result, fail};
use crate::column::{Column, Type};
use crate::simd::dispatch_unpack;

/// The lengths that are unpacked at a time.
const BATCH: usize = 512;

pub struct ParquetDeltaLength;

impl Encoding for ParquetDeltaLength {
    fn check(&self, cx: &Call, page: &Page, dictionary: Option<&Column>) -> Result {
        let name = page.name;
        let ty = page.data_type.ty;
        if ty != Type::Bytes {
            fail!(cx, Argument, "{name}.layout is PARQUET_DELTA_LENGTH, which is for BYTES, but the type is {ty}");
        }
        if page.width != 0 || dictionary.is_some() {
            fail!(cx, Argument, "{name}.layout is PARQUET_DELTA_LENGTH, which takes no width and no dictionary");
        }
        Ok(())
    }

    fn decode(&self, cx: &Call, page: &Page, position: &mut Position, wanted: &Wanted, out: Slots) -> Result {
        let refuse = |damage| wanted.refuse(cx, 0, format_args!("{damage}"));
        let lengths = Lengths::new(page.data).map_err(refuse)?;
        // The caller's position moves only if all goes well, since it may try again with fewer rows.
        let mut next = if position.at == 0 { lengths.start().map_err(refuse)? } else { *position };
        let padded = Padded::new(page.data);
        let starts = &mut out.values.as_chunks_mut().0[..wanted.count()];
        let sizes = &mut out.sizes.as_chunks_mut().0[..wanted.count()];
        let mut filled = 0;
        let mut batch = [0; BATCH];
        let end = wanted.first() + wanted.end();
        while next.value < end {
            let Position { at, value, .. } = next;
            let stop = if value < wanted.first() { wanted.first() } else { end };
            let batch = &mut batch[..BATCH.min(stop.min(lengths.count) - value)];
            if batch.is_empty() {
                return Err(wanted.refuse_too_few(cx, lengths.count));
            }
            let size: u64 = dispatch_unpack!(cx.without_downclocking(), |u| {
                lengths.read(u, &padded, &mut next, batch);
                batch.iter().map(|&length| u64::from(length)).sum()
            });
            // A negative length counts as 2 GiB or more, which no page has.
            if size > (page.data.len() - at) as u64 {
                return Err(refuse_length(cx, page.data.len(), Position::new(at, value), batch, wanted));
            }
            next.at += size as usize;
            if let Some(slot) = value.checked_sub(wanted.first()) {
                filled += write_spans(at as u32, batch, wanted, slot, &mut starts[filled..], &mut sizes[filled..]);
            }
        }
        *position = next;
        Ok(())
    }
}

/// Writes the wanted ones of the strings from `slot` on, the first of which is at byte `at`, and counts them.
fn write_spans(
    mut at: u32,
    lengths: &[u32],
    wanted: &Wanted,
    slot: usize,
    starts: &mut [[u8; 4]],
    sizes: &mut [[u8; 4]],
) -> usize {
    let mut filled = 0;
    for (index, lengths) in lengths.chunks(64).enumerate() {
        let mut keep = wanted.bits(slot + 64 * index);
        if keep == 0 {
            at += lengths.iter().sum::<u32>();
            continue;
        }
        for &length in lengths {
            // An unwanted string is written too, and then overwritten. The last is wanted, so there is room.
            starts[filled] = at.to_ne_bytes();
            sizes[filled] = length.to_ne_bytes();
            filled += (keep & 1) as usize;
            keep >>= 1;
            at += length;
        }
    }
    filled
}

/// Refuses the first of some `lengths`, from that of the string at `first`, that leaves a page of `size` bytes.
#[cold]
fn refuse_length(cx: &Call, size: usize, first: Position, lengths: &[u32], wanted: &Wanted) -> Failed {
    let mut at = first.at;
    let sound = lengths.iter().take_while(|&&length| {
        let fits = length as usize <= size - at;
        at += if fits { length as usize } else { 0 };
        fits
    });
    let index = sound.count();
    let slot = (first.value + index).saturating_sub(wanted.first());
    match lengths[index] as i32 {
        length @ ..0 => wanted.refuse(cx, slot, format_args!("the string at byte {at} has the length {length}")),
        length => {
            wanted.refuse(cx, slot, format_args!("the length {length} at byte {at} runs past the page's {size} bytes"))
        }
    }
}
