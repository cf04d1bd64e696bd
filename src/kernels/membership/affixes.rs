//! Whether a text starts, or ends, with any member of a list.
//!
//! The plain method is a hash look-up for each length that a member has. Here each look-up says which length to try
//! next, so most texts take one. The table holds each member, and also the affixes at which a search passes on its
//! way there. For the prefixes `ab`, `cde` and `cdfgh`:
//!
//! | key | says |
//! |---|---|
//! | `ab`, `cde`, `cdfgh` | a member |
//! | `cd` | try 3 bytes |
//! | `cdf` | try 5 bytes |
//!
//! A search starts at the shortest length, 2. Each key that isn't a member leads straight to one that is, so there
//! are at most two keys a member.

use super::byte_strings::ByteStrings;
use super::string_table::{Place, StringTable, are_equal};
use crate::call::{Call, Result};
use crate::column::Text;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Start,
    End,
}

impl Side {
    /// The `size` bytes on this side of a text that has as many.
    #[inline(always)]
    pub fn of(self, text: Text, size: usize) -> Text {
        let skipped = if self == Self::End { text.size - size } else { 0 };
        Text { padded: &text.padded[skipped..], size }
    }

    /// A copy that reads from this side inwards. Doing it twice gives the strings back.
    pub fn inwards(self, cx: &Call, strings: &ByteStrings) -> Result<ByteStrings> {
        let mut copies = ByteStrings::default();
        let mut copy = Vec::new();
        for string in strings.iter() {
            copy.clear();
            cx.extend(&mut copy, string)?;
            if self == Self::End {
                copy.reverse();
            }
            copies.push(cx, &copy)?;
        }
        Ok(copies)
    }

    /// Drops each of `affixes` that has another as its own affix. Those that share an affix become neighbours.
    pub fn without_redundant(self, cx: &Call, affixes: &ByteStrings) -> Result<ByteStrings> {
        let sorted = self.inwards(cx, affixes)?.sorted(cx)?;
        let mut kept = ByteStrings::default();
        let mut last_kept = None;
        for affix in sorted.iter() {
            if !last_kept.is_some_and(|shorter| affix.starts_with(shorter)) {
                kept.push(cx, affix)?;
                last_kept = Some(affix);
            }
        }
        self.inwards(cx, &kept)
    }
}

pub struct AffixSet {
    side: Side,
    members: ByteStrings,
    shortest: usize,
    /// From a key to the shortest member that has it as an affix, whose size is the next to try.
    table: StringTable,
}

impl AffixSet {
    /// `members` come from [`Side::without_redundant`], and have under 4 GiB. `None` if no table could be built.
    pub fn new(cx: &Call, side: Side, members: ByteStrings) -> Result<Option<Self>> {
        let size_of = |member: usize| members.extent(member).len();
        let affix = |member: usize, size| side.of(members.text_at(members.extent(member).start, size_of(member)), size);
        let shortest_of = |group: Range<usize>| group.min_by_key(|&member| size_of(member));

        let Some(shortest) = shortest_of(0..members.len()).map(size_of) else { return Ok(None) };
        // Each key as its size and the member that it leads to.
        let mut keys = Vec::new();
        // Members that a search has not yet told apart, and the size that it tries next.
        let mut groups = cx.collect([(0..members.len(), shortest)])?;
        while let Some((mut group, size)) = groups.pop() {
            while let Some(first) = group.next() {
                let alike = group.clone().take_while(|&other| are_equal(affix(first, size), affix(other, size)));
                group.start += alike.count();
                let target = shortest_of(first..group.start).unwrap_or(first);
                cx.push(&mut keys, (size as u32, target as u32))?;
                if size_of(target) > size {
                    cx.push(&mut groups, (first..group.start, size_of(target)))?;
                }
            }
        }
        let item = |index: usize| {
            let (size, target) = keys[index];
            let extent = members.extent(target as usize);
            (affix(target as usize, size as usize), Place { start: extent.start as u32, size: extent.len() as u32 })
        };
        let table = StringTable::new(cx, keys.len(), &item)?;
        Ok(table.map(|table| Self { side, members, shortest, table }))
    }

    /// Whether a member is an affix of `text`.
    #[inline(always)]
    pub fn matches(&self, text: Text) -> bool {
        let mut size = self.shortest;
        while size <= text.size {
            let affix = self.side.of(text, size);
            let hash = self.table.hash(affix);
            let entry = self.table.nearest(hash);
            // Only a member is compared. A text that shares another key's hash just takes more look-ups to fail.
            let next_size = if entry.hash == hash { entry.place.size as usize } else { 0 };
            if next_size <= size {
                return next_size == size
                    && entry.hash == hash
                    && are_equal(affix, self.members.text_at(entry.place.start as usize, size));
            }
            size = next_size;
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Backend;

    #[test]
    fn every_short_text_is_answered_as_by_each_member_in_turn() {
        let cx = Call::new(Backend::portable());
        let spell = |number: u32| format!("{number:b}").as_bytes()[1..].to_vec();
        let given: Vec<_> = [9, 9, 19, 22, 28, 61, 63, 100, 127, 200, 333, 700].map(spell).into();
        let list = ByteStrings::collect(&cx, given.iter().map(Vec::as_slice)).ok().expect("memory");
        for side in [Side::Start, Side::End] {
            let members = side.without_redundant(&cx, &list).ok().expect("memory");
            assert!(members.len() < given.len() - 1);
            let set = AffixSet::new(&cx, side, members).ok().flatten().expect("a table");
            for text in (1..4096).map(spell) {
                let has =
                    |affix: &Vec<u8>| if side == Side::End { text.ends_with(affix) } else { text.starts_with(affix) };
                assert_eq!(set.matches(Text::exact(&text)), given.iter().any(has), "{side:?} of {text:?}");
            }
        }
    }
}
