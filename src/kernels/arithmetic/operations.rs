//! Each operator on each type, in a quick form that the compiler vectorises and an exact one.

use super::rules::{Operator, Rules};
use crate::column::{Type, read, write};
use crate::simd::{Backend, Ones, dispatch};
use bytemuck::Pod;
use std::ops::BitOr;

/// An operand, whose words of 64 rows are `step` bytes apart.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub bytes: &'a [u8],
    pub step: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Faults {
    pub overflows: u64,
    pub zero_divisors: u64,
}

pub struct Loops {
    /// Computes the given words of a block, and says which of them must be done again exactly. Without
    /// `checked`, error bits are about an overflow that wraps or a divisor that may be zero, and are dropped.
    pub quick: fn(Backend, [Side; 2], words: u64, checked: bool, &mut [u8]) -> u64,
    /// Computes the given rows of a word, and writes no others.
    pub exact: fn([&[u8]; 2], u64, &mut [u8]) -> Faults,
}

trait Operation<T> {
    /// False where no vector instruction would help.
    const HAS_QUICK: bool = true;
    /// As wide as `T`, so that the loop needs no narrowing.
    type ErrorBits: Copy + Default + PartialEq + BitOr<Output = Self::ErrorBits>;

    /// The result, which is right if the error bits beside it are 0.
    fn quick(a: T, b: T) -> (T, Self::ErrorBits);
    /// The wrapped result, whether it overflowed, and whether the divisor was zero.
    fn exact(a: T, b: T) -> (T, bool, bool);
}

struct Add;
struct Subtract;
struct Multiply;
struct WrappingMultiply;
struct Divide;
struct Remainder;

macro_rules! operation {
    ($name:ident $t:ty, $error_bits:ty, $has_quick:expr, |$a:ident, $b:ident| $quick:expr, $exact:expr) => {
        impl Operation<$t> for $name {
            const HAS_QUICK: bool = $has_quick;
            type ErrorBits = $error_bits;

            #[inline(always)]
            fn quick($a: $t, $b: $t) -> ($t, $error_bits) {
                $quick
            }

            #[inline(always)]
            fn exact($a: $t, $b: $t) -> ($t, bool, bool) {
                $exact
            }
        }
    };
}

/// `$half` is the type whose products always fit `$t`, and `$double` the one that holds any product of `$t`.
macro_rules! integers {
    ($($t:ty, $unsigned:ty, $half:ty, $double:ty;)+) => {$(
        operation!(Add $t, $unsigned, <$t>::BITS <= 64, |a, b| {
            let sum = a.wrapping_add(b);
            let carries = if <$t>::MIN != 0 { (a ^ sum) & (b ^ sum) } else { a & b | (a | b) & !sum };
            (sum, carries as $unsigned & !(<$unsigned>::MAX >> 1))
        }, without_divisor(a.overflowing_add(b)));

        operation!(Subtract $t, $unsigned, <$t>::BITS <= 64, |a, b| {
            let difference = a.wrapping_sub(b);
            let borrows = if <$t>::MIN != 0 { (a ^ b) & (a ^ difference) } else { !a & b | (!a | b) & difference };
            (difference, borrows as $unsigned & !(<$unsigned>::MAX >> 1))
        }, without_divisor(a.overflowing_sub(b)));

        operation!(Multiply $t, $unsigned, <$t>::BITS <= 64, |a, b| if <$t>::BITS <= 32 {
            let product = <$double>::from(a).wrapping_mul(b.into());
            (product as $t, ((product.wrapping_sub(<$t>::MIN.into())) >> (<$t>::BITS % 64)) as $unsigned)
        } else {
            // No vector has the high half of a 64-bit product, but most operands fit 32 bits.
            let beyond = |value: $t| value.wrapping_sub(<$half>::MIN.into()) as $unsigned >> <$half>::BITS % <$t>::BITS;
            (<$t>::from(a as $half).wrapping_mul((b as $half).into()), beyond(a) | beyond(b))
        }, without_divisor(a.overflowing_mul(b)));

        operation!(WrappingMultiply $t, $unsigned, true, |a, b| (a.wrapping_mul(b), 0), (a.wrapping_mul(b), false, false));

        operation!(Divide $t, $unsigned, <$t>::BITS <= 64, |a, b| {
            let (quotient, is_exact) = small_quotient(a as i32, b as i32);
            let is_small = |value: $t| i32::try_from(value).is_ok();
            (quotient as $t, (!(is_exact & is_small(a) & is_small(b)) | (a == <$t>::MIN) & (b == !0)).into())
        }, if b == 0 { (0, false, true) } else { without_divisor(a.overflowing_div(b)) });

        operation!(Remainder $t, $unsigned, <$t>::BITS <= 64, |a, b| {
            let (quotient, error_bits) = <Divide as Operation<$t>>::quick(a, b);
            (a.wrapping_sub(quotient.wrapping_mul(b)), error_bits)
        }, if b == 0 { (0, false, true) } else { (a.wrapping_rem(b), false, false) });
    )+};
}

integers! {
    i8, u8, i8, i16;
    i16, u16, i8, i32;
    i32, u32, i16, i64;
    i64, u64, i32, i64;
    i128, u128, i64, i128;
    u8, u8, u8, u16;
    u16, u16, u8, u32;
    u32, u32, u16, u64;
    u64, u64, u32, u64;
    u128, u128, u64, u128;
}

