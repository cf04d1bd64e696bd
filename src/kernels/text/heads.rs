//! The shortcut for views: checking them and testing how they start in one pass, without keeping their parts.

use super::literal::Literal;
use crate::column::{Column, INLINE, Strings, Values};
use crate::kernels::driver::Block;
use crate::kernels::picker::Census;
use crate::simd::{Lanes, Ones, Simd, low_bits, rows_where, vectorized};

/// The rows that start with one of `literals`, or are one if `is_whole`.
#[derive(Clone, Copy)]
pub struct Heads<'a> {
    pub literals: &'a [Literal<'a>],
    pub is_whole: bool,
}

impl Heads<'_> {
    /// Answers the whole words whose long rows lie in one buffer, and gives those words.
    pub fn answer<S: Simd>(self, s: S, column: &Column, block: &mut Block, census: Census) -> u64 {
        let (Values::Strings(Strings::Views(views)), None) = (&column.values, &column.codes) else { return 0 };
        let suits = |literal: &Literal| literal.is_settled_by(i32::MAX as usize);
        if cfg!(target_endian = "big") || !self.literals.iter().all(suits) {
            return 0;
        }
        vectorized!(s, {
            let (mut home, mut answered, mut left) = (views.home(None), 0u64, 0);
            for word in Ones(census.busy & low_bits(block.rows / 64)) {
                let (first, live) = (block.first + 64 * word, block.live[word]);
                let mut quarters = [[0; 64]; 4];
                views.split(s, first, quarters.each_mut());
                let long = live & rows_where!(s, |sizes = quarters[0]| s.lt::<u32>(s.splat(INLINE), sizes));
                if long != 0 && long & home.strangers(s, &quarters) != 0 {
                    home = views.home(Some(first + long.ilog2() as usize));
                    left += 1;
                    if left > answered.count_ones() + 3 {
                        break;
                    }
                    continue;
                }
                let mut found = 0;
                for literal in self.literals {
                    let likely = live & !found & self.likely(s, literal, &quarters, live & !long);
                    let (unsure, check) = (if literal.len() > 4 { likely & long } else { 0 }, literal.check());
                    found |= likely & !unsure
                        | home.select(
                            first,
                            unsure,
                            #[inline(always)]
                            |text| check.starts(text),
                        );
                }
                (block.hits[word], answered) = (found, answered | 1 << word);
            }
            answered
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
        if !(5..=INLINE).contains(&size) || inline == 0 {
            return likely;
        }
        let rest =
            rows_where!(s, |second, third| s.eq::<u32>(s.or(difference!(second, 1), difference!(third, 2)), zero));
        likely & (rest | !inline)
    }
}
