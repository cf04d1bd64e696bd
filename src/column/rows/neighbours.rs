//! The strings of pointer views that lie end to end, as an engine's arena leaves them.

use super::Rows;
use crate::simd::{Lanes, Ones, Simd, lanes, low_bits, rows_where};
use bytemuck::{cast_slice, cast_slice_mut};
use std::ffi::c_void;

/// glibc does a longer copy with `rep movsb`, which on Zen 3 can be ten times as slow as vectors.
const LONGEST_COPY: usize = 2048;

unsafe extern "C" {
    fn memcpy(to: *mut c_void, from: *const c_void, size: usize) -> *mut c_void;
}

impl Rows<'_> {
    /// Copies the first of the `wanted` pointed rows to the front of `to`, with each next one for as long as it starts
    /// where the last ended and fits. Gives those rows and sets their `starts`, or none if under the `fewest`.
    #[inline(always)]
    pub fn copy_neighbours<S: Simd>(&self, s: S, wanted: u64, to: &mut [u8], starts: &mut Lanes, fewest: usize) -> u64 {
        let wanted = self.pointed_among(wanted);
        let [sizes, _, lows, highs] = &self.quarters;
        let mut rows = Ones(wanted);
        let (Some(first), Some(second)) = (rows.next(), rows.next()) else { return 0 };
        let has_halves = cfg!(all(target_endian = "little", target_pointer_width = "64"));
        if !has_halves || lows[second] != lows[first].wrapping_add(sizes[first]) {
            return 0;
        }
        // No pointer that is taken wraps its low half.
        let room = to.len().min((u32::MAX - lows[first]) as usize) as u32;
        *starts = lanes!(|row| lows[row].wrapping_sub(lows[first]));
        let ends = lanes!(|row| starts[row].saturating_add(sizes[row]));
        let fit = rows_where!(s, |ends, highs_of_rows = highs| {
            s.but_not(s.eq::<u32>(highs_of_rows, s.splat(highs[first])), s.lt::<u32>(s.splat(room), ends))
        });
        let inside = wanted & low_bits((wanted & !fit).trailing_zeros() as usize);

        // Without the other rows between them, each start is beside the end before it. The first follows a 0.
        let mut own_starts: Lanes = [0; 64];
        let mut ends_before = [0u32; 65];
        s.compress::<4>(cast_slice(starts), inside, cast_slice_mut(&mut own_starts));
        s.compress::<4>(cast_slice(&ends), inside, cast_slice_mut(&mut ends_before[1..]));
        let before: &Lanes = ends_before.first_chunk().expect("a lane for each row");
        let follow = rows_where!(s, |own_starts, before| s.eq::<u32>(own_starts, before));
        let count = follow.trailing_ones().min(inside.count_ones()) as usize;
        if count < fewest {
            return 0;
        }

        // Hidden from the compiler, this is a foreign function that copies the rows, and has no notion of allocations.
        let copy: unsafe extern "C" fn(*mut c_void, *const c_void, usize) -> *mut c_void =
            std::hint::black_box(memcpy as _);
        for (index, piece) in to[..ends_before[count] as usize].chunks_mut(LONGEST_COPY).enumerate() {
            let from = self.pointer(first).wrapping_add(index * LONGEST_COPY);
            // SAFETY: every byte that it reads belongs to one of these live rows, which `Views::pointers` was promised
            // are readable. It writes only `piece`.
            unsafe { copy(piece.as_mut_ptr().cast(), from.cast(), piece.len()) };
        }
        if count == inside.count_ones() as usize { inside } else { s.expand_bits(low_bits(count), inside) }
    }
}
