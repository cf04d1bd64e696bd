//! Lending a scan its columns, a piece at a time.

use super::column::Column;
use super::error::Error;
use crate::call::{self, Call, fail};
use crate::column::Operand;
use crate::filter;
use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ptr::NonNull;

/// Some consecutive rows of one column: a page, a chunk or a lazy vector.
#[derive(Clone, Debug)]
pub struct Piece<'a> {
    /// The rows, with the [id](Column::with_dictionary_id) of their dictionary if it has one.
    pub column: Column<'a>,
    /// Which row of the scan is the first of them.
    pub first_row: usize,
}

/// Lends one column to [`Evaluator::scan`](super::Evaluator::scan), a piece at a time.
pub trait Source {
    /// What reading a piece may fail with. The scan's own errors become this too.
    type Error: From<Error>;

    /// Lends a piece that holds `row`. The rows that a scan asks for ascend, and none is in a piece that it has had.
    /// The loan ends at the next call, so one buffer can serve every piece.
    ///
    /// A loan also ends with its scan. So [`continue_scan`](super::Evaluator::continue_scan) starts by asking for its
    /// first row wherever the last piece holds that row. Lend the same piece again, and it is read on from there.
    fn fetch(&mut self, row: usize) -> Result<Piece<'_>, Self::Error>;
}

impl<S: Source + ?Sized> Source for &mut S {
    type Error = S::Error;

    fn fetch(&mut self, row: usize) -> Result<Piece<'_>, Self::Error> {
        (**self).fetch(row)
    }
}

impl<S: Source + ?Sized> Source for Box<S> {
    type Error = S::Error;

    fn fetch(&mut self, row: usize) -> Result<Piece<'_>, Self::Error> {
        (**self).fetch(row)
    }
}

/// The sources of one scan, with the piece that each has lent.
///
/// The borrow checker can't follow a loan from each element of a slice that ends when that element is next used. So
/// pieces are held as if for `'s`, and this type keeps the real rule: a source isn't touched while its piece is held.
pub(super) struct Loans<'s, S: Source> {
    /// A pointer, since using a `&mut [S]` would claim the sources that have a piece out too.
    sources: NonNull<[S]>,
    borrow: PhantomData<&'s mut [S]>,
    /// By place, like the next. Each place is a different column. Cells, since an operand may point into its piece.
    pieces: Vec<UnsafeCell<Option<Piece<'s>>>>,
    operands: Vec<Operand<'s>>,
    pub failure: Option<S::Error>,
}

impl<'s, S: Source> Loans<'s, S> {
    pub fn new(cx: &Call, sources: &'s mut [S], evaluator: &filter::Evaluator) -> call::Result<Self> {
        let last = evaluator.filters().filter_map(|filter| filter.columns().last()).map(|last| last.index).max();
        if let Some(last) = last.filter(|&last| last >= sources.len()) {
            fail!(cx, Argument, "the filter reads column {last}, but there are {} sources", sources.len());
        }
        let pieces = cx.collect((0..evaluator.places()).map(|_| UnsafeCell::new(None)))?;
        let operands = cx.filled(filter::absent(), evaluator.places())?;
        Ok(Self { sources: NonNull::from(sources), borrow: PhantomData, pieces, operands, failure: None })
    }
}

impl<S: Source> filter::Pieces for Loans<'_, S> {
    fn fetch(&mut self, cx: &Call, place: usize, index: usize, row: usize) -> call::Result<filter::Piece> {
        self.operands[place] = filter::absent();
        // SAFETY: only that operand referred to this cell, and what `operands` lent borrowed `self`, which is now
        // exclusive. The cells are never moved, and outlive every use of the operands.
        let held = unsafe { &mut *self.pieces[place].get() };
        *held = None;
        assert!(index < self.sources.len());
        // SAFETY: the index is within the slice, which is borrowed for `'s`. The source's one piece was dropped above, so
        // nothing else refers to this source.
        let source = unsafe { self.sources.cast::<S>().add(index).as_mut() };
        let Piece { column, first_row } = match source.fetch(row) {
            Ok(piece) => &*held.insert(piece),
            Err(failure) => {
                self.failure = Some(failure);
                fail!(cx, Argument, "the source of column {index} failed")
            }
        };
        let operand = column.operand(cx, "the piece", column.rows());
        self.operands[place] =
            operand.map_err(|failed| cx.within(cx.blame(failed, row), format_args!("column {index}")))?;
        Ok(filter::Piece { first_row: *first_row, dictionary_id: column.dictionary_id })
    }

    fn operands(&self) -> &[Operand<'_>] {
        &self.operands
    }
}
