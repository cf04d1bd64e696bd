//! For work that turns numbers into other numbers: a block is cut into chunks, whose values fit a small buffer.

use crate::call::{Call, Result};
use crate::column::{Column, Scratch, raw_bits, read, write};
use crate::simd::Ones;
use bytemuck::Pod;
use std::ops::{BitOrAssign, Range};

/// A few of these stay in the first cache, and on a small stack.
const CHUNK_BYTES: usize = 4096;

/// Room for the numbers of a chunk.
pub type Buffer = Scratch<{ CHUNK_BYTES / 8 }>;

/// Room for a bit for each row of a chunk.
pub type Mask = Scratch<{ CHUNK_BYTES / 64 }>;

pub struct Chunk<'a> {
    pub rows: Range<usize>,
    pub live: &'a mut [u64],
}

impl Chunk<'_> {
    pub fn slice<'c>(&self, column: &Column<'c>) -> Column<'c> {
        column.slice(self.rows.start, self.rows.len())
    }

    /// Its part of a bit for each row.
    pub fn words<'w>(&self, words: &'w mut [u64]) -> &'w mut [u64] {
        &mut words[self.rows.start / 64..][..self.live.len()]
    }

    /// Its part of a value of `width` bytes for each row.
    pub fn values<'v>(&self, values: &'v mut [u8], width: usize) -> &'v mut [u8] {
        &mut values[self.rows.start * width..self.rows.end * width]
    }
}

/// The bytes of a [`Buffer`] that the chunks of `rows` rows need, for numbers of at most `width` bytes.
pub fn buffer_size(rows: usize, width: usize) -> usize {
    (rows * width).min(CHUNK_BYTES)
}

/// Visits those chunks of `rows` rows that have `live` ones, for numbers of at most `width` bytes. `visit` numbers a
/// fault from the chunk's first row.
pub fn for_each(
    cx: &Call,
    rows: usize,
    width: usize,
    live: &mut [u64],
    visit: &mut dyn FnMut(&mut Chunk) -> Result,
) -> Result {
    let step = CHUNK_BYTES >> width.ilog2();
    for (first, live) in (0..rows).step_by(step).zip(live[..rows.div_ceil(64)].chunks_mut(step / 64)) {
        if live.iter().any(|&word| word != 0) {
            let mut chunk = Chunk { rows: first..rows.min(first + step), live };
            visit(&mut chunk).map_err(|failed| cx.shift(failed, first))?;
        }
    }
    Ok(())
}

/// The numbers of a chunk side by side, in `buffer` if they don't lie so already. Only the `live` rows, none of which
/// is null, are sure to be right.
#[inline]
pub fn flatten<'a>(cx: &Call, chunk: &Column<'a>, live: &[u64], buffer: &'a mut Buffer) -> Result<&'a [u8]> {
    let size = chunk.rows * chunk.ty.width();
    if let Some(numbers) = chunk.numbers() {
        return Ok(&numbers[..size]);
    }
    let copies = buffer.bytes(size.next_multiple_of(size_of::<u128>()));
    match chunk.constant() {
        Some(constant) => repeat(constant, copies),
        None => chunk.gather(cx, set_rows(live).map(|row| (row, row)), copies)?,
    }
    Ok(&copies[..size])
}

/// Fills `to`, a multiple of 16 bytes, with copies of one number.
pub fn repeat(number: &[u8], to: &mut [u8]) {
    let mut pattern = raw_bits(number);
    let mut bits = 8 * number.len();
    while bits < 128 {
        pattern |= pattern << bits;
        bits *= 2;
    }
    to.as_chunks_mut().0.fill(pattern.to_ne_bytes());
}

/// The rows whose bits are set, ascending.
#[inline(always)]
pub fn set_rows(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| Ones(word).map(move |row| 64 * index + row))
}

/// Writes `function` of each number of `from` to `to`, in a loop for the compiler to vectorise.
#[inline(always)]
pub fn map<A: Pod, B: Pod>(from: &[u8], to: &mut [u8], function: impl Fn(A) -> B) {
    for (from, to) in from.chunks_exact(size_of::<A>()).zip(to.chunks_exact_mut(size_of::<B>())) {
        write(to, 0, function(read(from, 0)));
    }
}

/// The same for a function that gives error bits beside each result, which is right if they are 0. Says whether all are.
#[inline(always)]
pub fn try_map<A: Pod, B: Pod, ErrorBits>(from: &[u8], to: &mut [u8], function: impl Fn(A) -> (B, ErrorBits)) -> bool
where
    ErrorBits: Default + PartialEq + BitOrAssign,
{
    let mut any_errors = ErrorBits::default();
    for (from, to) in from.chunks_exact(size_of::<A>()).zip(to.chunks_exact_mut(size_of::<B>())) {
        let (result, error_bits) = function(read(from, 0));
        write(to, 0, result);
        any_errors |= error_bits;
    }
    any_errors == ErrorBits::default()
}

/// [`map`] in place.
#[inline(always)]
pub fn update<T: Pod>(numbers: &mut [u8], function: impl Fn(T) -> T) {
    for number in numbers.chunks_exact_mut(size_of::<T>()) {
        write(number, 0, function(read(number, 0)));
    }
}
