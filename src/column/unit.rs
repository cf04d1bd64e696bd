//! What the integers of a column count: a decimal's scale, or a kind of time and its resolution.

use std::cmp::Ordering;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimeKind {
    Date,
    Time,
    Timestamp,
    ZonedTimestamp,
    Duration,
}

/// From the coarsest.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Resolution {
    Days,
    Seconds,
    Milliseconds,
    Microseconds,
    Nanoseconds,
}

/// The meaning of a unit's code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// In the unit of the other operand.
    Raw,
    /// Not known until a batch comes. Checks let it pass, and are made again with the batch's units.
    FromBatch,
    /// A whole number that the caller didn't tag: an integer column of an Arrow batch, a year or a length. Against a
    /// decimal it has scale 0, and otherwise it passes for raw.
    Whole,
    Decimal(i16),
    /// A quotient that was truncated to this scale.
    Quotient(i16),
    Temporal(TimeKind, Resolution),
    /// Of two points in time. It passes both for a duration and for their own kind.
    Difference(TimeKind, Resolution),
    /// The caller's own, which equals only itself.
    Opaque(u32),
}

const TIME_KINDS: [TimeKind; 5] =
    [TimeKind::Date, TimeKind::Time, TimeKind::Timestamp, TimeKind::ZonedTimestamp, TimeKind::Duration];
const RESOLUTIONS: [Resolution; 5] = [
    Resolution::Days,
    Resolution::Seconds,
    Resolution::Milliseconds,
    Resolution::Microseconds,
    Resolution::Nanoseconds,
];

// A code has its kind in the high half and its parameter in the low one. These two kinds are the header's.
const DECIMAL_KIND: u32 = 0x801;
const FIRST_TIME_KIND: u32 = 0x802;
// No caller can give a parameter with no kind, so those codes are free for the units that only arise inside.
const FROM_BATCH: u32 = 1;
const WHOLE: u32 = 2;
const FIRST_DIFFERENCE: u32 = 0x100;
const FIRST_QUOTIENT: u32 = 0x8000;

impl Unit {
    /// The largest scale, of either sign, that a computed decimal may have.
    pub const MAX_SCALE: i16 = 0x3fff;

    pub fn of(code: u32) -> Self {
        let kind = code >> 16;
        let parameter = code as u16;
        let known = match code {
            0 => Some(Self::Raw),
            FROM_BATCH => Some(Self::FromBatch),
            WHOLE => Some(Self::Whole),
            FIRST_DIFFERENCE..FIRST_QUOTIENT => {
                let index = (code - FIRST_DIFFERENCE) as usize;
                let resolution = RESOLUTIONS[index % RESOLUTIONS.len()];
                TIME_KINDS.get(index / RESOLUTIONS.len()).map(|&kind| Self::Difference(kind, resolution))
            }
            FIRST_QUOTIENT..=0xffff => Some(Self::Quotient((code - FIRST_QUOTIENT) as i16 - Self::MAX_SCALE)),
            _ if kind == DECIMAL_KIND => Some(Self::Decimal(parameter as i16)),
            _ => Self::temporal(kind, parameter),
        };
        known.unwrap_or(Self::Opaque(code))
    }

    fn temporal(kind: u32, digits: u16) -> Option<Self> {
        let kind = *TIME_KINDS.get(kind.wrapping_sub(FIRST_TIME_KIND) as usize)?;
        let resolution = match (kind, digits) {
            (TimeKind::Date, 0) => Resolution::Days,
            (TimeKind::Date, 3) => Resolution::Milliseconds,
            (TimeKind::Date, _) => return None,
            (_, 0 | 3 | 6 | 9) => RESOLUTIONS[1 + usize::from(digits / 3)],
            _ => return None,
        };
        Some(Self::Temporal(kind, resolution))
    }

    pub const fn code(self) -> u32 {
        match self {
            Self::Raw => 0,
            Self::FromBatch => FROM_BATCH,
            Self::Whole => WHOLE,
            Self::Decimal(scale) => DECIMAL_KIND << 16 | scale as u16 as u32,
            Self::Quotient(scale) => FIRST_QUOTIENT + (scale + Self::MAX_SCALE) as u32,
            Self::Temporal(kind, resolution) => (FIRST_TIME_KIND + kind as u32) << 16 | resolution.digits(),
            Self::Difference(kind, resolution) => {
                FIRST_DIFFERENCE + kind as u32 * RESOLUTIONS.len() as u32 + resolution as u32
            }
            Self::Opaque(code) => code,
        }
    }

    /// The digits after the point, if it is a decimal or a whole number.
    pub fn scale(self) -> Option<i16> {
        match self {
            Self::Whole => Some(0),
            Self::Decimal(scale) | Self::Quotient(scale) => Some(scale),
            _ => None,
        }
    }

    pub fn resolution(self) -> Option<Resolution> {
        match self {
            Self::Temporal(_, resolution) | Self::Difference(_, resolution) => Some(resolution),
            _ => None,
        }
    }

    /// Whether it passes for this kind of time.
    pub fn is_kind(self, wanted: TimeKind) -> bool {
        match self {
            Self::Temporal(kind, _) => kind == wanted,
            Self::Difference(kind, _) => kind == wanted || wanted == TimeKind::Duration,
            _ => false,
        }
    }

