//! `bsv_evaluator`: what it remembers, the order that it learns, and what a scan asks for.

use std::rc::Rc;

use bitsieve::*;

use crate::cases::{ints, random};
use crate::patterns::like;
use crate::support::abi::{Outcome, Tail, attempt, refused, refused_naming};
use crate::support::allocator::{Limit, metered, unmetered};
use crate::support::call::{Answer, Call, Selection};
use crate::support::column::{Column, Layout, Shape};
use crate::support::evaluator::{Evaluator, Fetch, Pieces};
use crate::support::generate::Pool;
use crate::support::oracle::COMPARISONS;
use crate::support::predicate::Predicate;
use crate::support::rng::Rng;
use crate::support::scenario::filter::{check, evaluator, scan};
use crate::support::tree::{Operand, Tree};
use crate::support::value::{Type, Value};

const TY: Type = Type::I32;

#[test]
fn random_trees() {
    random(800, evaluator);
}

#[test]
fn random_trees_on_pieces() {
    random(1000, scan);
}

fn against(lhs: Operand, op: u32, number: i128) -> Rc<Tree> {
    Tree::test(TY, Predicate::Compare { op, flags: 0 }, vec![lhs, Operand::Literal(TY.of_int(number))])
}

pub fn column(index: usize, op: u32, number: i128) -> Rc<Tree> {
    against(Operand::Column(index), op, number)
}

/// `100 / column > 7`
pub fn division(index: usize) -> Rc<Tree> {
    let sides = Rc::new([Operand::Literal(TY.of_int(100)), Operand::Column(index)]);
    against(Operand::Arithmetic { op: BSV_DIVIDE, flags: 0, sides }, BSV_GT, 7)
}

/// The filter is freed at once, since the evaluator shares it.
pub fn evaluator_of(tree: &Tree) -> Evaluator {
    Evaluator::new(&tree.compile(&mut Rng::seeded(0)).unwrap()).unwrap()
}

pub fn numbers(values: impl IntoIterator<Item = i128>) -> Column {
    Column::of(&mut Rng::seeded(0), TY, Layout::Flat, &ints(TY, values))
}

pub fn coded(codes: &Column, entries: &Column) -> bsv_column {
    bsv_column { dictionary: &entries.raw, ..codes.raw }
}

fn passing(answer: &Answer, rows: usize) -> Vec<usize> {
    (0..rows).filter(|&row| answer.truth(row) == Some(true)).collect()
}

/// The rows that pass, and how often the evaluator allocated.
fn run(evaluator: &Evaluator, columns: &[bsv_column], ids: &[u64], limit: Limit) -> Outcome<(Vec<usize>, usize)> {
    let (rows, mut allocations) = (columns[0].length, 0);
    let answer = Call::plain(rows).run(&mut Rng::seeded(0), None, |tail| {
        let (status, usage) = unmetered(|| metered(limit, || evaluator.run(columns, ids, rows, tail)));
        allocations = usage.allocations;
        status
    })?;
    Ok((passing(&answer, rows), allocations))
}

pub fn rows_of(evaluator: &Evaluator, columns: &[bsv_column], ids: &[u64]) -> Vec<usize> {
    run(evaluator, columns, ids, Limit::None).unwrap().0
}

fn scan_with(evaluator: &Evaluator, rows: usize, fetch: Fetch) -> Outcome<Vec<usize>> {
    scan_flagged(evaluator, rows, 0, fetch)
}

pub fn scan_flagged(evaluator: &Evaluator, rows: usize, flags: u32, fetch: Fetch) -> Outcome<Vec<usize>> {
    // A scan writes each block as it goes, so `Call`'s check that a refusal wrote nothing doesn't apply.
    let (mut values, mut validity) = (vec![0_u8; rows.div_ceil(64) * 8], vec![0_u8; rows.div_ceil(64) * 8]);
    let out = bsv_output { values: values.as_mut_ptr().cast(), validity: validity.as_mut_ptr().cast(), capacity: rows };
    let tail = |error| Tail { flags, selection: std::ptr::null(), out: &out, error };
    attempt(|error| evaluator.scan(rows, tail(error), fetch))?;
    Ok((0..rows).filter(|row| values[row / 8] >> (row % 8) & 1 == 1).collect())
}

