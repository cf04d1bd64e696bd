//! An expression as calls of the core's binder, operands first.

use super::expr::{Expr, Node, Op};
use super::pattern::Syntax;
use crate::call::{Call, Result, Shared, fail};
use crate::column::DataType;
use crate::filter::{Binder, NodeId};
use crate::kernels::compare;
use crate::kernels::membership::Set;
use crate::predicate::{CustomTest, flags};
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Lowering {
    pub binder: Binder,
    /// The flag of the float order, or 0.
    pub order: u32,
    /// The columns that were found by name.
    pub names: Vec<(usize, Arc<str>)>,
}

impl Lowering {
    /// It adds a shared part once. It doesn't recurse, since generated SQL chains thousands of terms.
    pub fn lower(&mut self, cx: &Call, root: &Expr) -> Result<NodeId> {
        let mut ids = HashMap::with_hasher(foldhash::fast::FixedState::default());
        let address = |expr: &Expr| Arc::as_ptr(&expr.0);
        // Each expression on the path from the root, with its operands that are still to visit.
        let mut path = cx.filled((root, root.0.operands.iter()), 1)?;
        while let Some((expr, unvisited)) = path.last_mut() {
            if let Some(operand) = unvisited.find(|operand| !ids.contains_key(&address(operand))) {
                cx.push(&mut path, (operand, operand.0.operands.iter()))?;
                continue;
            }
            let operands = cx.collect(expr.0.operands.iter().map(|operand| ids[&address(operand)]))?;
            ids.try_reserve(1).map_err(|_| cx.out_of_memory())?;
            ids.insert(address(expr), self.add(cx, &expr.0, &operands)?);
            path.pop();
        }
        Ok(ids[&address(root)])
    }

    fn add(&mut self, cx: &Call, node: &Node, operands: &[NodeId]) -> Result<NodeId> {
        let Self { binder, order, names } = self;
        match &node.op {
            Op::Column(index, data_type, name) => {
                cx.extend(names, name.clone().map(|name| (*index, name)).as_slice())?;
                binder.tree.column(cx, *index, *data_type)
            }
            Op::Literal(data_type, value) => binder.tree.literal(cx, *data_type, value.as_deref()),
            Op::Compare(op) => binder.compare(cx, operands[0], *op, operands[1], *order),
            Op::Between => binder.between(cx, [operands[0], operands[1], operands[2]], *order),
            Op::Is(test) => binder.is(cx, operands[0], *test, 0),
            Op::Like(text) => binder.matches(cx, operands[0], Syntax::LIKE.compile(cx, text.as_bytes())?, 0),
            Op::Match(pattern) => binder.matches(cx, operands[0], pattern.0.clone(), 0),
            Op::In(set) => binder.is_in(cx, operands[0], set.0.clone(), 0),
            Op::InList(data_type, members) => {
                binder.is_in(cx, operands[0], set_of(cx, *data_type, members, *order)?, 0)
            }
            Op::Custom(test) => binder.custom(cx, operands[0], CustomTest::new(cx, test.clone())?, 0),
            Op::And => binder.and(cx, operands),
            Op::Or => binder.or(cx, operands),
            Op::Not => binder.not(cx, operands[0]),
            Op::Arithmetic(op) => binder.arithmetic(cx, operands[0], *op, operands[1], node.flags),
            Op::Cast(to) => binder.cast(cx, operands[0], *to, node.flags),
            Op::Call(function) => binder.call(cx, *function, operands, node.flags),
            Op::Invalid(message) => fail!(cx, Argument, "{message}"),
        }
    }
}

fn set_of(cx: &Call, data_type: DataType, members: &[Expr], order: u32) -> Result<Shared<Set>> {
    let order = compare::order_for(cx, data_type.ty, flags::order(cx, order, 0)?)?;
    let members = cx.collect(members.iter().filter_map(|member| Some(member.as_literal()?.1)))?;
    Shared::new(cx, Set::from_members(cx, data_type, order, &members, false)?)
}
