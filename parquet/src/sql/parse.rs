//! Text to a tree, within limits.

use crate::error::{Error, ErrorKind, Result};
use crate::limits::MAX_CLAUSE_DEPTH;
use sqlparser::ast::Expr;
use sqlparser::dialect::{Dialect, DuckDbDialect, Precedence};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Token};
use std::any::TypeId;
use std::cell::Cell;

/// The parser backtracks, which can take exponential time. It may start on this many operands for each byte.
const ATTEMPTS_PER_BYTE: usize = 8;

pub fn parse(clause: &str) -> Result<Expr> {
    let dialect = Grammar { attempts_left: Cell::new(ATTEMPTS_PER_BYTE * (clause.len() + 1)) };
    let parser = Parser::new(&dialect).with_recursion_limit(MAX_CLAUSE_DEPTH + 1).try_with_sql(clause);
    let mut parser = parser.map_err(|error| located(clause, &error, Location::empty()))?;
    _ = parser.parse_keyword(Keyword::WHERE);
    let parsed = parser.parse_expr().and_then(|tree| {
        while parser.consume_token(&Token::SemiColon) {}
        match parser.peek_token() {
            end if end.token == Token::EOF => Ok(tree),
            other => parser.expected("an operator or the end of the clause", other),
        }
    });
    parsed.map_err(|error| located(clause, &error, parser.peek_token().span.start))
}

pub fn too_deep() -> Error {
    Error::new(ErrorKind::Limit, format_args!("the clause nests too deeply: the limit is {MAX_CLAUSE_DEPTH} levels"))
}

/// The parser has the place of an error only in its text.
fn located(clause: &str, error: &ParserError, reached: Location) -> Error {
    let (ParserError::TokenizerError(message) | ParserError::ParserError(message)) = error else {
        return too_deep().at(position(clause, reached));
    };
    let split = message.rsplit_once(" at Line: ").and_then(|(cause, place)| {
        let (line, column) = place.split_once(", Column: ")?;
        Some((cause, Location::new(line.parse().ok()?, column.parse().ok()?)))
    });
    let (cause, place) = split.unwrap_or((message, reached));
    let is_operator = cause.starts_with("No infix parser");
    let cause = if is_operator { "this operator is not supported. Conditions are joined by AND and OR" } else { cause };
    Error::new(ErrorKind::Argument, cause).at(position(clause, place))
}

/// The character at a line and a column, counted from 1. An empty location is the end.
pub fn position(clause: &str, Location { line, column }: Location) -> usize {
    match line.checked_sub(1) {
        Some(before) => {
            clause.split_inclusive('\n').take(before as usize).flat_map(str::chars).count() + column as usize
        }
        None => clause.chars().count() + 1,
    }
}

/// `sqlparser`'s dialect for DuckDB, with DuckDB's precedence and a bound on its work.
#[derive(Debug)]
struct Grammar {
    attempts_left: Cell<usize>,
}

impl Dialect for Grammar {
    fn dialect(&self) -> TypeId {
        DuckDbDialect.dialect()
    }

    fn is_identifier_start(&self, character: char) -> bool {
        DuckDbDialect.is_identifier_start(character)
    }

    fn is_identifier_part(&self, character: char) -> bool {
        DuckDbDialect.is_identifier_part(character)
    }

    fn parse_prefix(&self, _: &mut Parser) -> Option<Result<Expr, ParserError>> {
        let left = self.attempts_left.get().checked_sub(1);
        self.attempts_left.set(left.unwrap_or(0));
        left.is_none().then_some(Err(ParserError::RecursionLimitExceeded))
    }

    fn prec_value(&self, precedence: Precedence) -> u8 {
        match precedence {
            // These bind more tightly than comparisons, and all the other operators equally.
            Precedence::Like | Precedence::Between => DuckDbDialect.prec_value(Precedence::Eq) + 1,
            Precedence::Pipe | Precedence::Ampersand | Precedence::PgOther => {
                DuckDbDialect.prec_value(Precedence::PlusMinus) - 1
            }
            _ => DuckDbDialect.prec_value(precedence),
        }
    }

    fn allow_extract_custom(&self) -> bool {
        true
    }

    fn allow_extract_single_quotes(&self) -> bool {
        true
    }

    fn supports_comma_separated_trim(&self) -> bool {
        true
    }

    fn supports_in_empty_list(&self) -> bool {
        true
    }

    fn supports_nested_comments(&self) -> bool {
        true
    }

    fn supports_notnull_operator(&self) -> bool {
        true
    }

    fn supports_numeric_literal_underscores(&self) -> bool {
        true
    }

    fn supports_tilde_like_match_operator(&self) -> bool {
        true
    }

    fn supports_trailing_commas(&self) -> bool {
        true
    }
}
