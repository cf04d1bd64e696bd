//! Patterns, and rows that match them, nearly match them, or match only across a row's end.

use bitsieve::*;

use super::with_nulls;
use crate::support::oracle::pattern::{CASES, KINDS, Matcher, Token, Unit};
use crate::support::predicate::Pattern;
use crate::support::rng::Rng;
use crate::support::value::Value;

/// Characters that some case rule equates, most of them across UTF-8 lengths.
const VARIANTS: [&str; 11] =
    ["kK\u{212A}", "sSſ", "iIİı", "ßẞ", "σςΣ", "Ⱥⱥ", "åÅ\u{212B}", "éÉ", "Ǆǅǆ", "𐐀𐐨", "ωΩ\u{2126}"];

/// Bytes that are not UTF-8, or only in the right company: cut, overlong, a surrogate, past U+10FFFF.
const BROKEN: [&[u8]; 12] = [
    b"\x80",
    b"\xBE",
    b"\xA9",
    b"\xC3",
    b"\xE2\x84",
    b"\xAA",
    b"\xF0\x9F\x98",
    b"\xFF",
    b"\xC1\xAB",
    b"\xE0\x81\xAB",
    b"\xED\xA0\x80",
    b"\xF4\x90\x80\x80",
];

/// The pieces that patterns and rows are made of.
pub struct Alphabet(Vec<Vec<u8>>);

impl Alphabet {
    pub fn draw(rng: &mut Rng, valid_only: bool) -> Self {
        let letters = match rng.below(10) {
            0 => "ab".to_string(),
            1 => "aaaaaaaaaaaaaaab".to_string(),
            2 | 3 => "etaoin shrdlu cmfwyp vbgkqjxz ETAS.,0159".to_string(),
            4 => "aAzZ@[`{ \0".to_string(),
            5 => "ab%_\\\n\0#".to_string(),
            6 => "aksiKSI".to_string(),
            7 => "aé€😀É\n".to_string(),
            8 => format!("a{}{}", rng.pick(&VARIANTS), rng.pick(&VARIANTS)),
            _ => VARIANTS.concat(),
        };
        let mut pieces: Vec<_> = letters.chars().map(|letter| letter.to_string().into_bytes()).collect();
        if !valid_only && rng.one_in(4) {
            pieces.extend((0..3).map(|_| rng.pick(&BROKEN).to_vec()));
        }
        Self(pieces)
    }

    fn push(&self, rng: &mut Rng, count: usize, text: &mut Vec<u8>) {
        for _ in 0..count {
            text.extend_from_slice(&self.0[rng.below(self.0.len())]);
        }
    }

    /// A literal of up to `longest` pieces, sometimes periodic but for one piece.
    pub fn literal(&self, rng: &mut Rng, longest: usize) -> Vec<u8> {
        let count = if rng.one_in(20) { 0 } else { rng.between(1, longest) };
        let mut text = Vec::new();
        if count <= 8 {
            self.push(rng, count, &mut text);
        } else if rng.one_in(3) {
            let period = rng.between(1, 3);
            self.push(rng, period, &mut text);
            let before = rng.below(count / period);
            let (mut head, tail) = (text.repeat(before), text.repeat(count / period - before));
            self.push(rng, 1, &mut head);
            text = [head, tail].concat();
        } else {
            self.push(&mut rng.fork(), count, &mut text);
        }
        text
    }

