//! The classes that have names, as each dialect defines them.

use super::dialect::Dialect;
use super::expression::class_of;
use regex_syntax::ast::ClassPerlKind;
use regex_syntax::hir::{Class, ClassUnicode, HirKind};

/// The general categories on which the dialects agree. `C` holds unassigned code points in only one of them.
const CATEGORIES: &str =
    "Cc Cf Co L Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs";

/// `regex-syntax` also takes abbreviations and other cases, which RE2 does not, so the names are listed.
const SCRIPTS: &str = "Arabic Armenian Balinese Bengali Bopomofo Braille Canadian_Aboriginal Cherokee Common Coptic \
    Cyrillic Devanagari Ethiopic Georgian Greek Gujarati Gurmukhi Han Hangul Hebrew Hiragana Inherited Javanese Kannada \
    Katakana Khmer Lao Latin Malayalam Mongolian Myanmar Nko Oriya Runic Sinhala Sundanese Syriac Tagalog Tamil Telugu \
    Thaana Thai Tibetan Tifinagh Yi";

/// Java's names for the POSIX classes, which are ASCII.
const JAVA_POSIX: &str = "ASCII Alnum Alpha Blank Cntrl Digit Graph Lower Print Punct Space Upper XDigit";

/// Under `(?i)`, what these match has changed between JDKs.
const JAVA_CASED: &str = "Ll Lt Lu Lower Upper";

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

/// A class in the syntax of `regex-syntax`.
pub fn builtin(text: &str) -> ClassUnicode {
    match regex_syntax::parse(text).expect("a class that the crate has").into_kind() {
        HirKind::Class(Class::Unicode(class)) => class,
        HirKind::Literal(literal) => {
            let character = String::from_utf8_lossy(&literal.0).chars().next().expect("a literal is never empty");
            class_of(&[(character, character)])
        }
        _ => unreachable!("{text} is a class"),
    }
}

pub fn everything() -> ClassUnicode {
    class_of(&[(char::MIN, char::MAX)])
}

pub fn perl(kind: &ClassPerlKind, dialect: Dialect) -> ClassUnicode {
    class_of(match (kind, dialect) {
        (ClassPerlKind::Digit, _) => &[('0', '9')],
        (ClassPerlKind::Word, _) => &[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')],
        (ClassPerlKind::Space, Dialect::Re2) => &[('\t', '\n'), ('\x0C', '\r'), (' ', ' ')],
        (ClassPerlKind::Space, Dialect::Java) => &[('\t', '\r'), (' ', ' ')],
    })
}

/// What `.` does not match.
pub fn line_ends(dialect: Dialect) -> ClassUnicode {
    class_of(match dialect {
        Dialect::Re2 => &[('\n', '\n')],
        Dialect::Java => &[('\n', '\n'), ('\r', '\r'), ('\u{85}', '\u{85}'), ('\u{2028}', '\u{2029}')],
    })
}

/// `\p{name}`, if it is supported.
pub fn property(name: &str, dialect: Dialect, ignores_case: bool) -> Option<ClassUnicode> {
    let (name, may_be_script) = match dialect {
        Dialect::Re2 if name == "Any" => return Some(everything()),
        Dialect::Re2 => (name, true),
        Dialect::Java if ignores_case && lists(JAVA_CASED, name.strip_prefix("Is").unwrap_or(name)) => return None,
        Dialect::Java if lists(JAVA_POSIX, name) => return Some(builtin(&format!("[[:{}:]]", name.to_lowercase()))),
        Dialect::Java => name.strip_prefix("Is").map_or((name, false), |name| (name, true)),
    };
    if lists(CATEGORIES, name) {
        Some(builtin(&format!(r"\p{{gc={name}}}")))
    } else {
        (may_be_script && lists(SCRIPTS, name)).then(|| builtin(&format!(r"\p{{sc={name}}}")))
    }
}

/// Every character that has another case. Folding visits each member of a class, so it is given only these.
pub fn cased() -> ClassUnicode {
    builtin(r"\p{Changes_When_Casemapped}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_name_is_a_class() {
        for name in CATEGORIES.split(' ').chain(SCRIPTS.split(' ')) {
            assert!(property(name, Dialect::Re2, false).is_some_and(|class| !class.ranges().is_empty()), "{name}");
            assert_eq!(property(&format!("Is{name}"), Dialect::Java, false), property(name, Dialect::Re2, false));
        }
        assert!(JAVA_POSIX.split(' ').all(|name| property(name, Dialect::Java, false).unwrap().is_ascii()));
    }

    #[test]
    fn only_cased_characters_fold() {
        let mut uncased = cased();
        uncased.negate();
        for character in uncased.iter().flat_map(|range| range.start()..=range.end()).filter(|&c| c < '\u{20000}') {
            let mut class = class_of(&[(character, character)]);
            class.case_fold_simple();
            assert_eq!(class, class_of(&[(character, character)]));
        }
    }
}
