//! A range of integers of any type but U128.

use crate::column::Type;
use crate::kernels::mixed::Integer;

/// Both ends are included. It is empty if `low` is the greater.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Integers {
    pub low: i128,
    pub high: i128,
}

impl Integers {
    const EMPTY: Self = Self { low: 1, high: 0 };

    /// All the values of a type.
    pub fn of(ty: Type) -> Option<Self> {
        let ty = Some(ty).filter(|ty| ty.is_integer())?;
        Some(Self { low: Integer::least(ty).to_i128()?, high: Integer::greatest(ty).to_i128()? })
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn intersect(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    /// The end of it where `holds`, which is false up to some integer and true from there on.
    pub fn ending_where(self, holds: impl Fn(i128) -> bool) -> Self {
        if self.is_empty() || !holds(self.high) {
            return Self::EMPTY;
        }
        let mut first = self;
        while first.low < first.high {
            let middle = first.low.wrapping_add_unsigned(first.high.abs_diff(first.low) / 2);
            if holds(middle) {
                first.high = middle;
            } else {
                first.low = middle + 1;
            }
        }
        Self { low: first.low, high: self.high }
    }

    /// What is left without `end`, which is an end of it.
    pub fn before(self, end: Self) -> Self {
        match end.low.checked_sub(1) {
            _ if end.is_empty() => self,
            Some(high) => Self { low: self.low, high },
            None => Self::EMPTY,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_splits_the_widest_range_anywhere() {
        let all = Integers::of(Type::I128).unwrap();
        for first in [i128::MIN + 1, -1, 0, 1, i128::MAX] {
            let end = all.ending_where(|value| value >= first);
            assert_eq!(end, Integers { low: first, high: i128::MAX });
            assert_eq!(all.before(end), Integers { low: i128::MIN, high: first - 1 });
        }
        assert!(all.before(all.ending_where(|_| true)).is_empty());
        assert_eq!(all.before(all.ending_where(|_| false)), all);
    }
}
