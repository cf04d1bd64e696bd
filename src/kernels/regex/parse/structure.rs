//! Reads groups, alternations, repeats and assertions.

use super::characters::{Escape, bracketed, escape};
use super::java;
use super::reader::{Flags, Reader};
use crate::call::{Call, Result, Status, fail};
use crate::kernels::regex::classes::negate;
use crate::kernels::regex::expression::{Look, Node};
use crate::kernels::regex::limits::{MAX_EXPRESSION_SIZE, MAX_NESTING};
use crate::kernels::regex::named_classes::line_ends;
use crate::kernels::text::Case;

/// RE2 refuses a count past this, or nested counts whose product is.
const RE2_MAX_REPEAT: u32 = 1000;

/// What the last token was, which decides whether a repeat may follow.
#[derive(Clone, Copy, Default, PartialEq)]
enum Last {
    #[default]
    Nothing,
    Item,
    Repeat,
    Flags,
    EmptyQuotation,
}

/// A group that is not yet closed. The whole expression is one too.
#[derive(Default)]
struct Group {
    branches: Vec<Node>,
    /// Those of the branch that is being read.
    items: Vec<Node>,
    last: Last,
    /// The greatest product of nested counts, in the last item and in any.
    last_repeats: u32,
    most_repeats: u32,
    outer_flags: Flags,
}

impl Group {
    fn push(&mut self, cx: &Call, item: Node, repeats: u32) -> Result {
        self.last = Last::Item;
        self.last_repeats = repeats;
        self.most_repeats = self.most_repeats.max(repeats);
        cx.push(&mut self.items, item)
    }

    fn end_branch(&mut self, cx: &Call) -> Result {
        self.last = Last::Nothing;
        cx.push(&mut self.branches, Node::sequence(cx, self.items.drain(..))?)
    }

    fn finish(mut self, cx: &Call) -> Result<Node> {
        self.end_branch(cx)?;
        Ok(if self.branches.len() == 1 { self.branches.remove(0) } else { Node::Alternation(self.branches) })
    }
}

pub fn parse<'a>(reader: &mut Reader<'a>, text: &'a [u8]) -> Result<Node> {
    let cx = reader.cx;
    if text.len() > MAX_EXPRESSION_SIZE {
        fail!(cx, Limit, "the size of a regular expression is past the limit of {MAX_EXPRESSION_SIZE} bytes");
    }
    if let (Err(error), false) = (str::from_utf8(text), reader.options.binary) {
        fail!(cx, Pattern, "invalid UTF-8 at position {}", error.valid_up_to());
    }
    reader.rest = text;
    reader.flags = Flags { ignores_case: reader.options.case != Case::Sensitive, ..Flags::default() };
    let mut parser = Parser { reader, group: Group::default(), outer_groups: Vec::new(), names: Vec::new() };
    while parser.token()? {}

    let Parser { group, outer_groups, mut names, .. } = parser;
    reader.token = text;
    if !outer_groups.is_empty() {
        return Err(reader.malformed("a group is not closed"));
    }
    names.sort_unstable();
    if names.windows(2).any(|pair| pair[0] == pair[1]) {
        return Err(reader.unsupported("a second group of one name"));
    }
    let mut node = group.finish(cx)?;
    if node.height() > MAX_NESTING {
        fail!(cx, Limit, "the nesting is past the limit of {MAX_NESTING} levels");
    }
    java::resolve(reader, &mut node)?;
    Ok(node)
}

struct Parser<'r, 'a> {
    reader: &'r mut Reader<'a>,
    group: Group,
    outer_groups: Vec<Group>,
    names: Vec<&'a [u8]>,
}

