//! Comparing strings.
//!
//! The plain way compares each pair of rows byte by byte. But most pairs differ in their first four bytes, and vectors
//! compare those of many rows at once. Inline views hold their other eight bytes in vectors too. Only the rows that
//! are still tied are compared one by one.

use super::{Comparison, Relation};
use crate::call::{Call, Result};
use crate::column::{Column, Rows, Text, read, select};
use crate::driver::strings::{self, Shortcut};
use crate::driver::views::{Verdicts, ViewTest, answer_views, no_lanes};
use crate::driver::{Job, LiveBlock};
use crate::kernels::text::{self, Optimization};
use crate::simd::{Lanes, Simd, low_bits, pack, rows_where, vectorized, with_backend};
use std::cmp::Ordering;

/// The bytes of a row that one test with no branch compares.
const LINE: usize = 64;
/// Up to this many tied rows are quicker to compare one by one than by another pass over all 64. Set by the `affix`
/// cohort.
const FEW_TIES: u32 = 3;

/// `Ne` is taken as `Eq`, which the job already negates.
pub fn with_constant(cx: &Call, column: &Column, op: Comparison, constant: &[u8], job: &Job) -> Result {
    let (wanted, negate) = match op {
        Comparison::Lt | Comparison::Ge => (Ordering::Less, op == Comparison::Ge),
        Comparison::Gt | Comparison::Le => (Ordering::Greater, op == Comparison::Le),
        _ => return text::equals(cx, column, constant, job),
    };
    let mut padded = [0; LINE];
    let copied = constant.len().min(LINE);
    padded[..copied].copy_from_slice(&constant[..copied]);
    let text = Text { padded: if constant.len() < LINE { &padded } else { constant }, size: constant.len() };
    let quarters = std::array::from_fn(|index| [u32::from_le(read(&padded, index)); 64]);
    let constant = Constant { sizes: [text.size.try_into().unwrap_or(u32::MAX); 64], quarters };
    let test = AgainstConstant { text, size: constant.sizes[0], head: constant.quarters[0][0], wanted };
    with_backend!(cx.backend, |s| {
        let shortcut: Shortcut<1> = &|block| answer_from_views(s, test, block);
        strings::evaluate_with_shortcut(s, cx, &job.negated(negate), [column], Some(shortcut), &mut |[rows], live| {
            vectorized!(s, {
                let Verdicts { found, tied } = compare_in_vectors(s, rows, &constant, wanted, live);
                found | select!(rows, tied, |_, row| test.break_tie(s, [row]))
            })
        })
    })
}

pub fn columns(cx: &Call, columns: [&Column; 2], relation: Relation, job: &Job) -> Result {
    with_backend!(cx.backend, |s| {
        let shortcut: Shortcut<2> = &|block| match relation {
            Relation::Equal => answer_from_views(s, EqualPair, block),
            _ => answer_from_views(s, LesserPair, block),
        };
        strings::evaluate_with_shortcut(
            s,
            cx,
            job,
            columns,
            Some(shortcut),
            &mut |[left, right], live| match relation {
                Relation::Equal => vectorized!(s, equal_rows(s, left, right, live)),
                _ => vectorized!(s, lesser_rows(s, left, right, live)),
            },
        )
    })
}

fn answer_from_views<S: Simd, const N: usize>(s: S, test: impl ViewTest<N>, block: &mut LiveBlock<N>) {
    if Optimization::ViewsInRegisters.applies() {
        answer_views(s, test, block);
    }
}

#[derive(Clone, Copy)]
struct AgainstConstant<'a> {
    text: Text<'a>,
    size: u32,
    head: u32,
    wanted: Ordering,
}

impl ViewTest<1> for AgainstConstant<'_> {
    #[inline(always)]
    fn in_vectors<S: Simd>(self, s: S, [[sizes, heads, ..]]: [[S::Vector; 4]; 1]) -> Verdicts<S::Mask> {
        order_keys(s, s.sort_key(heads, sizes), s.sort_key(s.splat(self.head), s.splat(self.size)), self.wanted)
    }

    #[inline(always)]
    fn break_tie<S: Simd>(self, s: S, [row]: [Text; 1]) -> bool {
        compare(s, row, self.text) == self.wanted
    }
}

#[derive(Clone, Copy)]
struct LesserPair;

impl ViewTest<2> for LesserPair {
    #[inline(always)]
    fn in_vectors<S: Simd>(self, s: S, [left, right]: [[S::Vector; 4]; 2]) -> Verdicts<S::Mask> {
        order_keys(s, s.sort_key(left[1], left[0]), s.sort_key(right[1], right[0]), Ordering::Less)
    }

