//! Literals at the start or the end of a row, and equality, which is a prefix of the right size.
//!
//! The plain way compares the literal with each row. Vectors rule most rows out sooner: first by their sizes, then by
//! four bytes of each. An inline view holds all of its bytes in vectors, so it never needs a look of its own.

use super::literal::{Literal, Masked};
use super::optimization::Optimization;
use crate::column::{INLINE, LaneRange, Rows, select};
use crate::driver::LiveBlock;
use crate::driver::views::{Verdicts, ViewTest, answer_views, no_lanes};
use crate::simd::{Simd, rows_where, vectorized};

/// The rows that have one of these sizes.
#[inline(always)]
fn rows_of_size<S: Simd>(s: S, rows: &Rows, range: LaneRange) -> u64 {
    let sizes = rows.sizes();
    !rows_where!(s, |sizes| range.excludes(s, sizes))
}

/// Four bytes of each row XOR four of a literal, in the bits that matter.
#[inline(always)]
fn difference<S: Simd>(s: S, bytes: S::Vector, wanted: Masked<u32>) -> S::Vector {
    s.and(s.xor(bytes, s.splat(wanted.value)), s.splat(wanted.mask))
}

#[inline(always)]
fn is_zero<S: Simd>(s: S, lanes: S::Vector) -> S::Mask {
    s.eq::<u32>(lanes, s.splat(0u32))
}

/// The test that a row starts with a literal and has one of some sizes, none shorter than the literal.
#[derive(Clone, Copy)]
pub struct Prefix<'a> {
    literal: Literal<'a>,
    sizes: LaneRange,
    /// The literal's first twelve bytes if it has no more, and else its first four.
    quarters: [Masked<u32>; 3],
}

impl<'a> Prefix<'a> {
    #[inline(always)]
    pub fn new(literal: Literal<'a>, sizes: LaneRange) -> Self {
        let mut quarters = [literal.four_bytes(0), Masked::default(), Masked::default()];
        if literal.len() <= INLINE as usize {
            quarters[1] = literal.four_bytes(4);
            quarters[2] = literal.four_bytes(8);
        }
        Self { literal, sizes, quarters }
    }

    /// Whether a view alone shows if its row passes: the literal fits the four bytes that every view holds, or only
    /// inline rows have the right size.
    fn is_settled_by_view(&self) -> bool {
        let inline = INLINE as usize;
        self.literal.is_proven_by(4) || self.literal.is_proven_by(inline) && !self.sizes.contains_size(inline + 1)
    }

    /// The rows whose size and first four bytes pass.
    #[inline(always)]
    fn test_heads<S: Simd>(&self, s: S, sizes: S::Vector, heads: S::Vector) -> S::Mask {
        s.but_not(is_zero(s, difference(s, heads, self.quarters[0])), self.sizes.excludes(s, sizes))
    }

    /// The inline views whose other eight bytes pass.
    #[inline(always)]
    fn test_rest_of_inline<S: Simd>(&self, s: S, second: S::Vector, third: S::Vector) -> S::Mask {
        is_zero(s, s.or(difference(s, second, self.quarters[1]), difference(s, third, self.quarters[2])))
    }

    /// The `live` rows that pass.
    #[inline(always)]
    pub fn test_rows<S: Simd>(&self, s: S, rows: &Rows, mut live: u64) -> u64 {
        let literal = &self.literal;
        let mut proven = 0;
        if let Some((inline, [heads, second, third])) = rows.inline_bytes() {
            let sizes = rows.sizes();
            live &= rows_where!(s, |sizes, heads| self.test_heads(s, sizes, heads));
            if literal.is_proven_by(4) {
                return live;
            }
            if literal.is_proven_by(INLINE as usize) && live & inline != 0 {
                proven = live & inline & rows_where!(s, |second, third| self.test_rest_of_inline(s, second, third));
                live &= !inline;
            }
        } else {
            // These heads must be gathered, which is wasted if sizes leave few rows.
            live &= rows_of_size(s, rows, self.sizes);
            if let Some(heads) = rows.heads(live, &mut None) {
                live &= rows_where!(s, |heads| is_zero(s, difference(s, heads, self.quarters[0])));
                if literal.is_proven_by(4) {
                    return live;
                }
            }
        }
        let verifier = literal.verifier();
        proven | select!(rows, live, |_, text| verifier.is_prefix_of(text.padded))
    }
}

/// A [`Shortcut`](crate::driver::strings::Shortcut) for the rows that pass any of `prefixes`, if the column is views
/// and they settle every row.
pub fn answer_from_views<S: Simd>(s: S, prefixes: &[Prefix], block: &mut LiveBlock<1>) {
    let suits = block.columns()[0].views().is_some() && prefixes.iter().all(Prefix::is_settled_by_view);
    if !suits || !Optimization::ViewsInRegisters.applies() {
        return;
    }
    match prefixes {
        [only] if only.literal.len() <= 4 => answer_views(s, ShortPrefix(only), block),
        _ => answer_views(s, AnyPrefix(prefixes), block),
    }
}

/// A prefix that the first half of every view settles.
#[derive(Clone, Copy)]
struct ShortPrefix<'a>(&'a Prefix<'a>);

impl ViewTest<1> for ShortPrefix<'_> {
    #[inline(always)]
    fn test<S: Simd>(self, s: S, [[sizes, heads, ..]]: [[S::Vector; 4]; 1]) -> Verdicts<S::Mask> {
        Verdicts { found: self.0.test_heads(s, sizes, heads), tied: no_lanes(s) }
    }
}

#[derive(Clone, Copy)]
struct AnyPrefix<'a>(&'a [Prefix<'a>]);

impl ViewTest<1> for AnyPrefix<'_> {
    #[inline(always)]
    fn test<S: Simd>(self, s: S, [[sizes, heads, second, third]]: [[S::Vector; 4]; 1]) -> Verdicts<S::Mask> {
        let mut found = no_lanes(s);
        for prefix in self.0 {
            let passed = s.both(prefix.test_heads(s, sizes, heads), prefix.test_rest_of_inline(s, second, third));
            found = s.either(found, passed);
        }
        Verdicts { found, tied: no_lanes(s) }
    }
}

/// What a pattern asks of a row's size and of its two ends.
pub struct Ends<'a> {
    pub sizes: LaneRange,
    /// It tests the sizes too.
    pub prefix: Option<Prefix<'a>>,
    pub suffix: Option<Literal<'a>>,
}

impl Ends<'_> {
    /// The `live` rows that pass.
    #[inline(always)]
    pub fn test_rows<S: Simd>(&self, s: S, rows: &Rows, live: u64) -> u64 {
        vectorized!(s, {
            let live = match &self.prefix {
                Some(prefix) => prefix.test_rows(s, rows, live),
                None => live & rows_of_size(s, rows, self.sizes),
            };
            match &self.suffix {
                Some(literal) => suffix(s, literal, rows, live),
                None => live,
            }
        })
    }
}

/// The `live` rows, none shorter than `literal`, that end with it.
#[inline(always)]
fn suffix<S: Simd>(s: S, literal: &Literal, rows: &Rows, mut live: u64) -> u64 {
    let size = literal.len();
    let tested = size.min(4);
    if let Some(tails) = rows.tails(live, tested as u32, &mut None) {
        let wanted = literal.four_bytes(size - tested);
        live &= rows_where!(s, |tails| is_zero(s, difference(s, tails, wanted)));
        if literal.is_proven_by(4) {
            return live;
        }
    }
    let verifier = literal.verifier();
    select!(rows, live, |_, text| verifier.is_prefix_of(&text.padded[text.size - size..]))
}
