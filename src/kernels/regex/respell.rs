//! Rewrites the few spellings that `regex-syntax` would split into other tokens than a dialect does.
//!
//! RE2 reads `{"a"` and `[[&&]` as plain characters, and both dialects have `\Q...\E`. Each becomes an escape that
//! means the same to the parser, or is refused.

use super::dialect::Dialect;
use crate::call::{Call, Result, fail};
use regex_syntax::ast::ClassAsciiKind;

struct Respeller<'a> {
    cx: &'a Call,
    dialect: Dialect,
    rest: &'a str,
    out: String,
    open_classes: usize,
    /// The last token was a class such as `\d`, after which a `-` can't make a range.
    follows_class: bool,
}

pub fn respell(cx: &Call, text: &str, dialect: Dialect) -> Result<String> {
    let mut respeller =
        Respeller { cx, dialect, rest: text, out: String::new(), open_classes: 0, follows_class: false };
    while let Some(character) = respeller.take() {
        let follows_class = std::mem::take(&mut respeller.follows_class);
        match character {
            '\\' => respeller.escape()?,
            _ if respeller.open_classes > 0 => respeller.class_member(character, follows_class)?,
            '[' => respeller.open_class(),
            '{' => respeller.brace()?,
            _ => respeller.out.push(character),
        }
    }
    Ok(respeller.out)
}

impl Respeller<'_> {
    fn take(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    fn copy(&mut self, size: usize) {
        let (copied, rest) = self.rest.split_at(size);
        self.out.push_str(copied);
        self.rest = rest;
    }

    fn push_literal(&mut self, character: char) {
        self.out.push_str(&format!(r"\x{{{:X}}}", u32::from(character)));
    }

    fn escape(&mut self) -> Result {
        let Some(character) = self.take() else { fail!(self.cx, Pattern, "a backslash ends the expression") };
        let is_java = self.dialect == Dialect::Java;
        match character {
            'Q' if self.open_classes == 0 => {
                let (quoted, rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
                if quoted.is_empty() && rest.starts_with(['*', '+', '?', '{']) {
                    fail!(self.cx, Unsupported, r"a repeat of an empty \Q\E is not supported");
                }
                quoted.chars().for_each(|character| self.push_literal(character));
                self.rest = rest;
            }
            '<' | '>' => self.push_literal(character),
            'e' if is_java => self.push_literal('\x1B'),
            'Z' if is_java && self.open_classes == 0 => self.out.push_str("(?-m:$)"),
            _ => {
                self.out.extend(['\\', character]);
                if matches!(character, 'p' | 'P' | 'x') && self.rest.starts_with('{') {
                    self.copy(self.rest.find('}').map_or(self.rest.len(), |end| end + 1));
                } else if matches!(character, 'p' | 'P') {
                    self.copy(self.rest.chars().next().map_or(0, char::len_utf8));
                }
                self.follows_class = "dDsSwWpP".contains(character);
            }
        }
        Ok(())
    }

    fn brace(&mut self) -> Result {
        let is_number = |text: &str| text == "0" || text.starts_with(|first| ('1'..='9').contains(&first));
        let size = self.rest.bytes().take_while(|&byte| byte.is_ascii_digit() || byte == b',').count();
        let (min, max) = self.rest[..size].split_once(',').unwrap_or((&self.rest[..size], ""));
        let is_repeat = is_number(min) && (max.is_empty() || is_number(max) && !max.contains(','));
        if is_repeat && self.rest[size..].starts_with('}') {
            self.out.push('{');
        } else if self.dialect == Dialect::Re2 {
            self.push_literal('{');
        } else {
            fail!(self.cx, Unsupported, "a {{ must start a repeat such as {{2,5}}, or be escaped");
        }
        Ok(())
    }

    fn open_class(&mut self) {
        self.open_classes += 1;
        self.out.push('[');
        self.copy(self.rest.starts_with('^').into());
        if let Some(rest) = self.rest.strip_prefix(']') {
            self.push_literal(']');
            self.rest = rest;
        }
    }

    fn class_member(&mut self, character: char, follows_class: bool) -> Result {
        let is_java = self.dialect == Dialect::Java;
        match character {
            ']' => {
                self.open_classes -= 1;
                self.follows_class = true;
                self.out.push(']');
            }
            '[' if self.rest.starts_with(':') => self.posix_class()?,
            '[' if is_java => self.open_class(),
            '-' if self.rest.starts_with('-') => {
                fail!(self.cx, Unsupported, "-- in a class is not supported: escape it")
            }
            '-' if follows_class => self.push_literal('-'),
            '-' if is_java && self.rest.starts_with('[') => self.push_literal('-'),
            '&' if is_java => self.out.push('&'),
            '[' | '&' | '~' => self.push_literal(character),
            _ => self.out.push(character),
        }
        Ok(())
    }

    /// After the `[` of `[:alpha:]`.
    fn posix_class(&mut self) -> Result {
        let name = self.rest.split_once(":]").and_then(|(name, _)| name.strip_prefix(':')).unwrap_or_default();
        let is_known = ClassAsciiKind::from_name(name.strip_prefix('^').unwrap_or(name)).is_some();
        if !is_known || self.dialect == Dialect::Java {
            fail!(self.cx, Unsupported, "[: in a class starts no POSIX class that {} has", self.dialect);
        }
        self.out.push('[');
        self.copy(name.len() + "::]".len());
        self.follows_class = true;
        Ok(())
    }
}
