//! An expression as the core's tree, operands first.

use super::expr::{Expr, Node, OnError, Op};
use super::pattern::Syntax;
use crate::call::{Call, Result, fail};
use crate::column::DataType;
use crate::filter::{NodeId, Tree};
use crate::kernels::arithmetic::Rules;
use crate::kernels::compare::{FloatOrder, Strictness};
use crate::kernels::functions::{Function, OnFault};
use crate::kernels::mixed::Integer;
use crate::predicate::{Held, Predicate};
use std::collections::HashMap;
use std::sync::Arc;

/// It adds a shared part once. It doesn't recurse, since generated SQL chains thousands of terms.
pub(super) fn lower(cx: &Call, root: &Expr, order: Option<FloatOrder>) -> Result<(Tree, NodeId)> {
    let mut tree = Tree::default();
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
        ids.insert(address(expr), add(cx, &mut tree, &expr.0, &operands, order)?);
        path.pop();
    }
    Ok((tree, ids[&address(root)]))
}

fn add(cx: &Call, tree: &mut Tree, node: &Node, operands: &[NodeId], order: Option<FloatOrder>) -> Result<NodeId> {
    let OnError { wrap, null: null_on_error, check_divisor } = node.on_error;
    let on_fault = OnFault::new(wrap, null_on_error);
    let mut test = |predicate| tree.test(cx, predicate, operands, false);
    match &node.op {
        Op::Column(index, data_type) => tree.column(cx, *index, *data_type),
        Op::Literal(data_type, value) => tree.literal(cx, *data_type, value.as_deref()),
        Op::Compare(op) => test(Predicate::Compare(op.core(), order)),
        Op::Between => test(Predicate::Between(Strictness { low: false, high: false }, order)),
        Op::Is(property) => test(Predicate::Is(*property)),
        Op::Like(text) => test(Predicate::Match(Held::Shared(Syntax::LIKE.compile(cx, text.as_bytes())?))),
        Op::Match(pattern) => test(Predicate::Match(Held::Shared(pattern.0.clone()))),
        Op::In(set) => test(Predicate::In(Held::Shared(set.0.clone()))),
        Op::Group(connective) => tree.group(cx, *connective, operands),
        Op::Not => tree.not(cx, operands[0]),
        Op::Arithmetic(operator) => {
            let rules = Rules { operator: *operator, wrap, null_on_error, check_divisor };
            apply(cx, tree, Function::Arithmetic(rules), operands)
        }
        Op::Cast(to) => apply(cx, tree, Function::Cast { to: *to, on_fault }, operands),
        Op::Abs => apply(cx, tree, Function::Abs(on_fault), operands),
        Op::Call(function) => apply(cx, tree, *function, operands),
        Op::Coalesce if operands.is_empty() => fail!(cx, Argument, "coalesce has no values"),
        Op::Coalesce => tree.coalesce(cx, operands),
        Op::If => tree.choose(cx, operands[0], operands[1], operands[2]),
        Op::Invalid(message) => fail!(cx, Argument, "{message}"),
    }
}

fn apply(cx: &Call, tree: &mut Tree, function: Function, operands: &[NodeId]) -> Result<NodeId> {
    let &[lhs, rhs] = operands else { return tree.apply(cx, function, &[("value", operands[0])]) };
    let rhs = in_type_of(cx, tree, rhs, lhs)?;
    let lhs = in_type_of(cx, tree, lhs, rhs)?;
    tree.apply(cx, function, &[("lhs", lhs), ("rhs", rhs)])
}

/// `id` in the type of `other`, if it is an integer literal that fits. Arithmetic needs one type, and the 2 of
/// `price * 2` is an `i32` whatever the price is.
fn in_type_of(cx: &Call, tree: &mut Tree, id: NodeId, other: NodeId) -> Result<NodeId> {
    let own = tree.data_type(id);
    let ty = tree.data_type(other).ty;
    let literal = tree.value(id).filter(|_| own.ty != ty && own.ty.is_integer() && ty.is_integer());
    match literal.map(|bytes| Integer::read(own.ty, bytes)).filter(|integer| integer.fits(ty)) {
        Some(integer) => tree.literal(cx, DataType { ty, ..own }, Some(&integer.wrapped(ty))),
        None => Ok(id),
    }
}
