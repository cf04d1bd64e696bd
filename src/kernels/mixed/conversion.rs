//! Bringing a chunk of numbers to another type and unit.
//!
//! The loops wrap, and a range test says which rows came out right. So no loop has a check of its own, and there is one
//! for each pair of widths rather than for each pair of types.

use super::value::{Integer, place_among_f32, widen_float};
use crate::call::{Call, Result};
use crate::column::{Column, Factor, Type, read};
use crate::driver::chunks::{self, Buffer, Mask, map, update};
use crate::driver::numbers;
use crate::kernels::compare::{FloatOrder, Interval};
use crate::simd::{Backend, dispatch};
use std::ops::Bound::Included;

#[derive(Clone, Copy)]
enum Method {
    /// With the source's values that fit.
    Multiply(u128, Interval),
    /// With the quotients that are exact and fit.
    Divide(u128, Interval),
    WidenFloats,
    NarrowFloats(FloatOrder),
}

#[derive(Clone, Copy)]
pub struct Conversion {
    from: Type,
    to: Type,
    method: Method,
}

impl Conversion {
    /// Of integers to integers, or floats to floats. `factors` bring `from` and `to` to one unit. `order` says which
    /// NaNs are the same.
    pub fn new(from: Type, to: Type, factors: [Factor; 2], order: FloatOrder) -> Self {
        let method = match (from, to) {
            (Type::F32, Type::F64) => Method::WidenFloats,
            (Type::F64, Type::F32) => Method::NarrowFloats(order),
            (Type::F32 | Type::F64, _) => Method::Multiply(1, Interval::Always(true)),
            _ if factors[1] == Factor::ONE => Self::multiplying(from, to, factors[0]),
            _ => Self::dividing(from, to, factors[1]),
        };
        Self { from, to, method }
    }

    /// To a unit that is no coarser, and to floats that are no narrower.
    pub fn scaling_up(from: Type, to: Type, factor: Factor) -> Self {
        Self::new(from, to, [factor, Factor::ONE], FloatOrder::Total)
    }

    fn multiplying(from: Type, to: Type, factor: Factor) -> Method {
        let low = Integer::least(to).divide_truncating(factor).max(Integer::least(from));
        let high = Integer::greatest(to).divide_truncating(factor).min(Integer::greatest(from));
        Method::Multiply(factor.wrapped, interval(from, low, high))
    }

    fn dividing(from: Type, to: Type, divisor: Factor) -> Method {
        if Integer::greatest(from).divide_truncating(divisor).magnitude == 0 {
            // Only zero is a multiple of so large a divisor.
            return Method::Multiply(1, interval(from, 0.into(), 0.into()));
        }
        let low = Integer::least(from).divide_truncating(divisor).max(Integer::least(to));
        let high = Integer::greatest(from).divide_truncating(divisor).min(Integer::greatest(to));
        Method::Divide(divisor.wrapped, interval(dividend_type(from), low, high))
    }

    /// The bytes of the widest number on the way, which sets the size of a chunk.
    pub fn width(&self) -> usize {
        let source = if matches!(self.method, Method::Divide(..)) { dividend_type(self.from) } else { self.from };
        source.width().max(self.to.width())
    }

    /// Whether it leaves the bits as they are.
    pub fn is_identity(&self) -> bool {
        self.from == self.to && matches!(self.method, Method::Multiply(1, Interval::Always(true)))
    }

