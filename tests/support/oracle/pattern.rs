//! Patterns, matched by following every position of the row that the pattern so far can reach.

use bitsieve::*;

pub const KINDS: [u32; 5] =
    [BSV_PATTERN_CONTAINS, BSV_PATTERN_PREFIX, BSV_PATTERN_SUFFIX, BSV_PATTERN_EXACT, BSV_PATTERN_LIKE];
pub const CASES: [u32; 4] = [0, BSV_CASE_ASCII, BSV_CASE_FOLD, BSV_CASE_LOWER];

/// What a text is read as: a character, or a byte that is part of none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Char(char),
    Byte(u8),
}

impl Unit {
    /// The unit that starts `text`, which isn't empty.
    fn first(text: &[u8]) -> Unit {
        if text[0].is_ascii() {
            return Unit::Char(text[0].into());
        }
        let chunk = text[..text.len().min(4)].utf8_chunks().next().expect("a text that isn't empty");
        chunk.valid().chars().next().map_or(Unit::Byte(text[0]), Unit::Char)
    }

    fn all(text: &[u8]) -> impl Iterator<Item = Unit> {
        text.utf8_chunks().flat_map(|chunk| {
            chunk.valid().chars().map(Unit::Char).chain(chunk.invalid().iter().copied().map(Unit::Byte))
        })
    }

    fn size(self) -> usize {
        if let Unit::Char(letter) = self { letter.len_utf8() } else { 1 }
    }

    pub fn push_to(self, text: &mut Vec<u8>) {
        match self {
            Unit::Char(letter) => text.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes()),
            Unit::Byte(byte) => text.push(byte),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    /// `%`
    Any,
    /// `_`
    One,
    Literal(Unit),
}

/// The same character for all that the case rule in `flags` makes equal.
pub fn fold(letter: char, flags: u32) -> char {
    // Only U+0130 has a longer full mapping, and its simple mapping is the first character.
    let lower = |letter: char| letter.to_lowercase().next().expect("a mapping");
    match flags & (BSV_CASE_ASCII | BSV_CASE_FOLD | BSV_CASE_LOWER) {
        0 => letter,
        // The library's tables are those of Unicode 16. These gained a case in 17.
        _ if matches!(letter, '\u{A7CE}'..='\u{A7CF}' | '\u{A7D2}'..='\u{A7D5}' | '\u{16EA0}'..='\u{16ED3}') => letter,
        BSV_CASE_ASCII => letter.to_ascii_lowercase(),
        BSV_CASE_LOWER => lower(letter),
        // Simple folding joins what upper-casing and then lower-casing joins, with five exceptions.
        _ => match letter {
            'İ' | 'ı' => letter,
            '\u{1FD3}' => '\u{390}',
            '\u{1FE3}' => '\u{3B0}',
            '\u{FB05}' => '\u{FB06}',
            _ if letter.to_uppercase().len() > 1 => lower(letter),
            _ => lower(letter.to_uppercase().next().expect("a mapping")),
        },
    }
}

/// Stray bytes that only an escape kept apart are one character once it is gone.
fn join_strays(tokens: &[Token]) -> Vec<Token> {
    let stray = |token: &Token| if let Token::Literal(Unit::Byte(byte)) = token { Some(*byte) } else { None };
    let join = |run: &[Token]| match run.iter().map(stray).collect::<Option<Vec<_>>>() {
        Some(bytes) => Unit::all(&bytes).map(Token::Literal).collect(),
        None => run.to_vec(),
    };
    tokens.chunk_by(|a, b| stray(a).is_some() == stray(b).is_some()).flat_map(join).collect()
}

#[derive(Clone)]
pub struct Matcher {
    pub tokens: Vec<Token>,
    flags: u32,
    /// Literals are compared, and wildcards advance, a byte at a time.
    literal_bytes: bool,
    wildcard_bytes: bool,
}

impl Matcher {
    /// `None` if the pattern is malformed.
    pub fn new(kind: u32, text: &[u8], escape: u32, flags: u32) -> Option<Self> {
        let binary = flags & BSV_BINARY != 0;
        let unicode_case = flags & (BSV_CASE_FOLD | BSV_CASE_LOWER) != 0;
        if binary && unicode_case && str::from_utf8(text).is_err() {
            return None;
        }
        let mut units = Unit::all(text);
        let mut tokens = Vec::new();
        while let Some(unit) = units.next() {
            tokens.push(match unit {
                _ if kind != BSV_PATTERN_LIKE => Token::Literal(unit),
                Unit::Char(letter) if escape != 0 && u32::from(letter) == escape => {
                    let next = units.next()?;
                    let special = next == unit || matches!(next, Unit::Char('%' | '_'));
                    (special || flags & BSV_STRICT_ESCAPE == 0).then_some(Token::Literal(next))?
                }
                Unit::Char('%') => Token::Any,
                Unit::Char('_') => Token::One,
                _ => Token::Literal(unit),
            });
        }
        let mut tokens = join_strays(&tokens);
        if matches!(kind, BSV_PATTERN_CONTAINS | BSV_PATTERN_SUFFIX) {
            tokens.insert(0, Token::Any);
        }
        if matches!(kind, BSV_PATTERN_CONTAINS | BSV_PATTERN_PREFIX) {
            tokens.push(Token::Any);
        }
        let literal_bytes = !unicode_case && (binary || !tokens.contains(&Token::One));
        Some(Self { tokens, flags, literal_bytes, wildcard_bytes: binary || literal_bytes })
    }

    pub fn matches(&self, row: &[u8]) -> bool {
        let step = |at: usize| {
            let rest = row.get(at..).filter(|rest| !rest.is_empty())?;
            Some(at + if self.wildcard_bytes { 1 } else { Unit::first(rest).size() })
        };
        let mut reached = vec![0];
        for &token in &self.tokens {
            let Some(&first) = reached.iter().min() else { return false };
            reached = match token {
                Token::Any => std::iter::successors(Some(first), |&at| step(at)).collect(),
                Token::One => reached.into_iter().filter_map(step).collect(),
                Token::Literal(unit) => {
                    reached.into_iter().filter_map(|at| Some(at + self.literal(unit, &row[at..])?)).collect()
                }
            };
        }
        reached.contains(&row.len())
    }

    /// How many bytes at the start of `rest` equal `unit`.
    fn literal(&self, unit: Unit, rest: &[u8]) -> Option<usize> {
        let &byte = rest.first()?;
        match (unit, Unit::first(rest)) {
            (Unit::Byte(stray), _) if self.literal_bytes => (stray == byte).then_some(1),
            (Unit::Char(a), Unit::Char(b)) => (fold(a, self.flags) == fold(b, self.flags)).then_some(b.len_utf8()),
            (a, b) => (a == b).then_some(1),
        }
    }
}
