//! Stack memory that costs only as much as is used.

use bytemuck::Zeroable;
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

/// A large value that is cleared in place when it is first needed.
///
/// An `Option` would make it elsewhere and copy it in. libc does such a copy with `rep movsb`, which on Zen 3 takes
/// microseconds if the two addresses lie badly: a quarter of a search of 8,192 rows.
pub struct LazyZeros<T> {
    room: MaybeUninit<T>,
    is_cleared: bool,
}

impl<T: Zeroable> LazyZeros<T> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { room: MaybeUninit::uninit(), is_cleared: false }
    }

    #[inline(always)]
    pub fn get(&mut self) -> &mut T {
        // SAFETY: the room is cleared before it is first read, and zeros are a valid `T`.
        unsafe {
            if !std::mem::replace(&mut self.is_cleared, true) {
                self.room.as_mut_ptr().write_bytes(0, 1);
            }
            self.room.assume_init_mut()
        }
    }
}
