//! Finds how much of a row can hold no match, so that the DFA starts after it.

use super::expression::Node;
use super::literals::Prefilter;
use crate::kernels::text::Case;
use memchr::memmem::Finder;

/// Each needle takes a search of its own.
const MOST_NEEDLES: usize = 3;
/// On the race's `regex` cohort, a search costs as much as stepping over this many bytes.
const WORTH_SEARCHING: usize = 64;

pub enum Skip {
    Nothing,
    /// A match ends where the row does, and has at most so many bytes.
    ToTail(usize),
    /// A match starts at most `lead` bytes before a needle.
    ToNeedle {
        needles: Vec<Finder<'static>>,
        lead: usize,
    },
}

impl Skip {
    pub fn new(node: &Node, prefilter: Option<&Prefilter>) -> Self {
        match (node.longest_match(), prefilter) {
            (Some(size), _) if node.is_anchored_at_end() => Self::ToTail(size),
            (_, Some(Prefilter { likes, needles, lead: Some(lead) }))
                if likes.case == Case::Sensitive && needles.len() <= MOST_NEEDLES =>
            {
                let needles = needles.iter().map(|needle| Finder::new(needle).into_owned()).collect();
                Self::ToNeedle { needles, lead: *lead }
            }
            _ => Self::Nothing,
        }
    }

    /// No match in `text` starts before this position.
    #[inline(always)]
    pub fn earliest_start(&self, text: &[u8]) -> usize {
        match self {
            Self::ToTail(size) => text.len().saturating_sub(*size),
            Self::ToNeedle { needles, lead } if text.len() > WORTH_SEARCHING * needles.len() => {
                let first = needles.iter().filter_map(|needle| needle.find(text)).min();
                first.map_or(text.len(), |first| first.saturating_sub(*lead))
            }
            _ => 0,
        }
    }
}
