//! Sets of code points. The expressions of a list share one pool of them, which holds each once.

use super::byte_set::ByteSet;
use super::encoding::{Encoding, LAST_CODE, OVERLONG, REPLACEMENT};
use crate::call::{Call, Result};
use foldhash::fast::FixedState;
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::ops::Range;

/// A first and a last code point. Surrogates count like any others, so that negating needs no care for them.
pub type Span = (u32, u32);

/// Whether sorted `spans` hold a code point.
#[inline]
pub fn holds(spans: &[Span], code: u32) -> bool {
    spans.get(spans.partition_point(|&(_, last)| last < code)).is_some_and(|&(first, _)| first <= code)
}

pub fn count(spans: &[Span]) -> usize {
    spans.iter().map(|(first, last)| (last - first + 1) as usize).sum()
}

pub fn members(spans: &[Span]) -> impl Iterator<Item = u32> {
    spans.iter().flat_map(|&(first, last)| first..=last)
}

/// Sorts `spans`, and joins those that touch.
pub fn normalize(spans: &mut Vec<Span>) {
    spans.sort_unstable();
    spans.dedup_by(|next, kept| {
        let touches = next.0 <= kept.1 + 1;
        if touches {
            kept.1 = kept.1.max(next.1);
        }
        touches
    });
}

pub fn negate(cx: &Call, mut spans: Vec<Span>) -> Result<Vec<Span>> {
    normalize(&mut spans);
    let starts = [0].into_iter().chain(spans.iter().map(|(_, last)| last + 1));
    let ends = spans.iter().map(|&(first, _)| first).chain([LAST_CODE + 1]);
    cx.collect(starts.zip(ends).filter(|(start, end)| start < end).map(|(start, end)| (start, end - 1)))
}

pub fn subtract(cx: &Call, spans: Vec<Span>, others: &[Span]) -> Result<Vec<Span>> {
    let mut outside = negate(cx, spans)?;
    cx.extend(&mut outside, others)?;
    negate(cx, outside)
}

/// Bounds on the text that a part of an expression matches.
#[derive(Clone, Copy)]
pub struct Extent {
    /// It has no others.
    pub bytes: ByteSet,
    pub least: usize,
    /// `usize::MAX` if there is no bound.
    pub most: usize,
}

impl Extent {
    pub const EMPTY: Self = Self { bytes: ByteSet::EMPTY, least: 0, most: 0 };

    pub fn then(self, next: Self) -> Self {
        let least = self.least.saturating_add(next.least);
        Self { bytes: self.bytes | next.bytes, least, most: self.most.saturating_add(next.most) }
    }

    pub fn or(self, other: Self) -> Self {
        Self { bytes: self.bytes | other.bytes, least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    pub fn repeated(self, min: u32, max: Option<u32>) -> Self {
        let most = self.most.saturating_mul(max.map_or(usize::MAX, |max| max as usize));
        Self { bytes: self.bytes, least: self.least.saturating_mul(min as usize), most }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClassId(u32);

struct Class {
    /// A bit for each ASCII member.
    ascii: u128,
    /// Its part of [`Classes::spans`].
    spans: Range<usize>,
    extent: Extent,
}

pub struct Classes {
    pub encoding: Encoding,
    spans: Vec<Span>,
    classes: Vec<Class>,
    /// By the hash of their spans. Of two that collide only the last is found, which costs just memory.
    known: HashMap<u64, ClassId, FixedState>,
}

impl Classes {
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, spans: Vec::new(), classes: Vec::new(), known: HashMap::default() }
    }

    pub fn add(&mut self, cx: &Call, mut spans: Vec<Span>) -> Result<ClassId> {
        normalize(&mut spans);
        if self.encoding == Encoding::Latin1 {
            spans.retain(|&(first, _)| first <= 0xFF);
        }
        match (self.encoding, spans.last_mut()) {
            (Encoding::Latin1, Some((_, last))) => *last = (*last).min(0xFF),
            (Encoding::Utf8, Some((..=0x80, last @ LAST_CODE))) => *last = OVERLONG,
            _ => {}
        }
        let hash = self.known.hasher().hash_one(&spans);
        if let Some(&id) = self.known.get(&hash).filter(|&&id| self.spans(id) == spans) {
            return Ok(id);
        }
        let id = ClassId(self.classes.len() as u32);
        let ascii = members(&spans).take_while(|&code| code < 0x80).fold(0, |bits, code| bits | 1 << code);
        let start = self.spans.len();
        cx.extend(&mut self.spans, &spans)?;
        let extent = extent_of(self.encoding, &spans, ascii);
        cx.push(&mut self.classes, Class { ascii, spans: start..self.spans.len(), extent })?;
        self.known.try_reserve(1).map_err(|_| cx.out_of_memory())?;
        self.known.insert(hash, id);
        Ok(id)
    }

    #[inline]
    pub fn spans(&self, id: ClassId) -> &[Span] {
        &self.spans[self.classes[id.0 as usize].spans.clone()]
    }

    pub fn ascii(&self, id: ClassId) -> u128 {
        self.classes[id.0 as usize].ascii
    }

    pub fn extent(&self, id: ClassId) -> Extent {
        self.classes[id.0 as usize].extent
    }

    /// Those of every class, one class after another.
    pub fn all_spans(&self) -> &[Span] {
        &self.spans
    }

    /// Whether invalid sequences match it too, and so bytes that spell none of its members.
    pub fn matches_invalid(&self, id: ClassId) -> bool {
        matches_invalid(self.encoding, self.spans(id))
    }
}

fn matches_invalid(encoding: Encoding, spans: &[Span]) -> bool {
    holds(spans, if encoding == Encoding::LossyUtf8 { REPLACEMENT } else { OVERLONG })
}

fn extent_of(encoding: Encoding, spans: &[Span], ascii: u128) -> Extent {
    let least = spans.first().map_or(1, |&(first, _)| encoding.size(first));
    let most = spans.last().map_or(1, |&(_, last)| encoding.size(last));
    let mut bytes = ByteSet::of_ascii(ascii);
    if matches_invalid(encoding, spans) {
        return Extent { bytes: bytes | ByteSet::of(0x80..=0xFF), least: 1, most };
    }
    let lead = |code: u32| encoding.encode(code.max(0x80)).0[0];
    for &(first, last) in spans.iter().filter(|&&(_, last)| last >= 0x80) {
        bytes = bytes | ByteSet::of(lead(first)..=lead(last));
    }
    if most > 1 {
        bytes = bytes | ByteSet::of(0x80..=0xBF);
    }
    Extent { bytes, least, most }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Backend;

    #[test]
    fn negating_keeps_the_neighbours_of_the_surrogates_out() {
        let cx = Call::new(Backend::portable());
        let negated = negate(&cx, vec![(0xE000, 0xFFFD), (0, 9), (5, 0xD7FF)]).ok();
        assert_eq!(negated, Some(vec![(0xD800, 0xDFFF), (0xFFFE, LAST_CODE)]));
    }
}
