//! Reads an expression as its dialect does, or refuses it.
//!
//! `regex-syntax` gives the syntax tree. Its own meaning for that tree is Rust's, so the meaning is given here, and
//! only to the constructs that are known to be the dialect's.

use super::classes::ClassReader;
use super::dialect::{Dialect, Options};
use super::expression::{Node, class_of};
use super::limits::{Budget, MAX_EXPRESSION_SIZE, MAX_NESTING, check_workspace};
use super::named_classes::{everything, line_ends};
use super::respell::respell;
use crate::call::{Call, Failed, Result, Status, fail};
use crate::kernels::text::Case;
use regex_syntax::ast::{self, AssertionKind, Ast, ErrorKind, Flag, GroupKind, RepetitionKind, RepetitionRange};
use regex_syntax::hir::Look;

/// RE2 refuses a count past this, or nested counts whose product is.
const RE2_MAX_REPEAT: u32 = 1000;

pub fn parse(cx: &Call, text: &[u8], options: Options, budget: &mut Budget) -> Result<Node> {
    if text.len() > MAX_EXPRESSION_SIZE {
        fail!(cx, Limit, "the size of a regular expression is past the limit of {MAX_EXPRESSION_SIZE} bytes");
    }
    check_workspace(cx, text.len())?;
    let text = match str::from_utf8(text) {
        _ if options.binary => respell(cx, &text.iter().copied().map(char::from).collect::<String>(), options.dialect)?,
        Ok(text) => respell(cx, text, options.dialect)?,
        Err(error) => fail!(cx, Pattern, "invalid UTF-8 at position {}", error.valid_up_to()),
    };
    let tree = ast::parse::ParserBuilder::new().nest_limit(MAX_NESTING).build().parse(&text);
    let tree = tree.map_err(|error| refuse(cx, &error))?;

    let classes = ClassReader { cx, text: &text, options, ignores_case: options.case != Case::Sensitive, budget };
    let mut reader = Reader { classes, is_multi_line: false, dot_matches_all: false, needs_a_character: None };
    let node = reader.read(&tree, Place { is_first: true, is_last: true, repeats: 1 })?;
    match reader.needs_a_character {
        Some(span) if node.matches_empty(|_| true) => {
            Err(reader.classes.unsupported(&span, "in an expression that can match the empty text, this assertion"))
        }
        _ => Ok(node),
    }
}

/// A fault is the expression's only if no dialect could make sense of it.
fn refuse(cx: &Call, error: &ast::Error) -> Failed {
    let spelling = &error.pattern()[error.span().start.offset..];
    let (status, kind) = match error.kind() {
        ErrorKind::NestLimitExceeded(_) => {
            return cx.fail(Status::Limit, None, format_args!("the nesting is past the limit of {MAX_NESTING} levels"));
        }
        kind @ (ErrorKind::ClassUnclosed
        | ErrorKind::ClassRangeInvalid
        | ErrorKind::EscapeUnexpectedEof
        | ErrorKind::FlagUnexpectedEof
        | ErrorKind::GroupNameUnexpectedEof
        | ErrorKind::GroupUnclosed
        | ErrorKind::GroupUnopened
        | ErrorKind::RepetitionCountInvalid
        | ErrorKind::RepetitionMissing) => (Status::Pattern, kind),
        kind => (Status::Unsupported, kind),
    };
    cx.fail(status, None, format_args!("{kind}, at: {spelling}"))
}

/// Where a part stands in the whole.
#[derive(Clone, Copy)]
struct Place {
    /// Nothing is matched before it.
    is_first: bool,
    /// Nothing is matched after it.
    is_last: bool,
    /// The product of the counts around it.
    repeats: u32,
}

struct Reader<'a> {
    classes: ClassReader<'a>,
    is_multi_line: bool,
    dot_matches_all: bool,
    /// An assertion that is Java's only in a match that has some text. Java finds `\B` between the halves of a
    /// surrogate pair, and no `(?m)^` at the very end.
    needs_a_character: Option<ast::Span>,
}

