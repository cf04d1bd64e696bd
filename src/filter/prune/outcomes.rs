//! The answers that a test may give for the rows of a zone. To claim one too many is safe, and one too few is not.

use super::zone::Zone;
use crate::column::raw_bits;
use crate::filter::compile::draft::Test;
use crate::kernels::compare::{Comparison, FloatOrder};
use crate::kernels::logic::Property;
use crate::kernels::membership::Set;
use crate::kernels::mixed;
use crate::kernels::pattern::Pattern;
use crate::predicate::Predicate;
use std::cmp::Ordering;

#[derive(Clone, Copy, Default)]
pub struct Outcomes {
    can_be_true: bool,
    can_be_false: bool,
    can_be_null: bool,
}

impl Outcomes {
    const ANY: Self = Self { can_be_true: true, can_be_false: true, can_be_null: true };

    /// Whether all rows pass or none does, if either is sure. A zone of no rows needn't be read.
    pub fn verdict(self) -> Option<bool> {
        if self.can_be_true { (!self.can_be_false && !self.can_be_null).then_some(true) } else { Some(false) }
    }

    /// Allows an answer, if `is_possible`.
    fn allow(&mut self, is_possible: bool, answer: Option<bool>) {
        *match answer {
            Some(true) => &mut self.can_be_true,
            Some(false) => &mut self.can_be_false,
            None => &mut self.can_be_null,
        } |= is_possible;
    }

    fn negated(self) -> Self {
        Self { can_be_true: self.can_be_false, can_be_false: self.can_be_true, ..self }
    }

    fn and(self, other: Self) -> Self {
        let can_pass_or_be_null = |side: Self| side.can_be_true || side.can_be_null;
        Self {
            can_be_true: self.can_be_true && other.can_be_true,
            can_be_false: self.can_be_false || other.can_be_false,
            can_be_null: self.can_be_null && can_pass_or_be_null(other)
                || other.can_be_null && can_pass_or_be_null(self),
        }
    }
}

pub fn of(test: &Test, operands: &[Zone]) -> Outcomes {
    let values = &operands[0];
    let outcomes = match &test.predicate {
        Predicate::Truth => truth(values, true, None),
        Predicate::Compare(op, order) => compare(values, *op, &operands[1], *order),
        Predicate::Between(strictness, order) => {
            let [above, below] = strictness.comparisons();
            compare(values, above, &operands[1], *order).and(compare(values, below, &operands[2], *order))
        }
        Predicate::Is(property) => is(values, *property),
        Predicate::In(set) => is_in(values, set),
        Predicate::Match(pattern) if test.parts.is_empty() => matches(values, pattern),
        Predicate::Match(_) => {
            let misses = test.parts.iter().map(|part| matches(values, part).negated());
            misses.reduce(Outcomes::and).map_or(Outcomes::ANY, Outcomes::negated)
        }
        Predicate::Logic(_) | Predicate::Contains(_) | Predicate::Custom(_) => Outcomes::ANY,
    };
    if test.negate { outcomes.negated() } else { outcomes }
}

/// Whether a BOOL is `wanted`.
fn truth(values: &Zone, wanted: bool, of_null: Option<bool>) -> Outcomes {
    let mut outcomes = Outcomes::default();
    outcomes.allow(values.has_nulls, of_null);
    outcomes.allow(values.has_values && values.low != Some(&[1]), Some(!wanted));
    outcomes.allow(values.has_values && values.high != Some(&[0]), Some(wanted));
    outcomes
}

fn is(values: &Zone, property: Property) -> Outcomes {
    let mut outcomes = Outcomes::default();
    match property {
        Property::True | Property::False => return truth(values, property == Property::True, Some(false)),
        Property::Utf8 => return Outcomes::ANY,
        Property::Null => {
            outcomes.allow(values.has_nulls, Some(true));
            outcomes.allow(values.has_values || values.has_nans, Some(false));
        }
        Property::Nan | Property::Finite | Property::Infinite => {
            let ty = values.data_type.ty;
            let may_be_infinite =
                |bound: Option<&[u8]>| bound.is_none_or(|bytes| raw_bits(bytes) & !ty.sign_bit() == ty.infinity());
            let has_infinities =
                values.has_values && ty.is_float() && [values.low, values.high].into_iter().any(may_be_infinite);
            outcomes.allow(values.has_nulls, None);
            outcomes.allow(values.has_nans, Some(property == Property::Nan));
            outcomes.allow(values.has_values, Some(property == Property::Finite));
            outcomes.allow(has_infinities, Some(property == Property::Infinite));
        }
    }
    outcomes
}

