//! The shortcut for offsets: passing over words of rows by searching their bytes as one text.

use super::finder;
use super::literal::Literal;
use crate::call::Call;
use crate::column::{Column, Strings, Text, Values, ascending, read};
use crate::driver::Block;
use crate::driver::MaskStats;
use crate::simd::{Simd, vectorized, with_backend};

/// Clears the words of the block in which no row holds `clue`, which isn't empty.
pub fn drop_words_without(cx: &Call, clue: &Literal, column: &Column, block: &mut Block, stats: MaskStats) {
    if column.codes.is_some() || 2 * stats.count <= block.rows {
        return;
    }
    // A search for one byte only waits for memory.
    with_backend!(if clue.len() == 1 { cx.without_downclocking() } else { cx.backend }, |s| match column.values {
        Values::Strings(Strings::Offsets32 { offsets, bytes }) => {
            vectorized!(s, search::<_, i32>(s, clue, block, offsets, bytes));
        }
        Values::Strings(Strings::Offsets64 { offsets, bytes }) => {
            vectorized!(s, search::<_, i64>(s, clue, block, offsets, bytes));
        }
        _ => {}
    });
}

/// This is quicker than looking at rows only while clues are rare, so it stops when they aren't.
#[inline(always)]
fn search<S: Simd, T>(s: S, clue: &Literal, block: &mut Block, offsets: &[u8], bytes: &[u8])
where
    T: bytemuck::Pod + Into<i64> + Ord,
{
    let (width, words, rows) = (size_of::<T>(), block.live.len(), block.rows);
    let offsets = &offsets[block.first * width..][..(rows + 1) * width];
    let start_of = |word: usize| usize::try_from(read::<T>(offsets, rows.min(64 * word)).into()).unwrap_or(usize::MAX);
    let (text, mut clueless, mut next) = (Text { padded: bytes, size: start_of(words) }, 0, 0);
    while next < words && next <= 2 * clueless + 1 && start_of(next) <= text.size && text.size <= bytes.len() {
        let found = finder::find(s, clue, text, start_of(next));
        let end = found.and_then(|found| (next..words).find(|&word| start_of(word + 1) > found)).unwrap_or(words);
        let passed = &offsets[64 * next * width..(rows.min(64 * end) + 1) * width];
        if ascending::<T>(passed, bytes).is_none() {
            break;
        }
        block.live[next..end].fill(0);
        (clueless, next) = (clueless + end - next, end + 1);
    }
}
