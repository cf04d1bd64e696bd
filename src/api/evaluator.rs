//! One thread's memory of a filter, and the scan that asks for columns a piece at a time.

use super::column::Column;
use super::error::{Error, enter};
use super::filter::{Filter, distinct_names, operand};
use super::mask::{Bitmap, Mask};
use super::source::{Loans, Source};
use crate::filter::{self, Batch, Start, UsedColumn};
use std::fmt;

/// One thread's memory of a [`Filter`] between batches: each dictionary's answers, and which terms are cheap and
/// selective. Its rows are always the filter's, less those that attached filters remove. After an error it can be used again.
pub struct Evaluator {
    pub(super) core: filter::Evaluator,
    /// It has the names of the attached filters' columns too.
    pub(super) filter: Filter,
    #[cfg(feature = "arrow")]
    pub(super) arrow_dictionaries: super::arrow_dictionaries::ArrowDictionaries,
}

impl Evaluator {
    /// A new evaluator, which shares the filter.
    pub fn new(filter: &Filter) -> Result<Self, Error> {
        let core = enter(|cx| filter::Evaluator::new(cx, &filter.compiled))?;
        Ok(Self {
            core,
            filter: filter.clone(),
            #[cfg(feature = "arrow")]
            arrow_dictionaries: Default::default(),
        })
    }

    /// ANDs a filter over the same columns to the evaluator's own, in place of what `slot` (0 to 63) held. It acts as if
    /// written last, and is ordered among the other terms, which keep all that they have learnt. After an error the
    /// evaluator is as it was.
    ///
    /// ```
    /// use bitsieve::api::{Column, Evaluator, Expr, Filter, Type};
    ///
    /// let x = Expr::column(0, Type::I32);
    /// let batch = [Column::numbers(&[5, 20, 40, 90])];
    /// let mut evaluator = Evaluator::new(&Filter::new(&x.gt(10))?)?;
    /// for (threshold, rows) in [(50, 2), (30, 1)] {
    ///     evaluator.attach(0, &Filter::new(&x.lt(threshold))?)?;
    ///     assert_eq!(evaluator.run(&batch, 4, None)?.indices().count(), rows);
    /// }
    /// # Ok::<(), bitsieve::api::Error>(())
    /// ```
    pub fn attach(&mut self, slot: usize, filter: &Filter) -> Result<(), Error> {
        self.attach_as(slot, filter, false)
    }

    /// The same for a filter whose rows you test again anyway, as a join does. The evaluator may let its failing rows
    /// through, and does while it removes too few to repay its time.
    pub fn attach_optional(&mut self, slot: usize, filter: &Filter) -> Result<(), Error> {
        self.attach_as(slot, filter, true)
    }

    fn attach_as(&mut self, slot: usize, filter: &Filter, is_optional: bool) -> Result<(), Error> {
        enter(|cx| {
            let names = distinct_names(cx, cx.collect(self.filter.names.iter().chain(&filter.names).cloned())?)?;
            self.core.attach(cx, slot, Some(&filter.compiled), is_optional)?;
            self.filter.names = names;
            Ok(())
        })
    }

    /// Empties a slot.
    pub fn detach(&mut self, slot: usize) -> Result<(), Error> {
        enter(|cx| self.core.attach(cx, slot, None, false))
    }

    /// As [`Filter::run`]. Give dictionaries an [id](Column::with_dictionary_id), so that each entry is tested once.
    pub fn run(&mut self, columns: &[Column], rows: usize, selection: Option<Bitmap>) -> Result<Mask, Error> {
        enter(|cx| {
            let batch = Batch { column: &|used: &UsedColumn| operand(cx, columns, used, rows) };
            let dictionary_id = |index: usize| columns[index].dictionary_id;
            Mask::of(cx, rows, selection, self.filter.is_three_valued, |job| {
                self.core.run(cx, &batch, &dictionary_id, job)
            })
        })
    }

    /// Filters `rows` rows, and asks `sources[i]` for column `i` only where rows are still undecided. The pieces of
    /// different columns need not line up, and those of one column may differ in layout.
    ///
    /// ```
    /// use bitsieve::api::{Column, Error, Evaluator, Expr, Filter, Piece, Source, Type};
    ///
    /// /// The row numbers, made a page at a time in one buffer.
    /// struct RowNumbers(Vec<u32>);
    ///
    /// impl Source for RowNumbers {
    ///     type Error = Error;
    ///
    ///     fn fetch(&mut self, row: usize) -> Result<Piece<'_>, Error> {
    ///         let first_row = row / 1000 * 1000;
    ///         self.0.clear();
    ///         self.0.extend((first_row as u32..).take(1000));
    ///         Ok(Piece { column: Column::numbers(&self.0), first_row })
    ///     }
    /// }
    ///
    /// let mut evaluator = Evaluator::new(&Filter::new(&Expr::column(0, Type::U32).between(999, 1001))?)?;
    /// let mask = evaluator.scan(&mut [RowNumbers(Vec::new())], 5000, None)?;
    /// assert_eq!(mask.indices().collect::<Vec<_>>(), [999, 1000, 1001]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn scan<S: Source>(
        &mut self,
        sources: &mut [S],
        rows: usize,
        selection: Option<Bitmap>,
    ) -> Result<Mask, S::Error> {
        self.scan_from(Start::Afresh, sources, rows, selection)
    }

    /// Filters the `rows` that follow those of the last scan, which must have succeeded. The sources and errors go on
    /// counting rows from the first scan's start, and bit 0 of the selection and the mask is this call's first row.
    pub fn continue_scan<S: Source>(
        &mut self,
        sources: &mut [S],
        rows: usize,
        selection: Option<Bitmap>,
    ) -> Result<Mask, S::Error> {
        self.scan_from(Start::ContinueAndRefetch, sources, rows, selection)
    }

    fn scan_from<S: Source>(
        &mut self,
        start: Start,
        sources: &mut [S],
        rows: usize,
        selection: Option<Bitmap>,
    ) -> Result<Mask, S::Error> {
        let mut loans = enter(|cx| Loans::new(cx, sources, &self.core))?;
        enter(|cx| {
            Mask::of(cx, rows, selection, self.filter.is_three_valued, |job| self.core.scan(cx, &mut loans, start, job))
        })
        .map_err(|error| loans.failure.take().unwrap_or_else(|| error.into()))
    }

    /// The plan in its present order, with what has been measured. The text is for people and may change.
    pub fn explain(&self) -> String {
        self.core.to_string()
    }
}

impl fmt::Debug for Evaluator {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&self.core, f)
    }
}
