//! An expression with its dialect resolved: no flags, no groups, and every character a class.

use super::classes::{ClassId, Classes, Extent};
use crate::call::{Call, Result};

/// What the place between two characters must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    Start,
    End,
    /// At the start, or after `\n`.
    LineStart,
    LineEnd,
    /// The same with `\r` as a line end too, but not within `\r\n`.
    CrlfLineStart,
    CrlfLineEnd,
    WordBoundary,
    NotWordBoundary,
    /// Java's `$` without `(?m)`. The parser leaves none.
    LastLineEnd,
}

#[derive(Debug, PartialEq)]
pub enum Node {
    Class(ClassId),
    Look(Look),
    Repeat { body: Box<Node>, min: u32, max: Option<u32> },
    Sequence(Vec<Node>),
    Alternation(Vec<Node>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Start,
    End,
}

impl Node {
    pub const EMPTY: Self = Self::Sequence(Vec::new());

    pub fn repeat(cx: &Call, body: Self, min: u32, max: Option<u32>) -> Result<Self> {
        Ok(match (min, max) {
            (0, Some(0)) => Self::EMPTY,
            (1, Some(1)) => body,
            _ => Self::Repeat { body: cx.boxed(body)?, min, max },
        })
    }

    /// Takes in the items of any sequence among `items`, so that branches are seen to start alike across groups.
    pub fn sequence(cx: &Call, items: impl IntoIterator<Item = Self>) -> Result<Self> {
        let mut flat = Vec::new();
        let items = items.into_iter();
        flat.try_reserve_exact(items.size_hint().0).map_err(|_| cx.out_of_memory())?;
        for item in items {
            match item {
                Self::Sequence(inner) => inner.into_iter().try_for_each(|item| cx.push(&mut flat, item))?,
                other => cx.push(&mut flat, other)?,
            }
        }
        Ok(if flat.len() == 1 { flat.remove(0) } else { Self::Sequence(flat) })
    }

    pub fn children(&self) -> &[Self] {
        match self {
            Self::Class(_) | Self::Look(_) => &[],
            Self::Repeat { body, .. } => std::slice::from_ref(body),
            Self::Sequence(children) | Self::Alternation(children) => children,
        }
    }

    /// Itself as a sequence.
    pub fn items(&self) -> &[Self] {
        if let Self::Sequence(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// Whether this node, or one within it, passes `test`.
    pub fn any(&self, test: &mut dyn FnMut(&Self) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    pub fn has_look(&self, looks: &[Look]) -> bool {
        self.any(&mut |node| matches!(node, Self::Look(look) if looks.contains(look)))
    }

    pub fn nodes(&self) -> usize {
        1 + self.children().iter().map(Self::nodes).sum::<usize>()
    }

    /// The levels of nodes below it.
    pub fn height(&self) -> usize {
        self.children().iter().map(|child| 1 + child.height()).max().unwrap_or(0)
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

    pub fn extent(&self, classes: &Classes) -> Extent {
        let parts = self.children().iter().map(|child| child.extent(classes));
        match self {
            Self::Class(class) => classes.extent(*class),
            Self::Look(_) => Extent::EMPTY,
            Self::Repeat { body, min, max } => body.extent(classes).repeated(*min, *max),
            Self::Sequence(_) => parts.fold(Extent::EMPTY, Extent::then),
            Self::Alternation(_) => parts.fold(Extent { least: usize::MAX, ..Extent::EMPTY }, Extent::or),
        }
    }

    /// Whether every match reaches that side of the row.
    pub fn is_anchored(&self, side: Side) -> bool {
        match (self, side) {
            (Self::Look(Look::Start), Side::Start) | (Self::Look(Look::End), Side::End) => true,
            (Self::Sequence(items), _) => items.iter().any(|item| item.is_anchored(side)),
            (Self::Alternation(branches), _) => branches.iter().all(|branch| branch.is_anchored(side)),
            _ => false,
        }
    }

    /// No fewer than the states of its NFA, in which repeats are written out.
    pub fn states(&self) -> usize {
        let inner = self.children().iter().fold(0, |sum, child| child.states().saturating_add(sum));
        match self {
            Self::Class(_) | Self::Look(_) => 1,
            Self::Repeat { body, min, max } => {
                let rounds = max.unwrap_or(*min).max(1);
                let splits = if matches!(**body, Self::Class(_)) { 0 } else { max.map_or(2, |max| max - min) };
                inner.saturating_mul(rounds as usize).saturating_add(splits as usize)
            }
            Self::Sequence(_) => inner.max(1),
            Self::Alternation(branches) => inner.saturating_add(2 * branches.len()),
        }
    }

    /// Drops what only makes a match longer, since a row needs just one: `.*a\d+` becomes `a\d`.
    pub fn trim(&mut self) {
        self.trim_at(Side::Start);
        self.trim_at(Side::End);
    }

    fn trim_at(&mut self, side: Side) {
        match self {
            Self::Repeat { min: 0, .. } => *self = Self::EMPTY,
            Self::Repeat { body, min: 1, .. } => {
                *self = std::mem::replace(body, Self::EMPTY);
                self.trim_at(side);
            }
            Self::Repeat { min, max, .. } => *max = Some(*min),
            Self::Alternation(branches) => branches.iter_mut().for_each(|branch| branch.trim_at(side)),
            Self::Sequence(items) => {
                for step in 0..items.len() {
                    let index = if side == Side::Start { step } else { items.len() - 1 - step };
                    items[index].trim_at(side);
                    if items[index] != Self::EMPTY {
                        break;
                    }
                }
                items.retain(|item| *item != Self::EMPTY);
                if items.len() == 1 {
                    *self = items.remove(0);
                }
            }
            Self::Class(_) | Self::Look(_) => {}
        }
    }
}
