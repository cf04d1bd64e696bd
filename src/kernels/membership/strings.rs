//! Sets of strings. A few members are tested one after another. For more, sizes and first bytes sieve the rows,
//! and the rest are hashed, looked up and compared in loops of their own, so that their loads overlap.

use super::cuckoo::{Cuckoo, fresh_seeds, mix};
use super::sieve::Sieve;
use crate::call::{Call, Result};
use crate::column::{Column, Rows, Text, read, select};
use crate::kernels::text::Equalities;
use crate::kernels::{Job, strings};
use crate::simd::{Ones, Simd, lanes, vectorized, with_backend};

const FEW: usize = 4;

pub enum StringSet {
    Few(Equalities),
    Hashed(Table),
}

pub struct Table {
    seeds: [u64; 2],
    sieve: Sieve,
    hashes: Cuckoo<u64>,
    /// For each slot of `hashes`, where its member is in `bytes`.
    places: Vec<usize>,
    /// Each member after its size, and 16 bytes of padding at the end.
    bytes: Vec<u8>,
}

impl StringSet {
    pub fn new(cx: &Call, mut members: Vec<&[u8]>) -> Result<Self> {
        members.sort_unstable();
        members.dedup();
        Ok(if members.len() <= FEW {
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
        with_backend!(cx.backend, |s| strings::evaluate(s, cx, job, [values], &mut |[rows], live| match self {
            Self::Few(members) => members.any(s, rows, live),
            Self::Hashed(table) => vectorized!(s, table.test(s, rows, live)),
        }))
    }
}

impl Table {
    fn new(cx: &Call, members: &[&[u8]]) -> Result<Self> {
        let mut hashes = cx.filled(0, members.len())?;
        let seeds = loop {
            let seeds = fresh_seeds();
            hashes.iter_mut().zip(members).for_each(|(slot, member)| *slot = hash(Text::exact(member), seeds));
            hashes.sort_unstable();
            if hashes.windows(2).all(|pair| pair[0] != pair[1]) {
                break seeds;
            }
        };
        let hashes = Cuckoo::new(cx, &hashes)?;
        let (mut places, mut bytes) = (cx.filled(0, hashes.slots())?, Vec::new());
        for member in members {
            places[hashes.find(hash(Text::exact(member), seeds)).0] = bytes.len();
            cx.extend(&mut bytes, &member.len().to_ne_bytes())?;
            cx.extend(&mut bytes, member)?;
        }
        cx.extend(&mut bytes, &[0; 16])?;
        let size = |member: &[u8]| member.len().try_into().unwrap_or(u32::MAX);
        let digests = members.iter().map(|member| digest(size(member), first_sixteen(Text::exact(member))[0] as u32));
        Ok(Self { seeds, sieve: Sieve::new(cx, digests)?, hashes, places, bytes })
    }

    #[inline(always)]
    fn test<S: Simd>(&self, s: S, rows: &Rows, mut live: u64) -> u64 {
        if let Some(heads) = rows.heads(s, live) {
            live &= self.sieve.test(s, &lanes!(|row| digest(rows.sizes[row], heads[row])));
        }
        let mut slots = [0; 64];
        let likely = select!(rows, live, |row, text| {
            let (slot, is_there) = self.hashes.find(hash(text, self.seeds));
            slots[row] = slot;
            is_there
        });
        for row in Ones(likely) {
            slots[row] = self.places[slots[row]];
            s.prefetch(self.bytes.as_ptr().wrapping_add(slots[row]));
        }
        select!(rows, likely, |row, text| {
            let (size, member) = self.bytes[slots[row]..].split_at(size_of::<usize>());
            let member = Text { padded: member, size: read(size, 0) };
            if text.size > 16 {
                text.bytes() == member.bytes()
            } else {
                (text.size == member.size) & (first_sixteen(text) == first_sixteen(member))
            }
        })
    }
}

/// `head` is the first four bytes, with garbage past `size`.
#[inline(always)]
fn digest(size: u32, head: u32) -> u32 {
    (if size < 4 { head & !(!0 << (8 * size)) } else { head }) ^ size.rotate_right(3)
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
