//! Substring search and patterns.
//!
//! Every pattern is a `LIKE` (`like`): literals (`literal`) with wildcards between. Vectors test the anchored ones
//! (`affix`) and search whole buffers for the best of the others (`search`). A `matcher` sees only the survivors.

mod affix;
mod byte;
mod case;
mod characters;
mod clue;
mod finder;
mod heads;
mod like;
mod literal;
mod marks;
mod matcher;
mod scan;
mod search;
mod strategy;
mod sweep;
mod syntax;

pub use affix::Equalities;
pub use byte::{contains_byte, short_contains_byte};
pub use case::Case;
#[allow(unused_imports)]
pub use {
    characters::{encode, first_character, last_character},
    like::{Like, LiteralPrefix, Rest},
    search::{SearchMemory, Searcher, Searcher as SearchScratch},
    strategy::Strategy,
    syntax::{Kind, Syntax, shape},
};

use crate::call::{Call, Result, fail};
use crate::column::{Column, Type};
use crate::driver::strings::{self, Shortcut};
use crate::driver::{Job, unary};
use crate::simd::with_backend;
use literal::Literal;
use std::cell::RefCell;

pub fn check_bytes(cx: &Call, name: &str, ty: Type) -> Result {
    if ty != Type::Bytes && ty != Type::Null {
        fail!(cx, Type, "{name} has type {ty}, not BYTES");
    }
    Ok(())
}

pub fn contains(cx: &Call, column: &Column, needle: &[u8], job: &Job) -> Result {
    check_bytes(cx, column.name, column.ty)?;
    let needle = Literal::borrowed(needle).searchable();
    unary::evaluate(cx, column, job, |column, job| {
        let searcher = RefCell::new(Searcher::new());
        with_backend!(cx.backend, |s| {
            if needle.is_empty() {
                return strings::evaluate(s, cx, job, [column], &mut |_, live| live);
            }
            let shortcut: Shortcut = &|block, stats| {
                clue::drop_words_without(cx, &needle, column, block, stats);
                sweep::sweep(s, &mut searcher.borrow_mut(), &needle, true, column, block);
            };
            strings::evaluate_with_shortcut(s, cx, job, [column], Some(shortcut), &mut |[rows], live| {
                searcher.borrow_mut().search(s, &needle, 0, rows, live)
            })
        })
    })
}

/// `column` is no constant.
pub fn equals(cx: &Call, column: &Column, constant: &[u8], job: &Job) -> Result {
    affix::equal_any(cx, column, &[Literal::borrowed(constant)], job)
}
