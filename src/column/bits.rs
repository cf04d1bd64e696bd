//! A run of bits at any offset.

use crate::simd::low_bits;
use std::marker::PhantomData;
use std::ptr::NonNull;

/// It holds a pointer rather than a slice, because it may be the very words of the output. Each method borrows
/// the bytes only while it runs, and nothing writes the output meanwhile.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    start: NonNull<u8>,
    offset: usize,
    rows: usize,
    borrow: PhantomData<&'a [u8]>,
}

impl<'a> Bits<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8], rows: usize) -> Self {
        // SAFETY: the slice has the bytes, or slicing panics.
        unsafe { Self::from_raw(NonNull::from(&bytes[..rows.div_ceil(8)]).cast(), 0, rows) }
    }

    /// # Safety
    /// Unless `rows` is 0, `start` is readable for `(offset + rows).div_ceil(8)` bytes throughout `'a`.
    #[inline(always)]
    pub unsafe fn from_raw(start: NonNull<u8>, offset: usize, rows: usize) -> Self {
        Self { start, offset: if rows == 0 { 0 } else { offset }, rows, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn slice(&self, first: usize, rows: usize) -> Self {
        assert!(first + rows <= self.rows);
        Self { offset: self.offset + first, rows, ..*self }
    }

    /// The bytes that hold the rows, and the bit of row 0 in the first.
    #[inline(always)]
    pub fn bytes(&self) -> (&[u8], usize) {
        let (skipped, shift) = (self.offset / 8, self.offset % 8);
        // SAFETY: these are the last of the bytes that `from_raw` was promised, and `slice` only narrows them.
        (
            unsafe { std::slice::from_raw_parts(self.start.add(skipped).as_ptr(), (shift + self.rows).div_ceil(8)) },
            shift,
        )
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> bool {
        let (bytes, shift) = self.bytes();
        bytes[(shift + row) / 8] >> ((shift + row) % 8) & 1 == 1
    }

    /// Rows `64 * index` onward, with zeros past the last.
    #[inline(always)]
    pub fn word(&self, index: usize) -> u64 {
        let (bytes, shift) = self.bytes();
        let rest = &bytes[8 * index..];
        let word = match rest.split_first_chunk() {
            Some((&low, [next, ..])) => funnel(low, u64::from(*next), shift),
            Some((&low, [])) => u64::from_le_bytes(low) >> shift,
            None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)) >> shift,
        };
        word & low_bits(self.rows - 64 * index)
    }

    /// Replaces each of `words`, one for each 64 rows, by `combine` of it and those rows' bits.
    #[inline(always)]
    pub fn fold_into(&self, words: &mut [u64], combine: impl Fn(u64, u64) -> u64) {
        let (bytes, shift) = self.bytes();
        let whole = bytes.as_chunks::<8>().0;
        let mut done = 0;
        if words.len() > 2 && shift == 0 {
            done = self.rows / 64;
            for (word, &bits) in words.iter_mut().zip(&whole[..done]) {
                *word = combine(*word, u64::from_le_bytes(bits));
            }
        } else if words.len() > 2 {
            done = whole.len() - 1;
            for ((word, &low), &high) in words.iter_mut().zip(whole).zip(&whole[1..]) {
                *word = combine(*word, funnel(low, u64::from_le_bytes(high), shift));
            }
        }
        for (index, word) in words.iter_mut().enumerate().skip(done) {
            *word = combine(*word, self.word(index));
        }
    }

    #[inline(always)]
    pub fn read_into(&self, words: &mut [u64]) {
        self.fold_into(words, |_, bits| bits);
    }

    #[inline(always)]
    pub fn any(&self) -> bool {
        #[inline(never)]
        fn by_words(bits: Bits) -> bool {
            (0..bits.rows.div_ceil(64)).any(|index| bits.word(index) != 0)
        }
        // Only the first byte and the last can hold bits of other rows.
        let start = self.bytes().0.split_first_chunk();
        matches!(start, Some((&eight, [_, ..])) if u64::from_le_bytes(eight) >> 8 != 0) || by_words(*self)
    }

    pub(super) fn overlaps(&self, start: *const u8, size: usize) -> bool {
        let own = self.bytes().0.as_ptr_range();
        own.start < start.wrapping_add(size) && start < own.end
    }
}

#[inline(always)]
fn funnel(low: [u8; 8], high: u64, shift: usize) -> u64 {
    u64::from_le_bytes(low) >> shift | high << 1 << (63 - shift)
}
