//! The shortcut for rows that lie in order: scanning them for a literal several words at a time.

use super::literal::Literal;
use super::scan::{self, MOST_BYTES, MOST_WORDS, Scanner, Stretch};
use super::search::{Searcher, long_rows};
use crate::column::{Column, Rows, Strings, Values, ascending, read};
use crate::driver::Block;
use crate::simd::{Lanes, Simd, vectorized};

/// Rules out the rows that lack `literal`, which isn't empty. Those that hold it are TRUE if that `is_enough`, and
/// otherwise stay live. Says whether it scanned most of the block.
pub fn sweep<S: Simd>(
    s: S,
    searcher: &mut Searcher,
    literal: &Literal,
    is_enough: bool,
    column: &Column,
    block: &mut Block,
) -> bool {
    let (Values::Strings(strings), None, ..=scan::LONGEST) = (&column.values, &column.codes, literal.len()) else {
        return false;
    };
    if block.live.len() < 3 {
        return false;
    }
    vectorized!(s, {
        let Some(mut next) = block.live.iter().position(|&live| live != 0) else { return true };
        let (scanner, pace) = searcher.parts();
        let (mut feeder, mut declined) = (Feeder { strings, rows: Rows::new(), starts: [0; 64] }, 0);
        let goes_on = |next: usize, declined: usize| 2 * declined < next + 4;
        while next < block.live.len() && !pace.stops_early && goes_on(next, declined) {
            let (mut stretch, mut taken) = (Stretch::EMPTY, [(0, 0); MOST_WORDS]);
            while stretch.words < pace.words && next < block.live.len() && goes_on(next, declined) {
                match feeder.offer(s, scanner, literal, &mut stretch, block, next) {
                    None => break,
                    Some(0) => declined += usize::from(block.live[next] != 0),
                    Some(rows) => taken[(stretch.words - 1) % MOST_WORDS] = (next, rows),
                }
                next += 1;
            }
            scanner.scan(s, literal, pace, &mut stretch);
            for (index, &(word, scanned)) in taken[..stretch.words].iter().enumerate() {
                let answered = if is_enough { stretch.found[index] } else { 0 };
                block.live[word] &= !scanned | stretch.open[index] | stretch.found[index] & !answered;
                block.hits[word] |= answered;
            }
        }
        2 * (next - declined) > block.live.len()
    })
}

struct Feeder<'s, 'a> {
    strings: &'s Strings<'a>,
    rows: Rows<'a>,
    starts: Lanes,
}

impl<'a> Feeder<'_, 'a> {
    /// Adds the live rows of a word that lie together to `stretch`, and gives them. `None` if they need a new stretch.
    #[inline(always)]
    fn offer<S: Simd>(
        &mut self,
        s: S,
        scanner: &mut Scanner,
        literal: &Literal,
        stretch: &mut Stretch<'a>,
        block: &Block,
        word: usize,
    ) -> Option<u64> {
        let (first, count, live) = (block.first + 64 * word, (block.rows - 64 * word).min(64), block.live[word]);
        // Offsets that never fall need no other check, and no copy.
        macro_rules! straight {
            ($layout:ident, $offset:ty) => {
                if let (&Strings::$layout { offsets, bytes }, 64, 32..) = (self.strings, count, live.count_ones())
                    && let offsets = &offsets[first * size_of::<$offset>()..][..65 * size_of::<$offset>()]
                    && let Some(extent) =
                        ascending::<$offset>(offsets, bytes).filter(|extent| extent.len() <= MOST_BYTES)
                {
                    let at = |row| read::<$offset>(offsets, row) as u32;
                    let span = |row| (at(row), at(row + 1).wrapping_sub(at(row)));
                    return scanner.take(literal, stretch, (bytes, extent), live, span).then_some(live);
                }
            };
        }
        straight!(Offsets32, i32);
        straight!(Offsets64, i64);
        if live == 0 {
            return Some(0);
        }
        self.rows.place(s, self.strings, first, count, live);
        let (long, inline) = (long_rows(&self.rows, live, &mut self.starts), self.rows.inline(live));
        let spans = if 2 * long.rows.count_ones() >= inline.rows.count_ones() { long } else { inline };
        let Some(extent) = scan::extent(s, spans, &self.rows.sizes) else { return Some(0) };
        let span = |row: usize| (spans.starts[row], self.rows.sizes[row]);
        scanner.take(literal, stretch, (spans.bytes, extent), spans.rows, span).then_some(spans.rows)
    }
}
