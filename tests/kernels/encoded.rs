//! Parquet pages and run ends. The other tests draw these layouts too; here are their edges and their faults.

use bitsieve::*;

use crate::cases::{ints, random, random_typed, sample};
use crate::support::abi::{Outcome, attempt_kernel, blank_column, refused, refused_naming};
use crate::support::backend::on_each_backend;
use crate::support::call::{Call, Selection};
use crate::support::column::{Column, Layout, Shape};
use crate::support::encoded::{delta_packed, hybrid, packed_run, repeated_run};
use crate::support::generate::Pool;
use crate::support::predicate::Predicate;
use crate::support::rng::Rng;
use crate::support::scenario::compact;
use crate::support::scenario::pages::{Page, page, runs_below};
use crate::support::value::{Type, Value};

fn rle(ty: Type, width: usize) -> bsv_column {
    bsv_column { layout: BSV_LAYOUT_PARQUET_RLE, width: width as u32, ..blank_column(ty.code()) }
}

fn plain(ty: Type, width: usize) -> bsv_column {
    bsv_column { layout: BSV_LAYOUT_PARQUET_PLAIN, ..rle(ty, width) }
}

fn delta(ty: Type) -> bsv_column {
    bsv_column { layout: BSV_LAYOUT_PARQUET_DELTA_LENGTH, ..rle(ty, 0) }
}

fn numbers(rng: &mut Rng, count: usize) -> Column {
    Column::of(rng, Type::I32, Layout::Flat, &ints(Type::I32, (0..count as i128).map(|entry| entry * 7919 % 11)))
}

fn decoded(shape: bsv_column, data: &[u8], valid: &[bool]) -> Vec<Value> {
    let rng = &mut Rng::seeded(0);
    Page::new(rng, shape, data, valid, None).compact(rng, &vec![true; valid.len()]).unwrap()
}

/// Compares `column` with itself.
fn read_all(column: &bsv_column) -> Outcome {
    let mut words = [0u64; 8];
    let out = bsv_output { values: words.as_mut_ptr().cast(), capacity: 512, ..Default::default() };
    // SAFETY: the caller holds the column's buffers.
    attempt_kernel(|error| unsafe { bsv_compare(column, BSV_EQ, column, BSV_FLOAT_SQL, std::ptr::null(), &out, error) })
}

#[test]
fn random_pages() {
    random(1500, page);
}

#[test]
fn long_runs_of_every_type() {
    random_typed(300, &Type::ALL, |rng, ty| {
        let pool = Pool::draw(rng, ty);
        let rows = rng.rows();
        let call = Call::draw(rng, rows);
        let choices = pool.rows(rng, 40);
        let values = runs_below(rng, rows, 40).into_iter().map(|index| choices[index as usize].clone()).collect();
        let shape = Shape { layout: rng.pick(&[Layout::ParquetRle, Layout::RunEnds]), codes: Some(Type::U32) };
        let column = Column::new(rng, ty, shape, values, &call.live);
        let constant = pool.one(rng);
        let constant = Column::constant(rng, ty, &constant, rows);
        pool.compare(rng).check(rng, &[&column, &constant], &call);
        compact::check(rng, &column, &call.live);
    });
}

/// The sizes are on both sides of each limit at which a table is looked up in another way.
#[test]
fn every_width_with_every_size_of_table() {
    let rng = &mut Rng::seeded(1);
    let sizes = [1, 2, 3, 128, 129, 256, 257, 1024, 1025, 4096, 4097, 8192, 8193, 16_384, 16_385];
    let cases = (0..=32).flat_map(|width| sizes.map(|entries| (width, entries)));
    for (width, entries) in
        sample(cases.filter(|&(width, entries)| entries as u64 <= 2 << width && (width <= 17 || entries < 4)))
    {
        let rows = 700 + entries / 8;
        let bound = (entries as u64).min(1 << width);
        let mut codes = runs_below(rng, rows, bound);
        codes[rows / 2] = bound as u32 - 1;
        // The last row's code is the first that is too large, if the width allows one.
        codes[rows - 1] = (entries as u64).min((1 << width) - 1) as u32;
        let data = hybrid(rng, &codes, width);
        let dictionary = numbers(rng, entries);
        let page = Page::new(rng, rle(Type::U32, width), &data, &vec![true; rows], Some(dictionary));
        let all_but_last = (0..rows).map(|row| row != rows - 1).collect();
        for call in [Call::plain(rows), Call { live: all_but_last, selection: Selection::Apart, ..Call::plain(rows) }] {
            page.check(rng, BSV_LT, &Value::Bits(5), &call);
        }
    }
}

