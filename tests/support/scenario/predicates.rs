//! The predicates that take any type.

use bitsieve::*;

use crate::support::call::Call;
use crate::support::column::{Column, Shape};
use crate::support::generate::Pool;
use crate::support::predicate::Predicate;
use crate::support::rng::Rng;
use crate::support::value::Type;

/// Checks `predicate` on one column from `pool` for each of `shapes`.
pub fn check(rng: &mut Rng, pool: &Pool, predicate: &Predicate, shapes: &[Shape], rows: usize) {
    let call = Call::draw(rng, rows);
    let column = |&shape: &Shape| {
        let values = pool.rows(rng, rows);
        Column::new(rng, pool.ty, shape, values, &call.live)
    };
    let columns: Vec<_> = shapes.iter().map(column).collect();
    predicate.check(rng, &columns.iter().collect::<Vec<_>>(), &call);
}

/// Checks the predicate that `choose` draws, on `arity` operands of any shape.
fn check_any(rng: &mut Rng, ty: Type, arity: usize, choose: impl FnOnce(&Pool, &mut Rng) -> Predicate) {
    let mut shapes = vec![Shape::draw(rng, ty)];
    shapes.extend((1..arity).map(|_| Shape::operand(rng, ty)));
    if rng.one_in(4) {
        shapes.reverse();
    }
    let rows = rng.rows();
    let pool = Pool::draw(rng, ty);
    let predicate = choose(&pool, rng);
    check(rng, &pool, &predicate, &shapes, rows);
}

pub fn compare(rng: &mut Rng, ty: Type) {
    check_any(rng, ty, 2, Pool::compare);
}

pub fn between(rng: &mut Rng, ty: Type) {
    check_any(rng, ty, 3, Pool::between);
}

pub fn is(rng: &mut Rng, ty: Type) {
    check_any(rng, ty, 1, Pool::is);
}

pub fn membership(rng: &mut Rng, ty: Type) {
    check_any(rng, ty, 1, |pool, rng| {
        let order = pool.order(rng);
        pool.membership(rng, order)
    });
}

pub fn logic(rng: &mut Rng) {
    match rng.below(4) {
        3 => check_any(rng, Type::Bool, 1, |_, _| Predicate::Not),
        op => check_any(rng, Type::Bool, 2, |_, _| Predicate::Logic([BSV_AND, BSV_OR, BSV_XOR][op])),
    }
}
