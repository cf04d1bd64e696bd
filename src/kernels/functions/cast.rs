//! Which casts exist, and running them.

use super::definition::{CanFail, Definition, Function, Inverse, Parameter, Takes};
use super::fault::OnFault;
use super::floor_division::FloorDivision;
use super::inverse::{Map, Monotone};
use super::to_float;
use crate::call::{Call, Result, fail};
use crate::column::{Column, DataType, Factor, Resolution, TimeKind, Type, Unit, Values};
use crate::driver::Arguments;
use crate::driver::chunks::{self, Buffer, Mask, try_map};
use crate::kernels::arithmetic::Rules;
use crate::kernels::mixed::{Conversion, Integer, as_i64};
use crate::simd::dispatch;

/// A target whose unit is [`Unit::FromBatch`] only widens, and keeps any unit.
pub static CAST: Definition = Definition {
    code: 0,
    name: "CAST",
    parameters: &[Parameter("value", Takes::Value)],
    flags: Rules::FLAGS,
    result_type,
    can_fail: CanFail::OnExtremes,
    cost: |function, arguments| arguments[0].ty.width() + target(function).ty.width(),
    kernel: cast,
    inverse: Inverse::Range(as_monotone),
};

#[derive(Clone, Copy)]
enum Method {
    /// To a type that is no narrower, times this.
    Multiply(Factor),
    /// From this scale.
    ToF64(i16),
    ToF32,
    /// Divides by the first, rounding down, then multiplies by the second.
    Floor(i64, Factor),
}

fn target(function: &Function) -> DataType {
    function.target.expect("a cast has a target")
}

fn result_type(cx: &Call, function: &Function, arguments: &[DataType]) -> Result<DataType> {
    let [from, to] = [arguments[0], target(function)];
    if let Err(advice) = method(from, to) {
        fail!(cx, Unsupported, "there is no cast from {from} to {to}{advice}");
    }
    let keeps_unit = matches!(to.meaning(), Unit::Raw | Unit::FromBatch) && from.ty.is_float() == to.ty.is_float();
    Ok(if keeps_unit { DataType { unit: from.unit, ..to } } else { to })
}

/// The error is advice for the message.
fn method(from: DataType, to: DataType) -> std::result::Result<Method, &'static str> {
    use TimeKind::{Date, Timestamp};
    let unchanged = Ok(Method::Multiply(Factor::ONE));
    let units = (from.meaning(), to.meaning());
    if from.ty == Type::Null && to.ty.width() != 0 || units.1 == Unit::FromBatch {
        return unchanged;
    }
    if from.ty.is_float() {
        let keeps_unit = to.unit == 0 || to.unit == from.unit || units.0 == Unit::FromBatch;
        return if to.ty.holds(from.ty) && keeps_unit { unchanged } else { Err("") };
    }
    if from.ty.is_integer() && to.ty.is_float() && to.unit == 0 {
        let scale = if matches!(units.0, Unit::Raw | Unit::FromBatch) { Some(0) } else { units.0.scale() };
        return match (to.ty, scale) {
            (Type::F64, Some(scale)) => Ok(Method::ToF64(scale)),
            (_, Some(0)) => Ok(Method::ToF32),
            _ => Err(""),
        };
    }
    if !from.ty.is_integer() || !to.ty.is_integer() {
        return Err("");
    }
    match units {
        (Unit::Temporal(Timestamp, own), Unit::Temporal(Date, wanted)) => {
            Ok(Method::Floor(own.per_day(), Resolution::Days.factors(wanted)[0]))
        }
        (Unit::FromBatch, Unit::Temporal(Date, _)) => unchanged,
        _ if !to.ty.holds(from.ty) => Err(", which doesn't hold all its values"),
        (Unit::Temporal(Date, own), Unit::Temporal(Timestamp, wanted)) => Ok(match own.factors(wanted) {
            [factor, Factor::ONE] => Method::Multiply(factor),
            [_, divisor] => Method::Floor(divisor.wrapped as i64, Factor::ONE),
        }),
        (own, Unit::Raw) if own.scale().unwrap_or(0) != 0 => Err(": to widen a decimal, give its unit too"),
        (_, Unit::Raw) | (Unit::FromBatch, _) | (Unit::Raw, Unit::WHOLE) => unchanged,
        (Unit::Raw, _) => Err(": give the value a unit, which for a whole number is BSV_UNIT_DECIMAL | 0"),
        (_, Unit::Literal) => Err(""),
        (own, wanted) => match own.factors(wanted) {
            Some([factor, Factor::ONE]) => Ok(Method::Multiply(factor)),
            Some(_) => Err(", which is coarser"),
            None => Err(""),
        },
    }
}

