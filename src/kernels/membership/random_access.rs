//! Arrays that are read at random: bitmaps, Bloom filters and hash tables.

use crate::call::{Call, Result};
use crate::simd::{Lanes, lanes};

/// An array of `count` of `item`. A large one asks for huge pages, without which most look-ups would also miss the TLB.
pub fn allocate<T: Clone>(cx: &Call, item: T, count: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    cx.reserve(&mut items, count)?;
    ask_for_huge_pages(items.spare_capacity_mut());
    items.resize(count, item);
    Ok(items)
}

/// For the whole huge pages inside `room`, so that no memory is added.
#[cfg(target_os = "linux")]
pub fn ask_for_huge_pages<T>(room: &mut [std::mem::MaybeUninit<T>]) {
    use std::ffi::{c_int, c_void};
    unsafe extern "C" {
        fn madvise(start: *mut c_void, size: usize, advice: c_int) -> c_int;
    }
    const MADV_HUGEPAGE: c_int = 14;
    const HUGE_PAGE: usize = 2 << 20;

    let start = room.as_mut_ptr().cast::<u8>();
    let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
    let size = size_of_val(room).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if size != 0 {
        // SAFETY: the pages lie inside `room`, and this advice changes no byte. A refusal only costs speed.
        unsafe { madvise(start.add(skipped).cast(), size, MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn ask_for_huge_pages<T>(_: &mut [std::mem::MaybeUninit<T>]) {}

/// Sets `found` to the word at each index, or the last for an index past the end. There is at least one word.
#[inline(always)]
pub fn gather_words(words: &[u32], indices: &Lanes, found: &mut Lanes) {
    let last = u32::try_from(words.len()).unwrap_or(u32::MAX).checked_sub(1).expect("a word");
    let inside = lanes!(|row| indices[row].min(last));
    for (found, inside) in found.as_chunks_mut::<16>().0.iter_mut().zip(inside.as_chunks::<16>().0) {
        for (found, &index) in found.iter_mut().zip(inside) {
            // SAFETY: the index is at most `last`. The accesses are volatile for the reason that `simd::gather` gives.
            unsafe { std::ptr::write_volatile(found, words.as_ptr().add(index as usize).read_volatile()) };
        }
    }
}
