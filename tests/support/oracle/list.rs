//! Long lists of patterns with no wildcard inside, matched by looking every part of a folded row up in a set.

use std::collections::{BTreeSet, HashSet};

use bitsieve::*;

use super::pattern::fold;

/// Characters as their code points and other bytes as negative numbers.
fn folded(text: &[u8], flags: u32) -> Vec<i32> {
    let byte = |&byte: &u8| if byte.is_ascii() { fold(byte.into(), flags) as i32 } else { -i32::from(byte) };
    if flags & (BSV_CASE_FOLD | BSV_CASE_LOWER) == 0 {
        return text.iter().map(byte).collect();
    }
    let mut units = Vec::new();
    for chunk in text.utf8_chunks() {
        units.extend(chunk.valid().chars().map(|letter| fold(letter, flags) as i32));
        units.extend(chunk.invalid().iter().map(byte));
    }
    units
}

pub struct Literals {
    kind: u32,
    flags: u32,
    members: HashSet<Vec<i32>>,
    lengths: BTreeSet<usize>,
}

impl Literals {
    pub fn new(kind: u32, texts: &[Vec<u8>], flags: u32) -> Self {
        let members: HashSet<_> = texts.iter().map(|text| folded(text, flags)).collect();
        Self { kind, flags, lengths: members.iter().map(Vec::len).collect(), members }
    }

    pub fn match_row(&self, row: &[u8]) -> bool {
        let row = folded(row, self.flags);
        self.lengths.range(..=row.len()).any(|&length| {
            let spare = row.len() - length;
            let mut starts = match self.kind {
                BSV_PATTERN_CONTAINS => 0..spare + 1,
                BSV_PATTERN_PREFIX => 0..1,
                BSV_PATTERN_SUFFIX => spare..spare + 1,
                _ => spare..1,
            };
            starts.any(|start| self.members.contains(&row[start..][..length]))
        })
    }
}
