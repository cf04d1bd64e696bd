//! `bsv_contains` and `bsv_contains_byte`.

use bitsieve::*;

use crate::cases::{known_text, lengths, random, sample};
use crate::support::abi::blank_column;
use crate::support::backend::on_each_backend;
use crate::support::call::Call;
use crate::support::column::{Column, Layout};
use crate::support::memory::{Buffer, Pages, page_size};
use crate::support::predicate::{Pattern, Predicate};
use crate::support::rng::Rng;
use crate::support::scenario::text;
use crate::support::value::{Type, Value};

#[test]
fn random_needles() {
    random(3000, text::contains);
}

#[test]
fn one_byte_at_every_position() {
    let rng = &mut Rng::seeded(1);
    for size in lengths().into_iter().filter(|&size| size < 5000) {
        let byte = rng.pick(&[0, 1, b'x', 0x7F, 0x80, 0xBE, 0xFF]);
        // These neighbours fool the inexact forms of the zero-byte test.
        let others: Vec<_> = (0..size).map(|_| byte ^ rng.pick(&[1, 0x80, 0x81, 0xFF])).collect();
        let mut text = Buffer::new(rng, &others);
        // SAFETY: the buffer holds `size` bytes.
        let found = |text: &Buffer| unsafe { bsv_contains_byte(text.pointer(), size, byte) };
        on_each_backend(|backend| {
            assert!(!found(&text), "{backend}: {byte:#x} in {size} other bytes");
            for at in 0..size {
                text.write(at, &[byte]);
                assert!(found(&text), "{backend}: {byte:#x} at {at} of {size}");
                text.write(at, &others[at..=at]);
            }
        });
    }
    // SAFETY: with no bytes the pointer may be NULL.
    assert!(!unsafe { bsv_contains_byte(std::ptr::null(), 0, 0) });
}

fn both_forms(needle: &[u8]) -> [Predicate; 2] {
    [
        Predicate::Contains(Value::text(needle)),
        Predicate::Match(Pattern::new(BSV_PATTERN_CONTAINS, needle, BSV_CASE_FOLD)),
    ]
}

#[test]
fn every_needle_length_with_each_byte_wrong() {
    let rng = &mut Rng::seeded(2);
    for size in sample((1..=70).chain([127, 128, 129, 300])) {
        let needle: Vec<_> = (0..size).map(|at| b'a' + (at * 7 % 26) as u8).collect();
        let mut values = Vec::new();
        for at in 0..size {
            let mut wrong = needle.clone();
            wrong[at] = b'-';
            let padding = vec![b'.'; at % 67];
            values.extend([[&padding[..], &wrong].concat(), [&padding[..], &needle].concat()].map(Value::text));
        }
        for layout in Layout::STRINGS {
            let column = Column::of(rng, Type::Bytes, layout, &values);
            both_forms(&needle).iter().for_each(|form| form.check(rng, &[&column], &Call::plain(values.len())));
        }
    }
}

/// Whole words of views, on both sides of the four bytes that a long view holds and the twelve of an inline one.
#[test]
fn views_that_start_alike() {
    let (rng, letters) = (&mut Rng::seeded(4), b"abcdefghijklmnopqrstuvwxyz");
    let mut values = Vec::new();
    for size in 0..=20 {
        for wrong in 0..=size {
            let row: Vec<_> = (0..size).map(|at| if at == wrong { b'-' } else { letters[at] }).collect();
            values.extend([Value::text(row), Value::text(&letters[..size])]);
        }
    }
    rng.shuffle(&mut values);
    for size in sample(0..=19) {
        for (layout, kind) in [Layout::ArrowView, Layout::PointerView]
            .into_iter()
            .flat_map(|layout| [(layout, BSV_PATTERN_PREFIX), (layout, BSV_PATTERN_EXACT)])
        {
            for (text, flags) in [(letters.to_vec(), 0), (letters.to_ascii_uppercase(), BSV_CASE_ASCII)] {
                let column = Column::of(rng, Type::Bytes, layout, &values);
                let predicate = Predicate::Match(Pattern::new(kind, &text[..size], flags));
                predicate.check(rng, &[&column], &Call::plain(values.len()));
            }
        }
    }
}

