//! Makes one row's offsets, span, view or code point outside what the column describes.

use bitsieve::*;

use super::strings::INLINE;
use super::{Column, Layout};
use crate::support::rng::Rng;
use crate::support::value::{native_bits, native_bytes};

impl Column {
    /// Damages `row`, which must not be null. Returns false if its layout has nothing to check there.
    pub fn damage(&mut self, rng: &mut Rng, row: usize) -> bool {
        let index = self.raw.offset + row;
        let data_size = self.raw.data_size as i128;
        let size = self.values[row].bytes().map_or(0, <[u8]>::len) as i128;
        if let (Some(codes), Some(entries)) = (self.shape.codes, &self.entries) {
            let count = entries.raw.length as u128;
            // The third is in range if only its low 32 bits are read.
            let code = rng.pick(&[count, u128::MAX, 1 << 32, codes.greatest()]);
            let code = codes.wrap(code).bits().expect("a number");
            let bad = (code >= count || code > codes.greatest()) && self.raw.layout == BSV_LAYOUT_FLAT;
            if bad {
                self.poke(1, index * codes.size(), codes.size(), code as i128);
            }
            return bad;
        }
        match self.shape.layout {
            layout @ (Layout::Offsets32 | Layout::Offsets64) => {
                let width = if layout == Layout::Offsets32 { 4 } else { 8 };
                let start = self.peek(1, index * width, width);
                let top = 1 << (width * 8 - 1);
                let far = if width == 8 { start + size + (1 << 32) } else { data_size + 70_000 };
                if row == 0 && rng.one_in(2) {
                    self.poke(1, index * width, width, rng.pick(&[-1, -top, data_size + 1]));
                } else {
                    let end = rng.pick(&[data_size + 1, start - 1, -1, top - 1, -top, far]);
                    self.poke(1, (index + 1) * width, width, end);
                }
            }
            Layout::Spans if rng.one_in(2) => {
                self.poke(1, index * 4, 4, rng.pick(&[data_size - size + 1, -1, i32::MAX.into(), i32::MIN.into()]));
            }
            Layout::Spans => {
                let over = data_size - self.peek(1, index * 4, 4) + 1;
                self.poke(2, index * 4, 4, rng.pick(&[over, -1, i32::MAX.into(), i32::MIN.into()]));
            }
            Layout::ArrowView if size > INLINE as i128 => {
                let room = self.peek(2, self.peek(1, index * 16 + 8, 4) as usize * 8, 8);
                let (field, first_bad) = rng.pick(&[(8, data_size), (12, room - size + 1), (0, room + 1)]);
                self.poke(1, index * 16 + field, 4, rng.pick(&[first_bad, -1, i32::MAX.into(), i32::MIN.into()]));
            }
            _ => return false,
        }
        true
    }

    fn peek(&self, from_last: usize, at: usize, size: usize) -> i128 {
        native_bits(&self.buffers[self.buffers.len() - from_last].read()[at..at + size]) as i128
    }

    fn poke(&mut self, from_last: usize, at: usize, size: usize, number: i128) {
        let index = self.buffers.len() - from_last;
        self.buffers[index].write(at, &native_bytes(number as u128, size).collect::<Vec<_>>());
    }
}
