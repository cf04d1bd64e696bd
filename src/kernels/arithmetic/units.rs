//! The unit of a result, and how its operands are rescaled first. `docs/semantics.md` has these rules as a table.

use super::rules::Operator;
use crate::call::{Call, Result, Status, fail};
use crate::column::{DataType, Factor, Resolution, TimeKind, Unit, is_scaled};
use crate::kernels::mixed::refuse_untagged;

#[derive(Clone, Copy)]
pub struct UnitPlan {
    /// What to multiply each operand by. At least one is 1.
    pub factors: [Factor; 2],
    pub result: Unit,
}

/// Why a result has no unit.
#[derive(Clone, Copy)]
enum Refusal {
    Meaningless,
    EnginesDisagree,
    DroppedDigits,
    ScaleOverflows,
}

type Planned = std::result::Result<UnitPlan, Refusal>;

fn unscaled(result: Unit) -> Planned {
    Ok(UnitPlan { factors: [Factor::ONE; 2], result })
}

pub fn plan_units(cx: &Call, lhs: DataType, operator: Operator, rhs: DataType) -> Result<UnitPlan> {
    check_tagged(cx, lhs, rhs)?;
    let units = [lhs.meaning(), rhs.meaning()];
    let is_float = lhs.ty.is_float() || rhs.ty.is_float();
    let planned = match operator {
        _ if units.contains(&Unit::FromBatch) => unscaled(Unit::FromBatch),
        Operator::Add => sum(units),
        Operator::Subtract => difference(units),
        Operator::Multiply => product(units),
        // A float keeps its fraction.
        Operator::Divide if is_float && units[1].is_whole() => product(units),
        Operator::Divide => quotient(units),
        Operator::Remainder => remainder(units),
    };
    let (status, cause) = match planned {
        Ok(plan) if !is_float || plan.factors == [Factor::ONE; 2] && plan.result != Unit::Fraction => return Ok(plan),
        Ok(_) | Err(Refusal::Meaningless) => (Status::Type, "has no unit"),
        Err(Refusal::EnginesDisagree) => (Status::Unsupported, "differs from engine to engine"),
        Err(Refusal::DroppedDigits) => (Status::Unsupported, "needs digits that a division has dropped"),
        Err(Refusal::ScaleOverflows) => (Status::Limit, "has a scale past the limit of 16 bits"),
    };
    Err(cx.fail(status, None, format_args!("lhs {} rhs {cause}: lhs is {lhs}, and rhs is {rhs}", operator.symbol())))
}

/// For arithmetic outside a filter, whose result carries no unit that could say how it was rescaled.
#[cold]
pub fn check_unscaled(cx: &Call, lhs: DataType, operator: Operator, rhs: DataType) -> Result {
    if matches!(operator, Operator::Multiply | Operator::Divide) {
        return check_tagged(cx, lhs, rhs);
    }
    if plan_units(cx, lhs, operator, rhs)?.factors != [Factor::ONE; 2] {
        fail!(cx, Type, "lhs is {lhs}, but rhs is {rhs}, and only a filter rescales a unit");
    }
    Ok(())
}

fn check_tagged(cx: &Call, lhs: DataType, rhs: DataType) -> Result {
    for (name, own, other) in [("lhs", lhs, rhs), ("rhs", rhs, lhs)] {
        if own.meaning() == Unit::Raw && is_scaled(other.unit) {
            return Err(refuse_untagged(cx, name, other));
        }
    }
    Ok(())
}

fn is_number(unit: Unit) -> bool {
    unit == Unit::Raw || unit.scale().is_some()
}

fn is_duration(unit: Unit) -> bool {
    unit.kind() == Some(TimeKind::Duration)
}

/// A date, a time of day or a timestamp.
fn is_point(unit: Unit) -> bool {
    unit.kind().is_some() && !is_duration(unit)
}

fn sum(units @ [lhs, rhs]: [Unit; 2]) -> Planned {
    match units {
        _ if is_point(lhs) && is_point(rhs) => Err(Refusal::Meaningless),
        _ if is_point(lhs) => moved(lhs, rhs),
        _ if is_point(rhs) => {
            moved(rhs, lhs).map(|plan| UnitPlan { factors: [plan.factors[1], plan.factors[0]], ..plan })
        }
        _ => in_finer_unit(units),
    }
}

fn difference(units @ [lhs, rhs]: [Unit; 2]) -> Planned {
    match (is_point(lhs), is_point(rhs)) {
        (false, false) => in_finer_unit(units),
        (true, false) => moved(lhs, rhs),
        (true, true) if lhs.kind() != rhs.kind() => Err(Refusal::EnginesDisagree),
        (_, true) => length_of_time(in_finer_unit(units)?),
    }
}

/// `point` plus or minus `step`.
fn moved(point: Unit, step: Unit) -> Planned {
    let Unit::Temporal(kind, own) = point else { return Err(Refusal::Meaningless) };
    match (kind, step.resolution()) {
        // Some engines wrap at midnight, and others fail.
        (TimeKind::Time, _) => Err(Refusal::EnginesDisagree),
        _ if step.is_count() || own == Resolution::Days && step.is_whole() => unscaled(point),
        // The result is a date in some engines, and a timestamp in others.
        (TimeKind::Date, Some(_)) => Err(Refusal::EnginesDisagree),
        (_, Some(steps)) => Ok(UnitPlan { factors: own.factors(steps), result: Unit::Temporal(kind, own.max(steps)) }),
        (_, None) => Err(Refusal::Meaningless),
    }
}

