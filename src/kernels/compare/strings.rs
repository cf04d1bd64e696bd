//! Comparing strings. Sizes and the first four bytes decide most rows in vectors, and inline views all of theirs.
//! Only the ties are compared one by one.

use super::{Comparison, Relation, views};
use crate::call::{Call, Result};
use crate::column::{Column, Rows, Text, read, select};
use crate::driver::Job;
use crate::driver::strings::{self, Shortcut};
use crate::kernels::text;
use crate::simd::{Lanes, Simd, lanes, pack, rows_where, vectorized, with_backend};
use std::cmp::Ordering;

/// `Ne` is taken as `Eq`, which the job already negates.
pub fn with_constant(cx: &Call, column: &Column, op: Comparison, constant: &[u8], job: &Job) -> Result {
    let (wanted, negate) = match op {
        Comparison::Lt | Comparison::Ge => (Ordering::Less, op == Comparison::Ge),
        Comparison::Gt | Comparison::Le => (Ordering::Greater, op == Comparison::Le),
        _ => return text::equals(cx, column, constant, job),
    };
    let mut padded = [0; 64];
    let shown = constant.len().min(64);
    padded[..shown].copy_from_slice(&constant[..shown]);
    let text = Text { padded: if constant.len() < 64 { &padded } else { constant }, size: constant.len() };
    let quarters = std::array::from_fn(|index| [u32::from_le(read(&padded, index)); 64]);
    let constant = Constant { sizes: [text.size.try_into().unwrap_or(u32::MAX); 64], quarters, text };
    with_backend!(cx.backend, |s| strings::evaluate(s, cx, &job.negated(negate), [column], &mut |[rows], live| {
        vectorized!(s, ordered(s, rows, &constant, wanted, live))
    }))
}

pub fn columns(cx: &Call, columns: [&Column; 2], relation: Relation, job: &Job) -> Result {
    with_backend!(cx.backend, |s| {
        let equal: Shortcut = &|block, stats| views::equal(s, columns, block, stats);
        let shortcut = (relation == Relation::Equal).then_some(equal);
        strings::evaluate_with_shortcut(s, cx, job, columns, shortcut, &mut |[a, b], live| {
            vectorized!(s, {
                if relation != Relation::Equal {
                    return ordered(s, a, b, Ordering::Less, live);
                }
                let same_size = rows_where!(s, |a = a.sizes, b = b.sizes| s.eq::<u32>(a, b));
                ordered(s, a, b, Ordering::Equal, live & same_size)
            })
        })
    })
}

/// The right side of a comparison, with the methods of [`Rows`].
trait Side {
    fn sizes(&self) -> &Lanes;
    fn heads<'r>(&'r self, rows: u64, room: &'r mut Option<Lanes>) -> Option<&'r Lanes>;
    fn views(&self) -> Option<(u64, &[Lanes; 3])>;
    fn text(&self, row: usize) -> Text<'_>;
}

impl Side for Rows<'_> {
    #[inline(always)]
    fn sizes(&self) -> &Lanes {
        &self.sizes
    }

    #[inline(always)]
    fn heads<'r>(&'r self, rows: u64, room: &'r mut Option<Lanes>) -> Option<&'r Lanes> {
        self.heads(rows, room)
    }

    #[inline(always)]
    fn views(&self) -> Option<(u64, &[Lanes; 3])> {
        self.views()
    }

    #[inline(always)]
    fn text(&self, row: usize) -> Text<'_> {
        self.text(row)
    }
}

#[repr(C, align(64))]
struct Constant<'a> {
    sizes: Lanes,
    quarters: [Lanes; 3],
    text: Text<'a>,
}

impl Side for Constant<'_> {
    #[inline(always)]
    fn sizes(&self) -> &Lanes {
        &self.sizes
    }

    #[inline(always)]
    fn heads<'r>(&'r self, _: u64, _: &'r mut Option<Lanes>) -> Option<&'r Lanes> {
        Some(&self.quarters[0])
    }

    #[inline(always)]
    fn views(&self) -> Option<(u64, &[Lanes; 3])> {
        Some((!0, &self.quarters))
    }

    #[inline(always)]
    fn text(&self, _: usize) -> Text<'_> {
        self.text
    }
}