    #[inline(always)]
    fn break_tie<S: Simd>(self, s: S, [left, right]: [Text; 2]) -> bool {
        compare(s, left, right) == Ordering::Less
    }
}

#[derive(Clone, Copy)]
struct EqualPair;

impl ViewTest<2> for EqualPair {
    #[inline(always)]
    fn in_vectors<S: Simd>(self, s: S, [left, right]: [[S::Vector; 4]; 2]) -> Verdicts<S::Mask> {
        let difference = s.or_difference(s.sort_key(s.xor(left[1], right[1]), left[0]), left[0], right[0]);
        Verdicts { found: no_lanes(s), tied: s.eq::<u32>(difference, s.splat(0u32)) }
    }

    #[inline(always)]
    fn break_tie<S: Simd>(self, s: S, [left, right]: [Text; 2]) -> bool {
        are_equal(s, left, right)
    }
}

/// Compares two vectors of [`Simd::sort_key`]s, for `Less` or `Greater`.
#[inline(always)]
fn order_keys<S: Simd>(s: S, left: S::Vector, right: S::Vector, wanted: Ordering) -> Verdicts<S::Mask> {
    // Flipping the top bit lets a signed comparison order them, and flipping all the others reverses the order.
    let flip = s.splat(if wanted == Ordering::Less { i32::MIN } else { i32::MAX });
    Verdicts { found: s.lt::<i32>(s.xor(left, flip), s.xor(right, flip)), tied: s.eq::<u32>(left, right) }
}

#[inline(always)]
fn equal_rows<S: Simd>(s: S, left: &Rows, right: &Rows, live: u64) -> u64 {
    let (a, b) = (left.sizes(), right.sizes());
    let same_size = live & rows_where!(s, |a, b| s.eq::<u32>(a, b));
    let Verdicts { found, tied } = compare_in_vectors(s, left, right, Ordering::Equal, same_size);
    found
        | left.select_pairs(
            right,
            tied,
            #[inline(always)]
            |a, b| are_equal(s, a, b),
        )
}

#[inline(always)]
fn lesser_rows<S: Simd>(s: S, left: &Rows, right: &Rows, live: u64) -> u64 {
    let Verdicts { found, tied } = compare_in_vectors(s, left, right, Ordering::Less, live);
    found
        | left.select_pairs(
            right,
            tied,
            #[inline(always)]
            |a, b| compare(s, a, b) == Ordering::Less,
        )
}

/// The right side of a comparison, with the methods of [`Rows`].
trait Side {
    fn sizes(&self) -> &Lanes;
    fn heads<'r>(&'r self, rows: u64, room: &'r mut Option<Lanes>) -> Option<&'r Lanes>;
    fn inline_bytes(&self) -> Option<(u64, &[Lanes; 3])>;
}

impl Side for Rows<'_> {
    #[inline(always)]
    fn sizes(&self) -> &Lanes {
        self.sizes()
    }

    #[inline(always)]
    fn heads<'r>(&'r self, rows: u64, room: &'r mut Option<Lanes>) -> Option<&'r Lanes> {
        self.heads(rows, room)
    }

    #[inline(always)]
    fn inline_bytes(&self) -> Option<(u64, &[Lanes; 3])> {
        self.inline_bytes()
    }
}

/// The size and the first twelve bytes of a constant, in every lane.
#[repr(C, align(64))]
struct Constant {
    sizes: Lanes,
    quarters: [Lanes; 3],
}

impl Side for Constant {
    #[inline(always)]
    fn sizes(&self) -> &Lanes {
        &self.sizes
    }

    #[inline(always)]
    fn heads<'r>(&'r self, _: u64, _: &'r mut Option<Lanes>) -> Option<&'r Lanes> {
        Some(&self.quarters[0])
    }

    #[inline(always)]
    fn inline_bytes(&self) -> Option<(u64, &[Lanes; 3])> {
        Some((!0, &self.quarters))
    }
}

