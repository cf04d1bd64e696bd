//! Filters and evaluators on what real scans hold, against the best that the kernels give when called by hand.

use std::sync::Arc;

use arrow_array::{ArrayRef, DictionaryArray, Int32Array, StringArray};
use arrow_schema::DataType;

use super::Fill;
use super::filters::{QUERIES, ROWS, between_days_of_1994, constant};
use crate::case::{Case, Cohort, Contender};
use crate::contenders::bitsieve::by_hand::{self, Dictionaries};
use crate::contenders::bitsieve::clause::Clause;
use crate::data::Batch;
use crate::data::numbers::Type;
use crate::data::text::Layout;
use crate::data::tpch::ORDERS;
use crate::expr::{Expr, Op, Operand};

pub const COHORTS: &[(&str, Fill)] = &[("scans", scans), ("tuned", tuned), ("evaluator", evaluator), ("terms", terms)];

const SCAN_ROWS: usize = 1 << 18;
const BATCH_ROWS: usize = 2048;

fn scans(cohort: &mut Cohort) {
    dictionaries(cohort);
    equalities(cohort);
    long_rows(cohort);
}

fn dictionaries(cohort: &mut Cohort) {
    let search = || Expr::Like(1, "%google%".into());
    let clause = |least| Clause::Test(Expr::And(vec![Expr::compare(0, Op::Ge, constant(Type::I64, least)), search()]));
    for entries in [8000, 20_000, 100_000] {
        cohort.add(format!("dictionary/{entries}/one call"), || {
            let batches = [coded_urls(entries)];
            Case::new(&batches, clause(0).filter(&batches), by_hand_both_ways(&clause(0), &batches))
        });
    }
    for (entries, percent) in [(2000, 100), (15_000, 100), (1_000_000, 100), (15_000, 1), (1_000_000, 1)] {
        cohort.add(format!("dictionary/{entries}/{percent}% live/{BATCH_ROWS}"), || {
            let (clause, batches) = (clause(100 - percent), cut(&coded_urls(entries), BATCH_ROWS));
            Case::new(&batches, clause.evaluator(&batches), by_hand_both_ways(&clause, &batches))
        });
    }
    for (entries, rows) in [(100, 64), (100, BATCH_ROWS), (100_000, 64), (100_000, BATCH_ROWS)] {
        cohort.add(format!("dictionary/{entries}/no id/{rows}"), || {
            let batches = &cut(&coded_urls(entries), rows)[..16];
            Case::new(batches, clause(0).filter(batches), by_hand_both_ways(&clause(0), batches))
        });
    }
    cohort.add("dictionary/20000/IN with a NULL".into(), || {
        let batches = [coded_urls(20_000)];
        let members = |last| Arc::new(StringArray::from_iter((0..50).map(|index| Some(url(7 * index))).chain(last)));
        let call = |name, last| {
            by_hand::contender(name, &Clause::Test(Expr::In(1, members(last))), Dictionaries::EachCall, &batches)
        };
        Case::new(&batches, call("bitsieve", Some(None)), vec![call("without the NULL", None)])
    });
}

fn equalities(cohort: &mut Cohort) {
    for count in [8, 100, 10_000] {
        cohort.add(format!("ored equalities/{count}"), || {
            let mut rng = fastrand::Rng::with_seed(2);
            let urls: Vec<_> = (0..ROWS).map(|_| url(rng.usize(..10 * count))).collect();
            let batches = cut(&vec![Layout::Offsets32.array(&urls)], BATCH_ROWS);
            let members: Vec<_> = (0..count).map(url).collect();
            let any = Expr::Or(members.iter().map(|url| Expr::compare(0, Op::Eq, Operand::string(url))).collect());
            let list = Clause::Test(Expr::In(0, Layout::Offsets32.array(&members)));
            Case::new(&batches, Clause::Test(any).filter(&batches), by_hand_both_ways(&list, &batches))
        });
    }
}

/// An unselective `LIKE` on long rows is written before a selective term.
fn long_rows(cohort: &mut Cohort) {
    let unselective = Clause::Test(Expr::Not(Box::new(Expr::Like(0, "%zebra%".into()))));
    let selective = [
        ("LIKE", Clause::Test(Expr::Like(1, "%google%7%".into()))),
        ("checked sum", Clause::Sum { column: 2, addend: 1, total: 7 }),
    ];
    for (name, selective) in selective {
        for size in [200, 2000] {
            cohort.add(format!("{size}-byte rows, then a {name}"), || {
                let rows = 8 * BATCH_ROWS;
                let mut comments = ORDERS.iter().cycle().flat_map(|order| order.o_comment.chars());
                let texts: Vec<String> = (0..rows).map(|_| comments.by_ref().take(size).collect()).collect();
                let urls: Vec<_> = (0..rows).map(url).collect();
                let columns = vec![Layout::Offsets32.array(&texts), Layout::Offsets32.array(&urls), percentages(rows)];
                let batches = cut(&columns, BATCH_ROWS);
                let written = Clause::And(vec![unselective.clone(), selective.clone()]);
                let best = Clause::And(vec![selective.clone(), unselective.clone()]);
                Case::new(&batches, written.evaluator(&batches), by_hand_both_ways(&best, &batches))
            });
        }
    }
}

