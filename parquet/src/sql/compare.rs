//! Comparisons, and the choices between values.

use super::cast::{coerce, unify, widened};
use super::literal::rescale;
use super::operand::{Form, Kind, Literal, Operand};
use super::patterns::{self, Test};
use crate::error::{Result, fail};
use crate::leaf::Leaf;
use crate::prune::Keys;
use bitsieve::api::{Comparison, Expr, Type};

pub fn compare(left: Operand, comparison: Comparison, right: Operand) -> Result<Operand> {
    let is_equality = matches!(comparison, Comparison::Eq | Comparison::Ne);
    match (&left.form, &right.form) {
        (Form::Literal(_), Form::Value(..) | Form::Cased(..)) if is_equality => compare(right, comparison, left),
        (_, Form::Literal(_)) if is_equality => negated_if(comparison == Comparison::Ne, is_in(left, vec![right])?),
        _ => {
            let mut sides = [left, right];
            unify(&mut sides)?;
            Ok(Operand::condition(sides[0].expr()?.compare(comparison, sides[1].expr()?)))
        }
    }
}

pub fn between(value: Operand, low: Operand, high: Operand) -> Result<Operand> {
    let mut all = [value, low, high];
    unify(&mut all)?;
    Ok(Operand::condition(all[0].expr()?.between(all[1].expr()?, all[2].expr()?)))
}

pub fn is_in(value: Operand, mut members: Vec<Operand>) -> Result<Operand> {
    if matches!(value.form, Form::Cased(..)) {
        let tests = members.iter().map(|member| patterns::test(&value, Test::Exact, member)?.expr());
        return Ok(Operand::condition(Expr::any(tests.collect::<Result<Vec<_>>>()?)));
    }
    members.insert(0, value);
    unify(&mut members)?;
    let (value, members) = (&members[0], &members[1..]);
    let tested = value.expr()?.is_in(members.iter().map(Operand::expr).collect::<Result<Vec<_>>>()?);
    let mut keys = Vec::new();
    if let Form::Value(_, Some(leaf)) = &value.form {
        let values: Option<_> = members.iter().map(|member| as_stored(member, leaf, value.kind)).collect();
        keys.extend(values.map(|values| Keys { leaf: leaf.index, values }));
    }
    Ok(Operand { keys, ..Operand::condition(tested) })
}

/// A literal as a column of `kind` would store it. One that doesn't fit gives some other value, which does no harm,
/// since it equals no row.
fn as_stored(member: &Operand, leaf: &Leaf, kind: Kind) -> Option<Vec<u8>> {
    match (member.as_literal()?, leaf.ty) {
        (Literal::Bytes(bytes), _) => Some(bytes.clone()),
        (Literal::Count(count), ty) => {
            let count = rescale(*count, member.kind.scale(), kind.scale())?;
            Some(match ty {
                Type::I128 => count.to_be_bytes()[size_of::<i128>() - leaf.width..].to_vec(),
                _ => count.to_le_bytes()[..leaf.stored_size()?].to_vec(),
            })
        }
        // Each of these has several patterns of bits.
        (Literal::Float(float), _) if *float == 0.0 || float.is_nan() => None,
        (Literal::Float(float), Type::F32) => Some((*float as f32).to_le_bytes().into()),
        (Literal::Float(float), Type::F64) => Some(float.to_le_bytes().into()),
        _ => None,
    }
}

/// An operand where a boolean is needed. An integer is true unless it is 0.
pub fn truth(operand: &Operand) -> Result<Operand> {
    match operand.kind {
        Kind::Bool | Kind::Null | Kind::Untyped | Kind::Exact { .. } => coerce(operand, Kind::Bool),
        other => fail!(Type, "a condition is needed, and this is {other}"),
    }
}

pub fn negated_if(is_negated: bool, condition: Operand) -> Result<Operand> {
    if is_negated { Ok(Operand::condition(!truth(&condition)?.expr()?)) } else { Ok(condition) }
}

pub fn all(terms: Vec<Operand>) -> Result<Operand> {
    let expr = Expr::all(terms.iter().map(Operand::expr).collect::<Result<Vec<_>>>()?);
    Ok(Operand { keys: terms.into_iter().flat_map(|term| term.keys).collect(), ..Operand::condition(expr) })
}

pub fn any(terms: Vec<Operand>) -> Result<Operand> {
    let expr = Expr::any(terms.iter().map(Operand::expr).collect::<Result<Vec<_>>>()?);
    // A leaf has keys only if each of the terms gives it some.
    let united = |leaf| {
        let each =
            terms.iter().map(|term| term.keys.iter().find(|keys| keys.leaf == leaf).map(|keys| keys.values.clone()));
        Some(Keys { leaf, values: each.collect::<Option<Vec<_>>>()?.concat() })
    };
    let keys = terms.first().and_then(|first| united(first.keys.first()?.leaf));
    Ok(Operand { keys: keys.into_iter().collect(), ..Operand::condition(expr) })
}

/// One of `values`, which `pick` chooses between once they have a common type.
pub fn choice(mut values: Vec<Operand>, pick: impl FnOnce(Vec<Expr>) -> Expr) -> Result<Operand> {
    unify(&mut values)?;
    // A string may have been read in a finer unit than the others have.
    let kind = unify(&mut values)?;
    if values.iter().all(Operand::is_null) {
        return Ok(Operand::null(kind));
    }
    let picked = pick(values.iter().map(|value| widened(value, kind)).collect::<Result<_>>()?);
    let infinity = kind.infinity().filter(|_| values.iter().any(Operand::may_be_infinite));
    let count = |count| Expr::unit_literal(count, kind.unit());
    let is_finite = infinity.map(|most| picked.ne(count(most)) & picked.ne(count(-most)));
    Ok(Operand { is_finite, ..Operand::value(kind, picked) })
}

/// `CASE`, whose last result is its `ELSE`.
pub fn case(conditions: &[Operand], results: Vec<Operand>) -> Result<Operand> {
    let conditions = conditions.iter().map(|condition| truth(condition)?.expr()).collect::<Result<Vec<_>>>()?;
    choice(results, |mut results| {
        let otherwise = results.pop().expect("there is an ELSE");
        let branches = conditions.into_iter().zip(results).rev();
        branches.fold(otherwise, |otherwise, (condition, then)| Expr::if_else(condition, then, otherwise))
    })
}
