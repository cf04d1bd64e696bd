//! What the matches of a pattern start with, from which statistics can decide it.

use crate::call::{Call, Result};

/// Pruning tries each prefix on each zone, so a pattern with more has none.
pub const MOST_PREFIXES: usize = 64;

/// Bytes that a match of a pattern may start with.
pub struct PatternPrefix<'a> {
    pub bytes: &'a [u8],
    /// Every text that starts with them matches.
    pub is_sufficient: bool,
}

/// The prefixes of the members of an OR.
#[derive(Default)]
pub struct Prefixes {
    known: Vec<(Vec<u8>, bool)>,
    is_incomplete: bool,
}

impl Prefixes {
    pub fn add(&mut self, cx: &Call, bytes: &[u8], is_sufficient: bool) -> Result {
        if self.is_incomplete || bytes.is_empty() && !is_sufficient || self.known.len() == MOST_PREFIXES {
            self.add_unknown();
            return Ok(());
        }
        cx.push(&mut self.known, (cx.copied(bytes)?, is_sufficient))
    }

    /// For a member whose matches may start with anything.
    pub fn add_unknown(&mut self) {
        *self = Self { known: Vec::new(), is_incomplete: true };
    }

    /// Empty unless every match starts with one of them.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = PatternPrefix<'_>> {
        self.known.iter().map(|(bytes, is_sufficient)| PatternPrefix { bytes, is_sufficient: *is_sufficient })
    }
}