/// The TPC-H filters with their least selective terms first, on dictionaries that last for the scan.
fn tuned(cohort: &mut Cohort) {
    for (name, query) in QUERIES {
        for (label, codes_numbers) in [("coded text", false), ("all coded", true)] {
            for rows in [BATCH_ROWS, 8192] {
                cohort.add(format!("{name}/{label}/{rows}"), || {
                    let (expr, mut columns) = query(0..ROWS, Layout::Dictionary);
                    for column in columns.iter_mut().filter(|column| codes_numbers && column.data_type().is_integer()) {
                        let coded =
                            DataType::Dictionary(Box::new(DataType::Int32), Box::new(column.data_type().clone()));
                        *column = arrow_cast::cast(column, &coded).expect("numbers can be coded");
                    }
                    let batches = cut(&columns, rows);
                    let mut terms = best_order(name, expr);
                    let mut peers = by_hand_both_ways(&Clause::Test(Expr::And(terms.clone())), &batches);
                    if terms.len() > 1 {
                        // Which of the two most selective terms is better in front depends on the CPU.
                        let swapped = Expr::And([&[terms[1].clone(), terms[0].clone()], &terms[2..]].concat());
                        peers.push(by_hand::contender(
                            "second first",
                            &Clause::Test(swapped),
                            Dictionaries::EachPass,
                            &batches,
                        ));
                    }
                    terms.reverse();
                    Case::new(&batches, Clause::Test(Expr::And(terms)).evaluator(&batches), peers)
                });
            }
        }
    }
}

/// The terms of a query's clause, with its ranges merged and the most selective first.
fn best_order(query: &str, expr: Expr) -> Vec<Expr> {
    let Expr::And(terms) = expr else { return vec![expr] };
    let term = |index: usize| terms[index].clone();
    match query {
        "q6" => vec![between_days_of_1994(0), term(2), term(3)],
        "q12" => vec![between_days_of_1994(3), term(0), term(2), term(1)],
        _ => terms,
    }
}

fn evaluator(cohort: &mut Cohort) {
    for (name, query) in QUERIES {
        for rows in [1024, 8192] {
            cohort.add(format!("{name}/{rows}"), || {
                let (expr, columns) = query(0..ROWS, Layout::Views);
                let (clause, batches) = (Clause::Test(Expr::And(best_order(name, expr))), cut(&columns, rows));
                Case::new(&batches, clause.evaluator(&batches), vec![clause.filter(&batches).named("bsv_filter_run")])
            });
        }
    }
}

/// An OR of pairs, which no rewrite shortens, against a tenth of it run ten times. No row passes, so each meets every term.
fn terms(cohort: &mut Cohort) {
    for count in [100, 10_000] {
        cohort.add(format!("pairs/{count}"), || {
            let batches = [vec![percentages(BATCH_ROWS), percentages(BATCH_ROWS)]];
            let equals = |column, value| Expr::compare(column, Op::Eq, constant(Type::I64, value));
            let pairs =
                |count| Expr::Or((0..count).map(|n| Expr::And(vec![equals(0, n % 100), equals(1, 100 + n)])).collect());
            let mut tenth = Clause::Test(pairs(count / 10)).evaluator(&batches).named("a tenth, ten times");
            let mut once = tenth.run;
            tenth.run = Box::new(move |passes| once(10 * passes));
            Case::new(&batches, Clause::Test(pairs(count)).evaluator(&batches), vec![tenth])
        });
    }
}

fn by_hand_both_ways(clause: &Clause, batches: &[Batch]) -> Vec<Contender> {
    vec![
        by_hand::contender("kernel calls", clause, Dictionaries::EachCall, batches),
        by_hand::contender("dictionary once", clause, Dictionaries::EachPass, batches),
    ]
}

/// One in thirty is Google's.
fn url(index: usize) -> String {
    let host = if index.is_multiple_of(30) { "google" } else { ["example", "shop.test", "news"][index % 3] };
    format!("https://www.{host}.com/page/{index}?session={:x}", index.wrapping_mul(0x9e37_79b9) % 0xfff_ffff)
}

/// Numbers from 0 to 99.
fn percentages(rows: usize) -> ArrayRef {
    let mut rng = fastrand::Rng::with_seed(3);
    Type::I64.array(&(0..rows).map(|_| rng.i64(0..100)).collect::<Vec<_>>(), None)
}

/// A column of percentages, and one of URLs with this many entries.
fn coded_urls(entries: usize) -> Batch {
    let mut rng = fastrand::Rng::with_seed(1);
    let codes = Int32Array::from_iter_values((0..SCAN_ROWS).map(|_| rng.i32(0..entries as i32)));
    let urls = Layout::Offsets32.array(&(0..entries).map(url).collect::<Vec<_>>());
    vec![percentages(SCAN_ROWS), Arc::new(DictionaryArray::new(codes, urls))]
}

fn cut(columns: &Batch, rows: usize) -> Vec<Batch> {
    let batch = |first| columns.iter().map(|column| column.slice(first, rows)).collect();
    (0..columns[0].len()).step_by(rows).map(batch).collect()
}
