//! Which types and units can be compared, and why the others can't.

use crate::call::{Call, Failed, Result, Status};
use crate::column::{DataType, Factor, TimeKind, Type, Unit, units_clash};
use crate::kernels::compare::{FloatOrder, order_for};

#[derive(Clone, Copy)]
enum Mismatch {
    Types,
    IntegerWithFloat,
    /// The operand at this index is raw, and the other has a unit on another type.
    Untagged(usize),
    DateWithTimestamp,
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
    } else if values.unit == 0 && units_clash(low.unit, high.unit) {
        // Raw values would be read in one unit for one bound, and in another for the other.
        let is_settled = |bound: DataType| !matches!(bound.meaning(), Unit::FromBatch | Unit::Whole);
        if is_settled(low) && is_settled(high) {
            return Err(refuse(cx, [names[1], names[2]], [low, high], Mismatch::Units));
        }
    }
    Ok(settled)
}

/// The further check for two columns. An untagged whole number passes for raw only against a literal.
#[inline(always)]
pub(super) fn check_columns(cx: &Call, names: [&str; 2], a: DataType, b: DataType) -> Result {
    let has_whole = a.unit == DataType::UNIT_WHOLE || b.unit == DataType::UNIT_WHOLE;
    if has_whole && units_clash(a.unit, b.unit) && a.meaning().factors(b.meaning()).is_none() {
        return Err(refuse(cx, names, [a, b], Mismatch::Units));
    }
    Ok(())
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
        let is_count = matches!(units[1 - raw], Unit::Whole | Unit::Quotient(0));
        return if is_one_type || is_count { unscaled } else { Err(Mismatch::Untagged(raw)) };
    }
    let has_kind = |kind| units.iter().any(|unit| unit.is_kind(kind));
    let are_integers = types.iter().all(|&ty| ty.is_integer() || ty == Type::Null);
    match units[0].factors(units[1]).filter(|_| are_integers) {
        Some(factors) => {
            let lacks_digits = |side: usize| matches!(units[side], Unit::Quotient(_)) && factors[side] != Factor::ONE;
            if lacks_digits(0) || lacks_digits(1) { Err(Mismatch::FinerThanQuotient) } else { Ok(factors) }
        }
        None if is_one_type && units.contains(&Unit::Whole) => unscaled,
        None if has_kind(TimeKind::Date) && has_kind(TimeKind::Timestamp) => Err(Mismatch::DateWithTimestamp),
        None => Err(Mismatch::Units),
    }
}

#[cold]
fn refuse(cx: &Call, names: [&str; 2], [a, b]: [DataType; 2], mismatch: Mismatch) -> Failed {
    let fail = |status, advice: std::fmt::Arguments| {
        cx.fail(status, None, format_args!("{} has type {a}, but {} has type {b}{advice}", names[0], names[1]))
    };
    match mismatch {
        Mismatch::Types => fail(Status::Type, format_args!("")),
        Mismatch::IntegerWithFloat => fail(Status::Type, format_args!(": cast the integer to F64")),
        Mismatch::Untagged(raw) => fail(
            Status::Type,
            format_args!(": give {} a unit, which for a whole number is BSV_UNIT_DECIMAL | 0", names[raw]),
        ),
        Mismatch::DateWithTimestamp => fail(Status::Type, format_args!(": cast one to the other's unit")),
        Mismatch::Units => fail(Status::Type, format_args!(", and their units don't go together")),
        Mismatch::FinerThanQuotient => {
            fail(Status::Unsupported, format_args!(": cast the dividend to a finer scale before dividing"))
        }
    }
}
