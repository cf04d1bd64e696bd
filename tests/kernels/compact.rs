//! `bsv_compact` and `bsv_compact_size`.

use crate::cases::{ints, lengths, random_typed, sample};
use crate::support::column::{Column, Layout};
use crate::support::dice::Dice;
use crate::support::generate::{Pool, with_nulls};
use crate::support::scenario::compact::{check, compact};
use crate::support::value::Type;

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
    let dice = &mut Dice::seeded(1);
    for ty in [Type::Bool, Type::U8, Type::U16, Type::U32, Type::U64, Type::U128, Type::Bytes] {
        for rows in lengths() {
            let (live, layout) = (dice.bits(rows), Layout::general(dice, ty));
            let values = Pool::draw(dice, ty).rows(dice, rows);
            let column = Column::new(dice, ty, layout, values, &live);
            check(dice, &column, &live);
        }
    }
}

/// Vector compaction looks up a shuffle for each group of selection bits.
#[test]
fn every_selection_byte() {
    let dice = &mut Dice::seeded(2);
    for ty in [Type::U8, Type::U16, Type::U32, Type::U64, Type::U128] {
        for shift in sample(0..8) {
            let live: Vec<_> = (0..2048 + 512).map(|row| (row / 8 + shift) >> (row % 8) & 1 == 1).collect();
            let values =
                with_nulls(dice, ints(ty, (0..live.len() as i128).map(|row| row * 0x0101_0101_0101_0101_0101)));
            let column = Column::of(dice, ty, Layout::Flat, &values);
            check(dice, &column, &live);
        }
    }
}
