//! A run of bytes to match, in which some bits may be ignored.
//!
//! The cases of a character mostly have one length and differ in a few bits, so ignoring those bits lets vectors
//! match any case. Where that admits other characters too, they are checked after. The few cases of another
//! length, such as the Kelvin sign for `k`, are left to the literal's [`Spelling`].

use super::characters::{Alphabet, Spelling, encode};
use crate::call::{Call, Result};
use crate::simd::ByteTest;
use std::borrow::Cow;

/// One byte of a literal, which a search tests at every position.
#[derive(Clone, Copy, Default)]
pub struct Probe {
    pub offset: usize,
    pub test: ByteTest,
}

/// Up to eight bytes of a literal, little-endian.
#[derive(Clone, Copy, Default)]
pub struct Word {
    pub value: u64,
    pub care: u64,
}

/// A character whose ignored bits admit more than its cases.
struct Loose {
    offset: usize,
    size: usize,
    cases: [u32; 4],
}

pub struct Literal<'a> {
    /// With the ignored bits set.
    pub bytes: Cow<'a, [u8]>,
    /// Empty if no bit is ignored.
    ignore: Vec<u8>,
    loose: Vec<Loose>,
    /// The first and the last eight bytes.
    ends: [Word; 2],
    /// The first twelve bytes, as [`Literal::four_bytes`] gives them, if there are no more. Else the first four.
    pub quarters: [(u32, u32); 3],
    /// Rarest first. With fewer than four bytes, the last repeats.
    pub probes: [Probe; 4],
    pub spelling: Spelling,
}

impl<'a> Literal<'a> {
    pub fn borrowed(bytes: &'a [u8]) -> Self {
        Self::assemble(bytes.into(), Vec::new(), Vec::new(), Spelling::NONE)
    }

    /// Any byte above ASCII.
    pub fn high_byte(cx: &Call) -> Result<Self> {
        Ok(Self::assemble(Cow::Borrowed(&[0xff]), cx.filled(0x7f, 1)?, Vec::new(), Spelling::NONE).searchable())
    }

    /// `on_odd` is told the first two bytes of each case that has another length.
    pub fn new(cx: &Call, text: &[u8], alphabet: Alphabet, mut on_odd: impl FnMut([u8; 2]) -> Result) -> Result<Self> {
        let (mut bytes, mut ignore, mut loose) = (Vec::new(), Vec::new(), Vec::new());
        if alphabet == Alphabet::BYTES {
            return Ok(Self::assemble(cx.copied(text)?.into(), ignore, loose, Spelling::NONE).searchable());
        }
        let spelling = Spelling::new(cx, alphabet, text)?;
        for unit in spelling.units() {
            let (own, size) = encode(unit);
            let own = u32::from_le_bytes(own);
            let (mut cases, mut count, mut differing) = ([own; 4], 1, 0);
            for (other, other_size) in alphabet.case.variants(unit).map(encode) {
                if other_size == size {
                    cases[count] = u32::from_le_bytes(other);
                    (differing, count) = (differing | own ^ cases[count], count + 1);
                } else {
                    on_odd([other[0], other[1]])?;
                }
            }
            if count != 1 << differing.count_ones() {
                cx.push(&mut loose, Loose { offset: bytes.len(), size, cases })?;
            }
            cx.extend(&mut bytes, &(own | differing).to_le_bytes()[..size])?;
            cx.extend(&mut ignore, &differing.to_le_bytes()[..size])?;
        }
        if ignore.iter().all(|&bits| bits == 0) {
            ignore = Vec::new();
        }
        Ok(Self::assemble(bytes.into(), ignore, loose, spelling).searchable())
    }

    fn assemble(bytes: Cow<'a, [u8]>, ignore: Vec<u8>, loose: Vec<Loose>, spelling: Spelling) -> Self {
        let (ends, quarters, probes) = Default::default();
        let mut literal = Self { bytes, ignore, loose, ends, quarters, probes, spelling };
        literal.ends = [literal.word(0), literal.word(literal.len().saturating_sub(8))];
        for index in 0..if literal.len() <= 12 { literal.len().div_ceil(4) } else { 1 } {
            literal.quarters[index] = literal.four_bytes(4 * index);
        }
        literal
    }

