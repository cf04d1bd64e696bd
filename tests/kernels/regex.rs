//! Regular expressions. `tests/dialects` compares them with RE2 and Java themselves.

use bitsieve::*;

use crate::cases::{random, sample};
use crate::support::abi::{Outcome, refused, refused_naming};
use crate::support::allocator::{Limit, metered};
use crate::support::call::Call;
use crate::support::column::{Column, Layout};
use crate::support::predicate::{Pattern, Predicate};
use crate::support::regex::{DIALECTS, arbitrary, scenario};
use crate::support::rng::Rng;
use crate::support::value::{Type, Value};

const RE2: u32 = BSV_PATTERN_REGEX_RE2;
const JAVA: u32 = BSV_PATTERN_REGEX_JAVA;

#[track_caller]
fn check<T: AsRef<[u8]>>(pattern: Pattern, yes: &[T], no: &[T]) {
    let rng = &mut Rng::seeded(1);
    let values: Vec<_> = yes.iter().chain(no).map(Value::text).collect();
    let truths: Vec<_> = (0..values.len()).map(|row| Some(row < yes.len())).collect();
    let column = Column::of(rng, Type::Bytes, Layout::Offsets32, &values);
    Predicate::Match(pattern).check_against(rng, &[&column], &Call::plain(values.len()), &truths);
}

#[track_caller]
fn answers(kind: u32, text: &str, yes: &[&str], no: &[&str]) {
    check(Pattern::new(kind, text, 0), yes, no);
}

fn compile(pattern: Pattern) -> Outcome {
    pattern.compile(&mut Rng::seeded(1)).map(drop)
}

