//! A small part of SQL's `WHERE`, compiled to a filter.
//!
//! ```text
//! clause = term {AND term} {OR term {AND term}}
//! term   = NOT term | ( clause ) | column test
//! test   = (= | <> | != | < | <= | > | >=) value | IS [NOT] NULL
//!        | [NOT] (BETWEEN value AND value | IN ( value {, value} ) | LIKE 'pattern' | ILIKE 'pattern')
//! value  = column | number | TRUE | FALSE | [DATE | TIME | TIMESTAMP] 'text'
//! ```

use crate::field::Field;
use crate::file::ParquetFile;
use crate::literal;
use crate::tokens::{self, Token};
use anyhow::{Result, bail, ensure};
use bitsieve::api::{CaseRule, Comparison, Expr, Filter, FloatOrder, Pattern, Syntax};

/// Terms within terms. The parser recurses, so this bounds its stack.
const MOST_DEPTH: usize = 100;

const COMPARISONS: [(&str, Comparison); 7] = [
    ("=", Comparison::Eq),
    ("<>", Comparison::Ne),
    ("!=", Comparison::Ne),
    ("<", Comparison::Lt),
    ("<=", Comparison::Le),
    (">", Comparison::Gt),
    (">=", Comparison::Ge),
];

pub struct Clause {
    pub(crate) filter: Filter,
    /// The filter's columns, in order.
    pub(crate) fields: Vec<Field>,
}

impl Clause {
    pub fn parse(text: &str, file: &ParquetFile) -> Result<Self> {
        let mut parser = Parser { file, tokens: tokens::split(text)?, next: 0, fields: Vec::new() };
        let condition = parser.clause(0)?;
        ensure!(*parser.peek() == Token::End, "expected AND or OR, but found {}", parser.peek());
        Ok(Self { filter: Filter::with_float_order(&condition, FloatOrder::Sql)?, fields: parser.fields })
    }
}

struct Parser<'f> {
    file: &'f ParquetFile,
    tokens: Vec<Token>,
    next: usize,
    fields: Vec<Field>,
}

impl Parser<'_> {
    fn clause(&mut self, depth: usize) -> Result<Expr> {
        let conjunction = |parser: &mut Self| parser.list("AND", |parser| parser.term(depth)).map(Expr::all);
        self.list("OR", conjunction).map(Expr::any)
    }

    fn term(&mut self, depth: usize) -> Result<Expr> {
        ensure!(depth < MOST_DEPTH, "the clause nests more than {MOST_DEPTH} deep");
        if self.accept("NOT") {
            return Ok(!self.term(depth + 1)?);
        }
        if self.accept("(") {
            let inner = self.clause(depth + 1)?;
            return self.expect(")").map(|()| inner);
        }
        let (field, column) = self.column()?;
        if let Some((_, comparison)) = COMPARISONS.into_iter().find(|(sign, _)| self.accept(sign)) {
            return Ok(column.compare(comparison, self.value(&field)?));
        }
        let has_is = self.accept("IS");
        let is_negated = self.accept("NOT");
        let test = if has_is { self.expect("NULL").map(|()| column.is_null()) } else { self.test(&field, &column) }?;
        Ok(if is_negated { !test } else { test })
    }

    fn test(&mut self, field: &Field, column: &Expr) -> Result<Expr> {
        if self.accept("BETWEEN") {
            let low = self.value(field)?;
            self.expect("AND")?;
            Ok(column.between(low, self.value(field)?))
        } else if self.accept("IN") {
            self.expect("(")?;
            let members = self.list(",", |parser| parser.value(field))?;
            self.expect(")").map(|()| column.is_in(members))
        } else if self.accept("LIKE") {
            Ok(column.matches(&self.pattern(Syntax::LIKE)?))
        } else if self.accept("ILIKE") {
            Ok(column.matches(&self.pattern(Syntax::LIKE.ignore_case(CaseRule::Fold))?))
        } else {
            bail!("expected a comparison, BETWEEN, IN, LIKE, ILIKE or IS NULL, but found {}", self.peek())
        }
    }

    fn pattern(&mut self, syntax: Syntax) -> Result<Pattern> {
        let Token::Text(text) = self.peek() else { bail!("expected a 'pattern', but found {}", self.peek()) };
        let pattern = Pattern::new(syntax, text)?;
        self.next += 1;
        Ok(pattern)
    }

    /// What `field` is compared with.
    fn value(&mut self, field: &Field) -> Result<Expr> {
        // The word before a literal adds nothing, since the column says what the literal is.
        if matches!(self.tokens.get(self.next + 1), Some(Token::Text(_))) {
            self.next += usize::from(["DATE", "TIME", "TIMESTAMP"].iter().any(|word| self.is_at(word)));
        }
        let is_number = |text: &str| text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
        let literal = match self.peek() {
            Token::Text(text) => literal::parse(field, text)?,
            Token::Bare(text) if is_number(text) || self.is_at("TRUE") || self.is_at("FALSE") => {
                literal::parse(field, text)?
            }
            Token::End => bail!("expected a value, but found {}", self.peek()),
            _ => return Ok(self.column()?.1),
        };
        self.next += 1;
        Ok(literal)
    }

    fn column(&mut self) -> Result<(Field, Expr)> {
        let (Token::Bare(name) | Token::Name(name)) = self.peek() else {
            bail!("expected a column, but found {}", self.peek())
        };
        let field = self.file.field(name)?;
        self.next += 1;
        let index = self.fields.iter().position(|known| known.leaf == field.leaf).unwrap_or_else(|| {
            self.fields.push(field.clone());
            self.fields.len() - 1
        });
        let column = field.expr(index);
        Ok((field, column))
    }

    fn list(&mut self, separator: &str, item: impl Fn(&mut Self) -> Result<Expr>) -> Result<Vec<Expr>> {
        let mut items = vec![item(self)?];
        while self.accept(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn peek(&self) -> &Token {
        &self.tokens[self.next]
    }

    fn is_at(&self, word: &str) -> bool {
        matches!(self.peek(), Token::Bare(text) if text.eq_ignore_ascii_case(word))
    }

    fn accept(&mut self, word: &str) -> bool {
        let is_there = self.is_at(word);
        self.next += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, word: &str) -> Result<()> {
        ensure!(self.accept(word), "expected `{word}`, but found {}", self.peek());
        Ok(())
    }
}
