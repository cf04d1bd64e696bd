//! A pattern's texts, and the matchers that they were compiled to.

use super::builder::ListBuilder;
use super::list::{List, Matcher};
use super::options::{Grammar, PatternOptions};
use super::prefixes::{PatternPrefix, Prefixes};
use super::quoted::Quoted;
use crate::call::{Call, Failed, Result, Shared, Status, fail};
use crate::column::{Column, Operand};
use crate::driver::{Job, drive, null_unless_true};
use crate::kernels::membership::ByteStrings;
use crate::kernels::text::{Case, Like, SearchMemory, check_bytes};
use std::fmt;

pub const MAX_PATTERN_SIZE: usize = 4 << 20;

pub fn check_pattern_size(cx: &Call, name: &str, size: usize) -> Result {
    if size > MAX_PATTERN_SIZE {
        fail!(cx, Limit, "{name}: the size is past the limit of {MAX_PATTERN_SIZE} bytes (BSV_MAX_PATTERN_SIZE)");
    }
    Ok(())
}

/// Texts that are read alike. They are kept, so that patterns can be joined and shown.
struct TextGroup {
    options: PatternOptions,
    texts: ByteStrings,
}

/// A failure's row is the index of its text among those of its group.
fn compile(cx: &Call, name: &str, groups: &[TextGroup]) -> Result<List> {
    if let [TextGroup { options, texts }] = groups
        && let (Grammar::Like(syntax), 1) = (options.grammar(), texts.len())
    {
        let like = Like::new(cx, name, texts.get(0), syntax).map_err(|failed| cx.blame(failed, 0))?;
        return cx.collect([Matcher::Like(like)]).map(List::new);
    }
    let mut builder = ListBuilder::new(name);
    groups.iter().try_for_each(|group| builder.add(cx, &group.texts, group.options))?;
    builder.finish(cx)
}

pub struct Pattern {
    /// At least one.
    groups: Vec<TextGroup>,
    has_null: bool,
    text_size: usize,
    matchers: List,
    prefixes: Prefixes,
}

impl Pattern {
    fn of(cx: &Call, groups: Vec<TextGroup>, has_null: bool, text_size: usize, matchers: List) -> Result<Self> {
        let prefixes = if has_null { Prefixes::default() } else { matchers.prefixes(cx)? };
        Ok(Self { groups, has_null, text_size, matchers, prefixes })
    }

    pub fn new(cx: &Call, text: &[u8], options: PatternOptions) -> Result<Self> {
        check_pattern_size(cx, "text", text.len())?;
        let groups = cx.collect([TextGroup { options, texts: ByteStrings::collect(cx, [text].into_iter())? }])?;
        let matchers = compile(cx, "text", &groups).map_err(|failed| cx.repeat(cx.report(failed).at(None)))?;
        Self::of(cx, groups, false, text.len().max(1), matchers)
    }

    /// The OR of a pattern for each row of `list`.
    pub fn any(cx: &Call, list: &Operand, options: PatternOptions) -> Result<Self> {
        check_bytes(cx, list.name(), list.data_type().ty)?;
        let mut texts = ByteStrings::default();
        let mut has_null = false;
        let mut text_size = 0usize;
        list.for_each_string(cx, &mut |_, text| {
            text_size = text_size.saturating_add(text.map_or(1, |text| text.len().max(1)));
            check_pattern_size(cx, list.name(), text_size)?;
            has_null |= text.is_none();
            text.map_or(Ok(()), |text| texts.push(cx, text))
        })?;
        let groups = cx.collect([TextGroup { options, texts }])?;
        let matchers = compile(cx, list.name(), &groups).map_err(|failed| count_nulls_too(cx, failed, list))?;
        Self::of(cx, groups, has_null, text_size, matchers)
    }