fn list(kind: u32, texts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Pattern {
    Pattern { kind, texts: texts.into_iter().map(Value::text).collect(), escape: 0, flags: 0 }
}

#[test]
fn random_expressions() {
    random(400, scenario);
}

#[test]
fn random_texts_as_expressions() {
    let pieces: Vec<_> =
        r"a b ab é \ \b \B \d \Q \E [ [^ ] ( ) (?i) (?m) (?s) | * + ? {2} { ^ $ . - &&".split(' ').collect();
    random(1500, |rng| {
        let mut draw = || (0..rng.below(7)).map(|_| rng.pick(&pieces)).collect::<String>();
        let texts: Vec<String> = (0..12).map(|_| draw()).collect();
        arbitrary(rng, texts[0].as_bytes(), &texts.iter().map(String::as_bytes).collect::<Vec<_>>());
    });
}

#[test]
fn re2s_rules() {
    answers(RE2, r"^\d\w\s$", &["1a ", "1_\x0C"], &["١a ", "1é ", "1a\x0B", "1a\u{A0}", "1a \n"]);
    answers(RE2, "(?i)straße k", &["STRAẞE \u{212A}", "ſtraße K"], &["strasse k"]);
    answers(RE2, "a.b", &["a\rb", "a\u{2028}b", "a😀b"], &["a\nb", "ab", "aééb"]);
    answers(RE2, r"\bbot\b", &["a bot.", "ébot", "bot\u{301}"], &["robot", "bot_"]);
    answers(RE2, r#"{"a{,2}[[&&~~]\<"#, &[r#"{"a{,2}&<"#, r#"{"a{,2}[<"#], &[r#"{"aa&<"#]);
    answers(RE2, r"^[\w-.]+\Q.*\E[[:^alpha:]]\p{Greek}", &["a-b.*1λ"], &["a-b.*aλ", "a,.*1λ"]);
    answers(RE2, r"\B", &["aéa", ""], &["a"]);
}

#[test]
fn javas_rules() {
    answers(JAVA, "(?i)é k", &["é K"], &["É k", "é \u{212A}"]);
    answers(JAVA, "a.b", &["a\x0Bb"], &["a\nb", "a\rb", "a\u{85}b", "a\u{2028}b", "a\u{2029}b"]);
    answers(JAVA, "a$", &["a", "a\n", "a\r", "a\r\n", "a\u{85}", "a\u{2029}"], &["a\n\n", "a\n\r", "a "]);
    answers(JAVA, "\r$", &["\r", "\r\r\n"], &["\r\n"]);
    answers(JAVA, "(?m)^a$", &["b\ra\u{2028}b", "a"], &["ba\n", "\nab"]);
    answers(JAVA, r"\bcafe\b", &["cafe", "écafeé", " \u{301}cafe"], &["cafe\u{301}", "é\u{301}cafe"]);
    answers(JAVA, r"^[a-z&&[^b]][x[0-9]]\s\p{Alpha}\p{IsGreek}", &["a1\x0Bzλ"], &["b1 zλ", "a1 éλ"]);
}

#[test]
fn invalid_utf8_matches_nothing_in_re2_and_is_replaced_in_java() {
    let broken: [&[u8]; 3] = [b"a\xFFb", b"a\xE2\x84b", b"a\xED\xA0\x80b"];
    for text in ["a.b", "a[^x]b", "(?s)a.*b", r"a\x{FFFD}b"] {
        check(Pattern::new(RE2, text, 0), &[], &broken);
        check(Pattern::new(JAVA, text, 0), &broken, &[]);
    }
    for kind in DIALECTS {
        check(Pattern::new(kind, r"\bb$", 0), &broken, &[]);
        refused_naming(compile(Pattern::new(kind, b"a\xFF", 0)), BSV_ERROR_PATTERN, &["UTF-8", "position 1"]);
    }
}

#[test]
fn binary_makes_each_byte_a_character() {
    check::<&[u8]>(Pattern::new(RE2, b"^\xFF.[^a]\\xA9", BSV_BINARY), &[b"\xFF\x80\xC3\xA9"], &[b"\xFF\xC3\xA9"]);
    check::<&[u8]>(Pattern::new(RE2, r"(?s)\xE9.*_", BSV_BINARY), &[b"\xE9\xFF_"], &["é_".as_bytes(), b"\xE9a"]);
}

#[test]
fn what_would_be_read_otherwise_is_refused() {
    let both = [r"(a)\1", "a(?=b)", "(?<!a)b", "a*+", "a{2}{3}", "(?>a)", "(?x)a", "(?u)a", "[a--b]", r"\p{greek}"];
    let re2 = [r"\u0041", r"\C", r"a\Z", r"\p{IsGreek}", "[[:word]"];
    let java = [r"\v", "[[:alpha:]]", "a$b", "(?P<n>a)", r"(?i)\p{Lu}", r"\B", "(?m)^", "(^|a){2}", "[a&&b]", "a{,2}"];
    for (kind, own) in [(RE2, &re2[..]), (JAVA, &java[..])] {
        for text in both.iter().chain(own) {
            let status = compile(Pattern::new(kind, text, 0)).map_err(|failure| failure.status);
            assert_eq!(status, Err(BSV_ERROR_UNSUPPORTED), "{text}");
        }
        for text in ["(a", "a)", "[a", "[b-a]", "*a", "a{3,2}", "a\\"] {
            refused(compile(Pattern::new(kind, text, 0)), BSV_ERROR_PATTERN);
        }
        assert_eq!(refused(compile(list(kind, ["a", "b+", "(c"])), BSV_ERROR_PATTERN).row, Some(2));
    }
    for (kind, flags) in [(RE2, BSV_CASE_ASCII), (RE2, BSV_CASE_LOWER), (JAVA, BSV_CASE_FOLD), (JAVA, BSV_BINARY)] {
        refused(compile(Pattern::new(kind, "a", flags)), BSV_ERROR_UNSUPPORTED);
    }
}

#[test]
fn ordinary_expressions_with_huge_dfas_still_match() {
    let far = |gap: usize| format!("xa{}b", "é".repeat(gap));
    let word = |size: usize| "я".repeat(size);
    for kind in sample(DIALECTS) {
        answers(kind, "a.{100}b", &[&far(100)], &[&far(99), &far(101)]);
        answers(kind, r"^\p{L}{1,255}$", &[&word(255), "a"], &[&word(256), "a1"]);
        answers(kind, r"\b[ab]*a[ab]{40}\b", &[&"a".repeat(41)], &[&"a".repeat(40), &"b".repeat(90)]);
    }
}

#[test]
fn what_makes_a_backtracker_hang_is_answered() {
    let row = "a".repeat(20_000);
    answers(JAVA, "^(a+)+$", &[&row], &[&format!("{row}b")]);
    answers(RE2, r"(a|aa)*a.{30}\d", &[&format!("{row}1")], &[&row]);
}

#[test]
fn a_long_list_matches_any_of_its_expressions() {
    let texts = (0..300).map(|number| match number % 3 {
        0 => format!(r"\bid{number}=\d+;"),
        1 => format!("^user{number}:"),
        _ => format!("(?i)host{number}[.]"),
    });
    check(list(RE2, texts), &["x id297=5;", "user1:", "HOST299."], &["xid297=5;", " user1:", "host298."]);
}

#[test]
fn each_limit_is_named() {
    let nested = format!("{}a{}", "(".repeat(101), ")".repeat(101));
    let cases = [
        (list(RE2, ["a".repeat(65_537)]), "65536"),
        (list(RE2, [nested]), "100"),
        (list(RE2, ["a{1001}"]), "1000"),
        (list(RE2, ["(a{100}){11}"]), "1000"),
        (list(JAVA, ["((a{1000}){1000}){4000000000}"]), "32768"),
        (list(JAVA, [r"\pL".repeat(2000)]), "1048576"),
        (list(JAVA, (0..40).map(|number| format!("{number}.{{30000}}"))), "1048576"),
    ];
    for (pattern, limit) in sample(cases) {
        refused_naming(compile(pattern), BSV_ERROR_LIMIT, &["limit", limit]);
    }
}

/// The library asks for 32 MiB and 1 KiB a byte before it calls crates that abort. They must then need no more.
#[test]
fn compiling_stays_within_the_memory_that_it_asks_for() {
    let texts = [
        r"\d".repeat(16_000),
        format!("[{}]", "a~".repeat(32_000)),
        "(|)".repeat(5000) + r"\b",
        "k|".repeat(32_000) + "k",
        r"\pL".repeat(1500),
        "[ab]*a[ab]{900}c".to_owned(),
        r"(\pL\d|.a){500}".to_owned(),
    ];
    for text in sample(texts) {
        let pattern = Pattern::new(RE2, &text, BSV_CASE_FOLD * u32::from(!text.contains('p')));
        let asked = (32 << 20) + 1024 * text.len();
        let (outcome, usage) = metered(Limit::Bytes(asked / 2), || compile(pattern.clone()));
        refused(outcome, BSV_ERROR_MEMORY);
        assert_eq!(usage.refusals, 1);
        // A refusal of anything but the library's own requests would end the process.
        let (outcome, _) = metered(Limit::Bytes(asked + (1 << 20)), || compile(pattern.clone()));
        assert!(outcome.as_ref().err().is_none_or(|failure| failure.status == BSV_ERROR_MEMORY), "{outcome:?}");
        compile(pattern).expect("it is within the limits");
    }
}
