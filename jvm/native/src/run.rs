//! The calls that walk rows. Each lets go of its arrays between runs of rows, so that the collector never waits long.

use std::ops::Range;

use bitsieve::*;
use jni_sys::{jboolean, jbyte, jint, jlong};

use crate::batch::Batch;
use crate::env::{Array, Arrays, Env, NativeClass, Primitive};
use crate::failure::{Failure, checked};
use crate::kinds::{EVALUATOR, PATTERN, SET};

/// A multiple of 64, so that every run starts at a word of the masks.
const ROWS_PER_RUN: usize = 1 << 15;
const BYTES_PER_RUN: usize = 1 << 20;

/// `Statistics.PARTS`.
const STATISTICS_PARTS: usize = 5;

/// Cuts `0..total` into ranges of `step`. There is always one, so that an empty batch is checked like any other.
fn runs(total: usize, step: usize) -> impl Iterator<Item = Range<usize>> {
    (0..total.max(1)).step_by(step).map(move |start| start..total.min(start.saturating_add(step)))
}

/// A batch with a page is one run, since each later run would have to walk the page from its start.
fn runs_of(batch: &Batch, rows: jint) -> impl Iterator<Item = Range<usize>> {
    runs(rows as usize, if batch.has_pages() { usize::MAX } else { ROWS_PER_RUN })
}

/// Counts a failure's row from the start of the batch instead of the run's.
fn from_batch_start(failure: Failure, start: usize) -> Failure {
    match failure {
        Failure::Status { status, row: Some(row), message } => {
            let message = message.replace(&format!("(row {row})"), &format!("(row {})", start + row));
            Failure::Status { status, row: Some(start + row), message }
        }
        other => other,
    }
}

/// Runs a pattern, set, filter or evaluator over the first `count` columns, and returns the number of TRUE rows.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_run(
    env: Env,
    class: NativeClass,
    kind: jint,
    address: jlong,
    fields: Array<jlong>,
    arrays: Arrays,
    dictionary_ids: Array<jlong>,
    count: jint,
    rows: jint,
    selection: Array<jlong>,
    values: Array<jlong>,
    validity: Array<jlong>,
) -> jint {
    env.guard(class, || {
        let count = count as usize;
        // SAFETY: the arrays of one `Batch`.
        let batch = unsafe { Batch::read(env, &fields, &arrays) }?;
        let ids = (!dictionary_ids.is_null()).then(|| env.longs(&dictionary_ids));
        let ids = ids.as_ref().map_or(std::ptr::null(), |ids| ids.as_ptr().cast::<u64>());
        let mut kept = 0;
        for run in runs_of(&batch, rows) {
            let start = run.start;
            let rows = run.len();
            let described = batch.describe_rows(count, run)?;
            let selection = env.pin(&selection)?;
            let values = env.pin_mut(&values)?;
            let validity = env.pin_mut(&validity)?;
            let columns = described.columns.as_ptr();
            let selection = bsv_mask { words: selection.word_of(start), offset: 0 };
            let out = bsv_output { values: values.word_of(start), validity: validity.word_of(start), capacity: rows };
            // SAFETY: `Handle` holds the object open, and `Evaluator` lets in one call at a time, with `count` ids. The
            // columns are pinned, and each mask has a bit for every row.
            checked(|error| unsafe {
                match kind {
                    PATTERN => bsv_match(columns, address as _, 0, &selection, &out, error),
                    SET => bsv_in(columns, address as _, 0, &selection, &out, error),
                    EVALUATOR => bsv_evaluator_run(address as _, columns, ids, count, rows, 0, &selection, &out, error),
                    _ => bsv_filter_run(address as _, columns, count, rows, 0, &selection, &out, error),
                }
            })
            .map_err(|failure| from_batch_start(failure, start))?;
            let result = bsv_mask { words: out.values, offset: 0 };
            let mut ones = 0;
            // SAFETY: the words just written, still pinned.
            checked(|error| unsafe { bsv_mask_count(&result, rows, &mut ones, error) })?;
            kept += ones;
        }
        Ok(kept as jint)
    })
}

/// Sets a bit of `validity` for each zone that the statistics decide, and of `values` where all its rows pass.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_prune(
    env: Env,
    class: NativeClass,
    filter: jlong,
    fields: Array<jlong>,
    arrays: Arrays,
    count: jint,
    zones: jint,
    values: Array<jlong>,
    validity: Array<jlong>,
) {
    env.guard(class, || {
        let count = count as usize;
        // SAFETY: the arrays of one `Batch`.
        let batch = unsafe { Batch::read(env, &fields, &arrays) }?;
        for run in runs_of(&batch, zones) {
            let start = run.start;
            let zones = run.len();
            let described = batch.describe_rows(count * STATISTICS_PARTS, run)?;
            let (parts, _) = described.columns[..count * STATISTICS_PARTS].as_chunks::<STATISTICS_PARTS>();
            let statistics: Vec<_> = parts
                .iter()
                .map(|&[minimum, maximum, rows, nulls, nans]| bsv_statistics { minimum, maximum, rows, nulls, nans })
                .collect();
            let values = env.pin_mut(&values)?;
            let validity = env.pin_mut(&validity)?;
            let out = bsv_output { values: values.word_of(start), validity: validity.word_of(start), capacity: zones };
            // SAFETY: `Filter.prune` holds the filter open, and gave both masks a bit for every zone. All is pinned.
            checked(|error| unsafe {
                bsv_filter_prune(filter as _, statistics.as_ptr(), count, zones, 0, std::ptr::null(), &out, error)
            })
            .map_err(|failure| from_batch_start(failure, start))?;
        }
        Ok(())
    });
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_toIndices(
    env: Env,
    class: NativeClass,
    mask: Array<jlong>,
    rows: jint,
    indices: Array<jint>,
    capacity: jint,
) -> jint {
    env.guard(class, || {
        let mut written = 0;
        for run in runs(rows as usize, ROWS_PER_RUN) {
            let mask = env.pin(&mask)?;
            let indices = env.pin_mut(&indices)?;
            let mask = bsv_mask { words: mask.word_of(run.start), offset: 0 };
            let next = indices.at(written * 4).cast::<u32>();
            let room = capacity as usize - written;
            let mut found = 0;
            // SAFETY: the mask has a bit for every row, and `room` indices lie after `next`, of which `found` are written.
            unsafe {
                checked(|error| bsv_mask_to_indices(&mask, run.len(), next, room, &mut found, error))?;
                if run.start > 0 {
                    std::slice::from_raw_parts_mut(next, found).iter_mut().for_each(|index| *index += run.start as u32);
                }
            }
            written += found;
        }
        Ok(written as jint)
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_bitsieve_Native_containsByte(
    env: Env,
    class: NativeClass,
    array: Array<Primitive>,
    position: jlong,
    size: jint,
    byte: jbyte,
) -> jboolean {
    env.guard(class, || {
        for run in runs(size as usize, BYTES_PER_RUN) {
            let bytes = env.pin(&array)?;
            // SAFETY: the range lies within the array, or is native memory for which the Java caller vouches.
            if unsafe { bsv_contains_byte(bytes.at(position as usize + run.start), run.len(), byte as u8) } {
                return Ok(1);
            }
        }
        Ok(0)
    })
}
