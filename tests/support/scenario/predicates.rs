//! The predicates that take any type.

use bitsieve::*;

use crate::support::call::Call;
use crate::support::column::{Column, Shape};
use crate::support::dice::Dice;
use crate::support::generate::Pool;
use crate::support::predicate::Predicate;
use crate::support::value::Type;

/// Checks `predicate` on one column from `pool` for each of `shapes`.
pub fn check(dice: &mut Dice, pool: &Pool, predicate: &Predicate, shapes: &[Shape], rows: usize) {
    let call = Call::draw(dice, rows);
    let column = |&shape: &Shape| {
        let values = pool.rows(dice, rows);
        Column::new(dice, pool.ty, shape, values, &call.live)
    };
    let columns: Vec<_> = shapes.iter().map(column).collect();
    predicate.check(dice, &columns.iter().collect::<Vec<_>>(), &call);
}

/// Checks the predicate that `choose` draws, on `arity` operands of any shape.
fn check_any(dice: &mut Dice, ty: Type, arity: usize, choose: impl FnOnce(&Pool, &mut Dice) -> Predicate) {
    let mut shapes = vec![Shape::draw(dice, ty)];
    shapes.extend((1..arity).map(|_| Shape::operand(dice, ty)));
    if dice.one_in(4) {
        shapes.reverse();
    }
    let rows = dice.rows();
    let pool = Pool::draw(dice, ty);
    let predicate = choose(&pool, dice);
    check(dice, &pool, &predicate, &shapes, rows);
}

pub fn compare(dice: &mut Dice, ty: Type) {
    check_any(dice, ty, 2, Pool::compare);
}

pub fn between(dice: &mut Dice, ty: Type) {
    check_any(dice, ty, 3, Pool::between);
}

pub fn is(dice: &mut Dice, ty: Type) {
    check_any(dice, ty, 1, Pool::is);
}

pub fn membership(dice: &mut Dice, ty: Type) {
    check_any(dice, ty, 1, |pool, dice| {
        let order = pool.order(dice);
        pool.membership(dice, order)
    });
}

pub fn logic(dice: &mut Dice) {
    match dice.below(4) {
        3 => check_any(dice, Type::Bool, 1, |_, _| Predicate::Not),
        op => check_any(dice, Type::Bool, 2, |_, _| Predicate::Logic([BSV_AND, BSV_OR, BSV_XOR][op])),
    }
}
