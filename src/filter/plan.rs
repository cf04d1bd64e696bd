//! A tree as a flat list of instructions.

use super::MAX_DEPTH;
use super::formula::{Formulas, Source, Step};
use super::prepared::Prepared;
use super::terms::{self, Predicate, Term};
use super::tree::{NodeId, Shape, Tree};
use crate::call::{Call, Result, fail};
use crate::column::Type;
use std::ops::Range;

pub struct Operand {
    /// Those of the plan's steps that compute it.
    pub steps: Range<usize>,
    pub source: Source,
}

pub struct Leaf {
    pub predicate: Predicate,
    /// The first two operands. A third is never computed.
    pub operands: [Option<Operand>; 2],
    pub prepared: Option<Prepared>,
    /// The `Close` of its group, and whether that is an OR.
    pub close: usize,
    pub any: bool,
}

#[allow(
    clippy::large_enum_variant,
    reason = "most instructions are tests, and a `Box` could not report a lack of memory"
)]
pub enum Instruction {
    /// Starts a group on the rows that the enclosing one hasn't decided.
    Open {
        any: bool,
    },
    Test(Leaf),
    /// Gives a group's result to the enclosing one, whose `Close` is at `outer`.
    Close {
        any: bool,
        outer: usize,
    },
}

/// Groups alternate between AND and OR, and the outermost is an AND.
pub struct Plan {
    pub instructions: Vec<Instruction>,
    pub formulas: Formulas,
    /// The groups that are open at once.
    pub depth: usize,
}

impl Plan {
    pub fn new(cx: &Call, tree: &Tree, root: NodeId, optimize: bool) -> Result<Self> {
        let mut plan = Self { instructions: Vec::new(), formulas: Formulas::default(), depth: 1 };
        // For each open group: whether it is an OR, and its terms still to come.
        let mut open = Vec::new();
        let root = Term::of(tree, root, false);
        let uncounted = usize::from(!matches!(root, Term::Group { any: false, .. }));
        let mut next = Some((false, root));
        loop {
            if let Some((any, group)) = next.take() {
                let terms = terms::flatten(cx, tree, any, group)?;
                let terms = if optimize { terms::optimize(cx, tree, any, terms)? } else { terms };
                cx.push(&mut open, (any, terms.into_iter()))?;
                cx.push(&mut plan.instructions, Instruction::Open { any })?;
                plan.depth = plan.depth.max(open.len());
            }
            let depth = open.len() - uncounted.min(open.len());
            let Some((any, terms)) = open.last_mut() else { break };
            let instruction = match terms.next() {
                // The two halves of a `BETWEEN` are no nesting of the caller's.
                Some(Term::Group { node, .. })
                    if depth >= MAX_DEPTH && matches!(tree.node(node).shape, Shape::Group { .. }) =>
                {
                    fail!(
                        cx,
                        Limit,
                        "node {node}: past the limit on depth, {MAX_DEPTH} alternations of AND and OR (BSV_MAX_FILTER_DEPTH)"
                    )
                }
                Some(group @ Term::Group { any, .. }) => {
                    next = Some((any, group));
                    continue;
                }
                Some(Term::Predicate(predicate)) => Instruction::Test(plan.leaf(cx, tree, predicate, *any)?),
                None => Instruction::Close { any: open.pop().is_some_and(|(any, _)| any), outer: 0 },
            };
            cx.push(&mut plan.instructions, instruction)?;
        }
        plan.link(cx)?;
        Ok(plan)
    }

    fn leaf(&mut self, cx: &Call, tree: &Tree, predicate: Predicate, any: bool) -> Result<Leaf> {
        let (mut operands, mut busy) = ([None, None], 0);
        for (operand, &node) in operands.iter_mut().zip(&predicate.operands).filter(|(_, node)| **node != 0) {
            let start = self.formulas.steps.len();
            let source = self.formulas.compile(cx, tree, node, &mut busy)?;
            *operand = Some(Operand { steps: start..self.formulas.steps.len(), source });
        }
        Ok(Leaf { predicate, operands, prepared: None, close: 0, any })
    }

    /// Tells each instruction where to jump once its group has decided every row.
    fn link(&mut self, cx: &Call) -> Result {
        let mut closes = Vec::new();
        for (index, instruction) in self.instructions.iter_mut().enumerate().rev() {
            match instruction {
                Instruction::Close { outer, .. } => {
                    *outer = closes.last().copied().unwrap_or(index);
                    cx.push(&mut closes, index)?;
                }
                Instruction::Test(leaf) => leaf.close = closes[closes.len() - 1],
                Instruction::Open { .. } => closes.truncate(closes.len() - 1),
            }
        }
        Ok(())
    }

    /// `slot` numbers the batch's columns.
    pub fn prepare(&mut self, tree: &Tree, slot: impl Fn(usize) -> usize) {
        for instruction in &mut self.instructions {
            if let Instruction::Test(leaf) = instruction {
                leaf.prepared = Prepared::new(tree, &leaf.predicate, &slot);
            }
        }
    }

    pub fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.instructions
            .iter()
            .filter_map(|instruction| if let Instruction::Test(leaf) = instruction { Some(leaf) } else { None })
    }

    /// The index, type and node of each column that it reads, with repeats.
    pub fn columns(&self, tree: &Tree) -> impl Iterator<Item = (usize, Type, NodeId)> {
        let tested = self.leaves().flat_map(|leaf| leaf.predicate.operands).filter(|&node| node != 0);
        let computed = self.formulas.steps.iter().filter_map(|step| match step {
            Step::Compute { lhs, rhs, .. } => Some([*lhs, *rhs]),
            Step::Require(_) => None,
        });
        let computed =
            computed.flatten().filter_map(|source| if let Source::Node(node) = source { Some(node) } else { None });
        tested.chain(computed).filter_map(|node| {
            if let Shape::Column(index) = tree.node(node).shape { Some((index, tree.ty(node), node)) } else { None }
        })
    }
}
