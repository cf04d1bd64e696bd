//! Lending a scan its columns, a piece at a time.

use super::column::Column;
use super::error::Error;
use crate::call::{self, Call, fail};
use crate::filter::{self, UsedColumn};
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
    /// By slot. Each slot is a different column.
    pieces: Vec<Option<Piece<'s>>>,
    pub failure: Option<S::Error>,
}

impl<'s, S: Source> Loans<'s, S> {
    pub fn new(cx: &Call, sources: &'s mut [S], used: &[UsedColumn]) -> call::Result<Self> {
        if let Some(last) = used.last().filter(|last| last.index >= sources.len()) {
            fail!(cx, Argument, "the filter reads column {}, but there are {} sources", last.index, sources.len());
        }
        let pieces = cx.filled(None, used.len())?;
        Ok(Self { sources: NonNull::from(sources), borrow: PhantomData, pieces, failure: None })
    }
}

impl<S: Source> filter::Pieces for Loans<'_, S> {
    fn fetch(&mut self, cx: &Call, column: &UsedColumn, row: usize) -> call::Result {
        self.pieces[column.slot] = None;
        assert!(column.index < self.sources.len());
        // SAFETY: the index is within the slice, which is borrowed for `'s`. The source's one piece was dropped above,
        // and what `piece` lent of it borrowed `self`, which is now exclusive. So nothing else refers to this source.
        let source = unsafe { self.sources.cast::<S>().add(column.index).as_mut() };
        match source.fetch(row) {
            Ok(piece) => self.pieces[column.slot] = Some(piece),
            Err(failure) => {
                self.failure = Some(failure);
                fail!(cx, Argument, "the source of column {} failed", column.index)
            }
        }
        Ok(())
    }

    fn piece(&self, cx: &Call, column: &UsedColumn) -> call::Result<filter::Piece<'_>> {
        let Piece { column, first_row } = self.pieces[column.slot].as_ref().expect("a piece has been fetched");
        let operand = column.operand(cx, "the piece", column.rows())?;
        Ok(filter::Piece { operand, first_row: *first_row, dictionary_id: column.dictionary_id })
    }
}