#[test]
fn the_examples_of_the_specification() {
    let packed = [0b11, 0b1000_1000, 0b1100_0110, 0b1111_1010];
    assert_eq!(decoded(rle(Type::U32, 3), &packed, &[true; 8]), ints(Type::U32, 0..8));
    assert_eq!(decoded(rle(Type::U32, 9), &[0x90, 0x03, 0x2c, 0x01], &[true; 200]), ints(Type::U32, [300; 200]));
    assert_eq!(decoded(plain(Type::Bool, 0), &[0b101], &[true; 3]), ints(Type::Bool, [1, 0, 1]));
    assert_eq!(decoded(plain(Type::I128, 2), &[0xff, 0x38, 0x01, 0x00], &[true; 2]), ints(Type::I128, [-200, 256]));
    let texts = [Value::text("hi"), Value::Null, Value::text("")];
    assert_eq!(decoded(plain(Type::Bytes, 0), b"\x02\0\0\0hi\0\0\0\0", &[true, false, true]), texts);
    let lengths = [&[0x80, 0x01, 4, 4, 10, 0, 1, 0, 0, 0, 0b010][..], &[0; 3]].concat();
    let page = [&lengths[..], b"HelloWorldFoobarABCDEF"].concat();
    assert_eq!(decoded(delta(Type::Bytes), &page, &[true; 4]), ["Hello", "World", "Foobar", "ABCDEF"].map(Value::text));
}

#[test]
fn what_real_writers_produce() {
    let zeros = ints(Type::U32, [0; 9]);
    for no_bits in [repeated_run(0, 9, 0), packed_run(&[0; 9], 0), Vec::new()] {
        assert_eq!(decoded(rle(Type::U32, 0), &no_bits, &[true; 9]), zeros);
    }
    let short_group = packed_run(&[1, 2, 3], 5);
    let padded_group = packed_run(&[1, 2, 3, 31, 31, 31, 31, 31], 5);
    let padded_page = [&padded_group[..], &[0; 8]].concat();
    for data in [short_group, padded_group, padded_page] {
        assert_eq!(decoded(rle(Type::U32, 5), &data, &[true; 3]), ints(Type::U32, 1..=3));
    }
    for shape in [
        rle(Type::U32, 7),
        rle(Type::Bool, 1),
        plain(Type::Bytes, 0),
        plain(Type::I64, 0),
        plain(Type::Bool, 0),
        delta(Type::Bytes),
    ] {
        assert_eq!(decoded(shape, &[], &[]), []);
        assert_eq!(decoded(shape, &[], &[false; 70]), vec![Value::Null; 70]);
        read_all(&shape).unwrap();
    }
}

#[test]
fn definition_levels_give_validity() {
    let rng = &mut Rng::seeded(2);
    for (width, greatest) in [(1, 1), (2, 2), (2, 3), (3, 5)] {
        for rows in sample([1, 64, 1000, 9000]) {
            let levels = runs_below(rng, rows, greatest + 1);
            let data = hybrid(rng, &levels, width);
            let page = Page::new(rng, rle(Type::U32, width), &data, &vec![true; rows], None);
            page.check(rng, BSV_EQ, &Value::Bits(greatest.into()), &Call::plain(rows));
        }
    }
}

#[test]
fn each_fault_names_its_cause() {
    let rng = &mut Rng::seeded(3);
    let five = repeated_run(1, 5, 3);
    let then = |bytes: &[u8]| [&five, bytes].concat();
    let codes = rle(Type::U32, 3);
    let text = plain(Type::Bytes, 0);
    let deltas = delta(Type::Bytes);
    let lengths = |lengths: &[i32]| [delta_packed(&mut Rng::seeded(0), lengths, 4, 32), vec![b'a'; 9]].concat();
    for (shape, data, row, words) in [
        (codes, then(&[]), 5, &["too few values", "after 5"][..]),
        (codes, then(&[0b101, 0]), 7, &["run at byte 2", "cut short"]),
        (codes, then(&[0b1000]), 5, &["run at byte 2", "cut short"]),
        (codes, then(&[0x80]), 5, &["cut short"]),
        (codes, then(&[0xff; 9]), 5, &["varint"]),
        (codes, then(&repeated_run(6, 9, 3)), 5, &["code 6", "6 entries"]),
        (codes, then(&packed_run(&[0, 0, 7, 0, 0], 3)), 7, &["code 7", "6 entries"]),
        (codes, then(&repeated_run(200, 9, 3)), 5, &["200", "3 bits"]),
        (text, b"\x01\0\0\0a\x09\0\0\0b".to_vec(), 1, &["length 9", "past the page"]),
        (text, b"\xff\xff\xff\xffa".to_vec(), 0, &["length 4294967295", "past the page"]),
        (text, b"\x01\0\0\0a\x01\0".to_vec(), 1, &["length", "cut short"]),
        (text, vec![0; 12], 3, &["too few values", "after 3"]),
        (deltas, lengths(&[1, 2, 3]), 3, &["too few values", "after 3"]),
        (deltas, lengths(&[4, 4, 2, 0]), 2, &["length 2", "past the page"]),
        (deltas, lengths(&[4, -1, 1]), 1, &["length -1"]),
        (deltas, vec![0x80, 0x01, 4, 10, 0, 0, 3, 0, 0, 0, 0], 0, &["lengths", "cut short"]),
        (deltas, vec![0x80, 0x01, 4, 10, 0, 0, 33, 0, 0, 0], 0, &["width of 33"]),
        (deltas, vec![0x80, 0x01, 3, 10, 0], 0, &["128 lengths", "3 miniblocks"]),
        (deltas, vec![0xff; 11], 0, &["varint"]),
        (plain(Type::I64, 0), vec![0; 79], 9, &["too few values", "after 9"]),
        (plain(Type::Bool, 0), vec![0], 8, &["too few values", "after 8"]),
    ] {
        let dictionary = (shape.layout == BSV_LAYOUT_PARQUET_RLE).then(|| numbers(rng, 6));
        let page = Page::new(rng, shape, &data, &[true; 10], dictionary);
        on_each_backend(|_| {
            for (name, outcome) in [("lhs", read_all(&page.raw)), ("values", page.compact(rng, &[true; 10]).map(drop))]
            {
                assert_eq!(refused(outcome.clone(), BSV_ERROR_DATA).row, Some(row), "{words:?}");
                refused_naming(outcome, BSV_ERROR_DATA, &[&[name], words].concat());
            }
        });
    }
    refused_naming(read_all(&rle(Type::U32, 33)), BSV_ERROR_DATA, &["width", "33"]);
}

