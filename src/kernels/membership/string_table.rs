//! A cuckoo table from strings to places in a buffer. It holds each string's hash, and no two are the same.

use super::cuckoo::{Cuckoo, Key, Seeds};
use crate::call::{Call, Result};
use crate::column::{Text, read};
use std::hash::Hasher;

/// Where a string is in a buffer of under 4 GiB.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub start: u32,
    pub size: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub hash: u64,
    pub place: Place,
}

impl PartialEq for Entry {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl Key for Entry {
    #[inline(always)]
    fn hash(self, _: &Seeds) -> u64 {
        self.hash
    }
}

pub struct StringTable(Cuckoo<Entry>);

impl StringTable {
    /// The keys that `item` gives are distinct. `None` as for [`Cuckoo::new`].
    pub fn new<'a>(cx: &Call, count: usize, item: &dyn Fn(usize) -> (Text<'a>, Place)) -> Result<Option<Self>> {
        let entry = |index, seeds: &Seeds| {
            let (key, place) = item(index);
            Entry { hash: hash(key, seeds), place }
        };
        Ok(Cuckoo::new(cx, count, entry)?.map(Self))
    }

    #[inline(always)]
    pub fn hash(&self, text: Text) -> u64 {
        hash(text, self.0.seeds())
    }

    /// The two slots where a hash may be.
    #[inline(always)]
    pub fn slots(&self, hash: u64) -> [&Entry; 2] {
        self.0.slots(Entry { hash, place: Place::default() })
    }

    /// The entry with this hash, or else any.
    #[inline(always)]
    pub fn nearest(&self, hash: u64) -> &Entry {
        let [first, second] = self.slots(hash);
        std::hint::select_unpredictable(first.hash == hash, first, second)
    }
}

/// Up to 16 bytes, it has no branch on their number.
#[inline(always)]
pub fn are_equal(a: Text, b: Text) -> bool {
    if a.size > 16 { a.bytes() == b.bytes() } else { (a.size == b.size) & (first_sixteen(a) == first_sixteen(b)) }
}

/// Little-endian, with zeros past the end.
#[inline(always)]
pub fn first_sixteen(text: Text) -> u128 {
    const KEPT: [[u8; 16]; 2] = [[0xff; 16], [0; 16]];
    let size = text.size.min(16);
    let bytes = match text.padded.first_chunk() {
        Some(&bytes) => u128::from_le_bytes(bytes),
        None => return of_few_bytes(text.bytes()),
    };
    bytes & u128::from_le(read(&KEPT.as_flattened()[16 - size..], 0))
}

/// The same for under 16 bytes, by loads from both ends that overlap.
#[inline]
fn of_few_bytes(bytes: &[u8]) -> u128 {
    let size = bytes.len();
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u128::from(u64::from_le_bytes(first)) | u128::from(u64::from_le_bytes(last)) << (8 * (size - 8))
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (size - 4))).into()
    } else {
        bytes.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u32::from(byte)).into()
    }
}

/// foldhash of the text as 16-byte integers, and of its size. Given bytes, foldhash would branch on their number.
#[inline(always)]
pub fn hash(text: Text, seeds: &Seeds) -> u64 {
    let mut hasher = seeds.hasher();
    hasher.write_u128(first_sixteen(text));
    let mut at = 16;
    while at < text.size {
        hasher.write_u128(read(&text.padded[at.min(text.size - 16)..], 0));
        at += 16;
    }
    hasher.write_usize(text.size);
    hasher.finish()
}
