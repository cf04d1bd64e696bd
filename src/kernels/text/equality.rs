//! Equality with one string or a few.

use super::affix::{Prefix, answer_from_views};
use super::literal::Literal;
use crate::call::{Call, Result};
use crate::column::{Column, LaneRange};
use crate::driver::Job;
use crate::driver::strings::{self, Shortcut};
use crate::simd::{vectorized, with_backend};
use arrayvec::ArrayVec;

/// The rows that are `constant`. `column` is no constant.
pub fn equals(cx: &Call, column: &Column, constant: &[u8], job: &Job) -> Result {
    equals_any(cx, column, &[constant], job)
}

/// A few strings to test rows against.
pub struct Equalities(Vec<Vec<u8>>);

impl Equalities {
    /// Up to this many, a test for each string is quicker than a hash table. Set by the `in` cohort.
    pub const MOST: usize = 4;

    pub fn new(cx: &Call, strings: &[&[u8]]) -> Result<Self> {
        assert!(strings.len() <= Self::MOST);
        let mut copies = Vec::new();
        for string in strings {
            cx.push(&mut copies, cx.copied(string)?)?;
        }
        Ok(Self(copies))
    }

    /// The rows that are one of the strings. `column` is no constant.
    pub fn contain(&self, cx: &Call, column: &Column, job: &Job) -> Result {
        let strings: [&[u8]; Self::MOST] =
            std::array::from_fn(|index| self.0.get(index).map_or(&[][..], Vec::as_slice));
        equals_any(cx, column, &strings[..self.0.len()], job)
    }
}

fn equals_any(cx: &Call, column: &Column, strings: &[&[u8]], job: &Job) -> Result {
    let mut tests = ArrayVec::<Prefix, { Equalities::MOST }>::new();
    for string in strings {
        tests.push(Prefix::new(Literal::exact(string), LaneRange::of_sizes(string.len(), string.len())));
    }
    let tests = tests.as_slice();
    with_backend!(cx.backend, |s| {
        let shortcut: Shortcut<1> = &|block| answer_from_views(s, tests, block);
        strings::evaluate_with_shortcut(s, cx, job, [column], Some(shortcut), &mut |[rows], live| {
            vectorized!(s, {
                let mut found = 0;
                for (test, string) in tests.iter().zip(strings) {
                    let mut undecided = live & !found;
                    // The sizes in vectors stop at 32 bits.
                    if string.len() >= u32::MAX as usize {
                        undecided = rows.select(undecided, |_, text| text.size == string.len());
                    }
                    found |= test.test_rows(s, rows, undecided);
                }
                found
            })
        })
    })
}
