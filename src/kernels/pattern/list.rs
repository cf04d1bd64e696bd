//! A list of `LIKE`s.

use super::many::{Automaton, SCANNED_SEPARATELY};
use crate::call::{Call, Result};
use crate::column::Column;
use crate::driver::{Job, strings, unary};
use crate::kernels::membership::ByteStrings;
use crate::kernels::text::{Case, Kind, Like, SearchMemory, SearchScratch, Syntax, shape};
use crate::simd::with_backend;
use std::fmt;

#[derive(Default)]
pub struct ListBuilder {
    likes: Vec<Like>,
    needles: ByteStrings,
}

impl ListBuilder {
    pub fn add(&mut self, cx: &Call, name: &str, text: &[u8], syntax: Syntax) -> Result {
        let mut literal = Vec::new();
        let is_needle = shape(cx, name, text, syntax, &mut literal)? == Kind::Contains && !literal.is_empty();
        if is_needle && syntax.case == Case::Sensitive && self.likes.len() >= SCANNED_SEPARATELY {
            return self.needles.push(cx, &literal);
        }
        cx.push(&mut self.likes, Like::new(cx, name, text, syntax)?)
    }

    pub fn finish(self, cx: &Call, _name: &str) -> Result<List> {
        let needles = self.needles.sorted(cx)?;
        let automaton = if needles.is_empty() { None } else { Some(Automaton::new(cx, needles.iter(), false)?) };
        Ok(List { likes: self.likes, automaton })
    }
}

pub struct List {
    likes: Vec<Like>,
    automaton: Option<Automaton>,
}

impl List {
    pub fn cost(&self) -> usize {
        self.likes.iter().map(Like::cost).sum::<usize>() + if self.automaton.is_some() { 100 } else { 0 }
    }

    pub fn test_column(&self, cx: &Call, column: &Column, job: &Job) -> Result {
        unary::evaluate(cx, column, job, |column, job| {
            let mut scratch = SearchScratch::new();
            let mut memories = [SearchMemory::default(); 16];
            with_backend!(cx.backend, |s| strings::evaluate(s, cx, job, [column], &mut |[rows], live| {
                let mut found = 0;
                for (index, like) in self.likes.iter().enumerate() {
                    found |= like.test_rows(cx, rows, live & !found, &mut scratch, &mut memories[index % 16]);
                    if found == live {
                        return found;
                    }
                }
                found | self.automaton.as_ref().map_or(0, |automaton| automaton.search(rows, live & !found))
            }))
        })
    }
}

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.automaton.is_some() { "automaton" } else { "one by one" })
    }
}
