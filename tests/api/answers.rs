//! Three-valued answers as text: T, F or N for each row.

use bitsieve::api::{Column, Error, ErrorKind, Evaluator, Expr, Filter, FloatOrder, Mask};

pub fn text(mask: &Mask) -> String {
    let letter = |row| match (mask.bits().get(row), mask.validity().is_none_or(|valid| valid.get(row))) {
        (true, _) => 'T',
        (false, true) => 'F',
        (false, false) => 'N',
    };
    (0..mask.rows()).map(letter).collect()
}

/// Runs the condition by a filter and by an evaluator, with and without NULLs, and checks that they agree.
pub fn attempt(condition: Expr, columns: &[Column]) -> Result<String, Error> {
    let rows = columns[0].rows();
    let filter = Filter::with_float_order(&condition, FloatOrder::Sql)?;
    let mask = filter.three_valued().run(columns, rows, None)?;
    assert_eq!(Evaluator::new(&filter.three_valued())?.run(columns, rows, None)?, mask);
    assert_eq!(text(&filter.run(columns, rows, None)?), text(&mask).replace('N', "F"));
    Ok(text(&mask))
}

#[track_caller]
pub fn answers(condition: Expr, columns: &[Column]) -> String {
    attempt(condition, columns).expect("a good filter and batch")
}

#[track_caller]
pub fn refused<T: std::fmt::Debug>(outcome: Result<T, Error>, kind: ErrorKind, word: &str) -> Error {
    let error = outcome.expect_err("a mistake");
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(word), "{error:?} doesn't name {word:?}");
    error
}
