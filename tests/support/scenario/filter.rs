//! Random filter trees over random tables.

use std::rc::Rc;

use bitsieve::*;

use super::arithmetic;
use crate::support::abi::{Outcome, Tail, blank_column};
use crate::support::allocator::unmetered;
use crate::support::backend::on_each_backend;
use crate::support::call::{Answer, Call, Selection};
use crate::support::column::{Column, Shape, descriptors};
use crate::support::evaluator::{Evaluator, Pieces};
use crate::support::generate::Pool;
use crate::support::generate::clauses::{Clauses, add_column, any_type, comparable_type};
use crate::support::generate::text::Alphabet;
use crate::support::oracle::arithmetic::OPERATORS;
use crate::support::predicate::{Pattern, Predicate};
use crate::support::rng::Rng;
use crate::support::tree::{Operand, Tree, Verdict, explain};
use crate::support::value::Type;

/// Columns of one type, with the values and patterns that suit them.
struct Group {
    pool: Pool,
    patterns: Vec<Pattern>,
    columns: Vec<usize>,
}

struct Grower<'t> {
    groups: Vec<Group>,
    /// For columns of their own, which not every table has.
    clauses: Clauses<'t>,
    /// Trees made so far, to be used again.
    grown: Vec<Rc<Tree>>,
    arithmetic_odds: usize,
}

impl Group {
    fn draw(rng: &mut Rng) -> Self {
        let ty = if rng.one_in(2) {
            rng.pick(&Type::ALL)
        } else {
            rng.pick(&[Type::I32, Type::Bytes, Type::Bool, Type::F64])
        };
        let mut group = Self { pool: Pool::draw(rng, ty), patterns: Vec::new(), columns: Vec::new() };
        for _ in 0..if ty == Type::Bytes { 2 } else { 0 } {
            let (alphabet, count) = (Alphabet::draw(rng, false), rng.pick(&[1, 1, 1, 3]));
            let (pattern, filler) = (alphabet.pattern(&mut rng.fork(), count), alphabet.filler(rng, 10));
            let rows = alphabet.rows(&mut rng.fork(), &pattern, 8, &filler);
            group.pool.values.extend(rows.into_iter().filter(|row| row.bytes().is_some_and(|row| row.len() < 80)));
            group.patterns.push(pattern);
        }
        group
    }

    fn operand(&self, rng: &mut Rng, literal_odds: usize, arithmetic_odds: usize) -> Operand {
        if Type::NUMBERS.contains(&self.pool.ty) && rng.one_in(arithmetic_odds) {
            let sides = [5, 2].map(|odds| self.operand(rng, odds, arithmetic_odds.saturating_mul(2)));
            Operand::Arithmetic { op: rng.pick(&OPERATORS), flags: arithmetic::flags(rng), sides: Rc::new(sides) }
        } else if rng.one_in(literal_odds) {
            Operand::Literal(self.pool.one(rng))
        } else {
            Operand::Column(rng.pick(&self.columns))
        }
    }

    fn test(&self, rng: &mut Rng, arithmetic_odds: usize) -> Tree {
        let (pool, ty) = (&self.pool, self.pool.ty);
        let mut operands = vec![self.operand(rng, 12, arithmetic_odds)];
        let kind = rng.below(8);
        let others = match kind {
            0..=2 => 1,
            3 => 2,
            _ => 0,
        };
        operands.extend((0..others).map(|_| match rng.one_in(3) {
            true => self.operand(rng, 4, arithmetic_odds),
            false => Operand::Literal(pool.one(rng)),
        }));
        if rng.one_in(6) {
            operands.reverse();
        }
        // The sign of a computed NaN is the hardware's choice, and total order would show it.
        let computed = operands.iter().any(|operand| matches!(operand, Operand::Arithmetic { .. }));
        let order =
            Some(pool.order(rng)).filter(|&order| !computed || order != BSV_FLOAT_TOTAL).unwrap_or(BSV_FLOAT_SQL);
        let predicate = match kind {
            0..=2 => Predicate::Compare { op: rng.pick(&crate::support::oracle::COMPARISONS), flags: order },
            3 => Predicate::Between { flags: order | rng.flag(BSV_LOW_EXCLUSIVE) | rng.flag(BSV_HIGH_EXCLUSIVE) },
            4 => pool.is(rng),
            6 | 7 if ty == Type::Bytes => Predicate::Match(rng.pick(&self.patterns)),
            6 | 7 if ty == Type::Bool => return Tree::Flag(operands.remove(0)),
            _ => pool.membership(rng, order),
        };
        Tree::Test { ty, predicate, operands, negate: rng.one_in(4) }
    }

    /// A comparison of `column` with a literal, of the kind that a planner fuses with its neighbours.
    fn bound(&self, rng: &mut Rng, column: usize, ops: &[u32], order: u32) -> Rc<Tree> {
        let mut operands = vec![Operand::Column(column), Operand::Literal(self.pool.one(rng))];
        if rng.one_in(4) {
            operands.reverse();
        }
        let flags = if rng.one_in(8) { self.pool.order(rng) } else { order };
        let predicate = Predicate::Compare { op: rng.pick(ops), flags };
        Rc::new(Tree::Test { ty: self.pool.ty, predicate, operands, negate: rng.one_in(5) })
    }