    /// Converts the `live` rows of a chunk, none of which is null, into `out`. Sets `misfits` to those that have no
    /// exact counterpart. A product that doesn't fit is left wrapped.
    pub fn run(&self, cx: &Call, chunk: &Column, live: &[u64], out: &mut [u8], misfits: &mut [u64]) -> Result {
        let mut buffer = Buffer::new();
        let numbers = chunks::flatten(cx, chunk, live, &mut buffer)?;
        let out = &mut out[..chunk.rows * self.to.width()];
        let backend = cx.backend;
        match &self.method {
            Method::Multiply(factor, fitting) => {
                find_outside(backend, fitting, self.from, numbers, misfits);
                resize(backend, self.from, self.to, numbers, out);
                if *factor != 1 {
                    multiply(backend, self.to, *factor, out);
                }
            }
            Method::Divide(divisor, fitting) => self.divide(backend, *divisor, fitting, numbers, out, misfits),
            Method::WidenFloats => {
                misfits.fill(0);
                dispatch!(backend, |_s| map(numbers, out, widen_float));
            }
            Method::NarrowFloats(order) => narrow_floats(numbers, *order, live, out, misfits),
        }
        for (misfit, live) in misfits.iter_mut().zip(live) {
            *misfit &= live;
        }
        Ok(())
    }

    /// Exact division is a multiplication by the inverse of the divisor's odd part, and a shift. That maps the
    /// multiples to their quotients, and so every other number to something outside their range.
    #[inline(never)]
    fn divide(
        &self,
        backend: Backend,
        divisor: u128,
        fitting: &Interval,
        from: &[u8],
        out: &mut [u8],
        misfits: &mut [u64],
    ) {
        let ty = dividend_type(self.from);
        let mut buffer = Buffer::new();
        let quotients = buffer.bytes(from.len() / self.from.width() * ty.width());
        resize(backend, self.from, ty, from, quotients);
        let shift = divisor.trailing_zeros();
        multiply(backend, ty, inverse(divisor >> shift), quotients);
        macro_rules! shift_out_zeros {
            ($t:ty) => {
                update(quotients, |value: $t| if value >> shift << shift == value { value >> shift } else { <$t>::MAX })
            };
        }
        match ty {
            Type::I64 => dispatch!(backend, |_s| shift_out_zeros!(i64)),
            Type::U64 => dispatch!(backend, |_s| shift_out_zeros!(u64)),
            Type::I128 => shift_out_zeros!(i128),
            _ => shift_out_zeros!(u128),
        }
        find_outside(backend, fitting, ty, quotients, misfits);
        resize(backend, ty, self.to, quotients, out);
    }
}

/// The `live` integers of a chunk as I64s side by side, in `buffer` if need be. `None` if one of them doesn't fit.
pub fn as_i64<'a>(cx: &Call, chunk: &Column<'a>, live: &[u64], buffer: &'a mut Buffer) -> Result<Option<&'a [u8]>> {
    if chunk.ty == Type::I64 {
        return chunks::flatten(cx, chunk, live, buffer).map(Some);
    }
    let numbers = buffer.bytes(chunk.rows * size_of::<i64>());
    let mut mask = Mask::new();
    let misfits = mask.filled(live.len(), 0);
    Conversion::scaling_up(chunk.ty, Type::I64, Factor::ONE).run(cx, chunk, live, numbers, misfits)?;
    Ok(misfits.iter().all(|&word| word == 0).then_some(numbers))
}

/// The type that numbers are divided in.
fn dividend_type(ty: Type) -> Type {
    match ty {
        Type::I8 | Type::I16 | Type::I32 => Type::I64,
        Type::U8 | Type::U16 | Type::U32 => Type::U64,
        wide => wide,
    }
}

/// The number whose product with `odd` wraps to 1. Each of Newton's steps doubles the bits that are right, from 3.
fn inverse(odd: u128) -> u128 {
    (0..6).fold(odd, |guess, _| guess.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(guess))))
}

fn interval(ty: Type, low: Integer, high: Integer) -> Interval {
    Interval::of_integers(ty, [Included(&low.wrapped(ty)), Included(&high.wrapped(ty))])
}

fn find_outside(backend: Backend, interval: &Interval, ty: Type, numbers: &[u8], outside: &mut [u64]) {
    match interval {
        Interval::Always(true) => outside.fill(0),
        _ => numbers::run(backend, *interval, [numbers; 2], ty.width(), numbers.len() / ty.width(), !0, outside),
    }
}

