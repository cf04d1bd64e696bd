//! Gives each character a one-byte symbol, so that a Unicode class takes one step of a DFA.
//!
//! A DFA over bytes needs hundreds of states for each `\pL`, and `\pL{20}` is out of its reach. But that expression
//! tells only two kinds of non-ASCII character apart. So ASCII stands for itself, which keeps the assertions working,
//! and other characters share a symbol if no class tells them apart.

use super::dialect::INVALID;
use super::expression::{Node, holds};
use crate::call::{Call, Result};
use regex_syntax::hir::{ClassBytes, ClassBytesRange, ClassUnicode};

/// The symbol of the characters that are in no class, and the first that is not ASCII.
const UNMATCHED: u8 = 0x80;
/// A bit for each fits a `u64`.
const MOST_CLASSES: usize = 64;
/// Characters of up to two bytes are looked up directly.
const TABULATED: u32 = 0x800;

pub struct Alphabet {
    tabulated: Vec<u8>,
    /// Where each run of characters with one symbol starts, from U+0080.
    run_starts: Vec<u32>,
    run_symbols: Vec<u8>,
    /// A character for each symbol after [`UNMATCHED`].
    examples: Vec<u32>,
}

impl Alphabet {
    /// `None` if the classes tell too many characters apart.
    pub fn new(cx: &Call, node: &Node) -> Result<Option<Self>> {
        let mut classes = Vec::<ClassUnicode>::new();
        let has_too_many = node.any(&mut |node| {
            if let Node::Class(class) = node
                && !class.is_ascii()
                && !classes.contains(class)
            {
                classes.push(class.clone());
            }
            classes.len() > MOST_CLASSES
        });
        if has_too_many {
            return Ok(None);
        }
        let ranges = classes.iter().flat_map(ClassUnicode::iter);
        let edges = ranges.flat_map(|range| [range.start().into(), u32::from(range.end()) + 1]);
        let mut run_starts = cx.collect(edges.filter(|&edge| edge > 0x80).chain([0x80, INVALID]))?;
        run_starts.sort_unstable();
        run_starts.dedup();

        let mut alphabet = Self { tabulated: Vec::new(), run_starts, run_symbols: Vec::new(), examples: Vec::new() };
        let mut memberships = vec![0];
        for &code in &alphabet.run_starts {
            let membership = classes.iter().fold(0, |bits, class| bits << 1 | u64::from(holds(class.ranges(), code)));
            let index = memberships.iter().position(|&known| known == membership).unwrap_or(memberships.len());
            if index == memberships.len() {
                memberships.push(membership);
                cx.push(&mut alphabet.examples, code)?;
            }
            let Ok(symbol) = u8::try_from(usize::from(UNMATCHED) + index) else { return Ok(None) };
            cx.push(&mut alphabet.run_symbols, symbol)?;
        }
        alphabet.tabulated = cx.collect((0..0x80).chain((0x80..TABULATED).map(|code| alphabet.search(code))))?;
        Ok(Some(alphabet))
    }

    #[inline(always)]
    pub fn symbol(&self, code: u32) -> u8 {
        self.tabulated.get(code as usize).copied().unwrap_or_else(|| self.search(code))
    }

    fn search(&self, code: u32) -> u8 {
        self.run_symbols[self.run_starts.partition_point(|&start| start <= code) - 1]
    }

    /// The symbols of the members of one of the expression's classes.
    pub fn symbols(&self, class: &ClassUnicode) -> ClassBytes {
        let ascii = (0..UNMATCHED).map(|symbol| (symbol.into(), symbol));
        let examples = ascii.chain(self.examples.iter().copied().zip(UNMATCHED + 1..=u8::MAX));
        let members = examples.filter(|&(code, _)| holds(class.ranges(), code));
        ClassBytes::new(members.map(|(_, symbol)| ClassBytesRange::new(symbol, symbol)))
    }
}
