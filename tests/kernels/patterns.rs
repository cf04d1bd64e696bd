//! `bsv_pattern_new`, `bsv_pattern_any_new` and `bsv_match`.

use bitsieve::*;

use crate::cases::{known, known_text, random, sample, scaled};
use crate::support::abi::refused;
use crate::support::call::Call;
use crate::support::column::{Column, Layout};
use crate::support::oracle::pattern::{CASES, fold};
use crate::support::predicate::{Pattern, Predicate};
use crate::support::rng::Rng;
use crate::support::scenario::text;
use crate::support::value::{Type, Value};

pub fn like(text: impl AsRef<[u8]>, flags: u32) -> Predicate {
    Predicate::Match(Pattern::new(BSV_PATTERN_LIKE, text, flags))
}

#[test]
fn random_patterns() {
    random(4000, text::pattern);
}

/// A search of a whole block by bytes must leave the rows that match only through a case of another length.
#[test]
fn a_few_long_cases_among_many_rows() {
    random(60, |rng| {
        let pattern = like(rng.pick(&["%desk%", "%risks%", "%es%", "%a%desk%", "%de_k%"]), BSV_CASE_FOLD);
        let filler = rng.pick(&["a plain row of text", "a row in which é is common"]);
        let hits = ["a DESK", "a des\u{212A} in a long row", "a de\u{17F}k", "the ri\u{17F}KS of it", "\u{212A}"];
        let rows = rng.pick(&[200, 700, 4096 + 300]);
        let one_in = rng.pick(&[3, 50, 400]);
        let mut bulk = rng.fork();
        let values =
            (0..rows).map(|_| Value::text(if bulk.one_in(one_in) { bulk.pick(&hits) } else { filler })).collect();
        let call = Call::draw(rng, rows);
        let layout = rng.pick(&[Layout::Offsets32, Layout::ArrowView, Layout::PointerView]);
        let column = Column::new(rng, Type::Bytes, layout, values, &call.live);
        pattern.check(rng, &[&column], &call);
    });
}

#[test]
fn random_lists_of_patterns() {
    random(1200, text::many_patterns);
}

#[test]
fn random_texts_as_patterns() {
    const PIECES: [&[u8]; 14] = [
        b"a",
        b"%",
        b"_",
        b"\\",
        b"k",
        b"K",
        b"\xE2\x84\xAA",
        b"\xC3",
        b"\xA9",
        b"\xC3\xA9",
        b"\xE2\x84",
        b"\xF0\x9F\x98\x80",
        b"\0",
        b"%",
    ];
    random(4000, |rng| {
        let texts: Vec<Vec<u8>> =
            (0..12).map(|_| (0..rng.below(7)).flat_map(|_| rng.pick(&PIECES)).copied().collect()).collect();
        text::arbitrary_pattern(rng, &texts[0], &texts.iter().map(|text| &text[..]).collect::<Vec<_>>());
    });
}

/// Every string of up to `longest` of `pieces`.
fn words(pieces: &[&str], longest: u32) -> Vec<String> {
    let spell = |(size, number): (u32, usize)| {
        (0..size).map(|at| pieces[number / pieces.len().pow(at) % pieces.len()]).collect()
    };
    (0..=longest).flat_map(|size| (0..pieces.len().pow(size)).map(move |number| (size, number))).map(spell).collect()
}

#[test]
fn every_short_pattern_on_every_short_row() {
    let rng = &mut Rng::seeded(1);
    let values: Vec<_> = words(&["k", "é", "\u{212A}"], 4).into_iter().map(Value::text).collect();
    let columns = Layout::STRINGS.map(|layout| Column::of(rng, Type::Bytes, layout, &values));
    for text in sample(words(&["k", "é", "%", "_"], 5)) {
        for flags in [0, BSV_BINARY | rng.pick(&CASES), rng.pick(&CASES[1..])] {
            let column = &columns[rng.below(columns.len())];
            like(&text, flags).check(rng, &[column], &Call::plain(values.len()));
        }
    }
}

