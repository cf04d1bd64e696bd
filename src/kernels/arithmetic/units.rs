//! The unit of a result, and how its operands are rescaled first.

use super::rules::Operator;
use crate::call::{Call, Result, fail};
use crate::column::{DataType, Factor, Resolution, TimeKind, Unit};

#[derive(Clone, Copy)]
pub struct UnitPlan {
    /// What to multiply each operand by. At least one is 1.
    pub factors: [Factor; 2],
    pub result: Unit,
}

impl UnitPlan {
    fn unscaled(result: Unit) -> Self {
        Self { factors: [Factor::ONE; 2], result }
    }
}

/// The operands have one type.
pub fn plan_units(cx: &Call, lhs: DataType, operator: Operator, rhs: DataType) -> Result<UnitPlan> {
    let units = [lhs.meaning(), rhs.meaning()];
    let is_float = lhs.ty.is_float() || rhs.ty.is_float();
    let plan = match operator {
        _ if units.contains(&Unit::FromBatch) => Some(UnitPlan::unscaled(Unit::FromBatch)),
        Operator::Add | Operator::Subtract => {
            sum(units, operator == Operator::Subtract).filter(|plan| !is_float || plan.factors == [Factor::ONE; 2])
        }
        _ if is_float => Some(UnitPlan::unscaled(Unit::Raw)),
        Operator::Multiply | Operator::Divide => product(cx, units, operator == Operator::Divide)?,
        Operator::Remainder => remainder(units),
    };
    let symbol = operator.symbol();
    let Some(plan) = plan else { fail!(cx, Type, "lhs {symbol} rhs has no unit: lhs is {lhs}, and rhs is {rhs}") };
    if units.iter().zip(plan.factors).any(|(unit, factor)| matches!(unit, Unit::Quotient(_)) && factor != Factor::ONE) {
        fail!(
            cx,
            Unsupported,
            "lhs {symbol} rhs needs digits that a division has dropped: lhs is {lhs}, and rhs is {rhs}"
        );
    }
    Ok(plan)
}

/// For a sum outside a filter, whose result carries no unit that could say how it was rescaled.
#[cold]
pub fn check_unscaled(cx: &Call, lhs: DataType, operator: Operator, rhs: DataType) -> Result {
    if plan_units(cx, lhs, operator, rhs)?.factors != [Factor::ONE; 2] {
        fail!(cx, Type, "lhs is {lhs}, but rhs is {rhs}, and only a filter rescales a unit");
    }
    Ok(())
}

fn sum(units @ [lhs, rhs]: [Unit; 2], subtracts: bool) -> Option<UnitPlan> {
    match units {
        [Unit::Raw, unit] | [unit, Unit::Raw] => Some(UnitPlan::unscaled(unit)),
        _ if lhs.scale().is_some() && rhs.scale().is_some() => at_larger_scale(units),
        [Unit::Whole, unit] | [unit, Unit::Whole] => Some(UnitPlan::unscaled(unit)),
        [days, Unit::Decimal(0)] if days.resolution() == Some(Resolution::Days) => Some(UnitPlan::unscaled(days)),
        [Unit::Decimal(0), days] if days.resolution() == Some(Resolution::Days) && !subtracts => {
            Some(UnitPlan::unscaled(days))
        }
        [Unit::Opaque(_), _] => (lhs == rhs).then_some(UnitPlan::unscaled(lhs)),
        _ => sum_of_times(units, subtracts),
    }
}

fn at_larger_scale(units @ [lhs, rhs]: [Unit; 2]) -> Option<UnitPlan> {
    let scale = lhs.scale()?.max(rhs.scale()?);
    let result = match units {
        [Unit::Whole, Unit::Whole] => Unit::Whole,
        [truncated @ Unit::Quotient(_), _] | [_, truncated @ Unit::Quotient(_)] => truncated,
        _ => Unit::Decimal(scale),
    };
    Some(UnitPlan { factors: lhs.factors(rhs)?, result })
}