#[test]
fn answers_last_for_as_long_as_the_id() {
    let evaluator = evaluator_of(&Tree::And(vec![column(0, BSV_GT, 0), column(0, BSV_NE, 7)]));
    let codes = numbers([0, 1, 2]);
    let (first, second) = (numbers([1, 0, 7]), numbers([0, 7, 1]));
    assert_eq!(rows_of(&evaluator, &[coded(&codes, &first)], &[5]), [0]);
    // Breaking the promise shows that the entries aren't read again, even after a batch with no dictionary.
    assert_eq!(rows_of(&evaluator, &[codes.raw], &[0]), [1, 2]);
    assert_eq!(rows_of(&evaluator, &[coded(&codes, &second)], &[5]), [0]);
    assert_eq!(rows_of(&evaluator, &[coded(&codes, &second)], &[6]), [2]);
    for ids in [&[0][..], &[]] {
        assert_eq!(rows_of(&evaluator, &[coded(&codes, &first)], ids), [0]);
        assert_eq!(rows_of(&evaluator, &[coded(&codes, &second)], ids), [2]);
    }
}

#[test]
fn a_large_dictionary_is_tested_where_it_is_used_and_allocated_for_once() {
    let evaluator = evaluator_of(&column(0, BSV_LT, 2000));
    let entries = numbers(0..20_000);
    let batch = |first: i128| numbers((0..100).map(|row| first + row % 10 * 1000));
    let (one, two) = (batch(0), batch(1));
    refused(run(&evaluator, &[coded(&one, &entries)], &[1], Limit::FromNth(0)), BSV_ERROR_MEMORY);
    let (rows, allocations) = run(&evaluator, &[coded(&one, &entries)], &[1], Limit::None).unwrap();
    assert_eq!((rows.len(), allocations), (20, 1));
    assert_eq!(run(&evaluator, &[coded(&two, &entries)], &[1], Limit::None).unwrap(), (rows.clone(), 0));
    assert!(evaluator.explain().contains("20 of 20000 entries tested"), "{}", evaluator.explain());
    assert_eq!(run(&evaluator, &[coded(&two, &entries)], &[2], Limit::None).unwrap(), (rows, 0));
}

#[test]
fn an_entry_that_no_live_row_uses_cannot_fail() {
    let evaluator = evaluator_of(&Tree::And(vec![column(1, BSV_GT, 0), division(0)]));
    let (entries, codes) = (numbers([5, 0, 50]), numbers([0, 1, 2, 0]));
    let (guard, no_guard) = (numbers([1, 0, 1, 1]), numbers([1; 4]));
    assert_eq!(rows_of(&evaluator, &[coded(&codes, &entries), guard.raw], &[1, 0]), [0, 3]);
    let failure = run(&evaluator, &[coded(&codes, &entries), no_guard.raw], &[1, 0], Limit::None);
    assert_eq!(refused(failure, BSV_ERROR_DIVIDE_BY_ZERO).row, Some(1));
    assert_eq!(rows_of(&evaluator, &[coded(&codes, &entries), guard.raw], &[1, 0]), [0, 3]);
}

/// Runs the batch until the first term of the plan holds `wanted`.
#[track_caller]
pub fn run_until_first(evaluator: &Evaluator, batch: &[bsv_column], expected: &[usize], wanted: &str) {
    let is_learnt = (0..20_000).any(|_| {
        assert_eq!(rows_of(evaluator, batch, &[]), expected);
        evaluator.explain().lines().nth(1).is_some_and(|line| line.contains(wanted))
    });
    assert!(is_learnt, "{}", evaluator.explain());
}

#[test]
fn the_term_that_decides_most_goes_first_and_the_order_follows_the_data() {
    let evaluator = evaluator_of(&Tree::And(vec![column(0, BSV_GE, 1000), column(1, BSV_GE, 1000)]));
    let (few, all) = (numbers(0..1001), numbers([1000; 1001]));
    for _ in 0..2 {
        run_until_first(&evaluator, &[all.raw, few.raw], &[1000], "column 1");
        run_until_first(&evaluator, &[few.raw, all.raw], &[1000], "column 0");
    }
    assert!(evaluator.explain().contains("ns a row, decides"), "{}", evaluator.explain());
}