impl Reader<'_> {
    fn is_java(&self) -> bool {
        self.classes.options.dialect == Dialect::Java
    }

    fn read(&mut self, tree: &Ast, place: Place) -> Result<Node> {
        match tree {
            Ast::Empty(_) => Ok(Node::EMPTY),
            Ast::Flags(flags) => self.set_flags(&flags.flags).map(|()| Node::EMPTY),
            Ast::Literal(literal) => self.classes.literal(literal).map(Node::Class),
            Ast::ClassPerl(class) => self.classes.perl(class).map(Node::Class),
            Ast::ClassUnicode(class) => self.classes.property(class).map(Node::Class),
            Ast::ClassBracketed(class) => self.classes.bracketed(class).map(Node::Class),
            Ast::Dot(_) => Ok(self.dot()),
            Ast::Assertion(assertion) => self.assertion(assertion, place),
            Ast::Repetition(repetition) => self.repetition(repetition, place),
            Ast::Group(group) => self.group(group, place),
            Ast::Alternation(alternation) => {
                let branches = alternation.asts.iter().map(|branch| self.read(branch, place));
                branches.collect::<Result<_>>().map(Node::Alternation)
            }
            Ast::Concat(concat) => {
                let is_matched = |item: &Ast| !matches!(item, Ast::Flags(_));
                let first = concat.asts.iter().position(is_matched);
                let last = concat.asts.iter().rposition(is_matched);
                let items = concat.asts.iter().enumerate().map(|(index, item)| {
                    let is_first = place.is_first && Some(index) == first;
                    let is_last = place.is_last && Some(index) == last;
                    self.read(item, Place { is_first, is_last, ..place })
                });
                items.collect::<Result<Vec<_>>>().map(Node::sequence)
            }
        }
    }

    fn dot(&self) -> Node {
        let mut members = everything();
        if !self.dot_matches_all {
            members.difference(&line_ends(self.classes.options.dialect));
        }
        Node::Class(members)
    }

    fn set_flags(&mut self, flags: &ast::Flags) -> Result {
        let mut is_on = true;
        for item in &flags.items {
            match item.kind {
                ast::FlagsItemKind::Negation => is_on = false,
                ast::FlagsItemKind::Flag(Flag::CaseInsensitive) => self.classes.ignores_case = is_on,
                ast::FlagsItemKind::Flag(Flag::MultiLine) => self.is_multi_line = is_on,
                ast::FlagsItemKind::Flag(Flag::DotMatchesNewLine) => self.dot_matches_all = is_on,
                // Greed changes which match is found, never whether one is.
                ast::FlagsItemKind::Flag(Flag::SwapGreed) if !self.is_java() => {}
                ast::FlagsItemKind::Flag(_) => return Err(self.classes.unsupported(&item.span, "this flag")),
            }
        }
        Ok(())
    }

    fn group(&mut self, group: &ast::Group, place: Place) -> Result<Node> {
        let outer_ignores_case = self.classes.ignores_case;
        let outer_is_multi_line = self.is_multi_line;
        let outer_dot_matches_all = self.dot_matches_all;
        match &group.kind {
            GroupKind::CaptureIndex(_) => {}
            GroupKind::NonCapturing(flags) => self.set_flags(flags)?,
            GroupKind::CaptureName { starts_with_p, name } => {
                let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' && !self.is_java();
                if !name.name.bytes().all(is_allowed) || *starts_with_p && self.is_java() {
                    return Err(self.classes.unsupported(&group.span, "this way to name a group"));
                }
            }
        }
        let node = self.read(&group.ast, place);
        self.classes.ignores_case = outer_ignores_case;
        self.is_multi_line = outer_is_multi_line;
        self.dot_matches_all = outer_dot_matches_all;
        node
    }

    fn repetition(&mut self, repetition: &ast::Repetition, place: Place) -> Result<Node> {
        if matches!(*repetition.ast, Ast::Repetition(_)) {
            return Err(self.classes.unsupported(&repetition.span, "a possessive or doubled quantifier"));
        }
        let (min, max) = match repetition.op.kind {
            RepetitionKind::ZeroOrOne => (0, Some(1)),
            RepetitionKind::ZeroOrMore => (0, None),
            RepetitionKind::OneOrMore => (1, None),
            RepetitionKind::Range(RepetitionRange::Exactly(count)) => (count, Some(count)),
            RepetitionKind::Range(RepetitionRange::AtLeast(min)) => (min, None),
            RepetitionKind::Range(RepetitionRange::Bounded(min, max)) => (min, Some(max)),
        };
        let repeats = place.repeats.saturating_mul(max.unwrap_or(min).max(1));
        if repeats > RE2_MAX_REPEAT && !self.is_java() {
            let spelling = self.classes.spelling(&repetition.span);
            fail!(self.classes.cx, Limit, "a count is past RE2's limit of {RE2_MAX_REPEAT} repeats: {spelling}");
        }
        let inside = if max == Some(1) { place } else { Place { is_first: false, is_last: false, repeats } };
        let body = self.read(&repetition.ast, inside)?;
        // Java leaves a loop at its first empty round, even if the count is not yet met.
        if self.is_java() && min > 1 && body.matches_empty(|_| true) && !body.matches_empty(|_| false) {
            return Err(self.classes.unsupported(&repetition.span, "a counted repeat of an assertion"));
        }
        Ok(Node::repeat(body, min, max))
    }

    fn assertion(&mut self, assertion: &ast::Assertion, place: Place) -> Result<Node> {
        let look = match assertion.kind {
            AssertionKind::StartLine if self.is_multi_line && self.is_java() => {
                self.needs_a_character = Some(assertion.span);
                return self.java_line_anchor(assertion, Look::StartCRLF, place.is_first);
            }
            AssertionKind::EndLine if self.is_java() => {
                return self.java_line_anchor(assertion, Look::EndCRLF, place.is_last);
            }
            AssertionKind::StartLine if self.is_multi_line => Look::StartLF,
            AssertionKind::EndLine if self.is_multi_line => Look::EndLF,
            AssertionKind::StartLine | AssertionKind::StartText => Look::Start,
            AssertionKind::EndLine | AssertionKind::EndText => Look::End,
            AssertionKind::WordBoundary => Look::WordAscii,
            AssertionKind::NotWordBoundary => Look::WordAsciiNegate,
            _ => return Err(self.classes.unsupported(&assertion.span, "this assertion")),
        };
        if look == Look::WordAsciiNegate && self.is_java() {
            self.needs_a_character = Some(assertion.span);
        }
        Ok(Node::Look(look))
    }

    /// Java's anchors look further than one byte. At the edge of a match, consuming the line end does as well.
    fn java_line_anchor(&self, assertion: &ast::Assertion, look: Look, is_at_edge: bool) -> Result<Node> {
        if !is_at_edge {
            return Err(self.classes.unsupported(&assertion.span, "in the middle of an expression, this anchor"));
        }
        let wide_line_end = Node::Class(class_of(&[('\u{85}', '\u{85}'), ('\u{2028}', '\u{2029}')]));
        if self.is_multi_line {
            return Ok(Node::Alternation(vec![Node::Look(look), wide_line_end]));
        }
        let optional = |character| Node::repeat(Node::character(character), 0, Some(1));
        let ascii_line_end = Node::sequence([Node::Look(look), optional('\r'), optional('\n')]);
        Ok(Node::sequence([Node::Alternation(vec![ascii_line_end, wide_line_end]), Node::Look(Look::End)]))
    }
}
