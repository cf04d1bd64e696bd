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

const fn jdk(release: u32) -> u32 {
    JAVA + release * BSV_PATTERN_JDK
}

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
fn words_and_unicode_follow_the_jdk() {
    answers(jdk(17), r"\bcaf\b", &["caf", "«caf»"], &["café", "écaf", "caf٣", "caf\u{10400}"]);
    answers(jdk(19), r"\bcaf\b", &["caf", "café", "écaf", "caf٣"], &["caf\u{301}"]);
    // Unicode 14 added the first, and 16 the second.
    let letters = ["\u{2C2F}", "\u{1C89}"];
    for (release, known) in [(17, 0), (21, 1), (25, 2)] {
        answers(jdk(release), r"\p{Lu}", &letters[..known], &letters[known..]);
    }
    for (release, text) in [(8, "a"), (11, r"\p{Lu}"), (26, r"\p{Lu}"), (11, r"[^\x{10400}]")] {
        refused(compile(Pattern::new(jdk(release), text, 0)), BSV_ERROR_UNSUPPORTED);
    }
    refused(compile(Pattern::new(RE2 + 17 * BSV_PATTERN_JDK, "a", 0)), BSV_ERROR_ARGUMENT);
}

#[test]
fn a_negated_class_leaves_out_the_neighbours_of_the_surrogates() {
    let forbidden_in_xml = r"[^\x{9}\x{A}\x{D}\x{20}-\x{D7FF}\x{E000}-\x{FFFD}]";
    for kind in DIALECTS {
        answers(kind, forbidden_in_xml, &["\u{1}", "\u{FFFE}", "😀"], &["\u{D7FF}", "\u{E000}", "a\t"]);
        answers(kind, r"[^\x00-\x{D7FF}]", &["\u{E000}"], &["\u{D7FF}"]);
        answers(kind, r"[^\x{E000}-\x{10FFFF}]", &["\u{D7FF}"], &["\u{E000}"]);
    }
    answers(JAVA, r"[\x{D7FF}\x{E000}a&&[^\x{D7FF}\x{E000}]]", &["a"], &["\u{D7FF}", "\u{E000}"]);
}

#[test]
fn what_java_could_start_within_a_surrogate_pair_is_refused() {
    for text in [r"\B.", r"(?s)x*\B.b", r"(a|\B)(b|.)", r"(\B|.b){1,2}c"] {
        refused_naming(compile(Pattern::new(JAVA, text, 0)), BSV_ERROR_UNSUPPORTED, &["surrogate pair"]);
    }
    answers(JAVA, r"a\B.|\B[^a]", &["ab", " 😀"], &["a😀"]);
}

#[test]
fn octal_escapes_and_empty_flags_are_read() {
    answers(RE2, r"(?)\033\[\0\1011", &["\x1B[\0A1"], &["\x1B[0A1"]);
    answers(JAVA, r"(?)\033\[\0101\0400", &["\x1B[A 0"], &["\x1B[A\u{100}"]);
}

#[test]
fn a_refusal_gives_its_true_cause() {
    let cases = [
        (RE2, "a(?i)+", "after flags"),
        (JAVA, "{1}", "follows no character"),
        (JAVA, r"\0", "octal"),
        (RE2, r"(a)\1", "backreference"),
        (JAVA, r"(a)\11", "backreference"),
        (JAVA, "a(?=b)", "look-around"),
    ];
    for (kind, text, cause) in cases {
        refused_naming(compile(Pattern::new(kind, text, 0)), BSV_ERROR_UNSUPPORTED, &[cause]);
    }
}

#[test]
fn re2_lets_a_wide_class_match_surrogates_and_overlong_sequences() {
    let [surrogate, overlong, too_high]: [&[u8]; 3] = [b"a\xED\xA0\x80b", b"a\xE0\x80\x80b", b"a\xF4\x90\x80\x80b"];
    check(Pattern::new(RE2, "a.b", 0), &[surrogate, overlong, too_high], &[]);
    check(Pattern::new(RE2, "a[^é]b", 0), &[surrogate], &[overlong, too_high]);
    check(Pattern::new(JAVA, "a.b", 0), &[surrogate], &[overlong, too_high]);
}

