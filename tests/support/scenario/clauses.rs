//! Mixed types and units in direct calls, and functions in a filter of one test.

use std::rc::Rc;

use bitsieve::*;

use super::filter::check_sparing;
use crate::support::call::Call;
use crate::support::column::{Column, Shape};
use crate::support::generate::clauses::{Clauses, add_column, any_type, comparable_type, near, pool};
use crate::support::oracle::units::{self, DataType};
use crate::support::oracle::{COMPARISONS, ORDERS};
use crate::support::predicate::{Predicate, Set};
use crate::support::rng::Rng;
use crate::support::tree::Tree;
use crate::support::value::{Type, Value};

/// A comparison, `BETWEEN` or `IN` whose operands each have a type, a unit and a layout of their own.
pub fn mixed(rng: &mut Rng) {
    let own = Some(any_type(rng)).filter(|own| own.ty != Type::Bytes).unwrap_or(DataType::raw(Type::F32));
    let types = [own, comparable_type(rng, own), comparable_type(rng, own)];
    let shapes = [Shape::draw(rng, own.ty), Shape::operand(rng, types[1].ty), Shape::operand(rng, types[2].ty)];
    let order = rng.pick(&ORDERS);
    let count = rng.between(1, 3);
    let rows = rng.rows();
    let call = Call::draw(rng, rows);
    let bulk = &mut rng.fork();
    let pool = pool(bulk, own);
    let values = pool.rows(bulk, rows);

    let mut columns = Vec::new();
    for (&data_type, shape) in types.iter().zip(shapes).take(count) {
        let beside = |value: &Value| if columns.is_empty() { value.clone() } else { near(bulk, own, value, data_type) };
        let values = values.iter().map(beside).collect();
        let mut column = Column::new(bulk, data_type.ty, shape, values, &call.live);
        column.set_unit(data_type.unit);
        columns.push((data_type, column));
    }
    if rng.one_in(4) {
        columns.reverse();
    }
    let predicate = match count {
        1 => {
            let members = pool.values.iter().take(rng.up_to(&[3, 30])).map(|value| near(bulk, own, value, types[1]));
            Predicate::In(Rc::new(Set::new(types[1].ty, members.collect(), order).with_unit(types[1].unit)))
        }
        2 => Predicate::Compare { op: rng.pick(&COMPARISONS), flags: order },
        _ => Predicate::Between { flags: order | rng.flag(BSV_LOW_EXCLUSIVE) | rng.flag(BSV_HIGH_EXCLUSIVE) },
    };
    let truth = |row: usize| {
        let typed = |index: usize| (columns[index].0, &columns[index].1.values[row]);
        match &predicate {
            Predicate::Compare { op, flags } => units::compare(typed(0), *op, typed(1), *flags),
            Predicate::In(set) => set.contains_typed(typed(0)),
            Predicate::Between { flags } => units::between(typed(0), typed(1), typed(2), *flags),
            _ => unreachable!("it is one of those above"),
        }
    };
    let truths: Vec<_> = (0..rows).map(truth).collect();
    predicate.check_against(rng, &columns.iter().map(|(_, column)| column).collect::<Vec<_>>(), &call, &truths);
}

/// A clause on a column of this type and on two more, whose units may come with the batch.
pub fn clause(rng: &mut Rng, own: DataType) {
    let rows = rng.rows();
    let call = Call::draw(rng, rows);
    let mut table = Vec::new();
    let types = [own, comparable_type(rng, own), any_type(rng)];
    let columns = types.map(|data_type| add_column(rng, &mut table, data_type, &call.live, true));
    let clauses = Clauses { table: &table, columns: &columns };
    let mut value = columns[0].clone();
    for _ in 0..rng.pick(&[1, 1, 1, 0, 2, 3]) {
        value = clauses.function_of(rng, value);
    }
    let tree = Tree::Clause(clauses.test_of(rng, value));
    check_sparing(rng, &tree, &table, call);
}
