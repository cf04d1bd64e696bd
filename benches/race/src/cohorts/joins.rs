//! What a join and a Top-N push into a scan: sets of keys, attached filters, and scans that stop and go on.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, BooleanArray, DictionaryArray, Int32Array, UInt8Array};
use fastrand::Rng;

use super::Fill;
use crate::case::{Case, Cohort, Contender};
use crate::contenders::bitsieve::joins::{self, Attachment};
use crate::contenders::join_tables::{Bitmap, Bloom, Numbers, Texts, building, probing};
use crate::contenders::{bitsieve, rowwise};
use crate::data::keys::Keys;
use crate::data::numbers::Type;
use crate::data::pages::{PAGE_ROWS, Page};
use crate::data::text::{Layout, Text};
use crate::data::{BATCH_ROWS, Batch, random_bits};
use crate::expr::{Expr, Op, Operand};

pub const COHORTS: &[(&str, Fill)] = &[("joins", sets), ("joins-running", running)];

const MILLION: usize = 1_000_000;
/// The share of probes that hit, unless a case's name gives another.
const USUAL_PERCENT: u32 = 10;

fn sets(cohort: &mut Cohort) {
    for keys in [Keys::Dense, Keys::Sparse, Keys::Text] {
        for count in [1000, 100_000, MILLION, 10 * MILLION] {
            let name = format!("{}/{count}", keys.label());
            cohort.add(format!("build/exact/{name}"), || build_exact(keys, count));
            cohort.add(format!("probe/exact/{name}"), || probe_exact(keys, count, USUAL_PERCENT));
            if keys != Keys::Dense {
                cohort.add(format!("build/approximate/{name}"), || build_approximate(keys, count));
                cohort.add(format!("probe/approximate/{name}"), || probe_approximate(keys, count));
            }
        }
        for percent in [0, 50, 100] {
            cohort.add(format!("probe/exact/{}, {percent}% hit/{MILLION}", keys.label()), || {
                probe_exact(keys, MILLION, percent)
            });
        }
    }
}

fn build_exact(keys: Keys, count: usize) -> Case {
    let (members, sample) = (keys.members(count), &keys.probes(count, USUAL_PERCENT)[0][0]);
    let peer = match keys {
        Keys::Dense => building::<Bitmap>(&members, sample),
        Keys::Sparse => building::<Numbers>(&members, sample),
        Keys::Text => building::<Texts>(&members, sample),
    };
    Case::new(&[vec![members.clone()]], joins::building(&members, false, sample), vec![peer])
}

fn probe_exact(keys: Keys, count: usize, percent: u32) -> Case {
    let (members, batches) = (keys.members(count), keys.probes(count, percent));
    let peer = match keys {
        Keys::Dense => probing::<Bitmap>(&members, &batches),
        Keys::Sparse => probing::<Numbers>(&members, &batches),
        Keys::Text => probing::<Texts>(&members, &batches),
    };
    Case::new(&batches, joins::probing(&members, false, &batches), vec![peer])
}

fn build_approximate(keys: Keys, count: usize) -> Case {
    let (members, batches) = (keys.members(count), keys.probes(count, USUAL_PERCENT));
    let exact = rowwise::hash_set(&members, &batches[..1]).answers;
    let ours = without_false_positives(joins::building(&members, true, &batches[0][0]), &exact);
    let peer = without_false_positives(building::<Bloom>(&members, &batches[0][0]), &exact);
    Case::new(&[vec![members]], ours, vec![peer])
}

fn probe_approximate(keys: Keys, count: usize) -> Case {
    let (members, batches) = (keys.members(count), keys.probes(count, USUAL_PERCENT));
    let exact = rowwise::hash_set(&members, &batches).answers;
    let ours = without_false_positives(joins::probing(&members, true, &batches), &exact);
    Case::new(&batches, ours, vec![without_false_positives(probing::<Bloom>(&members, &batches), &exact)])
}

/// Two Bloom filters pass different rows, so their answers are compared on the members, after a count of the others.
fn without_false_positives(mut contender: Contender, exact: &[ArrayRef]) -> Contender {
    for (answer, exact) in contender.answers.iter_mut().zip(exact) {
        let (passed, exact) = (answer.as_boolean().values(), exact.as_boolean().values());
        let members = passed & exact;
        let others = passed.count_set_bits() - members.count_set_bits();
        // One batch is a small sample, so this allows twice the 1% that is promised.
        assert!(others <= passed.len() / 50, "{} passes {others} rows that are no members", contender.name);
        *answer = Arc::new(BooleanArray::new(members, None));
    }
    contender
}

