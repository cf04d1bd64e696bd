//! One damaged row: the call names it, or had no need to follow it and gets every other row right.

use bitsieve::*;

use super::compact;
use crate::support::abi::{attempt_kernel, blank_column};
use crate::support::backend::on_each_backend;
use crate::support::call::{Call, Selection};
use crate::support::column::{Column, Layout, Shape, descriptors};
use crate::support::generate::Pool;
use crate::support::generate::text::Alphabet;
use crate::support::memory::Mask;
use crate::support::predicate::Predicate;
use crate::support::rng::Rng;
use crate::support::value::{Type, Value};

pub fn damaged_row(rng: &mut Rng) {
    let ty = if rng.one_in(4) { rng.pick(&Type::ALL) } else { Type::Bytes };
    let codes = (ty != Type::Bytes || rng.one_in(5)).then(|| rng.pick(&Type::CODES));
    let shape = Shape { layout: Layout::general(rng, ty), codes };
    let rows = rng.rows() + 1;
    let (mut call, row) = (Call::draw(rng, rows), rng.below(rows));
    call.live[row] = true;
    let pool = Pool::draw(rng, ty);
    let mut values = pool.rows(rng, rows);
    values[row] = rng.pick(&pool.values);
    let mut column = Column::new(rng, ty, shape, values, &call.live);
    let damaged = column.damage(rng, row).then_some(row);

    let (predicate, arity) = match rng.below(if ty == Type::Bytes { 8 } else { 4 }) {
        0 => (pool.compare(rng), 2),
        1 => (pool.between(rng), 3),
        2 => (pool.membership(rng, BSV_FLOAT_SQL), 1),
        3 => return compaction(rng, &column, &call.live, damaged),
        4 | 5 => {
            let size = rng.up_to(&[3, 20]);
            let model = rng.pick(&pool.values);
            (Predicate::Contains(Value::Text(model.bytes().into_iter().flatten().take(size).copied().collect())), 1)
        }
        _ => {
            let count = rng.pick(&[1, 1, 3, 12]);
            (Predicate::Match(Alphabet::draw(rng, false).pattern(rng, count)), 1)
        }
    };
    let other = |_| {
        let (shape, values) = (Shape::operand(rng, ty), pool.rows(rng, rows));
        Column::new(rng, ty, shape, values, &call.live)
    };
    let mut columns: Vec<_> = (1..arity).map(other).collect();
    let place = rng.below(arity);
    columns.insert(place, column);
    let mut truths = predicate.truths(ty, &columns.iter().map(|column| &column.values[..]).collect::<Vec<_>>());
    let raw = descriptors(rng, &columns.iter().collect::<Vec<_>>());
    // An offset ends one row and starts the next.
    let shares_offset = codes.is_none() && matches!(shape.layout, Layout::Offsets32 | Layout::Offsets64);
    let spoilt = damaged.map_or(0..0, |row| row..rows.min(row + 1 + usize::from(shares_offset)));
    let deselected = rng.one_in(5);
    if deselected {
        (call.live[row], call.selection) = (false, Selection::Apart);
    }
    // BETWEEN reads its high bound only where the low one leaves the row undecided.
    let is_decided = place == 2 && truths[row] == Some(false);
    let unneeded = deselected || is_decided || columns.iter().any(|column| column.values[row].is_null());
    let may_fail = damaged.is_some() && (shares_offset || !deselected);

    on_each_backend(|backend| {
        let kernel = predicate.kernel(rng);
        let case = || format!("{backend}: row {damaged:?} damaged, {predicate:?}\n{call:?}\n{columns:#?}");
        // SAFETY: the columns are alive, and the damage is of the kinds that the library checks.
        match Call::run(&Call { three_valued: true, ..call.clone() }, rng, None, |tail| unsafe {
            kernel.call(&raw, tail)
        }) {
            Err(failure) => {
                let named = failure.row == damaged || unneeded && failure.row.is_some_and(|row| spoilt.contains(&row));
                assert!(failure.status == BSV_ERROR_DATA && may_fail && named, "{failure:?}\n{}", case());
            }
            Ok(answer) => {
                spoilt
                    .clone()
                    .for_each(|row| truths[row] = answer.truth(row).map(|on| on ^ (call.flags & BSV_NEGATE != 0)));
                assert_eq!(call.first_wrong(&answer, &truths), None, "{}", case());
            }
        }
    });
}

/// Compaction follows offsets, and only moves spans, views and codes.
fn compaction(rng: &mut Rng, column: &Column, live: &[bool], damaged: Option<usize>) {
    let mask = Mask::new(rng, live);
    let follows = matches!(column.raw.layout, BSV_LAYOUT_OFFSETS32 | BSV_LAYOUT_OFFSETS64);
    on_each_backend(|backend| {
        let (buffers, out) = compact::room(rng, column, live.len(), if follows { column.raw.data_size } else { 0 });
        // SAFETY: the column, the mask and the buffers are alive.
        let outcome =
            attempt_kernel(|error| unsafe { bsv_compact(&column.raw, &mask.raw, &out, &mut blank_column(0), error) });
        buffers.iter().for_each(|buffer| _ = buffer.read());
        for outcome in [outcome, compact::measure(column, &mask.raw).map(drop)] {
            let fault = outcome.err().map(|failure| (failure.status, failure.row));
            let named = damaged.is_some() && fault == Some((BSV_ERROR_DATA, damaged));
            assert!(named || fault.is_none() && !follows, "{backend}: {fault:?} for row {damaged:?} of {column:?}");
        }
    });
}