    /// What to multiply each side by to bring both to the finer unit, if they measure the same thing.
    pub fn factors(self, other: Self) -> Option<[Factor; 2]> {
        if let (Some(own), Some(others)) = (self.scale(), other.scale()) {
            return Some(Factor::between_scales(own, others));
        }
        let is_same_kind = TIME_KINDS.iter().any(|&kind| self.is_kind(kind) && other.is_kind(kind));
        if is_same_kind {
            return Some(self.resolution()?.factors(other.resolution()?));
        }
        // SQL takes a difference of dates for a number of days.
        const DAYS: Unit = Unit::Difference(TimeKind::Date, Resolution::Days);
        match (self, other) {
            (DAYS, _) => Some(Factor::between_scales(0, other.scale()?)),
            (_, DAYS) => Some(Factor::between_scales(self.scale()?, 0)),
            _ => (self == other).then_some([Factor::ONE; 2]),
        }
    }
}

/// Whether two codes are different units, neither of them raw.
#[inline(always)]
pub fn units_clash(a: u32, b: u32) -> bool {
    a != b && a != 0 && b != 0
}

impl Resolution {
    /// The digits of a second.
    const fn digits(self) -> u32 {
        3 * (self as u32).saturating_sub(1)
    }

    pub fn per_day(self) -> i64 {
        if self == Self::Days { 1 } else { 86_400 * 10i64.pow(self.digits()) }
    }

    /// As [`Unit::factors`].
    pub fn factors(self, other: Self) -> [Factor; 2] {
        let factor = |from: Self, to: Self| Factor::new((to.per_day() / from.per_day()).max(1) as u128);
        [factor(self, other), factor(other, self)]
    }
}

/// How many of a finer unit make one of a coarser.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Factor {
    /// Its low 128 bits.
    pub wrapped: u128,
    is_exact: bool,
}

impl Factor {
    pub const ONE: Self = Self::new(1);

    pub const fn new(factor: u128) -> Self {
        Self { wrapped: factor, is_exact: true }
    }

    /// `None` if it is past 128 bits, as between scales that are 39 apart.
    pub fn exact(self) -> Option<u128> {
        self.is_exact.then_some(self.wrapped)
    }

    pub fn between_scales(a: i16, b: i16) -> [Self; 2] {
        let (wrapped, overflowed) = 10u128.overflowing_pow(a.abs_diff(b).into());
        let power = Self { wrapped, is_exact: !overflowed };
        match a.cmp(&b) {
            Ordering::Less => [power, Self::ONE],
            Ordering::Equal | Ordering::Greater => [Self::ONE, power],
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kind_name = |kind| ["date", "time", "timestamp", "zoned timestamp", "duration"][kind as usize];
        let step_name = |step| ["days", "seconds", "milliseconds", "microseconds", "nanoseconds"][step as usize];
        match *self {
            Self::Raw | Self::FromBatch => f.write_str("no unit"),
            Self::Whole => f.write_str("whole number"),
            Self::Decimal(scale) => write!(f, "decimal with scale {scale}"),
            Self::Quotient(scale) => write!(f, "quotient truncated to scale {scale}"),
            Self::Temporal(kind, step) => write!(f, "{} in {}", kind_name(kind), step_name(step)),
            Self::Difference(kind, step) => write!(f, "difference of {}s in {}", kind_name(kind), step_name(step)),
            Self::Opaque(code) => write!(f, "unit {code:#x}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_survives_its_code() {
        let mut units = vec![Unit::Raw, Unit::FromBatch, Unit::Whole, Unit::Opaque(0x7_0001), Unit::Opaque(0x802_0006)];
        for scale in [-Unit::MAX_SCALE, -1, 0, 38, Unit::MAX_SCALE] {
            units.extend([Unit::Decimal(scale), Unit::Quotient(scale)]);
        }
        for kind in TIME_KINDS {
            units.extend(RESOLUTIONS.map(|resolution| Unit::Difference(kind, resolution)));
            units.push(Unit::Temporal(kind, Resolution::Milliseconds));
        }
        units.push(Unit::Temporal(TimeKind::Date, Resolution::Days));
        units.push(Unit::Temporal(TimeKind::Duration, Resolution::Seconds));
        for unit in units {
            assert_eq!(Unit::of(unit.code()), unit);
        }
    }

    #[test]
    fn the_coarser_side_gets_the_factor() {
        let date = |resolution| Unit::Temporal(TimeKind::Date, resolution);
        let factors = date(Resolution::Days).factors(date(Resolution::Milliseconds));
        assert_eq!(factors, Some([Factor::new(86_400_000), Factor::ONE]));
        assert_eq!(Unit::Decimal(2).factors(Unit::Decimal(-1)), Some([Factor::ONE, Factor::new(1000)]));
        assert_eq!(Unit::Whole.factors(Unit::Decimal(39)).map(|[factor, _]| factor.exact()), Some(None));
        assert_eq!(date(Resolution::Days).factors(Unit::Temporal(TimeKind::Timestamp, Resolution::Seconds)), None);
    }
}
