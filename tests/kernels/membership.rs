//! `bsv_set_new` and `bsv_in`, with members that call for each kind of set.

use std::rc::Rc;

use bitsieve::*;

use crate::cases::{known, random, random_typed, sample, scaled};
use crate::support::call::Call;
use crate::support::column::{Column, Layout, Shape};
use crate::support::generate::text::mutate;
use crate::support::generate::{Pool, edges};
use crate::support::oracle::ORDERS;
use crate::support::predicate::{Predicate, Set};
use crate::support::rng::Rng;
use crate::support::scenario::predicates;
use crate::support::value::{Type, Value};

#[test]
fn random_lists() {
    random_typed(2500, &[&Type::ALL[..], &[Type::Bytes; 4]].concat(), predicates::membership);
}

/// `count` numbers from `first`, at most `stride` apart: a range, a bitmap or a hash table by the stride.
pub fn spaced(rng: &mut Rng, ty: Type, first: u128, stride: u128, count: usize) -> Vec<Value> {
    let jitter = if rng.one_in(2) { stride } else { 1 };
    let mut bulk = rng.fork();
    let mut members: Vec<_> = (0..count as u128)
        .map(|index| ty.wrap(first.wrapping_add(index.wrapping_mul(stride)).wrapping_add(bulk.wide() % jitter)))
        .collect();
    bulk.shuffle(&mut members);
    members
}

/// Members, their neighbours, and numbers that equal a member in all but one bit.
pub fn probes(rng: &mut Rng, ty: Type, members: &[Value], count: usize) -> Pool {
    let bulk = &mut rng.fork();
    let mut values = if ty == Type::Bytes { vec![Value::text("")] } else { edges(ty) };
    values.extend((0..count).map(|_| match (bulk.pick(members), bulk.below(5)) {
        (Value::Bits(bits), 0) => ty.wrap(bits.wrapping_add(1)),
        (Value::Bits(bits), 1) => ty.wrap(bits.wrapping_sub(1)),
        (Value::Bits(bits), 2) => ty.wrap(bits ^ 1 << bulk.below(ty.bits() as usize)),
        (Value::Text(text), 0..=2) => Value::text(mutate(bulk, &text)),
        (member, _) => member,
    }));
    Pool { ty, values }
}

fn check_random_rows(rng: &mut Rng, ty: Type, mut members: Vec<Value>) {
    let rows = rng.rows();
    let (pool, shape, order) = (probes(rng, ty, &members, rows), Shape::draw(rng, ty), rng.pick(&ORDERS));
    if rng.one_in(6) {
        members.push(Value::Null);
    }
    predicates::check(rng, &pool, &Predicate::In(Rc::new(Set::new(ty, members, order))), &[shape], rows);
}

#[test]
fn ranges_bitmaps_and_tables() {
    random_typed(1500, &Type::NUMBERS, |rng, ty| {
        let count = 1 + rng.up_to(&[4, 10, 20, 40, 300, 3000]);
        let stride = rng.pick(&[1, 1, 2, 7, 60, 500, 1 << 16, 1 << 32, 1 << 64, u128::MAX / 77]);
        // Ranges start at, end at, or straddle an extreme.
        let span = stride.wrapping_mul(count as u128 - 1);
        let first = rng.pick(&edges(ty)).bits().expect("a number").wrapping_sub(rng.pick(&[0, span, span / 2]));
        let members = spaced(rng, ty, first, stride, count);
        check_random_rows(rng, ty, members);
    });
}

#[test]
fn strings_that_share_their_ends() {
    random(500, |rng| {
        let count = 1 + rng.up_to(&[4, 10, 40, 1000]);
        let [head, tail] = [0; 2].map(|_| "x".repeat(rng.up_to(&[0, 4, 12, 40])));
        check_random_rows(
            rng,
            Type::Bytes,
            (0..count).map(|index| Value::text(format!("{head}{index}{tail}"))).collect(),
        );
    });
}

#[test]
fn a_million_members() {
    let (rng, count) = (&mut Rng::seeded(1), scaled(1_000_000).min(1_000_000));
    for (ty, stride) in [(Type::I32, 3), (Type::I64, 1 << 32), (Type::Bytes, 0)] {
        let members = match ty {
            Type::Bytes => (0..count).map(|index| Value::text(format!("customer#{index}"))).collect(),
            _ => spaced(rng, ty, 1_000_000_u128.wrapping_neg(), stride, count),
        };
        let (values, layout) = (probes(rng, ty, &members, count / 20).values, Layout::general(rng, ty));
        let column = Column::of(rng, ty, layout, &values);
        Predicate::In(Rc::new(Set::new(ty, members, 0))).check(rng, &[&column], &Call::plain(values.len()));
    }
}

#[test]
fn float_members_follow_the_order() {
    let rng = &mut Rng::seeded(2);
    for ty in [Type::F32, Type::F64] {
        let column = Column::of(rng, ty, Layout::Flat, &edges(ty).iter().cycle().take(90).cloned().collect::<Vec<_>>());
        for (member, others) in
            sample(edges(ty).into_iter().flat_map(|member| [0, 3, 200].map(|others| (member.clone(), others))))
        {
            let members: Vec<_> = (0..others).map(|other| ty.of_int(other + 2)).chain([member]).collect();
            for order in ORDERS {
                Predicate::In(Rc::new(Set::new(ty, members.clone(), order))).check(rng, &[&column], &Call::plain(90));
            }
        }
    }
}

#[test]
fn an_empty_list_is_false_even_for_null() {
    for (ty, value) in [(Type::I32, Value::Bits(0)), (Type::Bytes, Value::text(""))] {
        let empty = Predicate::In(Rc::new(Set::new(ty, Vec::new(), 0)));
        known(ty, &empty, &[], &[(value, Some(false)), (Value::Null, Some(false))]);
    }
}

#[test]
fn a_list_of_nan_alone_is_not_empty() {
    let (ty, nan) = (Type::F64, Type::F64.of_float(f64::NAN));
    let list = Predicate::In(Rc::new(Set::new(ty, vec![nan.clone()], BSV_FLOAT_IEEE)));
    known(ty, &list, &[], &[(nan, Some(false)), (Value::Null, None)]);
}

/// Bitmaps of 256 and of 1,024 bits lie in registers, where an index out of range would wrap round.
#[test]
fn bitmaps_that_just_fit_registers_or_just_do_not() {
    let rng = &mut Rng::seeded(9);
    let rows: Vec<_> = (0..2200).map(|value| Type::I32.wrap(value)).collect();
    let column = Column::of(rng, Type::I32, Layout::Flat, &rows);
    for span in (253..258).chain(1021..1026) {
        let members = (0..12).map(|index| 3 * index).chain([span]).map(|offset| Type::I32.wrap(50 + offset));
        let set = Set::new(Type::I32, members.collect(), ORDERS[0]);
        Predicate::In(Rc::new(set)).check(rng, &[&column], &Call::plain(rows.len()));
    }
}
