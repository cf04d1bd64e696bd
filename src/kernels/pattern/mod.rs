//! A compiled pattern: the OR of any number of `LIKE`s.

mod many;

use super::text::{Case, Like, Searcher, Syntax, check_bytes};
use crate::call::{Call, Result, fail};
use crate::column::Column;
use crate::driver::strings::{self, Shortcut};
use crate::driver::unary;
use crate::driver::{Job, drive, null_unless_true};
use crate::simd::with_backend;
use many::{Automaton, SCANNED_SEPARATELY};
use std::cell::RefCell;
use std::fmt;

pub const MAX_PATTERN_SIZE: usize = 4 << 20;
/// How much of the text a plan shows.
const SHOWN: usize = 60;

pub fn check_pattern_size(cx: &Call, name: &str, size: usize) -> Result {
    if size > MAX_PATTERN_SIZE {
        fail!(cx, Limit, "{name}: the size is past the limit of {MAX_PATTERN_SIZE} bytes (BSV_MAX_PATTERN_SIZE)");
    }
    Ok(())
}

pub struct Pattern {
    likes: Vec<Like>,
    automaton: Option<Automaton>,
    has_null: bool,
    syntax: Syntax,
    texts: usize,
    first_text: Vec<u8>,
}

impl Pattern {
    fn empty(syntax: Syntax) -> Self {
        Self { likes: Vec::new(), automaton: None, has_null: false, syntax, texts: 0, first_text: Vec::new() }
    }

    pub fn new(cx: &Call, text: &[u8], syntax: Syntax) -> Result<Self> {
        let mut pattern = Self::empty(syntax);
        pattern.add(cx, "text", text)?;
        Ok(pattern)
    }

    pub fn any(cx: &Call, texts: &Column, syntax: Syntax) -> Result<Self> {
        check_bytes(cx, texts.name, texts.ty)?;
        (0..texts.varying_rows()).try_fold(0, |size, row| {
            let size = size + texts.get(cx, row)?.map_or(1, |text| text.len().max(1));
            check_pattern_size(cx, texts.name, size).map(|()| size)
        })?;
        let mut pattern = Self::empty(syntax);
        for row in 0..texts.varying_rows() {
            match texts.get(cx, row)? {
                Some(text) => pattern.add(cx, texts.name, text).map_err(|failed| cx.blame(failed, row))?,
                None => pattern.has_null = true,
            }
        }
        let needles = pattern.likes.iter().filter_map(Like::needle);
        if !syntax.case.is_unicode() && needles.clone().count() > SCANNED_SEPARATELY {
            pattern.automaton = Some(Automaton::new(cx, needles, syntax.case == Case::Ascii)?);
            pattern.likes.retain(|like| like.needle().is_none());
        }
        Ok(pattern)
    }

    fn add(&mut self, cx: &Call, name: &str, text: &[u8]) -> Result {
        if self.texts == 0 {
            self.first_text = cx.copied(&text[..text.len().min(SHOWN + 1)])?;
        }
        self.texts += 1;
        cx.push(&mut self.likes, Like::new(cx, name, text, self.syntax)?)
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        self.likes.iter().map(Like::cost).sum::<usize>() + if self.automaton.is_some() { 100 } else { 0 }
    }

    pub fn matches(&self, cx: &Call, column: &Column, job: &Job) -> Result {
        check_bytes(cx, column.name, column.ty)?;
        match (self.has_null, self.texts) {
            (false, 0) => drive(cx, job, &[], &mut |_| Ok(())),
            (false, _) => self.matches_a_text(cx, column, job),
            (true, _) => null_unless_true(cx, column, job, &|column, job| self.matches_a_text(cx, column, job)),
        }
    }

    fn matches_a_text(&self, cx: &Call, column: &Column, job: &Job) -> Result {
        unary::evaluate(cx, column, job, |column, job| {
            let searcher = RefCell::new(Searcher::new());
            with_backend!(cx.backend, |s| {
                let of_the_only: Shortcut =
                    &|block, stats| self.likes[0].shortcut(s, cx, &mut searcher.borrow_mut(), column, block, stats);
                let shortcut = (self.likes.len() == 1 && self.automaton.is_none()).then_some(of_the_only);
                strings::evaluate_with_shortcut(s, cx, job, [column], shortcut, &mut |[rows], live| {
                    let mut found = 0;
                    for (id, like) in self.likes.iter().enumerate() {
                        found |= like.matches(s, &mut searcher.borrow_mut(), id, rows, live & !found);
                        if found == live {
                            return found;
                        }
                    }
                    found | self.automaton.as_ref().map_or(0, |automaton| automaton.search(rows, live & !found))
                })
            })
        })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["CONTAINS", "STARTS WITH", "ENDS WITH", "IS EXACTLY", "LIKE"][self.syntax.kind as usize])?;
        if self.texts != 1 || self.has_null {
            write!(f, " any of {} texts{}", self.texts, if self.has_null { " or NULL" } else { "" })?;
        } else {
            write!(f, " {}", Quoted(&self.first_text))?;
        }
        f.write_str(if self.syntax.case == Case::Sensitive { "" } else { " ignoring case" })
    }
}

/// Text for a plan: quoted, on one line, and cut short.
pub struct Quoted<'a>(pub &'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("'")?;
        for chunk in self.0[..self.0.len().min(SHOWN)].utf8_chunks() {
            write!(f, "{}{}", chunk.valid().escape_debug(), chunk.invalid().escape_ascii())?;
        }
        f.write_str(if self.0.len() > SHOWN { "'..." } else { "'" })
    }
}
