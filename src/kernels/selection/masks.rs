//! Masks to and from counts, bytes and indices.

use super::Blocks;
use crate::call::{Call, Result, fail};
use crate::column::{Bits, read, write};
use crate::simd::{ByteTest, Ones, Simd, dispatch, lanes, low_bits, pack};

/// Up to this many indices of a word are quicker to write one by one. The `masks` cases of `benches/micro` set it.
const MOST_SINGLE_INDICES: usize = 4;

pub fn count(cx: &Call, mask: Option<Bits>, rows: usize) -> usize {
    if mask.is_none() {
        return rows;
    }
    dispatch!(cx.without_downclocking(), |_s| {
        let mut blocks = Blocks::new(mask, rows);
        let mut count = 0;
        while let Some((_, words)) = blocks.next() {
            count += words.iter().map(|word| word.count_ones() as usize).sum::<usize>();
        }
        count
    })
}

pub fn from_bytes(cx: &Call, bytes: &[u8], negate: bool, words: &mut [u8]) {
    dispatch!(cx.backend, |s| {
        let (whole, tail) = bytes.as_chunks::<64>();
        let flip = u64::from(!negate).wrapping_neg();
        for (word, bytes) in words.as_chunks_mut().0.iter_mut().zip(whole) {
            *word = (pack!(s, u8, |at| s.eq::<u8>(s.load::<u8>(bytes, at), s.splat(0u8))) ^ flip).to_le_bytes();
        }
        if !tail.is_empty() {
            write(words, whole.len(), ((s.test_few(tail, ByteTest::default()) ^ flip) & low_bits(tail.len())).to_le());
        }
    });
}

pub fn to_bytes(cx: &Call, mask: Option<Bits>, negate: bool, bytes: &mut [u8]) {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    dispatch!(cx.backend, |_s| {
        let mut blocks = Blocks::new(mask, bytes.len());
        let flip = u64::from(negate).wrapping_neg();
        while let Some((first, words)) = blocks.next() {
            for (word, bytes) in words.iter().zip(bytes[first..].chunks_mut(64)) {
                let mut spread = [[0; 8]; 8];
                for (spread, bits) in spread.iter_mut().zip((word ^ flip).to_le_bytes()) {
                    // Each byte keeps its own bit of the eight, and the addition carries that to its top.
                    let own = (u64::from(bits) * ONES) & 0x8040_2010_0804_0201;
                    *spread = ((own + 0x7f * ONES) >> 7 & ONES).to_le_bytes();
                }
                match bytes.first_chunk_mut::<64>() {
                    Some(whole) => whole.copy_from_slice(spread.as_flattened()),
                    None => bytes.copy_from_slice(&spread.as_flattened()[..bytes.len()]),
                }
            }
        }
    });
}

pub fn from_indices(cx: &Call, indices: &[u8], rows: usize, words: &mut [u8]) -> Result {
    words.fill(0);
    // The word is kept in a register and stored each time, so that no row waits for the last one's store.
    let mut word = 0;
    let mut previous = None;
    for position in 0..indices.len() / 4 {
        let index = read::<u32>(indices, position) as usize;
        if index >= rows {
            fail!(cx, Data at position, "indices: {index} is not below the {rows} rows");
        }
        if let Some(previous) = previous.filter(|&previous| index <= previous) {
            fail!(cx, Data at position, "indices: {index} follows {previous}, but they must ascend");
        }
        let is_same_word = previous.unwrap_or(0) / 64 == index / 64;
        word = std::hint::select_unpredictable(is_same_word, word, 0) | 1u64 << (index % 64);
        write(words, index / 64, word.to_le());
        previous = Some(index);
    }
    Ok(())
}

/// `indices` has room for exactly the set bits.
pub fn to_indices(cx: &Call, mask: Option<Bits>, rows: usize, mut indices: &mut [u8]) {
    dispatch!(cx.backend, |s| {
        let mut blocks = Blocks::new(mask, rows);
        while let Some((first, words)) = blocks.next() {
            for (&word, first) in words.iter().zip((first..).step_by(64)) {
                let count = word.count_ones() as usize;
                if count > MOST_SINGLE_INDICES && indices.len() >= 256 {
                    s.compress::<4>(bytemuck::cast_slice(&lanes!(|row| (first + row) as u32)), word, indices);
                } else {
                    Ones(word).enumerate().for_each(|(slot, row)| write(indices, slot, (first + row) as u32));
                }
                indices = &mut std::mem::take(&mut indices)[4 * count..];
            }
        }
    });
}
