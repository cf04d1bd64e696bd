//! Walking the runs of Parquet's RLE and bit-packing hybrid.
//!
//! Each run opens with a header, a varint of at most 32 bits. If the header is even, half of it counts the repeats of
//! one value, which follows in whole bytes. If it is odd, half of it counts groups of eight values, which follow packed
//! from the least significant bit on. A group fills exactly `width` bytes. The last run may be padded with values that
//! no row has, or end with the page, as soon as its last real value has.

use super::encoding::{Page, Position};
use super::wanted::Wanted;
use crate::call::{Call, Failed, Status};
use crate::simd::{WINDOW_BYTES, Window, low_bits};
use std::ops::Range;

/// The part of a run that lies among the wanted slots.
pub struct Run {
    pub slots: Range<usize>,
    pub content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Repeated(u32),
    /// The first slot's value is in the group at byte `at`, after `skipped` others.
    Packed {
        at: usize,
        skipped: usize,
    },
}

/// Why there is no next run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Damage {
    TooFewValues,
    BadVarint,
    CutShort,
}

/// A whole run, as far as the page holds it.
struct Header {
    values: usize,
    content: Content,
    /// The byte after it, unless it is cut short.
    next: Option<usize>,
}

pub struct Runs<'a> {
    data: &'a [u8],
    width: usize,
    /// The header of the first run that hasn't been passed.
    pub position: Position,
    first: usize,
    /// The stored values that are still to come.
    rest: Range<usize>,
}

impl<'a> Runs<'a> {
    #[inline(always)]
    pub fn new(page: &Page<'a>, position: Position, wanted: &Wanted) -> Self {
        let first = wanted.first();
        Self { data: page.data, width: page.width as usize, position, first, rest: first..first + wanted.end() }
    }

    /// Each turn of the loop passes a header, so the page's size bounds it.
    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<Run>, Damage> {
        while !self.rest.is_empty() {
            let header = self.header()?;
            let start = self.position.value;
            let end = start.saturating_add(header.values);
            match header.next {
                Some(at) if end <= self.rest.end => self.position = Position::new(at, end),
                None if end <= self.rest.start => return Err(Damage::CutShort),
                _ => {}
            }
            if end > self.rest.start {
                let passed = self.rest.start - start;
                let slots = self.rest.start - self.first..end.min(self.rest.end) - self.first;
                self.rest.start = end;
                let content = match header.content {
                    Content::Packed { at, .. } => {
                        Content::Packed { at: at + passed / 8 * self.width, skipped: passed % 8 }
                    }
                    repeated => repeated,
                };
                return Ok(Some(Run { slots, content }));
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn header(&self) -> Result<Header, Damage> {
        let (header, at) = match self.data.get(self.position.at) {
            Some(&byte @ ..0x80) => (byte.into(), self.position.at + 1),
            // Values of no bits need no runs either.
            None if self.data.is_empty() && self.width == 0 => {
                return Ok(Header { values: usize::MAX, content: Content::Repeated(0), next: None });
            }
            None => return Err(Damage::TooFewValues),
            Some(_) => varint(self.data, self.position.at)?,
        };
        let count = header as usize / 2;
        let rest = &self.data[at..];
        if header % 2 == 0 {
            let size = self.width.div_ceil(8);
            let value = match rest.first_chunk() {
                Some(&four) => u32::from_le_bytes(four) & low_bits(8 * size) as u32,
                None => little_endian(rest.get(..size).ok_or(Damage::CutShort)?),
            };
            return Ok(Header { values: count, content: Content::Repeated(value), next: Some(at + size) });
        }
        let content = if self.width == 0 { Content::Repeated(0) } else { Content::Packed { at, skipped: 0 } };
        Ok(match count.checked_mul(self.width).filter(|&size| size <= rest.len()) {
            Some(size) => Header { values: count.saturating_mul(8), content, next: Some(at + size) },
            None => Header { values: rest.len().saturating_mul(8) / self.width, content, next: None },
        })
    }

    #[inline(always)]
    pub fn refuse(&self, cx: &Call, damage: Damage, wanted: &Wanted) -> Failed {
        refuse(cx, damage, self.position, self.rest.start - self.first, wanted)
    }
}

#[cold]
fn refuse(cx: &Call, damage: Damage, Position { at, value, .. }: Position, slot: usize, wanted: &Wanted) -> Failed {
    match damage {
        Damage::TooFewValues => wanted.refuse_too_few(cx, value),
        Damage::BadVarint => {
            wanted.refuse(cx, slot, format_args!("the run at byte {at} has a bad varint, of over 32 bits"))
        }
        Damage::CutShort => {
            wanted.refuse(cx, slot, format_args!("the run at byte {at} is cut short by the end of the page"))
        }
    }
}

/// A repeated value has whole bytes, and so can have more bits than the page allows.
#[cold]
pub fn refuse_too_wide(cx: &Call, value: u32, width: usize, slot: usize) -> Failed {
    cx.fail(
        Status::Data,
        Some(slot),
        format_args!("a run repeats {value}, which does not fit the width of {width} bits"),
    )
}

#[inline(always)]
fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

/// The ULEB128 number at byte `at`, and the byte after it.
#[inline(always)]
fn varint(data: &[u8], at: usize) -> Result<(u32, usize), Damage> {
    let mut number = 0u64;
    for index in 0..5 {
        let byte = *data.get(at + index).ok_or(Damage::CutShort)?;
        number |= u64::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 {
            return u32::try_from(number).map(|number| (number, at + index + 1)).map_err(|_| Damage::BadVarint);
        }
    }
    Err(Damage::BadVarint)
}

/// Up to 64 packed values that are unpacked at once. They start with a whole group.
pub struct Chunk {
    /// The byte of the first group.
    pub at: usize,
    /// The values of that group that come before `slot`.
    pub skipped: usize,
    pub slot: usize,
    /// A bit for each slot, from `slot` on, that the chunk holds.
    pub inside: u64,
}

/// The chunks that hold some `slots` of a packed run.
#[inline(always)]
pub fn chunks(mut slots: Range<usize>, mut at: usize, mut skipped: usize, width: usize) -> impl Iterator<Item = Chunk> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            if slots.is_empty() {
                return None;
            }
            let count = slots.len().min(64 - skipped);
            let chunk = Chunk { at, skipped, slot: slots.start, inside: !0 >> (64 - count) };
            slots.start += count;
            at += 8 * width;
            skipped = 0;
            Some(chunk)
        },
    )
}

