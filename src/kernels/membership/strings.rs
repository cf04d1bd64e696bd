//! Sets of strings that are few enough to sort.
//!
//! The plain method is a binary search of the sorted members. It is kept for when no hash table can be built.
//! A few members are tested one after another with vectors. For more, sizes and both ends sieve the rows, and the
//! rest are hashed, looked up and compared in loops of their own, so that their loads overlap.

use super::byte_strings::ByteStrings;
use super::sieve::Sieve;
use super::string_table::{Entry, Place, StringTable, are_equal, first_sixteen};
use crate::call::{Call, Result};
use crate::column::{Column, INLINE, Rows, Text, select};
use crate::driver::{Job, strings};
use crate::kernels::text::Equalities;
use crate::simd::{Ones, Simd, lanes, vectorized, with_backend};

/// A table whose members and their entries take fewer bytes stays in the cache, and needs only one loop. In the race's
/// `in` cohort that is so of 1,000 members, and not of 100,000.
const CACHED_BYTES: usize = 64 << 10;

pub struct StringSet {
    /// Ascending and distinct.
    members: ByteStrings,
    method: Method,
}

enum Method {
    Few(Equalities),
    Hashed(Sieve, StringTable),
    BinarySearch,
}

impl StringSet {
    /// `members` ascend and are distinct.
    pub fn new(cx: &Call, members: ByteStrings) -> Result<Self> {
        // Vectors settle only short members, and the others cost a pass over the rows each.
        let passes: usize = members.iter().map(|member| if member.len() <= INLINE as usize { 1 } else { 2 }).sum();
        if passes > Equalities::MOST {
            return Self::hashed(cx, members);
        }
        let method = Method::Few(Equalities::new(cx, &cx.collect(members.iter())?)?);
        Ok(Self { members, method })
    }

    /// The same, for a caller that will test rows or single texts rather than columns.
    pub fn hashed(cx: &Call, members: ByteStrings) -> Result<Self> {
        let item = |index| {
            let extent = members.extent(index);
            (
                members.text_at(extent.start, extent.len()),
                Place { start: extent.start as u32, size: extent.len() as u32 },
            )
        };
        let places_fit = u32::try_from(members.size()).is_ok();
        let table = if places_fit { StringTable::new(cx, members.len(), &item)? } else { None };
        let method = match table {
            Some(table) => {
                let mut sieve = Sieve::new(cx, members.len())?;
                members.iter().for_each(|member| sieve.insert(member_digest(member)));
                Method::Hashed(sieve, table)
            }
            None => Method::BinarySearch,
        };
        Ok(Self { members, method })
    }

    pub fn members(&self) -> &ByteStrings {
        &self.members
    }