    /// A test of `column` that a planner may join with others: a range, a list or a pattern.
    fn joinable(&self, rng: &mut Rng, column: usize, kind: usize, order: u32, negate: bool) -> Rc<Tree> {
        let (pool, ty) = (&self.pool, self.pool.ty);
        let mut operands = vec![Operand::Column(column)];
        let predicate = match kind {
            0 if ty == Type::Bytes => Predicate::Match(rng.pick(&self.patterns)),
            0 | 1 => {
                operands.extend([0, 1].map(|_| Operand::Literal(pool.one(rng))));
                Predicate::Between { flags: order | rng.flag(BSV_LOW_EXCLUSIVE) | rng.flag(BSV_HIGH_EXCLUSIVE) }
            }
            _ => pool.membership(rng, order),
        };
        Rc::new(Tree::Test { ty, predicate, operands, negate: negate != rng.one_in(8) })
    }
}

impl Grower<'_> {
    fn tree(&mut self, rng: &mut Rng, depth: usize) -> Rc<Tree> {
        let index = rng.below(self.groups.len());
        let tree = match if depth == 0 { rng.below(8) / 7 * 7 } else { rng.below(8) } {
            7 if !self.grown.is_empty() => return rng.pick(&self.grown),
            0 | 7 if !self.clauses.columns.is_empty() && rng.one_in(2) => Tree::Clause(self.clauses.any(rng)),
            0 | 7 => self.groups[index].test(rng, self.arithmetic_odds),
            1 => Tree::Not(self.tree(rng, depth - 1)),
            _ => {
                let mut terms: Vec<_> = (0..rng.pick(&[2, 2, 3, 1, 4, 0])).map(|_| self.tree(rng, depth - 1)).collect();
                let group = &self.groups[index];
                let (column, order) = (rng.pick(&group.columns), group.pool.order(rng));
                let ops: &[u32] = rng.pick(&[
                    &[BSV_GE, BSV_LT, BSV_GT, BSV_LE][..],
                    &[BSV_EQ],
                    &[BSV_NE],
                    &[BSV_EQ, BSV_NE, BSV_DISTINCT],
                ]);
                for _ in 0..rng.pick(&[0, 0, 0, 2, 2, 3, 5]) {
                    terms.insert(rng.between(0, terms.len()), group.bound(rng, column, ops, order));
                }
                let (kind, negate) = (rng.below(3), rng.one_in(2));
                for _ in 0..rng.pick(&[0, 0, 0, 1, 2, 4]) {
                    terms.insert(rng.between(0, terms.len()), group.joinable(rng, column, kind, order, negate));
                }
                if rng.one_in(2) { Tree::Or(terms) } else { Tree::And(terms) }
            }
        };
        let tree = Rc::new(tree);
        if depth <= 1 {
            self.grown.push(tree.clone());
        }
        tree
    }
}

/// A random tree, and a table for it with garbage in the rows that aren't `live`.
pub fn draw(rng: &mut Rng, live: &[bool]) -> (Rc<Tree>, Vec<Column>) {
    let (mut trees, table) = draw_many(rng, live, 1);
    (trees.remove(0), table)
}

/// The same for `count` trees over one table.
pub fn draw_many(rng: &mut Rng, live: &[bool], count: usize) -> (Vec<Rc<Tree>>, Vec<Column>) {
    let rows = live.len();
    let (mut groups, mut table) = (Vec::new(), Vec::new());
    for _ in 0..rng.between(1, 3) {
        let bulk = &mut rng.fork();
        let mut group = Group::draw(bulk);
        for _ in 0..rng.between(1, 2) {
            let (shape, values) = (Shape::draw(rng, group.pool.ty), group.pool.rows(bulk, rows));
            group.columns.push(table.len());
            table.push(Column::new(bulk, group.pool.ty, shape, values, live));
        }
        groups.push(group);
    }
    let arithmetic_odds = rng.pick(&[usize::MAX, 6, 2]);
    let depth = rng.between(0, if rows > 2000 { 2 } else { 4 });
    let mut columns = Vec::new();
    if rng.one_in(3) {
        let first = any_type(rng);
        for data_type in [first, comparable_type(rng, first)] {
            columns.push(add_column(rng, &mut table, data_type, live, false));
        }
    }
    let clauses = Clauses { table: &table, columns: &columns };
    let mut grower = Grower { groups, clauses, grown: Vec::new(), arithmetic_odds };
    let trees = (0..count).map(|_| grower.tree(rng, depth)).collect();
    (trees, table)
}

/// What runs a filter.
#[derive(Clone, Copy, Debug)]
pub enum Runner {
    Filter,
    /// Several times, so that it has learnt from the first.
    Evaluator,
    Scan,
}

