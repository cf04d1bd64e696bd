//! Reading the lengths of strings from Parquet's DELTA_BINARY_PACKED encoding.
//!
//! Four varints open it: the values in a block, the miniblocks in a block, the values in all, and the first value. Each
//! later value is stored as its difference from the one before. A block holds its least difference, a byte for the
//! width of each miniblock, and the miniblocks, in which what each difference has above the least is bit-packed. The
//! last block has all of its widths, but only the miniblocks that it needs, and the last of those is padded.
//!
//! ```text
//! lengths   5  5  6  3      first 5
//! deltas       0  1 -3      least -3, and so 3 4 0 are packed in 3 bits each
//! ```

use super::encoding::Position;
use super::hybrid::{Padded, chunks};
use crate::simd::Unpack;
use std::fmt;

/// Writers use 4 or 8. Each read adds up the widths of its block, so their number must not grow with the page.
const MOST_MINIBLOCKS: usize = 4096;

/// Why the end of the lengths can't be found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Damage {
    CutShort,
    BadVarint,
    BadBlockSize { values: u64, miniblocks: u64 },
    TooWide(u8),
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::CutShort => write!(f, "the lengths are cut short by the end of the page"),
            Self::BadVarint => write!(f, "the lengths have a bad varint, of over 64 bits"),
            Self::BadBlockSize { values, miniblocks } => write!(
                f,
                "a block of {values} lengths can't have {miniblocks} miniblocks: it takes 1 to {MOST_MINIBLOCKS}, \
                 each of a multiple of 8 lengths, and under 2^31 lengths in all"
            ),
            Self::TooWide(width) => write!(f, "a miniblock has a width of {width}, but a length has at most 32 bits"),
        }
    }
}

pub struct Lengths<'a> {
    data: &'a [u8],
    /// How many the page holds.
    pub count: usize,
    miniblocks: usize,
    miniblock_values: usize,
    first_length: u32,
    first_block: usize,
}

struct Block<'a> {
    least_delta: u32,
    widths: &'a [u8],
    /// The byte of the first miniblock.
    packed: usize,
}

impl<'a> Lengths<'a> {
    /// Reads the four varints.
    pub fn new(data: &'a [u8]) -> Result<Self, Damage> {
        let (values, at) = varint(data, 0)?;
        let (miniblocks, at) = varint(data, at)?;
        let (count, at) = varint(data, at)?;
        let (first_length, first_block) = varint(data, at)?;
        let is_sound = (1..=MOST_MINIBLOCKS as u64).contains(&miniblocks)
            && (1..1 << 31).contains(&values)
            && values % (8 * miniblocks) == 0;
        if !is_sound {
            return Err(Damage::BadBlockSize { values, miniblocks });
        }
        Ok(Self {
            data,
            count: usize::try_from(count).unwrap_or(usize::MAX),
            miniblocks: miniblocks as usize,
            miniblock_values: (values / miniblocks) as usize,
            first_length: zigzag(first_length),
            first_block,
        })
    }

    /// The position of the first string. It follows the last block, so this passes over them all, and checks them.
    pub fn start(&self) -> Result<Position, Damage> {
        let mut at = self.first_block;
        let mut deltas = self.count.saturating_sub(1);
        while deltas != 0 {
            let block = self.block(at)?;
            at = block.packed;
            for &width in block.widths.iter().take(deltas.div_ceil(self.miniblock_values)) {
                if width > 32 {
                    return Err(Damage::TooWide(width));
                }
                let size = (self.miniblock_values / 8).saturating_mul(width.into());
                at = at.checked_add(size).filter(|&end| end <= self.data.len()).ok_or(Damage::CutShort)?;
            }
            deltas = deltas.saturating_sub(self.miniblocks * self.miniblock_values);
        }
        Ok(Position { at, value: 0, block: self.first_block as u32, length: 0 })
    }

    fn block(&self, at: usize) -> Result<Block<'a>, Damage> {
        let (least_delta, at) = varint(self.data, at)?;
        let widths = self.data[at..].get(..self.miniblocks).ok_or(Damage::CutShort)?;
        Ok(Block { least_delta: zigzag(least_delta), widths, packed: at + self.miniblocks })
    }

    /// Fills `out` with the next lengths, which the page holds. It moves all of `position` but its `at` past them.
    /// The position comes from [`Lengths::start`].
    #[inline(always)]
    pub fn read<U: Unpack>(&self, u: U, padded: &Padded, position: &mut Position, mut out: &mut [u32]) {
        let first = position.value;
        position.value += out.len();
        if let (0, Some(length)) = (first, out.first_mut()) {
            *length = self.first_length;
            position.length = self.first_length;
            out = &mut out[1..];
        }
        let mut length = position.length;
        // The deltas of the first block that earlier calls have read.
        let mut passed = first.saturating_sub(1) % (self.miniblocks * self.miniblock_values);
        let mut filled = 0;
        'blocks: while filled < out.len() {
            let block = self.block(position.block as usize).expect("`start` checked the blocks");
            let mut at = block.packed;
            for width in block.widths.iter().map(|&width| usize::from(width)) {
                let skipped = passed.min(self.miniblock_values);
                let unread = self.miniblock_values - skipped;
                let taken = unread.min(out.len() - filled);
                for chunk in chunks(filled..filled + taken, at + skipped / 8 * width, skipped % 8, width) {
                    let deltas = if width == 0 { [0; 64] } else { u.unpack_u32(padded.window(chunk.at), width) };
                    for (out, delta) in out[chunk.slot..filled + taken].iter_mut().zip(&deltas[chunk.skipped..]) {
                        length = length.wrapping_add(delta.wrapping_add(block.least_delta));
                        *out = length;
                    }
                }
                filled += taken;
                if taken < unread {
                    break 'blocks;
                }
                passed -= skipped;
                at += self.miniblock_values / 8 * width;
            }
            position.block = at as u32;
        }
        position.length = length;
    }
}

/// The ULEB128 number at byte `at`, and the byte after it.
fn varint(data: &[u8], at: usize) -> Result<(u64, usize), Damage> {
    let mut number = 0;
    for index in 0..10 {
        let byte = *data.get(at + index).ok_or(Damage::CutShort)?;
        number |= u64::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 {
            return if index == 9 && byte > 1 { Err(Damage::BadVarint) } else { Ok((number, at + index + 1)) };
        }
    }
    Err(Damage::BadVarint)
}

/// The low bits of a signed number. Parquet's deltas wrap, so no others count.
fn zigzag(number: u64) -> u32 {
    (number >> 1 ^ (number & 1).wrapping_neg()) as u32
}