fn sum_of_times([lhs, rhs]: [Unit; 2], subtracts: bool) -> Option<UnitPlan> {
    let steps = [lhs.resolution()?, rhs.resolution()?];
    let finer = if steps[0] > steps[1] { steps[0] } else { steps[1] };
    let is_length = |unit: Unit| unit.is_kind(TimeKind::Duration);
    let moved = |kind, length: Unit| {
        // Engines disagree on whether a date plus a duration is a date.
        (kind != TimeKind::Date || length.is_kind(kind)).then_some(Unit::Temporal(kind, finer))
    };
    let result = match (lhs, rhs) {
        (Unit::Difference(kind, _), _) if is_length(rhs) => Unit::Difference(kind, finer),
        (_, Unit::Difference(kind, _)) if is_length(lhs) => Unit::Difference(kind, finer),
        (Unit::Temporal(kind, _), _) if is_length(rhs) => moved(kind, rhs)?,
        (_, Unit::Temporal(kind, _)) if is_length(lhs) && !subtracts => moved(kind, lhs)?,
        (_, Unit::Temporal(kind, _)) if lhs.is_kind(kind) && subtracts => Unit::Difference(kind, finer),
        // A caller may tag an offset with the unit of the time that it moves.
        _ if lhs == rhs => lhs,
        _ => return None,
    };
    Some(UnitPlan { factors: steps[0].factors(steps[1]), result })
}

fn product(cx: &Call, units @ [lhs, rhs]: [Unit; 2], divides: bool) -> Result<Option<UnitPlan>> {
    let is_length = |unit: Unit| unit.is_kind(TimeKind::Duration);
    let result = match (lhs.scale(), rhs.scale()) {
        _ if units.contains(&Unit::Whole) && units.iter().all(|unit| matches!(unit, Unit::Whole | Unit::Raw)) => {
            if divides {
                Unit::Quotient(0)
            } else {
                Unit::Whole
            }
        }
        _ if units.contains(&Unit::Raw) => Unit::Raw,
        (Some(left), Some(right)) => {
            let scale = if divides { i32::from(left) - i32::from(right) } else { i32::from(left) + i32::from(right) };
            if scale.abs() > Unit::MAX_SCALE.into() {
                fail!(cx, Limit, "the result's scale, {scale}, is past the limit of {}", Unit::MAX_SCALE);
            }
            if divides { Unit::Quotient(scale as i16) } else { Unit::Decimal(scale as i16) }
        }
        (None, Some(0)) if is_length(lhs) => lhs,
        (Some(0), None) if is_length(rhs) && !divides => rhs,
        // A fraction of a time would be out by a power of ten.
        (Some(..0 | 1..), None) if rhs.resolution().is_some() => return Ok(None),
        (None, Some(..0 | 1..)) if lhs.resolution().is_some() => return Ok(None),
        (None, None) if divides => {
            let factors = lhs.factors(rhs).unwrap_or([Factor::ONE; 2]);
            return Ok(Some(UnitPlan { factors, result: Unit::Raw }));
        }
        _ => Unit::Raw,
    };
    Ok(Some(UnitPlan::unscaled(result)))
}

fn remainder(units @ [lhs, rhs]: [Unit; 2]) -> Option<UnitPlan> {
    match units {
        [Unit::Raw, unit] | [unit, Unit::Raw] if unit.scale().is_some() => Some(UnitPlan::unscaled(unit)),
        _ if lhs.scale().is_some() && rhs.scale().is_some() => at_larger_scale(units),
        _ => {
            // What is left of a time is a length of time, as a difference is.
            let difference = sum_of_times(units, true);
            Some(difference.map_or(UnitPlan::unscaled(Unit::Raw), |plan| match plan.result {
                Unit::Temporal(kind, step) => UnitPlan { result: Unit::Difference(kind, step), ..plan },
                _ => plan,
            }))
        }
    }
}
