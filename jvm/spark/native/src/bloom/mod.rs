//! Spark's `might_contain(filter, xxhash64(key))`, as a `bsv_test`.
//!
//! For one key, Spark does this:
//!
//! ```text
//! hash = xxhash64(key, 42)
//! h1 = murmur3(hash, seed), h2 = murmur3(hash, h1)
//! for i in 1..=probes: the bit at position(h1, h2, i) % bits must be set
//! ```
//!
//! Here each line is done for a block of keys before the next. The hashes are then loops that compile to vector
//! instructions, and the probes have no branch that depends on a key, so their cache misses overlap. About half of the
//! absent keys fall at each probe.

mod hashes;
mod keys;

use std::ffi::{CStr, c_void};

use bitsieve::*;

/// Keys at a time. Their hashes stay in the first level of the cache.
const BLOCK_ROWS: usize = 512;

/// The start of the test's context, which `BloomFilters` writes in Scala. The filter's words follow it.
#[repr(C)]
struct Header {
    /// Of the serialised filter: 1 or 2.
    version: i64,
    probes: i64,
    seed: i64,
    key_seed: i64,
    /// Spark hashes an integer as 4 bytes or as 8, whatever width it comes in here. 0 for strings.
    key_bytes: i64,
    words: i64,
}

struct Bloom<'a> {
    header: &'a Header,
    words: &'a [u64],
    /// `u64::MAX / words.len()`, which turns a remainder into multiplications.
    reciprocal: u64,
}

/// The keys of a block that no probe has ruled out yet.
struct Candidates {
    count: usize,
    rows: [u16; BLOCK_ROWS],
    first_hashes: [i32; BLOCK_ROWS],
    second_hashes: [i32; BLOCK_ROWS],
}

impl Bloom<'_> {
    /// `position` is under 2^63.
    #[inline(always)]
    fn is_set(&self, position: u64) -> bool {
        let count = self.words.len() as u64;
        let word = position / 64;
        // The estimate of the quotient is right or one short.
        let quotient = ((u128::from(word) * u128::from(self.reciprocal)) >> 64) as u64;
        let remainder = word - quotient * count;
        let index = remainder.min(remainder.wrapping_sub(count));
        self.words[index as usize] >> (position % 64) & 1 != 0
    }

    /// Keeps the candidates whose bit at `position(h1, h2)` is set.
    #[inline(always)]
    fn probe(&self, candidates: &mut Candidates, position: impl Fn(i32, i32) -> u64) {
        let mut kept = 0;
        for index in 0..candidates.count.min(BLOCK_ROWS) {
            let (first, second) = (candidates.first_hashes[index], candidates.second_hashes[index]);
            candidates.rows[kept] = candidates.rows[index];
            candidates.first_hashes[kept] = first;
            candidates.second_hashes[kept] = second;
            kept += usize::from(self.is_set(position(first, second)));
        }
        candidates.count = kept;
    }

    /// Leaves the candidates that may be in the filter. `keys` has the integer, or the string's hash, of each.
    #[inline(always)]
    fn sift(&self, keys: &mut [u64], candidates: &mut Candidates) {
        let key_seed = self.header.key_seed as u64;
        match self.header.key_bytes {
            4 => keys.iter_mut().for_each(|key| *key = hashes::xxhash64_int(*key as u32, key_seed)),
            8 => keys.iter_mut().for_each(|key| *key = hashes::xxhash64_long(*key, key_seed)),
            _ => {}
        }
        for ((hash, first), second) in keys.iter().zip(&mut candidates.first_hashes).zip(&mut candidates.second_hashes)
        {
            *first = hashes::murmur3_long(*hash, self.header.seed as i32);
            *second = hashes::murmur3_long(*hash, *first);
        }
        for probe in 1..=self.header.probes {
            if candidates.count == 0 {
                break;
            }
            // Both versions flip the bits of a negative sum. The first has only 31 bits, and the second 63.
            if self.header.version == 1 {
                self.probe(candidates, |first, second| {
                    let sum = first.wrapping_add(second.wrapping_mul(probe as i32));
                    (sum ^ (sum >> 31)) as u64
                });
            } else {
                self.probe(candidates, |first, second| {
                    let sum = (i64::from(first) * i64::from(i32::MAX)).wrapping_add(i64::from(second) * probe);
                    (sum ^ (sum >> 63)) as u64
                });
            }
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi2")]
    fn sift_with_avx2(&self, keys: &mut [u64], candidates: &mut Candidates) {
        self.sift(keys, candidates);
    }

    /// With the widest vectors that the back end in use allows, short of those that can lower the clock.
    fn sift_by_vectors(&self, keys: &mut [u64], candidates: &mut Candidates) {
        // SAFETY: the name is a static C string.
        let is_portable = unsafe { CStr::from_ptr(bsv_backend()) } == c"portable";
        #[cfg(target_arch = "x86_64")]
        if !is_portable && is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") {
            // SAFETY: the processor has both.
            return unsafe { self.sift_with_avx2(keys, candidates) };
        }
        _ = is_portable;
        self.sift(keys, candidates);
    }
}

/// # Safety
///
/// `context` is a `Header` and its words, at least one. The other arguments are as the core gives them to a test.
pub unsafe extern "C" fn test(
    context: *mut c_void,
    values: *const bsv_column,
    selection: *const bsv_mask,
    out: *const bsv_output,
) -> bsv_status {
    // SAFETY: the caller vouches for all four.
    let (header, values, selection, out) = unsafe { (&*context.cast::<Header>(), &*values, &*selection, &*out) };
    // SAFETY: the words follow the header.
    let words = unsafe { std::slice::from_raw_parts(context.cast::<Header>().add(1).cast(), header.words as usize) };
    let bloom = Bloom { header, words, reciprocal: u64::MAX / words.len() as u64 };

    let mut keys = [0; BLOCK_ROWS];
    let mut candidates =
        Candidates { count: 0, rows: [0; BLOCK_ROWS], first_hashes: [0; BLOCK_ROWS], second_hashes: [0; BLOCK_ROWS] };
    for first in (0..values.length).step_by(BLOCK_ROWS) {
        candidates.count = 0;
        for row in 0..BLOCK_ROWS.min(values.length - first) {
            let bit = selection.offset + first + row;
            // SAFETY: the core always gives a test a mask, with a bit for each row.
            let byte = unsafe { *selection.words.cast::<u8>().add(bit / 8) };
            candidates.rows[candidates.count] = row as u16;
            candidates.count += usize::from(byte >> (bit % 8) & 1);
        }
        let keys = &mut keys[..candidates.count];
        // SAFETY: these are selected rows of the column.
        if unsafe { keys::load(values, first, &candidates.rows, header.key_seed as u64, keys) }.is_none() {
            return BSV_ERROR_DATA;
        }
        bloom.sift_by_vectors(keys, &mut candidates);
        for row in candidates.rows[..candidates.count].iter().map(|row| first + usize::from(*row)) {
            // SAFETY: the output has a bit for each row.
            unsafe { *out.values.cast::<u8>().add(row / 8) |= 1 << (row % 8) };
        }
    }
    BSV_OK
}
