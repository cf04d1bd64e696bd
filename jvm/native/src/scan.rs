//! An evaluator's scan, whose pieces come from Java.
//!
//! No array may be pinned while Java code runs, so the masks, and whatever a piece has on the heap, are copied.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use bitsieve::*;
use jni_sys::{jint, jlong};

use crate::batch::{Batch, Copied};
use crate::env::{Array, Arrays, Env, JavaScan, NativeClass};
use crate::failure::{Failure, Result, checked, zeros};

/// The latest piece of each column. They outlast their call, since a continued scan reads on in them.
#[derive(Default)]
pub struct Pieces(Vec<Lent>);

/// The context of [`fetch`].
struct Source<'a> {
    env: Env,
    scan: &'a JavaScan,
    pieces: &'a mut Pieces,
    /// Why a fetch failed, which says more than the status that the scan ends with.
    failure: Option<Failure>,
}

#[derive(Default)]
struct Lent {
    column: Option<Copied>,
    dictionary: Option<Copied>,
    dictionary_id: u64,
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_bitsieve_Native_newPieces(_: Env, _: NativeClass) -> jlong {
    Box::into_raw(Box::<Pieces>::default()) as jlong
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_scan(
    env: Env,
    class: NativeClass,
    evaluator: jlong,
    pieces: jlong,
    scan: JavaScan,
    rows: jint,
    flags: jint,
    selection: Array<jlong>,
    values: Array<jlong>,
    validity: Array<jlong>,
) -> jint {
    env.guard(class, || {
        let rows = rows as usize;
        let words_for = |mask: &Array<jlong>| zeros::<u64>(if mask.is_null() { 0 } else { rows.div_ceil(64) });
        let mut selection_words = words_for(&selection)?;
        let mut value_words = words_for(&values)?;
        let mut validity_words = words_for(&validity)?;
        env.read_words(&selection, &mut selection_words)?;

        let selected =
            bsv_mask { words: if selection.is_null() { null() } else { selection_words.as_ptr().cast() }, offset: 0 };
        let out = bsv_output {
            values: value_words.as_mut_ptr().cast(),
            validity: if validity.is_null() { null_mut() } else { validity_words.as_mut_ptr().cast() },
            capacity: rows,
        };
        // SAFETY: `Evaluator` holds its pieces open, and lets in one call at a time.
        let pieces = unsafe { &mut *(pieces as *mut Pieces) };
        let mut source = Source { env, scan: &scan, pieces, failure: None };
        let context = (&raw mut source).cast();
        // SAFETY: `Evaluator` holds the evaluator open and lets in one call at a time. The context is the `Source` that
        // `fetch` expects, and each mask was just given a bit for every row. The pieces are this evaluator's own.
        checked(|error| unsafe {
            bsv_evaluator_scan(evaluator as _, Some(fetch), context, rows, flags as u32, &selected, &out, error)
        })
        .map_err(|failure| source.failure.take().unwrap_or(failure))?;

        env.write_words(&values, &value_words)?;
        env.write_words(&validity, &validity_words)?;
        Ok(value_words.iter().map(|word| word.count_ones() as jint).sum())
    })
}

/// # Safety
/// `context` is a [`Source`] that nothing else is using, and `piece` is writable.
unsafe extern "C" fn fetch(context: *mut c_void, column: usize, row: usize, piece: *mut bsv_piece) -> bsv_status {
    // SAFETY: the scan hands back the context that it was given, and waits for this call.
    let source = unsafe { &mut *context.cast::<Source>() };
    let env = source.env;
    match env.fetch(source.scan, column, row, |fetched| source.pieces.of(column).replace(env, fetched)) {
        Ok(fetched) => {
            // SAFETY: the evaluator passes a piece to fill in.
            unsafe { piece.write(fetched) };
            BSV_OK
        }
        Err(failure) => {
            source.failure = Some(failure);
            BSV_ERROR_ARGUMENT
        }
    }
}

impl Pieces {
    fn of(&mut self, column: usize) -> &mut Lent {
        if column >= self.0.len() {
            self.0.resize_with(column + 1, Lent::default);
        }
        &mut self.0[column]
    }
}

impl Lent {
    /// Holds what `Scan.fetch` returned, and describes it. The description points into `self`.
    fn replace(&mut self, env: Env, fetched: &Arrays) -> Result<bsv_piece> {
        // SAFETY: `Scan.fetch` returns the two arrays of one `Batch`, and then a `long[]`.
        let (batch, place) = unsafe {
            (Batch::read(env, &env.element(fetched, 0), &env.element(fetched, 1))?, env.longs(&env.element(fetched, 2)))
        };
        let [first_row, rows, dictionary_id] = place[..] else { unreachable!("a piece has three numbers") };
        let dictionary_id = dictionary_id as u64;

        let mut column = self.column.insert(batch.copy(0)?).column;
        column.length = rows as usize;
        if let Some(index) = batch.dictionary_of(0) {
            column.dictionary = self.dictionary(&batch, index, dictionary_id)?;
        }
        Ok(bsv_piece { column, first_row: first_row as usize, dictionary_id })
    }

    /// Copies a dictionary once for all the pieces that share its id.
    fn dictionary(&mut self, batch: &Batch, index: usize, id: u64) -> Result<&bsv_column> {
        let is_same = id != 0 && id == self.dictionary_id;
        // Native memory that an earlier piece lent may be gone by now.
        let copy = match self.dictionary.take() {
            Some(copy) if is_same && !copy.borrows => copy,
            _ => batch.copy(index)?,
        };
        self.dictionary_id = id;
        Ok(&self.dictionary.insert(copy).column)
    }
}
