//! Many exact texts, prefixes or suffixes, under one case rule.
//!
//! The plain method is a binary search, which folds a row as far as each comparison reads it. It is kept for members
//! too long to fold on the stack, and for when no hash table can be built. For the others, as much of a row is folded
//! as the longest needs, and that is looked up in a table.

use super::folded::{FoldedCharacters, folded_bytes};
use super::prefixes::{MOST_PREFIXES, Prefixes};
use crate::call::{Call, Result};
use crate::column::{Rows, Text, select};
use crate::kernels::membership::{AffixSet, ByteStrings, Side, StringSet, partition_point};
use crate::kernels::text::Case;
use std::fmt;

/// The most bytes of a row that are folded for a look-up.
const MOST_FOLDED: usize = 1024;
/// Room for those, for one more that shows a row to be longer, and for the last store to run over.
type FoldBuffer = [u8; MOST_FOLDED + 32];

/// What part of a row a member must equal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    Whole,
    Affix(Side),
}

impl Anchor {
    /// Where reading starts.
    fn side(self) -> Side {
        if let Self::Affix(side) = self { side } else { Side::Start }
    }
}

enum Table {
    Exact(StringSet),
    Affixes(AffixSet),
}

impl Table {
    fn new(cx: &Call, anchor: Anchor, members: ByteStrings) -> Result<Option<Self>> {
        match anchor {
            _ if members.is_empty() => Ok(None),
            Anchor::Whole => Ok(Some(Self::Exact(StringSet::hashed(cx, members)?))),
            Anchor::Affix(side) => Ok(AffixSet::new(cx, side, members)?.map(Self::Affixes)),
        }
    }

    #[inline(always)]
    fn matches(&self, text: Text) -> bool {
        match self {
            Self::Exact(set) => set.contains(text),
            Self::Affixes(set) => set.matches(text),
        }
    }
}

pub struct AnchoredSet {
    anchor: Anchor,
    case: Case,
    table: Option<Table>,
    /// The size of the table's longest member.
    longest: usize,
    /// The members that aren't in the table, as read from the anchor inwards, ascending.
    searched: ByteStrings,
    /// The members again, if they can serve as a pattern's prefixes.
    prefixes: Option<ByteStrings>,
}

impl AnchoredSet {
    /// `members` are folded. Exact texts ascend and are distinct; affixes come from [`Side::without_redundant`].
    pub fn new(cx: &Call, anchor: Anchor, case: Case, members: &ByteStrings) -> Result<Self> {
        Self::with_table_up_to(
            cx,
            anchor,
            case,
            members,
            if case == Case::Sensitive { usize::MAX } else { MOST_FOLDED },
        )
    }

    fn with_table_up_to(cx: &Call, anchor: Anchor, case: Case, members: &ByteStrings, size: usize) -> Result<Self> {
        let hashed = ByteStrings::collect(cx, members.iter().filter(|member| member.len() <= size))?;
        let longest = hashed.iter().map(<[u8]>::len).max().unwrap_or(0);
        let table = Table::new(cx, anchor, hashed)?;
        let others = members.iter().filter(|member| table.is_none() || member.len() > size);
        let searched = anchor.side().inwards(cx, &ByteStrings::collect(cx, others)?)?;
        let are_prefixes = case == Case::Sensitive && anchor.side() == Side::Start && members.len() <= MOST_PREFIXES;
        let prefixes = are_prefixes.then(|| ByteStrings::collect(cx, members.iter())).transpose()?;
        Ok(Self { anchor, case, table, longest, searched, prefixes })
    }

    pub fn add_prefixes(&self, cx: &Call, prefixes: &mut Prefixes) -> Result {
        match &self.prefixes {
            Some(members) => {
                members.iter().try_for_each(|bytes| prefixes.add(cx, bytes, self.anchor != Anchor::Whole))?
            }
            None => prefixes.add_unknown(),
        }
        Ok(())
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        let look_up = if self.case == Case::Sensitive { 15 } else { 30 };
        look_up + if self.searched.is_empty() { 0 } else { 200 }
    }

    /// The `live` rows that match a member.
    pub fn test_rows(&self, cx: &Call, rows: &Rows, live: u64) -> u64 {
        let found = match (&self.table, self.case) {
            (None, _) => 0,
            (Some(Table::Exact(set)), Case::Sensitive) => set.test_rows(cx, rows, live),
            (Some(Table::Affixes(set)), Case::Sensitive) => select!(rows, live, |_, text| set.matches(text)),
            (Some(table), _) => {
                let mut buffer: FoldBuffer = [0; _];
                select!(rows, live, |_, text| table.matches(self.fold(text, &mut buffer)))
            }
        };
        if self.searched.is_empty() {
            return found;
        }
        found | rows.select(live & !found, |_, text| self.search(text.bytes()))
    }