/// Extends or truncates each integer.
fn resize(backend: Backend, from: Type, to: Type, numbers: &[u8], out: &mut [u8]) {
    // `signed unsigned => [wider] [narrower]`. Truncating needs no sign.
    macro_rules! widths {
        ($($signed:ty, $unsigned:ty => [$($wider:ty),*] [$($narrower:ty),*];)+) => {$(
            if from.width() == size_of::<$unsigned>() {
                $(if to.width() == size_of::<$wider>() && from.is_signed() {
                    return dispatch!(backend, |_s| map(numbers, out, |number: $signed| number as $wider));
                })*
                $(if to.width() == size_of::<$wider>() {
                    return dispatch!(backend, |_s| map(numbers, out, |number: $unsigned| <$wider>::from(number)));
                })*
                $(if to.width() == size_of::<$narrower>() {
                    return dispatch!(backend, |_s| map(numbers, out, |number: $unsigned| number as $narrower));
                })*
            }
        )+};
    }
    widths! {
        i8, u8 => [u16, u32, u64, u128] [];
        i16, u16 => [u32, u64, u128] [u8];
        i32, u32 => [u64, u128] [u8, u16];
        i64, u64 => [u128] [u8, u16, u32];
        i128, u128 => [] [u8, u16, u32, u64];
    }
    out.copy_from_slice(numbers);
}

/// Wrapping, which is the same for either sign.
fn multiply(backend: Backend, ty: Type, factor: u128, numbers: &mut [u8]) {
    macro_rules! as_type {
        ($t:ty) => {{
            let factor = factor as $t;
            dispatch!(backend, |_s| update(numbers, move |number: $t| number.wrapping_mul(factor)))
        }};
    }
    match ty.width() {
        1 => as_type!(u8),
        2 => as_type!(u16),
        4 => as_type!(u32),
        8 => as_type!(u64),
        _ => update(numbers, |number: u128| number.wrapping_mul(factor)),
    }
}

fn narrow_floats(numbers: &[u8], order: FloatOrder, live: &[u64], out: &mut [u8], misfits: &mut [u64]) {
    misfits.fill(0);
    for row in chunks::set_rows(live) {
        match place_among_f32(read(numbers, row), order).exact() {
            Some(narrow) => out.as_chunks_mut::<4>().0[row] = read(&narrow, 0),
            None => misfits[row / 64] |= 1 << (row % 64),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::column::{DataType, Values};

    /// The converted values, with `None` for a misfit.
    fn convert(values: &[i16], factors: [u128; 2]) -> Vec<Option<i8>> {
        let column = Values::Numbers(bytemuck::cast_slice(values));
        let column = Column::new("values", DataType::raw(Type::I16), values.len(), column);
        let conversion = Conversion::new(Type::I16, Type::I8, factors.map(Factor::new), FloatOrder::Total);
        let mut out = vec![0; values.len()];
        let mut misfits = [0];
        assert!(conversion.run(&Call::new(Backend::portable()), &column, &[!0], &mut out, &mut misfits).is_ok());
        out.iter().enumerate().map(|(row, &byte)| (misfits[0] >> row & 1 == 0).then_some(byte as i8)).collect()
    }

    #[test]
    fn scaling_finds_the_rows_that_do_not_fit() {
        assert_eq!(convert(&[12, 13, -12, -13, 256], [10, 1]), [Some(120), None, Some(-120), None, None]);
        assert_eq!(convert(&[-12_800, 12_800, 25, 4, 0], [1, 100]), [Some(-128), None, None, None, Some(0)]);
        assert_eq!(convert(&[0, 1], [1, 100_000]), [Some(0), None]);
    }

    #[test]
    fn an_odd_number_times_its_inverse_is_one() {
        for odd in [1, 5, 675, 5u128.pow(38), u128::MAX] {
            assert_eq!(odd.wrapping_mul(inverse(odd)), 1);
        }
    }
}