impl Parser<'_, '_> {
    /// Reads one, and says whether there was one.
    fn token(&mut self) -> Result<bool> {
        let reader = &mut *self.reader;
        let cx = reader.cx;
        reader.token = reader.rest;
        let Some(character) = reader.next() else { return Ok(false) };
        match (character, reader.flags.is_multi_line, reader.options.is_java()) {
            ('(', ..) => self.open_group(),
            (')', ..) => self.close_group(),
            ('|', ..) => self.group.end_branch(cx),
            ('*', ..) => self.repeat(0, None),
            ('+', ..) => self.repeat(1, None),
            ('?', ..) => self.repeat(0, Some(1)),
            ('{', ..) => self.brace(),
            ('\\', ..) => self.backslash(),
            ('^', false, _) => self.look(Look::Start),
            ('^', true, false) => self.look(Look::LineStart),
            ('^', true, true) => self.look(Look::CrlfLineStart),
            ('$', false, false) => self.look(Look::End),
            ('$', true, false) => self.look(Look::LineEnd),
            ('$', false, true) => self.look(Look::LastLineEnd),
            ('$', true, true) => self.look(Look::CrlfLineEnd),
            ('[', ..) => bracketed(reader, 0).and_then(|spans| self.class(Escape::Class(spans))),
            ('.', ..) => {
                let stops = if reader.flags.dot_matches_all { &[] } else { line_ends(reader.options.dialect) };
                self.class(Escape::Class(negate(cx, cx.copied(stops)?)?))
            }
            _ => self.class(Escape::Character(character.into())),
        }?;
        Ok(true)
    }

    fn look(&mut self, look: Look) -> Result {
        self.group.push(self.reader.cx, Node::Look(look), 1)
    }

    fn class(&mut self, members: Escape) -> Result {
        let class = match members {
            Escape::Character(code) => self.reader.literal(code)?,
            Escape::Class(spans) => self.reader.classes.add(self.reader.cx, spans)?,
        };
        self.group.push(self.reader.cx, Node::Class(class), 1)
    }

    fn backslash(&mut self) -> Result {
        let look = match self.reader.rest.first() {
            Some(b'A') => Look::Start,
            Some(b'z') => Look::End,
            Some(b'Z') if self.reader.options.is_java() => Look::LastLineEnd,
            Some(b'b') => Look::WordBoundary,
            Some(b'B') => Look::NotWordBoundary,
            Some(b'Q') => return self.quotation(),
            _ => return escape(self.reader).and_then(|members| self.class(members)),
        };
        self.reader.next();
        self.look(look)
    }

    fn quotation(&mut self) -> Result {
        self.reader.next();
        self.group.last = Last::EmptyQuotation;
        while !self.reader.take(r"\E")
            && let Some(character) = self.reader.next()
        {
            self.class(Escape::Character(character.into()))?;
        }
        // Java drops it before it parses, so what follows could join the token before.
        if self.group.last == Last::EmptyQuotation && matches!(self.reader.rest, [b'0'..=b'9', ..]) {
            return Err(self.reader.unsupported("an empty quotation before a digit"));
        }
        Ok(())
    }

