//! Filters that are attached to an evaluator between batches, and scans that stop and go on.

use std::rc::Rc;

use bitsieve::*;

use crate::cases::{ints, random};
use crate::evaluator::{coded, column, division, evaluator_of, numbers, rows_of, run_until_first, scan_flagged};
use crate::support::abi::{Handle, Outcome, Tail, refused, refused_naming};
use crate::support::allocator::{Limit, metered, unmetered};
use crate::support::call::{Call, Selection};
use crate::support::column::{Column, Layout, descriptors};
use crate::support::evaluator::{Evaluator, Pieces};
use crate::support::oracle::units::DataType;
use crate::support::rng::Rng;
use crate::support::scenario::filter::draw_many;
use crate::support::tree::{Builder, Tree, Verdict};
use crate::support::value::{Type, Value};

fn filter_of(tree: &Tree) -> Handle<bsv_filter> {
    tree.compile(&mut Rng::seeded(0)).unwrap()
}

/// The filter is freed at once, since the evaluator shares it.
fn attach(evaluator: &Evaluator, slot: usize, tree: &Tree, flags: u32) {
    evaluator.attach(slot, Some(&filter_of(tree)), flags).unwrap();
}

/// The verdicts of `own` AND the `attached` trees, which are (slot, tree, flags) in the order of attaching. The first
/// is exact, and the others leave out each choice of the optional ones.
fn oracle(own: &Rc<Tree>, attached: &[(usize, Rc<Tree>, u32)], table: &[Column], rows: usize) -> Vec<Vec<Verdict>> {
    let mut choices = vec![vec![own.clone()]];
    for (_, tree, flags) in attached {
        let without = if *flags == BSV_OPTIONAL { choices.clone() } else { Vec::new() };
        choices.iter_mut().for_each(|terms| terms.push(tree.clone()));
        choices.extend(without);
    }
    choices.into_iter().map(|terms| Tree::And(terms).verdicts(table, rows)).collect()
}

#[test]
fn random_filters_come_and_go_between_batches_and_continued_scans() {
    random(300, |rng| {
        let rows = rng.rows();
        let live = if rng.one_in(2) { vec![true; rows] } else { rng.bits(rows) };
        let (trees, table) = draw_many(rng, &live, 4);
        let rng = &mut rng.fork();
        let raw = descriptors(rng, &table.iter().collect::<Vec<_>>());
        let evaluator = evaluator_of(&trees[0]);
        let mut pieces = Pieces::draw(rng, &table, &live);
        let mut attached: Vec<(usize, Rc<Tree>, u32)> = Vec::new();
        let mut scanned = None;
        for _ in 0..8 {
            let slot = rng.pick(&[0, 1, 63]);
            attached.retain(|&(taken, ..)| taken != slot);
            if rng.one_in(4) {
                evaluator.attach(slot, None, 0).unwrap();
            } else {
                let (tree, flags) = (rng.pick(&trees), rng.flag(BSV_OPTIONAL));
                attach(&evaluator, slot, &tree, flags);
                attached.push((slot, tree, flags));
            }
            let choices = oracle(&trees[0], &attached, &table, rows);

            let is_scan = !rng.one_in(3);
            let first = if is_scan { scanned.unwrap_or(0) } else { 0 };
            let count = if is_scan { rng.between(0, (rows - first).div_ceil(2)) } else { rows };
            // With the rows that fail deselected, any error is an added one.
            let selected = (first..first + count).map(|row| live[row] && choices[0][row].errors.is_empty()).collect();
            let (flags, three_valued) = (rng.pick(&[0, 0, 0, BSV_NEGATE]), rng.one_in(2));
            let call = Call { live: selected, selection: Selection::Apart, flags, three_valued };
            let ids: Vec<_> = raw.iter().map(|_| rng.pick(&[1, 0])).collect();
            let answer = call.run(rng, None, |tail| {
                unmetered(|| {
                    if !is_scan {
                        return evaluator.run(&raw, &ids, rows, tail);
                    }
                    let flags = flags | scanned.replace(first + count).map_or(0, |_| BSV_CONTINUE);
                    evaluator.scan(count, Tail { flags, ..tail }, &mut |column, row, it| pieces.fetch(column, row, it))
                })
            });
            let case = || format!("{call:?} from {first}\n{:?}\n{attached:?}\n{}", trees[0], evaluator.explain());
            let answer = answer.unwrap_or_else(|failure| panic!("{failure:?}\n{}", case()));

            let allowed = if flags == BSV_NEGATE { &choices[..1] } else { &choices[..] };
            for row in (0..count).filter(|&row| call.live[row]) {
                let mut truths = allowed.iter().flat_map(|verdicts| verdicts[first + row].truths());
                assert!(truths.any(|truth| call.shows(&answer, row, truth)), "row {row}: {}", case());
            }
        }
        pieces.check_requests();
    });
}