#[test]
fn the_table_of_case_rules() {
    let pairs = [("ſ", "s"), ("İ", "i"), ("\u{212A}", "k"), ("ß", "ss"), ("A", "a"), ("@", "`"), ("[", "{")];
    let rules = [
        (BSV_CASE_ASCII, [false, false, false, false, true, false, false]),
        (BSV_CASE_FOLD, [true, false, true, false, true, false, false]),
        (BSV_CASE_LOWER, [false, true, true, false, true, false, false]),
    ];
    for (flags, answers) in rules {
        for ((a, b), equal) in sample(pairs.into_iter().zip(answers)) {
            for (text, row) in [(a, b), (b, a)] {
                known(Type::Bytes, &like(text, flags), &[], &[(Value::text(row), Some(equal))]);
                let long = Value::text(format!("a long row with <{row}> in it"));
                known(Type::Bytes, &like(format!("%<{text}>%"), flags), &[], &[(long, Some(equal))]);
            }
        }
    }
}

#[test]
fn every_cased_character_finds_its_kin() {
    let rng = &mut Rng::seeded(2);
    let has_case = |letter: &char| !letter.to_lowercase().eq([*letter]) || !letter.to_uppercase().eq([*letter]);
    let mut letters: Vec<_> = sample('\0'..'\u{1F000}').into_iter().filter(has_case).collect();
    if char::UNICODE_VERSION.0 > 17 {
        // The oracle's tables are the compiler's, and new cases are given in Latin Extended-D and in new scripts.
        letters.retain(|letter| {
            letter.to_uppercase().all(|upper| !matches!(upper, '\u{A7C0}'..='\u{A7FF}' | '\u{10500}'..))
        });
    }
    // Kin lie together in this order, so a window of rows holds them all.
    letters.sort_by_key(|&letter| {
        fold(fold(letter, BSV_CASE_LOWER).to_uppercase().next().expect("a mapping"), BSV_CASE_FOLD)
    });
    for (index, letter) in letters.iter().enumerate() {
        let window = &letters[index.saturating_sub(8)..letters.len().min(index + 9)];
        let values: Vec<_> = window.iter().map(|letter| Value::text(format!("0123456789{letter}0123456789"))).collect();
        let column = Column::of(rng, Type::Bytes, Layout::Offsets32, &values);
        for flags in [BSV_CASE_FOLD, BSV_CASE_LOWER] {
            like(format!("%{letter}%"), flags).check(rng, &[&column], &Call::plain(values.len()));
        }
    }
}

#[test]
fn any_character_can_be_the_escape() {
    let escaped = |text: &str, escape: char, flags| {
        Predicate::Match(Pattern { escape: escape.into(), ..Pattern::new(BSV_PATTERN_LIKE, text, flags) })
    };
    known_text(&escaped("a%%_", '%', 0), &["a%x"], &["ax", "abx"]);
    known_text(&escaped("%___%", '_', 0), &["_%", "a_%"], &["abc", "a_"]);
    known_text(&escaped("😀%%", '😀', 0), &["%", "%a"], &["😀", "a"]);
    known_text(&escaped("a\\%", '\0', 0), &["a\\", "a\\b"], &["a%"]);
    known_text(&escaped("\\a", '\\', 0), &["a"], &["\\a"]);
    // The escape is read before case is folded.
    known_text(&escaped("x%X%", 'x', BSV_CASE_FOLD), &["%x", "%Xy"], &["%%", "xx"]);
}

#[test]
fn an_underscore_is_a_character_or_a_byte() {
    known_text::<&[u8]>(
        &like("a_", 0),
        &["aé".as_bytes(), b"a\xC3", b"a\xFF"],
        &[b"a", b"a\xE2\x84", b"a\xC3\xA9\xA9"],
    );
    known_text(&like("a__", BSV_BINARY), &["aé", "abc"], &["ab", "aéé"]);
}

#[test]
fn a_malformed_pattern_is_refused_with_its_position() {
    let rng = &mut Rng::seeded(3);
    let padding = "é".repeat(20);
    for (text, flags) in [(&b"\\"[..], 0), (b"\\xyz", BSV_STRICT_ESCAPE), (b"\xFFxyz", BSV_BINARY | BSV_CASE_FOLD)] {
        let pattern = Pattern::new(BSV_PATTERN_LIKE, [padding.as_bytes(), text].concat(), flags);
        let failure = refused(pattern.compile(rng), BSV_ERROR_PATTERN);
        assert!(failure.message.contains("40"), "{failure:?}");
    }
    let texts = ["a%", "b%", "c\\"].map(Value::text).to_vec();
    let list = Pattern { texts, ..Pattern::new(BSV_PATTERN_LIKE, "", 0) };
    assert_eq!(refused(list.compile(rng), BSV_ERROR_PATTERN).row, Some(2));
}

