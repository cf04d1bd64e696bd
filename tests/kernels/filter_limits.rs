//! Filters as large and as deep as generated SQL makes them, and past the limits, all on a small stack.

use bitsieve::*;

use crate::cases::{ints, scaled};
use crate::filter::run;
use crate::stack::on_small_stack;
use crate::support::abi::refused;
use crate::support::backend::on_each_backend;
use crate::support::column::{Column, Layout};
use crate::support::oracle::{and, not, or};
use crate::support::rng::Rng;
use crate::support::tree::{Builder, explain};
use crate::support::value::{Truth, Type, Value};

const TY: Type = Type::I64;
const ROWS: i64 = 200;

fn against(builder: &Builder, op: u32, number: i64) -> bsv_node {
    builder.compare(builder.column(0, TY), op, builder.int(TY, number))
}

/// Runs `root` on a column that holds its row numbers, and then a null.
fn check(builder: &Builder, root: bsv_node, expected: impl Fn(Option<i64>) -> Truth) {
    let values = [ints(TY, 0..ROWS.into()), vec![Value::Null]].concat();
    let column = Column::of(&mut Rng::seeded(0), TY, Layout::Flat, &values);
    let expected: Vec<_> = (0..ROWS).map(Some).chain([None]).map(expected).collect();
    let filter = builder.compile(root).unwrap();
    assert!(!explain(&filter).is_empty());
    on_each_backend(|backend| assert_eq!(run(&filter, &[column.raw], values.len()).unwrap(), expected, "{backend}"));
}

#[test]
fn chains_of_ten_thousand_ors() {
    on_small_stack(|| {
        let (builder, count) = (Builder::default(), scaled(10_000).max(100) as i64);
        let equalities: Vec<_> = (0..count).map(|index| against(&builder, BSV_EQ, index * 7)).collect();
        let range =
            |index| builder.and(&[against(&builder, BSV_GT, index * 7 - 1), against(&builder, BSV_LT, index * 7 + 1)]);
        for terms in [equalities, (0..count).map(range).collect()] {
            let left = terms.iter().copied().reduce(|chain, term| builder.or(&[chain, term])).unwrap();
            let right = terms.iter().copied().reduce(|chain, term| builder.or(&[term, chain])).unwrap();
            for root in [left, right, builder.or(&terms)] {
                check(&builder, root, |number| Some(number? % 7 == 0));
            }
        }
    });
}

#[test]
fn a_chain_of_nots_and_a_chain_of_sums() {
    on_small_stack(|| {
        let (builder, count) = (Builder::default(), scaled(50_000) as i64);
        let root = (0..count * 2 + 1).fold(against(&builder, BSV_LT, 70), |term, _| builder.not(term));
        check(&builder, root, |number| Some(number? >= 70));

        let (one, count) = (builder.int(TY, 1), count / 10);
        let left = (0..count).fold(builder.column(0, TY), |sum, _| builder.arithmetic(sum, BSV_ADD, one, 0));
        let right = (0..count).fold(builder.column(0, TY), |sum, _| builder.arithmetic(one, BSV_ADD, sum, 0));
        for sum in [left, right] {
            check(&builder, builder.compare(sum, BSV_LT, builder.int(TY, count + 70)), |number| Some(number? < 70));
        }
    });
}

#[test]
fn alternations_up_to_the_limit() {
    on_small_stack(|| {
        // Each level decides at most one number, so that most rows go all the way down.
        let decides = |level: usize| (level * 37 % 4001) as i64;
        let builder = Builder::default();
        let wrap = |inner, level: usize| match level % 2 {
            0 => builder.or(&[against(&builder, BSV_EQ, decides(level)), inner]),
            _ => builder.and(&[inner, against(&builder, BSV_NE, decides(level))]),
        };
        let nest = |levels| (0..levels).fold(against(&builder, BSV_LT, 100), wrap);
        check(&builder, nest(BSV_MAX_FILTER_DEPTH), |number| {
            (0..BSV_MAX_FILTER_DEPTH).fold(number.map(|number| number < 100), |inner, level| {
                let equal = number.map(|number| number == decides(level));
                if level % 2 == 0 { or(equal, inner) } else { and(inner, not(equal)) }
            })
        });
        refused(builder.compile(nest(BSV_MAX_FILTER_DEPTH + 1)), BSV_ERROR_LIMIT);
        refused(builder.compile(nest(scaled(100_000).max(2000))), BSV_ERROR_LIMIT);
    });
}

