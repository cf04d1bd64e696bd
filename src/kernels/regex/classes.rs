//! Reads one character, escape or bracketed class as a set of code points.

use super::dialect::{Dialect, Options};
use super::expression::class_of;
use super::limits::Budget;
use super::named_classes;
use crate::call::{Call, Failed, Result, Status};
use regex_syntax::ast::{self, ClassSet, ClassSetItem, HexLiteralKind, LiteralKind, Span, SpecialLiteralKind};
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

/// A class with more members is narrowed to its cased ones before it is folded.
const FOLDED_DIRECTLY: usize = 256;

pub struct ClassReader<'a> {
    pub cx: &'a Call,
    /// What the spans of the syntax tree refer to.
    pub text: &'a str,
    pub options: Options,
    pub ignores_case: bool,
    pub budget: &'a mut Budget,
}

impl ClassReader<'_> {
    pub fn spelling(&self, span: &Span) -> &str {
        &self.text[span.start.offset..span.end.offset]
    }

    pub fn unsupported(&self, span: &Span, what: &str) -> Failed {
        let dialect = self.options.dialect;
        let spelling = self.spelling(span);
        self.cx.fail(
            Status::Unsupported,
            None,
            format_args!("{what} is not supported in {dialect}'s dialect: {spelling}"),
        )
    }

    pub fn literal(&mut self, literal: &ast::Literal) -> Result<ClassUnicode> {
        let character = self.character(literal)?;
        self.finish(class_of(&[(character, character)]), false, &literal.span)
    }

    fn character(&self, literal: &ast::Literal) -> Result<char> {
        let is_known = match literal.kind {
            LiteralKind::Verbatim | LiteralKind::Meta | LiteralKind::Superfluous => true,
            LiteralKind::HexFixed(HexLiteralKind::X) | LiteralKind::HexBrace(HexLiteralKind::X) => true,
            LiteralKind::HexFixed(HexLiteralKind::UnicodeShort) => self.options.dialect == Dialect::Java,
            // Java's `\v` is a class.
            LiteralKind::Special(SpecialLiteralKind::VerticalTab) => self.options.dialect == Dialect::Re2,
            LiteralKind::Special(_) => true,
            LiteralKind::Octal | LiteralKind::HexFixed(_) | LiteralKind::HexBrace(_) => false,
        };
        if !is_known || self.options.binary && literal.c > '\u{FF}' {
            return Err(self.unsupported(&literal.span, "this escape"));
        }
        Ok(literal.c)
    }

    pub fn perl(&mut self, class: &ast::ClassPerl) -> Result<ClassUnicode> {
        self.finish(named_classes::perl(&class.kind, self.options.dialect), class.negated, &class.span)
    }

    pub fn property(&mut self, class: &ast::ClassUnicode) -> Result<ClassUnicode> {
        let spelled = self.spelling(&class.span)[r"\p".len()..].trim_start_matches('{').trim_end_matches('}');
        let (name, is_negated) = match spelled.strip_prefix('^') {
            Some(name) if self.options.dialect == Dialect::Re2 => (name, !class.negated),
            _ => (spelled, class.negated),
        };
        match named_classes::property(name, self.options.dialect, self.ignores_case) {
            Some(members)
                if !self.options.binary && !matches!(class.kind, ast::ClassUnicodeKind::NamedValue { .. }) =>
            {
                self.finish(members, is_negated, &class.span)
            }
            _ => Err(self.unsupported(&class.span, "this property")),
        }
    }

    pub fn bracketed(&mut self, class: &ast::ClassBracketed) -> Result<ClassUnicode> {
        let members = match &class.kind {
            ClassSet::Item(item) => self.union(item)?,
            // Only Java's `&&` gets this far. Its other shapes have changed between JDKs.
            ClassSet::BinaryOp(operation) => match (&*operation.lhs, &*operation.rhs) {
                (ClassSet::Item(left), ClassSet::Item(ClassSetItem::Bracketed(right)))
                    if !matches!(left, ClassSetItem::Empty(_)) =>
                {
                    let members = self.union(left)?;
                    let mut members = self.finish(members, false, &class.span)?;
                    members.intersect(&self.bracketed(right)?);
                    members
                }
                _ => return Err(self.unsupported(&class.span, "an intersection other than [a-z&&[^b]]")),
            },
        };
        self.finish(members, class.negated, &class.span)
    }

    fn union(&mut self, item: &ClassSetItem) -> Result<ClassUnicode> {
        Ok(match item {
            ClassSetItem::Empty(_) => ClassUnicode::empty(),
            ClassSetItem::Literal(literal) => class_of(&[(self.character(literal)?, literal.c)]),
            ClassSetItem::Range(range) => class_of(&[(self.character(&range.start)?, self.character(&range.end)?)]),
            ClassSetItem::Ascii(class) => {
                let members = named_classes::builtin(&format!("[{}]", self.spelling(&class.span).replace('^', "")));
                self.finish(members, class.negated, &class.span)?
            }
            ClassSetItem::Unicode(class) => self.property(class)?,
            ClassSetItem::Perl(class) => self.perl(class)?,
            ClassSetItem::Bracketed(class) => self.bracketed(class)?,
            ClassSetItem::Union(union) => {
                let mut ranges = Vec::new();
                for item in &union.items {
                    ranges.extend_from_slice(self.union(item)?.ranges());
                }
                ClassUnicode::new(ranges)
            }
        })
    }

    /// Both dialects add the other cases before they negate, so `(?i)[^a]` matches no `A`.
    fn finish(&mut self, mut members: ClassUnicode, is_negated: bool, span: &Span) -> Result<ClassUnicode> {
        if self.ignores_case {
            if self.options.binary && !members.is_ascii() {
                return Err(self.unsupported(span, "ignoring the case of bytes past ASCII"));
            }
            let cases = self.other_cases(&members)?;
            members.union(&cases);
        }
        if is_negated {
            members.negate();
        }
        self.budget.spend_ranges(self.cx, members.ranges().len())?;
        Ok(members)
    }

    fn other_cases(&mut self, members: &ClassUnicode) -> Result<ClassUnicode> {
        let count = |class: &ClassUnicode| class.iter().map(ClassUnicodeRange::len).sum();
        let mut cases = members.clone();
        if self.options.dialect == Dialect::Java || self.options.binary {
            cases.intersect(&class_of(&[('A', 'Z'), ('a', 'z')]));
            let mut bytes = cases.to_byte_class().expect("ASCII letters");
            bytes.case_fold_simple();
            return Ok(bytes.to_unicode_class().expect("ASCII letters"));
        }
        if count(&cases) > FOLDED_DIRECTLY {
            cases.intersect(&named_classes::cased());
            self.budget.spend_ranges(self.cx, count(&cases))?;
        }
        // A class that the crate thinks is folded already would be left as it is.
        let mut cases = ClassUnicode::new(cases.iter().copied());
        cases.case_fold_simple();
        Ok(cases)
    }
}
