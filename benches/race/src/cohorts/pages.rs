//! Parquet pages, tested and decoded where they lie.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int32Type;
use arrow_array::{ArrayRef, UInt8Array};
use arrow_buffer::BooleanBuffer;
use fastrand::Rng;

use crate::case::{Case, Cohort, Contender};
use crate::contenders::bitsieve::pages::{Pages, decode, decoded_first, in_place};
use crate::contenders::parquet;
use crate::data::numbers::{Nulls, Type};
use crate::data::pages::{PAGE_ROWS, Page};
use crate::data::text::Text;
use crate::data::{Batch, random_bits};
use crate::expr::{Expr, FloatOrder, Op, Operand};

pub const COHORTS: &[(&str, super::Fill)] =
    &[("page-codes", codes_to_a_mask), ("page-decode", decoding_few_rows), ("pages", against_decoding_first)];

/// Pages of a column, so many that the branch predictor can't learn them.
const PAGES: u64 = 16;
/// The dates of TPC-H.
const DATES: usize = 2526;

/// Numbers in no order, of which half are negative.
fn dictionary(entries: usize) -> ArrayRef {
    let mut numbers: Vec<i64> = (0..entries as i64).map(|entry| entry - entries as i64 / 2).collect();
    Rng::with_seed(entries as u64).shuffle(&mut numbers);
    Type::I32.array(&numbers, None)
}

/// A dictionary that needs `width` bits, and leaves a quarter of the codes unused.
fn dictionary_of_width(width: u32) -> ArrayRef {
    dictionary((1 << width) - (1 << width) / 4)
}

fn is_negative(ty: Type) -> Expr {
    Expr::compare(0, Op::Lt, Operand::Constant(ty.array(&[0], None)))
}

fn validity(nulls: Nulls, rows: usize, seed: u64) -> Option<BooleanBuffer> {
    nulls.buffer(rows, seed).map(|nulls| nulls.into_inner())
}

/// Random codes, in runs whose mean length is `run`.
fn pages_of_codes(dictionary: &ArrayRef, run: usize, nulls: Nulls, column: u64) -> Vec<Page> {
    let page = |seed| {
        let mut rng = Rng::with_seed(seed);
        let runs =
            std::iter::repeat_with(|| std::iter::repeat_n(rng.u32(..dictionary.len() as u32), rng.usize(1..2 * run)));
        let codes: Vec<u32> = runs.flatten().take(PAGE_ROWS).collect();
        Page::of_codes(&codes, dictionary, validity(nulls, PAGE_ROWS, seed).as_ref())
    };
    (column * PAGES..(column + 1) * PAGES).map(page).collect()
}

/// The selection has a seed of its own, apart from the page's.
fn selection(percent: u32, rows: usize, page: usize) -> BooleanBuffer {
    random_bits(rows, percent, 1000 + page as u64)
}

fn batches(columns: &[Vec<Page>], percent: u32) -> Vec<Pages> {
    let batch = |page: usize| Pages {
        columns: columns.iter().map(|pages| pages[page].clone()).collect(),
        selection: (percent < 100).then(|| selection(percent, columns[0][page].rows, page)),
    };
    (0..columns[0].len()).map(batch).collect()
}

/// The read loop reads the pages' bytes.
fn case(batches: &[Pages], ours: Contender, peers: Vec<Contender>) -> Case {
    let bytes = |page: &Page| -> Vec<ArrayRef> {
        page.levels.iter().chain([&page.data]).map(|bytes| Arc::new(UInt8Array::from(bytes.to_vec())) as _).collect()
    };
    let stored: Vec<Batch> = batches.iter().map(|batch| batch.columns.iter().flat_map(bytes).collect()).collect();
    Case { rows: batches.iter().map(|batch| batch.columns[0].rows).sum(), ..Case::new(&stored, ours, peers) }
}

