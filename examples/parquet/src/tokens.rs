//! Splitting a clause into tokens.

use anyhow::{Result, bail};
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// A keyword, a name, a number or a sign, as it was written.
    Bare(String),
    /// What stood in double quotes.
    Name(String),
    /// What stood in single quotes.
    Text(String),
    End,
}

/// The last is [`Token::End`].
pub fn split(clause: &str) -> Result<Vec<Token>> {
    let is_word = |c: &char| c.is_alphanumeric() || "_.-+".contains(*c);
    let is_comparison = |c: &char| "<=>!".contains(*c);
    let mut chars = clause.chars().peekable();
    let mut tokens = Vec::new();
    while let Some(first) = chars.find(|c| !c.is_whitespace()) {
        let mut text = String::new();
        if first == '\'' || first == '"' {
            loop {
                match chars.next() {
                    // Two quotes stand for one.
                    Some(c) if c != first || chars.next_if_eq(&first).is_some() => text.push(c),
                    Some(_) => break,
                    None => bail!("the quote of {first}{text} is not closed"),
                }
            }
            tokens.push(if first == '"' { Token::Name(text) } else { Token::Text(text) });
        } else {
            let belongs = |c: &char| is_word(&first) && is_word(c) || is_comparison(&first) && is_comparison(c);
            text.push(first);
            text.extend(std::iter::from_fn(|| chars.next_if(belongs)));
            tokens.push(Token::Bare(text));
        }
    }
    tokens.push(Token::End);
    Ok(tokens)
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bare(text) => write!(f, "`{text}`"),
            Self::Name(name) => write!(f, "\"{name}\""),
            Self::Text(text) => write!(f, "'{text}'"),
            Self::End => f.write_str("the end of the clause"),
        }
    }
}
