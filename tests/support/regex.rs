//! Random regular expressions, with an oracle that follows every position that each part can reach.

use std::collections::BTreeSet;
use std::fmt;

use bitsieve::*;

use super::call::Call;
use super::column::{Column, Shape};
use super::cost::{Compilation, REGEX_CONSTANT};
use super::oracle::pattern::fold;
use super::predicate::{Pattern, Predicate};
use super::rng::Rng;
use super::value::{Type, Value};

pub const DIALECTS: [u32; 2] = [BSV_PATTERN_REGEX_RE2, BSV_PATTERN_REGEX_JAVA];

/// Few enough to meet often, with every size of character, each line end, and cases of other sizes.
const CHARACTERS: [char; 22] = [
    'a', 'b', 'k', 'a', 'b', 'A', 'K', '1', ' ', '_', '%', '\\', '.', '\n', '\r', '\x0B', '\u{85}', 'é', 'É',
    '\u{212A}', '東', '😀',
];

/// A class, and whether it holds a character in RE2 or, given `true`, in Java.
type Named = (&'static str, fn(char, bool) -> bool);

const CLASSES: [Named; 8] = [
    (r"\d", |letter, _| letter.is_ascii_digit()),
    (r"\w", |letter, _| is_word(letter)),
    (r"\s", |letter, is_java| letter.is_ascii_whitespace() || is_java && letter == '\x0B'),
    (r"\p{L}", |letter, _| letter.is_alphabetic()),
    ("ab", |letter, _| "ab".contains(letter)),
    ("a-k", |letter, _| ('a'..='k').contains(&letter)),
    ("Kk", |letter, _| "Kk".contains(letter)),
    ("é東", |letter, _| "é東".contains(letter)),
];

fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

#[derive(Clone)]
enum Part {
    Character(char),
    Class { class: Named, is_negated: bool },
    Dot { matches_all: bool },
    Start,
    End,
    Dollar,
    Boundary,
    Repeat(Box<Part>, usize, Option<usize>),
    Sequence(Vec<Part>),
    Alternation(Vec<Part>),
}

impl Part {
    fn draw(rng: &mut Rng, depth: usize) -> Self {
        let parts = |rng: &mut Rng, most| (0..rng.between(1, most)).map(|_| Self::draw(rng, depth - 1)).collect();
        match rng.below(if depth == 0 { 8 } else { 14 }) {
            0..5 => Self::Sequence((0..rng.between(1, 3)).map(|_| Self::Character(rng.pick(&CHARACTERS))).collect()),
            5 | 6 => Self::Class { class: rng.pick(&CLASSES), is_negated: rng.one_in(4) },
            7 => Self::Dot { matches_all: rng.one_in(2) },
            8 | 9 => {
                let (min, max) =
                    rng.pick(&[(0, None), (1, None), (0, Some(1)), (2, Some(3)), (2, None), (9, Some(22))]);
                Self::Repeat(Box::new(Self::draw(rng, if min > 2 { 0 } else { depth - 1 })), min, max)
            }
            10 => Self::Alternation(parts(rng, 3)),
            _ => Self::Sequence(parts(rng, 4)),
        }
    }

    /// Assertions stay at the top level, where both dialects take them.
    fn draw_whole(rng: &mut Rng) -> Self {
        let mut parts = Vec::from_iter(rng.one_in(5).then_some(Self::Start));
        for _ in 0..rng.between(1, 3) {
            parts.extend(rng.one_in(8).then_some(Self::Boundary));
            parts.push(Self::draw(rng, 2));
        }
        parts.extend(rng.one_in(3).then(|| rng.pick(&[Self::Dollar, Self::End, Self::Boundary])));
        Self::Sequence(parts)
    }

    /// Appends text that is likely to match.
    fn sample(&self, rng: &mut Rng, rules: Rules, text: &mut String) {
        match self {
            Self::Character(letter) => text.push(*letter),
            Self::Class { .. } | Self::Dot { .. } => {
                text.extend((0..20).map(|_| rng.pick(&CHARACTERS)).find(|&letter| rules.accepts(self, letter)));
            }
            Self::Dollar => text.push_str(rng.pick(&["", "\n", "\r\n", "\r", "\u{2028}", "\n\n"])),
            Self::Boundary => text.push_str(rng.pick(&["", " "])),
            Self::Start | Self::End => {}
            Self::Repeat(body, min, max) => {
                (0..rng.between(*min, max.unwrap_or(min + 3))).for_each(|_| body.sample(rng, rules, text));
            }
            Self::Sequence(parts) => parts.iter().for_each(|part| part.sample(rng, rules, text)),
            Self::Alternation(parts) => parts[rng.below(parts.len())].sample(rng, rules, text),
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Character(letter @ ('\\' | '.')) => write!(f, r"\{letter}"),
            Self::Character(letter) => write!(f, "{letter}"),
            Self::Class { class, is_negated } => write!(f, "[{}{}]", if *is_negated { "^" } else { "" }, class.0),
            Self::Dot { matches_all } => f.write_str(if *matches_all { "(?s:.)" } else { "." }),
            Self::Start => f.write_str("^"),
            Self::End => f.write_str(r"\z"),
            Self::Dollar => f.write_str("$"),
            Self::Boundary => f.write_str(r"\b"),
            Self::Repeat(body, min, None) => write!(f, "({body}){{{min},}}"),
            Self::Repeat(body, min, Some(max)) => write!(f, "({body}){{{min},{max}}}"),
            Self::Sequence(parts) => parts.iter().try_for_each(|part| write!(f, "{part}")),
            Self::Alternation(parts) => {
                write!(f, "(?:{})", parts.iter().map(Self::to_string).collect::<Vec<_>>().join("|"))
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Rules {
    is_java: bool,
    /// A case flag, or 0.
    case: u32,
}

impl Rules {
    fn is_line_end(self, letter: char) -> bool {
        letter == '\n' || self.is_java && "\r\u{85}\u{2028}\u{2029}".contains(letter)
    }

    fn accepts(self, part: &Part, letter: char) -> bool {
        let is_same = |other: char| fold(other, self.case) == fold(letter, self.case);
        match part {
            Part::Character(other) => is_same(*other),
            Part::Class { class, is_negated } => {
                let mut cases = CHARACTERS.into_iter().filter(|&other| is_same(other)).chain([letter]);
                cases.any(|case| class.1(case, self.is_java)) != *is_negated
            }
            Part::Dot { matches_all } => *matches_all || !self.is_line_end(letter),
            _ => unreachable!("it is no single character"),
        }
    }

    /// Where `part` can end if it starts at any of `starts`. `None` in the row is an invalid sequence.
    fn ends(self, part: &Part, row: &[Option<char>], starts: BTreeSet<usize>) -> BTreeSet<usize> {
        let keep = |test: &dyn Fn(usize) -> bool| starts.iter().copied().filter(|&at| test(at)).collect();
        let letter = |at: usize| row.get(at).copied().flatten();
        match part {
            Part::Start => keep(&|at| at == 0),
            Part::Dollar if self.is_java => keep(&|at| match row[at..] {
                [] | [Some('\r'), Some('\n')] => true,
                [Some('\n')] => letter(at.wrapping_sub(1)) != Some('\r'),
                [Some(last)] => self.is_line_end(last),
                _ => false,
            }),
            Part::End | Part::Dollar => keep(&|at| at == row.len()),
            Part::Boundary => {
                keep(&|at| letter(at.wrapping_sub(1)).is_some_and(is_word) != letter(at).is_some_and(is_word))
            }
            Part::Sequence(parts) => parts.iter().fold(starts, |starts, part| self.ends(part, row, starts)),
            Part::Alternation(parts) => parts.iter().flat_map(|part| self.ends(part, row, starts.clone())).collect(),
            Part::Repeat(body, min, max) => {
                let mut fresh = (0..*min).fold(starts, |starts, _| self.ends(body, row, starts));
                let mut all = fresh.clone();
                for _ in *min..max.unwrap_or(usize::MAX) {
                    fresh = &self.ends(body, row, fresh) - &all;
                    if fresh.is_empty() {
                        break;
                    }
                    all.extend(&fresh);
                }
                all
            }
            Part::Character(_) | Part::Class { .. } | Part::Dot { .. } => {
                let passes = |&at: &usize| letter(at).is_some_and(|letter| self.accepts(part, letter));
                starts.iter().copied().filter(passes).map(|at| at + 1).collect()
            }
        }
    }

    fn matches(self, part: &Part, row: &[u8]) -> bool {
        let invalid = self.is_java.then_some(char::REPLACEMENT_CHARACTER);
        let mut letters = Vec::new();
        for chunk in row.utf8_chunks() {
            letters.extend(chunk.valid().chars().map(Some));
            letters.extend(chunk.invalid().first().map(|_| invalid));
        }
        !self.ends(part, &letters, (0..=letters.len()).collect()).is_empty()
    }
}

/// A near match, between fillers that are sometimes long enough to be skipped.
fn draw_row(rng: &mut Rng, part: &Part, rules: Rules) -> Vec<u8> {
    let filler = |rng: &mut Rng| -> String {
        let letters: &[char] = if rng.one_in(2) { &CHARACTERS } else { &['x', '-'] };
        (0..rng.up_to(&[0, 0, 3, 20, 150])).map(|_| rng.pick(letters)).collect()
    };
    let mut text = filler(rng);
    if !rng.one_in(4) {
        part.sample(rng, rules, &mut text);
    }
    let mut row = (text + &filler(rng)).into_bytes();
    if !row.is_empty() && rng.one_in(3) {
        let at = rng.below(row.len());
        match rng.below(3) {
            0 => drop(row.remove(at)),
            1 => row.insert(at, rng.pick(b"a \n\xFF")),
            _ => row[at] = row[at].to_ascii_uppercase(),
        }
    }
    row
}

/// One expression or a list, in either dialect, on any layout.
pub fn scenario(rng: &mut Rng) {
    let kind = rng.pick(&DIALECTS);
    let is_java = kind == BSV_PATTERN_REGEX_JAVA;
    let ignoring_case = if is_java { BSV_CASE_ASCII } else { BSV_CASE_FOLD };
    let rules = Rules { is_java, case: if rng.one_in(3) { ignoring_case } else { 0 } };
    let parts: Vec<Part> = (0..rng.pick(&[1, 1, 1, 1, 2, 5])).map(|_| Part::draw_whole(rng)).collect();
    let is_inline = rules.case != 0 && rng.one_in(2);
    let texts =
        parts.iter().map(|part| Value::text(format!("{}{part}", if is_inline { "(?i)" } else { "" }))).collect();
    let pattern = Pattern { kind, texts, escape: 0, flags: if is_inline { 0 } else { rules.case } };

    let mut bulk = rng.fork();
    let distinct: Vec<_> = parts.iter().cycle().take(30).map(|part| draw_row(&mut bulk, part, rules)).collect();
    let rows = rng.up_to(&[5, 70, 400]);
    let values = (0..rows).map(|_| if bulk.one_in(30) { Value::Null } else { Value::text(bulk.pick(&distinct)) });
    let values = values.collect();
    let call = Call::draw(rng, rows);
    let shape = Shape::draw(rng, Type::Bytes);
    let column = Column::new(rng, Type::Bytes, shape, values, &call.live);

    let mut known = std::collections::HashMap::new();
    let truths = column.values.iter().map(|value| {
        let row = value.bytes()?;
        Some(*known.entry(row).or_insert_with(|| parts.iter().any(|part| rules.matches(part, row))))
    });
    Predicate::Match(pattern).check_against(rng, &[&column], &call, &truths.collect::<Vec<_>>());
}

/// Any `text` at all stays within the bound on memory. It is refused for a stated reason, or else matches the same rows
/// with its shortcuts as without.
pub fn arbitrary(rng: &mut Rng, text: &[u8], rows: &[&[u8]]) {
    let kind = rng.pick(&DIALECTS);
    let (status, _) = Compilation::pattern(kind, text, 0).within_bound("an expression", REGEX_CONSTANT);
    if status != BSV_OK {
        return assert!([BSV_ERROR_PATTERN, BSV_ERROR_UNSUPPORTED, BSV_ERROR_LIMIT].contains(&status), "{status}");
    }
    let pattern = Pattern::new(kind, text, 0);
    // This branch never matches, and has no literal, so every row goes through an automaton from its start.
    let plain = Pattern::new(kind, [br"\b\b.\A|", text].concat(), 0);
    let Ok(plain) = plain.compile(rng) else { return };
    let values: Vec<_> = rows.iter().map(Value::text).collect();
    let shape = Shape::draw(rng, Type::Bytes);
    let column = Column::of(rng, Type::Bytes, shape, &values);
    let call = Call::plain(rows.len());
    // SAFETY: the column and the pattern are alive.
    let answer = call.run(rng, None, |tail| unsafe {
        bsv_match(&column.raw, plain.raw, tail.flags, tail.selection, tail.out, tail.error)
    });
    let answer = answer.expect("a valid column");
    let truths: Vec<_> = (0..rows.len()).map(|row| answer.truth(row)).collect();
    Predicate::Match(pattern).check_against(rng, &[&column], &call, &truths);
}