    /// The anchored side of `text`, folded: all of it, or more than the longest member.
    #[inline(always)]
    fn fold<'b>(&self, text: Text, buffer: &'b mut FoldBuffer) -> Text<'b> {
        let part = self.anchor.side().of(text, text.size.min(self.longest + 1));
        let (pieces, _) = part.padded.as_chunks::<16>();
        let whole_pieces = part.size.div_ceil(16);
        let is_ascii = if let Some(pieces) = pieces.get(..whole_pieces) {
            // Bytes past the row are folded too, which at worst sends it the slow way.
            let mut all_bytes = [0; 16];
            for (folded, piece) in buffer.as_chunks_mut().0.iter_mut().zip(pieces) {
                *folded = piece.map(|byte| byte.to_ascii_lowercase());
                all_bytes.iter_mut().zip(piece).for_each(|(all, byte)| *all |= byte);
            }
            u128::from_ne_bytes(all_bytes) & u128::from_ne_bytes([0x80; 16]) == 0
        } else {
            let folded = &mut buffer[..part.size];
            folded.copy_from_slice(part.bytes());
            folded.make_ascii_lowercase();
            folded.is_ascii()
        };
        if self.case.is_unicode() && !is_ascii {
            return self.fold_characters(text.bytes(), buffer);
        }
        Text { padded: buffer, size: part.size }
    }

    #[inline(never)]
    fn fold_characters<'b>(&self, text: &[u8], buffer: &'b mut FoldBuffer) -> Text<'b> {
        let side = self.anchor.side();
        // A suffix grows down from here.
        let end = MOST_FOLDED + 16;
        let mut size = 0;
        for (bytes, more) in (FoldedCharacters { case: self.case, side, rest: text }) {
            match side {
                Side::Start => buffer[size..][..4].copy_from_slice(&bytes),
                Side::End => {
                    let at_the_back = u32::from_le_bytes(bytes) << (32 - 8 * more);
                    buffer[end - size - 4..][..4].copy_from_slice(&at_the_back.to_le_bytes());
                }
            }
            size += more;
            if size > self.longest {
                break;
            }
        }
        Text { padded: &buffer[if side == Side::End { end - size } else { 0 }..], size }
    }

    /// No member is an affix of another, so only the last one that isn't above the text can be an affix of it.
    #[inline(never)]
    fn search(&self, text: &[u8]) -> bool {
        let read = || folded_bytes(self.case, self.anchor.side(), text);
        let after = partition_point(self.searched.len(), |index| self.searched.get(index).iter().copied().le(read()));
        after.checked_sub(1).map(|index| self.searched.get(index)).is_some_and(|member| {
            let compared = if self.anchor == Anchor::Whole { usize::MAX } else { member.len() };
            read().take(compared).eq(member.iter().copied())
        })
    }
}

impl fmt::Display for AnchoredSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let method = if self.table.is_some() { "hash table" } else { "binary search" };
        let members = match self.anchor {
            Anchor::Whole => "exact texts",
            Anchor::Affix(Side::Start) => "prefixes",
            Anchor::Affix(Side::End) => "suffixes",
        };
        write!(f, "{method} of {members}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Backend;

    #[test]
    fn the_binary_search_agrees_with_the_table() {
        let cx = Call::new(Backend::portable());
        let given = ["kak", "kaké", "ék", "aaé", "éaa", "kk"].map(str::as_bytes);
        let given = ByteStrings::collect(&cx, given.into_iter()).ok().expect("memory");
        for anchor in [Anchor::Whole, Anchor::Affix(Side::Start), Anchor::Affix(Side::End)] {
            let members =
                if let Anchor::Affix(side) = anchor { side.without_redundant(&cx, &given) } else { given.sorted(&cx) };
            let members = members.ok().expect("memory");
            let [hashed, searched] = [MOST_FOLDED, 0].map(|size| {
                AnchoredSet::with_table_up_to(&cx, anchor, Case::Fold, &members, size).ok().expect("memory")
            });
            let table = hashed.table.as_ref().expect("a table");
            let mut matches = 0;
            for number in 0..1024 {
                let text: String = (0..5).map(|place| ["", "A", "\u{212a}", "É"][number >> (2 * place) & 3]).collect();
                let found = table.matches(hashed.fold(Text::exact(text.as_bytes()), &mut [0; _]));
                assert_eq!(searched.search(text.as_bytes()), found, "{anchor:?} of {text}");
                matches += usize::from(found);
            }
            assert!((40..500).contains(&matches), "{matches}");
        }
    }
}
