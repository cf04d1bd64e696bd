//! Computed operands, compiled to steps over a few registers that each hold a block of values.
//!
//! The steps share one mask, of the rows that are live. A null makes any function of it null, so a row whose value is
//! null just leaves the mask, and nothing more is computed for it. `COALESCE` and `IF` are choices: each argument runs
//! on its own part of the rows, and the mask is then the rows that got a value.

use super::columns::Columns;
use super::limits::MAX_OPERANDS;
use super::node::{NodeId, Shape, present};
use super::term::TermId;
use super::tree::Tree;
use crate::call::{Call, Result, fail};
use crate::column::{DataType, Type, Unit};
use crate::kernels::functions::{Function, MOST_ARGUMENTS};

/// The bytes of a computed string, which is a view.
const VIEW_WIDTH: usize = 16;
/// A choice may take a register that it could do without while fewer than this many are busy.
const SPARE_REGISTERS: u32 = 4;

/// Where a value is found.
#[derive(Clone, Copy)]
pub enum Origin {
    Column { node: NodeId, slot: u32 },
    Literal(NodeId),
    Register(usize),
}

pub enum Step {
    /// Drops the rows where a column or literal is null, ahead of the computing on its right.
    Require(Origin),
    Apply {
        node: NodeId,
        function: Function,
        arguments: [Option<Origin>; MOST_ARGUMENTS],
        register: usize,
    },
    /// Puts the answer of a condition in a register, as a BOOL.
    Test {
        condition: TermId,
        register: usize,
    },
    /// Starts a choice for the live rows, whose value goes to this register. Its `Close` is `length` steps on.
    Open {
        register: usize,
        length: usize,
    },
    /// Gives the next argument the rows of the choice that are left, or those of them where a condition is TRUE.
    Branch {
        register: usize,
        condition: Option<TermId>,
    },
    /// Gives the live rows of a choice their value, where it isn't null.
    Take {
        node: NodeId,
        origin: Origin,
        register: usize,
    },
    /// Ends the choice of `node`.
    Close {
        node: NodeId,
        register: usize,
    },
}

/// What is still to be done for an operand. The last is done first.
#[derive(Clone, Copy)]
enum Task {
    /// Leaves the node's origin on the stack of values.
    Compute(NodeId),
    Require(NodeId),
    Apply(NodeId),
    /// An argument of a choice that is for all the rows that are left.
    Otherwise {
        node: NodeId,
        choice: NodeId,
        is_last: bool,
        register: usize,
    },
    Branch {
        register: usize,
        condition: Option<NodeId>,
    },
    Take {
        node: NodeId,
        register: usize,
    },
    Close {
        node: NodeId,
        register: usize,
        open: usize,
    },
}

/// Compiles the operands of one test.
pub struct Compiler<'c> {
    pub tree: &'c Tree,
    pub columns: &'c Columns,
    /// Adds a condition to the plan.
    pub add_condition: &'c mut dyn FnMut(NodeId) -> Result<TermId>,
    pub program: Program,
    /// A bit for each register that is taken.
    pub busy: u32,
}

#[derive(Default)]
pub struct Program {
    pub steps: Vec<Step>,
    pub registers: usize,
    /// The bytes of the widest value in a register.
    pub width: usize,
    /// The columns that the test reads, with repeats.
    pub slots: Vec<u32>,
}

