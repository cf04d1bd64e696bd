//! Ruling out whole words of rows, by searching the bytes of a column of offsets as one text.

use super::find::find;
use crate::call::Call;
use crate::column::{Strings, Text, Values, ascending, read};
use crate::driver::LiveBlock;
use crate::kernels::text::literal::Literal;
use crate::kernels::text::optimization::Optimization;
use crate::simd::{Simd, vectorized, with_backend};

/// Clears words of the block in which no row holds `literal`.
pub fn skip_chunks(cx: &Call, literal: &Literal, block: &mut LiveBlock<1>) {
    let [column] = block.columns();
    // It reads the bytes of the rows that aren't live too.
    let is_mostly_live = 2 * block.stats().count > block.rows();
    if column.codes.is_some() || !is_mostly_live {
        return;
    }
    // A search for one byte only waits for memory.
    let backend = if literal.len() == 1 { cx.without_downclocking() } else { cx.backend };
    with_backend!(backend, |s| match column.values {
        Values::Strings(Strings::Offsets32 { offsets, bytes }) => {
            vectorized!(s, skip_words::<_, i32>(s, literal, block, offsets, bytes));
        }
        Values::Strings(Strings::Offsets64 { offsets, bytes }) => {
            vectorized!(s, skip_words::<_, i64>(s, literal, block, offsets, bytes));
        }
        _ => {}
    });
}

#[inline(always)]
fn skip_words<S: Simd, T>(s: S, literal: &Literal, block: &mut LiveBlock<1>, offsets: &[u8], bytes: &[u8])
where
    T: bytemuck::Pod + Into<i64> + Ord,
{
    let width = size_of::<T>();
    let rows = block.rows();
    let words = block.live().len();
    let offsets = &offsets[block.first() * width..][..(rows + 1) * width];
    let first_row = |word: usize| rows.min(64 * word);
    let start_of = |word: usize| usize::try_from(read::<T>(offsets, first_row(word)).into()).unwrap_or(usize::MAX);
    let text = Text { padded: bytes, size: start_of(words) };
    if text.size > bytes.len() || !Optimization::SkipChunks.applies() {
        return;
    }
    let mut next = 0;
    let mut cleared = 0;
    // A word with a match is searched twice, so this goes on only while it clears at least half of the words.
    while next < words && next <= 2 * cleared + 1 && start_of(next) <= text.size {
        let found = find(s, literal, text, start_of(next));
        let word_of_match = found.and_then(|found| (next..words).find(|&word| start_of(word + 1) > found));
        let end = word_of_match.unwrap_or(words);
        // Offsets that fall would put a row's bytes outside the text that was searched.
        if ascending::<T>(&offsets[first_row(next) * width..(first_row(end) + 1) * width], bytes).is_none() {
            return;
        }
        block.rule_out(next..end);
        cleared += end - next;
        next = end + 1;
    }
}
