//! Finds the `LIKE`s that an expression amounts to, or else the prefixes of which every match starts with one.
//!
//! Both come from writing the expression out as a list of choices. `^(GET|POST) /` is `GET /%` or `POST /%`. The choices
//! of `^(GET|POST) /\w+/` are cut short at the `\w`, so they are only its prefixes.

use super::classes::{ClassId, Classes, count, holds, members};
use super::encoding::{Encoding, LAST_CODE, SURROGATES};
use super::expression::{Look, Node, Side};
use crate::call::{Call, Result};
use crate::kernels::text::Case;
use arrayvec::ArrayVec;

/// A class is written out if it has at most this many members, counting the cases of a letter as one.
const MOST_MEMBERS: usize = 4;
/// No letter has more cases.
const MOST_CASES: usize = 4;
/// Choices multiply only up to this many. One long list of words has no limit.
const MOST_COMBINATIONS: usize = 12;
/// What may be written out beyond [`MOST_COMBINATIONS`] tokens for each node, for the sake of short repeats.
const SPARE_TOKENS: usize = 64;
/// More prefixes would take longer to test than the automaton takes to fail.
const MOST_PREFIXES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Start,
    End,
    Character(char),
    /// `(?s).*`
    Anything,
}

#[derive(Default)]
struct Choice {
    tokens: Vec<Token>,
    /// More follows, which could not be written out.
    is_cut: bool,
}

/// `LIKE` patterns whose escape is a backslash.
pub struct Likes {
    pub patterns: Vec<Vec<u8>>,
    pub case: Case,
}

/// The fewest `LIKE`s that match just the rows that `node` does.
pub fn equivalent_likes(cx: &Call, classes: &Classes, node: &Node) -> Result<Option<Likes>> {
    let mut best: Option<Likes> = None;
    // From the quickest rule to the slowest. Only RE2 folds more than ASCII.
    let rules = if classes.encoding == Encoding::Utf8 { 3 } else { 2 };
    for &case in &[Case::Sensitive, Case::Ascii, Case::Fold][..rules] {
        let mut speller = Speller::new(cx, classes, node, case, false);
        let choices = speller.spell(node)?;
        if !speller.has_cut
            && let Some(likes) = speller.likes(&choices)?
            && best.as_ref().is_none_or(|best| likes.patterns.len() < best.patterns.len())
        {
            best = Some(likes);
        }
    }
    Ok(best)
}

/// Prefixes of which every row that matches has one.
pub fn prefixes(cx: &Call, classes: &Classes, node: &Node) -> Result<Option<Likes>> {
    if !node.is_anchored(Side::Start) {
        return Ok(None);
    }
    let mut speller = Speller::new(cx, classes, node, Case::Sensitive, true);
    let mut choices = speller.spell(node)?;
    for choice in &mut choices {
        let [Token::Start, rest @ ..] = &choice.tokens[..] else { return Ok(None) };
        match rest.iter().take_while(|token| matches!(token, Token::Character(_))).count() {
            0 => return Ok(None),
            characters => choice.tokens.truncate(1 + characters),
        }
    }
    Ok(speller.likes(&choices)?.filter(|likes| likes.patterns.len() <= MOST_PREFIXES))
}

/// Writes an expression out under one case rule.
struct Speller<'a> {
    cx: &'a Call,
    classes: &'a Classes,
    case: Case,
    /// Bounds the work, and so what is written.
    tokens_left: usize,
    /// Otherwise the first cut ends the work.
    wants_prefixes: bool,
    has_cut: bool,
}

impl<'a> Speller<'a> {
    fn new(cx: &'a Call, classes: &'a Classes, node: &Node, case: Case, wants_prefixes: bool) -> Self {
        let tokens_left = MOST_COMBINATIONS * node.nodes() + SPARE_TOKENS;
        Self { cx, classes, case, tokens_left, wants_prefixes, has_cut: false }
    }

    fn spell(&mut self, node: &Node) -> Result<Vec<Choice>> {
        let mut choices = self.cx.collect([Choice::default()])?;
        self.extend(&mut choices, node)?;
        Ok(choices)
    }

