//! The shortcut for views: checking them and testing how they start in one pass, without keeping their parts.

use super::literal::Literal;
use crate::column::{Column, INLINE, Views};
use crate::driver::Block;
use crate::driver::MaskStats;
use crate::driver::strings::answer_words;
use crate::simd::{Lanes, Simd, rows_where, vectorized};

/// Up to this many, a test for each literal is quicker than a hash table.
pub const MOST_LITERALS: usize = 4;

/// The rows that start with one of `literals`, or are one if `is_whole`.
#[derive(Clone, Copy)]
pub struct Heads<'a> {
    /// At most [`MOST_LITERALS`].
    pub literals: &'a [Literal<'a>],
    pub is_whole: bool,
}

impl Heads<'_> {
    /// Answers the whole words whose long rows lie in one buffer.
    pub fn answer<S: Simd>(self, s: S, column: &Column, block: &mut Block, stats: MaskStats) {
        let Some(views) = column.views() else { return };
        let suits = |literal: &Literal| literal.is_settled_by(i32::MAX as usize);
        if cfg!(target_endian = "big") || !self.literals.iter().all(suits) {
            return;
        }
        match self.literals.iter().any(ends_in_second_half) {
            true => self.answer_with::<S, true>(s, views, block, stats),
            false => self.answer_with::<S, false>(s, views, block, stats),
        }
    }

    /// `ALL` says whether a literal needs all of an inline view.
    fn answer_with<S: Simd, const ALL: bool>(self, s: S, views: Views, block: &mut Block, stats: MaskStats) {
        vectorized!(s, {
            let (mut home, mut unsure) = (views.home(0), [0; MOST_LITERALS]);
            answer_words(
                block,
                stats,
                #[inline(always)]
                |first, live| {
                    let (mut quarters, mut found, mut any_unsure) = ([[0; 64]; 4], 0, 0);
                    let long = home.admit(s, first, live, ALL, &mut quarters)?;
                    for (literal, unsure) in self.literals.iter().zip(&mut unsure) {
                        let likely = live & self.likely(s, literal, &quarters, if ALL { live & !long } else { 0 });
                        *unsure = if literal.len() > 4 { likely & long } else { 0 };
                        (found, any_unsure) = (found | likely & !*unsure, any_unsure | *unsure);
                    }
                    // A loop apart, since its calls would spill the vectors.
                    if any_unsure != 0 {
                        for (literal, &unsure) in self.literals.iter().zip(&unsure) {
                            let check = literal.check();
                            found |= home.select(
                                first,
                                unsure,
                                #[inline(always)]
                                |text| check.starts(text),
                            );
                        }
                    }
                    Some(found)
                },
            )
        })
    }

    /// Those of 64 views whose size suits `literal`, and whose own bytes agree with it.
    #[inline(always)]
    fn likely<S: Simd>(self, s: S, literal: &Literal, [sizes, heads, second, third]: &[Lanes; 4], inline: u64) -> u64 {
        let (size, zero) = (literal.len() as u32, s.splat(0u32));
        macro_rules! difference {
            ($quarter:expr, $index:literal) => {{
                let (value, care) = literal.quarters[$index];
                s.and(s.xor($quarter, s.splat(value)), s.splat(care))
            }};
        }
        let likely = match self.is_whole {
            true => rows_where!(s, |sizes, heads| {
                s.eq::<u32>(s.or(s.xor(sizes, s.splat(size)), difference!(heads, 0)), zero)
            }),
            false => rows_where!(s, |sizes, heads| {
                s.but_not(s.eq::<u32>(difference!(heads, 0), zero), s.lt::<u32>(sizes, s.splat(size)))
            }),
        };
        if !ends_in_second_half(literal) || inline == 0 {
            return likely;
        }
        let rest =
            rows_where!(s, |second, third| s.eq::<u32>(s.or(difference!(second, 1), difference!(third, 2)), zero));
        likely & (rest | !inline)
    }
}

/// Whether an inline view needs more than its prefix to be tested for it.
#[inline(always)]
fn ends_in_second_half(literal: &Literal) -> bool {
    (5..=INLINE as usize).contains(&literal.len())
}
