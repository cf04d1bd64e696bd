//! `bsv_compact` and `bsv_compact_size`.

use bitsieve::*;

use crate::cases::{ints, lengths, random_typed, sample};
use crate::support::abi::attempt_kernel;
use crate::support::column::read::read;
use crate::support::column::{Column, Layout};
use crate::support::generate::{Pool, with_nulls};
use crate::support::memory::Mask;
use crate::support::rng::Rng;
use crate::support::scenario::compact::{check, compact, room};
use crate::support::value::{Type, Value};

#[test]
fn random_numbers() {
    random_typed(1500, &Type::ALL[..13], compact);
}

#[test]
fn random_strings() {
    random_typed(1200, &[Type::Bytes], compact);
}

#[test]
fn every_length() {
    let rng = &mut Rng::seeded(1);
    for ty in [Type::Bool, Type::U8, Type::U16, Type::U32, Type::U64, Type::U128, Type::Bytes] {
        for rows in lengths() {
            let (live, layout) = (rng.bits(rows), Layout::general(rng, ty));
            let values = Pool::draw(rng, ty).rows(rng, rows);
            let column = Column::new(rng, ty, layout, values, &live);
            check(rng, &column, &live);
        }
    }
}

/// Vector compaction looks up a shuffle for each group of selection bits.
#[test]
fn every_selection_byte() {
    let rng = &mut Rng::seeded(2);
    for ty in [Type::U8, Type::U16, Type::U32, Type::U64, Type::U128] {
        for shift in sample(0..8) {
            let live: Vec<_> = (0..2048 + 512).map(|row| (row / 8 + shift) >> (row % 8) & 1 == 1).collect();
            let values = with_nulls(rng, ints(ty, (0..live.len() as i128).map(|row| row * 0x0101_0101_0101_0101_0101)));
            let column = Column::of(rng, ty, Layout::Flat, &values);
            check(rng, &column, &live);
        }
    }
}

#[test]
fn the_result_may_replace_the_source() {
    let rng = &mut Rng::seeded(3);
    let texts = ["one", "two", "three"].map(Value::text);
    for layout in Layout::STRINGS {
        let (column, mask) = (Column::of(rng, Type::Bytes, layout, &texts), Mask::new(rng, &[true, false, true]));
        let (_buffers, out) = room(rng, &column, 2, 8);
        let mut raw = column.raw;
        let both = &raw mut raw;
        // SAFETY: the column, the mask and the buffers are alive.
        unsafe {
            attempt_kernel(|error| bsv_compact(both, &mask.raw, &out, both, error)).unwrap();
            assert_eq!(read(&raw), ["one", "three"].map(Value::text));
        }
    }
}

#[test]
fn any_offsets_may_lie_between_nulls() {
    let rng = &mut Rng::seeded(4);
    let four = [Value::text("a"), Value::Null, Value::Null, Value::text("b")];
    for (rows, between) in [4, 400].into_iter().flat_map(|rows| [-7, 0, 2, i32::MAX].map(|between| (rows, between))) {
        let values: Vec<_> = four.iter().cycle().take(rows).cloned().collect();
        let mut offsets: Vec<i32> =
            (0..rows as i32 / 4).flat_map(|at| [2 * at, 2 * at + 1, between, 2 * at + 1]).collect();
        offsets.push(rows as i32 / 2);
        let data = "ab".repeat(rows / 4);
        let mut column = Column::of(rng, Type::Bytes, Layout::Offsets32, &values);
        column.raw = bsv_column {
            offset: 0,
            values: offsets.as_ptr().cast(),
            data: data.as_ptr().cast(),
            data_size: data.len(),
            ..column.raw
        };
        for live in [vec![true; rows], rng.bits(rows)] {
            check(rng, &column, &live);
        }
    }
}