    pub fn method(&self) -> &'static str {
        match self.method {
            Method::Few(_) => "vector compares",
            Method::Hashed(..) => "hash table",
            Method::BinarySearch => "binary search",
        }
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        match self.method {
            Method::Few(_) => 4,
            Method::Hashed(..) => 10,
            Method::BinarySearch => 500,
        }
    }

    /// `values` is no constant.
    pub fn test_column(&self, cx: &Call, values: &Column, job: &Job) -> Result {
        if let Method::Few(members) = &self.method {
            return members.contain(cx, values, job);
        }
        with_backend!(cx.backend, |s| strings::evaluate(s, cx, job, [values], &mut |[rows], live| {
            self.test_rows(cx, rows, live)
        }))
    }

    /// The `live` rows that are members.
    pub fn test_rows(&self, cx: &Call, rows: &Rows, live: u64) -> u64 {
        match &self.method {
            Method::Hashed(sieve, table) => {
                with_backend!(cx.backend, |s| vectorized!(s, self.look_up(s, sieve, table, rows, live)))
            }
            _ => rows.select(live, |_, text| self.search(text.bytes())),
        }
    }

    #[inline(always)]
    pub fn contains(&self, text: Text) -> bool {
        match &self.method {
            Method::Hashed(_, table) => {
                let hash = table.hash(text);
                let entry = table.nearest(hash);
                entry.hash == hash && self.is_at(entry.place, text)
            }
            _ => self.search(text.bytes()),
        }
    }

    #[inline(never)]
    fn search(&self, text: &[u8]) -> bool {
        self.members.has(text)
    }

    #[inline(always)]
    fn look_up<S: Simd>(&self, s: S, sieve: &Sieve, table: &StringTable, rows: &Rows, live: u64) -> u64 {
        let live = sieve_rows(s, sieve, rows, live);
        if self.members.size() + self.members.len() * size_of::<Entry>() < CACHED_BYTES {
            return select!(rows, live, |_, text| self.is_at(table.nearest(table.hash(text)).place, text));
        }
        let mut entries = [Entry::default(); 64];
        select!(rows, live, |row, text| {
            entries[row].hash = table.hash(text);
            for slot in table.slots(entries[row].hash) {
                s.prefetch(std::ptr::from_ref(slot).cast());
            }
            true
        });
        let mut likely = 0;
        for row in Ones(live) {
            let nearest = table.nearest(entries[row].hash);
            likely |= u64::from(*nearest == entries[row]) << row;
            entries[row].place = nearest.place;
            s.prefetch(self.member_at(nearest.place).padded.as_ptr());
        }
        select!(rows, likely, |row, text| self.is_at(entries[row].place, text))
    }

    #[inline(always)]
    fn member_at(&self, place: Place) -> Text<'_> {
        self.members.text_at(place.start as usize, place.size as usize)
    }

    #[inline(always)]
    fn is_at(&self, place: Place, text: Text) -> bool {
        are_equal(text, self.member_at(place))
    }
}

/// Those of the `live` rows that may be members, by their sizes and ends.
#[inline(always)]
pub fn sieve_rows<S: Simd>(s: S, sieve: &Sieve, rows: &Rows, live: u64) -> u64 {
    // A function of its own, which both kinds of set share.
    vectorized!(s, with(sieve, rows, live, ()), {
        if let Some(tails) = rows.tails(live, 4, &mut None)
            && let Some(heads) = rows.heads(live, &mut None)
        {
            let sizes = rows.sizes();
            return live & sieve.test(s, &lanes!(|row| digest(sizes[row], heads[row], tails[row])));
        }
        live
    })
}

/// Of the first and the last four bytes. Those of a shorter string are the same, with garbage past its end.
#[inline(always)]
fn digest(size: u32, head: u32, tail: u32) -> u32 {
    let kept = !(!0u32).unbounded_shl(8 * size.min(4));
    ((head & kept) ^ size.rotate_right(3)).wrapping_mul(0x85eb_ca6b).rotate_left(15) ^ (tail & kept)
}

pub fn member_digest(member: &[u8]) -> u32 {
    let four_from = |at| first_sixteen(Text::exact(&member[at..])) as u32;
    digest(member.len().try_into().unwrap_or(u32::MAX), four_from(0), four_from(member.len().saturating_sub(4)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Backend;

    fn sorted(cx: &Call, texts: &[String]) -> ByteStrings {
        let list = ByteStrings::collect(cx, texts.iter().map(String::as_bytes));
        list.and_then(|list| list.sorted(cx)).ok().expect("memory")
    }

    /// In these, a difference in length can cancel one in the bytes, if a hash merely adds the length.
    #[test]
    fn urls_that_differ_in_a_counter_get_a_hash_table_and_the_fallback_agrees() {
        let cx = Call::new(Backend::portable());
        let url = |shop, item| format!("/shop/{shop:03}/item/{item}/thumbnail.jpeg");
        let urls: Vec<_> = (0..100).flat_map(|shop| (1..100).map(move |item| url(shop, item))).collect();
        let hashed = StringSet::new(&cx, sorted(&cx, &urls)).ok().expect("memory");
        assert_eq!(hashed.method(), "hash table");
        for set in [hashed, StringSet { members: sorted(&cx, &urls), method: Method::BinarySearch }] {
            assert!(urls.iter().all(|url| set.contains(Text::exact(url.as_bytes()))));
            for other in [url(5, 0), url(5, 100), url(100, 1), String::new(), "~".into()] {
                assert!(!set.contains(Text::exact(other.as_bytes())), "{other}");
            }
        }
    }
}
