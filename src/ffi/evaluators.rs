//! Evaluators: one thread's memory of a filter.

use super::arguments::{KernelArguments, Slot, free, items, required};
use super::boundary::enter;
use super::filters::{bsv_filter, with_batch};
use super::options::{self, PREDICATE};
use super::printing::print;
use super::{constants::*, descriptor, types::*};
use crate::call::{Call, Result, fail};
use crate::column::read;
use crate::filter::{Evaluator, Piece, Pieces, UsedColumn};
use std::ffi::{c_char, c_void};

/// What one thread has learnt of a filter: each dictionary's answers, and the best order for the terms. It has the
/// scratch memory too. After any error it can be used again.
pub struct bsv_evaluator {
    evaluator: Evaluator,
    /// Room for a scan's piece of each column that the filter uses.
    pieces: Vec<HeldPiece>,
}

/// Makes an evaluator. It shares the filter, so the caller may free its own. On failure `*out` is left as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_evaluator_new(
    filter: *const bsv_filter,
    out: *mut *mut bsv_evaluator,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller vouches that `filter` is NULL or alive, and that `out` and `error` are NULL or writable.
    unsafe {
        enter(error, |cx| {
            let filter = &required(cx, "filter", filter)?.0;
            let out = Slot::new(cx, "out", out)?;
            let pieces = cx.filled(HeldPiece::default(), filter.columns().len())?;
            let evaluator = Evaluator::new(cx, filter.clone())?;
            out.set(Box::into_raw(cx.boxed(bsv_evaluator { evaluator, pieces })?));
            Ok(())
        })
    }
}

/// As `bsv_filter_run`, with the same rows and the same promise about errors. `dictionary_ids` is NULL or has `count`
/// ids. For one column, the same non-zero id promises the same entries, at any address, and each is then tested only
/// once. 0 promises nothing. It allocates only when it meets a larger dictionary than before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_evaluator_run(
    evaluator: *mut bsv_evaluator,
    columns: *const bsv_column,
    dictionary_ids: *const u64,
    count: usize,
    rows: usize,
    flags: u32,
    selection: *const bsv_mask,
    out: *const bsv_output,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller vouches that the evaluator is this thread's, and for `count` descriptors of live buffers, as
    // many ids or none, the selection and the output.
    unsafe {
        enter(error, |cx| {
            options::only(cx, flags, PREDICATE)?;
            let Some(own) = evaluator.as_mut() else { fail!(cx, Argument, "evaluator is NULL") };
            let job = KernelArguments { flags, selection, out }.predicate(cx, rows)?;
            let id_count = if dictionary_ids.is_null() { 0 } else { count };
            let ids = items(cx, ("dictionary_ids", ""), dictionary_ids.cast(), (0, id_count), size_of::<u64>())?;
            let dictionary_id = &|index| if index < id_count { read::<u64>(ids, index) } else { 0 };
            with_batch(cx, columns, count, rows, |batch| own.evaluator.run(cx, batch, dictionary_id, &job))
        })
    }
}

/// Filters `rows` rows, and asks `fetch` for a column only where it has undecided rows. For each column the requests
/// ascend, and no piece is asked for twice. A piece is borrowed until that column's next request, or the end of the
/// call. Pieces of different columns need not line up, and those of one column may differ in layout.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_evaluator_scan(
    evaluator: *mut bsv_evaluator,
    fetch: bsv_fetch,
    context: *mut c_void,
    rows: usize,
    flags: u32,
    selection: *const bsv_mask,
    out: *const bsv_output,
    error: *mut bsv_error,
) -> bsv_status {
    let mut fetch_status = BSV_OK;
    // SAFETY: the caller vouches that the evaluator is this thread's and that `fetch` leaves it alone, and for the
    // selection, the output, `error`, and all that `Fetcher` rests on.
    unsafe {
        let status = enter(error, |cx| {
            options::only(cx, flags, PREDICATE)?;
            let Some(own) = evaluator.as_mut() else { fail!(cx, Argument, "evaluator is NULL") };
            if fetch.is_none() {
                fail!(cx, Argument, "fetch is NULL");
            }
            let job = KernelArguments { flags, selection, out }.predicate(cx, rows)?;
            own.evaluator.scan(
                cx,
                &mut Fetcher { fetch, context, pieces: &mut own.pieces, status: &mut fetch_status },
                &job,
            )
        });
        if fetch_status == BSV_OK {
            return status;
        }
        if !error.is_null() {
            (&raw mut (*error).status).write_unaligned(fetch_status);
        }
        fetch_status
    }
}

/// As `bsv_filter_explain`, with the terms in their present order. Each has its time a row, the share of its rows that
/// it decides, and the entries of its dictionary that have been tested.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_evaluator_explain(
    evaluator: *const bsv_evaluator,
    text: *mut c_char,
    capacity: usize,
) -> usize {
    // SAFETY: the caller vouches that `evaluator` is NULL or alive, and that `text` is NULL or has `capacity` bytes.
    unsafe { print(evaluator.as_ref().map(|own| &own.evaluator as _), text, capacity) }
}

/// Frees an evaluator, or does nothing with NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_evaluator_free(evaluator: *mut bsv_evaluator) {
    // SAFETY: the caller vouches that it is NULL, or came from `bsv_evaluator_new` and is not used again.
    unsafe { free(evaluator) }
}

/// A piece, with a copy of its dictionary's descriptor, so that `fetch` may use one struct for every column's.
#[derive(Clone, Copy, Default)]
struct HeldPiece {
    piece: bsv_piece,
    dictionary: Option<bsv_column>,
}

/// Made only from the arguments of `bsv_evaluator_scan`, whose caller vouches that `fetch` takes `context`, and that a
/// piece's buffers live until that column's next request.
struct Fetcher<'f> {
    fetch: bsv_fetch,
    context: *mut c_void,
    pieces: &'f mut [HeldPiece],
    /// That of the last request.
    status: &'f mut bsv_status,
}

impl Pieces for Fetcher<'_> {
    fn fetch(&mut self, cx: &Call, column: &UsedColumn, row: usize) -> Result {
        let mut piece = bsv_piece::default();
        // SAFETY: the scan's caller vouches for the function and its context, and `piece` is writable.
        *self.status = self.fetch.map_or(BSV_OK, |fetch| unsafe { fetch(self.context, column.index, row, &mut piece) });
        if *self.status != BSV_OK {
            fail!(cx, Argument at row, "fetch failed with status {} for column {}", *self.status, column.index);
        }
        // SAFETY: the piece has just been lent, so its dictionary is NULL or a live descriptor.
        let dictionary = unsafe { piece.column.dictionary.as_ref() }.copied();
        self.pieces[column.slot] = HeldPiece { piece, dictionary };
        Ok(())
    }

    fn piece(&self, cx: &Call, column: &UsedColumn) -> Result<Piece<'_>> {
        let HeldPiece { piece, dictionary } = &self.pieces[column.slot];
        let raw = bsv_column { dictionary: dictionary.as_ref().map_or(std::ptr::null(), |own| own), ..piece.column };
        // SAFETY: a scan asks only for pieces that it has fetched, and the next request, which ends the loan of these
        // buffers, needs `&mut self`.
        let operand = unsafe { descriptor::operand(cx, "piece", &raw, raw.length) }?;
        Ok(Piece { operand, first_row: piece.first_row, dictionary_id: piece.dictionary_id })
    }
}
