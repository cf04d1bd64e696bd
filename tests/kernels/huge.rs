//! More than 2^32 rows, and more than 4 GiB of string bytes, in pages that are never written.

use std::ptr;

use bitsieve::*;

use crate::patterns::like;
use crate::support::abi::{attempt, blank_column, refused};
use crate::support::backend::{on_best_backend, on_each_backend};
use crate::support::call::Call;
use crate::support::memory::{Pages, bit, mask_size};
use crate::support::predicate::Predicate;
use crate::support::rng::Rng;
use crate::support::tree::Builder;
use crate::support::value::{Type, Value};

const FOUR_GIB: usize = 1 << 32;

fn zeros(size: usize) -> Pages {
    let pages = Pages::new(size);
    // SAFETY: advice about our own mapping. If it is refused, the test takes more page faults.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::madvise(pages.start.cast(), pages.size, libc::MADV_HUGEPAGE)
    };
    pages
}

#[test]
fn more_than_four_billion_rows() {
    let rows = FOUR_GIB + 5000;
    let marks = [5, FOUR_GIB - 1, FOUR_GIB, FOUR_GIB + 70, rows - 1];
    let (mut bytes, words, numbers) = (zeros(rows), zeros(mask_size(rows)), Pages::new(rows));
    marks.iter().zip(1..).for_each(|(&row, mark)| bytes.bytes_mut()[row] = mark);
    let column = bsv_column { length: rows, values: bytes.start.cast(), ..blank_column(BSV_TYPE_U8) };
    let constant = |number: &'static u8| bsv_column {
        layout: BSV_LAYOUT_CONSTANT,
        values: ptr::from_ref(number).cast(),
        ..column
    };
    let out = bsv_output { values: words.start.cast(), validity: ptr::null_mut(), capacity: rows };
    let mask = bsv_mask { words: out.values, offset: 0 };
    let builder = Builder::default();
    let filter =
        builder.compile(builder.compare(builder.column(0, Type::U8), BSV_NE, builder.int(Type::U8, 3))).unwrap();

    // SAFETY: every buffer is alive and has room for `rows` rows, or for the capacity given with it.
    on_best_backend(|| unsafe {
        let expect_only = |set: &[usize]| {
            let mut count = 0;
            attempt(|error| bsv_mask_count(&mask, rows, &mut count, error)).unwrap();
            assert!(count == set.len() && set.iter().all(|&row| bit(words.bytes(), row)), "{count} bits for {set:?}");
        };
        attempt(|error| bsv_compare(&column, BSV_GT, &constant(&0), 0, ptr::null(), &out, error)).unwrap();
        expect_only(&marks);
        attempt(|error| bsv_filter_run(filter.raw, &column, 1, rows, 0, &mask, &out, error)).unwrap();
        expect_only(&[marks[0], marks[1], marks[3], marks[4]]);

        let (mut kept, mut result) = ([0_u8; 4], blank_column(0));
        let room = bsv_buffers { values: kept.as_mut_ptr().cast(), capacity: 4, ..Default::default() };
        attempt(|error| bsv_compact(&column, &mask, &room, &mut result, error)).unwrap();
        assert_eq!(kept, [1, 2, 4, 5]);

        let sums = bsv_output { values: numbers.start.cast(), ..out };
        let outcome = attempt(|error| {
            bsv_arithmetic(&column, BSV_ADD, &constant(&252), BSV_KEEP_UNSELECTED, &mask, &sums, error)
        });
        assert_eq!(refused(outcome, BSV_ERROR_OVERFLOW).row, Some(marks[3]));

        let mut count = 0;
        attempt(|error| bsv_mask_count(&bsv_mask::default(), rows, &mut count, error)).unwrap();
        assert_eq!(count, rows);
        refused(
            attempt(|error| bsv_mask_to_indices(&mask, rows, [0; 4].as_mut_ptr(), 4, &mut count, error)),
            BSV_ERROR_LIMIT,
        );
    });
}

