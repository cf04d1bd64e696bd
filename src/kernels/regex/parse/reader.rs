//! A place in the text of an expression, the flags in force there, and the classes read so far.

use crate::call::{Call, Failed, Result, Status};
use crate::kernels::regex::classes::{ClassId, Classes, Span, negate};
use crate::kernels::regex::dialect::Options;
use crate::kernels::regex::limits::Budget;
use crate::kernels::regex::named_classes::add_cases;
use crate::kernels::text::{Case, first_character};

#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub ignores_case: bool,
    pub is_multi_line: bool,
    pub dot_matches_all: bool,
}

/// It serves each expression of a list in turn.
pub struct Reader<'a> {
    pub cx: &'a Call,
    pub options: Options,
    pub classes: Classes,
    pub budget: Budget,
    pub(super) rest: &'a [u8],
    /// The text from the start of the token that is being read.
    pub(super) token: &'a [u8],
    pub(super) flags: Flags,
    /// The classes of the ASCII characters met so far, with case and without. Most of an expression is these.
    literals: [[Option<ClassId>; 128]; 2],
}

impl<'a> Reader<'a> {
    pub fn new(cx: &'a Call, options: Options) -> Self {
        Self {
            cx,
            options,
            classes: Classes::new(options.encoding()),
            budget: Budget::default(),
            rest: &[],
            token: &[],
            flags: Flags::default(),
            literals: [[None; 128]; 2],
        }
    }

    pub(super) fn next(&mut self) -> Option<char> {
        let &first = self.rest.first()?;
        let (code, size) = if self.options.binary { (first.into(), 1) } else { first_character(self.rest) };
        self.rest = &self.rest[size..];
        char::from_u32(code)
    }

    pub(super) fn is_at(&self, text: &str) -> bool {
        self.rest.starts_with(text.as_bytes())
    }

    /// Passes over `text` if it comes next.
    pub(super) fn take(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    /// Passes over at most `most` ASCII characters that pass `test`.
    pub(super) fn take_while(&mut self, most: usize, test: fn(&u8) -> bool) -> &'a str {
        let size = self.rest.iter().take(most).take_while(|byte| byte.is_ascii() && test(byte)).count();
        let (taken, rest) = self.rest.split_at(size);
        self.rest = rest;
        str::from_utf8(taken).expect("it is ASCII")
    }

    /// The message ends with the token, as far as it has been read.
    pub(super) fn refuse(&self, status: Status, cause: std::fmt::Arguments) -> Failed {
        let token = &self.token[..self.token.len() - self.rest.len()];
        match str::from_utf8(token) {
            Ok(token) => self.cx.fail(status, None, format_args!("{cause}: {token}")),
            Err(_) => self.cx.fail(status, None, format_args!("{cause}: {}", token.escape_ascii())),
        }
    }

    pub(super) fn malformed(&self, cause: &str) -> Failed {
        self.refuse(Status::Pattern, format_args!("{cause}"))
    }

    pub(super) fn unsupported(&self, what: &str) -> Failed {
        self.refuse(Status::Unsupported, format_args!("{what} is not supported in {}'s dialect", self.options.dialect))
    }

    pub(super) fn literal(&mut self, code: u32) -> Result<ClassId> {
        let rule = usize::from(self.flags.ignores_case);
        if let Some(&Some(known)) = self.literals[rule].get(code as usize) {
            return Ok(known);
        }
        let spans = self.with_cases(self.cx.copied(&[(code, code)])?, false)?;
        let class = self.classes.add(self.cx, spans)?;
        if let Some(slot) = self.literals[rule].get_mut(code as usize) {
            *slot = Some(class);
        }
        Ok(class)
    }

    /// Both dialects add the other cases before they negate, so `(?i)[^a]` matches no `A`.
    pub(super) fn with_cases(&mut self, mut spans: Vec<Span>, is_negated: bool) -> Result<Vec<Span>> {
        if self.flags.ignores_case {
            if self.options.binary && spans.iter().any(|&(_, last)| last >= 0x80) {
                return Err(self.unsupported("ignoring the case of bytes past ASCII"));
            }
            let case = if self.options.is_java() || self.options.binary { Case::Ascii } else { Case::Fold };
            let work = add_cases(self.cx, &mut spans, case)?;
            self.budget.spend_folding(self.cx, work)?;
        }
        self.budget.spend_ranges(self.cx, spans.len())?;
        if is_negated { negate(self.cx, spans) } else { Ok(spans) }
    }
}
