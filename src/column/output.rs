//! The caller's words for a result.

use super::Bits;
use std::marker::PhantomData;

/// Pointers rather than slices, because a selection or a BOOL operand may be the same memory.
#[derive(Clone, Copy)]
pub struct Output<'a> {
    /// Values, then validity. Either may be null.
    planes: [*mut u8; 2],
    words: usize,
    borrow: PhantomData<&'a mut [u8]>,
}

impl<'a> Output<'a> {
    /// Words are stored little-endian, like the bytes of a bitmap.
    #[inline(always)]
    pub fn new(values: Option<&'a mut [u64]>, validity: Option<&'a mut [u64]>, rows: usize) -> Self {
        let words = rows.div_ceil(64);
        let start = |plane: Option<&mut [u64]>| plane.map_or(std::ptr::null_mut(), |plane| plane[..words].as_mut_ptr());
        Self { planes: [start(values).cast(), start(validity).cast()], words, borrow: PhantomData }
    }

    /// # Safety
    /// Each pointer is null, or writable for `rows.div_ceil(64)` words throughout `'a`. They overlap no input
    /// but a selection or a BOOL operand.
    #[inline(always)]
    pub unsafe fn from_raw(values: *mut u8, validity: *mut u8, rows: usize) -> Self {
        Self { planes: [values, validity], words: rows.div_ceil(64), borrow: PhantomData }
    }

    #[inline(always)]
    pub fn has_validity(&self) -> bool {
        !self.planes[1].is_null()
    }

    /// Writes values and validity from word `first`. With `only`, bits outside it stay as they were.
    #[inline(always)]
    pub fn store(&self, first: usize, planes: [&[u64]; 2], only: Option<&[u64]>) {
        for (start, words) in self.planes.into_iter().zip(planes) {
            assert!(first + words.len() <= self.words);
            if start.is_null() {
                continue;
            }
            // SAFETY: the assertion keeps this within the words that the constructor was promised. What may overlap them
            // is held as `Bits`, which keeps no reference between reads.
            let to = unsafe { std::slice::from_raw_parts_mut(start.cast::<[u8; 8]>().add(first), words.len()) };
            match only {
                None => to.iter_mut().zip(words).for_each(|(to, word)| *to = word.to_le_bytes()),
                Some(only) => {
                    for ((to, word), only) in to.iter_mut().zip(words).zip(only) {
                        *to = (u64::from_le_bytes(*to) & !only | word).to_le_bytes();
                    }
                }
            }
        }
    }

    pub fn overlaps(&self, bits: &Bits) -> bool {
        self.planes.iter().any(|&start| !start.is_null() && bits.overlaps(start, 8 * self.words))
    }

    /// The values and validity as slices, for a kernel to fill with no copy, if their alignment allows.
    ///
    /// # Safety
    /// While they live, nothing reads an input that overlaps them, and this output is not used otherwise.
    #[inline(always)]
    pub unsafe fn in_place(&self) -> Option<(&'a mut [u64], Option<&'a mut [u64]>)> {
        let (values, validity) = (self.planes[0].cast::<u64>(), self.planes[1].cast::<u64>());
        if cfg!(target_endian = "big") || values.is_null() || !values.is_aligned() || !validity.is_aligned() {
            return None;
        }
        // SAFETY: aligned, not null, as long as the constructor was promised, and exclusive by the caller's word.
        let plane = |start| unsafe { std::slice::from_raw_parts_mut(start, self.words) };
        Some((plane(values), self.has_validity().then(|| plane(validity))))
    }
}