#[test]
fn one_hit_at_every_position_of_a_buffer() {
    let rng = &mut Rng::seeded(3);
    let places =
        (0..140).chain([1024, 2048, 4096, 8192, 16_384, 32_768].into_iter().flat_map(|edge| edge - 6..edge + 2));
    for at in sample(places) {
        for needle in [&b"x"[..], b"xy", b"vwxyz"] {
            let mut text = vec![b'.'; at + needle.len() + rng.up_to(&[0, 100])];
            text[at..at + needle.len()].copy_from_slice(needle);
            let values: Vec<_> = text.chunks(rng.pick(&[13, 40, 100, 5000])).map(Value::text).collect();
            let layout = rng.pick(&Layout::STRINGS);
            let column = Column::of(rng, Type::Bytes, layout, &values);
            both_forms(needle).iter().for_each(|form| form.check(rng, &[&column], &Call::plain(values.len())));
        }
    }
}

/// Every position is a candidate, which drives a search into its linear-time fallback.
#[test]
fn periodic_text() {
    let rng = &mut Rng::seeded(4);
    for (before, after) in sample([(1, 1), (0, 9), (9, 0), (8, 8), (20, 21), (100, 100), (3, 300)]) {
        let needle = ["a".repeat(before), "a".repeat(after)].join("b");
        let decoy = ["a".repeat(before + after), "a".repeat(after.saturating_sub(1))].join("b");
        let row = |index: usize| {
            let run = "a".repeat(index * index * 37 % 9000);
            Value::text([&run, ["", &needle, &decoy, "b"][index % 4]].concat())
        };
        let values: Vec<_> = (0..30).map(row).collect();
        let truths = both_forms(needle.as_bytes())[0].truths(Type::Bytes, &[&values]);
        for layout in Layout::STRINGS {
            let column = Column::of(rng, Type::Bytes, layout, &values);
            for form in both_forms(needle.as_bytes()) {
                form.check_against(rng, &[&column], &Call::plain(values.len()), &truths);
            }
        }
    }
}

#[test]
fn an_empty_needle_matches_every_row_that_is_not_null() {
    known_text(&Predicate::Contains(Value::text("")), &["", "a", "a row too long to be inline"], &[]);
}

/// Pointer views describe their strings alone, so the bytes between two of them are not to be read.
#[test]
fn pointer_views_in_order_with_a_hole_between() {
    let page = page_size();
    let mut pages = Pages::new(41 * page);
    pages.bytes_mut().fill(b'.');
    pages.bytes_mut()[41 * page - 3..].copy_from_slice(b"end");
    let starts = (0..20 * page).step_by(64).chain((21 * page..41 * page).step_by(64));
    let view =
        |start: usize| [&64_u32.to_ne_bytes()[..], b"....", &(pages.start as usize + start).to_ne_bytes()].concat();
    let views: Vec<_> = starts.flat_map(view).collect();
    // SAFETY: a page of our own mapping, which no view points into.
    assert_eq!(unsafe { libc::mprotect(pages.start.add(20 * page).cast(), page, libc::PROT_NONE) }, 0);
    let length = views.len() / 16;
    let raw = bsv_column {
        layout: BSV_LAYOUT_POINTER_VIEW,
        length,
        values: views.as_ptr().cast(),
        ..blank_column(BSV_TYPE_BYTES)
    };
    let truths: Vec<_> = (0..length).map(|row| Some(row == length - 1)).collect();
    let (rng, call) = (&mut Rng::seeded(5), Call::plain(length));
    for form in both_forms(b"end") {
        on_each_backend(|backend| {
            let kernel = form.kernel(rng);
            // SAFETY: the views and their strings are alive.
            let answer = call.run(rng, None, |tail| unsafe { kernel.call(&[raw], tail) }).unwrap();
            assert_eq!(call.first_wrong(&answer, &truths), None, "{backend}");
        });
    }
}