#[test]
fn a_guard_still_guards_when_it_decides_almost_nothing() {
    let is_zero = Tree::test(Type::Bytes, like("%Z_RO%", BSV_CASE_FOLD), vec![Operand::Column(1)]);
    let evaluator = evaluator_of(&Tree::And(vec![Rc::new(Tree::Not(is_zero)), division(0)]));
    let batch = |first: i128| {
        let names: Vec<_> =
            (first..first + 500).map(|row| Value::text(if row == 0 { "zero" } else { "more" })).collect();
        [numbers(first..first + 500), Column::of(&mut Rng::seeded(0), Type::Bytes, Layout::Offsets32, &names)]
    };
    let ([safe, safe_names], [risky, names]) = (batch(1), batch(0));
    run_until_first(&evaluator, &[safe.raw, safe_names.raw], &Vec::from_iter(0..12), "let");
    for _ in 0..20 {
        assert_eq!(rows_of(&evaluator, &[risky.raw, names.raw], &[]), Vec::from_iter(1..13));
        assert!(evaluator.explain().lines().nth(1).unwrap().contains("LIKE"), "{}", evaluator.explain());
    }
}

#[test]
fn a_scan_asks_only_for_pieces_with_undecided_rows() {
    let rows = 10_000;
    let table =
        [numbers(0..rows as i128), numbers((0..rows).map(|row| i128::from(row % 3 == 0))), numbers([0; 10_000])];
    let rare = Rc::new(Tree::Or(vec![column(0, BSV_EQ, 2500), column(0, BSV_EQ, 8400)]));
    // The second term decides nothing, so it never moves ahead.
    let evaluator = evaluator_of(&Tree::And(vec![
        rare,
        against(
            Operand::Arithmetic {
                op: BSV_DIVIDE,
                flags: BSV_NULL_ON_ERROR,
                sides: Rc::new([Operand::Column(1), Operand::Literal(TY.of_int(1))]),
            },
            BSV_GE,
            0,
        ),
    ]));
    let live = vec![true; rows];
    let ends = [7000, 1000, 1].map(|size| (1..=rows.div_ceil(size)).map(|piece| rows.min(piece * size)).collect());
    let mut pieces = Pieces::cut_at(Rng::seeded(1), &table, &live, ends.to_vec());
    let found = scan_with(&evaluator, rows, &mut |column, row, piece| pieces.fetch(column, row, piece));
    assert_eq!(found.unwrap(), [2500, 8400]);
    let asked = |wanted| {
        Vec::from_iter(pieces.requests.iter().filter(|(column, ..)| *column == wanted).map(|request| request.2))
    };
    assert_eq!([0, 1, 2].map(asked), [vec![0, 7000], vec![2500, 8400], vec![]]);
}

#[test]
fn an_or_whose_terms_each_want_a_piece_for_an_earlier_row() {
    let pair = |key| Rc::new(Tree::And(vec![column(0, BSV_EQ, key), column(1, BSV_EQ, key)]));
    let evaluator = evaluator_of(&Tree::Or((0..400).map(pair).collect()));
    let table = [numbers((0..500).rev()), numbers((0..500).rev().map(|key| key / 2 * 2))];
    let mut pieces = Pieces::cut_at(Rng::seeded(1), &table, &[true; 500], vec![vec![500], vec![50, 300, 500]]);
    let found = scan_with(&evaluator, 500, &mut |column, row, piece| pieces.fetch(column, row, piece));
    assert_eq!(found.unwrap(), Vec::from_iter((101..500).step_by(2)));
    pieces.check_requests();
}

