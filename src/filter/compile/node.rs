//! One node of a tree, and what is known of all that is under it.

use crate::column::DataType;
use crate::kernels::functions::{Function, MOST_ARGUMENTS};
use crate::kernels::logic::Connective;
use crate::predicate::Predicate;
use std::ops::Range;

/// Counted from 1. In a list of operands, 0 fills the places that aren't used.
pub type NodeId = u32;

#[derive(Clone)]
pub enum Shape {
    Column(usize),
    /// Its place in the tree's bytes, or `None` for a null.
    Literal(Option<Range<usize>>),
    Apply(Function, [NodeId; MOST_ARGUMENTS]),
    /// Of a range of the tree's lists.
    Coalesce(Range<usize>),
    If {
        condition: NodeId,
        then: NodeId,
        otherwise: NodeId,
    },
    Test {
        predicate: Predicate<'static>,
        operands: [NodeId; 3],
        negate: bool,
    },
    /// The AND or OR of a range of the tree's lists.
    Group(Connective, Range<usize>),
    Not(NodeId),
    /// A condition that was rewritten as this one.
    Replaced(NodeId),
}

#[derive(Clone)]
pub struct Node {
    pub shape: Shape,
    /// A condition is a BOOL.
    pub data_type: DataType,
    /// The nodes under it and itself, a shared one at each use.
    pub size: usize,
    pub summary: Summary,
    /// Whether it is a test of an approximate set, or an AND or OR with one in it. It may be TRUE where it shouldn't, so
    /// nothing may negate it or use its value.
    pub is_approximate: bool,
    /// Whether the caller has said that an ordered dictionary in it is to be compared by its entries' values.
    pub is_by_value: bool,
}

/// What a planner needs to know of a node or a term.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    /// Roughly the eighths of a cycle that a row takes.
    pub cost: u32,
    /// Whether it divides by something other than a literal. Such a term is usually written after its guard.
    pub needs_guard: bool,
    pub first_column: Option<usize>,
    has_other_columns: bool,
}

impl Summary {
    pub fn costing(cost: usize) -> Self {
        Self { cost: cost.try_into().unwrap_or(u32::MAX), ..Self::default() }
    }

    /// Takes in a part.
    pub fn absorb(&mut self, part: &Self) {
        self.cost = self.cost.saturating_add(part.cost);
        self.needs_guard |= part.needs_guard;
        self.first_column = self.first_column.or(part.first_column);
        self.has_other_columns |= part.has_other_columns;
        self.has_other_columns |= part.first_column.is_some() && part.first_column != self.first_column;
    }

    /// The column that it reads, if there is exactly one.
    pub fn only_column(&self) -> Option<usize> {
        self.first_column.filter(|_| !self.has_other_columns)
    }
}

/// The operands that are there.
pub fn present(operands: &[NodeId]) -> &[NodeId] {
    &operands[..operands.iter().take_while(|&&id| id != 0).count()]
}