/// Where hits are rare the search skips: whole words of rows, and long stretches of one row.
#[test]
fn a_few_hits_among_many_rows_or_in_long_ones() {
    random(500, |rng| {
        let needle = rng.pick(&["x", "xq", "jxq", "a quixotic needle"]);
        let (rows, longest) = rng.pick(&[(700, 3), (700, 20), (4500, 6), (4, 6000), (4, 30_000)]);
        let bulk = &mut rng.fork();
        let mut ends: Vec<_> =
            (0..rows).scan(0, |end, _| Some(*end + bulk.up_to(&[longest])).inspect(|&next| *end = next)).collect();
        ends.insert(0, 0);
        let mut text = vec![b'.'; ends[rows] + needle.len()];
        // Decoys pass most probes. Hits lie anywhere, or at the edge of a row that starts or ends a word.
        for is_decoy in [vec![true; rng.up_to(&[0, 5, 60])], vec![false; rng.between(1, 4)]].concat() {
            let edge = ends[if rows > 64 { bulk.between(0, rows / 64) * 64 } else { bulk.between(0, rows) }];
            let at = if bulk.one_in(2) {
                bulk.between(0, ends[rows])
            } else {
                edge.saturating_sub(bulk.between(0, needle.len()))
            };
            text[at..at + needle.len()].copy_from_slice(needle.as_bytes());
            text[at + bulk.below(needle.len())] ^= u8::from(is_decoy);
        }
        let values: Vec<_> = ends.windows(2).map(|row| Value::text(&text[row[0]..row[1]])).collect();
        let truths = Predicate::Contains(Value::text(needle)).truths(Type::Bytes, &[&values]);
        let call = if rng.one_in(2) { Call::draw(rng, rows) } else { Call::plain(rows) };
        let layout =
            rng.pick(&[Layout::Offsets32, Layout::Offsets32, Layout::Offsets64, Layout::Spans, Layout::ArrowView]);
        let column = Column::new(rng, Type::Bytes, layout, values, &call.live);
        for form in both_forms(needle.as_bytes()) {
            form.check_against(rng, &[&column], &call, &truths);
        }
    });
}

/// Were it taken for a long view, this row would be the start of buffer 0.
#[test]
fn the_longest_inline_row_is_not_followed() {
    let (needle, inline) = (Predicate::Contains(Value::text("row")), "abcd\0\0\0\0\0\0\0\0");
    let (rng, values) = (&mut Rng::seeded(6), ["a row too long to be inline", inline].repeat(40));
    for _ in 0..8 {
        let column =
            Column::of(rng, Type::Bytes, Layout::ArrowView, &values.iter().map(Value::text).collect::<Vec<_>>());
        needle.check(rng, &[&column], &Call::plain(80));
    }
}

/// Rows up to each size at which the search changes its way, with a hit on either side of each of their edges.
#[test]
fn hits_at_the_edges_of_short_and_medium_rows() {
    random(600, |rng| {
        let needle = rng.pick(&["x", "xq", "jxq", "quixotic"]).as_bytes();
        let (rows, bulk) = (rng.between(64, 200), &mut rng.fork());
        let longest = rng.pick(&[32, 33, 34, 96, 97, 98, 320, 400]) + needle.len() - 1;
        let mut ends = vec![0];
        for row in 0..rows {
            ends.push(ends[row] + if bulk.one_in(4) { longest } else { bulk.between(0, longest) });
        }
        let mut text = vec![b'.'; ends[rows] + needle.len()];
        for row in ends.windows(2).filter(|_| rng.one_in(3)) {
            let at = match bulk.below(3) {
                0 => bulk.between(row[0], row[1]),
                _ => row[1].saturating_sub(bulk.between(0, needle.len())),
            };
            text[at..at + needle.len()].copy_from_slice(needle);
        }
        let values: Vec<_> = ends.windows(2).map(|row| Value::text(&text[row[0]..row[1]])).collect();
        let (call, layout) = (Call::draw(rng, rows), rng.pick(&Layout::STRINGS));
        let column = Column::new(rng, Type::Bytes, layout, values, &call.live);
        both_forms(needle).iter().for_each(|form| form.check(rng, &[&column], &call));
    });
}

