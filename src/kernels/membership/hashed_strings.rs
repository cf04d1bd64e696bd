//! Strings at a join's scale, built in one pass with no sort.
//!
//! The members lie one after another, each behind its size. A slot of the table holds a tag from a member's hash, and
//! where the member starts. Rows are filtered, their buckets fetched, their members fetched and then compared, in loops
//! of their own so that the loads overlap. An approximate set is the Bloom filter alone.

use super::bloom::BloomFilter;
use super::buckets::{Buckets, KEYS_AHEAD};
use super::cuckoo::Seeds;
use super::distinct::DistinctCounter;
use super::number_hash::split;
use super::random_access::ask_for_huge_pages;
use super::sieve::Sieve;
use super::string_table::{are_equal, hash};
use super::strings::{member_digest, sieve_rows};
use crate::call::{Call, Result, fail};
use crate::column::{Column, Rows, Text, read, select};
use crate::driver::{Job, strings};
use crate::simd::{Backend, Ones, Simd, dispatch, lanes, vectorized, with_backend};

/// The low bits of a slot, which say where its member starts. The rest are the tag.
const START_BITS: u32 = 40;
const FREE: u64 = 0;
/// Zeros after the last member, so that one load reads the first 16 bytes of any.
const PADDING: [u8; 16] = [0; 16];

enum Filter {
    /// By a row's size and ends, so that most rows are never hashed.
    Sieve(Sieve),
    Bloom(BloomFilter),
}

pub struct HashedStrings {
    seeds: Seeds,
    filter: Filter,
    table: Option<Table>,
}

impl HashedStrings {
    /// There is at least one member, and they may repeat.
    pub fn new(cx: &Call, members: &[&[u8]], is_approximate: bool) -> Result<Self> {
        let seeds = Seeds::random();
        let hashes = cx.collect(members.iter().map(|member| hash(Text::exact(member), &seeds)))?;
        let mut counter = DistinctCounter::new();
        counter.add(&hashes);
        let distinct = counter.generous_estimate().min(members.len());
        let table = if is_approximate { None } else { Some(Table::new(cx, members, &hashes, distinct)?) };
        let sieve = if is_approximate { None } else { telling_sieve(cx, members, distinct)? };
        let filter = match sieve {
            Some(sieve) => Filter::Sieve(sieve),
            None => {
                let mut bloom = BloomFilter::new(cx, distinct)?;
                bloom.insert(&hashes);
                Filter::Bloom(bloom)
            }
        };
        Ok(Self { seeds, filter, table })
    }

    pub fn method(&self) -> &'static str {
        match (&self.filter, &self.table) {
            (_, None) => "Bloom filter",
            (Filter::Sieve(_), _) => "hash table",
            (Filter::Bloom(_), _) => "Bloom filter, hash table",
        }
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        20
    }

    /// `values` is no constant.
    pub fn test_column(&self, cx: &Call, values: &Column, job: &Job) -> Result {
        with_backend!(cx.backend, |s| strings::evaluate(s, cx, job, [values], &mut |[rows], live| {
            vectorized!(s, self.look_up(s, cx.backend, rows, live))
        }))
    }

    #[inline(always)]
    fn look_up<S: Simd>(&self, s: S, backend: Backend, rows: &Rows, mut live: u64) -> u64 {
        if let Filter::Sieve(sieve) = &self.filter {
            live = sieve_rows(s, sieve, rows, live);
        }
        let mut hashes = [0; 64];
        select!(rows, live, |row, text| {
            hashes[row] = hash(text, &self.seeds);
            true
        });
        if let Filter::Bloom(bloom) = &self.filter {
            let mut passed = [0];
            let (highs, lows) = (lanes!(|row| split(hashes[row])[0]), lanes!(|row| split(hashes[row])[1]));
            bloom.test(backend, [&[highs], &[lows]], &mut [[0; 64]], &mut passed);
            live &= passed[0];
        }
        let Some(table) = &self.table else { return live };
        Ones(live).for_each(|row| table.buckets.prefetch(s, table.buckets.home(hashes[row])));
        let mut slots = [FREE; 64];
        let mut tagged = 0;
        for row in Ones(live) {
            slots[row] = table.search(hashes[row], |_| true).1;
            tagged |= u64::from(slots[row] != FREE) << row;
            s.prefetch(table.members.as_ptr().wrapping_add(start_of(slots[row])));
        }
        let found = select!(rows, tagged, |row, text| are_equal(text, table.member(slots[row])));
        // Another member with the same tag may follow the first.
        Ones(tagged & !found).fold(found, |found, row| found | u64::from(table.has(rows.text(row), hashes[row])) << row)
    }
}