/// Decides what vectors can of the `live` rows. For `Equal`, their sizes are the same.
#[inline(always)]
fn compare_in_vectors<S: Simd>(s: S, left: &Rows, right: &impl Side, wanted: Ordering, live: u64) -> Verdicts<u64> {
    let mut verdicts = Verdicts { found: 0, tied: live };
    if live.count_ones() <= FEW_TIES {
        return verdicts;
    }
    let (left_room, right_room) = (&mut None, &mut None);
    let Some(left_heads) = left.heads(live, left_room) else { return verdicts };
    let Some(right_heads) = right.heads(live, right_room) else { return verdicts };
    let sizes = [left.sizes(), right.sizes()];
    verdicts = compare_four_bytes(s, sizes, [left_heads, right_heads], 0, wanted, live);

    let (Some((left_inline, left)), Some((right_inline, right))) = (left.inline_bytes(), right.inline_bytes()) else {
        return verdicts;
    };
    for quarter in 1..3 {
        let inline = verdicts.tied & left_inline & right_inline;
        if inline.count_ones() <= FEW_TIES {
            break;
        }
        let next = compare_four_bytes(s, sizes, [&left[quarter], &right[quarter]], 4 * quarter as u32, wanted, inline);
        verdicts.found |= next.found;
        verdicts.tied = verdicts.tied & !inline | next.tied;
    }
    verdicts
}

/// Compares the four `bytes` from `offset` of `rows`, which agree before that and both go on past it.
#[inline(always)]
fn compare_four_bytes<S: Simd>(
    s: S,
    [left_sizes, right_sizes]: [&Lanes; 2],
    [left, right]: [&Lanes; 2],
    offset: u32,
    wanted: Ordering,
    rows: u64,
) -> Verdicts<u64> {
    macro_rules! key {
        ($bytes:expr, $sizes:expr) => {
            s.sort_key($bytes, s.add::<u32>($sizes, s.splat(offset.wrapping_neg())))
        };
    }
    let same;
    let mut found = 0;
    if wanted == Ordering::Equal {
        same = rows
            & rows_where!(s, |left, right, left_sizes| s
                .eq::<u32>(key!(s.xor(left, right), left_sizes), s.splat(0u32)));
    } else {
        found = rows
            & rows_where!(s, |left, right, left_sizes, right_sizes| {
                order_keys(s, key!(left, left_sizes), key!(right, right_sizes), wanted).found
            });
        same = rows
            & rows_where!(s, |left, right, left_sizes, right_sizes| {
                order_keys(s, key!(left, left_sizes), key!(right, right_sizes), wanted).tied
            });
    }
    if same.count_ones() <= FEW_TIES {
        return Verdicts { found, tied: same };
    }
    let end = s.splat(offset + 4);
    let tied = same
        & rows_where!(s, |left_sizes, right_sizes| s.both(s.lt::<u32>(end, left_sizes), s.lt::<u32>(end, right_sizes)));
    let ended = same & !tied;
    if wanted == Ordering::Equal {
        found = ended;
    } else if ended != 0 {
        // Where the bytes that both have are the same, the shorter comes first.
        let (lesser, greater) =
            if wanted == Ordering::Less { (left_sizes, right_sizes) } else { (right_sizes, left_sizes) };
        found |= ended & rows_where!(s, |lesser, greater| s.lt::<u32>(lesser, greater));
    }
    Verdicts { found, tied }
}

/// A bit for each of the first 64 bytes at which two texts agree, if both have room for such a load.
#[inline(always)]
fn same_bytes<'t, S: Simd>(s: S, a: Text<'t>, b: Text<'t>) -> Option<u64> {
    let (a, b) = (a.padded.first_chunk::<LINE>()?, b.padded.first_chunk::<LINE>()?);
    Some(pack!(s, u8, |at| s.eq::<u8>(s.load::<u8>(a, at), s.load::<u8>(b, at))))
}

/// Their sizes are the same, unless both are past 32 bits.
#[inline(always)]
fn are_equal<S: Simd>(s: S, a: Text, b: Text) -> bool {
    match same_bytes(s, a, b) {
        Some(same) if a.size <= LINE => !same & low_bits(a.size) == 0,
        _ => a.bytes() == b.bytes(),
    }
}

/// Finds the first difference with no branch on the sizes, where it can.
#[inline(always)]
fn compare<S: Simd>(s: S, a: Text, b: Text) -> Ordering {
    if let Some(same) = same_bytes(s, a, b) {
        let difference = same.trailing_ones() as usize;
        let shorter = a.size.min(b.size);
        if difference.min(shorter) < LINE {
            let bytes = (a.padded[difference % LINE].into(), b.padded[difference % LINE].into());
            let (a, b) = std::hint::select_unpredictable(difference < shorter, bytes, (a.size, b.size));
            return a.cmp(&b);
        }
    }
    a.bytes().cmp(b.bytes())
}