#[test]
fn bad_run_ends() {
    let values = numbers(&mut Rng::seeded(4), 3);
    let column = |ends: &[i32], offset| bsv_column {
        layout: BSV_LAYOUT_RUN_ENDS,
        length: 10,
        offset,
        values: ends.as_ptr().cast(),
        data_size: ends.len(),
        dictionary: &values.raw,
        ..blank_column(BSV_TYPE_I32)
    };
    for (ends, offset, row, cause) in [
        (&[4, 4, 10][..], 0, 4, "ascend"),
        (&[4, 2, 10], 0, 4, "ascend"),
        (&[0, 5, 10], 0, 0, "ascend"),
        (&[-3, 5, 10], 0, 0, "ascend"),
        (&[4, 6, 9], 0, 9, "too few"),
        (&[4, 6, 10], 3, 7, "too few"),
        (&[4, 6, 10], 500, 0, "too few"),
        (&[], 0, 0, "too few"),
    ] {
        let failure = refused(read_all(&column(ends, offset)), BSV_ERROR_DATA);
        assert!(failure.row == Some(row) && failure.message.contains(cause), "{ends:?}: {failure:?}");
    }
    let sound = column(&[4, 6, 10], 0);
    read_all(&sound).unwrap();
    refused_naming(read_all(&column(&[1, 4, 6, 10], 0)), BSV_ERROR_ARGUMENT, &["3 rows", "4 runs"]);
    refused_naming(
        read_all(&bsv_column { dictionary: std::ptr::null(), ..sound }),
        BSV_ERROR_ARGUMENT,
        &["dictionary"],
    );
    refused_naming(read_all(&bsv_column { r#type: BSV_TYPE_U8, ..sound }), BSV_ERROR_TYPE, &["run ends", "U8"]);
}

#[test]
fn bad_descriptors() {
    let somewhere = [0u8; 8].as_ptr().cast();
    let page = plain(Type::I32, 0);
    for (column, word) in [
        (rle(Type::I32, 3), "U32"),
        (rle(Type::Bool, 0), "width"),
        (plain(Type::I16, 0), "I16"),
        (plain(Type::I32, 4), "width"),
        (plain(Type::I128, 0), "width"),
        (plain(Type::I128, 17), "width"),
        (delta(Type::I32), "BYTES"),
        (bsv_column { width: 3, ..delta(Type::Bytes) }, "width"),
        (bsv_column { values: somewhere, ..page }, "values"),
        (bsv_column { sizes: somewhere, ..page }, "sizes"),
        (bsv_column { length: 1, data_size: 4, ..page }, "NULL"),
        (bsv_column { length: 1, offset: usize::MAX, ..page }, "overflows"),
        (bsv_column { dictionary: &page, ..rle(Type::U32, 3) }, "bsv_compact"),
    ] {
        refused_naming(read_all(&column), BSV_ERROR_ARGUMENT, &["lhs", word]);
    }
}

/// A reader decodes its dictionary page once, and gives the result to each data page.
#[test]
fn a_decoded_dictionary_page_serves_its_codes() {
    let rng = &mut Rng::seeded(5);
    let modes = ["AIR", "MAIL", "SHIP"].map(Value::text);
    let dictionary_page = Column::of(rng, Type::Bytes, Layout::ParquetPlain, &modes);
    let (_buffers, out) = compact::room(rng, &dictionary_page, 3, 0);
    let mut dictionary = blank_column(0);
    // SAFETY: the page and the buffers are alive.
    attempt_kernel(|error| unsafe {
        bsv_compact(&dictionary_page.raw, std::ptr::null(), &out, &mut dictionary, error)
    })
    .unwrap();
    assert_eq!((dictionary.layout, dictionary.data), (BSV_LAYOUT_SPANS32, dictionary_page.raw.data));

    let mut codes = Column::of(rng, Type::U32, Layout::ParquetRle, &ints(Type::U32, [2, 1, 0, 1]));
    codes.raw.dictionary = &dictionary;
    let truths = [false, true, true, true].map(Some);
    Predicate::Contains(Value::text("AI")).check_against(rng, &[&codes], &Call::plain(4), &truths);
}
