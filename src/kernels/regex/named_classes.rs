//! The classes that have names, as each dialect defines them, and the other cases of a class.

use super::classes::{Span, count, holds, members, normalize, subtract};
use super::dialect::{Dialect, NEWEST_JDK};
use super::encoding::LAST_CODE;
use crate::call::{Call, Result};
use crate::kernels::text::Case;

// Unicode 16, from `build.rs`: CATEGORIES, SCRIPTS, the characters ADDED_IN_JDK, and those that are CASED.
include!(concat!(env!("OUT_DIR"), "/unicode.rs"));

/// The first JDK for which [`MOVED`] is complete.
const OLDEST_JDK_WITH_PROPERTIES: u8 = 15;
/// Characters that changed their category or script: the first JDK with the change, and the old and new names.
const MOVED: [(u8, Span, &str, &str); 3] = [
    (19, (0x1734, 0x1734), "Mn", "Mc"),
    (19, (0x16FE2, 0x16FE3), "Common", "Han"),
    (24, (0x1171E, 0x1171E), "Mn", "Mc"),
];

/// RE2's name for each POSIX class, Java's, and the first and last byte of each range.
const POSIX: [(&str, Option<&str>, &[u8]); 14] = [
    ("alnum", Some("Alnum"), b"09AZaz"),
    ("alpha", Some("Alpha"), b"AZaz"),
    ("ascii", Some("ASCII"), b"\0\x7F"),
    ("blank", Some("Blank"), b"\t\t  "),
    ("cntrl", Some("Cntrl"), b"\0\x1F\x7F\x7F"),
    ("digit", Some("Digit"), b"09"),
    ("graph", Some("Graph"), b"!~"),
    ("lower", Some("Lower"), b"az"),
    ("print", Some("Print"), b" ~"),
    ("punct", Some("Punct"), b"!/:@[`{~"),
    ("space", Some("Space"), b"\t\r  "),
    ("upper", Some("Upper"), b"AZ"),
    ("word", None, b"09AZ__az"),
    ("xdigit", Some("XDigit"), b"09AFaf"),
];

/// Under `(?i)`, what these match has changed between JDKs.
const JAVA_CASED: [&str; 5] = ["Ll", "Lt", "Lu", "Lower", "Upper"];
/// A span with more members is narrowed to its cased ones before it is folded.
const FOLDED_DIRECTLY: usize = 256;

/// The line ends that Java has past ASCII.
pub const WIDE_LINE_ENDS: [Span; 2] = [(0x85, 0x85), (0x2028, 0x2029)];

fn of_pairs(cx: &Call, pairs: &[u8]) -> Result<Vec<Span>> {
    cx.collect(pairs.as_chunks().0.iter().map(|&[first, last]| (first.into(), last.into())))
}

/// `\d`, `\w` or `\s`, by its letter.
pub fn perl(cx: &Call, letter: char, dialect: Dialect) -> Result<Vec<Span>> {
    let pairs: &[u8] = match (letter, dialect) {
        ('d', _) => b"09",
        ('w', _) => b"09AZ__az",
        (_, Dialect::Re2) => b"\t\n\x0C\r  ",
        (_, Dialect::Java(_)) => b"\t\r  ",
    };
    of_pairs(cx, pairs)
}

/// What `.` does not match.
pub fn line_ends(dialect: Dialect) -> &'static [Span] {
    match dialect {
        Dialect::Re2 => &[(0x0A, 0x0A)],
        Dialect::Java(_) => &[(0x0A, 0x0A), (0x0D, 0x0D), WIDE_LINE_ENDS[0], WIDE_LINE_ENDS[1]],
    }
}

/// RE2's `[:name:]`.
pub fn posix(cx: &Call, name: &str) -> Result<Option<Vec<Span>>> {
    POSIX.iter().find(|class| class.0 == name).map(|class| of_pairs(cx, class.2)).transpose()
}

/// `\p{name}`, if it is supported.
pub fn property(cx: &Call, name: &str, dialect: Dialect, ignores_case: bool) -> Result<Option<Vec<Span>>> {
    let Dialect::Java(jdk) = dialect else {
        return if name == "Any" { cx.copied(&[(0, LAST_CODE)]).map(Some) } else { unicode(cx, name, NEWEST_JDK) };
    };
    let bare = name.strip_prefix("Is").unwrap_or(name);
    if ignores_case && JAVA_CASED.contains(&bare) {
        return Ok(None);
    }
    if let Some(class) = POSIX.iter().find(|class| class.1 == Some(name)) {
        return of_pairs(cx, class.2).map(Some);
    }
    let is_script_without_is = bare == name && SCRIPTS.iter().any(|script| script.0 == name);
    let has_tables = (OLDEST_JDK_WITH_PROPERTIES..=NEWEST_JDK).contains(&jdk);
    if is_script_without_is || !has_tables { Ok(None) } else { unicode(cx, bare, jdk) }
}

/// A category or a script, as a JDK knows it.
pub fn unicode(cx: &Call, name: &str, jdk: u8) -> Result<Option<Vec<Span>>> {
    let Some((_, spans)) = CATEGORIES.iter().chain(SCRIPTS).find(|class| class.0 == name) else { return Ok(None) };
    let mut spans = cx.copied(spans)?;
    let mut unknown = Vec::new();
    for (_, added) in ADDED_IN_JDK.iter().filter(|&&(since, _)| jdk < since) {
        cx.extend(&mut unknown, added)?;
    }
    for &(_, span, old, new) in MOVED.iter().filter(|&&(since, ..)| jdk < since) {
        if name == old {
            cx.push(&mut spans, span)?;
        } else if name == new {
            cx.push(&mut unknown, span)?;
        }
    }
    if unknown.is_empty() { Ok(Some(spans)) } else { subtract(cx, spans, &unknown).map(Some) }
}

/// Adds the other cases of the members, and gives the number of characters that it had to look at.
pub fn add_cases(cx: &Call, spans: &mut Vec<Span>, case: Case) -> Result<usize> {
    normalize(spans);
    let candidates = match case {
        _ if count(spans) <= FOLDED_DIRECTLY => spans,
        Case::Ascii => &[(0x41, 0x5A), (0x61, 0x7A)][..],
        _ => CASED,
    };
    let work = count(candidates);
    let mut others = Vec::new();
    for member in members(candidates).filter(|&code| holds(spans, code)) {
        let folded = case.fold(member);
        for other in case.variants(folded).chain([folded]).filter(|&code| !holds(spans, code)) {
            cx.push(&mut others, (other, other))?;
        }
    }
    cx.extend(spans, &others)?;
    Ok(work)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_cased_characters_fold() {
        for code in (0..0x2_0000).filter(|&code| Case::Fold.fold(code) != code) {
            assert!(holds(CASED, code) && holds(CASED, Case::Fold.fold(code)), "{code:#x}");
        }
    }
}