    /// One pattern that is the OR of `patterns`. `None` if there are none, or if together they would be past a limit.
    pub fn union(cx: &Call, patterns: &[Shared<Self>]) -> Result<Option<Self>> {
        let text_size = patterns.iter().fold(0usize, |size, pattern| size.saturating_add(pattern.text_size));
        if patterns.is_empty() || text_size > MAX_PATTERN_SIZE {
            return Ok(None);
        }
        let mut parts = cx.collect(patterns.iter().flat_map(|pattern| &pattern.groups))?;
        parts.sort_unstable_by_key(|part| part.options.key());
        let mut groups = Vec::new();
        for alike in parts.chunk_by(|a, b| a.options == b.options) {
            let texts = ByteStrings::collect(cx, alike.iter().flat_map(|part| part.texts.iter()))?;
            cx.push(&mut groups, TextGroup { options: alike[0].options, texts })?;
        }
        let has_null = patterns.iter().any(|pattern| pattern.has_null);
        match compile(cx, "patterns", &groups).map_err(|failed| cx.report(failed)) {
            Ok(matchers) => Self::of(cx, groups, has_null, text_size, matchers).map(Some),
            Err(report) if report.status == Status::Limit => Ok(None),
            Err(report) => Err(cx.repeat(report.at(None))),
        }
    }

    pub fn is_regex(&self) -> bool {
        self.groups.iter().any(|group| matches!(group.options.grammar(), Grammar::Regex(_)))
    }

    /// As [`MAX_PATTERN_SIZE`] counts it.
    pub fn text_size(&self) -> usize {
        self.text_size
    }

    /// Whether a regular expression in it is more than a list of `LIKE`s.
    pub fn has_automaton(&self) -> bool {
        self.matchers.has_automaton()
    }

    /// Empty if nothing is known. Otherwise every match starts with one of them, and only a null gives NULL.
    pub fn prefixes(&self) -> impl ExactSizeIterator<Item = PatternPrefix<'_>> {
        self.prefixes.iter()
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        self.matchers.cost()
    }

    pub fn matches(&self, cx: &Call, column: &Column, job: &Job, memory: &mut SearchMemory) -> Result {
        check_bytes(cx, column.name, column.ty)?;
        if self.has_null {
            let memory = std::cell::RefCell::new(memory);
            null_unless_true(cx, column, job, &|column, job| {
                self.matchers.test_column(cx, column, job, &mut memory.borrow_mut())
            })
        } else if self.text_size == 0 {
            // An OR of nothing is FALSE even for a null.
            drive(cx, job, &[], &mut |_| Ok(()))
        } else {
            self.matchers.test_column(cx, column, job, memory)
        }
    }
}

/// Renumbers a failure from the index of a text to its row in `list`.
#[cold]
fn count_nulls_too(cx: &Call, failed: Failed, list: &Operand) -> Failed {
    let report = cx.report(failed);
    let Some(mut blamed) = report.row else { return cx.repeat(report) };
    let counted = list.for_each_string(cx, &mut |row, text| {
        blamed += usize::from(text.is_none() && row <= blamed);
        Ok(())
    });
    counted.err().unwrap_or_else(|| cx.repeat(report.at(Some(blamed))))
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let first = &self.groups[0];
        let count: usize = self.groups.iter().map(|group| group.texts.len()).sum();
        let has_one_kind = self.groups.iter().all(|group| group.options.kind == first.options.kind);
        f.write_str(if has_one_kind { first.options.kind.operator() } else { "MATCHES" })?;
        if self.groups.len() == 1 && count == 1 && !self.has_null {
            write!(f, " {}", Quoted(first.texts.get(0)))?;
        } else {
            write!(f, " any of {count} texts{}", if self.has_null { " or NULL" } else { "" })?;
        }
        match self.groups.iter().filter(|group| group.options.case != Case::Sensitive).count() {
            0 => {}
            ignoring if ignoring == self.groups.len() => f.write_str(" ignoring case")?,
            _ => f.write_str(", some ignoring case")?,
        }
        write!(f, " ({})", self.matchers)
    }
}