#[test]
fn the_size_limit_is_exact_and_counts_all_texts() {
    let (rng, limit) = (&mut Rng::seeded(4), BSV_MAX_PATTERN_SIZE);
    assert!(limit >= 1 << 20);
    let text = vec![b'a'; limit + 1];
    refused(Pattern::new(BSV_PATTERN_LIKE, &text, 0).compile(rng), BSV_ERROR_LIMIT);
    let texts = [&text[..limit / 2], &text[limit / 2..]].map(Value::text).to_vec();
    refused(Pattern { texts, ..Pattern::new(BSV_PATTERN_CONTAINS, "", 0) }.compile(rng), BSV_ERROR_LIMIT);

    let size = scaled(limit).min(limit);
    let column = Column::of(rng, Type::Bytes, Layout::Offsets32, &[&text[..size], &text[..size - 1]].map(Value::text));
    let longest = Predicate::Match(Pattern::new(BSV_PATTERN_CONTAINS, &text[..size], 0));
    longest.check_against(rng, &[&column], &Call::plain(2), &[Some(true), Some(false)]);
}

/// A matcher that backtracked or recursed would never finish these.
#[test]
fn thousands_of_wildcards() {
    let rng = &mut Rng::seeded(5);
    let values = ["a".repeat(4000) + "b", "a".repeat(4000), "a".repeat(999) + "b"].map(Value::text);
    let column = Column::of(rng, Type::Bytes, Layout::Offsets32, &values);
    for (piece, flags) in [("%a", 0), ("%a_", 0), ("%_", BSV_BINARY), ("%A", BSV_CASE_FOLD)] {
        let truths = [Some(true), Some(false), Some(false)];
        like(piece.repeat(1000) + "%b%", flags).check_against(rng, &[&column], &Call::plain(3), &truths);
    }
}

#[test]
fn thousands_of_needles() {
    let rng = &mut Rng::seeded(6);
    let count = scaled(5000);
    let values: Vec<_> = (0..600).map(|row| Value::text(format!("see <Item {}>", row * count / 100))).collect();
    let truths: Vec<_> =
        (0..600).map(|row| row * count / 100).map(|item| Some(item % 3 == 0 && item / 3 < count)).collect();
    let texts: Vec<_> = (0..count).map(|index| Value::text(format!("<Item {}>", index * 3))).collect();
    for (layout, flags) in Layout::STRINGS.into_iter().zip(CASES) {
        let column = Column::of(rng, Type::Bytes, layout, &values);
        let pattern = Pattern { texts: texts.clone(), ..Pattern::new(BSV_PATTERN_CONTAINS, "", flags) };
        Predicate::Match(pattern).check_against(rng, &[&column], &Call::plain(600), &truths);
    }
}

#[test]
fn a_list_is_null_or_false_as_an_or_would_be() {
    let list = |texts: Vec<Value>| Predicate::Match(Pattern { texts, ..Pattern::new(BSV_PATTERN_PREFIX, "", 0) });
    let rows = |answers: [_; 3]| {
        [Value::text("ab"), Value::text("b"), Value::Null].into_iter().zip(answers).collect::<Vec<_>>()
    };
    known(Type::Bytes, &list(vec![Value::text("a"), Value::Null]), &[], &rows([Some(true), None, None]));
    known(Type::Bytes, &list(Vec::new()), &[], &rows([Some(false); 3]));
}

/// The automaton reports its leftmost hit, which here runs past the row and overlaps a true one.
#[test]
fn a_long_needle_across_two_rows_hides_no_short_one() {
    let texts = ["abcd", "bc", "00", "11", "22", "33", "44", "55", "66", "77"].map(Value::text).to_vec();
    let list = Predicate::Match(Pattern { texts, ..Pattern::new(BSV_PATTERN_CONTAINS, "", 0) });
    let rows = [("a long row, to abc", true), ("d starts a long row, to ab", false), ("cd starts a long row", false)];
    known(Type::Bytes, &list, &[], &rows.map(|(row, truth)| (Value::text(row), Some(truth))));
}
