//! Substring search and patterns.
//!
//! Every pattern is a `LIKE` (`like`): literals (`literal`) with wildcards between. Vectors test the anchored ones
//! (`affix`) and search whole buffers for the best of the others (`search`). A `matcher` sees only the survivors.

mod affix;
mod case;
mod characters;
mod clue;
mod finder;
mod heads;
mod like;
mod literal;
mod many;
mod matcher;
mod pattern;
mod scan;
mod search;
mod syntax;

pub use affix::Equalities;
pub use case::Case;
pub use pattern::{MAX_PATTERN_SIZE, Pattern, Quoted, check_pattern_size};
pub use syntax::{Kind, Syntax};

use super::strings::{self, Shortcut};
use super::{Job, unary};
use crate::call::{Call, Result, fail};
use crate::column::{Column, Type};
use crate::simd::{self, Backend, ByteTest, Simd, dispatch, pack, with_backend};
use literal::Literal;
use search::Searcher;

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
        let mut searcher = Searcher::new();
        with_backend!(cx.backend, |s| {
            let shortcut: Shortcut = &|block, census| clue::words_without(s, &needle, column, block, census);
            strings::evaluate_with_shortcut(s, cx, job, [column], shortcut, &mut |[rows], live| {
                if needle.is_empty() { live } else { searcher.search(s, &needle, 0, rows, live) }
            })
        })
    })
}

/// `column` is no constant.
pub fn equals(cx: &Call, column: &Column, constant: &[u8], job: &Job) -> Result {
    affix::equal_any(cx, column, &[Literal::borrowed(constant)], job)
}

#[inline(always)]
pub fn contains_byte(backend: impl FnOnce() -> Backend, bytes: &[u8], byte: u8) -> bool {
    // Entering vector code costs more than a few words do.
    if bytes.len() <= 16 { simd::has_byte(bytes, byte) } else { has_byte_in_vectors(backend, bytes, byte) }
}

#[inline(never)]
fn has_byte_in_vectors(backend: impl FnOnce() -> Backend, bytes: &[u8], byte: u8) -> bool {
    dispatch!(backend(), |s| has_byte(s, bytes, byte))
}

#[inline(always)]
fn has_byte<S: Simd>(s: S, bytes: &[u8], byte: u8) -> bool {
    let Some(last) = bytes.last_chunk::<64>() else {
        return s.test_few(bytes, ByteTest { value: byte, ignore: 0 }) != 0;
    };
    let wanted = s.splat(byte);
    macro_rules! matches_at {
        ($bytes:expr, $at:expr) => {
            s.eq::<u8>(s.load::<u8>($bytes, $at), wanted)
        };
    }
    if pack!(s, u8, |at| s.either(matches_at!(bytes, at), matches_at!(last, at))) != 0 {
        return true;
    }
    // The ends are done, so the middle can go by whole cache lines.
    let (quads, rest) = bytes[64 - bytes.as_ptr().addr() % 64..].as_chunks::<256>();
    for quad in quads {
        let found = pack!(s, u8, |at| {
            let front = s.either(matches_at!(quad, at), matches_at!(quad, at + 64));
            s.either(front, s.either(matches_at!(quad, at + 128), matches_at!(quad, at + 192)))
        });
        if found != 0 {
            return true;
        }
    }
    let mut found = 0;
    for line in rest.as_chunks::<64>().0 {
        found |= pack!(s, u8, |at| matches_at!(line, at));
    }
    found != 0
}
