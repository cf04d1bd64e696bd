//! Choosing the bytes of a literal that a search tests first. The rarer they are, the fewer false candidates it meets.

use crate::simd::ByteTest;

pub const MOST_PROBES: usize = 4;

/// One byte of a literal, which a search tests at every position of the text.
#[derive(Clone, Copy, Default)]
pub struct Probe {
    offset: u16,
    pub test: ByteTest,
}

impl Probe {
    /// Where the byte is in the literal.
    #[inline(always)]
    pub fn offset(self) -> usize {
        self.offset.into()
    }
}

/// The score of the commonest bytes. A score counts roughly how many other bytes of ordinary text are rarer.
pub const COMMONEST: u32 = 100;

/// Probes are chosen from this many bytes of a literal, which bounds the time that an uncompiled search spends here.
const MOST_CHOICES: usize = 48;
/// Past this offset, a byte that the literal has had already is not offered again.
const REPEATS_OFFERED_BEFORE: u16 = 8;
/// What a choice loses by lying so far from a probe. Neighbours come together, as `th` do, so the second says little.
/// Set by the `contains` and `wide-strings` cohorts.
const PENALTY_BY_DISTANCE: [u32; 14] = [10 * COMMONEST, 12, 6, 4, 3, 2, 2, 1, 1, 1, 1, 1, 1, 0];

/// The probes of a literal with these bytes, best first. With fewer bytes than probes, some repeat.
pub fn choose_probes(bytes: impl Iterator<Item = ByteTest>) -> [Probe; MOST_PROBES] {
    let mut choices = [(Probe::default(), 0); MOST_CHOICES];
    let mut count = 0;
    let mut is_offered = [false; 256];
    for (offset, test) in (0..=u16::MAX).zip(bytes) {
        let is_repeat = &mut is_offered[usize::from(test.value)];
        if *is_repeat && offset >= REPEATS_OFFERED_BEFORE {
            continue;
        }
        *is_repeat = true;
        choices[count] = (Probe { offset, test }, commonness(test));
        count += 1;
        if count == MOST_CHOICES {
            break;
        }
    }
    let choices = &mut choices[..count];
    let mut probes = [Probe::default(); MOST_PROBES];
    for probe in &mut probes {
        let Some(&(best, _)) = choices.iter().min_by_key(|(_, score)| *score) else { break };
        *probe = best;
        for (other, score) in &mut *choices {
            let distance = other.offset().abs_diff(best.offset());
            let is_same_byte = distance != 0 && other.test.value == best.test.value;
            *score +=
                if is_same_byte { COMMONEST } else { PENALTY_BY_DISTANCE.get(distance).copied().unwrap_or_default() };
        }
    }
    probes
}

/// How often text passes `test`, up to [`COMMONEST`]. A wrong guess costs only time, since a search that meets many
/// false candidates adds probes.
///
/// ASCII is ranked by the byte frequencies that `regex-syntax` publishes for choosing prefilters. Other bytes are
/// scored for the text that a literal with them is meant for, where they are common.
pub fn commonness(test: ByteTest) -> u32 {
    /// Lower ranks are all rare enough.
    const FIRST_COMMON_RANK: u8 = 180;
    /// The 64 continuation bytes share the letters of a script between them.
    const CONTINUATION_BYTE: u8 = 40;
    /// One or two lead bytes start every letter of a script.
    const LEAD_BYTE: u8 = 80;
    /// Ignoring one bit only adds the other case. Each further bit doubles the bytes that pass.
    const EACH_FURTHER_IGNORED_BIT: u32 = 10;

    let score = match test.value {
        ..0x80 => regex_syntax::hir::literal::rank(test.value).saturating_sub(FIRST_COMMON_RANK),
        0x80..0xc0 => CONTINUATION_BYTE,
        0xc0.. => LEAD_BYTE,
    };
    (u32::from(score) + EACH_FURTHER_IGNORED_BIT * test.ignore.count_ones().saturating_sub(1)).min(COMMONEST)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offsets(literal: &str) -> [usize; MOST_PROBES] {
        choose_probes(literal.bytes().map(|value| ByteTest { value, ignore: 0 })).map(Probe::offset)
    }

    #[test]
    fn the_rarest_byte_comes_first() {
        assert_eq!(offsets("the quest")[0], 4);
        assert_eq!(offsets(&format!("{0}b{0}", "a".repeat(2000)))[0], 2000);
    }

    /// A search relies on this when it takes a position that passes as many probes as there are bytes for a match.
    #[test]
    fn a_short_literal_has_each_byte_probed_before_any_repeats() {
        for literal in ["e", "ee", "eQe", "eeee", "QQ e", "éé"] {
            let mut first = offsets(literal)[..literal.len()].to_vec();
            first.sort_unstable();
            assert!(first.into_iter().eq(0..literal.len()), "{literal}");
        }
    }
}
