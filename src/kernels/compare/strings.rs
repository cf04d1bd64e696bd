//! Comparing strings.
//!
//! The plain way compares each pair of rows byte by byte. But most pairs differ in their first four bytes, and vectors
//! compare those of many rows at once. Inline views hold their other eight bytes in vectors too. Only the rows that
//! are still tied are compared one by one.

use super::{Comparison, Relation};
use crate::call::{Call, Result};
use crate::column::{Column, Rows, Text, read, select};
use crate::driver::strings::{self, Shortcut};
use crate::driver::views::{Verdicts, ViewTest, answer_views, pack_verdicts};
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
    let test = AgainstConstant { order: Order(wanted), size: constant.sizes[0], head: constant.quarters[0][0] };
    with_backend!(cx.backend, |s| {
        let shortcut: Shortcut<1> = &|block| answer_from_views(s, test, block);
        strings::evaluate_with_shortcut(s, cx, &job.negated(negate), [column], Some(shortcut), &mut |[rows], live| {
            vectorized!(s, {
                let Verdicts { found, tied } = compare_in_vectors(s, rows, &constant, test.order, live);
                found | select!(rows, tied, |_, row| compare(s, row, text) == wanted)
            })
        })
    })
}

pub fn columns(cx: &Call, columns: [&Column; 2], relation: Relation, job: &Job) -> Result {
    with_backend!(cx.backend, |s| {
        let shortcut: Shortcut<2> = &|block| match relation {
            Relation::Equal => answer_from_views(s, OfColumns(Equality), block),
            _ => answer_from_views(s, OfColumns(Order(Ordering::Less)), block),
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

/// A comparison of four bytes of each of two strings that agree before those.
trait FourBytes: Copy {
    /// `sizes` count from the first of the four, and `bytes` past them are garbage.
    fn compare<S: Simd>(self, s: S, bytes: [S::Vector; 2], sizes: [S::Vector; 2]) -> Verdicts<S::Mask>;
}

#[derive(Clone, Copy)]
struct Equality;

impl FourBytes for Equality {
    #[inline(always)]
    fn compare<S: Simd>(self, s: S, [left, right]: [S::Vector; 2], sizes: [S::Vector; 2]) -> Verdicts<S::Mask> {
        let difference = s.or_difference(s.sort_key(s.xor(left, right), sizes[0]), sizes[0], sizes[1]);
        let same = s.eq::<u32>(difference, s.splat(0u32));
        Verdicts { found: same, tied: s.both(same, goes_on(s, sizes[0])) }
    }
}

/// `Less` or `Greater`.
#[derive(Clone, Copy)]
struct Order(Ordering);

impl Order {
    /// The lanes of `u32` that are in this order.
    #[inline(always)]
    fn holds<S: Simd>(self, s: S, left: S::Vector, right: S::Vector) -> S::Mask {
        // Flipping the top bit lets a signed comparison order them, and flipping all the others reverses the order.
        let flip = s.splat(if self.0 == Ordering::Less { i32::MIN } else { i32::MAX });
        s.lt::<i32>(s.xor(left, flip), s.xor(right, flip))
    }
}

impl FourBytes for Order {
    #[inline(always)]
    fn compare<S: Simd>(self, s: S, bytes: [S::Vector; 2], sizes: [S::Vector; 2]) -> Verdicts<S::Mask> {
        let left = s.sort_key(bytes[0], sizes[0]);
        let right = s.sort_key(bytes[1], sizes[1]);
        let same = s.eq::<u32>(left, right);
        // Where the bytes that both have are the same, the shorter comes first.
        let found = s.either(self.holds(s, left, right), s.both(same, self.holds(s, sizes[0], sizes[1])));
        Verdicts { found, tied: s.both(same, s.both(goes_on(s, sizes[0]), goes_on(s, sizes[1]))) }
    }
}

/// The strings that have more than four bytes.
#[inline(always)]
fn goes_on<S: Simd>(s: S, sizes: S::Vector) -> S::Mask {
    s.lt::<u32>(s.splat(4u32), sizes)
}

#[derive(Clone, Copy)]
struct AgainstConstant {
    order: Order,
    size: u32,
    head: u32,
}

impl ViewTest<1> for AgainstConstant {
    #[inline(always)]
    fn test<S: Simd>(self, s: S, [[sizes, heads, ..]]: [[S::Vector; 4]; 1]) -> Verdicts<S::Mask> {
        self.order.compare(s, [heads, s.splat(self.head)], [sizes, s.splat(self.size)])
    }
}

#[derive(Clone, Copy)]
struct OfColumns<C>(C);

impl<C: FourBytes> ViewTest<2> for OfColumns<C> {
    #[inline(always)]
    fn test<S: Simd>(self, s: S, [left, right]: [[S::Vector; 4]; 2]) -> Verdicts<S::Mask> {
        self.0.compare(s, [left[1], right[1]], [left[0], right[0]])
    }
}

#[inline(always)]
fn equal_rows<S: Simd>(s: S, left: &Rows, right: &Rows, live: u64) -> u64 {
    let (a, b) = (left.sizes(), right.sizes());
    let same_size = live & rows_where!(s, |a, b| s.eq::<u32>(a, b));
    let Verdicts { found, tied } = compare_in_vectors(s, left, right, Equality, same_size);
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
    let Verdicts { found, tied } = compare_in_vectors(s, left, right, Order(Ordering::Less), live);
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

/// Decides what vectors can of the `live` rows. For `Equality`, their sizes are the same.
#[inline(always)]
fn compare_in_vectors<S: Simd>(
    s: S,
    left: &Rows,
    right: &impl Side,
    comparison: impl FourBytes,
    live: u64,
) -> Verdicts<u64> {
    let mut verdicts = Verdicts { found: 0, tied: live };
    if live.count_ones() <= FEW_TIES {
        return verdicts;
    }
    let (left_room, right_room) = (&mut None, &mut None);
    let Some(left_heads) = left.heads(live, left_room) else { return verdicts };
    let Some(right_heads) = right.heads(live, right_room) else { return verdicts };
    let sizes = [left.sizes(), right.sizes()];
    verdicts = compare_four_bytes(s, comparison, [left_heads, right_heads], sizes, 0, live);

    let (Some((left_inline, left)), Some((right_inline, right))) = (left.inline_bytes(), right.inline_bytes()) else {
        return verdicts;
    };
    for quarter in 1..3 {
        let inline = verdicts.tied & left_inline & right_inline;
        if inline.count_ones() <= FEW_TIES {
            break;
        }
        let next =
            compare_four_bytes(s, comparison, [&left[quarter], &right[quarter]], sizes, 4 * quarter as u32, inline);
        verdicts.found |= next.found;
        verdicts.tied = verdicts.tied & !inline | next.tied;
    }
    verdicts
}

/// Compares the four `bytes` from `offset` of `rows`, which agree before that and both go on past it.
#[inline(always)]
fn compare_four_bytes<S: Simd>(
    s: S,
    comparison: impl FourBytes,
    bytes: [&Lanes; 2],
    [left_sizes, right_sizes]: [&Lanes; 2],
    offset: u32,
    rows: u64,
) -> Verdicts<u64> {
    macro_rules! load {
        ($lanes:expr, $at:expr) => {
            s.load::<u32>(bytemuck::cast_ref::<Lanes, [u8; 256]>($lanes), $at)
        };
    }
    macro_rules! rest {
        ($sizes:expr) => {
            s.add::<u32>($sizes, s.splat(offset.wrapping_neg()))
        };
    }
    let longer =
        rows_where!(s, |left_sizes, right_sizes| s.both(goes_on(s, rest!(left_sizes)), goes_on(s, rest!(right_sizes))));
    // If no string ends here then their sizes don't matter, and with one size for all most of the work folds away.
    let verdicts = match rows & !longer {
        0 => pack_verdicts(
            s,
            #[inline(always)]
            |at| comparison.compare(s, [load!(bytes[0], at), load!(bytes[1], at)], [s.splat(u32::MAX); 2]),
        ),
        _ => pack_verdicts(
            s,
            #[inline(always)]
            |at| {
                let sizes = [rest!(load!(left_sizes, at)), rest!(load!(right_sizes, at))];
                comparison.compare(s, [load!(bytes[0], at), load!(bytes[1], at)], sizes)
            },
        ),
    };
    Verdicts { found: rows & verdicts.found & !verdicts.tied, tied: rows & verdicts.tied }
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