/// `None` if the members' sizes and ends are too much alike to tell them from other strings, as in `item-123.html`.
fn telling_sieve(cx: &Call, members: &[&[u8]], distinct: usize) -> Result<Option<Sieve>> {
    let mut sieve = Sieve::new(cx, distinct)?;
    members.iter().for_each(|member| sieve.insert(member_digest(member)));
    Ok((sieve.bitmap().count() >= distinct * 3 / 4).then_some(sieve))
}

struct Table {
    buckets: Buckets,
    members: Vec<u8>,
}

impl Table {
    fn new(cx: &Call, members: &[&[u8]], hashes: &[u64], distinct: usize) -> Result<Self> {
        let mut table = Self { buckets: Buckets::new(cx, distinct, &FREE.to_ne_bytes())?, members: Vec::new() };
        let size = members.iter().fold(0usize, |size, member| size.saturating_add(8 + member.len()));
        cx.reserve(
            &mut table.members,
            size.div_ceil(members.len()).saturating_mul(distinct).saturating_add(PADDING.len()),
        )?;
        ask_for_huge_pages(table.members.spare_capacity_mut());
        dispatch!(cx.without_downclocking(), |s| {
            for (index, (member, &hash)) in members.iter().zip(hashes).enumerate() {
                if let Some(&ahead) = hashes.get(index + KEYS_AHEAD) {
                    table.buckets.prefetch(s, table.buckets.home(ahead));
                }
                let (bucket, slot) = table.search(hash, |slot| table.member(slot).bytes() == *member);
                if slot == FREE {
                    let slot = tag_of(hash) << START_BITS | table.append(cx, member)?;
                    table.buckets.take(cx, bucket, FREE, slot)?;
                }
            }
            Ok(())
        })?;
        cx.extend(&mut table.members, &PADDING)?;
        Ok(table)
    }

    /// Says where it starts.
    fn append(&mut self, cx: &Call, member: &[u8]) -> Result<u64> {
        let start = self.members.len() as u64;
        if start >> START_BITS != 0 {
            fail!(cx, Limit, "members: a set holds at most 1 TiB of text");
        }
        cx.extend(&mut self.members, &(member.len() as u64).to_ne_bytes())?;
        cx.extend(&mut self.members, member)?;
        Ok(start)
    }

    #[inline(always)]
    fn member(&self, slot: u64) -> Text<'_> {
        let (size, padded) = self.members[start_of(slot)..].split_at(8);
        Text { padded, size: read::<u64>(size, 0) as usize }
    }

    #[cold]
    fn has(&self, text: Text, hash: u64) -> bool {
        self.search(hash, |slot| are_equal(text, self.member(slot))).1 != FREE
    }

    /// The first slot with this hash's tag that `is_wanted`, or else a free one, and its bucket.
    #[inline(always)]
    fn search(&self, hash: u64, is_wanted: impl Fn(u64) -> bool) -> (usize, u64) {
        let mut bucket = self.buckets.home(hash);
        loop {
            let slots = self.buckets.slots::<u64>(bucket);
            let mut tagged = 0u8;
            for (index, slot) in slots.iter().enumerate() {
                tagged |= u8::from(slot >> START_BITS == tag_of(hash)) << index;
            }
            if let Some(index) = Ones(tagged.into()).find(|&index| is_wanted(slots[index])) {
                return (bucket, slots[index]);
            }
            if slots[slots.len() - 1] == FREE {
                return (bucket, FREE);
            }
            bucket = self.buckets.after(bucket);
        }
    }
}

/// From the bits that did not choose the bucket. It is never that of a free slot.
#[inline(always)]
fn tag_of(hash: u64) -> u64 {
    hash << START_BITS >> START_BITS | 1
}

#[inline(always)]
fn start_of(slot: u64) -> usize {
    (slot & ((1 << START_BITS) - 1)) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_with_one_hash_are_told_apart() {
        let cx = Call::new(Backend::portable());
        let texts: Vec<_> = (0..60).map(|number| "x".repeat(number % 30)).collect();
        let members: Vec<_> = texts.iter().map(String::as_bytes).collect();
        let table = Table::new(&cx, &members, &[u64::MAX; 60], 30).ok().expect("memory");
        for size in 0..40 {
            assert_eq!(table.has(Text::exact("x".repeat(size).as_bytes()), u64::MAX), size < 30);
        }
    }
}
