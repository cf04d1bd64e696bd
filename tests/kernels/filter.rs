//! `bsv_filter`: answers, errors and plans.

use std::rc::Rc;

use bitsieve::*;

use crate::cases::{ints, random};
use crate::support::abi::{Handle, Outcome, Tail, refused, refused_naming};
use crate::support::call::Call;
use crate::support::column::{Column, Layout, Shape};
use crate::support::generate::with_nulls;
use crate::support::memory::Buffer;
use crate::support::predicate::Predicate;
use crate::support::rng::Rng;
use crate::support::scenario::filter::{check, filter};
use crate::support::tree::{Builder, Operand, Tree, explain};
use crate::support::value::{Truth, Type, Value};

/// The three-valued answer of `filter` for each row.
pub fn run(filter: &Handle<bsv_filter>, columns: &[bsv_column], rows: usize) -> Outcome<Vec<Truth>> {
    // SAFETY: the filter and the columns are alive.
    let answer = Call::plain(rows).run(&mut Rng::seeded(0), None, |Tail { flags, selection, out, error }| unsafe {
        bsv_filter_run(filter.raw, columns.as_ptr(), columns.len(), rows, flags, selection, out, error)
    })?;
    Ok((0..rows).map(|row| answer.truth(row)).collect())
}

#[test]
fn random_trees() {
    random(2500, filter);
}

fn against(lhs: Operand, op: u32, number: i128) -> Rc<Tree> {
    Tree::test(Type::I32, Predicate::Compare { op, flags: 0 }, vec![lhs, Operand::Literal(Type::I32.of_int(number))])
}

/// `100 / column 0 > 7`
fn division() -> Rc<Tree> {
    let sides = Rc::new([Operand::Literal(Type::I32.of_int(100)), Operand::Column(0)]);
    against(Operand::Arithmetic { op: BSV_DIVIDE, flags: 0, sides }, BSV_GT, 7)
}

#[test]
fn a_guard_protects_a_division_however_costly_it_is() {
    let (rng, rows) = (&mut Rng::seeded(1), 9000);
    let names: Vec<_> = (0..rows).map(|row| Value::text(if row % 20 == 0 { "a zero" } else { "a number" })).collect();
    let table = [
        Column::of(rng, Type::I32, Layout::Flat, &ints(Type::I32, (0..rows).map(|row| row % 20))),
        Column::of(rng, Type::Bytes, Layout::Offsets32, &names),
    ];
    let cheap = against(Operand::Column(0), BSV_EQ, 0);
    let costly = Tree::test(Type::Bytes, crate::patterns::like("%Z_RO%", BSV_CASE_FOLD), vec![Operand::Column(1)]);
    for is_zero in [cheap, costly] {
        let not_zero = Rc::new(Tree::Not(is_zero.clone()));
        for tree in [Tree::Or(vec![is_zero, division()]), Tree::And(vec![not_zero, division()])] {
            for three_valued in [false, true] {
                check(rng, &tree, &table, &Call { three_valued, ..Call::plain(rows as usize) });
            }
        }
    }
}

#[test]
fn an_error_in_a_later_block_names_its_row_in_the_batch() {
    let rng = &mut Rng::seeded(2);
    let divisors = Column::of(rng, Type::I32, Layout::Flat, &ints(Type::I32, (0..9000).map(|row| row - 8500)));
    let failure = refused(run(&division().compile(rng).unwrap(), &[divisors.raw], 9000), BSV_ERROR_DIVIDE_BY_ZERO);
    assert_eq!(failure.row, Some(8500));

    let mut strings = Column::of(rng, Type::Bytes, Layout::Spans, &vec![Value::text("abc"); 9000]);
    assert!(strings.damage(rng, 8500));
    let search = Tree::test(Type::Bytes, crate::patterns::like("%b%", 0), vec![Operand::Column(0)]);
    assert_eq!(refused(run(&search.compile(rng).unwrap(), &[strings.raw], 9000), BSV_ERROR_DATA).row, Some(8500));
}

