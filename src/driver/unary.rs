//! What a test of one column can skip: a constant is tested once, and a small dictionary once an entry.

use crate::call::{Call, Result};
use crate::column::{Bits, Codes, Column, Output, Scratch, Strings, Type, Values};
use crate::driver::{Job, drive, fill, nested};
use crate::kernels::{logic, selection};
use crate::simd::Ones;

/// A bit for each of 131,072 entries.
const TABLE_WORDS: usize = 2048;

/// `kernel` gives NULL for a null and for nothing else. It is never given a constant.
#[inline(always)]
pub fn evaluate(cx: &Call, column: &Column, job: &Job, kernel: impl Fn(&Column, &Job) -> Result) -> Result {
    match (&column.values, &column.codes) {
        (Values::Null | Values::Constant(_), _) | (_, Some(_)) => indirectly(cx, column, job, &kernel),
        _ => kernel(column, job),
    }
}

#[inline(never)]
fn indirectly(cx: &Call, column: &Column, job: &Job, kernel: &dyn Fn(&Column, &Job) -> Result) -> Result {
    let bytes = match (column.values, &column.codes) {
        (Values::Null, _) => return fill(cx, job, &[column], false),
        (Values::Constant(bytes), _) => bytes,
        (_, Some(codes)) => return by_entries(cx, column, codes, job, kernel).unwrap_or_else(|| kernel(column, job)),
        _ => return kernel(column, job),
    };
    let values = match column.ty {
        Type::Bool => Values::Bits(Bits::new(bytes, 1)),
        Type::Bytes => Values::Strings(Strings::Fixed { bytes, width: bytes.len() }),
        _ => Values::Numbers(bytes),
    };
    let mut answer = [0];
    nested(1, None, [Some(&mut answer), None], |job| {
        kernel(&Column::new(column.name, column.data_type(), 1, values), job)
    })?;
    fill(cx, job, &[column], answer != [0])
}

/// Tests the entries and looks the rows up. `None` if the dictionary is large for the rows, or has a bad entry,
/// which may be one that no row uses: then the rows must be followed one by one.
#[inline(never)]
fn by_entries(
    cx: &Call,
    column: &Column,
    codes: &Codes,
    job: &Job,
    kernel: &dyn Fn(&Column, &Job) -> Result,
) -> Option<Result> {
    // A bad pointer can't be detected, so the entries in use are marked first.
    let must_mark = matches!(column.values, Values::Strings(Strings::Views(views)) if views.has_pointers());
    let words = codes.entries.div_ceil(64);
    let needed = if must_mark { 2 * words } else { words };
    if needed > TABLE_WORDS || codes.entries / 2 > selection::count(cx, job.selection, job.rows) {
        return None;
    }
    let mut scratch = Scratch::<TABLE_WORDS>::new();
    let (table, used) = scratch.filled(needed, 0).split_at_mut(words);
    if must_mark {
        mark_used(cx, column, job, used).ok()?;
    }
    nested(codes.entries, must_mark.then_some(used), [Some(table), None], |job| kernel(&column.entries(codes), job))
        .ok()?;
    table.iter_mut().for_each(|word| *word = word.to_le());
    let values = Values::Bits(Bits::new(bytemuck::cast_slice(table), codes.entries));
    Some(logic::truth(cx, &Column { ty: Type::Bool, values, ..*column }, job))
}

fn mark_used(cx: &Call, column: &Column, job: &Job, used: &mut [u64]) -> Result {
    drive(cx, &Job { out: Output::new(None, None, job.rows), ..*job }, &[column], &mut |block| {
        for (index, &word) in block.live.iter().enumerate() {
            for row in Ones(word) {
                let entry = column.index(cx, block.first + 64 * index + row)?;
                // Storing only what is new keeps the rows from waiting on one another.
                if used[entry / 64] >> (entry % 64) & 1 == 0 {
                    used[entry / 64] |= 1 << (entry % 64);
                }
            }
        }
        Ok(())
    })
}
