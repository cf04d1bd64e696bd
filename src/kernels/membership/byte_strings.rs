//! A compact list of strings, and the sort that drops its repeats.

use crate::call::{Call, Result};
use crate::column::Text;
use std::ops::Range;

/// Zeros after the last string, so that one load reads the first 16 bytes of any.
const PADDING: [u8; 16] = [0; 16];

/// Strings, one after another in one buffer.
#[derive(Default)]
pub struct ByteStrings {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl ByteStrings {
    pub fn collect<'a>(cx: &Call, strings: impl Iterator<Item = &'a [u8]> + Clone) -> Result<Self> {
        let mut list = Self::default();
        let size = strings.clone().fold(PADDING.len(), |size, string| size.saturating_add(string.len()));
        cx.reserve(&mut list.bytes, size)?;
        cx.reserve(&mut list.ends, strings.size_hint().0)?;
        for string in strings {
            list.push(cx, string)?;
        }
        Ok(list)
    }

    pub fn push(&mut self, cx: &Call, string: &[u8]) -> Result {
        self.bytes.truncate(self.size());
        cx.extend(&mut self.bytes, string)?;
        cx.push(&mut self.ends, self.bytes.len())?;
        cx.extend(&mut self.bytes, &PADDING)
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The bytes of all the strings together.
    pub fn size(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Where a string is in the buffer.
    pub fn extent(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]
    }

    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.extent(index)]
    }

    /// The string whose [extent](Self::extent) has this start and size.
    #[inline(always)]
    pub fn text_at(&self, start: usize, size: usize) -> Text<'_> {
        Text { padded: &self.bytes[start..], size }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// A copy in ascending order, without repeats.
    pub fn sorted(&self, cx: &Call) -> Result<Self> {
        let order = sorted_distinct(cx, self.len(), &|index| self.get(index))?;
        Self::collect(cx, order.iter().map(|&index| self.get(index)))
    }

    /// A binary search, in a list that ascends.
    pub fn has(&self, string: &[u8]) -> bool {
        let index = partition_point(self.len(), |index| self.get(index) < string);
        index < self.len() && self.get(index) == string
    }
}

/// The first index below `count` that isn't `is_before`, or else `count`: a binary search.
pub fn partition_point(count: usize, is_before: impl Fn(usize) -> bool) -> usize {
    let mut range = 0..count;
    while !range.is_empty() {
        let middle = range.start + range.len() / 2;
        if is_before(middle) {
            range.start = middle + 1;
        } else {
            range.end = middle;
        }
    }
    range.start
}

/// The bytes of a string that one sort key holds. Its last byte says how many are there.
const KEY_BYTES: usize = 7;

#[derive(Clone, Copy)]
struct Keyed {
    key: u64,
    /// Which string it is, or [`REPEAT`].
    index: usize,
}

const REPEAT: usize = usize::MAX;

/// The index of the first occurrence of each distinct string, in ascending order of the strings.
///
/// It sorts by the first seven bytes, then each run of ties by the next seven, and so on. A sort that compared whole
/// strings would read a shared prefix, and miss the cache, at every comparison.
pub fn sorted_distinct<'a>(cx: &Call, count: usize, string: &dyn Fn(usize) -> &'a [u8]) -> Result<Vec<usize>> {
    let mut items = cx.collect((0..count).map(|index| Keyed { key: 0, index }))?;
    let mut ties = cx.collect([(0..count, 0)])?;
    while let Some((range, depth)) = ties.pop() {
        let mut start = range.start;
        let items = &mut items[range];
        for item in &mut *items {
            item.key = sort_key(&string(item.index)[depth..]);
        }
        items.sort_unstable_by_key(|item| item.key);
        for run in items.chunk_by_mut(|a, b| a.key == b.key) {
            let goes_on = usize::from(run[0].key as u8) > KEY_BYTES;
            if run.len() > 1 && goes_on {
                cx.push(&mut ties, (start..start + run.len(), depth + KEY_BYTES))?;
            } else {
                let first = run.iter().fold(REPEAT, |first, item| first.min(item.index));
                run.iter_mut().filter(|item| item.index != first).for_each(|item| item.index = REPEAT);
            }
            start += run.len();
        }
    }
    items.retain(|item| item.index != REPEAT);
    cx.collect(items.iter().map(|item| item.index))
}

fn sort_key(string: &[u8]) -> u64 {
    let mut key = [0; 8];
    match string.first_chunk() {
        Some(&bytes) => key = bytes,
        None => key[..string.len()].copy_from_slice(string),
    }
    key[KEY_BYTES] = string.len().min(KEY_BYTES + 1) as u8;
    u64::from_be_bytes(key)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Backend;
    use std::collections::BTreeMap;

    #[test]
    fn the_sort_keeps_the_first_of_each_string_in_order() {
        let endings: [&[u8]; 6] = [b"", b"\0", b"\0\0", b"\xff", b"a", b"\0a"];
        let strings: Vec<Vec<u8>> =
            (0..400).map(|index| [&vec![b'a'; index * 7 % 23][..], endings[index % 6]].concat()).collect();
        let mut firsts = BTreeMap::new();
        for (index, string) in strings.iter().enumerate() {
            firsts.entry(string).or_insert(index);
        }
        let sorted = sorted_distinct(&Call::new(Backend::portable()), strings.len(), &|index| &strings[index]);
        assert_eq!(sorted.ok(), Some(firsts.into_values().collect()));
    }
}