pub fn filter(rng: &mut Rng) {
    run_random(rng, Runner::Filter);
}

pub fn evaluator(rng: &mut Rng) {
    run_random(rng, Runner::Evaluator);
}

pub fn scan(rng: &mut Rng) {
    run_random(rng, Runner::Scan);
}

fn run_random(rng: &mut Rng, runner: Runner) {
    let rows = rng.rows();
    let call = Call::draw(rng, rows);
    let (tree, table) = draw(rng, &call.live);
    run_sparing(rng, runner, &tree, &table, call);
}

/// As [`check`], with one runner, and often with the rows that fail deselected.
pub fn check_sparing(rng: &mut Rng, tree: &Tree, table: &[Column], call: Call) {
    let runner = rng.pick(&[Runner::Filter, Runner::Filter, Runner::Evaluator, Runner::Scan]);
    run_sparing(rng, runner, tree, table, call);
}

fn run_sparing(rng: &mut Rng, runner: Runner, tree: &Tree, table: &[Column], mut call: Call) {
    // With the rows that fail deselected, an error that the filter adds has nowhere to hide.
    let rows = call.rows();
    let verdicts = tree.verdicts(table, rows);
    let spared = rng.pick(&[rows, rows, 0, rows - rows / 4]);
    for row in (0..spared).filter(|&row| !verdicts[row].errors.is_empty()) {
        call.live[row] = false;
        call.selection = if call.selection == Selection::Absent { Selection::Apart } else { call.selection };
    }
    check_against(rng, runner, tree, table, &call, &verdicts);
}

pub fn check(rng: &mut Rng, tree: &Tree, table: &[Column], call: &Call) {
    let verdicts = tree.verdicts(table, call.rows());
    for runner in [Runner::Filter, Runner::Evaluator, Runner::Scan] {
        check_against(rng, runner, tree, table, call, &verdicts);
    }
}

fn check_against(rng: &mut Rng, runner: Runner, tree: &Tree, table: &[Column], call: &Call, verdicts: &[Verdict]) {
    let mut raw = descriptors(rng, &table.iter().collect::<Vec<_>>());
    // A column that the filter doesn't use may be nonsense.
    raw.push(blank_column(0));
    let truths: Vec<_> = verdicts.iter().map(|verdict| verdict.truths().next().expect("an answer")).collect();
    let wanted = Some(call.flags & BSV_NEGATE == 0);
    let decided = |row: usize| {
        let shown = |truth| if call.three_valued { truth } else { Some(truth == wanted) };
        verdicts[row].truths().all(|truth| shown(truth) == shown(truths[row]))
    };
    let must_fail = (0..call.rows()).find(|&row| call.live[row] && !decided(row));
    let seed = rng.fork().word();

    on_each_backend(|backend| {
        let rng = &mut Rng::seeded(seed);
        let filter = tree.compile(rng).unwrap_or_else(|failure| panic!("{failure:?} for {tree:?}"));
        let plan = explain(&filter);
        let case = |row: usize| {
            let cells: Vec<_> = table.iter().filter_map(|column| column.values.get(row)).collect();
            format!(
                "{backend}, {runner:?}: row {row} is {cells:?}, {:?}\n{tree:?}\n{plan}\n{call:?}\n{table:#?}",
                verdicts.get(row)
            )
        };
        let judge = |outcome: Outcome<Answer>| match (outcome, must_fail) {
            (Err(failure), _) => {
                let due =
                    failure.row.is_some_and(|row| call.live[row] && verdicts[row].errors.contains(&failure.status));
                assert!(due, "an added error: {failure:?}\n{}", case(failure.row.unwrap_or(0)));
            }
            (Ok(_), Some(row)) => panic!("a lost error\n{}", case(row)),
            (Ok(answer), None) => {
                if let Some((row, fault)) = call.first_wrong(&answer, &truths) {
                    panic!("{fault}\n{}", case(row));
                }
            }
        };
        let evaluator = Evaluator::new(&filter).unwrap();
        match runner {
            // SAFETY: the filter and the columns are alive.
            Runner::Filter => judge(call.run(rng, None, |Tail { flags, selection, out, error }| unsafe {
                bsv_filter_run(filter.raw, raw.as_ptr(), raw.len(), call.rows(), flags, selection, out, error)
            })),
            Runner::Evaluator => {
                for _ in 0..4 {
                    let ids: Vec<_> = raw.iter().map(|_| rng.pick(&[1, 1, 0, 2])).collect();
                    judge(call.run(rng, None, |tail| unmetered(|| evaluator.run(&raw, &ids, call.rows(), tail))));
                }
            }
            Runner::Scan => {
                let mut pieces = Pieces::draw(rng, table, &call.live);
                let fetch = &mut |column, row, piece: &mut _| pieces.fetch(column, row, piece);
                judge(call.run(rng, None, |tail| unmetered(|| evaluator.scan(call.rows(), tail, fetch))));
                pieces.check_requests();
            }
        }
        assert_eq!(evaluator.explain().lines().count(), plan.lines().count());
    });
}
