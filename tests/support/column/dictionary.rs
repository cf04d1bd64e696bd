//! Dictionary encoding, with repeated, null and unused entries.

use std::collections::HashMap;

use super::{Column, Layout, Shape};
use crate::support::rng::Rng;
use crate::support::value::{Type, Value};

pub fn encode(rng: &mut Rng, ty: Type, shape: Shape, codes: Type, values: Vec<Value>, live: &[bool]) -> Column {
    let mut bulk = rng.fork();
    // A null row is a null code or a null entry, but a constant has no room for a second value.
    let null_entries = rng.one_in(2) && shape.layout != Layout::Constant;
    let repeat_odds = rng.pick(&[usize::MAX, usize::MAX, 20, 1]);
    let mut entries = Vec::new();
    let mut known = HashMap::new();
    let mut entry_of = |(value, &live): (&Value, &bool)| {
        if !live || value.is_null() && !(null_entries && bulk.one_in(2)) {
            return None;
        }
        if !known.contains_key(value) || bulk.one_in(repeat_odds) {
            known.insert(value.clone(), entries.len());
            entries.push((value.clone(), true));
        }
        Some(known[value])
    };
    let indices: Vec<_> = values.iter().zip(live).map(&mut entry_of).collect();

    // Far more entries than rows make the library test entries only where they are used.
    let most_unused = if rng.one_in(8) { rng.max_rows } else { 40 };
    let model = values.iter().find(|value| !value.is_null()).cloned().unwrap_or(Value::Null);
    let model = if model.bytes().is_some_and(|bytes| bytes.len() > 300) && shape.layout != Layout::Constant {
        Value::text("")
    } else {
        model
    };
    entries.extend(vec![(model, false); rng.up_to(&[0, most_unused])]);
    let mut positions: Vec<_> = (0..entries.len()).collect();
    if rng.one_in(2) {
        bulk.shuffle(&mut positions);
    }
    let (mut stored, mut used) = (vec![Value::Null; entries.len()], vec![false; entries.len()]);
    for ((value, is_used), &position) in entries.into_iter().zip(&positions) {
        (stored[position], used[position]) = (value, is_used);
    }
    let entry_layout = if shape.layout.is_encoded() { Layout::general(rng, ty) } else { shape.layout };
    let entries = Box::new(Column::new(rng, ty, entry_layout, stored, &used));

    let greatest = indices.iter().flatten().map(|&index| positions[index]).max().unwrap_or(0);
    let codes = [codes, Type::U16, Type::U32].into_iter().find(|ty| ty.greatest() >= greatest as u128);
    let codes = codes.expect("fewer than 2^32 entries");
    let code = |(index, &live): (&Option<usize>, &bool)| match index {
        Some(index) => Value::Bits(positions[*index] as u128),
        None if live => Value::Null,
        None => Value::Bits(0),
    };
    let numbers: Vec<_> = indices.iter().zip(live).map(code).collect();
    let same = live.iter().all(|&live| live) && numbers.windows(2).all(|pair| pair[0] == pair[1]);
    let layout = match shape.layout {
        encoded if encoded.is_encoded() => encoded,
        _ if same && rng.one_in(2) => Layout::Constant,
        _ => Layout::Flat,
    };
    let mut column = Column::new(rng, codes, layout, numbers, live);
    column.raw.dictionary = &entries.raw;
    Column { ty, shape: Shape { codes: Some(codes), ..shape }, values, entries: Some(entries), ..column }
}
