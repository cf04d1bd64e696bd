//! Reading the text of a pattern.

use super::Case;
use super::characters::first_character;
use crate::call::{Call, Result, fail};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Contains,
    Prefix,
    Suffix,
    Exact,
    Like,
}

#[derive(Clone, Copy)]
pub struct Syntax {
    pub kind: Kind,
    pub case: Case,
    pub escape: Option<char>,
    pub strict_escape: bool,
    pub binary: bool,
}

#[derive(Clone, Copy)]
pub enum Piece<T> {
    Literal(T),
    /// So many `_`.
    Skip(usize),
    /// `%`
    Any,
}

/// The pieces of a pattern. No two neighbours are alike, and `%_` is written `_%`, so a literal follows every
/// `%` but a last one.
pub fn parse(cx: &Call, name: &str, text: &[u8], syntax: Syntax) -> Result<Vec<Piece<Vec<u8>>>> {
    if let (true, Err(error)) = (syntax.binary && syntax.case.is_unicode(), str::from_utf8(text)) {
        let at = error.valid_up_to();
        fail!(cx, Pattern, "{name}: invalid UTF-8 at position {at}, with BSV_BINARY and a Unicode case rule");
    }
    let mut pieces = Vec::new();
    if syntax.kind != Kind::Like {
        if matches!(syntax.kind, Kind::Contains | Kind::Suffix) {
            append(cx, &mut pieces, Piece::Any)?;
        }
        append(cx, &mut pieces, Piece::Literal(text))?;
        if matches!(syntax.kind, Kind::Contains | Kind::Prefix) {
            append(cx, &mut pieces, Piece::Any)?;
        }
        return Ok(pieces);
    }

    let (escape, mut at) = (syntax.escape.map(u32::from), 0);
    let is_wildcard = |character| character == u32::from('%') || character == u32::from('_');
    while at < text.len() {
        let (mut character, mut size) = first_character(&text[at..]);
        let is_escaped = Some(character) == escape;
        if is_escaped {
            if at + size == text.len() {
                fail!(cx, Pattern, "{name}: the escape at position {at} ends the pattern");
            }
            let escape_at = at;
            at += size;
            (character, size) = first_character(&text[at..]);
            if syntax.strict_escape && !is_wildcard(character) && Some(character) != escape {
                fail!(cx, Pattern, "{name}: the escape at position {escape_at} may precede only %, _ or itself");
            }
        }
        let piece = match text[at] {
            b'%' if !is_escaped => Piece::Any,
            b'_' if !is_escaped => Piece::Skip(1),
            _ => Piece::Literal(&text[at..at + size]),
        };
        append(cx, &mut pieces, piece)?;
        at += size;
    }
    Ok(pieces)
}

/// Checks a pattern and says what kind it really is. Unless that is [`Kind::Like`], its one literal is appended to
/// `literal`, without escapes and not folded.
pub fn shape(cx: &Call, name: &str, text: &[u8], syntax: Syntax, literal: &mut Vec<u8>) -> Result<Kind> {
    use Piece::{Any, Literal};
    let pieces = parse(cx, name, text, syntax)?;
    let (kind, bytes) = match &pieces[..] {
        [] => (Kind::Exact, &[][..]),
        [Any] => (Kind::Contains, &[][..]),
        [Literal(bytes)] => (Kind::Exact, &bytes[..]),
        [Literal(bytes), Any] => (Kind::Prefix, &bytes[..]),
        [Any, Literal(bytes)] => (Kind::Suffix, &bytes[..]),
        [Any, Literal(bytes), Any] => (Kind::Contains, &bytes[..]),
        _ => return Ok(Kind::Like),
    };
    cx.extend(literal, bytes)?;
    Ok(kind)
}

fn append(cx: &Call, pieces: &mut Vec<Piece<Vec<u8>>>, piece: Piece<&[u8]>) -> Result {
    match (pieces.as_mut_slice(), piece) {
        (_, Piece::Literal([])) | ([.., Piece::Any], Piece::Any) => {}
        ([.., Piece::Literal(bytes)], Piece::Literal(more)) => cx.extend(bytes, more)?,
        ([.., Piece::Skip(count)] | [.., Piece::Skip(count), Piece::Any], Piece::Skip(more)) => *count += more,
        ([.., last @ Piece::Any], Piece::Skip(count)) => {
            *last = Piece::Skip(count);
            cx.push(pieces, Piece::Any)?;
        }
        (_, Piece::Literal(bytes)) => cx.push(pieces, Piece::Literal(cx.copied(bytes)?))?,
        (_, Piece::Skip(count)) => cx.push(pieces, Piece::Skip(count))?,
        (_, Piece::Any) => cx.push(pieces, Piece::Any)?,
    }
    Ok(())
}
