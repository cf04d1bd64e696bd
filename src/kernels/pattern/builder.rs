//! Sorts the members of a list by their shape, drops those that add nothing, and picks a matcher for each shape.

use super::anchored::{Anchor, AnchoredSet};
use super::folded::{fold, unfold};
use super::list::{List, Matcher, Regex};
use super::needles::NeedleSet;
use super::options::{Grammar, PatternOptions};
use crate::call::{Call, Result, fail};
use crate::kernels::membership::{ByteStrings, Side, sorted_distinct};
use crate::kernels::regex::{self, Term};
use crate::kernels::text::{Case, Kind, Like, MOST_TESTED_TOGETHER, Syntax, shape};

/// Up to this many needles, a vector search for each is quicker than the automaton. The race's `list-steps` cohort has
/// lists on both sides of this and the next two.
const FEW_NEEDLES: usize = 24;
/// Up to this many exact texts, a vector test for each is quicker than a hash table.
const FEW_EXACT: usize = 6;
/// The same for prefixes or suffixes, whose table has no sieve in front of it.
const FEW_AFFIXES: usize = MOST_TESTED_TOGETHER;
/// The most distinct patterns with a wildcard inside. Each takes a pass over the rows, and a matcher's memory.
const MOST_WILDCARD_PATTERNS: usize = 1 << 16;

/// Members with no wildcard inside, of one kind and case rule.
struct Literals {
    kind: Kind,
    case: Case,
    folded: ByteStrings,
}

impl Literals {
    fn compile(self, cx: &Call, name: &str, matchers: &mut Vec<Matcher>) -> Result {
        let Self { kind, case, folded } = self;
        let anchor = match kind {
            Kind::Exact => Some(Anchor::Whole),
            Kind::Prefix => Some(Anchor::Affix(Side::Start)),
            Kind::Suffix => Some(Anchor::Affix(Side::End)),
            Kind::Contains | Kind::Like => None,
        };
        let members = match anchor {
            Some(Anchor::Whole) => folded.sorted(cx)?,
            Some(Anchor::Affix(side)) => side.without_redundant(cx, &folded)?,
            None => Side::Start.without_redundant(cx, &Side::End.without_redundant(cx, &folded)?)?,
        };
        drop(folded);
        let few = match anchor {
            Some(Anchor::Whole) => FEW_EXACT,
            Some(Anchor::Affix(_)) => FEW_AFFIXES,
            None => FEW_NEEDLES,
        };
        if members.len() <= few {
            let syntax = Syntax { kind, case, escape: None, strict_escape: false, binary: false };
            return members.iter().try_for_each(|member| {
                cx.push(matchers, Matcher::Like(Like::new(cx, name, &unfold(cx, case, member)?, syntax)?))
            });
        }
        let matcher = match anchor {
            Some(anchor) => Matcher::Anchored(cx.boxed(AnchoredSet::new(cx, anchor, case, &members)?)?),
            None => Matcher::Needles(cx.boxed(NeedleSet::new(cx, case, &members)?)?),
        };
        cx.push(matchers, matcher)
    }
}

/// The indices of the texts that repeat none before them, ascending.
fn first_occurrences(cx: &Call, texts: &ByteStrings) -> Result<Vec<usize>> {
    let mut indices = sorted_distinct(cx, texts.len(), &|index| texts.get(index))?;
    indices.sort_unstable();
    Ok(indices)
}

pub struct ListBuilder<'a> {
    /// What the texts are called in messages.
    name: &'a str,
    literals: Vec<Literals>,
    matchers: Vec<Matcher>,
}

impl<'a> ListBuilder<'a> {
    pub fn new(name: &'a str) -> Self {
        Self { name, literals: Vec::new(), matchers: Vec::new() }
    }

    /// A failure's row is the index of the first text that is at fault.
    pub fn add(&mut self, cx: &Call, texts: &ByteStrings, options: PatternOptions) -> Result {
        match options.grammar() {
            Grammar::Like(syntax) => self.add_likes(cx, texts, syntax),
            Grammar::Regex(options) => self.add_regexes(cx, texts, options),
        }
    }

    fn add_regexes(&mut self, cx: &Call, texts: &ByteStrings, options: regex::Options) -> Result {
        let distinct = first_occurrences(cx, texts)?;
        let expressions = cx.collect(distinct.iter().map(|&index| texts.get(index)))?;
        let terms = regex::compile(cx, self.name, &expressions, options).map_err(|failed| {
            let report = cx.report(failed);
            cx.repeat(report.at(report.row.map(|position| distinct[position])))
        })?;
        // The `LIKE`s that an expression turns into have no row.
        terms
            .into_iter()
            .try_for_each(|term| self.add_term(cx, term))
            .map_err(|failed| cx.repeat(cx.report(failed).at(None)))
    }

    fn add_term(&mut self, cx: &Call, term: Term) -> Result {
        let texts = |likes: &[Vec<u8>]| ByteStrings::collect(cx, likes.iter().map(Vec::as_slice));
        let (automaton, lists) = match term {
            Term::Likes(likes, syntax) => return self.add_likes(cx, &texts(&likes)?, syntax),
            Term::Automaton(automaton, lists) => (automaton, lists),
        };
        let mut prefilters = Vec::new();
        for (likes, syntax) in lists {
            let mut builder = Self::new(self.name);
            builder.add_likes(cx, &texts(&likes)?, syntax)?;
            cx.push(&mut prefilters, (builder.finish(cx)?, regex::Backoff::default()))?;
        }
        cx.push(&mut self.matchers, Matcher::Regex(Regex { prefilters, automaton }))
    }

    fn add_likes(&mut self, cx: &Call, texts: &ByteStrings, syntax: Syntax) -> Result {
        let mut with_wildcards = Vec::new();
        let mut literal = Vec::new();
        let mut folded = Vec::new();
        for index in first_occurrences(cx, texts)? {
            literal.clear();
            let kind = shape(cx, self.name, texts.get(index), syntax, &mut literal);
            match kind.map_err(|failed| cx.blame(failed, index))? {
                Kind::Like => cx.push(&mut with_wildcards, index)?,
                kind => {
                    fold(cx, syntax.case, &literal, &mut folded)?;
                    self.literals_of(cx, kind, syntax.case)?.push(cx, &folded)?;
                }
            }
            if self.matchers.len() + with_wildcards.len() > MOST_WILDCARD_PATTERNS {
                let name = self.name;
                fail!(cx, Limit, "{name}: past the limit of {MOST_WILDCARD_PATTERNS} patterns with a wildcard inside");
            }
        }
        cx.reserve(&mut self.matchers, with_wildcards.len())?;
        for index in with_wildcards {
            let like = Like::new(cx, self.name, texts.get(index), syntax).map_err(|failed| cx.blame(failed, index))?;
            cx.push(&mut self.matchers, Matcher::Like(like))?;
        }
        Ok(())
    }

    fn literals_of(&mut self, cx: &Call, kind: Kind, case: Case) -> Result<&mut ByteStrings> {
        let known = self.literals.iter().position(|literals| literals.kind == kind && literals.case == case);
        let index = known.unwrap_or(self.literals.len());
        if known.is_none() {
            cx.push(&mut self.literals, Literals { kind, case, folded: ByteStrings::default() })?;
        }
        Ok(&mut self.literals[index].folded)
    }

    pub fn finish(mut self, cx: &Call) -> Result<List> {
        for literals in self.literals {
            literals.compile(cx, self.name, &mut self.matchers)?;
        }
        Ok(List::new(self.matchers))
    }
}