/// Of two units that measure the same thing.
fn in_finer_unit(units @ [lhs, rhs]: [Unit; 2]) -> Planned {
    let factors = lhs.factors(rhs).ok_or(Refusal::Meaningless)?;
    let Some(coarser) = factors.iter().position(|&factor| factor != Factor::ONE) else { return unscaled(lhs.or(rhs)) };
    if units[coarser] == Unit::Truncated {
        return Err(Refusal::DroppedDigits);
    }
    Ok(UnitPlan { factors, result: units[1 - coarser] })
}

fn length_of_time(plan: UnitPlan) -> Planned {
    let resolution = plan.result.resolution().ok_or(Refusal::Meaningless)?;
    Ok(UnitPlan { result: Unit::duration(resolution), ..plan })
}

fn product(units @ [lhs, rhs]: [Unit; 2]) -> Planned {
    let is_measure = |unit| is_duration(unit) || matches!(unit, Unit::Opaque(_));
    match units {
        [Unit::Days, Unit::Days] => unscaled(Unit::WHOLE),
        [measure, times] | [times, measure] if is_measure(measure) && times.is_whole() => unscaled(measure),
        // Such as seconds since 1970, times 1000.
        [point, times] | [times, point] if is_point(point) && times.is_whole() => unscaled(Unit::WHOLE),
        // A raw number may be a decimal's digits, and so may its multiple.
        [Unit::Raw, other] | [other, Unit::Raw] if other.is_whole() => unscaled(Unit::Raw),
        _ if lhs.is_whole() && rhs.is_whole() => unscaled(lhs.or(rhs)),
        _ => {
            let (left, right) = lhs.scale().zip(rhs.scale()).ok_or(Refusal::EnginesDisagree)?;
            unscaled(Unit::Decimal(left.checked_add(right).ok_or(Refusal::ScaleOverflows)?))
        }
    }
}

fn quotient(units @ [lhs, rhs]: [Unit; 2]) -> Planned {
    match units {
        [Unit::Days, _] if rhs.is_whole() => unscaled(Unit::Truncated),
        [Unit::Raw, other] | [other, Unit::Raw] if other.is_whole() => unscaled(Unit::Raw),
        _ if (lhs.is_whole() || is_point(lhs)) && rhs.is_whole() => unscaled(Unit::Truncated),
        [Unit::Opaque(_), _] if rhs.is_whole() => unscaled(lhs),
        [Unit::Opaque(_), _] if lhs == rhs => unscaled(Unit::Truncated),
        _ if is_number(lhs) && is_number(rhs) => unscaled(Unit::Fraction),
        _ if is_duration(lhs) && (is_duration(rhs) || rhs.is_whole()) => unscaled(Unit::Fraction),
        _ => Err(Refusal::EnginesDisagree),
    }
}

fn remainder(units @ [lhs, rhs]: [Unit; 2]) -> Planned {
    match lhs.resolution().filter(|_| is_point(lhs)) {
        // What is left of a point in time is a length of time.
        Some(resolution) => in_finer_unit([Unit::duration(resolution), rhs]),
        None if is_point(rhs) => Err(Refusal::Meaningless),
        None => in_finer_unit(units),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::column::Type;
    use crate::simd::Backend;

    fn result(lhs: Unit, operator: Operator, rhs: Unit) -> std::result::Result<Unit, Status> {
        let cx = &Call::new(Backend::portable());
        let plan = plan_units(cx, DataType::new(Type::I64, lhs), operator, DataType::new(Type::I64, rhs));
        plan.map(|plan| plan.result).map_err(|failed| cx.report(failed).status)
    }

    #[test]
    fn times_and_decimals_keep_their_meaning() {
        let timestamp = |resolution| Unit::Temporal(TimeKind::Timestamp, resolution);
        let [seconds, milliseconds] = [Resolution::Seconds, Resolution::Milliseconds];
        let difference = result(timestamp(seconds), Operator::Subtract, timestamp(milliseconds));
        assert_eq!(difference, Ok(Unit::duration(milliseconds)));
        assert_eq!(result(Unit::Decimal(2), Operator::Multiply, Unit::Literal), Ok(Unit::Decimal(2)));
        assert_eq!(result(Unit::Decimal(2), Operator::Multiply, Unit::Raw), Err(Status::Type));
        assert_eq!(result(Unit::Decimal(2), Operator::Divide, Unit::Decimal(2)), Ok(Unit::Fraction));
        let time = Unit::Temporal(TimeKind::Time, seconds);
        assert_eq!(result(time, Operator::Add, Unit::duration(seconds)), Err(Status::Unsupported));
    }

    #[test]
    fn only_a_raw_operand_gives_a_raw_result() {
        let mut units = vec![Unit::Literal, Unit::WHOLE, Unit::Decimal(2), Unit::Days, Unit::Truncated];
        units.extend([Unit::Opaque(1 << 16), Unit::Temporal(TimeKind::Date, Resolution::Days)]);
        let kinds = [TimeKind::Time, TimeKind::Timestamp, TimeKind::Duration];
        units.extend(kinds.map(|kind| Unit::Temporal(kind, Resolution::Seconds)));
        for operator in Operator::ALL {
            for (&lhs, &rhs) in units.iter().flat_map(|lhs| units.iter().map(move |rhs| (lhs, rhs))) {
                assert_ne!(result(lhs, operator, rhs), Ok(Unit::Raw), "{lhs} {} {rhs}", operator.symbol());
            }
        }
    }
}