#[test]
fn an_attached_filter_is_ordered_with_the_rest_and_they_keep_their_answers() {
    let evaluator = evaluator_of(&Tree::And(vec![column(0, BSV_GE, 0), column(2, BSV_GE, 0)]));
    let (codes, rising, entries) = (numbers([0; 1001]), numbers(0..1001), numbers([3]));
    let batch = [coded(&codes, &entries), rising.raw, rising.raw];
    assert_eq!(rows_of(&evaluator, &batch, &[9, 0, 0]).len(), 1001);
    // Breaking the id's promise shows that the entry isn't tested again.
    let negative = numbers([-3]);
    for (slot, least) in [(5, 10), (5, 500), (0, 990)] {
        attach(&evaluator, slot, &column(1, BSV_GE, least), 0);
        let found = rows_of(&evaluator, &[coded(&codes, &negative), rising.raw, rising.raw], &[9, 0, 0]);
        assert_eq!(found, Vec::from_iter(least as usize..1001));
    }
    evaluator.attach(5, None, 0).unwrap();
    run_until_first(&evaluator, &batch, &Vec::from_iter(990..1001), "990  -- slot 0");
    evaluator.attach(0, None, 0).unwrap();
    assert_eq!(rows_of(&evaluator, &batch, &[]).len(), 1001);
    assert_eq!(evaluator.explain().lines().count(), 3);
}

#[test]
fn every_slot_can_be_used_on_a_column_of_its_own() {
    let evaluator = evaluator_of(&Tree::And(Vec::new()));
    let values = numbers(0..100);
    for slot in 0..BSV_MAX_ATTACHED_FILTERS {
        attach(&evaluator, slot, &column(slot, BSV_NE, slot as i128), 0);
    }
    assert_eq!(rows_of(&evaluator, &[values.raw; 64], &[]), Vec::from_iter(64..100));
    (0..63).for_each(|slot| evaluator.attach(slot, None, 0).unwrap());
    let mut batch = [bsv_column { length: 100, ..Default::default() }; 64];
    batch[63] = values.raw;
    assert_eq!(rows_of(&evaluator, &batch, &[]).len(), 99);
}

#[test]
fn an_attached_filter_is_guarded_by_those_before_it() {
    let evaluator = evaluator_of(&column(0, BSV_NE, 1));
    attach(&evaluator, 7, &column(0, BSV_NE, 0), BSV_OPTIONAL);
    attach(&evaluator, 2, &division(0), 0);
    let (safe, risky) = (numbers(1..4097), numbers(0..4096));
    for batch in [[&safe; 20], [&risky; 20]].concat() {
        assert_eq!(rows_of(&evaluator, &[batch.raw], &[]).len(), 11);
    }
}

#[test]
fn an_optional_filter_pauses_while_it_removes_nothing_and_is_tried_again() {
    let evaluator = evaluator_of(&column(0, BSV_GE, 96));
    attach(&evaluator, 3, &column(1, BSV_LT, 100), BSV_OPTIONAL);
    let (rising, zeros) = (numbers(0..4096), numbers([0; 4096]));
    assert_eq!(rows_of(&evaluator, &[rising.raw, zeros.raw], &[]).len(), 4000);
    assert!(evaluator.explain().contains("slot 3, optional, paused"), "{}", evaluator.explain());
    let counts = Vec::from_iter((0..40).map(|_| rows_of(&evaluator, &[rising.raw, rising.raw], &[]).len()));
    assert!(counts[0] == 4000 && counts[20..] == [4; 20], "{counts:?}");
    assert!(!evaluator.explain().contains("paused"), "{}", evaluator.explain());
}