impl Compiler<'_> {
    /// Adds the steps for an operand, from left to right, and says where its value is left.
    pub fn compile(&mut self, cx: &Call, operand: NodeId) -> Result<Origin> {
        if !self.tree.is_computed(operand) {
            return self.origin(cx, operand);
        }
        let mut values = Vec::new();
        let mut tasks = cx.collect([Task::Compute(operand)])?;
        while let Some(task) = tasks.pop() {
            match task {
                Task::Compute(node) => self.compute(cx, node, &mut tasks, &mut values)?,
                Task::Require(node) => {
                    let origin = self.origin(cx, node)?;
                    cx.push(&mut self.program.steps, Step::Require(origin))?;
                }
                Task::Apply(node) => self.apply(cx, node, &mut values)?,
                Task::Otherwise { node, choice, is_last, register } if self.joins(node, choice, is_last) => {
                    self.add_arguments(cx, node, choice, is_last, register, &mut tasks)?;
                }
                Task::Otherwise { node, register, .. } => cx.extend(&mut tasks, &argument(node, None, register))?,
                Task::Branch { register, condition } => {
                    let condition = condition.map(&mut *self.add_condition).transpose()?;
                    cx.push(&mut self.program.steps, Step::Branch { register, condition })?;
                }
                Task::Take { node, register } => {
                    let origin = self.consume(&mut values);
                    cx.push(&mut self.program.steps, Step::Take { node, origin, register })?;
                }
                Task::Close { node, register, open } => {
                    self.program.steps[open] = Step::Open { register, length: self.program.steps.len() - open };
                    cx.push(&mut self.program.steps, Step::Close { node, register })?;
                    cx.push(&mut values, Origin::Register(register))?;
                }
            }
        }
        Ok(values[0])
    }

    fn compute(&mut self, cx: &Call, node: NodeId, tasks: &mut Vec<Task>, values: &mut Vec<Origin>) -> Result {
        let tree = self.tree;
        match &tree.node(node).shape {
            Shape::Column(_) | Shape::Literal(_) => cx.push(values, self.origin(cx, node)?),
            Shape::Apply(_, arguments) => {
                let arguments = present(arguments);
                cx.push(tasks, Task::Apply(node))?;
                for (index, &argument) in arguments.iter().enumerate().rev() {
                    let is_before_computing = arguments[index + 1..].iter().any(|&later| tree.is_computed(later));
                    if is_before_computing && !tree.is_computed(argument) {
                        cx.push(tasks, Task::Require(argument))?;
                    }
                    cx.push(tasks, Task::Compute(argument))?;
                }
                Ok(())
            }
            Shape::Coalesce(_) | Shape::If { .. } => {
                let register = self.take_register(cx, node)?;
                let open = self.program.steps.len();
                cx.push(&mut self.program.steps, Step::Open { register, length: 0 })?;
                cx.push(tasks, Task::Close { node, register, open })?;
                self.add_arguments(cx, node, node, true, register, tasks)
            }
            Shape::Test { .. } | Shape::Group(..) | Shape::Not(_) | Shape::Replaced(_) => {
                let register = self.take_register(cx, node)?;
                let condition = (self.add_condition)(node)?;
                cx.push(&mut self.program.steps, Step::Test { condition, register })?;
                cx.push(values, Origin::Register(register))
            }
        }
    }

    /// Makes the arguments of `node` those of `choice`, which is the same node or one that it joins.
    fn add_arguments(
        &self,
        cx: &Call,
        node: NodeId,
        choice: NodeId,
        is_last: bool,
        register: usize,
        tasks: &mut Vec<Task>,
    ) -> Result {
        match &self.tree.node(node).shape {
            &Shape::If { condition, then, otherwise } => {
                cx.push(tasks, Task::Otherwise { node: otherwise, choice, is_last, register })?;
                cx.extend(tasks, &argument(then, Some(condition), register))
            }
            Shape::Coalesce(list) => self.tree.list(list).iter().rev().enumerate().try_for_each(|(from_end, &node)| {
                cx.push(tasks, Task::Otherwise { node, choice, is_last: is_last && from_end == 0, register })
            }),
            _ => unreachable!("it is a choice"),
        }
    }

    /// Whether an argument of `choice` is a choice that can share its register, so that a `CASE` of any length needs one.
    fn joins(&self, node: NodeId, choice: NodeId, is_last: bool) -> bool {
        let tree = self.tree;
        let values = match &tree.node(node).shape {
            // A null from its `then` must go on to the next argument, and not to its own `else`.
            Shape::If { then, otherwise, .. } if is_last => &[*then, *otherwise],
            Shape::Coalesce(list) => tree.list(list),
            _ => return false,
        };
        // A number with no unit takes that of its own choice. Where only a batch will say if that differs, it is kept
        // apart while there is room. Once joined, it is refused beside a scale.
        let is_raw_number = |value: DataType| value.meaning() == Unit::Raw && value.ty.is_integer();
        let inner = tree.data_type(node);
        let is_unsure =
            inner.meaning() == Unit::FromBatch && values.iter().any(|&id| is_raw_number(tree.data_type(id)));
        inner.meaning().is_count()
            || inner == tree.data_type(choice) && !(is_unsure && self.busy.count_ones() < SPARE_REGISTERS)
    }

    fn apply(&mut self, cx: &Call, node: NodeId, values: &mut Vec<Origin>) -> Result {
        let Shape::Apply(function, ids) = self.tree.node(node).shape else { unreachable!("it is a function") };
        // The result may not share a register with an argument.
        let register = self.busy.trailing_ones() as usize;
        let mut arguments = [None; MOST_ARGUMENTS];
        for argument in arguments[..present(&ids).len()].iter_mut().rev() {
            *argument = Some(self.consume(values));
        }
        self.claim(cx, node, register)?;
        cx.push(&mut self.program.steps, Step::Apply { node, function, arguments, register })?;
        cx.push(values, Origin::Register(register))
    }

    /// Takes the last value off the stack, and frees its register.
    fn consume(&mut self, values: &mut Vec<Origin>) -> Origin {
        let origin = values.pop().expect("each argument left a value");
        if let Origin::Register(register) = origin {
            self.busy &= !(1 << register);
        }
        origin
    }

    fn take_register(&mut self, cx: &Call, node: NodeId) -> Result<usize> {
        let register = self.busy.trailing_ones() as usize;
        self.claim(cx, node, register)?;
        Ok(register)
    }

    fn claim(&mut self, cx: &Call, node: NodeId, register: usize) -> Result {
        self.busy |= 1 << register;
        if self.busy.count_ones() as usize > MAX_OPERANDS {
            fail!(
                cx,
                Limit,
                "node {node}: past the limit of {MAX_OPERANDS} computed values that wait at once (BSV_MAX_FILTER_OPERANDS)"
            );
        }
        let ty = self.tree.data_type(node).ty;
        self.program.width = self.program.width.max(if ty == Type::Bytes { VIEW_WIDTH } else { ty.width().max(1) });
        self.program.registers = self.program.registers.max(register + 1);
        Ok(())
    }

    fn origin(&mut self, cx: &Call, node: NodeId) -> Result<Origin> {
        let Shape::Column(index) = self.tree.node(node).shape else { return Ok(Origin::Literal(node)) };
        let slot = self.columns.slot_of(index) as u32;
        cx.push(&mut self.program.slots, slot)?;
        Ok(Origin::Column { node, slot })
    }
}

/// The tasks for one argument of a choice, the first last.
fn argument(node: NodeId, condition: Option<NodeId>, register: usize) -> [Task; 3] {
    [Task::Take { node, register }, Task::Compute(node), Task::Branch { register, condition }]
}

#[cfg(test)]
mod tests {
    use crate::api::Expr;
    use crate::filter::tests::{columns, compile, plan_of};

    #[test]
    fn a_register_is_used_again_once_its_value_has_been() {
        let [x, y, z] = columns();
        let steps = ["let t0 = column 0 + column 1", "let t1 = t0 * column 2", "let t0 = t1 - column 0", "t0 < 5"];
        assert_eq!(plan_of(&((&x + &y) * &z - &x).lt(5)), steps);
    }

    #[test]
    fn a_case_of_any_length_takes_one_register() {
        let [x, y, z] = columns();
        let case = (0..50).fold(z.clone(), |otherwise, key| Expr::if_else(x.eq(key), &y, otherwise));
        assert_eq!(compile(&case.lt(&z)).plans.quickest.leaves.last().unwrap().program.registers, 1);
    }
}
