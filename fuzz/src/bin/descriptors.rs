//! Columns of every layout, sound or damaged, through the kernels. The fuzzer also writes Parquet pages and Arrow
//! format strings itself.

#![no_main]

use bitsieve::*;
use bitsieve_fuzz::support::abi::blank_column;
use bitsieve_fuzz::support::call::Call;
use bitsieve_fuzz::support::rng::Rng;
use bitsieve_fuzz::support::scenario::{arithmetic, arrow, bad_data, compact, pages, predicates};
use bitsieve_fuzz::support::value::{Type, Value};
use bitsieve_fuzz::{choices_and_data, rng};

fn kernel(rng: &mut Rng) {
    let ty = if rng.one_in(2) { Type::Bytes } else { rng.pick(&Type::ALL) };
    match rng.below(7) {
        0 => predicates::compare(rng, ty),
        1 => predicates::between(rng, ty),
        2 => predicates::is(rng, ty),
        3 => compact::compact(rng, ty),
        4 if ty == Type::Bool => predicates::logic(rng),
        4 if ty != Type::Bytes => arithmetic::arithmetic(rng, ty),
        _ => bad_data::damaged_row(rng),
    }
}

/// Any bytes at all, as runs of numbers or as PLAIN strings, against the plain decoder.
fn page(rng: &mut Rng, data: &[u8]) {
    let (layout, ty, width, constant) = if rng.one_in(4) {
        (BSV_LAYOUT_PARQUET_PLAIN, Type::Bytes, 0, Value::text("a"))
    } else {
        (BSV_LAYOUT_PARQUET_RLE, Type::U32, rng.up_to(&[3, 32]) as u32, Value::Bits(1))
    };
    let shape = bsv_column { layout, width, offset: rng.up_to(&[0, 70]), ..blank_column(ty.code()) };
    let rows = rng.rows();
    let valid = rng.bits(rows);
    let call = Call::draw(rng, rows);
    pages::Page::new(rng, shape, data, &valid, None).check(rng, BSV_EQ, &constant, &call);
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((choice, input)) = input.split_first() else { return };
    let (mut choices, data) = choices_and_data(input);
    match choice % 8 {
        0..3 => kernel(&mut rng(input)),
        3..5 => pages::page(&mut rng(input)),
        5..7 => page(&mut choices, data),
        _ => arrow::import(&mut choices, data.split(|&byte| byte == 0).next().unwrap_or_default()),
    }
});
