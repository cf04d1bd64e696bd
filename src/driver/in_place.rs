//! The driver's short way, for a test that can run on every row, garbage included: it writes its answers straight
//! to the output, and nulls are cleared after.

use super::job::Job;
use crate::column::{Bits, Column, Values};
use crate::simd::{Backend, dispatch};

pub struct InPlace<'a> {
    /// For the answers, XORed with `flip`.
    pub words: &'a mut [u64],
    pub flip: u64,
    validity: Option<&'a mut [u64]>,
    masks: [Option<Bits<'a>>; 2],
    rows: usize,
}

impl<'a> InPlace<'a> {
    /// For operands that are not BOOL, with these validities. `None` if the job needs the driver.
    ///
    /// # Safety
    /// Until it is finished, nothing else uses the job's output, or reads a BOOL operand that overlaps it.
    #[inline(always)]
    pub unsafe fn new(job: &Job<'a>, masks: [Option<Bits<'a>>; 2]) -> Option<Self> {
        let is_all_null = |mask: &Option<Bits>| job.rows > 64 && mask.is_some_and(|bits| !bits.any());
        let writes_whole_words = job.selection.is_none() && !job.keep_unselected;
        if !writes_whole_words || job.rows == 0 || is_all_null(&masks[0]) || is_all_null(&masks[1]) {
            return None;
        }
        // SAFETY: only a selection or a BOOL operand may overlap the output. There is no selection, and the caller
        // vouches that neither such an operand nor the output is used meanwhile.
        let (words, validity) = unsafe { job.out.in_place() }?;
        Some(Self { words, flip: u64::from(job.negate).wrapping_neg(), validity, masks, rows: job.rows })
    }

    /// The same for up to two columns of any type.
    ///
    /// # Safety
    /// Until it is finished, nothing else uses the job's output, and no operand but these is read.
    #[inline(always)]
    pub unsafe fn of_columns(job: &Job<'a>, strict: &[&Column<'a>]) -> Option<Self> {
        let mut masks = [None; 2];
        for (mask, column) in masks.iter_mut().zip(strict) {
            let is_apart = match &column.values {
                Values::Bits(bits) => {
                    !job.out.overlaps(bits) && !column.validity.is_some_and(|bits| job.out.overlaps(&bits))
                }
                Values::Null => false,
                _ => true,
            };
            *mask = (is_apart && column.codes.is_none()).then_some(column.validity)?;
        }
        // SAFETY: no column here overlaps the output, and the caller reads no other and leaves the output alone.
        unsafe { Self::new(job, masks) }
    }

    #[inline(always)]
    pub fn finish(self, backend: Backend) {
        let last = self.words.len() - 1;
        let mut valid = !0 >> (self.rows.wrapping_neg() % 64);
        match self.masks {
            [None, None] => {}
            [a, b] if last == 0 => {
                if let Some(bits) = a {
                    valid &= bits.word(0);
                }
                if let Some(bits) = b {
                    valid &= bits.word(0);
                }
            }
            [Some(first), second] | [second, Some(first)] => {
                return clear_nulls(backend, first, second, self.words, self.validity);
            }
        }
        self.words[last] &= valid;
        if let Some([whole @ .., last]) = self.validity {
            *last = valid;
            if !whole.is_empty() {
                whole.fill(!0);
            }
        }
    }
}

#[inline(never)]
fn clear_nulls(backend: Backend, first: Bits, second: Option<Bits>, values: &mut [u64], validity: Option<&mut [u64]>) {
    dispatch!(backend, |_s| {
        let Some(validity) = validity else {
            for bits in [first].iter().chain(&second) {
                bits.fold_into(values, |value, valid| value & valid);
            }
            return;
        };
        first.read_into(validity);
        if let Some(bits) = second {
            bits.fold_into(validity, |known, valid| known & valid);
        }
        for (value, valid) in values.iter_mut().zip(validity) {
            *value &= *valid;
        }
    });
}