/// A scan takes several words at a time, and changes its way with the sizes of rows and how many hits and decoys it meets.
#[test]
fn many_words_whose_density_changes() {
    random(300, |rng| {
        let needle = rng.pick(&["x", "xq", "jxq", "jxqz", "quixotic", "a very quixotic needle indeed"]);
        let (longest, bulk) = (rng.pick(&[6, 30, 34, 90, 100, 500, 1100]), &mut rng.fork());
        let (rows, mut ends, mut text) = (rng.between(130, (300_000 / longest).min(1500)), vec![0], Vec::new());
        while ends.len() <= rows {
            let (spacing, decoys) = (rng.pick(&[1, 8, 60, 700, 20_000]), rng.pick(&[1, 2, 50]));
            for _ in 0..rng.between(1, 500) {
                ends.push(ends[ends.len() - 1] + bulk.between(0, longest));
            }
            while text.len() < ends[ends.len() - 1] {
                text.resize(text.len() + bulk.between(0, spacing), b'.');
                text.extend(needle.bytes());
                let wrong = text.len() - 1 - bulk.below(needle.len());
                text[wrong] ^= u8::from(bulk.one_in(decoys));
            }
        }
        let values: Vec<_> = ends[..=rows].windows(2).map(|row| Value::text(&text[row[0]..row[1]])).collect();
        let call = if rng.one_in(2) { Call::draw(rng, rows) } else { Call::plain(rows) };
        let layout = rng.pick(&Layout::STRINGS);
        let column = Column::new(rng, Type::Bytes, layout, values, &call.live);
        let like = Predicate::Match(Pattern::new(BSV_PATTERN_LIKE, format!("%.%{needle}_%").as_bytes(), 0));
        both_forms(needle.as_bytes()).iter().chain([&like]).for_each(|form| form.check(rng, &[&column], &call));
    });
}

/// Vectors fetch one, two or four `u32`s of marks for a row, and these rows just fit each or just don't.
#[test]
fn a_hit_at_the_end_of_the_longest_row_that_vectors_fetch() {
    let rng = &mut Rng::seeded(7);
    for size in [25, 26, 33, 34, 97, 98] {
        let row = |row| match row % 16 {
            0 => format!("{:.>size$}", "x"),
            _ => "x".repeat(rng.between(0, 3)),
        };
        let values: Vec<_> = (0..4096).map(row).map(Value::text).collect();
        let column = Column::of(rng, Type::Bytes, Layout::Offsets32, &values);
        Predicate::Contains(Value::text("x")).check(rng, &[&column], &Call::plain(values.len()));
    }
}

/// The spans of each word are in order, but start among those of the word before.
#[test]
fn words_of_spans_that_overlap() {
    let (rng, rows) = (&mut Rng::seeded(8), 1024);
    let text = format!("{:.>997}", "xq").repeat(12);
    let starts: Vec<_> = (0..rows).map(|row| (row / 64 * 500 + row % 64 * 20) as i32).collect();
    let sizes = vec![20_i32; rows];
    let raw = bsv_column {
        layout: BSV_LAYOUT_SPANS32,
        length: rows,
        values: starts.as_ptr().cast(),
        sizes: sizes.as_ptr().cast(),
        data: text.as_ptr().cast(),
        data_size: text.len(),
        ..blank_column(BSV_TYPE_BYTES)
    };
    let truths: Vec<_> = starts.iter().map(|&start| Some(text[start as usize..][..20].contains("xq"))).collect();
    let call = Call::plain(rows);
    on_each_backend(|backend| {
        let form = Predicate::Contains(Value::text("xq"));
        let kernel = form.kernel(rng);
        // SAFETY: the spans and their text are alive.
        let answer = call.run(rng, None, |tail| unsafe { kernel.call(&[raw], tail) }).unwrap();
        assert_eq!(call.first_wrong(&answer, &truths), None, "{backend}");
    });
}