fn running(cohort: &mut Cohort) {
    const REGEX: &str = "(?i)special.*(requests|packages)";
    cohort.add("a new threshold for each batch".into(), || {
        // No score lies just above the threshold, so its rise changes no answer.
        let mut rng = Rng::with_seed(1);
        let batches = beside_coded_text(|| Vec::from_iter((0..BATCH_ROWS).map(|_| 1000 * rng.i64(0..1000))));
        let fixed = joins::evaluator(REGEX, Attachment::FixedThreshold(500_001), &batches).named("a fixed filter");
        Case::new(&batches, joins::evaluator(REGEX, Attachment::RisingThreshold(500_001), &batches), vec![fixed])
    });
    cohort.add("an optional filter that removes nothing".into(), || {
        let mut rng = Rng::with_seed(1);
        let keys: Vec<i64> = (0..MILLION).map(|_| rng.i64(..)).collect();
        let batches = beside_coded_text(|| Vec::from_iter((0..BATCH_ROWS).map(|_| keys[rng.usize(..MILLION)])));
        let ours = joins::evaluator(REGEX, Attachment::OptionalKeys(Type::I64.array(&keys, None)), &batches);
        Case::new(&batches, ours, vec![joins::evaluator(REGEX, Attachment::Nothing, &batches).named("without it")])
    });
    let is_low = |column| Expr::compare(column, Op::Lt, Operand::Constant(Type::I64.array(&[1000], None)));
    cohort.add("continued every 1024 rows/codes".into(), || {
        continued(&Expr::And(vec![is_low(0), is_low(1)]), &[pages_of_codes(0), pages_of_codes(1)])
    });
    cohort.add("continued every 1024 rows/codes and text".into(), || {
        let comments = Vec::from_iter(Text::OrderComment.rows().into_iter().cycle().take(PAGES * PAGE_ROWS));
        let text = comments.chunks(PAGE_ROWS).map(|rows| Page::of_text(rows, None)).collect();
        continued(&Expr::And(vec![is_low(0), Expr::Like(1, "%special%".into())]), &[pages_of_codes(0), text])
    });
    for keys in [Keys::Dense, Keys::Sparse] {
        cohort.add(format!("5% selected/{}", keys.label()), || {
            let (expr, batches) = (Expr::In(0, keys.members(MILLION)), keys.probes(MILLION, USUAL_PERCENT));
            let selections: Vec<_> = (0..batches.len() as u64).map(|seed| random_bits(BATCH_ROWS, 5, seed)).collect();
            let mut all = bitsieve::contender(&expr, bitsieve::describe(&batches)).named("all rows");
            for (answer, selection) in all.answers.iter_mut().zip(&selections) {
                *answer = Arc::new(BooleanArray::new(answer.as_boolean().values() & selection, None));
            }
            Case::new(&batches, bitsieve::selective(&expr, &batches, &selections), vec![all])
        });
    }
}

/// A row group of about a million rows: the batches that `numbers` gives, and codes of 10,000 comments.
fn beside_coded_text(mut numbers: impl FnMut() -> Vec<i64>) -> Vec<Batch> {
    const ENTRIES: usize = 10_000;
    let comments = Layout::Offsets32.array(&Text::OrderComment.rows()[..ENTRIES]);
    let mut rng = Rng::with_seed(2);
    let batch = |_| {
        let codes = Int32Array::from_iter_values((0..BATCH_ROWS).map(|_| rng.i32(0..ENTRIES as i32)));
        vec![Type::I64.array(&numbers(), None), Arc::new(DictionaryArray::new(codes, comments.clone())) as ArrayRef]
    };
    (0..128).map(batch).collect()
}

const PAGES: usize = 16;

/// Of the numbers from 0 to 1,999.
fn pages_of_codes(seed: u64) -> Vec<Page> {
    let dictionary = Type::I64.array(&Vec::from_iter(0..2000), None);
    let mut rng = Rng::with_seed(seed);
    let page = |_| Page::of_codes(&Vec::from_iter((0..PAGE_ROWS).map(|_| rng.u32(..2000))), &dictionary, None);
    (0..PAGES).map(page).collect()
}

fn continued(expr: &Expr, columns: &[Vec<Page>]) -> Case {
    let rows = PAGES * PAGE_ROWS;
    let stored = columns.iter().flatten().map(|page| Arc::new(UInt8Array::from(page.data.to_vec())) as ArrayRef);
    let whole = joins::scan(expr, columns, rows).named("one call");
    Case { rows, ..Case::new(&[stored.collect()], joins::scan(expr, columns, 1024), vec![whole]) }
}
