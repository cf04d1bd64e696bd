//! Substring search, equality and `LIKE` with one pattern.
//!
//! Every kind of pattern is a `LIKE`: a prefix is `abc%`, and a needle `%abc%`. The plain way to match one is the
//! `matcher`'s: find each literal in turn, as far left as it goes. To read on from there:
//!
//! | file | job |
//! | --- | --- |
//! | `syntax` | Cuts a pattern into pieces, each a literal and the wildcards after it. |
//! | `strategy` | Names the way in which a pattern is run. |
//! | `like` | Compiles a pattern, and runs the quick tests that spare the matcher most rows. |
//! | `affix`, `equality` | Test a literal at the start or the end of a row. |
//! | `search` | Finds the rows that contain a literal. It opens with the plain search, and then each optimisation. |
//! | `matcher`, `shift_and` | Match the whole pattern, in time linear in the row. |
//! | `literal`, `rare_bytes` | Fold a literal's case into masks, and choose the bytes to search for. |
//! | `case`, `characters`, `folded_kmp` | Match a character at a time, where bytes can't settle it. |
//! | `optimization` | Lists what is chosen while running, so that tests can see it and turn it off. |
//! | `byte` | Finds one byte in one string. |

mod affix;
mod byte;
mod case;
mod characters;
mod equality;
mod folded_kmp;
mod like;
mod literal;
mod matcher;
mod optimization;
mod rare_bytes;
mod search;
mod shift_and;
mod strategy;
mod syntax;
#[cfg(test)]
mod tests;

pub use byte::{contains_byte, short_contains_byte};
pub use case::Case;
pub use characters::{encode, first_character, last_character};
pub use equality::{Equalities, equals};
pub use like::{Like, MOST_TESTED_TOGETHER, Rest, SearchMemory};
pub use optimization::Optimization;
pub use syntax::{Kind, Syntax, shape};

use crate::call::{Call, Result, fail};
use crate::column::{Column, Type};
use crate::driver::strings::{self, Shortcut};
use crate::driver::{Job, unary};
use crate::simd::with_backend;
use literal::Literal;
use search::{Goal, PrefilterState, Search, SearchScratch, search_block, search_rows};
use std::cell::RefCell;

pub fn check_bytes(cx: &Call, name: &str, ty: Type) -> Result {
    if ty != Type::Bytes && ty != Type::Null {
        fail!(cx, Type, "{name} has type {ty}, not BYTES");
    }
    Ok(())
}

/// The rows that contain `needle`. Unlike a [`Like`], it needs no compiling and so allocates nothing.
pub fn contains(cx: &Call, column: &Column, needle: &[u8], job: &Job) -> Result {
    check_bytes(cx, column.name, column.ty)?;
    let literal = &Literal::exact(needle).with_probes();
    unary::evaluate(cx, column, job, |column, job| {
        let scratch = &mut SearchScratch::new();
        let state = &mut PrefilterState::default();
        let search = RefCell::new(Search { literal, state, scratch });
        with_backend!(cx.backend, |s| {
            if needle.is_empty() {
                return strings::evaluate(s, cx, job, [column], &mut |_, live| live);
            }
            let shortcut: Shortcut<1> = &|block| {
                search_block(s, cx, &mut search.borrow_mut(), Goal::Answer, block);
            };
            strings::evaluate_with_shortcut(s, cx, job, [column], Some(shortcut), &mut |[rows], live| {
                search_rows(s, &mut search.borrow_mut(), rows, live)
            })
        })
    })
}
