//! Which types and units can be compared, and why the others can't.

use crate::call::{Call, Failed, Result, Status};
use crate::column::{DataType, Factor, TimeKind, Type, Unit, is_scaled, units_clash};
use crate::kernels::compare::{FloatOrder, order_for};

#[derive(Clone, Copy)]
enum Mismatch {
    Types,
    IntegerWithFloat,
    /// The operand at this index is raw, and the other has a scale, or a unit on another type.
    Untagged(usize),
    DateWithTimestamp,
    Zones,
    Units,
    FinerThanQuotient,
}

/// Refuses operands that can't be compared, and gives the order to compare them in.
#[inline(always)]
pub fn check(cx: &Call, names: [&str; 2], a: DataType, b: DataType, order: Option<FloatOrder>) -> Result<FloatOrder> {
    if !are_alike(a, b)
        && let Err(mismatch) = align(a, b)
    {
        return Err(refuse(cx, names, [a, b], mismatch));
    }
    order_for(cx, if a.ty == Type::Null { b.ty } else { a.ty }, order)
}

/// The same for values and their two bounds.
#[inline(always)]
pub fn check_between(
    cx: &Call,
    names: [&str; 3],
    [values, low, high]: [DataType; 3],
    order: Option<FloatOrder>,
) -> Result<FloatOrder> {
    check(cx, [names[0], names[2]], values, high, order)?;
    let settled = check(cx, [names[0], names[1]], values, low, order)?;
    if values.ty == Type::Null {
        check(cx, [names[1], names[2]], low, high, order)?;
    } else if low.unit != high.unit && values.meaning().is_count() {
        // Such values would be read in one unit for one bound, and in another for the other.
        let is_number = |bound: DataType| bound.meaning().scale().is_some();
        let is_open = [low.unit, high.unit].contains(&DataType::UNIT_FROM_BATCH);
        if units_clash(low.unit, high.unit) && !is_open && !(is_number(low) && is_number(high)) {
            return Err(refuse(cx, [names[1], names[2]], [low, high], Mismatch::Units));
        }
    }
    Ok(settled)
}

/// Refuses, as unsupported, the operands that engines do take together but each in its own way. A filter's builder asks
/// this first, so that the engine knows to keep the term.
pub fn check_supported(cx: &Call, names: [&str; 2], a: DataType, b: DataType) -> Result {
    match align(a, b) {
        Err(mismatch @ (Mismatch::IntegerWithFloat | Mismatch::DateWithTimestamp | Mismatch::Zones)) => {
            let report = cx.report(refuse(cx, names, [a, b], mismatch));
            Err(cx.fail(Status::Unsupported, None, format_args!("{}", report.message())))
        }
        _ => Ok(()),
    }
}

/// Whether they have one type and one unit, so that their bits can be compared as they are.
#[inline(always)]
pub(super) fn are_alike(a: DataType, b: DataType) -> bool {
    a.ty == b.ty && !units_clash(a.unit, b.unit)
}

/// What to multiply each side by to bring both to one unit. `None` if they can't be compared, or if it depends on a
/// batch that has not come.
pub fn factors(a: DataType, b: DataType) -> Option<[Factor; 2]> {
    let is_open = |own: DataType, other: DataType| own.unit == DataType::UNIT_FROM_BATCH && other.unit != 0;
    align(a, b).ok().filter(|_| !is_open(a, b) && !is_open(b, a))
}

fn align(a: DataType, b: DataType) -> std::result::Result<[Factor; 2], Mismatch> {
    let types = [a.ty, b.ty];
    let is_one_type = a.ty == b.ty || types.contains(&Type::Null);
    if !is_one_type && types.iter().any(|ty| ty.width() == 0) {
        return Err(Mismatch::Types);
    }
    if !is_one_type && a.ty.is_float() != b.ty.is_float() {
        return Err(Mismatch::IntegerWithFloat);
    }

    let unscaled = Ok([Factor::ONE; 2]);
    let units = [a.meaning(), b.meaning()];
    if a.unit == b.unit || units.contains(&Unit::FromBatch) {
        return unscaled;
    }
    if let Some(raw) = units.iter().position(|&unit| unit == Unit::Raw) {
        let other = units[1 - raw];
        let counts = other.is_whole() || is_one_type && !is_scaled(other.code());
        return if counts { unscaled } else { Err(Mismatch::Untagged(raw)) };
    }
    let has_kind = |kind| units.iter().any(|unit| unit.kind() == Some(kind));
    let are_integers = types.iter().all(|&ty| ty.is_integer() || ty == Type::Null);
    match units[0].factors(units[1]).filter(|&factors| are_integers || factors == [Factor::ONE; 2]) {
        Some(factors) => {
            let lacks_digits = |side: usize| units[side] == Unit::Truncated && factors[side] != Factor::ONE;
            if lacks_digits(0) || lacks_digits(1) { Err(Mismatch::FinerThanQuotient) } else { Ok(factors) }
        }
        None if has_kind(TimeKind::Date) && has_kind(TimeKind::Timestamp) => Err(Mismatch::DateWithTimestamp),
        None if has_kind(TimeKind::ZonedTimestamp) && (has_kind(TimeKind::Date) || has_kind(TimeKind::Timestamp)) => {
            Err(Mismatch::Zones)
        }
        None => Err(Mismatch::Units),
    }
}

/// `name` has no unit, and could be a whole number or the digits of `decimal`.
#[cold]
pub fn refuse_untagged(cx: &Call, name: &str, decimal: DataType) -> Failed {
    let scale = decimal.meaning().scale().unwrap_or(0);
    let message = format_args!(
        "{name} has no unit beside {decimal}: tag it BSV_UNIT_DECIMAL | 0 if it is a whole number, or \
         BSV_UNIT_DECIMAL | {scale} if it has that scale"
    );
    cx.fail(Status::Type, None, message)
}

#[cold]
fn refuse(cx: &Call, names: [&str; 2], [a, b]: [DataType; 2], mismatch: Mismatch) -> Failed {
    let fail = |status, advice: std::fmt::Arguments| {
        cx.fail(status, None, format_args!("{} has type {a}, but {} has type {b}{advice}", names[0], names[1]))
    };
    match mismatch {
        Mismatch::Types => fail(Status::Type, format_args!("")),
        Mismatch::IntegerWithFloat => fail(Status::Type, format_args!(": cast the integer to F64")),
        Mismatch::Untagged(raw) if is_scaled([b, a][raw].unit) => refuse_untagged(cx, names[raw], [b, a][raw]),
        Mismatch::Untagged(raw) => fail(
            Status::Type,
            format_args!(": give {} a unit, which for a whole number is BSV_UNIT_DECIMAL | 0", names[raw]),
        ),
        Mismatch::DateWithTimestamp => fail(Status::Type, format_args!(": cast one to the other's unit")),
        Mismatch::Zones => fail(Status::Type, format_args!(", which would need a time zone")),
        Mismatch::Units => fail(Status::Type, format_args!(", and their units don't go together")),
        Mismatch::FinerThanQuotient => {
            fail(Status::Unsupported, format_args!(": cast the dividend to a finer scale before dividing"))
        }
    }
}
