//! The plans that rewrites give. The random trees of `filter` show that they keep the answers.

use std::rc::Rc;

use bitsieve::*;

use crate::cases::{ints, scaled};
use crate::patterns::like;
use crate::support::call::Call;
use crate::support::column::{Column, Layout};
use crate::support::generate::edges;
use crate::support::oracle::{COMPARISONS, ORDERS};
use crate::support::predicate::Predicate;
use crate::support::rng::Rng;
use crate::support::scenario::filter::check;
use crate::support::tree::{Operand, Tree, explain};
use crate::support::value::{Type, Value};

fn compare(ty: Type, column: usize, op: u32, literal: Value, flags: u32) -> Rc<Tree> {
    Tree::test(ty, Predicate::Compare { op, flags }, vec![Operand::Column(column), Operand::Literal(literal)])
}

fn x(op: u32, number: i128) -> Rc<Tree> {
    compare(Type::I32, 0, op, Type::I32.of_int(number), 0)
}

fn range(low: i128, high: i128) -> Rc<Tree> {
    Rc::new(Tree::And(vec![x(BSV_GE, low), x(BSV_LT, high)]))
}

fn plan(tree: &Tree) -> String {
    explain(&tree.compile(&mut Rng::seeded(0)).unwrap())
}

#[test]
fn ranges_merge() {
    let cases = [
        (
            Tree::And(vec![x(BSV_GT, 1), x(BSV_LE, 9), x(BSV_GE, 3), x(BSV_LT, 9)]),
            "column 0 BETWEEN 3 AND 9 (exclusive)\n",
        ),
        (Tree::And(vec![x(BSV_GT, 1), x(BSV_GT, 4)]), "column 0 > 4\n"),
        (Tree::Or(vec![x(BSV_LT, 2), x(BSV_GT, 7), x(BSV_LT, 4)]), "NOT column 0 BETWEEN 4 AND 7\n"),
        (Tree::Or(vec![range(5, 8), range(1, 3), range(3, 6)]), "column 0 BETWEEN 1 AND 8 (exclusive)\n"),
    ];
    let rng = &mut Rng::seeded(1);
    let table = [Column::of(rng, Type::I32, Layout::Flat, &[ints(Type::I32, 0..12), vec![Value::Null]].concat())];
    for (tree, expected) in cases {
        assert_eq!(plan(&tree), expected);
        check(rng, &tree, &table, &Call::plain(13));
    }
    assert_eq!(plan(&Tree::Or(vec![range(1, 3), range(4, 6)])).lines().count(), 3);
}

#[test]
fn any_number_of_equalities_is_one_set() {
    let count = scaled(10_000).max(2) as i128;
    let text = |op, index| compare(Type::Bytes, 0, op, Value::text(format!("name {index}")), 0);
    let any = plan(&Tree::Or((0..count).map(|index| text(BSV_EQ, index)).collect()));
    assert!(any.starts_with("column 0 IN") && any.lines().count() == 1, "{any}");
    let none = plan(&Tree::And((0..count).map(|index| x(BSV_NE, index)).collect()));
    assert!(none.starts_with("NOT column 0 IN") && none.lines().count() == 1, "{none}");
}

#[test]
fn ored_patterns_are_one_list() {
    let matches = |text: &str| Tree::test(Type::Bytes, like(text, 0), vec![Operand::Column(0)]);
    let terms = ["%a%", "b%", "%c", "%d_e%"].map(matches);
    assert_eq!(plan(&Tree::Or(terms.to_vec())).lines().count(), 1);
    assert_eq!(plan(&Tree::And(terms.clone().map(|term| Rc::new(Tree::Not(term))).to_vec())).lines().count(), 1);
    assert_eq!(plan(&Tree::And(terms.to_vec())).lines().count(), 5);
}

#[test]
fn the_terms_on_one_column_are_grouped() {
    let other = compare(Type::I64, 1, BSV_LT, Type::I64.of_int(0), 0);
    let expected = "AND\n  AND\n    column 0 != 3\n    column 0 > 1\n  column 1 < 0\n";
    assert_eq!(plan(&Tree::And(vec![x(BSV_NE, 3), other, x(BSV_GT, 1)])), expected);
}

#[test]
fn pairs_of_float_comparisons_in_every_order() {
    let (rng, ty) = (&mut Rng::seeded(2), Type::F32);
    let values = [edges(ty), vec![Value::Null]].concat();
    let table = [Column::of(rng, ty, Layout::Flat, &values)];
    for _ in 0..scaled(1500) {
        let (flags, op) = (rng.pick(&ORDERS), rng.pick(&COMPARISONS));
        let terms = [op, rng.pick(&[op, op, BSV_LT, BSV_GE])].map(|op| compare(ty, 0, op, rng.pick(&values), flags));
        let tree = if rng.one_in(2) { Tree::And(terms.to_vec()) } else { Tree::Or(terms.to_vec()) };
        check(rng, &tree, &table, &Call::plain(values.len()));
    }
}
