//! An expression with its dialect resolved: no flags, no groups, and every character a class.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange, Look};

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Class(ClassUnicode),
    Look(Look),
    Repeat { body: Box<Node>, min: u32, max: Option<u32> },
    Sequence(Vec<Node>),
    Alternation(Vec<Node>),
}

pub fn class_of(ranges: &[(char, char)]) -> ClassUnicode {
    ClassUnicode::new(ranges.iter().map(|&(start, end)| ClassUnicodeRange::new(start, end)))
}

/// Whether sorted `ranges` hold a code point.
#[inline]
pub fn holds(ranges: &[ClassUnicodeRange], code: u32) -> bool {
    let index = ranges.partition_point(|range| u32::from(range.end()) < code);
    ranges.get(index).is_some_and(|range| u32::from(range.start()) <= code)
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Start,
    End,
}

impl Node {
    pub const EMPTY: Self = Self::Sequence(Vec::new());

    pub fn character(character: char) -> Self {
        Self::Class(class_of(&[(character, character)]))
    }

    pub fn repeat(body: Self, min: u32, max: Option<u32>) -> Self {
        match (min, max) {
            (0, Some(0)) => Self::EMPTY,
            (1, Some(1)) => body,
            _ => Self::Repeat { body: Box::new(body), min, max },
        }
    }

    /// No sequence holds another, so that literals are seen across groups.
    pub fn sequence(items: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for item in items {
            match item {
                Self::Sequence(inner) => flat.extend(inner),
                other => flat.push(other),
            }
        }
        if flat.len() == 1 { flat.remove(0) } else { Self::Sequence(flat) }
    }

    pub fn children(&self) -> &[Self] {
        match self {
            Self::Class(_) | Self::Look(_) => &[],
            Self::Repeat { body, .. } => std::slice::from_ref(body),
            Self::Sequence(children) | Self::Alternation(children) => children,
        }
    }

    /// Whether this node, or one within it, passes `test`.
    pub fn any(&self, test: &mut dyn FnMut(&Self) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    /// Whether it matches the empty text at a place where just the assertions that pass `is_true` hold.
    pub fn matches_empty(&self, is_true: fn(Look) -> bool) -> bool {
        match self {
            Self::Class(_) => false,
            Self::Look(look) => is_true(*look),
            Self::Repeat { body, min, .. } => *min == 0 || body.matches_empty(is_true),
            Self::Sequence(items) => items.iter().all(|item| item.matches_empty(is_true)),
            Self::Alternation(branches) => branches.iter().any(|branch| branch.matches_empty(is_true)),
        }
    }

    /// The most bytes that a match can have in UTF-8, if there is a bound.
    pub fn longest_match(&self) -> Option<usize> {
        let mut sizes = self.children().iter().map(Self::longest_match);
        match self {
            Self::Class(class) => Some(class.maximum_len().unwrap_or(0)),
            Self::Look(_) => Some(0),
            Self::Repeat { body, max, .. } => body.longest_match()?.checked_mul((*max)? as usize),
            Self::Sequence(_) => sizes.try_fold(0, |sum, size| size?.checked_add(sum)),
            Self::Alternation(_) => sizes.try_fold(0, |most, size| Some(size?.max(most))),
        }
    }

    /// Whether every match ends where the row does.
    pub fn is_anchored_at_end(&self) -> bool {
        match self {
            Self::Look(look) => *look == Look::End,
            Self::Sequence(items) => items.last().is_some_and(Self::is_anchored_at_end),
            Self::Alternation(branches) => branches.iter().all(Self::is_anchored_at_end),
            Self::Class(_) | Self::Repeat { .. } => false,
        }
    }

    /// The size with repeats written out, where a class counts as `weigh` says. With a weight of one, it is no less
    /// than the number of NFA states.
    pub fn size(&self, weigh: fn(&ClassUnicode) -> usize) -> usize {
        let inner = self.children().iter().fold(0, |sum, child| child.size(weigh).saturating_add(sum));
        match self {
            Self::Class(class) => weigh(class),
            Self::Look(_) => 1,
            Self::Repeat { min, max, .. } => {
                let optional = max.map_or(1, |max| max - min) as usize;
                inner.saturating_mul((*min as usize).saturating_add(optional)).saturating_add(optional)
            }
            Self::Sequence(_) => inner.max(1),
            Self::Alternation(branches) => inner.saturating_add(branches.len()),
        }
    }

    /// Drops what only makes a match longer, since a row needs just one: `.*a\d+` becomes `a\d`.
    pub fn trimmed(self) -> Self {
        self.trimmed_at(Side::Start).trimmed_at(Side::End)
    }

    fn trimmed_at(self, side: Side) -> Self {
        match self {
            Self::Repeat { min: 0, .. } => Self::EMPTY,
            Self::Repeat { body, min: 1, .. } => body.trimmed_at(side),
            Self::Repeat { body, min, .. } => Self::Repeat { body, min, max: Some(min) },
            Self::Alternation(branches) => {
                Self::Alternation(branches.into_iter().map(|branch| branch.trimmed_at(side)).collect())
            }
            Self::Sequence(mut items) => {
                for step in 0..items.len() {
                    let index = if side == Side::Start { step } else { items.len() - 1 - step };
                    items[index] = std::mem::replace(&mut items[index], Self::EMPTY).trimmed_at(side);
                    if items[index] != Self::EMPTY {
                        break;
                    }
                }
                Self::sequence(items)
            }
            Self::Class(_) | Self::Look(_) => self,
        }
    }
}
