//! `bsv_logic` and `bsv_not`.

use bitsieve::*;

use crate::cases::{known, lengths, random};
use crate::support::backend::on_each_backend;
use crate::support::call::{Call, Selection};
use crate::support::column::{Column, Layout};
use crate::support::generate::Pool;
use crate::support::predicate::Predicate;
use crate::support::rng::Rng;
use crate::support::scenario::predicates;
use crate::support::value::{Truth, Type, Value};

const T: Truth = Some(true);
const F: Truth = Some(false);

fn booleans() -> Pool {
    Pool { ty: Type::Bool, values: [T, F].map(Value::of_truth).to_vec() }
}

#[test]
fn random_logic() {
    random(1500, predicates::logic);
}

#[test]
fn every_length() {
    let rng = &mut Rng::seeded(1);
    for rows in lengths() {
        let op = rng.pick(&[BSV_AND, BSV_OR, BSV_XOR]);
        predicates::check(rng, &booleans(), &Predicate::Logic(op), &[Layout::Flat.into(); 2], rows);
        predicates::check(rng, &booleans(), &Predicate::Not, &[Layout::Flat.into()], rows);
    }
}

#[test]
fn truth_tables() {
    let tables = [
        (BSV_AND, [[T, F, None], [F, F, F], [None, F, None]]),
        (BSV_OR, [[T, T, T], [T, F, None], [T, None, None]]),
        (BSV_XOR, [[F, T, None], [T, F, None], [None, None, None]]),
    ];
    for (op, table) in tables {
        for (rhs, answers) in [T, F, None].into_iter().zip(table) {
            let rows: Vec<_> = [T, F, None].map(Value::of_truth).into_iter().zip(answers).collect();
            known(Type::Bool, &Predicate::Logic(op), &[Value::of_truth(rhs)], &rows);
        }
    }
}

#[test]
fn an_operand_may_be_the_output() {
    random(600, |rng| {
        let rows = rng.rows();
        let mut call = Call::draw(rng, rows);
        let own = if call.selection == Selection::InPlace { call.live.clone() } else { rng.bits(rows) };
        call.three_valued = false;
        let (pool, side) = (booleans(), rng.below(2));
        let (predicate, arity) = match rng.below(5) {
            0 => (Predicate::Not, 1),
            1 => (Predicate::Is(rng.pick(&[BSV_IS_TRUE, BSV_IS_FALSE])), 1),
            2 => (pool.compare(rng), 2),
            _ => (Predicate::Logic(rng.pick(&[BSV_AND, BSV_OR, BSV_XOR])), 2),
        };
        let (own_values, other_values): (Vec<_>, _) =
            (own.iter().map(|&on| Value::of_truth(Some(on))).collect(), pool.rows(rng, rows));
        let mut columns = vec![
            Column::of(rng, Type::Bool, Layout::Flat, &own_values),
            Column::of(rng, Type::Bool, Layout::Flat, &other_values),
        ];
        columns.truncate(arity);
        columns.rotate_left(side % arity);
        let truths = predicate.truths(Type::Bool, &columns.iter().map(|column| &column.values[..]).collect::<Vec<_>>());
        on_each_backend(|backend| {
            let kernel = predicate.kernel(rng);
            let mut raw: Vec<_> = columns.iter().map(|column| column.raw).collect();
            // SAFETY: the columns and the output are alive.
            let answer = call.run(rng, Some(&own), |tail| unsafe {
                (raw[side % arity].values, raw[side % arity].offset) = ((*tail.out).values, 0);
                kernel.call(&raw, tail)
            });
            assert_eq!(
                call.first_wrong(&answer.unwrap(), &truths),
                None,
                "{backend}: {predicate:?}, side {side}, {call:?}"
            );
        });
    });
}
