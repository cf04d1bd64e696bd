//! The slots of a hash table whose buckets are cache lines, and which is half full.
//!
//! A key goes in the first free slot of the bucket that its hash chooses, or if that is full in the next bucket. So a
//! look-up is one line, which can be prefetched and is compared as a vector, and under 1 key in 100 needs a second.

use super::number_hash::{place_of, split};
use super::random_access::allocate;
use crate::call::{Call, Result, fail};
use crate::simd::Simd;
use bytemuck::Pod;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u128; 4]);

pub struct Buckets {
    lines: Vec<Line>,
    /// How many more slots may be taken. One always stays free, so that every search ends.
    room: usize,
}

impl Buckets {
    /// For about `keys` keys, up to 2^30. Each slot starts as the bytes `free`.
    pub fn new(cx: &Call, keys: usize, free: &[u8]) -> Result<Self> {
        let slots = 64 / free.len();
        let count = (2 * keys).div_ceil(slots) + 1;
        let line = Line(bytemuck::cast::<[u8; 64], _>(std::array::from_fn(|at| free[at % free.len()])));
        Ok(Self { lines: allocate(cx, line, count)?, room: count * slots - 1 })
    }

    /// The bucket where the search for a hash starts.
    #[inline(always)]
    pub fn home(&self, hash: u64) -> usize {
        place_of(split(hash)[0], self.lines.len() as u32) as usize
    }

    #[inline(always)]
    pub fn after(&self, bucket: usize) -> usize {
        if bucket + 1 == self.lines.len() { 0 } else { bucket + 1 }
    }

    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, s: S, bucket: usize) {
        s.prefetch(self.lines.as_ptr().wrapping_add(bucket).cast());
    }

    /// Those that are taken come first.
    #[inline(always)]
    pub fn slots<T: Pod>(&self, bucket: usize) -> &[T] {
        bytemuck::cast_slice(&self.lines[bucket].0)
    }

    /// Puts `key` in the first slot that is `free`, of a bucket that has one.
    #[inline(always)]
    pub fn take<T: Pod + PartialEq>(&mut self, cx: &Call, bucket: usize, free: T, key: T) -> Result {
        if self.room == 0 {
            fail!(cx, Internal, "a set has twice the distinct members that were estimated");
        }
        self.room -= 1;
        let slots: &mut [T] = bytemuck::cast_slice_mut(&mut self.lines[bucket].0);
        let taken = slots.iter().fold(0, |taken, &slot| taken + u8::from(slot != free));
        slots[usize::from(taken)] = key;
        Ok(())
    }
}

/// The bucket of the key this far ahead is prefetched.
pub const KEYS_AHEAD: usize = 24;