/// A page that can be loaded from freely, because its last bytes are also kept with padding after them.
pub struct Padded<'a> {
    data: &'a [u8],
    tail: [u8; 2 * WINDOW_BYTES],
    tail_start: usize,
}

impl<'a> Padded<'a> {
    #[inline(always)]
    pub fn new(data: &'a [u8]) -> Self {
        let tail_start = data.len().saturating_sub(WINDOW_BYTES);
        let mut tail = [0; 2 * WINDOW_BYTES];
        match data.last_chunk::<WINDOW_BYTES>() {
            Some(last) => tail[..WINDOW_BYTES].copy_from_slice(last),
            None => tail[..data.len()].copy_from_slice(data),
        }
        Self { data, tail, tail_start }
    }

    /// The bytes from `at`, which is in the page.
    #[inline(always)]
    pub fn window(&self, at: usize) -> &Window {
        let bytes = if at < self.tail_start { &self.data[at..] } else { &self.tail[at - self.tail_start..] };
        bytes.first_chunk().expect("the padding is a window long")
    }
}

/// Value `index` of those packed from the first of some `bytes`, which hold it.
#[inline(always)]
pub fn packed_value(bytes: &[u8], index: usize, width: usize) -> u32 {
    let bit = index * width;
    let bytes = &bytes[bit / 8..];
    let eight = match bytes.first_chunk() {
        Some(&eight) => u64::from_le_bytes(eight),
        None => bytes.iter().rev().fold(0, |eight, &byte| eight << 8 | u64::from(byte)),
    };
    (eight >> (bit % 8) & !(!0 << width)) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn walk(data: &[u8], width: usize, values: Range<usize>) -> (Vec<(Range<usize>, Content)>, Option<Damage>) {
        let mut runs = Runs { data, width, position: Position::default(), first: values.start, rest: values };
        let mut found = Vec::new();
        loop {
            match runs.next() {
                Ok(Some(run)) => found.push((run.slots, run.content)),
                end => return (found, end.err()),
            }
        }
    }

    #[test]
    fn the_specifications_example_unpacks() {
        let packed = [0b1000_1000, 0b1100_0110, 0b1111_1010];
        assert!((0..8).all(|index| packed_value(&packed, index, 3) == index as u32));
    }

    #[test]
    fn runs_are_cut_to_the_wanted_values() {
        let page = [0xc8, 0x01, 5, 0, 0, 0b101, 1, 2, 3, 4, 5, 6];
        let packed = |at, skipped| Content::Packed { at, skipped };
        assert_eq!(walk(&page, 3, 90..110), (vec![(0..10, Content::Repeated(5)), (10..20, packed(6, 0))], None));
        assert_eq!(walk(&page, 3, 111..116), (vec![(0..5, packed(9, 3))], None));
        assert_eq!(walk(&page, 3, 115..117), (vec![(0..1, packed(9, 7))], Some(Damage::TooFewValues)));
    }

    #[test]
    fn a_short_last_group_gives_the_values_that_it_holds() {
        assert_eq!(walk(&[0b11, 0, 0], 3, 0..5).1, None);
        assert_eq!(walk(&[0b11, 0, 0], 3, 0..6).1, Some(Damage::CutShort));
    }

    #[test]
    fn a_varint_has_at_most_32_bits() {
        assert_eq!(varint(&[0xff, 0xff, 0xff, 0xff, 0x0f], 0), Ok((u32::MAX, 5)));
        assert_eq!(varint(&[0xff, 0xff, 0xff, 0xff, 0x10], 0), Err(Damage::BadVarint));
        assert_eq!(varint(&[0x80; 9], 0), Err(Damage::BadVarint));
        assert_eq!(varint(&[0x80; 2], 0), Err(Damage::CutShort));
    }
}
