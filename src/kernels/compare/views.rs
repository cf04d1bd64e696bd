//! The shortcut for `=` between two columns of views, while sizes and prefixes tell most rows apart.

use crate::column::Column;
use crate::driver::Block;
use crate::driver::MaskStats;
use crate::driver::strings::answer_words;
use crate::simd::{Ones, Simd, rows_where, vectorized};

/// With more ties in a word, comparing them in vectors is quicker.
const MOST_TIES: u32 = 6;

/// A [`Shortcut`](crate::driver::strings::Shortcut).
pub fn equal<S: Simd>(s: S, [a, b]: [&Column; 2], block: &mut Block, stats: MaskStats) {
    let (Some(a), Some(b)) = (a.views(), b.views()) else { return };
    vectorized!(s, {
        let (mut left_home, mut right_home) = (a.home(0), b.home(0));
        answer_words(
            block,
            stats,
            #[inline(always)]
            |first, live| {
                let (mut left, mut right) = ([[0; 64]; 4], [[0; 64]; 4]);
                let admitted = left_home.admit(s, first, live, false, &mut left);
                admitted.and(right_home.admit(s, first, live, false, &mut right))?;
                let ([sizes, heads, ..], [other_sizes, other_heads, ..]) = (&left, &right);
                let ties = live
                    & rows_where!(s, |sizes, heads, other_sizes, other_heads| {
                        // The prefix of a string of under four bytes ends in garbage.
                        let is_whole = s.fill_sign::<i32>(s.add::<u32>(sizes, s.splat(i32::MAX - 3)));
                        let by_prefix = s.and(s.xor(heads, other_heads), is_whole);
                        s.eq::<u32>(s.or_difference(by_prefix, sizes, other_sizes), s.splat(0u32))
                    });
                if ties.count_ones() > MOST_TIES {
                    return None;
                }
                Ones(ties).try_fold(0, |found, row| {
                    Some(found | u64::from(a.find(first + row)?.bytes() == b.find(first + row)?.bytes()) << row)
                })
            },
        )
    })
}
