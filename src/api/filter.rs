//! A compiled `WHERE` clause.

use super::column::Column;
use super::error::{Error, enter};
use super::expr::Expr;
use super::lowering::Lowering;
use super::mask::{Bitmap, Mask};
use super::types::FloatOrder;
use crate::call::{self, Call, Shared, fail};
use crate::column::Operand;
use crate::filter::{self, Batch, UsedColumn};
use std::fmt;
use std::sync::Arc;

/// A compiled `WHERE` clause, to be run on any number of batches. Clones share it, and so may threads.
///
/// It forgets everything between batches. For a scan, give each thread an [`Evaluator`](super::Evaluator).
#[derive(Clone)]
pub struct Filter {
    pub(crate) compiled: Shared<filter::Filter>,
    pub(super) is_three_valued: bool,
    /// The columns that were found by name, which is how a record batch is then asked for them.
    pub(super) names: Vec<(usize, Arc<str>)>,
}

/// What is known of one column in each zone, for [`Filter::prune`]. A zone is a page, a row group or a file. Each
/// column here has a row for each zone. `None`, or a null row, is not known.
#[derive(Clone, Debug, Default)]
pub struct Statistics<'a> {
    /// A lower bound, tight or not, on the values that are neither null nor NaN.
    pub minimum: Option<Column<'a>>,
    /// An upper bound on the same. A string that was cut short is one only if it was then rounded up.
    pub maximum: Option<Column<'a>>,
    /// The number of rows. Counts may have any integer type.
    pub rows: Option<Column<'a>>,
    /// The number of nulls.
    pub nulls: Option<Column<'a>>,
    /// The number of NaNs. Without it, any zone of floats may hold one.
    pub nans: Option<Column<'a>>,
}

impl Statistics<'_> {
    fn core<'s>(&'s self, cx: &Call, zones: usize) -> call::Result<filter::Statistics<'s>> {
        let part = |name, column: &'s Option<Column>| column.as_ref().map(|it| it.operand(cx, name, zones)).transpose();
        Ok(filter::Statistics {
            minimum: part("minimum", &self.minimum)?,
            maximum: part("maximum", &self.maximum)?,
            rows: part("rows", &self.rows)?,
            nulls: part("nulls", &self.nulls)?,
            nans: part("nans", &self.nans)?,
        })
    }
}

/// What [`Filter::prune`] says of a zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// No row passes.
    NonePass,
    /// The statistics don't decide.
    MustRead,
    /// Every row passes.
    AllPass,
}

impl Filter {
    /// Compiles a condition that compares no floats.
    pub fn new(condition: &Expr) -> Result<Self, Error> {
        Self::compile(condition, 0)
    }

    /// Compiles a condition whose comparisons of floats follow `order`.
    pub fn with_float_order(condition: &Expr, order: FloatOrder) -> Result<Self, Error> {
        Self::compile(condition, order as u32)
    }

    pub(crate) fn sharing(compiled: Shared<filter::Filter>) -> Self {
        Self { compiled, is_three_valued: false, names: Vec::new() }
    }

    fn compile(condition: &Expr, order: u32) -> Result<Self, Error> {
        enter(|cx| {
            let mut lowering = Lowering { order, ..Lowering::default() };
            let root = lowering.lower(cx, condition)?;
            let compiled = Shared::new(cx, filter::Filter::new(cx, &lowering.binder.tree, root)?)?;
            Ok(Self { compiled, is_three_valued: false, names: distinct_names(cx, lowering.names)? })
        })
    }

    /// The same filter, but its masks, and those of its evaluators, tell NULL from FALSE by their
    /// [validity](Mask::validity). That takes more work, and a `WHERE` doesn't need it.
    #[must_use]
    pub fn three_valued(&self) -> Self {
        Self { is_three_valued: true, ..self.clone() }
    }

    /// Tests the selected rows of a batch, or all of them. Columns that the filter doesn't use aren't looked at.
    ///
    /// It never raises an error that evaluating from left to right with short circuits would not.
    pub fn run(&self, columns: &[Column], rows: usize, selection: Option<Bitmap>) -> Result<Mask, Error> {
        enter(|cx| {
            let batch = Batch { column: &|used: &UsedColumn| operand(cx, columns, used, rows) };
            Mask::of(cx, rows, selection, self.is_three_valued, |job| self.compiled.run(cx, &batch, job))
        })
    }

    /// Decides from statistics which of `zones` zones must be read. `columns` is indexed as a batch is, and nothing is
    /// known of those that it leaves off.
    ///
    /// ```
    /// use bitsieve::api::{Column, Expr, Filter, Statistics, Type, Verdict};
    ///
    /// let filter = Filter::new(&Expr::column(0, Type::I32).ge(15))?;
    /// let statistics = Statistics {
    ///     minimum: Some(Column::numbers(&[0, 10, 20])),
    ///     maximum: Some(Column::numbers(&[9, 19, 29])),
    ///     nulls: Some(Column::constant(&0i64, 3)),
    ///     ..Statistics::default()
    /// };
    /// assert_eq!(filter.prune(&[statistics], 3)?, [Verdict::NonePass, Verdict::MustRead, Verdict::AllPass]);
    /// # Ok::<(), bitsieve::api::Error>(())
    /// ```
    pub fn prune(&self, columns: &[Statistics], zones: usize) -> Result<Vec<Verdict>, Error> {
        enter(|cx| {
            let statistics = |used: &UsedColumn| {
                columns.get(used.index).map_or(Ok(filter::Statistics::default()), |known| known.core(cx, zones))
            };
            let mask = Mask::of(cx, zones, None, true, |job| self.compiled.prune(cx, &statistics, job))?;
            let passes = mask.bits();
            let decided = mask.validity().expect("the mask is three-valued");
            cx.collect((0..zones).map(|zone| match (decided.get(zone), passes.get(zone)) {
                (false, _) => Verdict::MustRead,
                (true, false) => Verdict::NonePass,
                (true, true) => Verdict::AllPass,
            }))
        })
    }

    /// The indexes of the columns that it uses, ascending.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.compiled.columns().iter().map(|used| used.index)
    }

    /// The plan, a step a line in the order of running. The text is for people and may change.
    pub fn explain(&self) -> String {
        self.compiled.to_string()
    }
}

impl fmt::Debug for Filter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&*self.compiled, f)
    }
}

/// Sorted by column. Two names for one column would have come from different schemas.
pub(super) fn distinct_names(cx: &Call, mut names: Vec<(usize, Arc<str>)>) -> call::Result<Vec<(usize, Arc<str>)>> {
    names.sort_unstable();
    names.dedup();
    if let Some([(index, one), (_, other)]) = names.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        fail!(cx, Argument, "column {index} is both {one:?} and {other:?}: find a filter's columns in one schema");
    }
    Ok(names)
}

/// A column of a batch of `rows` rows.
#[inline]
pub(super) fn operand<'a>(
    cx: &Call,
    columns: &'a [Column],
    used: &UsedColumn,
    rows: usize,
) -> call::Result<Operand<'a>> {
    let Some(column) = columns.get(used.index) else { fail!(cx, Argument, "the batch has {} columns", columns.len()) };
    column.operand(cx, "the column", rows)
}
