//! Tests of text against a literal: `LIKE`, its relatives, and regular expressions.

use super::cast::coerce;
use super::operand::{Case, Form, Kind, Operand};
use crate::error::{Result, fail};
use bitsieve::api::{CaseRule, Pattern, Syntax};
use std::fmt::Write;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Exact,
    Contains,
    Prefix,
    Suffix,
    Like { escape: Option<char>, ignores_case: bool },
}

/// A part of a pattern.
#[derive(Clone, Copy)]
enum Part {
    Character(char),
    AnyOne,
    AnyRun,
}

pub fn check_text(operand: &Operand) -> Result<Operand> {
    match operand.kind {
        Kind::Text | Kind::Untyped | Kind::Null => coerce(operand, Kind::Text),
        other => fail!(Type, "text is needed, and this is {other}"),
    }
}

pub fn test(text: &Operand, test: Test, pattern: &Operand) -> Result<Operand> {
    let text = check_text(text)?;
    if text.is_null() || pattern.is_null() {
        return Ok(Operand::null(Kind::Bool));
    }
    let pattern = pattern.literal_text("a pattern")?;
    let syntax = match test {
        Test::Exact => Syntax::EXACT,
        Test::Contains => Syntax::CONTAINS,
        Test::Prefix => Syntax::PREFIX,
        Test::Suffix => Syntax::SUFFIX,
        // DuckDB lowers a pattern before it looks for the escape.
        Test::Like { escape: Some(escape), ignores_case: true } if escape.is_alphabetic() => {
            fail!(Unsupported, "the escape of ILIKE can't be a letter")
        }
        Test::Like { escape, .. } => Syntax::LIKE.escape(escape),
    };
    let ignoring_case = || match pattern.chars().find(|character| is_new_pair(*character)) {
        Some(letter) => fail!(Unsupported, "DuckDB doesn't know the case of {letter:?}"),
        None => Ok(Pattern::new(syntax.ignore_case(CaseRule::Lower), pattern)?),
    };
    let ignores_case = matches!(test, Test::Like { ignores_case: true, .. });
    let (strings, compiled) = match &text.form {
        Form::Cased(strings, Case::Lower) if ignores_case => (strings.clone(), ignoring_case()?),
        Form::Cased(strings, Case::Lower) => {
            let is_capital = |part: &Part| matches!(part, Part::Character(it) if it.to_lowercase().ne([*it]));
            let matches_nothing = parts(test, pattern)?.iter().any(is_capital);
            (strings.clone(), if matches_nothing { nothing()? } else { ignoring_case()? })
        }
        Form::Cased(strings, Case::Upper) if !ignores_case => (strings.clone(), before_upper(&parts(test, pattern)?)?),
        _ if ignores_case => (text.expr()?, ignoring_case()?),
        _ => (text.expr()?, Pattern::new(syntax, pattern)?),
    };
    Ok(Operand::condition(strings.matches(&compiled)))
}

/// It matches no string. An empty list of patterns would not do, since that is FALSE for a null too.
fn nothing() -> Result<Pattern> {
    Ok(Pattern::new(Syntax::REGEX_RE2, "a^")?)
}

/// The letters that gained another case in Unicode 16, which the core has and DuckDB 2.0 lacks.
fn is_new_pair(letter: char) -> bool {
    matches!(u32::from(letter), 0x19b | 0x264 | 0x1c89 | 0x1c8a | 0xa7cb..=0xa7cd | 0xa7da..=0xa7dc | 0x10d50..=0x10d85)
}

fn parts(test: Test, pattern: &str) -> Result<Vec<Part>> {
    let mut parts = Vec::from_iter(matches!(test, Test::Contains | Test::Suffix).then_some(Part::AnyRun));
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        parts.push(match (test, character) {
            (Test::Like { escape, .. }, _) if escape == Some(character) => match characters.next() {
                Some(escaped) => Part::Character(escaped),
                None => fail!(Pattern, "the pattern ends in its escape"),
            },
            (Test::Like { .. }, '%') => Part::AnyRun,
            (Test::Like { .. }, '_') => Part::AnyOne,
            _ => Part::Character(character),
        });
    }
    parts.extend(matches!(test, Test::Contains | Test::Prefix).then_some(Part::AnyRun));
    Ok(parts)
}

/// A pattern for the strings whose upper case has these parts. No rule of the core's takes both `ı` and `ſ` to ASCII.
fn before_upper(parts: &[Part]) -> Result<Pattern> {
    let mut regex = String::from("(?s)^");
    for part in parts {
        _ = match *part {
            Part::AnyRun => write!(regex, ".*"),
            Part::AnyOne => write!(regex, "."),
            Part::Character('I') => write!(regex, "[Iiı]"),
            Part::Character('S') => write!(regex, "[Ssſ]"),
            Part::Character(capital @ 'A'..='Z') => write!(regex, "[{capital}{}]", capital.to_ascii_lowercase()),
            Part::Character('a'..='z') => return nothing(),
            Part::Character(other) if other.to_lowercase().chain(other.to_uppercase()).eq([other; 2]) => {
                write!(regex, "\\x{{{:x}}}", u32::from(other))
            }
            Part::Character(letter) => fail!(Unsupported, "upper can't be matched with {letter:?}: use lower"),
        };
    }
    Ok(Pattern::new(Syntax::REGEX_RE2, regex + "$")?)
}

/// `regexp_matches`, or `regexp_full_match` if it `is_anchored`.
pub fn regex(text: &Operand, pattern: &Operand, options: &str, is_anchored: bool) -> Result<Operand> {
    let text = check_text(text)?;
    if text.is_null() || pattern.is_null() {
        return Ok(Operand::null(Kind::Bool));
    }
    let pattern = pattern.literal_text("a regular expression")?;
    let mut flags = String::new();
    for option in options.chars() {
        flags += match option {
            'i' => "(?i)",
            'c' => "(?-i)",
            's' => "(?s)",
            'm' | 'n' | 'p' => "(?-s)",
            _ => fail!(Unsupported, "the option {option:?} of a regular expression is not supported"),
        };
    }
    // It is compiled alone first, since `a)(b` would be whole within the anchors' group.
    let mut compiled = Pattern::new(Syntax::REGEX_RE2, format!("{flags}{pattern}"))?;
    if is_anchored {
        compiled = Pattern::new(Syntax::REGEX_RE2, format!("{flags}^(?:{pattern})$"))?;
    }
    Ok(Operand::condition(text.expr()?.matches(&compiled)))
}
