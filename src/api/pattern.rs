//! Compiled tests of strings.

use super::column::Column;
use super::error::{Error, enter};
use super::mask::{Bitmap, Mask};
use crate::call::{self, Call, Shared};
use crate::kernels::pattern::{self, PatternKind, PatternOptions};
use crate::kernels::text;
use crate::predicate::{Held, Predicate};
use std::fmt;

/// What the text of a [`Pattern`] means.
#[derive(Clone, Copy)]
pub struct Syntax(PatternOptions);

/// A way to ignore case. None changes the number of characters, so `ß` never matches `ss`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CaseRule {
    /// A to Z only (SQLite).
    Ascii,
    /// Unicode's simple case folding (Arrow, Vortex).
    Fold,
    /// The simple lower case of each code point (DuckDB).
    Lower,
}

impl Syntax {
    /// The string contains the text.
    pub const CONTAINS: Self = Self::new(PatternKind::Contains);
    /// The string starts with the text.
    pub const PREFIX: Self = Self::new(PatternKind::Prefix);
    /// The string ends with the text.
    pub const SUFFIX: Self = Self::new(PatternKind::Suffix);
    /// The string is the text.
    pub const EXACT: Self = Self::new(PatternKind::Exact);
    /// SQL's `LIKE`, with `\` as the escape. `%` is any run of characters and `_` any one.
    pub const LIKE: Self = Self::new(PatternKind::Like).escape(Some('\\'));
    /// A regular expression as RE2 reads it, matched anywhere in the string.
    pub const REGEX_RE2: Self = Self::new(PatternKind::RegexRe2);
    /// A regular expression as Java's `Matcher.find` reads it with no flags.
    pub const REGEX_JAVA: Self = Self::new(PatternKind::NEWEST_JAVA);

    /// [`Syntax::REGEX_JAVA`] with the word boundaries and Unicode tables of one JDK, such as 17.
    pub const fn regex_of_jdk(release: u8) -> Self {
        Self::new(PatternKind::RegexJava(release))
    }

    const fn new(kind: PatternKind) -> Self {
        Self(PatternOptions { kind, case: text::Case::Sensitive, escape: None, strict_escape: false, binary: false })
    }

    /// Ignores case.
    #[must_use]
    pub const fn ignore_case(self, rule: CaseRule) -> Self {
        let case = match rule {
            CaseRule::Ascii => text::Case::Ascii,
            CaseRule::Fold => text::Case::Fold,
            CaseRule::Lower => text::Case::Lower,
        };
        Self(PatternOptions { case, ..self.0 })
    }

    /// Gives `LIKE` another escape, or none.
    #[must_use]
    pub const fn escape(self, escape: Option<char>) -> Self {
        Self(PatternOptions { escape, ..self.0 })
    }

    /// Lets the escape precede only `%`, `_` or itself, as Spark and Velox do.
    #[must_use]
    pub const fn strict_escape(self) -> Self {
        Self(PatternOptions { strict_escape: true, ..self.0 })
    }

    /// Makes `_` one byte instead of one code point.
    #[must_use]
    pub const fn binary(self) -> Self {
        Self(PatternOptions { binary: true, ..self.0 })
    }

    pub(super) fn compile(self, cx: &Call, text: &[u8]) -> call::Result<Shared<pattern::Pattern>> {
        Shared::new(cx, pattern::Pattern::new(cx, text, self.0)?)
    }
}

impl fmt::Debug for Syntax {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A compiled test of strings. Clones share it, and so may threads.
///
/// ```
/// use bitsieve::api::{CaseRule, Column, Pattern, Syntax};
///
/// let agents = Column::offsets32(&[0, 9, 16, 23], b"GooglebotFirefoxBINGBOT");
/// let robots = Pattern::any(Syntax::CONTAINS.ignore_case(CaseRule::Ascii), ["bot", "spider"])?;
/// assert_eq!(robots.matches(&agents, None)?.count(), 2);
/// # Ok::<(), bitsieve::api::Error>(())
/// ```
#[derive(Clone)]
pub struct Pattern(pub(super) Shared<pattern::Pattern>);

impl Pattern {
    /// Compiles one text.
    pub fn new(syntax: Syntax, text: impl AsRef<[u8]>) -> Result<Self, Error> {
        enter(|cx| syntax.compile(cx, text.as_ref())).map(Self)
    }

    /// Compiles a pattern that matches where any of `texts` does, and so nowhere if there are none.
    pub fn any(syntax: Syntax, texts: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<Self, Error> {
        enter(|cx| {
            let mut offsets = cx.filled(0, 1)?;
            let mut bytes = Vec::new();
            for text in texts {
                // Each text counts as a byte at least, so that an endless list meets the limit too.
                pattern::check_pattern_size(cx, "texts", offsets.len().max(bytes.len() + text.as_ref().len()))?;
                cx.extend(&mut bytes, text.as_ref())?;
                cx.push(&mut offsets, bytes.len() as i64)?;
            }
            let texts = Column::offsets64(&offsets, &bytes);
            Shared::new(cx, pattern::Pattern::any(cx, &texts.operand(cx, "texts", texts.rows())?, syntax.0)?)
        })
        .map(Self)
    }

    /// Whether each selected string matches. If they can be null, the mask has a [validity](Mask::validity).
    pub fn matches(&self, strings: &Column, selection: Option<Bitmap>) -> Result<Mask, Error> {
        let predicate = Predicate::Match(Held::Borrowed(&self.0));
        enter(|cx| {
            let operand = strings.operand(cx, "strings", strings.rows())?;
            Mask::of(cx, strings.rows(), selection, strings.is_nullable(), |job| predicate.run(cx, [&operand], job))
        })
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Pattern({})", *self.0)
    }
}
