//! `bsv_compare`, `bsv_between` and `bsv_is`.

use bitsieve::*;

use crate::cases::{known, lengths, random, random_typed, sample};
use crate::support::call::Call;
use crate::support::column::Column;
use crate::support::column::Layout::{self, Constant, Flat};
use crate::support::generate::{Pool, edges};
use crate::support::oracle::{COMPARISONS, ORDERS};
use crate::support::predicate::Predicate;
use crate::support::rng::Rng;
use crate::support::scenario::predicates;
use crate::support::value::{Type, Value};

#[test]
fn random_numbers() {
    random_typed(4000, &Type::ALL[..13], predicates::compare);
}

#[test]
fn random_strings() {
    random_typed(2500, &[Type::Bytes], predicates::compare);
}

#[test]
fn random_between() {
    random_typed(2500, &[&Type::ALL[..], &[Type::Bytes, Type::F32, Type::F64]].concat(), predicates::between);
}

#[test]
fn random_is() {
    random_typed(1000, &[&Type::ALL[..], &[Type::Bool, Type::F32, Type::F64].repeat(5)].concat(), predicates::is);
}

#[test]
fn every_length_of_every_type() {
    let rng = &mut Rng::seeded(1);
    for ty in Type::ALL {
        for rows in lengths() {
            let (pool, layout) = (Pool::draw(rng, ty), Layout::general(rng, ty));
            let (compare, between) = (pool.compare(rng), pool.between(rng));
            predicates::check(rng, &pool, &compare, &[layout.into(), layout.into()], rows);
            predicates::check(rng, &pool, &compare, &[layout.into(), Constant.into()], rows);
            predicates::check(rng, &pool, &between, &[layout.into(), Constant.into(), Constant.into()], rows);
        }
    }
}

fn orders(ty: Type) -> &'static [u32] {
    if ty.is_float() { &ORDERS } else { &[0] }
}

#[test]
fn every_pair_of_extremes() {
    let rng = &mut Rng::seeded(2);
    for ty in Type::NUMBERS {
        let edges = edges(ty);
        let rows = edges.len() * edges.len();
        let fast = Column::of(rng, ty, Flat, &edges.iter().cycle().take(rows).cloned().collect::<Vec<_>>());
        let slow =
            Column::of(rng, ty, Flat, &(0..rows).map(|row| edges[row / edges.len()].clone()).collect::<Vec<_>>());
        let call = Call::plain(rows);
        for (op, &flags) in COMPARISONS.into_iter().flat_map(|op| orders(ty).iter().map(move |order| (op, order))) {
            let predicate = Predicate::Compare { op, flags };
            predicate.check(rng, &[&fast, &slow], &call);
            for edge in sample(&edges) {
                let constant = Column::constant(rng, ty, edge, rows);
                predicate.check(rng, &[&fast, &constant], &call);
                predicate.check(rng, &[&constant, &fast], &call);
            }
        }
    }
}

#[test]
fn between_every_pair_of_extremes() {
    let rng = &mut Rng::seeded(3);
    for ty in Type::NUMBERS {
        let edges = edges(ty);
        let values = Column::of(rng, ty, Flat, &edges.iter().cycle().take(90).cloned().collect::<Vec<_>>());
        let bounds: Vec<_> =
            edges.iter().chain([&Value::Null]).map(|edge| Column::constant(rng, ty, edge, 90)).collect();
        for (low, high) in sample(bounds.iter().flat_map(|low| bounds.iter().map(move |high| (low, high)))) {
            for order in orders(ty) {
                let flags = order | rng.flag(BSV_LOW_EXCLUSIVE) | rng.flag(BSV_HIGH_EXCLUSIVE);
                Predicate::Between { flags }.check(rng, &[&values, low, high], &Call::plain(90));
            }
        }
    }
}

#[test]
fn between_with_a_null_bound_can_be_false() {
    let int = |number| Type::I32.of_int(number);
    let rows = [(int(4), Some(false)), (int(5), None), (Value::Null, None)];
    known(Type::I32, &Predicate::Between { flags: 0 }, &[int(5), Value::Null], &rows);
}

#[test]
fn strings_that_differ_at_each_position() {
    let rng = &mut Rng::seeded(4);
    for size in sample((0..=34).chain([63, 64, 65, 129])) {
        let model = vec![0x7F_u8; size];
        let changed = |(at, byte)| [&model[..at], &[byte], model.get(at + 1..).unwrap_or(&[])].concat();
        let changes = (0..=size).flat_map(|at| [(at, 0x80), (at, 0)]).map(changed);
        let values: Vec<_> = changes.chain((0..=size).map(|end| model[..end].to_vec())).map(Value::text).collect();
        let call = Call::plain(values.len());
        for layout in Layout::STRINGS {
            let column = Column::of(rng, Type::Bytes, layout, &values);
            for other in [Constant, layout, rng.pick(&Layout::STRINGS)] {
                let other = Column::of(rng, Type::Bytes, other, &vec![Value::text(&model); values.len()]);
                for op in [BSV_EQ, BSV_LT, BSV_GT] {
                    Predicate::Compare { op, flags: 0 }.check(rng, &[&column, &other], &call);
                }
            }
        }
    }
}

/// Long columns are tested from their first cache line on, wherever they start.
#[test]
fn long_columns_at_any_address() {
    let types = [Type::I32, Type::U64, Type::F32, Type::F64, Type::I128];
    random_typed(120, &types, |rng, ty| {
        let (pool, rows) = (Pool::draw(rng, ty), rng.pick(&[8192, 8256]) + rng.up_to(&[0, 63]));
        let (predicate, layouts) = match rng.below(3) {
            0 => (pool.compare(rng), &[Flat, Flat][..]),
            1 => (pool.compare(rng), &[Flat, Constant][..]),
            _ => (pool.between(rng), &[Flat, Constant, Constant][..]),
        };
        let column = |&layout: &Layout| {
            let values = pool.rows(rng, rows);
            Column::of(rng, ty, layout, &values)
        };
        let columns: Vec<_> = layouts.iter().map(column).collect();
        predicate.check(rng, &columns.iter().collect::<Vec<_>>(), &Call::plain(rows));
    });
}

/// Two columns of views in which a few rows of each word are equal, or differ only after their prefix.
#[test]
fn views_that_seldom_tie() {
    random(200, |rng| {
        let (rows, longest, bulk) = (rng.between(64, 400), rng.pick(&[3, 5, 12, 13, 30]), &mut rng.fork());
        let (mut left, mut right) = (Vec::new(), Vec::new());
        for _ in 0..rows {
            let row: Vec<_> = (0..bulk.between(0, longest)).map(|_| bulk.pick(b"abc")).collect();
            let mut other = row.clone();
            match (bulk.below(40), other.last_mut()) {
                (0, _) => {}
                (1, Some(last)) => *last = b'-',
                _ => other.push(b'a'),
            }
            left.push(Value::text(row));
            right.push(Value::text(other));
        }
        let call = Call::draw(rng, rows);
        let [left, right] = [left, right].map(|values| {
            let layout = rng.pick(&[Layout::ArrowView, Layout::PointerView]);
            Column::new(rng, Type::Bytes, layout, values, &call.live)
        });
        Predicate::Compare { op: rng.pick(&[BSV_EQ, BSV_NE]), flags: 0 }.check(rng, &[&left, &right], &call);
    });
}
