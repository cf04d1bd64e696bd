//! Compacting an encoded column, which decodes the selected rows and no others.

use super::Blocks;
use crate::call::{Call, Result};
use crate::column::{Bits, Cursor, Encoded, Slots, spread};
use std::ops::Range;

/// Writes the selected rows' values to `out`. If the column has nulls, `kept` is the validity and number of those rows.
pub fn values(
    cx: &Call,
    column: &Encoded,
    selection: Option<Bits>,
    kept: Option<(Bits, usize)>,
    mut out: Slots,
) -> Result {
    let mut cursor = Cursor::default();
    let mut blocks = Blocks::new(selection, column.page().rows);
    let mut filled = 0;
    while let Some((first, words)) = blocks.next() {
        if words.iter().any(|&word| word != 0) {
            let decoded = column.decode(cx, &mut cursor, block(column, first, words), words, out.after(filled));
            filled += decoded.map_err(|failed| cx.shift(failed, first))?;
        }
    }
    if let Some((validity, rows)) = kept {
        spread(cx, out, filled, &validity, rows);
    }
    Ok(())
}

/// Sets `truths` to the TRUE ones among the `selected` rows, from `first` on, of a BOOL column.
pub fn truths(
    cx: &Call,
    column: &Encoded,
    cursor: &mut Cursor,
    first: usize,
    selected: &[u64],
    truths: &mut [u64],
) -> Result {
    truths.copy_from_slice(selected);
    column.keep_true(cx, cursor, block(column, first, selected), truths).map_err(|failed| cx.shift(failed, first))
}

fn block(column: &Encoded, first: usize, words: &[u64]) -> Range<usize> {
    first..column.page().rows.min(first + 64 * words.len())
}
