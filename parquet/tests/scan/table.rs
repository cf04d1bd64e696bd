//! A table of several types, with nulls and runs, whose every value can be computed from its row.

use bitsieve_parquet::arrow_array::types::Int64Type;
use bitsieve_parquet::arrow_array::*;
use bitsieve_parquet::arrow_schema::{DataType, Field};
use std::sync::Arc;

/// SplitMix64.
pub fn hash(seed: u64) -> u64 {
    let mixed = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 33
}

/// A value that repeats in runs of many lengths, or a null.
pub fn value(row: usize, column: u64) -> Option<i32> {
    let random = hash((row / [1, 3, 50][row / 700 % 3]) as u64 * 8 + column);
    (!random.is_multiple_of(8) || row / 3000 % 2 == 1).then_some((random / 8 % 100) as i32)
}

pub fn text(row: usize) -> Option<String> {
    value(row, 2).map(|number| format!("{number}{}", "é".repeat(number as usize)))
}

pub fn table(rows: usize) -> RecordBatch {
    let numbers = |column| (0..rows).map(move |row| value(row, column));
    let inner: ArrayRef = Arc::new(Int32Array::from_iter(numbers(1)));
    let fields = ["b", "c"].map(|name| Field::new(name, DataType::Int32, true)).to_vec();
    let nulls = numbers(5).map(|number| number.is_some()).collect();
    let decimals = Decimal128Array::from_iter(numbers(3).map(|number| number.map(|it| i128::from(it) - 50)));
    let lists = numbers(6).map(|number| number.map(|it| (0..it % 4).map(|item| Some(i64::from(item)))));
    let columns: [(_, ArrayRef); 8] = [
        ("id", Arc::new(Int64Array::from_iter_values(0..rows as i64))),
        ("a", Arc::new(Int32Array::from_iter(numbers(0)))),
        ("text", Arc::new(StringViewArray::from_iter((0..rows).map(text)))),
        ("small", Arc::new(decimals.clone().with_precision_and_scale(5, 2).unwrap())),
        ("large", Arc::new(decimals.with_precision_and_scale(25, 2).unwrap())),
        ("flag", Arc::new(BooleanArray::from_iter(numbers(4).map(|number| number.map(|it| it < 50))))),
        ("struct", Arc::new(StructArray::new(fields.into(), vec![inner.clone(), inner], Some(nulls)))),
        ("list", Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(lists))),
    ];
    RecordBatch::try_from_iter(columns).unwrap()
}