    /// A well-formed `LIKE` pattern.
    fn like(&self, rng: &mut Rng, escape: u32, longest: usize) -> Vec<u8> {
        let escape = char::from_u32(escape).filter(|&escape| escape != '\0');
        let wildcards: &[&str] =
            rng.pick(&[&["%"][..], &["%", "_"], &["%", "%", "_", "__", "%_", "_%", "%%", "_%_"], &["_"]]);
        let mut text = Vec::new();
        let wildcard = |rng: &mut Rng, text: &mut Vec<u8>| {
            text.extend(rng.pick(wildcards).bytes().filter(|&byte| Some(byte.into()) != escape));
        };
        for part in 0..=rng.up_to(&[0, 1, 2, 6]) {
            if part > 0 || !rng.one_in(3) {
                wildcard(rng, &mut text);
            }
            for chunk in self.literal(rng, longest).utf8_chunks() {
                for letter in chunk.valid().chars() {
                    let escape = escape.filter(|&escape| [escape, '%', '_'].contains(&letter));
                    escape.into_iter().chain([letter]).for_each(|letter| Unit::Char(letter).push_to(&mut text));
                }
                text.extend_from_slice(chunk.invalid());
            }
        }
        if !rng.one_in(3) {
            wildcard(rng, &mut text);
        }
        text
    }

    /// A well-formed pattern with `count` texts.
    pub fn pattern(&self, rng: &mut Rng, count: usize) -> Pattern {
        let kind = if rng.one_in(2) {
            rng.pick(&KINDS)
        } else {
            rng.pick(&[BSV_PATTERN_LIKE, BSV_PATTERN_LIKE, BSV_PATTERN_CONTAINS])
        };
        let mut pattern = Pattern::new(kind, "", rng.pick(&[0, 0, 0, BSV_BINARY]));
        pattern.flags |= if rng.one_in(2) { rng.pick(&CASES[1..]) } else { 0 };
        if kind == BSV_PATTERN_LIKE {
            pattern.escape = rng.pick(&['\\', '\\', '\\', '\0', '#', '%', '_', 'a', 'K', 'é', '😀']).into();
            pattern.flags |= rng.flag(BSV_STRICT_ESCAPE);
        }
        let longest = rng.pick(&[2, 4, 4, 8, 8, 16, 40, 40, 300]).min(2000 / count.max(1) + 3);
        // Lists of `%literal%` are the common `LIKE ANY`.
        let wrapped = kind == BSV_PATTERN_LIKE && count > 1 && rng.one_in(2);
        let text = |_| match kind {
            _ if wrapped => Value::text([b"%", &self.literal(rng, longest)[..], b"%"].concat()),
            BSV_PATTERN_LIKE => Value::text(self.like(rng, pattern.escape, longest)),
            _ => Value::text(self.literal(rng, longest)),
        };
        pattern.texts = (0..count).map(text).collect();
        let Pattern { escape, flags, .. } = pattern;
        for text in &mut pattern.texts {
            if text.bytes().and_then(|text| Matcher::new(kind, text, escape, flags)).is_none() {
                *text = Value::text("bb");
            }
        }
        pattern
    }

    /// A text that `matcher` would match if it ignored case.
    fn instance(&self, rng: &mut Rng, matcher: &Matcher, filler: &Filler, vary_case: bool) -> Vec<u8> {
        let mut text = Vec::new();
        for &token in &matcher.tokens {
            match token {
                Token::Any if rng.one_in(3) => {}
                Token::Any => text.extend_from_slice(filler.some(rng)),
                Token::One => self.push(rng, 1, &mut text),
                Token::Literal(Unit::Char(letter)) if vary_case && rng.one_in(2) => {
                    let group = VARIANTS.iter().find(|group| group.contains(letter)).filter(|_| rng.one_in(3));
                    let others: Vec<_> =
                        group.map_or_else(|| letter.to_uppercase().take(1).collect(), |group| group.chars().collect());
                    Unit::Char(rng.pick(&others)).push_to(&mut text);
                }
                Token::Literal(unit) => unit.push_to(&mut text),
            }
        }
        text
    }

    /// How many rows to make, with their filler, so that a column stays near a third of a megabyte.
    pub fn plan(&self, rng: &mut Rng, pattern: &Pattern) -> (usize, Filler) {
        let longest = rng.pick(&[2, 8, 8, 14, 30, 30, 60, 200, 2000, 30_000]).min(rng.max_rows * 3);
        let size: usize = pattern.texts.iter().filter_map(Value::bytes).map(<[u8]>::len).sum();
        let rows = rng.rows() % (1 + 300_000 / (longest + size).max(1) / pattern.texts.len().div_ceil(4).max(1));
        (rows, self.filler(rng, longest))
    }

