//! The evaluator's scan and dictionary ids, and pruning.

use crate::answers::{refused, text};
use bitsieve::api::{
    Bitmap, Column, Error, ErrorKind, Evaluator, Expr, Filter, Piece, Source, Statistics, Type, Verdict,
};
use std::panic::{AssertUnwindSafe, catch_unwind};

const ROWS: usize = 20_000;

fn value(column: usize, row: usize) -> i32 {
    (row * [7, 13][column] % 101) as i32
}

fn evaluator() -> Evaluator {
    let [a, b] = [0, 1].map(|index| Expr::column(index, Type::I32));
    Evaluator::new(&Filter::new(&(a.lt(50) & b.gt(&a))).expect("comparisons")).expect("memory")
}

fn passing() -> impl Iterator<Item = usize> {
    (0..ROWS).filter(|&row| value(0, row) < 50 && value(1, row) > value(0, row))
}

#[derive(Debug, PartialEq)]
enum Failure {
    Disk,
    Filter(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Filter(error)
    }
}

/// It overwrites its one buffer with each page, so a piece that was read after its loan would give wrong rows.
struct Pages {
    column: usize,
    size: usize,
    buffer: Vec<i32>,
    asked: Vec<usize>,
    /// Which row's page is lent for a row.
    choose: fn(usize) -> Result<usize, Failure>,
}

fn sources(choose: fn(usize) -> Result<usize, Failure>) -> [Pages; 2] {
    [(0, 1001), (1, 4099)].map(|(column, size)| Pages { column, size, buffer: Vec::new(), asked: Vec::new(), choose })
}

impl Source for Pages {
    type Error = Failure;

    fn fetch(&mut self, row: usize) -> Result<Piece<'_>, Failure> {
        let page = (self.choose)(row)? / self.size;
        self.asked.push(page);
        self.buffer.clear();
        self.buffer.extend((page * self.size..).take(self.size).map(|row| value(self.column, row)));
        Ok(Piece { column: Column::numbers(&self.buffer), first_row: page * self.size })
    }
}

#[test]
fn a_scan_asks_once_for_each_page_that_has_selected_rows() {
    let mut selected = vec![0xff; ROWS / 8];
    selected[500..2200].fill(0);
    let selection = Bitmap::new(&selected);
    let mut sources = sources(Ok);
    let mask = evaluator().scan(&mut sources, ROWS, Some(selection)).expect("good pages");
    assert!(mask.indices().eq(passing().filter(|&row| selection.get(row))));
    assert_eq!(sources.map(|source| source.asked), [vec![0, 1, 2, 3, 17, 18, 19], vec![0, 4]]);
}

#[test]
fn an_evaluator_outlives_a_source_that_fails_misleads_or_panics() {
    let mut evaluator = evaluator();
    let mut scan = |sources: &mut [Pages]| evaluator.scan(sources, ROWS, None);
    assert_eq!(scan(&mut sources(|row| if row < 5000 { Ok(row) } else { Err(Failure::Disk) })), Err(Failure::Disk));
    for (mistaken, word) in [(&mut sources(|_| Ok(0))[..], "piece"), (&mut sources(Ok)[..1], "1 sources")] {
        let Err(Failure::Filter(error)) = scan(mistaken) else { panic!("the scan's own error") };
        refused(Err::<(), _>(error), ErrorKind::Argument, word);
    }
    let mut panicking = sources(|row| if row < 5000 { Ok(row) } else { panic!("on purpose") });
    assert!(catch_unwind(AssertUnwindSafe(|| scan(&mut panicking))).is_err());
    drop(panicking);

    let mut boxed = sources(Ok).map(|source| Box::new(source) as Box<dyn Source<Error = Failure>>);
    assert!(evaluator.scan(&mut boxed, ROWS, None).expect("good pages").indices().eq(passing()));
    assert!(evaluator.explain().contains("< 50"), "{evaluator:?}");
}

#[test]
fn an_evaluator_goes_by_the_dictionary_id() {
    let filter = Filter::new(&Expr::column(0, Type::Bytes).eq("b")).expect("a comparison");
    let mut evaluator = Evaluator::new(&filter).expect("memory");
    let mut run = |entries: &[u8], id| {
        let dictionary = Column::fixed_width(entries, 1, entries.len());
        let column = Column::numbers(&[0u8, 1, 1, 0]).with_dictionary(dictionary).with_dictionary_id(id);
        evaluator.run(&[column], 4, None).map(|mask| text(&mask))
    };
    assert_eq!(run(b"ab", 1).as_deref(), Ok("FTTF"));
    // A broken promise shows that the answers were kept.
    assert_eq!(run(b"ba", 1).as_deref(), Ok("FTTF"));
    refused(run(b"b", 1), ErrorKind::Data, "row 1");
    assert_eq!(run(b"ba", 2).as_deref(), Ok("TFFT"));
    assert_eq!(run(b"bb", 0).as_deref(), Ok("TTTT"));
}

#[test]
fn pruning_reads_each_statistic() {
    use Verdict::*;
    let prune = |condition: Expr, statistics: &[Statistics]| {
        Filter::with_float_order(&condition, bitsieve::api::FloatOrder::Sql)?.prune(statistics, 3)
    };
    let x = Expr::column(0, Type::F64);
    let known = [Statistics {
        minimum: Some(Column::numbers(&[f64::NAN, 1.0, 7.0])),
        maximum: Some(Column::numbers(&[f64::NAN, 2.0, 8.0])),
        rows: Some(Column::constant(&10u64, 3)),
        nulls: Some(Column::numbers(&[10i64, 1, 0])),
        nans: Some(Column::numbers(&[0i64, 1, 0])),
    }];
    assert_eq!(prune(x.gt(5.0), &known), Ok(vec![NonePass, MustRead, AllPass]));
    assert_eq!(prune(x.is_null(), &known), Ok(vec![AllPass, MustRead, NonePass]));
    assert_eq!(prune(x.is_null(), &[Statistics::default()]), Ok(vec![MustRead; 3]));
    assert_eq!(prune(x.is_null(), &[]), Ok(vec![MustRead; 3]));
    let short = Statistics { nulls: Some(Column::numbers(&[0i64])), ..Statistics::default() };
    refused(prune(x.is_null(), &[short]), ErrorKind::Argument, "nulls");
}

#[test]
fn a_scan_goes_on_with_a_tighter_filter_and_borrows_its_pages_again() {
    let (mut evaluator, mut sources) = (evaluator(), sources(Ok));
    let refusal = evaluator.continue_scan(&mut sources, 10, None);
    assert!(matches!(refusal, Err(Failure::Filter(error)) if error.to_string().contains("no scan to continue")));
    evaluator.scan(&mut sources, 0, None).expect("no rows");
    for first in (0..ROWS).step_by(500) {
        let most = 100 - first as i32 / 250;
        evaluator.attach(0, &Filter::new(&Expr::column(1, Type::I32).lt(most)).expect("a comparison")).expect("a slot");
        sources.iter_mut().for_each(|source| source.buffer = Vec::new());
        let mask = evaluator.continue_scan(&mut sources, 500, None).expect("good pages");
        let expected = passing().filter(|&row| (first..first + 500).contains(&row) && value(1, row) < most);
        assert!(mask.indices().map(|row| first + row).eq(expected));
    }
    evaluator.detach(0).expect("a slot");
    assert!(evaluator.scan(&mut sources, ROWS, None).expect("good pages").indices().eq(passing()));
}