/// Scans `rows` rows of a table whose every column holds the row's number.
fn scan(evaluator: &Evaluator, pieces: &mut Pieces, rows: usize, flags: u32) -> Outcome<Vec<usize>> {
    scan_flagged(evaluator, rows, flags, &mut |column, row, piece| pieces.fetch(column, row, piece))
}

#[test]
fn a_paused_filter_fetches_nothing_and_a_negation_wakes_it() {
    let evaluator = evaluator_of(&column(0, BSV_GE, 0));
    attach(&evaluator, 0, &column(1, BSV_LT, 5000), BSV_OPTIONAL);
    let (table, live) = ([numbers(0..10_000), numbers(0..10_000)], [true; 10_000]);
    let mut pieces = Pieces::cut_at(Rng::seeded(1), &table, &live, vec![vec![10_000], vec![4096, 9000, 10_000]]);
    assert_eq!(scan(&evaluator, &mut pieces, 9000, 0).unwrap().len(), 9000);
    assert_eq!(pieces.requests.len(), 2);
    assert_eq!(scan(&evaluator, &mut pieces, 1000, BSV_CONTINUE | BSV_NEGATE).unwrap().len(), 1000);
}

#[test]
fn a_continued_scan_keeps_its_pieces_and_its_count_of_rows() {
    let evaluator = evaluator_of(&column(0, BSV_GE, 95));
    let (table, live) = ([numbers(0..300), numbers(-250..50)], [true; 300]);
    let pieces = &mut Pieces::cut_at(Rng::seeded(1), &table, &live, vec![vec![150, 300]; 2]);
    refused_naming(scan(&evaluator, pieces, 100, BSV_CONTINUE), BSV_ERROR_ARGUMENT, &["no scan to continue"]);
    assert_eq!(scan(&evaluator, pieces, 100, 0).unwrap(), [95, 96, 97, 98, 99]);
    attach(&evaluator, 0, &column(0, BSV_LT, 103), 0);
    assert_eq!(scan(&evaluator, pieces, 0, BSV_CONTINUE).unwrap(), []);
    refused(scan(&evaluator, pieces, 10, BSV_CONTINUE | BSV_OPTIONAL), BSV_ERROR_ARGUMENT);
    assert_eq!(scan(&evaluator, pieces, 100, BSV_CONTINUE).unwrap(), [0, 1, 2]);
    assert_eq!(pieces.requests, [(0, 0..150, 0), (0, 150..300, 150)]);

    attach(&evaluator, 0, &division(1), 0);
    assert_eq!(refused(scan(&evaluator, pieces, 100, BSV_CONTINUE), BSV_ERROR_DIVIDE_BY_ZERO).row, Some(250));
    refused_naming(scan(&evaluator, pieces, 1, BSV_CONTINUE), BSV_ERROR_ARGUMENT, &["the last one failed"]);
}

#[test]
fn a_pieces_answers_tell_null_from_false_once_a_continued_scan_needs_that() {
    let evaluator = evaluator_of(&column(0, BSV_GT, 0));
    let entries = [ints(Type::I32, [1, 0]), vec![Value::Null]].concat();
    let (codes, entries) =
        (numbers([0, 1, 2, 0, 1, 2]), Column::of(&mut Rng::seeded(0), Type::I32, Layout::Flat, &entries));
    let fetch = &mut |_, _, piece: &mut bsv_piece| {
        piece.column = coded(&codes, &entries);
        BSV_OK
    };
    let where_mask = Call { three_valued: false, ..Call::plain(3) };
    where_mask.run(&mut Rng::seeded(0), None, |tail| unmetered(|| evaluator.scan(3, tail, fetch))).unwrap();
    assert_eq!(scan_flagged(&evaluator, 3, BSV_CONTINUE | BSV_NEGATE, fetch).unwrap(), [1]);
}

/// `column >= column`, for a column of this type.
fn typed_filter(index: usize, ty: Type, unit: u32) -> Handle<bsv_filter> {
    let builder = Builder::default();
    let node = builder.unit_column(index, DataType { ty, unit });
    builder.compile(builder.compare(node, BSV_GE, node)).unwrap()
}

