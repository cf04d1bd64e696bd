//! What the integers of a column count: a decimal's scale, or a kind of time and its resolution.

use crate::constants::{BSV_UNIT_DATE, BSV_UNIT_DECIMAL, BSV_UNIT_LITERAL};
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
    /// The caller said nothing. It counts the unit of a time beside it. Beside a decimal with a scale it could be a
    /// whole number or the stored digits, so it is refused.
    Raw,
    /// An integer as SQL writes it. It too counts the unit of a time, and beside a decimal it is a whole number.
    Literal,
    Decimal(i16),
    Temporal(TimeKind, Resolution),
    /// The caller's own, which equals only itself.
    Opaque(u32),
    /// Not known until a batch comes. Checks let it pass, and are made again with the batch's units.
    FromBatch,
    /// A difference of dates, which is a whole number in SQL and a duration in Arrow. It passes for both.
    Days,
    /// A quotient of whole numbers. Some engines keep its fraction, so it meets nothing that has one.
    Truncated,
    /// A quotient of decimals or durations, which no integer holds. It can only be compared.
    Fraction,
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

// A code has its kind in the high half and its parameter in the low one.
const DECIMAL_KIND: u32 = BSV_UNIT_DECIMAL >> 16;
const FIRST_TIME_KIND: u32 = BSV_UNIT_DATE >> 16;
// No caller can give a parameter with no kind, so those codes are free for the units that only arise inside.
const FROM_BATCH: u32 = 1;
const DAYS: u32 = 2;
const TRUNCATED: u32 = 3;
const FRACTION: u32 = 4;

impl Unit {
    pub const WHOLE: Self = Self::Decimal(0);

    pub fn of(code: u32) -> Self {
        match code {
            0 => Self::Raw,
            BSV_UNIT_LITERAL => Self::Literal,
            FROM_BATCH => Self::FromBatch,
            DAYS => Self::Days,
            TRUNCATED => Self::Truncated,
            FRACTION => Self::Fraction,
            _ if code >> 16 == DECIMAL_KIND => Self::Decimal(code as i16),
            _ => Self::temporal(code >> 16, code as u16).unwrap_or(Self::Opaque(code)),
        }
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

    pub fn duration(resolution: Resolution) -> Self {
        if resolution == Resolution::Days { Self::Days } else { Self::Temporal(TimeKind::Duration, resolution) }
    }

    pub const fn code(self) -> u32 {
        match self {
            Self::Raw => 0,
            Self::Literal => BSV_UNIT_LITERAL,
            Self::Decimal(scale) => BSV_UNIT_DECIMAL | scale as u16 as u32,
            Self::Temporal(kind, resolution) => (FIRST_TIME_KIND + kind as u32) << 16 | resolution.digits(),
            Self::Opaque(code) => code,
            Self::FromBatch => FROM_BATCH,
            Self::Days => DAYS,
            Self::Truncated => TRUNCATED,
            Self::Fraction => FRACTION,
        }
    }

    /// The code to show a caller, who has no name for the units that only arise inside.
    pub fn public_code(self) -> u32 {
        match self {
            Self::FromBatch | Self::Fraction => 0,
            Self::Days | Self::Truncated => Self::WHOLE.code(),
            unit => unit.code(),
        }
    }

    /// The digits after the point, if it is known to be a decimal or a whole number.
    pub fn scale(self) -> Option<i16> {
        match self {
            Self::Decimal(scale) => Some(scale),
            Self::Literal | Self::Days | Self::Truncated => Some(0),
            _ => None,
        }
    }

    pub fn resolution(self) -> Option<Resolution> {
        match self {
            Self::Temporal(_, resolution) => Some(resolution),
            Self::Days => Some(Resolution::Days),
            _ => None,
        }
    }

    pub fn kind(self) -> Option<TimeKind> {
        match self {
            Self::Temporal(kind, _) => Some(kind),
            Self::Days => Some(TimeKind::Duration),
            _ => None,
        }
    }

    /// Whether it takes the unit of a time beside it.
    pub fn is_count(self) -> bool {
        matches!(self, Self::Raw | Self::Literal)
    }

    pub fn is_whole(self) -> bool {
        self == Self::Raw || self.scale() == Some(0)
    }

    /// Of two units that need no scaling, the one that says more.
    pub fn or(self, other: Self) -> Self {
        let detail = |unit| match unit {
            // A raw number may be a decimal's digits, and a literal beside it must not hide that.
            Self::Literal => 0,
            Self::Raw => 1,
            Self::Decimal(_) => 2,
            Self::Days | Self::Truncated => 3,
            Self::Temporal(..) | Self::Opaque(_) | Self::Fraction => 4,
            Self::FromBatch => 5,
        };
        if detail(self) >= detail(other) { self } else { other }
    }

    /// What to multiply each side by to bring both to the finer unit, if they measure the same thing.
    pub fn factors(self, other: Self) -> Option<[Factor; 2]> {
        if let (Some(own), Some(others)) = (self.scale(), other.scale()) {
            return Some(Factor::between_scales(own, others));
        }
        if self.kind().is_some() && self.kind() == other.kind() {
            return Some(self.resolution()?.factors(other.resolution()?));
        }
        (!units_clash(self.code(), other.code())).then_some([Factor::ONE; 2])
    }
}

/// Whether a code is that of a decimal whose scale isn't 0.
#[inline(always)]
pub fn is_scaled(unit: u32) -> bool {
    unit >> 16 == DECIMAL_KIND && unit != BSV_UNIT_DECIMAL
}

/// False only if numbers in these two units can be compared as they are stored.
#[inline(always)]
pub fn units_clash(a: u32, b: u32) -> bool {
    let counts = |own, other| (own == 0 || own == BSV_UNIT_LITERAL) && !is_scaled(other);
    a != b && !counts(a, b) && !counts(b, a)
}

impl Resolution {
    /// The digits of a second.
    pub const fn digits(self) -> u32 {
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
            Self::Literal => f.write_str("integer literal"),
            Self::Decimal(scale) => write!(f, "decimal with scale {scale}"),
            Self::Temporal(kind, step) => write!(f, "{} in {}", kind_name(kind), step_name(step)),
            Self::Days => f.write_str("number of days"),
            Self::Truncated => f.write_str("truncated quotient"),
            Self::Fraction => f.write_str("quotient of decimals or durations"),
            Self::Opaque(code) => write!(f, "unit {code:#x}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_survives_its_code() {
        let mut units = vec![Unit::Raw, Unit::Literal, Unit::FromBatch, Unit::Days, Unit::Truncated, Unit::Fraction];
        units.extend([0x7_0001, 0x802_0006].map(Unit::Opaque));
        units.extend([i16::MIN, -1, 0, 38, i16::MAX].map(Unit::Decimal));
        units.extend(TIME_KINDS.map(|kind| Unit::Temporal(kind, Resolution::Milliseconds)));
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
        assert_eq!(Unit::WHOLE.factors(Unit::Decimal(39)).map(|[factor, _]| factor.exact()), Some(None));
        assert_eq!(date(Resolution::Days).factors(Unit::Temporal(TimeKind::Timestamp, Resolution::Seconds)), None);
    }
}