fn codes_to_a_mask(cohort: &mut Cohort) {
    for width in 1..=20 {
        cohort.add(format!("{width}-bits"), || {
            let dictionary = dictionary_of_width(width);
            let answers: Vec<bool> =
                dictionary.as_primitive::<Int32Type>().values().iter().map(|&entry| entry < 0).collect();
            let pages = pages_of_codes(&dictionary, 1, Nulls::Never, 0);
            let peers =
                vec![parquet::look_up(&pages, answers.clone()), parquet::look_up_while_decoding(&pages, answers)];
            let batches = batches(&[pages], 100);
            case(&batches, in_place(&is_negative(Type::I32), &batches), peers)
        });
    }
}

fn decoding_few_rows(cohort: &mut Cohort) {
    for width in [3, 6, 12, 17] {
        cohort.add(format!("{width}-bits/1%-kept"), || {
            let pages = pages_of_codes(&dictionary_of_width(width), 1, Nulls::Never, 0);
            let with = |percent| -> Vec<_> {
                pages
                    .iter()
                    .enumerate()
                    .map(|(index, page)| (page.clone(), selection(percent, PAGE_ROWS, index)))
                    .collect()
            };
            let all = Contender { answers: Vec::new(), ..decode(&with(100)).named("all rows") };
            let peers = vec![all, parquet::decode_all(&with(1))];
            case(&batches(std::slice::from_ref(&pages), 100), decode(&with(1)), peers)
        });
    }
}

fn against_decoding_first(cohort: &mut Cohort) {
    let mut add = |name: String, expr: Expr, percent: u32, columns: &dyn Fn() -> Vec<Vec<Page>>| {
        cohort.add(name, || {
            let batches = batches(&columns(), percent);
            case(&batches, in_place(&expr, &batches), vec![decoded_first(&expr, &batches)])
        });
    };
    let codes = |entries, run, nulls| vec![pages_of_codes(&dictionary(entries), run, nulls, 0)];
    let negative = || is_negative(Type::I32);
    for nulls in [0, 1, 10, 50, 99].map(Nulls::Percent) {
        add(format!("nullable/{}", nulls.label()), negative(), 100, &|| codes(50, 1, nulls));
    }
    for run in [10, 100, 5000] {
        add(format!("runs/of-{run}"), negative(), 100, &|| codes(DATES, run, Nulls::Never));
    }
    for entries in [10_000, 100_000, 1_000_000] {
        add(format!("dictionary/{entries}"), negative(), 100, &|| codes(entries, 1, Nulls::Never));
    }
    for percent in [1, 10, 30] {
        for entries in [50, DATES, 100_000] {
            add(format!("selected/{entries}-entries/{percent}%"), negative(), percent, &|| {
                codes(entries, 1, Nulls::Never)
            });
        }
    }
    let pair = || Expr::Compare(Operand::Column(0), Op::Lt, Operand::Column(1), FloatOrder::Total);
    for (percent, nulls) in
        [4, 20, 40, 100].map(|percent| (percent, Nulls::Never)).into_iter().chain([(100, Nulls::Percent(10))])
    {
        add(format!("pair/{}/{percent}%", nulls.label()), pair(), percent, &|| {
            [0, 1].map(|column| pages_of_codes(&dictionary(DATES), 1, nulls, column)).into()
        });
    }
    for nulls in [Nulls::Never, Nulls::Percent(10)] {
        let text = || {
            let rows = Text::OrderComment.rows();
            let page = |(seed, rows): (u64, &[String])| Page::of_text(rows, validity(nulls, rows.len(), seed).as_ref());
            vec![(0..).zip(rows.chunks(PAGE_ROWS)).map(page).collect()]
        };
        for (label, pattern) in [("contains", "%special%"), ("prefix", "final%")] {
            add(format!("text/{label}/{}", nulls.label()), Expr::Like(0, pattern.into()), 100, &text);
        }
    }
    for percent in [5, 20, 100] {
        add(format!("numbers/10%-null/{percent}%"), is_negative(Type::I64), percent, &|| {
            let page = |seed| {
                let mut rng = Rng::with_seed(seed);
                let numbers: Vec<i64> = (0..PAGE_ROWS).map(|_| rng.i64(..)).collect();
                Page::of_numbers(&numbers, validity(Nulls::Percent(10), PAGE_ROWS, seed).as_ref())
            };
            vec![(0..PAGES).map(page).collect()]
        });
    }
}