#[test]
fn invalid_utf8_matches_nothing_in_re2_and_is_replaced_in_java() {
    let broken: [&[u8]; 2] = [b"a\xFFb", b"a\xE2\x84b"];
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

/// Its cache fills within the first rows, and threads meet while it does. The rest need the NFA.
#[test]
fn threads_share_an_expression_that_outgrows_its_cache() {
    let rng = &mut Rng::seeded(1);
    let text: Vec<u8> = (0..400 * 500).map(|_| rng.pick(b"ab")).collect();
    let offsets: Vec<i32> = (0..=400).map(|row| 500 * row).collect();
    let expected = text.chunks(500).filter(|row| row[500 - 31] == b'a').count();
    // The second has more states than the stack has room for.
    for padding in [0, 70] {
        let expression = format!("^[ab]*a[ab]{{30}}(?:{})?$", "c{1000}".repeat(padding));
        let pattern = api::Pattern::new(api::Syntax::REGEX_RE2, expression).unwrap();
        let count = || pattern.matches(&api::Column::offsets32(&offsets, &text), None).unwrap().count();
        std::thread::scope(|scope| {
            let threads = [(); 3].map(|()| scope.spawn(count));
            assert_eq!(threads.map(|thread| thread.join().unwrap()), [expected; 3]);
        });
    }
}

#[test]
fn a_landmark_is_found_anywhere_in_a_long_row_and_after_false_starts() {
    let places = (0..70).chain([1020, 4090, 32_760, 40_000]);
    let cases = [(r"\b\d{3}-\d\d\b", " 123-45 ", "x123-45"), ("[0-9a-f]{20}", &"c".repeat(20), "abcdef0123456789abc-")];
    let words = (r"(?i)\b(tesla|ohm|volt|watt)s?\b", " teſla ", " ohmic");
    for (expression, found, near) in cases.into_iter().chain([words]) {
        let fillers = places.clone().flat_map(|size| ["x".repeat(size), near.repeat(size / near.len())]);
        let no: Vec<_> = fillers.collect();
        let yes: Vec<_> =
            no.iter().flat_map(|filler| [format!("{filler}{found}"), format!("{filler}{found}{filler}")]).collect();
        check(Pattern::new(RE2, expression, 0), &yes, &no);
    }
}

/// Whole words of short rows are searched as one text, in which a stretch can span two of them.
#[test]
fn a_landmark_counts_only_within_one_row() {
    let rng = &mut Rng::seeded(3);
    let digit_run = |row: &[u8], size: usize| row.windows(size).any(|run| run.iter().all(u8::is_ascii_digit));
    for (most, letters) in [(12, &b"1112x"[..]), (90, b"112x"), (700, b"12xx")] {
        let mut row = || (0..rng.between(0, most)).map(|_| rng.pick(letters)).collect::<Vec<u8>>();
        let rows: Vec<_> = (0..300).map(|_| row()).collect();
        let values: Vec<_> = rows.iter().map(Value::text).collect();
        let ends_with_run = |row: &[u8]| row.len() >= 3 && digit_run(&row[row.len() - 3..], 3);
        type Oracle<'a> = &'a dyn Fn(&[u8]) -> bool;
        let cases: [(&str, Oracle); 2] = [(r"\d{7}", &|row| digit_run(row, 7)), (r"\d{3}\b", &ends_with_run)];
        for ((text, matches), layout) in
            cases.into_iter().flat_map(|case| [(case, Layout::Offsets32), (case, Layout::Offsets64)])
        {
            let truths: Vec<_> = rows.iter().map(|row| Some(matches(row))).collect();
            let column = Column::of(rng, Type::Bytes, layout, &values);
            Predicate::Match(Pattern::new(RE2, text, 0)).check_against(
                rng,
                &[&column],
                &Call::plain(rows.len()),
                &truths,
            );
        }
    }
}

#[test]
fn as_many_words_as_re2_takes_by_default() {
    let word = |number: u32| format!("w{:x}", number.wrapping_mul(0x9E37_79B9));
    let words: Vec<_> = (0..70_000).map(word).collect();
    let expression = format!(r"(?i)\b({})\b", words.join("|"));
    let yes = [word(0), format!("a {}.", word(69_999).to_uppercase())];
    check(Pattern::new(RE2, expression, 0), &yes, &[word(70_000), format!("{}_", word(5))]);
}

#[test]
fn each_limit_is_named() {
    let nested = format!("{}a{}", "(".repeat(101), ")".repeat(101));
    let cases = [
        (list(RE2, ["a".repeat((2 << 20) + 1)]), "2097152"),
        (list(RE2, [nested]), "100"),
        (list(RE2, ["a{1001}"]), "1000"),
        (list(RE2, ["(a{100}){11}"]), "1000"),
        (list(JAVA, ["((a{1000}){1000}){4000000000}"]), "2097152"),
        (list(RE2, [format!("(?i){}", r"[\x{3000}-\x{9FFF}]".repeat(3000))]), "8388608"),
        (list(JAVA, [r"\pL".repeat(2000)]), "1048576"),
        (list(JAVA, (0..80).map(|number| format!("{number}.{{30000}}"))), "2097152"),
    ];
    for (pattern, limit) in sample(cases) {
        refused_naming(compile(pattern), BSV_ERROR_LIMIT, &["limit", limit]);
    }
}

#[test]
fn a_few_ored_expressions_stay_apart_and_a_shared_union_is_compiled_once() {
    use api::{Expr, Filter, Pattern, Syntax, Type};
    let any = |count: usize| {
        let pattern = |number| Pattern::new(Syntax::REGEX_RE2, format!(r"\bid{number}=\d")).unwrap();
        Expr::any((0..count).map(|number| Expr::column(0, Type::Bytes).matches(&pattern(number))))
    };
    let tests = |count| Filter::new(&any(count)).unwrap().explain().matches("MATCHES").count();
    assert_eq!([tests(5), tests(40)], [5, 1]);

    let shared = any(40);
    let allocated = |branches: i32| {
        let branch = |number: i32| Expr::all([Expr::column(1, Type::I32).eq(number), shared.clone()]);
        let condition = Expr::any((0..branches).map(branch));
        metered(Limit::None, || Filter::new(&condition).map(drop).unwrap()).1.allocated
    };
    assert!(allocated(40) < 2 * allocated(1));
}