/// The `live` rows where `a` compares to `b` as `wanted`. For `Equal`, their sizes are the same.
#[inline(always)]
fn ordered<S: Simd>(s: S, a: &Rows, b: &impl Side, wanted: Ordering, live: u64) -> u64 {
    let (mut found, mut tied) = (0, live);
    let (mut left, mut right) = (None, None);
    if live != 0
        && let Some(left) = a.heads(live, &mut left)
        && let Some(right) = b.heads(live, &mut right)
    {
        let sizes = [&a.sizes, b.sizes()];
        (found, tied) = by_four_bytes(s, sizes, [left, right], 0, wanted, live);
        if let (Some((left_inline, left)), Some((right_inline, right))) = (a.views(), b.views()) {
            for quarter in 1..3 {
                let inline = tied & left_inline & right_inline;
                if inline == 0 {
                    break;
                }
                let words = [&left[quarter], &right[quarter]];
                let (more, still_tied) = by_four_bytes(s, sizes, words, 4 * quarter as u32, wanted, inline);
                (found, tied) = (found | more, tied & !inline | still_tied);
            }
        }
    }
    found | select!(a, tied, |row, text| compare(s, text, b.text(row)) == wanted)
}

/// Compares the bytes from `skip` of `rows`, which agree before that. Gives those found, and those still tied.
#[inline(always)]
fn by_four_bytes<S: Simd>(
    s: S,
    sizes: [&Lanes; 2],
    words: [&Lanes; 2],
    skip: u32,
    wanted: Ordering,
    rows: u64,
) -> (u64, u64) {
    let left = lanes!(|row| sizes[0][row].min(sizes[1][row]).wrapping_sub(skip));
    let (four, mut a, mut b) = (s.splat(4u32), *words[0], *words[1]);
    let longer = rows & rows_where!(s, |left| s.lt::<u32>(four, left));
    if longer != rows {
        let shared = lanes!(|row| !(!0u32).unbounded_shl(8 * left[row].min(4)));
        (a, b) = (lanes!(|row| a[row] & shared[row]), lanes!(|row| b[row] & shared[row]));
    }
    let same = rows & rows_where!(s, |a, b| s.eq::<u32>(a, b));
    let (tied, ended) = (same & longer, same & !longer);
    if wanted == Ordering::Equal {
        return (ended, tied);
    }
    let (a, b) = (lanes!(|row| a[row].swap_bytes()), lanes!(|row| b[row].swap_bytes()));
    let less = rows_where!(s, |a, b| s.lt::<u32>(a, b));
    let mut found = rows & !same & if wanted == Ordering::Less { less } else { !less };
    if ended != 0 {
        // Where the bytes that both have are the same, the shorter comes first.
        let [lesser, greater] = if wanted == Ordering::Less { sizes } else { [sizes[1], sizes[0]] };
        found |= ended & rows_where!(s, |lesser, greater| s.lt::<u32>(lesser, greater));
    }
    (found, tied)
}

/// With room to load 64 bytes of each, the first difference is found with no branch on the sizes.
#[inline(always)]
fn compare<S: Simd>(s: S, a: Text, b: Text) -> Ordering {
    if let (Some(left), Some(right)) = (a.padded.first_chunk::<64>(), b.padded.first_chunk::<64>()) {
        let same =
            pack!(s, u8, |at| s.eq::<u8>(s.load::<u8>(left, at), s.load::<u8>(right, at))).trailing_ones() as usize;
        let shorter = a.size.min(b.size);
        if same.min(shorter) < 64 {
            let bytes = (left[same % 64].into(), right[same % 64].into());
            let (a, b) = std::hint::select_unpredictable(same < shorter, bytes, (a.size, b.size));
            return a.cmp(&b);
        }
    }
    a.bytes().cmp(b.bytes())
}