macro_rules! floats {
    ($($t:ty, $bits:ty;)+) => {$(
        operation!(Add $t, $bits, true, |a, b| (a + b, 0), (a + b, false, false));
        operation!(Subtract $t, $bits, true, |a, b| (a - b, 0), (a - b, false, false));
        operation!(Multiply $t, $bits, true, |a, b| (a * b, 0), (a * b, false, false));
        operation!(WrappingMultiply $t, $bits, true, |a, b| (a * b, 0), (a * b, false, false));
        operation!(Divide $t, $bits, true, |a, b| (a / b, (b == 0.0).into()), (a / b, false, b == 0.0));
        operation!(Remainder $t, $bits, false, |a, b| (a % b, (b == 0.0).into()), (a % b, false, b == 0.0));
    )+};
}

floats! {
    f32, u32;
    f64, u64;
}

#[inline(always)]
fn without_divisor<T>((value, overflowed): (T, bool)) -> (T, bool, bool) {
    (value, overflowed, false)
}

/// There is no vector integer division, but a double's is exact on 32 bits. False for a divisor of 0, and for
/// the one dividend whose quotient can overflow.
#[inline(always)]
fn small_quotient(a: i32, b: i32) -> (i32, bool) {
    // A reciprocal a little too large puts a whole quotient just past itself, and no other past the next. With a
    // constant divisor it is computed once.
    let quotient = f64::from(a.max(-i32::MAX)) * ((1.0 + 4.0 * f64::EPSILON) / f64::from(if b == 0 { 1 } else { b }));
    // SAFETY: the divisor is a whole number other than 0, so the quotient is finite and truncates to within ±i32::MAX.
    (unsafe { quotient.to_int_unchecked() }, (b != 0) & (a != i32::MIN))
}

impl Loops {
    pub fn new(ty: Type, rules: Rules, has_constant_rhs: bool) -> Self {
        macro_rules! of {
            ($t:ty) => {
                match rules.operator {
                    Operator::Add => Self::of::<$t, Add>(has_constant_rhs),
                    Operator::Subtract => Self::of::<$t, Subtract>(has_constant_rhs),
                    Operator::Multiply if rules.wrap => Self::of::<$t, WrappingMultiply>(has_constant_rhs),
                    Operator::Multiply => Self::of::<$t, Multiply>(has_constant_rhs),
                    Operator::Divide => Self::of::<$t, Divide>(has_constant_rhs),
                    Operator::Remainder => Self::of::<$t, Remainder>(has_constant_rhs),
                }
            };
        }
        match ty {
            Type::I8 => of!(i8),
            Type::I16 => of!(i16),
            Type::I32 => of!(i32),
            Type::I64 => of!(i64),
            Type::I128 => of!(i128),
            Type::U8 => of!(u8),
            Type::U16 => of!(u16),
            Type::U32 => of!(u32),
            Type::U64 => of!(u64),
            Type::U128 => of!(u128),
            Type::F32 => of!(f32),
            _ => of!(f64),
        }
    }

    fn of<T: Pod, O: Operation<T>>(has_constant_rhs: bool) -> Self {
        Self {
            quick: if size_of::<T>() >= 4 && has_constant_rhs { quick::<T, O, true> } else { quick::<T, O, false> },
            exact: exact::<T, O>,
        }
    }
}

fn quick<T: Pod, O: Operation<T>, const CONSTANT: bool>(
    backend: Backend,
    [a, b]: [Side; 2],
    words: u64,
    checked: bool,
    out: &mut [u8],
) -> u64 {
    if !O::HAS_QUICK {
        return words;
    }
    dispatch!(backend, |_s| {
        let size = 64 * size_of::<T>();
        let mut unsure = 0u64;
        let constant = if CONSTANT { read(b.bytes, 0) } else { T::zeroed() };
        for index in Ones(words) {
            let a = &a.bytes[index * a.step..][..size];
            let b = &b.bytes[index * b.step..][..size];
            if quick_word::<T, O>(
                a,
                |row| if CONSTANT { constant } else { read(b, row) },
                &mut out[index * size..][..size],
            ) && checked
            {
                unsure |= 1 << index;
                // Where most words are unsure, as with large factors, trying is wasted.
                if unsure.count_ones() > 3 && unsure.count_ones() as usize * 2 > index {
                    return unsure | words & !0 << index;
                }
            }
        }
        unsure
    })
}

#[inline(always)]
fn quick_word<T: Pod, O: Operation<T>>(a: &[u8], b: impl Fn(usize) -> T, out: &mut [u8]) -> bool {
    let mut any_errors = O::ErrorBits::default();
    for row in 0..64 {
        let (value, error_bits) = O::quick(read(a, row), b(row));
        write(out, row, value);
        any_errors = any_errors | error_bits;
    }
    any_errors != O::ErrorBits::default()
}

fn exact<T: Pod, O: Operation<T>>([a, b]: [&[u8]; 2], rows: u64, out: &mut [u8]) -> Faults {
    if rows == !0 {
        let size = 64 * size_of::<T>();
        let a = &a[..size];
        let b = &b[..size];
        let out = &mut out[..size];
        let is_clean = (0..64).all(|row| {
            let (value, overflowed, by_zero) = O::exact(read(a, row), read(b, row));
            write(out, row, value);
            !(overflowed | by_zero)
        });
        if is_clean {
            return Faults::default();
        }
    }
    let mut faults = Faults::default();
    for row in Ones(rows) {
        let (value, overflowed, by_zero) = O::exact(read(a, row), read(b, row));
        write(out, row, value);
        faults.overflows |= u64::from(overflowed) << row;
        faults.zero_divisors |= u64::from(by_zero) << row;
    }
    faults
}