#[test]
fn a_batch_that_does_not_fit_is_refused_with_its_column() {
    let (rng, builder) = (&mut Rng::seeded(3), Builder::default());
    let mut cents = Column::constant(rng, Type::I32, &Type::I32.of_int(5), 1);
    cents.set_unit(BSV_UNIT_DECIMAL | 2);
    let test = builder.compare(builder.column(2, Type::I32), BSV_LT, builder.literal(&cents));
    // No row reaches the test, but the batch is checked all the same.
    let guard = builder.compare(builder.column(0, Type::I32), BSV_LT, builder.int(Type::I32, 0));
    let filter = builder.compile(builder.and(&[guard, test])).unwrap();
    let good = Column::of(rng, Type::I32, Layout::Flat, &ints(Type::I32, 0..9));
    let with = |raw| run(&filter, &[good.raw, bsv_column::default(), raw], 9);
    assert_eq!(with(bsv_column { unit: BSV_UNIT_DECIMAL | 2, ..good.raw }), Ok(vec![Some(false); 9]));
    refused_naming(with(bsv_column { r#type: BSV_TYPE_U32, ..good.raw }), BSV_ERROR_TYPE, &["node", "column 2"]);
    refused_naming(with(bsv_column { unit: BSV_UNIT_DATE, ..good.raw }), BSV_ERROR_TYPE, &["node", "unit"]);
    refused_naming(with(bsv_column { length: 8, ..good.raw }), BSV_ERROR_ARGUMENT, &["column 2", "length"]);
    refused_naming(run(&filter, &[good.raw; 2], 9), BSV_ERROR_ARGUMENT, &["column 2", "count"]);
}

#[test]
fn a_builder_reports_why_it_refused_a_node() {
    type Build = fn(&Builder, bsv_node, bsv_node) -> bsv_node;
    let faults: [(Build, bsv_status); 14] = [
        (|b, number, _| b.compare(number, BSV_EQ, b.string(b"a")), BSV_ERROR_TYPE),
        (|b, number, _| b.compare(number, BSV_EQ, b.column(1, Type::Bool)), BSV_ERROR_TYPE),
        (|b, number, test| b.compare(test, BSV_EQ, number), BSV_ERROR_TYPE),
        (|b, number, test| b.arithmetic(number, BSV_ADD, test, 0), BSV_ERROR_TYPE),
        (|b, _, _| b.arithmetic(b.string(b"a"), BSV_ADD, b.string(b"b"), 0), BSV_ERROR_TYPE),
        (|b, number, test| b.and(&[test, number]), BSV_ERROR_TYPE),
        (|b, number, _| b.not(number), BSV_ERROR_TYPE),
        (|b, _, _| b.int(Type::F64, 1), BSV_ERROR_TYPE),
        (|b, _, _| b.compare(b.column(1, Type::F64), BSV_EQ, b.column(2, Type::F64)), BSV_ERROR_ARGUMENT),
        (|b, number, _| b.compare(number, BSV_AND, number), BSV_ERROR_ARGUMENT),
        (|b, _, test| b.or(&[test, 0]), BSV_ERROR_ARGUMENT),
        (|b, _, test| b.not(test + 1), BSV_ERROR_ARGUMENT),
        (|b, _, _| b.int(Type::I8, 128), BSV_ERROR_TYPE),
        (|b, _, _| b.int(Type::U64, -1), BSV_ERROR_TYPE),
    ];
    for (index, (build, status)) in faults.into_iter().enumerate() {
        let builder = Builder::default();
        let number = builder.column(0, Type::I32);
        let test = builder.compare(number, BSV_EQ, number);
        refused(builder.compile(number), BSV_ERROR_TYPE);
        refused(builder.compile(test + 1), BSV_ERROR_ARGUMENT);
        assert_eq!(build(&builder, number, test), 0, "fault {index}");
        let first = builder.compile(0).err().expect("the builder's error");
        assert!(first.status == status && first.message.contains("node"), "fault {index}: {first:?}");
        assert_eq!(builder.compile(builder.and(&[test, builder.not(0)])).err(), Some(first));
    }
}

#[test]
fn a_null_builder_is_reported_as_a_lack_of_memory() {
    let builder = Builder { raw: std::ptr::null_mut() };
    refused(builder.compile(builder.not(builder.column(0, Type::Bool))), BSV_ERROR_MEMORY);
}

#[test]
fn the_plan_runs_cheap_tests_first_and_fuses_bounds() {
    let search = Tree::test(Type::Bytes, crate::patterns::like("%a_b%", 0), vec![Operand::Column(7)]);
    let tree =
        Tree::And(vec![search, against(Operand::Column(3), BSV_GE, 1234), against(Operand::Column(3), BSV_LT, 5678)]);
    let plan = explain(&tree.compile(&mut Rng::seeded(4)).unwrap());
    let line =
        |word| plan.lines().position(|line| line.contains(word)).unwrap_or_else(|| panic!("no {word} in\n{plan}"));
    assert!(line("1234") == line("5678") && line("1234") < line("a_b"), "{plan}");
}

#[test]
fn a_plan_shows_the_outermost_and_only_if_it_joins_terms() {
    let test = |column| against(Operand::Column(column), BSV_GE, 1);
    let cases = [
        (Tree::And(vec![test(0), test(1)]), "AND"),
        (Tree::Or(vec![test(0), test(1)]), "OR"),
        (Tree::And(vec![test(0), Rc::new(Tree::Or(vec![test(1), test(2)]))]), "AND OR"),
    ];
    for (tree, expected) in cases {
        let plan = explain(&tree.compile(&mut Rng::seeded(6)).unwrap());
        let groups: Vec<_> = plan.lines().map(str::trim).filter(|line| matches!(*line, "AND" | "OR")).collect();
        assert_eq!(groups.join(" "), expected, "{plan}");
    }
}

#[test]
fn a_plan_is_cut_as_snprintf_would() {
    let rng = &mut Rng::seeded(5);
    let filter = division().compile(rng).unwrap();
    let plan = explain(&filter);
    for capacity in 1..plan.len() + 2 {
        let text = Buffer::garbage(rng, capacity);
        // SAFETY: the filter is alive, and the buffer holds `capacity` bytes.
        assert_eq!(unsafe { bsv_filter_explain(filter.raw, text.pointer().cast(), capacity) }, plan.len());
        assert_eq!(text.read(), [&plan.as_bytes()[..capacity - 1], &[0]].concat());
    }
}

/// The filter keeps the first two dozen descriptors, and reads the others at each use.
#[test]
fn forty_columns() {
    random(10, |rng| {
        let rows = rng.pick(&[300, 4500]);
        let column = |_| {
            let (shape, mut bulk) = (Shape::draw(rng, Type::I32), rng.fork());
            let values = with_nulls(rng, ints(Type::I32, (0..rows).map(|_| bulk.below(30) as i128)));
            Column::of(rng, Type::I32, shape, &values)
        };
        let table: Vec<_> = (0..40).map(column).collect();
        let mut terms: Vec<_> =
            (0..40).map(|index| against(Operand::Column(index), BSV_EQ, index as i128 % 30)).collect();
        rng.shuffle(&mut terms);
        let call = Call::draw(rng, rows);
        check(rng, &Tree::Or(terms.split_off(10)), &table, &call);
    });
}