fn as_monotone(function: &Function, argument: DataType) -> Option<Monotone> {
    let (divisor, factor) = match method(argument, target(function)).ok()? {
        Method::Multiply(factor) => (1, factor),
        Method::Floor(divisor, factor) => (divisor, factor),
        Method::ToF64(scale) => return Some(Monotone::ToFloat(scale)),
        Method::ToF32 => return None,
    };
    Monotone::steps(argument, divisor, Map::Multiply(factor.exact()?.try_into().ok()?))
}

fn cast(cx: &Call, function: &Function, arguments: Arguments, out: &mut [u8]) -> Result {
    let ([column], live) = arguments.into_parts();
    let to = target(function);
    let (divisor, conversion) = match method(column.data_type(), to).expect("the cast was checked") {
        Method::ToF64(scale) => return to_float::to_f64(cx, column, scale, live, out),
        Method::ToF32 => return to_float::to_f32(cx, column, live, out),
        Method::Multiply(factor) => (None, Conversion::scaling_up(column.ty, to.ty, factor)),
        Method::Floor(divisor, factor) => {
            (Some(divisor), Conversion::scaling_up(quotient_type(column.ty), to.ty, factor))
        }
    };
    let mut buffer = Buffer::new();
    let quotients = buffer.bytes(divisor.map_or(0, |_| chunks::buffer_size(column.rows, conversion.width())));
    chunks::for_each(cx, column.rows, conversion.width(), live, &mut |chunk| {
        let mut column = chunk.slice(column);
        if let Some(divisor) = divisor {
            column = divide(cx, &column, divisor, chunk.live, quotients)?;
        }
        let mut mask = Mask::new();
        let overflows = mask.filled(chunk.live.len(), 0);
        conversion.run(cx, &column, chunk.live, chunk.values(out, to.ty.width()), overflows)?;
        OnFault::of(function.flags).apply(cx, overflows, chunk.live, format_args!("the cast overflows {to}"))
    })
}

/// One that holds any value of `ty`, divided by 2 or more.
fn quotient_type(ty: Type) -> Type {
    if ty.width() > size_of::<i64>() { Type::I128 } else { Type::I64 }
}

/// The quotients of a chunk's `live` rows, rounded down.
fn divide<'a>(cx: &Call, chunk: &Column, divisor: i64, live: &[u64], out: &'a mut [u8]) -> Result<Column<'a>> {
    let ty = quotient_type(chunk.ty);
    let out = &mut out[..chunk.rows * ty.width()];
    let division = FloorDivision::new(divisor);
    let mut buffer = Buffer::new();
    let is_done = ty == Type::I64
        && as_i64(cx, chunk, live, &mut buffer)?
            .is_some_and(|times| dispatch!(cx.backend, |_s| try_map(times, out, move |time| division.quick(time))));
    if !is_done {
        let times = chunks::flatten(cx, chunk, live, &mut buffer)?;
        for (time, out) in times.chunks_exact(chunk.ty.width()).zip(out.chunks_exact_mut(ty.width())) {
            let (quotient, _) = Integer::read(chunk.ty, time).divide_flooring(Factor::new(divisor as u128));
            out.copy_from_slice(&quotient.wrapped(ty));
        }
    }
    Ok(Column::new(chunk.name, DataType::raw(ty), chunk.rows, Values::Numbers(out)))
}