#[test]
fn waiting_operands_up_to_the_limit() {
    on_small_stack(|| {
        // (x + x) + ((x + x) + ...): each left side waits for all that is to its right.
        let build = |count: usize| {
            let builder = Builder::default();
            let double = builder.arithmetic(builder.column(0, TY), BSV_ADD, builder.column(0, TY), 0);
            let sum = (1..count).fold(double, |rest, _| builder.arithmetic(double, BSV_ADD, rest, 0));
            let root = builder.compare(sum, BSV_LT, builder.int(TY, 2 * count as i64 * 70));
            (builder, root)
        };
        let (builder, root) = build(BSV_MAX_FILTER_OPERANDS);
        check(&builder, root, |number| Some(number? < 70));
        let (builder, root) = build(BSV_MAX_FILTER_OPERANDS + 1);
        refused(builder.compile(root), BSV_ERROR_LIMIT);
    });
}

#[test]
fn a_shared_node_counts_at_each_use() {
    on_small_stack(|| {
        let builder = Builder::default();
        let doubled = |times| (0..times).fold(against(&builder, BSV_LT, 70), |term, _| builder.or(&[term, term]));
        check(&builder, doubled(8), |number| Some(number? < 70));
        refused(builder.compile(doubled(200)), BSV_ERROR_LIMIT);

        let builder = Builder::default();
        let sum = (0..200).fold(builder.column(0, TY), |sum, _| builder.arithmetic(sum, BSV_ADD, sum, 0));
        refused(builder.compile(builder.compare(sum, BSV_EQ, sum)), BSV_ERROR_LIMIT);
    });
}

#[test]
fn a_builder_is_full_at_the_limit() {
    let builder = Builder::default();
    let made = (0..=BSV_MAX_FILTER_NODES).take_while(|_| builder.column(0, Type::Bool) != 0).count();
    assert_eq!(made, BSV_MAX_FILTER_NODES);
    refused(builder.compile(0), BSV_ERROR_LIMIT);
}

/// Both limits at once, on the widest numbers, take the most scratch memory.
#[test]
fn the_deepest_tree_with_the_most_operands() {
    on_small_stack(|| {
        let (builder, ty) = (Builder::default(), Type::I128);
        let (column, count) = (builder.column(0, ty), BSV_MAX_FILTER_OPERANDS as i64);
        let double = builder.arithmetic(column, BSV_ADD, column, 0);
        let sum = (1..count).fold(double, |rest, _| builder.arithmetic(double, BSV_ADD, rest, 0));
        let test = builder.compare(sum, BSV_LT, builder.int(ty, 2 * count * 70));
        let [always, never] = [BSV_EQ, BSV_NE].map(|op| builder.compare(column, op, column));
        let wrap =
            |inner, level| if level % 2 == 0 { builder.and(&[always, inner]) } else { builder.or(&[never, inner]) };
        let filter = builder.compile((0..BSV_MAX_FILTER_DEPTH).fold(test, wrap)).unwrap();
        let numbers = Column::of(&mut Rng::seeded(0), ty, Layout::Flat, &ints(ty, 0..200));
        let expected: Vec<_> = (0..200).map(|number| Some(number < 70)).collect();
        on_each_backend(|backend| assert_eq!(run(&filter, &[numbers.raw], 200).unwrap(), expected, "{backend}"));
    });
}
