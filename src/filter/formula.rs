//! Arithmetic operands, compiled to steps over a few registers that each hold a block of numbers.

use super::MAX_OPERANDS;
use super::tree::{NodeId, Shape, Tree};
use crate::call::{Call, Result, fail};

#[derive(Clone, Copy)]
pub enum Source {
    /// A column or a literal.
    Node(NodeId),
    Register(usize),
}

pub enum Step {
    /// Drops the rows where this column or literal is null, ahead of the arithmetic on its right.
    Require(NodeId),
    Compute {
        node: NodeId,
        lhs: Source,
        rhs: Source,
        register: usize,
    },
}

#[derive(Default)]
pub struct Formulas {
    pub steps: Vec<Step>,
    /// How many registers the steps use, and the widest number in one.
    pub registers: usize,
    pub width: usize,
}

impl Formulas {
    /// Adds the steps for an operand, from left to right, and says where its value is left.
    /// `busy` has a bit for each register that is taken.
    pub fn compile(&mut self, cx: &Call, tree: &Tree, operand: NodeId, busy: &mut u32) -> Result<Source> {
        let is_computed = |id| matches!(tree.node(id).shape, Shape::Arithmetic(..));
        let (mut pending, mut values) = (Vec::new(), Vec::new());
        cx.push(&mut pending, (operand, false))?;
        while let Some((node, has_operands)) = pending.pop() {
            match tree.node(node).shape {
                Shape::Arithmetic(lhs, _, rhs) if !has_operands => {
                    if is_computed(rhs) && !is_computed(lhs) {
                        cx.push(&mut self.steps, Step::Require(lhs))?;
                    }
                    cx.extend(&mut pending, &[(node, true), (rhs, false), (lhs, false)])?;
                }
                Shape::Arithmetic(..) => {
                    let (Some(rhs), Some(lhs)) = (values.pop(), values.pop()) else {
                        unreachable!("each left a value")
                    };
                    let register = busy.trailing_ones() as usize;
                    for source in [lhs, rhs] {
                        if let Source::Register(freed) = source {
                            *busy ^= 1 << freed;
                        }
                    }
                    *busy |= 1 << register;
                    if busy.count_ones() as usize > MAX_OPERANDS {
                        fail!(
                            cx,
                            Limit,
                            "node {node}: past the limit of {MAX_OPERANDS} results of arithmetic that wait at once (BSV_MAX_FILTER_OPERANDS)"
                        );
                    }
                    self.registers = self.registers.max(register + 1);
                    self.width = self.width.max(tree.ty(node).width());
                    cx.push(&mut self.steps, Step::Compute { node, lhs, rhs, register })?;
                    values.push(Source::Register(register));
                }
                _ => cx.push(&mut values, Source::Node(node))?,
            }
        }
        Ok(values[0])
    }
}