fn compare(lhs: &Zone, op: Comparison, rhs: &Zone, order: Option<FloatOrder>) -> Outcomes {
    let order = order.unwrap_or(FloatOrder::Total);
    let is_distinct = op == Comparison::Distinct;
    let answer = |ordering: Option<Ordering>| {
        Some(match op {
            Comparison::Eq | Comparison::NotDistinct => ordering == Some(Ordering::Equal),
            Comparison::Ne | Comparison::Distinct => ordering != Some(Ordering::Equal),
            Comparison::Lt => ordering.is_some_and(Ordering::is_lt),
            Comparison::Le => ordering.is_some_and(Ordering::is_le),
            Comparison::Gt => ordering.is_some_and(Ordering::is_gt),
            Comparison::Ge => ordering.is_some_and(Ordering::is_ge),
        })
    };
    let mut outcomes = Outcomes::default();

    let is_present = |zone: &Zone| zone.has_values || zone.has_nans;
    let one_is_null = lhs.has_nulls && is_present(rhs) || rhs.has_nulls && is_present(lhs);
    outcomes.allow(one_is_null, (!op.is_strict()).then_some(is_distinct));
    outcomes.allow(lhs.has_nulls && rhs.has_nulls, (!op.is_strict()).then_some(!is_distinct));

    let left_nan = lhs.has_nans && is_present(rhs);
    let right_nan = rhs.has_nans && is_present(lhs);
    if order == FloatOrder::Ieee {
        outcomes.allow(left_nan || right_nan, answer(None));
    } else {
        // In the total order a negative NaN is least, and statistics don't give a NaN's sign.
        let either_way = order == FloatOrder::Total && (left_nan || right_nan);
        outcomes.allow(either_way || lhs.has_nans && rhs.has_values, answer(Some(Ordering::Greater)));
        outcomes.allow(either_way || rhs.has_nans && lhs.has_values, answer(Some(Ordering::Less)));
        outcomes.allow(lhs.has_nans && rhs.has_nans, answer(Some(Ordering::Equal)));
    }

    if lhs.has_values && rhs.has_values {
        let ordering = |left: Option<&[u8]>, right: Option<&[u8]>| {
            mixed::order_values((lhs.data_type, left?), (rhs.data_type, right?), order)
        };
        let least = ordering(lhs.low, rhs.high).unwrap_or(Ordering::Less);
        let greatest = ordering(lhs.high, rhs.low).unwrap_or(Ordering::Greater);
        for ordering in [Ordering::Less, Ordering::Equal, Ordering::Greater] {
            outcomes.allow((least..=greatest).contains(&ordering), answer(Some(ordering)));
        }
    }
    outcomes
}

fn is_in(values: &Zone, set: &Set) -> Outcomes {
    let of_a_miss = (!set.has_null()).then_some(false);
    let mut outcomes = Outcomes::default();
    outcomes.allow(values.has_nulls, set.is_empty_list().then_some(false));
    if values.has_nans {
        outcomes.allow(set.has_nan(), Some(true));
        outcomes.allow(true, of_a_miss);
    }
    if values.has_values {
        let overlap = mixed::overlap(set, values.data_type, values.low, values.high);
        outcomes.allow(overlap.can_hit, Some(true));
        outcomes.allow(overlap.can_miss, of_a_miss);
    }
    outcomes
}

/// A row can match only if it starts with one of the pattern's prefixes, and must if that one is sufficient.
fn matches(values: &Zone, pattern: &Pattern) -> Outcomes {
    if pattern.prefixes().len() == 0 {
        return Outcomes::ANY;
    }
    let (mut some_may_match, mut all_match) = (false, false);
    for prefix in pattern.prefixes() {
        let has_prefix = |bound: &[u8]| bound.starts_with(prefix.bytes);
        let is_below = values.high.is_some_and(|high| high < prefix.bytes);
        let is_above = values.low.is_some_and(|low| low > prefix.bytes && !has_prefix(low));
        some_may_match |= !is_below && !is_above;
        all_match |= prefix.is_sufficient && values.low.is_some_and(has_prefix) && values.high.is_some_and(has_prefix);
    }
    let mut outcomes = Outcomes::default();
    outcomes.allow(values.has_nulls, None);
    outcomes.allow(values.has_values && some_may_match, Some(true));
    outcomes.allow(values.has_values && !all_match, Some(false));
    outcomes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::column::{DataType, Type};

    #[test]
    fn a_null_stops_a_zone_from_passing_whole_but_not_from_being_passed_by() {
        let literal = |value| Zone::of_literal(DataType::raw(Type::U8), Some(value));
        let ten_to_19 = Zone { high: Some(&[19]), ..literal(&[10]) };
        let with_nulls = Zone { has_nulls: true, ..ten_to_19 };
        let at_least = |zone, least| compare(zone, Comparison::Ge, &literal(least), None).verdict();
        assert_eq!([&[10], &[11], &[20]].map(|least| at_least(&ten_to_19, least)), [Some(true), None, Some(false)]);
        assert_eq!([&[10], &[11], &[20]].map(|least| at_least(&with_nulls, least)), [None, None, Some(false)]);
    }
}
