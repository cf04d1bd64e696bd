//! Comparing two encoded columns on the few rows that earlier terms have left.
//!
//! A page is decoded to its wanted values side by side. The usual way then spreads those back over their rows, for each
//! column. Here both stay as they are, so the kernel compares two short columns, and only its bits are spread:
//!
//! ```text
//! selected  0 1 0 0 1 1 0 0
//! a           7     2 9        decoded as  7 2 9
//! b           8     1 9                    8 1 9
//! a < b     0 1 0 0 0 0 0 0    spread from 1 0 0
//! ```

use super::inputs::Inputs;
use super::walk::Question;
use crate::call::Call;
use crate::column::{Operand, Scratch, Slots, read, write};
use crate::driver::numbers::{self, NumberTest};
use crate::driver::{BLOCK_WORDS, words};
use crate::filter::compile::prepared::Prepared;
use crate::simd::{Simd, dispatch};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use std::ops::Range;

/// With one row selected in this many, or more, it is quicker to decode them all.
const DENSE_ONE_IN: usize = 3;
/// The bytes of a dictionary's code.
const CODE_WIDTH: usize = 4;

impl Prepared {
    /// Answers the question, if it compares two encoded columns and few rows are selected. `None` otherwise, and for a
    /// fault, which the usual way will find again and give its row.
    #[inline(never)]
    pub fn compare_survivors(
        &self,
        cx: &Call,
        inputs: &Inputs,
        rows: &Range<usize>,
        negate: bool,
        question: &mut Question,
    ) -> Option<()> {
        let slots = [self.slot, self.other_slot?];
        let [spare, other_spare] = &mut [None, None];
        let operands = [inputs.operand(slots[0], spare).ok()?, inputs.operand(slots[1], other_spare).ok()?];
        if operands.iter().any(|operand| operand.plain().is_some())
            || !self.suits(operands[0].data_type().unit, operands[1].data_type().unit)
            || DENSE_ONE_IN * words::count(cx, question.selected) >= rows.len()
        {
            return None;
        }
        let mut survivors = Scratch::<BLOCK_WORDS>::new();
        let survivors = survivors.copy_of(question.selected);
        for (operand, slot) in operands.iter().zip(slots) {
            if let Some(validity) = operand.validity() {
                let validity = validity.slice(inputs.rows_in_piece(slot, rows).start, rows.len());
                validity.fold_into(survivors, |survivor, valid| survivor & valid);
            }
        }

        // The kernel takes whole words, and what lies past the last survivor is never spread.
        let words = words::count(cx, survivors).div_ceil(64);
        let width = operands[0].data_type().ty.width();
        let mut scratch = &mut *question.scratch;
        let mut take = |bytes_per_row: usize| scratch.split_off_mut(..8 * bytes_per_row * words).map(cast_slice_mut);
        let (lhs, rhs, codes) = (take(width)?, take(width)?, take(CODE_WIDTH)?);
        let hits = scratch.split_off_mut(..words)?;
        for ((operand, slot), out) in operands.into_iter().zip(slots).zip([&mut *lhs, &mut *rhs]) {
            let Operand::Encoded(encoded) = operand else { return None };
            let mut decode = |values: &mut [u8], width| {
                let (rows, out) = (inputs.rows_in_piece(slot, rows), Slots { values, sizes: &mut [], width });
                inputs.with_cursor(slot, |cursor| encoded.decode(cx, cursor, rows, survivors, out)).ok()
            };
            let Some(entries) = operand.dictionary() else {
                decode(out, width)?;
                continue;
            };
            let entries = entries.numbers().filter(|_| entries.validity.is_none())?;
            let count = decode(codes, CODE_WIDTH)?;
            let codes = &cast_slice(codes)[..count];
            match width {
                4 => look_up::<u32>(entries, codes, out),
                8 => look_up::<u64>(entries, codes, out),
                _ => return None,
            }
        }
        let flip = u64::from(negate).wrapping_neg();
        numbers::run(cx.backend, &self.comparison as &dyn NumberTest, [lhs, rhs], width, 64 * words, flip, hits);

        spread_bits(cx, hits, survivors, question.truths);
        if let Some(nulls) = &mut question.nulls {
            nulls.copy_from_slice(question.selected);
            words::combine(nulls, survivors, |selected, not_null| selected & !not_null);
        }
        Some(())
    }
}

/// Writes the entry of each code, which has been checked.
fn look_up<T: Pod>(entries: &[u8], codes: &[u32], out: &mut [u8]) {
    for (index, &code) in codes.iter().enumerate() {
        write(out, index, read::<T>(entries, code as usize));
    }
}

/// Moves `bits`, in order, to the set bits of `places`.
fn spread_bits(cx: &Call, bits: &[u64], places: &[u64], out: &mut [u64]) {
    dispatch!(cx.without_downclocking(), |s| {
        let word = |index: usize| u128::from(bits.get(index).copied().unwrap_or(0));
        let mut next = 0;
        for (out, &places) in out.iter_mut().zip(places) {
            let from_next = (word(next / 64) | word(next / 64 + 1) << 64) >> (next % 64);
            *out = s.expand_bits(from_next as u64, places);
            next += places.count_ones() as usize;
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Backend;

    #[test]
    fn bits_go_back_to_their_rows() {
        let mut out = [0; 3];
        spread_bits(&Call::new(Backend::portable()), &[0b001 | 1 << 63, 0b101], &[0b11_0010, !0, 0b1100], &mut out);
        assert_eq!(out, [0b10, 0b1011 << 60, 0]);
    }
}