    /// Chooses the probes: rare bytes, unlike each other and apart, since neighbours come together.
    pub fn searchable(mut self) -> Self {
        // A repeat of a byte is seldom the better choice, so a long literal offers each only once.
        let (mut choices, mut count, mut seen) = ([(0, 0); 48], 0, [false; 256]);
        for (offset, &byte) in (0..u32::MAX).zip(&*self.bytes) {
            if count < choices.len() && (!std::mem::replace(&mut seen[usize::from(byte)], true) || offset < 8) {
                (choices[count], count) = ((commonness(self.byte(offset as usize)), offset), count + 1);
            }
        }
        let choices = &mut choices[..count];
        for index in 0..4 {
            let Some(&(_, offset)) = choices.iter().min_by_key(|(cost, _)| *cost) else { break };
            self.probes[index] = Probe { offset: offset as usize, test: self.byte(offset as usize) };
            for (cost, other) in &mut *choices {
                const BY_DISTANCE: [u32; 14] = [1000, 12, 6, 4, 3, 2, 2, 1, 1, 1, 1, 1, 1, 0];
                let is_alike = *other != offset && self.bytes[*other as usize] == self.bytes[offset as usize];
                *cost += if is_alike { 100 } else { BY_DISTANCE[other.abs_diff(offset).min(13) as usize] };
            }
        }
        self
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    #[inline(always)]
    pub fn ignores_bits(&self) -> bool {
        !self.ignore.is_empty()
    }

    /// Whether matching its first `bytes` bytes, or that many probes, proves a match.
    #[inline(always)]
    pub fn is_settled_by(&self, bytes: usize) -> bool {
        self.len() <= bytes && self.loose.is_empty()
    }

    /// Lower for a literal that fewer rows are likely to hold.
    pub fn commonness(&self) -> u32 {
        let probes = self.probes.iter().enumerate();
        probes.map(|(index, probe)| if index < self.len() { commonness(probe.test) } else { 100 }).sum::<u32>()
            - self.len().min(12) as u32
    }

    fn byte(&self, offset: usize) -> ByteTest {
        ByteTest { value: self.bytes[offset], ignore: self.ignore.get(offset).copied().unwrap_or(0) }
    }

    fn word(&self, offset: usize) -> Word {
        (offset..self.len().min(offset + 8)).rev().map(|at| self.byte(at)).fold(Word::default(), |word, byte| Word {
            value: word.value << 8 | u64::from(byte.value),
            care: word.care << 8 | u64::from(!byte.ignore),
        })
    }

    /// The value and the bits that matter of four bytes from `offset`, which lie in the first or the last eight.
    #[inline(always)]
    pub fn four_bytes(&self, offset: usize) -> (u32, u32) {
        let (word, skipped) =
            if offset <= 4 { (self.ends[0], offset) } else { (self.ends[1], offset - self.len().saturating_sub(8)) };
        (((word.value & word.care) >> (8 * skipped)) as u32, (word.care >> (8 * skipped)) as u32)
    }

    #[inline(always)]
    pub fn check(&self) -> Check<'_> {
        Check { literal: self, ends: self.ends, reach: self.len().max(8), doubt: u64::from(!self.is_settled_by(16)) }
    }

    #[inline(never)]
    fn starts_in_full(&self, text: &[u8]) -> bool {
        let text = &text[..self.len()];
        if !self.ignores_bits() {
            return *text == *self.bytes;
        }
        let is_a_case = |loose: &Loose| {
            let bytes = text[loose.offset..][..loose.size].iter().rev();
            loose.cases.contains(&bytes.fold(0, |word, &byte| word << 8 | u32::from(byte)))
        };
        let differences =
            text.iter().zip(&self.ignore).zip(&*self.bytes).map(|((byte, ignore), value)| (byte | ignore) ^ value);
        differences.fold(0, |any, difference| any | difference) == 0 && self.loose.iter().all(is_a_case)
    }
}

/// What confirms a match of a literal, copied out so that a loop keeps it in registers.
#[derive(Clone, Copy)]
pub struct Check<'a> {
    literal: &'a Literal<'a>,
    ends: [Word; 2],
    /// Where the last eight bytes end.
    reach: usize,
    /// 1 if a text can agree with both ends and not match, or else 0.
    doubt: u64,
}

impl Check<'_> {
    /// Whether `text`, which is at least as long, starts with the literal. Up to 16 bytes, no branch depends on it.
    #[inline(always)]
    pub fn starts(&self, text: &[u8]) -> bool {
        match self.ends_differ(text, 0) {
            Some(difference) if difference >= self.doubt => difference == 0,
            _ => self.literal.starts_in_full(text),
        }
    }

    /// Errs toward true for a literal that 16 bytes don't settle, and in the last eight bytes of `text`.
    #[inline(always)]
    pub fn may_start(&self, text: &[u8], at: usize) -> bool {
        self.ends_differ(text, at).unwrap_or(0) == 0
    }

    /// The bits in which the first and the last eight bytes differ from those at `at`, if there are that many.
    #[inline(always)]
    fn ends_differ(&self, text: &[u8], at: usize) -> Option<u64> {
        let differs = |word: Word, bytes: &[u8; 8]| (u64::from_le_bytes(*bytes) ^ word.value) & word.care;
        if at >= (text.len() + 1).saturating_sub(self.reach) {
            return None;
        }
        let own = &text[at..][..self.reach];
        Some(differs(self.ends[0], own.first_chunk()?) | differs(self.ends[1], own.last_chunk()?))
    }
}

/// A rough rank, 4 to 100, of how often text holds a byte. A wrong guess costs only time: searches add probes.
fn commonness(test: ByteTest) -> u32 {
    const RANKS: [u8; 256] = {
        let descending = b" etaoinsrl0c1dhu2m.p/gf-3b5y4w,6v879k:_ASTECMIRNOPLDx\"B=FGHUWj()zq";
        let (mut ranks, mut index) = ([4; 256], 0);
        while index < descending.len() {
            ranks[descending[index] as usize] = 76 - index as u8;
            index += 1;
        }
        // In text that has them at all, a few lead bytes start every character.
        while index < 256 {
            if index >= 0x80 {
                ranks[index] = if index < 0xc0 { 40 } else { 80 };
            }
            index += 1;
        }
        ranks
    };
    (u32::from(RANKS[usize::from(test.value)]) + 10 * test.ignore.count_ones().saturating_sub(1)).min(100)
}
