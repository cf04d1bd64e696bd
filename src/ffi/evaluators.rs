//! Evaluators: one thread's memory of a filter.

use super::arguments::{KernelArguments, Slot, free, items, required};
use super::boundary::enter;
use super::filters::{bsv_filter, with_batch};
use super::options::{self, PREDICATE};
use super::printing::print;
use super::{constants::*, descriptor, types::*};
use crate::call::{Call, Result, fail};
use crate::column::{Operand, read};
use crate::filter::{Evaluator, Piece, Pieces, Start, absent};
use std::ffi::{c_char, c_void};

/// What one thread has learnt of a filter: each dictionary's answers, and the best order for the terms. It has the
/// scratch memory too. After any error it can be used again.
pub struct bsv_evaluator {
    evaluator: Evaluator,
    /// By place, the piece that a scan holds of each column. They are read only while the caller's loans last.
    operands: Vec<Operand<'static>>,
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
            let evaluator = Evaluator::new(cx, filter)?;
            let operands = cx.filled(absent(), evaluator.places())?;
            out.set(Box::into_raw(cx.boxed(bsv_evaluator { evaluator, operands })?));
            Ok(())
        })
    }
}

/// ANDs `filter`, over the same columns, to the evaluator's own, in place of what `slot` (0 to 63) held. NULL empties the
/// slot. The filter is shared, and acts as if written last. It is ordered among the other terms by what it costs, and
/// they keep all that they have learnt. Call it between runs or scans. After an error the evaluator is as it was.
///
/// `BSV_OPTIONAL`: the engine tests these rows again anyway. So the evaluator may let failing rows through, and does
/// while the filter removes too few to repay its time. It tries it again now and then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_evaluator_attach(
    evaluator: *mut bsv_evaluator,
    slot: usize,
    filter: *const bsv_filter,
    flags: u32,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller vouches that the evaluator is this thread's, that `filter` is NULL or alive, and for `error`.
    unsafe {
        enter(error, |cx| {
            options::only(cx, flags, BSV_OPTIONAL)?;
            let Some(handle) = evaluator.as_mut() else { fail!(cx, Argument, "evaluator is NULL") };
            let filter = filter.as_ref().map(|filter| &filter.0);
            let most_places = handle.evaluator.places() + filter.map_or(0, |filter| filter.columns().len());
            cx.lengthen(&mut handle.operands, most_places, absent())?;
            handle.evaluator.attach(cx, slot, filter, flags & BSV_OPTIONAL != 0)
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
            let Some(handle) = evaluator.as_mut() else { fail!(cx, Argument, "evaluator is NULL") };
            let job = KernelArguments { flags, selection, out }.predicate(cx, rows)?;
            let id_count = if dictionary_ids.is_null() { 0 } else { count };
            let ids = items(cx, ("dictionary_ids", ""), dictionary_ids.cast(), (0, id_count), size_of::<u64>())?;
            let dictionary_id = &|index| if index < id_count { read::<u64>(ids, index) } else { 0 };
            with_batch(cx, columns, count, rows, |batch| handle.evaluator.run(cx, batch, dictionary_id, &job))
        })
    }
}

/// Filters `rows` rows, and asks `fetch` for a column only where it has undecided rows. For each column the requests
/// ascend, and no piece is asked for twice. A piece is borrowed until that column's next request, or the end of the
/// call. Pieces of different columns need not line up, and those of one column may differ in layout.
///
/// With `BSV_CONTINUE`, these `rows` follow those of the last scan, which must have succeeded. `fetch`, its pieces and
/// errors go on counting rows from the first scan's start, and bit 0 of `selection` and `out` is this call's first row.
/// The pieces that were held at the last scan's end must still be readable, and are neither asked for again nor read
/// again from their start.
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
            options::only(cx, flags, PREDICATE | BSV_CONTINUE)?;
            let Some(handle) = evaluator.as_mut() else { fail!(cx, Argument, "evaluator is NULL") };
            if fetch.is_none() {
                fail!(cx, Argument, "fetch is NULL");
            }
            let job = KernelArguments { flags, selection, out }.predicate(cx, rows)?;
            let start = if flags & BSV_CONTINUE == 0 { Start::Afresh } else { Start::Continue };
            let fetcher = &mut Fetcher { fetch, context, operands: &mut handle.operands, status: &mut fetch_status };
            handle.evaluator.scan(cx, fetcher, start, &job)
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
/// it decides, and the entries of its dictionary that have been tested. An attached filter shows its slot,
/// and whether it is paused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_evaluator_explain(
    evaluator: *const bsv_evaluator,
    text: *mut c_char,
    capacity: usize,
) -> usize {
    // SAFETY: the caller vouches that `evaluator` is NULL or alive, and that `text` is NULL or has `capacity` bytes.
    unsafe { print(evaluator.as_ref().map(|handle| &handle.evaluator as _), text, capacity) }
}

/// Frees an evaluator, or does nothing with NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_evaluator_free(evaluator: *mut bsv_evaluator) {
    // SAFETY: the caller vouches that it is NULL, or came from `bsv_evaluator_new` and is not used again.
    unsafe { free(evaluator) }
}

/// Made only from the arguments of `bsv_evaluator_scan`, whose caller vouches that `fetch` takes `context`, and that a
/// piece's buffers live until that column's next request.
struct Fetcher<'f> {
    fetch: bsv_fetch,
    context: *mut c_void,
    operands: &'f mut [Operand<'static>],
    /// That of the last request.
    status: &'f mut bsv_status,
}

impl Pieces for Fetcher<'_> {
    fn fetch(&mut self, cx: &Call, place: usize, index: usize, row: usize) -> Result<Piece> {
        let mut piece = bsv_piece::default();
        // SAFETY: the scan's caller vouches for the function and its context, and `piece` is writable.
        *self.status = self.fetch.map_or(BSV_OK, |fetch| unsafe { fetch(self.context, index, row, &mut piece) });
        if *self.status != BSV_OK {
            fail!(cx, Argument at row, "fetch failed with status {} for column {index}", *self.status);
        }
        // SAFETY: the piece has just been lent, with its dictionary's descriptor. The operand borrows only buffers, and a
        // scan reads it only until this column's next request, or in a scan that the caller continues.
        let operand = unsafe { descriptor::operand(cx, "piece", &piece.column, piece.column.length) };
        self.operands[place] =
            operand.map_err(|failed| cx.within(cx.blame(failed, row), format_args!("column {index}")))?;
        Ok(Piece { first_row: piece.first_row, dictionary_id: piece.dictionary_id })
    }

    fn operands(&self) -> &[Operand<'_>] {
        self.operands
    }
}
