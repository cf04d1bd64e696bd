//! The comparison operators and the orders of floats. The six strict operators reduce to three relations, with a swap
//! and a negation.

use crate::call::{Call, Result, fail};
use crate::column::Type;
use crate::constants::{BSV_EQ, BSV_FLOAT_IEEE, BSV_FLOAT_SQL, BSV_FLOAT_TOTAL};
use std::cmp::Ordering;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Distinct,
    NotDistinct,
}

impl Comparison {
    /// That of a constant from `BSV_EQ` on.
    #[inline(always)]
    pub fn of(op: u32) -> Option<Self> {
        use Comparison::*;
        // Tables, here and below, since a `match` becomes a jump on every call.
        const ALL: [Comparison; 8] = [Eq, Ne, Lt, Le, Gt, Ge, Distinct, NotDistinct];
        ALL.get(op.wrapping_sub(BSV_EQ) as usize).copied()
    }

    pub fn symbol(self) -> &'static str {
        ["=", "!=", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"][self as usize]
    }

    /// The same test with the operands exchanged.
    #[inline(always)]
    pub fn swapped(self) -> Self {
        use Comparison::*;
        const SWAPPED: [Comparison; 8] = [Eq, Ne, Gt, Ge, Lt, Le, Distinct, NotDistinct];
        SWAPPED[self as usize]
    }

    /// Whether a null operand makes the answer NULL.
    #[inline(always)]
    pub fn is_strict(self) -> bool {
        !matches!(self, Self::Distinct | Self::NotDistinct)
    }

    /// Its answer for two values that aren't null and are in this order.
    pub fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Self::Eq | Self::NotDistinct => ordering.is_eq(),
            Self::Ne | Self::Distinct => ordering.is_ne(),
            Self::Lt => ordering.is_lt(),
            Self::Le => ordering.is_le(),
            Self::Gt => ordering.is_gt(),
            Self::Ge => ordering.is_ge(),
        }
    }

    /// The bounds that it puts on its left operand. `Ne` is taken as `Eq`, for the caller to negate.
    #[inline(always)]
    pub fn bounds<T: Copy>(self, constant: T) -> [Bound<T>; 2] {
        match self {
            Self::Lt => [Unbounded, Excluded(constant)],
            Self::Le => [Unbounded, Included(constant)],
            Self::Gt => [Excluded(constant), Unbounded],
            Self::Ge => [Included(constant), Unbounded],
            _ => [Included(constant); 2],
        }
    }

    /// A strict one's relation, whether the operands swap, and whether the answer is negated.
    #[inline(always)]
    pub(super) fn reduced(self, order: FloatOrder) -> (Relation, bool, bool) {
        use Relation::*;
        const REDUCED: [(Relation, bool, bool); 6] = [
            (Equal, false, false),
            (Equal, false, true),
            (Less, false, false),
            (Less, true, true),
            (Less, true, false),
            (Less, false, true),
        ];
        match REDUCED[self as usize] {
            (Less, swaps, true) if order == FloatOrder::Ieee => (LessOrEqual, !swaps, false),
            reduced => reduced,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FloatOrder {
    Total,
    Sql,
    Ieee,
}

impl FloatOrder {
    /// `None` unless `flags` are one float order, or empty.
    #[inline(always)]
    pub fn of_flags(flags: u32) -> Option<Option<Self>> {
        match flags {
            0 => Some(None),
            BSV_FLOAT_TOTAL => Some(Some(Self::Total)),
            BSV_FLOAT_SQL => Some(Some(Self::Sql)),
            BSV_FLOAT_IEEE => Some(Some(Self::Ieee)),
            _ => None,
        }
    }

    /// The order to compare `ty` in. Other types than floats have just one, which is total.
    #[inline(always)]
    pub fn of(ty: Type, given: Option<Self>) -> Option<Self> {
        if ty.is_float() { given } else { Some(Self::Total) }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Relation {
    Equal,
    Less,
    /// Only for IEEE floats, where it isn't the negation of the reverse `Less`.
    LessOrEqual,
}

#[inline(always)]
pub fn order_for(cx: &Call, ty: Type, order: Option<FloatOrder>) -> Result<FloatOrder> {
    match FloatOrder::of(ty, order) {
        Some(order) => Ok(order),
        None => fail!(cx, Argument, "flags: {} needs a float order: BSV_FLOAT_TOTAL, _SQL or _IEEE", { ty }),
    }
}

/// Which bounds are left out.
#[derive(Clone, Copy)]
pub struct Strictness {
    pub low: bool,
    pub high: bool,
}

impl Strictness {
    /// How a value compares with the low bound, and with the high one.
    pub fn comparisons(self) -> [Comparison; 2] {
        [
            if self.low { Comparison::Gt } else { Comparison::Ge },
            if self.high { Comparison::Lt } else { Comparison::Le },
        ]
    }

    pub fn bounds<T>(self, low: T, high: T) -> [Bound<T>; 2] {
        let bound = |value, is_strict| if is_strict { Excluded(value) } else { Included(value) };
        [bound(low, self.low), bound(high, self.high)]
    }
}