#[test]
fn a_piece_that_is_held_is_checked_against_a_new_filter() {
    let evaluator = evaluator_of(&Tree::And(Vec::new()));
    let (table, live) =
        ([Column::of(&mut Rng::seeded(0), Type::I32, Layout::Flat, &ints(Type::I32, 0..20))], [true; 20]);
    let pieces = &mut Pieces::cut_at(Rng::seeded(1), &table, &live, vec![vec![20]]);
    attach(&evaluator, 0, &column(0, BSV_LT, 2), 0);
    assert_eq!(scan(&evaluator, pieces, 10, 0).unwrap(), [0, 1]);
    evaluator.attach(0, Some(&typed_filter(0, Type::I64, 0)), 0).unwrap();
    refused_naming(scan(&evaluator, pieces, 10, BSV_CONTINUE), BSV_ERROR_TYPE, &["I64", "I32"]);
    attach(&evaluator, 0, &column(0, BSV_LT, 12), 0);
    assert_eq!(scan(&evaluator, pieces, 10, BSV_CONTINUE).unwrap(), [0, 1]);
}

#[test]
fn a_refused_attachment_leaves_the_evaluator_as_it_was() {
    let evaluator = evaluator_of(&column(0, BSV_GE, 2));
    attach(&evaluator, 1, &column(0, BSV_LT, 4), 0);
    evaluator.attach(9, Some(&typed_filter(1, Type::I32, BSV_UNIT_DECIMAL | 2)), 0).unwrap();
    let plan = evaluator.explain();
    let good = filter_of(&Tree::Or(vec![column(2, BSV_LT, 3), column(0, BSV_GT, 8)]));
    refused_naming(evaluator.attach(64, Some(&good), 0), BSV_ERROR_ARGUMENT, &["slot is 64"]);
    refused_naming(evaluator.attach(usize::MAX, None, 0), BSV_ERROR_ARGUMENT, &["slot"]);
    refused_naming(evaluator.attach(1, Some(&good), BSV_NEGATE), BSV_ERROR_ARGUMENT, &["flags"]);
    let (wide, scaled) = (typed_filter(0, Type::I64, 0), typed_filter(1, Type::I32, BSV_UNIT_DECIMAL | 3));
    refused_naming(evaluator.attach(1, Some(&wide), 0), BSV_ERROR_TYPE, &["column 0", "I64", "I32", "own filter"]);
    refused_naming(evaluator.attach(1, Some(&scaled), 0), BSV_ERROR_TYPE, &["column 1", "unit", "slot 9"]);

    let values = numbers(0..10);
    let attach_within = |limit| {
        // SAFETY: the evaluator and the filter are alive.
        metered(limit, || unsafe { bsv_evaluator_attach(evaluator.0.raw, 1, good.raw, 0, std::ptr::null_mut()) }).0
    };
    let refusals = (0..100).map(|nth| attach_within(Limit::FromNth(nth))).take_while(|&status| status != BSV_OK);
    assert!(refusals.inspect(|&status| assert!(status == BSV_ERROR_MEMORY && evaluator.explain() == plan)).count() > 0);
    assert_eq!(rows_of(&evaluator, &[values.raw; 3], &[]), [2, 9]);
}

#[test]
fn a_filter_with_an_approximate_set_is_not_negated() {
    let (values, builder) = (numbers(0..10), Builder::default());
    // SAFETY: the column, the builder and the set are alive.
    let filter = unsafe {
        let set =
            Handle::new(bsv_set_free, |out, error| bsv_set_new(&values.raw, BSV_APPROXIMATE, out, error)).unwrap();
        builder.compile(bsv_node_in(builder.raw, builder.column(0, Type::I32), set.raw, 0)).unwrap()
    };
    let evaluator = evaluator_of(&column(0, BSV_GE, 2));
    evaluator.attach(0, Some(&filter), 0).unwrap();
    let (call, rng) = (Call { flags: BSV_NEGATE, ..Call::plain(10) }, &mut Rng::seeded(0));
    // SAFETY: the filter and the column are alive.
    let run = |Tail { flags, selection, out, error }| unsafe {
        bsv_filter_run(filter.raw, &values.raw, 1, 10, flags, selection, out, error)
    };
    let outcomes = [
        call.run(rng, None, run),
        call.run(rng, None, |tail| evaluator.run(&[values.raw], &[], 10, tail)),
        call.run(rng, None, |tail| evaluator.scan(10, tail, &mut |_, _, _| BSV_ERROR_DATA)),
    ];
    outcomes.into_iter().for_each(|outcome| refused_naming(outcome, BSV_ERROR_ARGUMENT, &["approximate", "negated"]));
}