#[test]
fn more_than_four_gib_of_strings() {
    let mut bytes = zeros(FOUR_GIB + 4096);
    for at in [FOUR_GIB - 3, FOUR_GIB + 1000] {
        bytes.bytes_mut()[at..at + 6].copy_from_slice(b"needle");
    }
    let check = |predicate: &Predicate, column: bsv_column, hits: &[usize]| {
        let (rng, call) = (&mut Rng::seeded(0), Call::plain(column.length));
        let kernel = predicate.kernel(rng);
        // SAFETY: the column's buffers are alive.
        let answer = call.run(rng, None, |tail| unsafe { kernel.call(&[column], tail) }).unwrap();
        assert_eq!(
            call.first_wrong(&answer, &(0..column.length).map(|row| Some(hits.contains(&row))).collect::<Vec<_>>()),
            None
        );
    };
    let strings = |offsets: &[usize]| bsv_column {
        layout: BSV_LAYOUT_OFFSETS64,
        length: offsets.len() - 1,
        values: offsets.as_ptr().cast(),
        data: bytes.start.cast(),
        data_size: bytes.size,
        ..blank_column(BSV_TYPE_BYTES)
    };
    let contains = Predicate::Contains(Value::text("needle"));
    // The second row alone is longer than 4 GiB, and its length is 2 modulo 2^32.
    let whole = [0, 1, FOUR_GIB + 3, FOUR_GIB + 1000, FOUR_GIB + 1006, FOUR_GIB + 4096];
    on_best_backend(|| {
        check(&contains, strings(&whole), &[1, 3]);
        // SAFETY: the pages are alive.
        assert!(unsafe { bsv_contains_byte(bytes.start.cast(), FOUR_GIB + 3, b'l') });
        let many: Vec<_> = (0..1024).map(|row| row << 22).chain([FOUR_GIB + 500, FOUR_GIB + 4096]).collect();
        check(&like("%NEEDLE%", BSV_CASE_ASCII), strings(&many), &[1023, 1024]);
    });
    on_each_backend(|_| {
        check(&like("%dle", 0), strings(&whole), &[1, 3]);
        check(&like("__", BSV_BINARY), strings(&whole), &[]);
        check(&like("\0\0", 0), strings(&whole), &[]);
        check(&contains, strings(&whole[2..]), &[1]);
        let fixed = bsv_column {
            width: 64,
            offset: FOUR_GIB / 64,
            length: 64,
            values: bytes.start.cast(),
            ..blank_column(BSV_TYPE_BYTES)
        };
        check(&contains, fixed, &[15]);
        // Spans start below 2 GiB, but may end above it.
        let (starts, sizes) = ([i32::MAX; 20], [12, 5].repeat(10));
        let data = bytes.start.wrapping_add(FOUR_GIB + 994 - i32::MAX as usize).cast();
        let spans = bsv_column {
            layout: BSV_LAYOUT_SPANS32,
            length: 20,
            values: starts.as_ptr().cast(),
            sizes: <[i32]>::as_ptr(&sizes).cast(),
            data,
            data_size: i32::MAX as usize + 12,
            ..blank_column(BSV_TYPE_BYTES)
        };
        check(&contains, spans, &(0..20).step_by(2).collect::<Vec<_>>());
        // Sixty-four of these rows span more than 2^31 bytes.
        let width = 1 << 26;
        let wide = bsv_column { width, offset: 0, values: bytes.start.wrapping_add(1006).cast(), ..fixed };
        check(&like("%needle", 0), wide, &[63]);
    });
}

/// The last row starts 4 GiB after the first of its word, past what a 32-bit start can hold.
#[test]
fn one_word_of_very_wide_rows() {
    let (width, rows) = (1 << 27, 33);
    let mut bytes = Pages::new(width * rows);
    bytes.bytes_mut()[FOUR_GIB..][..6].copy_from_slice(b"needle");
    let column =
        bsv_column { width: width as u32, length: rows, values: bytes.start.cast(), ..blank_column(BSV_TYPE_BYTES) };
    let expected: Vec<_> = (0..rows).map(|row| Some(row == 32)).collect();
    on_each_backend(|backend| {
        let (rng, call) = (&mut Rng::seeded(0), Call::plain(rows));
        let kernel = like("needle%", 0).kernel(rng);
        // SAFETY: the column's buffer is alive.
        let answer = call.run(rng, None, |tail| unsafe { kernel.call(&[column], tail) }).unwrap();
        assert_eq!(call.first_wrong(&answer, &expected), None, "{backend}");
    });
}
