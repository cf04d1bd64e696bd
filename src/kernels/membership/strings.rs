//! Sets of strings. A few members are tested one after another. For more, sizes and both ends sieve the rows,
//! and the rest are hashed, looked up and compared in loops of their own, so that their loads overlap.

use super::cuckoo::{Cuckoo, Key, fresh_seeds, mix};
use super::sieve::Sieve;
use crate::call::{Call, Result};
use crate::column::{Column, Rows, Text, read, select};
use crate::driver::{Job, strings};
use crate::kernels::text::Equalities;
use crate::simd::{Ones, Simd, lanes, vectorized, with_backend};

/// A table with fewer bytes of members stays in the cache, and needs only one loop.
const CACHED: usize = 64 << 10;

pub enum StringSet {
    Few(Equalities),
    Hashed(Table),
}

pub struct Table {
    seeds: [u64; 2],
    sieve: Sieve,
    entries: Cuckoo<Entry>,
    /// Each member after its size, and 16 bytes of padding at the end.
    bytes: Vec<u8>,
}

/// No two members have the same hash.
#[derive(Clone, Copy)]
struct Entry {
    hash: u64,
    /// Where the member is in the table's bytes.
    place: usize,
}

impl PartialEq for Entry {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl Key for Entry {
    #[inline(always)]
    fn hash(self, seeds: [u64; 2]) -> u64 {
        self.hash.hash(seeds)
    }
}

impl StringSet {
    pub fn new(cx: &Call, mut members: Vec<&[u8]>) -> Result<Self> {
        members.sort_unstable();
        members.dedup();
        // Vectors settle only short members, and the others cost a pass over the rows each.
        let passes: usize = members.iter().map(|member| if member.len() <= 12 { 1 } else { 2 }).sum();
        Ok(if passes <= Equalities::MOST {
            Self::Few(Equalities::new(cx, &members)?)
        } else {
            Self::Hashed(Table::new(cx, &members)?)
        })
    }

    pub fn method(&self) -> &'static str {
        if matches!(self, Self::Few(_)) { "vector compares" } else { "hash table" }
    }

    pub fn cost(&self) -> usize {
        if matches!(self, Self::Few(_)) { 4 } else { 10 }
    }

    pub fn contains(&self, cx: &Call, values: &Column, job: &Job) -> Result {
        match self {
            Self::Few(members) => members.contain(cx, values, job),
            Self::Hashed(table) => with_backend!(cx.backend, |s| {
                strings::evaluate(s, cx, job, [values], &mut |[rows], live| vectorized!(s, table.test(s, rows, live)))
            }),
        }
    }
}

impl Table {
    fn new(cx: &Call, members: &[&[u8]]) -> Result<Self> {
        let (mut entries, mut bytes) = (Vec::new(), Vec::new());
        for member in members {
            cx.push(&mut entries, Entry { hash: 0, place: bytes.len() })?;
            cx.extend(&mut bytes, &member.len().to_ne_bytes())?;
            cx.extend(&mut bytes, member)?;
        }
        cx.extend(&mut bytes, &[0; 16])?;
        let seeds = loop {
            let seeds = fresh_seeds();
            entries.iter_mut().for_each(|entry| entry.hash = hash(member_at(&bytes, entry.place), seeds));
            entries.sort_unstable_by_key(|entry| entry.hash);
            if entries.windows(2).all(|pair| pair[0] != pair[1]) {
                break seeds;
            }
        };
        let digests = members.iter().map(|member| {
            let four_from = |at| first_sixteen(Text::exact(&member[at..]))[0] as u32;
            digest(member.len().try_into().unwrap_or(u32::MAX), four_from(0), four_from(member.len().saturating_sub(4)))
        });
        Ok(Self { seeds, sieve: Sieve::new(cx, digests)?, entries: Cuckoo::new(cx, &entries)?, bytes })
    }

    #[inline(always)]
    fn test<S: Simd>(&self, s: S, rows: &Rows, mut live: u64) -> u64 {
        if let Some(tails) = rows.tails(live, 4, &mut None)
            && let Some(heads) = rows.heads(live, &mut None)
        {
            live &= self.sieve.test(s, &lanes!(|row| digest(rows.sizes[row], heads[row], tails[row])));
        }
        if self.bytes.len() < CACHED {
            return select!(rows, live, |_, text| self.is_at(self.slot(hash(text, self.seeds)).place, text));
        }
        let mut entries = [Entry { hash: 0, place: 0 }; 64];
        select!(rows, live, |row, text| {
            entries[row].hash = hash(text, self.seeds);
            for slot in self.entries.slots(entries[row]) {
                s.prefetch(std::ptr::from_ref(slot).cast());
            }
            true
        });
        let mut likely = 0;
        for row in Ones(live) {
            let slot = self.slot(entries[row].hash);
            likely |= u64::from(*slot == entries[row]) << row;
            entries[row].place = slot.place;
            s.prefetch(self.bytes.as_ptr().wrapping_add(slot.place));
        }
        select!(rows, likely, |row, text| self.is_at(entries[row].place, text))
    }

    /// The member with this hash, or else any.
    #[inline(always)]
    fn slot(&self, hash: u64) -> &Entry {
        let [first, second] = self.entries.slots(Entry { hash, place: 0 });
        std::hint::select_unpredictable(first.hash == hash, first, second)
    }

    #[inline(always)]
    fn is_at(&self, place: usize, text: Text) -> bool {
        let member = member_at(&self.bytes, place);
        if text.size > 16 {
            text.bytes() == member.bytes()
        } else {
            (text.size == member.size) & (first_sixteen(text) == first_sixteen(member))
        }
    }
}

#[inline(always)]
fn member_at(bytes: &[u8], place: usize) -> Text<'_> {
    let (size, padded) = bytes[place..].split_at(size_of::<usize>());
    Text { padded, size: read(size, 0) }
}

/// Of the first and the last four bytes. Those of a shorter string are the same, with garbage past its end.
#[inline(always)]
fn digest(size: u32, head: u32, tail: u32) -> u32 {
    let kept = !(!0u32).unbounded_shl(8 * size.min(4));
    ((head & kept) ^ size.rotate_right(3)).wrapping_mul(0x85eb_ca6b).rotate_left(15) ^ (tail & kept)
}

/// Little-endian, with zeros past the end.
#[inline(always)]
fn first_sixteen(text: Text) -> [u64; 2] {
    const KEPT: [[u8; 16]; 2] = [[0xff; 16], [0; 16]];
    let size = text.size.min(16);
    let bytes = match text.padded.first_chunk() {
        Some(&bytes) => u128::from_le_bytes(bytes),
        None => text.bytes().iter().rev().fold(0, |bytes, &byte| bytes << 8 | u128::from(byte)),
    };
    let kept = bytes & u128::from_le(read(&KEPT.as_flattened()[16 - size..], 0));
    [kept as u64, (kept >> 64) as u64]
}

#[inline(always)]
fn hash(text: Text, seeds: [u64; 2]) -> u64 {
    let [a, b] = first_sixteen(text);
    let mut hash = mix(a ^ seeds[0], b ^ seeds[1]).wrapping_add(text.size as u64);
    let mut at = 16;
    while at < text.size {
        let [a, b] = read::<[u64; 2]>(&text.padded[at.min(text.size - 16)..], 0);
        (hash, at) = (mix(a ^ hash, b ^ seeds[1]), at + 16);
    }
    hash
}