#[test]
fn two_pages_are_compared_on_the_few_rows_that_are_left() {
    random(300, |rng| {
        let (ty, rows) = (rng.pick(&[Type::I32, Type::I64, Type::F64, Type::I128, Type::I16]), rng.rows());
        let (pool, odds) = (Pool::draw(rng, ty), rng.pick(&[4, 25, 200]));
        let predicate = Predicate::Compare { op: rng.pick(&COMPARISONS), flags: pool.order(rng) };
        let operands = vec![Operand::Column(0), Operand::Column(1)];
        let tree = Tree::Test { ty, predicate, operands, negate: rng.one_in(2) };
        let rng = &mut rng.fork();
        let live = Vec::from_iter((0..rows).map(|_| rng.one_in(odds)));
        let table = [0, 1].map(|_| {
            let layout = rng.pick(&[Layout::ParquetRle, Layout::ParquetPlain, Layout::RunEnds]);
            let (shape, values) = (Shape { layout, codes: rng.one_in(2).then_some(Type::U32) }, pool.rows(rng, rows));
            Column::new(rng, ty, shape, values, &live)
        });
        let call = Call { live, selection: Selection::Apart, ..Call::draw(rng, rows) };
        check(rng, &tree, &table, &call);
    });
}

#[test]
fn more_pages_than_the_stack_has_cursors_for() {
    let (rng, rows) = (&mut Rng::seeded(2), 4200);
    let page = Shape { layout: Layout::ParquetRle, codes: Some(Type::U32) };
    let page = Column::of(rng, TY, page, &ints(TY, (0..rows).map(|row| row % 700)));
    let filter = Tree::And((0..600).map(|index| column(index, BSV_NE, index as i128)).collect()).compile(rng).unwrap();
    let expected = Vec::from_iter((0..rows).map(|row| Some(row % 700 >= 600)));
    assert_eq!(crate::filter::run(&filter, &[page.raw; 600], expected.len()).unwrap(), expected);
}

#[test]
fn a_fetch_that_goes_wrong_is_named_and_the_evaluator_lives_on() {
    let evaluator = evaluator_of(&column(3, BSV_LT, 2));
    let ten = numbers(0..10);
    let second_is = |status, wrong: bsv_piece| {
        scan_with(&evaluator, 20, &mut |_, row, piece| {
            *piece = if row == 0 { bsv_piece { column: ten.raw, ..*piece } } else { wrong };
            if row == 0 { BSV_OK } else { status }
        })
    };
    let good = bsv_piece { column: ten.raw, first_row: 10, dictionary_id: 0 };
    for status in [BSV_ERROR_DATA, -42] {
        refused_naming(second_is(status, good), status, &["fetch", "column 3", "row 10"]);
    }
    let with = |column| bsv_piece { column, ..good };
    let wrongs = [
        (bsv_piece { first_row: 0, ..good }, BSV_ERROR_ARGUMENT, "10 rows from 0"),
        (bsv_piece { first_row: 11, ..good }, BSV_ERROR_ARGUMENT, "10 rows from 11"),
        (bsv_piece { first_row: usize::MAX, ..good }, BSV_ERROR_ARGUMENT, "10 rows from"),
        (with(bsv_column { length: 0, ..ten.raw }), BSV_ERROR_ARGUMENT, "0 rows from 10"),
        (with(bsv_column::default()), BSV_ERROR_ARGUMENT, "type"),
        (with(bsv_column { r#type: BSV_TYPE_F32, ..ten.raw }), BSV_ERROR_TYPE, "F32"),
    ];
    for (piece, status, cause) in wrongs {
        refused_naming(second_is(BSV_OK, piece), status, &["column 3", cause]);
        assert_eq!(second_is(BSV_OK, good).unwrap(), [0, 1, 10, 11]);
    }
}

#[test]
fn null_arguments() {
    use std::ptr::{null, null_mut};
    let evaluator = evaluator_of(&column(0, BSV_LT, 2));
    let out = bsv_output::default();
    // SAFETY: each pointer is NULL or alive.
    unsafe {
        assert_eq!(bsv_evaluator_new(null(), &mut null_mut(), null_mut()), BSV_ERROR_ARGUMENT);
        assert_eq!(
            bsv_evaluator_run(null_mut(), null(), null(), 0, 0, 0, null(), &out, null_mut()),
            BSV_ERROR_ARGUMENT
        );
        assert_eq!(
            bsv_evaluator_scan(evaluator.0.raw, None, null_mut(), 0, 0, null(), &out, null_mut()),
            BSV_ERROR_ARGUMENT
        );
        assert_eq!(bsv_evaluator_explain(null(), null_mut(), 0), 0);
        bsv_evaluator_free(null_mut());
    }
}
