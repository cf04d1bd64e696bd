//! Stack memory that costs only as much as is used.

use std::mem::MaybeUninit;

#[repr(align(64))]
pub struct Scratch<const WORDS: usize>([MaybeUninit<u64>; WORDS]);

impl<const WORDS: usize> Scratch<WORDS> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([MaybeUninit::uninit(); WORDS])
    }

    /// Its first `words` words, each set to `value`.
    #[inline(always)]
    pub fn filled(&mut self, words: usize, value: u64) -> &mut [u64] {
        let used = &mut self.0[..words];
        used.fill(MaybeUninit::new(value));
        // SAFETY: these words were initialised just now.
        unsafe { std::slice::from_raw_parts_mut(used.as_mut_ptr().cast(), words) }
    }

    #[inline(always)]
    pub fn copy_of(&mut self, words: &[u64]) -> &mut [u64] {
        self.0[..words.len()].write_copy_of_slice(words)
    }

    #[inline(always)]
    pub fn bytes(&mut self, size: usize) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(self.filled(size.div_ceil(8), 0))[..size]
    }
}

/// Scratch that keeps its words from one use to the next.
pub struct KeptScratch<const WORDS: usize> {
    room: Scratch<WORDS>,
    initialised: usize,
}

impl<const WORDS: usize> KeptScratch<WORDS> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { room: Scratch::new(), initialised: 0 }
    }

    /// Its first `words` words. Those that were never asked for before are zeros.
    #[inline(always)]
    pub fn first(&mut self, words: usize) -> &mut [u64] {
        if words > self.initialised {
            self.room.0[self.initialised..words].fill(MaybeUninit::new(0));
            self.initialised = words;
        }
        // SAFETY: `words` is at most `initialised`, and that many have been written.
        unsafe { self.room.0[..words].assume_init_mut() }
    }
}

/// A list of up to `N` items.
pub struct Few<T: Copy, const N: usize> {
    room: [MaybeUninit<T>; N],
    count: usize,
}

impl<T: Copy, const N: usize> Few<T, N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { room: [const { MaybeUninit::uninit() }; N], count: 0 }
    }

    #[inline(always)]
    pub fn push_if_room(&mut self, item: T) {
        if let Some(slot) = self.room.get_mut(self.count) {
            slot.write(item);
            self.count += 1;
        }
    }

    #[inline(always)]
    pub fn items_mut(&mut self) -> &mut [T] {
        // SAFETY: `push_if_room` wrote each of the first `count`.
        unsafe { self.room[..self.count].assume_init_mut() }
    }

    #[inline(always)]
    pub fn items(&self) -> &[T] {
        // SAFETY: the first `count` were written.
        unsafe { self.room[..self.count].assume_init_ref() }
    }
}