    /// Appends `node` to each of `heads`, and says whether more may be appended.
    fn extend(&mut self, heads: &mut Vec<Choice>, node: &Node) -> Result<bool> {
        if !self.spend(heads.len()) {
            return Ok(self.cut(heads));
        }
        match node {
            Node::Class(class) => self.extend_by_class(heads, *class),
            Node::Look(Look::Start) => self.append(heads, &[Token::Start]),
            Node::Look(Look::End) => self.append(heads, &[Token::End]),
            Node::Look(_) => Ok(self.cut(heads)),
            Node::Repeat { body, min: 0, max: None } if self.is_any_byte(body) => {
                self.append(heads, &[Token::Anything])
            }
            Node::Repeat { body, min, max } => self.extend_by_repeat(heads, body, *min, *max),
            Node::Sequence(items) => {
                for item in items {
                    if !self.extend(heads, item)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            Node::Alternation(branches) => {
                let mut tails = Vec::new();
                for branch in branches {
                    self.spell(branch)?.into_iter().try_for_each(|tail| self.cx.push(&mut tails, tail))?;
                    if self.has_cut && !self.wants_prefixes {
                        return Ok(self.cut(heads));
                    }
                }
                self.multiply(heads, tails)
            }
        }
    }

    fn extend_by_repeat(&mut self, heads: &mut Vec<Choice>, body: &Node, min: u32, max: Option<u32>) -> Result<bool> {
        for _ in 0..min {
            if !self.extend(heads, body)? {
                return Ok(false);
            }
        }
        let Some(optional) = max.map(|max| max - min).filter(|&rounds| (rounds as usize) < MOST_COMBINATIONS) else {
            return Ok(self.cut(heads));
        };
        if optional == 0 {
            return Ok(true);
        }
        let mut tails = self.cx.collect([Choice::default()])?;
        for rounds in 1..=optional {
            let mut longer = self.cx.collect([Choice::default()])?;
            self.extend_by_repeat(&mut longer, body, rounds, Some(rounds))?;
            longer.into_iter().try_for_each(|tail| self.cx.push(&mut tails, tail))?;
        }
        self.multiply(heads, tails)
    }

    #[inline(never)]
    fn extend_by_class(&mut self, heads: &mut Vec<Choice>, class: ClassId) -> Result<bool> {
        match self.members(class).as_deref() {
            Some(only @ [_]) => self.append(heads, only),
            Some(several) if (2..=MOST_MEMBERS).contains(&several.len()) => {
                let mut tails = Vec::new();
                for &token in several {
                    self.cx.push(&mut tails, Choice { tokens: self.cx.copied(&[token])?, is_cut: false })?;
                }
                self.multiply(heads, tails)
            }
            _ => Ok(self.cut(heads)),
        }
    }

    /// One character for each set of cases, if the class is made of a few whole sets.
    fn members(&self, class: ClassId) -> Option<ArrayVec<Token, { MOST_MEMBERS * MOST_CASES }>> {
        let spans = self.classes.spans(class);
        if spans.len() > MOST_MEMBERS * MOST_CASES
            || count(spans) > MOST_MEMBERS * MOST_CASES
            || self.classes.matches_invalid(class)
        {
            return None;
        }
        let mut tokens = ArrayVec::new();
        for member in members(spans) {
            let folded = self.case.fold(member);
            let is_whole = self.case.variants(folded).chain([folded]).all(|case| holds(spans, case));
            if !is_whole || SURROGATES.contains(&member) {
                return None;
            }
            if folded == member {
                tokens.push(Token::Character(char::from_u32(member)?));
            }
        }
        Some(tokens)
    }

    /// Whether a run of it is a `%`. In RE2's UTF-8 none is, since `.` stops at an invalid sequence.
    fn is_any_byte(&self, node: &Node) -> bool {
        let last = if self.classes.encoding == Encoding::Latin1 { 0xFF } else { LAST_CODE };
        matches!(node, Node::Class(class) if self.classes.spans(*class) == [(0, last)])
    }

    fn spend(&mut self, tokens: usize) -> bool {
        let left = self.tokens_left.checked_sub(tokens);
        self.tokens_left = left.unwrap_or(0);
        left.is_some()
    }

    /// Always false, for [`Speller::extend`] to give.
    fn cut(&mut self, heads: &mut [Choice]) -> bool {
        self.has_cut = true;
        heads.iter_mut().for_each(|head| head.is_cut = true);
        false
    }

    fn append(&self, heads: &mut [Choice], tokens: &[Token]) -> Result<bool> {
        heads.iter_mut().filter(|head| !head.is_cut).try_for_each(|head| self.cx.extend(&mut head.tokens, tokens))?;
        Ok(true)
    }

    /// Puts each of `tails` after each of `heads`.
    #[inline(never)]
    fn multiply(&mut self, heads: &mut Vec<Choice>, tails: Vec<Choice>) -> Result<bool> {
        let size = |choices: &[Choice]| choices.iter().map(|choice| choice.tokens.len()).sum::<usize>();
        let is_few = heads.len() == 1 || heads.len().saturating_mul(tails.len()) <= MOST_COMBINATIONS;
        if !is_few || !self.spend(size(heads).saturating_mul(tails.len()).saturating_add(size(&tails) * heads.len())) {
            return Ok(self.cut(heads));
        }
        for head in std::mem::take(heads) {
            if head.is_cut {
                self.cx.push(heads, head)?;
                continue;
            }
            for tail in &tails {
                let tokens = self.cx.collect(head.tokens.iter().chain(&tail.tokens).copied())?;
                self.cx.push(heads, Choice { tokens, is_cut: tail.is_cut })?;
            }
        }
        Ok(heads.iter().any(|head| !head.is_cut))
    }

    /// `None` if an anchor stands in the middle of a choice.
    fn likes(&self, choices: &[Choice]) -> Result<Option<Likes>> {
        let mut patterns = Vec::new();
        for Choice { tokens, .. } in choices {
            let after_start = tokens.strip_prefix(&[Token::Start]);
            let rest = after_start.unwrap_or(tokens);
            let before_end = rest.strip_suffix(&[Token::End]);
            let leading = after_start.is_none().then_some(&Token::Anything);
            let trailing = before_end.is_none().then_some(&Token::Anything);
            let mut pattern = Vec::new();
            for token in leading.into_iter().chain(before_end.unwrap_or(rest)).chain(trailing) {
                let (bytes, size) = match *token {
                    Token::Character(special @ ('%' | '_' | '\\')) => ([b'\\', special as u8, 0, 0], 2),
                    Token::Character(character) => self.classes.encoding.encode(character.into()),
                    Token::Anything => ([b'%'; 4], 1),
                    Token::Start | Token::End => return Ok(None),
                };
                self.cx.extend(&mut pattern, &bytes[..size])?;
            }
            self.cx.push(&mut patterns, pattern)?;
        }
        patterns.sort_unstable();
        patterns.dedup();
        Ok(Some(Likes { patterns, case: self.case }))
    }
}