    /// Filler of up to `longest` pieces: this alphabet's, or a foreign one's so that candidates are rare.
    pub fn filler(&self, rng: &mut Rng, longest: usize) -> Filler {
        let foreign = Alphabet(vec![b"-".to_vec(), b"7".to_vec()]);
        let own_odds = rng.pick(&[1, 1, 1, 30, usize::MAX]);
        let mut bulk = rng.fork();
        let mut filler = Filler { text: Vec::new(), cuts: vec![0], longest };
        for _ in 0..longest + 300 {
            if bulk.one_in(own_odds) { self } else { &foreign }.push(&mut bulk, 1, &mut filler.text);
            filler.cuts.push(filler.text.len());
        }
        filler
    }

    /// Rows of filler, among which instances of `pattern` are absent, rare or common.
    pub fn rows(&self, rng: &mut Rng, pattern: &Pattern, count: usize, filler: &Filler) -> Vec<Value> {
        let matchers = pattern.matchers().expect("a well-formed pattern");
        let odds = rng.pick(&[2, 1, 3, 20, 400, usize::MAX]);
        let vary_case = pattern.flags & (BSV_CASE_ASCII | BSV_CASE_FOLD | BSV_CASE_LOWER) != 0 || rng.one_in(8);
        let empty_odds = rng.pick(&[usize::MAX, usize::MAX, 10, 2]);
        let bulk = &mut rng.fork();
        let mut rows = Vec::with_capacity(count + 1);
        while rows.len() < count {
            if bulk.one_in(empty_odds) {
                rows.push(Value::text(""));
            } else if matchers.is_empty() || !bulk.one_in(odds) {
                rows.push(Value::text(filler.some(bulk)));
            } else {
                let matcher = &matchers[bulk.below(matchers.len())];
                let vary_case = vary_case && bulk.one_in(2);
                let text = self.instance(bulk, matcher, filler, vary_case);
                match bulk.below(6) {
                    0 => rows.push(Value::text(mutate(bulk, &text))),
                    1 => rows.extend(<[_; 2]>::from(text.split_at(bulk.between(0, text.len()))).map(Value::text)),
                    2 => {
                        // The same near miss with no filler, so that the change falls in the pattern.
                        let bare = self.instance(bulk, matcher, &Filler::none(), vary_case);
                        rows.push(Value::text([filler.some(bulk), &mutate(bulk, &bare)].concat()));
                    }
                    _ => rows.push(Value::text(text)),
                }
            }
        }
        rows.truncate(count);
        with_nulls(rng, rows)
    }
}

/// A text to cut pieces from, which is quicker than drawing every byte.
pub struct Filler {
    text: Vec<u8>,
    cuts: Vec<usize>,
    longest: usize,
}

impl Filler {
    fn none() -> Self {
        Self { text: Vec::new(), cuts: vec![0], longest: 0 }
    }

    fn some(&self, rng: &mut Rng) -> &[u8] {
        let count = rng.up_to(&[self.longest, self.longest, self.longest / 8]);
        let first = rng.below(self.cuts.len() - count);
        &self.text[self.cuts[first]..self.cuts[first + count]]
    }
}

/// `text` with one small change, often near an end.
pub fn mutate(rng: &mut Rng, text: &[u8]) -> Vec<u8> {
    let mut text = text.to_vec();
    let Some(last) = text.len().checked_sub(1) else { return vec![rng.pick(b"\0a\xFF")] };
    let at = if rng.one_in(4) { rng.pick(&[last, 0]) } else { rng.between(0, last) };
    match rng.below(7) {
        0 | 1 => text[at] ^= rng.pick(&[1, 0x20, 0x80]),
        2 => text[at] = rng.pick(b"\0\xFF"),
        3 => text.truncate(at),
        4 => text.push(rng.pick(b"\0a\xFF")),
        5 => text.insert(at, text[at]),
        _ => drop(text.remove(at)),
    }
    text
}
