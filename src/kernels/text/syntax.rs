//! Reading the text of a pattern.

use super::case::Case;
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

/// A literal and the wildcards that follow it. Their order doesn't matter, since `%_` means the same as `_%`.
///
/// `%a%b_c%` is the four pieces `%`, `a%`, `b_` and `c%`. Only the first piece of a pattern can have an empty literal.
#[derive(Clone, Copy)]
pub struct Piece<L> {
    pub literal: L,
    pub underscores: u32,
    pub has_percent: bool,
}

/// Hands `emit` each piece of a pattern, without its escapes. There is at least one.
pub fn parse(
    cx: &Call,
    name: &str,
    text: &[u8],
    syntax: Syntax,
    emit: &mut dyn FnMut(Piece<&[u8]>) -> Result,
) -> Result {
    if let (true, Err(error)) = (syntax.binary && syntax.case.is_unicode(), str::from_utf8(text)) {
        let at = error.valid_up_to();
        fail!(cx, Pattern, "{name}: invalid UTF-8 at position {at}, with BSV_BINARY and a Unicode case rule");
    }
    if syntax.kind == Kind::Like {
        return parse_like(cx, name, text, syntax, emit);
    }
    if matches!(syntax.kind, Kind::Contains | Kind::Suffix) {
        emit(Piece { literal: &[], underscores: 0, has_percent: true })?;
        if text.is_empty() {
            return Ok(());
        }
    }
    emit(Piece { literal: text, underscores: 0, has_percent: matches!(syntax.kind, Kind::Contains | Kind::Prefix) })
}

fn parse_like(
    cx: &Call,
    name: &str,
    text: &[u8],
    syntax: Syntax,
    emit: &mut dyn FnMut(Piece<&[u8]>) -> Result,
) -> Result {
    let mut literal = Vec::new();
    let mut underscores = 0;
    let mut has_percent = false;
    let mut at = 0;
    while at < text.len() {
        match next_token(cx, name, text, &mut at, syntax)? {
            Token::Percent => has_percent = true,
            Token::Underscore => underscores += 1,
            Token::Character(bytes) => {
                if underscores != 0 || has_percent {
                    emit(Piece { literal: &literal, underscores, has_percent })?;
                    literal.clear();
                    underscores = 0;
                    has_percent = false;
                }
                cx.extend(&mut literal, bytes)?;
            }
        }
    }
    emit(Piece { literal: &literal, underscores, has_percent })
}

enum Token<'a> {
    Percent,
    Underscore,
    Character(&'a [u8]),
}

/// Reads the token at `at`, and moves `at` past it.
fn next_token<'a>(cx: &Call, name: &str, text: &'a [u8], at: &mut usize, syntax: Syntax) -> Result<Token<'a>> {
    let escape = syntax.escape.map(u32::from);
    let start = *at;
    let (character, size) = first_character(&text[start..]);
    *at += size;
    if Some(character) != escape {
        return Ok(match text[start] {
            b'%' => Token::Percent,
            b'_' => Token::Underscore,
            _ => Token::Character(&text[start..*at]),
        });
    }
    let rest = &text[*at..];
    if rest.is_empty() {
        fail!(cx, Pattern, "{name}: the escape at position {start} ends the pattern");
    }
    let (escaped, size) = first_character(rest);
    if syntax.strict_escape && !matches!(rest[0], b'%' | b'_') && Some(escaped) != escape {
        fail!(cx, Pattern, "{name}: the escape at position {start} may precede only %, _ or itself");
    }
    *at += size;
    Ok(Token::Character(&rest[..size]))
}

/// What decides how a pattern is run.
#[derive(Default)]
pub struct Outline {
    pub pieces: usize,
    pub has_underscores: bool,
    pub starts_with_wildcard: bool,
    pub ends_with_percent: bool,
}

impl Outline {
    /// Checks a pattern, and hands each of its literals to `on_literal`.
    pub fn of(
        cx: &Call,
        name: &str,
        text: &[u8],
        syntax: Syntax,
        mut on_literal: impl FnMut(&[u8]) -> Result,
    ) -> Result<Self> {
        let mut outline = Self::default();
        parse(cx, name, text, syntax, &mut |piece| {
            outline.pieces += 1;
            outline.has_underscores |= piece.underscores != 0;
            outline.starts_with_wildcard |= piece.literal.is_empty() && (piece.has_percent || piece.underscores != 0);
            outline.ends_with_percent = piece.has_percent;
            on_literal(piece.literal)
        })?;
        Ok(outline)
    }

    /// The simplest kind that can express the pattern.
    pub fn kind(&self) -> Kind {
        let literals = self.pieces - usize::from(self.starts_with_wildcard);
        match (self.starts_with_wildcard, self.ends_with_percent) {
            _ if self.has_underscores || literals > 1 => Kind::Like,
            (false, false) => Kind::Exact,
            (false, true) => Kind::Prefix,
            (true, false) => Kind::Suffix,
            (true, true) => Kind::Contains,
        }
    }
}

/// Checks a pattern and says what kind it really is. Unless that is [`Kind::Like`], its one literal is appended to
/// `literal`, without escapes and not folded.
pub fn shape(cx: &Call, name: &str, text: &[u8], syntax: Syntax, literal: &mut Vec<u8>) -> Result<Kind> {
    let size_before = literal.len();
    let kind = Outline::of(cx, name, text, syntax, |bytes| cx.extend(literal, bytes))?.kind();
    if kind == Kind::Like {
        literal.truncate(size_before);
    }
    Ok(kind)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Backend;

    const LIKE: Syntax =
        Syntax { kind: Kind::Like, case: Case::Sensitive, escape: Some('\\'), strict_escape: false, binary: false };

    fn pieces(text: &str) -> Vec<String> {
        let mut all = Vec::new();
        let parsed = parse(&Call::new(Backend::portable()), "text", text.as_bytes(), LIKE, &mut |piece| {
            let literal = String::from_utf8_lossy(piece.literal);
            let percent = if piece.has_percent { "%" } else { "" };
            all.push(format!("<{literal}>{}{percent}", "_".repeat(piece.underscores as usize)));
            Ok(())
        });
        assert!(parsed.is_ok());
        all
    }

    #[test]
    fn wildcards_join_the_literal_before_them() {
        assert_eq!(pieces("%a%b_c%"), ["<>%", "<a>%", "<b>_", "<c>%"]);
        assert_eq!(pieces("a%_%%_b"), ["<a>__%", "<b>"]);
        assert_eq!(pieces("a\\%\\_b"), ["<a%_b>"]);
        assert_eq!(pieces(""), ["<>"]);
    }

    #[test]
    fn a_pattern_gets_the_simplest_kind() {
        let cx = &Call::new(Backend::portable());
        for (text, kind, expected) in [
            ("", Kind::Exact, ""),
            ("%%", Kind::Contains, ""),
            ("a\\%", Kind::Exact, "a%"),
            ("ab%", Kind::Prefix, "ab"),
            ("%ab", Kind::Suffix, "ab"),
            ("%ab%%", Kind::Contains, "ab"),
            ("a%b", Kind::Like, ""),
            ("%a_", Kind::Like, ""),
        ] {
            let mut literal = Vec::new();
            assert_eq!(shape(cx, "text", text.as_bytes(), LIKE, &mut literal).ok(), Some(kind), "{text}");
            assert_eq!(literal, expected.as_bytes(), "{text}");
        }
    }
}
