//! Copying the strings of pointer views side by side, so that they can be scanned together.
//!
//! Such strings are often neighbours in memory already. But each may be an allocation of its own, so no slice or load
//! may run from one into the next, and a search of each alone spends most of its time on its last few bytes.
//! Neighbours do take only one copy for them all.

use crate::column::{Rows, Spans};
use crate::simd::{Lanes, Ones, Simd, rows_where};

/// It holds a whole word of rows of up to 120 bytes. The rest of a word takes another turn.
const CAPACITY: usize = 8 << 10;
/// The bytes after the last row, for loads that run on.
const PADDING: usize = 256;
/// Copying a longer row costs more than its last bytes do. Set by the pointer views of the `views` cohort.
const LONGEST_ROW: u32 = 512;

#[repr(C, align(64))]
pub struct PackedRows {
    bytes: [u8; CAPACITY + PADDING],
    starts: Lanes,
}

/// Those of the `live` rows that are behind pointers, and short enough.
#[inline(always)]
pub fn rows_worth_packing<S: Simd>(s: S, rows: &Rows, live: u64) -> u64 {
    let pointed = rows.pointed_among(live);
    if pointed == 0 { 0 } else { pointed & !rows_longer_than(s, rows, LONGEST_ROW) }
}

#[inline(always)]
fn rows_longer_than<S: Simd>(s: S, rows: &Rows, size: u32) -> u64 {
    let sizes = rows.sizes();
    rows_where!(s, |sizes| s.lt::<u32>(s.splat(size), sizes))
}

// SAFETY: it holds only integers.
unsafe impl bytemuck::Zeroable for PackedRows {}

impl PackedRows {
    /// Copies as many of the first of the `wanted` rows as fit, which is at least one. They are worth packing.
    /// It takes at least `fewest` neighbours to be copied as one.
    #[inline(always)]
    pub fn pack<S: Simd>(&mut self, s: S, rows: &Rows, wanted: u64, fewest: usize) -> Spans<'_, '_> {
        let neighbours = rows.copy_neighbours(s, wanted, &mut self.bytes[..CAPACITY], &mut self.starts, fewest);
        let packed = if neighbours != 0 { neighbours } else { self.copy_each(s, rows, wanted) };
        Spans { bytes: &self.bytes, starts: &self.starts, rows: packed, is_ascending: true }
    }

    #[inline(always)]
    fn copy_each<S: Simd>(&mut self, s: S, rows: &Rows, wanted: u64) -> u64 {
        let mut end = 0;
        let mut left = Ones(wanted);
        while end <= CAPACITY as u32 - LONGEST_ROW
            && let Some(row) = left.next()
        {
            self.starts[row] = end;
            end += rows.sizes()[row];
        }
        // Each class of sizes has a loop of its own, since a branch on each row's size would be mispredicted.
        let packed = wanted & !left.0;
        let mut left = self.copy_class::<S, 8>(s, rows, packed);
        left = self.copy_class::<S, 16>(s, rows, left);
        left = self.copy_class::<S, 32>(s, rows, left);
        left = self.copy_class::<S, 64>(s, rows, left);
        left = self.copy_class::<S, 128>(s, rows, left);
        self.copy_class::<S, { LONGEST_ROW as usize / 2 }>(s, rows, left);
        packed
    }

    /// Copies those of `wanted` that have up to twice `HALF` bytes, as their first `HALF` and their last. None has
    /// fewer than `HALF`. Gives the other rows.
    #[inline(always)]
    fn copy_class<S: Simd, const HALF: usize>(&mut self, s: S, rows: &Rows, wanted: u64) -> u64 {
        if wanted == 0 {
            return 0;
        }
        let longer = wanted & rows_longer_than(s, rows, 2 * HALF as u32);
        for (row, from) in rows.pointed_texts(wanted & !longer) {
            let to = &mut self.bytes[self.starts[row] as usize..][..from.len()];
            let last = from.len().checked_sub(HALF).expect("a shorter class took it");
            to[..HALF].copy_from_slice(&from[..HALF]);
            to[last..][..HALF].copy_from_slice(&from[last..][..HALF]);
        }
        longer
    }
}
