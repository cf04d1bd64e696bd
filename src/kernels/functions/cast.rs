//! Which casts exist, and running them.

use super::fault::OnFault;
use super::floor_division::FloorDivision;
use super::to_float;
use crate::call::{Call, Result, fail};
use crate::column::{Column, DataType, Factor, Resolution, TimeKind, Type, Unit, Values};
use crate::driver::chunks::{self, Buffer, Mask, try_map};
use crate::kernels::mixed::{Conversion, Integer, as_i64};
use crate::simd::dispatch;

#[derive(Clone, Copy)]
pub(super) enum Method {
    /// To a type that is no narrower, times this.
    Multiply(Factor),
    /// From this scale.
    ToFloat(i16),
    /// Divides by the first, rounding down, then multiplies by the second.
    Floor(i64, Factor),
}

pub struct Cast {
    pub result: DataType,
    method: Method,
}

impl Cast {
    pub fn new(cx: &Call, from: DataType, to: DataType) -> Result<Self> {
        // A wider integer with no unit of its own keeps the one it had.
        let keeps_unit = to.unit == 0 && from.ty.is_float() == to.ty.is_float();
        let result = if keeps_unit { DataType { unit: from.unit, ..to } } else { to };
        match Self::method(from, to) {
            Ok(method) => Ok(Self { result, method }),
            Err(advice) => fail!(cx, Unsupported, "there is no cast from {from} to {to}{advice}"),
        }
    }

    pub(super) fn method(from: DataType, to: DataType) -> std::result::Result<Method, &'static str> {
        use TimeKind::{Date, Timestamp};
        let unchanged = Ok(Method::Multiply(Factor::ONE));
        let units = (from.meaning(), to.meaning());
        if from.ty == Type::Null && to.ty.width() != 0 {
            return unchanged;
        }
        if from.ty.is_float() {
            let keeps_unit = to.unit == 0 || to.unit == from.unit || units.0 == Unit::FromBatch;
            return if to.ty.holds(from.ty) && keeps_unit { unchanged } else { Err("") };
        }
        if from.ty.is_integer() && to == DataType::raw(Type::F64) {
            let is_bare = matches!(units.0, Unit::Raw | Unit::FromBatch);
            return if is_bare { Ok(Method::ToFloat(0)) } else { units.0.scale().map(Method::ToFloat).ok_or("") };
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
            (_, Unit::Raw) | (Unit::FromBatch, _) | (Unit::Raw, Unit::Decimal(0)) => unchanged,
            (Unit::Raw, _) => Err(": give the value a unit, which for a whole number is BSV_UNIT_DECIMAL | 0"),
            (own, wanted) => match own.factors(wanted) {
                Some([factor, Factor::ONE]) => Ok(Method::Multiply(factor)),
                Some(_) => Err(", which is coarser"),
                None => Err(""),
            },
        }
    }

    pub fn run(&self, cx: &Call, column: &Column, on_fault: OnFault, live: &mut [u64], out: &mut [u8]) -> Result {
        let to = self.result.ty;
        let (divisor, conversion) = match self.method {
            Method::ToFloat(scale) => return to_float::run(cx, column, scale, live, out),
            Method::Multiply(factor) => (None, Conversion::scaling_up(column.ty, to, factor)),
            Method::Floor(divisor, factor) => {
                (Some(divisor), Conversion::scaling_up(quotient_type(column.ty), to, factor))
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
            conversion.run(cx, &column, chunk.live, chunk.values(out, to.width()), overflows)?;
            on_fault.apply(cx, overflows, chunk.live, format_args!("the cast overflows {}", self.result))
        })
    }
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