    fn open_group(&mut self) -> Result {
        let reader = &mut *self.reader;
        let is_java = reader.options.is_java();
        let outer_flags = reader.flags;
        if ["?=", "?!", "?<=", "?<!"].iter().any(|start| reader.take(start)) {
            return Err(reader.unsupported("look-around"));
        } else if reader.take("?>") {
            return Err(reader.unsupported("an atomic group"));
        } else if reader.take("?<") || !is_java && reader.take("?P<") {
            let name = reader.take_while(usize::MAX, |&byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let suits_java = name.starts_with(char::is_alphabetic) && !name.contains('_');
            if name.is_empty() || !reader.take(">") || is_java && !suits_java {
                return Err(reader.unsupported("this way to name a group"));
            }
            reader.cx.push(&mut self.names, name.as_bytes())?;
        } else if reader.take("?") && read_flags(reader)? == ')' {
            self.group.last = Last::Flags;
            return Ok(());
        }
        if self.outer_groups.len() == MAX_NESTING {
            fail!(reader.cx, Limit, "the nesting is past the limit of {MAX_NESTING} levels");
        }
        let outer = std::mem::replace(&mut self.group, Group { outer_flags, ..Group::default() });
        reader.cx.push(&mut self.outer_groups, outer)
    }

    fn close_group(&mut self) -> Result {
        let Some(outer) = self.outer_groups.pop() else { return Err(self.reader.malformed("no group is open")) };
        let inner = std::mem::replace(&mut self.group, outer);
        self.reader.flags = inner.outer_flags;
        let repeats = inner.most_repeats.max(1);
        self.group.push(self.reader.cx, inner.finish(self.reader.cx)?, repeats)
    }

    fn brace(&mut self) -> Result {
        let after_brace = self.reader.rest;
        match read_counts(self.reader) {
            Some(_) if self.reader.options.is_java() && self.group.last != Last::Item => {
                Err(self.reader.unsupported("a count that follows no character or group"))
            }
            Some((min, Some(max))) if max < min => Err(self.reader.malformed("a repeat's counts descend")),
            Some((min, max)) => self.repeat(min, max),
            None if self.reader.options.is_java() => Err(self.reader.unsupported("a { that starts no repeat")),
            None => {
                self.reader.rest = after_brace;
                self.class(Escape::Character('{'.into()))
            }
        }
    }

    fn repeat(&mut self, min: u32, max: Option<u32>) -> Result {
        let Self { reader, group, .. } = self;
        let is_java = reader.options.is_java();
        // Greed changes which match is found, never whether one is.
        reader.take("?");
        let body = match (group.last, group.items.pop()) {
            (Last::Repeat, _) => return Err(reader.unsupported("a possessive or doubled quantifier")),
            (Last::EmptyQuotation, _) => return Err(reader.unsupported("a repeat of an empty quotation")),
            (Last::Flags, Some(_)) => return Err(reader.unsupported("a repeat straight after flags")),
            (_, None) => return Err(reader.malformed("there is nothing to repeat")),
            (_, Some(body)) => body,
        };
        let repeats = group.last_repeats.saturating_mul(max.unwrap_or(min).max(1));
        if repeats > RE2_MAX_REPEAT && !is_java {
            let cause = format_args!("a count is past RE2's limit of {RE2_MAX_REPEAT} repeats");
            return Err(reader.refuse(Status::Limit, cause));
        }
        // Java leaves a loop at its first empty round, even if the count is not yet met.
        if is_java && min > 1 && body.matches_empty(|_| true) && !body.matches_empty(|_| false) {
            return Err(reader.unsupported("a counted repeat of an assertion"));
        }
        group.push(reader.cx, Node::repeat(reader.cx, body, min, max)?, repeats)?;
        group.last = Last::Repeat;
        Ok(())
    }
}

/// Sets the flags that follow a `(?`, and gives the `:` or `)` that ends them.
fn read_flags(reader: &mut Reader) -> Result<char> {
    let mut is_on = true;
    loop {
        match reader.next() {
            None => return Err(reader.malformed("a group is not closed")),
            Some(end @ (':' | ')')) => return Ok(end),
            Some('i') => reader.flags.ignores_case = is_on,
            Some('m') => reader.flags.is_multi_line = is_on,
            Some('s') => reader.flags.dot_matches_all = is_on,
            // It only swaps greedy and lazy.
            Some('U') if !reader.options.is_java() => {}
            Some('-') if is_on && !reader.is_at(":") && !reader.is_at(")") => is_on = false,
            Some(_) => return Err(reader.unsupported("this flag")),
        }
    }
}

/// What follows a `{`, if that starts a repeat.
fn read_counts(reader: &mut Reader) -> Option<(u32, Option<u32>)> {
    fn count(reader: &mut Reader) -> Option<u32> {
        let digits = reader.take_while(usize::MAX, u8::is_ascii_digit);
        (digits == "0" || digits.starts_with(|first| first != '0')).then(|| digits.parse().unwrap_or(u32::MAX))
    }
    let min = count(reader)?;
    if reader.take(",}") {
        return Some((min, None));
    }
    let max = if reader.take(",") { count(reader)? } else { min };
    reader.take("}").then_some((min, Some(max)))
}
