//! Long lists of patterns, under every case rule.

use bitsieve::*;

use crate::cases::{known_text, random, sample, scaled};
use crate::support::abi::refused;
use crate::support::oracle::pattern::CASES;
use crate::support::predicate::{Pattern, Predicate};
use crate::support::rng::Rng;
use crate::support::scenario::lists::{self, LITERAL_KINDS};
use crate::support::structured::{Family, Letters};
use crate::support::tree::{Operand, Tree, explain};
use crate::support::value::{Type, Value};

/// `texts`, among enough others that the list needs a table.
fn long_list(kind: u32, texts: &[&[u8]], flags: u32) -> Pattern {
    let others = (100..140).map(|number| Value::text(format!("#{number}#")));
    Pattern { kind, texts: texts.iter().map(Value::text).chain(others).collect(), escape: 0, flags }
}

#[test]
fn structured_lists() {
    random(500, lists::answers);
}

/// With an alphabet of every byte, these needles outgrow the automaton's table.
#[test]
fn ten_thousand_members() {
    let rng = &mut Rng::seeded(3);
    for (kind, flags) in sample(LITERAL_KINDS.into_iter().flat_map(|kind| [(kind, 0), (kind, BSV_CASE_FOLD)])) {
        let letters = Letters::draw(&mut Rng::new(&[if flags == 0 { 6 } else { 4 }], 0));
        let texts = Family::Unrelated.texts(rng, &letters, scaled(10_000));
        lists::check(rng, &letters, &[(kind, texts)], flags, 1000);
    }
}

#[test]
fn members_around_the_longest_that_is_folded_at_once() {
    let rng = &mut Rng::seeded(4);
    for (kind, flags) in sample(LITERAL_KINDS.into_iter().flat_map(|kind| CASES.map(|flags| (kind, flags)))) {
        let letters = Letters::draw(&mut Rng::new(&[rng.pick(&[1, 4])], 0));
        let texts = (1015..1035).chain([5, 6, 3000]).map(|size| letters.word(rng, size)[..size].to_vec()).collect();
        lists::check(rng, &letters, &[(kind, texts)], flags, 60);
    }
}

#[test]
fn cases_of_another_length_match_in_either_direction() {
    for kind in LITERAL_KINDS {
        let texts = ["kelvin", "\u{212a}m", "maſs", "ⱥb", "STRAẞE", "Москва"].map(str::as_bytes);
        let yes = ["\u{212a}ELVIN", "km", "MASS", "maſſ", "ȺB", "straße", "мОСКВА"];
        let no = ["kelvİn", "strasse", "ab", "москв", ""];
        known_text(&Predicate::Match(long_list(kind, &texts, BSV_CASE_FOLD)), &yes, &no);
    }
}

#[test]
fn a_stray_byte_is_a_character_of_its_own() {
    let list = |text: &[u8]| Predicate::Match(long_list(BSV_PATTERN_CONTAINS, &[text], BSV_CASE_LOWER));
    known_text::<&[u8]>(&list(b"a\xc3"), &[b"A\xc3", b"a\xc3b"], &["aé".as_bytes(), b"a\xf9\x83"]);
    known_text::<&[u8]>(&list(b"ab"), &[b"\xc3AB", b"ab\xc3"], &[b"a\xc3b", b"a\xa9b"]);
}

/// No byte is then left to fill the end of a row up with.
#[test]
fn needles_that_use_every_byte() {
    let texts: Vec<_> = (0..=255u8).map(|byte| [b'<', byte]).collect();
    let list = long_list(BSV_PATTERN_CONTAINS, &texts.iter().map(|text| &text[..]).collect::<Vec<_>>(), 0);
    known_text(&Predicate::Match(list), &["<\0", "fifteen letters<>"], &["<", "", "more than a turn, then <"]);
}

#[test]
fn a_malformed_member_is_blamed_by_its_row() {
    let texts =
        vec![Value::Null, Value::text("a"), Value::text("a"), Value::Null, Value::text("z\\"), Value::text("b\\")];
    let pattern = Pattern { kind: BSV_PATTERN_LIKE, texts, escape: '\\'.into(), flags: 0 };
    assert_eq!(refused(pattern.compile(&mut Rng::seeded(0)), BSV_ERROR_PATTERN).row, Some(4));
}

#[test]
fn a_plan_names_the_method() {
    let plan = |pattern| {
        let tree = Tree::test(Type::Bytes, Predicate::Match(pattern), vec![Operand::Column(0)]);
        explain(&tree.compile(&mut Rng::seeded(0)).expect("a filter"))
    };
    let methods = ["Aho-Corasick", "hash table of prefixes", "hash table of suffixes", "hash table of exact texts"];
    for (kind, method) in LITERAL_KINDS.into_iter().zip(methods) {
        for flags in CASES {
            let plan = plan(long_list(kind, &[], flags));
            assert!(plan.contains(method), "{plan}");
        }
    }
    // The one needle that is in all the others makes them redundant.
    let plan = plan(long_list(BSV_PATTERN_CONTAINS, &[b"#"], 0));
    assert!(plan.contains("(substring search)"), "{plan}");
}
